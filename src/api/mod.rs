//! The library's public surface. It stays supported, so it shows plain arrays and none of the solver's own types.

mod device;
mod frames;
mod rays;
mod sample;
mod scene;
mod simulation;
mod state;

pub use device::Device;
pub use frames::{Camera, Frame};
pub use rays::{Hit, RayCaster};
pub use sample::Sample;
pub use scene::{Outcome, Scene};
pub use simulation::Simulation;
pub use state::{Event, Object, Particle, Particles, State};
