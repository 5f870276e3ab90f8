//! Why things that should have met did not: what rules it out, what lies under the terrain, and how near they came.
//!
//! Only a failure asks for this, so a run that passes pays nothing for it.

mod nearest;
mod track;
mod tracks;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::gpu::Gpu;
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::report::words::short;
use crate::report::{MAX_EXPLAINED, Miss, Remark, Report};
use crate::scene::{Detection, Filters, Role};
use crate::state::{ObjectId, Party};
use nearest::{Approach, Certainty, Pair};
use tracks::Tracks;

/// A miss with more pairs than this is not searched.
const MAX_PAIRS: usize = 100_000;
/// A closest approach within this many steps of an object's appearing or vanishing counts as happening just then.
const SAME_MOMENT_STEPS: f64 = 1.5;

/// Gives the remarks the reasons for their misses, and moves each to the step at which its things came nearest.
pub fn give_reasons(gpu: &Gpu, scene: &Arc<PreparedScene>, report: &Report, remarks: &mut [Remark]) {
    if remarks.iter().all(|remark| remark.misses.is_empty()) {
        return;
    }
    let inquiry = Inquiry::new(scene, report);
    let misses = remarks.iter().enumerate().flat_map(|(index, remark)| remark.misses.iter().map(move |m| (index, m)));
    // For each miss, the index of its remark, and its pairs or the reason why it has none.
    let cases: Vec<_> = misses.take(MAX_EXPLAINED).map(|(index, miss)| (index, inquiry.pairs_of(miss))).collect();
    let pairs = cases.iter().flat_map(|(_, pairs)| pairs.iter().flatten());
    let tracks = Tracks::of(gpu, scene, report, pairs.flat_map(Pair::objects).collect());
    for (index, remark) in remarks.iter_mut().enumerate() {
        let own = cases.iter().filter(|(owner, _)| *owner == index).map(|(_, pairs)| pairs);
        let mut reasons = Vec::new();
        for (miss, pairs) in remark.misses.iter().zip(own) {
            let pairs = match pairs {
                Ok(pairs) => pairs,
                Err(obstacle) => {
                    reasons.push(obstacle.clone());
                    continue;
                }
            };
            let approach = nearest::approach(scene, &tracks, pairs, miss.window);
            if let Some(approach) = &approach {
                if reasons.is_empty() {
                    remark.step = (approach.time / scene.dt).round() as u64;
                }
                remark.names.extend(approach.pair.objects().map(|object| scene.objects[object].name.clone()));
            }
            reasons.extend(inquiry.reason(miss, pairs, approach.as_ref()));
        }
        if !reasons.is_empty() {
            remark.reasons = reasons;
        }
    }
}

/// What the search for reasons knows about the run.
struct Inquiry<'a> {
    scene: &'a PlacedScene,
    report: &'a Report,
    parties: BTreeMap<&'a str, Party>,
}

impl<'a> Inquiry<'a> {
    fn new(scene: &'a PlacedScene, report: &'a Report) -> Self {
        let objects = ObjectId::enumerate(&scene.objects).map(|(id, object)| (&object.name[..], Party::Object(id)));
        let terrain = scene.terrain.as_ref().map(|_| ("terrain", Party::Terrain));
        let domain = scene.domain.as_ref().map(|_| ("domain", Party::Domain));
        Self { scene, report, parties: objects.chain(terrain).chain(domain).collect() }
    }

    fn moves(&self, party: Party) -> bool {
        party.object().is_some_and(|object| !self.scene.is_fixed(&self.scene.objects[object]))
    }

    /// The pairs that could have met, or else the reason why none could.
    fn pairs_of(&self, miss: &Miss) -> Result<Vec<Pair>, String> {
        let find = |names: &[String]| -> Result<Vec<Party>, String> {
            let gone = |name: &str| format!("{} is no longer in the scene", miss.word_for(name));
            names.iter().map(|name| self.parties.get(&name[..]).copied().ok_or_else(|| gone(name))).collect()
        };
        let goals = find(&miss.goals)?;
        let is_open_to_all = miss.seekers.is_empty();
        let seekers = if is_open_to_all {
            ObjectId::all(self.scene.objects.len()).map(Party::Object).collect()
        } else {
            find(&miss.seekers)?
        };
        if seekers.len() * goals.len() > MAX_PAIRS {
            return Ok(Vec::new());
        }
        let mut pairs = Vec::new();
        let mut first_obstacle = None;
        for (&seeker, &goal) in seekers.iter().flat_map(|seeker| goals.iter().map(move |goal| (seeker, goal))) {
            // The one that moves is the one that comes near.
            let [mover, other] = if self.moves(seeker) { [seeker, goal] } else { [goal, seeker] };
            match (self.obstacle(miss, seeker, goal), mover) {
                (None, Party::Object(mover)) => pairs.push(Pair { mover, other }),
                (obstacle, _) => first_obstacle = first_obstacle.or(obstacle),
            }
        }
        match first_obstacle {
            Some(_) if pairs.is_empty() && is_open_to_all => {
                Err(format!("nothing that may collect {} moves", miss.word_for(&miss.goals[0])))
            }
            Some(obstacle) if pairs.is_empty() => Err(obstacle),
            _ => Ok(pairs),
        }
    }

