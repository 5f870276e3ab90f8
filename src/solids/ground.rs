//! The tables of `terrain.glsl`.

use glam::{DVec2, DVec3, IVec2};

use super::interface::{GROUND_BINDING, GROUND_TYPE_BITS, HEIGHTS_BINDING, HOLE, INDEX_ZERO, probe};
use crate::error::Result;
use crate::geometry::Bounds;
use crate::gpu::{Binding, Gpu};
use crate::material::MaterialId;
use crate::terrain::{CREST_CURVATURE, Cover, Heightmap};

/// A cell that reaches into a region by no more than this share of its size lies beside the region.
const CELL_ROUNDING: f64 = 1e-6;

/// A heightmap on the device.
pub struct DeviceGround {
    pub bindings: Vec<Binding>,
}

impl DeviceGround {
    /// Without a map, the ground is one hole. With a `region` of the world, only the cells that reach into it count.
    pub fn new(gpu: &Gpu, map: Option<&Heightmap>, region: Option<Bounds>) -> Result<Self> {
        Self::covered(gpu, map.zip(Some(&Cover::default())), region)
    }

    /// The same with what covers the ground.
    pub fn covered(gpu: &Gpu, ground: Option<(&Heightmap, &Cover)>, region: Option<Bounds>) -> Result<Self> {
        let nothing = Heightmap { columns: 2, rows: 2, heights: vec![HOLE; 4], origin: DVec2::ZERO, size: DVec2::ONE };
        let bare = Cover::default();
        let (map, Cover { types, bumps }) = ground.unwrap_or((&nothing, &bare));
        // A profile becomes a strip of square cells, with its one row of heights on both sides.
        let rows = if map.is_profile() { 2 } else { map.rows };
        let spacing = if map.is_profile() { DVec2::splat(map.spacing().x) } else { map.spacing() };
        let samples = map.heights.iter().cycle().map(|&height| if height.is_nan() { HOLE } else { height });
        let mut table: Vec<f32> = samples.take((map.columns * rows).next_multiple_of(4)).collect();
        let first_roughness = table.len() as u32 / 4;
        let scales = bumps.iter().flat_map(|bumps| &bumps.scales);
        table.extend(scales.flat_map(|scale| {
            [scale.half_tangent as f32, scale.per_metre as f32, (CREST_CURVATURE * scale.per_metre) as f32, 0.0]
        }));
        let first_types = table.len() as u32 / 4;
        table.extend(types.iter().flat_map(|types| types.cells.chunks(4)).map(word_of_types));
        table.resize(table.len().next_multiple_of(4), 0.0);
        let coarse_spacing = spacing.as_vec2().map(with_few_bits);
        let (lowest, highest) = map.height_range();
        let last_on_map = IVec2::new(map.columns as i32, rows as i32) - 2;
        let (first_cell, last_cell) = region.map_or((IVec2::ZERO, last_on_map), |region| {
            let in_cells = |corner: DVec3| Self::map_from_world(map, corner).truncate() / spacing;
            let first = (in_cells(region.min) + CELL_ROUNDING).floor().as_ivec2();
            let last = (in_cells(region.max) - CELL_ROUNDING).floor().as_ivec2();
            (first.max(IVec2::ZERO), last.min(last_on_map))
        });
        let ground = probe::Ground {
            coarse_spacing: coarse_spacing.into(),
            fine_spacing: (spacing - coarse_spacing.as_dvec2()).as_vec2().into(),
            inverse_spacing: spacing.recip().as_vec2().into(),
            samples: [map.columns as i32, rows as i32],
            first_cell: first_cell.into(),
            last_cell: last_cell.into(),
            lowest: lowest as f32,
            highest: highest as f32,
            first_roughness,
            first_types,
            types_corner: types.as_ref().map_or([0.0; 2], |types| types.corner.as_vec2().into()),
            types_per_metre: types.as_ref().map_or([0.0; 2], |types| types.cell.recip().as_vec2().into()),
            type_counts: types.as_ref().map_or([0; 2], |types| types.counts.as_ivec2().into()),
            roughness_seed: bumps.as_ref().map_or(0, |bumps| bumps.seed),
            unused: 0,
        };
        let bindings = vec![
            Binding::buffer(GROUND_BINDING, &gpu.upload(&[ground])?),
            Binding::buffer(HEIGHTS_BINDING, &gpu.upload(&table)?),
        ];
        Ok(Self { bindings })
    }

    /// A world point in the frame that the shaders give the map.
    pub fn map_from_world(map: &Heightmap, point: DVec3) -> DVec3 {
        match map.is_profile() {
            true => DVec3::new(point.x - map.origin.x, 0.5 * map.spacing().x, point.y),
            false => point - map.origin.extend(0.0),
        }
    }
}

/// Up to four cells of ground, as a table holds an index.
fn word_of_types(cells: &[MaterialId]) -> f32 {
    let packed = cells.iter().rev().fold(0, |packed, &material| packed << GROUND_TYPE_BITS | u32::from(material));
    f32::from_bits(INDEX_ZERO + packed)
}

/// A length cut to its nine leading bits, so that its multiples up to 2^15 are exact in an f32.
pub fn with_few_bits(length: f32) -> f32 {
    f32::from_bits(length.to_bits() & 0xffff_8000)
}
