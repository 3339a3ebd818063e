//! Where scenarios and their golden files lie.

use std::fs;
use std::path::{Path, PathBuf};

use crate::failure::Failure;

const STATES: &str = "golden";
const TRACE: &str = "golden-trace";

/// The golden files of one scenario, which lie beside it.
pub struct Files {
    pub states: PathBuf,
    pub trace: PathBuf,
}

impl Files {
    pub fn of(scenario: &Path) -> Self {
        Self { states: scenario.with_extension(STATES), trace: scenario.with_extension(TRACE) }
    }
}

/// The files to check, in order of name.
pub struct Folder {
    pub scenarios: Vec<PathBuf>,
    goldens: Vec<PathBuf>,
}

impl Folder {
    /// Lists a folder, without those inside it. A file stands for a folder with only that scenario.
    pub fn read(path: &Path) -> Result<Self, Failure> {
        if path.is_file() {
            return Ok(Self { scenarios: vec![path.to_owned()], goldens: Vec::new() });
        }
        let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut files: Vec<PathBuf> =
            entries.map_err(|error| Failure::new(format!("cannot read `{}`: {error}", path.display())))?;
        // Editors and archivers leave hidden files with the same extensions.
        files.retain(|file| !file.is_dir() && file.file_name().is_some_and(|name| name.as_encoded_bytes()[0] != b'.'));
        files.sort();
        let ending_in = |extensions: &[&str]| {
            let is_wanted =
                |found: &std::ffi::OsStr| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted));
            files.iter().filter(|file| file.extension().is_some_and(is_wanted)).cloned().collect()
        };
        Ok(Self { scenarios: ending_in(&["toml"]), goldens: ending_in(&[STATES, TRACE]) })
    }

    /// The golden files that belong to none of these scenarios.
    pub fn orphans(&self, scenarios: &[&Path]) -> Vec<&Path> {
        let has_scenario = |golden: &Path| scenarios.iter().any(|scenario| scenario.file_stem() == golden.file_stem());
        self.goldens.iter().map(PathBuf::as_path).filter(|golden| !has_scenario(golden)).collect()
    }
}
