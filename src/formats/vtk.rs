//! VTK's XML PolyData and ImageData formats, and ParaView's collections of such files.
//!
//! Arrays are inline, in base 64. Appended ones are smaller, but ParaView 5.11 with a current expat cannot read them.

use std::io::{self, BufWriter, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use glam::DVec3;

/// A value in an array.
pub trait Element: Copy {
    const TYPE: &str;
    const COMPONENTS: usize = 1;
    fn write(self, file: &mut dyn Write) -> io::Result<()>;
}

impl Element for u32 {
    const TYPE: &str = "UInt32";
    fn write(self, file: &mut dyn Write) -> io::Result<()> {
        file.write_all(&self.to_le_bytes())
    }
}

impl Element for f64 {
    const TYPE: &str = "Float64";
    fn write(self, file: &mut dyn Write) -> io::Result<()> {
        file.write_all(&self.to_le_bytes())
    }
}

impl Element for DVec3 {
    const TYPE: &str = f64::TYPE;
    const COMPONENTS: usize = 3;
    fn write(self, file: &mut dyn Write) -> io::Result<()> {
        file.write_all(self.to_array().map(f64::to_le_bytes).as_flattened())
    }
}

/// A tensor, row by row.
impl Element for [f64; 9] {
    const TYPE: &str = f64::TYPE;
    const COMPONENTS: usize = 9;
    fn write(self, file: &mut dyn Write) -> io::Result<()> {
        file.write_all(self.map(f64::to_le_bytes).as_flattened())
    }
}

type Fill<'a> = Box<dyn FnOnce(&mut dyn Write) -> io::Result<()> + 'a>;

/// A named array. Its values are made as they are written, so that a large terrain is never held twice.
pub struct Array<'a> {
    attributes: String,
    length: usize,
    bytes: usize,
    fill: Fill<'a>,
}

impl<'a> Array<'a> {
    pub fn new<T: Element>(name: &'static str, mut values: impl Iterator<Item = T> + Clone + 'a) -> Self {
        let length = values.clone().count();
        Self {
            attributes: format!(r#"type="{}" Name="{name}" NumberOfComponents="{}""#, T::TYPE, T::COMPONENTS),
            length,
            bytes: length * size_of::<T>(),
            fill: Box::new(move |file| values.try_for_each(|value| value.write(file))),
        }
    }

    fn write(self, file: &mut dyn Write) -> io::Result<()> {
        writeln!(file, r#"<DataArray {} format="binary">"#, self.attributes)?;
        let mut bytes = BufWriter::new(EncoderWriter::new(file, &BASE64_STANDARD));
        bytes.write_all(&(self.bytes as u64).to_le_bytes())?;
        (self.fill)(&mut bytes)?;
        let mut encoder = bytes.into_inner().map_err(io::IntoInnerError::into_error)?;
        writeln!(encoder.finish()?, "\n</DataArray>")
    }
}

/// The number of corners that each cell has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    Vertex = 1,
    Line = 2,
    Triangle = 3,
}

pub struct PolyData<'a> {
    /// What the values of an index array, such as `group`, stand for.
    pub names: Vec<&'a str>,
    pub points: Array<'a>,
    pub cell: Cell,
    /// The points of each cell in turn.
    pub connectivity: Array<'a>,
    pub point_data: Vec<Array<'a>>,
    pub cell_data: Vec<Array<'a>>,
}

impl PolyData<'_> {
    pub fn write(self, file: &mut dyn Write) -> io::Result<()> {
        let corners = self.cell as u32;
        let point_count = self.points.length;
        let cell_count = self.connectivity.length as u32 / corners;
        let kind = match self.cell {
            Cell::Vertex => "Verts",
            Cell::Line => "Lines",
            Cell::Triangle => "Polys",
        };
        let offsets = Array::new("offsets", (1..=cell_count).map(move |cell| cell * corners));

        write_start(file, "PolyData")?;
        writeln!(file, "<PolyData>")?;
        write_names(file, &self.names)?;
        writeln!(file, r#"<Piece NumberOfPoints="{point_count}" NumberOf{kind}="{cell_count}">"#)?;
        write_section(file, "PointData", self.point_data)?;
        if !self.cell_data.is_empty() {
            write_section(file, "CellData", self.cell_data)?;
        }
        write_section(file, "Points", vec![self.points])?;
        write_section(file, kind, vec![self.connectivity, offsets])?;
        writeln!(file, "</Piece>\n</PolyData>\n</VTKFile>")
    }
}

/// Values in the cells of a regular grid.
pub struct ImageData<'a> {
    /// The lowest corner of the first cell.
    pub origin: DVec3,
    /// The sides of a cell.
    pub spacing: DVec3,
    /// How many there are along x, y and z.
    pub cells: [usize; 3],
    /// In each array x runs fastest, and then y.
    pub cell_data: Vec<Array<'a>>,
}

impl ImageData<'_> {
    pub fn write(self, file: &mut dyn Write) -> io::Result<()> {
        let extent = self.cells.map(|count| format!("0 {count}")).join(" ");
        let [origin, spacing] = [self.origin, self.spacing].map(|DVec3 { x, y, z }| format!("{x} {y} {z}"));
        write_start(file, "ImageData")?;
        writeln!(file, r#"<ImageData WholeExtent="{extent}" Origin="{origin}" Spacing="{spacing}">"#)?;
        writeln!(file, r#"<Piece Extent="{extent}">"#)?;
        write_section(file, "CellData", self.cell_data)?;
        writeln!(file, "</Piece>\n</ImageData>\n</VTKFile>")
    }
}

fn write_start(file: &mut dyn Write, kind: &str) -> io::Result<()> {
    writeln!(file, r#"<?xml version="1.0"?>"#)?;
    writeln!(file, r#"<VTKFile type="{kind}" version="1.0" byte_order="LittleEndian" header_type="UInt64">"#)
}

fn write_section(file: &mut dyn Write, section: &str, arrays: Vec<Array>) -> io::Result<()> {
    // Viewers shade by normals only if the section points them out.
    let has_normals = arrays.iter().any(|array| array.attributes.contains(r#"Name="Normals""#));
    writeln!(file, "<{section}{}>", if has_normals { r#" Normals="Normals""# } else { "" })?;
    arrays.into_iter().try_for_each(|array| array.write(file))?;
    writeln!(file, "</{section}>")
}

/// A ParaView collection: the time and the relative path of each file in a series.
pub fn write_index(file: &mut dyn Write, entries: &[(f64, String)]) -> io::Result<()> {
    writeln!(file, "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n<Collection>")?;
    for (time, path) in entries {
        writeln!(file, r#"<DataSet timestep="{time}" file="{path}"/>"#)?;
    }
    writeln!(file, "</Collection>\n</VTKFile>")
}

/// VTK spells strings as the numbers of their bytes, so no name can break the XML.
fn write_names(file: &mut dyn Write, names: &[&str]) -> io::Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    write!(file, r#"<FieldData><Array type="String" Name="names" NumberOfTuples="{}" format="ascii">"#, names.len())?;
    for byte in names.iter().flat_map(|name| name.bytes().filter(|&byte| byte != 0).chain([0])) {
        write!(file, " {}", byte.cast_signed())?;
    }
    writeln!(file, "</Array></FieldData>")
}
