//! The passes of a picture, in order: surfaces, glass, shadows, occlusion, light.

use std::sync::Arc;

use image::RgbImage;
use vulkano::descriptor_set::WriteDescriptorSet;
use vulkano::format::{ClearValue, Format};
use vulkano::image::sampler::{BorderColor, Filter, Sampler, SamplerAddressMode, SamplerCreateInfo};
use vulkano::image::view::ImageView;
use vulkano::pipeline::GraphicsPipeline;
use vulkano::pipeline::graphics::depth_stencil::CompareOp;
use vulkano::render_pass::{AttachmentLoadOp, Framebuffer};
use vulkano::shader::SpecializationConstant;

use super::job::{Job, Triangles};
use super::layer::{Contents, Layer};
use super::pipeline::{Geometry, Shader, pipeline, render_pass};
use super::shaders::{self, Sky};
use super::{DEPTH_FORMAT, Setup, attachment, framebuffer};
use crate::error::Result;
use crate::gpu::{Gpu, VulkanResult};

const COLOR_FORMAT: Format = Format::R8G8B8A8_UNORM;

pub struct Canvas {
    gpu: Gpu,
    surfaces: Layer,
    glass: Option<Pass>,
    shading: Option<Shading>,
    light: Pass,
    nearest: Arc<Sampler>,
    linear: Arc<Sampler>,
    comparing: Arc<Sampler>,
}

struct Shading {
    shadows: Layer,
    occlusion: Pass,
    blur: Pass,
}

/// A pipeline and where it draws.
struct Pass {
    framebuffer: Arc<Framebuffer>,
    pipeline: Arc<GraphicsPipeline>,
}

impl Canvas {
    /// Without a size for the shadow map, there are neither shadows nor ambient occlusion.
    pub fn new(gpu: &Gpu, setup: &Setup, shadow_size: Option<[u32; 2]>) -> Result<Self> {
        let sampled = setup.size.map(|side| side * setup.samples);
        let surfaces =
            Layer::surfaces(gpu, setup, sampled, if setup.is_flat { Format::R32_UINT } else { Format::R32G32_UINT })?;
        let shading = shadow_size.map(|shadow_size| Shading::new(gpu, setup, shadow_size)).transpose()?;
        let constants =
            [(setup.samples as i32).into(), setup.is_flat.into(), shading.is_some().into(), setup.has_glass.into()];
        let sampler = |info| Sampler::new(gpu.device.clone(), info).failed_to("create a sampler");
        let linear = SamplerCreateInfo { mag_filter: Filter::Linear, min_filter: Filter::Linear, ..Default::default() };
        Ok(Self {
            gpu: gpu.clone(),
            glass: setup.has_glass.then(|| Pass::glass(gpu, setup, sampled, surfaces.depth())).transpose()?,
            surfaces,
            shading,
            light: Pass::screen(gpu, COLOR_FORMAT, setup.size, shaders::light::load, &constants)?,
            nearest: sampler(SamplerCreateInfo { unnormalized_coordinates: true, ..Default::default() })?,
            linear: sampler(linear.clone())?,
            // Whatever lies off the shadow map is lit.
            comparing: sampler(SamplerCreateInfo {
                compare: Some(CompareOp::GreaterOrEqual),
                address_mode: [SamplerAddressMode::ClampToBorder; 3],
                border_color: BorderColor::FloatTransparentBlack,
                // Filtering reads four texels for each sample, and reads are what lavapipe is slow at.
                ..if setup.is_fine { linear } else { SamplerCreateInfo::default() }
            })?,
        })
    }

