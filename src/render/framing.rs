//! What an automatic camera shows, and from which side.

use glam::{DVec2, DVec3};

use super::bounding_sphere::BoundingSphere;
use super::forecast::Forecast;
use super::scenery;
use super::tracer::is_slab;
use super::view::facing;
use crate::geometry::Bounds;
use crate::placement::PlacedScene;
use crate::scene::{Dimensions, Scene};
use crate::terrain::Heightmap;

/// Action that spans this share of the terrain or the domain gets all of it in the picture.
const WHOLE_GROUND_SHARE: f64 = 0.33;
/// A fixed slab this many times wider than the action is ground, and need not be seen whole.
const GROUND_RATIO: f64 = 4.0;
/// How far a camera is turned from facing a side squarely, in degrees. That gives a three-quarter view.
const THREE_QUARTERS: f64 = 28.0;
/// The share of the frame that the whole ground fills, and the share that the action fills without it.
const GROUND_FILL: f64 = 0.95;
const ACTION_FILL: f64 = 0.85;
/// Action that spans this share of the domain's height gets the domain's top in the picture too.
const WHOLE_HEIGHT_SHARE: f64 = 0.8;
/// The most samples along a side of the terrain that stand for its outline.
const MAX_OUTLINE_SAMPLES: usize = 49;
/// The slope of the ground is averaged over this many cells along each side.
const SLOPE_CELLS: u32 = 16;

/// Action is a slice if it is this much thinner than it is long or high. The camera then faces it more squarely.
const SLICE_RATIO: f64 = 0.2;
const SLICE_TURN: f64 = 0.6 * THREE_QUARTERS;
/// Action is low if its height is less than this share of its length.
const LOW_RATIO: f64 = 0.3;
/// The camera's elevation, in degrees, for each kind of scene.
const TERRAIN_ELEVATION: f64 = 31.0;
const SLICE_ELEVATION: f64 = 14.0;
const LOW_ELEVATION: f64 = 30.0;
const USUAL_ELEVATION: f64 = 21.0;
const LEVEL_SLICE_ELEVATION: f64 = 50.0;

/// A camera that frames only what moves rises through these elevations, until the terrain hides no more than this
/// share.
const RAISED_ELEVATIONS: [f64; 3] = [45.0, 60.0, 75.0];
const MAX_HIDDEN_SHARE: f64 = 0.02;
/// What the terrain hides is tested along at most this many lines of sight, at this many points of each.
const MAX_SIGHT_LINES: usize = 200;
const SIGHT_STEPS: u32 = 128;

/// The weights in an azimuth's merit of looking uphill and of looking north. Seeing the whole breadth has the weight 1.
const UPHILL_MERIT: f64 = 3.0;
const NORTH_MERIT: f64 = 0.08;
/// The weight of facing a measure's slice.
const SLICE_MERIT: f64 = 4.0;
/// A slope that is steeper than this counts for no more.
const MAX_COUNTED_SLOPE: f64 = 0.3;
/// An azimuth replaces an earlier one only if its merit is higher by this much.
const MERIT_MARGIN: f64 = 0.02;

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
        let domain = scene.domain.as_ref().map(|domain| domain.bounds);
        let mut spheres = action(scene, forecast, &fixed);
        let ground = ground_outline(scene);
        let ground_bounds = BoundingSphere::bounds(&ground);

        // The forecast knows nothing of fields, which may carry particles anywhere in the domain.
        let is_stirred = !scene.fields.is_empty() && domain.is_some();
        let is_wide =
            width(scene, BoundingSphere::bounds(&spheres)) >= WHOLE_GROUND_SHARE * width(scene, ground_bounds);
        let shows_ground = !ground.is_empty() && (is_stirred || spheres.is_empty() || is_wide);
        let mut fill = ACTION_FILL;
        if shows_ground {
            spheres.extend(&ground);
            fill = GROUND_FILL;
        }

        if let Some(domain) = domain {
            let is_boxed = shows_ground && scenery::outlines_domain(scene);
            let is_tall = BoundingSphere::bounds(&spheres).size().z > WHOLE_HEIGHT_SHARE * domain.size().z;
            if scene.dimensions == Dimensions::Two {
                spheres = BoundingSphere::corners(domain).collect();
                fill = 1.0;
            } else if is_boxed && (is_stirred || is_tall) {
                // A box that is nearly all in the picture looks better with its top.
                spheres.extend(BoundingSphere::corners(domain));
            }
        }
        if spheres.is_empty() {
            spheres.push(BoundingSphere { center: DVec3::ZERO, radius: 1.0 });
        }

        let bounds = BoundingSphere::bounds(&spheres);
        let world = fixed.into_iter().chain(domain).fold(bounds.union(ground_bounds), Bounds::union);
        Self { spheres, bounds, world, fill, azimuth: azimuth(scene, bounds), elevation: elevation(scene, bounds) }
    }

    /// A framing of the same world that holds only these spheres.
    pub fn holding(&self, scene: &Scene, spheres: Vec<BoundingSphere>) -> Self {
        let bounds = BoundingSphere::bounds(&spheres);
        let world = self.world.union(bounds);
        let azimuth = azimuth(scene, bounds);
        let usual = elevation(scene, bounds);
        let mut elevations = [usual].into_iter().chain(RAISED_ELEVATIONS.into_iter().filter(|&raised| raised > usual));
        let elevation = elevations.find(|&elevation| sees_most(scene, &spheres, azimuth, elevation)).unwrap_or(90.0);
        Self { spheres, bounds, world, fill: ACTION_FILL, azimuth, elevation }
    }
}

