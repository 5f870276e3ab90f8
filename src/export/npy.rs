//! NumPy record arrays, with the columns of the CSV export.

use std::io::{self, Write};

use npyz::{DType, Field, WriteOptions, WriterBuilder};

use super::tables::{PARTICLE_COLUMNS, particle_values};
use crate::state::ParticleColumns;

pub fn write_particles(file: &mut dyn Write, particles: &ParticleColumns) -> io::Result<()> {
    let field = |name: &str, kind: &str| Field {
        name: name.to_owned(),
        dtype: DType::Plain(kind.parse().expect("a NumPy type")),
    };
    let mut fields = vec![field("id", "<u4")];
    fields.extend(PARTICLE_COLUMNS.map(|name| field(name, "<f8")));
    fields.push(field("group", "<u4"));
    let record = DType::Record(fields);
    let header = WriteOptions::new_header_only().dtype(record).shape(&[particles.len() as u64]);
    header.writer(&mut *file).write_header_only()?;
    for particle in particles.rows() {
        file.write_all(&particle.id.to_le_bytes())?;
        file.write_all(particle_values(&particle).map(f64::to_le_bytes).as_flattened())?;
        file.write_all(&u32::from(particle.group).to_le_bytes())?;
    }
    Ok(())
}
