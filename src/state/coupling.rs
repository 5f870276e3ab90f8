//! What the object solver and the particle solver tell each other in every step.

use glam::{DMat3, DQuat, DVec3};

use super::contacts::Party;
use super::ids::BodyId;
use crate::geometry::Pose;

/// How a rigid body stands at the start of the coming step, and how it will move if no particle pushes it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct BodyMotion {
    /// The body's own frame, in which its objects are placed.
    pub pose: Pose,
    /// The point that it turns about and that `velocity` belongs to: the centre of mass of a dynamic body.
    pub center: DVec3,
    /// For a body on a path, the constant velocity and spin that reach the path's pose at the end of the step.
    pub velocity: DVec3,
    pub spin: DVec3,
    /// From gravity and its own force, along the axes that are free.
    pub acceleration: DVec3,
    /// Per world axis; 0 along a locked or driven one, and for a body that is not dynamic.
    pub inverse_mass: DVec3,
    /// In world axes, with nothing about a locked or driven one.
    pub inverse_inertia: DMat3,
    /// Where a dynamic body rests on other solids.
    pub supports: Vec<Support>,
}

/// A point at which another solid keeps a body from moving against `normal`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Support {
    pub point: DVec3,
    /// Towards the supported body.
    pub normal: DVec3,
    /// The body of the other solid, unless that is the terrain or a wall.
    pub carrier: Option<BodyId>,
    /// Of the other solid at that point.
    pub velocity: DVec3,
    /// The velocity against the other solid at which the body does not slip. It is 0 unless a surface moves.
    pub slide: DVec3,
    /// How far the body may still move before it touches; 0 when it does.
    pub gap: f64,
    pub friction: f64,
}

/// The dynamic bodies that a single particle can throw about, and what is known of the particles.
#[derive(Debug, Clone, Default)]
pub struct LightBodies {
    pub bodies: Vec<BodyId>,
    /// The joined bodies that particles can push. The device moves them in linked sets too, whatever they weigh.
    pub joined: Vec<BodyId>,
    /// The highest speed that a particle is expected to have.
    pub particle_speed: f64,
    /// The largest.
    pub particle_radius: f64,
    pub substep: f64,
}

/// A light or a joined body, and the dynamic bodies that it is joined to or may be pushed against in a step. The device
/// moves their copies together.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LinkedSet {
    /// In order, each with its clearance: how far it can go before it may meet something that it has no link with.
    pub members: Vec<(BodyId, f64)>,
    pub links: Vec<Link>,
    /// All that hold any member, in order.
    pub joints: Vec<LinkedJoint>,
}

impl LinkedSet {
    /// One thread solves a set, so these bound the time of a substep, and keep within the turns that lavapipe allows.
    /// Each joint makes room for a further member, and takes up that of a link.
    pub const MAX_MEMBERS: usize = 16;
    pub const MAX_JOINTS: usize = 64;
    pub const MAX_LINKS: usize = 192;
    pub const MAX_LINKS_PER_MEMBER: usize = 32;
}

/// A support of a member of a linked set, with all else that it takes to follow the contact through a step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// The carrier's solid, and the member's.
    pub parties: [Party; 2],
    pub body: BodyId,
    pub support: Support,
    /// Whether the carrier is a member too, and takes the opposite impulse.
    pub is_mutual: bool,
    /// Beside the carrier's own body, even across a periodic side.
    pub carrier_point: DVec3,
    pub guard: Option<Guard>,
    /// A gap that is too small to see.
    pub slop: f64,
    pub restitution: f64,
    /// A slower approach gives no rebound.
    pub min_impact_speed: f64,
    /// The greatest torque against rolling, for each newton of load.
    pub rolling_arm: f64,
}

/// A joint of a linked set as a step begins.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LinkedJoint {
    /// Its place in the scene.
    pub index: usize,
    /// That of `a`, and that of `b` unless it never moves.
    pub body: BodyId,
    pub carrier: Option<BodyId>,
    /// Whether the carrier is a member too.
    pub is_mutual: bool,
    /// From each body's centre to the anchor of `a`.
    pub lever: DVec3,
    pub carrier_lever: DVec3,
    /// From the anchor of `b` to that of `a`.
    pub separation: DVec3,
    /// Unit vectors at right angles, which turn with `b`.
    pub axis: DVec3,
    pub across: DVec3,
    pub position: f64,
    /// The load on `a` in the last step.
    pub force: DVec3,
    pub couple: DVec3,
}

/// A second direction along which two solids are apart. Their link holds nothing until that gap has closed too, so a
/// body can pass a corner, or a flush joint in the floor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Guard {
    /// Towards the member.
    pub normal: DVec3,
    pub gap: f64,
}

/// What particles did to the dynamic bodies during one step.
#[derive(Debug, Clone, Default)]
pub struct Pushes {
    /// Those that they touched.
    pub bodies: Vec<Push>,
    /// The linked sets that hold any of those.
    pub sets: Vec<MovedSet>,
}

/// A linked set at the end of a step.
#[derive(Debug, Clone)]
pub struct MovedSet {
    pub copies: Vec<BodyCopy>,
    /// In the order of the set's.
    pub joints: Vec<JointCopy>,
    pub has_links: bool,
    /// Each link's first, in order of time.
    pub meetings: Vec<Meeting>,
}

/// Where the device has taken its copy of a body.
#[derive(Debug, Clone, Copy)]
pub struct BodyCopy {
    pub body: BodyId,
    pub center: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    /// The device keeps the inertia that the body had at the start of the step, and this spin goes with that.
    pub spin: DVec3,
    /// As in [`LinkedSet::members`].
    pub clearance: f64,
    /// The greatest acceleration that particles gave its points within the step, less the least.
    pub unsteadiness: f64,
}

/// What the device's copy of a joint has done in a step.
#[derive(Debug, Clone, Copy)]
pub struct JointCopy {
    /// Its place in the scene.
    pub index: usize,
    /// How far its position has changed.
    pub travel: f64,
    /// On `a`. The angular impulse is about the anchor.
    pub impulse: DVec3,
    pub angular_impulse: DVec3,
}

/// The moment at which a link first bore a load.
#[derive(Debug, Clone, Copy)]
pub struct Meeting {
    pub link: Link,
    /// From the start of the step.
    pub delay: f64,
    pub speed: f64,
}

/// What particles did to a dynamic body during one step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Push {
    pub body: BodyId,
    pub impulse: DVec3,
    /// About the centre of mass.
    pub angular_impulse: DVec3,
    /// Where the particles last saw its centre of mass. It is the better answer if no other solid got in the way.
    pub center: DVec3,
    pub rotation: DQuat,
}
