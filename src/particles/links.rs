//! The linked sets, as `linked_sets.glsl` takes them and hands them back.

use bytemuck::Zeroable;
use glam::{DVec3, Vec3};
use vulkano::buffer::{BufferContents, Subbuffer};

use super::bodies::{ObjectKinematics, floats};
use super::features::substep_length;
use super::interface::{
    END_OF_LIST, JOINT_PROGRESS_BINDING, JOINTS_BINDING, LINK_STATES_BINDING, LINKS_BINDING, MAX_TRIED_JOINTS,
    MEMBERSHIPS_BINDING, NO_COURSE,
};
use super::joints::{joint_copy, pack_joint};
use super::met_objects::is_light;
use super::setup::Setup;
use super::structs::{Joint, JointProgress, Link, LinkState, Membership, Progress};
use super::waypoints::Courses;
use crate::error::Result;
use crate::gpu::{Binding, Commands, Gpu};
use crate::scene::Role;
use crate::state::{self, BodyCopy, BodyId, LightBodies, LinkedSet, Meeting, MovedSet};

/// These buffers are empty unless the scene has linked sets.
pub struct LinkBuffers {
    memberships: Subbuffer<[Membership]>,
    links: Subbuffer<[Link]>,
    states: Subbuffer<[LinkState]>,
    joints: Subbuffer<[Joint]>,
    joint_progress: Subbuffer<[JointProgress]>,
}

pub fn light_bodies(setup: &Setup) -> LightBodies {
    let scene = &setup.scene;
    let met = setup.met.bodies.iter().filter(|met| !met.solids.is_empty()).map(|met| met.id);
    let moving_groups = scene.groups.iter().filter(|group| !group.fixed);
    let solids = setup.met.solids.iter().map(|&index| &scene.objects[index]).filter(|it| it.role == Role::Solid);
    let mut joined: Vec<BodyId> = solids.map(|it| it.body).filter(|&body| scene.bodies[body].is_joined).collect();
    joined.dedup();
    LightBodies {
        bodies: met.filter(|&body| is_light(scene, &scene.bodies[body])).collect(),
        joined,
        particle_speed: scene.stepping.expected_speed,
        particle_radius: moving_groups.map(|group| group.radius_range.1).fold(0.0, f64::max),
        substep: substep_length(scene),
    }
}

impl LinkBuffers {
    pub fn new(gpu: &Gpu, setup: &Setup) -> Result<Self> {
        let bodies = if setup.features.switches.has_linked_sets { &setup.met.bodies[..] } else { &[] };
        let dynamic = bodies.iter().filter(|met| setup.scene.bodies[met.id].is_dynamic()).count();
        let links = LinkedSet::MAX_LINKS_PER_MEMBER * dynamic;
        let joints = if setup.features.switches.has_joints { setup.scene.joints.len() } else { 0 };
        Ok(Self {
            memberships: gpu.buffer(bodies.len())?,
            links: gpu.buffer(links)?,
            states: gpu.buffer(links)?,
            joints: gpu.buffer(joints)?,
            joint_progress: gpu.buffer(joints)?,
        })
    }

    pub fn bindings(&self) -> [Binding; 5] {
        [
            Binding::buffer(MEMBERSHIPS_BINDING, &self.memberships),
            Binding::buffer(LINKS_BINDING, &self.links),
            Binding::buffer(LINK_STATES_BINDING, &self.states),
            Binding::buffer(JOINTS_BINDING, &self.joints),
            Binding::buffer(JOINT_PROGRESS_BINDING, &self.joint_progress),
        ]
    }

    /// Hands the sets over as a step begins.
    pub fn write(
        &self,
        commands: &mut Commands,
        setup: &Setup,
        kinematics: &ObjectKinematics,
        courses: &Courses,
    ) -> Result<()> {
        if !setup.features.switches.has_linked_sets {
            return Ok(());
        }
        let outsider = Membership { leader: END_OF_LIST, first_end: END_OF_LIST, ..Membership::zeroed() };
        let mut memberships = vec![outsider; setup.met.bodies.len()];
        let (mut links, mut joints) = (Vec::new(), Vec::new());
        for set in &kinematics.sets {
            let (first_link, first_joint) = (links.len() as u32, joints.len() as u32);
            joints.extend(set.joints.iter().map(|joint| pack_joint(setup, joint, kinematics, courses)));
            links.extend(set.links.iter().map(|link| pack_link(setup, link, kinematics, courses)));
            let places: Vec<u32> = set.members.iter().map(|&(body, _)| setup.met.place_of(body) as u32).collect();
            for (index, &place) in places.iter().enumerate() {
                let next_member = places.get(index + 1).copied().unwrap_or(END_OF_LIST);
                memberships[place as usize] = Membership {
                    leader: places[0],
                    next_member,
                    first_link,
                    end_link: links.len() as u32,
                    first_joint,
                    end_joint: joints.len() as u32,
                    ..outsider
                };
            }
        }
        // Going backwards leaves each body's list in the order of the links, which has the nearest first.
        for (index, link) in links.iter_mut().enumerate().rev() {
            for (side, body) in link.bodies.into_iter().enumerate().filter(|&(_, body)| body != END_OF_LIST) {
                let first_end = &mut memberships[body as usize].first_end;
                link.next_ends[side] = std::mem::replace(first_end, (2 * index + side) as u32);
            }
        }
        for joint in &mut joints {
            for (side, body) in joint.bodies.into_iter().enumerate().filter(|&(_, body)| body != END_OF_LIST) {
                let tried = &mut memberships[body as usize].tried_joints;
                joint.ranks[side] = *tried;
                *tried = (*tried + 1).min(MAX_TRIED_JOINTS);
            }
        }
        commands.write(&self.memberships, &memberships)?;
        commands.write(&self.joints, &joints)?;
        commands.write(&self.links, &links)
    }

