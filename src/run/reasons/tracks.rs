//! Finding out where objects were in a run that has ended.
//!
//! A path says where its objects are at any time. For a dynamic object a small scene is run again, and a large one
//! has only the samples to go by.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::track::{Course, Track};
use crate::geometry::Pose;
use crate::gpu::Gpu;
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::report::Report;
use crate::run::interrupt;
use crate::scene::{Motion, Window};
use crate::simulation::Simulation;
use crate::state::{EventKind, ObjectId};

/// A scene is run again only within these counts of bodies times steps, which keeps that to seconds.
const MAX_DYNAMIC_STEPS: u64 = 1_000_000;
const MAX_OBJECT_STEPS: u64 = 50_000_000;
/// Paths are sampled in every step, unless that would give more than this many poses in all.
const MAX_PATH_POSES: u64 = 4_000_000;

type Poses = BTreeMap<ObjectId, Vec<(f64, Pose)>>;

pub struct Tracks<'a> {
    /// An object that cannot be followed is missing.
    pub by_object: BTreeMap<ObjectId, Track<'a>>,
    /// The only times at which the recorded tracks are known, unless they are known in every step.
    pub sample_times: Option<Vec<f64>>,
}

impl<'a> Tracks<'a> {
    pub fn of(gpu: &Gpu, scene: &'a Arc<PreparedScene>, report: &Report, objects: BTreeSet<ObjectId>) -> Self {
        let motion_of = |object: ObjectId| &scene.bodies[scene.objects[object].body].motion;
        // A dynamic object jumps at a periodic side, and meets others across it. Its track would mislead.
        let wraps = scene.domain.as_ref().is_some_and(|domain| (0..3).any(|axis| domain.is_periodic(axis)));
        let is_followed = |object: &ObjectId| matches!(motion_of(*object), Motion::Dynamic { .. }) && !wraps;
        let dynamic: Vec<ObjectId> = objects.iter().copied().filter(is_followed).collect();
        let (mut recorded, sample_times) = match run_again(gpu, scene, report.end.step, &dynamic) {
            Some(poses) => (poses, None),
            None => {
                let (poses, times) = from_samples(scene, report, &dynamic);
                (poses, Some(times))
            }
        };

        let path_count = objects.iter().filter(|&&object| matches!(motion_of(object), Motion::Path(_))).count() as u64;
        let legs = report.end.step.min(MAX_PATH_POSES / path_count.max(1)).max(1);
        let path_times: Vec<f64> = (0..=legs).map(|leg| report.end.time * leg as f64 / legs as f64).collect();
        let pickups = report.events.iter().filter(|event| event.kind == EventKind::Collect);
        let collected: BTreeMap<&String, f64> = pickups.map(|event| (&event.a, event.time)).collect();
        let mut by_object = BTreeMap::new();
        for id in objects {
            let object = &scene.objects[id];
            let gone = collected.get(&object.name).copied().unwrap_or(report.end.time);
            let presence = Window {
                from: scene.time_at(object.lifetime.appears),
                until: scene.time_at(object.lifetime.vanishes).min(gone),
            };
            let reach = object.shape.bounding_radius();
            let track = match (motion_of(id), recorded.remove(&id)) {
                (Motion::Fixed, _) => Track::new(Course::Still(object.start), presence, reach, &path_times),
                (Motion::Path(path), _) => Track::new(Course::Path(path, object.local), presence, reach, &path_times),
                (Motion::Dynamic { .. }, Some(poses)) => {
                    let times: Vec<f64> = poses.iter().map(|&(time, _)| time).collect();
                    let presence = Window { from: times[0], until: times[times.len() - 1] };
                    Track::new(Course::Recorded(poses), presence, reach, &times)
                }
                (Motion::Dynamic { .. }, None) => continue,
            };
            by_object.insert(id, track);
        }
        Self { by_object, sample_times }
    }
}

/// The objects' poses after every step. None if the scene is too large for that, or if the run fails or is interrupted.
fn run_again(gpu: &Gpu, scene: &Arc<PreparedScene>, steps: u64, objects: &[ObjectId]) -> Option<Poses> {
    let mut poses = Poses::new();
    if objects.is_empty() {
        return Some(poses);
    }
    let dynamic_count = scene.bodies.iter().filter(|body| body.is_dynamic()).count().max(objects.len());
    let is_small = scene.groups.is_empty()
        && steps.saturating_mul(dynamic_count as u64) <= MAX_DYNAMIC_STEPS
        && steps.saturating_mul(scene.objects.len() as u64) <= MAX_OBJECT_STEPS;
    if !is_small {
        return None;
    }
    let mut simulation = Simulation::new(gpu, scene.clone()).ok()?;
    for step in 0..=steps {
        if interrupt::is_requested() {
            return None;
        }
        if step > 0 {
            simulation.advance(false).ok()?;
        }
        let states = simulation.state_of_objects().objects;
        for &object in objects.iter().filter(|&&object| states[object].present) {
            poses.entry(object).or_default().push((scene.time_at(step), states[object].pose));
        }
    }
    Some(poses)
}

/// The objects' poses in the samples and at the end, and the times of those.
fn from_samples(scene: &PlacedScene, report: &Report, objects: &[ObjectId]) -> (Poses, Vec<f64>) {
    let mut poses = Poses::new();
    let mut times = Vec::new();
    for sample in report.samples.iter().filter(|sample| sample.step < report.end.step).chain([report.end.clone()]) {
        times.push(sample.time);
        for &object in objects {
            let Some(figures) = sample.objects.get(&scene.objects[object].name) else { continue };
            let rotation = glam::DQuat::from_array(figures.quaternion);
            let pose = Pose { position: figures.position.to_vector(), rotation };
            poses.entry(object).or_default().push((sample.time, pose));
        }
    }
    (poses, times)
}
