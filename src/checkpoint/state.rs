//! The physical state as tables of little-endian f64, which hold every count and id exactly.

use std::io::{self, BufRead, Seek};

use glam::{DQuat, DVec3};

use super::sections::{SectionWriter, Sections, Tag, damaged, read_array};
use crate::geometry::Pose;
use crate::state::{
    Bond, BondState, ContactCounts, Fate, GroupTally, JointState, MadeChange, ObjectId, ObjectState, Particle,
    ParticleColumns, SensorTally, State,
};

const STEP: Tag = b"STEP";
const OBJECTS: Tag = b"OBJS";
const PARTICLES: Tag = b"PART";
const GROUPS: Tag = b"GRPS";
const SENSORS: Tag = b"SENS";
/// Only a scene with joints has it.
const JOINTS: Tag = b"JNTS";
/// Only a run that has made a change has it.
const CHANGES: Tag = b"CHGS";
/// Only a scene with clumps or bonds has it.
const ROTATIONS: Tag = b"ROTS";
/// Only a run that has made a bond has it.
const BONDS: Tag = b"BNDS";

pub fn encode(writer: &mut SectionWriter, state: &State) -> io::Result<()> {
    write_table(writer, STEP, [step_row(state)].into_iter())?;
    write_table(writer, OBJECTS, state.objects.iter().map(object_row))?;
    write_table(writer, PARTICLES, state.particles.rows().map(particle_row))?;
    write_table(writer, GROUPS, state.groups.iter().map(group_row))?;
    write_table(writer, SENSORS, state.sensors.iter().map(sensor_row))?;
    if !state.joints.is_empty() {
        write_table(writer, JOINTS, state.joints.iter().map(joint_row))?;
    }
    if !state.changes.is_empty() {
        write_table(writer, CHANGES, state.changes.iter().map(|made| [made.index as f64, made.step as f64]))?;
    }
    if !state.particles.rotation.is_empty() {
        write_table(writer, ROTATIONS, state.particles.rotation.iter().map(|rotation| rotation.to_array()))?;
    }
    if !state.bonds.list.is_empty() {
        write_table(writer, BONDS, state.bonds.list.iter().map(bond_row))?;
    }
    Ok(())
}

pub fn decode(sections: &mut Sections<impl BufRead + Seek>) -> Result<State, String> {
    let steps: Vec<[f64; 7]> = read_table(sections, STEP, |row| row)?;
    let &[step, time, particle, terrain, object, wall, max_overlap] =
        steps.first().ok_or_else(|| damaged("it names no step"))?;
    let objects: Vec<ObjectState> = read_table(sections, OBJECTS, object_from)?;
    let mut particles: ParticleColumns = read_table(sections, PARTICLES, particle_from)?;
    if sections.has(ROTATIONS) {
        particles.rotation = read_table(sections, ROTATIONS, DQuat::from_array)?;
    }
    let bonds = if sections.has(BONDS) { read_table(sections, BONDS, bond_from)? } else { Vec::new() };
    let groups: Vec<GroupTally> = read_table(sections, GROUPS, group_from)?;
    let sensors: Vec<SensorTally> = read_table(sections, SENSORS, sensor_from)?;
    let joints = if sections.has(JOINTS) { read_table(sections, JOINTS, joint_from)? } else { Vec::new() };
    let change_from = |[index, step]: [f64; 2]| MadeChange { index: index as usize, step: step as u64 };
    let changes = if sections.has(CHANGES) { read_table(sections, CHANGES, change_from)? } else { Vec::new() };
    let has_every_group = particles.group.iter().all(|group| group.index() < groups.len());
    let has_every_object = sensors.iter().all(|sensor| sensor.object.index() < objects.len());
    if !(has_every_group && has_every_object) {
        return Err(damaged("it refers to a group or an object that it does not hold"));
    }
    let contacts = ContactCounts {
        particle_particle: particle as u64,
        particle_terrain: terrain as u64,
        particle_object: object as u64,
        particle_wall: wall as u64,
        max_overlap,
    };
    // The sums follow from the particles, and a simulation that resumes makes them again.
    Ok(State {
        step: step as u64,
        time,
        objects,
        joints,
        changes,
        particles,
        bonds: BondState { list: bonds, ..BondState::default() },
        groups,
        sensors,
        contacts,
        ..State::default()
    })
}

fn write_table<const COLUMNS: usize>(
    writer: &mut SectionWriter,
    tag: Tag,
    mut rows: impl ExactSizeIterator<Item = [f64; COLUMNS]>,
) -> io::Result<()> {
    writer.open(tag, rows.len() * size_of::<[f64; COLUMNS]>())?;
    rows.try_for_each(|row| writer.put(row.map(f64::to_le_bytes).as_flattened()))
}

fn read_table<const COLUMNS: usize, Item, Table: FromIterator<Item>>(
    sections: &mut Sections<impl BufRead + Seek>,
    tag: Tag,
    item_from: impl Fn([f64; COLUMNS]) -> Item,
) -> Result<Table, String> {
    let place = sections.find(tag)?;
    let row_bytes = size_of::<[f64; COLUMNS]>() as u64;
    if !place.length.is_multiple_of(row_bytes) {
        return Err(damaged(format!("section {} ends within a row", tag.escape_ascii())));
    }
    let file = sections.reader_at(place)?;
    let mut read_item = || {
        let mut row = [0.0; COLUMNS];
        for number in &mut row {
            *number = f64::from_le_bytes(read_array(file)?);
        }
        Ok(item_from(row))
    };
    (0..place.length / row_bytes).map(|_| read_item()).collect()
}

