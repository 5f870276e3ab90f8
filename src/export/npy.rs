//! NumPy record arrays, with the columns of the CSV export.

use std::io::{self, Write};

use super::tables::{PARTICLE_COLUMNS, ROTATION_COLUMNS, particle_values};
use crate::formats::npy;
use crate::scene::Scene;
use crate::state::State;

pub fn write_particles(file: &mut dyn Write, scene: &Scene, state: &State) -> io::Result<()> {
    let rotation_count = if scene.has_clumps() { ROTATION_COLUMNS.len() } else { 0 };
    let mut fields = vec![("id", npy::U32)];
    fields.extend(PARTICLE_COLUMNS.map(|name| (name, npy::F64)));
    fields.push(("group", npy::U32));
    fields.extend(&ROTATION_COLUMNS.map(|name| (name, npy::F64))[..rotation_count]);
    if !scene.bonds.is_empty() {
        fields.push(("fragment", npy::U32));
    }
    npy::write_header(file, &fields, state.particles.len())?;
    for (index, particle) in state.particles.rows().enumerate() {
        file.write_all(&particle.id.to_le_bytes())?;
        file.write_all(particle_values(&particle).map(f64::to_le_bytes).as_flattened())?;
        file.write_all(&u32::from(particle.group).to_le_bytes())?;
        file.write_all(particle.rotation.to_array().map(f64::to_le_bytes)[..rotation_count].as_flattened())?;
        if let Some(fragment) = state.bonds.fragments.get(index) {
            file.write_all(&fragment.to_le_bytes())?;
        }
    }
    Ok(())
}
