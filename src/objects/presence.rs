//! Objects that come and go during a run.

use super::Objects;
use super::contact::Pair;
use super::log::Touch;
use crate::scene::Role;
use crate::state::Party;

impl Objects {
    /// Brings in and takes out the objects whose time has come.
    pub(super) fn appear_and_vanish(&mut self, time: f64) {
        let (stage, run) = (&self.stage, &mut self.run);
        let is_due = |object: usize| stage.scene.objects[object].lifetime.covers(run.step) && !run.collected[object];
        let changed: Vec<usize> =
            (0..run.present.len()).filter(|&object| run.present[object] != is_due(object)).collect();
        if changed.is_empty() {
            return;
        }
        changed.iter().for_each(|&object| run.present[object] ^= true);
        for parties in run.log.open_with_absent(&run.present) {
            run.log.close(stage, Touch::among(stage, parties, &run.movers, time));
        }
        run.is_new = true;
        self.restage(&changed);
    }

    /// Brings the solver and the contacts up to date with objects that have come or gone, and wakes what they touch.
    pub(super) fn restage(&mut self, changed: &[usize]) {
        let (scene, run) = (self.stage.scene.clone(), &mut self.run);
        for (object, body) in changed.iter().map(|&object| (object, scene.objects[object].body)) {
            if scene.bodies[body].root == object && scene.bodies[body].is_dynamic() {
                run.movers[body].is_moving = run.present[object];
                run.solver.set_present(body, run.present[object]);
            }
        }
        let mut is_changed = vec![false; scene.objects.len()];
        changed.iter().for_each(|&object| is_changed[object] = scene.objects[object].role == Role::Solid);
        if !is_changed.contains(&true) {
            return;
        }
        let mut beside = vec![false; run.movers.len()];
        let mut mark = |pairs: &[Pair]| {
            let is_changed = |party: &Party| party.object().is_some_and(|object| is_changed[object]);
            let affected = pairs.iter().filter(|pair| pair.parties.iter().any(is_changed));
            affected.flat_map(|pair| pair.movers).for_each(|mover| beside[mover] = true);
        };
        mark(&self.run.pairs);
        self.find_contacts(&vec![true; self.run.movers.len()]);
        mark(&self.run.pairs);
        self.wake(|mover, _| beside[mover]);
    }
}