    /// The sets that particles touched in a step that has finished.
    pub fn moved_sets(
        &self,
        gpu: &Gpu,
        setup: &Setup,
        kinematics: &ObjectKinematics,
        progress: &[Progress],
    ) -> Result<Vec<MovedSet>> {
        let progress_of = |body: BodyId| &progress[setup.met.place_of(body)];
        let is_pushed = |set: &LinkedSet| set.members.iter().any(|&(body, _)| progress_of(body).pushed != 0);
        if !kinematics.sets.iter().any(is_pushed) {
            return Ok(Vec::new());
        }
        let states = download(gpu, &self.states, kinematics.sets.iter().map(|set| set.links.len()).sum())?;
        let joints = download(gpu, &self.joint_progress, kinematics.sets.iter().map(|set| set.joints.len()).sum())?;
        let copy = |&(body, clearance): &(BodyId, f64)| {
            let progress = progress_of(body);
            let (center, rotation) = progress.pose_from(&kinematics.motions[body]);
            BodyCopy {
                body,
                center,
                rotation,
                velocity: Vec3::from(progress.velocity).as_dvec3(),
                spin: Vec3::from_slice(&progress.spin).as_dvec3(),
                clearance,
                unsteadiness: f64::from(progress.greatest_kick - progress.least_kick) / substep_length(&setup.scene),
            }
        };
        let (mut later_links, mut later_joints) = (&states[..], &joints[..]);
        let mut moved = Vec::new();
        for set in &kinematics.sets {
            let (own_links, own_joints);
            (own_links, later_links) = later_links.split_at(set.links.len());
            (own_joints, later_joints) = later_joints.split_at(set.joints.len());
            if is_pushed(set) {
                moved.push(MovedSet {
                    copies: set.members.iter().map(copy).collect(),
                    joints: set.joints.iter().zip(own_joints).map(joint_copy).collect(),
                    has_links: !own_links.is_empty(),
                    meetings: meetings(set, own_links),
                });
            }
        }
        Ok(moved)
    }
}

/// The first `count` items of a buffer.
fn download<T: BufferContents + Copy>(gpu: &Gpu, buffer: &Subbuffer<[T]>, count: usize) -> Result<Vec<T>> {
    if count == 0 { Ok(Vec::new()) } else { gpu.download(&buffer.clone().slice(..count as u64)) }
}

fn meetings(set: &LinkedSet, states: &[LinkState]) -> Vec<Meeting> {
    let met = set.links.iter().zip(states).filter(|(_, state)| state.met_at >= 0.0);
    let mut meetings: Vec<Meeting> =
        met.map(|(&link, state)| Meeting { link, delay: state.met_at.into(), speed: state.met_speed.into() }).collect();
    meetings.sort_by(|a, b| a.delay.total_cmp(&b.delay));
    meetings
}

fn pack_link(setup: &Setup, link: &state::Link, kinematics: &ObjectKinematics, courses: &Courses) -> Link {
    let support = &link.support;
    let carrier = support.carrier.map(|body| &kinematics.motions[body]);
    let carrier_lever = carrier.map_or(DVec3::ZERO, |motion| link.carrier_point - motion.center);
    let carrier_spin = carrier.map_or(DVec3::ZERO, |motion| motion.spin);
    let place_of = |body: BodyId| setup.met.place_of(body) as u32;
    Link {
        bodies: [place_of(link.body), support.carrier.filter(|_| link.is_mutual).map_or(END_OF_LIST, place_of)],
        next_ends: [END_OF_LIST; 2],
        lever: floats(support.point - kinematics.motions[link.body].center),
        gap: support.gap as f32,
        normal: floats(support.normal),
        friction: support.friction as f32,
        carrier_lever: floats(carrier_lever),
        restitution: link.restitution as f32,
        velocity: floats(support.velocity),
        min_impact_speed: (link.min_impact_speed as f32).min(f32::MAX),
        spin: floats(carrier_spin),
        rolling_arm: link.rolling_arm as f32,
        guard_normal: floats(link.guard.map_or(DVec3::ZERO, |guard| guard.normal)),
        guard_gap: link.guard.map_or(0.0, |guard| guard.gap as f32),
        course: support.carrier.and_then(|body| courses.of_body(body)).map_or(NO_COURSE, |(place, _)| place),
        slop: link.slop as f32,
        backing: carrier.map_or(0.0, |motion| (motion.inverse_mass * support.normal).dot(support.normal) as f32),
        unused: 0.0,
        slide: floats(support.slide),
        spare: 0.0,
    }
}
