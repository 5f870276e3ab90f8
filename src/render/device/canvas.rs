//! The passes of a picture, in order: surfaces, glass, shadows, occlusion, light.

use std::sync::Arc;

use image::RgbaImage;
use vulkano::descriptor_set::WriteDescriptorSet;
use vulkano::format::{ClearValue, Format};
use vulkano::image::sampler::{BorderColor, Filter, Sampler, SamplerAddressMode, SamplerCreateInfo};
use vulkano::image::view::ImageView;
use vulkano::pipeline::GraphicsPipeline;
use vulkano::pipeline::graphics::depth_stencil::CompareOp;
use vulkano::render_pass::{AttachmentLoadOp, Framebuffer};
use vulkano::shader::SpecializationConstant;

use super::attachments::{DEPTH_FORMAT, attachment, framebuffer, texel_sampler};
use super::commands::{FrameCommands, Triangles};
use super::ground_image::GroundImage;
use super::pipeline::{Geometry, ShaderLoader, pipeline, render_pass};
use super::settings::CanvasSettings;
use super::shaders::{self, Sky};
use super::target::{DrawList, RenderTarget};
use super::uniforms::GroundColors;
use crate::error::Result;
use crate::gpu::{Gpu, VulkanResult};

const COLOR_FORMAT: Format = Format::R8G8B8A8_UNORM;
/// How many depths each texel of the occlusion image looks at, at high quality and otherwise.
const FINE_OCCLUSION_TAPS: i32 = 20;
const OCCLUSION_TAPS: i32 = 8;

pub struct Canvas {
    gpu: Gpu,
    surfaces: RenderTarget,
    glass: Option<DrawPass>,
    shading: Option<Shading>,
    light: DrawPass,
    nearest: Arc<Sampler>,
    linear: Arc<Sampler>,
    comparing: Arc<Sampler>,
}

struct Shading {
    shadows: RenderTarget,
    occlusion: DrawPass,
    blur: DrawPass,
}

/// A pipeline and where it draws.
struct DrawPass {
    framebuffer: Arc<Framebuffer>,
    pipeline: Arc<GraphicsPipeline>,
}

impl Canvas {
    /// Without a size for the shadow map, there are neither shadows nor ambient occlusion.
    pub fn new(gpu: &Gpu, settings: &CanvasSettings, shadow_size: Option<[u32; 2]>) -> Result<Self> {
        let sampled = settings.size.map(|side| side * settings.samples);
        // A surface is a tint and a normal, and in 2D only the tint is needed.
        let surface_format = if settings.is_flat { Format::R32_UINT } else { Format::R32G32_UINT };
        let surfaces = RenderTarget::surfaces(gpu, settings, sampled, surface_format)?;
        let shading = shadow_size.map(|shadow_size| Shading::new(gpu, settings, shadow_size)).transpose()?;
        let constants = [
            (settings.samples as i32).into(),
            settings.is_flat.into(),
            shading.is_some().into(),
            settings.has_glass.into(),
            settings.is_transparent.into(),
            settings.shows_sky.into(),
            settings.has_haze.into(),
            settings.has_gloss.into(),
            settings.has_ground_image.into(),
        ];
        let light: ShaderLoader = if settings.is_draped { shaders::light_draped::load } else { shaders::light::load };
        let sampler = |info| Sampler::new(gpu.device.clone(), info).failed_to("create a sampler");
        let linear = SamplerCreateInfo { mag_filter: Filter::Linear, min_filter: Filter::Linear, ..Default::default() };
        Ok(Self {
            gpu: gpu.clone(),
            glass: settings.has_glass.then(|| DrawPass::glass(gpu, settings, sampled, surfaces.depth())).transpose()?,
            surfaces,
            shading,
            light: DrawPass::screen(gpu, COLOR_FORMAT, settings.size, light, &constants)?,
            nearest: texel_sampler(gpu)?,
            linear: sampler(linear.clone())?,
            // Whatever lies off the shadow map is lit.
            comparing: sampler(SamplerCreateInfo {
                compare: Some(CompareOp::GreaterOrEqual),
                address_mode: [SamplerAddressMode::ClampToBorder; 3],
                border_color: BorderColor::FloatTransparentBlack,
                // Filtering reads four texels for each sample, and reads are what lavapipe is slow at.
                ..if settings.is_fine || settings.is_flying { linear } else { SamplerCreateInfo::default() }
            })?,
        })
    }

