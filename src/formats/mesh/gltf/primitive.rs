//! The triangles of one of a model's meshes: lists, strips and fans.

use glam::DVec3;
use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Index, Mesh, Root};

use super::accessor::Accessor;
use super::document::{Buffers, entry};
use crate::formats::mesh::file::{MeshFile, check_triangle_count, check_vertex_count};

/// Each corner gets a vertex of its own, since primitives may share a long list and use little of it.
pub fn read_mesh(root: &Root, buffers: &Buffers, index: Index<Mesh>) -> Result<MeshFile, String> {
    let mut mesh = MeshFile::default();
    for primitive in &entry(root, index, "mesh")?.primitives {
        add_primitive(&mut mesh, root, buffers, primitive, index.value())?;
    }
    Ok(mesh)
}

fn add_primitive(
    mesh: &mut MeshFile,
    root: &Root,
    buffers: &Buffers,
    primitive: &Primitive,
    mesh_number: usize,
) -> Result<(), String> {
    let damaged = |what: String| format!("has {what} in mesh {mesh_number}. Export it again");
    // The format says that a primitive without positions is not shown.
    let Some(&positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)) else { return Ok(()) };
    let positions = Accessor::<3>::new(root, buffers, positions)?;
    let indices = primitive.indices.map(|indices| Accessor::<1>::new(root, buffers, indices)).transpose()?;
    let corners = indices.as_ref().map_or(positions.count, |indices| indices.count);
    let Checked::Valid(mode) = primitive.mode else { return Err(damaged("an unknown mode".to_owned())) };
    let triangles = match mode {
        Mode::Triangles if !corners.is_multiple_of(3) => {
            return Err(damaged(format!("triangles with {corners} corners")));
        }
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        // They have no faces, but a hull can wrap them.
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => 0,
    };
    check_triangle_count(mesh.triangles.len().saturating_add(triangles))?;
    check_vertex_count(mesh.vertices.len().saturating_add(corners))?;

    let first = mesh.vertices.len() as u32;
    for corner in 0..corners {
        let index = indices.as_ref().map_or(corner as f64, |indices| indices.get(corner)[0]);
        if !(0.0..positions.count as f64).contains(&index) {
            return Err(damaged(format!("the index {index}, but only {} vertices", positions.count)));
        }
        mesh.vertices.push(DVec3::from(positions.get(index as usize)));
    }
    mesh.triangles.extend((0..triangles as u32).map(|number| corners_of(mode, number).map(|corner| first + corner)));
    Ok(())
}

fn corners_of(mode: Mode, triangle: u32) -> [u32; 3] {
    match mode {
        Mode::TriangleFan => [0, triangle + 1, triangle + 2],
        // Every other triangle of a strip runs the other way round.
        Mode::TriangleStrip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
        _ => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
    }
}
