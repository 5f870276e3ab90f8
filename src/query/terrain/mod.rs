//! Shapes against the terrain. `facets` is the one place on the host where heights become surfaces that collide.

mod distance;
mod drop;
mod facets;
mod plane;
mod point;

pub use distance::to_terrain;
pub use drop::lift_onto;
pub use facets::TerrainFacets;
pub use plane::plane_under;
pub use point::ground_offset;
