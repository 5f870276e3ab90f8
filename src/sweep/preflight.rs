//! Finding mistakes in the choice of columns before any member has run.

use std::collections::BTreeSet;

use super::choice::{ColumnChoice, Unavailable};
use super::plan::{Member, SEED};
use crate::scene::Scene;
use crate::text::is_at_or_below;

/// No value under these keys changes which paths a report has, or when its samples are taken.
const IRRELEVANT_KEYS: [&str; 5] = [SEED, "gravity", "materials", "contact", "fields"];

/// Refuses a choice that no member can answer. Members may differ in their names and their times, so one that can is
/// enough. `scene_of` gives None for a member whose scene is refused. That error is reported when the member runs.
pub fn check(
    choices: &[ColumnChoice],
    members: &[Member],
    scene_of: impl Fn(&Member) -> Option<Scene>,
) -> Result<(), String> {
    let mut unanswered: Vec<(&ColumnChoice, Option<Unavailable>)> =
        choices.iter().map(|choice| (choice, None)).collect();
    // Reading a scene can take seconds, so of the members with the same relevant settings only one is read.
    let mut tried = BTreeSet::new();
    for member in members {
        if unanswered.is_empty() {
            break;
        }
        let settings = relevant_settings(member);
        if !tried.contains(&settings)
            && let Some(scene) = scene_of(member)
        {
            tried.insert(settings);
            unanswered.retain_mut(|(choice, reason)| {
                let Err(unavailable) = choice.check(&scene) else { return false };
                // If any member knows the path, the mistake is in the time.
                if matches!((&reason, &unavailable), (None, _) | (Some(Unavailable::Path(_)), Unavailable::Time(_))) {
                    *reason = Some(unavailable);
                }
                true
            });
        }
    }
    match unanswered.first() {
        Some((choice, Some(Unavailable::Path(why) | Unavailable::Time(why)))) => Err(format!("{choice}: {why}")),
        _ => Ok(()),
    }
}

fn relevant_settings(member: &Member) -> Vec<String> {
    let is_relevant = |path: &str| !IRRELEVANT_KEYS.iter().any(|start| is_at_or_below(path, start));
    member.values.iter().filter(|(path, _)| is_relevant(path)).map(|(_, value)| value.to_string()).collect()
}
