//! The physical state as tables of little-endian f64, which hold every count and id exactly.

use glam::{DQuat, DVec3};

use super::sections::{Sections, Tag, damaged};
use crate::geometry::Pose;
use crate::state::{ContactCounts, GroupTally, ObjectState, Particle, SensorTally, State};

pub fn encode(state: &State) -> [(Tag, Vec<u8>); 5] {
    let contacts = state.contacts;
    let counts =
        [contacts.particle_particle, contacts.particle_terrain, contacts.particle_object, contacts.particle_wall];
    let mut tables = [b"STEP", b"OBJS", b"PART", b"GRPS", b"SENS"].map(|tag| (tag, Vec::new()));
    let [(_, step), (_, objects), (_, particles), (_, groups), (_, sensors)] = &mut tables;
    put(step, &[&[state.step as f64, state.time], &counts.map(|count| count as f64), &[contacts.max_overlap]]);
    for object in &state.objects {
        put(objects, &[&[object.present.into()], object.pose.position.as_ref(), object.pose.rotation.as_ref()]);
        put(objects, &[object.velocity.as_ref(), object.spin.as_ref()]);
        put(objects, &[object.particle_force.as_ref(), object.particle_torque.as_ref()]);
    }
    for particle in state.particles.rows() {
        put(
            particles,
            &[&[particle.id.into(), u32::from(particle.group).into()], particle.position.as_ref(), &[particle.radius]],
        );
        put(particles, &[particle.velocity.as_ref(), particle.spin.as_ref(), &[particle.load]]);
    }
    for group in &state.groups {
        put(groups, &[&[group.emitted as f64, group.removed as f64]]);
    }
    for sensor in &state.sensors {
        put(sensors, &[&[sensor.object as f64, sensor.inside as f64, sensor.inside_mass]]);
        put(sensors, &[&[sensor.passed as f64, sensor.passed_mass]]);
    }
    tables
}

fn put(table: &mut Vec<u8>, parts: &[&[f64]]) {
    for number in parts.iter().copied().flatten() {
        table.extend_from_slice(&number.to_le_bytes());
    }
}

pub fn decode(sections: &Sections) -> Result<State, String> {
    let [step, time, particle, terrain, object, wall, max_overlap] =
        rows(sections, b"STEP")?.next().ok_or_else(|| damaged("it names no step"))?;
    let objects = rows::<20>(sections, b"OBJS")?.map(|row| ObjectState {
        present: row[0] != 0.0,
        pose: Pose { position: DVec3::from_slice(&row[1..]), rotation: DQuat::from_slice(&row[4..]) },
        velocity: DVec3::from_slice(&row[8..]),
        spin: DVec3::from_slice(&row[11..]),
        particle_force: DVec3::from_slice(&row[14..]),
        particle_torque: DVec3::from_slice(&row[17..]),
    });
    let particles = rows::<13>(sections, b"PART")?.map(|row| Particle {
        id: row[0] as u32,
        group: (row[1] as u32).into(),
        position: DVec3::from_slice(&row[2..]),
        radius: row[5],
        velocity: DVec3::from_slice(&row[6..]),
        spin: DVec3::from_slice(&row[9..]),
        load: row[12],
    });
    let groups = rows(sections, b"GRPS")?
        .map(|[emitted, removed]| GroupTally { emitted: emitted as u64, removed: removed as u64 });
    let sensors = rows(sections, b"SENS")?.map(|[object, inside, inside_mass, passed, passed_mass]| SensorTally {
        object: object as usize,
        inside: inside as u64,
        inside_mass,
        passed: passed as u64,
        passed_mass,
    });
    let state = State {
        step: step as u64,
        time,
        objects: objects.collect(),
        particles: particles.collect(),
        groups: groups.collect(),
        sensors: sensors.collect(),
        contacts: ContactCounts {
            particle_particle: particle as u64,
            particle_terrain: terrain as u64,
            particle_object: object as u64,
            particle_wall: wall as u64,
            max_overlap,
        },
    };
    let in_range = state.particles.group.iter().all(|group| group.index() < state.groups.len())
        && state.sensors.iter().all(|sensor| sensor.object < state.objects.len());
    if in_range { Ok(state) } else { Err(damaged("it refers to a group or an object that it does not hold")) }
}

fn rows<const COLUMNS: usize>(sections: &Sections, tag: Tag) -> Result<impl Iterator<Item = [f64; COLUMNS]>, String> {
    let bytes = sections.get(tag)?;
    if !bytes.len().is_multiple_of(8 * COLUMNS) {
        return Err(damaged(format!("section {} ends within a row", tag.escape_ascii())));
    }
    let (numbers, _) = bytes.as_chunks::<8>();
    Ok(numbers.as_chunks::<COLUMNS>().0.iter().map(|row| row.map(f64::from_le_bytes)))
}
