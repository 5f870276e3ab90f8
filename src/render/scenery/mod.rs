//! Everything but particles, as triangles.

mod batch;
mod domain;
mod draw_order;
mod objects;
mod section;
mod skin;
mod terrain;

pub use batch::{MeshVertex, Style, TriangleBatch};
pub use domain::{DomainScenery, outlines_domain};
pub use draw_order::DrawOrder;
pub use objects::{ObjectInstance, ObjectScenery};
pub use skin::{Skin, band_width};
pub use terrain::{TerrainScenery, terrain_base};
