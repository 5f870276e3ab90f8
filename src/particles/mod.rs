//! Particles, wholly in Vulkan compute.
//!
//! `solver.rs` is what the rest of the crate sees. `dispatches.rs` lists every dispatch in order, and `pipeline/`
//! submits them. What the host and the shaders share is declared in `shaders/build/interface/`.

mod batch;
mod bodies;
mod bonding;
mod bonds;
mod clumps;
mod control;
mod conversion;
mod deep_overlap;
mod dispatcher;
mod dispatches;
mod division;
mod emission;
mod features;
mod fields;
mod fixtures;
mod interface;
mod joints;
mod kernels;
mod lattices;
mod layout;
mod links;
mod loading;
mod measures;
mod measuring;
mod met_objects;
mod params;
mod parts;
mod pipeline;
mod readback;
mod recordings;
mod records;
mod room;
mod sample;
mod setup;
mod snapshot;
mod solid_tree;
mod solver;
mod space;
mod springs;
mod storage;
mod structs;
mod tallies;
#[cfg(test)]
mod tests;
mod tuning;
mod warnings;
mod waypoints;

pub use bodies::ObjectKinematics;
pub use measures::{Means, Measured};
pub use room::check_room_for;
pub use solver::{Particles, estimate_device_bytes};
