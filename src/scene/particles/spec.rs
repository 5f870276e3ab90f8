//! One group of particles as the file gives it.

use std::sync::Arc;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::allowance::Allowance;
use super::emitter::EmitSpec;
use super::given::{self, GivenParticles, GroupChoice, WantedColumns};
use super::group::{Amount, FillSettings, Group, Launch, Source};
use super::region::RegionSpec;
use super::releases::bring_into_scene;
use super::shape::ShapeSpec;
use super::sizes::{RadiusSpec, Sizes};
use crate::geometry::Clump;
use crate::material::Materials;
use crate::scene::context::Context;
use crate::scene::coordinates::{Coordinates, Frame};
use crate::scene::fault::{Checked, Fault, Within, between, not_negative, only_for, positive};
use crate::scene::path::Orientation;
use crate::scene::values::{Color, Turn, Vector};

/// A group of particles. It needs exactly one of `fill`, `positions`, `file` and `emit`. A scene holds at most 255
/// groups and 100,000,000 spheres.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupSpec {
    /// The group's name in reports. No two groups may share a name.
    name: String,
    /// A name from `materials`. Default "default".
    material: Option<String>,
    /// The radius in m, as a number, a [low, high] range or a list of weighted sizes. With `file`, it is used if the
    /// file has no radii. A `shape` is scaled to the volume of a sphere of this radius.
    radius: Option<RadiusSpec>,
    shape: Option<ShapeSpec>,
    /// For grains with a `shape` that come from `positions` or `file`: the rotation of each grain, in degrees about x,
    /// y and z. It replaces the rotations in a file. Fills and emitters turn their grains at random. Default 0.
    rotation: Option<Turn>,
    /// The number of particles that a `fill` places, or that `emit` adds in all. By default an emitter has no limit.
    count: Option<u64>,
    /// With `fill`, in place of `count`: the share of the region's free volume (area in 2D) that particles take.
    volume_fraction: Option<f64>,
    /// A region to place particles in, at random and without overlap unless they are `independent`.
    fill: Option<RegionSpec>,
    /// The centre of each particle, in m. A particle is put there even if it overlaps something.
    positions: Option<Vec<Vector>>,
    /// A CSV table of particles, such as `--export csv` writes, or a .scree checkpoint, relative to the scene file.
    file: Option<String>,
    /// With `file`: takes only the particles of this group of the file. Default: all of them.
    file_group: Option<GroupChoice>,
    /// With `positions` or `file`: counts each height from the terrain at that place. A particle that would cut the
    /// ground is put on it, and so is every particle of a table without z. Default false.
    #[serde(default)]
    above_ground: bool,
    /// With `positions` or `file`: the coordinates that their x and y are in. Default "scene".
    coordinates: Option<Coordinates>,
    /// With `positions` or `file`: how many `independent` particles start at each place. Default 1.
    repeat: Option<u32>,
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
    /// Lets the group's particles pass through each other, and start overlapping. They still meet other groups, objects
    /// and the ground. Default false.
    #[serde(default)]
    independent: bool,
    /// The particles' colour in frames.
    paint: Option<Color>,
}

impl GroupSpec {
    /// Gives a group's emitter the rate of this spec, from a time on.
    pub(in crate::scene) fn amend(&self, group: &mut Group, materials: &Materials, time: f64) -> Checked<()> {
        let density = materials[group.material].density;
        match (&self.emit, group.emitter_mut()) {
            (Some(spec), Some(emitter)) => spec.amend(emitter, density, time).within("emit"),
            (Some(_), None) => {
                Err(Fault::at("emit", "cannot be added during a run. Give the group an emitter from the start"))
            }
            (None, _) => Ok(()),
        }
    }

    /// The particles that the group is known to start with are taken from `allowance`.
    pub(super) fn resolve(&self, context: &Context, allowance: &mut Allowance) -> Checked<Group> {
        let launch = self.launch(context)?;
        self.check_keys(&launch)?;
        let material = context.material(self.material.as_deref())?;
        let shape = self.shape.as_ref().map(|shape| shape.resolve(context)).transpose().within("shape")?;
        let shape = shape.map(Arc::new);
        let sizes = self.sizes(shape.as_deref())?;
        let spheres = shape.as_ref().map_or(1, |clump| clump.spheres.len() as u64);
        let reach = shape.as_ref().map_or(1.0, |clump| clump.reach);
        let no_radius = || Fault::new("needs a `radius`, in m");
        let source = if let Some(region) = &self.fill {
            let sizes = sizes.ok_or_else(no_radius)?;
            let fill = self.fill(region, sizes, if self.independent { reach } else { 1.0 }, context)?;
            if let Amount::Count(count) = fill.amount {
                allowance.take(count.saturating_mul(spheres)).within("count")?;
            }
            Source::Fill(fill)
        } else if let Some(emit) = &self.emit {
            let sizes = sizes.ok_or_else(no_radius)?;
            let density = context.materials[material].density;
            Source::Emit(emit.resolve(sizes, reach, density, self.count, context).within("emit")?)
        } else {
            Source::Given(self.given(sizes, spheres, &launch, context, allowance)?)
        };
        let radius_range = match &source {
            Source::Given(given) => given.radius_range(),
            Source::Fill(fill) => fill.sizes.range(),
            Source::Emit(emitter) => emitter.sizes.range(),
        };
        let name = self.name.clone();
        let Self { paint, fixed, independent, .. } = *self;
        Ok(Group { name, material, paint, fixed, independent, shape, source, launch, radius_range })
    }

