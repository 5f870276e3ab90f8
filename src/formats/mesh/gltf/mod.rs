//! glTF 2.0, as text or as a GLB file: the triangles of its nodes, each where the model puts it.
//!
//! The gltf crate splits a GLB file and gives the document its types. Its own readers and its validation would not do:
//! in version 1.4 they panic on a wrong index or count, and refuse a model for a fault in its textures.

mod accessor;
mod document;
mod nodes;
mod primitive;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use glam::DMat4;

use super::file::{MeshFile, Refusal, check_triangle_count, check_vertex_count};
use document::{Buffers, Document};

/// Buffers are looked for in `folder`. An error completes a sentence that starts with the file's name.
pub fn parse(bytes: &[u8], folder: &Path, node: Option<&str>) -> Result<MeshFile, Refusal> {
    let document = Document::parse(bytes)?;
    let instances = nodes::instances(&document.root, node)?;
    let buffers = Buffers::new(&document, folder);
    let mut meshes = BTreeMap::new();
    let mut model = MeshFile::default();
    for instance in instances {
        let mesh = match meshes.entry(instance.mesh.value()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(primitive::read_mesh(&document.root, &buffers, instance.mesh)?),
        };
        add_instance(&mut model, mesh, instance.model_from_mesh)?;
    }
    if !model.vertices.iter().all(|vertex| vertex.is_finite()) {
        return Err("has a vertex that is not a finite number. Export it again".to_owned().into());
    }
    Ok(model)
}

pub fn buffer_files(bytes: &[u8], folder: &Path) -> Vec<PathBuf> {
    let Ok(document) = Document::parse(bytes) else { return Vec::new() };
    let files = document.root.buffers.iter().filter_map(|buffer| document::file_of(buffer.uri.as_ref()?, folder));
    // A buffer that holds only animations is never read, so it may be missing.
    files.filter(|file| file.is_file()).collect()
}

fn add_instance(model: &mut MeshFile, mesh: &MeshFile, model_from_mesh: DMat4) -> Result<(), String> {
    check_triangle_count(model.triangles.len() + mesh.triangles.len())?;
    check_vertex_count(model.vertices.len() + mesh.vertices.len())?;
    let first = model.vertices.len() as u32;
    model.vertices.extend(mesh.vertices.iter().map(|&vertex| model_from_mesh.transform_point3(vertex)));
    // A mirror turns the faces inside out, which would make a part that lies within another a cavity.
    let is_mirrored = model_from_mesh.determinant() < 0.0;
    let wound = mesh.triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
    model.triangles.extend(wound.map(|corners| corners.map(|corner| first + corner)));
    Ok(())
}
