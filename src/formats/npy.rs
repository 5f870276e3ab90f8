//! NumPy's record arrays.

use std::io::{self, Write};

use npyz::{DType, Field, WriteOptions, WriterBuilder};

// NumPy's names for little-endian types.
pub const U32: &str = "<u4";
pub const F64: &str = "<f8";

/// Starts a file of records whose fields have these names and types. The caller then writes each record's bytes.
pub fn write_header(file: &mut dyn Write, fields: &[(&str, &str)], record_count: usize) -> io::Result<()> {
    let fields: Vec<ShapedField> = fields.iter().map(|&(name, kind)| (name, kind, &[][..])).collect();
    write_shaped_header(file, &fields, &[record_count])
}

/// A field's name, its type, and its own shape, such as `[3, 3]`. The shape of a single value is empty.
pub type ShapedField<'a> = (&'a str, &'a str, &'a [usize]);

/// Starts a file of records that form an array of this shape. In the array and in each field, the last index runs
/// fastest.
pub fn write_shaped_header(file: &mut dyn Write, fields: &[ShapedField], shape: &[usize]) -> io::Result<()> {
    let field = |&(name, kind, shape): &ShapedField| {
        let value = DType::Plain(kind.parse().expect("a NumPy type"));
        let dtype = shape.iter().rfold(value, |inner, &length| DType::Array(length as u64, Box::new(inner)));
        Field { name: name.to_owned(), dtype }
    };
    let shape: Vec<u64> = shape.iter().map(|&length| length as u64).collect();
    let record = DType::Record(fields.iter().map(field).collect());
    let header = WriteOptions::new_header_only().dtype(record).shape(&shape);
    header.writer(file).write_header_only().map(drop)
}
