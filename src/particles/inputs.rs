//! What the host hands to the device for one step.

use glam::DVec3;

use super::Setup;
use super::met_objects::ObjectKinematics;
use super::shaders::{Emission, Field, Offer};
use super::snapshot::Grain;
use crate::geometry::Bounds;
use crate::placement::Emitter;
use crate::scene::{FieldKind, Motion, Role};
use crate::state::{Particle, ParticleColumns};

/// Kept until the step is known to have finished, since a halt replays it.
pub struct StepInput {
    /// How many steps came before.
    pub step: u64,
    pub first_clock: u64,
    pub kinematics: ObjectKinematics,
    /// See [`super::met_objects::MetObjects::pack`].
    pub slack: f64,
    pub emissions: Vec<(Emission, Vec<Offer>)>,
    pub measures_loads: bool,
}

/// The fields during the step that starts at `step`. One is on for a whole step if it is on halfway through.
pub fn fields(setup: &Setup, step: u64) -> Vec<Field> {
    let (start, dt) = (setup.scene.time_at(step), setup.scene.dt);
    let pack = |field: &crate::scene::Field| {
        let middle = field.center_at(start + 0.5 * dt);
        let velocity =
            middle.zip(field.center_at(start)).map_or(DVec3::ZERO, |(middle, first)| (middle - first) * 2.0 / dt);
        let center = setup.space.place(middle.unwrap_or_default() - 0.5 * dt * velocity);
        let (kind, strength, vector) = match field.kind {
            FieldKind::Attract { strength } => (1.0, strength, DVec3::ZERO),
            FieldKind::Swirl { strength, axis } => (2.0, strength, axis),
            FieldKind::Wind { rate, velocity } => (3.0, rate, velocity),
        };
        Field {
            coarse: center.coarse.into(),
            kind: if middle.is_some() { kind } else { 0.0 },
            fine: center.fine.into(),
            inverse_radius: field.radius.map_or(0.0, f64::recip) as f32,
            center_velocity: velocity.as_vec3().into(),
            strength: strength as f32,
            vector: vector.as_vec3().into(),
            unused: 0.0,
        }
    };
    setup.scene.fields.iter().map(pack).collect()
}

/// The places that each emitter offers at the start of a step. `emitted` may lag behind the device.
pub fn emissions(
    setup: &Setup,
    step: u64,
    kinematics: &ObjectKinematics,
    emitted: impl Fn(usize) -> u32,
) -> Vec<(Emission, Vec<Offer>)> {
    let offer = |emitter: &Emitter| {
        let due = emitter.due_by(setup.scene.time_at(step + 1)).min(u32::MAX.into()) as u32;
        if !emitter.is_open(step) || due <= emitted(emitter.group.index()) {
            return None;
        }
        let candidates = clear_of_bodies(setup, kinematics, emitter, emitter.candidates(step));
        let bounds = setup.space.relative(Bounds::of_points(candidates.position.iter().copied()));
        let emission = Emission {
            center: bounds.center().as_vec3().into(),
            group: emitter.group.into(),
            half_size: (0.5 * bounds.size() + 1e-6 * bounds.min.abs().max(bounds.max.abs())).as_vec3().into(),
            clearance: emitter.clearance() as f32,
            offer_count: candidates.len() as u32,
            due,
            history_columns: u32::from(setup.features.has_boundaries()),
            unused: 0,
        };
        let offers: Vec<Offer> = candidates.rows().map(|candidate| pack_offer(setup, &candidate)).collect();
        (!offers.is_empty()).then_some((emission, offers))
    };
    setup.scene.particles.emitters.iter().filter_map(offer).collect()
}

/// The emitter itself keeps clear of everything whose place is known in advance.
fn clear_of_bodies(
    setup: &Setup,
    kinematics: &ObjectKinematics,
    emitter: &Emitter,
    mut candidates: ParticleColumns,
) -> ParticleColumns {
    let region = emitter.bounds().grown(emitter.clearance());
    for &index in &setup.met.solids {
        let (object, state) = (&setup.scene.objects[index], &kinematics.objects[index]);
        let is_dynamic = matches!(setup.scene.bodies[object.body].motion, Motion::Dynamic { .. });
        if is_dynamic && state.present && object.role == Role::Solid && object.shape.bounds(state.pose).overlaps(region)
        {
            let distance = |candidate: &Particle| object.shape.signed_distance(state.pose.to_local(candidate.position));
            candidates = candidates.rows().filter(|candidate| distance(candidate) >= emitter.clearance()).collect();
        }
    }
    candidates
}

fn pack_offer(setup: &Setup, candidate: &Particle) -> Offer {
    let grain = Grain::new(setup, candidate);
    Offer {
        position: grain.position.within.into(),
        radius: grain.radius,
        tile: grain.position.tile.into(),
        blocked: 0,
        velocity: grain.velocity.into(),
        inverse_mass: grain.inverse_mass,
        spin: grain.spin.into(),
        material: setup.scene.groups[candidate.group].material.into(),
    }
}
