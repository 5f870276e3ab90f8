//! The objects that particles meet, as `bodies.comp` takes them and hands them back.

use std::ops::Range;

use glam::{DQuat, DVec3, Vec3, Vec4};

use super::features::substep_length;
use super::interface::{MAX_SUPPORTS, NO_COURSE, RoleCode};
use super::met_objects::{MetBody, is_light};
use super::setup::Setup;
use super::solid_tree::{SolidBox, pack_tree};
use super::structs::{Body, Mount, Progress, Support};
use super::waypoints::{Course, Courses};
use crate::geometry::Pose;
use crate::scene::{Motion, Role};
use crate::solids::DeviceNode;
use crate::state::{self, BodyMotion, LinkedSet, ObjectId, ObjectState, Push};

/// A body's allowance is its expected travel times one of these. Only rounding takes a driven body any farther.
const DRIVEN_TRAVEL_MARGIN: f64 = 1.01;
const DYNAMIC_TRAVEL_MARGIN: f64 = 1.25;
/// Particles may also push a dynamic body by this share of the widest skin.
const PUSH_SKIN_SHARE: f64 = 0.5;
/// The response of a body that is not dynamic.
const NO_RESPONSE: f32 = -1.0;

/// The objects as a step begins.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ObjectKinematics {
    /// One for each of the scene's bodies.
    pub motions: Vec<BodyMotion>,
    /// One for each of the scene's objects.
    pub objects: Vec<ObjectState>,
    /// Their links take the place of their members' supports.
    pub sets: Vec<LinkedSet>,
}

/// [`ObjectKinematics`] for the device.
#[derive(Default)]
pub struct PackedObjects {
    pub bodies: Vec<Body>,
    pub mounts: Vec<Mount>,
    pub supports: Vec<Support>,
    pub tree: Vec<DeviceNode>,
}

impl PackedObjects {
    /// `slack` multiplies the distance that particles may push a dynamic body before the near list is out of date.
    pub fn new(setup: &Setup, kinematics: &ObjectKinematics, courses: &Courses, slack: f64) -> Self {
        let mut packed = Self::default();
        let mut present_solids = Vec::new();
        for met in &setup.met.bodies {
            let motion = &kinematics.motions[met.id];
            let first_support = packed.supports.len() as u32;
            let supports = motion.supports.iter().take(MAX_SUPPORTS as usize);
            packed.supports.extend(supports.map(|support| pack_support(support, motion, kinematics, courses)));
            let mut body = pack_body(setup, met, motion, slack, first_support..packed.supports.len() as u32);
            if let Some((place, course)) = courses.of_body(met.id) {
                body = on_course(body, place, course);
            }
            for solid in met.solids.clone() {
                let index = setup.met.solids[solid];
                let mount = pack_mount(setup, index, motion);
                packed.mounts.push(mount);
                if kinematics.objects[index].present {
                    let object = &setup.scene.objects[index];
                    present_solids.push(SolidBox {
                        solid: solid as u32,
                        bounds: setup.space.relative(object.shape.bounds(motion.pose * object.local)),
                        allowance: (body.allowance + mount.wake).into(),
                    });
                }
            }
            packed.bodies.push(body);
        }
        packed.tree = pack_tree(&present_solids);
        packed
    }
}

/// A solid that stops particles, as the device has it within a step.
pub struct MovedSolid {
    pub object: ObjectId,
    pub pose: Pose,
    /// The centre, the velocity and the spin are those of its body.
    pub center: DVec3,
    pub velocity: DVec3,
    pub spin: DVec3,
}

impl Progress {
    /// Where the body's centre is now, and its rotation.
    pub fn pose_from(&self, start: &BodyMotion) -> (DVec3, DQuat) {
        let turn = DQuat::from_vec4(Vec4::from(self.turn).as_dvec4());
        (start.center + Vec3::from(self.shift).as_dvec3(), (turn * start.pose.rotation).normalize())
    }
}

/// What the particles did to each body that they touched in a step.
pub fn pushes(setup: &Setup, kinematics: &ObjectKinematics, progress: &[Progress]) -> Vec<Push> {
    let push = |(met, progress): (&MetBody, &Progress)| {
        let (center, rotation) = progress.pose_from(&kinematics.motions[met.id]);
        Push {
            body: met.id,
            impulse: Vec3::from(progress.impulse).as_dvec3(),
            angular_impulse: Vec3::from(progress.angular_impulse).as_dvec3(),
            center,
            rotation,
        }
    };
    setup.met.bodies.iter().zip(progress).filter(|(_, progress)| progress.pushed != 0).map(push).collect()
}

