//! NumPy record arrays, with the columns of the CSV export.

use std::io::{self, Write};

use super::tables::{PARTICLE_COLUMNS, particle_values};
use crate::formats::npy;
use crate::state::ParticleColumns;

pub fn write_particles(file: &mut dyn Write, particles: &ParticleColumns) -> io::Result<()> {
    let mut fields = vec![("id", npy::U32)];
    fields.extend(PARTICLE_COLUMNS.map(|name| (name, npy::F64)));
    fields.push(("group", npy::U32));
    npy::write_header(file, &fields, particles.len())?;
    for particle in particles.rows() {
        file.write_all(&particle.id.to_le_bytes())?;
        file.write_all(particle_values(&particle).map(f64::to_le_bytes).as_flattened())?;
        file.write_all(&u32::from(particle.group).to_le_bytes())?;
    }
    Ok(())
}
