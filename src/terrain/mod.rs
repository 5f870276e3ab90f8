//! The heightmap, the samples that it is made from, what covers it, and its place on a map.

mod bumps;
mod cover;
mod ellipsoid;
mod heightmap;
mod map;
mod noise;
mod projection;
mod raster;
mod resample;
mod system;
mod units;

pub use bumps::{Bumps, CREEP_SHARE, CREST_CURVATURE, MAX_BUMPS_ACROSS};
pub use cover::{Cover, GroundTypes};
pub use ellipsoid::Ellipsoid;
pub use heightmap::Heightmap;
pub use map::{Georeference, MapPlace};
pub use noise::Hills;
pub use projection::Projection;
pub use raster::{Doubt, Raster, Values, check_samples};
pub use resample::{Crop, MAX_HEIGHTMAP_SAMPLES, SampleGrid, cells_of};
pub use system::{CoordinateSystem, Definition, Distortion, GeoKeyTags};
pub use units::{MapUnit, Unit, UnitSize};
