//! Errors on their way to becoming Lua errors.

pub(crate) enum Error {
    Message(Box<str>),
    /// Lua code raised it, and its value is on top of the stack.
    Thrown,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    #[cold]
    pub fn new(message: std::fmt::Arguments<'_>) -> Self {
        Self::Message(message.to_string().into())
    }
}

impl<E: std::error::Error> From<E> for Error {
    #[cold]
    fn from(error: E) -> Self {
        Self::Message(error.to_string().into())
    }
}

macro_rules! error {
    ($($message:tt)*) => { $crate::error::Error::new(format_args!($($message)*)) };
}

macro_rules! fail {
    ($($message:tt)*) => { return Err(error!($($message)*)) };
}
