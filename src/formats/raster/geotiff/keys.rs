//! The tags and keys that place a TIFF on a map.

use glam::{DAffine2, DVec2};
use tiff::TiffResult;
use tiff::tags::Tag;

use super::epsg::unit_of_system;
use super::patched::Tiff;
use crate::terrain::{CoordinateSystem, Unit};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNIT: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const GEOGRAPHIC_MODEL: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const USER_DEFINED: u16 = 32_767;

// EPSG's codes of units.
const METRE: u16 = 9001;
const FOOT: u16 = 9002;
const US_SURVEY_FOOT: u16 = 9003;
const DEGREE: u16 = 9102;
const DEGREE_IN_ANY_NOTATION: u16 = 9122;

pub struct GeoKeys {
    /// Each key's id, the tag that holds its value (0 for the entry itself), a count, and the value or its index.
    entries: Vec<[u16; 4]>,
    numbers: Vec<f64>,
    citations: String,
}

/// Empty if the tag is missing or, as older programs wrote it, not UTF-8.
pub fn text(tiff: &mut Tiff, tag: Tag) -> TiffResult<String> {
    match tiff.find_tag(tag) {
        Err(error @ tiff::TiffError::IoError(_)) => Err(error),
        found => Ok(found.ok().flatten().and_then(|value| value.into_string().ok()).unwrap_or_default()),
    }
}

fn numbers(tiff: &mut Tiff, tag: Tag) -> TiffResult<Vec<f64>> {
    tiff.find_tag(tag)?.map_or(Ok(Vec::new()), tiff::decoder::ifd::Value::into_f64_vec)
}

impl GeoKeys {
    pub fn read(tiff: &mut Tiff) -> TiffResult<Self> {
        let directory: Vec<u16> = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
        Ok(Self {
            // The first four numbers are the directory's own header.
            entries: directory.as_chunks().0.iter().skip(1).copied().collect(),
            numbers: numbers(tiff, Tag::GeoDoubleParamsTag)?,
            citations: text(tiff, Tag::GeoAsciiParamsTag)?,
        })
    }

    fn value(&self, key: u16) -> Option<u16> {
        self.entries.iter().find_map(|&[id, _tag, _count, value]| (id == key).then_some(value))
    }

    /// The value of a key, if it is one of the standard's codes.
    fn code(&self, key: u16) -> Option<u16> {
        self.value(key).filter(|code| (1..USER_DEFINED).contains(code))
    }

    /// From a sample's column and row to its place on the map.
    pub fn transform(&self, tiff: &mut Tiff) -> TiffResult<Option<DAffine2>> {
        let scale = numbers(tiff, Tag::ModelPixelScaleTag)?;
        let ties = numbers(tiff, Tag::ModelTiepointTag)?;
        let matrix = numbers(tiff, Tag::ModelTransformationTag)?;
        let map_from_raster = match (&scale[..], &ties[..], &matrix[..]) {
            (&[east, south, ..], &[column, row, _, x, y, ..], _) => {
                DAffine2::from_cols_array(&[east, 0.0, 0.0, -south, x - column * east, y + row * south])
            }
            (_, _, &[a, b, _, x, c, d, _, y, ..]) => DAffine2::from_cols_array(&[a, c, b, d, x, y]),
            _ => return Ok(None),
        };
        // Raster coordinates count from the first cell's corner, unless samples are points.
        let centre = if self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
        Ok(Some(map_from_raster * DAffine2::from_translation(DVec2::splat(centre))))
    }

    pub fn system(&self) -> Result<CoordinateSystem, String> {
        let is_geographic = match self.value(MODEL_TYPE) {
            Some(model) => model == GEOGRAPHIC_MODEL,
            None => self.value(GEOGRAPHIC_SYSTEM).is_some() && self.value(PROJECTED_SYSTEM).is_none(),
        };
        let code = self.code(if is_geographic { GEOGRAPHIC_SYSTEM } else { PROJECTED_SYSTEM });
        let by_code = code.map(unit_of_system);
        let unit = match self.value(if is_geographic { ANGULAR_UNIT } else { LINEAR_UNIT }) {
            None | Some(DEGREE | DEGREE_IN_ANY_NOTATION) if is_geographic => Some(Unit::Degrees),
            _ if by_code == Some(Unit::WebMercator) || CoordinateSystem::names_web_mercator(&self.citations) => {
                Some(Unit::WebMercator)
            }
            None | Some(0) => by_code,
            Some(unit) => {
                Some(self.length_unit(unit).ok_or_else(|| CoordinateSystem::unknown_unit(&format!("EPSG:{unit}")))?)
            }
        };
        let citation = self.citations.split('|').next().filter(|name| !name.is_empty()).map(str::to_owned);
        Ok(CoordinateSystem { unit, name: code.map(|code| format!("EPSG:{code}")).or(citation) })
    }

    pub fn height_unit(&self) -> Option<Unit> {
        let stated = self.code(VERTICAL_UNIT).and_then(|unit| self.length_unit(unit));
        stated.or(self.code(VERTICAL_SYSTEM).map(unit_of_system))
    }

    pub fn unknown_height_unit(&self) -> Option<String> {
        self.code(VERTICAL_UNIT).filter(|&unit| self.length_unit(unit).is_none()).map(|unit| format!("EPSG:{unit}"))
    }

    fn length_unit(&self, code: u16) -> Option<Unit> {
        match code {
            METRE => Some(Unit::M),
            FOOT => Some(Unit::Ft),
            US_SURVEY_FOOT => Some(Unit::UsFt),
            USER_DEFINED => {
                let index = usize::from(self.value(LINEAR_UNIT_SIZE)?);
                Unit::from_metres(*self.numbers.get(index)?)
            }
            _ => None,
        }
    }
}
