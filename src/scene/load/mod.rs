//! Reading a scene file, and saying where it is wrong.

mod diagnose;
mod fingerprint;
mod settings;
mod source;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::Scene;
use super::fault::{Checked, Fault};
use super::spec::SceneSpec;
use crate::error::{Error, Result};
use crate::text::{self, MIB};
pub use settings::{Setting, parse_value};

/// The version of the scene format that this release writes and reads.
pub const VERSION: u32 = 1;

const MOST_SCENE_BYTES: u64 = 128 * MIB;

impl Scene {
    /// Reads and checks a scene file. Each of `settings` is a `PATH=VALUE` that replaces a value in it.
    pub fn load_with(file: &Path, settings: &[String]) -> Result<Self> {
        let text = text::read_text_up_to(file, MOST_SCENE_BYTES).map_err(Error::Input)?;
        Self::from_text(&text, file, settings)
    }

    /// [`Self::load_with`] for text that stands for `file`, which need not exist.
    pub(crate) fn from_text(text: &str, file: &Path, settings: &[String]) -> Result<Self> {
        let mut document = source::parse(text).map_err(|why| Error::Input(format!("{}, {why}", file.display())))?;
        let explain = |fault, document: &Value, applied: &[_]| explain(&fault, file, text, document, applied);
        let mut applied = Vec::new();
        for setting in settings {
            let refuse = |why| Error::Input(format!("{}, --set {}: {why}", file.display(), text::excerpt(setting)));
            let keys = Setting::parse(setting).and_then(|setting| setting.apply(&mut document)).map_err(refuse)?;
            applied.push((setting.as_str(), keys));
        }
        let resolved = check_version(&document).and_then(|()| read_spec(&document)).and_then(|spec| spec.resolve(file));
        let scene = resolved.map_err(|fault| explain(fault, &document, &applied))?;
        Ok(Self { document: Arc::new(document), ..scene })
    }
}

/// The JSON Schema of a scene file.
pub fn schema() -> Value {
    schemars::schema_for!(SceneSpec).to_value()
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

fn read_spec(document: &Value) -> Checked<SceneSpec> {
    serde_path_to_error::deserialize(document).map_err(|error| diagnose::diagnose(&schema(), document, &error))
}

/// Places a fault on its line, or on the last `--set` that wrote its value. `applied` has the keys that each wrote.
fn explain(fault: &Fault, file: &Path, text: &str, document: &Value, applied: &[(&str, Vec<String>)]) -> Error {
    let (line, found_keys) = source::locate(text, &fault.keys);
    let is_cause = |keys: &[String]| {
        fault.keys.starts_with(keys) || (found_keys < fault.keys.len() && keys.starts_with(&fault.keys))
    };
    let place = match applied.iter().rfind(|(_, keys)| is_cause(keys)) {
        Some((setting, _)) => format!("--set {}", text::excerpt(setting)),
        None => format!("line {line}"),
    };
    let key = settings::path_of(document, &fault.keys);
    let colon = if key.is_empty() { "" } else { ": " };
    Error::Input(format!("{}, {place}: {key}{colon}{}", file.display(), fault.message))
}
