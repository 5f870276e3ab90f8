//! Meetings and partings of objects.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::ids::ObjectId;
use super::measures::RockMotion;

/// What happened between two things.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventKind {
    /// Two solids came to touch.
    Begin,
    /// They parted.
    End,
    /// Something came into a sensor.
    Enter,
    /// It left.
    Exit,
    /// Something touched a collectable, which is now gone.
    Collect,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub step: u64,
    pub time: f64,
    pub kind: EventKind,
    /// The sensor if one of the two is, otherwise the first by name.
    pub a: String,
    pub b: String,
    pub point: DVec3,
    /// From `a` to `b`.
    pub normal: DVec3,
    pub depth: f64,
    /// The closing speed along the normal.
    pub speed: f64,
    /// The two, if both are objects. A resumed run does not know them for its earlier events.
    pub objects: Option<[ObjectId; 2]>,
    /// That of a dynamic object as it comes to a barrier.
    pub rock: Option<RockMotion>,
}
