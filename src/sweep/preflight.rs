//! Finding slips in the choice of columns before any member has run.

use std::collections::BTreeSet;

use super::choice::{ColumnChoice, Lack};
use super::plan::{Member, SEED};
use crate::scene::Scene;
use crate::text::is_at_or_below;

/// No value under these keys bears on what a report holds, or on when its samples are taken.
const WITHOUT_BEARING: [&str; 5] = [SEED, "gravity", "materials", "contact", "fields"];

/// Refuses a choice that no member can answer. Members may differ in their names and their times, so one that can is
/// enough. `scene_of` gives none for a member that will be refused, which says why in its own turn.
pub fn check(
    choices: &[ColumnChoice],
    members: &[Member],
    scene_of: impl Fn(&Member) -> Option<Scene>,
) -> Result<(), String> {
    let mut unanswered: Vec<(&ColumnChoice, Option<Lack>)> = choices.iter().map(|choice| (choice, None)).collect();
    // Reading a scene can take seconds, so only one is read of the members that report alike.
    let mut tried = BTreeSet::new();
    for member in members {
        if unanswered.is_empty() {
            break;
        }
        let kind = settings_with_bearing(member);
        if !tried.contains(&kind)
            && let Some(scene) = scene_of(member)
        {
            tried.insert(kind);
            unanswered.retain_mut(|(choice, told)| {
                let Some(lack) = choice.lack_in(&scene) else { return false };
                // If any member knows the path, the slip is in the time.
                if matches!((&told, &lack), (None, _) | (Some(Lack::Path(_)), Lack::Time(_))) {
                    *told = Some(lack);
                }
                true
            });
        }
    }
    match unanswered.first() {
        Some((choice, Some(Lack::Path(why) | Lack::Time(why)))) => Err(format!("{choice}: {why}")),
        _ => Ok(()),
    }
}

fn settings_with_bearing(member: &Member) -> Vec<String> {
    let has_bearing = |path: &str| !WITHOUT_BEARING.iter().any(|start| is_at_or_below(path, start));
    member.values.iter().filter(|(path, _)| has_bearing(path)).map(|(_, value)| value.to_string()).collect()
}
