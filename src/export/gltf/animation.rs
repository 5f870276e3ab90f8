//! The poses of a node at the times of a timeline, and the channels that play them.

use glam::Quat;
use serde_json::{Value, json};

use super::file::GlbFile;
use crate::geometry::Pose;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Key {
    translation: [f32; 3],
    rotation: [f32; 4],
    is_present: bool,
}

/// The keys of one node. It takes no memory while the node stands still.
#[derive(Debug, Clone)]
pub struct Track {
    /// One for each time of the timeline, up to the last change. The last key holds for all later times.
    keys: Vec<Key>,
}

/// The times that the keys of many tracks share.
#[derive(Default)]
pub struct Timeline {
    times: Vec<[f32; 1]>,
    /// The accessor of the times, which is made when the first channel needs it.
    accessor: Option<usize>,
}

/// Gathers the channels of the one animation that a model has.
#[derive(Default)]
pub struct Animation {
    samplers: Vec<Value>,
    channels: Vec<Value>,
}

impl Key {
    fn new(pose: Pose, is_present: bool) -> Self {
        Self {
            translation: pose.position.as_vec3().into(),
            rotation: pose.rotation.normalize().as_quat().into(),
            is_present,
        }
    }

    /// The format cannot hide a node, so one that is not there shrinks to nothing.
    fn scale(self) -> [f32; 3] {
        [f32::from(self.is_present); 3]
    }
}

impl Track {
    /// The node is hidden at `pose` until it is first present.
    pub fn new(pose: Pose) -> Self {
        Self { keys: vec![Key::new(pose, false)] }
    }

    pub fn key_count(&self) -> usize {
        self.keys.len()
    }

    /// Records the pose at the time with this index. None stands for a node that is absent then.
    pub fn record(&mut self, index: usize, pose: Option<Pose>) {
        let last = self.keys[self.keys.len() - 1];
        let mut key = pose.map_or(Key { is_present: false, ..last }, |pose| Key::new(pose, true));
        // Both signs stand for one rotation, but some players go the long way round if the sign changes.
        if Quat::from_array(key.rotation).dot(Quat::from_array(last.rotation)) < 0.0 {
            key.rotation = key.rotation.map(|part| -part);
        }
        if key != last {
            self.keys.resize(index, last);
            self.keys.push(key);
        }
    }

    /// The node, put where it starts.
    pub fn placed(&self, mut node: Value) -> Value {
        let first = self.keys[0];
        node["translation"] = json!(first.translation);
        node["rotation"] = json!(first.rotation);
        node["scale"] = json!(first.scale());
        node
    }

    /// One value for each of `count` times, unless they are all the same.
    fn changing<const N: usize>(&self, count: usize, value_of: fn(Key) -> [f32; N]) -> Option<Vec<[f32; N]>> {
        let mut values: Vec<[f32; N]> = self.keys.iter().copied().map(value_of).collect();
        let last = values[values.len() - 1];
        values.iter().any(|&value| value != last).then(|| {
            values.resize(count, last);
            values
        })
    }
}

impl Timeline {
    /// Adds a time and returns its index. Late in a very long run, a time may equal the last as an f32, and is dropped.
    pub fn push(&mut self, time: f64) -> Option<usize> {
        let time = time as f32;
        self.times.last().is_none_or(|&[last]| last < time).then(|| {
            self.times.push([time]);
            self.times.len() - 1
        })
    }
}

impl Animation {
    pub fn add(&mut self, file: &mut GlbFile, node: usize, track: &Track, timeline: &mut Timeline) {
        let count = timeline.times.len();
        let outputs = [
            ("translation", "LINEAR", track.changing(count, |key| key.translation).map(|keys| file.add_keys(&keys))),
            ("rotation", "LINEAR", track.changing(count, |key| key.rotation).map(|keys| file.add_keys(&keys))),
            ("scale", "STEP", track.changing(count, Key::scale).map(|keys| file.add_keys(&keys))),
        ];
        for (path, interpolation, output) in outputs {
            let Some(output) = output else { continue };
            let input = *timeline.accessor.get_or_insert_with(|| file.add_keys(&timeline.times));
            self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
            self.samplers.push(json!({"input": input, "output": output, "interpolation": interpolation}));
        }
    }

    pub fn finish(self, file: &mut GlbFile, name: &str) {
        if !self.channels.is_empty() {
            file.add("animations", json!({"name": name, "samplers": self.samplers, "channels": self.channels}));
        }
    }
}
