//! The key `render.gloss`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::unknown;
use super::fault::{Checked, Within, between};
use super::roster::{Roster, RosterEntry};

/// One gloss for all objects and particles, or a gloss by the name of an object or a group.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum GlossSpec {
    All(f64),
    ByName(IndexMap<String, f64>),
}

/// From 0 for matte to 1 for polished. It is none where the scene does not say.
#[derive(Debug, Clone, PartialEq)]
pub struct Gloss {
    /// One entry for each of the scene's objects.
    pub objects: Vec<Option<f64>>,
    /// One entry for each of its groups of particles.
    pub groups: Vec<Option<f64>>,
}

impl GlossSpec {
    pub fn resolve(&self, roster: &Roster) -> Checked<Gloss> {
        let uniform =
            |gloss| Gloss { objects: vec![gloss; roster.objects.len()], groups: vec![gloss; roster.groups.len()] };
        let by_name = match self {
            Self::All(gloss) => return Ok(uniform(Some(between("gloss", *gloss, 0.0, 1.0)?))),
            Self::ByName(by_name) => by_name,
        };
        let mut gloss = uniform(None);
        let names = || {
            let of_groups = roster.groups.iter().map(|group| group.name.as_str());
            roster.objects.iter().map(RosterEntry::name).chain(of_groups)
        };
        for (name, &value) in by_name {
            let mut entries = names().zip(gloss.objects.iter_mut().chain(&mut gloss.groups));
            let found =
                entries.find(|(known, _)| known == name).ok_or_else(|| unknown("object or group", name, names()));
            let (_, entry) = found.within(name).within("gloss")?;
            *entry = Some(between(name, value, 0.0, 1.0).within("gloss")?);
        }
        Ok(gloss)
    }
}
