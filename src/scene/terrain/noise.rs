//! `terrain.noise`.

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MAX_SAMPLES, TerrainSpec};
use crate::random::Random;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, between};
use crate::scene::values::Dimensions;
use crate::terrain::{Hills, Raster, Values};

/// Seeded hills that span `height_range`, or else rise from 0 to a sixth of their wavelength.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoiseSpec {
    /// Chooses the hills. Default: the scene's `seed`.
    seed: Option<u64>,
    /// About the distance between the largest hills, in m. Default: half the longer side.
    wavelength: Option<f64>,
    /// How many layers of ever finer detail there are, from 1 to 16. Default 6.
    octaves: Option<u32>,
    /// The height of each layer over that of the last, from 0 to 1. Default 0.45.
    roughness: Option<f64>,
}

impl NoiseSpec {
    /// Faults are placed within the terrain.
    pub fn raster(&self, terrain: &TerrainSpec, context: &Context, size: DVec2) -> Checked<Raster> {
        let size = if context.dimensions == Dimensions::Two { size.with_y(0.0) } else { size };
        let hills = self.hills(size.max_element()).within("noise")?;
        let usual_cells = (size / size.max_element() * 256.0).ceil();
        let [columns, rows] =
            terrain.samples.unwrap_or((usual_cells + 1.0).as_uvec2().into()).map(|count| count as usize);
        if !(2..=MAX_SAMPLES).contains(&columns.saturating_mul(rows)) {
            return Err(Fault::at("samples", format!("must make from 2 to {MAX_SAMPLES} samples in all")));
        }
        let spacing = size / DVec2::new(columns as f64 - 1.0, rows as f64 - 1.0).max(DVec2::ONE);
        let random = Random::new(self.seed.unwrap_or(context.seed), "terrain");
        let mut raster = Raster::new(columns, hills.samples(random, columns, rows, spacing), Values::Floats);
        if terrain.height_range.is_none() {
            raster.rescale(hills.wavelength / 6.0, 0.0);
        }
        Ok(raster)
    }

    fn hills(&self, side: f64) -> Checked<Hills> {
        Ok(Hills {
            wavelength: between("wavelength", self.wavelength.unwrap_or(side / 2.0), side / 1e6, side * 1e3)?,
            octaves: between("octaves", self.octaves.unwrap_or(6).into(), 1.0, 16.0)? as u32,
            roughness: between("roughness", self.roughness.unwrap_or(0.45), 0.0, 1.0)?,
        })
    }
}
