//! Telling whether two scenes are the same, whatever their layout and wherever their files lie.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::document::Draft;
use crate::error::{Error, Result};
use crate::formats::{mesh, raster};
use crate::text;

/// Top-level keys that cannot change the state after a given step.
pub(super) const NOT_PHYSICS: [&str; 8] =
    ["$schema", "description", "steps", "stop_at_rest", "render", "report", "expect", "check"];

/// Keys at any depth that change only the pictures.
const LOOKS: [&str; 3] = ["image", "paint", "palette"];

impl Draft {
    /// A hash of the whole document, and of the contents of the files that it names.
    pub fn digest(&self) -> Result<String> {
        Hasher::new(Some(self.file()), &[]).digest(self.document(), &[])
    }

    /// The same without the run's length, its looks and its checks, which leaves what decides each step's state.
    pub fn physics_digest(&self) -> Result<String> {
        Hasher::new(Some(self.file()), &LOOKS).digest(self.document(), &NOT_PHYSICS)
    }

    /// The scene's own file, and every file that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        [vec![self.file().to_owned()], files_named_in(self.file(), self.document())].concat()
    }
}

/// A hash of a part of a document without its looks. Files count by their names, and are not read.
pub(super) fn digest_of_keys(part: &Value) -> Result<String> {
    Hasher::new(None, &LOOKS).digest(part, &LOOKS)
}

/// Every file that a part of a scene's document names.
pub(super) fn files_named_in(scene: &Path, part: &Value) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut pending = vec![part];
    while let Some(value) = pending.pop() {
        if let Some(name) = value.get("file").and_then(Value::as_str) {
            files.extend(with_sidecars(scene, name));
        }
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(entries) => pending.extend(entries.values()),
            _ => {}
        }
    }
    files
}

/// A file that a scene names, and those beside it that say where it lies on a map or hold its triangles.
fn with_sidecars(scene: &Path, name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let path = scene.parent().unwrap_or(Path::new("")).join(name);
    let sidecars = raster::sidecars_of(&path);
    let buffers = mesh::buffer_files_of(&path);
    [path].into_iter().chain(sidecars.into_iter().flatten()).chain(buffers)
}

struct Hasher<'a> {
    state: Xxh3,
    /// The scene's file, if the files that it names are to be read.
    scene: Option<&'a Path>,
    skipped_below: &'a [&'a str],
}

impl<'a> Hasher<'a> {
    fn new(scene: Option<&'a Path>, skipped_below: &'a [&'a str]) -> Self {
        Self { state: Xxh3::new(), scene, skipped_below }
    }

    fn digest(mut self, document: &Value, skipped: &[&str]) -> Result<String> {
        self.add(document, skipped).map_err(Error::Input)?;
        Ok(format!("{:032x}", self.state.digest128()))
    }

    fn add(&mut self, value: &Value, skipped: &[&str]) -> Result<(), String> {
        match value {
            Value::Object(entries) => {
                let mut entries: Vec<_> = entries.iter().filter(|(key, _)| !skipped.contains(&key.as_str())).collect();
                entries.sort_by_key(|(key, _)| *key);
                self.state.update(b"{");
                for (key, entry) in entries {
                    self.add(&key.as_str().into(), &[])?;
                    match (key.as_str(), entry, self.scene) {
                        ("file", Value::String(name), Some(scene)) => {
                            with_sidecars(scene, name).try_for_each(|path| self.add_file(&path))?
                        }
                        // The keys of `materials` are the user's names, and one may be "paint".
                        ("materials", ..) => self.add(entry, &[])?,
                        _ => self.add(entry, self.skipped_below)?,
                    }
                }
                self.state.update(b"}");
            }
            Value::Array(items) => {
                self.state.update(b"[");
                items.iter().try_for_each(|item| self.add(item, skipped))?;
                self.state.update(b"]");
            }
            // Spelt out here, since stored checkpoints must outlive changes in how a library prints numbers.
            Value::Number(number) => match number.as_u64() {
                Some(whole) => self.add_tagged(b"u", &whole.to_le_bytes()),
                None => self.add_tagged(b"f", &number.as_f64().unwrap_or_default().to_le_bytes()),
            },
            Value::String(text) => self.add_tagged(b"s", text.as_bytes()),
            Value::Bool(flag) => self.add_tagged(b"b", &[u8::from(*flag)]),
            Value::Null => self.add_tagged(b"n", &[]),
        }
        Ok(())
    }

    fn add_tagged(&mut self, tag: &[u8], bytes: &[u8]) {
        self.state.update(tag);
        self.state.update(&(bytes.len() as u64).to_le_bytes());
        self.state.update(bytes);
    }

    fn add_file(&mut self, path: &Path) -> Result<(), String> {
        let (file, length) = text::open(path)?;
        self.add_tagged(b"c", &length.to_le_bytes());
        let mut reader = BufReader::new(file);
        loop {
            let chunk = reader.fill_buf().map_err(|error| text::unreadable(path, &error))?;
            if chunk.is_empty() {
                return Ok(());
            }
            self.state.update(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
    }
}
