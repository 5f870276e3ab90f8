//! Flattening the object tree into objects and the bodies that carry them.

use std::collections::BTreeSet;

use glam::{DMat3, DVec3};

use super::spec::MotionSpec;
use super::{Axes, Body, Filters, Lifetime, Motion, Object, ObjectSpec, Role, mass};
use crate::geometry::{Pose, Shape};
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, positive};
use crate::scene::path::{Orientation, Path};

pub(super) const MAX_OBJECTS: usize = 100_000;
const DEEPEST_NESTING: usize = 32;

pub(super) struct Tree<'a> {
    context: &'a Context<'a>,
    names: BTreeSet<String>,
    pub objects: Vec<Object>,
    pub bodies: Vec<Body>,
}

impl<'a> Tree<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, names: BTreeSet::new(), objects: Vec::new(), bodies: Vec::new() }
    }

    pub fn add_root(&mut self, spec: &ObjectSpec) -> Checked<()> {
        self.add(spec, self.shape(spec)?, None, 0)
    }

    fn shape(&self, spec: &ObjectSpec) -> Checked<Shape> {
        let missing = || Fault::new("has no `shape`. Add one, such as {\"type\": \"sphere\", \"radius\": 1}");
        spec.shape.as_ref().ok_or_else(missing)?.resolve(self.context).within("shape")
    }

    pub fn add(&mut self, spec: &ObjectSpec, shape: Shape, parent: Option<usize>, depth: usize) -> Checked<()> {
        self.check_room(depth)?;
        self.claim_name(&spec.name)?;
        let index = self.objects.len();
        let (pose, motion) = self.own_motion(spec, parent.is_some())?;
        let (body, local) = self.attach(spec, pose, motion, parent)?;
        let above = parent.map(|parent| &self.objects[parent]);
        let role = spec.role()?;
        let lifetime = self.lifetime(spec, above)?;
        let is_part_of_dynamic = self.bodies[body].is_dynamic() && self.bodies[body].root != index;
        if is_part_of_dynamic && role == Role::Solid && above.is_some_and(|parent| parent.lifetime != lifetime) {
            let key = if spec.appear_at.is_some() { "appear_at" } else { "vanish_at" };
            return Err(Fault::at(key, "would change the mass of its dynamic parent. Put it on the parent"));
        }
        self.objects.push(Object {
            name: spec.name.clone(),
            shape,
            material: self.context.material(spec.material.as_deref())?,
            paint: spec.paint.or(above.and_then(|parent| parent.paint)),
            role,
            parent,
            body,
            local,
            start: self.bodies[body].start * local,
            starts_present: lifetime.covers(0),
            lifetime,
            meets_particles: spec.meets_particles.unwrap_or(above.is_none_or(|parent| parent.meets_particles)),
            detection: spec.detection(role)?,
            filters: Filters::new(spec, above.map_or(&Filters::default(), |parent| &parent.filters))?,
        });
        for (place, child) in spec.children.iter().enumerate() {
            let added = self.shape(child).and_then(|shape| self.add(child, shape, Some(index), depth + 1));
            added.within(place).within("children")?;
        }
        if self.bodies[body].root == index { self.measure(body, spec) } else { Ok(()) }
    }

    fn lifetime(&self, spec: &ObjectSpec, parent: Option<&Object>) -> Checked<Lifetime> {
        let lifetime = spec.lifetime(self.context.dt, parent.map_or(Lifetime::ALWAYS, |parent| parent.lifetime))?;
        // Vanishing at 0 is a way to leave an object out.
        let has_own_times = spec.appear_at.or(spec.vanish_at).is_some_and(|time| time > 0.0);
        if has_own_times && lifetime.appears >= lifetime.vanishes {
            self.context.warn(format!(
                "object \"{}\" is never there, since its times hold the end of no step while its parent, if any, is \
                 there. Check `appear_at` and `vanish_at`",
                spec.name
            ));
        }
        Ok(lifetime)
    }

    fn check_room(&self, depth: usize) -> Checked<()> {
        if depth > DEEPEST_NESTING {
            return Err(Fault::new(format!("is nested more than {DEEPEST_NESTING} deep, which is the limit")));
        }
        if self.objects.len() >= MAX_OBJECTS {
            return Err(Fault::new(format!("is one more than the {MAX_OBJECTS} objects that a scene may have")));
        }
        Ok(())
    }

    fn claim_name(&mut self, name: &str) -> Checked<()> {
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

    /// Where it is and how it moves, in its parent's frame.
    fn own_motion(&self, spec: &ObjectSpec, is_child: bool) -> Checked<(Pose, Motion)> {
        check_motion_keys(spec, is_child)?;
        let dimensions = self.context.dimensions;
        let position = self.context.vector("position", spec.position.as_ref())?;
        let velocity = self.context.vector("velocity", spec.velocity.as_ref())?;
        let spin = self.context.turn("spin", spec.spin)?;
        let orientation =
            Orientation::resolve(spec.rotation, spec.quaternion, dimensions)?.unwrap_or(Orientation::NONE);
        let place = |position| if spec.above_ground { self.lift(position) } else { Ok(position) };
        if let Some(keys) = &spec.path {
            let path = keys.resolve(dimensions, position, orientation, place).within("path")?;
            let path = if spec.looped { path.looped(self.context.dt).within("loop")? } else { path };
            return Ok((path.pose_at(0.0), Motion::Path(path.drifting(DVec3::ZERO, spin))));
        }
        let pose = Pose { position: place(position).within("position")?, rotation: orientation.rotation() };
        let motion = match spec.motion {
            None | Some(MotionSpec::Fixed) => Motion::Fixed,
            Some(MotionSpec::Dynamic) => Motion::Dynamic { velocity, spin },
            Some(MotionSpec::Steady) => Motion::Path(Path::still(pose).drifting(velocity, spin)),
        };
        Ok((pose, motion))
    }

    fn lift(&self, position: DVec3) -> Checked<DVec3> {
        let no_terrain =
            || Fault::new("is `above_ground`, but the scene has no `terrain`. Add one, or remove that key");
        let ground = self.context.terrain.ok_or_else(no_terrain)?.height_under(position).ok_or_else(|| {
            Fault::new("is `above_ground`, but lies off the terrain or over a hole. Move it, or remove that key")
        })?;
        Ok(position + ground * self.context.dimensions.up())
    }

    /// The body that carries the next object, which is a new one unless it is fixed to its parent, and its place there.
    fn attach(
        &mut self,
        spec: &ObjectSpec,
        pose: Pose,
        motion: Motion,
        parent: Option<usize>,
    ) -> Checked<(usize, Pose)> {
        let (start, motion) = match parent.map(|parent| &self.objects[parent]) {
            None => (pose, motion),
            Some(parent) => match (motion, &self.bodies[parent.body].motion) {
                (Motion::Fixed, _) => return Ok((parent.body, parent.local * pose)),
                (Motion::Path(path), Motion::Fixed) => {
                    (parent.start * pose, Motion::Path(path.carried(None, parent.start)))
                }
                (Motion::Path(path), Motion::Path(carrier)) => {
                    (parent.start * pose, Motion::Path(path.carried(Some(carrier), parent.local)))
                }
                (Motion::Dynamic { velocity, spin }, Motion::Fixed) => {
                    let turn = parent.start.rotation;
                    (parent.start * pose, Motion::Dynamic { velocity: turn * velocity, spin: turn * spin })
                }
                (_, carrier) => {
                    let why = match carrier {
                        Motion::Dynamic { .. } => "the children of a dynamic object form one rigid body with it",
                        _ => "a dynamic object cannot be the child of one that moves",
                    };
                    let key = if spec.path.is_some() { "path" } else { "motion" };
                    return Err(Fault::at(
                        key,
                        format!("is not allowed here: {why}. Remove it, or move this object out"),
                    ));
                }
            },
        };
        self.bodies.push(Body {
            start: if let Motion::Path(path) = &motion { path.pose_at(0.0) } else { start },
            motion,
            top_speed: 0.0,
            mass: f64::INFINITY,
            center: DVec3::ZERO,
            inertia: DMat3::ZERO,
            reach: 0.0,
            axes: Axes::default(),
            root: self.objects.len(),
        });
        Ok((self.bodies.len() - 1, Pose::IDENTITY))
    }

    /// Fills in what a body takes from all of its parts.
    fn measure(&mut self, index: usize, spec: &ObjectSpec) -> Checked<()> {
        let body = &mut self.bodies[index];
        let parts: Vec<&Object> = self.objects[body.root..].iter().filter(|object| object.body == index).collect();
        if body.is_dynamic() {
            let mass = mass::of_parts(&parts, self.context.materials);
            if !(mass.total > 0.0 && mass.inertia.determinant().is_normal()) {
                return Err(Fault::at(
                    "motion",
                    "cannot be \"dynamic\": its mass is out of all range. Check its size and its material's `density`",
                ));
            }
            body.mass = positive("mass", spec.mass.unwrap_or(mass.total))?;
            (body.center, body.inertia) = (mass.center, mass.inertia * (body.mass / mass.total));
            body.axes = spec.axes.clone().unwrap_or_default().resolve(self.context.dimensions).within("axes")?;
        }
        let reach = |part: &&Object| part.local.position.distance(body.center) + part.shape.bounding_radius();
        body.reach = parts.iter().map(reach).fold(0.0, f64::max);
        body.top_speed = match &body.motion {
            Motion::Fixed => 0.0,
            Motion::Path(path) => path.top_speed(body.reach),
            Motion::Dynamic { velocity, spin } => {
                body.axes.held_velocity(*velocity).length() + body.reach * body.axes.held_spin(*spin).length()
            }
        };
        Ok(())
    }
}

