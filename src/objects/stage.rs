//! What never changes in a run: the shapes, their sizes, and how they belong together.

use std::sync::Arc;

use glam::DVec3;

use super::gauge::Gauge;
use super::mover::Mover;
use super::pace::Pace;
use crate::geometry::{Bounds, Pose, Separation, Shape};
use crate::material::{MaterialId, Surface};
use crate::placement::PlacedScene;
use crate::query::{self, ObjectTree};
use crate::scene::{Body, Dimensions, Domain, Filters, Motion, Path, Role};
use crate::state::Party;

pub struct Stage {
    pub scene: Arc<PlacedScene>,
    pub is_planar: bool,
    pub has_dynamic_bodies: bool,
    /// Whether any pair could meet without pushing.
    pub needs_sweeps: bool,
    pub pace: Pace,
    /// The terrain's, if anything moves.
    pub ground: Option<Bounds>,
    /// Each object's, as contacts take it.
    pub shapes: Vec<Shape>,
    /// One for each object.
    pub gauges: Vec<Gauge>,
    /// A point and the inward normal of each of the domain's walls.
    pub walls: Vec<(DVec3, DVec3)>,
    /// The objects that are not on a fixed body.
    pub mobile: Vec<usize>,
    /// The others, if anything moves.
    pub fixed: ObjectTree,
    /// The terrain's and the domain's.
    scenery_filters: [Filters; 2],
}

