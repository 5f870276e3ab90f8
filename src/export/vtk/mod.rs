//! Particles, objects and terrain for ParaView.

mod poly_data;

use std::io::{self, Write};

use glam::DVec3;

use crate::scene::Scene;
use crate::state::State;
use crate::terrain::Heightmap;
use poly_data::{Array, Cell, PolyData};

pub fn write_particles(file: &mut dyn Write, scene: &Scene, state: &State) -> io::Result<()> {
    let particles = || state.particles.iter();
    let data = PolyData {
        names: scene.groups.iter().map(|group| group.name.as_str()).collect(),
        points: Array::new("position", particles().map(|particle| particle.position)),
        cell: Cell::Vertex,
        connectivity: Array::new("connectivity", 0..state.particles.len() as u32),
        point_data: vec![
            Array::new("id", particles().map(|particle| particle.id)),
            Array::new("group", particles().map(|particle| particle.group)),
            Array::new("radius", particles().map(|particle| particle.radius)),
            Array::new("velocity", particles().map(|particle| particle.velocity)),
            Array::new("spin", particles().map(|particle| particle.spin)),
            Array::new("load", particles().map(|particle| particle.load)),
        ],
    };
    data.write(file)
}

pub fn write_objects(file: &mut dyn Write, scene: &Scene, state: &State) -> io::Result<()> {
    Ok(())
}

/// The triangles that collide, or the lines of a profile. The points of holes are left out.
pub fn write_terrain(file: &mut dyn Write, map: &Heightmap) -> io::Result<()> {
    let columns = map.columns;
    let vertices = (0..map.heights.len()).filter_map(|at| map.vertex(at % columns, at / columns));
    let mut next = 0..;
    let point_of: Vec<Option<u32>> =
        map.heights.iter().map(|height| if height.is_nan() { None } else { next.next() }).collect();
    let (cell, pieces): (Cell, &[&[usize]]) = match map.is_profile() {
        true => (Cell::Line, &[&[0, 1]]),
        false => (Cell::Triangle, &[&[0, 1, columns + 1], &[0, columns + 1, columns]]),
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
    };
    data.write(file)
}

/// A ParaView collection: the time and the relative path of each file in a series.
pub fn write_index(file: &mut dyn Write, entries: &[(f64, String)]) -> io::Result<()> {
    writeln!(file, "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>")?;
    for (time, path) in entries {
        writeln!(file, r#"<DataSet timestep="{time}" file="{path}"/>"#)?;
    }
    writeln!(file, "</Collection>\n</VTKFile>")
}
