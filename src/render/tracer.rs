//! Following single points as they fall and slide. They ignore each other, and most objects.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::bounding_sphere::BoundingSphere;
use crate::geometry::Bounds;
use crate::placement::PlacedScene;
use crate::scene::{Dimensions, Role, Side};

const MAX_TRACE_STEPS: usize = 500;
/// A route over the whole run takes `RUN_STEPS` steps, and keeps at most `KEPT_POINTS` of its places.
const RUN_STEPS: usize = 512;
const KEPT_POINTS: usize = 64;
/// Such a route measures slopes over a cell, but over no more than this share of the terrain's width.
const RUN_SLOPE_REACH: f64 = 1e-3;
/// A fall through a height h takes about √(h / g). That time is split into this many steps.
const STEPS_PER_FALL: f64 = 16.0;
/// The terrain's slope is measured over this share of a route's scale, so that small bumps do not turn the route.
const SLOPE_REACH: f64 = 0.02;
/// A slab's height is less than this share of each of its other sides.
const SLAB_RATIO: f64 = 0.15;
/// The slope of the heap that a group is expected to make, and the share of it that discs or spheres fill.
const HEAP_SLOPE: f64 = 0.25;
const DISC_PACKING: f64 = 0.8;
const SPHERE_PACKING: f64 = 0.6;
const RIM_POINTS: u32 = 8;

pub struct Tracer<'a> {
    scene: &'a PlacedScene,
    /// The index of the upward axis. The axes before it are the level ones.
    up: usize,
    /// The bounds of each solid that does not fall.
    supports: Vec<Bounds>,
    /// The bounds of everything at step 0.
    start: Bounds,
}

/// How one point starts, and what drives and brakes it.
#[derive(Debug, Clone, Copy)]
pub struct Slider {
    pub velocity: DVec3,
    /// Its acceleration apart from gravity.
    pub thrust: DVec3,
    pub friction: f64,
}

/// Where one point goes.
pub struct Route {
    /// The places after its start. There is at least one.
    pub points: Vec<DVec3>,
    pub top_speed: f64,
}

impl Route {
    pub fn end(&self) -> DVec3 {
        *self.points.last().expect("a route has a point")
    }
}

/// Whether a box is low and wide enough to be taken for ground.
pub fn is_slab(bounds: Bounds, dimensions: Dimensions) -> bool {
    let up = dimensions.count() - 1;
    (0..up).all(|axis| bounds.size()[up] < SLAB_RATIO * bounds.size()[axis])
}

impl<'a> Tracer<'a> {
    pub fn new(scene: &'a PlacedScene, particles: impl Iterator<Item = BoundingSphere>) -> Self {
        let mut start = BoundingSphere::bounds(&particles.collect::<Vec<_>>());
        let mut supports = Vec::new();
        for object in &scene.objects {
            let bounds = object.shape.bounds(object.start);
            start = start.union(bounds);
            if object.role == Role::Solid && !scene.bodies[object.body].is_dynamic() {
                supports.push(bounds);
            }
        }
        Self { scene, up: scene.dimensions.count() - 1, supports, start }
    }

    /// The length of the run, in s.
    pub fn duration(&self) -> f64 {
        self.scene.time_at(self.scene.steps)
    }

    /// The height at which a point would land: on the terrain, else on the bottom of the domain, else on a solid.
    pub fn ground_under(&self, point: DVec3) -> Option<f64> {
        let terrain = self.scene.terrain.as_ref().and_then(|terrain| terrain.heightmap.height_under(point));
        let floor = self.scene.domain.as_ref().map(|domain| domain.bounds.min[self.up]);
        terrain.or(floor).or_else(|| self.lowest_support(point))
    }

    /// Among the solids right above or below a point, the lowest level: the top of a slab, or the foot of any other.
    fn lowest_support(&self, point: DVec3) -> Option<f64> {
        let is_in_line =
            |bounds: &&Bounds| (0..self.up).all(|axis| (bounds.min[axis]..=bounds.max[axis]).contains(&point[axis]));
        let level = |bounds: &Bounds| if is_slab(*bounds, self.scene.dimensions) { bounds.max } else { bounds.min };
        self.supports.iter().filter(is_in_line).map(|bounds| level(bounds)[self.up]).reduce(f64::min)
    }

    /// The nearest point of the domain.
    pub fn confine(&self, point: DVec3) -> DVec3 {
        self.scene.domain.as_ref().map_or(point, |domain| point.clamp(domain.bounds.min, domain.bounds.max))
    }

    /// Follows a point until it stops, or leaves the domain, or has fallen out of sight.
    pub fn trace(&self, point: DVec3, velocity: DVec3, friction: f64) -> Route {
        let gravity = self.scene.gravity;
        let fall = -gravity[self.up];
        if fall <= 0.0 {
            let time = self.duration();
            let end = self.confine(point + velocity * time + 0.5 * gravity * time * time);
            return Route { points: vec![end], top_speed: velocity.length() };
        }
        // The route's scale is the size of the scene or of the drop, plus the longest throw at this speed, v² / g.
        let drop = self.ground_under(point).map_or(0.0, |ground| point[self.up] - ground);
        let scale = self.start.size().length().max(drop) + velocity.length_squared() / fall;
        let dt = (scale / fall).sqrt() / STEPS_PER_FALL;
        let slider = Slider { velocity, thrust: DVec3::ZERO, friction };
        self.slide(point, slider, MAX_TRACE_STEPS, dt, scale * SLOPE_REACH)
    }

