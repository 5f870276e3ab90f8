//! OBJ and STL files.

mod file;
mod obj;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::text::{self, MIB};
pub use file::MeshFile;

const MAX_BYTES: u64 = 1024 * MIB;

impl MeshFile {
    /// An error names the file and the place.
    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let parse = match extension.as_str() {
            "obj" => obj::parse,
            "stl" => stl::parse,
            _ => return Err(format!("{name} does not end in .obj or .stl. Export the model in one of those formats")),
        };
        parse(text::read_bytes(path, MAX_BYTES)?).map_err(|problem| format!("{name} {problem}"))
    }
}
