//! Reading a scene file.

use std::path::Path;

use super::Scene;
use crate::error::Result;

impl Scene {
    /// Reads and checks a scene file. Each of `settings` is a `PATH=VALUE` that replaces a value in it.
    pub fn load_with(file: &Path, settings: &[String]) -> Result<Self> {
        unimplemented!()
    }
}
