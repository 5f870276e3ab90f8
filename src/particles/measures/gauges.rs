//! What each wall, the terrain and each solid is to the loads, the surfaces and the barriers.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::facet_lookup::FacetLookup;
use super::words::Words;
use crate::geometry::{Bounds, Shape};
use crate::measures::facets_of;
use crate::particles::interface::{FIRST_SOLID_SOURCE, GAUGE_WORDS, GaugeCode, TERRAIN_SOURCE};
use crate::particles::met_objects::MetObjects;
use crate::particles::space::{FixedPoint, Space};
use crate::prepare::PreparedScene;
use crate::scene::{Checked, Dimensions, Role, Target};
use crate::solids::datum_of;
use crate::state::{Facet, ObjectId};

/// The facets of a shape that is no mesh are about this many of the largest diameters wide.
const FACET_DIAMETERS: f64 = 2.0;

type Gauge = [u32; GAUGE_WORDS as usize];

/// One wall or object of a surface. Its sums have four words for each facet.
pub struct SurfacePart {
    pub object: Option<ObjectId>,
    pub facets: Arc<[Facet]>,
    pub sums: Range<u64>,
}

pub struct Gauges<'a> {
    scene: &'a PreparedScene,
    met: &'a MetObjects,
    /// Where the device's places are measured from.
    origin: DVec3,
    /// For each source, its gauges and a bit for each barrier that it is part of.
    by_source: Vec<(Vec<Gauge>, u32)>,
}

impl<'a> Gauges<'a> {
    pub fn new(scene: &'a PreparedScene, met: &'a MetObjects, space: &Space) -> Self {
        let by_source = vec![(Vec::new(), 0); FIRST_SOLID_SOURCE as usize + met.solids.len()];
        Self { scene, met, origin: space.point(FixedPoint::default()), by_source }
    }

    pub fn add_load(&mut self, measure: u32, load: u32, target: &Target) {
        let scene = self.scene;
        for (source, object) in self.sources_of(target) {
            // A child that moves by itself has no fixed place on the load's object, so the shader looks that up.
            let (offset, head) = match (target, object.map(|object| &scene.objects[object])) {
                (Target::Objects(family), Some(part)) => {
                    let head = &scene.objects[family[0]];
                    match self.source_of(family[0]).filter(|_| head.body != part.body) {
                        Some(head_source) => (DVec3::ZERO, head_source as u32),
                        None => (part.start.rotation.conjugate() * (part.start.position - head.start.position), 0),
                    }
                }
                _ => (self.origin - self.extent_of(target).center(), 0),
            };
            let head = [GaugeCode::Load.code(), measure, load, head];
            self.by_source[source].0.push(bytemuck::cast([head, floats(offset, 0.0), [0; 4]]));
        }
    }

    pub fn add_barrier(&mut self, barrier: u32, target: &Target) {
        self.sources_of(target).into_iter().for_each(|(source, _)| self.by_source[source].1 |= 1 << barrier);
    }

    /// `cell` is the scene's longest edge of a facet.
    pub fn add_surface(
        &mut self,
        words: &mut Words,
        measure: u32,
        target: &Target,
        cell: Option<f64>,
        far_distance: f64,
    ) -> Checked<Vec<SurfacePart>> {
        let scene = self.scene;
        let moving = scene.groups.iter().filter(|group| !group.fixed);
        let radius = moving.map(|group| group.radius_range.0.midpoint(group.radius_range.1)).fold(f64::MAX, f64::min);
        let cut = |shape: &Shape| facets_of(shape, cell, 2.0 * FACET_DIAMETERS * radius, scene.dimensions);
        let mut parts = Vec::new();
        for (source, object) in self.sources_of(target) {
            let (facets, datum, sag, has_inside) = match object.map(|object| &scene.objects[object]) {
                Some(object) if object.role != Role::Solid => continue,
                Some(object) => {
                    let facets = cut(&object.shape)?;
                    let (datum, has_inside) = match &object.shape {
                        Shape::Mesh(mesh) | Shape::Hull(mesh) => {
                            let met = mesh.section.as_ref().unwrap_or(mesh);
                            (datum_of(met, far_distance), met.closed)
                        }
                        _ => (DVec3::ZERO, true),
                    };
                    let sag = sag_of(&object.shape, &facets);
                    (facets, datum, sag, has_inside)
                }
                None => (self.wall_facets(target, source, cut)?, self.origin, 0.0, false),
            };
            if facets.is_empty() {
                continue;
            }
            let FacetLookup { voxels_per_metre, planes, starts, listed } = FacetLookup::new(&facets, datum, sag);
            let sums = words.take(4 * facets.len() as u64);
            let planes = words.put(planes.as_flattened().as_flattened().iter().map(|number| number.to_bits()));
            let lists = words.put(listed);
            let buckets = words.put(starts.iter().map(|start| lists.wrapping_add(*start)));
            // A wall's levers are measured from the origin already.
            let frame = floats(if object.is_some() { datum } else { DVec3::ZERO }, voxels_per_metre);
            let head = [GaugeCode::Surface.code(), measure, sums.start as u32, 0];
            let lookup = [buckets, planes, starts.len() as u32 - 2, has_inside.into()];
            self.by_source[source].0.push(bytemuck::cast([head, frame, lookup]));
            parts.push(SurfacePart { object, facets: facets.into(), sums });
        }
        Ok(parts)
    }

