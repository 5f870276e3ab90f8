//! The speeds and loads that a scene implies. Nothing here depends on how long it runs.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::geometry::Bounds;
use crate::scene::{Body, FieldKind, Group, Motion, Role, Scene, Side};

pub struct Demands {
    /// The highest speed at which a particle is likely to meet anything.
    pub speed: f64,
    /// Of gravity and the fields together.
    pub acceleration: f64,
    /// The deepest that a bed can be.
    pub depth: f64,
}

impl Demands {
    pub fn of(scene: &Scene) -> Self {
        let (sources, stops) = (sources(scene), stops(scene));
        let down = scene.gravity.normalize_or_zero();
        // The corners of two boxes that are furthest apart along gravity.
        let top = DVec3::select(down.cmpgt(DVec3::ZERO), sources.min, sources.max);
        let bottom = DVec3::select(down.cmpgt(DVec3::ZERO), stops.max.max(sources.max), stops.min.min(sources.min));
        let (drop, width) = match sources.is_empty() {
            true => (0.0, 0.0),
            false => ((bottom - top).dot(down), sources.union(stops).size().length()),
        };
        let starting = scene.groups.iter().map(starting_speed).fold(0.0, f64::max);
        // A particle can leave a solid at twice the solid's speed.
        let struck = scene.bodies.iter().map(|body| 2.0 * body.top_speed).fold(0.0, f64::max);
        let mut demands = Self { speed: starting + struck, acceleration: scene.gravity.length(), depth: drop };
        let mut energy = demands.acceleration * drop;
        for field in &scene.fields {
            let reach = field.radius.map_or(width, |radius| 0.5 * radius);
            let (acceleration, run) = match field.kind {
                FieldKind::Attract { strength } => (strength.abs(), reach),
                FieldKind::Swirl { strength, .. } => (strength.abs(), 0.5 * TAU * reach),
                FieldKind::Wind { rate, velocity } => {
                    demands.speed += velocity.length();
                    (rate * velocity.length(), 0.0)
                }
            };
            energy += acceleration * run;
            demands.acceleration += acceleration;
            demands.depth = demands.depth.max(reach.min(width));
            demands.speed +=
                field.path.as_ref().map_or(0.0, |path| path.top_speed(0.0).min(2.0 * (acceleration * run).sqrt()));
        }
        demands.speed = (demands.speed * demands.speed + 2.0 * energy).sqrt();
        demands
    }
}

fn starting_speed(group: &Group) -> f64 {
    let placed = group.placed.iter().map(|seed| seed.velocity.length() + seed.spin.length() * seed.radius);
    placed.chain(group.emitter.as_ref().map(|emitter| emitter.top_speed())).fold(0.0, f64::max)
}

fn centers(group: &Group) -> Bounds {
    let placed = Bounds::of_points(group.placed.iter().map(|seed| seed.position));
    group.emitter.as_ref().map_or(placed, |emitter| placed.union(emitter.bounds()))
}

fn reach_of(body: &Body) -> Bounds {
    match &body.motion {
        Motion::Path(path) => path.bounds().grown(body.reach),
        _ => Bounds::around(body.start.position, DVec3::splat(body.reach)),
    }
}

/// Holds every place that a fall can start from. A solid on a path can lift particles.
fn sources(scene: &Scene) -> Bounds {
    let particles = scene.groups.iter().filter(|group| !group.fixed).map(centers);
    let solids =
        scene.objects.iter().filter(|object| object.role == Role::Solid).map(|object| &scene.bodies[object.body]);
    let moving = solids.filter(|body| body.motion != Motion::Fixed).map(reach_of);
    particles.chain(moving).fold(Bounds::EMPTY, Bounds::union)
}

/// Holds everything that a fall can end on.
fn stops(scene: &Scene) -> Bounds {
    let particles = scene.groups.iter().filter(|group| group.fixed).map(centers);
    let solids = scene.objects.iter().filter(|object| object.role == Role::Solid);
    let ground = scene.terrain.as_ref().map(|terrain| terrain.heightmap.bounds());
    let all = particles.chain(solids.map(|object| object.shape.bounds(object.start))).chain(ground);
    let mut stops = all.fold(Bounds::EMPTY, Bounds::union);
    if let Some(domain) = &scene.domain {
        for (axis, [low, high]) in domain.sides.into_iter().enumerate() {
            let (min, max) = (domain.bounds.min[axis], domain.bounds.max[axis]);
            stops.min[axis] = if low == Side::Open { stops.min[axis].max(min) } else { min };
            stops.max[axis] = if high == Side::Open { stops.max[axis].min(max) } else { max };
        }
    }
    stops
}
