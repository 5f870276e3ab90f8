//! An object's `shape`.

mod meshes;
mod spec;

use super::context::Context;
use super::fault::Checked;
use crate::geometry::Shape;
pub use meshes::LoadedMeshes;
use spec::ShapeKind;
pub use spec::ShapeSpec;

impl ShapeSpec {
    pub fn resolve(&self, context: &Context, meshes: &mut LoadedMeshes) -> Checked<Shape> {
        let dimensions = context.dimensions;
        self.check_keys(dimensions)?;
        Ok(match self.kind {
            ShapeKind::Sphere | ShapeKind::Circle => Shape::Sphere { radius: self.length("radius", self.radius)? },
            ShapeKind::Box | ShapeKind::Rect => Shape::Box { size: self.box_size(dimensions)? },
            ShapeKind::Capsule => Shape::Capsule {
                radius: self.length("radius", self.radius)?,
                height: self.length_or_zero("height", self.height)?,
            },
            ShapeKind::Cylinder => {
                let (radius_bottom, radius_top, height) = self.frustum(dimensions)?;
                Shape::Cylinder { radius_bottom, radius_top, height }
            }
            ShapeKind::Tube => {
                let (radius_bottom, radius_top, height) = self.frustum(dimensions)?;
                Shape::Tube { radius_bottom, radius_top, height, wall: self.length("wall", self.wall)? }
            }
            ShapeKind::Hull => Shape::Hull(self.mesh(context, meshes)?),
            ShapeKind::Mesh => Shape::Mesh(self.mesh(context, meshes)?),
        })
    }
}
