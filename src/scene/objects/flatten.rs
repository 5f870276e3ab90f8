//! Flattening the nested `objects` of a file into objects and the bodies that carry them.

use std::collections::BTreeSet;

use glam::DVec3;

use super::body::{Body, Motion};
use super::filter::{Crowd, Filters};
use super::list::ObjectList;
use super::object::{Lifetime, Object, Role};
use super::spec::ObjectSpec;
use crate::geometry::{Pose, Shape};
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within};
use crate::scene::path::{Orientation, Path};
use crate::scene::shape::{LoadedMeshes, ShapeSpec};
use crate::state::{BodyId, ObjectId};

const MAX_OBJECTS: usize = 100_000;
const MAX_NESTING: usize = 32;

pub struct ListBuilder<'a> {
    context: &'a Context<'a>,
    meshes: LoadedMeshes,
    /// The names of the objects in `list`, and of those that are to be scattered.
    names: BTreeSet<String>,
    list: ObjectList,
    crowds: usize,
    /// The shapes of the copy that was added last, in reverse order. The next copy pops them, and so shares them.
    copied_shapes: Vec<Shape>,
}

/// What an object gets from being one of the `copies` of another. The default is for an object that is no copy.
#[derive(Debug, Clone, Copy, Default)]
pub struct CopyInfo {
    /// Its number, from 1.
    pub copy: Option<usize>,
    pub crowd: Option<Crowd>,
}