/// Whether the terrain leaves nearly all of the spheres in sight of a distant camera at these angles.
fn sees_most(scene: &Scene, spheres: &[BoundingSphere], azimuth: f64, elevation: f64) -> bool {
    if scene.dimensions == Dimensions::Two {
        return true;
    }
    let Some(terrain) = &scene.terrain else { return true };
    let (_, summit) = terrain.heightmap.height_range();
    let towards_eye = -facing(azimuth, elevation).row(2);
    let is_buried = |point: DVec3| terrain.heightmap.height_under(point).is_some_and(|ground| ground > point.z);
    let is_hidden = |sphere: &&BoundingSphere| {
        let top = sphere.center + sphere.radius * DVec3::Z;
        let step = towards_eye * (summit - top.z).max(0.0) / towards_eye.z / f64::from(SIGHT_STEPS);
        // A path may lead through a hill, and no elevation would show it there.
        !is_buried(top) && (1..=SIGHT_STEPS).any(|steps| is_buried(top + f64::from(steps) * step))
    };
    let tried = spheres.iter().step_by(spheres.len().div_ceil(MAX_SIGHT_LINES));
    tried.clone().filter(is_hidden).count() as f64 <= MAX_HIDDEN_SHARE * tried.count() as f64
}

/// The horizontal diagonal of a box, which is 0 for an empty one.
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
    // Evenly spaced indices, with the first and the last.
    let spread = |count: usize| {
        let kept = count.min(MAX_OUTLINE_SAMPLES);
        (0..kept).map(move |index| index * (count - 1) / (kept - 1).max(1))
    };
    spread(map.rows).flat_map(move |row| spread(map.columns).filter_map(move |column| map.vertex(column, row)))
}

fn is_slice(size: DVec3) -> bool {
    let length = size.x.max(size.y);
    size.x.min(size.y) < SLICE_RATIO * length.min(2.0 * size.z)
}

/// The axis of the first slice through a grid that frames show.
fn sliced_axis(scene: &Scene) -> Option<usize> {
    scene.render.show.iter().find_map(|shown| shown.slice).map(|slice| slice.axis)
}

/// Looks at the long side, and from downhill if the ground slopes. All else being equal, it looks north.
fn azimuth(scene: &Scene, bounds: Bounds) -> f64 {
    if scene.dimensions == Dimensions::Two {
        return 0.0;
    }
    let size = bounds.size();
    let slope = scene.terrain.as_ref().map_or(DVec2::ZERO, |terrain| mean_slope(&terrain.heightmap, bounds));
    let merit = |azimuth: f64| {
        let view_from_world = facing(azimuth, 0.0);
        let right = view_from_world.row(0);
        let ahead = view_from_world.row(2);
        let breadth = right.abs().dot(size) / size.truncate().length().max(f64::MIN_POSITIVE);
        let rise = slope.dot(ahead.truncate()).clamp(-MAX_COUNTED_SLOPE, MAX_COUNTED_SLOPE);
        let faces_slice = sliced_axis(scene).map_or(0.0, |axis| ahead[axis].abs());
        breadth + UPHILL_MERIT * rise + NORTH_MERIT * ahead.y + SLICE_MERIT * faces_slice
    };
    let turn = if is_slice(size) { SLICE_TURN } else { THREE_QUARTERS };
    let candidates = [0.0, 90.0, -90.0, 180.0].into_iter().flat_map(|side| [side + turn, side - turn]);
    let better = |best, other| if merit(other) > merit(best) + MERIT_MARGIN { other } else { best };
    candidates.reduce(better).expect("there are eight candidates")
}

fn elevation(scene: &Scene, bounds: Bounds) -> f64 {
    let size = bounds.size();
    if scene.dimensions == Dimensions::Two {
        // Straight down on the x-y plane.
        90.0
    } else if sliced_axis(scene) == Some(2) {
        LEVEL_SLICE_ELEVATION
    } else if scene.terrain.is_some() {
        TERRAIN_ELEVATION
    } else if is_slice(size) {
        SLICE_ELEVATION
    } else if size.z < LOW_RATIO * size.x.max(size.y) {
        LOW_ELEVATION
    } else {
        USUAL_ELEVATION
    }
}

/// The gradient of the ground across a box.
fn mean_slope(map: &Heightmap, bounds: Bounds) -> DVec2 {
    let cell = bounds.size().truncate().max(DVec2::splat(1e-9)) / f64::from(SLOPE_CELLS);
    let height = |x: u32, y: u32| map.height_under(bounds.min + (cell * DVec2::new(x.into(), y.into())).extend(0.0));
    let mut sum = DVec2::ZERO;
    let mut count = 0.0_f64;
    for x in 0..SLOPE_CELLS {
        for y in 0..SLOPE_CELLS {
            if let (Some(here), Some(east), Some(north)) = (height(x, y), height(x + 1, y), height(x, y + 1)) {
                sum += DVec2::new(east - here, north - here) / cell;
                count += 1.0;
            }
        }
    }
    sum / count.max(1.0)
}
