//! The sums that the device makes for a sample, as `sample.glsl` describes them, and their meaning.

use bytemuck::Zeroable;
use glam::{DVec3, DVec4, IVec3, UVec3, Vec4Swizzles};
use xxhash_rust::xxh3::Xxh3;

use super::interface::{GroupSum, SAMPLE_UNITS};
use super::setup::Setup;
use super::space::FixedPoint;
use super::structs::{GroupSample, Occupancy};
use super::tallies::SolidTally;
use crate::scene::{Group, Role};
use crate::state::{ContactCounts, GroupSums, ParticleSums, SensorTally, State};

/// The fine part of a sum counts these.
const FINE_UNIT: f64 = 1.0 / (1 << 22) as f64;
const SIGN_BIT: u32 = 1 << 31;

/// What the device reports of a sample.
pub struct Sample {
    pub groups: Vec<GroupSample>,
    /// One for each solid, if any is a sensor or a sink.
    pub occupancies: Vec<Occupancy>,
}

/// Each group's record before any particle has been added to it.
pub fn empty_group_samples(setup: &Setup) -> Vec<GroupSample> {
    let origin = setup.space.point(FixedPoint::default());
    let empty = |group: &Group| {
        let (_, radius) = group.radius_range;
        GroupSample {
            radius: radius as f32,
            inverse_radius: radius.recip() as f32,
            mass: (largest_mass(setup, group) * f64::from(setup.units.per_kilogram)) as f32,
            abyss: setup.scene.abyss.map_or(f32::MIN, |level| (level - origin.dot(setup.scene.dimensions.up())) as f32),
            ..GroupSample::zeroed()
        }
    };
    setup.scene.groups.iter().map(empty).collect()
}

impl Sample {
    /// Fills in a state's sums, its contacts and sensors, and the loads on its objects.
    pub fn apply(&self, setup: &Setup, tallies: &[SolidTally], state: &mut State) {
        let groups = setup.scene.groups.iter().zip(&self.groups).map(|(group, sample)| sample.sums(setup, group));
        state.sums = ParticleSums { groups: groups.collect(), hash: self.hash(setup) };
        state.contacts = self.contacts();
        for (solid, (&object, tally)) in setup.met.solids.iter().zip(tallies).enumerate() {
            let now = &mut state.objects[object];
            now.particle_force = tally.mean_force(&setup.units, setup.substeps());
            now.particle_torque = tally.mean_torque(&setup.units, setup.substeps());
            if setup.scene.objects[object].role != Role::Solid {
                let Occupancy { count, mass } = if now.present { self.occupancies[solid] } else { Zeroable::zeroed() };
                state.sensors.push(SensorTally {
                    object,
                    inside: wide(count) as u64,
                    inside_mass: wide(mass) as f64 / f64::from(setup.units.per_kilogram),
                    passed: tally.passed(),
                    passed_mass: tally.passed_mass(&setup.units),
                });
            }
        }
        state.sensors.sort_by_key(|sensor| sensor.object);
    }

    fn contacts(&self) -> ContactCounts {
        let mut counts = ContactCounts::default();
        for group in &self.groups {
            let [particles, terrain, objects, walls] = group.row(GroupSum::Contacts).map(i64::cast_unsigned);
            counts.particle_particle += particles;
            counts.particle_terrain += terrain;
            counts.particle_object += objects;
            counts.particle_wall += walls;
            let [_, _, overlap, _] = group.extents.motion.map(f32::from_bits);
            counts.max_overlap = counts.max_overlap.max(overlap.into());
        }
        counts
    }

    fn hash(&self, setup: &Setup) -> u64 {
        let mut hasher = Xxh3::new();
        // The device hashes positions in counts, and these say what a count means.
        for vector in [setup.space.point(FixedPoint::default()), setup.space.tile] {
            hasher.update(vector.to_array().map(f64::to_le_bytes).as_flattened());
        }
        for group in &self.groups {
            // Each thread's sums of the two words wrap, so only the low halves of the totals are independent of the
            // order.
            let [_, _, first, second] = group.row(GroupSum::Counts);
            hasher.update([first as u32, second as u32].map(u32::to_le_bytes).as_flattened());
        }
        hasher.digest()
    }
}

impl GroupSample {
    fn row(&self, row: GroupSum) -> [i64; 4] {
        std::array::from_fn(|component| wide(self.sums[4 * row as usize + component]))
    }

    /// In masses of the group's largest particle.
    fn total(&self, whole: GroupSum, fine: GroupSum) -> DVec4 {
        let floats = |row: GroupSum| DVec4::from(self.row(row).map(|sum| sum as f64));
        (floats(whole) + floats(fine) * FINE_UNIT) / f64::from(SAMPLE_UNITS)
    }

    fn sums(&self, setup: &Setup, group: &Group) -> GroupSums {
        let [count, below_ground, ..] = self.row(GroupSum::Counts).map(i64::cast_unsigned);
        let [off_map, ..] = self.row(GroupSum::OffMap).map(i64::cast_unsigned);
        let position = self.total(GroupSum::WholePosition, GroupSum::FinePosition);
        let velocity = self.total(GroupSum::WholeVelocity, GroupSum::FineVelocity);
        let spin = self.total(GroupSum::WholeSpin, GroupSum::FineSpin);
        let weight = position.w;
        if weight == 0.0 {
            return GroupSums { count, below_ground, off_map, ..GroupSums::default() };
        }
        let [velocity_scale, spin_scale, tile_scale, _] = self.scales.map(f64::from);
        let [max_speed, _, _, max_speed_in_reach] =
            self.extents.motion.map(|square| f64::from(f32::from_bits(square)).sqrt());
        let lowest_tile: IVec3 = (!UVec3::from_slice(&self.extents.lowest_tile) ^ SIGN_BIT).as_ivec3();
        let corner = setup.space.point(FixedPoint { tile: lowest_tile, within: UVec3::ZERO });
        let mean = |sum: DVec4, scale: f64| -> DVec3 { sum.xyz() / (weight * scale) };
        let mass = largest_mass(setup, group);
        let (_, radius) = group.radius_range;
        GroupSums {
            count,
            below_ground,
            off_map,
            mass: mass * weight,
            kinetic_energy: 0.5 * mass * velocity.w / (velocity_scale * velocity_scale),
            // ½ I ω², with I = ⅖ m r² for a solid sphere.
            rotational_energy: 0.2 * mass * radius * radius * spin.w / (spin_scale * spin_scale),
            max_speed,
            max_speed_in_reach: if setup.features.switches.has_terrain { max_speed_in_reach } else { max_speed },
            center_of_mass: corner + mean(position, tile_scale) * setup.space.tile,
            mean_velocity: mean(velocity, velocity_scale),
            mean_spin: mean(spin, spin_scale),
        }
    }
}

fn largest_mass(setup: &Setup, group: &Group) -> f64 {
    let (_, radius) = group.radius_range;
    setup.scene.materials[group.material].particle_mass(radius)
}

fn wide([low, high]: [u32; 2]) -> i64 {
    (u64::from(high) << 32 | u64::from(low)).cast_signed()
}
