//! The scene's constants in the form that the shaders take.

use std::f64::consts::PI;

use glam::{DVec3, IVec3, Vec3Swizzles};

use super::bonds::BondBuffer;
use super::features::{drain, substep_length};
use super::interface::SECTION_RECORDS;
use super::setup::Setup;
use super::storage::Storage;
use super::structs::{Pair, Params, Uniforms};
use crate::geometry::Bounds;
use crate::material::{ContactModel, MaterialId};
use crate::scene::{Group, Scene};
use crate::solids::DeviceGround;
use crate::terrain::CREEP_SHARE;

/// A particle asks for a rebuild just before it has used up its half of the skin.
const REBUILD_SKIN_SHARE: f64 = 0.499;
/// A particle keeps some distance in reserve for a collision before the next check. That is the first share of the
/// distance that the scene's expected speed covers by then, but no more than the second share of the skin.
const RESERVE_TRAVEL_SHARE: f64 = 0.4;
const MAX_RESERVE_SKIN_SHARE: f64 = 0.15;
/// An anchor leads by no more than this share of the distance that asks for a rebuild. The rest is for a rebound.
const MAX_LEAD_SHARE: f64 = 0.8;
/// Positions follow a particle only while it moves less than half a tile in a substep, so this much is a blow-up.
const RUNAWAY_TILE_SHARE: f64 = 0.25;
/// The contact law says when a neck snaps, and rounding must not end one before that.
const NECK_MARGIN: f64 = 1.01;
/// Keeps the square of a speed within an f32.
const MAX_SPEED_SQUARED: f64 = 1e30;

pub fn uniforms(setup: &Setup, storage: &Storage, bonds: &BondBuffer, first_clock: u64) -> Uniforms {
    let layout = &storage.layout;
    let Setup { scene, space, features, tuning, units, .. } = setup;
    let dt = substep_length(scene);
    let drain = drain(scene, &setup.current).unwrap_or(0.0) * scene.dimensions.up();
    let domain = scene.domain.as_ref().map_or(Bounds::around(drain, DVec3::ZERO), |domain| domain.bounds);
    let low = space.place(domain.min);
    let high = space.place(domain.max);
    let map = space.place(map_origin(setup));
    let is_periodic = space.period.cmpgt(IVec3::ZERO);
    let stride = space.stride();
    let lookahead = f64::from(tuning.check_interval - 1) * dt;
    let reserve = f64::min(
        RESERVE_TRAVEL_SHARE * lookahead * scene.stepping.expected_speed,
        MAX_RESERVE_SKIN_SHARE * tuning.skin,
    );
    let rebuild_distance = REBUILD_SKIN_SHARE * tuning.skin - reserve;
    let squared = |speed: f64| (speed * speed).min(MAX_SPEED_SQUARED) as f32;
    let first_material = scene.groups[0].material;
    let given_params = Params {
        unit: space.unit().as_vec3().into(),
        dt: dt as f32,
        counts_per_velocity: (dt / space.unit()).as_vec3().into(),
        inverse_dt: (1.0 / dt) as f32,
        coarse_stride: stride.coarse.into(),
        half_skin: (0.5 * tuning.skin) as f32,
        fine_stride: stride.fine.into(),
        lookahead: (tuning.lookahead_share * lookahead) as f32,
        period: space.period.into(),
        rebuild_distance: rebuild_distance as f32,
        inverse_period: DVec3::select(is_periodic, domain.size().recip(), DVec3::ZERO).as_vec3().into(),
        far_distance: setup.far_distance as f32,
        gravity: setup.current.gravity.as_vec3().into(),
        allowed_speed_squared: squared(scene.stepping.allowed_speed),
        low_coarse: low.coarse.into(),
        walls: features.walls,
        low_fine: low.fine.into(),
        open_sides: features.open_sides,
        high_coarse: high.coarse.into(),
        material_count: scene.materials.ids().len() as u32,
        high_fine: high.fine.into(),
        terrain_material: scene.terrain.as_ref().map_or(MaterialId::DEFAULT, |terrain| terrain.material).into(),
        map_coarse: map.coarse.into(),
        force_scale: units.per_newton,
        map_fine: map.fine.into(),
        mass_scale: units.per_kilogram,
        capacity: layout.capacity,
        store_size: layout.store_size,
        bucket_count: layout.bucket_count,
        bucket_starts: layout.bucket_starts,
        run_sums: layout.run_sums,
        block_sums: layout.block_sums,
        body_count: setup.met.bodies.len() as u32,
        part_size: storage.part_size,
        runaway_speed_squared: squared(RUNAWAY_TILE_SHARE * space.tile.min_element() / dt),
        inverse_lever: units.inverse_lever,
        section_buckets: layout.bucket_count / features.switches.grid_sections.next_power_of_two(),
        creep_acceleration: (CREEP_SHARE * CREEP_SHARE * setup.current.gravity.length()) as f32,
        neck: if features.switches.adhesion { longest_neck(&setup.current) as f32 } else { 0.0 },
        bonded_ids: bonds.bonded_ids,
        bond_count: bonds.count,
        measured_force_scale: setup.measures.scales.per_newton,
        measured_mass_scale: setup.measures.scales.per_kilogram,
        lead_substeps: tuning.lead_substeps as f32,
        max_lead_speed: (MAX_LEAD_SHARE * rebuild_distance / dt) as f32,
        unused: 0,
        particle_pair: pair(&setup.current, first_material, first_material),
    };
    Uniforms { given_params, levels: tuning.levels(space), sections: sections(scene), first_clock: first_clock as u32 }
}

