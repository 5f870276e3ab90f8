//! One step of the objects.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::copies::follow_copies;
use super::grouping::{advance_islands, advance_unpushed};
use super::head_start::HeadStart;
use super::island::StepContext;
use super::leg::Leg;
use super::log::ContactChange;
use super::passage::Passages;
use super::paths::Paths;
use super::profile::StepPart;
use super::run::Objects;
use crate::error::Result;
use crate::state::{BodyId, Event, MovedSet, ObjectId, Party, Push, Pushes};

/// A body's contacts are found anew if a change in its forcing could move it by this share of their margin.
const JOLT_SHARE: f64 = 0.5;

impl Objects {
    /// Takes one step, and returns its events in order. `wait_for_pushes` is None if particles can push nothing.
    pub fn step(&mut self, wait_for_pushes: Option<impl FnOnce() -> Result<Pushes>>) -> Result<Vec<Event>> {
        let start = self.world.scene.time_at(self.run.step);
        self.run.step += 1;
        let end = self.world.scene.time_at(self.run.step);
        if self.world.scene.objects.is_empty() {
            return Ok(Vec::new());
        }
        self.stopwatch.skip();

        // Bodies on paths move whatever happens, so they come first.
        let paths = Paths::new(&self.world, &self.run.present, start, end);
        self.wake_what_paths_reach(&paths, start);
        self.stopwatch.lap(StepPart::Sensors);

        // While the device moves the particles, the islands that they will probably not push take their step. Those
        // borrow their own copies of the world and of `present`, since `self` changes while they are kept.
        let world = Arc::clone(&self.world);
        let present;
        let mut head_start = HeadStart::default();
        let mut pushes = Pushes::default();
        if let Some(wait) = wait_for_pushes {
            present = self.run.present.clone();
            let is_profiled = self.stopwatch.is_running();
            let context =
                StepContext { world: &world, present: &present, kinematic: &paths.tree, start, end, is_profiled };
            head_start = advance_unpushed(context, &mut self.run.bodies, &mut self.leaders);
            pushes = wait()?;
        }
        self.stopwatch.skip();

        // The dynamic bodies move, under the particles' pushes.
        let by_body: BTreeMap<BodyId, Push> = pushes.bodies.iter().map(|&push| (push.body, push)).collect();
        let (followed, lagging) = self.choose_sets_to_follow(&pushes.sets);
        self.apply_pushes(&by_body);
        let legs = self.move_dynamic_bodies(&paths, &by_body, &followed, head_start, [start, end])?;
        self.warn_of_lag(&lagging, &by_body);
        self.warn_of_yielding_joints(&followed, &by_body);
        if self.world.scene.follows_rocks() {
            self.stretches =
                legs.iter().flat_map(|(&body, legs)| legs.iter().map(move |leg| leg.stretch_of(body))).collect();
        }
        self.stopwatch.lap(StepPart::Islands);

        // Sensors are tested along the ways that the bodies have gone, and then objects come and go.
        let collected = self.follow_passages(&paths, &legs, start, end)?;
        self.appear_and_vanish(collected);
        self.warn_of_strays();
        self.warn_of_deep_overlaps();
        self.warn_of_strained_joints();
        let events = self.run.log.take(self.run.step);
        self.stopwatch.lap(StepPart::Sensors);
        Ok(events)
    }

    /// Wakes the sleepers that something on a path could touch or pull in this step.
    fn wake_what_paths_reach(&mut self, paths: &Paths, start: f64) {
        let world = &self.world;
        let run = &mut self.run;
        for travel in &paths.moving {
            for &index in world.joints.on(world.scene.objects[travel.object].body) {
                let joint = &world.scene.joints[index];
                if joint.is_among(&run.present) {
                    run.bodies.wake(world, &run.present, joint.a);
                }
            }
        }
        for travel in paths.moving.iter().filter(|travel| world.is_solid(Party::Object(travel.object))) {
            for sleeper in run.bodies.sleepers.near(world, travel.object, travel.bounds) {
                let parties = [sleeper, travel.object].map(Party::Object);
                let is_within_reach = || {
                    let body_of = |object: ObjectId| world.scene.objects[object].body;
                    let states =
                        [sleeper, travel.object].map(|object| run.bodies.rigid(world, body_of(object), start, 0.0));
                    world.measure(parties, &states, travel.length + world.scale(parties).release()).is_some()
                };
                // The distance takes no account of periodic images, so with periodic sides the boxes alone decide.
                if world.can_collide(parties) && (world.periods.is_some() || is_within_reach()) {
                    run.bodies.wake(world, &run.present, sleeper);
                }
            }
        }
    }

