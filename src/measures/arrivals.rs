//! What reaches a barrier.

use glam::DVec3;

use crate::scene::Scene;
use crate::state::{Arrival, Figure, Figures, Rock, RockMotion};

/// Barriers are designed for the rock that only one in twenty outdoes.
const DESIGN_PERCENT: usize = 95;

/// A rock's arrival, with its kinetic energy and its height over the terrain.
pub fn arrival_of(
    scene: &Scene,
    time: f64,
    rock: Rock,
    [position, velocity]: [DVec3; 2],
    mass: f64,
    spin_energy: f64,
) -> Arrival {
    let ground = scene.terrain.as_ref().and_then(|terrain| terrain.heightmap.height_under(position));
    let height = ground.map(|ground| position.dot(scene.dimensions.up()) - ground);
    let energy = 0.5 * mass * velocity.length_squared() + spin_energy;
    Arrival { time, rock, position, motion: RockMotion { mass, velocity, energy, height } }
}

/// The arrivals must be in a repeatable order, since their masses are summed.
pub fn arrival_figures<'a>(arrivals: impl Iterator<Item = &'a Arrival> + Clone) -> Figures {
    let [max_energy, energy_95] = greatest_and_design(arrivals.clone().map(|arrival| arrival.motion.energy));
    let [max_height, height_95] = greatest_and_design(arrivals.clone().filter_map(|arrival| arrival.motion.height));
    let [max_speed, _] = greatest_and_design(arrivals.clone().map(|arrival| arrival.motion.velocity.length()));
    vec![
        ("count", Figure::Count(arrivals.clone().count() as u64)),
        ("mass", Figure::Number(arrivals.clone().map(|arrival| arrival.motion.mass).sum())),
        ("max_speed", max_speed),
        ("max_energy", max_energy),
        ("energy_95", energy_95),
        ("max_height", max_height),
        ("height_95", height_95),
    ]
}

/// The greatest of some values, and their `DESIGN_PERCENT`th percentile by nearest rank. Both are 0 if there is none.
fn greatest_and_design(values: impl Iterator<Item = f64>) -> [Figure; 2] {
    let mut values: Vec<f64> = values.collect();
    let Some(rank) = (values.len() * DESIGN_PERCENT).div_ceil(100).checked_sub(1) else {
        return [0.0; 2].map(Figure::Number);
    };
    let (_, &mut design, above) = values.select_nth_unstable_by(rank, f64::total_cmp);
    [above.iter().copied().fold(design, f64::max), design].map(Figure::Number)
}
