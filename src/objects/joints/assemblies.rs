//! All the scene's joints, and the assemblies that they make: the sets of dynamic bodies that chains of joints connect.

use std::collections::{BTreeMap, BTreeSet};

use super::mobility::mobility_of;
use super::mount::{Assembly, Mount};
use crate::geometry::Bounds;
use crate::placement::PlacedScene;
use crate::scene::{Role, assembly_leaders};
use crate::state::{BodyId, ObjectId};

#[derive(Default)]
pub struct Joints {
    /// In the order of the scene's joints.
    pub mounts: Vec<Mount>,
    /// The joints on each body that has any, in order.
    by_body: BTreeMap<BodyId, Vec<usize>>,
    /// What does not collide because of a joint, both ways round. A body's root stands for all of it.
    pairs: BTreeSet<[ObjectId; 2]>,
    /// For each joined dynamic body, the first of its assembly.
    leaders: BTreeMap<BodyId, BodyId>,
}

impl Joints {
    pub fn new(scene: &PlacedScene) -> Self {
        let mut joints = Self { leaders: assembly_leaders(&scene.joints, &scene.listed), ..Self::default() };
        for (index, joint) in scene.joints.iter().enumerate() {
            let a = scene.objects[joint.a].body;
            joints.by_body.entry(a).or_default().push(index);
            let Some(other_end) = joint.b else { continue };
            let [of_a, of_b] = [joint.a, other_end].map(|end| exempt_part(scene, end));
            joints.pairs.extend([[of_a, of_b], [of_b, of_a]]);
            let b = scene.objects[other_end].body;
            joints.by_body.entry(b).or_default().push(index);
        }
        let assemblies = joints.measure_assemblies(scene);
        let assembly_of = |object: ObjectId| assemblies[&joints.leaders[&scene.objects[object].body]];
        joints.mounts = scene.joints.iter().map(|joint| Mount::new(scene, joint, assembly_of(joint.a))).collect();
        joints.mounts.iter_mut().for_each(|mount| mount.mobility = mobility_of(mount, scene));
        joints
    }

    /// Each assembly, by its first body.
    fn measure_assemblies(&self, scene: &PlacedScene) -> BTreeMap<BodyId, Assembly> {
        let mut sums: BTreeMap<BodyId, (Assembly, Bounds)> = BTreeMap::new();
        for (&index, &leader) in &self.leaders {
            let body = &scene.bodies[index];
            let joints = || self.on(index).iter().map(|&joint| &scene.joints[joint]);
            let anchors = joints().map(|joint| {
                if scene.objects[joint.a].body == index { joint.anchor } else { joint.anchor + joint.shift }
            });
            let own = Bounds::of_points(anchors.chain([body.start.to_world(body.center)])).grown(body.reach);
            let (assembly, bounds) = sums.entry(leader).or_insert((Assembly::default(), Bounds::EMPTY));
            *bounds = bounds.union(own);
            assembly.bodies += 1;
            assembly.joints += joints().filter(|joint| scene.objects[joint.a].body == index).count();
            assembly.mass += body.mass;
            assembly.span = bounds.size().max_element();
        }
        sums.into_iter().map(|(leader, (assembly, _))| (leader, assembly)).collect()
    }

    /// A dynamic body's assembly, if it is joined.
    pub fn assembly_with(&self, body: BodyId) -> Option<Assembly> {
        self.on(body).first().map(|&joint| self.mounts[joint].assembly)
    }

    pub fn is_empty(&self) -> bool {
        self.mounts.is_empty()
    }

    /// The joints that have a body as either of their ends.
    pub fn on(&self, body: BodyId) -> &[usize] {
        self.by_body.get(&body).map_or(&[], Vec::as_slice)
    }

    /// Whether a joint keeps two objects from colliding.
    pub fn exempt(&self, scene: &PlacedScene, objects: [ObjectId; 2]) -> bool {
        let [ones, others] = objects.map(|object| [object, scene.bodies[scene.objects[object].body].root]);
        ones.iter().any(|&one| others.iter().any(|&other| self.pairs.contains(&[one, other])))
    }

    /// Whether a body belongs to an assembly that has an earlier one.
    pub fn is_follower(&self, body: BodyId) -> bool {
        self.leaders.get(&body).is_some_and(|&leader| leader != body)
    }
}

/// What a joint keeps from colliding at one of its ends. That is the end's whole body, unless the end can be absent
/// while the body is there. The joint may then let go, and the rest of the body must still be solid.
fn exempt_part(scene: &PlacedScene, end: ObjectId) -> ObjectId {
    let root = scene.bodies[scene.objects[end].body].root;
    let lasts =
        scene.objects[end].lifetime == scene.objects[root].lifetime && scene.objects[end].role != Role::Collectable;
    if lasts { root } else { end }
}
