//! Drawing sprites that come in any order, so that the highest id shows wherever depths are equal.
//! shaders/render/tie_break.glsl says how.

use std::sync::Arc;

use vulkano::descriptor_set::WriteDescriptorSet;
use vulkano::image::sampler::Sampler;
use vulkano::render_pass::Framebuffer;

use super::attachments::{DEPTH_FORMAT, attachment, framebuffer, texel_sampler};
use super::commands::FrameCommands;
use super::shaders::sphere_in_any_order::Round;
use crate::error::Result;
use crate::gpu::Gpu;

pub struct TieBreak {
    /// Both framebuffers have the surfaces and then a depth attachment. In `ranks`, that attachment holds ranks.
    depths: Arc<Framebuffer>,
    ranks: Arc<Framebuffer>,
    sampler: Arc<Sampler>,
}

impl TieBreak {
    /// `depths` has the surfaces and their depths, and its pass keeps what they hold.
    pub fn new(gpu: &Gpu, depths: &Arc<Framebuffer>) -> Result<Self> {
        let attachments = vec![depths.attachments()[0].clone(), attachment(gpu, DEPTH_FORMAT, depths.extent())?];
        Ok(Self {
            depths: depths.clone(),
            ranks: framebuffer(depths.render_pass().clone(), attachments)?,
            sampler: texel_sampler(gpu)?,
        })
    }

    /// `draw_all` must draw every sprite into the framebuffer that it is given, with the inputs that it is given.
    pub fn draw(
        &self,
        commands: &mut FrameCommands,
        draw_all: impl Fn(&mut FrameCommands, &Arc<Framebuffer>, &[WriteDescriptorSet]) -> Result<()>,
    ) -> Result<()> {
        commands.clear_depth(&self.ranks.attachments()[1])?;
        for (is_second, written, read) in [(false, &self.depths, &self.ranks), (true, &self.ranks, &self.depths)] {
            let inputs = [
                WriteDescriptorSet::image_view_sampler(2, read.attachments()[1].clone(), self.sampler.clone()),
                commands.uniform(3, Round { is_second: is_second.into() })?,
            ];
            draw_all(commands, written, &inputs)?;
        }
        Ok(())
    }
}
