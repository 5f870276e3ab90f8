//! Cutting a report or a baseline down to what its page shows.

use indexmap::IndexMap;
use serde_json::{Value, json};

/// Each curve as `[time, value]` points, by plot and then by name.
type Plots = IndexMap<&'static str, IndexMap<String, Vec<[f64; 2]>>>;

const EVENT_KEYS: [&str; 8] = ["step", "time", "type", "a", "b", "speed", "depth", "point"];
const CONTACTS: [(&str, &str); 4] = [
    ("particle_particle", "particles"),
    ("particle_terrain", "terrain"),
    ("particle_object", "objects"),
    ("particle_wall", "walls"),
];
const MAX_SENSORS: usize = 6;

pub fn of(report: &Value) -> Value {
    let list = |key: &str| report[key].as_array().into_iter().flatten();
    let events: Vec<[&Value; 8]> = list("events").map(|event| EVENT_KEYS.map(|key| &event[key])).collect();
    let end = &report["final"];
    let is_sampled = list("samples").last().is_some_and(|last| last["step"] == end["step"]);
    let unsampled_end = if is_sampled { None } else { Some(end) };
    let mut plots = Plots::new();
    for sample in list("samples").chain(unsampled_end) {
        add_sample(&mut plots, sample);
    }
    json!({
        "scene": report["scene"],
        "dt": report["dt"],
        "steps": end["step"],
        "finished": report["finished"],
        "stopped": report["stopped"],
        "particles": of_groups(end, "count").sum::<f64>(),
        "objects": members(end, "objects").count(),
        "events": events,
        "plots": plots,
    })
}

fn members<'a>(sample: &'a Value, key: &str) -> impl Iterator<Item = (&'a String, &'a Value)> + use<'a> {
    sample[key].as_object().into_iter().flatten()
}

fn of_groups<'a>(sample: &'a Value, key: &'a str) -> impl Iterator<Item = f64> {
    members(sample, "particles").filter_map(move |(_, group)| group[key].as_f64())
}

fn add_sample(plots: &mut Plots, sample: &Value) {
    let Some(time) = sample["time"].as_f64() else { return };
    let mut add = |plot, curve: &str, value: Option<f64>| {
        if let Some(value) = value {
            plots.entry(plot).or_default().entry(curve.to_owned()).or_default().push([time, value]);
        }
    };
    let total = |key| of_groups(sample, key).reduce(|a, b| a + b);
    add("Energy of the particles, J", "kinetic", total("kinetic_energy"));
    add("Energy of the particles, J", "rotational", total("rotational_energy"));
    for (key, curve) in CONTACTS {
        add("Contacts of the particles", curve, sample["contacts"][key].as_f64());
    }
    let speeds = members(sample, "objects").filter_map(|(_, object)| {
        let parts = object["velocity"].as_array()?.iter().filter_map(Value::as_f64);
        Some(parts.map(|part| part * part).sum::<f64>().sqrt())
    });
    add("Top speed, m/s", "particles", of_groups(sample, "max_speed").reduce(f64::max));
    add("Top speed, m/s", "objects", speeds.reduce(f64::max));
    add("Particles", "present", total("count"));
    add("Particles", "removed", total("removed"));
    for (name, sensor) in members(sample, "sensors").take(MAX_SENSORS) {
        add("Mass through sensors, kg", name, sensor["passed_mass"].as_f64());
    }
}
