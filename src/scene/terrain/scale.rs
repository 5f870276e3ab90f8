//! Bringing a terrain's samples and its extent to metres.

use glam::DVec2;

use super::spec::TerrainSpec;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, positive};
use crate::terrain::{Georeference, MapUnit, Projection, Raster, SampleGrid, Unit, UnitSize, Values, cells_of};

/// Values that programs use for missing data, often without declaring them.
const USUAL_NO_DATA: [f32; 5] = [-9999.0, -32_767.0, -32_768.0, -99_999.0, -999_999.0];

/// A file that states no unit is taken to be in metres if its cells are larger than this.
const MAX_DOUBTFUL_CELL: f64 = 0.05;

/// Some old metres differ from the true one by less than this share.
const METRE_SPREAD: f64 = 1e-4;

const ARC_SECONDS_PER_DEGREE: f64 = 3600.0;

/// No survey in degrees has cells of more than ten minutes of arc. The extra second allows for rounding.
const MAX_ARC_SECONDS: f64 = 601.0;

pub fn missing_size() -> Fault {
    Fault::at("size", "is missing. Give the distance in m from the first sample to the last, such as [100, 100]")
}

impl TerrainSpec {
    /// Makes the holes, and turns the other samples into metres.
    pub(super) fn scale_heights(&self, raster: &mut Raster, context: &Context) -> Checked<()> {
        let name = self.source_name();
        if let Some(no_data) = self.no_data {
            raster.make_holes(|sample| sample == no_data as f32);
        }
        let lowest = raster.samples.iter().fold(f32::INFINITY, |lowest, &sample| lowest.min(sample));
        if raster.values == Values::Heights && self.no_data.is_none() && USUAL_NO_DATA.contains(&lowest) {
            context.warn(format!(
                "the lowest height in {name} is {lowest}. If that marks missing data, set `terrain.no_data` to it"
            ));
        }
        let (scale, offset) = match (raster.values, self.height_range) {
            (_, Some([low, high])) if low > high => {
                return Err(Fault::at("height_range", "must give the lower height first"));
            }
            (Values::Heights, Some(_)) => {
                let message = format!("does not apply, since {name} holds true heights. `exaggerate` scales them");
                return Err(Fault::at("height_range", message));
            }
            (_, Some(_)) if self.height_units.is_some() => {
                return Err(Fault::at("height_units", "does not apply beside `height_range`, which is in m"));
            }
            (Values::Levels { low, high }, Some([bottom, top])) => {
                let scale = (top - bottom) / (high - low);
                (scale, bottom - low * scale)
            }
            (Values::Floats, Some([bottom, top])) => (top - bottom, bottom),
            (_, None) if let Some((scale, offset)) = raster.level_scale => {
                let metres = self.metres_per_height_unit(raster)?;
                (scale * metres, offset * metres)
            }
            (Values::Levels { low, high }, None) if self.height_units.is_none() => {
                let message = format!(
                    "is missing. {name} holds levels from {low} to {high}: give the heights in m that these two stand \
                     for, or set `height_units` if each level is a height"
                );
                return Err(Fault::at("height_range", message));
            }
            (_, None) => (self.metres_per_height_unit(raster)?, 0.0),
        };
        let exaggerate = positive("exaggerate", self.exaggerate.unwrap_or(1.0))?;
        raster.rescale(scale * exaggerate, offset * exaggerate);
        Ok(())
    }

