//! The joints of the linked sets, as `joints.glsl` takes them and hands them back.

use glam::{DVec3, Vec3};

use super::bodies::{ObjectKinematics, floats};
use super::interface::{END_OF_LIST, JointCode, NO_COURSE};
use super::setup::Setup;
use super::structs::{Joint, JointProgress};
use super::waypoints::Courses;
use crate::scene::JointKind;
use crate::state::{BodyId, JointCopy, LinkedJoint};

/// Stands for any greater amount, so that the shader's products stay within an f32. Nothing real comes near it.
const BOUNDLESS: f64 = 1e14;

pub fn pack_joint(setup: &Setup, linked: &LinkedJoint, kinematics: &ObjectKinematics, courses: &Courses) -> Joint {
    let joint = &setup.current.joints[linked.index];
    let place_of = |body: BodyId| setup.met.place_of(body) as u32;
    let carrier = linked.carrier.map(|body| &kinematics.motions[body]);
    // What never moves has no centre of its own, and one near the anchor keeps the f32s precise.
    let carrier_lever = if carrier.is_some() { linked.carrier_lever } else { linked.separation };
    let (kind, limits) = match joint.kind {
        JointKind::Hinge => (JointCode::Hinge, joint.limits),
        JointKind::Slider => (JointCode::Slider, joint.limits),
        JointKind::Ball => (JointCode::Ball, joint.limits),
        JointKind::Fixed => (JointCode::Hinge, [linked.position; 2]),
        JointKind::Rope => (JointCode::Rope, joint.limits),
    };
    let [stiffness, damping, stretch] = joint.spring.map_or([0.0; 3], |spring| {
        // Both shrink alike, which keeps the pace at which so stiff a spring creeps to its rest.
        let share = (BOUNDLESS / spring.stiffness.max(spring.damping)).min(1.0);
        [share * spring.stiffness, share * spring.damping, linked.position - spring.rest]
    });
    let [motor_speed, max_force] = joint.motor.map_or([0.0; 2], |motor| [motor.speed, motor.max_force]);
    let bounded = |value: f64| value.clamp(-BOUNDLESS, BOUNDLESS) as f32;
    Joint {
        bodies: [place_of(linked.body), linked.carrier.filter(|_| linked.is_mutual).map_or(END_OF_LIST, place_of)],
        kind: kind.code(),
        course: linked.carrier.and_then(|body| courses.of_body(body)).map_or(NO_COURSE, |(place, _)| place),
        ranks: [0; 2],
        unused: [0; 2],
        lever: floats(linked.lever),
        stiffness: bounded(stiffness),
        carrier_lever: floats(carrier_lever),
        damping: bounded(damping),
        axis: floats(if joint.kind == JointKind::Rope { carrier_lever - linked.separation } else { linked.axis }),
        stretch: bounded(stretch),
        across: floats(linked.across),
        motor_speed: bounded(motor_speed),
        velocity: floats(carrier.map_or(DVec3::ZERO, |motion| motion.velocity)),
        max_force: bounded(max_force),
        spin: floats(carrier.map_or(DVec3::ZERO, |motion| motion.spin)),
        inverse_reach: setup.scene.bodies[linked.body].reach.recip() as f32,
        force: floats(linked.force),
        least_travel: bounded(limits[0] - linked.position),
        couple: floats(linked.couple),
        most_travel: bounded(limits[1] - linked.position),
    }
}

pub fn joint_copy((linked, progress): (&LinkedJoint, &JointProgress)) -> JointCopy {
    JointCopy {
        index: linked.index,
        travel: progress.travel.into(),
        impulse: Vec3::from(progress.impulse).as_dvec3(),
        angular_impulse: Vec3::from(progress.angular_impulse).as_dvec3(),
    }
}
