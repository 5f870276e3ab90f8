//! Finding room for a shape: down on the ground, within the walls, and clear of everything else.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::geometry::{Bounds, Node, Pose, Shape, Solid, build_tree, overlapping};
use crate::scene::context::Context;
use crate::scene::values::Dimensions;
use crate::scene::{Object, Role, Side};
use crate::terrain::Heightmap;

pub(super) struct Site<'a> {
    context: &'a Context<'a>,
    /// What was there before, and then what has been placed.
    taken: Vec<(Shape, Pose)>,
    /// Over what was there before.
    tree: Vec<Node>,
    /// What has been placed, by the cell that holds its position.
    cells: BTreeMap<[i64; 3], Vec<usize>>,
    cell_size: f64,
}

impl<'a> Site<'a> {
    /// No shape that is placed may be wider than `widest`. Sensors are no obstacle.
    pub fn new(context: &'a Context<'a>, objects: &[Object], widest: f64) -> Self {
        let obstacles = objects.iter().filter(|object| matches!(object.role, Role::Solid | Role::Collectable));
        let taken: Vec<(Shape, Pose)> = obstacles.map(|object| (object.shape.clone(), object.start)).collect();
        let boxes: Vec<Bounds> = taken.iter().map(|(shape, pose)| shape.bounds(*pose)).collect();
        Self { context, taken, tree: build_tree(&boxes), cells: BTreeMap::new(), cell_size: widest }
    }

    /// Raises or lowers a shape until it is `height` clear of the ground, and keeps that place if it is free.
    pub fn take(&mut self, shape: &Shape, mut pose: Pose, height: f64) -> Option<Pose> {
        let (up, planar) = (self.context.dimensions.up(), self.context.dimensions == Dimensions::Two);
        let floor = self.context.domain.map_or(0.0, |domain| domain.bounds.min.dot(up));
        let lift = match self.context.terrain {
            Some(map) => lift_onto(map, shape, pose)?,
            None => floor - shape.bounds(pose).min.dot(up),
        };
        pose.position += (lift + height) * up;
        let (bounds, solid) = (shape.bounds(pose), Solid::new(shape, pose, planar));
        let cell = (pose.position / self.cell_size).floor().as_i64vec3().to_array();
        let around = (0..27).map(|index| {
            [0, 1, 2].map(|axis| cell[axis].saturating_add([index % 3, index / 3 % 3, index / 9][axis] - 1))
        });
        let placed = around.filter_map(|cell| self.cells.get(&cell)).flatten().copied();
        let mut near = overlapping(&self.tree, bounds).chain(placed).map(|index| &self.taken[index]);
        let is_blocked = near.any(|(other, at)| solid.separation(&Solid::new(other, *at, planar), 0.0).is_some());
        drop(near);
        if is_blocked || self.crosses_a_wall(bounds) {
            return None;
        }
        self.cells.entry(cell).or_default().push(self.taken.len());
        self.taken.push((shape.clone(), pose));
        Some(pose)
    }

    fn crosses_a_wall(&self, bounds: Bounds) -> bool {
        let Some(domain) = self.context.domain else { return false };
        let beyond = [domain.bounds.min - bounds.min, bounds.max - domain.bounds.max];
        let rounding = 1e-9 * bounds.size().length();
        (0..3).any(|axis| (0..2).any(|end| domain.sides[axis][end] == Side::Wall && beyond[end][axis] > rounding))
    }
}

/// How far up a shape must go to rest on the ground. None unless the ground is whole under all of it.
fn lift_onto(map: &Heightmap, shape: &Shape, pose: Pose) -> Option<f64> {
    let (bounds, planar, up) = (shape.bounds(pose), map.is_profile(), map.up());
    let [low, high] = [bounds.min, bounds.max].map(|corner| (corner.truncate() - map.origin) / map.spacing());
    let span = |axis: usize, samples: usize| {
        (low[axis] >= 0.0 && high[axis] <= (samples - 1) as f64).then(|| low[axis] as usize..high[axis].ceil() as usize)
    };
    let (columns, rows) = (span(0, map.columns)?, if planar { 0..1 } else { span(1, map.rows)? });
    let mut facets = Vec::new();
    for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
        if planar {
            let (west, east) = map.segment(column)?;
            facets.push(([west, east, east], DVec3::Z.cross(east - west).normalize()));
        } else {
            for corners in map.triangles(column, row) {
                let [a, b, c] = corners?;
                facets.push(([a, b, c], (b - a).cross(c - a).normalize()));
            }
        }
    }
    // A facet lifts it no further than its plane, or its highest corner, would.
    let solid = Solid::new(shape, pose, planar);
    let most = |(corners, normal): ([DVec3; 3], DVec3)| {
        let top = corners.iter().map(|corner| corner.dot(up)).fold(f64::MIN, f64::max);
        let by_plane = (corners[0] - solid.furthest(-normal)).dot(normal) / normal.dot(up);
        (by_plane.min(top - bounds.min.dot(up)), corners)
    };
    let mut facets: Vec<(f64, [DVec3; 3])> = facets.into_iter().map(most).collect();
    facets.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut best, tolerance) = (f64::MIN, 1e-7 * bounds.size().length());
    for (mut lift, corners) in facets {
        // Newton's method on the distance, which comes down to the touch and never passes it.
        for tries_left in (0..32).rev() {
            if lift <= best + tolerance {
                break;
            }
            let lifted = Solid::new(shape, Pose { position: pose.position + lift * up, ..pose }, planar);
            let found = Solid::around(&corners, planar).separation(&lifted, f64::INFINITY)?;
            if found.distance <= tolerance || tries_left == 0 {
                best = lift;
            } else if found.normal.dot(up) > 0.0 {
                lift -= found.distance / found.normal.dot(up);
            } else {
                break;
            }
        }
    }
    (best > f64::MIN).then_some(best)
}
