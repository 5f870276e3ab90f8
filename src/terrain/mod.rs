//! The heightmap, and the ways to make or read one.

mod heightmap;

pub use heightmap::Heightmap;
