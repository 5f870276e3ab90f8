//! `terrain.ground`: a raster of classes, each of which stands for a material.

use std::collections::BTreeMap;

use glam::{DVec2, I64Vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::site::{Site, warn_of_differing_systems};
use crate::formats::raster::{self, ReadOptions};
use crate::material::MaterialId;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within};
use crate::terrain::{GroundTypes, Raster};

const NO_DATA: &str = "no_data";

/// Samples are read as f32, which holds whole numbers up to this size.
const MAX_CLASS: i32 = 1 << 24;

/// A raster that falls short of the terrain by no more than this share of a cell reaches its edge.
const EDGE_ROUNDING: f64 = 1e-3;

/// A message lists no more classes than this.
const MAX_CLASSES_SHOWN: usize = 8;

/// What the ground is made of, place by place. Any ground that it does not cover or list gets the terrain's `material`,
/// with a warning.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroundSpec {
    /// An ESRI ASCII, GeoTIFF or grey PNG raster of whole numbers, relative to the scene file. It lies where its
    /// georeference says. Without a georeference, it spans the whole terrain before any crop.
    file: String,
    /// For each number in the file, a name from `materials`. The key "no_data" stands for the cells without a number.
    classes: BTreeMap<String, String>,
    /// Which band or channel holds the classes, from 1, where a file has several that differ.
    band: Option<u32>,
}

/// A number in the raster, or none for a cell without data.
type Class = Option<i32>;

/// Where a raster lies, in m from the heightmap's first sample.
struct Grid {
    /// The south-west corner of its south-west cell.
    corner: DVec2,
    cell: DVec2,
    counts: I64Vec2,
}

impl GroundSpec {
    pub(super) fn resolve(&self, site: &Site, context: &Context) -> Checked<GroundTypes> {
        let materials = self.materials(context).within("classes")?;
        let options = ReadOptions { band: self.band, south_first: site.south_first, ..ReadOptions::default() };
        let mut raster =
            raster::read(&context.folder.join(&self.file), options).map_err(|why| Fault::at("file", why))?;
        if site.south_first && raster.georeference.is_none() {
            raster.reverse_rows();
        }
        let grid = Grid::of(&raster, site);
        self.check_place(&raster, &grid, site, context).within("file")?;

        // Where the terrain reaches beyond the raster, one more row or column stands for all that lies there.
        let [first, last] = grid.cells_under(site.extent());
        let [first, last] = [first, last].map(|cell| cell.clamp(I64Vec2::NEG_ONE, grid.counts));
        let mut cells = Vec::new();
        let mut unlisted: BTreeMap<Class, usize> = BTreeMap::new();
        let mut has_listed = false;
        for cell in (first.y..=last.y).flat_map(|row| (first.x..=last.x).map(move |column| I64Vec2::new(column, row))) {
            let class = grid.holds(cell).then(|| self.class_in(&raster, cell)).transpose()?;
            let material = class.and_then(|class| materials.get(&class));
            has_listed |= material.is_some();
            if let Some(class) = class
                && material.is_none()
                && site.has_ground_at(grid.center_of(cell))
            {
                *unlisted.entry(class).or_default() += 1;
            }
            cells.push(material.copied().unwrap_or(site.material));
        }
        self.report_unlisted(&unlisted, has_listed, site, context)?;
        let mut types = GroundTypes {
            corner: grid.corner + first.as_dvec2() * grid.cell,
            cell: grid.cell,
            counts: (last - first + 1).as_usizevec2(),
            materials: Default::default(),
            cells,
        };
        types.materials.extend(&types.cells);
        Ok(types)
    }

    fn materials(&self, context: &Context) -> Checked<BTreeMap<Class, MaterialId>> {
        let mut materials = BTreeMap::new();
        for (key, name) in &self.classes {
            let class = match key.trim().parse().ok().and_then(as_class) {
                _ if key == NO_DATA => None,
                Some(number) => Some(number),
                None => {
                    return Err(Fault::at(
                        key,
                        format!("is no class. Use a whole number such as \"1\", or \"{NO_DATA}\""),
                    ));
                }
            };
            let material = context.material(Some(name)).map_err(|fault| Fault::at(key, fault.message))?;
            if materials.insert(class, material).is_some() {
                return Err(Fault::at(key, "is a class that is already listed. Remove one of the two"));
            }
        }
        Ok(materials)
    }

    /// The class of a cell, whose row counts from the south.
    fn class_in(&self, raster: &Raster, cell: I64Vec2) -> Checked<Class> {
        let column = cell.x as usize;
        let row = raster.rows - 1 - cell.y as usize;
        let sample = raster.samples[row * raster.columns + column];
        match as_class(sample.into()) {
            None if !sample.is_nan() => {
                let message = format!(
                    "{} has {sample} at column {column} and row {row}, but classes are whole numbers up to \
                     {MAX_CLASS}. If it has been resampled, do that again by nearest neighbour",
                    self.file
                );
                Err(Fault::at("file", message))
            }
            class => Ok(class),
        }
    }

