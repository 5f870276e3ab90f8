//! The names of reported values, such as `particles.sand.count`, which expectations and tolerances use.

use super::advice::unknown;
use super::fault::{Checked, Fault};
use super::measures::{Measure, MeasureKind};
use super::objects::Role;
use super::roster::Roster;
use super::values::Dimensions;

/// How many numbers a value has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Number,
    Vector,
    Turn,
    Quaternion,
}

type Keys = &'static [(&'static str, Kind)];

const OBJECT_KEYS: Keys = &[
    ("position", Kind::Vector),
    ("quaternion", Kind::Quaternion),
    ("rotation", Kind::Number),
    ("velocity", Kind::Vector),
    ("spin", Kind::Turn),
    ("particle_force", Kind::Vector),
    ("particle_torque", Kind::Turn),
    ("mass", Kind::Number),
];
const JOINT_KEYS: Keys =
    &[("position", Kind::Number), ("speed", Kind::Number), ("force", Kind::Vector), ("torque", Kind::Turn)];
const GROUP_KEYS: Keys = &[
    ("count", Kind::Number),
    ("emitted", Kind::Number),
    ("removed", Kind::Number),
    ("mass", Kind::Number),
    ("kinetic_energy", Kind::Number),
    ("rotational_energy", Kind::Number),
    ("max_speed", Kind::Number),
    ("center_of_mass", Kind::Vector),
    ("mean_velocity", Kind::Vector),
    ("mean_spin", Kind::Turn),
    ("below_ground", Kind::Number),
    ("off_map", Kind::Number),
];
const BOND_KEYS: Keys = &[
    ("intact", Kind::Number),
    ("broken", Kind::Number),
    ("fragments", Kind::Number),
    ("largest_fragment", Kind::Number),
];
const SENSOR_KEYS: Keys =
    &[("inside", Kind::Number), ("inside_mass", Kind::Number), ("passed", Kind::Number), ("passed_mass", Kind::Number)];
const CONTACT_KEYS: Keys = &[
    ("particle_particle", Kind::Number),
    ("particle_terrain", Kind::Number),
    ("particle_object", Kind::Number),
    ("particle_wall", Kind::Number),
    ("max_overlap", Kind::Number),
];

const LOAD_KEYS: Keys = &[
    ("force", Kind::Vector),
    ("torque", Kind::Turn),
    ("peak_force", Kind::Number),
    ("impulse", Kind::Vector),
    ("work", Kind::Number),
];
/// The other measures' figures are single numbers. Bulk also has vectors and counts by group, which `keys_of` adds.
const BULK_KEYS: &[&str] = &["solid_fraction", "pressure", "coordination", "temperature", "mixing"];
const GRID_KEYS: &[&str] = &["snapshots"];
const SURFACE_KEYS: &[&str] = &["wear", "max_wear_per_area", "max_pressure"];
const HEAP_KEYS: &[&str] = &["height", "radius", "angle"];
const MAP_KEYS: &[&str] =
    &["on_map", "off_map", "mean_runout", "runout_deviation", "max_runout", "max_energy", "max_speed", "max_height"];
const BARRIER_KEYS: &[&str] = &["count", "mass", "max_speed", "max_energy", "energy_95", "max_height", "height_95"];

/// One number of a sample.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Quantity {
    pub path: String,
    /// None for a single number, and for the length of a vector.
    pub component: Option<usize>,
}

/// The least and the most that a quantity may be, from the keys `min` and `max`.
pub(super) fn range(min: Option<f64>, max: Option<f64>) -> Checked<(f64, f64)> {
    if min.is_none() && max.is_none() {
        return Err(Fault::new("needs `min`, `max` or both"));
    }
    let min = min.unwrap_or(f64::NEG_INFINITY);
    let max = max.unwrap_or(f64::INFINITY);
    if max < min {
        return Err(Fault::at("max", format!("is {max}, but must not be below `min`")));
    }
    Ok((min, max))
}

impl Quantity {
    /// Its value, given the numbers that a sample has at its path.
    pub fn among(&self, numbers: &[f64]) -> f64 {
        match (self.component, numbers) {
            (Some(index), _) => numbers[index],
            (None, &[number]) => number,
            (None, _) => numbers.iter().map(|number| number * number).sum::<f64>().sqrt(),
        }
    }

    /// Whether it is known only once the particles have been summed.
    pub fn comes_from_particles(&self) -> bool {
        let is_load = self.path.ends_with(".particle_force") || self.path.ends_with(".particle_torque");
        is_load || !(self.path.starts_with("objects.") || self.path.starts_with("joints."))
    }

