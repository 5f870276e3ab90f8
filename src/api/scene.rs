//! Scenes and whole runs, as the library shows them.

use std::path::Path;
use std::sync::Arc;

use super::device::Device;
use crate::error::Result;
use crate::prepare::PreparedScene;
use crate::report::Report;
use crate::run::{self, Watcher};
use crate::scene::{self, Draft};

/// A checked scene, with its files read and everything placed. Clones share it.
#[derive(Debug, Clone)]
pub struct Scene(pub(super) Arc<PreparedScene>);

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

impl Scene {
    /// Reads and checks a scene file.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(file, &[])
    }

    /// Reads and checks a scene file, with each `PATH=VALUE` of `settings` applied as `--set` does.
    pub fn load_with(file: impl AsRef<Path>, settings: &[&str]) -> Result<Self> {
        let settings: Vec<String> = settings.iter().map(|&setting| setting.to_owned()).collect();
        Self::prepared(scene::Scene::load_with(file.as_ref(), &settings)?)
    }

    /// Checks a scene that is in memory. Its report calls it `name`, and the files that it names are read from `folder`.
    pub fn from_json(json: &str, name: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Self::prepared(Draft::in_memory(json, name, folder.as_ref())?.resolve()?)
    }

    fn prepared(scene: scene::Scene) -> Result<Self> {
        Ok(Self(Arc::new(PreparedScene::new(scene)?)))
    }

    /// The file's stem, or the name that [`Self::from_json`] was given.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.0.dimensions.count()
    }

    /// The length of a step, in s.
    pub fn dt(&self) -> f64 {
        self.0.dt
    }

    /// How many steps the scene asks for.
    pub fn steps(&self) -> u64 {
        self.0.steps
    }

    /// How many substeps the particles take in a step.
    pub fn substeps(&self) -> u32 {
        self.0.stepping.substeps
    }

    /// The names of its particle groups, in order.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.groups.iter().map(|group| group.name.as_str())
    }

    /// Things in it that are allowed but probably not meant.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Does what `scree run --no-frames --out FOLDER` does.
    pub fn run(&self, device: &Device, folder: impl AsRef<Path>) -> Result<Outcome> {
        self.run_until(device, folder, || false)
    }

    /// The same, but it asks `stop` before each step. If that says yes, the run ends after the step as it does on Ctrl-C,
    /// with a checkpoint and an unfinished report.
    pub fn run_until(&self, device: &Device, folder: impl AsRef<Path>, stop: impl FnMut() -> bool) -> Result<Outcome> {
        let options = run::Options::report_only(folder.as_ref().to_owned());
        let mut caller = Caller { stop, warnings: Vec::new() };
        let run::Outcome { report, verdict, .. } = run::run(&device.0, &self.0, &options, &mut caller)?;
        Ok(Outcome { report, failures: verdict.sentences(), warnings: caller.warnings })
    }
}

struct Caller<Stop> {
    stop: Stop,
    warnings: Vec<String>,
}

impl<Stop: FnMut() -> bool> Watcher for Caller<Stop> {
    fn wants_to_stop(&mut self) -> bool {
        (self.stop)()
    }

    fn warning(&mut self, text: String) {
        self.warnings.push(text);
    }
}