/// The longest adhesive neck, which is that of the largest sphere on a flat surface. A linear contact has none.
fn longest_neck(scene: &Scene) -> f64 {
    let of_group = |group: &Group| {
        let (_, radius) = group.sphere_radius_range();
        let neck = |other: MaterialId| {
            let modulus = scene.materials.effective_youngs_modulus(group.material, other);
            scene.materials.surface(group.material, other).longest_neck(modulus, radius)
        };
        // A longer neck would be far beyond the theory, and the scene has been warned of its softness.
        radius.min(NECK_MARGIN * scene.materials.ids().map(neck).fold(0.0, f64::max))
    };
    let is_hertz = scene.contact.model == ContactModel::Hertz;
    scene.groups.iter().filter(|_| is_hertz).map(of_group).fold(0.0, f64::max)
}

/// Each group's section of the grid, in a byte. The independent groups have those from 1 on.
fn sections(scene: &Scene) -> [[u32; 4]; SECTION_RECORDS as usize] {
    let mut records = [[0; 4]; SECTION_RECORDS as usize];
    let independent = scene.groups.iter().enumerate().filter(|(_, group)| group.independent);
    for ((group, _), section) in independent.zip(1u32..) {
        records.as_flattened_mut()[group / 4] |= section << (8 * (group % 4));
    }
    records
}

/// Where in the world the origin of the terrain's frame lies.
fn map_origin(setup: &Setup) -> DVec3 {
    let Some(terrain) = &setup.scene.terrain else { return DVec3::ZERO };
    let in_map_axes = -DeviceGround::map_from_world(&terrain.heightmap, DVec3::ZERO);
    if setup.features.switches.planar { in_map_axes.xzy() } else { in_map_axes }
}

/// Every pair of materials, row by row.
pub fn pairs(scene: &Scene) -> Vec<Pair> {
    let row = |a: MaterialId| scene.materials.ids().map(move |b| pair(scene, a, b));
    scene.materials.ids().flat_map(row).collect()
}

/// What a contact model makes of two materials. With Hertz, a stiffness is per metre of contact radius.
struct ModelTerms {
    normal_stiffness: f64,
    tangential_stiffness: f64,
    /// Multiplies the damping ratio.
    damping_factor: f64,
    /// The contact's area over R·overlap for Hertz, and over (R·overlap)^(2/3) for a linear contact.
    area_factor: f64,
}

fn model_terms(scene: &Scene, a: MaterialId, b: MaterialId) -> ModelTerms {
    let youngs = scene.materials.effective_youngs_modulus(a, b);
    match scene.contact.model {
        ContactModel::Hertz => ModelTerms {
            normal_stiffness: 2.0 * youngs,
            tangential_stiffness: 8.0 * scene.materials.effective_shear_modulus(a, b),
            // This makes the restitution of a Hertz contact that of a linear one with the same damping ratio.
            damping_factor: (5.0f64 / 6.0).sqrt(),
            area_factor: PI,
        },
        ContactModel::Linear { stiffness } => ModelTerms {
            normal_stiffness: stiffness,
            // This gives a solid sphere the same period of vibration along the surface as across it.
            tangential_stiffness: 2.0 / 7.0 * stiffness,
            damping_factor: 1.0,
            // Under the load F = k·overlap, Hertz's contact would have the radius (3 F R / 4 E)^(1/3).
            area_factor: PI * libm::pow(0.75 * stiffness / youngs, 2.0 / 3.0),
        },
    }
}

fn pair(scene: &Scene, a: MaterialId, b: MaterialId) -> Pair {
    let surface = scene.materials.surface(a, b);
    let terms = model_terms(scene, a, b);
    let root_normal = terms.normal_stiffness.sqrt();
    let root_tangential = terms.tangential_stiffness.sqrt();
    // A dashpot's coefficient is 2 ζ √(k m), and the shader multiplies by the root of the mass.
    let damping = 2.0 * terms.damping_factor * surface.damping_ratio();
    let normal_damping = damping * root_normal;
    let tangential_damping = scene.contact.tangential_damping * damping * root_tangential;
    let cohesion = surface.cohesion * terms.area_factor;
    let snapping = surface.snapping_width(scene.materials.effective_youngs_modulus(a, b));
    Pair {
        adhesion: [surface.adhesive_pull_off(1.0), snapping, 0.0, 0.0].map(|term| term as f32),
        springs: [terms.normal_stiffness, root_tangential, normal_damping, tangential_damping].map(|term| term as f32),
        surface: [surface.friction, surface.rolling_friction, cohesion, root_normal].map(|term| term as f32),
    }
}
