//! The scene's constants in the form that the shaders take.

use std::f64::consts::PI;

use glam::DVec3;

use super::Setup;
use super::layout::Layout;
use super::plan::substep_length;
use super::shaders::{Constants, Pair, Params};
use crate::geometry::Bounds;
use crate::material::{ContactModel, MaterialId};
use crate::prepare::PreparedScene;
use crate::scene::Scene;
use crate::solids::DeviceGround;

/// The units in which the device sums loads and masses as whole numbers.
#[derive(Debug, Clone, Copy)]
pub struct Units {
    pub per_newton: f32,
    pub per_kilogram: f32,
    /// A torque counts as a force at the reciprocal of this lever.
    pub inverse_lever: f32,
}

impl Units {
    pub fn new(scene: &PreparedScene, level_radii: &[f64]) -> Self {
        let radius = level_radii[level_radii.len() - 1].max(0.05 * level_radii[0]);
        let materials = scene.groups.iter().map(|group| &scene.materials[group.material]);
        let mass = materials.map(|material| material.particle_mass(radius)).fold(f64::INFINITY, f64::min);
        let dt = substep_length(scene);
        // No stable contact pushes such a particle by its radius in one substep.
        let violent = mass * radius / (dt * dt);
        Self {
            per_newton: ((1u64 << 36) as f64 / violent) as f32,
            per_kilogram: ((1u64 << 26) as f64 / mass) as f32,
            inverse_lever: (1.0 / (64.0 * radius)) as f32,
        }
    }
}

pub fn params(setup: &Setup, layout: &Layout) -> Constants {
    let Setup { scene, space, features, tuning, units, .. } = setup;
    let dt = substep_length(scene);
    let domain = scene.domain.as_ref().map_or(Bounds::around(DVec3::ZERO, DVec3::ZERO), |domain| domain.bounds);
    let (low, high, stride) = (space.place(domain.min), space.place(domain.max), space.stride());
    let map_origin = scene.terrain.as_ref().map_or(DVec3::ZERO, |terrain| {
        let origin = -DeviceGround::map_from_world(&terrain.heightmap, DVec3::ZERO);
        if features.planar { DVec3::new(origin.x, origin.z, origin.y) } else { origin }
    });
    let map = space.place(map_origin);
    let lookahead = f64::from(tuning.check_interval - 1) * dt;
    let reserve = (0.4 * lookahead * scene.stepping.expected_speed).min(0.15 * tuning.skin);
    let squared = |speed: f64| (speed * speed).min(1e30) as f32;
    let own_material = scene.groups[0].material;
    let given_params = Params {
        unit: space.unit().as_vec3().into(),
        dt: dt as f32,
        counts_per_velocity: (dt / space.unit()).as_vec3().into(),
        inverse_dt: (1.0 / dt) as f32,
        coarse_stride: stride.coarse.into(),
        half_skin: (0.5 * tuning.skin) as f32,
        fine_stride: stride.fine.into(),
        lookahead: lookahead as f32,
        period: space.period.into(),
        rebuild_distance: (0.499 * tuning.skin - reserve) as f32,
        gravity: scene.gravity.as_vec3().into(),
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
        near_solids: layout.near_solids,
        boundary_history: layout.boundary_history,
        lists: layout.lists,
        histories: layout.histories,
        store_size: layout.store_size,
        cell_count: layout.cell_count,
        cell_starts: layout.cell_starts,
        run_sums: layout.run_sums,
        block_sums: layout.block_sums,
        near_list: layout.near_list,
        new_places: layout.new_places,
        body_count: setup.met.bodies.len() as u32,
        field_count: scene.fields.len() as u32,
        // Positions follow a particle only while it moves less than half a tile in a substep.
        runaway_speed_squared: squared(0.25 * space.tile.min_element() / dt),
        inverse_lever: units.inverse_lever,
        particle_pair: pair(scene, own_material, own_material),
    };
    Constants { given_params, levels: tuning.levels(space) }
}

/// Every pair of materials, row by row.
pub fn pairs(scene: &Scene) -> Vec<Pair> {
    let all = scene.materials.ids();
    all.clone().flat_map(|a| all.clone().map(move |b| pair(scene, a, b))).collect()
}

pub fn pair(scene: &Scene, a: MaterialId, b: MaterialId) -> Pair {
    let materials = &scene.materials;
    let (surface, youngs) = (materials.surface(a, b), materials.effective_youngs_modulus(a, b));
    let (normal, tangential, damping, area) = match scene.contact.model {
        // The factor of √(5/6) makes the restitution of a Hertz contact that of a linear one with the same ratio.
        ContactModel::Hertz => (2.0 * youngs, 8.0 * materials.effective_shear_modulus(a, b), (5.0f64 / 6.0).sqrt(), PI),
        ContactModel::Linear { stiffness } => {
            (stiffness, 2.0 / 7.0 * stiffness, 1.0, PI * libm::pow(0.75 * stiffness / youngs, 2.0 / 3.0))
        }
    };
    let damping = 2.0 * damping * surface.damping_ratio();
    let tangential_damping = scene.contact.tangential_damping * damping * tangential.sqrt();
    Pair {
        springs: [normal, tangential.sqrt(), damping * normal.sqrt(), tangential_damping].map(|value| value as f32),
        surface: [surface.friction, surface.rolling_friction, surface.cohesion * area, normal.sqrt()]
            .map(|value| value as f32),
    }
}
