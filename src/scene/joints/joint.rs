//! A checked joint.

use glam::DVec3;

use crate::scene::objects::ObjectList;
use crate::state::ObjectId;

/// Places and directions are in the world as it is at step 0. Positions are in radians for a hinge, and else in m.
#[derive(Debug, Clone, PartialEq)]
pub struct Joint {
    pub name: String,
    pub kind: JointKind,
    /// It is part of a dynamic body.
    pub a: ObjectId,
    /// None for the world.
    pub b: Option<ObjectId>,
    pub anchor: DVec3,
    /// It differs from `anchor` only for a rope, and across a periodic side.
    pub anchor_b: DVec3,
    /// The whole periods that bring `a` next to `b`, if a periodic side lies between them at the start.
    pub shift: DVec3,
    /// A unit vector. It is z for a joint that has none.
    pub axis: DVec3,
    /// The least and the greatest position, which may be infinite. A rope's length is its upper limit.
    pub limits: [f64; 2],
    pub spring: Option<Spring>,
    pub motor: Option<Motor>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JointKind {
    Hinge,
    Slider,
    /// Only in 3D. In 2D, a ball joint is a hinge.
    Ball,
    Fixed,
    /// Its position is how much farther apart its anchors are than at the start.
    Rope,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spring {
    pub stiffness: f64,
    pub damping: f64,
    pub rest: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Motor {
    pub speed: f64,
    pub max_force: f64,
}

impl JointKind {
    /// Whether its position is an angle.
    pub fn turns(self) -> bool {
        matches!(self, Self::Hinge | Self::Ball)
    }
}

impl Joint {
    /// Whether it holds while these objects are present.
    pub fn is_among(&self, present: &[bool]) -> bool {
        present[self.a] && self.b.is_none_or(|b| present[b])
    }

    /// Marks its dynamic bodies as joined, and raises their top speeds to what it can give them.
    pub(super) fn mark_bodies(&self, list: &mut ObjectList) {
        let ends = [Some(self.a), self.b].map(|object| Some(list.objects[object?].body));
        let carriers = ends.iter().flatten().map(|&body| &list.bodies[body]).filter(|body| !body.is_dynamic());
        let carried = carriers.map(|body| body.top_speed).sum::<f64>();
        for index in ends.into_iter().flatten() {
            let body = &mut list.bodies[index];
            if !body.is_dynamic() {
                continue;
            }
            let anchor = if Some(index) == ends[0] { self.anchor } else { self.anchor + self.shift };
            let reach = body.start.to_world(body.center).distance(anchor) + body.reach;
            let arm = if self.kind.turns() { reach } else { 1.0 };
            let driven = self.motor.map_or(0.0, |motor| arm * motor.speed.abs());
            // The spring's energy at the start, as a speed of the whole body.
            let sprung = self.spring.map_or(0.0, |spring| spring.rest.abs() * (spring.stiffness / body.mass).sqrt());
            body.top_speed = body.top_speed.max(carried + driven + sprung);
            body.is_joined = true;
        }
    }
}
