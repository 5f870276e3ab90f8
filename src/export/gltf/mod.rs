//! A run as one glTF model: the terrain, and the objects and cameras with their animation.
//!
//! Like the table of objects, it is made from the report's samples, so it is whole after any resume.

mod animation;
mod cameras;
mod file;
mod recording;
mod scene;
mod surfaces;

pub use cameras::{Lens, Viewpoint};
pub use scene::{Appearance, write};
