//! Warm starting: the impulses that a solve starts from.

use glam::DVec3;

use super::body::SolverBody;
use super::linkage::Linkage;
use super::problem::Problem;

/// Applies the rows' guesses to the bodies, which move as `free` says.
///
/// The guesses are scaled down if they would add energy, as the last substep's do after a sudden change. Sweeps take
/// energy away, so a solve that is cut short then still has added none.
///
/// If there are joints, `free` already obeys them, and they pass the guesses on.
pub fn warm_start(
    problem: &mut Problem,
    free: &[SolverBody],
    max_normal_impulse: f64,
    mut linkage: Option<&mut Linkage>,
) {
    let joint_rows = problem.joint_rows.clone();
    let mut apply = |problem: &mut Problem| {
        problem.apply_impulses();
        if let Some(linkage) = &mut linkage {
            linkage.hold(problem);
        }
    };
    // In the expansion of an impact, the guesses are the least that the points must give, so they are not scaled.
    if problem.rows.iter().any(|row| row.min_normal_impulse > 0.0) {
        return apply(problem);
    }
    let greatest = problem.greatest_normal_impulse();
    if greatest == 0.0 {
        share_evenly(problem);
    } else if greatest > max_normal_impulse {
        problem.scale_impulses(|_| max_normal_impulse / greatest);
    }
    apply(problem);
    let before = problem.contact_power(free);
    let after = problem.contact_power(&problem.bodies);
    if before + after > 0.0 {
        // The work of a share s of the guesses is s × before + s² × (after − before) / 2. This share makes it least.
        let share = if before < 0.0 { before / (before - after) } else { 0.0 };
        problem.bodies.copy_from_slice(free);
        problem.joint_rows = joint_rows;
        problem.scale_impulses(|_| share);
        apply(problem);
    }
}

/// Guesses one normal impulse for all the closing points of each patch: that which stops them on average.
///
/// Rigid bodies leave open how several points share a load. Sweeps alone would favour the first point, and its
/// friction would then twist something that is symmetric.
fn share_evenly(problem: &mut Problem) {
    for patch in problem.patches.iter().filter(|patch| patch.rows.len() > 1) {
        let [first, second] = patch.bodies.map(|body| &problem.bodies[body]);
        let rows = &mut problem.rows[patch.rows.clone()];
        let mut closing = 0.0;
        let mut force = DVec3::ZERO;
        let mut moments = [DVec3::ZERO; 2];
        for row in rows.iter_mut() {
            let speed = -row.excess(first, second).dot(row.normal);
            if speed > 0.0 && row.mass > 0.0 {
                row.normal_impulse = 1.0;
                closing += speed;
                force += row.normal;
                moments[0] += row.levers[0].cross(row.normal);
                moments[1] += row.levers[1].cross(row.normal);
            }
        }
        let mobility = force.dot((first.inverse_mass + second.inverse_mass) * force)
            + moments[0].dot(first.inverse_inertia * moments[0])
            + moments[1].dot(second.inverse_inertia * moments[1]);
        // Points that face each other cancel out, and one impulse for all would then have no bound.
        let is_one_sided = 2.0 * force.length() > rows.iter().map(|row| row.normal_impulse).sum::<f64>();
        let even_impulse = if is_one_sided && mobility > 0.0 { closing / mobility } else { 0.0 };
        rows.iter_mut().for_each(|row| row.normal_impulse *= even_impulse);
    }
}
