//! Which objects touch, or nearly do, where a scene places them.

use rayon::prelude::*;

use super::distance::{between, to_domain};
use super::object_tree::ObjectTree;
use super::terrain::to_terrain;
use super::vertex_test::{Probe, Target, VertexTest};
use crate::error::Result;
use crate::geometry::{Bounds, Separation};
use crate::gpu::Gpu;
use crate::scene::{Object, Role, Scene};
use crate::state::ObjectId;

pub struct NearPair {
    pub a: ObjectId,
    pub b: Target,
    pub separation: Separation,
}

/// The pairs that are at most `within` apart, but for those within a crowd of independent objects.
pub fn near_pairs(scene: &Scene, objects: &[Object], within: f64) -> Vec<NearPair> {
    // A hair wider, so that rounding cannot part the boxes of things that just touch.
    let widened = |bounds: Bounds| bounds.grown(1e-8 * bounds.min.abs().max(bounds.max.abs()).max_element());
    let boxes: Vec<Bounds> = objects.iter().map(|object| widened(object.shape.bounds(object.start))).collect();
    let tree = ObjectTree::new(objects, ObjectId::all(objects.len()).zip(boxes.iter().copied()));
    // As in events: a sensor comes first, and otherwise the first by name.
    let rank = |index: ObjectId| (objects[index].role == Role::Solid, &objects[index].name);
    let pairs_of = |a: ObjectId| {
        let shape = &objects[a].shape;
        let pose = objects[a].start;
        let others = tree
            .overlapping(boxes[a].grown(within), objects[a].filters.crowd)
            .filter(|&b| objects[b].starts_present && rank(a) < rank(b));
        let to_others = others.map(|b| {
            let other = &objects[b];
            (Target::Object(b, other.start), between(scene.dimensions, shape, pose, &other.shape, other.start, within))
        });
        let terrain = scene.terrain.as_ref().and_then(|terrain| to_terrain(shape, pose, &terrain.heightmap, within));
        let domain = scene.domain.as_ref().and_then(|domain| to_domain(shape, pose, domain, within));
        let all = to_others.chain([(Target::Terrain, terrain), (Target::Domain, domain)]);
        all.filter_map(|(b, separation)| Some(NearPair { a, b, separation: separation? })).collect::<Vec<_>>()
    };
    (0..objects.len())
        .into_par_iter()
        .map(ObjectId::new)
        .filter(|&a| objects[a].starts_present)
        .flat_map_iter(pairs_of)
        .collect()
}

/// For each pair, whether a sample of either lies inside the other.
pub fn vertex_hits(scene: &Scene, objects: &[Object], gpu: &Gpu, pairs: &[NearPair], level: u32) -> Result<Vec<bool>> {
    let mut probes = Vec::new();
    let mut askers = Vec::new();
    for (index, pair) in pairs.iter().enumerate().filter(|(_, pair)| pair.separation.distance <= 0.0) {
        let pose_a = objects[pair.a].start;
        probes.push(Probe { visitor: pair.a, visitor_pose: pose_a, target: pair.b, level });
        if let Target::Object(visitor, visitor_pose) = pair.b {
            probes.push(Probe { visitor, visitor_pose, target: Target::Object(pair.a, pose_a), level });
        }
        askers.resize(probes.len(), index);
    }
    let mut hits = vec![false; pairs.len()];
    for (hit, pair) in VertexTest::new(gpu).run(scene, objects, &probes)?.into_iter().zip(askers) {
        hits[pair] |= hit;
    }
    Ok(hits)
}
