//! One step of an island: a set of dynamic bodies that are joined or may meet in that step, and no others.
//!
//! An island reads nothing but its own members and the unmoved things near them. So what happens elsewhere changes no
//! bit of its result, and islands run in parallel. Start reading at `step`, which has the whole substep.

mod adjacency;
mod aim;
mod blows;
mod data;
mod drift;
mod effort;
mod flights;
mod follow;
mod hold;
mod impact;
mod joint_copies;
mod joint_drift;
mod joint_hold;
mod joint_pace;
mod joints;
mod length;
mod overlaps;
mod refresh;
mod rest;
mod roughness;
mod rows;
mod step;
mod threads;
mod touches;

pub use data::{Island, Member, Setting};
pub use rows::rolling_arm;
