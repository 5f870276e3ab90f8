//! A grid of heights, and the triangles that it stands for.

use glam::{DVec2, DVec3};

use crate::geometry::Bounds;

/// A point that is within this share of a cell from a grid line lies on it.
const ON_GRID_LINE: f64 = 1e-9;

/// The ground. Each cell is two triangles, split from its south-west to its north-east corner, and a triangle with a
/// hole at a corner is missing. A map of one row is a 2D profile: its heights lie along y, and it has no extent in z.
#[derive(Debug, Clone, PartialEq)]
pub struct Heightmap {
    pub columns: usize,
    pub rows: usize,
    /// Row by row from the south, each from the west. A hole is NaN.
    pub heights: Vec<f32>,
    /// Where the south-west sample lies. A profile uses only x.
    pub origin: DVec2,
    /// From the first sample to the last. A profile uses only x.
    pub size: DVec2,
}

impl Heightmap {
    pub fn is_profile(&self) -> bool {
        self.rows == 1
    }

    /// The direction in which heights rise.
    pub fn up(&self) -> DVec3 {
        if self.is_profile() { DVec3::Y } else { DVec3::Z }
    }

    /// The size of a cell. A profile uses only x.
    pub fn spacing(&self) -> DVec2 {
        self.size / DVec2::new((self.columns - 1) as f64, (self.rows - 1).max(1) as f64)
    }

    /// A height, or NaN for a hole.
    fn sample(&self, column: usize, row: usize) -> f64 {
        debug_assert!(column < self.columns && row < self.rows);
        self.heights[row * self.columns + column].into()
    }

    /// A sample's place in the world, unless it is a hole.
    pub fn vertex(&self, column: usize, row: usize) -> Option<DVec3> {
        let height = self.sample(column, row);
        let place = self.origin + self.spacing() * DVec2::new(column as f64, row as f64);
        let vertex = if self.is_profile() { DVec3::new(place.x, height, 0.0) } else { place.extend(height) };
        (!height.is_nan()).then_some(vertex)
    }

    /// The west and the east end of a profile's cell, unless either is a hole.
    pub fn segment(&self, column: usize) -> Option<(DVec3, DVec3)> {
        self.vertex(column, 0).zip(self.vertex(column + 1, 0))
    }

    /// The two triangles of a cell, counter-clockwise from above: the south-east one, then the north-west one.
    pub fn triangles(&self, column: usize, row: usize) -> [Option<[DVec3; 3]>; 2] {
        let corner = |east: usize, north: usize| self.vertex(column + east, row + north);
        let triangle = |b: Option<DVec3>, c: Option<DVec3>| Some([corner(0, 0)?, b?, c?]);
        [triangle(corner(1, 0), corner(1, 1)), triangle(corner(1, 1), corner(0, 1))]
    }

    /// The height of the ground under or over a world point; none over a hole or off the map.
    pub fn height_under(&self, point: DVec3) -> Option<f64> {
        let last = DVec2::new((self.columns - 1) as f64, (self.rows - 1) as f64);
        let mut place = (point.truncate() - self.origin) / self.spacing();
        if self.is_profile() {
            place.y = 0.0;
        }
        // Rounding must not put a point that lies on the map's edge, or on a hole's, beside it.
        let is_on_line = (place - place.round()).abs().cmplt(DVec2::splat(ON_GRID_LINE));
        place = DVec2::select(is_on_line, place.round(), place);
        if !(place.cmpge(DVec2::ZERO).all() && place.cmple(last).all()) {
            return None;
        }
        let column = place.x as usize;
        let row = place.y as usize;
        let within = place.fract();
        // A corner without weight may be a hole, or lie beyond the map.
        let weighted = |east: usize, north: usize, weight: f64| {
            if weight > 0.0 { weight * self.sample(column + east, row + north) } else { 0.0 }
        };
        // At (x, y) in the south-east triangle, the weights of the south-west, south-east and north-east corners are
        // 1 − x, x − y and y. The north-west triangle mirrors that, and the corner that is not in use comes out
        // negative.
        let height = weighted(0, 0, 1.0 - within.max_element())
            + weighted(1, 0, within.x - within.y)
            + weighted(0, 1, within.y - within.x)
            + weighted(1, 1, within.min_element());
        (!height.is_nan()).then_some(height)
    }

    /// The lowest and the highest sample.
    pub fn height_range(&self) -> (f64, f64) {
        let widen = |(low, high): (f32, f32), &height: &f32| (low.min(height), high.max(height));
        let (low, high) = self.heights.iter().fold((f32::INFINITY, f32::NEG_INFINITY), widen);
        (low.into(), high.into())
    }

    /// The lowest and the highest sample of the cells under a box. The lowest is above the highest if all are holes.
    pub fn height_range_under(&self, bounds: Bounds) -> (f64, f64) {
        let last = DVec2::new((self.columns - 1) as f64, (self.rows - 1) as f64);
        let in_cells = |corner: DVec3| ((corner.truncate() - self.origin) / self.spacing()).min(last);
        let low = in_cells(bounds.min).floor().as_usizevec2();
        let high = in_cells(bounds.max).ceil().as_usizevec2();
        let heights = (low.y..=high.y).flat_map(|row| (low.x..=high.x).map(move |column| self.sample(column, row)));
        heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), height| (low.min(height), high.max(height)))
    }

    /// The horizontal distance from the terrain to a box.
    pub fn distance_beside(&self, bounds: Bounds) -> f64 {
        let beyond = bounds.min.truncate() - (self.origin + self.size);
        let gap = beyond.max(self.origin - bounds.max.truncate()).max(DVec2::ZERO);
        if self.is_profile() { gap.x } else { gap.length() }
    }

    /// How many samples are holes.
    pub fn holes(&self) -> usize {
        self.heights.iter().filter(|height| height.is_nan()).count()
    }

    pub fn bounds(&self) -> Bounds {
        let (low, high) = self.height_range();
        let far = self.origin + self.size;
        if self.is_profile() {
            Bounds { min: DVec3::new(self.origin.x, low, 0.0), max: DVec3::new(far.x, high, 0.0) }
        } else {
            Bounds { min: self.origin.extend(low), max: far.extend(high) }
        }
    }
}
