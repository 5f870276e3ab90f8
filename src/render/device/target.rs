//! Rasterising opaque things into surfaces and depth, or into a shadow map.

use std::sync::Arc;

use vulkano::descriptor_set::WriteDescriptorSet;
use vulkano::format::{ClearValue, Format};
use vulkano::image::view::ImageView;
use vulkano::pipeline::GraphicsPipeline;
use vulkano::render_pass::{AttachmentLoadOp, Framebuffer};

use super::attachments::{DEPTH_FORMAT, attachment, framebuffer};
use super::commands::{FrameCommands, Triangles};
use super::pipeline::{Geometry, ShaderLoader, pipeline, render_pass};
use super::settings::CanvasSettings;
use super::shaders::{self, Lens};
use super::sprite::Sprite;
use super::sprite_maker::{CHUNK_LENGTH, SpriteSource};
use super::tie_break::TieBreak;
use crate::error::Result;
use crate::gpu::{Gpu, ShaderBuild};
use crate::render::ids::BACKGROUND_ID;

/// What one target shows in one frame.
pub struct DrawList<'a> {
    pub lens: Lens,
    /// What stands still. It is the same as in the last frame, unless `scenery_changed` is set.
    pub scenery: &'a [&'a Triangles],
    pub scenery_changed: bool,
    pub moving: &'a [&'a Triangles],
    pub sprites: &'a Sprites<'a>,
}

pub enum Sprites<'a> {
    /// The software build lists its sprites. They are drawn in order, so the last shows where depths are equal.
    Listed(Vec<Sprite>),
    /// The GPU build makes its sprites on the device. They come in any order, and the highest id shows where depths are
    /// equal.
    OnDevice(Box<SpriteSource<'a>>),
}

impl Sprites<'_> {
    pub const NONE: Self = Self::Listed(Vec::new());
}

pub struct RenderTarget {
    /// The images of the frame that is being drawn.
    live: Arc<Framebuffer>,
    /// The same images, for passes that add to what they hold.
    resumed: Arc<Framebuffer>,
    /// The scenery alone. For a view that stands still it is drawn once, and copied for each frame.
    kept: Option<Arc<Framebuffer>>,
    clear_values: Vec<Option<ClearValue>>,
    triangles: Arc<GraphicsPipeline>,
    particles: Arc<GraphicsPipeline>,
    /// Only surfaces in the GPU build need one.
    tie_break: Option<TieBreak>,
}

impl RenderTarget {
    /// `format` keeps as many of a surface's words as are needed.
    pub fn surfaces(gpu: &Gpu, settings: &CanvasSettings, size: [u32; 2], format: Format) -> Result<Self> {
        let background = ClearValue::Uint([settings.background, 0, BACKGROUND_ID as u32, f32::INFINITY.to_bits()]);
        let particle: ShaderLoader = match (gpu.shader_build, settings.is_flat) {
            (ShaderBuild::Software, true) => shaders::disc::load,
            (ShaderBuild::Software, false) => shaders::sphere::load,
            (ShaderBuild::Gpu, true) => shaders::disc_in_any_order::load,
            (ShaderBuild::Gpu, false) => shaders::sphere_in_any_order::load,
        };
        let target = Self::new(gpu, settings, size, Some((format, background)), [shaders::mesh::load, particle])?;
        let tie_break = (gpu.shader_build == ShaderBuild::Gpu).then(|| TieBreak::new(gpu, &target.resumed));
        Ok(Self { tie_break: tie_break.transpose()?, ..target })
    }

    pub fn shadows(gpu: &Gpu, settings: &CanvasSettings, size: [u32; 2]) -> Result<Self> {
        Self::new(gpu, settings, size, None, [shaders::mesh_shadow::load, shaders::disc_shadow::load])
    }

    fn new(
        gpu: &Gpu,
        settings: &CanvasSettings,
        size: [u32; 2],
        color: Option<(Format, ClearValue)>,
        [triangle_shader, particle_shader]: [ShaderLoader; 2],
    ) -> Result<Self> {
        let attachments = || color.into_iter().chain([(DEPTH_FORMAT, ClearValue::Depth(0.0))]);
        let pass = |load| render_pass(gpu, &attachments().map(|(format, _)| (format, load)).collect::<Vec<_>>());
        let target = |load| {
            let images = attachments().map(|(format, _)| attachment(gpu, format, size));
            framebuffer(pass(load)?, images.collect::<Result<_>>()?)
        };
        let live = target(if settings.keeps_scenery { AttachmentLoadOp::Load } else { AttachmentLoadOp::Clear })?;
        Ok(Self {
            resumed: framebuffer(pass(AttachmentLoadOp::Load)?, live.attachments().to_vec())?,
            kept: settings.keeps_scenery.then(|| target(AttachmentLoadOp::Clear)).transpose()?,
            clear_values: attachments().map(|(_, clear)| Some(clear)).collect(),
            triangles: pipeline(
                gpu,
                live.render_pass(),
                Geometry::Triangles,
                triangle_shader,
                &[settings.has_cut.into(), settings.has_gloss.into()],
            )?,
            particles: pipeline(gpu, live.render_pass(), Geometry::Particles, particle_shader, &[])?,
            tie_break: None,
            live,
        })
    }

    pub fn color(&self) -> &Arc<ImageView> {
        &self.live.attachments()[0]
    }

    pub fn depth(&self) -> &Arc<ImageView> {
        &self.live.attachments()[self.clear_values.len() - 1]
    }

    pub fn draw(&self, commands: &mut FrameCommands, list: &DrawList) -> Result<()> {
        let draw_all = |commands: &mut FrameCommands, batches: &[&Triangles]| {
            batches.iter().try_for_each(|batch| commands.triangles(&self.triangles, list.lens, batch))
        };
        let mut clear_values = self.clear_values.clone();
        if let Some(kept) = &self.kept {
            if list.scenery_changed {
                commands.pass(kept, clear_values.clone(), |commands| draw_all(commands, list.scenery))?;
            }
            for (from, to) in kept.attachments().iter().zip(self.live.attachments()) {
                commands.copy(from, to)?;
            }
            clear_values.fill(None);
        }
        commands.pass(&self.live, clear_values, |commands| {
            draw_all(commands, if self.kept.is_some() { &[] } else { list.scenery })?;
            draw_all(commands, list.moving)?;
            let Sprites::Listed(sprites) = list.sprites else { return Ok(()) };
            sprites.chunks(CHUNK_LENGTH).try_for_each(|chunk| {
                let chunk = commands.upload_sprites(chunk)?;
                commands.sprites(&self.particles, list.lens, chunk, &[])
            })
        })?;
        match list.sprites {
            Sprites::Listed(_) => Ok(()),
            Sprites::OnDevice(source) => self.draw_from_device(commands, list.lens, source),
        }
    }

    /// No compute shader can run within a render pass, so each chunk has a pass of its own.
    fn draw_from_device(&self, commands: &mut FrameCommands, lens: Lens, source: &SpriteSource) -> Result<()> {
        let buffer = source.chunk_buffer()?;
        let draw_all = |commands: &mut FrameCommands, target: &Arc<Framebuffer>, inputs: &[WriteDescriptorSet]| {
            source.for_each_chunk(commands, &buffer, |commands, sprites| {
                let no_clearing = vec![None; self.clear_values.len()];
                commands.pass(target, no_clearing, |commands| commands.sprites(&self.particles, lens, sprites, inputs))
            })
        };
        match &self.tie_break {
            Some(tie_break) => tie_break.draw(commands, draw_all),
            None => draw_all(commands, &self.resumed, &[]),
        }
    }
}
