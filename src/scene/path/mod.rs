//! Keyframed motion.

mod keyframes;
mod orientation;
mod pace;
mod spec;
mod spins;
mod table;
#[cfg(test)]
mod tests;
mod wave;

pub use keyframes::Path;
pub use orientation::Orientation;
pub use spec::PathSpec;
pub use wave::WavesSpec;
