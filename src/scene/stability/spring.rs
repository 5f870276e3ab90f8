//! One contact as a damped spring: how deep it gets, how long it lasts, and what substep it can stand.

use std::f64::consts::PI;

use crate::material::{ContactModel, MaterialId, Surface};
use crate::scene::Scene;

/// One side of a contact. With an infinite radius and mass, it is a wall.
#[derive(Debug, Clone, Copy)]
pub struct Sphere {
    pub material: MaterialId,
    pub radius: f64,
    pub mass: f64,
}

#[derive(Debug, Clone, Copy)]
pub struct Spring {
    model: ContactModel,
    /// The effective mass, radius and Young's modulus of the pair.
    mass: f64,
    radius: f64,
    modulus: f64,
    /// The tangential stiffness over the normal one.
    shear: f64,
    tangential_damping: f64,
    surface: Surface,
}

/// The equation x'' = -stiffness x - damping x'.
#[derive(Debug, Clone, Copy)]
pub struct Mode {
    stiffness: f64,
    damping: f64,
}

impl Mode {
    /// As many times as stiff and as damped.
    pub fn times(self, factor: f64) -> Self {
        Self { stiffness: factor * self.stiffness, damping: factor * self.damping }
    }

    /// Semi-implicit Euler is stable while stiffness h² + 2 damping h < 4.
    pub fn longest_substep(self) -> f64 {
        4.0 / (self.damping + (self.damping * self.damping + 4.0 * self.stiffness).sqrt())
    }
}

impl Spring {
    pub fn between(a: Sphere, b: Sphere, scene: &Scene) -> Self {
        let modulus = scene.materials.effective_youngs_modulus(a.material, b.material);
        let shear = match scene.contact.model {
            ContactModel::Hertz => 4.0 * scene.materials.effective_shear_modulus(a.material, b.material) / modulus,
            ContactModel::Linear { .. } => 2.0 / 7.0,
        };
        Self {
            model: scene.contact.model,
            mass: 1.0 / (1.0 / a.mass + 1.0 / b.mass),
            radius: 1.0 / (1.0 / a.radius + 1.0 / b.radius),
            modulus,
            shear,
            tangential_damping: scene.contact.tangential_damping,
            surface: scene.materials.surface(a.material, b.material),
        }
    }

    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// The peak overlap of an undamped head-on impact.
    pub fn impact_overlap(&self, speed: f64) -> f64 {
        match self.model {
            ContactModel::Hertz => {
                libm::pow(15.0 * self.mass * speed * speed / (16.0 * self.modulus * self.radius.sqrt()), 0.4)
            }
            ContactModel::Linear { stiffness } => speed * (self.mass / stiffness).sqrt(),
        }
    }

    /// The share of the undamped peak overlap that damping leaves, as for a linear spring.
    pub fn damped_share(&self) -> f64 {
        let ratio = self.surface.damping_ratio();
        libm::exp(-ratio * libm::acos(ratio) / (1.0 - ratio * ratio).sqrt())
    }

    /// How long an undamped head-on impact lasts.
    pub fn impact_time(&self, speed: f64) -> f64 {
        match self.model {
            ContactModel::Hertz if speed == 0.0 => f64::INFINITY,
            ContactModel::Hertz => 2.943 * self.impact_overlap(speed) / speed,
            ContactModel::Linear { stiffness } => PI * (self.mass / stiffness).sqrt(),
        }
    }

    /// The speed above which an impact is over within this time.
    pub fn speed_lasting(&self, time: f64) -> f64 {
        match self.model {
            ContactModel::Hertz => libm::pow(self.impact_time(1.0) / time, 5.0),
            ContactModel::Linear { .. } => f64::INFINITY,
        }
    }

    /// The overlap at rest under a load and its own cohesion, or a little more.
    pub fn resting_overlap(&self, load: f64) -> f64 {
        let pull = self.surface.cohesion * PI;
        match self.model {
            ContactModel::Hertz => {
                let scale = 4.0 / 3.0 * self.modulus * self.radius.sqrt();
                let root = libm::cbrt(load / scale) + pull * self.radius / scale;
                root * root
            }
            ContactModel::Linear { stiffness } => {
                // The area is that of a Hertz contact under the same load.
                let width = libm::cbrt(0.75 * stiffness * self.radius / self.modulus);
                let root = libm::cbrt(load / stiffness) + pull * width * width / stiffness;
                root * root * root
            }
        }
    }

    /// The pair's motion along the normal, about an overlap.
    pub fn normal(&self, overlap: f64) -> Mode {
        let (stiffness, scale) = match self.model {
            ContactModel::Hertz => (2.0 * self.modulus * (self.radius * overlap).sqrt(), (5.0f64 / 6.0).sqrt()),
            ContactModel::Linear { stiffness } => (stiffness, 1.0),
        };
        let stiffness = stiffness / self.mass;
        Mode { stiffness, damping: 2.0 * scale * self.surface.damping_ratio() * stiffness.sqrt() }
    }

    /// The pair's motion along the surface, if neither could turn.
    pub fn sliding(&self, overlap: f64) -> Mode {
        let Mode { stiffness, damping } = self.normal(overlap);
        let damping = damping * self.shear.sqrt() * self.tangential_damping;
        Mode { stiffness: stiffness * self.shear, damping }.times(if self.surface.friction > 0.0 { 1.0 } else { 0.0 })
    }

    /// The rolling of a sphere on a wall, which is the fastest. Its spring is 2.25 kₙ (μᵣ r)², damped at 0.3 of what is
    /// critical for an inertia of 1.4 m r², and the inertia that it turns is 0.4 m r².
    pub fn rolling(&self, overlap: f64) -> Mode {
        let lever = self.surface.rolling_friction;
        let stiffness = self.normal(overlap).stiffness * 2.25 * lever * lever / 0.4;
        Mode { stiffness, damping: 2.0 * 0.3 * (stiffness * 1.4 / 0.4).sqrt() }
    }
}
