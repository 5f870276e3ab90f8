//! Where a plane cuts a surface: the face that a cut exposes, and a shape as 2D sees it.

use glam::{DVec2, DVec3};

use crate::scene::Cut;

#[derive(Debug, Default)]
pub struct Section {
    /// Counter-clockwise round the solid, seen from the side that the plane's normal points to.
    pub edges: Vec<[DVec3; 2]>,
    /// Trapezoids that fill it, turning the same way.
    pub fill: Vec<[DVec3; 4]>,
}

impl Section {
    pub fn of(vertices: &[DVec3], triangles: &[[u32; 3]], cut: Cut) -> Self {
        let heights: Vec<f64> = vertices.iter().map(|vertex| (*vertex - cut.point).dot(cut.normal)).collect();
        let crossing = |triangle: &[u32; 3], rising: bool| {
            let ends = (0..3).map(|side| [triangle[side] as usize, triangle[(side + 1) % 3] as usize]);
            let mut ends = ends.map(|[from, to]| if rising { [from, to] } else { [to, from] });
            let [below, above] = ends.find(|&[below, above]| heights[below] <= 0.0 && heights[above] > 0.0)?;
            Some(vertices[below].lerp(vertices[above], heights[below] / (heights[below] - heights[above])))
        };
        let edges =
            triangles.iter().filter_map(|triangle| Some([crossing(triangle, false)?, crossing(triangle, true)?]));
        let edges: Vec<_> = edges.filter(|[from, to]| from != to).collect();
        Self { fill: fill(&edges, cut), edges }
    }
}

/// Splits the plane into upright strips at each corner, and fills every other gap between the edges in a strip.
fn fill(edges: &[[DVec3; 2]], cut: Cut) -> Vec<[DVec3; 4]> {
    let across = DVec3::Z.cross(cut.normal).normalize_or(DVec3::X);
    let upward = cut.normal.cross(across);
    let flatten = |point: DVec3| DVec2::new((point - cut.point).dot(across), (point - cut.point).dot(upward));
    let edges: Vec<[DVec2; 2]> = edges.iter().map(|edge| edge.map(flatten)).collect();
    let mut borders: Vec<f64> = edges.as_flattened().iter().map(|point| point.x).collect();
    borders.sort_by(f64::total_cmp);
    borders.dedup();
    let mut trapezoids = Vec::new();
    for &[left, right] in borders.array_windows() {
        let spanning = edges.iter().filter(|[a, b]| a.x.min(b.x) <= left && right <= a.x.max(b.x));
        let mut spans: Vec<[f64; 2]> =
            spanning.map(|[a, b]| [left, right].map(|x| a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x))).collect();
        spans.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
        trapezoids.extend(spans.as_chunks().0.iter().map(|[low, high]| {
            [(left, low[0]), (right, low[1]), (right, high[1]), (left, high[0])]
                .map(|(x, y)| cut.point + x * across + y * upward)
        }));
    }
    trapezoids
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;
    use crate::geometry::{Shape, tessellate};

    #[test]
    fn a_tube_is_a_ring_across_its_axis_and_two_walls_along_it() {
        let tube = tessellate(&Shape::Tube { radius_bottom: 1.0, radius_top: 1.0, height: 3.0, wall: 0.5 }, 128);
        for (normal, area) in [(DVec3::Z, 1.25 * PI), (DVec3::NEG_Y, 3.0)] {
            let section = Section::of(&tube.vertices, &tube.triangles, Cut { point: DVec3::ZERO, normal });
            let filled: f64 = section.fill.iter().map(|[a, b, c, d]| 0.5 * (c - a).cross(d - b).dot(normal)).sum();
            let enclosed: f64 = section.edges.iter().map(|[from, to]| 0.5 * from.cross(*to).dot(normal)).sum();
            assert!((filled - area).abs() < 0.01 && (enclosed - area).abs() < 0.01, "{filled}, {enclosed}, not {area}");
        }
    }
}
