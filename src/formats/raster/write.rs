//! Writing a raster of results as a GeoTIFF or an ASCII grid.

use std::io::{self, Write};

use super::map_raster::{MapRaster, NO_DATA};
use super::{crs, geotiff};

/// Cells whose sides differ by less than this share are square.
const SQUARE_ROUNDING: f64 = 1e-12;

/// In text, numbers outside this range have an exponent. GDAL would take a longer run of digits for a 32-bit integer.
const PLAIN_NUMBERS: std::ops::Range<f32> = 1e-4..1e9;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RasterFormat {
    GeoTiff,
    /// An ESRI ASCII grid.
    Ascii,
}

impl MapRaster<'_> {
    /// Both formats hold the values as 32-bit floats.
    pub fn write(&self, format: RasterFormat, file: &mut dyn Write) -> io::Result<()> {
        assert_eq!(self.values.len(), self.columns * self.rows, "a raster has a value for each cell");
        match format {
            RasterFormat::GeoTiff => file.write_all(&geotiff::encode(self).map_err(io::Error::other)?),
            RasterFormat::Ascii => self.write_ascii(file),
        }
    }

    /// The .prj that goes beside an ASCII grid, if the coordinate system is known as text.
    pub fn projection_text(&self) -> Option<String> {
        crs::to_wkt1(self.system?.wkt.as_ref()?)
    }

    fn write_ascii(&self, file: &mut dyn Write) -> io::Result<()> {
        let corner = self.south_west();
        let step = self.step();
        writeln!(file, "ncols {}\nnrows {}", self.columns, self.rows)?;
        writeln!(file, "xllcorner {}\nyllcorner {}", corner.x, corner.y)?;
        if (step.x / step.y - 1.0).abs() < SQUARE_ROUNDING {
            writeln!(file, "cellsize {}", step.x)?;
        } else {
            // A square of ground is no square in degrees. This is GDAL's way to say so.
            writeln!(file, "dx {}\ndy {}", step.x, step.y)?;
        }
        writeln!(file, "NODATA_value {NO_DATA}")?;
        for row in self.file_rows() {
            writeln!(file, "{}", row.map(as_text).collect::<Vec<_>>().join(" "))?;
        }
        Ok(())
    }
}

fn as_text(value: f32) -> String {
    if value == 0.0 || PLAIN_NUMBERS.contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;
    use crate::formats::raster::{ReadOptions, read};
    use crate::terrain::{Definition, MapPlace, Raster};

    const VALUES: [f64; 6] = [1.0, f64::NAN, 3e12, 0.25, 0.0, -1e-9];

    /// Writes a raster of 3 by 2 cells of 6 m, and reads it as a terrain.
    fn read_back(format: RasterFormat, map: Option<&MapPlace>, system: Option<&Definition>) -> Raster {
        let corner = DVec2::new(-3.0, 12.0);
        let raster = MapRaster { columns: 3, rows: 2, values: &VALUES, corner, cell: 6.0, map, system };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("map.grid");
        raster.write(format, &mut std::fs::File::create(&path).unwrap()).unwrap();
        if let (RasterFormat::Ascii, Some(text)) = (format, raster.projection_text()) {
            std::fs::write(path.with_extension("prj"), text).unwrap();
        }
        read(&path, ReadOptions::default()).unwrap()
    }

    #[test]
    fn a_raster_reads_back_in_its_place() {
        let map = MapPlace { origin: [100.0, 40.0], units: String::new(), metres_per_unit: [2.0, 3.0], crs: None };
        for format in [RasterFormat::GeoTiff, RasterFormat::Ascii] {
            for (map, first_centre, step) in [(None, [0.0, 15.0], [6.0, 6.0]), (Some(&map), [100.0, 45.0], [3.0, 2.0])]
            {
                let raster = read_back(format, map, None);
                assert_eq!(format!("{:?}", raster.samples), "[0.25, 0.0, -1e-9, 1.0, NaN, 3000000000000.0]");
                let place = raster.georeference.unwrap();
                assert_eq!((place.south_west.to_array(), place.step.to_array()), (first_centre, step));
            }
        }
    }

    #[test]
    fn a_system_that_is_known_as_text_keeps_its_unit_and_its_projection() {
        let map = MapPlace { origin: [6e6, 2e6], units: String::new(), metres_per_unit: [0.3; 2], crs: None };
        // California's zone 3 is a cone, in US survey feet.
        let source = crs::look_up(2227).unwrap().system.unwrap();
        let without_code = source.definition.wkt.as_ref().unwrap().replace(r#",ID["EPSG",2227]"#, "");
        let stretch = |system: &crate::terrain::CoordinateSystem| {
            system.projection.stretch(system.ellipsoid.ground(), DVec2::new(2e6, 2e6)).unwrap().scale
        };
        for definition in [source.definition.clone(), Definition { wkt: Some(without_code), geotiff: None }] {
            for format in [RasterFormat::GeoTiff, RasterFormat::Ascii] {
                let system = read_back(format, Some(&map), Some(&definition)).georeference.unwrap().system;
                assert_eq!((&system.unit, stretch(&system)), (&source.unit, stretch(&source)), "{format:?}");
            }
        }
    }
}
