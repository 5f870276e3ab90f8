//! Coordinate systems in text. An error completes a sentence that starts with the file's name.

mod arc_info;
mod tree;
mod wkt;
mod wkt1;

use super::metadata::Metadata;
use crate::terrain::{CoordinateSystem, Projection};
pub use wkt::{Code, names_web_mercator, registered_code, unknown_unit};
pub use wkt1::to_wkt1;

/// Reads well-known text of any version, an EPSG code, or ArcInfo's older list of keywords.
pub fn read(text: &str) -> Result<Metadata, String> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');
    if text.is_empty() {
        Ok(Metadata::default())
    } else if text.contains('[') {
        wkt::read(text)
    } else if let Some(code) = text.to_uppercase().strip_prefix("EPSG:").and_then(|code| code.trim().parse().ok()) {
        Ok(look_up(code).unwrap_or(Metadata { system: Some(unknown(code)), ..Metadata::default() }))
    } else {
        Ok(arc_info::read(text))
    }
}

/// Whether a text is read without an error, and yet names no system and no unit.
pub fn states_nothing(text: &str) -> bool {
    let nameless = CoordinateSystem { projection: Projection::Unknown, ..Default::default() };
    read(text).is_ok_and(|read| read.vertical.is_none() && read.system.is_none_or(|system| system == nameless))
}

/// The system with this code in EPSG's register, which lacks those that have been withdrawn.
pub fn look_up(code: i32) -> Option<Metadata> {
    let mut metadata = wkt::read(epsg_utils::epsg_to_wkt2(code).ok()?).ok()?;
    if let Some(system) = &mut metadata.system {
        system.name = Some(format!("EPSG:{code}"));
    }
    Some(metadata)
}

/// A system of which only the code is known.
pub fn unknown(code: i32) -> CoordinateSystem {
    CoordinateSystem { name: Some(format!("EPSG:{code}")), projection: Projection::Unknown, ..Default::default() }
}
