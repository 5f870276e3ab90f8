//! A rough guess, from the scene alone, of where things will go. It lets a camera stand still for a whole run.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::bounding_sphere::BoundingSphere;
use crate::geometry::{Bounds, Pose};
use crate::prepare::PreparedScene;
use crate::scene::{Body, Dimensions, Motion, Role, Side};
use crate::state::{GroupId, Particle, ParticleColumns};

const TRACES_PER_GROUP: usize = 48;
const MAX_TRACED_BODIES: usize = 200;
const MAX_TRACE_STEPS: usize = 500;
const PATH_SAMPLES: u32 = 48;
/// Well below real friction, since things roll.
const PARTICLE_FRICTION: f64 = 0.25;
const BODY_FRICTION: f64 = 0.15;
/// The slope of the heap that a group is expected to make.
const HEAP_SLOPE: f64 = 0.25;

#[derive(Debug, Default)]
pub struct Forecast {
    /// Where particles and moving objects will be.
    pub spheres: Vec<BoundingSphere>,
    /// Some places where particles will be, early and late.
    pub particle_places: Vec<DVec3>,
    pub top_speed: f64,
}

/// Follows single points as they fall and slide, ignoring each other and most objects.
struct Tracer<'a> {
    scene: &'a PreparedScene,
    up: usize,
    /// Of the solids that do not fall.
    supports: Vec<Bounds>,
    /// Of everything at step 0.
    start: Bounds,
}

impl Forecast {
    pub fn of(scene: &PreparedScene) -> Self {
        let seeds: Vec<Vec<Particle>> = scene.groups_with_ids().map(|(group, _)| telling_seeds(scene, group)).collect();
        let tracer = Tracer::new(scene, &seeds);
        let mut forecast = Self::default();
        for ((group, _), seeds) in scene.groups_with_ids().zip(&seeds) {
            forecast.add_group(&tracer, group, seeds);
        }
        let stride = scene.bodies.iter().filter(|body| body.is_dynamic()).count().div_ceil(MAX_TRACED_BODIES);
        for body in scene.bodies.iter().filter(|body| body.is_dynamic()).step_by(stride.max(1)) {
            forecast.add_body(&tracer, body);
        }
        for object in &scene.objects {
            let body = &scene.bodies[object.body];
            let mut add =
                |pose: Pose| forecast.spheres.extend(BoundingSphere::corners(object.shape.bounds(pose * object.local)));
            match &body.motion {
                Motion::Fixed => {}
                Motion::Dynamic { .. } => add(body.start),
                Motion::Path(path) => {
                    let share = |sample: u32| f64::from(sample) / f64::from(PATH_SAMPLES);
                    (0..=PATH_SAMPLES).for_each(|sample| add(path.pose_at(tracer.duration() * share(sample))));
                    forecast.spheres.extend(BoundingSphere::corners(path.bounds()));
                    forecast.top_speed = forecast.top_speed.max(body.top_speed);
                }
            }
        }
        forecast
    }

    fn add_group(&mut self, tracer: &Tracer, id: GroupId, seeds: &[Particle]) {
        let group = &tracer.scene.groups[id];
        self.spheres.extend(seeds.iter().map(|seed| BoundingSphere { center: seed.position, radius: seed.radius }));
        if group.fixed || seeds.is_empty() {
            return;
        }
        let mut middle = DVec3::ZERO;
        for seed in seeds {
            let end = tracer.trace(
                self,
                BoundingSphere { center: seed.position, radius: seed.radius },
                seed.velocity,
                PARTICLE_FRICTION,
            );
            self.particle_places.extend([seed.position, seed.position.lerp(end, 0.8)]);
            middle += end / seeds.len() as f64;
        }
        let count = tracer.scene.particles.count_of(id) as u64 + tracer.scene.due_from(group);
        if count > 1 && tracer.ground_under(middle).is_some() {
            let grain = 0.5 * (group.radius_range.0 + group.radius_range.1);
            self.spheres.extend(tracer.heap_rim(middle, count as f64, grain).map(BoundingSphere::at));
        }
    }