    pub fn draw(&self, seen: &Contents, glass: &Triangles, lit: &Contents, sky: Sky) -> Result<RgbImage> {
        let input = |binding, image: &Arc<ImageView>, sampler: &Arc<Sampler>| {
            WriteDescriptorSet::image_view_sampler(binding, image.clone(), sampler.clone())
        };
        let surfaces =
            || vec![input(1, self.surfaces.color(), &self.nearest), input(2, self.surfaces.depth(), &self.nearest)];
        let mut job = Job::begin(&self.gpu)?;
        self.surfaces.draw(&mut job, seen)?;
        if let Some(pass) = &self.glass {
            let clear_values = vec![Some(ClearValue::Float([0.0; 4])), None];
            job.pass(&pass.framebuffer, clear_values, |job| job.triangles(&pass.pipeline, seen.lens, glass))?;
        }
        if let Some(Shading { shadows, occlusion, blur }) = &self.shading {
            shadows.draw(&mut job, lit)?;
            job.screen(&occlusion.framebuffer, &occlusion.pipeline, seen.lens, surfaces())?;
            job.screen(&blur.framebuffer, &blur.pipeline, seen.lens, vec![input(1, occlusion.image(), &self.nearest)])?;
        }
        // The depth image stands in for those that this canvas lacks, which the shader then never reads.
        let (shading, unread) = (self.shading.as_ref(), self.surfaces.depth());
        let mut inputs = surfaces();
        inputs.extend([
            job.uniform(3, sky)?,
            input(4, shading.map_or(unread, |shading| shading.shadows.depth()), &self.comparing),
            shading.map_or(input(5, unread, &self.nearest), |shading| input(5, shading.blur.image(), &self.linear)),
            input(6, self.glass.as_ref().map_or(unread, Pass::image), &self.nearest),
        ]);
        job.screen(&self.light.framebuffer, &self.light.pipeline, seen.lens, inputs)?;
        let [width, height] = self.light.framebuffer.extent();
        job.finish(self.light.image(), |texels: &[[u8; 4]]| {
            let mut image = RgbImage::new(width, height);
            for (pixel, &[red, green, blue, _]) in image.as_chunks_mut().0.iter_mut().zip(texels) {
                *pixel = [red, green, blue];
            }
            image
        })
    }
}

impl Shading {
    fn new(gpu: &Gpu, setup: &Setup, shadow_size: [u32; 2]) -> Result<Self> {
        let (pixels, taps) = if setup.is_fine { (1, 20) } else { (2, 8) };
        let (size, stride) = (setup.size.map(|side| side.div_ceil(pixels)), (pixels * setup.samples) as i32);
        Ok(Self {
            shadows: Layer::shadows(gpu, setup, shadow_size)?,
            occlusion: Pass::screen(
                gpu,
                Format::R32G32_SFLOAT,
                size,
                shaders::occlusion::load,
                &[stride.into(), taps.into()],
            )?,
            blur: Pass::screen(gpu, Format::R8_UNORM, size, shaders::blur::load, &[stride.into()])?,
        })
    }
}

impl Pass {
    fn screen(
        gpu: &Gpu,
        format: Format,
        size: [u32; 2],
        shader: Shader,
        constants: &[SpecializationConstant],
    ) -> Result<Self> {
        let pass = render_pass(gpu, &[(format, AttachmentLoadOp::DontCare)])?;
        let pipeline = pipeline(gpu, &pass, Geometry::Screen, shader, constants)?;
        Ok(Self { framebuffer: framebuffer(pass, vec![attachment(gpu, format, size)?])?, pipeline })
    }

    fn glass(gpu: &Gpu, setup: &Setup, size: [u32; 2], depth: &Arc<ImageView>) -> Result<Self> {
        let pass =
            render_pass(gpu, &[(COLOR_FORMAT, AttachmentLoadOp::Clear), (DEPTH_FORMAT, AttachmentLoadOp::Load)])?;
        let constants = [setup.has_cut.into(), setup.is_flat.into()];
        let pipeline = pipeline(gpu, &pass, Geometry::Glass, shaders::glass::load, &constants)?;
        Ok(Self {
            framebuffer: framebuffer(pass, vec![attachment(gpu, COLOR_FORMAT, size)?, depth.clone()])?,
            pipeline,
        })
    }

    fn image(&self) -> &Arc<ImageView> {
        &self.framebuffer.attachments()[0]
    }
}

/// Draws what lies at the centre of each pixel, and how far away.
pub struct DataCanvas {
    gpu: Gpu,
    surfaces: Layer,
}

impl DataCanvas {
    pub fn new(gpu: &Gpu, setup: &Setup) -> Result<Self> {
        Ok(Self { gpu: gpu.clone(), surfaces: Layer::surfaces(gpu, setup, setup.size, Format::R32G32B32A32_UINT)? })
    }

    /// Each pixel's id and depth.
    pub fn draw(&self, seen: &Contents) -> Result<(Vec<i32>, Vec<f32>)> {
        let mut job = Job::begin(&self.gpu)?;
        self.surfaces.draw(&mut job, seen)?;
        job.finish(self.surfaces.color(), |texels: &[[u32; 4]]| {
            texels.iter().map(|&[_, _, id, z]| (id as i32, f32::from_bits(z))).unzip()
        })
    }
}
