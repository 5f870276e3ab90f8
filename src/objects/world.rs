//! What a step never changes: the shapes, their sizes, and how they belong together.

use std::sync::Arc;

use glam::{DVec3, IVec3};

use super::joints::Joints;
use super::periods::Periods;
use super::rigid::RigidState;
use super::scale::Scale;
use super::traits::{BodyTraits, ObjectTraits};
use super::unwrapped::Unwrapped;
use crate::geometry::{Bounds, Pose, Separation, Shape};
use crate::material::{MaterialId, Surface};
use crate::placement::PlacedScene;
use crate::query::{self, Images, ObjectTree};
use crate::scene::{Crowd, Dimensions, Domain, Filters, Motion, Path, Role};
use crate::state::{BodyId, ObjectId, Party};

/// The share of `dt` by which a path is looked at before or after a key, to get the motion on that side.
const INSTANT_SHARE: f64 = 1e-7;
/// Things at rest keep their contact ready up to this share of their size apart.
const MARGIN_SHARE: f64 = 4e-3;

pub struct World {
    pub scene: Arc<PlacedScene>,
    pub is_planar: bool,
    /// A time far shorter than a step. A path's motion on either side of a key is read that far from the key.
    pub instant: f64,
    /// Each object's shape, as contacts take it. In 2D it is flattened.
    pub shapes: Vec<Shape>,
    /// One for each object.
    pub scales: Vec<Scale>,
    pub object_traits: Vec<ObjectTraits>,
    /// One for each body.
    pub traits: Vec<BodyTraits>,
    pub joints: Joints,
    /// The bodies that are on paths.
    pub kinematic: Vec<BodyId>,
    /// The objects on fixed bodies, if anything moves.
    pub fixed: Unwrapped,
    /// The terrain's box, if anything moves.
    pub ground: Option<Bounds>,
    /// The part of that box which periodic sides repeat.
    pub repeated_ground: Option<Bounds>,
    /// A point and the inward normal of each of the domain's walls.
    pub walls: Vec<(DVec3, DVec3)>,
    pub periods: Option<Periods>,
    pub has_sensors: bool,
    /// Whether each body's way through a step is recorded. Sensors and some measures need it.
    pub keeps_legs: bool,
    /// Whether any object's surface moves along it.
    pub has_belts: bool,
    /// The filters of the terrain and of the domain.
    scenery_filters: [Filters; 2],
}

impl World {
    pub fn new(scene: &Arc<PlacedScene>) -> Self {
        let is_planar = scene.dimensions == Dimensions::Two;
        let as_met = |shape: &Shape| if is_planar { flattened(shape) } else { shape.clone() };
        let shapes: Vec<Shape> = scene.objects.iter().map(|object| as_met(&object.shape)).collect();

        let mut objects_of = vec![Vec::new(); scene.bodies.len()];
        ObjectId::enumerate(&scene.objects).for_each(|(index, object)| objects_of[object.body].push(index));
        let traits = scene.bodies.iter().zip(objects_of).map(|(body, objects)| BodyTraits::new(scene, body, objects));

        let anything_moves = scene.bodies.iter().any(|body| body.motion != Motion::Fixed);
        let fixed = ObjectId::enumerate(&scene.objects).filter(|(_, object)| anything_moves && scene.is_fixed(object));
        let fixed: Vec<_> = fixed.map(|(index, it)| (index, it.start, it.shape.bounds(it.start))).collect();
        let is_kinematic = |&body: &BodyId| matches!(scene.bodies[body].motion, Motion::Path(_));
        let terrain = if anything_moves { scene.terrain.as_ref() } else { None };
        let has_sensors = scene.objects.iter().any(|object| object.role != Role::Solid);
        Self {
            scene: scene.clone(),
            is_planar,
            instant: INSTANT_SHARE * scene.dt,
            scales: shapes.iter().map(Scale::of).collect(),
            object_traits: scene
                .objects
                .iter()
                .zip(&shapes)
                .map(|(object, shape)| ObjectTraits::new(scene, object, shape))
                .collect(),
            shapes,
            traits: traits.collect(),
            joints: Joints::new(scene),
            kinematic: BodyId::all(scene.bodies.len()).filter(is_kinematic).collect(),
            fixed: Unwrapped::new(scene, &fixed),
            ground: terrain.map(|terrain| terrain.heightmap.bounds()),
            repeated_ground: terrain.map(|it| Images::of_terrain(scene, &it.heightmap).original_bounds()),
            walls: scene.domain.iter().flat_map(Domain::walls).map(|(outward, point)| (point, -outward)).collect(),
            periods: scene.domain.as_ref().and_then(Periods::of),
            keeps_legs: scene.follows_rocks() || has_sensors,
            has_sensors,
            has_belts: scene.has_belts(),
            scenery_filters: Filters::SCENERY.map(Filters::of_scenery),
        }
    }

