//! One step of the objects.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::copies::follow_copies;
use super::dynamic::DynamicState;
use super::grouping::{advance_islands, advance_unpushed};
use super::head_start::HeadStart;
use super::island::Setting;
use super::leg::Leg;
use super::log::Change;
use super::passage::Passages;
use super::paths::Paths;
use super::profile::StepPart;
use super::run::Objects;
use crate::error::Result;
use crate::state::{BodyId, Event, MovedSet, ObjectId, Party, Push, Pushes};

/// Contacts are found anew for a body whose forcing has changed by enough to cross this share of their margin.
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

        let paths = Paths::new(&self.world, &self.run.present, start, end);
        self.wake_what_paths_reach(&paths, start);
        self.stopwatch.lap(StepPart::Sensors);

        // The head start borrows a world and a list of its own, since the objects change while it is kept.
        let (world, present) = (Arc::clone(&self.world), wait_for_pushes.is_some().then(|| self.run.present.clone()));
        let head_start = present.as_ref().map_or_else(HeadStart::default, |present| {
            let is_profiled = self.stopwatch.is_running();
            let setting = Setting { world: &world, present, kinematic: &paths.tree, start, end, is_profiled };
            let scene = &world.scene;
            let is_unpushed = |body, state: &DynamicState| state.is_unpushed(&scene.bodies[body], scene.gravity);
            advance_unpushed(setting, &mut self.run.bodies, is_unpushed, &mut self.leaders)
        });
        let pushes = wait_for_pushes.map_or(Ok(Pushes::default()), |wait| wait())?;
        self.stopwatch.skip();

        let by_body: BTreeMap<BodyId, Push> = pushes.bodies.iter().map(|&push| (push.body, push)).collect();
        let (followed, lagging) = self.sort_out(&pushes.sets);
        self.feel(&by_body);
        let legs = self.move_dynamic_bodies(&paths, &by_body, &followed, head_start, [start, end])?;
        self.watch_for_lag(&lagging, &by_body);
        self.watch_for_give(&followed, &by_body);
        if self.world.scene.follows_rocks() {
            self.stretches =
                legs.iter().flat_map(|(&body, legs)| legs.iter().map(move |leg| leg.stretch_of(body))).collect();
        }
        self.stopwatch.lap(StepPart::Islands);

        let collected = self.follow_passages(&paths, &legs, start, end)?;
        self.appear_and_vanish(collected);
        self.watch_for_strays();
        self.watch_for_deep_overlaps();
        self.watch_for_strain();
        let events = self.run.log.take(self.run.step);
        self.stopwatch.lap(StepPart::Sensors);
        Ok(events)
    }

    /// Wakes the sleepers that something on a path could touch or pull in this step.
    fn wake_what_paths_reach(&mut self, paths: &Paths, start: f64) {
        let (world, run) = (&self.world, &mut self.run);
        for travel in &paths.moving {
            let joints = world.joints.on(world.scene.objects[travel.object].body).iter();
            for joint in joints.map(|&index| &world.scene.joints[index]).filter(|joint| joint.is_among(&run.present)) {
                run.bodies.wake(world, &run.present, joint.a);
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
                if world.pushes(parties) && world.can_meet(parties) && (world.periods.is_some() || is_within_reach()) {
                    run.bodies.wake(world, &run.present, sleeper);
                }
            }
        }
    }

    /// Holds the particles' impulses on each body as a force and a torque throughout the step.
    fn feel(&mut self, pushes: &BTreeMap<BodyId, Push>) {
        let (world, scene, bodies) = (&self.world, &self.world.scene, &mut self.run.bodies);
        for &body in pushes.keys() {
            bodies.wake(world, &self.run.present, scene.bodies[body].root);
            bodies.states[body].stillness.duration = -scene.dt;
        }
        for &index in &bodies.awake {
            let (body, state) = (&scene.bodies[index], &mut bodies.states[index]);
            let before = state.forcing.acceleration;
            state.feel(body, scene.gravity, pushes.get(&index), scene.dt);
            let horizon = world.traits[index].longest_substep;
            let swerve = state.forcing.acceleration.distance(before) * horizon * horizon;
            state.has_new_neighbours |= swerve > JOLT_SHARE * world.margin(world.scales[body.root], horizon);
        }
    }

    /// Takes the step for every island, and returns each body's substeps if the scene has a use for them.
    pub(super) fn move_dynamic_bodies(
        &mut self,
        paths: &Paths,
        pushes: &BTreeMap<BodyId, Push>,
        followed: &[&MovedSet],
        head_start: HeadStart,
        [start, end]: [f64; 2],
    ) -> Result<BTreeMap<BodyId, Vec<Leg>>> {
        let (world, run) = (&self.world, &mut self.run);
        let mut legs = BTreeMap::new();
        if run.bodies.awake.is_empty() {
            return Ok(legs);
        }
        let is_profiled = self.stopwatch.is_running();
        let setting = Setting { world, present: &run.present, kinematic: &paths.tree, start, end, is_profiled };
        let followers = follow_copies(setting, &mut run.bodies, followed);
        let mut islands =
            advance_islands(setting, &mut run.bodies, pushes, head_start, &mut self.leaders, &mut self.stopwatch);
        islands.extend(followers);
        if let Some(body) = islands.iter().find_map(|island| island.blown_up()) {
            return Err(self.blow_up_of(body));
        }
        run.bodies.awake.clear();
        run.bodies.manifolds.clear();
        for mut island in islands {
            run.bodies.take_back(world, &mut island);
            for Change { meets, touch } in island.changes {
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
        let (world, run) = (&self.world, &mut self.run);
        let arrived = std::mem::take(&mut run.arrived);
        let mut gone = Vec::new();
        if !world.has_sensors && world.kinematic.is_empty() {
            return Ok(gone);
        }
        let passages = Passages { world, present: &run.present, bodies: &run.bodies, paths, legs, start, end };
        for Change { meets, touch } in passages.changes(&arrived, &run.log, &mut self.vertex_test)? {
            let is_collected =
                |party: &Party, collected: &[bool]| party.object().is_some_and(|object| collected[object]);
            if touch.parties.iter().any(|party| is_collected(party, &run.collected)) {
                continue;
            }
            match (meets, world.collectable_in(touch.parties)) {
                (false, _) => run.log.close(world, touch),
                (true, None) => run.log.open(world, touch),
                (true, Some(collectable)) => {
                    run.log.collect(world, touch, collectable);
                    for object in world.family(collectable) {
                        let was_collected = std::mem::replace(&mut run.collected[object], true);
                        gone.extend((run.present[object] && !was_collected).then_some(object));
                    }
                    let has_gone =
                        |parties: &[Party; 2]| parties.iter().any(|party| is_collected(party, &run.collected));
                    let ended: Vec<[Party; 2]> = run.log.open_pairs().filter(has_gone).collect();
                    // A contact that pushes has been followed to the end of the step, and ends there.
                    for parties in ended.into_iter().filter(|&parties| !world.pushes(parties)) {
                        run.log.close(world, passages.touch(parties, touch.time));
                    }
                }
            }
        }
        Ok(gone)
    }
}
