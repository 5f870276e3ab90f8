//! Noticing that a member has blown up.

use glam::DVec3;

use super::data::Island;
use crate::objects::rigid::RigidState;
use crate::state::BodyId;

/// A body has blown up once it is this far from the origin, in m.
const MAX_DISTANCE: f64 = 1e12;
/// It has also blown up once it is this fast, in m/s or in rad/s.
const MAX_SPEED: f64 = 1e8;

impl Island<'_> {
    /// The first body whose place or speed is out of all bounds.
    pub fn blown_up(&self) -> Option<BodyId> {
        self.members.iter().find(|member| !is_sane(&member.state.rigid)).map(|member| member.body)
    }
}

/// A NaN fails every comparison, so it counts as a blow-up too.
fn is_sane(rigid: &RigidState) -> bool {
    let is_below = |vector: DVec3, limit: f64| vector.length_squared() < limit * limit;
    is_below(rigid.center, MAX_DISTANCE)
        && is_below(rigid.velocity, MAX_SPEED)
        && is_below(rigid.spin, MAX_SPEED)
        && rigid.rotation.is_finite()
}
