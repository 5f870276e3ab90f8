//! The result of a run, as `report.json` holds it.
//!
//! These types are a file format: keys may be added, with a default, but never renamed or removed.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::figures::StateFigures;
use super::hash::HashVersion;
use super::numbers::{self, Components};
use super::samples::Samples;
use crate::error::{Error, Result};
use crate::prepare::PreparedScene;
use crate::scene::Dimensions;
use crate::state::{Event, EventKind, RockMotion, State};
use crate::terrain::MapPlace;
use crate::{json, text};

/// The version of the format.
pub const VERSION: u32 = 1;

/// The result of a run. It is the same on every device, so it holds no timings, paths or device names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    #[serde(flatten)]
    pub(crate) heading: Heading,
    pub(crate) events: Vec<EventRecord>,
    pub(crate) samples: Samples,
    #[serde(rename = "final")]
    pub(crate) end: StateFigures,
}

/// What was run, and whether it reached its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub version: u32,
    pub solver: u32,
    #[serde(default = "HashVersion::unstated")]
    pub hash_version: HashVersion,
    pub finished: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stopped>,
    pub scene: String,
    pub dt: f64,
    pub steps: u64,
    pub substeps: u32,
    /// Where a georeferenced terrain lies on its map.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub map: Option<MapPlace>,
}

/// Why a run ended before its last step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stopped {
    AtRest,
    Interrupted,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EventRecord {
    pub step: u64,
    pub time: f64,
    #[serde(rename = "type")]
    pub kind: EventKind,
    pub a: String,
    pub b: String,
    pub point: Components,
    pub normal: Components,
    pub depth: f64,
    pub speed: f64,
    /// These four are those of a dynamic object as it comes to a barrier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mass: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub velocity: Option<Components>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub energy: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub height: Option<f64>,
}

impl Heading {
    /// The heading of a run that has not ended yet.
    pub fn of(scene: &PreparedScene, solver: u32, hash_version: HashVersion) -> Self {
        Self {
            version: VERSION,
            solver,
            hash_version,
            finished: false,
            stopped: None,
            scene: scene.name.clone(),
            dt: scene.dt,
            steps: scene.steps,
            substeps: scene.stepping.substeps,
            map: scene.terrain.as_ref().and_then(|terrain| terrain.map.clone()),
        }
    }
}

impl Report {
    /// Reads a `report.json`, from this release or an earlier one.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        parse(text::read_text(path).map_err(Error::Input)?.as_bytes(), path, "report")
    }

    /// The report of a run into `out` that stands at `state` and has not been sampled yet.
    pub(crate) fn begin(scene: &PreparedScene, heading: Heading, state: &State, out: &Path) -> Self {
        Self {
            events: Vec::new(),
            samples: Samples::kept_in(out),
            end: StateFigures::of(scene, state, heading.hash_version),
            heading,
        }
    }

    /// Brings the final state and the events up to `state`. `events` holds all since the start.
    pub(crate) fn advance(&mut self, scene: &PreparedScene, state: &State, events: &[Event]) {
        if self.end.step != state.step {
            self.end = StateFigures::of(scene, state, self.heading.hash_version);
        }
        let new = events.iter().skip(self.events.len());
        self.events.extend(new.map(|event| EventRecord::of(event, scene.dimensions)));
    }

    /// Adds the final state to the samples, unless a resumed run has it there already.
    pub(crate) fn take_sample(&mut self) -> Result<()> {
        let step = self.end.step;
        if self.samples.last_step() >= Some(step) {
            return Ok(());
        }
        let pushed = self.samples.push(&self.end);
        pushed.map_err(|error| Error::Run(format!("cannot keep the sample of step {step}: {error}")))
    }

    /// Writes `report.json`, with only a few samples in memory at a time.
    pub(crate) fn write(&self, file: &mut dyn Write) -> io::Result<()> {
        self.write_with(file, self.samples.lines())
    }

    /// The same with an empty list of samples, for a checkpoint, which holds them apart.
    pub(crate) fn without_samples(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.write_with(&mut text, std::iter::empty()).expect("memory takes any write");
        text
    }

    fn write_with(&self, file: &mut dyn Write, samples: impl Iterator<Item = String>) -> io::Result<()> {
        let mut object = json::LongObject::begin(file, &self.heading)?;
        object.list("events", self.events.iter().map(json::compact))?;
        object.list("samples", samples)?;
        object.end_with("final", &self.end)
    }
}

/// Reads a report or a baseline, which share their `version`.
pub fn parse<T: serde::de::DeserializeOwned>(json: &[u8], path: &Path, what: &str) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let malformed = |error| Error::Input(format!("{} is not a Scree {what}: {error}", path.display()));
    let Versioned { version } = serde_json::from_slice(json).map_err(malformed)?;
    if version > VERSION {
        return Err(Error::Input(format!(
            "{} is a {what} of version {version}, and this release reads up to version {VERSION}. Update Scree",
            path.display()
        )));
    }
    serde_json::from_slice(json).map_err(malformed)
}

impl EventRecord {
    pub fn of(event: &Event, dimensions: Dimensions) -> Self {
        Self {
            step: event.step,
            time: event.time,
            kind: event.kind,
            a: event.a.clone(),
            b: event.b.clone(),
            point: Components::vector(event.point, dimensions),
            normal: Components::vector(event.normal, dimensions),
            depth: numbers::plain(event.depth),
            speed: numbers::plain(event.speed),
            mass: event.rock.map(|rock| rock.mass),
            velocity: event.rock.map(|rock| Components::vector(rock.velocity, dimensions)),
            energy: event.rock.map(|rock| rock.energy),
            height: event.rock.and_then(|rock| rock.height),
        }
    }

    pub fn to_event(&self) -> Event {
        Event {
            step: self.step,
            time: self.time,
            kind: self.kind,
            a: self.a.clone(),
            b: self.b.clone(),
            point: self.point.to_vector(),
            normal: self.normal.to_vector(),
            depth: self.depth,
            speed: self.speed,
            objects: None,
            rock: self.mass.zip(self.velocity).zip(self.energy).map(|((mass, velocity), energy)| RockMotion {
                mass,
                velocity: velocity.to_vector(),
                energy,
                height: self.height,
            }),
        }
    }
}
