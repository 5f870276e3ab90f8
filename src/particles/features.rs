//! Which parts of the pipeline a scene needs.

use super::interface::SceneSwitches;
use super::met_objects::{has_linked_sets, is_light, met_objects};
use crate::geometry::Shape;
use crate::gpu::ShaderBuild;
use crate::material::{ContactModel, MaterialId};
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::scene::{Dimensions, Motion, Object, Role, Side};
use crate::state::BodyId;

/// The neighbours that a particle's columns hold: enough for a dense packing of like sizes, and a multiple of 4.
const COLUMN_SLOTS_IN_2D: u32 = 8;
const COLUMN_SLOTS_IN_3D: u32 = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Features {
    pub switches: SceneSwitches,
    /// This and `open_sides` have a bit for each side: low x, high x, low y and so on.
    pub walls: u32,
    pub open_sides: u32,
    /// Particles can be removed or counted.
    pub senses: bool,
    pub has_moving_solids: bool,
    /// Particles push some object, so the object solver waits for them.
    pub is_coupled: bool,
}

pub fn substep_length(scene: &PreparedScene) -> f64 {
    scene.dt / f64::from(scene.stepping.substeps)
}

impl Features {
    pub fn of(scene: &PlacedScene, build: ShaderBuild) -> Self {
        let materials: Vec<MaterialId> = scene.groups.iter().map(|group| group.material).collect();
        let foreseen = scene.changes.foreseen;
        let met = || met_objects(scene).map(|index| &scene.objects[index]);
        let is_dynamic = |body: BodyId| matches!(scene.bodies[body].motion, Motion::Dynamic { .. });

        let is_mesh = |shape: &Shape| matches!(shape, Shape::Mesh(_) | Shape::Hull(_));

        let planar = scene.dimensions == Dimensions::Two;
        let rolling =
            foreseen.rolling_friction || scene.particle_surfaces().any(|surface| surface.rolling_friction > 0.0);
        let walls = side_bits(scene, Side::Wall);
        let open_sides = side_bits(scene, Side::Open);
        let has_terrain = scene.terrain.is_some();
        let has_solids = met().next().is_some();
        let sensors = || met().filter(|object| object.role != Role::Solid);
        let has_linked_sets = has_linked_sets(scene);
        let carriers = || scene.joints.iter().filter_map(|joint| Some(&scene.objects[joint.b?]));
        let swerves = |object: &Object| scene.bodies[object.body].motion.unsteady_path().is_some();
        let column_slots = if planar { COLUMN_SLOTS_IN_2D } else { COLUMN_SLOTS_IN_3D };
        let history_records = if rolling { 2 } else { 1 };
        let springs = column_slots * history_records;
        let switches = SceneSwitches {
            planar,
            hertz: scene.contact.model == ContactModel::Hertz,
            rolling,
            cohesion: foreseen.cohesion || scene.particle_surfaces().any(|surface| surface.cohesion > 0.0),
            adhesion: foreseen.adhesion || scene.particle_surfaces().any(|surface| surface.adhesion > 0.0),
            has_clumps: scene.has_clumps(),
            has_bonds: !scene.bonds.is_empty(),
            has_attitudes: scene.has_clumps() || !scene.bonds.is_empty(),
            mixed_materials: materials.iter().any(|&material| material != materials[0]),
            periodic: side_bits(scene, Side::Periodic) != 0,
            has_boundaries: walls != 0 || has_terrain || has_solids,
            has_terrain,
            has_ground_types: scene.terrain.as_ref().is_some_and(|terrain| terrain.cover.types.is_some()),
            has_roughness: scene.terrain.as_ref().is_some_and(|terrain| terrain.cover.bumps.is_some()),
            has_solids,
            has_solid_meshes: met().any(|object| object.role == Role::Solid && is_mesh(&object.shape)),
            has_fields: !scene.fields.is_empty(),
            has_waypoints: met().any(swerves) || has_linked_sets && carriers().any(swerves),
            has_light_bodies: met().any(|object| is_light(scene, &scene.bodies[object.body])),
            has_linked_sets,
            has_joints: !scene.joints.is_empty() && has_linked_sets,
            has_belts: foreseen.belts || scene.has_belts(),
            has_sensors: sensors().next().is_some(),
            has_moving_sensors: sensors().any(|object| !scene.is_fixed(object)),
            has_emitters: scene.groups.iter().any(|group| group.emitter().is_some()),
            follows_rocks: scene.follows_rocks(),
            grid_sections: 1 + scene.groups.iter().filter(|group| group.independent).count() as u32,
            column_slots,
            list_records: column_slots / 4,
            history_records,
            history_columns: match build {
                ShaderBuild::Software => springs,
                ShaderBuild::Gpu => springs / 4 * 3,
            },
        };
        Self {
            switches,
            walls,
            open_sides,
            senses: open_sides != 0 || switches.has_sensors,
            has_moving_solids: met().any(|object| !scene.is_fixed(object)),
            is_coupled: met().any(|object| object.role == Role::Solid && is_dynamic(object.body)),
        }
    }

    /// Those of a run of `scene` whose changes so far have led to `current`.
    pub fn in_run(scene: &PreparedScene, current: &PlacedScene, build: ShaderBuild) -> Self {
        let features = Self::of(current, build);
        match drain(scene, current) {
            Some(_) => Self { open_sides: 1 << (2 * (scene.dimensions.count() - 1)), senses: true, ..features },
            None => features,
        }
    }
}

/// The height at which independent rocks that have left the terrain are removed, as by an open floor. They would
/// otherwise soon outrun the substep.
pub fn drain(scene: &PreparedScene, current: &PlacedScene) -> Option<f64> {
    let has_rocks = scene.groups.iter().any(|group| group.independent);
    if has_rocks && scene.domain.is_none() && !current.changes.foreseen.lift { scene.abyss } else { None }
}

/// A bit for each side of the domain that is of this kind.
fn side_bits(scene: &PlacedScene, kind: Side) -> u32 {
    let Some(domain) = &scene.domain else { return 0 };
    let sides = domain.sides[..scene.dimensions.count()].as_flattened();
    sides.iter().enumerate().map(|(bit, &side)| u32::from(side == kind) << bit).sum()
}
