//! Mending what has made the device halt, or saying why the run cannot go on.

use super::Pipeline;
use crate::error::{Error, Result};
use crate::particles::bodies::moved_solids;
use crate::particles::deep_overlap::{self, Moment};
use crate::particles::interface::halt;
use crate::particles::springs::MAX_NEIGHBOURS;

/// After a body has strayed, the step is replayed with this many times the allowance.
const SLACK_GROWTH: f64 = 4.0;

impl Pipeline {
    /// Mends the causes of a halt, so that the next submission replays from the substep `clock`.
    pub(super) fn recover(&mut self, clock: u64) -> Result<()> {
        self.fail_unless_mendable(clock)?;
        if self.control.has_halted_for(halt::LISTS_STALE) {
            self.setup.tuning.take_more_care();
        }
        if self.control.has_halted_for(halt::BODY_STRAYED) {
            self.steps.iter_mut().for_each(|input| input.slack *= SLACK_GROWTH);
        }
        if self.control.has_halted_for(halt::STORE_FULL) {
            self.grow_pool()?;
        }
        if self.control.has_halted_for(halt::FIRST_DEEP) {
            self.control.has_been_deep = 1;
            if self.deep_overlap.is_none() {
                self.deep_overlap = Some(self.describe_deep_overlap(clock)?);
            }
        }
        self.control.restart();
        self.clock = clock;
        self.tuned_at = clock;
        // The refreshes of the dropped submissions never ran.
        self.refreshed_for = Default::default();
        self.must_restart = true;
        self.must_retune = true;
        self.gpu.write(&self.fixtures.control, &[self.control])
    }

    /// The overlap was deep in the substep before `clock`.
    fn describe_deep_overlap(&self, clock: u64) -> Result<String> {
        let input = self.steps.iter().rfind(|input| input.first_clock < clock).expect("its step is unfinished");
        let moment = Moment {
            step: input.step,
            starts_step: clock == input.first_clock + 1,
            records: self.storage.download(&self.gpu, deep_overlap::COLUMNS, self.control.count, clock)?,
            solids: moved_solids(&self.setup, &input.kinematics, &self.gpu.download(&self.fixtures.progress)?),
        };
        Ok(deep_overlap::warning(&self.setup, &moment, self.control.deep_id))
    }

    fn grow_pool(&mut self) -> Result<()> {
        let old_size = self.storage.layout.store_size;
        // The count of used records includes the blocks that were refused.
        self.storage.grow_pool(&self.gpu, self.control.store_used.max(old_size).into())?;
        self.control.store_used = old_size;
        self.rebind();
        Ok(())
    }

    fn fail_unless_mendable(&self, clock: u64) -> Result<()> {
        if self.control.has_halted_for(halt::BLOWN_UP) {
            let step = self.steps.iter().rfind(|input| input.first_clock < clock).map_or(0, |input| input.step + 1);
            let substeps = u64::from(self.setup.substeps());
            return Err(Error::Run(format!(
                "the simulation blew up in step {step}, at particle {}. Raise `substeps` (now {substeps}; try {}), \
                 and check that nothing starts deep inside a particle or crushes one",
                self.control.blown_up_id,
                4 * substeps
            )));
        }
        if self.control.has_halted_for(halt::BOND_TOO_LONG) {
            return Err(Error::Run(format!(
                "a bond of particle {} has been stretched far beyond what a beam describes. Give the bonds a \
                 `tensile_strength`, or a higher `youngs_modulus`",
                self.control.blown_up_id
            )));
        }
        if self.control.has_halted_for(halt::LIST_TOO_LONG) {
            return Err(Error::Run(format!(
                "one particle has more than {MAX_NEIGHBOURS} neighbours. Make the largest particles smaller, or turn \
                 them into objects"
            )));
        }
        if self.control.has_halted_for(halt::SEARCH_CUT) {
            return Err(Error::Run(format!(
                "{} ends a shader's loops after 65,535 turns, and one particle has more than that to search. Make the \
                 largest particles smaller or turn them into objects, coarsen the terrain or meshes, or use a GPU",
                self.gpu.info.name
            )));
        }
        Ok(())
    }
}