    /// Returns the address of the sources' entries.
    pub fn finish(self, words: &mut Words) -> u32 {
        let mut entries = Vec::new();
        for (gauges, barriers) in self.by_source {
            let first = words.put(gauges.into_flattened());
            entries.extend([first, words.end as u32, barriers, 0]);
        }
        words.put(entries)
    }

    fn source_of(&self, object: ObjectId) -> Option<usize> {
        self.met.solids.iter().position(|&solid| solid == object).map(|solid| FIRST_SOLID_SOURCE as usize + solid)
    }

    /// The sources that make up a target, each with its object if it is one.
    fn sources_of(&self, target: &Target) -> Vec<(usize, Option<ObjectId>)> {
        match target {
            Target::Objects(family) => {
                family.iter().filter_map(|&object| Some((self.source_of(object)?, Some(object)))).collect()
            }
            Target::Terrain => vec![(TERRAIN_SOURCE as usize, None)],
            Target::Side(side) => vec![(*side, None)],
        }
    }

    /// The bounds of the terrain or of a wall.
    fn extent_of(&self, target: &Target) -> Bounds {
        match (target, &self.scene.domain, &self.scene.terrain) {
            (&Target::Side(side), Some(domain), _) => {
                let (axis, Bounds { mut min, mut max }) = (side / 2, domain.bounds);
                if side.is_multiple_of(2) {
                    max[axis] = min[axis]
                } else {
                    min[axis] = max[axis]
                }
                Bounds { min, max }
            }
            (_, _, terrain) => terrain.as_ref().expect("the scene has what a measure is of").heightmap.bounds(),
        }
    }

    /// A wall's facets are those of the one face of a thin slab that looks into the domain.
    fn wall_facets(
        &self,
        target: &Target,
        side: usize,
        cut: impl Fn(&Shape) -> Checked<Vec<Facet>>,
    ) -> Checked<Vec<Facet>> {
        let wall = self.extent_of(target);
        let inward = DVec3::AXES[side / 2] * if side.is_multiple_of(2) { 1.0 } else { -1.0 };
        let size = wall.size().max(DVec3::splat(1e-9 * wall.size().max_element()));
        let mut center = wall.center() - 0.5 * size * inward;
        if self.scene.dimensions == Dimensions::Two {
            center.z = 0.0;
        }
        let facing = cut(&Shape::Box { size })?.into_iter().filter(|facet| facet.normal.dot(inward) > 0.5);
        Ok(facing.map(|facet| Facet { corners: facet.corners.map(|corner| center + corner), ..facet }).collect())
    }
}

/// How far a round shape's surface may lie from its facets. It is farthest from the middle of an edge.
fn sag_of(shape: &Shape, facets: &[Facet]) -> f64 {
    if matches!(shape, Shape::Mesh(_) | Shape::Hull(_) | Shape::Box { .. }) {
        return 0.0;
    }
    let middles =
        facets.iter().flat_map(|Facet { corners: [a, b, c], .. }| [a.midpoint(*b), b.midpoint(*c), c.midpoint(*a)]);
    2.0 * middles.map(|middle| shape.signed_distance(middle).abs()).fold(0.0, f64::max)
}

fn floats(vector: DVec3, last: f32) -> [u32; 4] {
    vector.as_vec3().extend(last).to_array().map(f32::to_bits)
}
