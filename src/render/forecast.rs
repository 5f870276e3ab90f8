//! A rough guess, from the scene alone, of where things will go. It lets a camera stand still for a whole run.

use glam::DVec3;

use super::bounding_sphere::BoundingSphere;
use super::tracer::{Route, Tracer};
use crate::geometry::{Bounds, Pose};
use crate::prepare::PreparedScene;
use crate::scene::{Body, Motion};
use crate::state::{GroupId, Particle, ParticleColumns};

const TRACES_PER_GROUP: usize = 48;
pub const MAX_TRACED_BODIES: usize = 200;
const PATH_SAMPLES: u32 = 48;
/// These are well below real friction, since things roll.
const PARTICLE_FRICTION: f64 = 0.25;
const BODY_FRICTION: f64 = 0.15;
/// A particle's late place lies this share of the way from its start to its end.
const LATE_SHARE: f64 = 0.8;
/// Emitters that share a region take turns, so the particles that one offers are gathered over this many steps.
const EMITTER_STEPS: u64 = 8;
/// The step at which an emitter opens has at most this many bits.
const STEP_BITS: u32 = 40;

#[derive(Debug, Default)]
pub struct Forecast {
    /// Where particles and moving objects will be.
    pub spheres: Vec<BoundingSphere>,
    /// Some places where particles will be, early and late.
    pub particle_places: Vec<DVec3>,
    pub top_speed: f64,
}

impl Forecast {
    pub fn of(scene: &PreparedScene) -> Self {
        let chosen: Vec<Vec<Particle>> =
            scene.groups_with_ids().map(|(group, _)| representatives(scene, group)).collect();
        let tracer = Tracer::new(scene, chosen.iter().flatten().map(sphere_of));
        let mut forecast = Self::default();
        for ((group, _), chosen) in scene.groups_with_ids().zip(&chosen) {
            forecast.add_group(scene, &tracer, group, chosen);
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
                    for sample in 0..=PATH_SAMPLES {
                        add(path.pose_at(tracer.duration() * share(sample)));
                    }
                    forecast.spheres.extend(BoundingSphere::corners(path.bounds()));
                    forecast.top_speed = forecast.top_speed.max(body.top_speed);
                }
            }
        }
        forecast
    }

    fn add_group(&mut self, scene: &PreparedScene, tracer: &Tracer, id: GroupId, chosen: &[Particle]) {
        let group = &scene.groups[id];
        self.spheres.extend(chosen.iter().map(sphere_of));
        if group.fixed || chosen.is_empty() {
            return;
        }
        let mut mean_end = DVec3::ZERO;
        for particle in chosen {
            let route = tracer.trace(particle.position, particle.velocity, PARTICLE_FRICTION);
            self.add_route(&route, particle.radius);
            self.particle_places.extend([particle.position, particle.position.lerp(route.end(), LATE_SHARE)]);
            mean_end += route.end() / chosen.len() as f64;
        }
        let count = scene.particles.count_of(id) as u64 + scene.due_from(group);
        if count > 1 && tracer.ground_under(mean_end).is_some() {
            let (smallest, largest) = group.radius_range;
            let radius = 0.5 * (smallest + largest);
            self.spheres.extend(tracer.heap_rim(mean_end, count as f64, radius).map(BoundingSphere::at));
        }
    }

    fn add_route(&mut self, route: &Route, radius: f64) {
        self.spheres.extend(route.points.iter().map(|&center| BoundingSphere { center, radius }));
        self.top_speed = self.top_speed.max(route.top_speed);
    }

    fn add_body(&mut self, tracer: &Tracer, body: &Body) {
        let Motion::Dynamic { velocity, .. } = body.motion else { return };
        let start = BoundingSphere { center: body.start.to_world(body.center), radius: body.reach };
        let route = tracer.trace(start.center, velocity, BODY_FRICTION);
        self.add_route(&route, start.radius);
        let driven = DVec3::from(body.axes.velocity.map(Option::unwrap_or_default));
        self.spheres.push(BoundingSphere { center: tracer.confine(route.end() + driven * tracer.duration()), ..start });
    }
}

pub fn sphere_of(particle: &Particle) -> BoundingSphere {
    BoundingSphere { center: particle.position, radius: particle.radius }
}

/// The few particles that stand for a group: an even spread, and the outermost along each axis and diagonal.
pub fn representatives(scene: &PreparedScene, group: GroupId) -> Vec<Particle> {
    let Some(emitter) = scene.particles.emitter_of(group) else {
        return representatives_among(scene.particles.rows_of(group), scene.particles.count_of(group));
    };
    let opens = first_step_with(|step| emitter.due_by(scene.time_at(step + 1)) > 0);
    let mut offered = ParticleColumns::default();
    for step in opens..opens + EMITTER_STEPS {
        offered.extend(emitter.candidates(step).rows());
    }
    representatives_among(offered.rows(), offered.len())
}

fn representatives_among(all: impl Iterator<Item = Particle> + Clone, count: usize) -> Vec<Particle> {
    let mut chosen: Vec<Particle> = all.clone().step_by(count.div_ceil(TRACES_PER_GROUP).max(1)).collect();
    let diagonals = BoundingSphere::corners(Bounds::around(DVec3::ZERO, DVec3::ONE)).map(|corner| corner.center);
    for direction in diagonals.chain(DVec3::AXES).chain(DVec3::AXES.map(|axis| -axis)) {
        let reach = |particle: &Particle| particle.position.dot(direction) + particle.radius;
        chosen.extend(all.clone().max_by(|a, b| reach(a).total_cmp(&reach(b))));
    }
    chosen
}

/// Finds the first step from which something holds by bisection, which sets the bits of its number from the highest
/// down.
fn first_step_with(holds: impl Fn(u64) -> bool) -> u64 {
    let mut step = 0;
    for bit in (0..STEP_BITS).rev() {
        let later = step + (1 << bit);
        if !holds(later - 1) {
            step = later;
        }
    }
    step
}
