//! Finding room for a shape: down on the ground, within the walls, and clear of everything else.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::geometry::{Bounds, Node, Pose, Shape, Solid, build_tree, overlapping};
use crate::query::lift_onto;
use crate::scene::{Dimensions, Object, Role, Scene, Side};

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
    /// Whether the shapes that are placed may overlap each other.
    is_independent: bool,
}

impl<'a> Site<'a> {
    /// No shape that is placed may be wider than `widest`. Sensors are no obstacle.
    pub fn new(scene: &'a Scene, objects: &[Object], widest: f64, is_independent: bool) -> Self {
        let obstacles = objects.iter().filter(|object| matches!(object.role, Role::Solid | Role::Collectable));
        let taken: Vec<(Shape, Pose)> = obstacles.map(|object| (object.shape.clone(), object.start)).collect();
        let boxes: Vec<Bounds> = taken.iter().map(|(shape, pose)| shape.bounds(*pose)).collect();
        Self { scene, taken, earlier: build_tree(&boxes), cells: BTreeMap::new(), cell_size: widest, is_independent }
    }

    /// Raises or lowers a shape until it is `height` clear of the ground, and keeps that place if it is free.
    pub fn take(&mut self, shape: &Shape, mut pose: Pose, height: f64) -> Option<Pose> {
        pose.position += (self.lift_to_ground(shape, pose)? + height) * self.scene.dimensions.up();
        if self.is_blocked(shape, pose) || self.crosses_a_wall(shape.bounds(pose)) {
            return None;
        }
        if !self.is_independent {
            self.cells.entry(self.cell_of(pose.position)).or_default().push(self.taken.len());
            self.taken.push((shape.clone(), pose));
        }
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

    /// The normal of the terrain, evened out over a distance to each side of a point. None unless it is whole there.
    pub fn ground_normal(&self, point: DVec3, reach: f64) -> Option<DVec3> {
        let up = self.scene.dimensions.up();
        let Some(terrain) = &self.scene.terrain else { return Some(up) };
        let mut normal = up;
        for &along in &DVec3::AXES[..self.scene.dimensions.count() - 1] {
            let [before, after] = [-reach, reach].map(|way| terrain.heightmap.height_under(point + way * along));
            normal -= (after? - before?) / (2.0 * reach) * along;
        }
        Some(normal.normalize())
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
