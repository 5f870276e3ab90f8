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

/// One side of a contact. The floor has an infinite mass and radius.
#[derive(Clone, Copy)]
struct Side {
    material: MaterialId,
    mass: f64,
    radius: f64,
    velocity: DVec3,
    spin: DVec3,
}

/// The force and torque on `a`, and the springs that are left.
fn contact(
    scene: &Scene,
    dt: f64,
    a: Side,
    b: Side,
    normal: DVec3,
    overlap: f64,
    springs: [DVec3; 2],
) -> ([DVec3; 2], [DVec3; 2]) {
    let materials = &scene.materials;
    let (surface, youngs) =
        (materials.surface(a.material, b.material), materials.effective_youngs_modulus(a.material, b.material));
    let (mass, radius) = (1.0 / (1.0 / a.mass + 1.0 / b.mass), 1.0 / (1.0 / a.radius + 1.0 / b.radius));
    let width = (radius * overlap).sqrt();
    let (elastic, kn, kt, ratio) = match scene.contact.model {
        ContactModel::Hertz => {
            let shear = materials.effective_shear_modulus(a.material, b.material);
            (4.0 / 3.0 * youngs * width * overlap, 2.0 * youngs * width, 8.0 * shear * width, (5.0f64 / 6.0).sqrt())
        }
        ContactModel::Linear { stiffness } => (stiffness * overlap, stiffness, 2.0 / 7.0 * stiffness, 1.0),
    };
    let damping = |stiffness: f64| 2.0 * ratio * surface.damping_ratio() * (stiffness * mass).sqrt();
    let arm = |side: Side| if side.radius.is_finite() { side.radius - overlap / 2.0 } else { 0.0 };
    let velocity = a.velocity - b.velocity - (a.spin * arm(a) + b.spin * arm(b)).cross(normal);
    let opening = velocity.dot(normal);
    let at_an_end = scene.contact.model != ContactModel::Hertz && overlap < opening.abs() * dt;
    let damped = if at_an_end { (overlap / dt + opening.abs() / 2.0).copysign(opening) } else { opening };
    let push = elastic - damping(kn) * (1.0 - damping(kn) * dt / (4.0 * mass)) * damped;
    let limited = |spring: DVec3, stiffness: f64, drag: DVec3, limit: f64| {
        let total = spring * stiffness.sqrt() + drag;
        let share = if total.length() > limit { limit / total.length() } else { 1.0 };
        (-total * share, spring * share)
    };
    let (slip, roll, load) = (velocity - normal * opening, a.spin - b.spin, push.max(0.0));
    let stretched = springs[0].reject_from_normalized(normal) + slip * kt.sqrt() * dt;
    let (friction, sliding) = limited(stretched, kt, slip * damping(kt), surface.friction * load);
    let lever = surface.rolling_friction * radius;
    let kr = 2.25 * kn * lever * lever;
    let (torque, rolling) =
        limited(springs[1] + roll * kr.sqrt() * dt, kr, roll * 0.71 * radius * (kr * mass).sqrt(), lever * load);
    let area = PI * libm::pow(0.75 * elastic * radius / youngs, 2.0 / 3.0);
    (
        [normal * (push - surface.cohesion * area) + friction, friction.cross(normal) * arm(a) + torque],
        [sliding, rolling],
    )
}

/// Particles over a floor at 0.
fn simulate(scene: &PreparedScene, mut particles: Vec<Particle>, substeps: u32) -> Vec<Particle> {
    let (dt, up) = (scene.dt / f64::from(scene.stepping.substeps), scene.dimensions.up());
    let side = |particle: &Particle| {
        let material = scene.groups[particle.group].material;
        let mass = scene.materials[material].particle_mass(particle.radius);
        Side { material, mass, radius: particle.radius, velocity: particle.velocity, spin: particle.spin }
    };
    let floor = Side {
        material: MaterialId::DEFAULT,
        mass: f64::INFINITY,
        radius: f64::INFINITY,
        velocity: DVec3::ZERO,
        spin: DVec3::ZERO,
    };
    let mut springs = BTreeMap::new();
    for substep in 0..=substeps {
        let (before, old_springs) = (particles.clone(), std::mem::take(&mut springs));
        let kick = if substep == 0 || substep == substeps { dt / 2.0 } else { dt };
        for (particle, old) in particles.iter_mut().zip(&before) {
            let others = before.iter().filter(|other| other.id != old.id).map(|other| {
                let offset = old.position - other.position;
                (Some(other.id), side(other), offset.normalize(), old.radius + other.radius - offset.length())
            });
            for (id, other, normal, overlap) in
                others.chain([(None, floor, up, old.radius - old.position.dot(up))]).filter(|touch| touch.3 > 0.0)
            {
                let held = old_springs.get(&(old.id, id)).copied().unwrap_or_default();
                let ([force, torque], left) = contact(scene, dt, side(old), other, normal, overlap, held);
                springs.insert((old.id, id), left);
                particle.velocity += force * kick / side(old).mass;
                particle.spin += torque * kick / (0.4 * side(old).mass * old.radius * old.radius);
            }
            particle.velocity += scene.gravity * kick;
            particle.position += particle.velocity * if substep < substeps { dt } else { 0.0 };
        }
    }
    particles
}

fn assert_matches_reference(dimensions: usize, contact: Value, material: Value) {
    let (min, max) = (&[[-9.0, 0.0, 0.0], [-9.0, -9.0, 0.0]][dimensions - 2][..dimensions], &[9.0; 3][..dimensions]);
    let fill = json!({"min": &[0.0; 3][..dimensions], "max": &[0.5; 3][..dimensions]});
    let falling = [json!([0.2, -0.5]), json!([0.2, 0, -0.5])][dimensions - 2].clone();
    let group = |name: &str, radius: f64| {
        json!({
            "name": name, "material": name, "radius": radius, "volume_fraction": 0.2, "fill": fill, "velocity": falling, "velocity_spread": 0.4,
        })
    };
    let scene = json!({
        "dimensions": dimensions, "dt": 0.01, "substeps": 50, "domain": {"min": min, "max": max}, "contact": contact,
        "materials": {"default": material, "heavy": {"density": 5000, "friction": 0.2}, "soft": {"youngs_modulus": 4e5, "restitution": 0.7}},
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
