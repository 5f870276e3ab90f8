//! The means over the particles in a box, from their sums.

use std::iter::Sum;

use glam::{DMat3, DVec3};

use crate::geometry::trace;
use crate::scene::{Cells, Dimensions};
use crate::state::{CellMeans, Figure, Figures, GroupId};

/// The sums over the particles whose centres are in a cell, at one moment or at several.
#[derive(Debug, Clone, Copy)]
pub struct CellSums {
    pub count: f64,
    pub mass: f64,
    /// In 2D it is the area of the discs.
    pub volume: f64,
    pub momentum: DVec3,
    /// Σ m v ⊗ v.
    pub momentum_flux: DMat3,
    /// Σ l ⊗ f over each particle's contacts, where l leads from the contact to its centre and f acts on it.
    pub virial: DMat3,
    pub contacts: f64,
}

impl CellSums {
    const ZERO: Self = Self {
        count: 0.0,
        mass: 0.0,
        volume: 0.0,
        momentum: DVec3::ZERO,
        momentum_flux: DMat3::ZERO,
        virial: DMat3::ZERO,
        contacts: 0.0,
    };

    /// `volume` is that of the cell, times the number of moments.
    pub fn means(&self, volume: f64, dimensions: Dimensions) -> CellMeans {
        if self.mass <= 0.0 || volume <= 0.0 {
            return CellMeans { solid_fraction: 0.0, velocity: DVec3::ZERO, stress: DMat3::ZERO, temperature: 0.0 };
        }
        let velocity = self.momentum / self.mass;
        // Σ m (v − u) ⊗ (v − u) = Σ m v ⊗ v − u ⊗ Σ m v, for the mean velocity u.
        let of_mean =
            DMat3::from_cols(velocity.x * self.momentum, velocity.y * self.momentum, velocity.z * self.momentum);
        let kinetic = self.momentum_flux - of_mean;
        CellMeans {
            solid_fraction: self.volume / volume,
            velocity,
            stress: (self.virial + kinetic) / volume,
            temperature: mean_of_diagonal(kinetic, dimensions).max(0.0) / self.mass,
        }
    }
}

impl Sum for CellSums {
    fn sum<I: Iterator<Item = Self>>(cells: I) -> Self {
        cells.fold(Self::ZERO, |sum, cell| Self {
            count: sum.count + cell.count,
            mass: sum.mass + cell.mass,
            volume: sum.volume + cell.volume,
            momentum: sum.momentum + cell.momentum,
            momentum_flux: sum.momentum_flux + cell.momentum_flux,
            virial: sum.virial + cell.virial,
            contacts: sum.contacts + cell.contacts,
        })
    }
}

fn mean_of_diagonal(tensor: DMat3, dimensions: Dimensions) -> f64 {
    trace(tensor) / dimensions.count() as f64
}

/// `whole` is the sum over all the cells. Each group comes with its count in each cell, and with its mass.
pub fn bulk_figures(
    cells: &Cells,
    whole: CellSums,
    groups: &[(GroupId, Vec<u64>, f64)],
    dimensions: Dimensions,
) -> Figures {
    let means = whole.means(cells.cell_volume() * cells.count() as f64, dimensions);
    let counts = groups.iter().map(|(group, counts, _)| (*group, Figure::Count(counts.iter().sum())));
    let masses = groups.iter().map(|&(group, _, mass)| (group, Figure::Number(mass)));
    let mut figures = vec![
        ("solid_fraction", Figure::Number(means.solid_fraction)),
        ("stress", Figure::Tensor(means.stress)),
        ("pressure", Figure::Number(mean_of_diagonal(means.stress, dimensions))),
        ("coordination", Figure::Number(whole.contacts / whole.count.max(1.0))),
        ("mean_velocity", Figure::Vector(means.velocity)),
        ("temperature", Figure::Number(means.temperature)),
        ("count", Figure::ByGroup(counts.collect())),
        ("mass", Figure::ByGroup(masses.collect())),
    ];
    let counts: Vec<&[u64]> = groups.iter().map(|(_, counts, _)| &counts[..]).collect();
    figures.extend(lacey_index(&counts).map(|index| ("mixing", Figure::Number(index))));
    figures
}

/// Lacey's mixing index. It is 0 if each cell holds one group, and 1 on average if the particles lie at random. It is
/// None if those two states cannot be told apart, as with one group.
///
/// The index is (σ₀² − σ²) / (σ₀² − σᵣ²), where σ² is the variance of a group's share over the cells, each weighted by
/// its count. For groups that lie apart, σ₀² is p (1 − p). For N particles that are dealt at random to K cells, σᵣ² is
/// σ₀² (K − 1) / (N − 1). With more than two groups, each variance is summed over them.
fn lacey_index(groups: &[&[u64]]) -> Option<f64> {
    let cells = groups.first()?.len();
    let totals: Vec<f64> = (0..cells).map(|cell| groups.iter().map(|counts| counts[cell] as f64).sum()).collect();
    let all: f64 = totals.iter().sum();
    let occupied = totals.iter().filter(|&&total| total > 0.0).count() as f64;
    let (mut apart, mut found) = (0.0, 0.0);
    for counts in groups {
        let share = counts.iter().sum::<u64>() as f64 / all;
        apart += share * (1.0 - share);
        for (&count, &total) in counts.iter().zip(&totals).filter(|(_, total)| **total > 0.0) {
            let excess = count as f64 / total - share;
            found += total / all * excess * excess;
        }
    }
    let random = apart * (occupied - 1.0) / (all - 1.0);
    (occupied > 1.0 && apart > random).then(|| (apart - found) / (apart - random))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lacey_s_index_is_0_apart_and_1_on_average_over_every_way_to_deal() {
        assert_eq!(lacey_index(&[&[3, 0, 0, 2], &[0, 4, 0, 0]]), Some(0.0));
        assert_eq!(lacey_index(&[&[3, 4], &[0, 0]]), None);
        // Each number below 2^9 with four bits set deals four of nine particles to cells of 2, 3 and 4.
        let index_of = |deal: u32| {
            let counts =
                |bits: u32| [0b11, 0b11100, 0b1_1110_0000].map(|cell: u32| u64::from((bits & cell).count_ones()));
            lacey_index(&[&counts(deal), &counts(!deal)]).unwrap()
        };
        let indices: Vec<f64> = (0..512u32).filter(|deal| deal.count_ones() == 4).map(index_of).collect();
        assert!((indices.iter().sum::<f64>() / indices.len() as f64 - 1.0).abs() < 1e-12);
    }
}