    fn add_body(&mut self, tracer: &Tracer, body: &Body) {
        let Motion::Dynamic { velocity, .. } = body.motion else { return };
        let start = BoundingSphere { center: body.start.to_world(body.center), radius: body.reach };
        let end = tracer.trace(self, start, velocity, BODY_FRICTION);
        let driven = DVec3::from(body.axes.velocity.map(Option::unwrap_or_default));
        self.spheres.push(BoundingSphere { center: tracer.confine(end + driven * tracer.duration()), ..start });
    }
}

/// Whether a box is low and wide enough to be taken for ground.
pub fn is_slab(bounds: Bounds, dimensions: Dimensions) -> bool {
    let up = dimensions.count() - 1;
    (0..up).all(|axis| bounds.size()[up] < 0.15 * bounds.size()[axis])
}

/// A spread of a group's particles, with the outermost along each axis.
fn telling_seeds(scene: &PreparedScene, group: GroupId) -> Vec<Particle> {
    let Some(emitter) = scene.particles.emitter_of(group) else {
        return telling_among(scene.particles.rows_of(group), scene.particles.count_of(group));
    };
    // Emitters that share a region take turns, so a few steps are tried.
    let opens = first_step_with(|step| emitter.due_by(scene.time_at(step + 1)) > 0);
    let mut offered = ParticleColumns::default();
    (opens..opens + 8).for_each(|step| offered.extend(emitter.candidates(step).rows()));
    telling_among(offered.rows(), offered.len())
}

fn telling_among(all: impl Iterator<Item = Particle> + Clone, count: usize) -> Vec<Particle> {
    let mut seeds: Vec<Particle> = all.clone().step_by(count.div_ceil(TRACES_PER_GROUP).max(1)).collect();
    let diagonals = BoundingSphere::corners(Bounds::around(DVec3::ZERO, DVec3::ONE)).map(|corner| corner.center);
    for direction in diagonals.chain(DVec3::AXES).chain(DVec3::AXES.map(|axis| -axis)) {
        let reach = |seed: &Particle| seed.position.dot(direction) + seed.radius;
        seeds.extend(all.clone().max_by(|a, b| reach(a).total_cmp(&reach(b))));
    }
    seeds
}

/// Bisects for the step from which something holds.
fn first_step_with(holds: impl Fn(u64) -> bool) -> u64 {
    (0..40).rev().fold(0, |step, bit| if holds(step + (1 << bit) - 1) { step } else { step + (1 << bit) })
}

impl<'a> Tracer<'a> {
    fn new(scene: &'a PreparedScene, seeds: &[Vec<Particle>]) -> Self {
        let particles = seeds.iter().flatten().map(|seed| Bounds::around(seed.position, DVec3::splat(seed.radius)));
        let objects = scene.objects.iter().map(|object| (object, object.shape.bounds(object.start)));
        let supports =
            objects.clone().filter(|(object, _)| object.role == Role::Solid && !scene.bodies[object.body].is_dynamic());
        Self {
            scene,
            up: scene.dimensions.count() - 1,
            supports: supports.map(|(_, bounds)| bounds).collect(),
            start: particles.chain(objects.map(|(_, bounds)| bounds)).fold(Bounds::EMPTY, Bounds::union),
        }
    }

    fn duration(&self) -> f64 {
        self.scene.time_at(self.scene.steps)
    }

    /// The terrain, else the bottom of the domain, else the lowest solid in line: the top of a slab, or any other's foot.
    fn ground_under(&self, point: DVec3) -> Option<f64> {
        let terrain = self.scene.terrain.as_ref().and_then(|terrain| terrain.heightmap.height_under(point));
        terrain.or(self.scene.domain.as_ref().map(|domain| domain.bounds.min[self.up])).or_else(|| {
            let is_in_line = |bounds: &&Bounds| {
                (0..self.up).all(|axis| (bounds.min[axis]..=bounds.max[axis]).contains(&point[axis]))
            };
            let level = |bounds: &Bounds| if is_slab(*bounds, self.scene.dimensions) { bounds.max } else { bounds.min };
            self.supports.iter().filter(is_in_line).map(|bounds| level(bounds)[self.up]).reduce(f64::min)
        })
    }