    pub(super) fn parse(text: &str, roster: &Roster, dimensions: Dimensions) -> Checked<Self> {
        // A row of a stress ends in a number too, and so may the name of a group.
        let is_whole = text.starts_with("measures.") && paths(roster).any(|known| known == text);
        let (path, component) = if is_whole { (text, None) } else { split_index(text) };
        let Some((_, kind)) = all(roster).find(|(known, _)| known == path) else {
            return Err(unknown("reported value", path, paths(roster)));
        };
        let components = match (kind, dimensions) {
            (Kind::Number, _) | (Kind::Turn, Dimensions::Two) => 0,
            (Kind::Vector | Kind::Turn, dimensions) => dimensions.count(),
            (Kind::Quaternion, _) => 4,
        };
        match component {
            Some(_) if components == 0 => Err(Fault::new(format!("{path} is a single number. Remove the index"))),
            Some(index) if index >= components => {
                Err(Fault::new(format!("{path} has the indices 0 to {}", components - 1)))
            }
            _ => Ok(Self { path: path.to_owned(), component }),
        }
    }
}

/// A path, and the index that follows it if there is one.
fn split_index(text: &str) -> (&str, Option<usize>) {
    if let Some((path, last)) = text.rsplit_once('.')
        && let Ok(index) = last.parse()
    {
        return (path, Some(index));
    }
    (text, None)
}

/// Every value that a sample of the scene may hold.
pub(super) fn paths(roster: &Roster) -> impl Iterator<Item = String> {
    all(roster).map(|(path, _)| path)
}

fn all(roster: &Roster) -> impl Iterator<Item = (String, Kind)> {
    let objects = roster.objects.iter().map(|object| (format!("objects.{}", object.name()), OBJECT_KEYS));
    let joints = roster.joints.iter().map(|joint| (format!("joints.{}", joint.name), JOINT_KEYS));
    let groups = roster.groups.iter().map(|group| (format!("particles.{}", group.name), GROUP_KEYS));
    let bonds = roster.bonds.iter().map(|kind| (format!("bonds.{}", kind.name), BOND_KEYS));
    let counters = roster.objects.iter().filter(|object| matches!(object.role, Role::Sensor | Role::Sink));
    let sensors = counters.map(|sensor| (format!("sensors.{}", sensor.name()), SENSOR_KEYS));
    let things =
        objects.chain(joints).chain(groups).chain(bonds).chain(sensors).chain([("contacts".to_owned(), CONTACT_KEYS)]);
    let figures =
        things.flat_map(|(thing, keys)| keys.iter().map(move |&(key, kind)| (format!("{thing}.{key}"), kind)));
    let of_measure = |measure: &Measure| {
        let keys = keys_of(measure, roster).into_iter();
        keys.map(|(key, kind)| (format!("measures.{}.{key}", measure.name), kind)).collect::<Vec<_>>()
    };
    figures.chain(roster.measures.iter().flat_map(of_measure))
}

fn keys_of(measure: &Measure, roster: &Roster) -> Vec<(String, Kind)> {
    let numbers = |keys: &[&str]| keys.iter().map(|&key| (key.to_owned(), Kind::Number)).collect::<Vec<_>>();
    match &measure.kind {
        MeasureKind::Load(_) => LOAD_KEYS.iter().map(|&(key, kind)| (key.to_owned(), kind)).collect(),
        MeasureKind::Bulk(cells) => {
            let rows = if cells.bounds.size().z == 0.0 { 2 } else { 3 };
            let vectors = (0..rows).map(|row| format!("stress.{row}")).chain(["mean_velocity".to_owned()]);
            let moving = roster.groups.iter().filter(|group| !group.fixed);
            let by_group = moving.flat_map(|group| ["count", "mass"].map(|key| format!("{key}.{}", group.name)));
            let further = vectors.map(|key| (key, Kind::Vector)).chain(by_group.map(|key| (key, Kind::Number)));
            numbers(BULK_KEYS).into_iter().chain(further).collect()
        }
        MeasureKind::Grid(_) => numbers(GRID_KEYS),
        MeasureKind::Surface(..) => numbers(SURFACE_KEYS),
        MeasureKind::Heap(_) => numbers(HEAP_KEYS),
        MeasureKind::Map(..) => numbers(MAP_KEYS),
        MeasureKind::Barrier(_) => numbers(BARRIER_KEYS),
    }
}
