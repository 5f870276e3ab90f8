//! The shape of a heap, from the heights of its columns.
//!
//! The angle is the mean slope of planes that are fitted all over the flanks. So it needs no axis, and is right for a
//! cone, a ridge, a wedge against a wall and a heap in a corner alike.

use std::f64::consts::PI;

use glam::{DMat2, DVec2, IVec2};

use crate::state::{Figure, Figures};

/// The flanks lie between these shares of the height. The toe is hollow and the tip is round.
const FLANKS: [f64; 2] = [0.2, 0.8];
/// A plane is fitted to the columns within this share of the heap's radius.
const FIT_SHARE: f64 = 0.12;
/// That distance is held between these numbers of cells.
const FIT_REACHES: [f64; 2] = [2.0, 8.0];
/// A column that stands this many cells above all its neighbours holds a particle in the air.
const MAX_SPIKE: f64 = 2.5;
/// The heap's core is at least this share as thick as its thickest column. The base is the median of its bottoms.
const CORE_SHARE: f64 = 0.5;
/// This share of a cell's squared diagonal is added to the diagonal of a fit's matrix, which keeps that invertible.
const REGULARISATION: f64 = 1e-9;

/// The columns of a square grid that wraps round at its sides. In 2D it has one row.
pub struct Columns {
    pub counts: IVec2,
    pub cell: DVec2,
    /// Row by row, the lowest and the highest point of the particles in each, if it has any.
    pub spans: Vec<Option<[f64; 2]>>,
}

impl Columns {
    pub fn figures(mut self) -> Figures {
        self.remove_spikes();
        let [height, radius, angle] = self.shape().unwrap_or_default().map(Figure::Number);
        vec![("height", height), ("radius", radius), ("angle", angle)]
    }

    /// The heap's height, its radius, and its angle in degrees. None if there are no particles.
    fn shape(&self) -> Option<[f64; 3]> {
        let thickness = |cell: IVec2| self.span(cell).map_or(0.0, |[bottom, top]| top - bottom);
        let thickest = self
            .cells()
            .filter(|&cell| self.span(cell).is_some())
            .max_by(|&a, &b| thickness(a).total_cmp(&thickness(b)))?;
        let core = self.joined_to(thickest, |cell| thickness(cell) >= CORE_SHARE * thickness(thickest));
        let mut bottoms: Vec<f64> = core.iter().filter_map(|&cell| Some(self.span(cell)?[0])).collect();
        bottoms.sort_by(f64::total_cmp);
        let base = bottoms[bottoms.len() / 2];
        let rise = |cell: IVec2| self.span(cell).map_or(0.0, |[_, top]| top - base);
        let height = core.iter().map(|&cell| rise(cell)).fold(0.0, f64::max);

        let [toe, tip] = FLANKS.map(|share| share * height);
        // Strays are no part of it, and nor is a single layer that has spread round it.
        let body = self.joined_to(thickest, |cell| rise(cell) >= toe);
        let radius_at_toe = self.radius_of(body.len());
        let reach = (FIT_SHARE * radius_at_toe / self.cell.x).clamp(FIT_REACHES[0], FIT_REACHES[1]) as i32;
        let flanks = body.iter().filter(|&&cell| rise(cell) <= tip);
        let slopes: Vec<f64> = flanks.filter_map(|&cell| self.slope_at(cell, reach)).collect();
        let slope = slopes.iter().sum::<f64>() / slopes.len().max(1) as f64;
        // The flanks go on straight to the base, which a true heap reaches within a quarter of its radius.
        let radius = radius_at_toe + if slope > 0.0 { (toe / slope).min(radius_at_toe / 3.0) } else { 0.0 };
        Some([height, radius, libm::atan(slope).to_degrees()])
    }

    /// The radius of a disc with the area of so many columns. In 2D it is half their width.
    fn radius_of(&self, columns: usize) -> f64 {
        match self.counts.y {
            1 => 0.5 * columns as f64 * self.cell.x,
            _ => (columns as f64 * self.cell.element_product() / PI).sqrt(),
        }
    }

    /// The slope of the least-squares plane through the tops round a cell.
    fn slope_at(&self, center: IVec2, reach: i32) -> Option<f64> {
        // A narrow period must not bring one column in twice.
        let reach = ((self.counts - 1) / 2).min(IVec2::splat(reach));
        let offsets = (-reach.y..=reach.y).flat_map(|y| (-reach.x..=reach.x).map(move |x| IVec2::new(x, y)));
        let top_at = |offset: IVec2| Some((offset.as_dvec2() * self.cell, self.span(center + offset)?[1]));
        let points: Vec<(DVec2, f64)> = offsets.filter_map(top_at).collect();
        let middle = points.iter().map(|(place, _)| place).sum::<DVec2>() / points.len() as f64;
        let mut spread = DMat2::ZERO;
        let mut lean = DVec2::ZERO;
        for &(place, top) in &points {
            let offset = place - middle;
            spread += DMat2::from_cols(offset * offset.x, offset * offset.y);
            lean += offset * (top - points[0].1);
        }
        // Points in a row leave the slope across it open. This small term makes that slope 0.
        let regular = spread + DMat2::IDENTITY * (REGULARISATION * self.cell.length_squared());
        (points.len() > 1).then(|| (regular.inverse() * lean).length())
    }

