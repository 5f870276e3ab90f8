//! The Vulkan side of drawing. It knows triangles, sprites and views, and nothing of scenes.

mod attachments;
mod canvas;
mod commands;
mod pipeline;
mod settings;
mod shaders;
mod target;
mod uniforms;

pub use attachments::largest_side;
pub use canvas::{Canvas, DataCanvas};
pub use commands::Triangles;
pub use settings::CanvasSettings;
pub use target::DrawList;
pub use uniforms::Optics;
