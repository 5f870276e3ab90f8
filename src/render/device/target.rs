//! Rasterising opaque things into surfaces and depth, or into a shadow map.

use std::sync::Arc;

use vulkano::format::{ClearValue, Format};
use vulkano::image::view::ImageView;
use vulkano::pipeline::GraphicsPipeline;
use vulkano::render_pass::{AttachmentLoadOp, Framebuffer};

use super::attachments::{DEPTH_FORMAT, attachment, framebuffer};
use super::commands::{FrameCommands, Triangles};
use super::pipeline::{Geometry, ShaderLoader, pipeline, render_pass};
use super::settings::CanvasSettings;
use super::shaders::{self, Lens};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::render::ids::BACKGROUND_ID;
use crate::render::sprites::Sprite;

/// What one target shows in one frame.
pub struct DrawList<'a> {
    pub lens: Lens,
    /// What has not moved since the last frame, unless `scenery_changed`.
    pub scenery: &'a [&'a Triangles],
    pub scenery_changed: bool,
    pub moving: &'a [&'a Triangles],
    pub sprites: &'a [Sprite],
}

pub struct RenderTarget {
    /// The images of the frame that is being drawn.
    live: Arc<Framebuffer>,
    /// The scenery alone. For a view that stands still it is drawn once, and copied for each frame.
    kept: Option<Arc<Framebuffer>>,
    clear_values: Vec<Option<ClearValue>>,
    triangles: Arc<GraphicsPipeline>,
    particles: Arc<GraphicsPipeline>,
}

impl RenderTarget {
    /// `format` keeps as many of a surface's words as are needed.
    pub fn surfaces(gpu: &Gpu, settings: &CanvasSettings, size: [u32; 2], format: Format) -> Result<Self> {
        let background = ClearValue::Uint([settings.background, 0, BACKGROUND_ID as u32, f32::INFINITY.to_bits()]);
        let particle: ShaderLoader = if settings.is_flat { shaders::disc::load } else { shaders::sphere::load };
        Self::new(gpu, settings, size, Some((format, background)), [shaders::mesh::load, particle])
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
        let target = |load| {
            let pass = render_pass(gpu, &attachments().map(|(format, _)| (format, load)).collect::<Vec<_>>())?;
            framebuffer(pass, attachments().map(|(format, _)| attachment(gpu, format, size)).collect::<Result<_>>()?)
        };
        let live = target(if settings.keeps_scenery { AttachmentLoadOp::Load } else { AttachmentLoadOp::Clear })?;
        Ok(Self {
            kept: settings.keeps_scenery.then(|| target(AttachmentLoadOp::Clear)).transpose()?,
            clear_values: attachments().map(|(_, clear)| Some(clear)).collect(),
            triangles: pipeline(
                gpu,
                live.render_pass(),
                Geometry::Triangles,
                triangle_shader,
                &[settings.has_cut.into()],
            )?,
            particles: pipeline(gpu, live.render_pass(), Geometry::Particles, particle_shader, &[])?,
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
            kept.attachments()
                .iter()
                .zip(self.live.attachments())
                .try_for_each(|(from, to)| commands.copy(from, to))?;
            clear_values.fill(None);
        }
        commands.pass(&self.live, clear_values, |commands| {
            draw_all(commands, if self.kept.is_some() { &[] } else { list.scenery })?;
            draw_all(commands, list.moving)?;
            commands.sprites(&self.particles, list.lens, list.sprites)
        })
    }
}
