//! Generated source text, and the spelling of names in it.

use std::fmt::{self, Display};

/// A file of GLSL or Rust that is being written.
#[derive(Default)]
pub struct Source(String);

impl Source {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.0 += line.as_ref();
        self.0 += "\n";
    }

    /// A line below its documentation, if that is not empty. `///` starts a comment in both languages.
    pub fn documented(&mut self, doc: &str, line: impl AsRef<str>) {
        if !doc.is_empty() {
            self.line(format!("/// {doc}"));
        }
        self.line(line);
    }
}

impl Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// `NearSolids` from `near_solids` or `NEAR_SOLIDS`.
pub fn camel_case(name: &str) -> String {
    name.split('_').map(|word| word[..1].to_uppercase() + &word[1..].to_lowercase()).collect()
}
