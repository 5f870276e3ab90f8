//! The tables of `shapes.glsl`.

use std::sync::Arc;

use glam::{DVec3, DVec4};

use super::interface::{
    INDEX_ZERO, MESH_NODES_BINDING, MESH_TRIANGLES_BINDING, SHAPES_BINDING, ShapeCode, ShapeSwitches, probe,
};
use crate::error::Result;
use crate::geometry::{Bounds, Mesh, Node, Shape};
use crate::gpu::{Binding, Constant, Gpu};

/// A rect's size along z, since nothing may leave it that way.
const ENDLESS: f64 = 1e9;
/// A box grows by at least this much, so that no side near 0 is subnormal.
const MIN_BOX_GROWTH: f32 = 1e-12;

/// A box of a bounding-volume tree.
pub type DeviceNode = probe::Node;

/// A list of shapes on the device.
pub struct DeviceShapes {
    pub bindings: Vec<Binding>,
    /// Compiles out the kinds of shape that the list lacks.
    pub constants: Vec<Constant>,
}

/// `Shape` in the shader.
#[derive(Clone, Copy)]
struct Described {
    kind: ShapeCode,
    size: DVec4,
    datum: DVec3,
}

#[derive(Default)]
struct MeshTables<'a> {
    nodes: Vec<DeviceNode>,
    triangles: Vec<probe::Triangle>,
    /// Objects that share a mesh share its records.
    packed: Vec<(&'a Arc<Mesh>, Described)>,
    far_distance: f64,
}

impl DeviceShapes {
    /// `planar` is for a 2D scene. A mesh that lies farther than `far_distance` from its origin is measured from its
    /// own middle, which is its datum.
    pub fn new<'a>(
        gpu: &Gpu,
        shapes: impl IntoIterator<Item = &'a Shape>,
        planar: bool,
        far_distance: f64,
    ) -> Result<Self> {
        let mut meshes = MeshTables { far_distance, ..MeshTables::default() };
        let described: Vec<Described> = shapes.into_iter().map(|shape| describe(shape, planar, &mut meshes)).collect();
        let record = |&Described { kind, size, datum }: &Described| {
            let [x, y, z] = datum.as_vec3().into();
            probe::Shape { size: size.as_vec4().into(), kind: [kind.code(), x, y, z] }
        };
        let records: Vec<probe::Shape> = described.iter().map(record).collect();
        let bindings = vec![
            Binding::buffer(SHAPES_BINDING, &gpu.upload(&records)?),
            Binding::buffer(MESH_NODES_BINDING, &gpu.upload(&meshes.nodes)?),
            Binding::buffer(MESH_TRIANGLES_BINDING, &gpu.upload(&meshes.triangles)?),
        ];
        let has = |wanted: ShapeCode| described.iter().any(|shape| shape.kind == wanted);
        let switches = ShapeSwitches {
            has_capsules: has(ShapeCode::Capsule),
            has_boxes: has(ShapeCode::Box),
            has_lathed: has(ShapeCode::Cylinder) || has(ShapeCode::Tube),
            has_datums: described.iter().any(|shape| shape.datum != DVec3::ZERO),
            has_meshes: has(ShapeCode::Mesh),
        };
        Ok(Self { bindings, constants: switches.constants() })
    }
}

fn describe<'a>(shape: &'a Shape, planar: bool, meshes: &mut MeshTables<'a>) -> Described {
    let (kind, size) = match *shape {
        Shape::Sphere { radius } => (ShapeCode::Capsule, DVec4::new(radius, 0.0, 0.0, 0.0)),
        Shape::Capsule { radius, height } => (ShapeCode::Capsule, DVec4::new(radius, 0.5 * height, 0.0, 0.0)),
        Shape::Box { size } => {
            (ShapeCode::Box, DVec4::new(0.5 * size.x, 0.5 * size.y, if planar { ENDLESS } else { 0.5 * size.z }, 0.0))
        }
        Shape::Cylinder { radius_bottom, radius_top, height } => {
            (ShapeCode::Cylinder, DVec4::new(radius_bottom, radius_top, 0.5 * height, 0.0))
        }
        Shape::Tube { radius_bottom, radius_top, height, wall } => {
            (ShapeCode::Tube, DVec4::new(radius_bottom, radius_top, 0.5 * height, wall))
        }
        Shape::Hull(ref mesh) | Shape::Mesh(ref mesh) => return meshes.add(mesh),
    };
    Described { kind, size, datum: DVec3::ZERO }
}

impl<'a> MeshTables<'a> {
    fn add(&mut self, mesh: &'a Arc<Mesh>) -> Described {
        if let Some(&(_, described)) = self.packed.iter().find(|(known, _)| Arc::ptr_eq(known, mesh)) {
            return described;
        }
        let datum = datum_of(mesh, self.far_distance);
        let first_node = self.nodes.len() as u32;
        let first_triangle = self.triangles.len() as u32;
        self.nodes.extend(mesh.nodes.iter().map(|node| {
            let bounds = Bounds { min: node.bounds.min - datum, max: node.bounds.max - datum };
            pack_node(&Node { bounds, ..*node }, first_node, first_triangle)
        }));
        self.triangles.extend(mesh.triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| mesh.vertices[corner as usize] - datum);
            let normal = (b - a).cross(c - a).normalize_or(DVec3::Z);
            let record = |corner: DVec3, extra: f64| corner.extend(extra).as_vec4().into();
            probe::Triangle { a: record(a, normal.x), b: record(b, normal.y), c: record(c, normal.z) }
        }));
        let [first, end] = [first_node, self.nodes.len() as u32].map(stored_index).map(f64::from);
        let size = DVec4::new(first, end, f64::from(u8::from(mesh.closed)), 0.0);
        let described = Described { kind: ShapeCode::Mesh, size, datum };
        self.packed.push((mesh, described));
        described
    }
}

/// The point of its own frame that the device measures a mesh from.
pub fn datum_of(mesh: &Mesh, far_distance: f64) -> DVec3 {
    let middle = mesh.bounds().center();
    let is_far = middle.length() > far_distance.max(mesh.bounds().size().length());
    // The device holds the datum as an f32.
    if is_far { middle.as_vec3().as_dvec3() } else { DVec3::ZERO }
}

/// As `index_in` of `tables.glsl` reads it.
fn stored_index(index: u32) -> f32 {
    f32::from_bits(INDEX_ZERO + index)
}

/// A node of a tree whose nodes and items start at these places in their tables. Its box is rounded outward.
pub fn pack_node(node: &Node, first_node: u32, first_item: u32) -> DeviceNode {
    let low = node.bounds.min.as_vec3().map(|side| side.next_down().min(side - MIN_BOX_GROWTH));
    let high = node.bounds.max.as_vec3().map(|side| side.next_up().max(side + MIN_BOX_GROWTH));
    DeviceNode {
        low: low.extend(stored_index(first_node + node.skip)).into(),
        high: high.extend(node.item.map_or(-1.0, |item| stored_index(first_item + item))).into(),
    }
}
