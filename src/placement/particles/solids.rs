//! The objects and the ground that new particles must keep clear of.

use std::sync::Arc;

use glam::{DVec3, UVec3};

use crate::geometry::{Bounds, Pose, Shape};
use crate::placement::objects::PlacedScene;
use crate::query::{Images, ground_offset};
use crate::scene::{Object, Role};
use crate::terrain::Heightmap;

/// Cells along each axis of the index of shapes.
const CELLS: u32 = 12;

/// Solids count up to this share of a region's size beyond it, since a particle may straddle a periodic side.
const REGION_MARGIN: f64 = 0.25;

/// A shape's normal is the slope of its distance over this share of the reach.
const NORMAL_STEP: f64 = 1e-4;

/// An image counts as farther away by this share of its distance from the object itself.
const IMAGE_HANDICAP: f64 = 1e-12;

/// Stands in for the size of a flat region, so that nothing is divided by 0.
const MIN_SIZE: f64 = 1e-300;

/// The objects that stop particles.
pub fn obstacles(scene: &PlacedScene) -> impl Iterator<Item = &Object> {
    scene.objects.iter().filter(|object| object.role == Role::Solid && object.meets_particles)
}

/// The solids that reach into one region.
#[derive(Debug)]
pub struct Solids {
    bounds: Bounds,
    shapes: Vec<StandingShape>,
    /// The shapes that reach into each cell of `bounds`.
    cells: Vec<Vec<usize>>,
    ground: Option<Ground>,
}

#[derive(Debug)]
struct Ground {
    map: Arc<Heightmap>,
    /// The height of its highest sample.
    top: f64,
    images: Images,
}

#[derive(Debug)]
struct StandingShape {
    name: String,
    shape: Shape,
    pose: Pose,
    bounds: Bounds,
    images: Images,
}

impl StandingShape {
    /// Where a point lies to the nearest of the images whose boxes are within reach, and how far it is from that.
    fn nearest_image(&self, point: DVec3, reach: f64) -> Option<(DVec3, f64)> {
        let seen = self.images.shifts_reaching(Bounds::around(point, DVec3::splat(reach))).map(|shift| point - shift);
        let near = seen.filter(|&seen| self.bounds.overlaps(Bounds::around(seen, DVec3::splat(reach))));
        // Where images coincide, rounding must not choose between them.
        let rank = |&(seen, distance): &(DVec3, f64)| distance + IMAGE_HANDICAP * seen.distance(point);
        near.map(|seen| (seen, self.signed_distance(seen))).min_by(|a, b| rank(a).total_cmp(&rank(b)))
    }

    fn signed_distance(&self, point: DVec3) -> f64 {
        self.shape.signed_distance(self.pose.to_local(point))
    }
}

/// An object that has a share of a region inside it.
pub struct Holder<'a> {
    pub name: &'a str,
    pub is_mesh: bool,
    pub share: f64,
}

/// The nearest part of a solid's surface.
#[derive(Debug, Clone, Copy)]
pub struct Face {
    /// Negative inside the solid.
    pub distance: f64,
    /// Out of the solid.
    pub normal: DVec3,
}

impl Solids {
    /// The ground, and the chosen objects as they stand at the start.
    pub fn new(scene: &PlacedScene, bounds: Bounds, is_chosen: impl Fn(&Object) -> bool) -> Self {
        let reach = bounds.grown(REGION_MARGIN * bounds.size().max_element());
        let mut shapes = Vec::new();
        let mut cells = vec![Vec::new(); (CELLS * CELLS * CELLS) as usize];
        for object in obstacles(scene).filter(|object| is_chosen(object)) {
            let around = object.shape.bounds(object.start);
            let images = Images::of_object(scene, object, object.start, 0.0);
            let boxes = images.shifts_reaching(reach).map(|shift| around.shifted(shift));
            let reached: Vec<usize> =
                boxes.filter(|image| image.overlaps(reach)).flat_map(|image| cells_under(bounds, image)).collect();
            if !reached.is_empty() {
                reached.into_iter().for_each(|cell| cells[cell].push(shapes.len()));
                let name = object.name.clone();
                let shape = object.shape.clone();
                shapes.push(StandingShape { name, shape, pose: object.start, bounds: around, images });
            }
        }
        let ground = scene.terrain.as_ref().map(|terrain| {
            let (_, top) = terrain.heightmap.height_range();
            Ground { map: terrain.heightmap.clone(), top, images: Images::of_terrain(scene, &terrain.heightmap) }
        });
        Self { bounds, shapes, cells, ground }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty() && self.ground.is_none()
    }

