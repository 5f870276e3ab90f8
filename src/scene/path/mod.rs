//! Keyframed motion.

mod keyframes;
mod leg;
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
pub use spec::{PathSpec, checked_key_time};
pub use wave::WavesSpec;
