//! One step of an island: a set of dynamic bodies that are joined or may meet in that step, and no others.
//!
//! An island reads nothing but its own members, and the things near them that are not dynamic. So what happens
//! elsewhere changes no bit of its result, and islands run in parallel.
//!
//! Start reading at `step`, which has the whole substep. Its phases are in these files:
//!
//! | Phase | Files |
//! |---|---|
//! | Choosing the substep's length | `length`, `joint_pace` |
//! | Taking impacts | `flights` predicts the motion, `time_of_impact` orders the impacts, and `impact` resolves one |
//! | Half a kick, the first solve and the drift | `drift`, `aim`, `joint_drift`, `energy_guard` |
//! | Finding contacts, and their events | `refresh`, `touches` |
//! | Half a kick and the second solve | `hold`, `joint_hold` |
//! | Undoing overlaps | `overlaps` |
//!
//! `follow` is the other way to take a step: the members go where the device has taken their copies.

mod adjacency;
mod aim;
mod blow_up;
mod data;
mod drift;
mod effort;
mod energy_guard;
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
mod time_of_impact;
mod touches;
mod wrap;

pub use data::{Island, Member, StepContext};
pub use rows::rolling_arm;
