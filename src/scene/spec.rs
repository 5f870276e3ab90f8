//! The top level of a scene file, and the order in which its sections are resolved.

use std::path::Path;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bonds::{self, BondSpec};
use super::changes::{self, ChangeSpec};
use super::check::CheckSpec;
use super::context::Context;
use super::description::Scene;
use super::domain::DomainSpec;
use super::draft::Draft;
use super::expect::ExpectSpec;
use super::fault::{Checked, Fault, Within, between, positive};
use super::fields::{self, FieldSpec};
use super::idle_settings;
use super::joints::{self, JointSpec};
use super::materials::{self, ContactSpec, MaterialsSpec};
use super::measures::{self, MeasureSpec};
use super::objects::{self, ObjectSpec, ScatterSpec};
use super::off_terrain;
use super::particles::{self, GroupSpec};
use super::render::{ColorBy, RenderSpec};
use super::report::ReportSpec;
use super::rest::RestSpec;
use super::roster::Roster;
use super::substeps::SubstepsSpec;
use super::terrain::TerrainSpec;
use super::values::{Dimensions, Vector};

/// The longest run.
pub const MAX_STEPS: u64 = 1_000_000_000;

/// The range of a step's length, in s.
const MIN_DT: f64 = 1e-12;
const MAX_DT: f64 = 1e6;

