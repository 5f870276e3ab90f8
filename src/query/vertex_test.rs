//! The vertex test: whether a sample point of one object lies inside something else. It runs on the device, on the
//! shape and terrain code that particles use.

use std::collections::BTreeMap;
use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use glam::{DQuat, DVec3};

use crate::error::{Error, Result};
use crate::geometry::{MAX_SAMPLES, Pose};
use crate::gpu::{Binding, Commands, Gpu, Kernel, VulkanResult};
use crate::scene::{Dimensions, Domain, Object, Scene};
use crate::solids::{DeviceGround, DeviceShapes};
use crate::state::ObjectId;

crate::gpu::exact_shader!(shader, "spirv/objects-vertex_test.spv", "vertex_test");

const GROUP_SIZE: usize = shader::WORKGROUP_SIZE as usize;

/// What every device takes in one dispatch. The samples of any one shape fit.
const MAX_JOBS: usize = 65_535;

/// One question: does a sample of the visitor lie inside the target?
#[derive(Debug, Clone, Copy)]
pub struct Probe {
    pub visitor: ObjectId,
    pub visitor_pose: Pose,
    pub target: Target,
    pub level: u32,
}

#[derive(Debug, Clone, Copy)]
pub enum Target {
    Object(ObjectId, Pose),
    Terrain,
    /// All that lies beyond its walls.
    Domain,
}

pub struct VertexTest {
    gpu: Gpu,
    /// Made at the first probe, so that a scene without the test pays nothing.
    loaded: Option<Loaded>,
}

struct Loaded {
    kernel: Kernel,
    bindings: Vec<Binding>,
    has_terrain: bool,
}

/// The work of one dispatch.
#[derive(Default)]
struct Batch {
    jobs: Vec<shader::Job>,
    samples: Vec<[f32; 4]>,
    /// Where the samples of an object at a level lie.
    placed: BTreeMap<(ObjectId, u32), Range<usize>>,
}

impl VertexTest {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), loaded: None }
    }

    /// One answer for each probe. Every call must be given the same scene and objects.
    pub fn run(&mut self, scene: &Scene, objects: &[Object], probes: &[Probe]) -> Result<Vec<bool>> {
        let mut hits = vec![false; probes.len()];
        let mut batch = Batch::default();
        for (index, probe) in probes.iter().enumerate() {
            for (target, pose) in Self::in_frames_of_target(scene, probe) {
                let samples = batch.samples_of(scene, objects, probe)?;
                if batch.jobs.len() + samples.len().div_ceil(GROUP_SIZE) > MAX_JOBS {
                    self.dispatch(scene, objects, &std::mem::take(&mut batch), &mut hits)?;
                }
                let samples = batch.samples_of(scene, objects, probe)?;
                batch.add_jobs(samples, target, pose, index);
            }
        }
        self.dispatch(scene, objects, &batch, &mut hits)?;
        Ok(hits)
    }

    /// Each part of the target as the shader names it, with the visitor's pose in that part's frame.
    fn in_frames_of_target(scene: &Scene, probe: &Probe) -> Vec<(i32, Pose)> {
        let visitor = probe.visitor_pose;
        let seen_from = |frame: Pose| Pose {
            position: frame.to_local(visitor.position),
            rotation: frame.rotation.conjugate() * visitor.rotation,
        };
        match probe.target {
            Target::Object(object, pose) => vec![(object.index() as i32, seen_from(pose))],
            Target::Terrain => Vec::from_iter(scene.terrain.as_ref().map(|terrain| {
                let position = DeviceGround::map_from_world(&terrain.heightmap, visitor.position);
                let upright = DQuat::from_rotation_x(if terrain.heightmap.is_profile() { FRAC_PI_2 } else { 0.0 });
                (shader::TERRAIN, Pose { position, rotation: upright * visitor.rotation })
            })),
            Target::Domain => (scene.domain.iter().flat_map(Domain::walls))
                .map(|(outward, position)| Pose { position, rotation: DQuat::from_rotation_arc(DVec3::NEG_Z, outward) })
                .map(|frame| (shader::WALL, seen_from(frame)))
                .collect(),
        }
    }

    fn dispatch(&mut self, scene: &Scene, objects: &[Object], batch: &Batch, hits: &mut [bool]) -> Result<()> {
        if batch.jobs.is_empty() {
            return Ok(());
        }
        let gpu = &self.gpu;
        // Sensors never ask about the terrain, which may be large.
        let needs_terrain = batch.jobs.iter().any(|job| job.target == shader::TERRAIN);
        let loaded = match &mut self.loaded {
            Some(loaded) if loaded.has_terrain || !needs_terrain => loaded,
            stale => stale.insert(Loaded::new(gpu, scene, objects, needs_terrain)?),
        };
        let jobs = gpu.buffer(batch.jobs.len())?;
        let samples = gpu.buffer(batch.samples.len())?;
        let verdicts = gpu.buffer::<u32>(hits.len())?;
        let own = [
            Binding::buffer(shader::JOBS_BINDING, &jobs),
            Binding::buffer(shader::SAMPLES_BINDING, &samples),
            Binding::buffer(shader::VERDICTS_BINDING, &verdicts),
        ];
        let pass = loaded.kernel.bind(gpu, &[&own[..], &loaded.bindings].concat())?;
        let mut commands = Commands::begin(gpu)?;
        commands.write(&jobs, &batch.jobs)?;
        commands.write(&samples, &batch.samples)?;
        commands.fill(&verdicts, 0)?;
        commands.dispatch(&pass, batch.jobs.len() as u32)?;
        let verdicts = commands.read(&verdicts)?;
        commands.finish()?;
        for (hit, verdict) in hits.iter_mut().zip(verdicts.read().failed_to("read a buffer")?.iter()) {
            if verdict & shader::verdict::CUT_SHORT != 0 {
                return Err(Error::Run(format!(
                    "{} ended the vertex test's search of a mesh early. Simplify the mesh, or choose another --device",
                    gpu.info.name
                )));
            }
            *hit |= verdict & shader::verdict::HIT != 0;
        }
        Ok(())
    }
}

