//! When to stop looking for gaps, and when to give up pushing.
//!
//! The *strain* of some balls is the sum of their overlaps, each as a share of the radii. Pushing ends when it is 0.

use super::request::Failure;

/// Up to this many particles, estimates from volumes and from shares of tries mean little.
pub const FEW: usize = 200;

/// After this many tries at a gap, the particles that are left are dropped regardless.
const MAX_ROUNDS: usize = 100;

/// They are also dropped regardless after a round in which more than this percentage found no gap.
const MAX_BLOCKED_PERCENT: usize = 90;

/// Pushing gives up after this many full searches without progress.
const PATIENCE: usize = 6;

/// A full search is followed by this many passes over the pairs.
pub const PASSES_PER_SEARCH: usize = 24;

/// Small fills are cheap, and often find a way out by chance. So a fill gets further searches, which together handle
/// this many balls.
const SPARE_WORK: usize = 50_000;
/// In that sum, no fill counts as having fewer balls than this.
const MIN_COUNTED_BALLS: usize = 250;

/// A search counts as progress if it finds less than this share of the least strain so far.
const PROGRESS: f64 = 0.9;

/// The blame for a jam goes to the last room that has more than this share of the worst strain.
const BLAMED_STRAIN: f64 = 0.25;

/// Whether to stop looking for gaps after this round, counted from 1.
pub fn has_stalled(round: usize, tried: usize, blocked: usize) -> bool {
    round == MAX_ROUNDS || (tried > FEW && 100 * blocked > MAX_BLOCKED_PERCENT * tried)
}

/// Follows the strain of balls that are being pushed apart.
pub struct Progress {
    least_strain: f64,
    stalled_passes: usize,
    patience_in_passes: usize,
}

impl Progress {
    pub fn new(balls: usize) -> Self {
        let searches = PATIENCE + SPARE_WORK / balls.max(MIN_COUNTED_BALLS);
        Self { least_strain: f64::INFINITY, stalled_passes: 0, patience_in_passes: searches * PASSES_PER_SEARCH }
    }

    /// Takes the strain that a search found, and the number of passes until the next search.
    pub fn record(&mut self, strain: f64, passes: usize) {
        if strain < PROGRESS * self.least_strain {
            self.least_strain = strain;
            self.stalled_passes = 0;
        } else {
            self.stalled_passes += passes;
        }
    }

    /// Fails once patience is at an end. The latest `strain` of each room tells which is to blame.
    pub fn check(&self, strain: &[f64]) -> Result<(), Failure> {
        if self.stalled_passes <= self.patience_in_passes {
            return Ok(());
        }
        let worst = strain.iter().copied().fold(0.0, f64::max);
        let blamed = strain.iter().rposition(|&strain| strain > BLAMED_STRAIN * worst);
        Err(Failure::Jammed(blamed.unwrap_or(strain.len() - 1)))
    }
}
