//! How a joint sits on its two bodies. Lists of two have `b` first and `a` second, as the solver's rows do.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3};

use crate::objects::rigid::RigidState;
use crate::placement::PlacedScene;
use crate::scene::{Body, Dimensions, Joint, JointKind, Motion};
use crate::state::BodyId;

/// A joint counts as closed, or as at a limit, within this share of its size.
const CLOSED_SHARE: f64 = 1e-5;
/// One that is open by this share cannot be held.
const STRAINED_SHARE: f64 = 2e-3;

/// Nothing here depends on the joint's motor or its spring. Vectors are as they lie at step 0.
pub struct Mount {
    pub kind: JointKind,
    /// None for the world and for a fixed body, which both stand at the origin, unturned.
    pub bodies: [Option<BodyId>; 2],
    /// From each body's centre to its anchor.
    pub(super) levers: [DVec3; 2],
    /// The inverse of each body's rotation at step 0.
    pub(super) unturns: [DQuat; 2],
    pub(super) axis: DVec3,
    /// The freedoms that it takes away.
    pub(super) held: ArrayVec<Freedom, 6>,
    /// The distance between the anchors.
    pub(super) distance: f64,
    /// The size of its smaller dynamic body.
    pub size: f64,
    pub assembly: Assembly,
    /// The joint's speed after a unit impulse along its own freedom, if nothing else holds its bodies.
    pub mobility: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Assembly {
    /// How many bodies and how many joints it has.
    pub bodies: usize,
    pub joints: usize,
    pub mass: f64,
    /// Its greatest extent. An angle counts as that many times this length, so that all rows weigh alike.
    pub span: f64,
}

/// A degree of freedom, along or about a direction that turns with `b`.
#[derive(Debug, Clone, Copy)]
pub(super) enum Freedom {
    Shift(DVec3),
    Turn(DVec3),
}

impl Mount {
    /// Its `mobility` is still to be found.
    pub fn new(scene: &PlacedScene, joint: &Joint, assembly: Assembly) -> Self {
        let moves = |&body: &BodyId| scene.bodies[body].motion != Motion::Fixed;
        let bodies = [joint.b, Some(joint.a)].map(|object| Some(scene.objects[object?].body).filter(moves));
        let described = bodies.map(|body| body.map(|body| &scene.bodies[body]));
        let states = described.map(|body| body.map_or(RigidState::default(), first_pose));
        let dynamic = described.into_iter().flatten().filter(|body| body.is_dynamic());
        Self {
            kind: joint.kind,
            bodies,
            levers: [joint.anchor_b - states[0].center, joint.anchor - states[1].center],
            unturns: states.map(|state| state.rotation.conjugate()),
            axis: joint.axis,
            held: held_freedoms(joint, scene.dimensions),
            distance: joint.anchor_b.distance(joint.anchor + joint.shift),
            size: dynamic.map(|body| 2.0 * body.reach).fold(f64::INFINITY, f64::min),
            assembly,
            mobility: 0.0,
        }
    }

    /// The length that a unit of its position counts as.
    pub fn arm(&self) -> f64 {
        if self.kind.turns() { self.assembly.span } else { 1.0 }
    }

    /// An error that is too small to matter, in m.
    pub fn tolerance(&self) -> f64 {
        CLOSED_SHARE * self.size
    }

    /// Whether an error shows that it cannot be held.
    pub fn is_strained_by(&self, error: f64) -> bool {
        error > STRAINED_SHARE * self.size
    }
}

pub(super) fn first_pose(body: &Body) -> RigidState {
    RigidState { center: body.start.to_world(body.center), rotation: body.start.rotation, ..RigidState::default() }
}

/// Two directions across an axis, and then the axis. Each lies in the plane of a 2D scene or stands on it, if the axis
/// does.
pub(super) fn directions_about(axis: DVec3) -> [DVec3; 3] {
    let (first, second) = if axis.z == 0.0 { (DVec3::Z.cross(axis), DVec3::Z) } else { axis.any_orthonormal_pair() };
    [first, second, axis]
}

fn held_freedoms(joint: &Joint, dimensions: Dimensions) -> ArrayVec<Freedom, 6> {
    let directions = directions_about(joint.axis);
    let (shifts, turns) = match joint.kind {
        JointKind::Hinge => (3, 2),
        JointKind::Slider => (2, 3),
        JointKind::Ball => (3, 0),
        JointKind::Fixed => (3, 3),
        JointKind::Rope => (0, 0),
    };
    let shifts = directions.into_iter().take(shifts).map(Freedom::Shift);
    let turns = directions.into_iter().take(turns).map(Freedom::Turn);
    let exists = |freedom: &Freedom| match (dimensions, freedom) {
        (Dimensions::Three, _) => true,
        (Dimensions::Two, Freedom::Shift(direction)) => direction.z == 0.0,
        (Dimensions::Two, Freedom::Turn(direction)) => direction.z != 0.0,
    };
    shifts.chain(turns).filter(exists).collect()
}
