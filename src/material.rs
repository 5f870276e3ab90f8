//! Materials, and the parameters of a contact between two of them.

use std::collections::BTreeMap;

/// An index into [`Materials`].
pub type MaterialId = usize;

/// The material of whatever names none.
pub const DEFAULT_MATERIAL: MaterialId = 0;

#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    pub name: String,
    pub density: f64,
    pub youngs_modulus: f64,
    pub poisson_ratio: f64,
    pub surface: Surface,
}

/// The contact parameters that belong to a pair of materials rather than to one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Surface {
    pub friction: f64,
    pub restitution: f64,
    pub rolling_friction: f64,
    /// In Pa, over the contact's area.
    pub cohesion: f64,
}

/// The force law between particles and whatever they touch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ContactLaw {
    pub model: ContactModel,
    pub tangential_damping: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ContactModel {
    Hertz,
    Linear { stiffness: f64 },
}

/// Every material of a scene, `default` first.
#[derive(Debug, Clone, PartialEq)]
pub struct Materials {
    pub list: Vec<Material>,
    /// Pairs that replace the mixing rule, keyed with the lower id first.
    pub overrides: BTreeMap<(MaterialId, MaterialId), Surface>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: "default".to_owned(),
            density: 2500.0,
            youngs_modulus: 1e7,
            poisson_ratio: 0.3,
            surface: Surface { friction: 0.5, restitution: 0.3, rolling_friction: 0.0, cohesion: 0.0 },
        }
    }
}

impl Material {
    pub fn shear_modulus(&self) -> f64 {
        self.youngs_modulus / (2.0 * (1.0 + self.poisson_ratio))
    }

    /// A particle is a solid sphere, in 2D too.
    pub fn particle_mass(&self, radius: f64) -> f64 {
        self.density * 4.0 / 3.0 * std::f64::consts::PI * radius * radius * radius
    }
}

impl Materials {
    /// Friction and restitution mix by their geometric mean. Rolling resistance stands for the rougher shape, so the
    /// larger wins; cohesion needs both sides to stick, so the smaller does.
    pub fn surface(&self, a: MaterialId, b: MaterialId) -> Surface {
        self.overrides.get(&(a.min(b), a.max(b))).copied().unwrap_or_else(|| {
            let (a, b) = (self.list[a].surface, self.list[b].surface);
            Surface {
                friction: (a.friction * b.friction).sqrt(),
                restitution: (a.restitution * b.restitution).sqrt(),
                rolling_friction: a.rolling_friction.max(b.rolling_friction),
                cohesion: a.cohesion.min(b.cohesion),
            }
        })
    }

    /// Hertz's E*.
    pub fn effective_youngs_modulus(&self, a: MaterialId, b: MaterialId) -> f64 {
        let compliance = |m: &Material| (1.0 - m.poisson_ratio * m.poisson_ratio) / m.youngs_modulus;
        1.0 / (compliance(&self.list[a]) + compliance(&self.list[b]))
    }

    /// Mindlin's G*.
    pub fn effective_shear_modulus(&self, a: MaterialId, b: MaterialId) -> f64 {
        let compliance = |m: &Material| (2.0 - m.poisson_ratio) / m.shear_modulus();
        1.0 / (compliance(&self.list[a]) + compliance(&self.list[b]))
    }
}

impl Surface {
    /// The share of critical damping that makes a linear spring rebound with this restitution.
    pub fn damping_ratio(&self) -> f64 {
        // No finite damping gives exactly 0.
        let log = libm::log(self.restitution.max(1e-3));
        -log / (log * log + std::f64::consts::PI * std::f64::consts::PI).sqrt()
    }
}
