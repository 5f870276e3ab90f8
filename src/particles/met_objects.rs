//! The objects that particles meet, as `bodies.comp` takes them.

use std::ops::Range;

use glam::{DQuat, DVec3, Vec3, Vec4};

use super::Setup;
use super::plan::met_objects;
use super::shaders::{Body, Mount, Progress, Support};
use crate::geometry::{Bounds, Node, build_tree};
use crate::placement::PlacedScene;
use crate::scene::{Motion, Role};
use crate::solids::{DeviceNode, pack_node};
use crate::state::{BodyMotion, ObjectState, Push};

pub const MAX_SUPPORTS: usize = 8;

/// Which of the scene's objects and bodies are on the device, and in what order.
#[derive(Debug, Clone, Default)]
pub struct MetObjects {
    /// Indices of objects, with those of one body together.
    pub solids: Vec<usize>,
    /// The index of each body, and its part of `solids`.
    pub bodies: Vec<(usize, Range<usize>)>,
}

/// The objects as a step begins.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ObjectKinematics {
    /// One for each of the scene's bodies.
    pub motions: Vec<BodyMotion>,
    /// One for each of the scene's objects.
    pub objects: Vec<ObjectState>,
}

/// A [`ObjectKinematics`] for the device.
pub struct PackedObjects {
    pub bodies: Vec<Body>,
    pub mounts: Vec<Mount>,
    pub supports: Vec<Support>,
    pub tree: Vec<DeviceNode>,
}

fn floats(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().into()
}

impl MetObjects {
    pub fn new(scene: &PlacedScene) -> Self {
        let mut solids: Vec<usize> = met_objects(scene).collect();
        let body_of = |object: usize| scene.objects[object].body;
        solids.sort_by_key(|&object| body_of(object));
        let mut end = 0;
        let bodies = solids.chunk_by(|&a, &b| body_of(a) == body_of(b)).map(|own| {
            end += own.len();
            (body_of(own[0]), end - own.len()..end)
        });
        Self { bodies: bodies.collect(), solids }
    }

    /// `slack` multiplies the distance that particles may push a dynamic body before the near lists are out of date.
    pub fn pack(&self, setup: &Setup, kinematics: &ObjectKinematics, slack: f64) -> PackedObjects {
        let scene = &setup.scene;
        let mut packed =
            PackedObjects { bodies: Vec::new(), mounts: Vec::new(), supports: Vec::new(), tree: Vec::new() };
        let (mut swept, mut present) = (Vec::new(), Vec::new());
        for (index, solids) in &self.bodies {
            let motion = &kinematics.motions[*index];
            let body = pack_body(setup, *index, motion, solids, slack, &mut packed.supports);
            for (solid, &object) in solids.clone().zip(&self.solids[solids.clone()]) {
                let own = &scene.objects[object];
                packed.mounts.push(Mount {
                    position: floats(own.local.position - motion.pose.to_local(motion.center)),
                    role: match own.role {
                        Role::Solid => 0.0,
                        Role::Sensor | Role::Collectable => 1.0,
                        Role::Sink => 2.0,
                    },
                    rotation: own.local.rotation.as_quat().into(),
                    material: u32::from(own.material) as f32,
                    unused: 0.0,
                    spare: [0.0; 2],
                });
                if kinematics.objects[object].present {
                    swept.push(
                        setup.space.relative(own.shape.bounds(motion.pose * own.local).grown(body.allowance.into())),
                    );
                    present.push(solid as u32);
                }
            }
            packed.bodies.push(body);
        }
        let nothing = Node { bounds: Bounds::around(DVec3::ZERO, DVec3::ZERO), skip: 0, item: None };
        let nodes = if swept.is_empty() { vec![nothing] } else { build_tree(&swept) };
        let named = nodes.into_iter().map(|node| Node { item: node.item.map(|leaf| present[leaf as usize]), ..node });
        packed.tree = named.map(|node| pack_node(&node, 0, 0)).collect();
        packed
    }

    /// What the particles did to each body that they touched in a step.
    pub fn pushes(&self, kinematics: &ObjectKinematics, progress: &[Progress]) -> Vec<Push> {
        let pushed = self.bodies.iter().zip(progress).filter(|(_, progress)| progress.pushed != 0);
        pushed
            .map(|(&(body, _), progress)| Push {
                body,
                impulse: Vec3::from_slice(&progress.impulse).as_dvec3(),
                angular_impulse: Vec3::from_slice(&progress.angular_impulse).as_dvec3(),
                center: kinematics.motions[body].center + Vec3::from(progress.shift).as_dvec3(),
                rotation: (DQuat::from_vec4(Vec4::from(progress.turn).as_dvec4())
                    * kinematics.motions[body].pose.rotation)
                    .normalize(),
            })
            .collect()
    }
}

fn pack_body(
    setup: &Setup,
    index: usize,
    motion: &BodyMotion,
    solids: &Range<usize>,
    slack: f64,
    supports: &mut Vec<Support>,
) -> Body {
    let (own, dt) = (&setup.scene.bodies[index], setup.scene.dt);
    let is_dynamic = matches!(own.motion, Motion::Dynamic { .. });
    let travel = (motion.velocity.length() + motion.acceleration.length() * dt + motion.spin.length() * own.reach) * dt;
    let allowance = if is_dynamic { slack * (1.25 * travel + 0.5 * setup.tuning.widest_skin) } else { 1.01 * travel };
    let first_support = supports.len() as u32;
    supports.extend(motion.supports.iter().take(MAX_SUPPORTS).map(|support| Support {
        lever: floats(support.point - motion.center),
        gap: support.gap as f32,
        normal: floats(support.normal),
        friction: support.friction as f32,
        velocity: floats(support.velocity),
        unused: 0.0,
    }));
    let center = setup.space.place(motion.center);
    Body {
        coarse: center.coarse.into(),
        first_solid: solids.start as u32,
        fine: center.fine.into(),
        end_solid: solids.end as u32,
        rotation: motion.pose.rotation.as_quat().into(),
        velocity: floats(motion.velocity),
        allowance: allowance as f32,
        spin: floats(motion.spin),
        reach: own.reach as f32,
        acceleration: floats(motion.acceleration),
        first_support,
        inverse_mass: floats(motion.inverse_mass),
        end_support: supports.len() as u32,
        inverse_inertia_x: floats(motion.inverse_inertia.x_axis),
        response: if is_dynamic { motion.inverse_mass.max_element() as f32 } else { -1.0 },
        inverse_inertia_y: floats(motion.inverse_inertia.y_axis),
        unused: 0.0,
        inverse_inertia_z: floats(motion.inverse_inertia.z_axis),
        spare: 0.0,
    }
}
