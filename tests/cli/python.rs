//! The independent readers and writers that tests/requirements.txt pins.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Done, Lab, ROOT};

/// Runs a script from tests/python in the lab's folder, and gives the JSON that it prints.
#[track_caller]
pub fn script(lab: &Lab, name: &str, args: &[&str]) -> Value {
    run(lab, &Path::new(ROOT).join("tests/python").join(name), args).json()
}

/// Runs any script there, which must succeed.
#[track_caller]
pub fn run(lab: &Lab, script: &Path, args: &[&str]) -> Done {
    let python =
        std::env::var_os("SCREE_PYTHON").map_or(Path::new(ROOT).join("target/python/bin/python"), PathBuf::from);
    let output = Command::new(&python).arg(script).args(args).current_dir(lab.path("")).output();
    let output = output.unwrap_or_else(|error| panic!("{}: {error}. scripts/test installs it", python.display()));
    Done::of(output).exits(0)
}
