//! What a scene needs of the pipeline: which features, which grids, and how wide a skin.

use glam::{DVec3, IVec3};

use super::shaders::{Level, MOST_LEVELS};
use super::space::Space;
use crate::gpu::Constant;
use crate::material::{ContactModel, MaterialId};
use crate::scene::{Dimensions, Motion, Role, Scene, Side};

/// Particles this many times smaller than the largest of a level start another.
const LEVEL_RATIO: f64 = 2.2;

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

/// Choices that change the speed and never the result.
#[derive(Debug, Clone, PartialEq)]
pub struct Tuning {
    /// The largest radius of each level, from the largest down.
    pub level_radii: Vec<f64>,
    /// Particles nearer than this are listed as neighbours.
    pub skin: f64,
    /// The device checks for a rebuild once in this many substeps.
    pub check_interval: u32,
}

/// The objects that particles notice, by index.
pub fn met_objects(scene: &Scene) -> impl Iterator<Item = usize> {
    let objects = scene.objects.iter().enumerate();
    objects.filter(|(_, object)| object.meets_particles && object.role != Role::Collectable).map(|(index, _)| index)
}

pub fn substep_length(scene: &Scene) -> f64 {
    scene.dt / f64::from(scene.stepping.substeps)
}

impl Features {
    pub fn of(scene: &Scene) -> Self {
        let sides = |kind: Side| {
            let sides = scene.domain.iter().flat_map(|domain| domain.sides[..scene.dimensions.count()].as_flattened());
            sides.enumerate().map(|(bit, &side)| u32::from(side == kind) << bit).sum::<u32>()
        };
        let own: Vec<MaterialId> = scene.groups.iter().map(|group| group.material).collect();
        let all = 0..scene.materials.list.len();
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
            moving_solids: met().any(|object| *motion(object.body) != Motion::Fixed),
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
    pub fn constants(&self, tuning: &Tuning) -> Vec<Constant> {
        vec![
            (0, self.planar.into()),
            (1, self.hertz.into()),
            (2, self.rolling.into()),
            (3, self.cohesion.into()),
            (4, tuning.level_radii.len() as u32),
            (5, self.mixed_materials.into()),
            (6, self.periodic.into()),
            (7, self.has_boundaries().into()),
            (8, self.terrain.into()),
            (9, self.solids.into()),
            (10, self.fields.into()),
        ]
    }
}

/// The largest radius of each class of sizes; none if the scene can hold no particle.
pub fn level_radii(scene: &Scene) -> Vec<f64> {
    let largest_up_to = |limit: f64| {
        let placed = scene.groups.iter().flat_map(|group| &group.placed).map(|seed| seed.radius);
        let emitted = scene.groups.iter().filter(|group| group.emitter.is_some()).map(|group| group.radius_range);
        let emitted = emitted.filter(|&(low, _)| low <= limit).map(|(_, high)| high.min(limit));
        placed.filter(|&radius| radius <= limit).chain(emitted).reduce(f64::max)
    };
    std::iter::successors(largest_up_to(f64::INFINITY), |radius| largest_up_to(radius / LEVEL_RATIO))
        .take(MOST_LEVELS)
        .collect()
}

impl Tuning {
    pub fn new(scene: &Scene, space: &Space, level_radii: Vec<f64>, count: usize) -> Self {
        let (largest, smallest) = (level_radii[0], level_radii[level_radii.len() - 1]);
        let stride = scene.stepping.expected_speed * substep_length(scene);
        let usual = if scene.dimensions == Dimensions::Two { 0.8 } else { 0.45 } * smallest;
        // A pair must not meet by two routes round a periodic domain.
        let skin = usual.min(0.49 * space.tile.min_element() - 2.0 * largest);
        // A check costs a few empty dispatches, which matter only beside a small substep.
        let most_interval = (100_000 / count.max(1)).clamp(2, 12) as f64;
        Self { level_radii, skin, check_interval: (0.25 * skin / stride).clamp(1.0, most_interval) as u32 }
    }

    /// Each level's cells are as small as still puts all neighbours of its own size in adjacent ones.
    pub fn levels(&self, space: &Space) -> [Level; MOST_LEVELS] {
        std::array::from_fn(|level| {
            let radius = self.level_radii[level.min(self.level_radii.len() - 1)];
            let fitting =
                (16.0 * space.tile / (1.002 * (2.0 * radius + self.skin))).min(DVec3::splat(65_535.0)).as_ivec3();
            // A period must hold a whole number of cells.
            let multiple = space.period.map(|tiles| 16 >> tiles.trailing_zeros().min(4));
            let sixteenths: IVec3 = fitting / multiple * multiple;
            Level {
                sixteenths: sixteenths.into(),
                largest_radius: radius as f32,
                cells_per_metre: (sixteenths.as_dvec3() / (16.0 * space.tile)).as_vec3().into(),
                unused: 0.0,
            }
        })
    }
}
