//! Materials, and the parameters of a contact between two of them.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::ops::Index;

/// No finite damping gives a restitution of exactly 0, so any lower one is taken as this.
const MIN_RESTITUTION: f64 = 1e-3;

/// One of a scene's [`Materials`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct MaterialId(u8);

impl MaterialId {
    /// The material of whatever names none.
    pub const DEFAULT: Self = Self(0);
}

/// The number by which the device knows a material: its place in [`Materials::ids`].
impl From<MaterialId> for u32 {
    fn from(id: MaterialId) -> Self {
        id.0.into()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    pub name: String,
    pub density: f64,
    pub youngs_modulus: f64,
    pub poisson_ratio: f64,
    pub surface: Surface,
    pub roughness: Roughness,
}

/// How ground of a material is tilted here and there, on a scale that its heights do not show.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Roughness {
    /// The standard deviation of the tilt along any one direction, in radians. It is 0 for smooth ground.
    pub angle: f64,
    /// Places that are farther apart than about this have unrelated tilts.
    pub length: f64,
}

/// The contact parameters that belong to a pair of materials rather than to one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Surface {
    pub friction: f64,
    pub restitution: f64,
    pub rolling_friction: f64,
    /// In Pa, over the contact's area.
    pub cohesion: f64,
    /// The work of adhesion, in J/m².
    pub adhesion: f64,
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
    list: Vec<Material>,
    /// Pairs that replace the mixing rule, keyed with the lower id first.
    overrides: BTreeMap<(MaterialId, MaterialId), Surface>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: "default".to_owned(),
            density: 2500.0,
            youngs_modulus: 1e7,
            poisson_ratio: 0.3,
            surface: Surface { friction: 0.5, restitution: 0.3, rolling_friction: 0.0, cohesion: 0.0, adhesion: 0.0 },
            roughness: Roughness { angle: 0.0, length: 0.5 },
        }
    }
}

impl Material {
    pub fn shear_modulus(&self) -> f64 {
        self.youngs_modulus / (2.0 * (1.0 + self.poisson_ratio))
    }

    /// A particle is a solid sphere, in 2D too.
    pub fn particle_mass(&self, radius: f64) -> f64 {
        self.density * 4.0 / 3.0 * PI * radius * radius * radius
    }
}

impl Index<MaterialId> for Materials {
    type Output = Material;

    fn index(&self, id: MaterialId) -> &Material {
        &self.list[usize::from(id.0)]
    }
}

impl Materials {
    /// The first of `list` is the default material.
    pub fn new(list: Vec<Material>) -> Self {
        debug_assert!(!list.is_empty(), "there is always a default material");
        Self { list, overrides: BTreeMap::new() }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Material> + Clone {
        self.list.iter()
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = MaterialId> + Clone + use<> {
        (0..self.list.len() as u8).map(MaterialId)
    }

    pub fn find(&self, name: &str) -> Option<MaterialId> {
        self.ids().find(|&id| self[id].name == name)
    }

    /// Replaces the mixing rule for one pair, and returns what had replaced it before.
    pub fn override_surface(&mut self, a: MaterialId, b: MaterialId, surface: Surface) -> Option<Surface> {
        self.overrides.insert((a.min(b), a.max(b)), surface)
    }

    /// The contact parameters of a pair.
    pub fn surface(&self, a: MaterialId, b: MaterialId) -> Surface {
        match self.overrides.get(&(a.min(b), a.max(b))) {
            Some(&surface) => surface,
            None => self[a].surface.mixed_with(self[b].surface),
        }
    }

    /// Hertz's E*, from 1 / E* = Σ (1 - ν²) / E over the two materials.
    pub fn effective_youngs_modulus(&self, a: MaterialId, b: MaterialId) -> f64 {
        let compliance = |m: &Material| (1.0 - m.poisson_ratio * m.poisson_ratio) / m.youngs_modulus;
        1.0 / (compliance(&self[a]) + compliance(&self[b]))
    }

    /// Mindlin's G*, from 1 / G* = Σ (2 - ν) / G over the two materials.
    pub fn effective_shear_modulus(&self, a: MaterialId, b: MaterialId) -> f64 {
        let compliance = |m: &Material| (2.0 - m.poisson_ratio) / m.shear_modulus();
        1.0 / (compliance(&self[a]) + compliance(&self[b]))
    }
}

impl Surface {
    /// The mixing rule. Friction and restitution mix by their geometric mean. Rolling resistance stands for the rougher
    /// shape, so the larger wins. Cohesion and adhesion need both sides to stick, so the smaller does.
    fn mixed_with(self, other: Self) -> Self {
        Self {
            friction: (self.friction * other.friction).sqrt(),
            restitution: (self.restitution * other.restitution).sqrt(),
            rolling_friction: self.rolling_friction.max(other.rolling_friction),
            cohesion: self.cohesion.min(other.cohesion),
            adhesion: self.adhesion.min(other.adhesion),
        }
    }

    /// That of a contact which lies on several surfaces at once; none without any.
    pub fn mean_of(surfaces: impl Iterator<Item = Self> + Clone) -> Option<Self> {
        let first = surfaces.clone().next()?;
        let count = surfaces.clone().count() as f64;
        // Summing the differences leaves a value that all of them share exactly as it is.
        let mean = |value: fn(Self) -> f64| {
            value(first) + surfaces.clone().map(|surface| value(surface) - value(first)).sum::<f64>() / count
        };
        Some(Self {
            friction: mean(|surface| surface.friction),
            restitution: mean(|surface| surface.restitution),
            rolling_friction: mean(|surface| surface.rolling_friction),
            cohesion: mean(|surface| surface.cohesion),
            adhesion: mean(|surface| surface.adhesion),
        })
    }

    /// The force that it takes to overcome the adhesion, for an effective radius.
    pub fn adhesive_pull_off(&self, radius: f64) -> f64 {
        1.5 * PI * self.adhesion * radius
    }

    /// The root of the radius that a JKR contact has as its neck snaps, over the cube root of the effective radius.
    pub fn snapping_width(&self, effective_modulus: f64) -> f64 {
        libm::cbrt(0.25 * (2.0 * PI * self.adhesion / effective_modulus).sqrt())
    }

    /// How far the surfaces have parted by then.
    pub fn longest_neck(&self, effective_modulus: f64, radius: f64) -> f64 {
        let width = self.snapping_width(effective_modulus);
        3.0 * (width * width) * (width * width) * libm::cbrt(radius)
    }

    /// The share of critical damping that makes a linear spring rebound with this restitution.
    ///
    /// Over half a period, a damping ratio ζ leaves e = exp(-π ζ / √(1 - ζ²)) of the speed. So
    /// ζ = -ln e / √(ln² e + π²).
    pub fn damping_ratio(&self) -> f64 {
        let log = libm::log(self.restitution.max(MIN_RESTITUTION));
        -log / (log * log + PI * PI).sqrt()
    }
}
