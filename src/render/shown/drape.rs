//! A map's colours on the terrain.

use glam::{DMat4, DVec3};

use crate::render::device::GroundColors;
use crate::render::ids::TERRAIN_ID;
use crate::render::scenery::{DrawOrder, Style, TriangleBatch, band_width};
use crate::render::tint::{Finish, Tint};
use crate::render::view::View;
use crate::scene::MapGrid;
use crate::terrain::Heightmap;

/// A band under a profile is measured straight down, so it is made this much deeper to stay visible on slopes.
const BAND_STRETCH: f64 = 2.0;

pub struct Drape {
    pub grid: MapGrid,
    /// One for each cell. A cell that nothing has reached has none.
    pub tints: Vec<Option<Tint>>,
}

impl Drape {
    /// In 3D the colours are laid on as the ground is lit. So they follow it exactly, and it need not be drawn anew.
    pub fn ground_colors(&self, view: &View) -> GroundColors {
        let from_corner = view.eye - self.grid.corner.extend(0.0);
        let corner_from_view = DMat4::from_mat3_translation(view.view_from_world.transpose(), from_corner);
        GroundColors {
            cell_from_view: DMat4::from_scale(DVec3::splat(self.grid.cell.recip())) * corner_from_view,
            counts: self.grid.counts,
            tints: self.tints.iter().map(|tint| tint.map_or(0, |tint| tint.packed(Finish::Matte))).collect(),
        }
    }

    /// In 2D they are a band in place of the turf.
    pub fn add_to_profile(&self, batch: &mut TriangleBatch, map: &Heightmap, view: &View) {
        let z = DrawOrder::Map.z(view);
        let down = BAND_STRETCH * band_width(view) * DVec3::NEG_Y;
        let cell_at = |x: f64| ((x - self.grid.corner.x) / self.grid.cell) as usize;
        let west_of = |cell: usize| self.grid.corner.x + cell as f64 * self.grid.cell;
        for (from, to) in (0..map.columns - 1).filter_map(|column| map.segment(column)) {
            let at = |x: f64| from.lerp(to, ((x - from.x) / (to.x - from.x)).clamp(0.0, 1.0)).with_z(z);
            for cell in cell_at(from.x)..=cell_at(to.x) {
                let Some(Some(tint)) = self.tints.get(cell) else { continue };
                let [west, east] = [cell, cell + 1].map(|cell| at(west_of(cell)));
                let style = Style::opaque(tint.packed(Finish::Unlit), TERRAIN_ID);
                batch.add_quad([west + down, east + down, east, west], style);
            }
        }
    }
}
