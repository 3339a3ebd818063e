//! The open file behind a writer or reader.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Seek, SeekFrom, Write};

use super::call::Call;
use super::entry::Results;
use super::stack::{Kind, Stack, Userdata};
use crate::error::Result;

#[derive(Default)]
struct Stream(Cell<Option<File>>);

impl Userdata for Stream {
    const MARK: u64 = 0xC061_11E0_F11E_0003;
}

impl Stream {
    fn with<R>(stack: Stack, work: impl FnOnce(&File) -> Result<R>) -> Result<R> {
        let stream = stack.userdata::<Self>(2);
        let Some((stream, file)) = stream.and_then(|stream| Some((stream, stream.0.take()?))) else {
            fail!("the file is closed");
        };
        let outcome = work(&file);
        stream.0.set(Some(file));
        outcome
    }
}

/// A descriptor of our own, so that the script's stays open and is never closed twice.
#[cfg(unix)]
fn duplicate(descriptor: i64) -> io::Result<File> {
    let descriptor = i32::try_from(descriptor).ok().filter(|&descriptor| descriptor >= 0);
    // SAFETY: it is only duplicated, which fails if it is not open.
    let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(descriptor.ok_or(io::ErrorKind::InvalidInput)?) };
    borrowed.try_clone_to_owned().map(File::from)
}

#[cfg(not(unix))]
fn duplicate(_: i64) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}

/// `(path or descriptor, is for writing, metatable)`. Also returns where in the file it starts.
pub(super) fn open(stack: Stack) -> Results {
    let metatable = stack.table_argument(3, "the metatable")?;
    let stream = stack.push_userdata(Stream::default());
    stack.set_metatable(stack.top(), metatable);
    let mut file = if let Some(descriptor) = stack.integer(1) {
        duplicate(descriptor).map_err(|cause| error!("cannot use file descriptor {descriptor}: {cause}"))?
    } else {
        let path = stack.text_argument(1, "a path")?;
        let file = if stack.is_truthy(2) { File::create(path) } else { File::open(path) };
        file.map_err(|cause| error!("cannot open {path}: {cause}"))?
    };
    // A pipe has no position.
    stack.push_integer(file.stream_position().unwrap_or(0) as i64);
    stream.0.set(Some(file));
    Ok(2)
}

pub(super) fn close(stack: Stack) -> Results {
    drop(stack.userdata::<Stream>(1).and_then(|stream| stream.0.take()));
    Ok(0)
}

/// `(stream, name)`. Returns the section's length and count.
pub(super) fn write_section(call: Call<'_>) -> Results {
    let ty = call.type_argument(3)?;
    let (section, count) = call.state.store(|store| store.section(ty))?;
    Stream::with(call.stack, |mut file| {
        file.write_all(&section).map_err(|cause| error!("cannot write `{}`: {cause}", ty.name))
    })?;
    call.stack.push_integer(section.len() as i64);
    call.stack.push_integer(count as i64);
    Ok(2)
}

/// `(stream, name, offset, stride, count)`
pub(super) fn read_section(call: Call<'_>) -> Results {
    let (stack, ty) = (call.stack, call.type_argument(3)?);
    let natural = |slot, what| {
        u64::try_from(stack.integer_argument(slot, what)?).map_err(|_| error!("{what} of `{}` is negative", ty.name))
    };
    let (offset, count) = (natural(4, "the offset")?, natural(6, "the count")?);
    let stride = (stack.kind(5) != Kind::NIL).then(|| stack.integer_argument(5, "the stride")).transpose()?;
    let result = Stream::with(stack, |file| {
        let mut file = BufReader::new(file);
        file.seek(SeekFrom::Start(offset)).map_err(|cause| error!("cannot find `{}` in the file: {cause}", ty.name))?;
        call.state.store(|store| match ty.is_eid() {
            true => store.load_eids(&mut file, count).map(|()| count),
            false => store.load_section(ty, &mut file, stride, count),
        })
    })?;
    stack.push_integer(result as i64);
    Ok(1)
}
