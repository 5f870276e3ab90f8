//! The step of an island whose members go where the device has taken their copies.

use std::collections::BTreeSet;

use glam::DVec3;

use super::data::{Island, Member};
use crate::objects::dynamic::steady_forcing;
use crate::objects::log::{ContactChange, Touch, sorted};
use crate::objects::rigid::{Displacement, RigidState};
use crate::scene::JointKind;
use crate::state::{BodyCopy, Meeting, MovedSet};

impl Island<'_> {
    /// Takes the step. The members must be those of the set.
    pub fn follow(&mut self, set: &MovedSet) {
        self.note_first_contacts();
        self.start_joints();
        let before: Vec<RigidState> = (0..self.slot_count()).map(|slot| *self.state_in(slot)).collect();
        for (slot, copy) in set.copies.iter().enumerate() {
            self.members[slot].state.rigid = self.state_after(&self.members[slot], copy);
            self.members[slot].state.is_airborne = true;
        }
        if self.blown_up().is_some() {
            return;
        }
        self.time = self.context.end;
        self.follow_paths(self.world.instant);
        let moved = |(slot, from): (usize, &RigidState)| Displacement::between(from, self.state_in(slot));
        let moves: Vec<Displacement> = before.iter().enumerate().map(moved).collect();
        self.carry_contacts(&moves);
        // The forces are those of an earlier step, and say nothing of what bears a load now.
        for manifold in &mut self.manifolds {
            manifold.points.iter_mut().for_each(|point| point.force = DVec3::ZERO);
        }
        self.follow_joints(&set.joints);
        self.refresh_contacts();
        self.note_meetings(&set.meetings);
        self.note_arrivals();
        self.finish_substep(self.longest_substep, self.treatment_until(self.time, 1.0), false);
        self.note_partings();
        self.mark_touching_members_supported();
        self.record_legs(self.context.start, &before);
        self.wrap();
        self.update_stillness();
    }

    /// Notes what the members touch without having moved into it, as at the start of a run.
    fn note_first_contacts(&mut self) {
        let mut has_new_neighbours = false;
        for member in &mut self.members {
            // The copies have had the particles' push already.
            member.state.forcing = steady_forcing(&self.world.scene.bodies[member.body], self.world.scene.gravity);
            has_new_neighbours |= std::mem::take(&mut member.state.has_new_neighbours);
        }
        if has_new_neighbours {
            self.refresh_contacts();
            self.note_arrivals();
        }
    }

    /// A member's state after the step. It takes its copy's along the free axes only, so that the device's rounding
    /// cannot move it along a locked or driven one.
    fn state_after(&self, member: &Member, copy: &BodyCopy) -> RigidState {
        let body = self.body_of(member);
        let inertia = self.inertia_of(member);
        let start = member.state.rigid;
        let spin = body.axes.held_spin(copy.spin);
        let mut end = RigidState { velocity: body.axes.held_velocity(copy.velocity), spin, ..start };
        let dt = self.world.scene.dt;
        end.center += dt * end.velocity;
        if !body.axes.turns().all() {
            end.rotation = start.drifted(inertia, dt).rotation;
        }
        end.relocate(body, inertia, copy.center, copy.rotation);
        // The device turns a body about a steady axis, where a free body would have tumbled. The same angular momentum
        // can hold more energy at that other rotation, so the spin is scaled back.
        let energy_before = spin.dot(inertia.momentum(start.rotation, spin));
        let energy_after = end.spin.dot(inertia.momentum(end.rotation, end.spin));
        // A joint that sets the axis takes that energy away again by itself.
        let sets_axis =
            |&joint: &usize| !matches!(self.world.joints.mounts[joint].kind, JointKind::Ball | JointKind::Rope);
        if energy_after > energy_before
            && !body.axes.is_driven()
            && !self.world.joints.on(member.body).iter().any(sets_axis)
        {
            end.spin = body.axes.held_spin(end.spin * (energy_before / energy_after).sqrt());
        }
        end
    }

    /// Notes the contacts that began within the step. Those that are already over also end.
    fn note_meetings(&mut self, meetings: &[Meeting]) {
        let mut noted = BTreeSet::new();
        for &Meeting { link, delay, speed } in meetings {
            let pair = sorted(link.parties);
            let [first, second] = pair.map(|party| self.world.filters(party));
            if !first.reports(second) || !noted.insert(pair) {
                continue;
            }
            let time = (self.context.start + delay).min(self.time);
            let point = link.carrier_point;
            let normal = link.support.normal;
            let touch = Touch { parties: link.parties, time, point, normal, depth: 0.0, speed };
            match self.manifolds.iter().position(|manifold| manifold.key.parties == pair) {
                Some(index) => self.note(index, ContactChange { meets: true, touch }),
                None => self.changes.extend([true, false].map(|meets| ContactChange { meets, touch })),
            }
        }
    }

    /// A member that lies against something is not expected to fly.
    fn mark_touching_members_supported(&mut self) {
        for manifold in self.manifolds.iter().filter(|manifold| manifold.distance <= manifold.law.scale.touch()) {
            for slot in manifold.slots {
                if let Some(member) = self.members.get_mut(slot) {
                    member.state.is_airborne = false;
                }
            }
        }
    }
}
