//! The .aux.xml in which GDAL, QGIS and ArcGIS keep what a file's own format has no room for.

use glam::DAffine2;
use roxmltree::{Document, Node};

use super::crs;
use super::file::damaged;
use super::metadata::{Metadata, at_centers};
use crate::text::excerpt;

/// The parser calls itself for each level. Real files have about ten.
const MAX_DEPTH: i32 = 100;

/// What the file says of one band, counted from 1. An error completes a sentence that starts with the file's name.
pub fn read(text: &str, band: u32) -> Result<Metadata, String> {
    if text.trim().is_empty() {
        return Ok(Metadata::default());
    }
    check_depth(text)?;
    let document = Document::parse(text.trim_start()).map_err(damaged)?;
    let root = document.root_element();
    let esri_system = || root.descendants().find(|node| node.has_tag_name("WKT"))?.text();
    let mut metadata = crs::read(value(root, "SRS").or_else(esri_system).unwrap_or_default())?;
    metadata.transform = value(root, "GeoTransform").map(read_transform).transpose()?;
    let is_band = |node: &Node| node.has_tag_name("PAMRasterBand") && node.attribute("band") == Some(&band.to_string());
    if let Some(band) = root.children().find(is_band) {
        let number = |name| value(band, name).map(|word| read_number(word, name)).transpose();
        metadata.no_data = number("NoDataValue")?.map(|value| value as f32);
        metadata.scale = number("Scale")?;
        metadata.offset = number("Offset")?;
        metadata.unit = value(band, "UnitType").map(excerpt);
    }
    Ok(metadata)
}

/// Whether the file may change how a terrain is read. Most hold only statistics, since QGIS writes them on opening one.
pub fn matters(text: &str) -> bool {
    ["<SRS", "<WKT", "<GeoTransform", "<NoDataValue", "<Scale", "<Offset", "<UnitType"]
        .iter()
        .any(|tag| text.contains(tag))
}

pub fn is_well_formed(text: &str) -> bool {
    check_depth(text).is_ok() && Document::parse(text.trim_start()).is_ok()
}

fn check_depth(text: &str) -> Result<(), String> {
    let mut depth = 0;
    for tag in text.split('<').skip(1) {
        let is_empty = tag.split('>').next().is_some_and(|inside| inside.ends_with('/'));
        if tag.starts_with('/') {
            depth -= 1;
        } else if !is_empty && !tag.starts_with(['!', '?']) {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(damaged(format_args!("it is nested more than {MAX_DEPTH} deep")));
        }
    }
    Ok(())
}

/// The text of a child, unless it is blank.
fn value<'a>(parent: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let child = parent.children().find(|child| child.has_tag_name(name))?;
    child.text().map(str::trim).filter(|text| !text.is_empty())
}

fn read_number(word: &str, name: &str) -> Result<f64, String> {
    let number = word.trim().replace(',', ".").parse();
    number.map_err(|_| format!("has \"{}\" in its {name}, which is not a number", excerpt(word)))
}

fn read_transform(text: &str) -> Result<DAffine2, String> {
    let numbers: Vec<f64> = text.split(',').map(|word| read_number(word, "GeoTransform")).collect::<Result<_, _>>()?;
    match numbers[..] {
        [x, a, b, y, c, d] => Ok(at_centers(DAffine2::from_cols_array(&[a, c, b, d, x, y]))),
        _ => Err("must have six numbers in its GeoTransform".to_owned()),
    }
}
