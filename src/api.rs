//! The library's public surface. It stays supported, so it shows plain arrays and none of the solver's own types.

mod rays;

use std::path::Path;
use std::sync::Arc;

use crate::error::Result;
use crate::gpu::{Gpu, Needs};
use crate::prepare::PreparedScene;
use crate::report::Report;
use crate::state::{Detail, EventKind};
use crate::{run, scene, simulation};
pub use rays::{Hit, RayCaster};

/// A checked scene, with its files read and everything placed. Clones share it.
#[derive(Debug, Clone)]
pub struct Scene(Arc<PreparedScene>);

/// An open Vulkan device. Clones share it.
#[derive(Clone)]
pub struct Device(Gpu);

/// A scene in motion.
pub struct Simulation {
    scene: Arc<PreparedScene>,
    inner: simulation::Simulation,
}

/// What came of [`Scene::run`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// What `report.json` holds.
    pub report: Report,
    /// A sentence for each of the scene's expectations that failed.
    pub failures: Vec<String>,
    /// The scene's warnings, and those that came up in the run.
    pub warnings: Vec<String>,
}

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

impl Scene {
    /// Reads and checks a scene file.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(file, &[])
    }

    /// Reads and checks a scene file, with each `PATH=VALUE` of `settings` applied as `--set` does.
    pub fn load_with(file: impl AsRef<Path>, settings: &[&str]) -> Result<Self> {
        let settings: Vec<String> = settings.iter().map(|&setting| setting.to_owned()).collect();
        let scene = scene::Scene::load_with(file.as_ref(), &settings)?;
        Ok(Self(Arc::new(PreparedScene::new(scene)?)))
    }

    /// The file's stem.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// How many steps the scene asks for.
    pub fn steps(&self) -> u64 {
        self.0.steps
    }

    /// Things in it that are allowed but probably not meant.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Does what `scree run --no-frames --out FOLDER` does.
    pub fn run(&self, device: &Device, folder: impl AsRef<Path>) -> Result<Outcome> {
        let options = run::Options::report_only(folder.as_ref().to_owned());
        let mut warnings = Vec::new();
        let run::Outcome { report, verdict, .. } = run::run(&device.0, &self.0, &options, &mut warnings)?;
        Ok(Outcome { report, failures: verdict.sentences(), warnings })
    }
}

impl Device {
    /// Opens the best GPU, or lavapipe if there is none.
    pub fn best() -> Result<Self> {
        Gpu::open(None, Needs::COMPUTE).map(Self)
    }

    /// Opens a device by part of its name, or by its index in `scree devices`.
    pub fn named(name: &str) -> Result<Self> {
        Gpu::open(Some(name), Needs::COMPUTE).map(Self)
    }

    /// The device's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// Says if its results differ from those of other devices, and why any better device was passed over.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }
}

impl Simulation {
    /// Puts a scene on a device, at step 0.
    pub fn new(device: &Device, scene: &Scene) -> Result<Self> {
        Ok(Self { scene: scene.0.clone(), inner: simulation::Simulation::new(&device.0, scene.0.clone())? })
    }

    /// Takes one step, which may go beyond the scene's `steps`.
    ///
    /// The device may still be at work when it returns, so a blow-up can surface a few calls later.
    pub fn step(&mut self) -> Result<()> {
        self.inner.advance(true)
    }

    /// Waits for the device and reads the state back. Doing so never changes the result.
    pub fn state(&mut self) -> Result<State> {
        let state = self.inner.state(Detail::EveryParticle)?;
        let present = self.scene.objects.iter().zip(&state.objects).filter(|(_, now)| now.present);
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
        Ok(State { step: state.step, time: state.time, objects: objects.collect(), particles: particles.collect() })
    }

    /// Every event so far, in order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + DoubleEndedIterator {
        self.inner.events().iter().map(|event| Event {
            step: event.step,
            time: event.time,
            kind: event.kind,
            a: event.a.clone(),
            b: event.b.clone(),
            point: event.point.into(),
            normal: event.normal.into(),
            depth: event.depth,
            speed: event.speed,
        })
    }

    /// Warnings that have come up since the last call, such as a deep overlap.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.inner.take_warnings()
    }
}
