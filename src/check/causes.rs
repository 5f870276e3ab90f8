//! Which of a scene's inputs differ between two runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::report::words::some_of;
use crate::scene::InputDigests;

/// Says which files and which keys of the `scene` file have changed. None if none has.
pub fn changed_inputs(old: &InputDigests, new: &InputDigests, scene: Option<&Path>) -> Option<String> {
    let folder = scene.and_then(Path::parent).unwrap_or(Path::new(""));
    let mut clauses = Vec::new();
    // A file that only one of the runs reads is not listed. The key that names it has changed, and is listed instead.
    let is_changed = |name: &&String| new.files.get(*name).is_some_and(|digest| *digest != old.files[*name]);
    let files: Vec<String> =
        old.files.keys().filter(is_changed).map(|name| folder.join(name).display().to_string()).collect();
    if !files.is_empty() {
        let files: Vec<&str> = files.iter().map(String::as_str).collect();
        clauses.push(format!("{} {} changed", some_of(&files), if files.len() == 1 { "has" } else { "have" }));
    }
    let keys = changed_keys(&old.keys, &new.keys);
    if !keys.is_empty() {
        let scene = scene.map_or("the scene".to_owned(), |scene| scene.display().to_string());
        clauses.push(format!("{scene} has changed in {}", some_of(&keys)));
    }
    (!clauses.is_empty()).then(|| clauses.join(", and "))
}

fn changed_keys<'a>(old: &'a BTreeMap<String, String>, new: &'a BTreeMap<String, String>) -> Vec<&'a str> {
    let differing: BTreeSet<&str> =
        old.keys().chain(new.keys()).filter(|key| old.get(*key) != new.get(*key)).map(String::as_str).collect();
    // A section that is whole on one side and split into its members on the other is named as a whole.
    let is_covered = |key: &str| key.split_once('.').is_some_and(|(section, _)| differing.contains(section));
    differing.iter().copied().filter(|key| !is_covered(key)).collect()
}
