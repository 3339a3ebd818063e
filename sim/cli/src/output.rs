//! Standard output, standard error and files, without a panic on a closed pipe or a half-written file.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(text: impl Display) -> Result<(), Failure> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, if it can.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{text}");
}

/// A file that is written whole or not at all.
pub struct Destination {
    name: PathBuf,
    /// With links followed, so that a link stays one.
    path: PathBuf,
}

impl Destination {
    /// Checks that the file can be written, so that a long run does not end with nowhere to put its results.
    pub fn reserve(name: &Path) -> Result<Self, Failure> {
        let destination = Self { name: name.to_owned(), path: resolve(name) };
        if name.is_dir() {
            return Err(destination.failure(ErrorKind::IsADirectory.into()));
        }
        if !destination.is_stream() {
            // The kind alone, since the error itself names the temporary file.
            destination.draft().map_err(|error| destination.failure(error.kind().into()))?;
        }
        Ok(destination)
    }

    /// Whether writing it would replace `other`.
    pub fn replaces(&self, other: &Path) -> bool {
        !self.is_stream() && self.path == resolve(other)
    }

    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
        let fill = |file: &File| {
            let mut out = BufWriter::new(file);
            contents(&mut out).and_then(|()| out.flush())
        };
        let written = if self.is_stream() {
            File::options().append(true).open(&self.name).and_then(|stream| fill(&stream))
        } else {
            self.draft().and_then(|draft| {
                fill(draft.as_file())?;
                draft.as_file().sync_all()?;
                draft.persist(&self.path).map(drop).map_err(io::Error::from)
            })
        };
        written.map_err(|error| self.failure(error))
    }

    /// A pipe, a device or an open descriptor, which is written in place.
    fn is_stream(&self) -> bool {
        ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|descriptor| self.name.starts_with(descriptor))
            || fs::metadata(&self.name).is_ok_and(|metadata| !metadata.is_file())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let create = |path: &Path| File::create_new(path);
        let draft = tempfile::Builder::new().prefix(".cogline-").make_in(folder_of(&self.path), create)?;
        if let Ok(old) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        Ok(draft)
    }

    fn failure(&self, error: io::Error) -> Failure {
        let cause = if error.kind() == ErrorKind::NotFound {
            "its folder does not exist".to_owned()
        } else {
            error.to_string()
        };
        Failure::new(format!("cannot write `{}`: {cause}", self.name.display()))
    }
}

pub fn are_one_file(a: &Path, b: &Path) -> bool {
    resolve(a) == resolve(b)
}

/// One spelling for a file, which need not exist.
fn resolve(path: &Path) -> PathBuf {
    let through_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(through_folder).unwrap_or_else(|| path.to_owned())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
