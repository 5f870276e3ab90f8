//! Rapier, which solves the contacts between bodies and puts islands of them to sleep.

mod bodies;
mod handover;

use glam::DVec3;
use rapier3d_f64::dynamics::{FrictionModel, SpringCoefficients};
use rapier3d_f64::math::Pose;
use rapier3d_f64::prelude::{
    ActiveHooks, ColliderBuilder, ColliderHandle, IntegrationParameters, PhysicsWorld, RigidBodyBuilder,
    RigidBodyHandle,
};
use serde::{Deserialize, Serialize};

use self::bodies::{activation, dynamic_body, mass_properties, steering};
use self::handover::{Handed, Handover, POINTS_PER_PATCH, Patch, ball};
use super::contact::{Pair, Point};
use super::mover::Mover;
use super::stage::Stage;
use super::{rolling, sorted};
use crate::scene::{Body, Motion};

/// The ball of everything that is fixed, which every other one lies in.
const SCENERY_RADIUS: f64 = 1e15;

#[derive(Serialize, Deserialize)]
pub struct Solver {
    world: PhysicsWorld,
    /// For each mover. Fixed ones have none of their own, and go by the last.
    handles: Vec<Option<(RigidBodyHandle, ColliderHandle)>>,
    #[serde(skip)]
    handover: Handover,
}

