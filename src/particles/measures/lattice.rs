//! The cells of a grid, a bulk measure, a heap or a map, as the shaders' `Lattice` has them.

use glam::{DVec2, DVec3, UVec3};

use crate::particles::interface::LATTICE_WORDS;
use crate::particles::space::{FixedPoint, Space};
use crate::prepare::PreparedScene;
use crate::scene::{Cells, Dimensions, MapGrid};
use crate::state::GroupId;

/// A heap's columns are this many of the largest diameters wide, so that hardly any is empty.
const COLUMN_DIAMETERS: f64 = 1.25;
/// A heap's lattice has at least this many columns along an axis that has no sides, and at most the second number.
const MIN_COLUMNS: f64 = 256.0;
const MAX_COLUMNS: f64 = 1024.0;

#[derive(Debug, Clone, Copy)]
pub struct Lattice {
    pub corner: DVec3,
    /// 0 along an axis that is not cut.
    pub cell: DVec3,
    pub counts: UVec3,
}

impl Lattice {
    pub fn of_cells(cells: &Cells) -> Self {
        Self { corner: cells.bounds.min, cell: cells.cell_size(), counts: cells.counts }
    }

    pub fn of_map(grid: &MapGrid) -> Self {
        let cell = DVec3::new(grid.cell, if grid.is_profile { 0.0 } else { grid.cell }, 0.0);
        Self { corner: grid.corner.extend(0.0), cell, counts: grid.counts.extend(1) }
    }

    /// A heap's lattice wraps round, so it only has to be wider than the heap. Along a periodic axis it wraps as the
    /// domain does.
    pub fn of_heap(scene: &PreparedScene, space: &Space, groups: &[GroupId], particles: usize) -> Self {
        let radius = groups.iter().map(|&group| scene.groups[group].radius_range.1).fold(0.0, f64::max);
        let width = 2.0 * COLUMN_DIAMETERS * radius;
        // These are the columns across a flat heap of all the particles, with a slope of about 5°.
        let (usual, most) = match scene.dimensions {
            Dimensions::Two => (8.0 * (particles as f64).sqrt(), MAX_COLUMNS * MAX_COLUMNS),
            Dimensions::Three => (4.0 * libm::cbrt(particles as f64), MAX_COLUMNS),
        };
        let usual = usual.clamp(MIN_COLUMNS, most).ceil();
        let mut lattice = Self { corner: space.point(FixedPoint::default()), cell: DVec3::ZERO, counts: UVec3::ONE };
        let mut wanted = DVec2::ONE;
        for axis in 0..scene.dimensions.count() - 1 {
            (wanted[axis], lattice.cell[axis]) = match &scene.domain {
                Some(domain) if domain.is_periodic(axis) => {
                    let count = (domain.bounds.size()[axis] / width).floor().max(1.0);
                    (count, domain.bounds.size()[axis] / count)
                }
                // The spare columns keep two opposite walls apart.
                Some(domain) => (2.0 * (domain.bounds.size()[axis] / width).ceil() + 2.0, width),
                None => (usual, width),
            };
        }
        // A narrow domain leaves room for more columns along its length.
        let room = usual * usual / DVec2::new(wanted.y, wanted.x).min(DVec2::splat(usual));
        Self { counts: wanted.min(room).as_uvec2().extend(1), ..lattice }
    }

    pub fn count(&self) -> u64 {
        self.counts.as_u64vec3().element_product()
    }

    /// `head` is its measure, the address of its sums, the words in a cell, and a further address.
    pub fn pack(&self, head: [u32; 4], space: &Space) -> [u32; LATTICE_WORDS as usize] {
        let corner = space.place(self.corner);
        let cells_per_metre = DVec3::select(self.cell.cmpgt(DVec3::ZERO), self.cell.recip(), DVec3::ZERO);
        let vectors = [corner.coarse, corner.fine, cells_per_metre.as_vec3(), self.counts.as_vec3()];
        let [coarse, fine, scale, counts] = vectors.map(|vector| vector.extend(0.0).to_array().map(f32::to_bits));
        bytemuck::cast([head, coarse, fine, scale, counts])
    }
}
