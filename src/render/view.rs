//! Where a camera stands at one moment, and how it projects.

use glam::{DMat3, DVec2, DVec3};

/// In view space x points right, y down and z ahead.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct View {
    pub eye: DVec3,
    pub view_from_world: DMat3,
    /// In pixels.
    pub size: [u32; 2],
    /// Pixels per metre: at a distance of 1 m in perspective, and everywhere otherwise.
    pub focal: f64,
    pub perspective: bool,
    pub near: f64,
    /// Not used in perspective, which sees to infinity.
    pub far: f64,
}

/// The rotation into the space of a camera at these angles in degrees. At 0 and 0 it looks north, with z up.
pub fn facing(azimuth: f64, elevation: f64) -> DMat3 {
    let (sin_azimuth, cos_azimuth) = libm::sincos(azimuth.to_radians());
    let (sin_elevation, cos_elevation) = libm::sincos(elevation.to_radians());
    let right = DVec3::new(cos_azimuth, sin_azimuth, 0.0);
    let ahead = DVec3::new(-sin_azimuth * cos_elevation, cos_azimuth * cos_elevation, -sin_elevation);
    DMat3::from_cols(right, ahead.cross(right), ahead).transpose()
}

impl View {
    pub fn ahead(&self) -> DVec3 {
        self.view_from_world.row(2)
    }

    pub fn extent(&self) -> DVec2 {
        DVec2::new(self.size[0].into(), self.size[1].into())
    }

    pub fn to_view(self, world_point: DVec3) -> DVec3 {
        self.view_from_world * (world_point - self.eye)
    }

    /// The width of a pixel at a distance ahead.
    pub fn pixel_size(&self, z: f64) -> f64 {
        (if self.perspective { z.max(self.near) } else { 1.0 }) / self.focal
    }

    /// The width of a pixel at a point.
    pub fn pixel_size_at(&self, world_point: DVec3) -> f64 {
        self.pixel_size(self.to_view(world_point).z)
    }

    /// A point's place in the picture, unless it is behind the camera.
    pub fn project(&self, world_point: DVec3) -> Option<DVec2> {
        let point = self.to_view(world_point);
        (point.z > self.near).then(|| 0.5 * self.extent() + point.truncate() / self.pixel_size(point.z))
    }

    /// The unit direction from a point to the camera.
    pub fn towards_eye(&self, world_point: DVec3) -> DVec3 {
        if self.perspective { (self.eye - world_point).normalize_or(DVec3::Z) } else { -self.ahead() }
    }

    /// The same view with `samples` × `samples` pixels for each of these.
    pub fn subdivided(&self, samples: u32) -> Self {
        Self { size: self.size.map(|side| side * samples), focal: self.focal * f64::from(samples), ..*self }
    }
}
