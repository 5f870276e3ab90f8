//! The Vulkan side of drawing. It knows triangles, sprites and views, and nothing of scenes.

mod attachments;
mod canvas;
mod commands;
mod ground_image;
mod palette;
mod pipeline;
mod settings;
mod shaders;
mod sprite;
mod sprite_maker;
mod target;
mod tie_break;
mod uniforms;

pub use attachments::largest_side;
pub use canvas::{Canvas, DataCanvas};
pub use commands::Triangles;
pub use ground_image::GroundImage;
pub use palette::{GroupPaint, Palette, Scale, ShadeBy};
pub use settings::CanvasSettings;
pub use sprite::Sprite;
#[cfg(test)]
pub use sprite_maker::CHUNK_LENGTH;
pub use sprite_maker::{SpriteMaker, SpriteSource, Tally};
pub use target::{DrawList, Sprites};
pub use uniforms::{GroundColors, Optics};
