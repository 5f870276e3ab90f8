//! What a joint is to the objects' step, apart from any island.
//!
//! `mount` says how a joint sits on its bodies, `pose` measures it while they are in given states, and `run` holds what
//! is kept of it from one step to the next.

mod assemblies;
mod mobility;
mod mount;
mod pose;
mod readout;
mod run;

pub use assemblies::Joints;
pub use mount::Mount;
pub use pose::{Duty, JointPose, Wrench};
pub use run::JointRun;
