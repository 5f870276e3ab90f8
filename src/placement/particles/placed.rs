//! The particles that a run starts with, and the order in which they get their places.

use std::ops::Range;

use glam::DVec3;

use super::bonds::make_bonds;
use super::capacity::Fill;
use super::emitter::{self, Emitter};
use super::fill::Thresholds;
use super::{draws, fill, given};
use crate::error::Result;
use crate::placement::objects::PlacedScene;
use crate::random::Random;
use crate::scene::{Allowance, Checked, Source, Within};
use crate::state::{Bond, GroupId, Particle, ParticleColumns};

/// The particles that are there at step 0, and the emitters that add more.
#[derive(Debug, Default)]
pub struct PlacedParticles {
    /// They lie group by group, and each one's id is its index.
    pub columns: ParticleColumns,
    /// For each group, the indices of its particles.
    ranges: Vec<Range<usize>>,
    /// In the order of their groups.
    pub emitters: Vec<Emitter>,
    /// Those that are made at the start.
    pub bonds: Vec<Bond>,
    pub warnings: Vec<String>,
}

impl PlacedParticles {
    /// Places every group among the scene's objects. It fails if a fill or an emitter has too little room.
    pub fn new(scene: &PlacedScene) -> Result<Self> {
        Self::with_thresholds(scene, Thresholds::STANDARD)
    }

    pub(super) fn with_thresholds(scene: &PlacedScene, thresholds: Thresholds) -> Result<Self> {
        let mut placed = place(scene, thresholds).within("particles").map_err(|fault| scene.explain(&fault))?;
        let warnings = make_bonds(scene, 0, &placed.columns, &mut placed.bonds)?;
        placed.warnings.extend(warnings);
        Ok(placed)
    }

    /// Refuses a change after which an emitter's region cannot hold its rate.
    pub fn check_rates_in(&self, changed: &PlacedScene) -> Checked<()> {
        let check = |emitter: &Emitter| emitter.in_changed(changed).check_rate().within("emit").within(emitter.group);
        self.emitters.iter().try_for_each(check).within("particles")
    }

    /// The indices of a group's particles in [`Self::columns`].
    pub fn range_of(&self, group: GroupId) -> Range<usize> {
        self.ranges[group.index()].clone()
    }

    /// How many particles a group starts with.
    pub fn count_of(&self, group: GroupId) -> usize {
        self.range_of(group).len()
    }

    pub fn rows_of(&self, group: GroupId) -> impl Iterator<Item = Particle> + Clone {
        self.range_of(group).map(|index| self.columns.row(index))
    }

    pub fn positions_of(&self, group: GroupId) -> &[DVec3] {
        &self.columns.position[self.range_of(group)]
    }

    pub fn emitter_of(&self, group: GroupId) -> Option<&Emitter> {
        self.emitters.iter().find(|emitter| emitter.group == group)
    }

    /// Adds the particles of the next group, and numbers them.
    fn push_group(&mut self, group: GroupId, particles: impl Iterator<Item = Particle>) {
        debug_assert_eq!(group.index(), self.ranges.len());
        let first = self.columns.len();
        let numbered = particles.zip(first as u32..).map(|(particle, id)| Particle { id, group, ..particle });
        self.columns.extend(numbered);
        self.ranges.push(first..self.columns.len());
    }
}

fn place(scene: &PlacedScene, thresholds: Thresholds) -> Checked<PlacedParticles> {
    // The room of every group is checked before the slow work on any of them.
    let (fills, emitters) = measure_rooms(scene)?;
    let warnings = fills.iter().filter_map(|fill| {
        let advice = fill.room.vessel_warning()?;
        Some(format!(
            "the fill of \"{}\" has placed its particles around an object. {advice}",
            scene.groups[fill.group].name
        ))
    });
    let mut placed = PlacedParticles { emitters, warnings: warnings.collect(), ..PlacedParticles::default() };
    let mut filled = fill::place(fills, scene, thresholds)?;
    for (id, group) in scene.groups_with_ids() {
        match &group.source {
            Source::Given(given) => placed.push_group(id, given::of_group(group, given, scene)),
            Source::Fill(_) => {
                let grains = filled.remove(&id).expect("every fill has been placed");
                placed.push_group(id, grains.rows().map(|grain| draws::launched(group.launch, grain)));
            }
            Source::Emit(_) => placed.push_group(id, std::iter::empty()),
        }
        let mut random = Random::new(scene.seed, &format!("velocities of {}", group.name));
        let range = placed.range_of(id);
        draws::spread_velocities(&mut placed.columns.velocity[range], group.launch, scene.dimensions, &mut random);
    }
    Ok(placed)
}

/// Works out what room the objects leave to each fill and each emitter.
fn measure_rooms(scene: &PlacedScene) -> Checked<(Vec<Fill<'_>>, Vec<Emitter>)> {
    let mut fills = Vec::new();
    let mut emitters = Vec::new();
    let mut allowance = Allowance::FULL;
    for (id, group) in scene.groups_with_ids() {
        match &group.source {
            Source::Given(given) => {
                let spheres = given.particles.len() * group.spheres_per_grain();
                allowance.take(spheres as u64).within(given.key).within(id)?;
            }
            Source::Fill(settings) => fills.push(Fill::new(id, settings, scene, &mut allowance).within(id)?),
            Source::Emit(settings) => emitters.push(Emitter::new(id, settings, scene).within("emit").within(id)?),
        }
    }
    emitter::share_regions(&mut emitters);
    for emitter in &emitters {
        emitter.check_rate().within("emit").within(emitter.group)?;
    }
    Ok((fills, emitters))
}
