//! What the host keeps of the measures between two steps: the loads' totals, and the arrivals at the barriers.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::plan::{MeasurePlan, Site};
use crate::particles::interface::LOAD_WORDS;
use crate::state::Arrival;

/// The sums in a slot: a force, a torque and a power.
const LOAD_SUMS: usize = 7;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gathered {
    /// The steps that had been taken when the sums began.
    pub since: u64,
    /// The steps that had been taken when the means since the last sample began.
    pub means_since: u64,
    pub loads: Vec<LoadTotals>,
    /// For each barrier, in order of time and then of id.
    pub arrivals: Vec<Vec<Arrival>>,
}

/// The time that a load's force and a bulk's stress are means over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Means {
    SinceSample,
    /// The last step for a load, and the present moment for a stress. Nothing then depends on when samples are taken.
    Latest,
}

/// In the device's counts, summed over halves of substeps.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct LoadTotals {
    pub all: [i128; LOAD_SUMS],
    /// What `all` was when the means began.
    pub before_means: [i128; LOAD_SUMS],
    /// What `all` was when the last step began.
    pub before_step: [i128; LOAD_SUMS],
    pub peak_force: f64,
}

/// The substeps whose slots a submission brings back.
#[derive(Debug, Clone, Copy)]
pub struct SubmittedLoads {
    /// They start a step that follows a sample.
    pub starts_means: bool,
    pub starts_step: bool,
    /// Leapfrog starts with half a kick.
    pub starts_run: bool,
}

impl Gathered {
    pub fn new(plan: &MeasurePlan, steps: u64) -> Self {
        let barriers = plan.sites.iter().filter(|site| matches!(site, Site::Barrier(_))).count();
        let loads = vec![LoadTotals::default(); plan.loads as usize];
        Self { since: steps, means_since: steps, loads, arrivals: vec![Vec::new(); barriers] }
    }

    /// The slots of a substep that did not run are zero, so a submission that halted counts like any other.
    pub fn add_loads(&mut self, plan: &MeasurePlan, submitted: SubmittedLoads, slots: &[u32]) {
        if submitted.starts_means {
            self.loads.iter_mut().for_each(|load| load.before_means = load.all);
        }
        if submitted.starts_step {
            self.loads.iter_mut().for_each(|load| load.before_step = load.all);
        }
        let stripe_words = LOAD_WORDS as usize * self.loads.len();
        for (substep, stripes) in slots.chunks(stripe_words * plan.stripes as usize).enumerate() {
            let halves = if submitted.starts_run && substep == 0 { 1 } else { 2 };
            for (number, load) in self.loads.iter_mut().enumerate() {
                let slots = || stripes.chunks(stripe_words).map(|stripe| &stripe[LOAD_WORDS as usize * number..]);
                let sums: [i128; LOAD_SUMS] =
                    std::array::from_fn(|sum| slots().map(|slot| i128::from(wide(slot, sum))).sum());
                load.all.iter_mut().zip(sums).for_each(|(total, sum)| *total += halves * sum);
                load.peak_force = load.peak_force.max(three_of(&sums, 0).length());
            }
        }
    }
}

/// The sum numbered `index` among some of two words each.
pub fn wide(words: &[u32], index: usize) -> i64 {
    (u64::from(words[2 * index + 1]) << 32 | u64::from(words[2 * index])).cast_signed()
}

pub fn three_of(sums: &[i128], first: usize) -> DVec3 {
    DVec3::from_array(std::array::from_fn(|axis| sums[first + axis] as f64))
}
