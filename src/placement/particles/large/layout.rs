//! Cutting space into slabs, so that a ball can only touch those of its own slab and of the two beside it.

use glam::DVec3;

use crate::placement::particles::ball::{Ball, level_of};
use crate::placement::particles::request::Request;
use crate::placement::particles::wrap::Wrap;
use crate::scene::padded;

/// A ball lists the others that are within this share of its radius.
pub const LISTED_GAP: f64 = 0.6;

/// With fewer slabs, a slab would have the same neighbour on both sides. Space is then left whole.
const MIN_SLABS: usize = 4;

/// Balls are dealt out to all slabs at once, which is slow with more than this many.
const MAX_SLABS: usize = 2048;

/// The faces between slabs can be shifted by up to this many of the largest radii.
const MAX_SHIFT: f64 = 2.0;

/// The multiples of this share, less their whole parts, spread evenly and never repeat.
const GOLDEN_SHARE: f64 = 0.618_033_988_749_895;

/// The least that a slab takes.
#[derive(Debug, Clone, Copy)]
pub struct SlabSize {
    pub balls: usize,
    /// Its width, in mean radii.
    pub radii: f64,
}

impl SlabSize {
    /// So many balls fit in a core's cache. Between closer faces, the order of the pushes would show as faint layers.
    pub const STANDARD: Self = Self { balls: 12_000, radii: 12.0 };
}

/// The slabs form a ring, which serves periodic sides and does no harm elsewhere. Their number is even, or 1.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The world's axes in the order of the cells. Rows run along the middle one by length, the shortest comes next,
    /// and the slabs divide the longest.
    axes: [usize; 3],
    start: f64,
    slabs_per_metre: f64,
    pub slabs: usize,
    /// The radius of the largest ball.
    pub largest: f64,
    pub wrap: Wrap,
}

impl Layout {
    pub fn new(request: &Request, least: SlabSize) -> Self {
        let of_fills = request.radii.iter().flatten().map(|&radius| padded(radius));
        let radii = request.obstacles.iter().map(|ball| ball.radius).chain(of_fills);
        let (largest, sum) = radii.fold((0.0, 0.0), |(largest, sum), radius| (radius.max(largest), sum + radius));
        let balls = request.obstacles.len() + request.radii.iter().map(Vec::len).sum::<usize>();

        let size = request.bounds.size();
        let mut by_length = [0, 1, 2];
        by_length.sort_by(|&a, &b| size[a].total_cmp(&size[b]));
        let [shortest, middle, longest] = by_length;

        let least_width = ((2.0 + LISTED_GAP) * largest).max(least.radii * sum / balls as f64);
        let length = size[longest] - MAX_SHIFT * largest;
        let most = ((length / least_width) as usize).min(balls / least.balls).min(MAX_SLABS);
        let slabs = if most < MIN_SLABS { 1 } else { most - most % 2 };
        Self {
            axes: [middle, shortest, longest],
            start: request.bounds.min[longest],
            slabs_per_metre: if slabs > 1 { slabs as f64 / length } else { 0.0 },
            slabs,
            largest,
            wrap: request.wrap,
        }
    }

    /// The same slabs with their faces elsewhere for each `turn`. Faces that stayed would leave a faint ripple.
    pub fn shifted(&self, turn: usize) -> Self {
        let share = (turn as f64 * GOLDEN_SHARE).fract();
        Self { start: self.start + share * MAX_SHIFT * self.largest, ..*self }
    }

    /// A point's coordinates in the order of the cells: x runs along a row, and z across the slabs.
    #[inline]
    pub fn turned(&self, point: DVec3) -> DVec3 {
        let point = point.to_array();
        DVec3::new(point[self.axes[0]], point[self.axes[1]], point[self.axes[2]])
    }

    #[inline]
    pub fn level_of(&self, ball: &Ball) -> usize {
        level_of(ball.radius, self.largest)
    }

    /// The outermost slabs take everything beyond them too.
    #[inline]
    pub fn slab_of(&self, ball: &Ball) -> usize {
        let slab = (self.turned(ball.position).z - self.start) * self.slabs_per_metre;
        (slab as u32 as usize).min(self.slabs - 1)
    }

    /// The slabs before and after one, unless it is the only one.
    pub fn beside(&self, slab: usize) -> Option<[usize; 2]> {
        (self.slabs > 1).then(|| [(slab + self.slabs - 1) % self.slabs, (slab + 1) % self.slabs])
    }

    /// A slab and those beside it.
    pub fn around(&self, slab: usize) -> impl Iterator<Item = usize> {
        std::iter::once(slab).chain(self.beside(slab).into_iter().flatten())
    }

    /// The balls of each slab, in the order in which they came.
    pub fn deal<'a>(&self, balls: impl Iterator<Item = &'a Ball> + Clone) -> Vec<Vec<Ball>> {
        let mut counts = vec![0; self.slabs];
        balls.clone().for_each(|ball| counts[self.slab_of(ball)] += 1);
        let mut slabs: Vec<Vec<Ball>> = counts.into_iter().map(Vec::with_capacity).collect();
        balls.for_each(|ball| slabs[self.slab_of(ball)].push(*ball));
        slabs
    }
}