    /// Some of the places that a point on the terrain passes by the end of the run.
    pub fn trace_over_run(&self, point: DVec3, slider: Slider) -> Vec<DVec3> {
        // What starts over a solid may well stay on it or in it, and a route knows nothing of solids.
        if self.lowest_support(point).is_some() {
            return Vec::new();
        }
        let Some(terrain) = &self.scene.terrain else { return Vec::new() };
        let dt = self.duration() / RUN_STEPS as f64;
        let map = &terrain.heightmap;
        let route = self.slide(point, slider, RUN_STEPS, dt, map.spacing().x.min(RUN_SLOPE_REACH * map.size.x));
        route.points.into_iter().rev().step_by(RUN_STEPS / KEPT_POINTS).collect()
    }

    /// Takes up to `steps` steps of `dt`, and measures slopes over `slope_reach`.
    fn slide(&self, mut point: DVec3, slider: Slider, steps: usize, dt: f64, slope_reach: f64) -> Route {
        let Slider { mut velocity, thrust, friction } = slider;
        let mut route = Route { points: Vec::new(), top_speed: velocity.length() };
        // With nothing to land on, the picture shows the start of the fall.
        let mut lowest_shown = self.start.min[self.up] - 0.5 * self.start.size().length();
        for _ in 0..steps {
            velocity += (self.scene.gravity + thrust) * dt;
            let free = point + velocity * dt;
            let confined = self.confine(free);
            point = confined;
            let mut lands = false;
            if let Some(ground) = self.ground_under(confined) {
                lowest_shown = ground;
                point[self.up] = confined[self.up].max(ground);
                lands = free[self.up] <= ground;
            }
            if confined != free || lands {
                // The ground pushes along its normal, so a slope turns some of the fall into a slide. A side of the
                // domain stops the motion across it.
                let normal = if lands { self.normal_at(point, slope_reach) } else { DVec3::ZERO };
                let push = (-velocity.dot(normal)).max(0.0);
                velocity = DVec3::select(confined.cmpeq(free), velocity + push * normal, DVec3::ZERO);
                velocity -= velocity.clamp_length_max(friction * push);
            }
            route.points.push(point);
            route.top_speed = route.top_speed.max(velocity.length());
            if velocity == DVec3::ZERO || point[self.up] < lowest_shown || self.has_left(free) {
                break;
            }
        }
        route
    }

    /// Whether a point has gone sideways out of the domain, through a side that is not a wall.
    fn has_left(&self, point: DVec3) -> bool {
        let Some(domain) = &self.scene.domain else { return false };
        (0..self.up).any(|axis| {
            let [low_side, high_side] = domain.sides[axis];
            let left_low = low_side != Side::Wall && point[axis] < domain.bounds.min[axis];
            let left_high = high_side != Side::Wall && point[axis] > domain.bounds.max[axis];
            left_low || left_high
        })
    }

    /// The terrain's normal, (−∂h/∂x, −∂h/∂y, 1) made a unit vector, from central differences over `reach`.
    fn normal_at(&self, point: DVec3, reach: f64) -> DVec3 {
        let mut normal = DVec3::AXES[self.up];
        let Some(terrain) = &self.scene.terrain else { return normal };
        for axis in 0..self.up {
            let offset = reach * DVec3::AXES[axis];
            let before = terrain.heightmap.height_under(point - offset);
            let after = terrain.heightmap.height_under(point + offset);
            if let (Some(before), Some(after)) = (before, after) {
                normal[axis] = (before - after) / (2.0 * reach);
            }
        }
        normal.normalize()
    }

    /// Points on the foot of a heap of `count` particles of this radius.
    pub fn heap_rim(&self, middle: DVec3, count: f64, radius: f64) -> impl Iterator<Item = DVec3> {
        let is_flat = self.scene.dimensions == Dimensions::Two;
        let reach = if is_flat {
            // A triangle that reaches R each way has the area slope × R², and count × π r² of that is discs.
            radius * (count * PI / (DISC_PACKING * HEAP_SLOPE)).sqrt()
        } else {
            // A cone has the volume slope × π R³ / 3, and count × 4 π r³ / 3 of that is spheres.
            radius * libm::cbrt(count * 4.0 / (SPHERE_PACKING * HEAP_SLOPE))
        };
        (0..RIM_POINTS).filter_map(move |index| {
            let (sin, cos) = libm::sincos(TAU * f64::from(index) / f64::from(RIM_POINTS));
            let outward = DVec2::new(cos, if is_flat { 0.0 } else { sin });
            let mut point = self.confine(middle + reach * outward.extend(0.0) + DVec3::AXES[self.up] * radius);
            point[self.up] = self.ground_under(point)?;
            Some(point)
        })
    }
}