    /// What keeps two things from having an event, however near they come.
    fn obstacle(&self, miss: &Miss, seeker: Party, goal: Party) -> Option<String> {
        let object_of = |party: Party| party.object().map(|object| &self.scene.objects[object]);
        let filters_of = |party: Party| match object_of(party) {
            Some(object) => object.filters.clone(),
            None => Filters::of_scenery(self.scene.name_of(party)),
        };
        let role_of = |party: Party| object_of(party).map(|object| object.role);
        let body_of = |party: Party| object_of(party).map(|object| object.body);
        let seeker_filters = filters_of(seeker);
        let goal_filters = filters_of(goal);
        let seeker_name = self.scene.name_of(seeker);
        let goal_name = self.scene.name_of(goal);
        let it = miss.word_for(goal_name);
        let may_collect = goal_filters.is_collected_by(&seeker_filters).unwrap_or(role_of(seeker) == Some(Role::Solid));
        Some(if miss.is_pickup && role_of(goal) != Some(Role::Collectable) {
            format!("{it} is not collectable now")
        } else if !self.moves(seeker) && !self.moves(goal) {
            format!("neither {seeker_name} nor {goal_name} moves")
        } else if body_of(seeker) == body_of(goal) {
            format!("{seeker_name} and {goal_name} move as one")
        } else if !seeker_filters.meets(&goal_filters) {
            format!("`collides_with` or `ignores` lets {seeker_name} pass through {it}")
        } else if miss.is_pickup && !may_collect {
            format!("{seeker_name} may not collect {it}. See `collected_by`")
        } else if !miss.is_pickup && !seeker_filters.reports(&goal_filters) {
            "`reports_with` hides their events".to_owned()
        } else {
            return None;
        })
    }

    /// None if nothing is known about these pairs.
    fn reason(&self, miss: &Miss, pairs: &[Pair], approach: Option<&Approach>) -> Option<String> {
        let pair = match (approach, pairs) {
            (Some(approach), _) => approach.pair,
            (None, &[only]) => only,
            (None, _) => return None,
        };
        let mut facts = Vec::new();
        for object in pair.objects().map(|object| &self.scene.objects[object]) {
            let it = miss.word_for(&object.name);
            let is_buried = self.report.end.objects.get(&object.name).is_some_and(|end| end.below_ground);
            if is_buried && pair.other != Party::Terrain {
                let verb = if self.scene.is_fixed(object) { "is" } else { "ends" };
                facts.push(format!("{it} {verb} under the terrain"));
            }
            // That the object appears or vanishes matters if the two were nearest just then, or never present together.
            let appears = object.lifetime.appears;
            let vanishes = object.lifetime.vanishes;
            let is_at = |step: u64| {
                approach.is_none_or(|approach| {
                    (approach.time - self.scene.time_at(step)).abs() <= SAME_MOMENT_STEPS * self.scene.dt
                })
            };
            if appears > 0 && is_at(appears) {
                facts.push(format!("{it} appears only at {} s", short(self.scene.time_at(appears))));
            } else if vanishes <= self.report.end.step && is_at(vanishes) {
                facts.push(format!("{it} vanishes at {} s", short(self.scene.time_at(vanishes))));
            }
        }
        facts.extend(approach.map(|approach| self.describe(miss, approach)));
        (!facts.is_empty()).then(|| facts.join(", and "))
    }

    fn describe(&self, miss: &Miss, approach: &Approach) -> String {
        let Approach { pair, distance, time, certainty } = *approach;
        let mover = self.scene.name_of(Party::Object(pair.mover));
        let other = self.scene.name_of(pair.other);
        let time = short(time);
        if distance <= 0.0 {
            let uses_vertices = pair.objects().any(|object| self.scene.objects[object].detection != Detection::Exact);
            let cause = if uses_vertices { ", but the vertex test misses that" } else { "" };
            return format!("{mover} reaches {} at {time} s{cause}", miss.word_for(other));
        }
        // The statement may already make clear what the mover came near to.
        let is_other_implied = if miss.is_pickup {
            miss.word_for(other) != other
        } else {
            miss.seekers.len() == 1 && miss.goals.len() == 1
        };
        let to_other = if is_other_implied { String::new() } else { format!(" to {other}") };
        let (source, about) = match certainty {
            Certainty::Exact => ("", ""),
            Certainty::Unsettled => ("", "about "),
            Certainty::InSamples => (" in the samples", ""),
        };
        format!("{mover}'s nearest{to_other}{source} was {about}{} m, at {time} s", short(distance))
    }
}
