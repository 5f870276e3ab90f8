//! The command line: one file per command, and the exit status.

use std::process::ExitCode;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    unimplemented!()
}
