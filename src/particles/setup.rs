//! All that the host works out from the scene before it turns to the device.

use std::sync::Arc;

use super::clumps::ClumpShapes;
use super::features::Features;
use super::interface::SOLID_INDEX_BITS;
use super::measures::{MeasurePlan, Population};
use super::met_objects::MetObjects;
use super::space::Space;
use super::tallies::Units;
use super::tuning::{Tuning, level_radii};
use crate::error::{Error, Result};
use crate::gpu::ShaderBuild;
use crate::placement::{Emitter, PlacedScene};
use crate::prepare::PreparedScene;
use crate::query::Images;
use crate::scene::{Group, Scene};
use crate::state::{GroupId, ParticleColumns};

pub const MAX_PARTICLES: usize = crate::scene::MAX_PARTICLES as usize;
pub const MAX_SUBSTEPS_PER_SUBMISSION: u32 = 128;
/// An f32 of this many radii has steps of a 2,000th of a radius.
const FAR_RADII: f64 = 4096.0;
const MAX_SOLIDS: usize = 1 << SOLID_INDEX_BITS;

pub struct Setup {
    pub scene: Arc<PreparedScene>,
    /// The scene after the changes so far. Any value that a change can set must be read from here.
    pub current: Arc<PlacedScene>,
    pub features: Features,
    pub space: Space,
    pub tuning: Tuning,
    pub units: Units,
    /// Beyond this, an f32 is too coarse for the smallest particles to come to rest.
    pub far_distance: f64,
    /// Each is ready for the highest rate that it has had or will have.
    pub emitters: Vec<Emitter>,
    pub met: MetObjects,
    pub clumps: ClumpShapes,
    pub measures: MeasurePlan,
    pub terrain_images: Option<Images>,
}

impl Setup {
    /// None if the scene can hold no particle.
    pub fn new(scene: &Arc<PreparedScene>, build: ShaderBuild) -> Result<Option<Self>> {
        let level_radii = level_radii(scene);
        let Some(&largest_radius) = level_radii.first() else { return Ok(None) };
        // A clump's spheres and a bond's grains find each other by positions that wrap, so tiles must suit whole grains.
        let clumps = scene.groups.iter().filter(|group| group.shape.is_some());
        let space = Space::new(scene, clumps.map(Group::reach).fold(largest_radius, f64::max))?;
        let met = MetObjects::new(scene);
        if met.solids.len() > MAX_SOLIDS {
            return Err(Error::Input(format!(
                "{}: objects: {} of them meet particles, and at most {MAX_SOLIDS} may. Use fewer",
                scene.file.display(),
                met.solids.len()
            )));
        }
        let (units, count) = (Units::new(scene, &level_radii), total_count(scene));
        let far_distance = FAR_RADII * level_radii[level_radii.len() - 1];
        let population = Population {
            scene,
            space: &space,
            met: &met,
            count,
            far_distance,
            max_submitted_substeps: MAX_SUBSTEPS_PER_SUBMISSION,
        };
        Ok(Some(Self {
            measures: MeasurePlan::new(&population)?,
            features: Features::in_run(scene, scene, build),
            clumps: ClumpShapes::new(scene),
            emitters: scene.particles.emitters.clone(),
            units,
            far_distance,
            tuning: Tuning::new(scene, level_radii, count, build),
            terrain_images: scene.terrain.as_ref().map(|terrain| Images::of_terrain(scene, &terrain.heightmap)),
            scene: scene.clone(),
            current: scene.placed.clone(),
            space,
            met,
        }))
    }

    pub fn change_to(&mut self, current: &Arc<PlacedScene>) {
        self.current = current.clone();
        self.emitters.iter_mut().for_each(|emitter| *emitter = emitter.in_changed(current));
    }

    /// The most candidates that any emitter offers in a step.
    pub fn max_offers(&self) -> usize {
        self.emitters.iter().map(Emitter::most_candidates).max().unwrap_or(0)
    }

    pub fn substeps(&self) -> u32 {
        self.scene.stepping.substeps
    }

    /// How many particles a group should have emitted after `steps` steps.
    pub fn due_from(&self, group: GroupId, steps: u64) -> u64 {
        self.current.groups[group].emitter().map_or(0, |emitter| emitter.due_by(self.scene.time_at(steps)))
    }

    /// The solids whose poses the device keeps for one substep more.
    pub fn past_pose_count(&self) -> usize {
        if self.features.switches.has_moving_sensors { self.met.solids.len() } else { 0 }
    }
}

/// The spheres that the emitters should add over the whole run.
pub fn emitted_count(scene: &PreparedScene) -> usize {
    let of_group = |group: &Group| scene.due_from(group).min(MAX_PARTICLES as u64) as usize * group.spheres_per_grain();
    scene.groups.iter().map(of_group).sum()
}

/// The spheres that are placed, and those that the emitters should add.
pub fn total_count(scene: &PreparedScene) -> usize {
    sphere_count(scene, &scene.particles.columns) + emitted_count(scene)
}

/// The particles that the device holds for these grains.
pub fn sphere_count(scene: &Scene, grains: &ParticleColumns) -> usize {
    grains.group.iter().map(|&group| scene.groups[group].spheres_per_grain()).sum()
}
