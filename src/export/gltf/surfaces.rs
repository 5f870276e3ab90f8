//! The meshes and materials of a model.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use serde_json::{Value, json};

use super::file::GlbFile;
use crate::geometry::{Shape, tessellate};
use crate::scene::{Object, Role};
use crate::terrain::Heightmap;

/// The sides of a round shape.
const SEGMENTS: u32 = 32;
/// How opaque a sensor or a sink is.
const SENSOR_ALPHA: f32 = 0.25;
const ROUGHNESS: f64 = 0.8;
/// A profile is filled down to this share of its length below its lowest point.
const PROFILE_DEPTH: f64 = 0.05;

/// What has been added to the file so far, so that objects which look alike can share it.
#[derive(Default)]
pub struct Surfaces {
    /// A primitive without its material, for each shape.
    primitives: BTreeMap<String, Value>,
    /// By the bits of their colours.
    materials: BTreeMap<[u32; 4], usize>,
    /// By shape and material.
    meshes: BTreeMap<(String, usize), usize>,
}

impl Surfaces {
    /// The index of an object's mesh. The colour is in linear RGB, and the opacity is the scene's, if it gives one.
    pub fn of_object(
        &mut self,
        file: &mut GlbFile,
        object: &Object,
        [red, green, blue]: [f32; 3],
        opacity: Option<f64>,
    ) -> usize {
        let usual_alpha = if matches!(object.role, Role::Sensor | Role::Sink) { SENSOR_ALPHA } else { 1.0 };
        let alpha = opacity.map_or(usual_alpha, |opacity| opacity as f32);
        let material = self.material(file, [red, green, blue, alpha]);
        let shape = match &object.shape {
            Shape::Hull(mesh) | Shape::Mesh(mesh) => format!("{:p}", Arc::as_ptr(mesh)),
            simple => format!("{simple:?}"),
        };
        let primitive = self.primitives.entry(shape.clone()).or_insert_with(|| primitive_of(file, &object.shape));
        let add = || add_mesh(file, &object.name, primitive.clone(), material);
        *self.meshes.entry((shape, material)).or_insert_with(add)
    }

    /// The index of the terrain's mesh, whose vertices are measured from `origin`. None if it is all holes.
    pub fn of_terrain(
        &mut self,
        file: &mut GlbFile,
        map: &Heightmap,
        origin: DVec3,
        [red, green, blue]: [f32; 3],
    ) -> Option<usize> {
        let (vertices, triangles) = if map.is_profile() { filled_profile(map, origin) } else { ground(map, origin) };
        if triangles.is_empty() {
            return None;
        }
        // Without normals, a viewer shades each triangle flat, which is how the simulation sees it.
        let positions = file.add_vertices(&vertices);
        let primitive = json!({"attributes": {"POSITION": positions}, "indices": file.add_triangles(&triangles)});
        let material = self.material(file, [red, green, blue, 1.0]);
        Some(add_mesh(file, "terrain", primitive, material))
    }

    fn material(&mut self, file: &mut GlbFile, color: [f32; 4]) -> usize {
        *self.materials.entry(color.map(f32::to_bits)).or_insert_with(|| {
            let finish = json!({"baseColorFactor": color, "metallicFactor": 0, "roughnessFactor": ROUGHNESS});
            let mode = if color[3] < 1.0 { "BLEND" } else { "OPAQUE" };
            file.add("materials", json!({"pbrMetallicRoughness": finish, "alphaMode": mode, "doubleSided": true}))
        })
    }
}

fn add_mesh(file: &mut GlbFile, name: &str, mut primitive: Value, material: usize) -> usize {
    primitive["material"] = material.into();
    file.add("meshes", json!({"name": name, "primitives": [primitive]}))
}

fn primitive_of(file: &mut GlbFile, shape: &Shape) -> Value {
    let surface = tessellate(shape, SEGMENTS);
    let [positions, normals] = [&surface.vertices, &surface.normals]
        .map(|vectors| file.add_vertices(&vectors.iter().map(|vector| vector.as_vec3().into()).collect::<Vec<_>>()));
    json!({"attributes": {"POSITION": positions, "NORMAL": normals}, "indices": file.add_triangles(&surface.triangles)})
}

type Surface = (Vec<[f32; 3]>, Vec<[u32; 3]>);

fn ground(map: &Heightmap, origin: DVec3) -> Surface {
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    // The index of each vertex of the row before, unless it is a hole.
    let mut south: Vec<Option<u32>> = Vec::new();
    for row in 0..map.rows {
        let add = |column: usize| {
            vertices.push((map.vertex(column, row)? - origin).as_vec3().into());
            Some(vertices.len() as u32 - 1)
        };
        let north: Vec<Option<u32>> = (0..map.columns).map(add).collect();
        for (south, north) in south.windows(2).zip(north.windows(2)) {
            let triangle = |b: Option<u32>, c: Option<u32>| Some([south[0]?, b?, c?]);
            triangles.extend([triangle(south[1], north[1]), triangle(north[1], north[0])].into_iter().flatten());
        }
        south = north;
    }
    (vertices, triangles)
}

fn filled_profile(map: &Heightmap, origin: DVec3) -> Surface {
    let base = map.height_range().0 - PROFILE_DEPTH * map.size.x;
    let segments = (0..map.columns - 1).filter_map(|column| map.segment(column));
    let corners = segments.flat_map(|(west, east)| [west.with_y(base), east.with_y(base), east, west]);
    let vertices: Vec<[f32; 3]> = corners.map(|corner| (corner - origin).as_vec3().into()).collect();
    let triangles = (0..vertices.len() as u32).step_by(4).flat_map(|at| [[at, at + 1, at + 2], [at, at + 2, at + 3]]);
    (vertices, triangles.collect())
}
