//! The keyframes of the objects and the cameras.
//!
//! Only the samples tell where a dynamic object was. Everything else is known at any step, and gets a key at each frame
//! too.

use std::collections::BTreeMap;
use std::io;

use glam::DVec3;

use super::animation::{Key, Timeline, Track};
use super::cameras::Viewpoint;
use super::file::check_size;
use crate::geometry::Pose;
use crate::placement::PlacedScene;
use crate::scene::{Motion, Object, Role};
use crate::state::{Event, EventKind, ObjectId, ObjectState, State};

pub struct Recording<'a> {
    scene: &'a PlacedScene,
    viewpoints: &'a dyn Fn(&State) -> Vec<Viewpoint>,
    /// The point that positions are measured from.
    origin: DVec3,
    /// The timeline of dynamic objects.
    pub samples: Timeline,
    /// The timeline of everything else.
    pub frames: Timeline,
    pub objects: Vec<Track>,
    /// Each with its first viewpoint.
    pub cameras: Vec<(Viewpoint, Track)>,
}

impl<'a> Recording<'a> {
    pub fn new(scene: &'a PlacedScene, viewpoints: &'a dyn Fn(&State) -> Vec<Viewpoint>, origin: DVec3) -> Self {
        let objects = scene.objects.iter().map(|object| Track::new(shifted(object.start, origin))).collect();
        Self {
            scene,
            viewpoints,
            origin,
            samples: Timeline::default(),
            frames: Timeline::default(),
            objects,
            cameras: Vec::new(),
        }
    }

    /// `samples` need hold only their steps, their times and their objects.
    pub fn record(&mut self, samples: impl Iterator<Item = State>, events: &[Event]) -> io::Result<()> {
        let collected = collection_steps(self.scene, events);
        let mut previous: Option<State> = None;
        for mut sample in samples {
            self.place_absent_objects(&mut sample, previous.as_ref());
            if let Some(previous) = &previous {
                let every = self.scene.render.every;
                for step in ((previous.step + 1).next_multiple_of(every)..sample.step).step_by(every as usize) {
                    self.add(&between(self.scene, [previous, &sample], step, &collected), false)?;
                }
            }
            self.add(&sample, true)?;
            previous = Some(sample);
        }
        Ok(())
    }

    /// A sample has no pose for an object that is not there, but a camera may still follow it.
    fn place_absent_objects(&self, sample: &mut State, previous: Option<&State>) {
        for (index, now) in sample.objects.iter_mut().enumerate().filter(|(_, now)| !now.present) {
            let object = &self.scene.objects[index];
            let last_seen = previous.map_or(object.start, |previous| previous.objects[index].pose);
            now.pose = prescribed_pose(self.scene, object, sample.time).unwrap_or(last_seen);
        }
    }

    fn add(&mut self, state: &State, is_sample: bool) -> io::Result<()> {
        let frame = self.frames.push(state.time);
        let sample = if is_sample { self.samples.push(state.time) } else { None };
        for ((track, now), object) in self.objects.iter_mut().zip(&state.objects).zip(&self.scene.objects) {
            let time_index = if self.scene.bodies[object.body].is_dynamic() { sample } else { frame };
            if let Some(time_index) = time_index {
                track.record(time_index, now.present.then(|| shifted(now.pose, self.origin)));
            }
        }
        let Some(frame) = frame else { return Ok(()) };
        for (index, viewpoint) in (self.viewpoints)(state).into_iter().enumerate() {
            let pose = shifted(viewpoint.pose, self.origin);
            if frame == 0 {
                self.cameras.push((viewpoint, Track::new(pose)));
            }
            self.cameras[index].1.record(frame, Some(pose));
        }
        check_size(size_of::<Key>() * (frame + self.objects.iter().map(Track::key_count).sum::<usize>()))
    }
}

fn shifted(pose: Pose, origin: DVec3) -> Pose {
    Pose { position: pose.position - origin, ..pose }
}

/// None for a dynamic object.
fn prescribed_pose(scene: &PlacedScene, object: &Object, time: f64) -> Option<Pose> {
    match &scene.bodies[object.body].motion {
        Motion::Fixed => Some(object.start),
        Motion::Path(path) => Some(path.pose_at(time) * object.local),
        Motion::Dynamic { .. } => None,
    }
}

/// For each object, the step in which it or one of its ancestors was collected, or `u64::MAX` if none was.
fn collection_steps(scene: &PlacedScene, events: &[Event]) -> Vec<u64> {
    let collections = events.iter().filter(|event| event.kind == EventKind::Collect);
    let latest: BTreeMap<&str, u64> =
        collections.flat_map(|event| [(event.a.as_str(), event.step), (event.b.as_str(), event.step)]).collect();
    let mut steps: Vec<u64> = Vec::new();
    for object in &scene.objects {
        let own = latest.get(object.name.as_str()).filter(|_| object.role == Role::Collectable);
        let of_parent = object.parent.map_or(u64::MAX, |parent| steps[parent]);
        steps.push(own.map_or(of_parent, |&step| step.min(of_parent)));
    }
    steps
}

/// The objects at a step between two samples. A dynamic one goes straight, as it does in the model, so that a camera
/// which follows it keeps it in view.
fn between(scene: &PlacedScene, [before, after]: [&State; 2], step: u64, collected: &[u64]) -> State {
    let time = scene.time_at(step);
    let share = (step - before.step) as f64 / (after.step - before.step) as f64;
    let state_of = |id: ObjectId| {
        let object = &scene.objects[id];
        let [from, to] = [before, after].map(|state| state.objects[id].pose);
        let straight = Pose { position: from.position.lerp(to.position, share), ..from };
        let pose = prescribed_pose(scene, object, time).unwrap_or(straight);
        let present = object.lifetime.covers(step) && (after.objects[id].present || step < collected[id]);
        ObjectState { present, pose, ..ObjectState::default() }
    };
    State { step, time, objects: ObjectId::all(scene.objects.len()).map(state_of).collect(), ..State::default() }
}
