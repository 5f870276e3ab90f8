//! Which parts of the pipeline a scene needs.

use crate::gpu::Constant;
use crate::material::{ContactModel, MaterialId};
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::scene::{Dimensions, Motion, Role, Side};

/// The parts of the shaders that a scene uses. The rest are compiled out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Features {
    pub planar: bool,
    pub hertz: bool,
    pub rolling: bool,
    pub cohesion: bool,
    pub mixed_materials: bool,
    pub periodic: bool,
    /// A bit for each side: low x, high x, low y and so on.
    pub walls: u32,
    pub open_sides: u32,
    pub terrain: bool,
    pub solids: bool,
    pub sensors: bool,
    pub moving_solids: bool,
    /// Particles push some object, so the object solver waits for them.
    pub coupled: bool,
    pub fields: bool,
}

/// The objects that particles notice, by index.
pub fn met_objects(scene: &PlacedScene) -> impl Iterator<Item = usize> {
    let objects = scene.objects.iter().enumerate();
    objects.filter(|(_, object)| object.meets_particles && object.role != Role::Collectable).map(|(index, _)| index)
}

pub fn substep_length(scene: &PreparedScene) -> f64 {
    scene.dt / f64::from(scene.stepping.substeps)
}

impl Features {
    pub fn of(scene: &PlacedScene) -> Self {
        let sides = |kind: Side| {
            let sides = scene.domain.iter().flat_map(|domain| domain.sides[..scene.dimensions.count()].as_flattened());
            sides.enumerate().map(|(bit, &side)| u32::from(side == kind) << bit).sum::<u32>()
        };
        let own: Vec<MaterialId> = scene.groups.iter().map(|group| group.material).collect();
        let all = scene.materials.ids();
        let surfaces = || own.iter().flat_map(|&a| all.clone().map(move |b| scene.materials.surface(a, b)));
        let met = || met_objects(scene).map(|index| &scene.objects[index]);
        let motion = |body: usize| &scene.bodies[body].motion;
        Self {
            planar: scene.dimensions == Dimensions::Two,
            hertz: scene.contact.model == ContactModel::Hertz,
            rolling: surfaces().any(|surface| surface.rolling_friction > 0.0),
            cohesion: surfaces().any(|surface| surface.cohesion > 0.0),
            mixed_materials: own.iter().any(|&material| material != own[0]),
            periodic: sides(Side::Periodic) != 0,
            walls: sides(Side::Wall),
            open_sides: sides(Side::Open),
            terrain: scene.terrain.is_some(),
            solids: met().next().is_some(),
            sensors: met().any(|object| object.role != Role::Solid),
            moving_solids: met().any(|object| !scene.is_fixed(object)),
            coupled: met()
                .any(|object| object.role == Role::Solid && matches!(motion(object.body), Motion::Dynamic { .. })),
            fields: !scene.fields.is_empty(),
        }
    }

    /// Whether particles can touch anything but each other.
    pub fn has_boundaries(&self) -> bool {
        self.walls != 0 || self.terrain || self.solids
    }

    /// Whether particles can be removed or counted.
    pub fn senses(&self) -> bool {
        self.open_sides != 0 || self.sensors
    }

    /// The specialisation constants of `params.glsl`, `plane.glsl` and `contact_law.glsl`.
    pub fn constants(&self, levels: usize) -> Vec<Constant> {
        vec![
            (0, self.planar.into()),
            (1, self.hertz.into()),
            (2, self.rolling.into()),
            (3, self.cohesion.into()),
            (4, levels as u32),
            (5, self.mixed_materials.into()),
            (6, self.periodic.into()),
            (7, self.has_boundaries().into()),
            (8, self.terrain.into()),
            (9, self.solids.into()),
            (10, self.fields.into()),
        ]
    }
}
