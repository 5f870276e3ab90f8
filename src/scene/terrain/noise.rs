//! `terrain.noise`.

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::random::Random;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, between};
use crate::scene::values::Dimensions;
use crate::terrain::{Hills, MAX_HEIGHTMAP_SAMPLES, Raster, Values};

const DEFAULT_OCTAVES: u32 = 6;
const MAX_OCTAVES: f64 = 16.0;
const DEFAULT_ROUGHNESS: f64 = 0.45;

/// The default number of cells along the longer side.
const DEFAULT_CELLS: f64 = 256.0;

/// Without a `height_range`, hills are this many times as far apart as they are high.
const WAVELENGTH_PER_HEIGHT: f64 = 6.0;

/// The longer side holds at most this many wavelengths, and a wavelength at most this many sides.
const MAX_WAVES_PER_SIDE: f64 = 1e6;
const MAX_SIDES_PER_WAVE: f64 = 1e3;

/// Seeded hills that span `height_range`, or else rise from 0 to a sixth of their wavelength.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoiseSpec {
    /// Chooses the hills. Default: the scene's `seed`.
    seed: Option<u64>,
    /// The rough distance between the largest hills, in m. Default: half the longer side.
    wavelength: Option<f64>,
    /// How many layers of ever finer detail there are, from 1 to 16. Default 6.
    octaves: Option<u32>,
    /// The height of each layer as a share of the height of the layer before, from 0 to 1. Default 0.45.
    roughness: Option<f64>,
}

impl NoiseSpec {
    /// `samples` and `height_range` are keys of the terrain, so the keys of a fault start from there.
    pub fn raster(
        &self,
        size: DVec2,
        samples: Option<[u32; 2]>,
        has_height_range: bool,
        context: &Context,
    ) -> Checked<Raster> {
        let size = if context.dimensions == Dimensions::Two { size.with_y(0.0) } else { size };
        let hills = self.hills(size.max_element()).within("noise")?;
        let usual_cells = (size / size.max_element() * DEFAULT_CELLS).ceil();
        let [columns, rows] = samples.unwrap_or((usual_cells + 1.0).as_uvec2().into()).map(|count| count as usize);
        if !(2..=MAX_HEIGHTMAP_SAMPLES).contains(&columns.saturating_mul(rows)) {
            return Err(Fault::at("samples", format!("must make from 2 to {MAX_HEIGHTMAP_SAMPLES} samples in all")));
        }
        let spacing = size / DVec2::new(columns as f64 - 1.0, rows as f64 - 1.0).max(DVec2::ONE);
        let random = Random::new(self.seed.unwrap_or(context.seed), "terrain");
        let mut raster = Raster::new(columns, hills.samples(random, columns, rows, spacing), Values::Floats);
        if !has_height_range {
            raster.rescale(hills.wavelength / WAVELENGTH_PER_HEIGHT, 0.0);
        }
        Ok(raster)
    }

    fn hills(&self, side: f64) -> Checked<Hills> {
        let wavelength = self.wavelength.unwrap_or(side / 2.0);
        Ok(Hills {
            wavelength: between("wavelength", wavelength, side / MAX_WAVES_PER_SIDE, side * MAX_SIDES_PER_WAVE)?,
            octaves: between("octaves", self.octaves.unwrap_or(DEFAULT_OCTAVES).into(), 1.0, MAX_OCTAVES)? as u32,
            roughness: between("roughness", self.roughness.unwrap_or(DEFAULT_ROUGHNESS), 0.0, 1.0)?,
        })
    }
}
