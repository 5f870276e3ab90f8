//! Pictures of a state, drawn offscreen by Vulkan. Nothing here changes the result.

mod device;
mod forecast;
mod framing;
mod glass;
mod options;
mod output;
mod overlay;
mod paints;
mod pen;
mod recorder;
mod renderer;
mod rig;
mod scale;
mod scenery;
mod shot;
mod sprites;
mod tint;
mod video;
mod view;
mod writer;

pub use options::PictureOptions;
pub use output::{FOLDERS, frame_number, frame_path, frames_in, last_frame_in, other_cameras_in, save_png};
pub use recorder::Recorder;
pub use renderer::Renderer;

use crate::state::{ObjectContact, ParticleContact, State};

/// What one frame shows.
#[derive(Debug, Clone, Copy)]
pub struct Moment<'a> {
    pub state: &'a State,
    pub object_contacts: &'a [ObjectContact],
    /// May be left empty unless [`Renderer::wants_particle_contacts`].
    pub particle_contacts: &'a [ParticleContact],
}