    /// Holds the particles' impulses on each body as a force and a torque throughout the step.
    fn apply_pushes(&mut self, pushes: &BTreeMap<BodyId, Push>) {
        let world = &self.world;
        let scene = &world.scene;
        let bodies = &mut self.run.bodies;
        for &body in pushes.keys() {
            bodies.wake(world, &self.run.present, scene.bodies[body].root);
            // The step adds `dt` to this, so a step with a push does not count towards sleep.
            bodies.states[body].stillness.duration = -scene.dt;
        }
        for &index in &bodies.awake {
            let body = &scene.bodies[index];
            let state = &mut bodies.states[index];
            let before = state.forcing.acceleration;
            state.set_forcing(body, scene.gravity, pushes.get(&index), scene.dt);
            let horizon = world.traits[index].longest_substep;
            let swerve = state.forcing.acceleration.distance(before) * horizon * horizon;
            state.has_new_neighbours |= swerve > JOLT_SHARE * world.margin(world.scales[body.root], horizon);
        }
    }

    /// Takes the step for every island. It returns each body's substeps if sensors or measures need them.
    pub(super) fn move_dynamic_bodies(
        &mut self,
        paths: &Paths,
        pushes: &BTreeMap<BodyId, Push>,
        followed: &[&MovedSet],
        head_start: HeadStart,
        [start, end]: [f64; 2],
    ) -> Result<BTreeMap<BodyId, Vec<Leg>>> {
        let world = &self.world;
        let run = &mut self.run;
        let mut legs = BTreeMap::new();
        if run.bodies.awake.is_empty() {
            return Ok(legs);
        }
        let is_profiled = self.stopwatch.is_running();
        let context = StepContext { world, present: &run.present, kinematic: &paths.tree, start, end, is_profiled };
        let moved_by_device = follow_copies(context, &mut run.bodies, followed);
        let mut islands =
            advance_islands(context, &mut run.bodies, pushes, head_start, &mut self.leaders, &mut self.stopwatch);
        islands.extend(moved_by_device);
        if let Some(body) = islands.iter().find_map(|island| island.blown_up()) {
            return Err(self.blow_up_of(body));
        }
        run.bodies.awake.clear();
        run.bodies.manifolds.clear();
        for mut island in islands {
            run.bodies.take_back(world, &mut island);
            for ContactChange { meets, touch } in island.changes {
                if meets { run.log.open(world, touch) } else { run.log.close(world, touch) }
            }
            let moved = island.members.into_iter().filter(|member| !member.legs.is_empty());
            legs.extend(moved.map(|member| (member.body, member.legs)));
        }
        run.bodies.sleepers.update_trees(world);
        Ok(legs)
    }

    /// Gives the events of sensors and of solids that are not dynamic, and returns the objects that were collected.
    fn follow_passages(
        &mut self,
        paths: &Paths,
        legs: &BTreeMap<BodyId, Vec<Leg>>,
        start: f64,
        end: f64,
    ) -> Result<Vec<ObjectId>> {
        let world = &self.world;
        let run = &mut self.run;
        let arrived = std::mem::take(&mut run.arrived);
        let mut gone = Vec::new();
        if !world.has_sensors && world.kinematic.is_empty() {
            return Ok(gone);
        }
        let passages = Passages { world, present: &run.present, bodies: &run.bodies, paths, legs, start, end };
        for ContactChange { meets, touch } in passages.changes(&arrived, &run.log, &mut self.vertex_test)? {
            if has_collected(touch.parties, &run.collected) {
                continue;
            }
            if !meets {
                run.log.close(world, touch);
                continue;
            }
            let Some(collectable) = world.collectable_in(touch.parties) else {
                run.log.open(world, touch);
                continue;
            };
            run.log.collect(world, touch, collectable);
            for object in world.family(collectable) {
                if run.present[object] && !run.collected[object] {
                    gone.push(object);
                }
                run.collected[object] = true;
            }
            // A contact that pushes has been followed to the end of the step, and ends there. The others end now.
            let ends_now = |&parties: &[Party; 2]| has_collected(parties, &run.collected) && !world.pushes(parties);
            let ended: Vec<[Party; 2]> = run.log.open_pairs().filter(ends_now).collect();
            for parties in ended {
                run.log.close(world, passages.touch(parties, touch.time));
            }
        }
        Ok(gone)
    }
}

/// Whether either party is an object that has been `collected`.
fn has_collected(parties: [Party; 2], collected: &[bool]) -> bool {
    parties.into_iter().filter_map(Party::object).any(|object| collected[object])
}
