//! The library's errors as the package's exceptions.

use cogline_sim::Error;
use pyo3::{PyErr, import_exception};

import_exception!(cogline.errors, CoglineError);
import_exception!(cogline.errors, FileError);
import_exception!(cogline.errors, RefusedError);
import_exception!(cogline.errors, ScenarioError);
import_exception!(cogline.errors, SnapshotError);
import_exception!(cogline.errors, UnknownNameError);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(_) => ScenarioError::new_err(message),
        Error::Unknown { .. } | Error::NoSuchEntity(_) => UnknownNameError::new_err(message),
        Error::World(cogline_ecs::Error::File { .. }) => FileError::new_err(message),
        _ if error.is_refusal() => RefusedError::new_err(message),
        _ => CoglineError::new_err(message),
    }
}
