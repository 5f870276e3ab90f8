//! The figures that a report gives for one state.

use glam::DVec3;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::first_sums;
use super::ground::is_below_ground;
use super::hash::{self, HashVersion};
use super::measures::{MeasureFigures, of_measures};
use super::numbers::{Components, plain};
use crate::placement::PlacedScene;
use crate::scene::{Dimensions, Joint, Object};
use crate::state::{BondTally, GroupSums, GroupTally, JointState, ObjectState, State};

/// A sample of a run, or its final state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StateFigures {
    pub step: u64,
    pub time: f64,
    pub hash: String,
    pub objects: IndexMap<String, ObjectFigures>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub joints: IndexMap<String, JointFigures>,
    pub particles: IndexMap<String, GroupFigures>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub bonds: IndexMap<String, BondTally>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub sensors: IndexMap<String, SensorFigures>,
    pub contacts: ContactFigures,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub measures: MeasureFigures,
    /// For each of the scene's changes, the step at whose end it was made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Option<u64>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ObjectFigures {
    pub position: Components,
    pub quaternion: [f64; 4],
    /// The angle in degrees. Only a 2D scene has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<f64>,
    pub velocity: Components,
    pub spin: Components,
    pub particle_force: Components,
    pub particle_torque: Components,
    /// The mass of the whole dynamic body that the object is part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mass: Option<f64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub below_ground: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct JointFigures {
    /// In degrees if it is an angle.
    pub position: f64,
    pub speed: f64,
    pub force: Components,
    pub torque: Components,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupFigures {
    pub count: u64,
    pub emitted: u64,
    pub removed: u64,
    pub mass: f64,
    pub kinetic_energy: f64,
    pub rotational_energy: f64,
    pub max_speed: f64,
    pub center_of_mass: Components,
    pub mean_velocity: Components,
    pub mean_spin: Components,
    /// How many centres lie under the ground. Only a scene with terrain has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub below_ground: Option<u64>,
    /// How many have no ground straight under or over them. Only a scene with terrain has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub off_map: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SensorFigures {
    pub inside: u64,
    pub inside_mass: f64,
    pub passed: u64,
    pub passed_mass: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ContactFigures {
    pub particle_particle: u64,
    pub particle_terrain: u64,
    pub particle_object: u64,
    pub particle_wall: u64,
    pub max_overlap: f64,
}

impl StateFigures {
    pub fn of(scene: &PlacedScene, state: &State, hash_version: HashVersion) -> Self {
        let objects = scene.objects.iter().zip(&state.objects).filter(|(_, state)| state.present);
        let joints = scene.joints.iter().zip(&state.joints).filter(|(_, state)| state.present);
        let mut changes = vec![None; scene.changes.list.len()];
        state.changes.iter().for_each(|made| changes[made.index] = Some(made.step));
        let (sums, tallies) = match hash_version {
            HashVersion::FIRST => (&first_sums::of_groups(scene, state), &first_sums::of_sensors(scene, state)),
            _ => (&state.sums.groups, &state.sensors),
        };
        let groups = scene.groups.iter().zip(&state.groups).zip(sums);
        let groups = groups.map(|((group, tally), sums)| (group.name.clone(), group_figures(scene, tally, sums)));
        let sensors = tallies.iter().map(|tally| {
            let figures = SensorFigures {
                inside: tally.inside,
                inside_mass: plain(tally.inside_mass),
                passed: tally.passed,
                passed_mass: plain(tally.passed_mass),
            };
            (scene.objects[tally.object].name.clone(), figures)
        });
        Self {
            step: state.step,
            time: state.time,
            hash: hash::of_state(scene, state, tallies, hash_version),
            objects: objects
                .map(|(object, state)| (object.name.clone(), object_figures(scene, object, state)))
                .collect(),
            joints: joints.map(|(joint, state)| (joint.name.clone(), joint_figures(scene, joint, state))).collect(),
            particles: groups.collect(),
            bonds: scene.bonds.iter().map(|kind| kind.name.clone()).zip(state.bonds.tallies.iter().copied()).collect(),
            sensors: sensors.collect(),
            measures: of_measures(scene, &state.measures),
            changes,
            contacts: ContactFigures {
                particle_particle: state.contacts.particle_particle,
                particle_terrain: state.contacts.particle_terrain,
                particle_object: state.contacts.particle_object,
                particle_wall: state.contacts.particle_wall,
                max_overlap: plain(state.contacts.max_overlap),
            },
        }
    }

    pub fn particle_count(&self) -> u64 {
        self.particles.values().map(|group| group.count).sum()
    }
}

fn object_figures(scene: &PlacedScene, object: &Object, state: &ObjectState) -> ObjectFigures {
    let dimensions = scene.dimensions;
    let body = &scene.bodies[object.body];
    let x_axis = state.pose.rotation * DVec3::X;
    let below_ground = scene.terrain.is_some() && {
        let bounds = object.shape.bounds(state.pose);
        // A fixed rock or post may be sunk into the ground on purpose, so it counts only when its top is under it.
        let to_top = if scene.is_fixed(object) { 0.5 * bounds.size() * dimensions.up() } else { DVec3::ZERO };
        is_below_ground(scene, bounds.center() + to_top)
    };
    ObjectFigures {
        position: Components::vector(state.pose.position, dimensions),
        quaternion: state.pose.rotation.to_array().map(plain),
        rotation: (dimensions == Dimensions::Two).then(|| libm::atan2(plain(x_axis.y), x_axis.x).to_degrees()),
        velocity: Components::vector(state.velocity, dimensions),
        spin: Components::turn(state.spin, dimensions),
        particle_force: Components::vector(state.particle_force, dimensions),
        particle_torque: Components::turn(state.particle_torque, dimensions),
        mass: body.mass.is_finite().then_some(body.mass),
        below_ground,
    }
}

fn joint_figures(scene: &PlacedScene, joint: &Joint, state: &JointState) -> JointFigures {
    JointFigures {
        position: plain(if joint.kind.turns() { state.position.to_degrees() } else { state.position }),
        speed: plain(state.speed),
        force: Components::vector(state.force, scene.dimensions),
        torque: Components::turn(state.torque, scene.dimensions),
    }
}

fn group_figures(scene: &PlacedScene, tally: &GroupTally, sums: &GroupSums) -> GroupFigures {
    GroupFigures {
        count: sums.count,
        emitted: tally.emitted,
        removed: tally.removed,
        mass: sums.mass,
        kinetic_energy: sums.kinetic_energy,
        rotational_energy: sums.rotational_energy,
        max_speed: sums.max_speed,
        center_of_mass: Components::vector(sums.center_of_mass, scene.dimensions),
        mean_velocity: Components::vector(sums.mean_velocity, scene.dimensions),
        mean_spin: Components::turn(sums.mean_spin, scene.dimensions),
        below_ground: scene.terrain.is_some().then_some(sums.below_ground),
        off_map: scene.terrain.is_some().then_some(sums.off_map),
    }
}
