//! CSV. Numbers are written with the fewest digits that read back exactly.

use std::io::{self, Write};

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::formats::table::{inert, row_writer};
use crate::placement::PlacedScene;
use crate::state::{Event, Particle, ParticleContact, Partner, RockMotion, State};

/// The columns between `id` and `group`.
pub const PARTICLE_COLUMNS: [&str; 10] = ["x", "y", "z", "radius", "vx", "vy", "vz", "wx", "wy", "wz"];

/// The values of [`PARTICLE_COLUMNS`].
pub fn particle_values(particle: &Particle) -> [f64; 10] {
    let [x, y, z] = particle.position.to_array();
    let [vx, vy, vz] = particle.velocity.to_array();
    let [wx, wy, wz] = particle.spin.to_array();
    [x, y, z, particle.radius, vx, vy, vz, wx, wy, wz]
}

/// These follow `group` in a scene with clumps. In a scene with bonds, `fragment` comes last.
pub const ROTATION_COLUMNS: [&str; 4] = ["qx", "qy", "qz", "qw"];

pub fn write_particles(file: &mut dyn Write, scene: &PlacedScene, state: &State) -> io::Result<()> {
    let rotation_count = if scene.has_clumps() { ROTATION_COLUMNS.len() } else { 0 };
    let mut columns = [&["id"], &PARTICLE_COLUMNS[..], &["group"], &ROTATION_COLUMNS[..rotation_count]].concat();
    if !scene.bonds.is_empty() {
        columns.push("fragment");
    }
    writeln!(file, "{}", columns.join(","))?;
    let mut table = row_writer(file);
    for (index, particle) in state.particles.rows().enumerate() {
        let rotation = &particle.rotation.to_array()[..rotation_count];
        let fragment = state.bonds.fragments.get(index..=index).unwrap_or_default();
        table.serialize((particle.id, particle_values(&particle), u32::from(particle.group), rotation, fragment))?;
    }
    table.flush()
}

pub fn write_contacts(file: &mut dyn Write, scene: &PlacedScene, contacts: &[ParticleContact]) -> io::Result<()> {
    writeln!(file, "id,other_id,object,x,y,z,nx,ny,nz,overlap,fx,fy,fz")?;
    let mut table = row_writer(file);
    for &ParticleContact { particle, partner, point, normal, overlap, force } in contacts {
        let (other, name) = match partner {
            Partner::Particle(other) => (Some(other), ""),
            Partner::Party(party) => (None, scene.name_of(party)),
        };
        table.serialize((particle, other, inert(name), point, normal, overlap, force))?;
    }
    table.flush()
}

/// The table has columns for the rock's motion if any event is at a barrier.
pub fn write_events(file: &mut dyn Write, events: &[Event]) -> io::Result<()> {
    let has_rocks = events.iter().any(|event| event.rock.is_some());
    let rock_columns = if has_rocks { ",mass,vx,vy,vz,energy,height" } else { "" };
    writeln!(file, "step,time,type,a,b,x,y,z,nx,ny,nz,depth,speed{rock_columns}")?;
    let mut table = row_writer(file);
    for Event { step, time, kind, a, b, point, normal, depth, speed, rock, .. } in events {
        let of_rock = rock.map_or([None; 6], |RockMotion { mass, velocity, energy, height }| {
            [Some(mass), Some(velocity.x), Some(velocity.y), Some(velocity.z), Some(energy), height]
        });
        let of_rock = if has_rocks { &of_rock[..] } else { &[] };
        table.serialize((step, time, kind, inert(a), inert(b), point, normal, depth, speed, of_rock))?;
    }
    table.flush()
}

/// The numbers, words and flags in a value, each under its path, such as `objects.boat.position.0`.
pub fn flatten(path: &str, value: &Value) -> IndexMap<String, Value> {
    let below =
        |key: &str, part| flatten(&if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }, part);
    match value {
        Value::Object(entries) => entries.iter().flat_map(|(key, entry)| below(key, entry)).collect(),
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, item)| below(&at.to_string(), item)).collect(),
        _ => IndexMap::from([(path.to_owned(), value.clone())]),
    }
}

/// One row for each record, and one column for each key that any of them has. It goes through the records twice.
pub fn write_records(
    file: &mut dyn Write,
    records: impl Iterator<Item = IndexMap<String, Value>> + Clone,
) -> io::Result<()> {
    let columns: IndexSet<String> = records.clone().flat_map(IndexMap::into_keys).collect();
    let mut table = row_writer(file);
    table.write_record(columns.iter().map(|column| inert(column).into_owned()))?;
    for record in records {
        table.write_record(columns.iter().map(|column| match record.get(column) {
            None | Some(Value::Null) => String::new(),
            Some(Value::String(text)) => inert(text).into_owned(),
            Some(other) => other.to_string(),
        }))?;
    }
    table.flush()
}
