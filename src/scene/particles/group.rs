//! A group of particles as the scene describes it.

use glam::DVec3;

use super::emitter::EmitterSettings;
use super::given::GivenParticles;
use super::region::Region;
use super::sizes::Sizes;
use crate::material::MaterialId;
use crate::scene::values::Color;

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub name: String,
    pub material: MaterialId,
    pub paint: Option<Color>,
    pub fixed: bool,
    /// Whether its members pass through each other.
    pub independent: bool,
    pub source: Source,
    pub launch: Launch,
    /// The smallest and the largest radius that the group can hold.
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
