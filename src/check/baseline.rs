//! The baseline file: a report with its samples cut down to a line each.
//!
//! These types are a file format: keys may be added, with a default, but never renamed or removed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::compare::{RunResult, SampleValues};
use crate::error::{Error, Result};
use crate::report::{self, EventRecord, Heading, Report, StateFigures, numbers_of};
use crate::scene::InputDigests;
use crate::viewer::RunData;
use crate::{files, json, text};

pub const FOLDER: &str = "baselines";

/// How many moving objects have their position kept at each sample.
const FOLLOWED_OBJECTS: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    #[serde(flatten)]
    pub heading: Heading,
    /// A hash of the scene's physics. It only helps to name the cause of a failure.
    pub fingerprint: String,
    /// A hash of each input alone. Baselines of the first release have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<InputDigests>,
    /// Whether it was accepted with `--steps`, so that a check runs that many too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shortened: bool,
    pub events: Vec<EventRecord>,
    samples: Vec<Digest>,
    #[serde(rename = "final")]
    end: StateFigures,
}

/// A sample's hash, and a few of its values by path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Digest {
    step: u64,
    time: f64,
    hash: String,
    #[serde(flatten)]
    values: IndexMap<String, Value>,
}

/// Where a scene's baseline lies.
pub fn path_of(scene: &Path) -> PathBuf {
    let mut name = scene.file_stem().unwrap_or_default().to_owned();
    name.push(".json");
    scene.with_file_name(FOLDER).join(name)
}

/// Whether no file has this path, or the file is a baseline, even one that is empty, cut short or in a merge conflict.
pub fn may_replace(path: &Path) -> bool {
    let is_baseline = |text: String| {
        let has_keys = ["\"solver\"", "\"substeps\"", "\"fingerprint\""].iter().all(|key| text.contains(key));
        has_keys || text.trim().is_empty() || has_merge_conflict(&text)
    };
    !files::is_taken(path) || text::read_text(path).is_ok_and(is_baseline)
}

fn has_merge_conflict(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("<<<<<<<"))
}

impl Baseline {
    pub fn of(report: &Report, fingerprint: String, inputs: InputDigests, shortened: bool) -> Self {
        let moved = objects_that_move(report);
        let followed: Vec<&String> =
            report.end.objects.keys().filter(|&name| moved.contains(name)).take(FOLLOWED_OBJECTS).collect();
        Self {
            heading: report.heading.clone(),
            fingerprint,
            inputs: Some(inputs),
            shortened,
            events: report.events.clone(),
            samples: report.samples.iter().map(|sample| Digest::of(&sample, &followed)).collect(),
            end: report.end.clone(),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = text::read_text(path).map_err(Error::Input)?;
        if has_merge_conflict(&text) {
            return Err(Error::Input(format!("{} holds a merge conflict. Run `scree accept` again", path.display())));
        }
        report::parse(text.as_bytes(), path, "baseline")
    }

    pub fn result(&self) -> RunResult {
        let samples = self.samples.iter().map(|digest| SampleValues {
            step: digest.step,
            time: digest.time,
            hash: digest.hash.clone(),
            values: digest.values.iter().filter_map(|(path, value)| Some((path.clone(), numbers_of(value)?))).collect(),
        });
        RunResult {
            heading: self.heading.clone(),
            events: self.events.clone(),
            samples: samples.collect(),
            end: self.end.clone(),
            inputs: self.inputs.clone(),
        }
    }

    /// A report's result with only those values of each sample that the baseline has too, which takes far less memory.
    pub fn comparable_result(&self, report: &Report) -> RunResult {
        let paths: BTreeSet<&String> = self.samples.iter().flat_map(|digest| digest.values.keys()).collect();
        let samples = report.samples.iter().map(|figures| {
            let mut sample = SampleValues::of(&figures);
            sample.values.retain(|path, _| paths.contains(path));
            sample.values.shrink_to_fit();
            sample
        });
        RunResult {
            heading: report.heading.clone(),
            events: report.events.clone(),
            samples: samples.collect(),
            end: report.end.clone(),
            inputs: None,
        }
    }

    /// What the page of a failed check shows of the baseline.
    pub fn page_data(&self) -> RunData<'_> {
        // The final state is cut down too, or the plots would show its other values as lone points.
        let end = Digest::of(&self.end, &[]).nested();
        RunData::new(&self.heading, &self.events, self.samples.iter().map(Digest::nested), self.samples.len(), &end)
    }
}

/// The objects that are ever in another place than at the first sample, or that were not there then.
fn objects_that_move(report: &Report) -> BTreeSet<String> {
    let mut states = report.samples.iter().chain([report.end.clone()]);
    let first = states.next().map(|state| state.objects).unwrap_or_default();
    let mut moved = BTreeSet::new();
    for (name, object) in states.flat_map(|state| state.objects) {
        if first.get(&name).is_none_or(|at_first| at_first.position != object.position) {
            moved.insert(name);
        }
    }
    moved
}

impl Digest {
    fn of(sample: &StateFigures, followed: &[&String]) -> Self {
        let mut values = IndexMap::new();
        for (name, group) in &sample.particles {
            values.insert(format!("particles.{name}.count"), group.count.into());
            values.insert(format!("particles.{name}.kinetic_energy"), group.kinetic_energy.into());
        }
        if !sample.particles.is_empty() {
            values.insert("contacts.particle_particle".to_owned(), sample.contacts.particle_particle.into());
            values.insert("contacts.particle_terrain".to_owned(), sample.contacts.particle_terrain.into());
            values.insert("contacts.particle_object".to_owned(), sample.contacts.particle_object.into());
        }
        for (name, bonds) in &sample.bonds {
            values.insert(format!("bonds.{name}.intact"), bonds.intact.into());
            values.insert(format!("bonds.{name}.broken"), bonds.broken.into());
            values.insert(format!("bonds.{name}.fragments"), bonds.fragments.into());
        }
        for (name, object) in followed.iter().filter_map(|name| sample.objects.get_key_value(*name)) {
            values.insert(format!("objects.{name}.position"), json::value(&object.position));
        }
        Self { step: sample.step, time: sample.time, hash: sample.hash.clone(), values }
    }

    /// The sample with its paths unfolded into JSON objects, as a report has them.
    fn nested(&self) -> Value {
        let mut sample = json!({"step": self.step, "time": self.time, "objects": {}, "particles": {}, "contacts": {}});
        for (path, value) in &self.values {
            // A name may hold dots, but neither a section nor a key does.
            match path.split_once('.').map(|(section, rest)| (section, rest, rest.rsplit_once('.'))) {
                Some((section @ ("objects" | "particles" | "bonds"), _, Some((name, key)))) => {
                    sample[section][name][key] = value.clone();
                }
                Some(("contacts", key, None)) => sample["contacts"][key] = value.clone(),
                _ => {}
            }
        }
        sample
    }
}
