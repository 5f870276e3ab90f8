//! The `particles` section: groups, and where their particles start.

mod ball;
mod emitter;
mod fill;
mod given;
mod grid;
mod region;
mod relax;
mod room;
mod sizes;
mod solids;
mod spec;
#[cfg(test)]
mod tests;
mod wrap;

use glam::DVec3;

pub use emitter::Emitter;
pub use solids::Surroundings;
pub use spec::GroupSpec;

use super::context::Context;
use super::fault::{Checked, Fault, Within};
use super::values::{Color, Dimensions};
use crate::material::MaterialId;
use crate::random::Random;
use spec::Source;

/// The most particles that a scene may hold.
pub const MAX_PARTICLES: u64 = 8_000_000;

const MAX_GROUPS: usize = 255;

#[derive(Debug, Clone, PartialEq)]
pub struct Group {
    pub name: String,
    pub material: MaterialId,
    pub paint: Option<Color>,
    pub fixed: bool,
    /// The particles that are there at step 0. Ids count up through these, group by group.
    pub placed: Vec<Seed>,
    pub emitter: Option<Emitter>,
    /// The smallest and the largest radius that the group can hold.
    pub radius_range: (f64, f64),
}

/// A particle as it enters the simulation.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Seed {
    pub position: DVec3,
    pub radius: f64,
    pub velocity: DVec3,
    pub spin: DVec3,
}

/// How the particles of a group move at first.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Launch {
    velocity: DVec3,
    spin: DVec3,
    /// The standard deviation of each component of the velocity.
    spread: f64,
    dimensions: Dimensions,
}

impl Launch {
    fn seed(&self, position: DVec3, radius: f64) -> Seed {
        Seed { position, radius, velocity: self.velocity, spin: self.spin }
    }

    /// Adds the random part of the velocity.
    fn agitate(&self, seeds: &mut [Seed], random: &mut Random) {
        if self.spread == 0.0 {
            return;
        }
        for seed in seeds {
            for axis in 0..self.dimensions.count() {
                // Box and Muller's normal deviate.
                let length = (-2.0 * libm::log(1.0 - random.unit())).sqrt();
                seed.velocity[axis] += self.spread * length * libm::cos(std::f64::consts::TAU * random.unit());
            }
        }
    }
}

pub fn resolve(specs: &[GroupSpec], context: &Context, surroundings: Surroundings) -> Checked<Vec<Group>> {
    if specs.len() > MAX_GROUPS {
        return Err(Fault::new(format!("has {} groups, but the limit is {MAX_GROUPS}", specs.len())));
    }
    let (mut groups, mut launches, mut fills) = (Vec::<Group>::new(), Vec::new(), Vec::new());
    let mut allowance = MAX_PARTICLES;
    for (index, spec) in specs.iter().enumerate() {
        let (mut group, launch, source) = spec.resolve(context, surroundings, &mut allowance).within(index)?;
        if groups.iter().any(|earlier| earlier.name == group.name) {
            return Err(Fault::at("name", format!("\"{}\" is taken by an earlier group", group.name))).within(index);
        }
        match source {
            Source::Given(seeds) => group.placed = seeds,
            Source::Fill(fill) => fills.push((index, fill)),
            Source::Emit(emitter) => group.emitter = Some(emitter),
        }
        groups.push(group);
        launches.push(launch);
    }
    check_periods(&groups, context)?;
    fill::place(&fills, &mut groups, &launches, context)?;
    emitter::share_regions(&mut groups)?;
    for (group, launch) in groups.iter_mut().zip(&launches) {
        launch.agitate(&mut group.placed, &mut Random::new(context.seed, &format!("velocities of {}", group.name)));
    }
    Ok(groups)
}

/// Two particles must not be able to touch both directly and across a periodic side.
fn check_periods(groups: &[Group], context: &Context) -> Checked<()> {
    let Some(domain) = context.domain else { return Ok(()) };
    for (index, group) in groups.iter().enumerate() {
        let others = groups.iter().enumerate().filter(|&(other, _)| other != index || group.placed.len() != 1);
        let partner = others.map(|(_, other)| other.radius_range.1).fold(0.0, f64::max);
        let needed = 2.0 * (group.radius_range.1 + partner);
        if let Some(axis) = (0..3).find(|&axis| domain.is_periodic(axis) && domain.bounds.size()[axis] < needed) {
            let axis = ["x", "y", "z"][axis];
            let mend = format!("Make the domain at least {needed} m long in {axis}, or the particles smaller");
            return Err(Fault::at(index, format!("has particles too large for the periodic sides. {mend}")));
        }
    }
    Ok(())
}