    /// `seen` is what the camera sees, and `lit` is what the sun sees. Only a draped canvas takes `ground`.
    pub fn draw(
        &self,
        seen: &DrawList,
        glass: &Triangles,
        lit: &DrawList,
        sky: Sky,
        ground: Option<&GroundColors>,
        image: Option<&GroundImage>,
    ) -> Result<RgbaImage> {
        let input = |binding, image: &Arc<ImageView>, sampler: &Arc<Sampler>| {
            WriteDescriptorSet::image_view_sampler(binding, image.clone(), sampler.clone())
        };
        let surfaces =
            || vec![input(1, self.surfaces.color(), &self.nearest), input(2, self.surfaces.depth(), &self.nearest)];
        let mut commands = FrameCommands::begin(&self.gpu)?;
        self.surfaces.draw(&mut commands, seen)?;
        if let Some(pass) = &self.glass {
            let clear_values = vec![Some(ClearValue::Float([0.0; 4])), None];
            commands.pass(&pass.framebuffer, clear_values, |commands| {
                commands.triangles(&pass.pipeline, seen.lens, glass)
            })?;
        }
        if let Some(Shading { shadows, occlusion, blur }) = &self.shading {
            shadows.draw(&mut commands, lit)?;
            commands.screen(&occlusion.framebuffer, &occlusion.pipeline, seen.lens, surfaces())?;
            commands.screen(
                &blur.framebuffer,
                &blur.pipeline,
                seen.lens,
                vec![input(1, occlusion.image(), &self.nearest)],
            )?;
        }
        // The depth image stands in for those that this canvas lacks, which the shader then never reads.
        let unread = self.surfaces.depth();
        let shading = self.shading.as_ref();
        let mut inputs = surfaces();
        inputs.extend([
            commands.uniform(3, sky)?,
            input(4, shading.map_or(unread, |shading| shading.shadows.depth()), &self.comparing),
            shading.map_or(input(5, unread, &self.nearest), |shading| input(5, shading.blur.image(), &self.linear)),
            input(6, self.glass.as_ref().map_or(unread, DrawPass::image), &self.nearest),
            image.map_or(input(9, unread, &self.nearest), |image| image.input(9)),
        ]);
        if let Some(ground) = ground {
            inputs.extend([commands.uniform(7, ground.placement())?, commands.table(8, &ground.tints)?]);
        }
        commands.screen(&self.light.framebuffer, &self.light.pipeline, seen.lens, inputs)?;
        let [width, height] = self.light.framebuffer.extent();
        commands.finish_and_read(self.light.image(), |texels: &[[u8; 4]]| {
            RgbaImage::from_raw(width, height, texels.as_flattened().to_vec()).expect("there is a texel for each pixel")
        })
    }
}

impl Shading {
    fn new(gpu: &Gpu, settings: &CanvasSettings, shadow_size: [u32; 2]) -> Result<Self> {
        // Along one side, a texel of the occlusion image spans this many pixels, and `stride` samples.
        let pixels = if settings.is_fine { 1 } else { 2 };
        let stride = (pixels * settings.samples) as i32;
        let taps = if settings.is_fine { FINE_OCCLUSION_TAPS } else { OCCLUSION_TAPS };
        let size = settings.size.map(|side| side.div_ceil(pixels));
        Ok(Self {
            shadows: RenderTarget::shadows(gpu, settings, shadow_size)?,
            occlusion: DrawPass::screen(
                gpu,
                Format::R32G32_SFLOAT,
                size,
                shaders::occlusion::load,
                &[stride.into(), taps.into()],
            )?,
            blur: DrawPass::screen(gpu, Format::R8_UNORM, size, shaders::blur::load, &[stride.into()])?,
        })
    }
}

impl DrawPass {
    fn screen(
        gpu: &Gpu,
        format: Format,
        size: [u32; 2],
        shader: ShaderLoader,
        constants: &[SpecializationConstant],
    ) -> Result<Self> {
        let pass = render_pass(gpu, &[(format, AttachmentLoadOp::DontCare)])?;
        let pipeline = pipeline(gpu, &pass, Geometry::Screen, shader, constants)?;
        Ok(Self { framebuffer: framebuffer(pass, vec![attachment(gpu, format, size)?])?, pipeline })
    }

    fn glass(gpu: &Gpu, settings: &CanvasSettings, size: [u32; 2], depth: &Arc<ImageView>) -> Result<Self> {
        let pass =
            render_pass(gpu, &[(COLOR_FORMAT, AttachmentLoadOp::Clear), (DEPTH_FORMAT, AttachmentLoadOp::Load)])?;
        let constants = [settings.has_cut.into(), settings.is_flat.into()];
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
    surfaces: RenderTarget,
}

impl DataCanvas {
    pub fn new(gpu: &Gpu, settings: &CanvasSettings) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            surfaces: RenderTarget::surfaces(gpu, settings, settings.size, Format::R32G32B32A32_UINT)?,
        })
    }

    /// Each pixel's id and depth.
    pub fn draw(&self, seen: &DrawList) -> Result<(Vec<i32>, Vec<f32>)> {
        let mut commands = FrameCommands::begin(&self.gpu)?;
        self.surfaces.draw(&mut commands, seen)?;
        commands.finish_and_read(self.surfaces.color(), |texels: &[[u32; 4]]| {
            texels.iter().map(|&[_, _, id, z]| (id as i32, f32::from_bits(z))).unzip()
        })
    }
}
