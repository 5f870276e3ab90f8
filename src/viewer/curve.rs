//! A curve of a plot, with no more points than a screen can show.

use serde::{Serialize, Serializer};

/// A long curve is cut into this many stretches, and each gives up to three points.
const STRETCHES: usize = 2000;

/// A time and a value. The value is NaN where the curve is broken, which JSON writes as null.
type Point = [f64; 2];

/// Of each stretch it keeps the first, the lowest and the highest point, so that no peak is lost.
#[derive(Debug, Clone)]
pub struct Curve {
    kept: Vec<Point>,
    /// The points of the stretch that is being filled.
    stretch: Vec<Point>,
    stretch_length: usize,
}

impl Curve {
    pub fn for_about(point_count: usize) -> Self {
        Self { kept: Vec::new(), stretch: Vec::new(), stretch_length: point_count.div_ceil(STRETCHES).max(1) }
    }

    pub fn push(&mut self, point: Point) {
        if self.stretch.len() == self.stretch_length {
            self.kept.extend(outline(&self.stretch));
            self.stretch.clear();
        }
        self.stretch.push(point);
    }

    /// Leaves a gap at this time if the curve has no point there.
    pub fn break_unless_at(&mut self, time: f64) {
        if self.stretch.last().is_some_and(|&[last, _]| last != time) {
            self.push([time, f64::NAN]);
        }
    }

    fn points(&self) -> Vec<Point> {
        let mut points = self.kept.clone();
        points.extend(outline(&self.stretch));
        points.extend(self.stretch.last());
        points.dedup_by_key(bits);
        points
    }
}

/// Points are compared by their bits, since the NaN of a gap is not equal to itself.
fn bits(point: &mut Point) -> [u64; 2] {
    point.map(f64::to_bits)
}

/// The first, the lowest and the highest point of a stretch, in order of time.
fn outline(stretch: &[Point]) -> Vec<Point> {
    let by_value = |a: &&Point, b: &&Point| a[1].total_cmp(&b[1]);
    let known = || stretch.iter().filter(|point| !point[1].is_nan());
    let chosen = [stretch.first(), known().min_by(by_value), known().max_by(by_value)];
    let mut points: Vec<Point> = chosen.into_iter().flatten().copied().collect();
    points.sort_by(|a, b| a[0].total_cmp(&b[0]));
    points.dedup_by_key(bits);
    points
}

impl Serialize for Curve {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.points().serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept_of(points: &[Point]) -> Vec<Point> {
        let mut curve = Curve::for_about(points.len());
        points.iter().for_each(|&point| curve.push(point));
        curve.points()
    }

    #[test]
    fn a_short_curve_is_kept_whole_and_a_long_one_keeps_its_ends_and_its_peaks() {
        let mut points: Vec<Point> = (0..100_003).map(|at| [f64::from(at), f64::from(at % 7)]).collect();
        assert_eq!(kept_of(&points[..STRETCHES]), points[..STRETCHES]);
        points[31_415][1] = 99.0;
        points[31_416][1] = -99.0;
        let kept = kept_of(&points);
        assert!(kept.len() <= 3 * STRETCHES + 1 && kept.is_sorted_by(|a, b| a[0] < b[0]));
        assert!([0, 31_415, 31_416, 100_002].iter().all(|&at| kept.contains(&points[at])));
    }

    #[test]
    fn a_curve_is_broken_where_its_figure_is_missing() {
        let mut curve = Curve::for_about(3);
        for (time, value) in [(0.0, Some(5.0)), (1.0, None), (2.0, Some(7.0))] {
            value.into_iter().for_each(|value| curve.push([time, value]));
            curve.break_unless_at(time);
        }
        assert_eq!(crate::json::value(&curve), serde_json::json!([[0.0, 5.0], [1.0, null], [2.0, 7.0]]));
    }
}
