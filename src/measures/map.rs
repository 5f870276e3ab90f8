//! A map's figures.

use crate::state::{Figure, Figures, Peaks};

/// Sums over the runouts of the rocks that are over the terrain. A runout is the level distance from where a rock
/// started to where it is.
#[derive(Debug, Clone, Copy, Default)]
pub struct Runouts {
    pub count: f64,
    pub sum: f64,
    pub sum_of_squares: f64,
    pub greatest: f64,
}

/// A map's summary for the particles, for the dynamic objects, or for both.
#[derive(Debug, Clone, Copy, Default)]
pub struct MapSummary {
    pub peaks: Peaks,
    pub runouts: Runouts,
    pub off_map: u64,
}

impl Runouts {
    pub fn of_one(distance: f64) -> Self {
        Self { count: 1.0, sum: distance, sum_of_squares: distance * distance, greatest: distance }
    }

    pub fn with(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            sum_of_squares: self.sum_of_squares + other.sum_of_squares,
            greatest: self.greatest.max(other.greatest),
        }
    }
}

impl MapSummary {
    pub fn with(self, other: Self) -> Self {
        Self {
            peaks: self.peaks.max(other.peaks),
            runouts: self.runouts.with(other.runouts),
            off_map: self.off_map + other.off_map,
        }
    }

    pub fn figures(self) -> Figures {
        let Runouts { count, sum, sum_of_squares, greatest } = self.runouts;
        let mean = sum / count.max(1.0);
        let variance = (sum_of_squares - mean * sum).max(0.0) / (count - 1.0).max(1.0);
        vec![
            ("on_map", Figure::Count(count as u64)),
            ("off_map", Figure::Count(self.off_map)),
            ("mean_runout", Figure::Number(mean)),
            ("runout_deviation", Figure::Number(variance.sqrt())),
            ("max_runout", Figure::Number(greatest)),
            ("max_energy", Figure::Number(self.peaks.energy)),
            ("max_speed", Figure::Number(self.peaks.speed)),
            ("max_height", Figure::Number(self.peaks.height)),
        ]
    }
}
