//! What a scene's measures have gathered.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::group_id::GroupId;
use super::ids::{BodyId, ObjectId};

/// One measure's figures in a sample, each with its key. A figure that is not defined just then is left out.
pub type Figures = Vec<(&'static str, Figure)>;

#[derive(Debug, Clone, PartialEq)]
pub enum Figure {
    Count(u64),
    Number(f64),
    Vector(DVec3),
    /// A torque, which in 2D is one number.
    Turn(DVec3),
    /// The matrix's columns are the rows that the report has.
    Tensor(DMat3),
    ByGroup(Vec<(GroupId, Figure)>),
}

/// The part of a measure that is too large for a sample. Files and frames are made from it.
#[derive(Debug, Clone, PartialEq)]
pub enum Findings {
    /// A load, bulk and a heap have only figures.
    None,
    /// One for each cell, with x running fastest.
    Grid(Vec<CellMeans>),
    Surface(Vec<WornPart>),
    Map(Rasters),
    /// In order of time.
    Barrier(Vec<Arrival>),
}

/// In 2D, volumes are areas, and a stress is a force per length.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CellMeans {
    pub solid_fraction: f64,
    pub velocity: DVec3,
    /// Compression is positive. Column `a` is the force on a plane whose normal is axis `a`.
    pub stress: DMat3,
    /// The variance of one component of the velocity, in m²/s².
    pub temperature: f64,
}

/// A triangle, or in 2D a segment whose second corner is repeated.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Facet {
    pub corners: [DVec3; 3],
    /// It points out of a solid.
    pub normal: DVec3,
    /// In 2D it is a length.
    pub area: f64,
}

/// One object of a surface, or its wall. The lists have an entry for each facet.
#[derive(Debug, Clone, PartialEq)]
pub struct WornPart {
    /// The facets are in its frame. Those of a wall are in the world's.
    pub object: Option<ObjectId>,
    pub facets: Arc<[Facet]>,
    /// In J.
    pub wear: Vec<f64>,
    pub pressure: Vec<f64>,
}

/// Each has an entry for every cell of a map. The last three are NaN where nothing has passed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rasters {
    pub passes: Vec<f32>,
    pub deposit: Vec<f32>,
    pub thickness: Vec<f32>,
    pub energy: Vec<f32>,
    pub speed: Vec<f32>,
    pub height: Vec<f32>,
}

/// A particle or a dynamic object, as it first meets a barrier.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub time: f64,
    pub rock: Rock,
    /// Of its centre.
    pub position: DVec3,
    pub motion: RockMotion,
}

/// What a barrier is up against.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RockMotion {
    pub mass: f64,
    pub velocity: DVec3,
    /// Kinetic, with that of its spin.
    pub energy: f64,
    /// Of its centre, straight over the terrain. None where there is no terrain.
    pub height: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Rock {
    Particle {
        id: u32,
        group: u32,
    },
    /// The root of its body.
    Object(ObjectId),
}

/// A dynamic body's way through one of its substeps.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stretch {
    pub body: BodyId,
    pub ends: [Passing; 2],
}

/// A dynamic body at one moment.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Passing {
    pub time: f64,
    pub center: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Rasters {
    /// As their files and the scene's `render` name them.
    pub const NAMES: [&str; 6] = ["passes", "deposit", "thickness", "energy", "speed", "height"];

    /// Those of a map that nothing has reached.
    pub fn blank(cells: usize) -> Self {
        let [passes, deposit, thickness] = [0.0; 3].map(|zero| vec![zero; cells]);
        let [energy, speed, height] = [f32::NAN; 3].map(|none| vec![none; cells]);
        Self { passes, deposit, thickness, energy, speed, height }
    }

    /// In the order of [`Self::NAMES`].
    pub fn all(&self) -> [&[f32]; 6] {
        [&self.passes, &self.deposit, &self.thickness, &self.energy, &self.speed, &self.height]
    }

    /// Adds what has gone through a cell.
    pub fn add_passes(&mut self, cell: usize, passes: u32, peaks: Peaks) {
        self.passes[cell] += passes as f32;
        self.energy[cell] = self.energy[cell].max(peaks.energy as f32);
        self.speed[cell] = self.speed[cell].max(peaks.speed as f32);
        self.height[cell] = self.height[cell].max(peaks.height as f32);
    }
}

/// The greatest values of the rocks in a cell, or on a whole map.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Peaks {
    pub energy: f64,
    pub speed: f64,
    pub height: f64,
}

impl Peaks {
    pub fn max(self, other: Self) -> Self {
        Self {
            energy: self.energy.max(other.energy),
            speed: self.speed.max(other.speed),
            height: self.height.max(other.height),
        }
    }
}
