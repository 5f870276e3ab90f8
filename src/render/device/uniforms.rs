//! Views in the form that the shaders take. The sums are done in double precision.

use glam::{DMat4, DVec3, DVec4, UVec2, Vec3};

use super::ground_image::GroundImage;
use super::shaders::light_draped::Drape;
use super::shaders::sprites::Placing;
use super::shaders::{Lens, Sky};
use crate::geometry::Bounds;
use crate::render::lighting::Lighting;
use crate::render::view::View;
use crate::scene::{Cut, MAX_SHOWN};

/// How one frame is seen and lit.
#[derive(Debug, Clone, Copy)]
pub struct Optics {
    pub view: View,
    pub sun: View,
    pub cut: Option<Cut>,
    /// The point that the batches' vertices are measured from.
    pub origin: DVec3,
    /// Particles are drawn where their velocities take them in this time, in s.
    pub delay: f64,
}

/// The colours of square cells, which take the place of the terrain's paint.
pub struct GroundColors {
    /// To x and y in cells, from their south-west corner.
    pub cell_from_view: DMat4,
    pub counts: UVec2,
    /// Packed, row by row from the south. A cell that has no colour holds 0.
    pub tints: Vec<u32>,
}

impl GroundColors {
    pub fn placement(&self) -> Drape {
        Drape { cell_from_view: self.cell_from_view.as_mat4().to_cols_array_2d(), counts: self.counts.into() }
    }
}

impl Optics {
    /// For passes with `samples` × `samples` texels to each pixel of `view`.
    pub fn lens(&self, view: &View, samples: u32) -> Lens {
        let rotation = view.view_from_world;
        let view_from_scene = DMat4::from_mat3_translation(rotation, view.to_view(self.origin));
        let cut = self.cut.map(|cut| (rotation * cut.normal).extend((view.eye - cut.point).dot(cut.normal)));
        Lens {
            view_from_scene: view_from_scene.as_mat4().to_cols_array_2d(),
            cut: cut.unwrap_or(DVec4::ZERO).as_vec4().into(),
            sun: (rotation * -self.sun.ahead()).extend(0.0).as_vec4().into(),
            focal: (2.0 * view.focal / view.extent()).as_vec2().into(),
            depth: depth_terms(view).map(|term| term as f32),
            extent: view.subdivided(samples).extent().as_vec2().into(),
            perspective: view.perspective.into(),
            samples: samples as f32,
        }
    }

    /// How the shader places particles whose positions are measured from `origin`. It is most precise near `anchor`.
    /// `least_radius` is in pixels of `view`.
    pub fn placing(
        &self,
        view: &View,
        origin: DVec3,
        anchor: DVec3,
        least_radius: f64,
        clearings: &[Bounds],
    ) -> Placing {
        let view_from_anchor = DMat4::from_mat3_translation(view.view_from_world, view.to_view(anchor));
        let coarse = (anchor - origin).as_vec3();
        let fine = (anchor - origin - coarse.as_dvec3()).as_vec3();
        let cut = self.cut.map(|cut| cut.normal.extend((anchor - cut.point).dot(cut.normal)));
        let corners = |corner: fn(&Bounds) -> DVec3| -> [[f32; 4]; MAX_SHOWN] {
            let from_anchor = |index| clearings.get(index).map_or(DVec3::ZERO, |bounds| corner(bounds) - anchor);
            // A shader need not compare infinities correctly, so they become the largest finite numbers.
            std::array::from_fn(|index| from_anchor(index).as_vec3().clamp(Vec3::MIN, Vec3::MAX).extend(0.0).into())
        };
        Placing {
            view_from_anchor: view_from_anchor.as_mat4().to_cols_array_2d(),
            anchor_coarse: coarse.extend(0.0).into(),
            anchor_fine: fine.extend(0.0).into(),
            cut: cut.unwrap_or(DVec4::ZERO).as_vec4().into(),
            clearing_lows: corners(|bounds| bounds.min),
            clearing_highs: corners(|bounds| bounds.max),
            half_frame: (0.5 * view.extent() / view.focal).as_vec2().into(),
            delay: self.delay as f32,
            clearing_count: clearings.len() as u32,
            near: view.near as f32,
            perspective: view.perspective.into(),
            least_radius: (least_radius / view.focal) as f32,
        }
    }

    pub fn sky(&self, lighting: &Lighting, image: Option<&GroundImage>) -> Sky {
        let Self { view, sun, .. } = self;
        let rotation = sun.view_from_world * view.view_from_world.transpose();
        let sun_from_view = DMat4::from_mat3_translation(rotation, sun.to_view(view.eye));
        let [offset, slope] = depth_terms(sun);
        let shadow_from_sun = DMat4::from_translation(DVec3::new(0.5, 0.5, offset))
            * DMat4::from_scale((sun.focal / sun.extent()).extend(slope));
        let image_from_view = image.map_or(DMat4::IDENTITY, |image| image.image_from_view(view));
        let padded = |color: Vec3| color.extend(0.0).into();
        Sky {
            shadow_from_view: (shadow_from_sun * sun_from_view).as_mat4().to_cols_array_2d(),
            image_from_view: image_from_view.as_mat4().to_cols_array_2d(),
            image_density: image.map_or(0.0, GroundImage::density) as f32,
            sunlight: padded(lighting.sunlight),
            skylight: padded(lighting.skylight),
            bounce: padded(lighting.bounce),
            zenith: padded(lighting.zenith),
            horizon: padded(lighting.horizon),
            fill: lighting.fill,
            haze: lighting.haze,
            up: view.view_from_world.z_axis.extend(0.0).as_vec4().into(),
            shadow_texel: sun.extent().recip().extend(sun.pixel_size(0.0)).as_vec3().into(),
        }
    }
}

/// The offset and the slope of clip z over view z. Depth runs from 1 at the near plane to 0 far away, where floats are
/// densest: it is near / z in perspective, and (far − z) / (far − near) otherwise.
fn depth_terms(view: &View) -> [f64; 2] {
    let range = view.far - view.near;
    if view.perspective { [view.near, 0.0] } else { [view.far / range, -1.0 / range] }
}
