//! How much work an island's solves may take.
//!
//! A few sweeps in each substep keep up with a heap that is tumbling. But they leave a tall one slightly springy, and
//! it would sway for ever instead of falling asleep. So an island that is nearly at rest gets more sweeps, and now and
//! then an exact solve, after which the sweeps have nothing left to do.

use super::data::Island;
use crate::objects::contact::Manifold;
use crate::objects::solver::{Care, Effort, Solved};

/// An island of up to this many bodies is always solved patiently. Joined bodies count as one.
const FEW_BODIES: usize = 5;
/// An island is calm while the relative speed at each loaded contact is within this share of its natural speed.
const CALM_SHARE: f64 = 0.05;
/// A calm island whose solves are not exact gets thorough ones for this many of its longest substeps in a row. One is
/// not always enough, since a wall that is stopped too suddenly tips.
const THOROUGH_FOR: f64 = 4.0;
/// Its turn for those comes once in this many of its longest substeps.
const THOROUGH_EVERY: f64 = 24.0;
/// A heap is steady if half a substep changes no body's speed by more than this share of the island's natural speed.
const STEADY_SHARE: f64 = 2e-4;

/// How one substep is solved.
#[derive(Clone, Copy)]
pub struct Treatment {
    pub effort: Effort,
    /// Whether points within the slop count as closed. Closing such gaps exactly would keep a heap rattling.
    pub is_settling: bool,
    /// The share of the points' stored forces that the forces of this substep replace.
    weight: f64,
    /// Whether a direct solve may find the heap swaying.
    may_sway: bool,
}

impl Treatment {
    /// The share of the stored forces that the forces of a solve replace. `change` is the greatest change in a body's
    /// speed over that half of the substep, if it is known.
    ///
    /// A direct solve stops a swaying heap. Sweeps that started from its impulses would give them again and again, and
    /// swing the heap harder than before. So they are kept only if there was nothing left to stop.
    pub fn weight_of(&self, solved: Solved, change: Option<f64>) -> f64 {
        let is_steady = change.is_some_and(|change| change <= STEADY_SHARE * self.effort.speed);
        if solved.is_direct && self.may_sway && !is_steady { 0.0 } else { self.weight }
    }
}

impl Island<'_> {
    pub(super) fn has_few_bodies(&self) -> bool {
        self.pieces() <= FEW_BODIES
    }

    /// The care for a solve that has no bearing on sleep, such as that of an impact or of an overlap.
    pub(super) fn default_care(&self) -> Care {
        if self.has_few_bodies() { Care::Patient } else { Care::Quick }
    }

    /// How to solve the substep that ends at this time.
    pub(super) fn treatment_until(&self, end: f64, weight: f64) -> Treatment {
        // A cold island has no stored forces to warm-start from.
        let is_cold = !self.manifolds.iter().any(Manifold::is_loaded);
        let is_calm = !self.has_few_bodies() && self.is_calm(is_cold);
        let turn_of = |time: f64| (time / (THOROUGH_EVERY * self.longest_substep)).floor();
        let is_its_turn = turn_of(end) > turn_of(self.time - (THOROUGH_FOR - 1.0) * self.longest_substep);
        let is_due = is_its_turn && self.manifolds.iter().any(|manifold| !manifold.is_exact);
        // A cold one, such as a wall that first feels its weight, cannot wait for its turn.
        let care = if is_calm && (is_cold || is_due) {
            Care::Thorough
        } else if is_calm || self.has_few_bodies() || self.moves_as_one() {
            Care::Patient
        } else {
            Care::Quick
        };
        let is_settling = is_calm && !is_cold;
        let may_sway = is_settling && care == Care::Thorough;
        Treatment { effort: Effort { speed: self.natural_speed, care }, is_settling, weight, may_sway }
    }

    /// Whether all loaded contacts are still. A cold island has none, so there every pair that has points counts.
    fn is_calm(&self, is_cold: bool) -> bool {
        let counts = |manifold: &&Manifold| if is_cold { !manifold.points.is_empty() } else { manifold.is_loaded() };
        self.manifolds.iter().filter(counts).all(|manifold| self.is_still(manifold))
    }

    /// Whether the members that press on each other keep together, however they slide over other things. A row of
    /// crates that is pushed does, and an error in it is never shaken out.
    fn moves_as_one(&self) -> bool {
        let counts =
            |manifold: &&Manifold| manifold.slots.iter().all(|&slot| self.is_member(slot)) && manifold.is_loaded();
        self.manifolds.iter().filter(counts).all(|manifold| self.is_still(manifold))
    }

    fn is_still(&self, manifold: &Manifold) -> bool {
        let [host, visitor] = self.states_of(manifold);
        let relative = visitor.velocity_at(manifold.place - manifold.offset) - host.velocity_at(manifold.place);
        relative.length() <= CALM_SHARE * self.natural_speed
    }
}
