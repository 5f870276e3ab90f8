//! The top level of a scene file, and the order in which its sections are resolved.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check::CheckSpec;
use super::context::Context;
use super::domain::DomainSpec;
use super::expect::ExpectSpec;
use super::fault::{Checked, Fault, Within, between, positive};
use super::fields::{self, FieldSpec};
use super::materials::{self, ContactSpec, MaterialsSpec};
use super::objects::{self, ObjectSpec, ScatterSpec};
use super::particles::{self, GroupSpec};
use super::render::RenderSpec;
use super::report::ReportSpec;
use super::rest::RestSpec;
use super::stability::{self, SubstepsSpec};
use super::terrain::TerrainSpec;
use super::values::{Dimensions, Vector};
use super::{Scene, Stepping};

/// The longest run.
pub const MAX_STEPS: u64 = 1_000_000_000;

/// A Scree scene. Units are SI, angles are in degrees, and z is up (y in 2D).
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Scree scene")]
pub struct SceneSpec {
    /// The version of the scene format: 1.
    pub version: u32,
    /// Where an editor finds the output of `scree schema`. Scree ignores it.
    #[serde(rename = "$schema")]
    schema: Option<String>,
    /// What the scene is about, for its readers.
    description: Option<String>,
    /// 2 or 3. Default 3.
    dimensions: Option<u32>,
    /// The length of a step, in s. Default 0.005.
    dt: Option<f64>,
    /// How many steps to run, up to 1,000,000,000. Default 600.
    steps: Option<u64>,
    stop_at_rest: Option<RestSpec>,
    /// How many smaller steps particles take within a step. Default "auto".
    #[serde(default)]
    substeps: SubstepsSpec,
    /// Seeds everything random. Default 0.
    #[serde(default)]
    seed: u64,
    /// In m/s². Default 9.81 downward.
    gravity: Option<Vector>,
    domain: Option<DomainSpec>,
    #[serde(default)]
    materials: MaterialsSpec,
    #[serde(default)]
    contact: ContactSpec,
    terrain: Option<TerrainSpec>,
    /// Rigid objects and sensors.
    #[serde(default)]
    objects: Vec<ObjectSpec>,
    /// Objects that are placed at random.
    #[serde(default)]
    scatter: Vec<ScatterSpec>,
    /// Groups of particles.
    #[serde(default)]
    particles: Vec<GroupSpec>,
    /// Force fields that act on particles.
    #[serde(default)]
    fields: Vec<FieldSpec>,
    #[serde(default)]
    render: RenderSpec,
    #[serde(default)]
    report: ReportSpec,
    #[serde(default)]
    expect: ExpectSpec,
    #[serde(default)]
    check: CheckSpec,
}

impl SceneSpec {
    /// Checks the scene, reads the files that it names, and places everything.
    pub fn resolve(&self, file: &Path) -> Checked<Scene> {
        let dimensions = match self.dimensions {
            Some(2) => Dimensions::Two,
            Some(3) | None => Dimensions::Three,
            Some(other) => return Err(Fault::at("dimensions", format!("is {other}, but must be 2 or 3"))),
        };
        let dt = between("dt", positive("dt", self.dt.unwrap_or(0.005))?, 1e-12, 1e6)?;
        let steps = between("steps", self.steps.unwrap_or(600) as f64, 0.0, MAX_STEPS as f64)? as u64;
        let gravity = match &self.gravity {
            Some(gravity) => gravity.resolve(dimensions).within("gravity")?,
            None => -9.81 * dimensions.up(),
        };
        let domain = self.domain.as_ref().map(|domain| domain.resolve(dimensions)).transpose().within("domain")?;
        let (materials, contact) = materials::resolve(&self.materials, &self.contact)?;
        let mut context = Context {
            folder: file.parent().unwrap_or(Path::new("")),
            dimensions,
            seed: self.seed,
            dt,
            domain: domain.as_ref(),
            materials: &materials,
            terrain: None,
            meshes: Default::default(),
            warnings: Default::default(),
        };
        let terrain = self.terrain.as_ref().map(|terrain| terrain.resolve(&context)).transpose().within("terrain")?;
        context.terrain = terrain.as_ref().map(|terrain| &*terrain.heightmap);
        let (objects, bodies) = objects::resolve(&self.objects, &self.scatter, &context)?;
        let surroundings = particles::Surroundings { objects: &objects, bodies: &bodies, terrain: terrain.as_ref() };
        let groups = particles::resolve(&self.particles, &context, surroundings).within("particles")?;
        let fields = fields::resolve(&self.fields, &context).within("fields")?;
        let render = self.render.resolve(&context, &objects).within("render")?;
        let report = self.report.resolve().within("report")?;
        let warnings = context.warnings.into_inner().into_iter().collect();
        let mut scene = Scene {
            name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            file: file.to_owned(),
            document: Default::default(),
            dimensions,
            dt,
            steps,
            stepping: Stepping::default(),
            seed: self.seed,
            gravity,
            domain,
            materials,
            contact,
            terrain,
            objects,
            bodies,
            groups,
            fields,
            render,
            report,
            stop_at_rest: self.stop_at_rest.map_or(Ok(None), RestSpec::resolve).within("stop_at_rest")?,
            expect: Default::default(),
            check: Default::default(),
            warnings,
        };
        stability::choose_stepping(&self.substeps, &mut scene).within("substeps")?;
        scene.expect = self.expect.resolve(&scene).within("expect")?;
        scene.check = self.check.resolve(&scene).within("check")?;
        Ok(scene)
    }
}