    pub fn filters(&self, party: Party) -> &Filters {
        match party {
            Party::Object(object) => &self.scene.objects[object].filters,
            Party::Terrain => &self.scenery_filters[0],
            Party::Domain => &self.scenery_filters[1],
        }
    }

    pub fn crowd_of(&self, object: ObjectId) -> Option<Crowd> {
        if self.object_traits[object].is_choosy { self.scene.objects[object].filters.crowd } else { None }
    }

    pub fn tree_of(&self, boxes: impl Iterator<Item = (ObjectId, Bounds)>) -> ObjectTree {
        ObjectTree::new(&self.scene.objects, boxes)
    }

    pub fn name(&self, party: Party) -> &str {
        self.filters(party).name()
    }

    /// None for the terrain and the walls.
    pub fn body_of(&self, party: Party) -> Option<BodyId> {
        party.object().map(|object| self.object_traits[object].body)
    }

    pub fn dynamic_body_of(&self, party: Party) -> Option<BodyId> {
        party
            .object()
            .map(|object| &self.object_traits[object])
            .filter(|traits| traits.is_dynamic)
            .map(|traits| traits.body)
    }

    pub fn path_of(&self, body: BodyId) -> Option<&Path> {
        match &self.scene.bodies[body].motion {
            Motion::Path(path) => Some(path),
            _ => None,
        }
    }

    /// Whether two things are on different bodies, and their filters let them meet. Joined solids never do.
    pub fn can_meet(&self, [a, b]: [Party; 2]) -> bool {
        let is_choosy = |party: Party| party.object().is_some_and(|object| self.object_traits[object].is_choosy);
        let is_allowed = || self.filters(a).meets(self.filters(b)) && !self.are_joined_solids([a, b]);
        self.body_of(a) != self.body_of(b) && (!is_choosy(a) && !is_choosy(b) || is_allowed())
    }

    fn are_joined_solids(&self, parties: [Party; 2]) -> bool {
        let [Some(a), Some(b)] = parties.map(Party::object) else { return false };
        self.joints.exempt(&self.scene, [a, b]) && !self.has_sensor(parties)
    }

    /// The two bodies of each joint that holds between a body and another dynamic one.
    pub fn joined_pairs_on(&self, body: BodyId, present: &[bool]) -> impl Iterator<Item = [Party; 2]> {
        let holding = self.joints.on(body).iter().map(|&index| &self.scene.joints[index]);
        holding.filter(|joint| joint.is_among(present)).filter_map(|joint| {
            let b = Party::Object(joint.b?);
            self.dynamic_body_of(b).map(|_| [Party::Object(joint.a), b])
        })
    }

    pub fn is_solid(&self, party: Party) -> bool {
        party.object().is_none_or(|object| self.scene.objects[object].role == Role::Solid)
    }

    pub fn has_dynamic(&self, parties: [Party; 2]) -> bool {
        parties.into_iter().any(|party| self.dynamic_body_of(party).is_some())
    }

    pub fn has_sensor(&self, parties: [Party; 2]) -> bool {
        !parties.into_iter().all(|party| self.is_solid(party))
    }

    /// Whether two things push each other when they meet. Any other pair only gives events.
    pub fn pushes(&self, parties: [Party; 2]) -> bool {
        self.has_dynamic(parties) && !self.has_sensor(parties)
    }

    /// Whether two things may meet, and push each other when they do.
    pub fn can_collide(&self, parties: [Party; 2]) -> bool {
        self.pushes(parties) && self.can_meet(parties)
    }

    /// The one of two things that the other collects by touching it. Only solids collect, unless the collectable's
    /// filters say otherwise.
    pub fn collectable_in(&self, [a, b]: [Party; 2]) -> Option<ObjectId> {
        let role = |party: Party| party.object().map(|object| self.scene.objects[object].role);
        let is_collected = |&(own, other): &(Party, Party)| {
            let is_allowed = self.filters(own).is_collected_by(self.filters(other));
            role(own) == Some(Role::Collectable) && is_allowed.unwrap_or(role(other) == Some(Role::Solid))
        };
        [(a, b), (b, a)].into_iter().find(is_collected)?.0.object()
    }

    /// An object and all its descendants. They come straight after it in the scene's list.
    pub fn family(&self, head: ObjectId) -> impl Iterator<Item = ObjectId> {
        let below = self.scene.objects[head.index() + 1..].iter().take_while(|object| object.parent >= Some(head));
        (head.index()..=head.index() + below.count()).map(ObjectId::new)
    }

    /// Where an object is while its body is in a state.
    pub fn pose_on(&self, object: ObjectId, state: &RigidState) -> Pose {
        if self.object_traits[object].is_centred {
            return Pose { position: state.center, rotation: state.rotation };
        }
        let object = &self.scene.objects[object];
        state.pose(&self.scene.bodies[object.body]) * object.local
    }

