//! The volume and the moments of a union of spheres.
//!
//! The radical plane of two spheres divides what they share. So each sphere keeps a convex cell, and the cells make up
//! the union. A cell is integrated exactly along each of many rays from its sphere's centre.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3};

use crate::geometry::principal::trace;

/// The rays go through a grid of this many cells along each edge of a cube. It has the cube's symmetry, which makes a
/// whole sphere exact. A union's volume is right to 0.02%, or to 0.3% if two centres almost coincide, since the plane
/// between those then falls between two rows of rays.
const GRID: i32 = 64;
const RAYS_IN_A_PLANE: u32 = 4096;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ClumpSphere {
    pub center: DVec3,
    pub radius: f64,
}

pub struct Moments {
    pub volume: f64,
    pub center: DVec3,
    /// About the centre, at a density of 1.
    pub inertia: DMat3,
}

/// The part of a sphere that lies on its own side of every radical plane.
struct Cell {
    radius: f64,
    /// Each is a vector and a level. A point p from the sphere's centre is inside if p·vector ≤ level for all of them.
    planes: Vec<(DVec3, f64)>,
}

impl Cell {
    fn of(spheres: &[ClumpSphere], index: usize) -> Self {
        let own = spheres[index];
        // Of two equal spheres, the first has it all.
        let radius = if spheres[..index].contains(&own) { 0.0 } else { own.radius };
        let plane = |other: &ClumpSphere| {
            let way = other.center - own.center;
            let level = 0.5 * (way.length_squared() + own.radius * own.radius - other.radius * other.radius);
            (*other != own && level <= own.radius * way.length()).then_some((way, level))
        };
        Self { radius, planes: spheres.iter().filter_map(plane).collect() }
    }

    /// The integrals of t^(n - 1) over the part of a ray that is inside, for n from 2 to 5.
    fn along(&self, direction: DVec3) -> [f64; 4] {
        let (mut start, mut end) = (0.0f64, self.radius);
        for &(vector, level) in &self.planes {
            match vector.dot(direction) {
                slope if slope > 0.0 => end = end.min(level / slope),
                slope if slope < 0.0 => start = start.max(level / slope),
                _ if level < 0.0 => end = 0.0,
                _ => {}
            }
        }
        if end <= start {
            return [0.0; 4];
        }
        let (mut low, mut high) = (start, end);
        [2.0, 3.0, 4.0, 5.0].map(|power| {
            (low, high) = (low * start, high * end);
            (high - low) / power
        })
    }
}

/// Each direction with its solid angle.
fn rays() -> Vec<(DVec3, f64)> {
    let steps = || (0..GRID).map(|step| f64::from(2 * step + 1 - GRID) / f64::from(GRID));
    let on_faces = |u: f64, v: f64| [[1.0, u, v], [v, 1.0, u], [u, v, 1.0]].map(DVec3::from);
    let points = steps().flat_map(|u| steps().flat_map(move |v| on_faces(u, v))).flat_map(|point| [point, -point]);
    let ray = |point: DVec3| (point.normalize(), (point.length() * point.length_squared()).recip());
    let mut rays: Vec<(DVec3, f64)> = points.map(ray).collect();
    let total: f64 = rays.iter().map(|(_, angle)| angle).sum();
    rays.iter_mut().for_each(|(_, angle)| *angle *= 4.0 * PI / total);
    rays
}

pub fn moments_of(spheres: &[ClumpSphere]) -> Moments {
    let outer = |a: DVec3, b: DVec3| DMat3::from_cols(a * b.x, a * b.y, a * b.z);
    let rays = rays();
    // The sums are taken about a point of the clump, so that they keep their digits wherever it lies.
    let origin = spheres[0].center;
    let mut volume = 0.0;
    let mut first = DVec3::ZERO;
    let mut second = DMat3::ZERO;
    for (index, sphere) in spheres.iter().enumerate() {
        let cell = Cell::of(spheres, index);
        let (mut own_volume, mut own_first) = (0.0, DVec3::ZERO);
        for &(direction, angle) in &rays {
            let [_, cubic, quartic, quintic] = cell.along(direction);
            own_volume += angle * cubic;
            own_first += angle * quartic * direction;
            second += outer(angle * quintic * direction, direction);
        }
        let center = sphere.center - origin;
        volume += own_volume;
        first += own_first + own_volume * center;
        second += outer(center, own_first) + outer(own_first + own_volume * center, center);
    }
    let center = first / volume;
    let spread = second - outer(first, center);
    Moments { volume, center: origin + center, inertia: DMat3::IDENTITY * trace(spread) - spread }
}

/// The area of the spheres' section with the plane z = 0, which holds their centres.
pub fn area_of(spheres: &[ClumpSphere]) -> f64 {
    let angle = TAU / f64::from(RAYS_IN_A_PLANE);
    let area_of_cell = |index: usize| {
        let cell = Cell::of(spheres, index);
        let directions = (0..RAYS_IN_A_PLANE).map(|ray| libm::sincos(angle * (f64::from(ray) + 0.5)));
        angle * directions.map(|(sine, cosine)| cell.along(DVec3::new(cosine, sine, 0.0))[0]).sum::<f64>()
    };
    (0..spheres.len()).map(area_of_cell).sum()
}