/// Refuses keys that would have no effect, or that contradict each other.
fn check_motion_keys(spec: &ObjectSpec, is_child: bool) -> Checked<()> {
    let (on_path, dynamic) = (spec.path.is_some(), spec.motion == Some(MotionSpec::Dynamic));
    let moves_itself = dynamic || spec.motion == Some(MotionSpec::Steady);
    let still = "has no effect on a fixed object. Add \"motion\": \"dynamic\", or \"steady\" to keep it up for ever";
    let only_dynamic = "is for dynamic objects. Add \"motion\": \"dynamic\", or remove it";
    let faults = [
        (
            on_path && moves_itself,
            "motion",
            "cannot go with a `path`, which already moves the object. Keep one of the two",
        ),
        (
            on_path && spec.velocity.is_some(),
            "velocity",
            "cannot go with a `path`, whose keys set the speed. Remove it",
        ),
        (!moves_itself && spec.velocity.is_some(), "velocity", still),
        (!moves_itself && !on_path && spec.spin.is_some(), "spin", still),
        (!dynamic && spec.mass.is_some(), "mass", only_dynamic),
        (!dynamic && spec.axes.is_some(), "axes", only_dynamic),
        (!on_path && spec.looped, "loop", "needs a `path` to repeat"),
        (
            is_child && spec.above_ground,
            "above_ground",
            "is not for children, which are placed in their parent's frame",
        ),
    ];
    faults.iter().find(|(found, ..)| *found).map_or(Ok(()), |&(_, key, message)| Err(Fault::at(key, message)))
}
