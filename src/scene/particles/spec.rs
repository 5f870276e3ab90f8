//! One group of particles as the file gives it.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::emitter::{EmitSpec, Emitter};
use super::fill::Fill;
use super::given::GroupChoice;
use super::region::RegionSpec;
use super::room::Room;
use super::sizes::{RadiusSpec, Sizes};
use super::solids::{Solids, Surroundings};
use super::{Group, Launch, MAX_PARTICLES, Seed, given};
use crate::random::Random;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, between, not_negative, only_for};
use crate::scene::values::{Color, Turn, Vector};

/// A group of particles. It needs exactly one of `fill`, `positions`, `file` and `emit`. A scene holds at most 255
/// groups and 8,000,000 particles.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupSpec {
    /// Its name in reports. No two groups share one.
    name: String,
    /// One of `materials`. Default "default".
    material: Option<String>,
    /// In m: a number, a [low, high] range, or a list of weighted sizes. With `file`, it serves if the file has no radii.
    radius: Option<RadiusSpec>,
    /// With `fill`, how many to place. With `emit`, how many to emit in all; by default there is no end.
    count: Option<u64>,
    /// With `fill`, in place of `count`: the share of the region's free volume (area in 2D) that particles take.
    volume_fraction: Option<f64>,
    /// A region to place particles in, at random and without overlap.
    fill: Option<RegionSpec>,
    /// The centre of each particle, in m, taken as it is.
    positions: Option<Vec<Vector>>,
    /// A CSV table of particles, such as `--export csv` writes, or a .scree checkpoint, relative to the scene file.
    file: Option<String>,
    /// With `file`: takes only the particles of this group of the file. Default: all of them.
    file_group: Option<GroupChoice>,
    /// Adds particles during the run.
    emit: Option<EmitSpec>,
    /// The starting velocity, in m/s. It replaces the velocities in a file. Default 0.
    velocity: Option<Vector>,
    /// Adds a normal random number with this standard deviation to each component of each velocity, in m/s. Default 0.
    velocity_spread: Option<f64>,
    /// The starting spin, in rad/s. It replaces the spins in a file. Default 0.
    spin: Option<Turn>,
    /// Whether the particles are immovable. Default false.
    #[serde(default)]
    fixed: bool,
    /// Their colour in frames.
    paint: Option<Color>,
}

/// Where the particles of a group come from.
pub enum Source {
    Given(Vec<Seed>),
    Fill(Fill),
    Emit(Emitter),
}

impl GroupSpec {
    /// Returns the group still empty. Its particles come off `allowance`.
    pub(super) fn resolve(
        &self,
        context: &Context,
        surroundings: Surroundings,
        allowance: &mut u64,
    ) -> Checked<(Group, Launch, Source)> {
        let launch = self.launch(context)?;
        self.check_keys(&launch)?;
        let material = context.material(self.material.as_deref())?;
        let sizes = self.radius.as_ref().map(RadiusSpec::resolve).transpose()?;
        let (source, radius_range) = match (&self.fill, &self.emit, sizes) {
            (None, None, sizes) => {
                let key = if self.file.is_some() { "file" } else { "positions" };
                let mut warnings = Vec::new();
                let mut seeds = self.given(context, sizes.as_ref(), &launch, &mut warnings)?;
                take(allowance, seeds.len() as u64).within(key)?;
                warnings.extend(given::fit_to_domain(&mut seeds, context.domain, self.fixed).within(key)?);
                for warning in warnings {
                    context.warn(format!("particles \"{}\": {warning}", self.name));
                }
                let widen = |(low, high): (f64, f64), seed: &Seed| (low.min(seed.radius), high.max(seed.radius));
                let range = seeds.iter().fold((f64::INFINITY, 0.0), widen);
                (Source::Given(seeds), range)
            }
            (_, _, None) => return Err(Fault::new("needs a `radius`, in m")),
            (Some(region), _, Some(sizes)) => {
                let range = sizes.range();
                (Source::Fill(self.fill(region, sizes, context, surroundings, allowance)?), range)
            }
            (None, Some(emit), Some(sizes)) => {
                let (range, density) = (sizes.range(), context.materials.list[material].density);
                let emitter = emit.resolve(&self.name, sizes, density, launch, context, surroundings).within("emit")?;
                (Source::Emit(emitter.limited_to(self.count)), range)
            }
        };
        let (name, paint, fixed) = (self.name.clone(), self.paint, self.fixed);
        Ok((Group { name, material, paint, fixed, placed: Vec::new(), emitter: None, radius_range }, launch, source))
    }

