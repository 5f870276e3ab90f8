//! The substep and the boundary stage, against a plain f64 velocity Verlet written from docs/physics.md.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::DVec3;
use serde_json::{Value, json};

use super::support::{run, start_both_ways};
use crate::material::{ContactModel, MaterialId};
use crate::prepare::PreparedScene;
use crate::scene::Scene;
use crate::state::Particle;

/// One of the two things in a contact. The floor has an infinite mass and radius.
#[derive(Clone, Copy)]
struct Ball {
    material: MaterialId,
    mass: f64,
    radius: f64,
    velocity: DVec3,
    spin: DVec3,
}

const FLOOR: Ball = Ball {
    material: MaterialId::DEFAULT,
    mass: f64::INFINITY,
    radius: f64::INFINITY,
    velocity: DVec3::ZERO,
    spin: DVec3::ZERO,
};

struct Touch {
    /// None for the floor.
    other_id: Option<u32>,
    other: Ball,
    normal: DVec3,
    overlap: f64,
}

/// Each is a stretch times the root of its stiffness.
#[derive(Clone, Copy, Default)]
struct History {
    sliding: DVec3,
    rolling: DVec3,
}

/// What a spring and a dashpot give within a limit. The spring gives way to it.
fn limited(spring: &mut DVec3, stiffness: f64, drag: DVec3, limit: f64) -> DVec3 {
    let total = *spring * stiffness.sqrt() + drag;
    let share = if total.length() > limit { limit / total.length() } else { 1.0 };
    *spring *= share;
    -total * share
}

/// The force and the torque on `ball`.
fn contact(scene: &Scene, dt: f64, ball: Ball, touch: &Touch, history: &mut History) -> (DVec3, DVec3) {
    let &Touch { other, normal, overlap, .. } = touch;
    let surface = scene.materials.surface(ball.material, other.material);
    let youngs = scene.materials.effective_youngs_modulus(ball.material, other.material);
    let mass = 1.0 / (1.0 / ball.mass + 1.0 / other.mass);
    let radius = 1.0 / (1.0 / ball.radius + 1.0 / other.radius);
    let width = (radius * overlap).sqrt();
    let (elastic, kn, kt, damping_factor) = match scene.contact.model {
        ContactModel::Hertz => {
            let shear = scene.materials.effective_shear_modulus(ball.material, other.material);
            (4.0 / 3.0 * youngs * width * overlap, 2.0 * youngs * width, 8.0 * shear * width, (5.0f64 / 6.0).sqrt())
        }
        ContactModel::Linear { stiffness } => (stiffness * overlap, stiffness, 2.0 / 7.0 * stiffness, 1.0),
    };
    let damping = |stiffness: f64| 2.0 * damping_factor * surface.damping_ratio() * (stiffness * mass).sqrt();
    let arm = |ball: Ball| if ball.radius.is_finite() { ball.radius - overlap / 2.0 } else { 0.0 };
    let velocity = ball.velocity - other.velocity - (ball.spin * arm(ball) + other.spin * arm(other)).cross(normal);

    let opening = velocity.dot(normal);
    let at_an_end = scene.contact.model != ContactModel::Hertz && overlap < opening.abs() * dt;
    let damped = if at_an_end { (overlap / dt + opening.abs() / 2.0).copysign(opening) } else { opening };
    let push = elastic - damping(kn) * (1.0 - damping(kn) * dt / (4.0 * mass)) * damped;
    let load = push.max(0.0);

    let slip = velocity - normal * opening;
    history.sliding = history.sliding.reject_from_normalized(normal) + slip * kt.sqrt() * dt;
    let friction = limited(&mut history.sliding, kt, slip * damping(kt), surface.friction * load);

    let roll = ball.spin - other.spin;
    let lever = surface.rolling_friction * radius;
    let kr = 2.25 * kn * lever * lever;
    history.rolling += roll * kr.sqrt() * dt;
    let rolling_torque = limited(&mut history.rolling, kr, roll * 0.71 * radius * (kr * mass).sqrt(), lever * load);

    let area = PI * libm::pow(0.75 * elastic * radius / youngs, 2.0 / 3.0);
    let force = normal * (push - surface.cohesion * area) + friction;
    (force, friction.cross(normal) * arm(ball) + rolling_torque)
}

fn ball_of(scene: &PreparedScene, particle: &Particle) -> Ball {
    let material = scene.groups[particle.group].material;
    let mass = scene.materials[material].particle_mass(particle.radius);
    Ball { material, mass, radius: particle.radius, velocity: particle.velocity, spin: particle.spin }
}

