//! The key `render.gloss`.

use indexmap::{IndexMap, IndexSet};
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
        let by_name = match self {
            Self::All(gloss) => {
                let gloss = Some(between("gloss", *gloss, 0.0, 1.0)?);
                return Ok(Gloss {
                    objects: vec![gloss; roster.objects.len()],
                    groups: vec![gloss; roster.groups.len()],
                });
            }
            Self::ByName(by_name) => by_name,
        };
        let of_objects = || roster.objects.iter().map(RosterEntry::name);
        let of_groups = || roster.groups.iter().map(|group| group.name.as_str());
        let names: IndexSet<&str> = of_objects().chain(of_groups()).collect();
        for (name, &gloss) in by_name {
            if !names.contains(name.as_str()) {
                return Err(unknown("object or group", name, names.iter())).within(name).within("gloss");
            }
            between(name, gloss, 0.0, 1.0).within("gloss")?;
        }
        let gloss_of = |name: &str| by_name.get(name).copied();
        Ok(Gloss { objects: of_objects().map(gloss_of).collect(), groups: of_groups().map(gloss_of).collect() })
    }
}
