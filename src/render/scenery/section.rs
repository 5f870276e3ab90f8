//! Where a plane cuts a surface: the face that a cut exposes, and a shape as 2D sees it.

use glam::{DVec2, DVec3};

use crate::scene::Cut;

/// A cut face is drawn this many pixels inside its plane, so that the cut does not hide it.
pub const CUT_FACE_INSET: f64 = 0.05;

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
        // Where the way from one vertex to another rises through the plane, if it does.
        let rising = |from: u32, to: u32| {
            let start = heights[from as usize];
            let end = heights[to as usize];
            (start <= 0.0 && end > 0.0)
                .then(|| vertices[from as usize].lerp(vertices[to as usize], start / (start - end)))
        };
        let mut edges = Vec::new();
        for &[a, b, c] in triangles {
            let sides = [(a, b), (b, c), (c, a)];
            let descent = sides.into_iter().find_map(|(from, to)| rising(to, from));
            let ascent = sides.into_iter().find_map(|(from, to)| rising(from, to));
            if let (Some(descent), Some(ascent)) = (descent, ascent)
                && descent != ascent
            {
                edges.push([descent, ascent]);
            }
        }
        Self { fill: fill(&edges, cut), edges }
    }
}

/// The heights at which an edge crosses the two borders of a strip.
struct Crossing {
    at_left: f64,
    at_right: f64,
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
        let mut crossings: Vec<Crossing> = spanning
            .map(|[a, b]| {
                let height_at = |x: f64| a.y + (b.y - a.y) * (x - a.x) / (b.x - a.x);
                Crossing { at_left: height_at(left), at_right: height_at(right) }
            })
            .collect();
        crossings.sort_by(|a, b| (a.at_left + a.at_right).total_cmp(&(b.at_left + b.at_right)));
        let (pairs, _) = crossings.as_chunks();
        for [low, high] in pairs {
            let corners = [(left, low.at_left), (right, low.at_right), (right, high.at_right), (left, high.at_left)];
            trapezoids.push(corners.map(|(x, y)| cut.point + x * across + y * upward));
        }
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
