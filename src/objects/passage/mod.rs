//! Following the pairs that do not push each other through a step: sensors, and solids of which neither is dynamic.
//!
//! Each pair is followed over intervals that end only where one of its own two bodies changes its motion. So the
//! moments of its events do not depend on anything else in the scene.

mod interval;
mod search;

pub use search::Passages;
