//! The principal axes of a body's inertia.

use glam::{DMat3, DVec3};

/// Each turn of Jacobi's method clears one entry, and the rest shrink quadratically.
const JACOBI_TURNS: usize = 12;

/// The sum of a matrix's diagonal, which is also the sum of its principal values.
#[inline(always)]
pub fn trace(matrix: DMat3) -> f64 {
    matrix.x_axis.x + matrix.y_axis.y + matrix.z_axis.z
}

/// Each principal axis with its moment, from the least moment to the greatest.
pub fn principal_moments(inertia: DMat3) -> [(DVec3, f64); 3] {
    let mut axes = DMat3::IDENTITY;
    for turn in 0..JACOBI_TURNS {
        let (about, first, second) = (turn % 3, (turn + 1) % 3, (turn + 2) % 3);
        let entry = |a: usize, b: usize| axes.col(a).dot(inertia * axes.col(b));
        if entry(first, second) != 0.0 {
            let angle = 0.5 * libm::atan(2.0 * entry(first, second) / (entry(first, first) - entry(second, second)));
            axes *= DMat3::from_axis_angle(DVec3::AXES[about], angle);
        }
    }
    let mut moments = [0, 1, 2].map(|index| (axes.col(index), axes.col(index).dot(inertia * axes.col(index))));
    moments.sort_by(|a, b| a.1.total_cmp(&b.1));
    moments
}
