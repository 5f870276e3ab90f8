//! One freedom that a joint takes away, limits or drives.

use glam::DVec3;

use super::body::{SolverBody, Twist};

/// No row is made stiffer than this many times its own effective mass. A factorisation would lose the mass in rounding.
const MAX_STIFFNESS_RATIO: f64 = 1e12;

/// The law is speed − `target` + `compliance` × `impulse` = 0, as far as the bounds allow.
///
/// The speed is that of the second body against the first, and the impulse acts on the second. A row about an axis has
/// a length in its moments, so that every row's speed is in m/s.
#[derive(Debug, Clone, Copy)]
pub struct JointRow {
    pub bodies: [usize; 2],
    /// The force for each unit of the impulse, and its moment about each body's centre.
    pub direction: DVec3,
    pub moments: [DVec3; 2],
    pub target: f64,
    /// It is 0 unless the row gives way, as a spring does.
    pub compliance: f64,
    /// The least and the greatest impulse. Either may be infinite.
    pub bounds: [f64; 2],
    pub impulse: f64,
}

impl JointRow {
    pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

    /// Its direction and its two moments, in the order of a coupling's parts.
    pub(super) fn parts(&self) -> [DVec3; 3] {
        [self.direction, self.moments[0], self.moments[1]]
    }

    /// Its speed between two bodies with these velocities and spins.
    pub fn speed_between(&self, [first, second]: [Twist; 2]) -> f64 {
        self.direction.dot(second[0] - first[0]) + self.moments[1].dot(second[1]) - self.moments[0].dot(first[1])
    }

    pub fn speed(&self, bodies: &[SolverBody]) -> f64 {
        self.speed_between(self.bodies.map(|body| [bodies[body].velocity, bodies[body].spin]))
    }

    /// Its speed, given a twist for each of the problem's bodies.
    pub(super) fn speed_from(&self, twists: &[Twist]) -> f64 {
        self.speed_between(self.bodies.map(|body| twists[body]))
    }

    /// The residual of its law. More impulse makes it greater.
    pub(super) fn excess(&self, bodies: &[SolverBody]) -> f64 {
        self.speed(bodies) - self.target + self.compliance * self.impulse
    }

    /// The speed that a unit of its impulse gives, if nothing else holds the two bodies.
    pub fn mobility(&self, bodies: &[SolverBody]) -> f64 {
        let of_side = |side: usize| {
            let body = &bodies[self.bodies[side]];
            let moment = self.moments[side];
            self.direction.dot(body.inverse_mass * self.direction) + moment.dot(body.inverse_inertia * moment)
        };
        of_side(0) + of_side(1)
    }

    /// The least compliance that a linear system can give it.
    pub(super) fn least_compliance(&self, bodies: &[SolverBody]) -> f64 {
        self.mobility(bodies) / MAX_STIFFNESS_RATIO
    }

    /// The size of its larger bound, or 0 unless it has two.
    pub(super) fn greatest_bound(&self) -> f64 {
        let greatest = self.bounds[0].abs().max(self.bounds[1].abs());
        if greatest.is_finite() { greatest } else { 0.0 }
    }

    /// Gives the bodies an impulse along it.
    pub fn push(&self, bodies: &mut [SolverBody], impulse: f64) {
        for (side, impulse) in [-impulse, impulse].into_iter().enumerate() {
            let body = &mut bodies[self.bodies[side]];
            body.velocity += body.inverse_mass * (impulse * self.direction);
            body.spin += body.inverse_inertia * (impulse * self.moments[side]);
        }
    }
}
