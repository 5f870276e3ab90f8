//! The files beside a terrain that place it on a map: a world file, and a .prj with the coordinate system.

use std::path::{Path, PathBuf};

use glam::DAffine2;

use super::file::extension_of;
use crate::terrain::{CoordinateSystem, Unit};
use crate::text::{self, MIB};

const MAX_SIDECAR_BYTES: u64 = MIB;

#[derive(Debug, Default)]
pub struct Sidecars {
    /// From a sample's column and row to its place on the map.
    pub transform: Option<DAffine2>,
    pub system: CoordinateSystem,
    pub height_unit: Option<Unit>,
}

/// The world file and the .prj that exist beside a terrain file.
pub fn sidecars_of(path: &Path) -> [Option<PathBuf>; 2] {
    let extension = extension_of(path);
    // The world file of a .tif is a .tfw, a .tifw or a .wld.
    let short: String = extension.chars().take(1).chain(extension.chars().last()).collect();
    let find = |extensions: &[&str]| {
        let spellings = extensions.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
        spellings.map(|extension| path.with_extension(extension)).find(|other| other != path && other.is_file())
    };
    [find(&[&format!("{short}w"), &format!("{extension}w"), "wld"]), find(&["prj"])]
}

impl Sidecars {
    /// An error names the sidecar.
    pub fn read(path: &Path) -> Result<Self, String> {
        let [world, projection] = sidecars_of(path);
        let mut sidecars = Self::default();
        if let Some(path) = world {
            let text = text::read_text_up_to(&path, MAX_SIDECAR_BYTES)?;
            sidecars.read_world(&text).map_err(|why| format!("{} {why}", path.display()))?;
        }
        if let Some(path) = projection {
            let text = text::read_text_up_to(&path, MAX_SIDECAR_BYTES)?;
            sidecars.read_projection(&text).map_err(|why| format!("{} {why}", path.display()))?;
        }
        Ok(sidecars)
    }

    pub fn read_world(&mut self, text: &str) -> Result<(), String> {
        let numbers: Option<Vec<f64>> =
            text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        self.transform = Some(DAffine2::from_cols_array(&numbers.ok_or("must hold six numbers, as a world file")?));
        Ok(())
    }

    /// Well-known text of either version, or ArcInfo's older list of keywords.
    pub fn read_projection(&mut self, text: &str) -> Result<(), String> {
        let upper = text.trim().to_uppercase();
        if !upper.contains('[') {
            self.read_keywords(&upper);
            return Ok(());
        }
        let vertical_start = ["VERTCS[", "VERT_CS[", "VERTCRS["].iter().find_map(|word| upper.find(word));
        let (horizontal, vertical) = upper.split_at(vertical_start.unwrap_or(upper.len()));
        let is_flat = ["PROJCS[", "PROJCRS[", "LOCAL_CS[", "ENGCRS["].iter().any(|word| horizontal.contains(word));
        self.system.name = text.split('"').nth(1).map(str::to_owned);
        self.system.unit = if !is_flat {
            horizontal.contains("GEO").then_some(Unit::Degrees)
        } else if CoordinateSystem::names_web_mercator(text) {
            Some(Unit::WebMercator)
        } else {
            last_unit(horizontal)?
        };
        self.height_unit = last_unit(vertical)?;
        Ok(())
    }

    /// ArcInfo's list, in capitals.
    fn read_keywords(&mut self, text: &str) {
        let value = |key| text.lines().find_map(|line| line.trim().strip_prefix(key)).map(str::trim);
        // ArcInfo's feet are survey feet.
        let unit = |name| if name == "FEET" { Some(Unit::UsFt) } else { Unit::from_name(name) };
        let is_geographic = value("PROJECTION") == Some("GEOGRAPHIC");
        self.system.unit = if is_geographic { Some(Unit::Degrees) } else { value("UNITS").and_then(unit) };
        self.height_unit = value("ZUNITS").and_then(unit);
    }
}

/// The last unit in a system's text is that of its axes: `UNIT["name", metres]`.
fn last_unit(text: &str) -> Result<Option<Unit>, String> {
    let Some((_, unit)) = text.rsplit_once("UNIT[") else { return Ok(None) };
    let mut parts = unit.split([',', ']']);
    let name = parts.next().unwrap_or_default();
    let metres = parts.next().and_then(|size| size.trim().parse().ok());
    metres.and_then(Unit::from_metres).map(Some).ok_or_else(|| CoordinateSystem::unknown_unit(&text::excerpt(name)))
}
