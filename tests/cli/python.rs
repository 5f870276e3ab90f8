//! The Python that has Scree's module, and the independent readers and writers that tests/requirements.txt pins.

use std::path::{Path, PathBuf};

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
    let output = lab.program(&python).arg(script).args(args).output();
    let output = output.unwrap_or_else(|error| panic!("{}: {error}. scripts/test installs it", python.display()));
    Done::of(output).exits(0)
}

fn test_module(class: &str) {
    run(&Lab::new(), &Path::new(ROOT).join("tests/python/test_module.py"), &[class]);
}

#[test]
fn the_module_gives_the_bytes_of_the_command() {
    test_module("SameAsTheCommand");
}

#[test]
fn setting_a_value_from_python_does_what_a_change_does() {
    test_module("Steering");
}

#[test]
fn the_module_raises_errors_with_their_places() {
    test_module("Errors");
}

#[test]
fn the_module_gets_on_with_signals_threads_and_forks() {
    test_module("Process");
}
