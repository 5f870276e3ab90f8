//! Particles, objects and terrain for ParaView.

use std::io::{self, Write};

use glam::DVec3;

use super::tables::ROTATION_COLUMNS;
use crate::formats::vtk::{Array, Cell, PolyData};
use crate::geometry::tessellate;
use crate::placement::PlacedScene;
use crate::scene::Role;
use crate::state::{Particle, State};
use crate::terrain::Heightmap;

/// The number of sides that a round shape is given.
const SEGMENTS: u32 = 32;

struct SurfacePoint {
    position: DVec3,
    normal: DVec3,
    velocity: DVec3,
    object: u32,
    sensor: bool,
}

pub fn write_particles(file: &mut dyn Write, scene: &PlacedScene, state: &State) -> io::Result<()> {
    let particles = &state.particles;
    let mut data = PolyData {
        names: scene.groups.iter().map(|group| group.name.as_str()).collect(),
        points: Array::new("position", particles.position.iter().copied()),
        cell: Cell::Vertex,
        connectivity: Array::new("connectivity", 0..particles.len() as u32),
        point_data: vec![
            Array::new("id", particles.id.iter().copied()),
            Array::new("group", particles.group.iter().copied().map(u32::from)),
            Array::new("radius", particles.radius.iter().copied()),
            Array::new("velocity", particles.velocity.iter().copied()),
            Array::new("spin", particles.spin.iter().copied()),
            Array::new("load", particles.load.iter().copied()),
        ],
        cell_data: Vec::new(),
    };
    if scene.has_clumps() {
        for (axis, name) in ROTATION_COLUMNS.into_iter().enumerate() {
            data.point_data.push(Array::new(name, particles.rows().map(move |grain| grain.rotation.to_array()[axis])));
        }
    }
    if !scene.bonds.is_empty() {
        data.point_data.push(Array::new("fragment", state.bonds.fragments.iter().copied()));
    }
    data.write(file)
}

/// The spheres that the grains are made of, each with the values of its grain.
pub fn write_spheres(file: &mut dyn Write, scene: &PlacedScene, state: &State) -> io::Result<()> {
    let with_spheres = |grain: Particle| scene.groups[grain.group].spheres_of(grain).map(move |sphere| (grain, sphere));
    let spheres = || state.particles.rows().flat_map(with_spheres);
    let data = PolyData {
        names: scene.groups.iter().map(|group| group.name.as_str()).collect(),
        points: Array::new("position", spheres().map(|(_, sphere)| sphere.center)),
        cell: Cell::Vertex,
        connectivity: Array::new("connectivity", 0..spheres().count() as u32),
        point_data: vec![
            Array::new("id", spheres().map(|(grain, _)| grain.id)),
            Array::new("group", spheres().map(|(grain, _)| u32::from(grain.group))),
            Array::new("radius", spheres().map(|(_, sphere)| sphere.radius)),
            Array::new("velocity", spheres().map(|(grain, _)| grain.velocity)),
            Array::new("load", spheres().map(|(grain, _)| grain.load)),
        ],
        cell_data: Vec::new(),
    };
    data.write(file)
}

/// The surfaces of the objects that are present, in world coordinates.
pub fn write_objects(file: &mut dyn Write, scene: &PlacedScene, state: &State) -> io::Result<()> {
    let mut points = Vec::new();
    let mut connectivity = Vec::new();
    for ((object, state), index) in scene.objects.iter().zip(&state.objects).zip(0u32..) {
        if state.present {
            let surface = tessellate(&object.shape, SEGMENTS);
            let first = points.len() as u32;
            connectivity.extend(surface.triangles.as_flattened().iter().map(|corner| first + corner));
            points.extend(surface.vertices.iter().zip(surface.normals).map(|(&vertex, normal)| {
                let arm = state.pose.rotation * vertex;
                SurfacePoint {
                    position: state.pose.position + arm,
                    normal: state.pose.rotation * normal,
                    velocity: state.velocity + state.spin.cross(arm),
                    object: index,
                    sensor: object.role != Role::Solid,
                }
            }));
        }
    }
    let data = PolyData {
        names: scene.objects.iter().map(|object| object.name.as_str()).collect(),
        points: Array::new("position", points.iter().map(|point| point.position)),
        cell: Cell::Triangle,
        connectivity: Array::new("connectivity", connectivity.iter().copied()),
        point_data: vec![
            Array::new("object", points.iter().map(|point| point.object)),
            Array::new("sensor", points.iter().map(|point| u32::from(point.sensor))),
            Array::new("velocity", points.iter().map(|point| point.velocity)),
            Array::new("Normals", points.iter().map(|point| point.normal)),
        ],
        cell_data: Vec::new(),
    };
    data.write(file)
}

/// The triangles that collide, or the lines of a profile. The points of holes are left out.
pub fn write_terrain(file: &mut dyn Write, map: &Heightmap) -> io::Result<()> {
    let columns = map.columns;
    let vertices = (0..map.heights.len()).filter_map(|at| map.vertex(at % columns, at / columns));
    // For each sample, the index of its point, unless it is a hole.
    let mut next = 0..;
    let point_of: Vec<Option<u32>> =
        map.heights.iter().map(|height| if height.is_nan() { None } else { next.next() }).collect();
    // The corners of the pieces of one square of the map, as offsets from its south-west sample.
    let (cell, pieces): (Cell, &[&[usize]]) = if map.is_profile() {
        (Cell::Line, &[&[0, 1]])
    } else {
        (Cell::Triangle, &[&[0, 1, columns + 1], &[0, columns + 1, columns]])
    };
    let point_of = &point_of;
    let south_west_corners = (0..columns * (map.rows - 1).max(1)).filter(|at| at % columns < columns - 1);
    let connectivity = south_west_corners
        .flat_map(|at| pieces.iter().map(move |piece| piece.iter().map(move |step| point_of[at + step])))
        .filter(|corners| corners.clone().all(|corner| corner.is_some()))
        .flatten()
        .flatten();
    let heights = map.heights.iter().filter(|height| !height.is_nan()).map(|&height| f64::from(height));
    let data = PolyData {
        names: Vec::new(),
        points: Array::new("position", vertices),
        cell,
        connectivity: Array::new("connectivity", connectivity),
        point_data: vec![Array::new("height", heights)],
        cell_data: Vec::new(),
    };
    data.write(file)
}
