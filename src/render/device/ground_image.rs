//! The terrain's image on the device.

use std::sync::Arc;

use glam::{DAffine2, DMat4, DVec3, DVec4};
use image::Rgba;
use vulkano::descriptor_set::WriteDescriptorSet;
use vulkano::format::Format;
use vulkano::image::sampler::{Filter, LOD_CLAMP_NONE, Sampler, SamplerCreateInfo, SamplerMipmapMode};
use vulkano::image::view::ImageView;
use vulkano::image::{Image, ImageCreateInfo, ImageUsage, max_mip_levels};

use super::attachments::largest_side;
use super::commands::FrameCommands;
use crate::error::{Error, Result};
use crate::gpu::{Gpu, VulkanResult};
use crate::render::tint::{linear_from_srgb, srgb_from_linear};
use crate::render::view::View;
use crate::scene::TerrainImage;

const UPLOAD: &str = "upload the terrain's image";

pub struct GroundImage {
    /// With mip levels down to a single texel, so that distant ground does not sparkle.
    texture: Arc<ImageView>,
    sampler: Arc<Sampler>,
    image_from_world: DAffine2,
}

impl GroundImage {
    pub fn upload(gpu: &Gpu, image: &TerrainImage) -> Result<Self> {
        let (width, height) = image.pixels.dimensions();
        let largest = largest_side(gpu);
        if width.max(height) > largest {
            let message =
                format!("this device takes at most {largest} pixels along a side of `terrain.image`. Shrink it");
            return Err(Error::Run(message));
        }
        let extent = [width, height, 1];
        let info = ImageCreateInfo {
            format: Format::R8G8B8A8_SRGB,
            extent,
            mip_levels: max_mip_levels(extent),
            usage: ImageUsage::SAMPLED | ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST,
            ..Default::default()
        };
        let texture = Image::new(gpu.memory.clone(), info, Default::default()).failed_to(UPLOAD)?;
        let texels: Vec<[u8; 4]> = image.pixels.pixels().map(premultiplied).collect();
        let mut commands = FrameCommands::begin(gpu)?;
        commands.fill_levels(&texture, &texels)?;
        commands.finish()?;
        let trilinear = SamplerCreateInfo {
            mag_filter: Filter::Linear,
            min_filter: Filter::Linear,
            mipmap_mode: SamplerMipmapMode::Linear,
            lod: 0.0..=LOD_CLAMP_NONE,
            ..Default::default()
        };
        Ok(Self {
            texture: ImageView::new_default(texture).failed_to(UPLOAD)?,
            sampler: Sampler::new(gpu.device.clone(), trilinear).failed_to(UPLOAD)?,
            image_from_world: image.image_from_world,
        })
    }

    pub(super) fn input(&self, binding: u32) -> WriteDescriptorSet {
        WriteDescriptorSet::image_view_sampler(binding, self.texture.clone(), self.sampler.clone())
    }

    pub(super) fn image_from_view(&self, view: &View) -> DMat4 {
        let DAffine2 { matrix2, translation } = self.image_from_world;
        let [x, y] = [matrix2.x_axis, matrix2.y_axis].map(|axis| DVec3::from((axis, 0.0)).extend(0.0));
        let image_from_world = DMat4::from_cols(x, y, DVec4::Z, translation.extend(0.0).extend(1.0));
        image_from_world * DMat4::from_mat3_translation(view.view_from_world.transpose(), view.eye)
    }

    /// How many texels lie along a metre.
    pub(super) fn density(&self) -> f64 {
        let [width, height, _] = self.texture.image().extent().map(f64::from);
        (self.image_from_world.matrix2.determinant().abs() * width * height).sqrt()
    }
}

/// Multiplies a pixel's colour by its alpha, so that filtering takes no colour from transparent pixels.
fn premultiplied(&Rgba([red, green, blue, alpha]): &Rgba<u8>) -> [u8; 4] {
    let faded = |channel| match alpha {
        u8::MAX => channel,
        _ => srgb_from_linear(linear_from_srgb(channel) * f32::from(alpha) / 255.0),
    };
    [faded(red), faded(green), faded(blue), alpha]
}
