//! The heightmap, the samples that it is made from, and its place on a map.

mod heightmap;
mod map;
mod noise;
mod raster;
mod resample;

pub use heightmap::Heightmap;
pub use map::{CoordinateSystem, Georeference, MapPlace, Unit};
pub use noise::Hills;
pub use raster::{Raster, Values, check_samples};
pub use resample::{Crop, MAX_HEIGHTMAP_SAMPLES, SampleGrid, cells_of};