/// The solids that are present, where the device has moved them.
pub fn moved_solids(setup: &Setup, kinematics: &ObjectKinematics, progress: &[Progress]) -> Vec<MovedSolid> {
    let mut solids = Vec::new();
    for (met, progress) in setup.met.bodies.iter().zip(progress) {
        let start = &kinematics.motions[met.id];
        let (center, rotation) = progress.pose_from(start);
        let world_from_body = Pose { position: center - rotation * start.pose.to_local(start.center), rotation };
        for &index in &setup.met.solids[met.solids.clone()] {
            let object = &setup.scene.objects[index];
            if object.role == Role::Solid && kinematics.objects[index].present {
                solids.push(MovedSolid {
                    object: index,
                    pose: world_from_body * object.local,
                    center,
                    velocity: Vec3::from(progress.velocity).as_dvec3(),
                    spin: Vec3::from_slice(&progress.spin).as_dvec3(),
                });
            }
        }
    }
    solids
}

fn pack_body(setup: &Setup, met: &MetBody, motion: &BodyMotion, slack: f64, supports: Range<u32>) -> Body {
    let body = &setup.current.bodies[met.id];
    let dt = setup.scene.dt;
    let is_dynamic = matches!(body.motion, Motion::Dynamic { .. });
    let top_speed = motion.velocity.length() + motion.acceleration.length() * dt + motion.spin.length() * body.reach;
    let travel = top_speed * dt;
    let allowance = match is_dynamic {
        true => slack * (DYNAMIC_TRAVEL_MARGIN * travel + PUSH_SKIN_SHARE * setup.tuning.widest_skin),
        false => DRIVEN_TRAVEL_MARGIN * travel,
    };
    let center = setup.space.place(motion.center);
    Body {
        coarse: center.coarse.into(),
        first_solid: met.solids.start as u32,
        fine: center.fine.into(),
        end_solid: met.solids.end as u32,
        rotation: motion.pose.rotation.as_quat().into(),
        velocity: floats(motion.velocity),
        allowance: allowance as f32,
        spin: floats(motion.spin),
        reach: body.reach as f32,
        acceleration: floats(motion.acceleration),
        first_support: supports.start,
        inverse_mass: floats(motion.inverse_mass),
        end_support: supports.end,
        inverse_inertia_x: floats(motion.inverse_inertia.x_axis),
        response: if is_dynamic { motion.inverse_mass.max_element() as f32 } else { NO_RESPONSE },
        inverse_inertia_y: floats(motion.inverse_inertia.y_axis),
        course: NO_COURSE,
        inverse_inertia_z: floats(motion.inverse_inertia.z_axis),
        lightness: if is_light(&setup.scene, body) { body.mass.recip() as f32 } else { 0.0 },
        spin_acceleration: floats(motion.inverse_inertia * body.torque),
        unused: 0.0,
    }
}

/// `motion` is that of the body which the support holds up.
fn pack_support(
    support: &state::Support,
    motion: &BodyMotion,
    kinematics: &ObjectKinematics,
    courses: &Courses,
) -> Support {
    let course = support.carrier.and_then(|carrier| courses.of_body(carrier));
    let carrier_center = support.carrier.map_or(support.point, |carrier| kinematics.motions[carrier].center);
    Support {
        lever: floats(support.point - motion.center),
        gap: support.gap as f32,
        normal: floats(support.normal),
        friction: support.friction as f32,
        velocity: floats(support.velocity),
        course: course.map_or(NO_COURSE, |(place, _)| place),
        carrier_lever: floats(support.point - carrier_center),
        unused: 0.0,
        slide: floats(support.slide),
        spare: 0.0,
    }
}

/// `place` is the index of the body's waypoint among those of one substep.
fn on_course(body: Body, place: u32, course: &Course) -> Body {
    Body {
        course: place,
        velocity: floats(course.velocity),
        spin: floats(course.spin),
        allowance: (DRIVEN_TRAVEL_MARGIN * course.span) as f32,
        ..body
    }
}

fn pack_mount(setup: &Setup, index: ObjectId, motion: &BodyMotion) -> Mount {
    let object = &setup.current.objects[index];
    let local_center = motion.pose.to_local(motion.center);
    let role = match object.role {
        Role::Solid => RoleCode::Solid,
        Role::Sensor | Role::Collectable => RoleCode::Sensor,
        Role::Sink => RoleCode::Sink,
    };
    let wake = match object.role {
        Role::Solid => 0.0,
        _ => setup.scene.bodies[object.body].top_speed * substep_length(&setup.scene),
    };
    Mount {
        position: floats(object.local.position - local_center),
        role: role.code(),
        rotation: object.local.rotation.as_quat().into(),
        material: u32::from(object.material) as f32,
        wake: wake as f32,
        spare: [0.0; 2],
        surface_velocity: floats(object.surface_velocity),
        unused: 0.0,
    }
}

pub fn floats(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().into()
}
