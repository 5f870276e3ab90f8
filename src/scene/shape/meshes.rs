//! The shapes that are made of points: hulls and meshes.

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;

use super::spec::{MAX_LENGTH, MIN_LENGTH, Scale, ShapeKind, ShapeSpec, Up};
use crate::formats::mesh::{MeshFile, Refusal, is_gltf};
use crate::geometry::{Bounds, Mesh};
use crate::scene::advice::advise;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, positive};
use crate::scene::values::{Dimensions, Vector};

/// In a 2D scene, a vertex that is within this share of its model's size from z = 0 lies in the plane.
const IN_PLANE: f64 = 2e-7;
const MAX_HULL_POINTS: usize = 100_000;

/// The files read so far, so that a thousand objects of one model read it once and share it on the device.
#[derive(Default)]
pub struct LoadedMeshes(Vec<(ShapeSpec, Arc<Mesh>)>);

impl ShapeSpec {
    pub(super) fn mesh(&self, context: &Context, LoadedMeshes(loaded): &mut LoadedMeshes) -> Checked<Arc<Mesh>> {
        let dimensions = context.dimensions;
        if self.node.is_some() && !self.is_gltf() {
            return Err(Fault::at("node", "is only for a `file` that ends in .glb or .gltf. Remove it"));
        }
        let name = match (&self.file, &self.points) {
            (Some(_), Some(_)) => return Err(Fault::at("points", "stands beside `file`. Give one of the two")),
            (None, Some(points)) => {
                let vertices = written_points(points, dimensions).within("points")?;
                return self.build("points", MeshFile { vertices, triangles: Vec::new() }, context).map(Arc::new);
            }
            (file, None) => {
                self.needed(if self.kind == ShapeKind::Hull { "points` or `file" } else { "file" }, file.as_ref())?
            }
        };
        if let Some((_, mesh)) = loaded.iter().find(|(known, _)| known == self) {
            return Ok(mesh.clone());
        }
        let model = MeshFile::read(&context.folder.join(name), self.node.as_deref());
        let model = model.map_err(|refusal| self.fault_of(refusal, name))?;
        let mesh = Arc::new(self.build("file", model, context)?);
        loaded.push((self.clone(), mesh.clone()));
        Ok(mesh)
    }

    fn is_gltf(&self) -> bool {
        self.file.as_ref().is_some_and(|name| is_gltf(Path::new(name)))
    }

    fn fault_of(&self, refusal: Refusal, file: &str) -> Fault {
        match refusal {
            Refusal::Unreadable(problem) => Fault::at("file", problem),
            Refusal::NoSuchNode { known } if known.is_empty() => {
                Fault::at("node", format!("no node in {file} has a name. Name them in the model, or remove this key"))
            }
            Refusal::NoSuchNode { known } => {
                let node = self.node.as_deref().unwrap_or_default();
                let advice = advise(node, known.iter().map(String::as_str));
                Fault::at("node", format!("{file} has no node called \"{node}\". {advice}"))
            }
        }
    }

