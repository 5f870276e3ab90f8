//! Filling regions with particles that do not overlap.
//!
//! Particles are dropped at random places, largest first, wherever there is a gap. That stalls at about half of a
//! bed's density, so the rest are dropped regardless and all are then pushed apart. No lattice is involved. Clumps are
//! first placed as smaller spheres, and then grown.

use std::collections::BTreeMap;

use glam::DVec3;

use super::ball::{Ball, Filled};
use super::capacity::Fill;
use super::draws::{rotations, shuffled_radii};
use super::large::SlabSize;
use super::progress::FEW;
use super::request::{Failure, Request};
use super::wrap::Wrap;
use super::{clumps, given, independent, large, small};
use crate::geometry::Bounds;
use crate::random::Random;
use crate::scene::{Checked, Group, Scene, Source};
use crate::state::GroupId;

/// The counts at which the work is divided. The places depend on them, so only tests choose others.
#[derive(Debug, Clone, Copy)]
pub struct Thresholds {
    /// If any fill has more particles than this, all are arranged in slabs, on every core.
    pub small_fill: usize,
    pub slab: SlabSize,
}

impl Thresholds {
    pub const STANDARD: Self = Self { small_fill: 250_000, slab: SlabSize::STANDARD };
}

/// Places the particles of every fill, clear of the given ones. Independent fills take the gaps that the others leave.
pub fn place(fills: Vec<Fill>, scene: &Scene, thresholds: Thresholds) -> Checked<BTreeMap<GroupId, Filled>> {
    let (independent, ordinary): (Vec<Fill>, Vec<Fill>) =
        fills.into_iter().partition(|fill| scene.groups[fill.group].independent);
    // Plain spheres that share no room with a clump are arranged as they would be in a scene without any.
    let is_clump = |fill: &&Fill| scene.groups[fill.group].shape.is_some();
    let rooms_of_clumps: Vec<Bounds> = ordinary.iter().filter(is_clump).map(|fill| fill.room.usable_bounds()).collect();
    let is_among_clumps = |fill: &Fill| rooms_of_clumps.iter().any(|room| room.overlaps(fill.room.usable_bounds()));
    let (with_clumps, plain): (Vec<Fill>, Vec<Fill>) = ordinary.into_iter().partition(is_among_clumps);
    let mut filled = BTreeMap::new();
    for fills in [plain, with_clumps].iter().filter(|fills| !fills.is_empty()) {
        let placed = place_together(fills, &obstacles_near(fills, &filled, scene), scene, thresholds)?;
        filled.extend(fills.iter().map(|fill| fill.group).zip(placed));
    }
    for fill in &independent {
        let obstacles = obstacles_near(std::slice::from_ref(fill), &filled, scene);
        filled.insert(fill.group, independent::place(fill, &obstacles, scene)?);
    }
    Ok(filled)
}

/// The fills are pushed apart together, so that groups can share a region.
fn place_together(fills: &[Fill], obstacles: &[Ball], scene: &Scene, thresholds: Thresholds) -> Checked<Vec<Filled>> {
    let wrap = Wrap::of(scene.domain.as_ref());
    let bounds = bounds_of(fills);
    let refuse = |index: usize| fills[index].refuse(fills[index].surely_possible(&fills[..index], obstacles));
    if let Some(overfull) = fills.iter().position(|fill| fill.count > FEW && fill.count > fill.most_possible()) {
        return refuse(overfull);
    }

    let mut streams = Vec::new();
    let mut radii = Vec::new();
    for fill in fills {
        let mut random = Random::new(scene.seed, &format!("fill of {}", scene.groups[fill.group].name));
        radii.push(shuffled_radii(fill.sizes, fill.count, &mut random));
        streams.push(random);
    }

    let rooms = fills.iter().map(|fill| &fill.room).collect();
    let has_clumps = fills.iter().any(|fill| scene.groups[fill.group].shape.is_some());
    let stand_ins = has_clumps.then(|| radii.iter().map(|radii| clumps::stand_ins(radii)).collect::<Vec<_>>());
    let request = Request { rooms, radii: stand_ins.as_ref().unwrap_or(&radii), obstacles, bounds, wrap };
    let arranged = if fills.iter().any(|fill| fill.count > thresholds.small_fill) {
        large::arrange(&request, &mut streams, thresholds.slab)
    } else {
        small::arrange(&request, &mut streams).map(|balls| vec![balls])
    };
    let parts = match arranged {
        Ok(parts) => parts,
        Err(Failure::NoPlace(index)) => return fills[index].refuse(0),
        Err(Failure::Jammed(index)) => return refuse(index),
    };

    let unplaced = |((radii, fill), mut random): ((Vec<f64>, &Fill), Random)| Filled {
        positions: vec![DVec3::ZERO; radii.len()],
        rotations: rotations(&scene.groups[fill.group], radii.len(), scene.dimensions, &mut random),
        radii,
    };
    let mut filled: Vec<Filled> = radii.into_iter().zip(fills).zip(streams).map(unplaced).collect();
    for ball in parts.into_iter().flatten() {
        if let Some(fill) = ball.room() {
            filled[fill].positions[ball.number as usize] = ball.position;
        }
    }
    if has_clumps && let Err(jam) = clumps::grow(&mut filled, fills, obstacles, bounds, scene) {
        let fill = &fills[jam.fill];
        return fill.refuse((jam.share_that_fits * fill.count as f64) as usize);
    }
    Ok(filled)
}

fn bounds_of(fills: &[Fill]) -> Bounds {
    fills.iter().fold(Bounds::EMPTY, |all, fill| all.union(fill.room.usable_bounds()))
}

/// The particles that could be in the way of some fills: those that are given, and those that are `filled` already.
fn obstacles_near(fills: &[Fill], filled: &BTreeMap<GroupId, Filled>, scene: &Scene) -> Vec<Ball> {
    let wrap = Wrap::of(scene.domain.as_ref());
    let bounds = bounds_of(fills);
    let largest = fills.iter().map(|fill| scene.groups[fill.group].reach()).fold(0.0, f64::max);
    let is_near = |ball: &Ball| {
        let gap = wrap.offset(bounds.center(), ball.position).abs() - 0.5 * bounds.size();
        gap.max_element() < 2.0 * ball.radius + largest
    };
    let mut obstacles = Vec::new();
    for (id, group) in scene.groups_with_ids() {
        let near = balls_of(group, filled.get(&id), scene).filter(is_near);
        if group.independent { obstacles.extend(independent::cover(near)) } else { obstacles.extend(near) }
    }
    obstacles
}

/// The spheres of those of a group's particles that have their places already.
fn balls_of(group: &Group, filled: Option<&Filled>, scene: &Scene) -> impl Iterator<Item = Ball> {
    let given = match &group.source {
        Source::Given(given) => Some(given::of_group(group, given, scene)),
        Source::Fill(_) | Source::Emit(_) => None,
    };
    let grains = given.into_iter().flatten().chain(filled.into_iter().flat_map(Filled::rows));
    grains.flat_map(|grain| group.spheres_of(grain)).map(|sphere| Ball::obstacle(sphere.center, sphere.radius))
}
