//! The speeds and loads that a scene implies. Nothing here depends on how long it runs.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::geometry::Bounds;
use crate::placement::{PlacedParticles, PlacedScene};
use crate::scene::{Body, Field, FieldKind, Motion, Object, Role, Side};
use crate::state::{GroupId, Particle};

pub struct Demands {
    /// The highest speed at which a particle is likely to meet anything.
    pub speed: f64,
    /// The same without the bodies that cannot strike a particle, such as sensors. It sets how deep overlaps get.
    pub impact_speed: f64,
    /// Of gravity and the fields together.
    pub acceleration: f64,
    /// The deepest that a bed can be.
    pub depth: f64,
}

/// What one force field can do to a particle.
struct FieldEffect {
    acceleration: f64,
    /// The distance over which that acceleration can speed a particle up.
    run: f64,
    /// The speed that a wind can add.
    wind_speed: f64,
}

impl Demands {
    pub fn of(scene: &PlacedScene, particles: &PlacedParticles) -> Self {
        let starts = starts(scene, particles);
        let stops = stops(scene, particles);
        let fall = longest_fall(starts, stops, scene.gravity);
        let width = if starts.is_empty() { 0.0 } else { starts.union(stops).size().length() };
        // A particle can leave a solid at twice the solid's speed.
        let struck = scene.bodies.iter().map(|body| 2.0 * body.top_speed).fold(0.0, f64::max);
        let strikers = solids(scene).filter(|object| object.meets_particles);
        let struck_by_solids = strikers.map(|object| 2.0 * scene.bodies[object.body].top_speed).fold(0.0, f64::max);

        let belts = scene.objects.iter().map(|object| object.surface_velocity.length()).fold(0.0, f64::max);

        let mut speed = starting_speed(scene, particles) + struck + belts;
        let mut acceleration = scene.gravity.length();
        let mut depth = fall;
        // The work that gravity and the fields can do on each kilogram.
        let mut work = acceleration * fall;
        for field in &scene.fields {
            // A field that fades linearly does the work of its full strength over half of its radius.
            let reach = field.radius.map_or(width, |radius| 0.5 * radius);
            let effect = FieldEffect::of(field, reach);
            let field_work = effect.acceleration * effect.run;
            work += field_work;
            acceleration += effect.acceleration;
            depth = depth.max(reach.min(width));
            speed += effect.wind_speed;
            if let Some(path) = &field.path {
                // A moving field drags particles along, but only as fast as it can hold on to them.
                speed += path.top_speed(0.0).min(2.0 * field_work.sqrt());
            }
        }
        // The work adds to the kinetic energy: v² / 2 = v₀² / 2 + work.
        let after_work = |speed: f64| (speed * speed + 2.0 * work).sqrt();
        Self {
            speed: after_work(speed),
            impact_speed: after_work(speed - (struck - struck_by_solids)),
            acceleration,
            depth,
        }
    }
}

impl FieldEffect {
    fn of(field: &Field, reach: f64) -> Self {
        match field.kind {
            FieldKind::Attract { strength } => Self { acceleration: strength.abs(), run: reach, wind_speed: 0.0 },
            // A particle is taken to leave a swirl within half a turn.
            FieldKind::Swirl { strength, .. } => {
                Self { acceleration: strength.abs(), run: 0.5 * TAU * reach, wind_speed: 0.0 }
            }
            FieldKind::Wind { rate, velocity } => {
                Self { acceleration: rate * velocity.length(), run: 0.0, wind_speed: velocity.length() }
            }
        }
    }
}

/// The distance along gravity between the corners of the two boxes that are furthest apart.
fn longest_fall(starts: Bounds, stops: Bounds, gravity: DVec3) -> f64 {
    if starts.is_empty() {
        return 0.0;
    }
    let down = gravity.normalize_or_zero();
    let falls_to_max = down.cmpgt(DVec3::ZERO);
    let top = DVec3::select(falls_to_max, starts.min, starts.max);
    let bottom = DVec3::select(falls_to_max, stops.max.max(starts.max), stops.min.min(starts.min));
    (bottom - top).dot(down)
}

/// The highest speed of any new particle's surface.
fn starting_speed(scene: &PlacedScene, particles: &PlacedParticles) -> f64 {
    let reach = |grain: &Particle| grain.radius * scene.groups[grain.group].reach_in_radii();
    let placed = particles.columns.rows().map(|it| it.velocity.length() + it.spin.length() * reach(&it));
    let emitted = particles.emitters.iter().map(|emitter| emitter.top_speed());
    placed.chain(emitted).fold(0.0, f64::max)
}

/// Holds the centre of each of a group's particles as it appears.
fn centers(group: GroupId, particles: &PlacedParticles) -> Bounds {
    let placed = Bounds::of_points(particles.positions_of(group).iter().copied());
    particles.emitter_of(group).map_or(placed, |emitter| placed.union(emitter.bounds()))
}

fn reach_of(body: &Body) -> Bounds {
    match &body.motion {
        Motion::Path(path) => path.bounds().grown(body.reach),
        _ => Bounds::around(body.start.position, DVec3::splat(body.reach)),
    }
}

fn solids(scene: &PlacedScene) -> impl Iterator<Item = &Object> {
    scene.objects.iter().filter(|object| object.role == Role::Solid)
}

/// Holds every place that a fall can start from. A solid on a path can lift particles.
fn starts(scene: &PlacedScene, particles: &PlacedParticles) -> Bounds {
    let moving_groups = scene.groups_with_ids().filter(|(_, group)| !group.fixed);
    let of_particles = moving_groups.map(|(id, _)| centers(id, particles));
    let moving_solids = solids(scene).filter(|object| !scene.is_fixed(object));
    let of_solids = moving_solids.map(|object| reach_of(&scene.bodies[object.body]));
    of_particles.chain(of_solids).fold(Bounds::EMPTY, Bounds::union)
}

/// Holds everything that a fall can end on.
fn stops(scene: &PlacedScene, particles: &PlacedParticles) -> Bounds {
    let fixed_groups = scene.groups_with_ids().filter(|(_, group)| group.fixed);
    let of_particles = fixed_groups.map(|(id, _)| centers(id, particles));
    let of_solids = solids(scene).map(|object| object.shape.bounds(object.start));
    let of_ground = scene.terrain.as_ref().map(|terrain| terrain.heightmap.bounds());
    let mut stops = of_particles.chain(of_solids).chain(of_ground).fold(Bounds::EMPTY, Bounds::union);
    if let Some(domain) = &scene.domain {
        let Bounds { min, max } = domain.bounds;
        for (axis, [low, high]) in domain.sides.into_iter().enumerate() {
            stops.min[axis] = if low == Side::Open { stops.min[axis].max(min[axis]) } else { min[axis] };
            stops.max[axis] = if high == Side::Open { stops.max[axis].min(max[axis]) } else { max[axis] };
        }
    }
    stops
}