fn step_row(state: &State) -> [f64; 7] {
    let contacts = state.contacts;
    [
        state.step as f64,
        state.time,
        contacts.particle_particle as f64,
        contacts.particle_terrain as f64,
        contacts.particle_object as f64,
        contacts.particle_wall as f64,
        contacts.max_overlap,
    ]
}

fn object_row(object: &ObjectState) -> [f64; 20] {
    let [x, y, z] = object.pose.position.to_array();
    let [qx, qy, qz, qw] = object.pose.rotation.to_array();
    let [vx, vy, vz] = object.velocity.to_array();
    let [wx, wy, wz] = object.spin.to_array();
    let [fx, fy, fz] = object.particle_force.to_array();
    let [tx, ty, tz] = object.particle_torque.to_array();
    [object.present.into(), x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz, fx, fy, fz, tx, ty, tz]
}

fn object_from(row: [f64; 20]) -> ObjectState {
    let [present, x, y, z, qx, qy, qz, qw, vx, vy, vz, wx, wy, wz, fx, fy, fz, tx, ty, tz] = row;
    ObjectState {
        present: present != 0.0,
        pose: Pose { position: DVec3::new(x, y, z), rotation: DQuat::from_xyzw(qx, qy, qz, qw) },
        velocity: DVec3::new(vx, vy, vz),
        spin: DVec3::new(wx, wy, wz),
        particle_force: DVec3::new(fx, fy, fz),
        particle_torque: DVec3::new(tx, ty, tz),
    }
}

fn joint_row(joint: &JointState) -> [f64; 9] {
    let [fx, fy, fz] = joint.force.to_array();
    let [tx, ty, tz] = joint.torque.to_array();
    [joint.present.into(), joint.position, joint.speed, fx, fy, fz, tx, ty, tz]
}

fn joint_from([present, position, speed, fx, fy, fz, tx, ty, tz]: [f64; 9]) -> JointState {
    let (force, torque) = (DVec3::new(fx, fy, fz), DVec3::new(tx, ty, tz));
    JointState { present: present != 0.0, position, speed, force, torque }
}

/// Stored files fix the length of this row, so a further column of the particles needs a section of its own.
fn particle_row(particle: Particle) -> [f64; 13] {
    let [x, y, z] = particle.position.to_array();
    let [vx, vy, vz] = particle.velocity.to_array();
    let [wx, wy, wz] = particle.spin.to_array();
    let group = u32::from(particle.group).into();
    [particle.id.into(), group, x, y, z, particle.radius, vx, vy, vz, wx, wy, wz, particle.load]
}

fn particle_from([id, group, x, y, z, radius, vx, vy, vz, wx, wy, wz, load]: [f64; 13]) -> Particle {
    Particle {
        id: id as u32,
        group: (group as u32).into(),
        position: DVec3::new(x, y, z),
        radius,
        velocity: DVec3::new(vx, vy, vz),
        spin: DVec3::new(wx, wy, wz),
        load,
        rotation: DQuat::IDENTITY,
    }
}

fn bond_row(bond: &Bond) -> [f64; 17] {
    let Bond { kind, ends, frames, length, radius, shear_modulus, damping_time, fate } = *bond;
    let ([first, second], [[ax, ay, az, aw], [bx, by, bz, bw]]) =
        (ends.map(f64::from), frames.map(|frame| frame.to_array()));
    let (fate, time) = match fate {
        Fate::Intact => (0.0, 0.0),
        Fate::Broken { time } => (1.0, time),
        Fate::Gone { time } => (2.0, time),
    };
    [
        kind as f64,
        first,
        second,
        ax,
        ay,
        az,
        aw,
        bx,
        by,
        bz,
        bw,
        length,
        radius,
        shear_modulus,
        damping_time,
        fate,
        time,
    ]
}

fn bond_from(row: [f64; 17]) -> Bond {
    let [kind, first, second, ax, ay, az, aw, bx, by, bz, bw, length, radius, shear_modulus, damping_time, fate, time] =
        row;
    let fate = match fate as u32 {
        0 => Fate::Intact,
        1 => Fate::Broken { time },
        _ => Fate::Gone { time },
    };
    let frames = [DQuat::from_xyzw(ax, ay, az, aw), DQuat::from_xyzw(bx, by, bz, bw)];
    Bond {
        kind: kind as usize,
        ends: [first as u32, second as u32],
        frames,
        length,
        radius,
        shear_modulus,
        damping_time,
        fate,
    }
}

fn group_row(group: &GroupTally) -> [f64; 2] {
    [group.emitted as f64, group.removed as f64]
}

fn group_from([emitted, removed]: [f64; 2]) -> GroupTally {
    GroupTally { emitted: emitted as u64, removed: removed as u64 }
}

fn sensor_row(sensor: &SensorTally) -> [f64; 5] {
    [sensor.object.index() as f64, sensor.inside as f64, sensor.inside_mass, sensor.passed as f64, sensor.passed_mass]
}

fn sensor_from([object, inside, inside_mass, passed, passed_mass]: [f64; 5]) -> SensorTally {
    SensorTally {
        object: ObjectId::new(object as usize),
        inside: inside as u64,
        inside_mass,
        passed: passed as u64,
        passed_mass,
    }
}
