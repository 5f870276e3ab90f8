//! Shapes against the terrain. `facets` is the one place on the host where heights become surfaces that collide.

mod distance;
mod facets;
mod plane;

pub use distance::to_terrain;
pub use facets::TerrainFacets;
pub use plane::plane_under;
