//! What the emitters offer the device at the start of a step.

use super::bodies::ObjectKinematics;
use super::conversion::to_device;
use super::interface::{NO_SHAPE, SceneSwitches, attitude, clump_part, clump_turning, head, motion, tile, turning};
use super::setup::Setup;
use super::structs::{Emission, GroupCounts, Offer};
use crate::geometry::Bounds;
use crate::placement::Emitter;
use crate::scene::{Motion, Role};
use crate::state::{Particle, ParticleColumns};

/// The relative rounding error of a coordinate as an f32.
const BOX_ROUNDING: f64 = 1e-6;

/// One emitter's work for one step.
pub struct EmitterOffers {
    pub emission: Emission,
    pub offers: Vec<Offer>,
    /// The most spheres that it can add.
    pub max_added: usize,
}

/// The work of each emitter that has any. The groups' counts may lag behind the device.
pub fn emitter_offers(
    setup: &Setup,
    step: u64,
    kinematics: &ObjectKinematics,
    groups: &[GroupCounts],
) -> Vec<EmitterOffers> {
    let mut all = Vec::new();
    for emitter in &setup.emitters {
        let due = setup.due_from(emitter.group, step + 1).min(u32::MAX.into()) as u32;
        let owed = due.saturating_sub(groups[emitter.group.index()].emitted);
        if owed == 0 || !emitter.is_open(step) {
            continue;
        }
        let candidates = clear_of_dynamic_bodies(setup, kinematics, emitter, emitter.candidates(step));
        let offers = pack_offers(setup, emitter, &candidates);
        if offers.is_empty() {
            continue;
        }
        let bounds = setup.space.relative(Bounds::of_points(candidates.position.iter().copied()));
        let rounding = BOX_ROUNDING * bounds.min.abs().max(bounds.max.abs());
        let emission = Emission {
            center: bounds.center().as_vec3().into(),
            group: emitter.group.into(),
            half_size: (0.5 * bounds.size() + rounding).as_vec3().into(),
            clearance: emitter.clearance() as f32,
            offer_count: offers.len() as u32,
            due,
            unused: [0; 2],
        };
        let max_added = offers.len().min(owed as usize) * setup.scene.groups[emitter.group].spheres_per_grain();
        all.push(EmitterOffers { emission, offers, max_added });
    }
    all
}

/// The emitter itself keeps clear of everything whose place is known in advance.
fn clear_of_dynamic_bodies(
    setup: &Setup,
    kinematics: &ObjectKinematics,
    emitter: &Emitter,
    mut candidates: ParticleColumns,
) -> ParticleColumns {
    let region = emitter.bounds().grown(emitter.clearance());
    for &index in &setup.met.solids {
        let object = &setup.scene.objects[index];
        let state = &kinematics.objects[index];
        let is_dynamic = matches!(setup.scene.bodies[object.body].motion, Motion::Dynamic { .. });
        let can_block = is_dynamic && state.present && object.role == Role::Solid;
        if can_block && object.shape.bounds(state.pose).overlaps(region) {
            let distance = |candidate: &Particle| object.shape.signed_distance(state.pose.to_local(candidate.position));
            candidates = candidates.rows().filter(|candidate| distance(candidate) >= emitter.clearance()).collect();
        }
    }
    candidates
}

fn pack_offers(setup: &Setup, emitter: &Emitter, candidates: &ParticleColumns) -> Vec<Offer> {
    let records = to_device(setup, candidates, 0..candidates.len());
    let SceneSwitches { has_clumps, has_attitudes, .. } = setup.features.switches;
    let offer = |i: u32| Offer {
        position: records.get(head::POSITION, i).into(),
        radius: records.get(head::RADIUS, i),
        tile: records.get(tile::INDEX, i).into(),
        blocked: 0,
        velocity: records.get(motion::VELOCITY, i).into(),
        inverse_mass: records.get(motion::INVERSE_MASS, i),
        spin: records.get(turning::SPIN, i).into(),
        material: setup.scene.groups[emitter.group].material.into(),
        attitude: if has_attitudes { records.get(attitude::COUNTS, i).into() } else { [0; 4] },
        momentum: if has_clumps { records.get(clump_turning::MOMENTUM, i).into() } else { [0.0; 3] },
        first_row: if has_clumps { records.get(clump_part::ROW, i) } else { NO_SHAPE },
    };
    (0..records.count()).map(offer).collect()
}
