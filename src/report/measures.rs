//! The measures' figures as a report writes them.

use indexmap::IndexMap;
use serde_json::Value;

use super::numbers::{Components, plain};
use crate::json;
use crate::scene::Scene;
use crate::state::{Figure, Figures};

/// By the measure's name, and then by the figure's key.
pub type MeasureFigures = IndexMap<String, IndexMap<String, Value>>;

pub fn of_measures(scene: &Scene, all: &[Figures]) -> MeasureFigures {
    let by_key =
        |figures: &Figures| figures.iter().map(|(key, figure)| ((*key).to_owned(), value_of(scene, figure))).collect();
    scene.measures.iter().zip(all).map(|(measure, figures)| (measure.name.clone(), by_key(figures))).collect()
}

fn value_of(scene: &Scene, figure: &Figure) -> Value {
    let vector = |vector| json::value(&Components::vector(vector, scene.dimensions));
    match figure {
        &Figure::Count(count) => count.into(),
        &Figure::Number(number) => plain(number).into(),
        &Figure::Vector(value) => vector(value),
        &Figure::Turn(turn) => json::value(&Components::turn(turn, scene.dimensions)),
        Figure::Tensor(tensor) => (0..scene.dimensions.count()).map(|row| vector(tensor.col(row))).collect(),
        Figure::ByGroup(groups) => {
            groups.iter().map(|(group, figure)| (scene.groups[*group].name.clone(), value_of(scene, figure))).collect()
        }
    }
}
