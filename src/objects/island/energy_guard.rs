//! Keeping the first solve of a substep from adding energy.
//!
//! The rows' targets follow the curves on which their points move, and those curves are true only near the trials.
//! Where friction or a wedge jams a body, holding it to them can put a great deal of energy into it. The solve is then
//! repeated with targets that can do no work.

use glam::DVec3;

use super::data::Island;
use super::flights::Waypoint;
use super::rows::row_between;
use crate::objects::solver::{Problem, SolverBody};

/// The share of the kinetic energy that a solve may add. Following a curve through an angle θ rightly adds θ²/4, which
/// the second half of the substep takes back, and this share is above that.
const MAX_ENERGY_SHARE: f64 = 0.05;

impl Island<'_> {
    /// Whether the solved problem has more energy than it should. `kicked` holds the bodies before the solve.
    pub(super) fn has_added_energy(&self, problem: &Problem, kicked: &[SolverBody], starts: &[Waypoint]) -> bool {
        let before = self.kinetic_energy(kicked, starts);
        let mut added = self.kinetic_energy(&problem.bodies, starts) - before;
        // Motors and springs may do work.
        for row in &problem.joint_rows {
            added -= 0.5 * row.impulse * (row.speed(kicked) + row.speed(&problem.bodies));
        }
        if added > MAX_ENERGY_SHARE * before {
            // So may belts and bodies on paths. Their work is dearer to find, so that is done only when it matters.
            let rows = problem.rows.iter().zip(self.straight_targets());
            added -= rows.map(|(row, target)| row.impulse().dot(target)).sum::<f64>();
        }
        added > MAX_ENERGY_SHARE * before
    }

    /// Leaves the targets with nothing that could do work: only the room to close a gap, and the motion of paths.
    pub(super) fn straighten_rows(&self, problem: &mut Problem) {
        for (row, straight) in problem.rows.iter_mut().zip(self.straight_targets()) {
            row.target = straight + (row.target - straight).dot(row.normal).min(0.0) * row.normal;
        }
    }

    /// For each point, the target that holds it still now, whatever curve it will follow.
    fn straight_targets(&self) -> impl Iterator<Item = DVec3> {
        self.points()
            .map(|(manifold, point)| row_between(self, manifold, &point.geometry, self.states_of(manifold)).target)
    }

    /// The members' kinetic energy, with the velocities of `bodies` and the rotations of `starts`.
    fn kinetic_energy(&self, bodies: &[SolverBody], starts: &[Waypoint]) -> f64 {
        let of_member = |slot: usize| {
            let member = &self.members[slot];
            let SolverBody { velocity, spin, .. } = bodies[slot];
            let momentum = self.inertia_of(member).momentum(starts[slot].state.rotation, spin);
            0.5 * (self.body_of(member).mass * velocity.length_squared() + spin.dot(momentum))
        };
        (0..self.members.len()).map(of_member).sum()
    }
}