impl Loaded {
    fn new(gpu: &Gpu, scene: &Scene, objects: &[Object], has_terrain: bool) -> Result<Self> {
        let shapes = objects.iter().map(|object| &object.shape);
        let shapes = DeviceShapes::new(gpu, shapes, scene.dimensions == Dimensions::Two, f64::INFINITY)?;
        let map = if has_terrain { scene.terrain.as_ref().map(|terrain| &*terrain.heightmap) } else { None };
        let bindings = [shapes.bindings, DeviceGround::new(gpu, map, None)?.bindings].concat();
        Ok(Self { kernel: Kernel::new(gpu, shader::SPIRV, &shapes.constants)?, bindings, has_terrain })
    }
}

impl Batch {
    fn samples_of(&mut self, scene: &Scene, objects: &[Object], probe: &Probe) -> Result<Range<usize>> {
        let object = &objects[probe.visitor];
        let level = probe.level;
        if let Some(range) = self.placed.get(&(probe.visitor, level)) {
            return Ok(range.clone());
        }
        let points = object.shape.surface_samples(level, scene.dimensions == Dimensions::Two).ok_or_else(|| {
            let file = scene.file.display();
            let name = &object.name;
            Error::Input(format!(
                "{file}: \"{name}\" has more than {MAX_SAMPLES} samples at level {level} of the vertex test. Use a lower level"
            ))
        })?;
        let range = self.samples.len()..self.samples.len() + points.len();
        self.samples.extend(points.iter().map(|point| point.as_vec3().extend(0.0).to_array()));
        self.placed.insert((probe.visitor, level), range.clone());
        Ok(range)
    }

    fn add_jobs(&mut self, samples: Range<usize>, target: i32, pose: Pose, verdict: usize) {
        let coarse = pose.position.as_vec3();
        self.jobs.extend(samples.clone().step_by(GROUP_SIZE).map(|first| shader::Job {
            rotation: pose.rotation.as_quat().to_array(),
            coarse_shift: coarse.extend(0.0).to_array(),
            fine_shift: (pose.position - coarse.as_dvec3()).as_vec3().extend(0.0).to_array(),
            first_sample: first as u32,
            sample_count: (samples.end - first).min(GROUP_SIZE) as u32,
            target,
            verdict: verdict as u32,
        }));
    }
}
