//! Everything but particles, as triangles.

mod batch;
mod domain;
mod draw_order;
mod objects;
mod section;
mod terrain;

pub use batch::{MeshVertex, TriangleBatch};
pub use domain::{DomainScenery, outlines_domain};
pub use objects::{ObjectInstance, ObjectScenery};
pub use terrain::{TerrainScenery, terrain_base};
