//! The spheres of the ready shapes. Users' baselines rest on every bit of them.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::union::ClumpSphere;
use crate::geometry::bounds::Bounds;

/// The spheres of a pellet lie at most this many radii apart, which leaves grooves an eighth of a radius deep.
const PELLET_SPACING: f64 = 1.0;

/// The spheres of an ellipsoid lie about this many of its least half-axis apart, if there may be enough of them.
const ELLIPSOID_SPACING: f64 = 0.9;
/// Otherwise the spacing grows by this factor until there are few enough.
const SPACING_GROWTH: f64 = 1.05;
/// The last ring stays this far inside the medial ellipse, on whose rim the spheres would be tiny.
const OUTER_RING: f64 = 0.95;

/// A rock's faces lean off those of a box by up to this slope.
const FACE_LEAN: f64 = 0.35;
/// They lie between these shares of the box's half-size from its centre.
const FACE_DISTANCES: (f64, f64) = (0.8, 1.0);
/// The same for the faces that cut its corners off, over the distance of a corner.
const CORNER_DISTANCES: (f64, f64) = (0.65, 1.0);
/// Its spheres are chosen from a grid with this many points along each axis.
const ROCK_GRID: u32 = 17;
/// None is smaller than this share of the largest, since small spheres shorten the substep.
const MIN_RADIUS_SHARE: f64 = 0.35;
/// The fit of the spheres is judged at this many points of the rock's surface.
const SURFACE_POINTS: u32 = 400;

/// Equal spheres along x. `length` is in diameters.
pub fn pellet(length: f64, count: Option<usize>) -> Vec<ClumpSphere> {
    let span = 2.0 * (length - 1.0);
    let count = count.unwrap_or((span / PELLET_SPACING).ceil() as usize + 1);
    let sphere = |index| ClumpSphere { center: DVec3::X * (span * index as f64 / (count - 1) as f64), radius: 1.0 };
    (0..count).map(sphere).collect()
}

