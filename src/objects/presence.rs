//! Objects that come and go during a run.

use super::contact::Mover;
use super::run::Objects;
use crate::geometry::Bounds;
use crate::state::{ObjectId, Party};

impl Objects {
    /// Takes out the objects that were `collected` in the step, and brings in or takes out those whose time has come.
    pub(super) fn appear_and_vanish(&mut self, collected: Vec<ObjectId>) {
        let scene = &self.world.scene;
        let run = &mut self.run;
        let is_due = |object: ObjectId| scene.objects[object].lifetime.covers(run.step) && !run.collected[object];
        let scheduled = self.schedule.get(&run.step).into_iter().flatten().copied();
        let mut changed: Vec<ObjectId> =
            scheduled.filter(|&object| run.present[object] != is_due(object)).chain(collected).collect();
        if changed.is_empty() {
            return;
        }
        changed.sort_unstable();
        changed.dedup();
        for &object in &changed {
            run.present[object] = !run.present[object];
            if run.present[object] {
                run.arrived.push(object);
            }
        }
        for parties in self.run.log.open_with_absent(&self.run.present) {
            let touch = self.touch_now(parties);
            self.run.log.close(&self.world, touch);
        }
        self.enter_and_leave(&changed);
        self.disturb_joined(&changed);
        self.disturb_neighbours(&changed);
    }

    /// Brings the lists of dynamic bodies and of their contacts up to date.
    fn enter_and_leave(&mut self, changed: &[ObjectId]) {
        let world = &self.world;
        let present = &self.run.present;
        let bodies = &mut self.run.bodies;
        for &object in changed {
            let index = world.scene.objects[object].body;
            let body = &world.scene.bodies[index];
            if body.root == object && body.is_dynamic() {
                if present[object] { bodies.awake.push(index) } else { bodies.wake(world, present, object) }
            }
        }
        bodies.awake.retain(|&body| present[world.scene.bodies[body].root]);
        bodies.manifolds.retain(|manifold| manifold.is_among(present));
    }

    /// Wakes both ends of the joints that have begun or ceased to hold.
    fn disturb_joined(&mut self, changed: &[ObjectId]) {
        let world = &self.world;
        let present = &self.run.present;
        let bodies = &mut self.run.bodies;
        let joints = changed.iter().flat_map(|&object| world.joints.on(world.scene.objects[object].body));
        for joint in joints.map(|&index| &world.scene.joints[index]) {
            for object in [Some(joint.a), joint.b].into_iter().flatten() {
                bodies.disturb(world, present, object);
            }
        }
    }

    /// Wakes the bodies beside the solids that have come or gone, and has their contacts found anew.
    fn disturb_neighbours(&mut self, changed: &[ObjectId]) {
        let world = &self.world;
        let present = &self.run.present;
        let bodies = &mut self.run.bodies;
        let time = world.scene.time_at(self.run.step);
        let dt = world.scene.dt;
        let solids = changed.iter().copied().filter(|&object| world.is_solid(Party::Object(object)));
        let bounds_of = |object: ObjectId| {
            let state = bodies.rigid(world, world.scene.objects[object].body, time, world.instant);
            (object, Mover::new(state).swept_bounds(world, object, dt))
        };
        let boxes: Vec<(ObjectId, Bounds)> = solids.map(bounds_of).collect();
        let can_collide = |a: ObjectId, b: ObjectId| world.can_collide([a, b].map(Party::Object));
        for &(object, bounds) in &boxes {
            for sleeper in bodies.sleepers.near(world, object, bounds) {
                if can_collide(object, sleeper) {
                    bodies.wake(world, present, sleeper);
                }
            }
        }
        let tree = world.tree_of(boxes.into_iter());
        for &body in &bodies.awake {
            let state = &mut bodies.states[body];
            let mover = Mover::of_dynamic(world, body, state);
            for &object in &world.traits[body].objects {
                world.for_images(mover.swept_bounds(world, object, dt), tree.bounds(), |_, bounds| {
                    if tree.overlapping(bounds, world.crowd_of(object)).any(|other| can_collide(object, other)) {
                        state.disturb();
                    }
                });
            }
        }
    }
}