impl<'a> ListBuilder<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            meshes: LoadedMeshes::default(),
            names: BTreeSet::new(),
            list: ObjectList::default(),
            crowds: 0,
            copied_shapes: Vec::new(),
        }
    }

    pub fn finish(self) -> ObjectList {
        self.list
    }

    /// How many more objects the scene may have.
    pub fn objects_left(&self) -> usize {
        MAX_OBJECTS - self.names.len()
    }

    /// The shape under a `shape` key.
    pub fn shape(&mut self, spec: &ShapeSpec) -> Checked<Shape> {
        spec.resolve(self.context, &mut self.meshes).within("shape")
    }

    pub fn claim_name(&mut self, name: &str) -> Checked<()> {
        let fault = if name.is_empty() {
            "is empty. Give the object a name".to_owned()
        } else if Filters::SCENERY.contains(&name) {
            format!("\"{name}\" is reserved. Choose another name")
        } else if !self.names.insert(name.to_owned()) {
            format!("\"{name}\" is already the name of another object. Names must be unique")
        } else {
            return Ok(());
        };
        Err(Fault::at("name", fault))
    }

    pub fn new_crowd(&mut self) -> Crowd {
        self.crowds += 1;
        Crowd(self.crowds)
    }

    pub fn add_root(&mut self, spec: &ObjectSpec, copy_info: CopyInfo) -> Checked<()> {
        let first = self.list.objects.len();
        if copy_info.copy <= Some(1) {
            self.copied_shapes.clear();
        }
        self.add(spec, copy_info, None, 0)?;
        if copy_info.copy.is_some() {
            self.copied_shapes = self.list.objects[first..].iter().rev().map(|object| object.shape.clone()).collect();
        }
        Ok(())
    }

    /// Adds an object and all below it.
    fn add(&mut self, spec: &ObjectSpec, copy_info: CopyInfo, parent: Option<ObjectId>, depth: usize) -> Checked<()> {
        let no_shape = || Fault::new("has no `shape`. Add one, such as {\"type\": \"sphere\", \"radius\": 1}");
        let shape = match self.copied_shapes.pop() {
            Some(shape) => shape,
            None => self.shape(spec.shape.as_ref().ok_or_else(no_shape)?)?,
        };
        self.check_limits(depth)?;
        self.claim_name(&spec.name)?;
        let index = ObjectId::new(self.list.objects.len());
        let (pose, motion) = self.own_motion(spec, parent.is_some())?;
        let motion = self.oscillating(spec, pose, motion).within("oscillate")?;
        let (body, local) = self.attach(spec, pose, motion, parent)?;
        let is_root = self.list.bodies[body].root == index;
        let above = parent.map(|parent| &self.list.objects[parent]);
        let role = spec.role()?;
        let lifetime = self.lifetime(spec, above)?;
        let adds_mass_to_parent = self.list.bodies[body].is_dynamic() && !is_root && role == Role::Solid;
        if adds_mass_to_parent && above.is_some_and(|parent| parent.lifetime != lifetime) {
            let key = if spec.appear_at.is_some() { "appear_at" } else { "vanish_at" };
            return Err(Fault::at(key, "would change the mass of its dynamic parent. Put it on the parent"));
        }
        self.list.objects.push(Object {
            name: spec.name.clone(),
            shape,
            material: self.context.material(spec.material.as_deref())?,
            surface_velocity: spec.surface_velocity(role, self.context)?,
            paint: spec.paint.or(above.and_then(|parent| parent.paint)),
            role,
            parent,
            copy: copy_info.copy,
            body,
            local,
            start: self.list.bodies[body].start * local,
            starts_present: lifetime.covers(0),
            lifetime,
            meets_particles: spec.meets_particles.unwrap_or(above.is_none_or(|parent| parent.meets_particles)),
            detection: spec.detection(role)?,
            filters: spec.filters(above.map_or(&Filters::of_crowd(copy_info.crowd), |parent| &parent.filters))?,
        });
        for (number, child) in spec.children.iter().enumerate() {
            self.add(child, copy_info, Some(index), depth + 1).within(number).within("children")?;
        }
        if is_root {
            self.complete_body(body, spec)?;
        }
        Ok(())
    }

    fn lifetime(&self, spec: &ObjectSpec, parent: Option<&Object>) -> Checked<Lifetime> {
        let lifetime = spec.lifetime(self.context.dt, parent.map_or(Lifetime::ALWAYS, |parent| parent.lifetime))?;
        // Vanishing at 0 is a way to leave an object out.
        let has_own_times = spec.appear_at.or(spec.vanish_at).is_some_and(|time| time > 0.0);
        if has_own_times && lifetime.appears >= lifetime.vanishes {
            self.context.warn(format!(
                "object \"{}\" is never there: it vanishes before the step in which it appears has ended, or it is due \
                 only while its parent is absent. Check `appear_at` and `vanish_at`",
                spec.name
            ));
        }
        Ok(lifetime)
    }

    fn check_limits(&self, depth: usize) -> Checked<()> {
        if depth > MAX_NESTING {
            return Err(Fault::new(format!("is nested more than {MAX_NESTING} deep, which is the limit")));
        }
        if self.objects_left() == 0 {
            return Err(Fault::new(format!("is one more than the {MAX_OBJECTS} objects that a scene may have")));
        }
        Ok(())
    }

    /// Where it is and how it moves, in its parent's frame.
    fn own_motion(&self, spec: &ObjectSpec, is_child: bool) -> Checked<(Pose, Motion)> {
        spec.check_motion_keys(is_child)?;
        let dimensions = self.context.dimensions;
        let position = self.context.vector("position", spec.position.as_ref())?;
        let starting_motion = spec.starting_motion(self.context)?;
        let orientation = Orientation::resolve(spec.rotation, spec.quaternion, dimensions)?;
        let orientation = orientation.unwrap_or(Orientation::NONE);
        let place = |position| if spec.above_ground { self.above_ground(position) } else { Ok(position) };
        if let Some(keys) = &spec.path {
            let given_position = spec.position.is_some().then_some(position);
            let mut path = keys.resolve(self.context, given_position, orientation, place).within("path")?;
            if spec.looped {
                path = path.looped(self.context.dt).within("loop")?;
            }
            let spin = self.context.turn("spin", spec.spin)?;
            return Ok((path.pose_at(0.0), Motion::Path(path.drifting(DVec3::ZERO, spin))));
        }
        let pose = Pose { position: place(position).within("position")?, rotation: orientation.rotation() };
        Ok((pose, starting_motion.starting_at(pose)))
    }

    /// A motion with the object's sines added, which put a fixed one on a path.
    fn oscillating(&self, spec: &ObjectSpec, pose: Pose, motion: Motion) -> Checked<Motion> {
        let waves = spec.oscillate.as_ref().map_or(Ok(Vec::new()), |waves| waves.resolve(self.context))?;
        Ok(match motion {
            _ if waves.is_empty() => motion,
            Motion::Path(path) => Motion::Path(path.oscillating(waves)),
            _ => Motion::Path(Path::still(pose).oscillating(waves)),
        })
    }

    /// The point that a position stands for when its height counts from the terrain.
    fn above_ground(&self, position: DVec3) -> Checked<DVec3> {
        let no_terrain =
            || Fault::new("is `above_ground`, but the scene has no `terrain`. Add one, or remove that key");
        let ground = self.context.terrain.ok_or_else(no_terrain)?.height_under(position).ok_or_else(|| {
            Fault::new("is `above_ground`, but lies off the terrain or over a hole. Move it, or remove that key")
        })?;
        Ok(position + ground * self.context.dimensions.up())
    }

    /// The body that carries the next object, and the object's pose on it. The body is a new one unless the object is
    /// fixed to its parent.
    fn attach(
        &mut self,
        spec: &ObjectSpec,
        pose: Pose,
        motion: Motion,
        parent: Option<ObjectId>,
    ) -> Checked<(BodyId, Pose)> {
        let ObjectList { objects, bodies } = &mut self.list;
        let (start, motion) = match parent.map(|parent| &objects[parent]) {
            None => (pose, motion),
            Some(parent) if motion == Motion::Fixed => return Ok((parent.body, parent.local * pose)),
            Some(parent) => {
                let key = match (&spec.path, &spec.oscillate) {
                    (Some(_), _) => "path",
                    (None, Some(_)) => "oscillate",
                    (None, None) => "motion",
                };
                let motion = motion_in_world(motion, parent, &bodies[parent.body].motion).within(key)?;
                (parent.start * pose, motion)
            }
        };
        bodies.push(Body::new(start, motion, ObjectId::new(objects.len())));
        Ok((BodyId::new(bodies.len() - 1), Pose::IDENTITY))
    }

    /// Fills in what a body takes from all of its parts. `spec` is that of its root.
    fn complete_body(&mut self, index: BodyId, spec: &ObjectSpec) -> Checked<()> {
        let ObjectList { objects, bodies } = &mut self.list;
        let body = &mut bodies[index];
        let parts: Vec<&Object> = objects[body.root.index()..].iter().filter(|object| object.body == index).collect();
        if body.is_dynamic() {
            body.weigh(&parts, self.context.materials, spec.mass)?;
            body.axes = spec.axes.clone().unwrap_or_default().resolve(self.context.dimensions).within("axes")?;
            body.force = self.context.vector("force", spec.force.as_ref())?;
            body.torque = self.context.turn("torque", spec.torque)?;
        }
        body.measure(&parts);
        Ok(())
    }
}

/// The motion of a child that moves by itself, from its motion in the frame of its parent.
fn motion_in_world(own: Motion, parent: &Object, parent_motion: &Motion) -> Checked<Motion> {
    let why_not = match (own, parent_motion) {
        (Motion::Path(path), Motion::Fixed) => return Ok(Motion::Path(path.carried(None, parent.start))),
        (Motion::Path(path), Motion::Path(carrier)) => {
            return Ok(Motion::Path(path.carried(Some(carrier), parent.local)));
        }
        (Motion::Dynamic { velocity, spin }, Motion::Fixed) => {
            let world_from_parent = parent.start.rotation;
            return Ok(Motion::Dynamic { velocity: world_from_parent * velocity, spin: world_from_parent * spin });
        }
        (_, Motion::Dynamic { .. }) => "the children of a dynamic object form one rigid body with it",
        _ => "a dynamic object cannot be the child of one that moves",
    };
    Err(Fault::new(format!("is not allowed here: {why_not}. Remove it, or move this object out")))
}
