//! Clumps on the device: their shapes, and their spheres as particles. `clumps.glsl` describes both.

use std::ops::Range;

use glam::{DQuat, DVec3, IVec4, Vec3, Vec4};

use super::interface::{
    ATTITUDE_COUNTS, END_OF_LIST, NO_SHAPE, RECORDS_PER_SPHERE, attitude, clump_head, clump_motion, clump_part,
    clump_turning, head, links, motion, tile, turning, yielding,
};
use super::records::ParticleRecords;
use super::space::{FixedPoint, Space};
use crate::geometry::{Clump, ClumpSphere};
use crate::scene::{Group, Scene};
use crate::state::Particle;

/// What is smaller than this in a shape is left over from rounding. Products of it would go subnormal on the device.
const NEGLIGIBLE: f64 = 1e-9;

pub type ShapeRow = [[f32; 4]; RECORDS_PER_SPHERE as usize];

pub struct ClumpShapes {
    pub rows: Vec<ShapeRow>,
    /// For each group, the rows of its spheres. A group of plain spheres has only the row `NO_SHAPE`.
    rows_of_groups: Vec<Range<u32>>,
}

/// Rounds a vector or a quaternion for the device.
pub fn narrowed(vector: [f64; 4]) -> [f32; 4] {
    vector.map(|number| if number.abs() < NEGLIGIBLE { 0.0 } else { number as f32 })
}

/// From a group's principal frame to the one that users know it in.
fn principal_of(group: &Group) -> DQuat {
    group.shape.as_ref().map_or(DQuat::IDENTITY, |clump| clump.principal)
}

fn rotation_of(counts: IVec4) -> DQuat {
    DQuat::from_array(counts.as_dvec4().into()).normalize()
}

/// The rotation of the grain at index `i`, from the frame that users know it in.
pub fn rotation_at(group: &Group, records: &ParticleRecords, i: u32) -> DQuat {
    let rotation = rotation_of(records.get(attitude::COUNTS, i)) * principal_of(group).inverse();
    // Adding 0 makes every zero positive.
    DQuat::from_array(rotation.to_array().map(|number| number + 0.0))
}

/// Whether the particle is a sphere of a clump.
pub fn is_in_clump(records: &ParticleRecords, i: u32) -> bool {
    records.switches().has_clumps && records.get(clump_part::ROW, i) != NO_SHAPE
}

fn row_of(clump: &Clump, sphere: &ClumpSphere, has_next: bool) -> ShapeRow {
    let [first, second] = clump.levers(sphere);
    let center = clump.principal.inverse() * sphere.center;
    let records = [
        center.extend(sphere.radius),
        first.extend(clump.area),
        second.extend(clump.most_contacts() as f64),
        clump.moments.recip().extend(has_next.into()),
    ];
    records.map(|record| narrowed(record.into()))
}

impl ClumpShapes {
    pub fn new(scene: &Scene) -> Self {
        let mut rows = vec![ShapeRow::default(); NO_SHAPE as usize + 1];
        let mut add = |group: &Group| {
            let Some(clump) = &group.shape else { return NO_SHAPE..NO_SHAPE + 1 };
            let (first, count) = (rows.len() as u32, clump.spheres.len());
            rows.extend(clump.spheres.iter().zip(1..).map(|(sphere, number)| row_of(clump, sphere, number < count)));
            first..rows.len() as u32
        };
        let rows_of_groups = scene.groups.iter().map(&mut add).collect();
        Self { rows, rows_of_groups }
    }

    fn rows_at(&self, records: &ParticleRecords, i: u32) -> &Range<u32> {
        &self.rows_of_groups[records.get(links::GROUP, i) as usize]
    }

    /// Sets how a grain is turned, and what [`Self::expand`] and an emitter need to make its spheres.
    pub fn set_turning(&self, group: &Group, grain: &Particle, records: &mut ParticleRecords, i: u32) {
        let rotation = (grain.rotation * principal_of(group)).normalize();
        let counts = rotation.to_array().map(|number| (number * f64::from(ATTITUDE_COUNTS)).round() as i32);
        records.set(attitude::COUNTS, i, counts.into());
        if records.switches().has_clumps {
            let moments = group.shape.as_ref().map_or(DVec3::ZERO, |clump| clump.moments);
            let momentum = rotation * (moments * (rotation.inverse() * grain.spin));
            records.set(clump_part::ROW, i, self.rows_at(records, i).start);
            records.set(clump_turning::MOMENTUM, i, momentum.as_vec3());
        }
    }

    /// Turns one particle for each grain into one for each sphere.
    pub fn expand(&self, space: &Space, grains: &ParticleRecords) -> ParticleRecords {
        let rows = |grain: u32| self.rows_at(grains, grain).clone().map(move |row| (grain, row));
        let all: Vec<(u32, u32)> = (0..grains.count()).flat_map(rows).collect();
        let mut spheres = grains.select(all.iter().map(|&(grain, _)| grain));
        for (i, (grain, row)) in (0..).zip(all).filter(|&(_, (_, row))| row != NO_SHAPE) {
            let center = FixedPoint { tile: grains.get(tile::INDEX, grain), within: grains.get(head::POSITION, grain) };
            let (radius, velocity) = (grains.get(head::RADIUS, grain), grains.get(motion::VELOCITY, grain));
            if row == self.rows_at(grains, grain).start {
                spheres.set(clump_head::POSITION, i, center.within);
                spheres.set(clump_head::RADIUS, i, radius);
                spheres.set(clump_motion::VELOCITY, i, velocity);
            }
            let shape = Vec4::from(self.rows[row as usize][0]);
            let offset =
                rotation_of(grains.get(attitude::COUNTS, grain)) * shape.truncate().as_dvec3() * f64::from(radius);
            let position =
                space.follow(center, center.within.wrapping_add_signed((offset / space.unit()).round().as_ivec3()));
            let spin: Vec3 = grains.get(turning::SPIN, grain);
            spheres.set(clump_part::ROW, i, row);
            spheres.set(tile::INDEX, i, position.tile);
            spheres.set(head::POSITION, i, position.within);
            spheres.set(head::RADIUS, i, radius * shape.w);
            spheres.set(motion::VELOCITY, i, velocity + spin.cross(offset.as_vec3()));
            // The device works the levers and the sharers out in the first substep.
            spheres.set(yielding::SHARERS, i, u32::from(grains.get(motion::INVERSE_MASS, grain) != 0.0));
        }
        spheres
    }

    /// Links the spheres of each clump. They lie in order, and the first of these particles gets the index `first`.
    pub fn link(&self, records: &mut ParticleRecords, first: u32) {
        for i in 0..records.count() {
            let (row, rows) = (records.get(clump_part::ROW, i), self.rows_at(records, i));
            records.set(clump_part::LEADER, i, first + i - (row - rows.start));
            records.set(clump_part::NEXT, i, if row + 1 < rows.end { first + i + 1 } else { END_OF_LIST });
        }
    }

    /// Whether [`Self::link`] would give only indices below `total`.
    pub fn can_link(&self, records: &ParticleRecords, first: u32, total: u32) -> bool {
        (0..records.count()).all(|i| {
            let (row, rows) = (records.get(clump_part::ROW, i), self.rows_at(records, i));
            rows.contains(&row) && row - rows.start <= first + i && rows.end - row <= total - (first + i)
        })
    }
}
