//! The facets that a surface's wear and pressure are given for.

use glam::DVec3;

use crate::geometry::{Shape, Tessellation, tessellate, tessellate_finely};
use crate::scene::{Checked, Dimensions, Fault};
use crate::state::{Facet, Figure, Figures, WornPart};

const MAX_FACETS: usize = 2_000_000;
/// Unless the scene gives their size, a shape has about this many at most.
const USUAL_FACETS: f64 = 20_000.0;
/// A round shape has at least this many sides.
const MIN_SEGMENTS: u32 = 32;

/// A shape's facets, in its own frame. `cell` is the longest edge that the scene allows. Without one, a mesh keeps its
/// own triangles, and any other shape goes by `usual_cell`.
pub fn facets_of(shape: &Shape, cell: Option<f64>, usual_cell: f64, dimensions: Dimensions) -> Checked<Vec<Facet>> {
    let is_planar = dimensions == Dimensions::Two;
    let section = match shape {
        Shape::Mesh(mesh) if is_planar => mesh.section.clone().map(Shape::Mesh),
        _ => None,
    };
    let shape = section.as_ref().unwrap_or(shape);
    let coarse = facets_in(&tessellate(shape, MIN_SEGMENTS), is_planar);
    let is_mesh = matches!(shape, Shape::Mesh(_));
    let area: f64 = coarse.iter().map(|facet| facet.area).sum();
    let count_for = |cell: f64| if is_planar { area / cell } else { 2.0 * area / (cell * cell) };
    let coarsest = if is_planar { area / USUAL_FACETS } else { (2.0 * area / USUAL_FACETS).sqrt() };
    let Some(cell) = cell.or((!is_mesh).then_some(usual_cell.max(coarsest))) else { return Ok(coarse) };
    // Halving the edges may leave them only half as long as they may be.
    let finest = 2.0 * if is_planar { area / MAX_FACETS as f64 } else { (4.0 * area / MAX_FACETS as f64).sqrt() };
    let too_many =
        || Fault::at("cell", format!("makes more than {MAX_FACETS} triangles. Make it {finest:.1e} m or more"));
    if count_for(cell) > MAX_FACETS as f64 {
        return Err(too_many());
    }
    let facets = match shape {
        Shape::Sphere { radius } if is_planar => {
            let circle = Shape::Cylinder { radius_bottom: *radius, radius_top: *radius, height: cell };
            facets_in(&tessellate(&circle, MIN_SEGMENTS.max((0.5 * area / cell) as u32)), true)
        }
        _ if is_planar => facets_in(&tessellate(shape, 4 * MIN_SEGMENTS), true),
        Shape::Mesh(_) | Shape::Hull(_) => coarse,
        _ => return Ok(facets_in(&tessellate_finely(shape, MIN_SEGMENTS, cell), false)),
    };
    halved_until(facets, cell).ok_or_else(too_many)
}

/// The triangles, or where they cut the plane of a 2D scene.
fn facets_in(surface: &Tessellation, is_planar: bool) -> Vec<Facet> {
    let facet_of = |triangle: &[u32; 3]| {
        let corners @ [a, b, c] = triangle.map(|corner| surface.vertices[corner as usize]);
        let (normal, doubled_area) = (b - a).cross(c - a).normalize_and_length();
        if !is_planar {
            return Some(Facet { corners, normal, area: 0.5 * doubled_area });
        }
        // An edge that lies in the plane goes to the triangle above it.
        let crosses = |&(from, to): &(DVec3, DVec3)| (from.z > 0.0) != (to.z > 0.0);
        let crossing = |(from, to): (DVec3, DVec3)| from.lerp(to, from.z / (from.z - to.z)).with_z(0.0);
        let mut ends = [(a, b), (b, c), (c, a)].into_iter().filter(crosses).map(crossing);
        let (from, to) = (ends.next()?, ends.next()?);
        Some(Facet { corners: [from, to, to], normal: normal.with_z(0.0).try_normalize()?, area: from.distance(to) })
    };
    surface.triangles.iter().filter_map(facet_of).filter(|facet| facet.area > 0.0).collect()
}

/// Cuts facets across their longest edges until none is longer than `cell`. None if that makes too many.
fn halved_until(mut waiting: Vec<Facet>, cell: f64) -> Option<Vec<Facet>> {
    let mut done = Vec::new();
    waiting.reverse();
    while let Some(facet) = waiting.pop() {
        let [a, b, c] = facet.corners;
        let length = |[from, to, _]: &[DVec3; 3]| from.distance(*to);
        let longest = [[c, a, b], [b, c, a], [a, b, c]].into_iter().max_by(|x, y| length(x).total_cmp(&length(y)))?;
        let [from, to, opposite] = longest;
        let middle = from.midpoint(to);
        // A facet of a 2D scene is a segment, which gives its second end twice.
        let halves = if b == c {
            [[middle, to, to], [from, middle, middle]]
        } else {
            [[middle, to, opposite], [from, middle, opposite]]
        };
        if length(&longest) <= cell {
            done.push(facet)
        } else {
            waiting.extend(halves.map(|corners| Facet { corners, area: 0.5 * facet.area, ..facet }))
        }
        if done.len() > MAX_FACETS {
            return None;
        }
    }
    Some(done)
}

pub fn surface_figures(parts: &[WornPart]) -> Figures {
    let wears = || parts.iter().flat_map(|part| part.wear.iter().copied().zip(part.facets.iter()));
    let pressures = parts.iter().flat_map(|part| part.pressure.iter().copied());
    vec![
        ("wear", Figure::Number(wears().map(|(wear, _)| wear).sum())),
        ("max_wear_per_area", Figure::Number(wears().map(|(wear, facet)| wear / facet.area).fold(0.0, f64::max))),
        ("max_pressure", Figure::Number(pressures.fold(0.0, f64::max))),
    ]
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{PI, TAU};

    use super::*;

    #[test]
    fn facets_are_small_and_add_up_to_the_shape_s_area_or_outline() {
        let tube = Shape::Tube { radius_bottom: 1.0, radius_top: 1.0, height: 2.0, wall: 0.5 };
        let cases = [
            (Shape::Box { size: DVec3::new(1.0, 2.0, 3.0) }, 22.0, 6.0),
            (Shape::Sphere { radius: 1.0 }, 4.0 * PI, TAU),
            (Shape::Capsule { radius: 1.0, height: 3.0 }, 10.0 * PI, TAU),
            (tube, TAU * (2.0 * 2.5 + 1.25), TAU * 2.5),
        ];
        for (shape, area, outline) in cases {
            for (dimensions, wanted) in [(Dimensions::Three, area), (Dimensions::Two, outline)] {
                let facets = facets_of(&shape, Some(0.1), 1.0, dimensions).unwrap();
                let sum: f64 = facets.iter().map(|facet| facet.area).sum();
                assert!((sum / wanted - 1.0).abs() < 3e-3, "{shape:?} has {sum}, not {wanted}");
                assert!(
                    facets.iter().all(|facet| facet.area < 0.11 && facet.corners[0].distance(facet.corners[1]) < 0.15)
                );
            }
            assert!(facets_of(&shape, Some(1e-7), 1.0, Dimensions::Three).is_err());
        }
    }
}
