//! The heightmap, and the ways to make or read one.

mod formats;
mod heightmap;
mod map;
mod noise;
mod raster;

pub use formats::{ByteOrder, Encoding, ReadOptions, SampleType, read, sidecars_of};
pub use heightmap::Heightmap;
pub use map::{Georeference, MapPlace, System, Unit};
pub use noise::Hills;
pub use raster::{Raster, Values, check_samples};