impl Stage {
    pub fn new(scene: &Arc<PlacedScene>) -> Self {
        let is_planar = scene.dimensions == Dimensions::Two;
        let shapes =
            scene.objects.iter().map(|object| if is_planar { flattened(&object.shape) } else { object.shape.clone() });
        let shapes: Vec<Shape> = shapes.collect();
        let is_fixed = |&object: &usize| scene.bodies[scene.objects[object].body].motion == Motion::Fixed;
        let (fixed, mobile): (Vec<usize>, Vec<usize>) = (0..scene.objects.len()).partition(is_fixed);
        let fixed_bounds = |object: usize| scene.objects[object].shape.bounds(scene.objects[object].start);
        let walls = scene.domain.iter().flat_map(Domain::walls).map(|(outward, point)| (point, -outward));
        Self {
            scene: scene.clone(),
            is_planar,
            has_dynamic_bodies: scene.bodies.iter().any(Body::is_dynamic),
            needs_sweeps: scene.objects.iter().any(|object| {
                object.role != Role::Solid || matches!(scene.bodies[object.body].motion, Motion::Path(_))
            }),
            pace: Pace::new(scene),
            gauges: shapes.iter().map(Gauge::of).collect(),
            shapes,
            walls: walls.collect(),
            fixed: ObjectTree::new(
                fixed.into_iter().filter(|_| !mobile.is_empty()).map(|object| (object, fixed_bounds(object))),
            ),
            ground: scene.terrain.as_ref().filter(|_| !mobile.is_empty()).map(|terrain| terrain.heightmap.bounds()),
            mobile,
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

    pub fn name(&self, party: Party) -> &str {
        self.filters(party).name()
    }

    /// There is a mover for each body, and a last one for the terrain and the walls.
    pub fn mover_of(&self, party: Party) -> usize {
        party.object().map_or(self.scene.bodies.len(), |object| self.scene.objects[object].body)
    }

    /// None for the last mover.
    pub fn body(&self, mover: usize) -> Option<&Body> {
        self.scene.bodies.get(mover)
    }

    pub fn has_dynamic(&self, parties: [Party; 2]) -> bool {
        parties.into_iter().any(|party| self.body(self.mover_of(party)).is_some_and(Body::is_dynamic))
    }

    pub fn has_sensor(&self, parties: [Party; 2]) -> bool {
        parties.into_iter().filter_map(Party::object).any(|object| self.scene.objects[object].role != Role::Solid)
    }

    /// The one of two that the other collects by touching it. Only solids collect, unless it says otherwise.
    pub fn collectable_in(&self, parties: [Party; 2]) -> Option<usize> {
        let role = |party: Party| party.object().map(|object| self.scene.objects[object].role);
        let collects = |(own, other): &(Party, Party)| {
            let is_allowed = self.filters(*own).is_collected_by(self.filters(*other));
            role(*own) == Some(Role::Collectable) && is_allowed.unwrap_or(role(*other) == Some(Role::Solid))
        };
        [(parties[0], parties[1]), (parties[1], parties[0])].into_iter().find(collects)?.0.object()
    }

    /// An object and everything below it in the tree, which follows it without a break.
    pub fn family(&self, head: usize) -> std::ops::Range<usize> {
        let below = self.scene.objects[head + 1..].iter().take_while(|object| object.parent >= Some(head));
        head..head + 1 + below.count()
    }

    /// The bodies that are on paths.
    pub fn paths(&self) -> impl Iterator<Item = (usize, &Path)> {
        self.scene.bodies.iter().enumerate().filter_map(|(index, body)| match &body.motion {
            Motion::Path(path) => Some((index, path)),
            _ => None,
        })
    }

    pub fn pose_of(&self, object: usize, movers: &[Mover]) -> Pose {
        self.pose_on(object, &movers[self.scene.objects[object].body])
    }

    pub fn pose_on(&self, object: usize, mover: &Mover) -> Pose {
        let object = &self.scene.objects[object];
        mover.pose(&self.scene.bodies[object.body]) * object.local
    }

    pub fn gauge(&self, parties: [Party; 2]) -> Gauge {
        let [a, b] = parties.map(|party| party.object().map_or(Gauge::BOUNDLESS, |object| self.gauges[object]));
        Gauge { size: a.size.min(b.size), thickness: a.thickness.min(b.thickness) }
    }

    pub fn surface(&self, parties: [Party; 2]) -> Surface {
        let [a, b] = parties.map(|party| match party {
            Party::Object(object) => self.scene.objects[object].material,
            Party::Terrain => self.scene.terrain.as_ref().map_or(MaterialId::DEFAULT, |terrain| terrain.material),
            Party::Domain => MaterialId::DEFAULT,
        });
        self.scene.materials.surface(a, b)
    }

    /// How near things at rest must be for their contact to be kept ready.
    pub fn margin(&self, gauge: Gauge) -> f64 {
        4e-3 * gauge.size + self.scene.gravity.length() * self.pace.span * self.pace.span
    }

    /// How far turning about its own position can move an object's outline in a substep.
    pub fn swing(&self, object: usize, pose: Pose, spin: DVec3) -> f64 {
        let spin = match self.shapes[object] {
            Shape::Cylinder { .. } | Shape::Capsule { .. } | Shape::Tube { .. } => spin.cross(pose.rotation * DVec3::Z),
            _ => spin,
        };
        self.turning_radius(object) * (spin.length() * self.pace.span).min(2.0)
    }

    /// How far from its position an object has points whose turning changes its outline.
    pub fn turning_radius(&self, object: usize) -> f64 {
        match self.shapes[object] {
            Shape::Sphere { .. } => 0.0,
            _ => self.scene.objects[object].shape.bounding_radius(),
        }
    }

    /// How the second of two things lies to the first, which is an object, when these movers carry them.
    pub fn measure(&self, parties: [Party; 2], movers: [&Mover; 2], within: f64) -> Option<Separation> {
        let placed = |side: usize| {
            parties[side].object().map(|object| (&self.scene.objects[object].shape, self.pose_on(object, movers[side])))
        };
        let (shape, pose) = placed(0)?;
        match (placed(1), parties[1]) {
            (Some((other, place)), _) => query::between(self.scene.dimensions, shape, pose, other, place, within),
            (None, Party::Terrain) => query::to_terrain(shape, pose, &self.scene.terrain.as_ref()?.heightmap, within),
            (None, _) => query::to_domain(shape, pose, self.scene.domain.as_ref()?, within),
        }
    }

    /// How far a point of a mover can stray from a straight line in a substep, other than by gravity.
    pub fn swerve(&self, mover: &Mover, point: DVec3) -> f64 {
        let (span, pushed) = (self.pace.span, mover.acceleration - mover.along_free_axes(self.scene.gravity));
        let turn = mover.spin.length() * span;
        pushed.length() * span * span + point.distance(mover.center) * turn * (0.5 * turn).min(1.5)
    }
}

/// In 2D only an outline counts, so that no contact may lead out of the plane.
fn flattened(shape: &Shape) -> Shape {
    match *shape {
        Shape::Capsule { radius, .. } => Shape::Sphere { radius },
        Shape::Cylinder { radius_bottom, radius_top, .. } => Shape::Sphere { radius: radius_bottom.max(radius_top) },
        Shape::Box { size } => Shape::Box { size: size.with_z(2.0 * size.x.min(size.y)) },
        Shape::Tube { radius_bottom, radius_top, wall, .. } => {
            let (radius, wall) = (radius_bottom.min(radius_top), wall + (radius_top - radius_bottom).abs());
            Shape::Tube { radius_bottom: radius, radius_top: radius, height: 4.0 * wall, wall }
        }
        _ => shape.clone(),
    }
}
