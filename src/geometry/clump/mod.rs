//! The shape of a rigid grain that is made of spheres.

pub mod ready;
#[cfg(test)]
mod tests;
mod union;

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3};

use super::principal::principal_moments;
pub use union::ClumpSphere;
use union::{Moments, area_of, moments_of};

pub const MAX_CLUMP_SPHERES: usize = 64;
/// A solid sphere's moment of inertia, over m r².
pub const SPHERE_INERTIA: f64 = 0.4;
/// Two spheres that are this many radii apart touch a third together, once it overlaps one by about 5% of a radius.
const CLOSE_RADII: f64 = 0.45;

/// Its lengths are in radii of a sphere of the same volume, so a grain's radius scales it.
#[derive(Debug, Clone, PartialEq)]
pub struct Clump {
    /// Their centres are given from the centre of mass. The first sphere is the nearest to that.
    pub spheres: Vec<ClumpSphere>,
    /// The radius that it had as it was given.
    pub given_radius: f64,
    /// From its principal frame to the frame that it was given in.
    pub principal: DQuat,
    /// The principal moments of inertia over that of the sphere, in rising order. In 2D, all are that about z.
    pub moments: DVec3,
    /// In 2D, its area over that of the sphere's disc. In 3D, 1.
    pub area: f64,
    /// How far its surface gets from its centre.
    pub reach: f64,
}

impl Clump {
    /// The union of some spheres, whose centres have z = 0 if it is `planar`.
    pub fn new(given: &[ClumpSphere], planar: bool) -> Self {
        let Moments { volume, center, inertia } = moments_of(given);
        let given_radius = libm::cbrt(0.75 * volume / PI);
        let center = if planar { center.with_z(0.0) } else { center };
        let scaled = |sphere: &ClumpSphere| ClumpSphere {
            center: (sphere.center - center) / given_radius,
            radius: sphere.radius / given_radius,
        };
        let mut spheres: Vec<ClumpSphere> = given.iter().map(scaled).collect();
        spheres.sort_by(|a, b| a.center.length().total_cmp(&b.center.length()));

        let inertia = inertia / (SPHERE_INERTIA * volume * given_radius * given_radius);
        let (principal, moments) = if planar {
            (DQuat::IDENTITY, DVec3::splat(inertia.z_axis.z))
        } else {
            let [(x, least), (y, middle), (_, greatest)] = principal_moments(inertia);
            (DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize(), DVec3::new(least, middle, greatest))
        };
        Self {
            area: if planar { area_of(&spheres) / PI } else { 1.0 },
            reach: spheres.iter().map(|sphere| sphere.center.length() + sphere.radius).fold(0.0, f64::max),
            spheres,
            given_radius,
            principal,
            moments,
        }
    }

    /// The radii of its smallest and its largest sphere.
    pub fn radius_range(&self) -> (f64, f64) {
        let radii = || self.spheres.iter().map(|sphere| sphere.radius);
        (radii().fold(f64::INFINITY, f64::min), radii().fold(0.0, f64::max))
    }

    /// Two vectors a and b in the principal frame. A push through a sphere's centre along n meets the clump's inverse
    /// mass times 1 + (a·n)² + (b·n)².
    ///
    /// With the sphere at c, the last two terms are (c × n)·(c × n) / I. That is 0 along c, so its Cholesky factor has
    /// only two columns.
    pub fn levers(&self, sphere: &ClumpSphere) -> [DVec3; 2] {
        let center = self.principal.inverse() * sphere.center;
        let Some(along) = center.try_normalize() else { return [DVec3::ZERO; 2] };
        // In 2D, this makes the first lever lie in the plane, and the second stand across it.
        let first = DVec3::Z.cross(along).try_normalize().unwrap_or(DVec3::X);
        let second = along.cross(first);
        let yielding = |a: DVec3, b: DVec3| center.cross(a).dot(center.cross(b) / self.moments) / SPHERE_INERTIA;
        let root = yielding(first, first).sqrt();
        if root == 0.0 {
            return [DVec3::ZERO; 2];
        }
        let coupling = yielding(first, second) / root;
        [first * root + second * coupling, second * (yielding(second, second) - coupling * coupling).max(0.0).sqrt()]
    }

    /// The least share of its mass that a contact can feel, where a sphere's contacts all feel the whole.
    pub fn least_felt_share(&self) -> f64 {
        let at_surface = |sphere: &ClumpSphere| {
            let [first, second] = self.levers(sphere);
            let of_center = (first.length_squared() + second.length_squared()).sqrt();
            let of_radius = sphere.radius / (SPHERE_INERTIA * self.moments.x).sqrt();
            let sliding = (1.0 + (of_center + of_radius) * (of_center + of_radius)) / (1.0 + 1.0 / SPHERE_INERTIA);
            sliding.max(1.0 + of_center * of_center)
        };
        self.spheres.iter().map(at_surface).fold(self.most_contacts() as f64, f64::max).recip()
    }

    /// The most contacts that it can have with another of its kind. If it lands flat on that, each of its spheres
    /// touches its twin and the spheres that lie close to the twin.
    pub fn most_contacts(&self) -> usize {
        let are_close =
            |a: &ClumpSphere, b: &ClumpSphere| a.center.distance(b.center) < CLOSE_RADII * a.radius.min(b.radius);
        self.spheres.iter().map(|a| self.spheres.iter().filter(|b| are_close(a, b)).count()).sum()
    }
}
