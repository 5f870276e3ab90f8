//! One contact as a damped spring: how deep it gets, how long it lasts, and what substep it can stand.

use std::f64::consts::PI;

use crate::material::{ContactModel, MaterialId, Surface};
use crate::scene::Scene;

/// The tangential stiffness of the linear model over its normal one.
const LINEAR_SHEAR: f64 = 2.0 / 7.0;

/// A Hertz impact lasts this many times its peak overlap over its speed.
const HERTZ_IMPACT_TIME: f64 = 2.943;

/// The rolling spring is this times kₙ (μᵣ r)², and is damped at this share of what is critical.
const ROLLING_STIFFNESS: f64 = 2.25;
const ROLLING_DAMPING_RATIO: f64 = 0.3;

/// A sphere's moment of inertia in m r², about its centre and about a point of its surface.
const INERTIA_AT_CENTER: f64 = 0.4;
const INERTIA_AT_CONTACT: f64 = 1.4;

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
    pub fn new(stiffness: f64, damping: f64) -> Self {
        Self { stiffness, damping }
    }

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
            ContactModel::Linear { .. } => LINEAR_SHEAR,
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

    pub fn is_hertz(&self) -> bool {
        self.model == ContactModel::Hertz
    }

    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// The peak overlap of an undamped head-on impact. There the spring holds all of the energy m v² / 2, which is
    /// 8/15 E √r δ^(5/2) for Hertz's law and k δ² / 2 for a linear one.
    pub fn impact_overlap(&self, speed: f64) -> f64 {
        match self.model {
            ContactModel::Hertz => {
                libm::pow(15.0 * self.mass * speed * speed / (16.0 * self.modulus * self.radius.sqrt()), 0.4)
            }
            ContactModel::Linear { stiffness } => speed * (self.mass / stiffness).sqrt(),
        }
    }

    /// The energy that the spring holds at an overlap.
    pub fn energy_at(&self, overlap: f64) -> f64 {
        let stiffness = match self.model {
            ContactModel::Hertz => self.modulus,
            ContactModel::Linear { stiffness } => stiffness,
        };
        stiffness * self.energy_per_stiffness(overlap)
    }

    /// The effective modulus, or the linear law's stiffness, at which the spring takes up an energy and the work of a
    /// sudden load and of its own cohesion within an overlap.
    pub fn stiffness_to_bear(&self, energy: f64, load: f64, overlap: f64) -> f64 {
        let pull = self.surface.cohesion * PI * self.radius * overlap;
        (energy + (load + pull + self.adhesive_load()) * overlap) / self.energy_per_stiffness(overlap)
    }

    /// The most that adhesion adds to the load under which Hertz's contact would be as wide. JKR's contact at rest is as
    /// wide as under 4 times its pull-off force.
    fn adhesive_load(&self) -> f64 {
        self.surface.adhesive_pull_off(self.radius) * if self.is_hertz() { 4.0 } else { 1.0 }
    }

    /// The speed of an impact that is as deep as one at `speed`, in which adhesion snaps the surfaces together too.
    pub fn with_snap(&self, speed: f64) -> f64 {
        match self.adhesive_load() {
            0.0 => speed,
            load => (speed * speed + 2.0 * load * self.resting_overlap(0.0) / self.mass).sqrt(),
        }
    }

    fn energy_per_stiffness(&self, overlap: f64) -> f64 {
        match self.model {
            ContactModel::Hertz => 8.0 / 15.0 * (self.radius * overlap).sqrt() * overlap * overlap,
            ContactModel::Linear { .. } => 0.5 * overlap * overlap,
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
            ContactModel::Hertz => HERTZ_IMPACT_TIME * self.impact_overlap(speed) / speed,
            ContactModel::Linear { stiffness } => PI * (self.mass / stiffness).sqrt(),
        }
    }

    /// The speed above which an impact is over within this time. A Hertz impact's time goes as v^(-1/5).
    pub fn speed_lasting(&self, time: f64) -> f64 {
        match self.model {
            ContactModel::Hertz => libm::pow(self.impact_time(1.0) / time, 5.0),
            ContactModel::Linear { .. } => f64::INFINITY,
        }
    }

    /// The overlap at rest under a load and its own stickiness, or a little more. The sum of the roots that the load and
    /// the cohesion would each give alone is at least the root of both together.
    pub fn resting_overlap(&self, load: f64) -> f64 {
        let load = load + self.adhesive_load();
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

    /// The pair's motion along the normal, about an overlap. Hertz's force 4/3 E √r δ^(3/2) has the slope 2 E √(r δ).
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
        // Without friction the tangential spring never acts.
        let engaged = if self.surface.friction > 0.0 { 1.0 } else { 0.0 };
        Mode { stiffness: stiffness * self.shear, damping }.times(engaged)
    }

    /// The rolling of a sphere on a wall, which is the fastest. Its damping is set for the inertia about the contact,
    /// but what it turns is the inertia about the centre.
    pub fn rolling(&self, overlap: f64) -> Mode {
        let lever = self.surface.rolling_friction;
        let stiffness = self.normal(overlap).stiffness * ROLLING_STIFFNESS * lever * lever / INERTIA_AT_CENTER;
        let damping = 2.0 * ROLLING_DAMPING_RATIO * (stiffness * INERTIA_AT_CONTACT / INERTIA_AT_CENTER).sqrt();
        Mode { stiffness, damping }
    }
}
