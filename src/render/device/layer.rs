//! Rasterising opaque things into surfaces and depth, or into a shadow map.

use std::sync::Arc;

use vulkano::format::{ClearValue, Format};
use vulkano::image::view::ImageView;
use vulkano::pipeline::GraphicsPipeline;
use vulkano::render_pass::{AttachmentLoadOp, Framebuffer};

use super::job::{Job, Triangles};
use super::pipeline::{Geometry, Shader, pipeline, render_pass};
use super::shaders::{self, Lens};
use super::{DEPTH_FORMAT, Setup, attachment, framebuffer};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::render::scenery::BACKGROUND_ID;
use crate::render::sprites::Sprite;

/// What one layer shows in one frame.
pub struct Contents<'a> {
    pub lens: Lens,
    /// What has not moved since the last frame, unless `scenery_changed`.
    pub scenery: &'a [&'a Triangles],
    pub scenery_changed: bool,
    pub moving: &'a [&'a Triangles],
    pub sprites: &'a [Sprite],
}

pub struct Layer {
    live: Arc<Framebuffer>,
    /// The scenery alone. For a view that stands still it is drawn once, and copied for each frame.
    kept: Option<Arc<Framebuffer>>,
    clear_values: Vec<Option<ClearValue>>,
    triangles: Arc<GraphicsPipeline>,
    particles: Arc<GraphicsPipeline>,
}

impl Layer {
    /// `format` keeps as many of a surface's words as are needed.
    pub fn surfaces(gpu: &Gpu, setup: &Setup, size: [u32; 2], format: Format) -> Result<Self> {
        let background = ClearValue::Uint([setup.background, 0, BACKGROUND_ID as u32, f32::INFINITY.to_bits()]);
        let particle: Shader = if setup.is_flat { shaders::disc::load } else { shaders::sphere::load };
        Self::new(gpu, setup, size, Some((format, background)), [shaders::mesh::load, particle])
    }

    pub fn shadows(gpu: &Gpu, setup: &Setup, size: [u32; 2]) -> Result<Self> {
        Self::new(gpu, setup, size, None, [shaders::mesh_shadow::load, shaders::disc_shadow::load])
    }

    fn new(
        gpu: &Gpu,
        setup: &Setup,
        size: [u32; 2],
        color: Option<(Format, ClearValue)>,
        shaders: [Shader; 2],
    ) -> Result<Self> {
        let attachments = || color.into_iter().chain([(DEPTH_FORMAT, ClearValue::Depth(0.0))]);
        let target = |load| {
            let pass = render_pass(gpu, &attachments().map(|(format, _)| (format, load)).collect::<Vec<_>>())?;
            framebuffer(pass, attachments().map(|(format, _)| attachment(gpu, format, size)).collect::<Result<_>>()?)
        };
        let live = target(if setup.keeps_scenery { AttachmentLoadOp::Load } else { AttachmentLoadOp::Clear })?;
        Ok(Self {
            kept: setup.keeps_scenery.then(|| target(AttachmentLoadOp::Clear)).transpose()?,
            clear_values: attachments().map(|(_, clear)| Some(clear)).collect(),
            triangles: pipeline(gpu, live.render_pass(), Geometry::Triangles, shaders[0], &[setup.has_cut.into()])?,
            particles: pipeline(gpu, live.render_pass(), Geometry::Particles, shaders[1], &[])?,
            live,
        })
    }

    pub fn color(&self) -> &Arc<ImageView> {
        &self.live.attachments()[0]
    }

    pub fn depth(&self) -> &Arc<ImageView> {
        &self.live.attachments()[self.clear_values.len() - 1]
    }

    pub fn draw(&self, job: &mut Job, contents: &Contents) -> Result<()> {
        let draw_all = |job: &mut Job, batches: &[&Triangles]| {
            batches.iter().try_for_each(|batch| job.triangles(&self.triangles, contents.lens, batch))
        };
        let mut clear_values = self.clear_values.clone();
        if let Some(kept) = &self.kept {
            if contents.scenery_changed {
                job.pass(kept, clear_values.clone(), |job| draw_all(job, contents.scenery))?;
            }
            kept.attachments().iter().zip(self.live.attachments()).try_for_each(|(from, to)| job.copy(from, to))?;
            clear_values.fill(None);
        }
        job.pass(&self.live, clear_values, |job| {
            draw_all(job, if self.kept.is_some() { &[] } else { contents.scenery })?;
            draw_all(job, contents.moving)?;
            job.sprites(&self.particles, contents.lens, contents.sprites)
        })
    }
}
