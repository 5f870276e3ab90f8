//! What an automatic camera shows, and from which side.

use glam::{DVec2, DVec3};

use super::bounding_sphere::BoundingSphere;
use super::forecast::{Forecast, is_slab};
use super::scenery;
use super::view::facing;
use crate::geometry::Bounds;
use crate::placement::PlacedScene;
use crate::scene::{Dimensions, Scene};
use crate::terrain::Heightmap;

/// Action that spans this share of the terrain or the domain gets all of it in the picture.
const WHOLE_GROUND_SHARE: f64 = 0.33;
/// A fixed slab this many times wider than the action is ground, and need not be seen whole.
const GROUND_RATIO: f64 = 4.0;
/// How far a camera stands round from square on, in degrees.
const THREE_QUARTERS: f64 = 28.0;

#[derive(Debug)]
pub struct Framing {
    /// What must be in the picture; never empty.
    pub spheres: Vec<BoundingSphere>,
    pub bounds: Bounds,
    /// Holds the spheres and everything that stands still.
    pub world: Bounds,
    /// The share of the frame that the spheres should fill.
    pub fill: f64,
    pub azimuth: f64,
    pub elevation: f64,
}

impl Framing {
    pub fn of(scene: &PlacedScene, forecast: &Forecast) -> Self {
        let fixed = scene.objects.iter().filter(|object| scene.is_fixed(object));
        let fixed: Vec<Bounds> = fixed.map(|object| object.shape.bounds(object.start)).collect();
        let mut spheres = action(scene, forecast, &fixed);
        let ground = ground_outline(scene);
        let domain = scene.domain.as_ref().map(|domain| domain.bounds);
        let is_stirred = !scene.fields.is_empty() && domain.is_some();
        let shows_ground = !ground.is_empty()
            && (is_stirred
                || spheres.is_empty()
                || width(scene, BoundingSphere::bounds(&spheres))
                    >= WHOLE_GROUND_SHARE * width(scene, BoundingSphere::bounds(&ground)));
        if shows_ground {
            spheres.extend(&ground);
        }
        let mut fill = if shows_ground { 0.95 } else { 0.85 };
        let is_boxed = shows_ground && scenery::outlines_domain(scene);
        match domain {
            Some(domain) if scene.dimensions == Dimensions::Two => {
                (spheres, fill) = (BoundingSphere::corners(domain).collect(), 1.0)
            }
            // A box that is nearly all in the picture looks better with its top.
            Some(domain)
                if is_boxed && (is_stirred || BoundingSphere::bounds(&spheres).size().z > 0.8 * domain.size().z) =>
            {
                spheres.extend(BoundingSphere::corners(domain));
            }
            _ => {}
        }
        if spheres.is_empty() {
            spheres.push(BoundingSphere { center: DVec3::ZERO, radius: 1.0 });
        }
        let bounds = BoundingSphere::bounds(&spheres);
        let world = fixed.into_iter().chain(domain).fold(bounds.union(BoundingSphere::bounds(&ground)), Bounds::union);
        let (azimuth, elevation) = direction(scene, bounds);
        Self { spheres, bounds, world, fill, azimuth, elevation }
    }
}

/// Across the ground; 0 for an empty box.
fn width(scene: &Scene, bounds: Bounds) -> f64 {
    bounds.size().max(DVec3::ZERO).reject_from_normalized(scene.dimensions.up()).length()
}

/// Everything that moves, and the fixed objects that are not mere ground.
fn action(scene: &Scene, forecast: &Forecast, fixed: &[Bounds]) -> Vec<BoundingSphere> {
    let mut spheres = forecast.spheres.clone();
    let moving = BoundingSphere::bounds(&spheres);
    for &bounds in fixed {
        let across = width(scene, bounds);
        let is_ground =
            !moving.is_empty() && across > GROUND_RATIO * moving.size().length() && is_slab(bounds, scene.dimensions);
        if !is_ground {
            spheres.extend(BoundingSphere::corners(bounds));
        }
    }
    spheres
}

/// The outline of the terrain, else of the domain's floor.
fn ground_outline(scene: &Scene) -> Vec<BoundingSphere> {
    match (&scene.terrain, &scene.domain) {
        (Some(terrain), _) => {
            let map = &terrain.heightmap;
            let base = scenery::terrain_base(scene, map);
            let with_foot = |top: DVec3| [top, top + (base - top.dot(scene.dimensions.up())) * scene.dimensions.up()];
            coarse_samples(map).flat_map(with_foot).map(BoundingSphere::at).collect()
        }
        (None, Some(domain)) => {
            let Bounds { min, max } = domain.bounds;
            BoundingSphere::corners(Bounds { min, max: max.with_z(min.z) }).collect()
        }
        (None, None) => Vec::new(),
    }
}

fn coarse_samples(map: &Heightmap) -> impl Iterator<Item = DVec3> {
    let spread = |count: usize| (0..count.min(49)).map(move |index| index * (count - 1) / (count.min(49) - 1).max(1));
    spread(map.rows).flat_map(move |row| spread(map.columns).filter_map(move |column| map.vertex(column, row)))
}

/// Looks at the long side, and from downhill if the ground slopes.
fn direction(scene: &Scene, bounds: Bounds) -> (f64, f64) {
    if scene.dimensions == Dimensions::Two {
        return (0.0, 90.0);
    }
    let size = bounds.size();
    let slope = scene.terrain.as_ref().map_or(DVec2::ZERO, |terrain| mean_slope(&terrain.heightmap, bounds));
    let is_slice = size.x.min(size.y) < 0.2 * size.x.max(size.y).min(2.0 * size.z);
    let turn = if is_slice { 0.6 * THREE_QUARTERS } else { THREE_QUARTERS };
    let merit = |azimuth: f64| {
        let axes = facing(azimuth, 0.0);
        let breadth = axes.row(0).abs().dot(size) / size.truncate().length().max(f64::MIN_POSITIVE);
        // All else being equal, north is up and x runs to the right.
        breadth + 3.0 * slope.dot(axes.row(2).truncate()).clamp(-0.3, 0.3) + 0.08 * axes.row(2).y
    };
    let sides = [0.0, 90.0, -90.0, 180.0].into_iter().flat_map(|side| [side + turn, side - turn]);
    let azimuth = sides.reduce(|best, other| if merit(other) > merit(best) + 0.02 { other } else { best });
    let is_low = size.z < 0.3 * size.x.max(size.y);
    let elevation = match scene.terrain {
        Some(_) => 31.0,
        None if is_slice => 14.0,
        None if is_low => 30.0,
        None => 21.0,
    };
    (azimuth.unwrap_or_default(), elevation)
}

/// The gradient of the ground across a box.
fn mean_slope(map: &Heightmap, bounds: Bounds) -> DVec2 {
    let (mut sum, mut count) = (DVec2::ZERO, 0.0_f64);
    let cell = bounds.size().truncate().max(DVec2::splat(1e-9)) / 16.0;
    let height = |x: u32, y: u32| map.height_under(bounds.min + (cell * DVec2::new(x.into(), y.into())).extend(0.0));
    for (x, y) in (0..16).flat_map(|x| (0..16).map(move |y| (x, y))) {
        if let (Some(here), Some(east), Some(north)) = (height(x, y), height(x + 1, y), height(x, y + 1)) {
            sum += DVec2::new(east - here, north - here) / cell;
            count += 1.0;
        }
    }
    sum / count.max(1.0)
}
