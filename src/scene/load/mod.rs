//! Reading a scene file, and saying where it is wrong.

mod diagnose;
mod fingerprint;
mod schema;
mod settings;
mod source;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::Scene;
use super::advice::advise;
use super::fault::{Checked, Fault};
use super::spec::SceneSpec;
use crate::error::{Error, Result};
use crate::material::DEFAULT_MATERIAL;
use crate::text::{self, MIB};
pub use schema::SCHEMA;
use settings::Setting;
pub use settings::parse_value;

/// The version of the scene format that this release writes and reads.
const VERSION: u32 = 1;

const MAX_SCENE_BYTES: u64 = 128 * MIB;

impl Scene {
    /// Reads and checks a scene file. Each of `settings` is a `PATH=VALUE` that replaces a value in it.
    pub fn load_with(file: &Path, settings: &[String]) -> Result<Self> {
        Draft::read(file)?.with(settings)?.resolve()
    }

    /// [`Self::load_with`] for text that stands for `file`, which need not exist.
    #[cfg(test)]
    pub(crate) fn from_text(text: &str, file: &Path, settings: &[String]) -> Result<Self> {
        Draft::parse(text, file)?.with(settings)?.resolve()
    }
}

/// A scene's document, before it is checked and anything is placed.
#[derive(Debug, Clone)]
pub struct Draft {
    file: PathBuf,
    text: Arc<str>,
    document: Value,
    /// Each `PATH=VALUE` so far, with the keys that it wrote.
    applied: Vec<(String, Vec<String>)>,
}

impl Draft {
    pub fn read(file: &Path) -> Result<Self> {
        Self::parse(&text::read_text_up_to(file, MAX_SCENE_BYTES).map_err(Error::Input)?, file)
    }

    fn parse(text: &str, file: &Path) -> Result<Self> {
        let document = source::parse(text).map_err(|why| Error::Input(format!("{}, {why}", file.display())))?;
        Ok(Self { file: file.to_owned(), text: text.into(), document, applied: Vec::new() })
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Applies each `PATH=VALUE`.
    pub fn with(mut self, settings: &[String]) -> Result<Self> {
        for setting in settings {
            let keys = Setting::parse(setting).and_then(|setting| setting.apply(&mut self.document));
            let refuse =
                |why| Error::Input(format!("{}, --set {}: {why}", self.file.display(), text::excerpt(setting)));
            self.applied.push((setting.clone(), keys.map_err(refuse)?));
        }
        Ok(self)
    }

    /// Checks the keys and the types of their values, which is quick.
    pub fn check_form(&self) -> Result<()> {
        self.spec().map(drop).map_err(|fault| self.explain(&fault))
    }

    pub fn resolve(self) -> Result<Scene> {
        let mut scene = self.spec().and_then(|spec| spec.resolve(&self.file)).map_err(|fault| self.explain(&fault))?;
        // Last, since a section says more about its own limits than the schema can.
        diagnose::validate(&SCHEMA, &self.document).map_err(|fault| self.explain(&fault))?;
        scene.warnings.extend(self.idle_settings(&scene));
        Ok(Scene { document: Arc::new(self.document), ..scene })
    }

    /// Warns of settings for a material that nothing is made of, since a misspelt name adds a material of its own.
    fn idle_settings(&self, scene: &Scene) -> Vec<String> {
        let used = (scene.objects.iter().map(|object| object.material))
            .chain(scene.groups.iter().map(|group| group.material))
            .chain(scene.terrain.iter().map(|terrain| terrain.material))
            .chain([DEFAULT_MATERIAL]);
        let used: BTreeSet<&str> = used.map(|material| scene.materials.list[material].name.as_str()).collect();
        let warning = |(setting, keys): &(String, Vec<String>)| match &keys[..] {
            [section, name, _, ..] if section == "materials" && !used.contains(name.as_str()) => {
                let (setting, advice) = (text::excerpt(setting), advise(name, used.iter().copied()));
                Some(format!("--set {setting} changes nothing, since nothing is made of \"{name}\". {advice}"))
            }
            _ => None,
        };
        self.applied.iter().filter_map(warning).collect()
    }

    fn spec(&self) -> Checked<SceneSpec> {
        check_version(&self.document)?;
        let spec = serde_path_to_error::deserialize(&self.document);
        spec.map_err(|error| diagnose::diagnose(&SCHEMA, &self.document, &error))
    }

    /// Places a fault on its line, or on the last `--set` that wrote its value.
    fn explain(&self, fault: &Fault) -> Error {
        let (line, found_keys) = source::locate(&self.text, &fault.keys);
        let is_cause = |keys: &[String]| {
            fault.keys.starts_with(keys) || (found_keys < fault.keys.len() && keys.starts_with(&fault.keys))
        };
        let place = match self.applied.iter().rfind(|(_, keys)| is_cause(keys)) {
            Some((setting, _)) => format!("--set {}", text::excerpt(setting)),
            None => format!("line {line}"),
        };
        let key = settings::path_of(&self.document, &fault.keys);
        let colon = if key.is_empty() { "" } else { ": " };
        Error::Input(format!("{}, {place}: {key}{colon}{}", self.file.display(), fault.message))
    }
}

/// Comes first, since a later format's keys would only give misleading errors.
fn check_version(document: &Value) -> Checked<()> {
    let message = match document.get("version") {
        _ if !document.is_object() => return Err(Fault::new("a scene must be an object, such as {\"version\": 1}")),
        Some(version) if version == VERSION => return Ok(()),
        Some(version) if version.as_u64().is_some_and(|version| version > VERSION.into()) => {
            format!("is {version}, but this release of Scree reads version {VERSION}. Install a later release")
        }
        Some(version) => format!("is {}, but must be the number {VERSION}", diagnose::show(version)),
        None => format!("is missing. Start the scene with \"version\": {VERSION}"),
    };
    Err(Fault::at("version", message))
}
