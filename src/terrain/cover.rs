//! What the ground is like, apart from its heights. Places here are in m from the heightmap's south-west sample.

use std::collections::BTreeSet;

use glam::{DVec2, USizeVec2};

use super::bumps::Bumps;
use crate::material::MaterialId;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cover {
    /// None if all the ground is of one material.
    pub types: Option<GroundTypes>,
    /// None if all of it is smooth.
    pub bumps: Option<Bumps>,
}

/// A grid of materials over the whole terrain. Its outermost cells stand for everything beyond them too.
#[derive(Debug, Clone, PartialEq)]
pub struct GroundTypes {
    /// The south-west corner of the first cell.
    pub corner: DVec2,
    pub cell: DVec2,
    /// The columns and the rows. A profile has one row.
    pub counts: USizeVec2,
    /// Row by row from the south, each from the west.
    pub cells: Vec<MaterialId>,
    /// The materials that occur in `cells`.
    pub materials: BTreeSet<MaterialId>,
}

impl GroundTypes {
    pub fn material_at(&self, place: DVec2) -> MaterialId {
        let cell = ((place - self.corner) / self.cell).as_usizevec2().min(self.counts - 1);
        self.cells[cell.y * self.counts.x + cell.x]
    }
}