/// At most so many spheres, each of which touches the ellipsoid with these half-axes from within. The axes fall from x
/// to z. The centres of such spheres fill an ellipse in the plane of x and y.
pub fn ellipsoid(axes: DVec3, most: usize) -> Vec<ClumpSphere> {
    let least = axes.z;
    let focal = (axes.truncate() * axes.truncate() - least * least).max(DVec2::ZERO);
    let medial = OUTER_RING * focal / axes.truncate();
    let sphere_at = |shares: DVec2| {
        let inward = (OUTER_RING * shares * medial).dot(shares / axes.truncate());
        ClumpSphere { center: (shares * medial).extend(0.0), radius: least * (1.0 - inward).sqrt() }
    };
    let with_spacing = |spacing: f64| {
        let rings = (medial.x / spacing).ceil();
        let mut spheres = vec![sphere_at(DVec2::ZERO)];
        for share in (1..=rings as u32).rev().map(|ring| f64::from(ring) / rings) {
            let quarter = (share * medial.length() / spacing).ceil() as u32;
            for step in (0..=quarter).filter(|&step| step == 0 || medial.y > 0.0) {
                let (sine, cosine) = libm::sincos(0.5 * PI * f64::from(step) / f64::from(quarter));
                let shares = share * DVec2::new(if step == quarter { 0.0 } else { cosine }, sine);
                // A sphere comes with its mirror images, so that the clump has the ellipsoid's symmetry.
                let is_new = |shares: DVec2, spheres: &[ClumpSphere]| {
                    spheres.iter().all(|other| other.center.distance(sphere_at(shares).center) > 0.5 * spacing)
                };
                let shares = DVec2::select((shares * medial).cmpgt(DVec2::splat(0.25 * spacing)), shares, DVec2::ZERO);
                for signs in [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(DVec2::from) {
                    if is_new(shares * signs, &spheres) {
                        spheres.push(sphere_at(shares * signs));
                    }
                }
            }
        }
        spheres
    };
    let first_spacing = (ELLIPSOID_SPACING * least).min(medial.x);
    let spacings = std::iter::successors(Some(first_spacing), |spacing| Some(spacing * SPACING_GROWTH));
    spacings.map(with_spacing).find(|spheres| spheres.len() <= most).expect("a wide spacing leaves one sphere")
}

/// So many spheres that fill a random convex block with these half-axes. In 2D, `axes` has no z. `draw` gives numbers
/// that are uniform from 0 to 1.
///
/// The largest sphere comes first. Each further one is that which brings the clump nearest to the block's surface.
pub fn rock(axes: DVec3, count: usize, draw: &mut impl FnMut() -> f64) -> Vec<ClumpSphere> {
    let faces = faces_of_block(axes, draw);
    let depth = |point: DVec3| faces.iter().map(|&(normal, level)| level - normal.dot(point)).fold(f64::MAX, f64::min);
    let on_surface = |direction: DVec3| {
        let facing = faces.iter().filter(|(normal, _)| normal.dot(direction) > 0.0);
        direction * facing.map(|&(normal, level)| level / normal.dot(direction)).fold(f64::MAX, f64::min)
    };
    let surface: Vec<DVec3> = directions(axes.z == 0.0).map(|direction| on_surface(direction * axes)).collect();

    let bounds = Bounds::of_points(surface.iter().copied());
    let layers = if axes.z == 0.0 { 1 } else { ROCK_GRID };
    let inscribed = |number: u32| {
        let cell = [number % ROCK_GRID, number / ROCK_GRID % ROCK_GRID, number / (ROCK_GRID * ROCK_GRID)];
        let center = bounds.min + bounds.size() * (DVec3::from(cell.map(f64::from)) + 0.5) / f64::from(ROCK_GRID);
        ClumpSphere { center, radius: depth(center) }
    };
    let mut candidates: Vec<ClumpSphere> = (0..ROCK_GRID * ROCK_GRID * layers).map(inscribed).collect();
    candidates.sort_by(|a, b| b.radius.total_cmp(&a.radius));
    let smallest = MIN_RADIUS_SHARE * candidates[0].radius;
    candidates.retain(|sphere| sphere.radius >= smallest);

    let gap = |point: DVec3, sphere: &ClumpSphere| point.distance(sphere.center) - sphere.radius;
    let mut spheres = vec![candidates.remove(0)];
    let mut gaps: Vec<f64> = surface.iter().map(|&point| gap(point, &spheres[0])).collect();
    while spheres.len() < count && !candidates.is_empty() {
        // The cube of a gap makes the corners count for most.
        let misfit = |sphere: &ClumpSphere| -> f64 {
            let left = surface.iter().zip(&gaps).map(|(&point, &so_far)| so_far.min(gap(point, sphere)));
            left.map(|gap| gap * gap * gap).sum()
        };
        let ranked = candidates.iter().map(misfit).enumerate();
        let (best, _) = ranked.min_by(|a, b| a.1.total_cmp(&b.1)).expect("a candidate is left");
        let sphere = candidates.remove(best);
        gaps.iter_mut().zip(&surface).for_each(|(so_far, &point)| *so_far = so_far.min(gap(point, &sphere)));
        spheres.push(sphere);
    }
    spheres
}

/// The faces of a random block. Each is a unit normal and its plane's distance from the origin.
fn faces_of_block(axes: DVec3, draw: &mut impl FnMut() -> f64) -> Vec<(DVec3, f64)> {
    let in_space = DVec3::select(axes.cmpgt(DVec3::ZERO), DVec3::ONE, DVec3::ZERO);
    let stretch = axes + (DVec3::ONE - in_space);
    let sides = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|side| (side, FACE_DISTANCES));
    let corner = |bits: u32| DVec3::from([0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { 1.0 } else { -1.0 }));
    let corners = (0..if axes.z == 0.0 { 4 } else { 8 }).map(|bits| (corner(bits), CORNER_DISTANCES));
    let face = |(direction, (near, far)): (DVec3, (f64, f64))| {
        let direction = direction * in_space;
        let lean = FACE_LEAN * (2.0 * DVec3::new(draw(), draw(), draw()) - 1.0) * in_space;
        let normal = (direction.try_normalize()? + lean).normalize() / stretch;
        let level = direction.length() * (near + (far - near) * draw());
        Some((normal.normalize(), level / normal.length()))
    };
    sides.chain(corners).filter_map(face).collect()
}

/// Directions that are spread evenly round a circle, or over a sphere along Fibonacci's spiral.
fn directions(planar: bool) -> impl Iterator<Item = DVec3> {
    let golden_angle = PI * (3.0 - 5f64.sqrt());
    (0..SURFACE_POINTS).map(move |number| {
        let share = (f64::from(number) + 0.5) / f64::from(SURFACE_POINTS);
        let (angle, z) =
            if planar { (TAU * share, 0.0) } else { (golden_angle * f64::from(number), 1.0 - 2.0 * share) };
        let (sine, cosine) = libm::sincos(angle);
        (DVec2::new(cosine, sine) * (1.0 - z * z).sqrt()).extend(z)
    })
}
