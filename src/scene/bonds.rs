//! The `bonds` section: which grains are joined by beams, and how strong those are.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::unknown;
use super::context::Context;
use super::fault::{Checked, Fault, Within, between, not_negative, positive};
use super::particles::Group;
use super::values::AXIS_NAMES;
use super::window::step_reaching;
use crate::state::GroupId;

const MAX_KINDS: usize = 64;
/// The default `gap`, as a share of the smallest radius in the two groups.
const DEFAULT_GAP_RADII: f64 = 0.1;
/// A bond is for neighbours. A wider gap could hold a whole grain.
const MAX_GAP_RADII: f64 = 2.0;
/// The default damping is no more than this, since more would shorten the substep.
const MAX_DEFAULT_DAMPING: f64 = 0.1;
const MIN_THICKNESS: f64 = 0.01;
const MAX_THICKNESS: f64 = 2.0;
/// A period must be this many times as long as a bond, which leaves the bond room to stretch.
const MIN_PERIOD_BONDS: f64 = 3.0;

/// Joins neighbouring grains with elastic beams between their centres, in place of their contacts. A scene has at most
/// 64 entries, which make at most 10,000,000 bonds.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BondSpec {
    /// The name of these bonds in reports. No two entries may share a name.
    name: String,
    /// The names of two groups, or of one group twice.
    between: [String; 2],
    /// Two grains are joined if their surfaces are at most this far apart, in m. Default: a tenth of the smallest
    /// radius.
    gap: Option<f64>,
    /// When the bonds are made, in s. Default 0.
    at: Option<f64>,
    /// A beam's radius as a multiple of its smaller grain's radius, from 0.01 to 2. Default 1.
    radius: Option<f64>,
    /// The beams' Young's modulus, in Pa. Default: the lower modulus of the two groups' materials.
    youngs_modulus: Option<f64>,
    /// A bond breaks once stretching and bending together give it this tensile stress, in Pa. Default: never.
    tensile_strength: Option<f64>,
    /// A bond breaks once shearing and twisting together give it this shear stress, in Pa. Default: never.
    shear_strength: Option<f64>,
    /// The damping ratio of one bonded pair that is stretched, from 0 to 1, where 1 is critical damping. Default: the
    /// ratio that the grains' `restitution` gives, but at most 0.1.
    damping: Option<f64>,
}

/// One entry of `bonds`.
#[derive(Debug, Clone, PartialEq)]
pub struct BondKind {
    pub name: String,
    pub between: [GroupId; 2],
    pub gap: f64,
    /// The bonds are made at the end of this step.
    pub step: u64,
    /// A beam's radius over that of its smaller grain. The scene file calls it `radius`.
    pub thickness: f64,
    pub youngs_modulus: f64,
    pub shear_modulus: f64,
    /// Each strength is infinite if there is no limit.
    pub tensile_strength: f64,
    pub shear_strength: f64,
    pub damping_ratio: f64,
}

pub fn resolve(specs: &[BondSpec], groups: &[Group], context: &Context) -> Checked<Vec<BondKind>> {
    if specs.len() > MAX_KINDS {
        return Err(Fault::new(format!("has {} entries, but the limit is {MAX_KINDS}", specs.len())));
    }
    let mut kinds: Vec<BondKind> = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        if spec.name.is_empty() {
            return Err(Fault::at("name", "is empty. Give the bonds a name")).within(index);
        }
        if kinds.iter().any(|earlier| earlier.name == spec.name) {
            return Err(Fault::at("name", format!("\"{}\" is taken by an earlier entry", spec.name))).within(index);
        }
        kinds.push(spec.resolve(groups, context).within(index)?);
    }
    Ok(kinds)
}

impl BondSpec {
    fn resolve(&self, groups: &[Group], context: &Context) -> Checked<BondKind> {
        let between_ids = self.groups(groups).within("between")?;
        let [first, second] = between_ids.map(|id| &groups[id.index()]);
        let step = step_reaching(not_negative("at", self.at.unwrap_or(0.0))?, context.dt);
        if let Some(emitted) = [first, second].into_iter().find(|group| step == 0 && group.emitter().is_some()) {
            return Err(Fault::new(format!(
                "would be made at the start, when \"{}\" has not emitted a grain. Give them a time, with `at`",
                emitted.name
            )));
        }
        if step > context.steps {
            context.warn(format!("the bonds \"{}\" are never made, since the run ends before their `at`", self.name));
        }

        let [a, b] = [first, second].map(|group| &context.materials[group.material]);
        let youngs_modulus =
            positive("youngs_modulus", self.youngs_modulus.unwrap_or(a.youngs_modulus.min(b.youngs_modulus)))?;
        let contact_damping = context.materials.surface(first.material, second.material).damping_ratio().abs();
        let damping = self.damping.unwrap_or(contact_damping.min(MAX_DEFAULT_DAMPING));
        let strength = |key, given: Option<f64>| given.map_or(Ok(f64::INFINITY), |given| positive(key, given));
        Ok(BondKind {
            name: self.name.clone(),
            between: between_ids,
            gap: self.gap(first, second, context)?,
            step,
            thickness: between("radius", self.radius.unwrap_or(1.0), MIN_THICKNESS, MAX_THICKNESS).map_err(as_share)?,
            youngs_modulus,
            shear_modulus: youngs_modulus / (2.0 + a.poisson_ratio + b.poisson_ratio),
            tensile_strength: strength("tensile_strength", self.tensile_strength)?,
            shear_strength: strength("shear_strength", self.shear_strength)?,
            damping_ratio: between("damping", damping, 0.0, 1.0)?,
        })
    }

    fn groups(&self, groups: &[Group]) -> Checked<[GroupId; 2]> {
        let names = || groups.iter().map(|group| group.name.as_str());
        let find = |place: usize| {
            let name = &self.between[place];
            names()
                .position(|known| known == name)
                .ok_or_else(|| unknown("particle group", name, names()))
                .within(place)
        };
        let [first, second] = [find(0)?, find(1)?];
        if groups[first].fixed && groups[second].fixed {
            return Err(Fault::new("names only `fixed` grains, which no bond can strain. Name a group that moves"));
        }
        if first == second && groups[first].independent {
            return Err(Fault::new("names grains that pass through each other. Remove the group's `independent`"));
        }
        Ok([first, second].map(GroupId::new))
    }

    fn gap(&self, first: &Group, second: &Group, context: &Context) -> Checked<f64> {
        let smallest = first.radius_range.0.min(second.radius_range.0);
        let gap = not_negative("gap", self.gap.unwrap_or(DEFAULT_GAP_RADII * smallest))?;
        let widest = MAX_GAP_RADII * first.radius_range.1.max(second.radius_range.1);
        if gap > widest {
            let limit = format!("the limit is the diameter of the largest grain, {widest} m");
            return Err(Fault::at("gap", format!("is {gap} m, but {limit}. Lower it")));
        }
        let needed = MIN_PERIOD_BONDS * (first.reach() + second.reach() + gap);
        for (axis, name) in AXIS_NAMES.into_iter().enumerate() {
            if context.domain.is_some_and(|domain| domain.is_periodic(axis) && domain.bounds.size()[axis] < needed) {
                return Err(Fault::new(format!(
                    "could be too long for the periodic sides. Make the domain at least {needed} m long in {name}"
                )));
            }
        }
        Ok(gap)
    }
}

/// Adds to a fault that this `radius` is a share, since everywhere else in a scene a `radius` is a length.
fn as_share(fault: Fault) -> Fault {
    Fault { message: format!("{}. It is a share of the smaller grain's radius", fault.message), ..fault }
}
