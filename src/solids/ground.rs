//! The tables of `terrain.glsl`.

use glam::{DVec2, DVec3};

use super::probe;
use crate::error::Result;
use crate::gpu::{Binding, Gpu};
use crate::terrain::Heightmap;

const HOLE: f32 = -1e18;

/// A heightmap on the device.
pub struct DeviceGround {
    pub bindings: Vec<Binding>,
}

impl DeviceGround {
    /// Without a map, the ground is one hole.
    pub fn new(gpu: &Gpu, map: Option<&Heightmap>) -> Result<Self> {
        let nothing = Heightmap { columns: 2, rows: 2, heights: vec![HOLE; 4], origin: DVec2::ZERO, size: DVec2::ONE };
        let map = map.unwrap_or(&nothing);
        let (rows, spacing) =
            if map.is_profile() { (2, DVec2::splat(map.spacing().x)) } else { (map.rows, map.spacing()) };
        let samples = map.heights.iter().cycle().map(|&height| if height.is_nan() { HOLE } else { height });
        let heights: Vec<f32> = samples.take((map.columns * rows).next_multiple_of(4)).collect();
        let coarse_spacing = spacing.as_vec2().map(|size| f32::from_bits(size.to_bits() & 0xffff_8000));
        let (lowest, highest) = map.height_range();
        let ground = probe::Ground {
            coarse_spacing: coarse_spacing.into(),
            fine_spacing: (spacing - coarse_spacing.as_dvec2()).as_vec2().into(),
            inverse_spacing: spacing.recip().as_vec2().into(),
            samples: [map.columns as i32, rows as i32],
            lowest: lowest as f32,
            highest: highest as f32,
            unused: [0.0; 2],
        };
        let bindings = vec![Binding::buffer(23, &gpu.upload(&[ground])?), Binding::buffer(24, &gpu.upload(&heights)?)];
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
