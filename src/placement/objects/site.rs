//! Finding room for a shape: down on the ground, within the walls, and clear of everything else.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::geometry::{Bounds, Node, Pose, Shape, Solid, build_tree, overlapping};
use crate::scene::{Dimensions, Object, Role, Scene, Side};
use crate::terrain::Heightmap;

/// A shape may cross a wall by this share of its size, since one that rests on the floor does so by rounding.
const WALL_ROUNDING: f64 = 1e-9;

type Cell = [i64; 3];

pub struct Site<'a> {
    scene: &'a Scene,
    /// What was there before, and then what has been placed.
    taken: Vec<(Shape, Pose)>,
    /// A tree of boxes over what was there before.
    earlier: Vec<Node>,
    /// What has been placed, by the cell that holds its position.
    cells: BTreeMap<Cell, Vec<usize>>,
    cell_size: f64,
}

impl<'a> Site<'a> {
    /// No shape that is placed may be wider than `widest`. Sensors are no obstacle.
    pub fn new(scene: &'a Scene, objects: &[Object], widest: f64) -> Self {
        let obstacles = objects.iter().filter(|object| matches!(object.role, Role::Solid | Role::Collectable));
        let taken: Vec<(Shape, Pose)> = obstacles.map(|object| (object.shape.clone(), object.start)).collect();
        let boxes: Vec<Bounds> = taken.iter().map(|(shape, pose)| shape.bounds(*pose)).collect();
        Self { scene, taken, earlier: build_tree(&boxes), cells: BTreeMap::new(), cell_size: widest }
    }

    /// Raises or lowers a shape until it is `height` clear of the ground, and keeps that place if it is free.
    pub fn take(&mut self, shape: &Shape, mut pose: Pose, height: f64) -> Option<Pose> {
        pose.position += (self.lift_to_ground(shape, pose)? + height) * self.scene.dimensions.up();
        if self.is_blocked(shape, pose) || self.crosses_a_wall(shape.bounds(pose)) {
            return None;
        }
        self.cells.entry(self.cell_of(pose.position)).or_default().push(self.taken.len());
        self.taken.push((shape.clone(), pose));
        Some(pose)
    }

    /// How far up a shape must go to rest on the terrain, or else on the domain's floor, or else at height 0.
    fn lift_to_ground(&self, shape: &Shape, pose: Pose) -> Option<f64> {
        if let Some(terrain) = &self.scene.terrain {
            return lift_onto(&terrain.heightmap, shape, pose);
        }
        let up = self.scene.dimensions.up();
        let floor = self.scene.domain.as_ref().map_or(0.0, |domain| domain.bounds.min.dot(up));
        Some(floor - shape.bounds(pose).min.dot(up))
    }

    fn cell_of(&self, position: DVec3) -> Cell {
        (position / self.cell_size).floor().as_i64vec3().to_array()
    }

    fn is_blocked(&self, shape: &Shape, pose: Pose) -> bool {
        let planar = self.scene.dimensions == Dimensions::Two;
        let solid = Solid::new(shape, pose, planar);
        let placed = cells_around(self.cell_of(pose.position)).filter_map(|cell| self.cells.get(&cell)).flatten();
        overlapping(&self.earlier, shape.bounds(pose)).chain(placed.copied()).any(|index| {
            let (other, other_pose) = &self.taken[index];
            solid.separation(&Solid::new(other, *other_pose, planar), 0.0).is_some()
        })
    }

    fn crosses_a_wall(&self, bounds: Bounds) -> bool {
        let Some(domain) = &self.scene.domain else { return false };
        let beyond_low = domain.bounds.min - bounds.min;
        let beyond_high = bounds.max - domain.bounds.max;
        let rounding = WALL_ROUNDING * bounds.size().length();
        domain.sides.iter().enumerate().any(|(axis, &[low, high])| {
            (low == Side::Wall && beyond_low[axis] > rounding) || (high == Side::Wall && beyond_high[axis] > rounding)
        })
    }
}

/// A cell and its 26 neighbours.
fn cells_around([x, y, z]: Cell) -> impl Iterator<Item = Cell> {
    let near = |middle: i64| middle.saturating_sub(1)..=middle.saturating_add(1);
    near(z).flat_map(move |z| near(y).flat_map(move |y| near(x).map(move |x| [x, y, z])))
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
