//! When the grids take their snapshots. It depends on nothing but the scene.

use std::ops::Range;

/// A snapshot costs about as much as seven substeps.
const SUBSTEPS_PER_SNAPSHOT: u32 = 48;

/// A long step has several snapshots, and a short one may have none.
#[derive(Debug, Clone, Copy)]
pub struct GridSnapshots {
    steps_apart: u64,
    in_a_step: u32,
    substeps_apart: u32,
}

impl GridSnapshots {
    pub fn new(substeps: u32) -> Self {
        let in_a_step = (substeps / SUBSTEPS_PER_SNAPSHOT).max(1);
        Self {
            steps_apart: SUBSTEPS_PER_SNAPSHOT.div_ceil(substeps).into(),
            in_a_step,
            substeps_apart: substeps / in_a_step,
        }
    }

    /// For the substep `index` of the step that follows `steps` others.
    pub fn is_due(self, steps: u64, index: u32) -> bool {
        let is_first_of_part =
            index.is_multiple_of(self.substeps_apart) && index / self.substeps_apart < self.in_a_step;
        steps.is_multiple_of(self.steps_apart) && is_first_of_part
    }

    pub fn count_in(self, steps: Range<u64>) -> u64 {
        let steps_with_any =
            steps.end.div_ceil(self.steps_apart).saturating_sub(steps.start.div_ceil(self.steps_apart));
        steps_with_any * u64::from(self.in_a_step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_is_that_of_the_substeps_which_take_one() {
        for (substeps, steps) in [(1, 3..200), (7, 0..50), (48, 2..5), (100, 1..4), (997, 0..2), (5, 9..9)] {
            let snapshots = GridSnapshots::new(substeps);
            let all = steps.clone().flat_map(|step| (0..substeps).map(move |index| (step, index)));
            assert_eq!(
                all.filter(|&(step, index)| snapshots.is_due(step, index)).count() as u64,
                snapshots.count_in(steps)
            );
        }
    }
}