    /// Whether a sphere here touches no solid.
    pub fn leave_room(&self, point: DVec3, radius: f64) -> bool {
        self.shapes_near(point, radius).all(|(_, _, distance)| distance >= radius)
            && self.ground_face(point, radius).is_none()
    }

    /// The object that has the most of these points inside it, if any has one.
    pub fn fullest(&self, points: &[DVec3]) -> Option<Holder<'_>> {
        let holders = self.shapes.iter().map(|standing| {
            let is_in_box = |point: &&DVec3| point.clamp(standing.bounds.min, standing.bounds.max) == **point;
            let inside = points.iter().filter(is_in_box).filter(|&&point| standing.signed_distance(point) < 0.0);
            let share = inside.count() as f64 / points.len() as f64;
            Holder { name: &standing.name, is_mesh: matches!(standing.shape, Shape::Mesh(_)), share }
        });
        holders.filter(|holder| holder.share > 0.0).max_by(|a, b| a.share.total_cmp(&b.share))
    }

    /// The height of the ground over the region's middle, if that is above the region's top.
    pub fn buried_under(&self) -> Option<f64> {
        let map = &self.ground.as_ref()?.map;
        let top = if map.is_profile() { self.bounds.max.y } else { self.bounds.max.z };
        map.height_under(self.bounds.center()).filter(|&ground| ground > top)
    }

    /// One face for each solid within `reach`.
    pub fn faces(&self, point: DVec3, reach: f64) -> impl Iterator<Item = Face> {
        let near = self.shapes_near(point, reach).filter(move |&(_, _, distance)| distance < reach);
        let of_shapes = near.map(move |(shape, seen, distance)| {
            let slope = DVec3::AXES.map(|axis| shape.signed_distance(seen + NORMAL_STEP * reach * axis) - distance);
            Face { distance, normal: DVec3::from(slope).normalize_or(DVec3::Y) }
        });
        of_shapes.chain(self.ground_face(point, reach))
    }

    /// The shapes whose boxes are within `reach`, each with what [`StandingShape::nearest_image`] gives.
    fn shapes_near(&self, point: DVec3, reach: f64) -> impl Iterator<Item = (&StandingShape, DVec3, f64)> {
        let around = Bounds::around(point, DVec3::splat(reach));
        let mut near = Vec::new();
        if !self.shapes.is_empty() {
            let listed = cells_under(self.bounds, around).flat_map(|cell| &self.cells[cell]);
            near.extend(listed.copied());
            near.sort_unstable();
            near.dedup();
        }
        near.into_iter().filter_map(move |index| {
            let shape = &self.shapes[index];
            shape.nearest_image(point, reach).map(|(seen, distance)| (shape, seen, distance))
        })
    }

    fn ground_face(&self, point: DVec3, reach: f64) -> Option<Face> {
        let ground = self.ground.as_ref()?;
        let shifts = ground.images.shifts_reaching(Bounds::around(point, DVec3::splat(reach)));
        let faces = shifts.filter_map(|shift| Some((ground.face(point - shift, reach)?, shift)));
        let rank = |(face, shift): &(Face, DVec3)| face.distance + IMAGE_HANDICAP * shift.length();
        faces.min_by(|a, b| rank(a).total_cmp(&rank(b))).map(|(face, _)| face)
    }
}

impl Ground {
    fn face(&self, point: DVec3, reach: f64) -> Option<Face> {
        let up = self.map.up();
        if point.dot(up) - reach >= self.top {
            return None;
        }
        if let Some(height) = self.map.height_under(point).filter(|&height| height >= point.dot(up)) {
            return Some(Face { distance: point.dot(up) - height, normal: up });
        }
        let outward = ground_offset(&self.map, point, reach);
        let distance = outward.length();
        (distance < reach).then(|| Face { distance, normal: outward.normalize_or(up) })
    }
}

/// The cells of `bounds` that a box reaches. The outermost ones stand for everything beyond them too.
fn cells_under(bounds: Bounds, around: Bounds) -> impl Iterator<Item = usize> {
    let scale = f64::from(CELLS) / bounds.size().max(DVec3::splat(MIN_SIZE));
    let last_layer = if bounds.size().z > 0.0 { CELLS - 1 } else { 0 };
    let last_cell = UVec3::new(CELLS - 1, CELLS - 1, last_layer);
    let cell = |point: DVec3| ((point - bounds.min) * scale).as_uvec3().min(last_cell);
    let low = cell(around.min);
    let high = cell(around.max);
    let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (z * CELLS + y) * CELLS));
    rows.flat_map(move |row| (low.x..=high.x).map(move |x| (row + x) as usize))
}