    /// `key` is the one that gave the model.
    fn build(&self, key: &str, mut model: MeshFile, context: &Context) -> Checked<Mesh> {
        let dimensions = context.dimensions;
        let fault = |problem: &str| Fault::at(key, format!("{} {problem}", self.file.as_deref().unwrap_or("the list")));
        if model.vertices.is_empty() {
            return Err(fault(if self.node.is_some() { "holds no points in that `node`" } else { "holds no points" }));
        }
        let bounds = self.bring_to_object_frame(&mut model.vertices, dimensions)?;
        let size = bounds.size().max_element();
        let reach = bounds.min.abs().max(bounds.max.abs()).max_element();
        if !(reach <= MAX_LENGTH && (size >= MIN_LENGTH || size == 0.0)) {
            return Err(fault(&format!(
                "is {size:e} m across and reaches {reach:e} m from its origin, but both must be from {MIN_LENGTH:e} to \
                 {MAX_LENGTH:e} m. Set `scale` or `centered`"
            )));
        }
        let planar = dimensions == Dimensions::Two;
        if self.kind == ShapeKind::Mesh {
            if planar {
                // An exporter that turns a model leaves its base a rounding error to either side of the plane.
                let near_plane = model.vertices.iter_mut().filter(|vertex| vertex.z.abs() <= IN_PLANE * size);
                near_plane.for_each(|vertex| vertex.z = 0.0);
            }
            let mesh = Mesh::new(&model.vertices, &model.triangles);
            let mesh =
                mesh.ok_or_else(|| fault("has no face with an area. To wrap its points, use the type \"hull\""))?;
            if planar && (0..mesh.triangles.len()).all(|triangle| mesh.slice(triangle).is_none()) {
                return Err(fault("does not meet the plane z = 0 of this 2D scene. Set `centered` to true"));
            }
            return self.solid_or_sheet(if planar { mesh.with_section() } else { mesh }, context);
        }
        if planar {
            let half = 0.5 * self.thickness(bounds.size())?;
            let prism = model.vertices.iter().flat_map(|point| [point.with_z(-half), point.with_z(half)]);
            return Mesh::hull(&prism.collect::<Vec<_>>())
                .ok_or_else(|| fault("encloses nothing. A hull needs three points that do not lie on one line"));
        }
        Mesh::hull(&model.vertices)
            .ok_or_else(|| fault("encloses nothing. A hull needs four points that do not lie in one plane"))
    }

    /// Decides whether a mesh has an inside, and warns if it has none although the scene did not say so. One small gap
    /// takes away the inside, which a picture of it would not show.
    fn solid_or_sheet(&self, mut mesh: Mesh, context: &Context) -> Checked<Mesh> {
        if self.sheet == Some(true) {
            mesh.closed = false;
            return Ok(mesh);
        }
        if mesh.closed {
            return Ok(mesh);
        }
        let name = self.file.as_deref().unwrap_or_default();
        let problem = match mesh.gap() {
            Some(gap) => format!("{name} has an open edge at {} in its object's frame", gap.as_vec3()),
            None => format!("{name} encloses no volume"),
        };
        if self.sheet == Some(false) {
            return Err(Fault::at(
                "sheet",
                format!("is false, but {problem}. Close the mesh, or use the type \"hull\""),
            ));
        }
        context.warn(format!(
            "{problem}, so it is a sheet with no inside. Close the mesh, or add \"sheet\": true to its shape if that is meant"
        ));
        Ok(mesh)
    }

    /// Turns the points upright, scales and centres them, and gives their bounds.
    fn bring_to_object_frame(&self, points: &mut [DVec3], dimensions: Dimensions) -> Checked<Bounds> {
        let scale = match self.scale.unwrap_or(Scale::Even(1.0)) {
            Scale::Even(factor) => DVec3::splat(factor),
            Scale::PerAxis(factors) => factors.into(),
        };
        positive("scale", scale.min_element())?;
        let up = self.up.or(self.is_gltf().then_some(Up::Y));
        for point in points.iter_mut() {
            let upright = match (up, dimensions) {
                (Some(Up::Y), Dimensions::Three) => DVec3::new(point.x, -point.z, point.y),
                (Some(Up::Z), Dimensions::Two) => DVec3::new(point.x, point.z, -point.y),
                _ => *point,
            };
            *point = scale * upright;
        }
        if self.centered == Some(true) {
            let center = Bounds::of_points(points.iter().copied()).center();
            points.iter_mut().for_each(|point| *point -= center);
        }
        Ok(Bounds::of_points(points.iter().copied()))
    }
}

fn written_points(points: &[Vector], dimensions: Dimensions) -> Checked<Vec<DVec3>> {
    if points.len() > MAX_HULL_POINTS {
        return Err(Fault::new(format!("has {} points, but the limit is {MAX_HULL_POINTS}", points.len())));
    }
    points.iter().enumerate().map(|(index, point)| point.resolve(dimensions).within(index)).collect()
}
