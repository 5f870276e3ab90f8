//! The fastest vibration of bonded grains.
//!
//! Give each bond an equal share of the mass of each of its grains. The whole then vibrates no faster than the fastest of
//! those pairs would alone.

use std::f64::consts::TAU;

use super::spring::Mode;
use crate::geometry::SPHERE_INERTIA;
use crate::scene::{BondKind, Dimensions, Scene};
use crate::state::{BeamSprings, Bond, Fate, GroupId, ParticleColumns};

/// The substeps in one period of a lone pair's stretching, which resolve the peak of a stress to about 1%.
const SUBSTEPS_PER_PERIOD: f64 = 20.0;

/// The longest substeps that some bonds allow.
#[derive(Debug, Clone, Copy)]
pub struct BondLimits {
    pub resolving: f64,
    /// Up to here they are sure to be stable.
    pub safe: f64,
    /// Beyond this they are sure not to be.
    pub unstable: f64,
}

/// A grain at one end of a bond.
#[derive(Clone, Copy)]
struct End {
    group: GroupId,
    radius: f64,
    /// How many bonds share it.
    bonds: f64,
}

impl BondLimits {
    const NONE: Self = Self { resolving: f64::INFINITY, safe: f64::INFINITY, unstable: f64::INFINITY };

    /// For each of the scene's kinds, those of its intact bonds among these particles.
    pub fn of_made(scene: &Scene, bonds: &[Bond], particles: &ParticleColumns) -> Vec<Self> {
        let intact = || bonds.iter().filter(|bond| bond.fate == Fate::Intact);
        let index_of = |id: u32| particles.index_of(id).expect("the grains of an intact bond are present");
        let mut counts = vec![0u32; if bonds.is_empty() { 0 } else { particles.len() }];
        intact().flat_map(|bond| bond.ends).for_each(|id| counts[index_of(id)] += 1);
        let end = |index: usize| End {
            group: particles.group[index],
            radius: particles.radius[index],
            bonds: counts[index].into(),
        };
        let mut limits = vec![Self::NONE; scene.bonds.len()];
        for bond in intact() {
            limits[bond.kind] = limits[bond.kind].and(Self::of_one(scene, bond, bond.ends.map(index_of).map(end)));
        }
        limits
    }

    /// For bonds that are made later, as if they joined the smallest grains in the densest packing. Each grain has at
    /// most so many others to be joined to.
    pub fn foreseen(scene: &Scene, index: usize, others: u64) -> Self {
        let BondKind { between, gap, thickness, youngs_modulus, shear_modulus, damping_ratio, .. } = scene.bonds[index];
        let groups = between.map(|id| &scene.groups[id]);
        let radius = groups[0].radius_range.0.min(groups[1].radius_range.0);
        let spread = 1.0 + 0.5 * gap / radius;
        let neighbours = match scene.dimensions {
            Dimensions::Two => 6.0 * spread * spread,
            Dimensions::Three => 12.0 * spread * spread * spread,
        };
        let ends = between.map(|group| End {
            group,
            radius: scene.groups[group].radius_range.0,
            bonds: neighbours.min(others.max(1) as f64),
        });
        // The centres of two clumps get about as near as their largest spheres let them.
        let thinnest =
            |end: End| end.radius * scene.groups[end.group].shape.as_ref().map_or(1.0, |it| it.radius_range().1);
        let mut bond = Bond {
            kind: index,
            ends: [0; 2],
            frames: Default::default(),
            length: ends.map(thinnest).iter().sum(),
            radius: thickness * radius,
            shear_modulus,
            damping_time: 0.0,
            fate: Fate::Intact,
        };
        bond.damp(youngs_modulus, ends.map(|end| scene.inverse_mass_of(end.group, end.radius)), damping_ratio);
        // Such bonds may never be made, so no count of substeps is refused for them.
        Self { unstable: f64::INFINITY, ..Self::of_one(scene, &bond, ends) }
    }

    fn of_one(scene: &Scene, bond: &Bond, ends: [End; 2]) -> Self {
        let BeamSprings { stretching, bending, twisting } = bond.springs(scene.bonds[bond.kind].youngs_modulus);
        let (mut alone, mut moving, mut turning) = (0.0, 0.0, 0.0);
        for End { group, radius, bonds } in ends {
            let inverse_mass = scene.inverse_mass_of(group, radius);
            let moment = scene.groups[group].shape.as_ref().map_or(1.0, |clump| clump.moments.x);
            alone += inverse_mass;
            moving += bonds * inverse_mass;
            turning += bonds * inverse_mass / (SPHERE_INERTIA * moment * radius * radius);
        }
        // Shearing and bending are coupled, and the sum of their squared frequencies bounds the higher.
        let flexing = bending * (12.0 * moving / (bond.length * bond.length) + 4.0 * turning);
        let fastest = flexing.max(stretching * moving).max(twisting * turning);
        let longest = |square: f64| Mode::new(square, bond.damping_time * square).longest_substep();
        Self {
            resolving: TAU / (stretching * alone).sqrt() / SUBSTEPS_PER_PERIOD,
            safe: longest(fastest),
            unstable: longest(stretching * alone),
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            resolving: self.resolving.min(other.resolving),
            safe: self.safe.min(other.safe),
            unstable: self.unstable.min(other.unstable),
        }
    }
}
