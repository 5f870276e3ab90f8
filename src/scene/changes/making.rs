//! Making a change to a scene, and trying them all out before the run.

use std::sync::Arc;

use serde_json::Value;

use super::settable::check_settable;
use super::{Foreseen, Trigger};
use crate::scene::description::Scene;
use crate::scene::draft::{Setting, path_of};
use crate::scene::fault::{Checked, Fault, Within};
use crate::scene::load::checked_spec_of;

impl Scene {
    /// Makes one of its changes, at the end of a step.
    pub fn make_change(&mut self, index: usize, step: u64) -> Checked<()> {
        let list = self.changes.list.clone();
        self.set_all(&list[index].settings, self.time_at(step)).within("set").within(index).within("changes")
    }

    /// Makes a change that is not one of its own, at the end of a step. If that fails, the scene is left half changed.
    pub fn make_unlisted_change(&mut self, settings: &[(String, Value)], step: u64) -> Checked<()> {
        self.set_all(settings, self.time_at(step))?;
        self.be_ready_for(&self.clone());
        Ok(())
    }

    /// The indices of its changes, in the order in which they are expected: as listed, but with those that have a time
    /// in order of time among themselves.
    pub fn expected_changes(&self) -> Vec<usize> {
        let step_of = |index: usize| match self.changes.list[index].trigger {
            Trigger::Step(step) => Some(step),
            Trigger::Value { .. } => None,
        };
        let all = 0..self.changes.list.len();
        let mut timed: Vec<(u64, usize)> = all.clone().filter_map(|index| Some((step_of(index)?, index))).collect();
        timed.sort_unstable();
        let mut timed = timed.into_iter().map(|(_, index)| index);
        all.map(|index| step_of(index).and_then(|_| timed.next()).unwrap_or(index)).collect()
    }

    /// Makes every change to a copy, which finds their mistakes, and notes what the run has to be ready for.
    pub(in crate::scene) fn rehearse_changes(&mut self) -> Checked<()> {
        if self.changes.list.is_empty() {
            return Ok(());
        }
        let expected = self.expected_changes();
        self.rehearse(&expected)?;
        // A condition may come true at any time, so no change may count on one coming before or after it.
        let is_timed = |index: &usize| matches!(self.changes.list[*index].trigger, Trigger::Step(_));
        let (timed, mut conditional): (Vec<usize>, Vec<usize>) = expected.into_iter().partition(is_timed);
        if conditional.is_empty() {
            return Ok(());
        }
        let reordered = |fault: Fault| Fault {
            message: format!(
                "{}. That is if the conditions come true in another order. Set the whole value",
                fault.message
            ),
            ..fault
        };
        self.rehearse(&[&timed[..], &conditional].concat()).map_err(reordered)?;
        conditional.reverse();
        self.rehearse(&[conditional, timed].concat()).map_err(reordered)
    }

    fn rehearse(&mut self, order: &[usize]) -> Checked<()> {
        let mut copy = self.clone();
        for &index in order {
            copy.make_change(index, 0)?;
            self.be_ready_for(&copy);
        }
        Ok(())
    }

    fn be_ready_for(&mut self, changed: &Self) {
        self.changes.foreseen.note(changed);
        for (group, changed) in self.groups.iter_mut().zip(&changed.groups) {
            if let Some((emitter, changed)) = group.emitter_mut().zip(changed.emitter()) {
                emitter.top_rate = emitter.top_rate.max(changed.rate);
            }
        }
    }

    /// A fault lies under the path that is to blame, if one is.
    fn set_all(&mut self, settings: &[(String, Value)], time: f64) -> Checked<()> {
        let mut document = self.changes.document.take().unwrap_or_else(|| Arc::new(self.draft.document().clone()));
        let mut written = Vec::new();
        for (path, value) in settings {
            let keys = Setting::new(path, value.clone()).and_then(|it| it.apply(Arc::make_mut(&mut document)));
            let keys = keys.map_err(|why| Fault::at(path, why))?;
            check_settable(&keys).within(path)?;
            if let [section, name, ..] = &keys[..]
                && section == "materials"
            {
                self.context().material(Some(name)).map_err(|fault| Fault::at(path, fault.message))?;
            }
            if let [section, index, ..] = &keys[..]
                && section == "particles"
                && index.parse().ok().and_then(|index: usize| self.groups.get(index)?.emitter()).is_none()
            {
                return Err(Fault::at(
                    path,
                    "is for an emitter, and this group has none. Give it `emit` from the start",
                ));
            }
            written.push((path, keys));
        }
        let blamed = |fault: Fault| {
            let is_related = |keys: &[String]| fault.keys.starts_with(keys) || keys.starts_with(&fault.keys);
            let cause = written.iter().find(|(_, keys)| is_related(keys));
            let message = match cause {
                Some((_, keys)) if *keys == fault.keys => fault.message.clone(),
                _ => format!("after this change, {}: {}", path_of(&document, &fault.keys), fault.message),
            };
            Fault { keys: cause.map(|(path, _)| (*path).clone()).into_iter().collect(), message }
        };
        checked_spec_of(&document).and_then(|spec| spec.amend(self, time)).map_err(blamed)?;
        self.changes.document = Some(document);
        Ok(())
    }
}

impl Foreseen {
    fn note(&mut self, scene: &Scene) {
        for surface in scene.particle_surfaces() {
            self.rolling_friction |= surface.rolling_friction > 0.0;
            self.cohesion |= surface.cohesion > 0.0;
            self.adhesion |= surface.adhesion > 0.0;
        }
        self.lift |= scene.can_lift();
        self.belts |= scene.has_belts();
    }
}
