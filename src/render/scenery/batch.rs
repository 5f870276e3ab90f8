//! Triangles that are drawn in one call.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};

use crate::geometry::{Pose, Tessellation};

/// The ruling of a surface that has no lines.
pub const UNRULED: DVec2 = DVec2::splat(0.5);

#[derive(Debug, Clone, Copy, Pod, Zeroable, vulkano::pipeline::graphics::vertex_input::Vertex)]
#[repr(C)]
pub struct MeshVertex {
    /// From the batch's origin.
    #[format(R32G32B32_SFLOAT)]
    position: [f32; 3],
    #[format(R32G32B32_SFLOAT)]
    normal: [f32; 3],
    #[format(A2B10G10R10_UNORM_PACK32)]
    tint: u32,
    #[format(R32G32_SFLOAT)]
    ruling: [f32; 2],
    #[format(R32_SFLOAT)]
    opacity: f32,
    #[format(R32_SINT)]
    id: i32,
}

#[derive(Debug, Clone, Copy)]
pub struct Style {
    /// A packed tint.
    pub tint: u32,
    /// The opacity of one face, of the two that a sight line passes in a solid.
    pub opacity: f32,
    pub id: i32,
}

#[derive(Debug)]
pub struct TriangleBatch {
    /// The point that vertices are measured from. It lies near them, so that single precision is enough.
    origin: DVec3,
    pub vertices: Vec<MeshVertex>,
    pub indices: Vec<u32>,
}

impl Style {
    pub fn opaque(tint: u32, id: i32) -> Self {
        Self { tint, opacity: 1.0, id }
    }
}

impl TriangleBatch {
    pub fn new(origin: DVec3) -> Self {
        Self { origin, vertices: Vec::new(), indices: Vec::new() }
    }

    /// A faint line is drawn wherever either number of the interpolated `ruling` is whole.
    pub fn add_vertex(&mut self, position: DVec3, normal: DVec3, ruling: DVec2, style: Style) {
        let Style { tint, opacity, id } = style;
        let position = (position - self.origin).as_vec3().into();
        let normal = normal.as_vec3().into();
        self.vertices.push(MeshVertex { position, normal, tint, ruling: ruling.as_vec2().into(), opacity, id });
    }

    /// Adds triangles whose indices count from the next vertex.
    pub fn add_triangles(&mut self, triangles: &[[u32; 3]]) {
        let first = self.vertices.len() as u32;
        self.indices.extend(triangles.as_flattened().iter().map(|index| first + index));
    }

    pub fn add_surface(&mut self, surface: &Tessellation, pose: Pose, ruling: impl Fn(DVec3) -> DVec2, style: Style) {
        self.add_triangles(&surface.triangles);
        for (&vertex, &normal) in surface.vertices.iter().zip(&surface.normals) {
            self.add_vertex(pose.to_world(vertex), pose.rotation * normal, ruling(vertex), style);
        }
    }

    /// A flat quadrilateral, which faces the side from which its corners run counter-clockwise.
    pub fn add_quad(&mut self, corners: [DVec3; 4], style: Style) {
        self.add_ruled_quad(corners, |_| UNRULED, style);
    }

    pub fn add_ruled_quad(&mut self, corners: [DVec3; 4], ruling: impl Fn(DVec3) -> DVec2, style: Style) {
        let normal = (corners[2] - corners[0]).cross(corners[3] - corners[1]).normalize_or(DVec3::Z);
        self.add_triangles(&[[0, 1, 2], [0, 2, 3]]);
        for corner in corners {
            self.add_vertex(corner, normal, ruling(corner), style);
        }
    }
}
