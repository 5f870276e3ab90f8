//! Cutting a report or a baseline down to what its page shows.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::curve::Curve;
use super::measure_plots::MeasurePlots;
use crate::report::{Components, EventRecord, Heading, Report, Stopped, length};
use crate::state::EventKind;

/// Each curve, by plot and then by name.
type Plots = IndexMap<&'static str, IndexMap<String, Curve>>;

/// The step, the time, the type, the two names, the speed, the depth and the point.
type EventRow<'a> = (u64, f64, EventKind, &'a str, &'a str, f64, f64, Components);

const CONTACTS: [(&str, &str); 4] = [
    ("particle_particle", "particles"),
    ("particle_terrain", "terrain"),
    ("particle_object", "objects"),
    ("particle_wall", "walls"),
];
const BONDS: [(&str, &str); 4] = [
    ("intact", "Intact bonds"),
    ("broken", "Broken bonds"),
    ("fragments", "Fragments"),
    ("largest_fragment", "Largest fragment"),
];
const MAX_SENSORS: usize = 6;
/// The page has this many colours for curves.
const MAX_CURVES: usize = 12;
/// An object's speed below this, in m/s, is what rounding has left of 0.
const NOISE_SPEED: f64 = 1e-9;

/// What a page shows of one run.
#[derive(Debug, Clone, Serialize)]
pub struct RunData<'a> {
    scene: &'a str,
    dt: f64,
    steps: Value,
    finished: bool,
    stopped: Option<Stopped>,
    particles: f64,
    objects: usize,
    events: Vec<EventRow<'a>>,
    plots: Plots,
    pub(super) measures: MeasurePlots,
}

impl<'a> RunData<'a> {
    pub fn of(report: &'a Report) -> Self {
        let end = crate::json::value(&report.end);
        Self::new(&report.heading, &report.events, report.samples.values(), report.samples.count(), &end)
    }

    /// The `sample_count` samples and the `end` have the shape of a report's states, and may lack any of its figures.
    pub fn new(
        heading: &'a Heading,
        events: &'a [EventRecord],
        samples: impl Iterator<Item = Value>,
        sample_count: usize,
        end: &Value,
    ) -> Self {
        let mut plots = Plots::new();
        let mut measures = MeasurePlots::default();
        let mut add = |sample: &Value| {
            let Some(time) = sample["time"].as_f64() else { return };
            add_sample(&mut plots, sample, time, sample_count);
            measures.add_sample(sample, time, sample_count);
        };
        samples.filter(|sample| sample["step"] != end["step"]).for_each(|sample| add(&sample));
        add(end);
        let row = |event: &'a EventRecord| {
            (event.step, event.time, event.kind, &event.a[..], &event.b[..], event.speed, event.depth, event.point)
        };
        Self {
            scene: &heading.scene,
            dt: heading.dt,
            steps: end["step"].clone(),
            finished: heading.finished,
            stopped: heading.stopped,
            particles: of_groups(end, "count").sum(),
            objects: members(end, "objects").count(),
            events: events.iter().map(row).collect(),
            plots,
            measures,
        }
    }
}

fn members<'a>(sample: &'a Value, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    sample[key].as_object().into_iter().flatten()
}

fn of_groups<'a>(sample: &'a Value, key: &'a str) -> impl Iterator<Item = f64> {
    members(sample, "particles").filter_map(move |(_, group)| group[key].as_f64())
}

fn add_sample(plots: &mut Plots, sample: &Value, time: f64, sample_count: usize) {
    let mut add = |plot, name: &str, value: Option<f64>| {
        if let Some(value) = value {
            let curves = plots.entry(plot).or_default();
            curves.entry(name.to_owned()).or_insert_with(|| Curve::for_about(sample_count)).push([time, value]);
        }
    };
    let total = |key| of_groups(sample, key).reduce(|a, b| a + b);
    add("Energy of the particles, J", "kinetic", total("kinetic_energy"));
    add("Energy of the particles, J", "rotational", total("rotational_energy"));
    for (name, energy) in energies_by_group(sample) {
        add("Kinetic energy by group, J", &name, Some(energy));
    }
    for (key, curve) in CONTACTS {
        add("Contacts of the particles", curve, sample["contacts"][key].as_f64());
    }
    let speeds = members(sample, "objects").filter_map(|(_, object)| {
        let parts = object["velocity"].as_array()?.iter().filter_map(Value::as_f64);
        Some(length(parts))
    });
    add("Top speed, m/s", "particles", of_groups(sample, "max_speed").reduce(f64::max));
    add("Top speed, m/s", "objects", speeds.reduce(f64::max).map(|top| if top < NOISE_SPEED { 0.0 } else { top }));
    add("Particles", "present", total("count"));
    add("Particles", "removed", total("removed"));
    for (name, sensor) in members(sample, "sensors").take(MAX_SENSORS) {
        add("Mass through sensors, kg", name, sensor["passed_mass"].as_f64());
    }
    for (name, bonds) in members(sample, "bonds").take(MAX_CURVES) {
        for (key, plot) in BONDS {
            add(plot, name, bonds[key].as_f64());
        }
    }
}

/// Each group's kinetic energy. A single group gets no curve, since its energy is the total. If there are more groups
/// than colours, the rest share the last curve.
fn energies_by_group(sample: &Value) -> Vec<(String, f64)> {
    let groups = members(sample, "particles");
    let mut energies: Vec<_> =
        groups.filter_map(|(name, group)| Some((name.clone(), group["kinetic_energy"].as_f64()?))).collect();
    if energies.len() == 1 {
        energies.clear();
    } else if energies.len() > MAX_CURVES {
        let rest = energies.split_off(MAX_CURVES - 1);
        energies.push((format!("{} other groups", rest.len()), rest.iter().map(|(_, energy)| energy).sum()));
    }
    energies
}