    fn check_place(&self, raster: &Raster, grid: &Grid, site: &Site, context: &Context) -> Checked<()> {
        let Some(place) = &raster.georeference else { return Ok(()) };
        let file = &self.file;
        let [first, last] = grid.cells_under(site.extent());
        let systems = site.differing_systems(place.system.name.as_deref());
        if last.min_element() < 0 || first.cmpge(grid.counts).any() {
            let origin = site.heightmap.origin;
            let (start, mend) = match (site.map, systems) {
                (Some(map), Some((own, _))) => {
                    (map.to_map(origin), format!("Reproject it with `gdalwarp -t_srs {own} -r near`"))
                }
                (Some(map), None) => (map.to_map(origin), "Give it in the terrain's coordinate system".to_owned()),
                (None, _) => {
                    (origin, "The terrain has no georeference, so give this file the scene's x and y".to_owned())
                }
            };
            let own_start = place.south_west;
            return Err(Fault::new(format!(
                "{file} starts at {own_start} and misses the terrain, which starts at {start}. {mend}"
            )));
        }
        warn_of_differing_systems(file, systems, context);
        if !grid.holds(first) || !grid.holds(last) {
            let material = &context.materials[site.material].name;
            context
                .warn(format!("{file} does not cover all of the terrain. The rest is of the material \"{material}\""));
        }
        Ok(())
    }

    fn report_unlisted(
        &self,
        cells: &BTreeMap<Class, usize>,
        has_listed: bool,
        site: &Site,
        context: &Context,
    ) -> Checked<()> {
        let file = &self.file;
        let name = |class: &Class| format!("\"{}\"", class.map_or(NO_DATA.to_owned(), |number| number.to_string()));
        let mut names: Vec<String> = cells.keys().take(MAX_CLASSES_SHOWN).map(name).collect();
        if cells.len() > MAX_CLASSES_SHOWN {
            names.push(format!("and {} more", cells.len() - MAX_CLASSES_SHOWN));
        }
        let names = names.join(", ");
        if !has_listed {
            return Err(Fault::at("classes", format!("lists none of those that {file} has on the terrain: {names}")));
        }
        if !cells.is_empty() {
            context.warn(format!(
                "{} cells of {file} are of the material \"{}\", since `terrain.ground.classes` does not list {names}",
                cells.values().sum::<usize>(),
                context.materials[site.material].name
            ));
        }
        Ok(())
    }
}

fn as_class(number: f64) -> Option<i32> {
    (number.fract() == 0.0 && number.abs() <= MAX_CLASS.into()).then_some(number as i32)
}

impl Grid {
    fn of(raster: &Raster, site: &Site) -> Self {
        let counts = I64Vec2::new(raster.columns as i64, raster.rows as i64);
        let is_profile = site.heightmap.is_profile();
        let [first, last] = site.whole_extent;
        let (mut corner, mut cell) = match (&raster.georeference, site.map) {
            (None, _) => (first, (last - first) / counts.as_dvec2()),
            (Some(place), None) => (place.south_west - 0.5 * place.step - site.heightmap.origin, place.step),
            (Some(place), Some(map)) => {
                let corner = map.to_scene(place.south_west - 0.5 * place.step) - site.origin;
                (corner, place.step * DVec2::from(map.metres_per_unit))
            }
        };
        if is_profile && (raster.georeference.is_none() || site.map.is_none()) {
            // Without a map in common, a profile runs as far north in the raster as it does in its own source.
            let (row, rows) = site.profile_row;
            cell.y = 1.0;
            corner.y = -(counts.y as f64) * (1.0 - (row as f64 + 0.5) / rows as f64);
        }
        Self { corner, cell, counts }
    }

    /// The first and the last cell under a terrain of this extent. They may lie beyond the raster.
    fn cells_under(&self, extent: DVec2) -> [I64Vec2; 2] {
        let first = (-self.corner / self.cell + EDGE_ROUNDING).floor().as_i64vec2();
        let last = ((extent - self.corner) / self.cell - EDGE_ROUNDING).floor().as_i64vec2();
        [first, last.max(first)]
    }

    fn holds(&self, cell: I64Vec2) -> bool {
        cell.min_element() >= 0 && cell.cmplt(self.counts).all()
    }

    fn center_of(&self, cell: I64Vec2) -> DVec2 {
        self.corner + (cell.as_dvec2() + 0.5) * self.cell
    }
}