impl Solver {
    pub fn new(stage: &Stage, movers: &[Mover]) -> Self {
        let softness = |share: f64| SpringCoefficients::new(share / stage.pace.beat, 10.0);
        let integration_parameters = IntegrationParameters {
            contact_softness: softness(0.2),
            static_contact_softness: softness(0.3),
            normalized_max_corrective_velocity: 2.0 * stage.pace.natural_speed,
            normalized_prediction_distance: 1e-9,
            normalized_max_linear_velocity: f64::MAX,
            max_ccd_substeps: 0,
            contact_clustering: false,
            contact_recycling: false,
            friction_model: FrictionModel::Coulomb,
            ..IntegrationParameters::default()
        };
        let mut world = PhysicsWorld { gravity: DVec3::ZERO, integration_parameters, ..PhysicsWorld::default() };
        let handles = movers.iter().enumerate().map(|(index, mover)| {
            let (builder, radius) = match stage.body(index).map(|body| (body, &body.motion)) {
                Some((_, Motion::Fixed)) => return None,
                Some((body, Motion::Path(_))) => (RigidBodyBuilder::kinematic_velocity_based(), body.reach),
                Some((body, Motion::Dynamic { .. })) => (dynamic_body(body, mover), body.reach),
                None => (RigidBodyBuilder::fixed(), SCENERY_RADIUS),
            };
            let collider = ColliderBuilder::new(ball(index, radius))
                .density(0.0)
                .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS);
            let mut rigid =
                builder.pose(Pose::from_parts(mover.center, mover.rotation)).allow_fast_rotation(true).build();
            if let Some(body) = stage.body(index).filter(|body| body.is_dynamic()) {
                *rigid.activation_mut() = activation(stage, body);
            }
            Some(world.insert(rigid, collider))
        });
        let mut solver = Self { handles: handles.collect(), world, handover: Handover::default() };
        solver.connect();
        solver
    }

    /// Needed once more after it has been read back.
    pub fn connect(&mut self) {
        self.world.narrow_phase.set_query_dispatcher(self.handover.clone());
    }

    /// Takes a dynamic body out of the world, or puts it back.
    pub fn set_present(&mut self, mover: usize, present: bool) {
        if let Some((handle, _)) = self.handles[mover] {
            self.world.bodies[handle].set_enabled(present);
        }
    }

    /// Wakes some dynamic bodies, and all that they touch.
    pub fn wake(&mut self, sleepers: &[usize], movers: &mut [Mover]) {
        for &(handle, _) in sleepers.iter().filter_map(|&mover| self.handles[mover].as_ref()) {
            self.world.wake_up(handle, true);
        }
        for (mover, handles) in movers.iter_mut().zip(&self.handles).filter(|_| !sleepers.is_empty()) {
            if let Some(rigid) = handles.filter(|_| mover.is_dynamic).map(|(handle, _)| &self.world.bodies[handle]) {
                mover.is_moving = rigid.is_enabled() && !rigid.is_sleeping();
            }
        }
    }

    /// Moves the dynamic bodies through a substep, and leaves in `pairs` the loads and the blows that it took.
    pub fn advance(&mut self, stage: &Stage, pairs: &mut [Pair], movers: &mut [Mover], duration: f64) {
        let beats = (duration / stage.pace.beat - 1e-6).ceil().max(2.0);
        let parameters = &mut self.world.integration_parameters;
        (parameters.dt, parameters.num_solver_iterations) = (duration, beats as usize);
        let torques = rolling::torques(stage, pairs, movers, duration);
        for (index, body) in stage.scene.bodies.iter().enumerate() {
            self.write_body(stage, index, body, &movers[index], torques[index]);
        }
        self.handover.set(self.patches(stage, pairs, movers, duration, duration / beats));
        self.world.step_with_events(&self.handover, &());
        let touched = self.read_loads(stage, pairs, movers, duration, duration / beats);
        for (index, body) in stage.scene.bodies.iter().enumerate().filter(|(_, body)| body.is_dynamic()) {
            self.read_body(index, body, &mut movers[index], touched[index], duration);
        }
    }

    /// A body that Rapier has set aside because its numbers were no longer finite.
    pub fn blown_up(&self) -> Option<usize> {
        let lost = *self.world.quarantine().bodies().first()?;
        self.handles.iter().position(|handles| handles.is_some_and(|(handle, _)| handle == lost))
    }

    fn write_body(&mut self, stage: &Stage, index: usize, body: &Body, mover: &Mover, rolling_torque: DVec3) {
        let Some((handle, collider)) = self.handles[index].filter(|_| mover.is_moving || !mover.is_dynamic) else {
            return;
        };
        let (pose, rigid) = (Pose::from_parts(mover.center, mover.rotation), &mut self.world.bodies[handle]);
        let wakes = mover.is_moving && !mover.is_dynamic;
        if *rigid.position() != pose {
            rigid.set_position(pose, wakes);
        }
        rigid.set_linvel(mover.velocity, wakes);
        rigid.set_angvel(mover.spin, wakes);
        if mover.is_dynamic {
            if !body.axes.turns().all() && !stage.is_planar {
                rigid.set_additional_mass_properties(mass_properties(body, mover), false);
            }
            rigid.reset_forces(false);
            rigid.reset_torques(false);
            rigid.add_force(body.mass * mover.acceleration, false);
            rigid.add_torque(mover.torque + rolling_torque, false);
        }
        let travel = (mover.velocity.length() + mover.acceleration.length() * stage.pace.span) * stage.pace.span;
        let (needed, radius) = (1.02 * body.reach + travel, self.world.colliders[collider].shape().ccd_thickness());
        if !(needed..2.0 * needed).contains(&radius) {
            self.world.colliders[collider].set_shape(ball(index, needed + travel + 0.1 * body.reach));
        }
    }

    /// Bodies that met nothing fly on exactly, rather than by Rapier's first-order steps.
    fn read_body(&self, index: usize, body: &Body, mover: &mut Mover, touched: bool, duration: f64) {
        let Some((handle, _)) = self.handles[index] else { return };
        let (rigid, was_moving) = (&self.world.bodies[handle], mover.is_moving);
        if !rigid.is_enabled() {
            return;
        }
        mover.is_moving = !rigid.is_sleeping();
        mover.is_airborne = mover.is_moving && was_moving && !touched;
        if mover.is_airborne {
            mover.fly(body, duration);
        } else if mover.is_moving {
            mover.go_to(body, rigid.translation(), *rigid.rotation(), duration);
            (mover.velocity, mover.spin) = (rigid.linvel(), rigid.angvel());
            mover.hold_axes(body);
        } else {
            (mover.velocity, mover.spin) = (DVec3::ZERO, DVec3::ZERO);
        }
    }

    fn patches(&self, stage: &Stage, pairs: &[Pair], movers: &[Mover], duration: f64, beat: f64) -> Vec<Patch> {
        let mut patches = Vec::with_capacity(pairs.len());
        for (index, pair) in pairs.iter().enumerate() {
            let carriers =
                pair.movers.map(|mover| if self.handles[mover].is_some() { mover } else { movers.len() - 1 });
            // Rapier brakes a point one beat before it touches. One that is not due in this substep must keep its speed.
            let room = |point: &Point| {
                let later = pair.coming_blow(movers, point).filter(|blow| blow.delay > 0.999_999 * duration);
                later.map_or(0.0, |blow| (1.5 * blow.speed + blow.gain.abs()) * beat)
            };
            let handed = |point: &Point| Handed {
                position: point.position,
                gap: point.gap + room(point),
                impulse: point.force * beat,
                shear: point.shear * beat,
                steering: steering(stage, pair, point, movers),
            };
            let (friction, mut first) = (stage.surface(pair.parties).friction, 0);
            for points in
                pair.points.chunk_by(|a, b| a.normal == b.normal).flat_map(|patch| patch.chunks(POINTS_PER_PATCH))
            {
                patches.push(Patch {
                    movers: carriers,
                    friction,
                    normal: points[0].normal,
                    points: points.iter().map(handed).collect(),
                    source: (index, first),
                });
                first += points.len();
            }
        }
        patches
    }

    /// Returns which movers were pushed by a contact.
    fn read_loads(&self, stage: &Stage, pairs: &mut [Pair], movers: &[Mover], duration: f64, beat: f64) -> Vec<bool> {
        let mut touched = vec![false; movers.len()];
        for patches in self.handover.patches().chunk_by(|a, b| sorted(a.movers) == sorted(b.movers)) {
            let carriers = patches[0].movers;
            let [Some((_, first)), Some((_, second))] = carriers.map(|mover| self.handles[mover]) else { continue };
            let is_solved = |&(handle, _): &(RigidBodyHandle, _)| {
                self.world.bodies[handle].is_dynamic() && !self.world.bodies[handle].is_sleeping()
            };
            let solved = self.world.narrow_phase.contact_pair(first, second);
            let solved =
                solved.filter(|_| carriers.iter().any(|&mover| self.handles[mover].as_ref().is_some_and(is_solved)));
            for (patch, manifold) in patches.iter().zip(solved.map_or(&[][..], |solved| solved.manifolds())) {
                let pair = &mut pairs[patch.source.0];
                if patch.source.1 == 0 {
                    pair.mean_load = 0.0;
                }
                let sign = if manifold.subshape2 == 1 { -1.0 } else { 1.0 };
                for (place, contact) in (patch.source.1..).zip(manifold.points.iter().take(patch.points.len())) {
                    let (before, data) = (pair.points[place], &contact.data);
                    let is_pushed = data.impulse > 1e-9 * before.force * beat;
                    carriers.iter().for_each(|&mover| touched[mover] |= is_pushed);
                    let is_fast = |speed: f64| speed * stage.pace.span > stage.gauge(pair.parties).skin();
                    let blow = pair.coming_blow(movers, &before).filter(|blow| is_pushed && is_fast(blow.speed));
                    // The force of a blow is no guess at the next substep's.
                    let scale = if blow.is_some() { 0.0 } else { beat.recip() };
                    let (force, shear) = (data.warmstart_impulse * scale, data.warmstart_tangent_world * sign * scale);
                    let mean = if is_pushed && blow.is_none() { data.impulse / duration } else { 0.0 };
                    // What rolls seems to lift off in the last beat.
                    let force = if force > 0.0 { force } else { mean };
                    pair.mean_load += mean;
                    pair.points[place] = Point { force, shear, settled: before.force > 0.0 && force > 0.0, ..before };
                    pair.blow = pair.blow.into_iter().chain(blow).min_by(|a, b| a.delay.total_cmp(&b.delay));
                }
            }
        }
        touched
    }
}
