//! Placing objects.

mod placed_scene;
mod scatter;
mod shapes;
mod sides;
mod site;

pub use placed_scene::PlacedScene;
