//! One long table of the objects, with a row for each at each sample.
//!
//! It is made from the report's samples, which a checkpoint carries. So it is whole after any resume, and only one
//! sample is in memory at a time.

use std::io::{self, Write};

use glam::{DQuat, DVec3};
use serde_json::Value;

use crate::formats::table::{inert, row_writer};
use crate::geometry::Pose;
use crate::placement::PlacedScene;
use crate::scene::{Body, Motion};
use crate::state::{ObjectId, ObjectState, State};

const COLUMNS: &str = "step,time,name,parent,motion,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,speed,\
                       mass,kinetic_energy,rotational_energy,energy,height";

/// The objects after one step.
#[derive(Debug, Clone)]
pub struct Snapshot {
    step: u64,
    time: f64,
    /// One entry for each of the scene's objects.
    objects: Vec<ObjectState>,
}

impl Snapshot {
    pub fn of_state(state: &State) -> Self {
        Self { step: state.step, time: state.time, objects: state.objects.clone() }
    }

    /// A state that has only its time and its objects.
    pub fn into_state(self) -> State {
        State { step: self.step, time: self.time, objects: self.objects, ..State::default() }
    }

    /// From one of a report's samples. The particles' loads are left out.
    pub fn of_sample(scene: &PlacedScene, sample: &Value) -> Self {
        let state = |figures: &Value| ObjectState {
            present: figures.is_object(),
            pose: Pose {
                position: numbers(&figures["position"]).into(),
                rotation: DQuat::from_array(numbers(&figures["quaternion"])),
            },
            velocity: numbers(&figures["velocity"]).into(),
            spin: figures["spin"].as_f64().map_or_else(|| numbers(&figures["spin"]).into(), |spin| spin * DVec3::Z),
            ..ObjectState::default()
        };
        Self {
            step: sample["step"].as_u64().unwrap_or_default(),
            time: sample["time"].as_f64().unwrap_or_default(),
            objects: scene.objects.iter().map(|object| state(&sample["objects"][&object.name])).collect(),
        }
    }
}

/// The numbers of a JSON list. A missing one, such as z in 2D, is 0.
fn numbers<const N: usize>(list: &Value) -> [f64; N] {
    std::array::from_fn(|index| list[index].as_f64().unwrap_or_default())
}

pub fn write(file: &mut dyn Write, scene: &PlacedScene, snapshots: impl Iterator<Item = Snapshot>) -> io::Result<()> {
    let map = scene.terrain.as_ref().and_then(|terrain| terrain.map.as_ref());
    writeln!(file, "{COLUMNS}{}", if map.is_some() { ",map_x,map_y" } else { "" })?;
    let mut table = row_writer(file);
    for Snapshot { step, time, objects } in snapshots {
        for (index, state) in objects.iter().enumerate().filter(|(_, state)| state.present) {
            let object = &scene.objects[index];
            let body = &scene.bodies[object.body];
            let parent = object.parent.map(|parent| inert(&scene.objects[parent].name));
            let names = (inert(&object.name), parent, motion_name(body));
            let Pose { position, rotation } = state.pose;

            let mut cells = Vec::new();
            cells.extend(position.to_array().map(Some));
            cells.extend(rotation.to_array().map(Some));
            cells.extend(state.velocity.to_array().map(Some));
            cells.extend(state.spin.to_array().map(Some));
            cells.push(Some(state.velocity.length()));
            // A body counts in one row only, so that the columns can be summed.
            let stands_for_body = body.is_dynamic() && body.root == ObjectId::new(index);
            cells.extend(if stands_for_body { mass_and_energies(body, state).map(Some) } else { [None; 4] });
            cells.push(height_over_ground(scene, position));
            cells.extend(scene.map_coordinates_of(position).iter().flat_map(|place| place.to_array().map(Some)));
            // Drivers may differ in the sign of a zero, which adding 0 removes.
            cells.iter_mut().flatten().for_each(|number| *number += 0.0);
            table.serialize((step, time, names, cells))?;
        }
    }
    table.flush()
}

fn motion_name(body: &Body) -> &'static str {
    match body.motion {
        Motion::Fixed => "fixed",
        Motion::Path(_) => "path",
        Motion::Dynamic { .. } => "dynamic",
    }
}

/// A body's mass, and its kinetic, rotational and total energy. `root` is the state of the body's root object.
fn mass_and_energies(body: &Body, root: &ObjectState) -> [f64; 4] {
    let velocity = root.velocity + root.spin.cross(root.pose.rotation * body.center);
    let local_spin = root.pose.rotation.conjugate() * root.spin;
    let kinetic = 0.5 * body.mass * velocity.length_squared();
    let rotational = 0.5 * local_spin.dot(body.inertia * local_spin);
    [body.mass, kinetic, rotational, kinetic + rotational]
}

fn height_over_ground(scene: &PlacedScene, point: DVec3) -> Option<f64> {
    let ground = scene.terrain.as_ref()?.heightmap.height_under(point)?;
    Some(point.dot(scene.dimensions.up()) - ground)
}
