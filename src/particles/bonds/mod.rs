//! Bonds between grains: their buffer on the device, and the fragments that they hold together.

mod buffer;
mod fragments;

pub use buffer::BondBuffer;
pub use fragments::Fragments;
