//! One step of the objects.

use super::mover::Mover;
use super::pace::Cutter;
use super::sweep::{Change, Sweep};
use super::{Objects, contact, impact, touches};
use crate::error::Result;
use crate::state::{Event, Push};

impl Objects {
    /// Takes one step, and returns its events in order.
    pub fn step(&mut self, pushes: &[Push]) -> Result<Vec<Event>> {
        let [mut time, end] = [0, 1].map(|ahead| self.stage.scene.time_at(self.run.step + ahead));
        self.run.step += 1;
        if self.stage.scene.objects.is_empty() {
            return Ok(Vec::new());
        }
        self.feel(pushes);
        if self.run.is_new {
            touches::note_arrivals(&mut self.run.log, &self.stage, &self.run.pairs, &self.run.movers, [time; 2]);
        }
        let mut cutter = Cutter::new(&self.stage, &self.run.movers);
        let mut unhindered = pushes.to_vec();
        while time < end {
            self.wake_the_disturbed();
            let stop = self.next_path_key(time, end);
            let length = cutter.next(stop - time, &self.stage, &self.run.movers, &self.run.pairs);
            let next = if length < stop - time { (time + length).max(time.next_up()) } else { stop };
            self.substep([time, next], &mut unhindered, next == end)?;
            time = next;
        }
        self.appear_and_vanish(end);
        self.watch_for_strays();
        Ok(self.run.log.take(self.run.step))
    }

    /// `unhindered` holds the pushes on the bodies that have met no solid so far in the step.
    fn substep(&mut self, times: [f64; 2], unhindered: &mut Vec<Push>, is_last: bool) -> Result<()> {
        if !self.run.is_new && !self.run.movers.iter().any(|mover| mover.is_moving) {
            self.follow_paths(times[1]);
            return Ok(());
        }
        let incoming = self.run.movers.clone();
        self.move_dynamic_bodies(times[1] - times[0], unhindered, is_last)?;
        self.follow_paths(times[1]);
        self.sweep(&incoming, times)?;

        let moved: Vec<bool> =
            incoming.iter().zip(&self.run.movers).map(|(from, to)| from.is_moving || to.is_moving).collect();
        self.find_contacts(&moved);
        let (stage, run) = (&self.stage, &mut self.run);
        touches::note_arrivals(&mut run.log, stage, &run.pairs, &run.movers, times);
        let bounced = impact::bounce(stage, &mut run.pairs, &mut run.movers, &incoming);
        run.pairs.iter_mut().for_each(|pair| pair.blow = None);
        self.wake(|mover, state| bounced[mover] && !state.is_moving);
        self.find_contacts(&bounced);
        touches::note_partings(&mut self.run.log, &self.stage, &self.run.pairs, &self.run.movers, &bounced, times[1]);
        self.run.is_new = false;
        Ok(())
    }

    /// Holds the particles' impulses on each body as a force and a torque throughout the step.
    fn feel(&mut self, pushes: &[Push]) {
        let (scene, span) = (&self.stage.scene, self.stage.pace.span);
        let mut push_on = vec![None; self.run.movers.len()];
        pushes.iter().for_each(|push| push_on[push.body] = Some(push));
        let mut jolted = vec![false; self.run.movers.len()];
        for (index, body) in scene.bodies.iter().enumerate().filter(|(_, body)| body.is_dynamic()) {
            let (mover, margin) = (&mut self.run.movers[index], self.stage.margin(self.stage.gauges[body.root]));
            let before = mover.acceleration;
            mover.feel(body, scene.gravity, push_on[index], scene.dt);
            jolted[index] = mover.acceleration.distance(before) * span * span > 0.5 * margin;
        }
        self.wake(|mover, _| push_on[mover].is_some());
        self.find_contacts(&jolted);
    }

    /// Wakes the sleepers that something in motion is about to touch.
    fn wake_the_disturbed(&mut self) {
        let mut disturbed = vec![false; self.run.movers.len()];
        for pair in self.run.pairs.iter().filter(|pair| !pair.points.is_empty()) {
            if pair.movers.iter().any(|&mover| self.run.movers[mover].is_moving) {
                pair.movers.iter().for_each(|&mover| disturbed[mover] = true);
            }
        }
        self.wake(|mover, state| disturbed[mover] && !state.is_moving);
    }

    pub(super) fn wake(&mut self, wanted: impl Fn(usize, &Mover) -> bool) {
        let movers = self.run.movers.iter().enumerate();
        let sleepers: Vec<usize> =
            movers.filter(|&(index, mover)| mover.is_dynamic && wanted(index, mover)).map(|(index, _)| index).collect();
        self.run.solver.wake(&sleepers, &mut self.run.movers);
    }

    /// Substeps end at keys, so that within one every path goes steadily.
    fn next_path_key(&self, time: f64, end: f64) -> f64 {
        let instant = self.stage.pace.instant;
        let keys = self.stage.paths().filter_map(|(_, path)| path.next_key_after(time + instant));
        keys.filter(|&key| key < end - instant).fold(end, f64::min)
    }

    pub(super) fn follow_paths(&mut self, time: f64) {
        for (body, path) in self.stage.paths() {
            self.run.movers[body].follow(path, time, self.stage.pace.instant);
        }
    }

    fn move_dynamic_bodies(&mut self, duration: f64, unhindered: &mut Vec<Push>, is_last: bool) -> Result<()> {
        let run = &mut self.run;
        if run.movers.iter().any(|mover| mover.is_dynamic && mover.is_moving) {
            run.solver.advance(&self.stage, &mut run.pairs, &mut run.movers, duration);
        }
        unhindered.retain(|push| run.movers[push.body].is_airborne);
        for push in unhindered.iter().filter(|_| is_last) {
            run.movers[push.body].adopt(&self.stage.scene.bodies[push.body], push);
        }
        self.check_for_blow_up()
    }

    pub(super) fn find_contacts(&mut self, stale: &[bool]) {
        if self.stage.has_dynamic_bodies && stale.contains(&true) {
            contact::refresh(&mut self.run.pairs, &self.stage, &self.run.movers, &self.run.present, stale);
        }
    }

    /// Gives the events of sensors and of solids that are not dynamic, and collects what they have touched.
    fn sweep(&mut self, incoming: &[Mover], times: [f64; 2]) -> Result<()> {
        if !self.stage.needs_sweeps {
            return Ok(());
        }
        let (stage, run) = (&self.stage, &mut self.run);
        let sweep = Sweep { stage, present: &run.present.clone(), movers: [incoming, &run.movers], times };
        let mut gone = Vec::new();
        for Change { meets, touch } in sweep.changes(&run.log, &mut self.vertex_test, run.is_new)? {
            if touch.parties.iter().filter_map(|party| party.object()).any(|object| !run.present[object]) {
                continue;
            }
            match (meets, stage.collectable_in(touch.parties)) {
                (false, _) => run.log.close(stage, touch),
                (true, None) => run.log.open(stage, touch),
                (true, Some(collectable)) => {
                    run.log.collect(stage, touch, collectable);
                    for object in stage.family(collectable) {
                        run.collected[object] = true;
                        gone.extend(std::mem::take(&mut run.present[object]).then_some(object));
                    }
                    for parties in run.log.open_with_absent(&run.present) {
                        run.log.close(stage, sweep.touch(parties, touch.time));
                    }
                }
            }
        }
        self.restage(&gone);
        Ok(())
    }
}
