//! Placing particles: those that are given, those that fill regions, and those that emitters offer during a run.

mod ball;
mod bonds;
mod capacity;
mod clumps;
mod draws;
mod emitter;
mod fill;
mod given;
mod grid;
mod independent;
mod large;
mod pairs;
mod placed;
mod progress;
mod push;
mod request;
mod resting;
mod room;
mod small;
mod solids;
#[cfg(test)]
mod tests;
mod throughput;
mod wrap;

pub use bonds::make_bonds;
pub use emitter::Emitter;
pub use placed::PlacedParticles;
