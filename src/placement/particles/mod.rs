//! Placing particles: those that are given, those that fill regions, and those that emitters offer during a run.

mod ball;
mod capacity;
mod draws;
mod emitter;
mod fill;
mod given;
mod grid;
mod independent;
mod large;
mod order;
mod placed;
mod progress;
mod push;
mod resting;
mod room;
mod small;
mod solids;
#[cfg(test)]
mod tests;
mod throughput;
mod wrap;

pub use emitter::Emitter;
pub use placed::PlacedParticles;