    /// The sizes of `radius`, or else the one size that the shape's own spheres have.
    fn sizes(&self, clump: Option<&Clump>) -> Checked<Option<Sizes>> {
        let shape_has_size = self.shape.as_ref().is_some_and(ShapeSpec::has_size);
        match (&self.radius, clump) {
            (Some(radius), _) => radius.resolve().map(Some),
            (None, Some(clump)) if shape_has_size => Sizes::of_one(clump.given_radius)
                .map(Some)
                .map_err(|fault| Fault::at("shape", format!("has a radius that {}. Give a `radius`", fault.message))),
            (None, _) => Ok(None),
        }
    }

    fn check_keys(&self, launch: &Launch) -> Checked<()> {
        const MOVING: &str = "particles that are not `fixed`. Remove it";
        const GIVEN: &str = "`positions` and `file`. Move it into the region";
        let fills = self.fill.is_some();
        let emits = self.emit.is_some();
        let reads = self.file.is_some();
        let lists = self.positions.is_some();
        if [fills, emits, reads, lists].into_iter().filter(|&given| given).count() != 1 {
            return Err(Fault::new("needs exactly one of `fill`, `positions`, `file` and `emit`"));
        }
        let moves = !self.fixed;
        only_for([
            ("count", self.count.is_some(), fills || emits, "`fill` and `emit`. Remove it"),
            ("volume_fraction", self.volume_fraction.is_some(), fills, "`fill`. Remove it"),
            ("file_group", self.file_group.is_some(), reads, "`file`. Remove it"),
            ("rotation", self.rotation.is_some(), self.shape.is_some(), "grains with a `shape`. Remove it"),
            ("rotation", self.rotation.is_some(), reads || lists, "`positions` and `file`. Others lie at random"),
            ("above_ground", self.above_ground, reads || lists, GIVEN),
            ("coordinates", self.coordinates.is_some(), reads || lists, GIVEN),
            ("repeat", self.repeat.is_some(), reads || lists, "`positions` and `file`. Use `count`"),
            (
                "repeat",
                self.repeat.is_some(),
                self.independent,
                "particles that may overlap. Add \"independent\": true",
            ),
            ("emit", emits, moves, MOVING),
            ("velocity", launch.velocity != DVec3::ZERO, moves, MOVING),
            ("velocity_spread", launch.spread != 0.0, moves, MOVING),
            ("spin", launch.spin != DVec3::ZERO, moves, MOVING),
        ])?;
        if self.name.is_empty() {
            return Err(Fault::at("name", "is empty. Give the group a name"));
        }
        Ok(())
    }

    fn launch(&self, context: &Context) -> Checked<Launch> {
        Ok(Launch {
            velocity: context.vector("velocity", self.velocity.as_ref())?,
            spin: context.turn("spin", self.spin)?,
            spread: not_negative("velocity_spread", self.velocity_spread.unwrap_or(0.0))?,
        })
    }

    /// The grains of `positions` or `file`. Each counts as `spheres` particles against the allowance.
    fn given(
        &self,
        sizes: Option<Sizes>,
        spheres: u64,
        launch: &Launch,
        context: &Context,
        allowance: &mut Allowance,
    ) -> Checked<GivenParticles> {
        let mut warnings = Vec::new();
        let key = if self.file.is_some() { "file" } else { "positions" };
        let mut particles = match &self.file {
            Some(file) => {
                let wanted = WantedColumns { heights: !self.above_ground, rotations: self.shape.is_some() };
                given::read(file, self.file_group.as_ref(), wanted, context, allowance, &mut warnings)?
            }
            None => given::list(self.positions.as_deref().unwrap_or_default(), context).within(key)?,
        };
        let frame = Frame::new(self.coordinates, context)?;
        bring_into_scene(&mut particles.position, &frame, self.above_ground, context).within(key)?;
        let repeat = positive("repeat", self.repeat.unwrap_or(1).into())? as usize;
        let count = (particles.len() as u64 * repeat as u64).saturating_mul(spheres);
        allowance.take(count).within(if repeat > 1 { "repeat" } else { key })?;
        if repeat > 1 {
            particles = particles.rows().flat_map(|particle| std::iter::repeat_n(particle, repeat)).collect();
        }
        if self.velocity.is_some() || self.fixed {
            particles.velocity.fill(launch.velocity);
        }
        if self.spin.is_some() || self.fixed {
            particles.spin.fill(launch.spin);
        }
        if let Some(orientation) = Orientation::resolve(self.rotation, None, context.dimensions)? {
            particles.rotation = vec![orientation.rotation(); particles.len()];
        } else if self.shape.is_none() {
            particles.rotation.clear();
        }
        let given = GivenParticles { key, particles, sizes, clears_ground: self.above_ground };
        match (given.count_without_radius(), &given.sizes) {
            (0, _) if self.radius.is_some() => {
                warnings.push("`radius` is not used, since the file gives every radius".to_owned());
            }
            (count @ 1.., None) => {
                return Err(Fault::new(format!("needs a `radius`, in m, for the {count} particles that have none")));
            }
            _ => {}
        }
        if let Some(domain) = context.domain {
            warnings.extend(given.check_against(domain, self.fixed).within(key)?);
        }
        for warning in warnings {
            context.warn(format!("particles \"{}\": {warning}", self.name));
        }
        Ok(given)
    }

    /// The region must hold a grain whose surface gets `reach` radii from its centre.
    fn fill(&self, region: &RegionSpec, sizes: Sizes, reach: f64, context: &Context) -> Checked<FillSettings> {
        let region = region.resolve(context, reach * sizes.largest()).within("fill")?;
        let amount = match (self.count, self.volume_fraction) {
            (Some(count), None) => Amount::Count(count),
            (None, Some(share)) => Amount::VolumeFraction(between("volume_fraction", share, 0.0, 1.0)?),
            _ => return Err(Fault::at("fill", "needs either `count` or `volume_fraction` beside it")),
        };
        Ok(FillSettings { region, sizes, amount })
    }
}