    fn confine(&self, point: DVec3) -> DVec3 {
        self.scene.domain.as_ref().map_or(point, |domain| point.clamp(domain.bounds.min, domain.bounds.max))
    }

    /// Adds the way of one ball to `forecast`, and returns its end.
    fn trace(&self, forecast: &mut Forecast, start: BoundingSphere, mut velocity: DVec3, friction: f64) -> DVec3 {
        let (gravity, mut point) = (self.scene.gravity, start.center);
        let fall = -gravity[self.up];
        forecast.top_speed = forecast.top_speed.max(velocity.length());
        if fall <= 0.0 {
            let time = self.duration();
            let end = self.confine(point + velocity * time + 0.5 * gravity * time * time);
            forecast.spheres.push(BoundingSphere { center: end, ..start });
            return end;
        }
        let drop = self.ground_under(point).map_or(0.0, |ground| point[self.up] - ground);
        let scale = self.start.size().length().max(drop) + velocity.length_squared() / fall;
        let dt = (scale / fall).sqrt() / 16.0;
        // With nothing to land on, the picture shows the start of the fall.
        let mut abyss = self.start.min[self.up] - 0.5 * self.start.size().length();
        for _ in 0..MAX_TRACE_STEPS {
            velocity += gravity * dt;
            let free = point + velocity * dt;
            let (next, ground) = (self.confine(free), self.ground_under(self.confine(free)));
            let mut reached = next;
            if let Some(ground) = ground {
                abyss = ground;
                reached[self.up] = next[self.up].max(ground);
            }
            let lands = ground.is_some_and(|ground| free[self.up] <= ground);
            if next != free || lands {
                // The ground pushes along its normal, so a slope turns some of the fall into a slide.
                let normal = if lands { self.normal_at(reached, scale * 0.02) } else { DVec3::ZERO };
                let push = (-velocity.dot(normal)).max(0.0);
                velocity = DVec3::select(next.cmpeq(free), velocity + push * normal, DVec3::ZERO);
                velocity -= velocity.clamp_length_max(friction * push);
            }
            point = reached;
            forecast.spheres.push(BoundingSphere { center: point, ..start });
            forecast.top_speed = forecast.top_speed.max(velocity.length());
            if velocity == DVec3::ZERO || point[self.up] < abyss || self.has_left(free) {
                break;
            }
        }
        point
    }

    fn has_left(&self, point: DVec3) -> bool {
        self.scene.domain.as_ref().is_some_and(|domain| {
            (0..self.up).any(|axis| {
                let [low, high] = domain.sides[axis].map(|side| side != Side::Wall);
                (low && point[axis] < domain.bounds.min[axis]) || (high && point[axis] > domain.bounds.max[axis])
            })
        })
    }

    fn normal_at(&self, point: DVec3, reach: f64) -> DVec3 {
        let mut normal = DVec3::AXES[self.up];
        let Some(terrain) = &self.scene.terrain else { return normal };
        for axis in 0..self.up {
            let height = |sign: f64| terrain.heightmap.height_under(point + sign * reach * DVec3::AXES[axis]);
            normal[axis] =
                height(-1.0).zip(height(1.0)).map_or(0.0, |(before, after)| (before - after) / (2.0 * reach));
        }
        normal.normalize()
    }

    /// Points on the foot of a heap of `count` grains.
    fn heap_rim(&self, middle: DVec3, count: f64, grain: f64) -> impl Iterator<Item = DVec3> {
        let is_flat = self.scene.dimensions == Dimensions::Two;
        let reach = match is_flat {
            true => grain * (count * PI / (0.8 * HEAP_SLOPE)).sqrt(),
            false => grain * libm::cbrt(count * 4.0 / (0.6 * HEAP_SLOPE)),
        };
        (0..8).filter_map(move |eighth| {
            let (sin, cos) = libm::sincos(TAU * f64::from(eighth) / 8.0);
            let outward = DVec2::new(cos, if is_flat { 0.0 } else { sin });
            let mut point = self.confine(middle + reach * outward.extend(0.0) + DVec3::AXES[self.up] * grain);
            point[self.up] = self.ground_under(point)?;
            Some(point)
        })
    }
}
