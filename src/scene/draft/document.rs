//! Reading a scene's document, applying `--set` to it, and saying where in it a mistake lies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::settings::{self, Setting};
use super::source;
use crate::error::{Error, Result};
use crate::scene::fault::Fault;
use crate::text::{self, MIB};

const MAX_SCENE_BYTES: u64 = 128 * MIB;

/// A scene's document, with any settings applied and nothing checked but its syntax. Clones share the document.
#[derive(Debug, Clone)]
pub struct Draft {
    file: PathBuf,
    /// What messages call a scene that is in memory, whose `file` does not exist.
    title: Option<String>,
    /// The file as it was read, in which mistakes are given their lines.
    text: Arc<str>,
    document: Arc<Value>,
    settings: Vec<AppliedSetting>,
}

#[derive(Debug, Clone)]
pub struct AppliedSetting {
    /// `PATH=VALUE`, as it was given.
    pub text: String,
    /// The keys that lead to the value that it wrote.
    pub keys: Vec<String>,
}

impl Draft {
    pub fn read(file: &Path) -> Result<Self> {
        let text = text::read_text_up_to(file, MAX_SCENE_BYTES).map_err(Error::Input)?;
        Self::parse(&text, file)
    }

    /// Reads text that stands for `file`, which need not exist.
    pub fn parse(text: &str, file: &Path) -> Result<Self> {
        let document = source::parse(text).map_err(|why| Error::Input(format!("{}, {why}", file.display())))?;
        Ok(Self::of(file.to_owned(), None, text, document))
    }

    /// Reads a scene that has no file. The files that it names are in `folder`.
    pub fn in_memory(text: &str, name: &str, folder: &Path) -> Result<Self> {
        let title = format!("scene \"{}\"", text::excerpt(name));
        if name.is_empty() || name.contains(std::path::is_separator) {
            return Err(Error::Input(format!(
                "{title}: the name must be one that a file could have, such as \"silo\""
            )));
        }
        let document = source::parse(text).map_err(|why| Error::Input(format!("{title}, {why}")))?;
        Ok(Self::of(folder.join(format!("{name}.json")), Some(title), text, document))
    }

    fn of(file: PathBuf, title: Option<String>, text: &str, document: Value) -> Self {
        Self { file, title, text: text.into(), document: Arc::new(document), settings: Vec::new() }
    }

    pub fn file(&self) -> &Path {
        &self.file
    }

    pub fn document(&self) -> &Value {
        &self.document
    }

    /// Every setting so far, in order.
    pub fn settings(&self) -> &[AppliedSetting] {
        &self.settings
    }

    /// Applies each `PATH=VALUE`.
    pub fn with(mut self, settings: &[String]) -> Result<Self> {
        for setting in settings {
            let refusal =
                |why| Error::Input(format!("{}, --set {}: {why}", self.file.display(), text::excerpt(setting)));
            let parsed = Setting::parse(setting).map_err(refusal)?;
            let keys = parsed.apply(Arc::make_mut(&mut self.document)).map_err(refusal)?;
            self.settings.push(AppliedSetting { text: setting.clone(), keys });
        }
        Ok(self)
    }

    /// Blames a fault on its line, or on the last `--set` that wrote its value.
    pub fn explain(&self, fault: &Fault) -> Error {
        let (line, found_keys) = source::locate(&self.text, &fault.keys);
        let is_in_file = found_keys == fault.keys.len();
        let is_cause = |setting: &&AppliedSetting| {
            let wrote_the_value = fault.keys.starts_with(&setting.keys);
            let added_the_key = !is_in_file && setting.keys.starts_with(&fault.keys);
            wrote_the_value || added_the_key
        };
        let place = match self.settings.iter().rfind(is_cause) {
            Some(setting) => format!(", --set {}", text::excerpt(&setting.text)),
            // A program has written it as one line, which its user has never seen.
            None if self.title.is_some() && !self.text.contains('\n') => String::new(),
            None => format!(", line {line}"),
        };
        self.error_at(&place, &settings::path_of(&self.document, &fault.keys), fault)
    }

    /// Blames a fault on a value that a program sets in the middle of a run.
    pub fn explain_set(&self, fault: &Fault) -> Error {
        self.error_at(", set", &settings::path_of(&self.document, &fault.keys), fault)
    }

    fn error_at(&self, place: &str, key: &str, fault: &Fault) -> Error {
        let scene = self.title.clone().unwrap_or_else(|| self.file.display().to_string());
        let colon = if key.is_empty() { "" } else { ": " };
        Error::Input(format!("{scene}{place}: {key}{colon}{}", fault.message))
    }
}
