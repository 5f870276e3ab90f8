//! Keyframed motion.

mod keyframes;
mod orientation;
mod spec;

pub use keyframes::Path;
pub use orientation::Orientation;
pub use spec::PathSpec;
