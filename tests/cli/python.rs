//! The independent readers and writers that tests/requirements.txt pins.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::{Done, Lab, ROOT};

/// Runs a script from tests/python in the lab's folder, and gives the JSON that it prints.
#[track_caller]
pub fn script(lab: &Lab, name: &str, args: &[&str]) -> Value {
    let root = Path::new(ROOT);
    let python = std::env::var_os("SCREE_PYTHON").map_or(root.join("target/python/bin/python"), PathBuf::from);
    let output =
        Command::new(&python).arg(root.join("tests/python").join(name)).args(args).current_dir(lab.path("")).output();
    let output = output.unwrap_or_else(|error| panic!("{}: {error}. scripts/test installs it", python.display()));
    Done::of(output).exits(0).json()
}