    fn remove_spikes(&mut self) {
        let is_spike = |&cell: &IVec2| {
            let Some([_, top]) = self.span(cell) else { return false };
            let highest = self.neighbours(cell).filter_map(|next| Some(self.span(next)?[1])).reduce(f64::max);
            highest.is_some_and(|highest| top > highest + MAX_SPIKE * self.cell.x)
        };
        let spikes: Vec<usize> = self.cells().filter(is_spike).map(|cell| self.index_of(cell)).collect();
        spikes.into_iter().for_each(|index| self.spans[index] = None);
    }

    /// A cell, and all that can be reached from it through cells that belong.
    fn joined_to(&self, start: IVec2, belongs: impl Fn(IVec2) -> bool) -> Vec<IVec2> {
        let mut is_seen = vec![false; self.spans.len()];
        is_seen[self.index_of(start)] = true;
        let mut joined = vec![start];
        let mut visited = 0;
        while let Some(&cell) = joined.get(visited) {
            visited += 1;
            for next in self.neighbours(cell).filter(|&next| self.span(next).is_some() && belongs(next)) {
                if !std::mem::replace(&mut is_seen[self.index_of(next)], true) {
                    joined.push(next);
                }
            }
        }
        joined
    }

    fn neighbours(&self, cell: IVec2) -> impl Iterator<Item = IVec2> {
        let around = (0..9).map(move |place| cell + IVec2::new(place % 3 - 1, place / 3 - 1));
        around.filter(move |&next| self.index_of(next) != self.index_of(cell))
    }

    fn cells(&self) -> impl Iterator<Item = IVec2> {
        (0..self.counts.y).flat_map(|y| (0..self.counts.x).map(move |x| IVec2::new(x, y)))
    }

    fn index_of(&self, cell: IVec2) -> usize {
        let cell = cell.rem_euclid(self.counts);
        (cell.y * self.counts.x + cell.x) as usize
    }

    fn span(&self, cell: IVec2) -> Option<[f64; 2]> {
        self.spans[self.index_of(cell)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Height, radius and angle of a surface over a floor at a height of 3, on cells of 1 cm round the origin.
    fn shape_of(counts: IVec2, top: impl Fn(DVec2) -> f64) -> [f64; 3] {
        let mut columns = Columns { counts, cell: DVec2::splat(0.01), spans: Vec::new() };
        let span_at = |cell: IVec2| {
            let place = 0.01 * ((cell + counts / 2).rem_euclid(counts) - counts / 2).as_dvec2();
            (top(place) > 0.0).then(|| [3.0, 3.0 + top(place)])
        };
        columns.spans = columns.cells().map(span_at).collect();
        columns.remove_spikes();
        columns.shape().unwrap()
    }

    #[test]
    fn cones_corners_wedges_and_ridges_have_the_angle_of_their_sides() {
        let slope = 30f64.to_radians().tan();
        let cone = |place: DVec2| slope * (0.4 - place.length());
        let [height, radius, angle] = shape_of(IVec2::splat(128), cone);
        assert!((height - 0.4 * slope).abs() < 1e-9 && (radius - 0.4).abs() < 0.005 && (angle - 30.0).abs() < 0.3);

        let with_stray = |place: DVec2| if place.distance(DVec2::new(0.2, 0.1)) < 0.005 { 2.0 } else { cone(place) };
        let corner = |place: DVec2| if place.min_element() >= 0.0 { cone(place) } else { 0.0 };
        let wedge = |place: DVec2| if place.x >= 0.0 { slope * (0.4 - place.x) } else { 0.0 };
        let angles = [
            shape_of(IVec2::splat(128), with_stray),
            shape_of(IVec2::splat(128), corner),
            shape_of(IVec2::new(128, 4), wedge),
            shape_of(IVec2::new(128, 1), cone),
        ];
        assert!(shape_of(IVec2::splat(4), |_| 0.1).iter().all(|figure| figure.is_finite()));
        assert!(angles.iter().all(|[_, _, angle]| (angle - 30.0).abs() < 0.3), "{angles:?}");
    }
}
