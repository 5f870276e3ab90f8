//! Writing a GeoTIFF.

use std::io::Cursor;

use tiff::TiffResult;
use tiff::encoder::colortype::Gray32Float;
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder};
use tiff::tags::Tag;

use super::keys::USER_DEFINED;
use super::placement::{PIXEL_IS_AREA, RASTER_TYPE};
use super::system::{CITED_TEXT, GEOGRAPHIC_MODEL, GEOGRAPHIC_SYSTEM, MODEL_TYPE, PROJECTED_SYSTEM, VERTICAL_SYSTEM};
use crate::formats::raster::crs;
use crate::formats::raster::map_raster::{MapRaster, NO_DATA};
use crate::terrain::{Definition, GeoKeyTags};

const PROJECTED_MODEL: u16 = 1;
const PROJECTED_CITATION: u16 = 3073;

/// An entry has this in place of a tag if it holds its value itself.
const IN_PLACE: u16 = 0;

/// A key's id, the tag that holds its value, a count, and the value or its index in that tag.
type Entry = [u16; 4];

pub fn encode(raster: &MapRaster) -> TiffResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    let mut tiff = TiffEncoder::new(&mut bytes)?.with_compression(Compression::Deflate(DeflateLevel::Balanced));
    let mut image = tiff.new_image::<Gray32Float>(raster.columns.try_into()?, raster.rows.try_into()?)?;
    let corner = raster.south_west();
    let step = raster.step();
    let north = corner.y + step.y * raster.rows as f64;
    let tags = image.encoder();
    tags.write_tag(Tag::ModelPixelScaleTag, &[step.x, step.y, 0.0][..])?;
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, corner.x, north, 0.0][..])?;
    tags.write_tag(Tag::GdalNodata, NO_DATA.to_string().as_str())?;
    if let Some(keys) = raster.system.and_then(keys_of) {
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys.directory[..])?;
        if !keys.doubles.is_empty() {
            tags.write_tag(Tag::GeoDoubleParamsTag, &keys.doubles[..])?;
        }
        if !keys.ascii.is_empty() {
            tags.write_tag(Tag::GeoAsciiParamsTag, as_ascii(&keys.ascii).as_str())?;
        }
    }
    image.write_data(&raster.file_rows().flatten().collect::<Vec<_>>())?;
    Ok(bytes.into_inner())
}

fn keys_of(system: &Definition) -> Option<GeoKeyTags> {
    match &system.geotiff {
        Some(keys) => Some(horizontal_keys(keys)),
        None => keys_of_text(system.wkt.as_ref()?),
    }
}

/// A terrain's own keys, without the vertical system, since results are no heights in it. GDAL would refuse them all
/// for one key whose value is missing, so such keys are left out too.
fn horizontal_keys(source: &GeoKeyTags) -> GeoKeyTags {
    let has_value = |&[_, tag, count, index]: &Entry| {
        let end = usize::from(index) + usize::from(count);
        match Tag::from_u16_exhaustive(tag) {
            Tag::GeoDoubleParamsTag => end <= source.doubles.len(),
            // Some programs count the zero that ends the text.
            Tag::GeoAsciiParamsTag => !source.ascii.is_empty() && end <= source.ascii.len() + 1,
            _ => tag == IN_PLACE,
        }
    };
    let is_horizontal = |&[key, ..]: &Entry| (MODEL_TYPE..VERTICAL_SYSTEM).contains(&key) && key != RASTER_TYPE;
    let entries = source.directory.as_chunks().0.iter().skip(1).copied().filter(is_horizontal).filter(has_value);
    GeoKeyTags { directory: directory(entries.collect()), ..source.clone() }
}

/// The system's EPSG code, or else its text in a citation, where GDAL and ArcGIS look for what keys cannot express.
fn keys_of_text(wkt: &str) -> Option<GeoKeyTags> {
    let number = |key, value| [key, IN_PLACE, 1, value];
    let (entries, ascii) = match crs::registered_code(wkt) {
        Some(crs::Code::Geographic(code)) => {
            (vec![number(MODEL_TYPE, GEOGRAPHIC_MODEL), number(GEOGRAPHIC_SYSTEM, code)], String::new())
        }
        Some(crs::Code::Projected(code)) => {
            (vec![number(MODEL_TYPE, PROJECTED_MODEL), number(PROJECTED_SYSTEM, code)], String::new())
        }
        None => {
            // A bar ends a key's text.
            let citation = format!("{CITED_TEXT}{}|", crs::to_wkt1(wkt)?.replace('|', " "));
            let cited = [PROJECTED_CITATION, Tag::GeoAsciiParamsTag.to_u16(), citation.len().try_into().ok()?, 0];
            (vec![number(MODEL_TYPE, USER_DEFINED), cited], citation)
        }
    };
    Some(GeoKeyTags { directory: directory(entries), doubles: Vec::new(), ascii })
}

/// The key directory for these entries. It adds the key which says that the raster's coordinates count from the corner
/// of a cell, whatever the terrain's did.
fn directory(mut entries: Vec<Entry>) -> Vec<u16> {
    entries.push([RASTER_TYPE, IN_PLACE, 1, PIXEL_IS_AREA]);
    entries.sort_unstable();
    entries.dedup_by_key(|&mut [key, ..]| key);
    let version_and_count = [1, 1, 0, entries.len() as u16];
    [&version_and_count, entries.as_flattened()].concat()
}

/// TIFF allows only ASCII text. Keys find their text by its offset in bytes, so each other byte becomes one `?`.
fn as_ascii(text: &str) -> String {
    text.bytes().map(|byte| if byte.is_ascii() && byte != 0 { char::from(byte) } else { '?' }).collect()
}
