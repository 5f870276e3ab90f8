//! The tags that take a TIFF's columns, rows and values to x, y and z.

use glam::DAffine2;
use tiff::TiffResult;
use tiff::tags::Tag;

use super::keys::{GeoKeys, numbers};
use super::patched::Tiff;
use crate::formats::raster::metadata::at_centers;

pub const RASTER_TYPE: u16 = 1025;
pub const PIXEL_IS_AREA: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;

#[derive(Default)]
pub struct Placement {
    /// From a sample's column and row to its place on the map.
    pub transform: Option<DAffine2>,
    /// The scale and the offset from a sample's value to z, unless they change nothing.
    pub height_scale: Option<(f64, f64)>,
    pub has_negative_scale_y: bool,
}

impl Placement {
    /// By the standard, a negative ScaleY puts the first row in the south. But most files that have one are north-up,
    /// and GDAL shows them so. `south_first` chooses.
    pub fn read(tiff: &mut Tiff, keys: &GeoKeys, south_first: bool) -> TiffResult<Self> {
        let scale = numbers(tiff, Tag::ModelPixelScaleTag)?;
        let ties = numbers(tiff, Tag::ModelTiepointTag)?;
        let matrix = numbers(tiff, Tag::ModelTransformationTag)?;
        let mut placement = Self::default();
        let (map_from_raster, height_scale) = match (&scale[..], &ties[..], &matrix[..]) {
            (&[east, south, ref up @ ..], &[column, row, value, x, y, z, ..], _) => {
                placement.has_negative_scale_y = south < 0.0;
                let south = if south_first { south } else { south.abs() };
                let up = or_one(up.first().copied().unwrap_or_default());
                ([east, 0.0, 0.0, -south, x - column * east, y + row * south], (up, z - value * up))
            }
            (_, _, &[a, b, _, x, c, d, _, y, _, _, up, z, ..]) => ([a, c, b, d, x, y], (or_one(up), z)),
            _ => return Ok(placement),
        };
        let transform = DAffine2::from_cols_array(&map_from_raster);
        // Raster coordinates count from the first cell's corner, unless samples are points.
        let has_points = keys.code(RASTER_TYPE) == Some(PIXEL_IS_POINT);
        placement.transform = Some(if has_points { transform } else { at_centers(transform) });
        placement.height_scale = (height_scale != (1.0, 0.0)).then_some(height_scale);
        Ok(placement)
    }
}

/// A scale of 0 along z means that there is none.
fn or_one(scale: f64) -> f64 {
    if scale == 0.0 { 1.0 } else { scale }
}