/// What a particle touches among the others and a floor at 0.
fn touches(scene: &PreparedScene, particle: &Particle, all: &[Particle]) -> Vec<Touch> {
    let mut touches = Vec::new();
    for other in all.iter().filter(|other| other.id != particle.id) {
        let offset = particle.position - other.position;
        let overlap = particle.radius + other.radius - offset.length();
        touches.push(Touch {
            other_id: Some(other.id),
            other: ball_of(scene, other),
            normal: offset.normalize(),
            overlap,
        });
    }
    let up = scene.dimensions.up();
    touches.push(Touch {
        other_id: None,
        other: FLOOR,
        normal: up,
        overlap: particle.radius - particle.position.dot(up),
    });
    touches.retain(|touch| touch.overlap > 0.0);
    touches
}

fn simulate(scene: &PreparedScene, mut particles: Vec<Particle>, substeps: u32) -> Vec<Particle> {
    let dt = scene.dt / f64::from(scene.stepping.substeps);
    let mut histories: BTreeMap<(u32, Option<u32>), History> = BTreeMap::new();
    for substep in 0..=substeps {
        let before = particles.clone();
        let old_histories = std::mem::take(&mut histories);
        let kick = if substep == 0 || substep == substeps { dt / 2.0 } else { dt };
        for (particle, old) in particles.iter_mut().zip(&before) {
            let ball = ball_of(scene, old);
            let inertia = 0.4 * ball.mass * ball.radius * ball.radius;
            for touch in touches(scene, old, &before) {
                let pair = (old.id, touch.other_id);
                let mut history = old_histories.get(&pair).copied().unwrap_or_default();
                let (force, torque) = contact(scene, dt, ball, &touch, &mut history);
                histories.insert(pair, history);
                particle.velocity += force * kick / ball.mass;
                particle.spin += torque * kick / inertia;
            }
            particle.velocity += scene.gravity * kick;
            if substep < substeps {
                particle.position += particle.velocity * dt;
            }
        }
    }
    particles
}

fn assert_matches_reference(dimensions: usize, contact: Value, material: Value) {
    let min = if dimensions == 2 { json!([-9, 0]) } else { json!([-9, -9, 0]) };
    let falling = if dimensions == 2 { json!([0.2, -0.5]) } else { json!([0.2, 0, -0.5]) };
    let fill = json!({"min": vec![0.0; dimensions], "max": vec![0.5; dimensions]});
    let group = |name: &str, radius: f64| {
        json!({
            "name": name, "material": name, "radius": radius, "volume_fraction": 0.2, "fill": fill,
            "velocity": falling, "velocity_spread": 0.4,
        })
    };
    let scene = json!({
        "dimensions": dimensions, "dt": 0.01, "substeps": 50, "contact": contact,
        "domain": {"min": min, "max": vec![9.0; dimensions]},
        "materials": {
            "default": material,
            "heavy": {"density": 5000, "friction": 0.2},
            "soft": {"youngs_modulus": 4e5, "restitution": 0.7},
        },
        "particles": [group("heavy", 0.07), group("soft", 0.05)],
    });
    for mut particles in start_both_ways(scene) {
        let first = run(&mut particles, 0).particles.rows().collect();
        let last = run(&mut particles, 6);
        let wanted = simulate(&particles.pipeline.setup.scene, first, 300);
        assert!(last.contacts.particle_particle > 0 && wanted.iter().any(|particle| particle.spin.length() > 1.0));
        for (got, wanted) in last.particles.rows().zip(wanted) {
            let near = got.position.distance(wanted.position) < 1e-5 && got.velocity.distance(wanted.velocity) < 1e-3;
            assert!(near && got.spin.distance(wanted.spin) < 0.03, "{got:?}\nshould be\n{wanted:?}");
        }
    }
}

#[test]
fn hertz_in_3d() {
    assert_matches_reference(3, json!({}), json!({"youngs_modulus": 1e6}));
}

#[test]
fn hertz_with_rolling_and_cohesion_in_2d() {
    assert_matches_reference(2, json!({}), json!({"youngs_modulus": 1e6, "rolling_friction": 0.2, "cohesion": 2e4}));
}

#[test]
fn linear_with_rolling_and_cohesion_in_3d() {
    let material = json!({"youngs_modulus": 1e6, "rolling_friction": 0.2, "cohesion": 2e4});
    assert_matches_reference(3, json!({"model": "linear", "stiffness": 3e4}), material);
}
