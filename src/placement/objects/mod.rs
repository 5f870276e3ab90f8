//! Placing objects.

mod placed_scene;
mod scatter;
mod shapes;
mod site;

pub use placed_scene::PlacedScene;
