//! The curves of each measure's figures.

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::curve::Curve;

/// Only so many measures are plotted, and so many groups in a plot, which keeps the page quick.
const MAX_PLOTTED: usize = 32;
const MAX_GROUPS: usize = 6;
const AXES: [&str; 3] = ["x", "y", "z"];

/// A figure's key, the title of its plot, and the name of its curve if it is a single number.
/// The plots come in this order. A figure that is not here gets a plot of its own, under its key.
const FIGURES: [(&str, &str, &str); 31] = [
    ("force", "Mean force, N", ""),
    ("peak_force", "Peak force, N", "peak"),
    ("torque", "Mean torque, N m", "z"),
    ("impulse", "Impulse, N s", ""),
    ("work", "Work on the particles, J", "work"),
    ("solid_fraction", "Solid fraction", "solid fraction"),
    ("pressure", "Pressure, Pa", "pressure"),
    ("stress", "Stress, Pa", ""),
    ("mixing", "Mixing", "Lacey's index"),
    ("coordination", "Contacts of a particle", "mean"),
    ("mean_velocity", "Mean velocity, m/s", ""),
    ("temperature", "Granular temperature, m²/s²", "temperature"),
    ("count", "Count", "arrived"),
    ("mass", "Mass, kg", "arrived"),
    ("snapshots", "Snapshots", "averaged"),
    ("wear", "Wear, J", "total"),
    ("max_wear_per_area", "Wear of the worst facet, J/m²", "greatest"),
    ("max_pressure", "Mean pressure on the worst facet, Pa", "greatest"),
    ("angle", "Angle of repose, °", "angle"),
    ("height", "Size, m", "height"),
    ("radius", "Size, m", "radius"),
    ("mean_runout", "Run-out, m", "mean"),
    ("max_runout", "Run-out, m", "greatest"),
    ("runout_deviation", "Run-out, m", "deviation"),
    ("on_map", "Rocks", "on the map"),
    ("off_map", "Rocks", "off the map"),
    ("max_energy", "Energy of a rock, J", "greatest"),
    ("energy_95", "Energy of a rock, J", "95%"),
    ("max_speed", "Speed of a rock, m/s", "greatest"),
    ("max_height", "Height over the ground, m", "greatest"),
    ("height_95", "Height over the ground, m", "95%"),
];

/// The curves of one measure, by the title of their plot and then by name.
type Plots = IndexMap<String, IndexMap<String, Curve>>;

/// The plots of each measure, by its name.
#[derive(Debug, Clone, Default)]
pub struct MeasurePlots(IndexMap<String, Plots>);

impl MeasurePlots {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn add_sample(&mut self, sample: &Value, time: f64, sample_count: usize) {
        let is_2d = is_2d(sample);
        for (index, (name, figures)) in sample["measures"].as_object().into_iter().flatten().enumerate() {
            let plots = self.0.entry(name.clone()).or_default();
            if index < MAX_PLOTTED {
                add_figures(plots, figures, is_2d, time, sample_count);
            }
            plots.values_mut().flat_map(IndexMap::values_mut).for_each(|curve| curve.break_unless_at(time));
        }
    }
}

/// The measures are written as a list, since a JavaScript object would put names such as "2" first.
impl Serialize for MeasurePlots {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&self.0)
    }
}

/// Adds a point to the curve of each number that one measure has in one sample.
fn add_figures(plots: &mut Plots, figures: &Value, is_2d: bool, time: f64, sample_count: usize) {
    let mut figures: Vec<_> = figures.as_object().into_iter().flatten().collect();
    let row_of = |key: &str| FIGURES.iter().position(|&(known, ..)| known == key);
    figures.sort_by_key(|(key, _)| row_of(key).unwrap_or(FIGURES.len()));
    for (key, figure) in figures {
        let (_, title, single) = row_of(key).map_or(("", &key[..], &key[..]), |row| FIGURES[row]);
        // In 2D an area is a length.
        let title = if is_2d { title.replace(", Pa", ", N/m").replace("J/m²", "J/m") } else { title.to_owned() };
        let curves = plots.entry(title).or_default();
        for (name, value) in numbers_of(figure, single) {
            curves.entry(name).or_insert_with(|| Curve::for_about(sample_count)).push([time, value]);
        }
    }
}

/// A report does not state its dimensions, but its vectors show them.
fn is_2d(sample: &Value) -> bool {
    let mut groups = sample["particles"].as_object().into_iter().flat_map(|groups| groups.values());
    groups.any(|group| group["mean_velocity"].as_array().is_some_and(|vector| vector.len() == 2))
}

/// Each number of a figure, with the name of its curve. A stress gives its diagonal, and then what lies above that.
fn numbers_of(figure: &Value, single: &str) -> Vec<(String, f64)> {
    let named: Vec<(String, &Value)> = match figure {
        Value::Object(groups) => groups.iter().take(MAX_GROUPS).map(|(name, value)| (name.clone(), value)).collect(),
        Value::Array(rows) if rows.iter().all(Value::is_array) => {
            let places = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];
            places.map(|(row, column)| (format!("{}{}", AXES[row], AXES[column]), &figure[row][column])).into()
        }
        Value::Array(components) => AXES.map(str::to_owned).into_iter().zip(components).collect(),
        number => vec![(single.to_owned(), number)],
    };
    named.into_iter().filter_map(|(name, value)| Some((name, value.as_f64()?))).collect()
}
