//! What a run should be told about, once each.

use super::pipeline::Pipeline;

/// An emitter is behind once it lacks a whole step's offers, and one in this many of what is due.
const TOLERATED_SHORTFALL: u64 = 50;

#[derive(Debug, Default)]
pub struct Warnings {
    told_fast: bool,
    told_deep: bool,
    /// The groups whose emitters are known to be behind.
    told_behind: Vec<usize>,
    pub waiting: Vec<String>,
}

impl Warnings {
    /// Looks at what the device last reported. `steps` have been submitted.
    pub fn watch(&mut self, pipeline: &Pipeline, steps: u64) {
        let control = &pipeline.control;
        let scene = &pipeline.setup.scene;
        let step_of = |clock: u32| {
            let substeps_since = pipeline.clock - 1 - pipeline.whole_clock(clock);
            steps - substeps_since / u64::from(scene.stepping.substeps)
        };
        if control.fast_clock != 0 && !self.told_fast {
            self.told_fast = true;
            self.waiting.push(format!(
                "in step {} a particle went faster than the {:.3} m/s that the substeps allow for, so its collisions \
                 are coarse. Raise `substeps` above {}",
                step_of(control.fast_clock),
                scene.stepping.allowed_speed,
                scene.stepping.substeps
            ));
        }
        if pipeline.deep_overlap.is_some() && !self.told_deep {
            self.told_deep = true;
            self.waiting.extend(pipeline.deep_overlap.clone());
        }
    }

    /// Call this only when every step has finished.
    pub fn watch_emitters(&mut self, pipeline: &Pipeline, steps: u64) {
        let scene = &pipeline.setup.scene;
        for emitter in &pipeline.setup.emitters {
            let index = emitter.group.index();
            let group = &scene.groups[index];
            let due = pipeline.setup.due_from(emitter.group, steps);
            let emitted = u64::from(pipeline.groups[index].emitted);
            let tolerated = emitter.most_candidates() as u64 + due / TOLERATED_SHORTFALL;
            if emitted + tolerated < due && !self.told_behind.contains(&index) {
                self.told_behind.push(index);
                let achieved = emitted as f64 / emitter.settings.window.open_for(scene.time_at(steps));
                self.waiting.push(format!(
                    "by step {steps} the emitter of \"{}\" has found room for {emitted} of the {due} particles that \
                     are due, which is {achieved:.0} a second. {}",
                    group.name,
                    emitter.advice_after(achieved)
                ));
            }
        }
    }
}
