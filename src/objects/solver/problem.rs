//! The bodies and the rows of one solve.

use std::ops::Range;

use glam::DVec3;

use super::body::SolverBody;
use super::joint_row::JointRow;

#[derive(Debug, Clone, Default)]
pub struct Problem {
    pub bodies: Vec<SolverBody>,
    pub patches: Vec<Patch>,
    pub rows: Vec<Row>,
    /// The rows of one joint lie side by side.
    pub joint_rows: Vec<JointRow>,
}

/// The rows between two bodies that share one friction coefficient and one rolling resistance.
#[derive(Debug, Clone)]
pub struct Patch {
    pub bodies: [usize; 2],
    pub rows: Range<usize>,
    pub friction: f64,
    pub rolling: Option<Rolling>,
}

/// One point of contact. Velocities are those of the second body against the first, and impulses act on the second.
#[derive(Debug, Clone, Copy, Default)]
pub struct Row {
    /// From each body's centre of mass to the point.
    pub levers: [DVec3; 2],
    pub normal: DVec3,
    /// The least speed along the normal, and the velocity across it at which the point sticks.
    pub target: DVec3,
    pub normal_impulse: f64,
    /// It lies across the normal.
    pub friction_impulse: DVec3,
    /// It is 0, except in the expansion of an impact.
    pub min_normal_impulse: f64,
    /// The effective mass along the normal, or 0 if nothing can move that way. A solve works it out first.
    pub(super) mass: f64,
}

/// A couple that opposes the relative spin of a patch's bodies.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rolling {
    /// The greatest couple for each unit of normal impulse, in m.
    pub arm: f64,
    /// The relative spin at which it holds.
    pub target: DVec3,
    /// The angular impulse on the second body.
    pub couple: DVec3,
}

impl Row {
    pub fn new(levers: [DVec3; 2], normal: DVec3, target: DVec3) -> Self {
        Self { levers, normal, target, ..Self::default() }
    }

    /// The row with a guess at its impulse. A guess that would pull is left out.
    pub fn warm_started(self, impulse: DVec3) -> Self {
        let normal_impulse = impulse.dot(self.normal);
        if normal_impulse > 0.0 {
            Self { normal_impulse, friction_impulse: impulse - normal_impulse * self.normal, ..self }
        } else {
            self
        }
    }

    /// A row that cannot move along its normal has a mass of 0, and loses its guess.
    pub(super) fn set_mass(&mut self, mass: f64) {
        self.mass = mass;
        if mass == 0.0 {
            self.normal_impulse = 0.0;
            self.friction_impulse = DVec3::ZERO;
        }
    }

    pub fn impulse(&self) -> DVec3 {
        self.normal_impulse * self.normal + self.friction_impulse
    }

    /// The relative velocity, less the target.
    pub fn excess(&self, first: &SolverBody, second: &SolverBody) -> DVec3 {
        let of_first = first.velocity + first.spin.cross(self.levers[0]);
        let of_second = second.velocity + second.spin.cross(self.levers[1]);
        of_second - of_first - self.target
    }
}

impl Rolling {
    /// The relative spin, less the target.
    pub fn excess(&self, first: &SolverBody, second: &SolverBody) -> DVec3 {
        second.spin - first.spin - self.target
    }
}

impl Problem {
    /// Leaves it empty, with its memory.
    pub fn clear(&mut self) {
        self.bodies.clear();
        self.patches.clear();
        self.rows.clear();
        self.joint_rows.clear();
    }

    pub(super) fn bodies_of(&self, patch: &Patch) -> [&SolverBody; 2] {
        [&self.bodies[patch.bodies[0]], &self.bodies[patch.bodies[1]]]
    }

    /// Adds the rows between two bodies. The impulses that they hold are guesses, not yet applied to the bodies.
    pub fn add_patch(
        &mut self,
        bodies: [usize; 2],
        friction: f64,
        rolling: Option<Rolling>,
        rows: impl Iterator<Item = Row>,
    ) {
        debug_assert_ne!(bodies[0], bodies[1]);
        let start = self.rows.len();
        self.rows.extend(rows);
        self.patches.push(Patch { bodies, rows: start..self.rows.len(), friction, rolling });
    }

    /// The patches in which some point presses.
    pub fn loaded_patches(&self) -> impl Iterator<Item = &Patch> {
        self.patches.iter().filter(|patch| self.rows[patch.rows.clone()].iter().any(|row| row.normal_impulse > 0.0))
    }

