//! Projected Gauss-Seidel: each row in turn takes the impulse that satisfies it, given all the others.

use glam::DVec3;

use super::problem::{Patch, Problem, Row, SolverBody, within};

/// How much a sweep had to change.
#[derive(Debug, Clone, Copy, Default)]
pub struct Corrections {
    /// The square of the largest speed by which it corrected a row.
    worst_squared: f64,
    /// The sum of each correction's speed times its impulse, which is twice the energy that the sweep took out.
    pub progress: f64,
}

impl Corrections {
    pub fn worst_speed(&self) -> f64 {
        self.worst_squared.sqrt()
    }

    fn add(&mut self, squared_speed: f64, progress: f64) {
        if squared_speed > self.worst_squared {
            self.worst_squared = squared_speed;
        }
        self.progress += progress;
    }
}

/// Visits every row once.
pub fn sweep(problem: &mut Problem) -> Corrections {
    let mut corrections = Corrections::default();
    for patch in &mut problem.patches {
        let Ok([first, second]) = problem.bodies.get_disjoint_mut(patch.bodies) else { continue };
        let rows = &mut problem.rows[patch.rows.clone()];
        for row in rows.iter_mut() {
            relax_point(row, patch.friction, first, second, &mut corrections);
        }
        relax_rolling(patch, rows, first, second, &mut corrections);
    }
    corrections
}

#[inline(always)]
fn relax_point(
    row: &mut Row,
    friction: f64,
    first: &mut SolverBody,
    second: &mut SolverBody,
    corrections: &mut Corrections,
) {
    let mobility = &row.mobility;
    let excess = row.excess(first, second);
    let wanted = row.pressure - excess.dot(row.normal) * mobility.normal_mass;
    let pressure = if wanted > row.min_pressure { wanted } else { row.min_pressure };
    if pressure == 0.0 && row.pressure == 0.0 && row.shear == DVec3::ZERO {
        return;
    }
    let more_pressure = pressure - row.pressure;
    let from_pressure = more_pressure * mobility.from_pressure;

    // The step against the slip has one mass for every direction. With the true 2 × 2 mass, a sliding point's
    // friction would settle along that matrix times the slip, and not against the slip itself.
    let slip = (excess + from_pressure).reject_from_normalized(row.normal);
    let shear = within(friction * pressure, row.shear - slip * mobility.tangent_mass);
    let more_shear = shear - row.shear;
    row.pressure = pressure;
    row.shear = shear;

    let impulse = more_pressure * row.normal + more_shear;
    first.velocity -= first.inverse_mass * impulse;
    first.spin -= first.inverse_inertia * row.levers[0].cross(impulse);
    second.velocity += second.inverse_mass * impulse;
    second.spin += second.inverse_inertia * row.levers[1].cross(impulse);

    let opening = from_pressure.dot(row.normal);
    let of_shear = more_shear.length_squared() * mobility.across;
    corrections.add(opening * opening + of_shear * mobility.across, opening * more_pressure + of_shear);
}

fn relax_rolling(
    patch: &mut Patch,
    rows: &[Row],
    first: &mut SolverBody,
    second: &mut SolverBody,
    corrections: &mut Corrections,
) {
    let Some(rolling) = &mut patch.rolling else { return };
    let pressure: f64 = rows.iter().map(|row| row.pressure).sum();
    let couple = within(rolling.arm * pressure, rolling.couple - rolling.excess(first, second) * rolling.inertia);
    let more = couple - rolling.couple;
    rolling.couple = couple;
    let spins = [first.inverse_inertia * more, second.inverse_inertia * more];
    first.spin -= spins[0];
    second.spin += spins[1];
    // The speed that counts is that which the correction gives the first point.
    let squared_speed = |side: usize| spins[side].length_squared() * rows[0].levers[side].length_squared();
    corrections.add(squared_speed(0) + squared_speed(1), (spins[0] + spins[1]).dot(more));
}
