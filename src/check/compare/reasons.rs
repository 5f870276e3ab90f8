//! Why a meeting is lost, as far as two results can tell without their scene.

use super::run_result::{RunResult, SampleValues};
use crate::report::words::short;
use crate::report::{MAX_EXPLAINED, Miss, Remark, length};
use crate::scene::Filters;

pub fn give(old: &RunResult, new: &RunResult, remarks: &mut [Remark]) {
    for remark in remarks.iter_mut().filter(|remark| !remark.misses.is_empty()).take(MAX_EXPLAINED) {
        let facts: Vec<String> = remark.misses.iter().flat_map(|miss| facts_about(miss, old, new)).collect();
        if !facts.is_empty() {
            remark.reasons.push(facts.join(", and "));
        }
    }
}

fn facts_about(miss: &Miss, old: &RunResult, new: &RunResult) -> Vec<String> {
    let mut facts = Vec::new();
    let objects = miss.goals.iter().chain(&miss.seekers).filter(|name| !Filters::SCENERY.contains(&name.as_str()));
    for name in objects {
        let it = miss.word_for(name);
        let starts = [old, new].map(|result| position(result.samples.first()?, name));
        if new.end.objects.get(name).is_some_and(|end| end.below_ground) {
            let verb = if miss.is_pickup && miss.goals.contains(name) { "is" } else { "ends" };
            facts.push(format!("{it} {verb} under the terrain"));
        }
        if let [Some(was), Some(is)] = starts
            && was != is
        {
            facts.push(format!("{it} starts {} m from where it did", short(distance(was, is))));
        }
    }
    if let ([seeker], [goal]) = (&miss.seekers[..], &miss.goals[..]) {
        let gap =
            |sample: &SampleValues| Some((distance(position(sample, seeker)?, position(sample, goal)?), sample.time));
        let nearest = new.samples.iter().filter_map(gap).min_by(|a, b| a.0.total_cmp(&b.0));
        facts.extend(nearest.map(|(gap, time)| {
            format!("in the samples their centres are nearest at {} s, {} m apart", short(time), short(gap))
        }));
    }
    facts
}

fn position<'a>(sample: &'a SampleValues, name: &str) -> Option<&'a [f64]> {
    sample.values.get(&format!("objects.{name}.position")).map(Vec::as_slice)
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    length(a.iter().zip(b).map(|(a, b)| a - b))
}
