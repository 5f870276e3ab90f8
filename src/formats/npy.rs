//! NumPy's record arrays.

use std::io::{self, Write};

use npyz::{DType, Field, WriteOptions, WriterBuilder};

// NumPy's names for little-endian types.
pub const U32: &str = "<u4";
pub const F64: &str = "<f8";

/// Starts a file of records whose fields have these names and types. The caller then writes each record's bytes.
pub fn write_header(file: &mut dyn Write, fields: &[(&str, &str)], record_count: usize) -> io::Result<()> {
    let field = |&(name, kind): &(&str, &str)| Field {
        name: name.to_owned(),
        dtype: DType::Plain(kind.parse().expect("a NumPy type")),
    };
    let record = DType::Record(fields.iter().map(field).collect());
    let header = WriteOptions::new_header_only().dtype(record).shape(&[record_count as u64]);
    header.writer(file).write_header_only().map(drop)
}
