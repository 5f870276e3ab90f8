//! Warnings of a `--set` that changes nothing.

use std::collections::BTreeSet;

use super::advice::advise;
use super::draft::{AppliedSetting, Draft};
use crate::material::{MaterialId, Materials};
use crate::text::excerpt;

/// Warns of settings for a material that nothing is made of, since a misspelt name adds a material of its own.
pub fn warnings(draft: &Draft, materials: &Materials, used: impl Iterator<Item = MaterialId>) -> Vec<String> {
    let used = used.chain([MaterialId::DEFAULT]);
    let used_names: BTreeSet<&str> = used.map(|id| materials[id].name.as_str()).collect();
    let mut warnings = Vec::new();
    for AppliedSetting { text, keys } in draft.settings() {
        if let [section, name, _, ..] = keys.as_slice()
            && section == "materials"
            && !used_names.contains(name.as_str())
        {
            let setting = excerpt(text);
            let advice = advise(name, used_names.iter().copied());
            warnings.push(format!("--set {setting} changes nothing, since nothing is made of \"{name}\". {advice}"));
        }
    }
    warnings
}
