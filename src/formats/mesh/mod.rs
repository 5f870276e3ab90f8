//! OBJ, STL, PLY and glTF files.

mod file;
mod gltf;
mod obj;
mod ply;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use super::extension::extension_of;
use crate::text;
use file::MAX_BYTES;
pub use file::{MeshFile, Refusal};

impl MeshFile {
    /// `node` picks a part of a glTF model. An error names the file and the place.
    pub fn read(path: &Path, node: Option<&str>) -> Result<Self, Refusal> {
        let name = path.display();
        let bytes = || text::read_bytes(path, MAX_BYTES);
        let parsed = match extension_of(path).as_str() {
            "obj" => obj::parse(bytes()?).map_err(Refusal::from),
            "stl" => stl::parse(bytes()?).map_err(Refusal::from),
            "ply" => ply::parse(bytes()?).map_err(Refusal::from),
            _ if is_gltf(path) => gltf::parse(&bytes()?, folder_of(path), node),
            _ => Err(Refusal::from(
                "does not end in .obj, .stl, .ply, .glb or .gltf. Export the model in one of those formats".to_owned(),
            )),
        };
        parsed.map_err(|refusal| match refusal {
            Refusal::Unreadable(problem) => Refusal::Unreadable(format!("{name} {problem}")),
            other => other,
        })
    }
}

pub fn is_gltf(path: &Path) -> bool {
    matches!(extension_of(path).as_str(), "glb" | "gltf")
}

/// The other files in which a glTF model keeps its numbers. Any other file has none, and nor has a damaged model.
pub fn buffer_files_of(path: &Path) -> Vec<PathBuf> {
    if !is_gltf(path) {
        return Vec::new();
    }
    text::read_bytes(path, MAX_BYTES).map_or(Vec::new(), |bytes| gltf::buffer_files(&bytes, folder_of(path)))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
