//! A scene at one moment, made ready for many rays.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;

use super::ground::Ground;
use crate::geometry::{Bounds, Crossing, Mesh, Node, Pose, Ray, Shape, build_tree, first_in_tree};
use crate::scene::{Dimensions, Domain, Object, Role, Scene};
use crate::state::{ObjectId, ObjectState, Party};

/// No ray may start further from the origin than this, in m.
const MAX_START: f64 = 1e9;

/// A ray meets a wall this near to its edge too, as a share of the largest coordinate.
const WALL_ROUNDING: f64 = 1e-12;

pub struct RayCaster {
    dimensions: Dimensions,
    ground: Option<Ground>,
    domain: Option<Domain>,
    /// Every solid object of the scene, with the shape that rays meet.
    solids: Vec<(ObjectId, Shape)>,
    /// The solids that are there now, as indices into `solids`, and a tree over them.
    present: Vec<(usize, Pose)>,
    nodes: Vec<Node>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RayHit {
    pub party: Party,
    pub distance: f64,
    pub point: DVec3,
    pub normal: DVec3,
}

/// A ray as a user gives it, with a direction of any length. An error is a sentence whose subject, "the ray", is left
/// out.
pub fn checked_ray(origin: DVec3, direction: DVec3, dimensions: Dimensions) -> Result<Ray, String> {
    if !(origin.is_finite() && direction.is_finite()) {
        return Err("has a number that is not finite".to_owned());
    }
    if origin.abs().max_element() > MAX_START {
        return Err(format!("starts past the limit of {MAX_START} m"));
    }
    if dimensions == Dimensions::Two && [origin.z, direction.z] != [0.0; 2] {
        return Err("leaves the plane of this 2D scene. Make its z and dz 0".to_owned());
    }
    // Dividing first keeps the squares of very small and very large numbers in range.
    let direction = (direction / direction.abs().max_element()).try_normalize();
    Ok(Ray { origin, direction: direction.ok_or("has no direction. Give it one such as 0,0,-1")? })
}

impl RayCaster {
    /// A caster with the objects where they start. `objects` must be all those of the scene.
    pub fn new(scene: &Scene, objects: &[Object]) -> Self {
        let mut prisms = BTreeMap::new();
        let solids = ObjectId::all(objects.len()).filter(|&id| objects[id].role == Role::Solid);
        let mut caster = Self {
            dimensions: scene.dimensions,
            ground: scene.terrain.as_ref().map(|terrain| Ground::new(terrain.heightmap.clone())),
            domain: scene.domain.clone(),
            solids: solids.map(|id| (id, met_shape(&objects[id].shape, scene.dimensions, &mut prisms))).collect(),
            present: Vec::new(),
            nodes: Vec::new(),
        };
        caster.place(|id| objects[id].starts_present.then_some(objects[id].start));
        caster
    }

    /// `states` has an entry for each of the scene's objects.
    pub fn move_to(&mut self, states: &[ObjectState]) {
        self.place(|id| states[id].present.then_some(states[id].pose));
    }

    fn place(&mut self, pose_of: impl Fn(ObjectId) -> Option<Pose>) {
        self.present =
            self.solids.iter().enumerate().filter_map(|(index, (id, _))| Some((index, pose_of(*id)?))).collect();
        let boxes: Vec<Bounds> = self.present.iter().map(|&(index, pose)| self.solids[index].1.bounds(pose)).collect();
        self.nodes = build_tree(&boxes);
    }

    /// Of things that are equally near, an object comes before the terrain, and that before a wall.
    pub fn cast(&self, ray: Ray) -> Option<RayHit> {
        let mut first = self.first_object(ray);
        let distance_of = |first: Option<(Party, Crossing)>| first.map_or(f64::INFINITY, |(_, it)| it.distance);
        if let Some(crossing) = self.ground.as_ref().and_then(|ground| ground.first_crossing(ray, distance_of(first))) {
            first = Some((Party::Terrain, crossing));
        }
        if let Some(crossing) = self.wall_ahead(ray).filter(|wall| wall.distance < distance_of(first)) {
            first = Some((Party::Domain, crossing));
        }
        let (party, Crossing { distance, normal }) = first?;
        let normal = match self.dimensions {
            Dimensions::Two => normal.with_z(0.0).normalize_or(-ray.direction),
            Dimensions::Three => normal,
        };
        Some(RayHit { party, distance, point: ray.at(distance), normal })
    }

    fn first_object(&self, ray: Ray) -> Option<(Party, Crossing)> {
        let (item, crossing) = first_in_tree(&self.nodes, ray, |item| {
            let (index, pose) = self.present[item];
            self.solids[index].1.first_crossing(ray.to_local(pose))
        })?;
        let (index, pose) = self.present[item];
        Some((Party::Object(self.solids[index].0), Crossing { normal: pose.rotation * crossing.normal, ..crossing }))
    }

    /// The wall by which a ray would leave the domain. One from outside gets in, so that it can find what is there.
    fn wall_ahead(&self, ray: Ray) -> Option<Crossing> {
        let domain = self.domain.as_ref()?;
        let Bounds { min, max } = domain.bounds;
        let room = domain.bounds.grown(WALL_ROUNDING * ray.origin.abs().max(min.abs()).max(max.abs()).max_element());
        domain.walls().filter(|(outward, _)| outward.dot(ray.direction) > 0.0).find_map(|(outward, corner)| {
            let distance = outward.dot(corner - ray.origin) / outward.dot(ray.direction);
            let is_on_wall = distance >= 0.0 && room.overlaps(Bounds::of_points([ray.at(distance)]));
            is_on_wall.then_some(Crossing { distance, normal: -outward })
        })
    }
}

/// A ray in the plane of a 2D scene would see a flat mesh edge-on, so that is drawn out into a prism. Objects that
/// share a mesh share its prism.
fn met_shape(shape: &Shape, dimensions: Dimensions, prisms: &mut BTreeMap<*const Mesh, Shape>) -> Shape {
    match shape {
        Shape::Mesh(mesh) if dimensions == Dimensions::Two && mesh.bounds().size().z == 0.0 => {
            let prism = || mesh.raised_above_plane().map(|prism| Shape::Mesh(Arc::new(prism.with_section())));
            prisms.entry(Arc::as_ptr(mesh)).or_insert_with(|| prism().unwrap_or_else(|| shape.clone())).clone()
        }
        _ => shape.clone(),
    }
}
