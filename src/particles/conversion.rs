//! Between the host's columns, in metres and f64, and the device's, in fixed point and f32.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::clumps::{is_in_clump, rotation_at};
use super::interface::{
    anchor, census_motion, census_turning, clump_head, clump_part, head, links, motion, tile, turning,
};
use super::records::ParticleRecords;
use super::setup::Setup;
use super::space::FixedPoint;
use crate::state::ParticleColumns;

/// The side of the cells by which [`order_of_places`] sorts, in radii of the smallest class of sizes.
const ORDER_CELL_RADII: f64 = 4.0;
/// The sort's keys have this many bits for each axis, and the index below them. Cells beyond that fold back, which does
/// no harm.
const ORDER_CELL_BITS: u32 = 12;
const ORDER_INDEX_BITS: u32 = u64::BITS - 3 * ORDER_CELL_BITS;

/// The indices of these places, row by row through space as the device's grid goes. A fill numbers its particles at
/// random, and in that order the first search for neighbours would wait for memory all the time.
pub fn order_of_places(setup: &Setup, places: &[DVec3]) -> Vec<u32> {
    let radii = &setup.tuning.level_radii;
    let cells_per_metre = 1.0 / (ORDER_CELL_RADII * radii[radii.len() - 1]);
    let key = |(index, &place): (usize, &DVec3)| {
        let cell = (place * cells_per_metre).as_i64vec3() & ((1 << ORDER_CELL_BITS) - 1);
        let cell_number = (cell.z << ORDER_CELL_BITS | cell.y) << ORDER_CELL_BITS | cell.x;
        cell_number.cast_unsigned() << ORDER_INDEX_BITS | index as u64
    };
    let mut keys: Vec<u64> = places.iter().enumerate().map(key).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| (key & ((1 << ORDER_INDEX_BITS) - 1)) as u32).collect()
}

/// One particle for each of the grains at these indices. Without clumps, that is what a checkpoint would hold.
pub fn to_device(setup: &Setup, particles: &ParticleColumns, indices: Range<usize>) -> ParticleRecords {
    let scene = &setup.scene;
    let mut records = ParticleRecords::new(setup.features.switches, indices.len() as u32);
    for (index, i) in indices.zip(0..) {
        records.set(links::ID, i, particles.id[index]);
        records.set(links::GROUP, i, particles.group[index].into());
        records.set(head::RADIUS, i, particles.radius[index] as f32);
        let position = setup.space.fixed(particles.position[index]);
        records.set(tile::INDEX, i, position.tile);
        records.set(head::POSITION, i, position.within);

        let group = &scene.groups[particles.group[index]];
        let mass = scene.materials[group.material].particle_mass(particles.radius[index]);
        let mobility = if group.fixed { 0.0 } else { 1.0 };
        records.set(motion::INVERSE_MASS, i, (mobility / mass) as f32);
        records.set(motion::VELOCITY, i, (mobility * particles.velocity[index]).as_vec3());
        records.set(turning::SPIN, i, (mobility * particles.spin[index]).as_vec3());
        if setup.features.switches.has_attitudes {
            setup.clumps.set_turning(group, &particles.row(index), &mut records, i);
        }
    }
    records
}

/// Adds to saved attributes those that follow from them, for particles that get the indices from `first` on.
pub fn add_derived(setup: &Setup, records: &mut ParticleRecords, first: u32) {
    if setup.features.switches.has_clumps {
        setup.clumps.link(records, first);
    }
    for i in 0..records.count() {
        let group = &setup.scene.groups[records.get(links::GROUP, i) as usize];
        records.set(turning::MATERIAL, i, group.material.into());
        records.set(anchor::POSITION, i, records.get(head::POSITION, i));
    }
}

/// The grains, from records that hold a census.
pub fn from_device(setup: &Setup, records: &ParticleRecords) -> ParticleColumns {
    let mut leaders = indices_by_id(records);
    leaders.retain(|&i| !is_in_clump(records, i) || records.get(clump_part::LEADER, i) == i);
    let indices = || leaders.par_iter().copied();
    let position = |i: u32| match is_in_clump(records, i) {
        true => setup.space.follow(anchor_of(records, i), records.get(clump_head::POSITION, i)),
        false => position_of(setup, records, i),
    };
    let turned = if setup.features.switches.has_attitudes { &leaders[..] } else { &[] };
    let rotation = |&i: &u32| rotation_at(&setup.scene.groups[records.get(links::GROUP, i) as usize], records, i);
    // The scene knows a placed particle's radius to the last digit, and its id is its index there.
    let placed_radii = &setup.scene.particles.columns.radius;
    let radius = |i: u32| match placed_radii.get(records.get(links::ID, i) as usize) {
        Some(&placed) => placed,
        None if is_in_clump(records, i) => records.get(clump_head::RADIUS, i).into(),
        None => records.get(head::RADIUS, i).into(),
    };
    ParticleColumns {
        id: indices().map(|i| records.get(links::ID, i)).collect(),
        group: indices().map(|i| records.get(links::GROUP, i).into()).collect(),
        position: indices().map(|i| setup.space.point(position(i))).collect(),
        radius: indices().map(radius).collect(),
        velocity: indices().map(|i| widen(records.get(census_motion::VELOCITY, i))).collect(),
        spin: indices().map(|i| widen(records.get(census_turning::SPIN, i))).collect(),
        load: indices().map(|i| records.get(census_motion::LOAD, i).into()).collect(),
        rotation: turned.par_iter().map(rotation).collect(),
    }
}

/// The device keeps the tile of a particle's anchor, which the particle may have left since.
pub fn position_of(setup: &Setup, records: &ParticleRecords, i: u32) -> FixedPoint {
    setup.space.follow(anchor_of(records, i), records.get(head::POSITION, i))
}

fn anchor_of(records: &ParticleRecords, i: u32) -> FixedPoint {
    FixedPoint { tile: records.get(tile::INDEX, i), within: records.get(anchor::POSITION, i) }
}

/// The indices of the particles that have not been removed, by ascending id. A clump's spheres come in their own order.
pub fn indices_by_id(records: &ParticleRecords) -> Vec<u32> {
    let present = (0..records.count()).into_par_iter().filter(|&i| records.get(head::RADIUS, i) > 0.0);
    // One integer sorts faster than a pair.
    let id_above_index = |i: u32| u64::from(records.get(links::ID, i)) << 32 | u64::from(i);
    let mut keys: Vec<u64> = present.map(id_above_index).collect();
    keys.par_sort_unstable();
    if records.switches().has_clumps {
        let clumps = keys.par_chunk_by_mut(|a, b| a >> 32 == b >> 32);
        clumps.for_each(|own| own.sort_unstable_by_key(|&key| records.get(clump_part::ROW, key as u32)));
    }
    keys.into_iter().map(|key| key as u32).collect()
}

/// Drivers may differ in the sign of a zero, and adding 0 makes every zero positive.
pub fn widen(vector: Vec3) -> DVec3 {
    vector.as_dvec3() + 0.0
}