const DEFAULT_DT: f64 = 0.005;
const DEFAULT_STEPS: u64 = 600;
const DEFAULT_GRAVITY: f64 = 9.81;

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
    /// The number of dimensions, 2 or 3. Default 3.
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
    /// The acceleration of gravity, in m/s². Default 9.81 downward.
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
    /// Hinges, sliders, ropes and the like between objects.
    #[serde(default)]
    joints: Vec<JointSpec>,
    /// Groups of particles.
    #[serde(default)]
    particles: Vec<GroupSpec>,
    /// Beams that join grains, and may break.
    #[serde(default)]
    bonds: Vec<BondSpec>,
    /// Force fields that act on particles.
    #[serde(default)]
    fields: Vec<FieldSpec>,
    /// Values that are set in the middle of the run, at a time or on a condition. There may be up to 1,000 changes.
    #[serde(default)]
    changes: Vec<ChangeSpec>,
    /// Loads, stress, wear, heaps, hazard maps and barriers. There may be up to 256 measures.
    #[serde(default)]
    measures: Vec<MeasureSpec>,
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
    /// Checks every section, and reads the files that they name. `draft` is the document that this was read from.
    pub fn resolve(&self, draft: &Draft) -> Checked<Scene> {
        let file = draft.file();
        let dimensions = self.dimensions()?;
        let dt = positive("dt", self.dt.unwrap_or(DEFAULT_DT))?;
        between("dt", dt, MIN_DT, MAX_DT)?;
        let steps = self.steps.unwrap_or(DEFAULT_STEPS);
        between("steps", steps as f64, 0.0, MAX_STEPS as f64)?;
        let gravity = self.gravity(dimensions).within("gravity")?;
        let domain = self.domain.as_ref().map(|domain| domain.resolve(dimensions)).transpose().within("domain")?;
        let (materials, contact) = materials::resolve(&self.materials, &self.contact)?;

        let mut context = Context {
            folder: file.parent().unwrap_or(Path::new("")),
            dimensions,
            seed: self.seed,
            dt,
            steps,
            domain: domain.as_ref(),
            materials: &materials,
            terrain: None,
            map: None,
            warnings: Default::default(),
        };
        let terrain = self.terrain.as_ref().map(|terrain| terrain.resolve(&context)).transpose().within("terrain")?;
        context.terrain = terrain.as_ref().map(|terrain| &*terrain.heightmap);
        context.map = terrain.as_ref().and_then(|terrain| terrain.map.as_ref());
        let (mut listed, scatters) = objects::resolve(&self.objects, &self.scatter, &context)?;
        let joints = joints::resolve(&self.joints, &mut listed, &scatters, &context).within("joints")?;
        let groups = particles::resolve(&self.particles, &context).within("particles")?;
        if !groups.is_empty() {
            joints::check_among_particles(&joints, &listed).within("joints")?;
        }
        let bonds = bonds::resolve(&self.bonds, &groups, &context).within("bonds")?;
        let fields = fields::resolve(&self.fields, &context).within("fields")?;

        // The remaining sections refer to objects, joints, groups, bonds and measures by name.
        let roster = Roster::new(&listed, &scatters, &joints, &groups);
        let measures = measures::resolve(&self.measures, &context, &listed, &roster).within("measures")?;
        let roster = Roster { measures: &measures, bonds: &bonds, ..roster };
        let changes = changes::resolve(&self.changes, &context, &roster).within("changes")?;
        let render = self.render.resolve(&context, &roster).within("render")?;
        let report = self.report.resolve().within("report")?;
        let stop_at_rest = self.stop_at_rest.map_or(Ok(None), RestSpec::resolve).within("stop_at_rest")?;
        let substeps = self.substeps.resolve().within("substeps")?;
        let expect = self.expect.resolve(&context, &roster).within("expect")?;
        let check = self.check.resolve(&context, &roster, &expect).within("check")?;

        let ground: Vec<_> = terrain.iter().flat_map(|terrain| terrain.materials()).collect();
        let used_materials = (listed.objects.iter().map(|object| object.material))
            .chain(scatters.iter().map(|scatter| scatter.material))
            .chain(groups.iter().map(|group| group.material))
            .chain(ground.iter().copied());
        let setting_warnings = idle_settings::warnings(draft, &materials, used_materials);
        if bonds.is_empty() && matches!(render.color_by, ColorBy::Fragment | ColorBy::Damage) {
            context.warn("`color_by` has no effect, since the scene has no `bonds`".to_owned());
        }
        let is_rough = ground.iter().any(|&id| materials[id].roughness.angle > 0.0);
        for group in groups.iter().filter(|group| is_rough && group.shape.is_some() && !group.fixed) {
            context.warn(format!("the ground's `roughness` has no effect on \"{}\", which has a `shape`", group.name));
        }
        let file_warnings = (context.warnings.into_inner().into_iter())
            .chain(terrain.iter().flat_map(|terrain| off_terrain::warnings(terrain, gravity, &listed, &groups)))
            .chain(self.materials.idle_roughness(&materials, &ground))
            .collect();
        Ok(Scene {
            name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            file: file.to_owned(),
            dimensions,
            dt,
            steps,
            substeps,
            seed: self.seed,
            gravity,
            domain,
            materials,
            contact,
            terrain,
            listed,
            scatters,
            joints,
            groups,
            bonds,
            fields,
            changes,
            measures,
            render,
            report,
            stop_at_rest,
            expect,
            check,
            file_warnings,
            setting_warnings,
            draft: draft.clone(),
        })
    }

    /// Copies every value that a change can set from this spec into a scene, from a time on. The spec and the scene
    /// must differ in no other values.
    pub fn amend(&self, scene: &mut Scene, time: f64) -> Checked<()> {
        scene.gravity = self.gravity(scene.dimensions).within("gravity")?;
        (scene.materials, _) = materials::resolve(&self.materials, &self.contact)?;
        for (index, (spec, group)) in self.particles.iter().zip(&mut scene.groups).enumerate() {
            spec.amend(group, &scene.materials, time).within(index).within("particles")?;
        }
        // The context borrows the scene, so the parts that change are taken out of it for a while.
        let mut listed = std::mem::take(&mut scene.listed);
        let mut joints = std::mem::take(&mut scene.joints);
        let context = scene.context();
        objects::amend(&self.objects, &mut listed, &context).within("objects")?;
        joints::amend(&self.joints, &mut joints, &mut listed).within("joints")?;
        let fields = fields::resolve(&self.fields, &context).within("fields")?;
        scene.listed = listed;
        scene.joints = joints;
        scene.fields = fields;
        Ok(())
    }

    fn dimensions(&self) -> Checked<Dimensions> {
        match self.dimensions {
            Some(2) => Ok(Dimensions::Two),
            Some(3) | None => Ok(Dimensions::Three),
            Some(other) => Err(Fault::at("dimensions", format!("is {other}, but must be 2 or 3"))),
        }
    }

    fn gravity(&self, dimensions: Dimensions) -> Checked<DVec3> {
        match &self.gravity {
            Some(gravity) => gravity.resolve(dimensions),
            None => Ok(-DEFAULT_GRAVITY * dimensions.up()),
        }
    }
}
