//! All that decides the particles' future, apart from how it lies in the device's memory.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Setup;
use super::space::Fixed;
use crate::state::{Particle, State};

/// Sixteen bytes, as the device holds them.
pub type Record = [u32; 4];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// The number of the coming substep, from 1.
    pub clock: u64,
    pub next_id: u32,
    /// By ascending id.
    pub grains: Vec<Grain>,
    /// By ascending particle, then other.
    pub springs: Vec<Springs>,
    /// By ascending particle, then column.
    pub boundary_springs: Vec<Springs>,
    /// How many each group has emitted, and how many of it have been removed.
    pub groups: Vec<[u32; 2]>,
    /// The eight sums of each solid's tally.
    pub tallies: Vec<[i64; 8]>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Grain {
    pub id: u32,
    pub group: u32,
    pub position: Fixed,
    pub radius: f32,
    pub inverse_mass: f32,
    pub velocity: Vec3,
    pub spin: Vec3,
}

/// The history of one contact, as one particle holds it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Springs {
    /// An index into the grains.
    pub particle: u32,
    /// Another such index, or the column of a contact with a boundary.
    pub other: u32,
    pub sliding: Record,
    pub rolling: Record,
}

impl Grain {
    pub fn new(setup: &Setup, particle: &Particle) -> Self {
        let own = &setup.scene.groups[particle.group];
        let moves = f64::from(u8::from(!own.fixed));
        Self {
            id: particle.id,
            group: particle.group.into(),
            position: setup.space.fixed(particle.position),
            radius: particle.radius as f32,
            inverse_mass: (moves / setup.scene.materials[own.material].particle_mass(particle.radius)) as f32,
            velocity: (moves * particle.velocity).as_vec3(),
            spin: (moves * particle.spin).as_vec3(),
        }
    }
}

impl Snapshot {
    /// The scene at step 0.
    pub fn at_start(setup: &Setup) -> Self {
        let groups = &setup.scene.groups;
        let grains: Vec<Grain> = setup.scene.particles.columns.rows().map(|it| Grain::new(setup, &it)).collect();
        Self {
            clock: 1,
            next_id: grains.len() as u32,
            grains,
            groups: vec![[0; 2]; groups.len()],
            tallies: vec![[0; 8]; setup.met.solids.len()],
            ..Self::default()
        }
    }

    /// A physical state, whose contacts start without history.
    pub fn of_state(setup: &Setup, state: &State) -> Self {
        let grains = state.particles.rows().map(|particle| Grain::new(setup, &particle));
        let placed = setup.scene.particles.columns.len();
        let tally = |&object: &usize| {
            let sensor = state.sensors.iter().find(|sensor| sensor.object == object).copied().unwrap_or_default();
            [0, 0, 0, 0, 0, 0, sensor.passed as i64, (sensor.passed_mass * f64::from(setup.units.per_kilogram)) as i64]
        };
        Self {
            clock: 1,
            next_id: placed as u32 + state.groups.iter().map(|group| group.emitted as u32).sum::<u32>(),
            grains: grains.collect(),
            groups: state.groups.iter().map(|group| [group.emitted as u32, group.removed as u32]).collect(),
            tallies: setup.met.solids.iter().map(tally).collect(),
            ..Self::default()
        }
    }

    /// Whether every index in it is one that the scene has.
    pub fn suits(&self, setup: &Setup) -> bool {
        let count = self.grains.len() as u32;
        self.groups.len() == setup.scene.groups.len()
            && self.tallies.len() == setup.met.solids.len()
            && self.grains.iter().all(|grain| (grain.group as usize) < self.groups.len())
            && self.springs.iter().all(|springs| springs.particle < count && springs.other < count)
            && self.boundary_springs.iter().all(|springs| springs.particle < count && springs.other < 4)
    }
}
