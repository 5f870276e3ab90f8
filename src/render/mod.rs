//! Pictures of a state, drawn offscreen by Vulkan. Nothing here changes the result.

mod bounding_sphere;
mod camera_renderer;
mod color_scale;
mod culling;
mod device;
mod fitted_camera;
mod forecast;
mod framing;
mod glass;
mod ids;
mod legend;
mod lighting;
mod looks;
mod moment;
mod movers;
mod options;
mod output;
mod overlay;
mod paints;
mod particle_palette;
mod pen;
mod renderer;
mod scenery;
mod sequence;
mod shown;
mod shutter;
mod sprites;
mod sun_view;
#[cfg(test)]
mod tests;
mod tint;
mod tracer;
mod video;
mod view;
mod writer;

pub use looks::Looks;
pub use moment::Moment;
pub use options::PictureOptions;
pub use output::{FOLDERS, frame_number, frame_path, frames_in, last_frame_in, other_cameras_in, step_of, write_png};
pub use renderer::Renderer;
pub use sequence::FrameSequence;
pub use view::View;
