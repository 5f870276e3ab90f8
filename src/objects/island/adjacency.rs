//! Finding a member's manifolds and joints.

use super::data::Island;

/// For each member, the manifolds with points that it is part of, and its joints.
pub struct Adjacency {
    /// For each member, where its part of `manifolds` starts.
    starts: Vec<usize>,
    manifolds: Vec<usize>,
    /// A slot and a joint for each end of each joint, sorted.
    joints: Vec<(usize, usize)>,
}

impl Adjacency {
    pub fn new(island: &Island) -> Self {
        let sides = || {
            let with_points = island.manifolds.iter().enumerate().filter(|(_, manifold)| !manifold.points.is_empty());
            let sides = with_points.flat_map(|(index, manifold)| manifold.slots.map(|slot| (slot, index)));
            sides.filter(|&(slot, _)| island.is_member(slot))
        };
        // This is a counting sort. Each count is kept two entries late, so the sums leave each start one entry late.
        // Filling a member's part then moves that entry on to where the next member starts.
        let mut starts = vec![0; island.members.len() + 2];
        sides().for_each(|(slot, _)| starts[slot + 2] += 1);
        (2..starts.len()).for_each(|slot| starts[slot] += starts[slot - 1]);
        let mut manifolds = vec![0; starts[starts.len() - 1]];
        for (slot, index) in sides() {
            manifolds[starts[slot + 1]] = index;
            starts[slot + 1] += 1;
        }
        let ends = island.joints.iter().enumerate().flat_map(|(index, joined)| joined.slots.map(|slot| (slot, index)));
        let mut joints: Vec<(usize, usize)> = ends.collect();
        joints.sort_unstable();
        Self { starts, manifolds, joints }
    }

    pub fn joints_of(&self, slot: usize) -> impl Iterator<Item = usize> {
        let from_first = &self.joints[self.joints.partition_point(|&(other, _)| other < slot)..];
        from_first.iter().take_while(move |&&(other, _)| other == slot).map(|&(_, joint)| joint)
    }

    pub fn manifolds_of(&self, slot: usize) -> &[usize] {
        &self.manifolds[self.starts[slot]..self.starts[slot + 1]]
    }
}
