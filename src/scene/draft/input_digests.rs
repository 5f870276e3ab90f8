//! A digest of each of a scene's inputs, by which a failed check says which of them has changed.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::document::Draft;
use super::fingerprint::{NOT_PHYSICS, digest_of_keys, files_named_in};
use crate::error::{Error, Result};
use crate::{files, text};

/// These only name a cause and never decide a check, so a few digits will do.
const DIGITS: usize = 8;
/// A section with more named members than this gets one digest for all of them.
const MAX_MEMBERS: usize = 256;

/// This is part of the baseline's format. Like the fingerprint, it covers only what decides the result.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputDigests {
    /// Each file that the scene reads, by its path from the scene's folder.
    pub files: BTreeMap<String, String>,
    /// Each part of the scene's own file, by a path such as `gravity` or `objects.boat`.
    pub keys: BTreeMap<String, String>,
}

impl Draft {
    pub fn input_digests(&self) -> Result<InputDigests> {
        let folder = self.file().parent().unwrap_or(Path::new(""));
        let mut digests = InputDigests::default();
        let sections = self.document().as_object().into_iter().flatten();
        for (section, value) in sections.filter(|(section, _)| !NOT_PHYSICS.contains(&section.as_str())) {
            for (key, part) in parts_of(section, value) {
                digests.keys.insert(key, digest_of_keys(part)?[..DIGITS].to_owned());
            }
            for path in files_named_in(self.file(), value) {
                let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
                if digests.files.contains_key(&name) {
                    continue;
                }
                // An input may be a link, and only plain files have digests.
                let digest = path.canonicalize().and_then(|real| files::digest_of(&real));
                let digest = digest.map_err(|error| Error::Input(text::unreadable(&path, &error)))?;
                digests.files.insert(name, digest[..DIGITS].to_owned());
            }
        }
        Ok(digests)
    }
}

/// Each member of a section if they all have names, and otherwise the whole section.
fn parts_of<'a>(section: &str, value: &'a Value) -> Vec<(String, &'a Value)> {
    let members: Option<Vec<(&str, &Value)>> = match value {
        Value::Array(items) => items.iter().map(|item| Some((item.get("name")?.as_str()?, item))).collect(),
        Value::Object(entries) if section == "materials" => {
            Some(entries.iter().map(|(name, material)| (name.as_str(), material)).collect())
        }
        _ => None,
    };
    match members {
        Some(members) if members.len() <= MAX_MEMBERS => {
            members.into_iter().map(|(name, member)| (format!("{section}.{name}"), member)).collect()
        }
        _ => vec![(section.to_owned(), value)],
    }
}
