//! The checked scene.

use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3};

use super::bonds::BondKind;
use super::changes::Changes;
use super::check::CheckSettings;
use super::context::Context;
use super::domain::Domain;
use super::draft::{Draft, InputDigests};
use super::expect::Expectations;
use super::fault::Fault;
use super::fields::{Field, FieldKind};
use super::joints::Joint;
use super::measures::Measure;
use super::objects::{ObjectList, Scatter};
use super::particles::Group;
use super::render::RenderSettings;
use super::report::ReportSettings;
use super::rest::Rest;
use super::roster::Roster;
use super::substeps::Substeps;
use super::terrain::Terrain;
use super::values::Dimensions;
use crate::error::{Error, Result};
use crate::material::{ContactLaw, Materials, Surface};
use crate::state::{GroupId, ObjectId};

/// What a scene file asks for: checked, with its defaults filled in and the files that it names read.
#[derive(Debug, Clone)]
pub struct Scene {
    /// The file's stem.
    pub name: String,
    pub file: PathBuf,
    pub dimensions: Dimensions,
    pub dt: f64,
    pub steps: u64,
    pub substeps: Substeps,
    pub seed: u64,
    pub gravity: DVec3,
    pub domain: Option<Domain>,
    pub materials: Materials,
    pub contact: ContactLaw,
    pub terrain: Option<Terrain>,
    /// The objects whose places the file gives. The members of `scatters` are numbered after them.
    pub listed: ObjectList,
    pub scatters: Vec<Scatter>,
    pub joints: Vec<Joint>,
    pub groups: Vec<Group>,
    pub bonds: Vec<BondKind>,
    pub fields: Vec<Field>,
    pub changes: Changes,
    pub measures: Vec<Measure>,
    pub render: RenderSettings,
    pub report: ReportSettings,
    pub stop_at_rest: Option<Rest>,
    pub expect: Expectations,
    pub check: CheckSettings,
    /// Warnings about things in the file that are allowed but probably not meant.
    pub file_warnings: Vec<String>,
    /// A warning for each `--set` that changes nothing.
    pub setting_warnings: Vec<String>,
    /// The document that all of this was read from.
    pub(super) draft: Draft,
}

impl Scene {
    /// The same scene, run for another number of steps. Its expectations still speak of the length in its file.
    pub fn with_steps(self, steps: u64) -> Self {
        Self { steps, ..self }
    }

    /// The time at the end of a step.
    pub fn time_at(&self, step: u64) -> f64 {
        step as f64 * self.dt
    }

    pub fn groups_with_ids(&self) -> impl Iterator<Item = (GroupId, &Group)> + Clone {
        self.groups.iter().enumerate().map(|(index, group)| (GroupId::new(index), group))
    }

    /// How many particles a group is due to emit by the last step.
    pub fn due_from(&self, group: &Group) -> u64 {
        group.emitter().map_or(0, |emitter| emitter.due_by(self.time_at(self.steps)))
    }

    /// Whether any object has a surface velocity. A scattered object never has one.
    pub fn has_belts(&self) -> bool {
        self.listed.objects.iter().any(|object| object.surface_velocity != DVec3::ZERO)
    }

    /// The inverse mass of a grain of a group. It is 0 if the grain is fixed.
    pub fn inverse_mass_of(&self, group: GroupId, radius: f64) -> f64 {
        let group = &self.groups[group];
        if group.fixed { 0.0 } else { 1.0 / self.materials[group.material].particle_mass(radius) }
    }

    pub fn has_clumps(&self) -> bool {
        self.groups.iter().any(|group| group.shape.is_some())
    }

    /// Whether gravity, a field or an object's own force could stop a fall through empty space.
    pub fn can_lift(&self) -> bool {
        let up = self.dimensions.up();
        let lifts = |field: &Field| !matches!(field.kind, FieldKind::Wind { velocity, .. } if velocity.dot(up) <= 0.0);
        self.gravity.dot(up) >= 0.0
            || self.fields.iter().any(lifts)
            || self.listed.bodies.iter().any(|body| body.force.dot(up) > 0.0)
    }

    /// Whether no particle can meet another.
    pub fn has_lone_particles(&self) -> bool {
        matches!(&self.groups[..], [group] if group.independent)
    }

    /// Whether a measure follows the trajectories of single particles and objects.
    pub fn follows_rocks(&self) -> bool {
        self.measures.iter().any(Measure::follows_rocks)
    }

    /// The surfaces between each group's material and every material.
    pub fn particle_surfaces(&self) -> impl Iterator<Item = Surface> {
        let of_group = move |group: &Group| {
            let own = group.material;
            self.materials.ids().map(move |other| self.materials.surface(own, other))
        };
        self.groups.iter().flat_map(of_group)
    }

    /// The context for resolving a section again.
    pub(super) fn context(&self) -> Context<'_> {
        Context {
            folder: self.file.parent().unwrap_or(Path::new("")),
            dimensions: self.dimensions,
            seed: self.seed,
            dt: self.dt,
            steps: self.steps,
            domain: self.domain.as_ref(),
            materials: &self.materials,
            terrain: self.terrain.as_ref().map(|terrain| &*terrain.heightmap),
            map: self.terrain.as_ref().and_then(|terrain| terrain.map.as_ref()),
            warnings: Default::default(),
        }
    }

    /// The object with this name, or a message that suggests the nearest name.
    pub fn find_object(&self, name: &str) -> Result<ObjectId, String> {
        let roster = Roster::new(&self.listed, &self.scatters, &self.joints, &self.groups);
        roster.find_object(name).map_err(|fault| fault.message)
    }

    /// The error for a mistake that a later stage has found, with its file, line and key.
    pub fn explain(&self, fault: &Fault) -> Error {
        self.draft.explain(fault)
    }

    /// The same for a fault in what a program sets in the middle of a run.
    pub fn explain_set(&self, fault: &Fault) -> Error {
        self.draft.explain_set(fault)
    }

    /// Where a point lies in the coordinates of the terrain's map, if it has one.
    pub fn map_coordinates_of(&self, point: DVec3) -> Option<DVec2> {
        let map = self.terrain.as_ref()?.map.as_ref()?;
        // The y of a 2D scene is a height.
        let north = if self.dimensions == Dimensions::Two { 0.0 } else { point.y };
        Some(map.to_map(DVec2::new(point.x, north)))
    }

    /// A hash of all that decides the state after each step.
    pub fn fingerprint(&self) -> Result<String> {
        self.draft.physics_digest()
    }

    /// A hash of each of the scene's files and sections alone.
    pub fn input_digests(&self) -> Result<InputDigests> {
        self.draft.input_digests()
    }

    /// The scene's own file, and every file that it names.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.draft.inputs()
    }
}