    fn metres_per_height_unit(&self, raster: &Raster) -> Checked<f64> {
        let stated = raster.height_unit.as_deref().and_then(Unit::from_name);
        if let Some(unit) = &raster.height_unit
            && stated.is_none()
            && self.height_units.is_none()
        {
            let message = format!(
                "is needed: {} gives its heights in \"{unit}\", which Scree does not know. Set it to \"m\", \"ft\" or \
                 \"us-ft\". For any other unit, set it to \"m\" and `exaggerate` to the metres in that unit",
                self.source_name()
            );
            return Err(Fault::at("height_units", message));
        }
        let own_unit = || raster.georeference.as_ref()?.system.unit.clone();
        let map_unit = self.map_units.map(MapUnit::from).or_else(own_unit);
        let is_not_metre = |unit: &MapUnit| unit.metres().is_some_and(|metres| (metres - 1.0).abs() > METRE_SPREAD);
        match self.height_units.map(Unit::from).or(stated).and_then(Unit::metres) {
            None if let Some(unit) = map_unit.filter(is_not_metre) => {
                let message = format!(
                    "is needed: the map of {} is in \"{}\", and it does not say whether its heights are too. \
                     Set it to \"m\", \"ft\" or \"us-ft\"",
                    self.source_name(),
                    unit.name
                );
                Err(Fault::at("height_units", message))
            }
            metres => Ok(metres.unwrap_or(1.0)),
        }
    }

    /// Where the raster's samples lie. `size` is the scene's, in m.
    pub(super) fn grid(&self, raster: &Raster, size: Option<DVec2>, context: &Context) -> Checked<SampleGrid> {
        match &raster.georeference {
            Some(place) => {
                let unit = self.map_unit(place, cells_of(raster), context)?;
                let mut place = place.clone();
                if self.map_units.is_some() {
                    // The scene has said what the coordinates are.
                    place.system.projection = Projection::None;
                }
                Ok(SampleGrid::on_map(raster, &place, unit, size))
            }
            None if self.map_units.is_some() => {
                Err(Fault::at("map_units", "applies only to a georeferenced file. Remove it"))
            }
            None => Ok(SampleGrid::in_metres(raster, size.ok_or_else(missing_size)?)),
        }
    }

    fn map_unit(&self, place: &Georeference, cells: DVec2, context: &Context) -> Checked<MapUnit> {
        let name = self.source_name();
        let corner = place.south_west;
        let cell = place.step.x;
        let may_be_degrees = place.fits_globe(cells, 1.0) && cell <= MAX_DOUBTFUL_CELL;
        match self.map_units.map(MapUnit::from).or(place.system.unit.clone()) {
            Some(MapUnit { size: UnitSize::Degrees(degrees), .. }) if !place.fits_globe(cells, degrees) => {
                let message = format!("{name} starts at {corner}, which is no longitude and latitude. Set its unit");
                Err(Fault::at("map_units", message))
            }
            Some(unit) => Ok(unit),
            None if place.fits_globe(cells, 1.0) && is_cell_of_arc(cell) => {
                context.warn(format!(
                    "{name} states no unit, and is read in degrees since its cells are {:.4} seconds of arc. \
                     Set `terrain.map_units` to confirm or change that",
                    cell * ARC_SECONDS_PER_DEGREE
                ));
                Ok(Unit::Degrees.into())
            }
            None if may_be_degrees && corner.abs().max_element() > cell && self.size.is_none() => {
                let message = format!(
                    "is needed: {name} states no unit, and its cells of {cell} from {corner} may be in degrees or in \
                     metres. Set it to \"degrees\" or \"m\""
                );
                Err(Fault::at("map_units", message))
            }
            None => Ok(Unit::M.into()),
        }
    }
}

/// Whether a cell size is like 0.000833333: no round number, but whole tenths or ninths of a second of arc, up to ten
/// minutes. Laboratory scans in metres have cells as small, but round ones.
fn is_cell_of_arc(cell: f64) -> bool {
    let is_whole = |number: f64, within: f64| (number / number.round() - 1.0).abs() < within;
    let seconds = cell * ARC_SECONDS_PER_DEGREE;
    let has_five_decimals = is_whole(cell * 1e5, 1e-9);
    // Files print a cell's size with as few as six digits.
    let is_whole_arc = is_whole(seconds * 10.0, 1e-5) || is_whole(seconds * 9.0, 1e-5);
    seconds < MAX_ARC_SECONDS && !has_five_decimals && is_whole_arc
}
