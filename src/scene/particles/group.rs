//! A group of particles as the scene describes it.

use std::sync::Arc;

use glam::DVec3;

use super::emitter::EmitterSettings;
use super::given::GivenParticles;
use super::region::Region;
use super::sizes::Sizes;
use crate::geometry::{Clump, ClumpSphere};
use crate::material::MaterialId;
use crate::scene::values::{Color, Dimensions};
use crate::state::Particle;

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub name: String,
    pub material: MaterialId,
    pub paint: Option<Color>,
    pub fixed: bool,
    /// Whether its members pass through each other.
    pub independent: bool,
    /// None if each grain is one sphere.
    pub shape: Option<Arc<Clump>>,
    pub source: Source,
    pub launch: Launch,
    /// The smallest and the largest radius that the group can hold. A clump's is that of a sphere of its volume.
    pub radius_range: (f64, f64),
}

/// Where the particles of a group come from.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Given(GivenParticles),
    Fill(FillSettings),
    Emit(EmitterSettings),
}

/// A region to be filled at random.
#[derive(Debug, Clone, PartialEq)]
pub struct FillSettings {
    pub region: Region,
    pub sizes: Sizes,
    pub amount: Amount,
}

/// How many particles a fill asks for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Amount {
    Count(u64),
    /// The share of the region's free volume, which is known once the objects are placed.
    VolumeFraction(f64),
}

/// How the particles of a group move at first.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Launch {
    pub velocity: DVec3,
    pub spin: DVec3,
    /// The standard deviation of each component of the velocity.
    pub spread: f64,
}

impl Group {
    pub fn spheres_per_grain(&self) -> usize {
        self.shape.as_ref().map_or(1, |clump| clump.spheres.len())
    }

    /// The spheres of one of its grains, in world coordinates.
    pub fn spheres_of(&self, grain: Particle) -> impl Iterator<Item = ClumpSphere> + Clone + use<'_> {
        let whole = ClumpSphere { center: grain.position, radius: grain.radius };
        let placed = move |sphere: &ClumpSphere| ClumpSphere {
            center: grain.position + grain.rotation * sphere.center * grain.radius,
            radius: sphere.radius * grain.radius,
        };
        let of_clump = self.shape.iter().flat_map(|clump| &clump.spheres).map(placed);
        of_clump.chain(self.shape.is_none().then_some(whole))
    }

    /// The smallest and the largest radius among the spheres that its grains are made of.
    pub fn sphere_radius_range(&self) -> (f64, f64) {
        let (low, high) = self.shape.as_ref().map_or((1.0, 1.0), |clump| clump.radius_range());
        (low * self.radius_range.0, high * self.radius_range.1)
    }

    /// How far a grain's surface gets from its centre, in its radii.
    pub fn reach_in_radii(&self) -> f64 {
        self.shape.as_ref().map_or(1.0, |clump| clump.reach)
    }

    /// How far the surface of its largest grain gets from that grain's centre, in metres.
    pub fn reach(&self) -> f64 {
        self.reach_in_radii() * self.radius_range.1
    }

    /// The mean volume of its grains if they have these sizes, or their mean area in 2D.
    pub fn mean_volume(&self, sizes: &Sizes, dimensions: Dimensions) -> f64 {
        sizes.mean_volume(dimensions) * self.shape.as_ref().map_or(1.0, |clump| clump.area)
    }

    pub(in crate::scene) fn emitter_mut(&mut self) -> Option<&mut EmitterSettings> {
        match &mut self.source {
            Source::Emit(emitter) => Some(emitter),
            Source::Given(_) | Source::Fill(_) => None,
        }
    }

    pub fn emitter(&self) -> Option<&EmitterSettings> {
        match &self.source {
            Source::Emit(emitter) => Some(emitter),
            Source::Given(_) | Source::Fill(_) => None,
        }
    }
}

impl Amount {
    /// The key that gives it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Count(_) => "count",
            Self::VolumeFraction(_) => "volume_fraction",
        }
    }
}
