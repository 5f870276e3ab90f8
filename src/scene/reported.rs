//! Whether a scene's samples will have values at a path, for commands that must know before it runs.

use indexmap::IndexSet;

use super::advice::{advise, nearest};
use super::description::Scene;
use super::quantity::{self, Quantity};
use super::roster::Roster;
use super::values::Dimensions;
use crate::text::is_at_or_below;

impl Scene {
    /// Refuses a path at and below which a sample has nothing, and offers the nearest right one. `others` are the
    /// paths of single values that the caller adds to a sample.
    pub fn check_reported(&self, path: &str, others: &[String]) -> Result<(), String> {
        let roster = Roster::new(&self.listed, &self.scatters, &self.joints, &self.groups);
        let roster = Roster { measures: &self.measures, bonds: &self.bonds, ..roster };
        let mut known: Vec<String> = quantity::paths(&roster).filter(|path| self.reports_path(path)).collect();
        if self.terrain.is_some() {
            known.extend(roster.objects.iter().map(|object| format!("objects.{}.below_ground", object.name())));
        }
        known.extend((0..self.changes.list.len()).map(|index| format!("changes.{index}")));
        known.extend_from_slice(others);
        if known.iter().any(|known| is_at_or_below(known, path)) {
            return Ok(());
        }
        let (name, indices) = path.split_at(without_indices(path).len());
        // A known path may end in an index itself, as a row of a stress does.
        let Some(indexed) = known.iter().find(|known| known.len() >= name.len() && is_at_or_below(path, known)) else {
            return Err(format!("the scene reports no such value. {}", advice(path, name, indices, &known)));
        };
        if !quantity::paths(&roster).any(|known| known == *indexed) {
            return Err(format!("{indexed} is a single value. Remove the index"));
        }
        Quantity::parse(path, &roster, self.dimensions).map(drop).map_err(|fault| fault.message)
    }

    /// False for the few paths that an expectation may name in any scene, but that this scene's samples lack.
    fn reports_path(&self, path: &str) -> bool {
        match (path.split('.').next(), path.rsplit('.').next()) {
            (Some("objects"), Some("rotation")) => self.dimensions == Dimensions::Two,
            (Some("particles"), Some("below_ground" | "off_map")) => self.terrain.is_some(),
            _ => true,
        }
    }
}

fn without_indices(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((start, last)) if last.parse::<usize>().is_ok() => without_indices(start),
        _ => path,
    }
}

/// Corrects each key of `name` in turn, which finds the right path among many that are nearly alike.
fn advice(path: &str, name: &str, indices: &str, known: &[String]) -> String {
    let mut corrected = String::new();
    for key in name.split('.') {
        let choices: IndexSet<&str> =
            known.iter().filter_map(|known| known.strip_prefix(&corrected)?.split('.').next()).collect();
        match choices.get(key).copied().or_else(|| nearest(key, choices.iter().copied())) {
            Some(choice) => corrected = format!("{corrected}{choice}."),
            // Nothing lies below a single value, so the rest of the path is too much.
            None if choices.is_empty() => break,
            None => {
                // The first keys may have been left out.
                let ending = format!(".{name}");
                return match known.iter().find(|known| known.ends_with(&ending)) {
                    Some(whole) => format!("Did you mean \"{whole}{indices}\"?"),
                    None => list(&corrected, choices),
                };
            }
        }
    }
    let start = corrected.trim_end_matches('.');
    match format!("{start}{indices}") {
        // Only the last key is wrong, and it is a number.
        same if same == path => list(&corrected, known.iter().filter_map(|known| known.strip_prefix(&corrected))),
        other => format!("Did you mean \"{other}\"?"),
    }
}

/// Offers the keys that may follow `start`.
fn list<'a>(start: &str, keys: impl IntoIterator<Item = &'a str>) -> String {
    let paths: Vec<String> = keys.into_iter().map(|key| format!("{start}{key}")).collect();
    advise("", paths.iter().map(String::as_str))
}
