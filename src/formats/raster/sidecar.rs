//! The files beside a terrain that say more of it: a world file, a .prj, an .aux.xml and a .msk.

use std::path::{Path, PathBuf};

use glam::DAffine2;

use super::file::MAX_FILE_BYTES;
use super::metadata::Metadata;
use super::{aux_xml, crs, geotiff};
use crate::formats::extension::extension_of;
use crate::terrain::{Doubt, Raster};
use crate::text::{self, MIB};

/// An .aux.xml may hold histograms and tables.
const MAX_SIDECAR_BYTES: u64 = 64 * MIB;

/// What warnings call these two kinds of sidecar.
const PROJECTION: &str = "a .prj";
const AUX_XML: &str = "an .aux.xml";

/// The sidecars that one terrain file has.
#[derive(Debug, Default)]
pub struct Sidecars {
    world: Option<PathBuf>,
    projection: Option<PathBuf>,
    aux_xml: Option<PathBuf>,
    mask: Option<PathBuf>,
    /// The kinds of sidecar that are there, but hold nothing that can be read.
    unread: Vec<&'static str>,
}

/// The files beside a terrain file that bear on how it is read.
pub fn sidecars_of(path: &Path) -> [Option<PathBuf>; 4] {
    let Sidecars { world, projection, aux_xml, mask, .. } = Sidecars::beside(path);
    [world, projection, aux_xml, mask]
}

impl Sidecars {
    pub fn beside(path: &Path) -> Self {
        let extension = extension_of(path);
        // The world file of a .tif is a .tfw, a .tifw or a .wld.
        let short: String = extension.chars().take(1).chain(extension.chars().last()).collect();
        let mut unread = Vec::new();
        let mut find = |kind, extensions: &[&str], name: fn(&Path, String) -> PathBuf| {
            let spellings = extensions.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
            let mut names = spellings.map(|extension| name(path, extension)).filter(|other| other != path);
            let found = names.clone().find(|other| other.is_file());
            // A folder or a broken link may have the name.
            if found.is_none() && names.any(|other| other.symlink_metadata().is_ok()) {
                unread.push(kind);
            }
            found
        };
        let replaced = |path: &Path, extension| path.with_extension(extension);
        let added = |path: &Path, extension| path.with_added_extension(extension);
        let world = find("a world file", &[&format!("{short}w"), &format!("{extension}w"), "wld"], replaced);
        let projection = find(PROJECTION, &["prj"], replaced);
        let mut aux_xml = find(AUX_XML, &["aux.xml"], added);
        let mask = find("a .msk", &["msk"], added);

        // A sidecar that cannot be opened stays in the list, so that reading it later reports the error.
        let text_of = |path: &Option<PathBuf>| read_text(path.as_ref()?).ok();
        if text_of(&projection).is_some_and(|text| crs::states_nothing(&text)) {
            unread.push(PROJECTION);
        }
        if let Some(text) = text_of(&aux_xml).filter(|text| !aux_xml::matters(text)) {
            aux_xml = None;
            if !aux_xml::is_well_formed(&text) {
                unread.push(AUX_XML);
            }
        }
        Self { world, projection, aux_xml, mask, unread }
    }

    pub fn doubts(&self) -> impl Iterator<Item = Doubt> {
        self.unread.iter().map(|&kind| Doubt::UnreadSidecar(kind))
    }

    /// The metadata that takes precedence over the terrain file's own, as it does in GDAL. An error names the sidecar.
    pub fn overrides(&self, band: u32) -> Result<Metadata, String> {
        parse(self.aux_xml.as_deref(), |text| aux_xml::read(text, band))
    }

    /// The metadata that applies only where the terrain file has none. An error names the sidecar.
    pub fn defaults(&self) -> Result<Metadata, String> {
        Ok(parse(self.world.as_deref(), read_world)?.or(parse(self.projection.as_deref(), crs::read)?))
    }

    /// Makes the mask's holes in a raster that is still in its file's order. An error names the sidecar.
    pub fn apply_mask(&self, raster: &mut Raster, band: u32) -> Result<(), String> {
        let Some(path) = &self.mask else { return Ok(()) };
        let bytes = text::read_bytes(path, MAX_FILE_BYTES)?;
        geotiff::apply_mask_file(bytes, band, raster).map_err(|why| format!("{} {why}", path.display()))
    }
}

fn read_text(path: &Path) -> Result<String, String> {
    text::read_text_up_to(path, MAX_SIDECAR_BYTES)
}

fn parse(path: Option<&Path>, read: impl Fn(&str) -> Result<Metadata, String>) -> Result<Metadata, String> {
    let Some(path) = path else { return Ok(Metadata::default()) };
    read(&read_text(path)?).map_err(|why| format!("{} {why}", path.display()))
}

pub fn read_world(text: &str) -> Result<Metadata, String> {
    let numbers: Option<Vec<f64>> = text.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect();
    let numbers =
        numbers.and_then(|numbers| numbers.try_into().ok()).ok_or("must hold six numbers, as a world file")?;
    Ok(Metadata { transform: Some(DAffine2::from_cols_array(&numbers)), ..Metadata::default() })
}
