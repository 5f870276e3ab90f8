//! The terrain that a raster of ground classes or an image is laid over.

use glam::DVec2;

use crate::material::MaterialId;
use crate::scene::context::Context;
use crate::terrain::{Heightmap, MapPlace};

pub struct Site<'a> {
    pub heightmap: &'a Heightmap,
    pub map: Option<&'a MapPlace>,
    /// The terrain's `origin` in the scene. For a profile, its y is that of the profile's row on `map`.
    pub origin: DVec2,
    /// The terrain's first and last sample before any crop, in m from the heightmap's first.
    pub whole_extent: [DVec2; 2],
    /// For a profile: which row of its source it is, from the north, and how many rows that has.
    pub profile_row: (usize, usize),
    /// Whether the first row of a file without a georeference lies in the south.
    pub south_first: bool,
    pub material: MaterialId,
}

impl<'a> Site<'a> {
    /// From the heightmap's first sample to its last.
    pub fn extent(&self) -> DVec2 {
        if self.heightmap.is_profile() { self.heightmap.size.with_y(0.0) } else { self.heightmap.size }
    }

    /// Whether the nearest place of the terrain is no hole.
    pub fn has_ground_at(&self, place: DVec2) -> bool {
        let nearest = self.heightmap.origin + place.clamp(DVec2::ZERO, self.extent());
        self.heightmap.height_under(nearest.extend(0.0)).is_some()
    }

    /// The names of the terrain's coordinate system and of another file's, if they are known to differ.
    pub fn differing_systems(&self, other: Option<&'a str>) -> Option<(&'a str, &'a str)> {
        self.map?.system_unlike(other).zip(other)
    }
}

/// `systems` is the result of [`Site::differing_systems`] for this file.
pub fn warn_of_differing_systems(file: &str, systems: Option<(&str, &str)>, context: &Context) {
    if let Some((own, other)) = systems {
        context
            .warn(format!("{file} is in {other}, but is read in the terrain's {own}. If the two differ, reproject it"));
    }
}