    /// The smaller size and the smaller thickness of two things.
    pub fn scale(&self, parties: [Party; 2]) -> Scale {
        let scale_of = |party: Party| party.object().map_or(Scale::BOUNDLESS, |object| self.scales[object]);
        let (a, b) = (scale_of(parties[0]), scale_of(parties[1]));
        Scale { size: a.size.min(b.size), thickness: a.thickness.min(b.thickness) }
    }

    pub fn surface(&self, parties: [Party; 2]) -> Surface {
        let [a, b] = parties.map(|party| match party {
            Party::Object(object) => self.scene.objects[object].material,
            Party::Terrain => self.scene.terrain.as_ref().map_or(MaterialId::DEFAULT, |terrain| terrain.material),
            Party::Domain => MaterialId::DEFAULT,
        });
        self.scene.materials.surface(a, b)
    }

    /// The speculative margin: things at rest get contact points if they are this near, since they could meet within
    /// the `duration`.
    pub fn margin(&self, scale: Scale, duration: f64) -> f64 {
        MARGIN_SHARE * scale.size + self.scene.gravity.length() * duration * duration
    }

    /// How far turning about its own position can move an object's outline in a time.
    pub fn swing(&self, object: ObjectId, pose: Pose, spin: DVec3, duration: f64) -> f64 {
        let spin = match self.shapes[object] {
            Shape::Cylinder { .. } | Shape::Capsule { .. } | Shape::Tube { .. } => spin.cross(pose.rotation * DVec3::Z),
            _ => spin,
        };
        // No turn takes a point further than the diameter.
        self.turning_radius(object) * (spin.length() * duration).min(2.0)
    }

    /// How far from its position an object has points whose turning changes its outline.
    pub fn turning_radius(&self, object: ObjectId) -> f64 {
        self.object_traits[object].turning_radius
    }

    /// The separation of two things whose bodies are in these states, if it is no more than `within`. The first thing
    /// must be an object.
    pub fn measure(&self, parties: [Party; 2], states: &[RigidState; 2], within: f64) -> Option<Separation> {
        let placed = |side: usize| {
            parties[side]
                .object()
                .map(|object| (&self.scene.objects[object].shape, self.pose_on(object, &states[side])))
        };
        let (shape, pose) = placed(0)?;
        match (placed(1), parties[1]) {
            (Some((other, place)), _) => query::between(self.scene.dimensions, shape, pose, other, place, within),
            (None, Party::Terrain) => query::to_terrain(shape, pose, &self.scene.terrain.as_ref()?.heightmap, within),
            (None, _) => query::to_domain(shape, pose, self.scene.domain.as_ref()?, within),
        }
    }

    /// Those of the terrain and the walls that a box may reach.
    pub fn scenery_near(&self, bounds: Bounds) -> impl Iterator<Item = Party> + use<> {
        let up = self.scene.dimensions.up();
        let terrain = self.ground.is_some_and(|ground| bounds.min.dot(up) <= ground.max.dot(up));
        let reaches = |&(origin, normal): &(DVec3, DVec3)| {
            (bounds.center() - origin).dot(normal) <= 0.5 * bounds.size().dot(normal.abs())
        };
        let domain = self.walls.iter().any(reaches);
        [terrain.then_some(Party::Terrain), domain.then_some(Party::Domain)].into_iter().flatten()
    }

    /// Calls `visit` with each image of a box that reaches a region, or with the box alone if no side is periodic.
    pub fn for_images(&self, bounds: Bounds, region: Bounds, mut visit: impl FnMut(IVec3, Bounds)) {
        let Some(periods) = &self.periods else { return visit(IVec3::ZERO, bounds) };
        for image in periods.images_reaching(bounds, region) {
            visit(image, bounds.shifted(periods.shift(image)));
        }
    }

    pub fn image_shift(&self, image: IVec3) -> DVec3 {
        self.periods.map_or(DVec3::ZERO, |periods| periods.shift(image))
    }
}

/// In 2D only an outline counts. These shapes are deep enough that no contact leads out of the plane.
fn flattened(shape: &Shape) -> Shape {
    match *shape {
        Shape::Capsule { radius, .. } => Shape::Sphere { radius },
        Shape::Cylinder { radius_bottom, radius_top, .. } => Shape::Sphere { radius: radius_bottom.max(radius_top) },
        Shape::Box { size } => Shape::Box { size: size.with_z(2.0 * size.x.min(size.y)) },
        Shape::Tube { radius_bottom, radius_top, wall, .. } => {
            let radius = radius_bottom.min(radius_top);
            let wall = wall + (radius_top - radius_bottom).abs();
            Shape::Tube { radius_bottom: radius, radius_top: radius, height: 4.0 * wall, wall }
        }
        Shape::Mesh(ref mesh) => mesh.drawn_out().map_or_else(|| shape.clone(), |deep| Shape::Mesh(deep.into())),
        _ => shape.clone(),
    }
}
