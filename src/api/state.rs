//! The plain data that a simulation gives.

use glam::DVec3;

use crate::placement::PlacedScene;
use crate::state::{self, EventKind};

/// Everything after a step, in world coordinates and SI units. In 2D, z is 0 and spins lie along it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// How many steps have been taken.
    pub step: u64,
    /// In s.
    pub time: f64,
    /// The objects that are there, in the scene's order.
    pub objects: Vec<Object>,
    /// The particles that are there, by ascending id.
    pub particles: Vec<Particle>,
}

/// One object of a [`State`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// Unique in the scene.
    pub name: String,
    /// In m.
    pub position: [f64; 3],
    /// `[x, y, z, w]`.
    pub quaternion: [f64; 4],
    /// In m/s.
    pub velocity: [f64; 3],
    /// In rad/s about the world's axes.
    pub spin: [f64; 3],
    /// The mean over the last step, in N.
    pub particle_force: [f64; 3],
    /// The mean over the last step, in N·m about the object's position.
    pub particle_torque: [f64; 3],
}

/// One particle of a [`State`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// The particle's id, which never changes.
    pub id: u32,
    /// An index into the scene's `particles`.
    pub group: u32,
    /// In m.
    pub position: [f64; 3],
    /// In m.
    pub radius: f64,
    /// In m/s.
    pub velocity: [f64; 3],
    /// In rad/s about the world's axes.
    pub spin: [f64; 3],
}

/// The particles that are there, by ascending id, with one vector for each quantity. A clump is one particle.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Particles {
    /// An id never changes.
    pub id: Vec<u32>,
    /// Indices into the scene's `particles`.
    pub group: Vec<u32>,
    /// In m.
    pub position: Vec<[f64; 3]>,
    /// In m. A clump has that of a sphere of the same volume.
    pub radius: Vec<f64>,
    /// In kg.
    pub mass: Vec<f64>,
    /// In m/s.
    pub velocity: Vec<[f64; 3]>,
    /// In rad/s about the world's axes.
    pub spin: Vec<[f64; 3]>,
    /// The sum of the magnitudes of the normal forces on each, in N.
    pub load: Vec<f64>,
    /// `[x, y, z, w]`. Only a scene with clumps has these.
    pub quaternion: Option<Vec<[f64; 4]>>,
    /// Which fragment each belongs to, as in an export. Only a scene with bonds has these.
    pub fragment: Option<Vec<u32>>,
}

/// A meeting or a parting of two objects, or of one and the `terrain` or the `domain`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The step in which it happened.
    pub step: u64,
    /// In s.
    pub time: f64,
    /// What happened.
    pub kind: EventKind,
    /// The sensor if one of the two is, otherwise the first by name.
    pub a: String,
    /// The other.
    pub b: String,
    /// Where, in m.
    pub point: [f64; 3],
    /// From `a` to `b`.
    pub normal: [f64; 3],
    /// How far they overlap, in m.
    pub depth: f64,
    /// The closing speed along the normal, in m/s.
    pub speed: f64,
}

impl State {
    pub(super) fn of(scene: &PlacedScene, state: &state::State) -> Self {
        let present = scene.objects.iter().zip(&state.objects).filter(|(_, now)| now.present);
        let objects = present.map(|(object, now)| Object {
            name: object.name.clone(),
            position: now.pose.position.into(),
            quaternion: now.pose.rotation.into(),
            velocity: now.velocity.into(),
            spin: now.spin.into(),
            particle_force: now.particle_force.into(),
            particle_torque: now.particle_torque.into(),
        });
        let particles = state.particles.rows().map(|particle| Particle {
            id: particle.id,
            group: particle.group.into(),
            position: particle.position.into(),
            radius: particle.radius,
            velocity: particle.velocity.into(),
            spin: particle.spin.into(),
        });
        Self { step: state.step, time: state.time, objects: objects.collect(), particles: particles.collect() }
    }
}

impl Particles {
    pub(super) fn of(scene: &PlacedScene, state: state::State) -> Self {
        let columns = state.particles;
        let mass_of =
            |row: state::Particle| scene.materials[scene.groups[row.group].material].particle_mass(row.radius);
        let arrays = |column: Vec<DVec3>| column.into_iter().map(Into::into).collect();
        Self {
            mass: columns.rows().map(mass_of).collect(),
            quaternion: scene.has_clumps().then(|| columns.rows().map(|row| row.rotation.into()).collect()),
            fragment: (!scene.bonds.is_empty()).then_some(state.bonds.fragments),
            id: columns.id,
            group: columns.group.into_iter().map(Into::into).collect(),
            position: arrays(columns.position),
            radius: columns.radius,
            velocity: arrays(columns.velocity),
            spin: arrays(columns.spin),
            load: columns.load,
        }
    }
}

impl Event {
    pub(super) fn of(event: &state::Event) -> Self {
        Self {
            step: event.step,
            time: event.time,
            kind: event.kind,
            a: event.a.clone(),
            b: event.b.clone(),
            point: event.point.into(),
            normal: event.normal.into(),
            depth: event.depth,
            speed: event.speed,
        }
    }
}
