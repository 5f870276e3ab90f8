//! Motion blur. A frame is the mean of several pictures, spread evenly over the time for which the shutter is open.
//!
//! They are all drawn from the frame's own state, with things moved on along their velocities. So the simulation takes
//! no other steps than it would, and a frame needs nothing from before a resume.

use glam::{DQuat, Vec3, Vec4};
use image::{Rgba, RgbaImage};

use super::tint::{linear_from_srgb, srgb_from_linear};
use crate::geometry::Pose;
use crate::placement::PlacedScene;
use crate::scene::{Motion, Object, Quality, Scene};
use crate::state::{ObjectState, State};

/// The time of each picture after that of its frame, in s. The frame's time lies in the middle.
pub fn delays(scene: &Scene, quality: Quality) -> Vec<f64> {
    let settings = &scene.render;
    let count = match quality {
        _ if settings.shutter == 0.0 => 1,
        _ if let Some(count) = settings.shutter_samples => count,
        Quality::Draft => 4,
        Quality::Normal => 8,
        Quality::High => 16,
    };
    (0..count).map(|index| settings.shutter * ((f64::from(index) + 0.5) / f64::from(count) - 0.5)).collect()
}

/// The objects a short time after a state, or before it.
pub fn objects_after(scene: &PlacedScene, state: &State, delay: f64) -> Vec<ObjectState> {
    let moved = |(object, now): (&Object, &ObjectState)| {
        let body = &scene.bodies[object.body];
        let pose = match &body.motion {
            Motion::Fixed => now.pose,
            Motion::Path(path) => {
                // The path gives only the change, since a periodic side may have moved the object.
                let [from, to] = [state.time, state.time + delay].map(|time| path.pose_at(time) * object.local);
                Pose { position: now.pose.position + (to.position - from.position), rotation: to.rotation }
            }
            Motion::Dynamic { .. } => {
                // The parts of a body turn together about its centre of mass.
                let arm = now.pose.position - now.pose.to_world(object.local.to_local(body.center));
                let center_velocity = now.velocity - now.spin.cross(arm);
                let turn = DQuat::from_scaled_axis(now.spin * delay);
                let shift = center_velocity * delay + turn * arm - arm;
                Pose { position: now.pose.position + shift, rotation: turn * now.pose.rotation }
            }
        };
        ObjectState { pose, ..*now }
    };
    scene.objects.iter().zip(&state.objects).map(moved).collect()
}

/// The sum of a frame's pictures, in linear light and premultiplied by their alpha.
pub struct Exposure {
    size: [u32; 2],
    sums: Vec<Vec4>,
    count: f32,
}

impl Exposure {
    pub fn new(size: [u32; 2]) -> Self {
        Self { size, sums: vec![Vec4::ZERO; size[0] as usize * size[1] as usize], count: 0.0 }
    }

    pub fn add(&mut self, picture: &RgbaImage) {
        let linear: [f32; 256] = std::array::from_fn(|level| linear_from_srgb(level as u8));
        for (sum, &Rgba([red, green, blue, alpha])) in self.sums.iter_mut().zip(picture.pixels()) {
            let color = Vec3::from([red, green, blue].map(|level| linear[usize::from(level)]));
            *sum += f32::from(alpha) * color.extend(1.0);
        }
        self.count += 1.0;
    }

    pub fn mean(self) -> RgbaImage {
        let mut image = RgbaImage::new(self.size[0], self.size[1]);
        for (pixel, sum) in image.pixels_mut().zip(self.sums).filter(|(_, sum)| sum.w > 0.0) {
            let [red, green, blue] = (sum.truncate() / sum.w).to_array().map(srgb_from_linear);
            *pixel = Rgba([red, green, blue, (sum.w / self.count).round() as u8]);
        }
        image
    }
}
