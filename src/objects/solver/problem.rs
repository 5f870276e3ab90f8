//! The bodies and the rows of one solve.

use std::ops::Range;

use glam::{DMat3, DVec3};

/// A row whose direction has less than this share of a point's mobility is blocked by a lock, and gets no impulse.
const MIN_MOBILITY_SHARE: f64 = 1e-9;

#[derive(Debug, Clone, Default)]
pub struct Problem {
    pub bodies: Vec<SolverBody>,
    pub patches: Vec<Patch>,
    pub rows: Vec<Row>,
}

/// A body that cannot be moved is [`Self::IMMOVABLE`]. If it is in motion, the rows' targets say so.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SolverBody {
    pub velocity: DVec3,
    pub spin: DVec3,
    /// For each world axis, and 0 along one that is held.
    pub inverse_mass: DVec3,
    /// In world axes, with nothing about a held one.
    pub inverse_inertia: DMat3,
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
    /// The impulse along the normal.
    pub pressure: f64,
    /// The impulse across the normal.
    pub shear: DVec3,
    /// 0, except while an impact springs back.
    pub min_pressure: f64,
    pub(super) mobility: Mobility,
}

/// How a point's relative velocity answers an impulse there.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Mobility {
    /// The velocity that a unit impulse along the normal gives.
    pub from_pressure: DVec3,
    /// The effective mass along the normal, or 0 if nothing can move that way.
    pub normal_mass: f64,
    /// The least effective mass across the normal, or 0.
    pub tangent_mass: f64,
    /// The greatest speed that a unit impulse across the normal gives along itself.
    pub across: f64,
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
    /// At most the least effective inertia, or 0 if nothing can turn.
    pub(super) inertia: f64,
}

impl SolverBody {
    pub const IMMOVABLE: Self =
        Self { velocity: DVec3::ZERO, spin: DVec3::ZERO, inverse_mass: DVec3::ZERO, inverse_inertia: DMat3::ZERO };

    pub fn is_movable(&self) -> bool {
        self.inverse_mass != DVec3::ZERO || self.inverse_inertia != DMat3::ZERO
    }

    /// The matrix that takes an impulse at a lever to the velocity that it gives there: 1/m − [r]× I⁻¹ [r]×.
    fn mobility_at(&self, lever: DVec3) -> DMat3 {
        let DMat3 { x_axis, y_axis, z_axis } = self.inverse_inertia;
        DMat3::from_cols(
            (y_axis * lever.z - z_axis * lever.y).cross(lever) + self.inverse_mass.x * DVec3::X,
            (z_axis * lever.x - x_axis * lever.z).cross(lever) + self.inverse_mass.y * DVec3::Y,
            (x_axis * lever.y - y_axis * lever.x).cross(lever) + self.inverse_mass.z * DVec3::Z,
        )
    }
}

impl Row {
    pub fn new(levers: [DVec3; 2], normal: DVec3, target: DVec3) -> Self {
        Self { levers, normal, target, ..Self::default() }
    }

    /// With a guess at its impulse.
    pub fn warm_started(self, impulse: DVec3) -> Self {
        let pressure = impulse.dot(self.normal);
        if pressure > 0.0 { Self { pressure, shear: impulse - pressure * self.normal, ..self } } else { self }
    }

    pub fn impulse(&self) -> DVec3 {
        self.pressure * self.normal + self.shear
    }

    /// The relative velocity, less the target.
    pub fn excess(&self, first: &SolverBody, second: &SolverBody) -> DVec3 {
        let of_first = first.velocity + first.spin.cross(self.levers[0]);
        let of_second = second.velocity + second.spin.cross(self.levers[1]);
        of_second - of_first - self.target
    }
}

impl Rolling {
    pub fn new(arm: f64, target: DVec3, couple: DVec3) -> Self {
        Self { arm, target, couple, inertia: 0.0 }
    }

    /// The relative spin, less the target.
    pub fn excess(&self, first: &SolverBody, second: &SolverBody) -> DVec3 {
        second.spin - first.spin - self.target
    }
}

impl Mobility {
    fn new(matrix: DMat3, normal: DVec3) -> Self {
        let trace = matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z;
        let from_pressure = matrix * normal;
        let along = from_pressure.dot(normal);
        // The part across the normal is a symmetric 2 × 2 matrix. With its trace T and the sum S of its squared entries,
        // its larger eigenvalue is T/2 + √(S/2 − T²/4).
        let all_squares =
            matrix.x_axis.length_squared() + matrix.y_axis.length_squared() + matrix.z_axis.length_squared();
        let squares = all_squares - 2.0 * from_pressure.length_squared() + along * along;
        let half_trace = 0.5 * (trace - along);
        let across = half_trace + (0.5 * squares - half_trace * half_trace).max(0.0).sqrt();
        let mass = |mobility: f64| if mobility > MIN_MOBILITY_SHARE * trace { mobility.recip() } else { 0.0 };
        let tangent_mass = if mass(half_trace) > 0.0 { mass(across) } else { 0.0 };
        Self { from_pressure, normal_mass: mass(along), tangent_mass, across }
    }
}

