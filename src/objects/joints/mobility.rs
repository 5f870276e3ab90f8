//! How easily a joint moves along its own freedom.

use glam::DVec3;

use super::mount::{Mount, first_pose};
use super::pose::{Duty, JointPose};
use crate::objects::inertia::Inertia;
use crate::objects::rigid::{RigidState, inverse_mass};
use crate::objects::solver::{Care, Effort, Problem, SolverBody, solve};
use crate::placement::PlacedScene;

/// The joint's speed after a unit impulse along its freedom at step 0, if nothing else holds its bodies.
pub fn mobility_of(mount: &Mount, scene: &PlacedScene) -> f64 {
    let bodies = mount.bodies.map(|body| body.map(|body| &scene.bodies[body]));
    let states = bodies.map(|body| body.map_or(RigidState::default(), first_pose));
    let solver_body = |side: usize| match bodies[side].filter(|body| body.is_dynamic()) {
        Some(body) => SolverBody {
            inverse_mass: inverse_mass(body),
            inverse_inertia: Inertia::of(body).inverse(states[side].rotation),
            ..SolverBody::IMMOVABLE
        },
        None => SolverBody::IMMOVABLE,
    };
    let pose = JointPose::new(mount, states.each_ref(), DVec3::ZERO, 0.0);
    let mut problem = Problem { bodies: vec![solver_body(0), solver_body(1)], ..Problem::default() };
    problem.joint_rows.extend(pose.holds().map(|duty| pose.row(duty, [0, 1])));
    let pushed = pose.row(Duty::Spring, [0, 1]);
    pushed.push(&mut problem.bodies, 1.0);
    let speed = pushed.speed(&problem.bodies);
    solve(&mut problem, Effort { speed, care: Care::Patient });
    pushed.speed(&problem.bodies).max(0.0) / mount.arm().powi(2)
}
