//! Printing that, unlike `println!`, does not panic when the reader has gone, as in `scree … | head`.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use crate::error::{Error, Result};

/// Prints a result to stdout, and ends its line if it has not.
pub fn print(text: impl Display) -> Result<()> {
    let text = text.to_string();
    match writeln!(io::stdout().lock(), "{}", text.strip_suffix('\n').unwrap_or(&text)) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Run(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Twelve decimals are finer than any search, and spare the reader such numbers as 6e-17. Adding 0 turns -0 into 0.
pub fn tidy(number: f64) -> f64 {
    (number * 1e12).round() / 1e12 + 0.0
}

/// Prints a line to stderr.
pub fn note(text: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}

pub fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}