    /// The highest speed at which a point closes beyond its target.
    pub fn worst_closing_speed(&self) -> f64 {
        let of_patch = |patch: &Patch| {
            let [first, second] = self.bodies_of(patch);
            let speeds = self.rows[patch.rows.clone()].iter().map(|row| -row.excess(first, second).dot(row.normal));
            speeds.fold(0.0, f64::max)
        };
        self.patches.iter().map(of_patch).fold(0.0, f64::max)
    }

    pub(super) fn greatest_normal_impulse(&self) -> f64 {
        self.rows.iter().map(|row| row.normal_impulse).fold(0.0, f64::max)
    }

    /// The impulse that would give all the bodies the highest speed at which a point closes, or springs back.
    /// What the motors can give comes on top.
    pub(super) fn stopping_impulse(&self) -> f64 {
        let inverse_masses = self.bodies.iter().map(|body| body.inverse_mass.max_element());
        let mut mass: f64 = inverse_masses.filter(|&inverse| inverse > 0.0).map(f64::recip).sum();
        let mut speed: f64 = 0.0;
        for patch in &self.patches {
            let [first, second] = self.bodies_of(patch);
            for row in &self.rows[patch.rows.clone()] {
                mass = mass.max(row.mass);
                let springing = if row.min_normal_impulse > 0.0 && row.mass > 0.0 {
                    row.min_normal_impulse / row.mass
                } else {
                    0.0
                };
                speed = speed.max(springing - row.excess(first, second).dot(row.normal));
            }
        }
        mass * speed + self.joint_rows.iter().map(JointRow::greatest_bound).sum::<f64>()
    }

    /// Applies the impulses that the contacts' rows hold to the bodies.
    pub(super) fn apply_impulses(&mut self) {
        for patch in &self.patches {
            let couple = patch.rolling.map_or(DVec3::ZERO, |rolling| rolling.couple);
            let mut impulse = DVec3::ZERO;
            let mut moments = [couple; 2];
            for row in self.rows[patch.rows.clone()].iter().filter(|row| row.normal_impulse != 0.0) {
                impulse += row.impulse();
                moments[0] += row.levers[0].cross(row.impulse());
                moments[1] += row.levers[1].cross(row.impulse());
            }
            let first = &mut self.bodies[patch.bodies[0]];
            first.velocity -= first.inverse_mass * impulse;
            first.spin -= first.inverse_inertia * moments[0];
            let second = &mut self.bodies[patch.bodies[1]];
            second.velocity += second.inverse_mass * impulse;
            second.spin += second.inverse_inertia * moments[1];
        }
    }

    /// Multiplies every contact's impulse by a factor, and leaves the bodies as they are.
    pub fn scale_impulses(&mut self, factor: impl Fn(usize) -> f64) {
        for (index, patch) in self.patches.iter_mut().enumerate() {
            let factor = factor(index);
            for row in &mut self.rows[patch.rows.clone()] {
                row.normal_impulse *= factor;
                row.friction_impulse *= factor;
            }
            if let Some(rolling) = &mut patch.rolling {
                rolling.couple *= factor;
            }
        }
    }

    /// The sum over the rows of impulse · (velocity − target), for bodies that move as given.
    ///
    /// An impulse does the work impulse · (velocity before + velocity after) / 2, so the mean of this sum before and
    /// after a solve is the energy that the contacts have added, apart from what moving targets have put in.
    pub fn contact_power(&self, bodies: &[SolverBody]) -> f64 {
        let of_patch = |patch: &Patch| {
            let [first, second] = patch.bodies.map(|body| &bodies[body]);
            let loaded = self.rows[patch.rows.clone()].iter().filter(|row| row.normal_impulse > 0.0);
            let of_points: f64 = loaded.map(|row| row.impulse().dot(row.excess(first, second))).sum();
            of_points + patch.rolling.map_or(0.0, |rolling| rolling.couple.dot(rolling.excess(first, second)))
        };
        self.patches.iter().map(of_patch).sum()
    }

    /// The same with the joints' rows too.
    pub fn total_power(&self, bodies: &[SolverBody]) -> f64 {
        let of_joints = self.joint_rows.iter().map(|row| row.impulse * (row.speed(bodies) - row.target));
        of_joints.fold(self.contact_power(bodies), |sum, power| sum + power)
    }
}
