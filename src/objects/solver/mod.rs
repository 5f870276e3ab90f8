//! Finds the impulses that make a set of contacts hold. It knows bodies only by their masses and velocities.
//!
//! The laws, for each point with relative velocity u, target velocity t, normal impulse p and friction impulse f:
//!
//! - No penetration: (u − t)·n ≥ 0 and p ≥ 0, and one of the two is 0.
//! - Coulomb's cone: |f| ≤ μ p. Where the point slips, f is at that limit and points against the slip.
//! - Rolling resistance: the same for a couple against the relative spin, with the limit μ_r R Σp.
//!
//! A joint is rows of one number each, whose impulses may pull as well as push: see [`JointRow`].
//!
//! A locked or driven axis is a row that has been eliminated exactly: the body has no inverse mass along it.
//!
//! Projected Gauss-Seidel solves one row at a time, which is cheap and usually enough when it starts from the last
//! substep's answer. It needs about as many sweeps as the ratio of the masses that press on each other, so where it
//! stalls, an interior-point method solves all rows at once, with Newton's steps.
//!
//! Joints cannot wait for sweeps. Their rows are solved together and exactly, before the first sweep and after each.
//!
//! Start reading at `problem` and `solve`. The rest belongs to one of the three methods:
//!
//! | Method | Files |
//! |---|---|
//! | Sweeps | `gauss_seidel`, with `warm_start`, `batch`, `lanes` and `extrapolation` |
//! | Interior point | `interior_point`, with its laws in `cone` and `bounded` and its matrix in `system` and `skyline` |
//! | Joints | `linkage`, which uses the same matrix |

mod batch;
mod body;
mod bounded;
mod cone;
mod extrapolation;
mod gauss_seidel;
mod interior_point;
mod joint_row;
mod lanes;
mod linkage;
mod problem;
mod skyline;
mod solve;
mod system;
#[cfg(test)]
mod tests;
mod warm_start;

pub use body::SolverBody;
pub use joint_row::JointRow;
pub use problem::{Problem, Rolling, Row};
pub use solve::{Care, Effort, Solved, solve};