    fn check_keys(&self, launch: &Launch) -> Checked<()> {
        let (fills, emits, reads) = (self.fill.is_some(), self.emit.is_some(), self.file.is_some());
        if [fills, emits, reads, self.positions.is_some()].into_iter().filter(|&given| given).count() != 1 {
            return Err(Fault::new("needs exactly one of `fill`, `positions`, `file` and `emit`"));
        }
        let (moving, free) = ("particles that are not `fixed`. Remove it", !self.fixed);
        only_for([
            ("count", self.count.is_some(), fills || emits, "`fill` and `emit`. Remove it"),
            ("volume_fraction", self.volume_fraction.is_some(), fills, "`fill`. Remove it"),
            ("file_group", self.file_group.is_some(), reads, "`file`. Remove it"),
            ("emit", emits, free, moving),
            ("velocity", launch.velocity != DVec3::ZERO, free, moving),
            ("velocity_spread", launch.spread != 0.0, free, moving),
            ("spin", launch.spin != DVec3::ZERO, free, moving),
        ])?;
        if self.name.is_empty() { Err(Fault::at("name", "is empty. Give the group a name")) } else { Ok(()) }
    }

    fn launch(&self, context: &Context) -> Checked<Launch> {
        Ok(Launch {
            velocity: context.vector("velocity", self.velocity.as_ref())?,
            spin: context.turn("spin", self.spin)?,
            spread: not_negative("velocity_spread", self.velocity_spread.unwrap_or(0.0))?,
            dimensions: context.dimensions,
        })
    }

    /// The particles of `positions` or `file`.
    fn given(
        &self,
        context: &Context,
        sizes: Option<&Sizes>,
        launch: &Launch,
        warnings: &mut Vec<String>,
    ) -> Checked<Vec<Seed>> {
        let mut seeds = match &self.file {
            Some(file) => given::read(file, self.file_group.as_ref(), context, warnings)?,
            None => given::list(self.positions.as_deref().unwrap_or_default(), context).within("positions")?,
        };
        let unsized_count = seeds.iter().filter(|seed| seed.radius == 0.0).count();
        if unsized_count == 0 && sizes.is_some() {
            warnings.push("`radius` is not used, since the file gives every radius".to_owned());
        }
        if unsized_count > 0 {
            let sizes = sizes.ok_or_else(|| {
                Fault::new(format!("needs a `radius`, in m, for the {unsized_count} particles that have none"))
            })?;
            let radii =
                sizes.shuffled(unsized_count, &mut Random::new(context.seed, &format!("radii of {}", self.name)));
            seeds
                .iter_mut()
                .filter(|seed| seed.radius == 0.0)
                .zip(radii)
                .for_each(|(seed, radius)| seed.radius = radius);
        }
        for seed in &mut seeds {
            if self.velocity.is_some() || self.fixed {
                seed.velocity = launch.velocity;
            }
            if self.spin.is_some() || self.fixed {
                seed.spin = launch.spin;
            }
        }
        Ok(seeds)
    }

    fn fill(
        &self,
        region: &RegionSpec,
        sizes: Sizes,
        context: &Context,
        surroundings: Surroundings,
        allowance: &mut u64,
    ) -> Checked<Fill> {
        let region = region.resolve(context.dimensions, context.terrain, sizes.range().1).within("fill")?;
        let solids = Solids::new(surroundings, region.bounds, |object, _| object.starts_present);
        let room = Room::new(region, solids, context).within("fill")?;
        let (key, count) = match (self.count, self.volume_fraction) {
            (Some(count), None) => ("count", count),
            (None, Some(share)) => {
                let volume = between("volume_fraction", share, 0.0, 1.0)? * room.free_volume(0.0);
                if share > 0.0 && volume < 0.5 * sizes.mean_volume(context.dimensions) {
                    return Err(Fault::at(
                        "fill",
                        "has so little room clear of solids that no particle would fit. Enlarge it",
                    ));
                }
                ("volume_fraction", (volume / sizes.mean_volume(context.dimensions)).round() as u64)
            }
            _ => return Err(Fault::at("fill", "needs either `count` or `volume_fraction` beside it")),
        };
        take(allowance, count).within(key)?;
        Ok(Fill { room, sizes, count: count as usize, key })
    }
}

fn take(allowance: &mut u64, count: u64) -> Checked<()> {
    *allowance = allowance.checked_sub(count).ok_or_else(|| {
        Fault::new(format!(
            "gives a count of {count} particles, which takes the scene past its limit of {MAX_PARTICLES}"
        ))
    })?;
    Ok(())
}