impl Problem {
    pub fn new(bodies: Vec<SolverBody>) -> Self {
        Self { bodies, ..Self::default() }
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
        let [first, second] = bodies.map(|body| &self.bodies[body]);
        let start = self.rows.len();
        self.rows.extend(rows.map(|row| {
            let matrix = first.mobility_at(row.levers[0]) + second.mobility_at(row.levers[1]);
            let mobility = Mobility::new(matrix, row.normal);
            match mobility.normal_mass > 0.0 {
                true => Row { mobility, ..row },
                false => Row { mobility, pressure: 0.0, shear: DVec3::ZERO, ..row },
            }
        }));
        let rolling = rolling.map(|rolling| {
            // No eigenvalue of a matrix exceeds the largest sum of a row's sizes (Gershgorin).
            let sum = first.inverse_inertia + second.inverse_inertia;
            let most = (sum.x_axis.abs() + sum.y_axis.abs() + sum.z_axis.abs()).max_element();
            Rolling { inertia: if most > 0.0 { most.recip() } else { 0.0 }, ..rolling }
        });
        self.patches.push(Patch { bodies, rows: start..self.rows.len(), friction, rolling });
    }

    /// The highest speed at which a point closes beyond its target.
    pub fn worst_closing_speed(&self) -> f64 {
        let of_patch = |patch: &Patch| {
            let [first, second] = patch.bodies.map(|body| &self.bodies[body]);
            let speeds = self.rows[patch.rows.clone()].iter().map(|row| -row.excess(first, second).dot(row.normal));
            speeds.fold(0.0, f64::max)
        };
        self.patches.iter().map(of_patch).fold(0.0, f64::max)
    }

    pub(super) fn greatest_pressure(&self) -> f64 {
        self.rows.iter().map(|row| row.pressure).fold(0.0, f64::max)
    }

    /// The impulse that would give all the bodies the highest speed at which a point closes, or springs back.
    pub(super) fn stopping_impulse(&self) -> f64 {
        let inverse_masses = self.bodies.iter().map(|body| body.inverse_mass.max_element());
        let mut mass: f64 = inverse_masses.filter(|&inverse| inverse > 0.0).map(f64::recip).sum();
        let mut speed: f64 = 0.0;
        for patch in &self.patches {
            let [first, second] = patch.bodies.map(|body| &self.bodies[body]);
            for row in &self.rows[patch.rows.clone()] {
                mass = mass.max(row.mobility.normal_mass);
                let springing = row.min_pressure * row.mobility.from_pressure.dot(row.normal);
                speed = speed.max(springing - row.excess(first, second).dot(row.normal));
            }
        }
        mass * speed
    }

    /// Applies the impulses that the rows hold to the bodies.
    pub(super) fn apply_impulses(&mut self) {
        for patch in &self.patches {
            let couple = patch.rolling.map_or(DVec3::ZERO, |rolling| rolling.couple);
            let mut impulse = DVec3::ZERO;
            let mut moments = [couple; 2];
            for row in self.rows[patch.rows.clone()].iter().filter(|row| row.pressure != 0.0) {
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

    /// Multiplies every impulse by a factor, and leaves the bodies as they are.
    pub fn scale_impulses(&mut self, factor: impl Fn(usize) -> f64) {
        for (index, patch) in self.patches.iter_mut().enumerate() {
            let factor = factor(index);
            for row in &mut self.rows[patch.rows.clone()] {
                row.pressure *= factor;
                row.shear *= factor;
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
    pub fn power_of(&self, bodies: &[SolverBody]) -> f64 {
        let of_patch = |patch: &Patch| {
            let [first, second] = patch.bodies.map(|body| &bodies[body]);
            let loaded = self.rows[patch.rows.clone()].iter().filter(|row| row.pressure > 0.0);
            let of_points: f64 = loaded.map(|row| row.impulse().dot(row.excess(first, second))).sum();
            of_points + patch.rolling.map_or(0.0, |rolling| rolling.couple.dot(rolling.excess(first, second)))
        };
        self.patches.iter().map(of_patch).sum()
    }
}

/// The nearest vector that is no longer than `limit`.
pub(super) fn within(limit: f64, vector: DVec3) -> DVec3 {
    let squared = vector.length_squared();
    if squared > limit * limit { vector * (limit / squared.sqrt()) } else { vector }
}
