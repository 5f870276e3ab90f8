//! The pieces that intact bonds hold grains together in.

use crate::geometry::leader;
use crate::state::{Bond, BondTally, Fate};

/// Multiples of this spread over the range from 0 to 1, however many they are.
const GOLDEN_SHARE: f64 = 0.618_033_988_749_895;

#[derive(Debug, Default)]
pub struct Fragments {
    /// For each id, the lowest id in its fragment.
    lowest: Vec<usize>,
    /// For each id, whether that grain has had a bond and is still there.
    present: Vec<bool>,
    /// One for each of the scene's kinds of bond.
    pub tallies: Vec<BondTally>,
}

impl Fragments {
    pub fn new(bonds: &[Bond], kinds: usize, present: Vec<bool>) -> Self {
        let mut lowest: Vec<usize> = (0..present.len()).collect();
        for bond in bonds.iter().filter(|bond| bond.fate == Fate::Intact) {
            let [a, b] = bond.ends.map(|id| leader(&mut lowest, id as usize));
            lowest[a.max(b)] = a.min(b);
        }
        let mut sizes = vec![0; present.len()];
        for id in 0..present.len() {
            lowest[id] = lowest[lowest[id]];
            sizes[lowest[id]] += 1;
        }

        let mut tallies = vec![BondTally::default(); kinds];
        // For each fragment, a bit for each kind that has counted it.
        let mut counted = vec![0u64; present.len()];
        for bond in bonds {
            let tally = &mut tallies[bond.kind];
            tally.intact += u64::from(bond.fate == Fate::Intact);
            tally.broken += u64::from(matches!(bond.fate, Fate::Broken { .. }));
            for fragment in bond.ends.into_iter().filter(|&id| present[id as usize]).map(|id| lowest[id as usize]) {
                tally.fragments += u64::from(counted[fragment] >> bond.kind & 1 == 0);
                tally.largest_fragment = tally.largest_fragment.max(sizes[fragment]);
                counted[fragment] |= 1 << bond.kind;
            }
        }
        Self { lowest, present, tallies }
    }

    /// The lowest id in a grain's fragment.
    pub fn of(&self, id: u32) -> u32 {
        self.lowest.get(id as usize).map_or(id, |&lowest| lowest as u32)
    }

    /// For each id that has had a bond, a number from 0 to 1 that tells its fragment from others.
    pub fn shades(&self) -> impl Iterator<Item = Option<f64>> {
        let shade = |lowest: usize| (0.5 + GOLDEN_SHARE * lowest as f64).fract();
        self.lowest.iter().zip(&self.present).map(move |(&lowest, present)| present.then(|| shade(lowest)))
    }

    /// For each id that has had a bond, the share of its bonds that have broken.
    pub fn damage(&self, bonds: &[Bond]) -> impl Iterator<Item = Option<f64>> + use<> {
        let mut counts = vec![[0u32; 2]; self.present.len()];
        for bond in bonds {
            for id in bond.ends {
                let [broken, all] = &mut counts[id as usize];
                *broken += u32::from(matches!(bond.fate, Fate::Broken { .. }));
                *all += 1;
            }
        }
        counts.into_iter().map(|[broken, all]| (all > 0).then(|| f64::from(broken) / f64::from(all)))
    }
}
