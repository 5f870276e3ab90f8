//! Filling regions with particles that may overlap each other, but nothing else.

use std::collections::BTreeMap;

use glam::DVec3;
use rayon::prelude::*;

use super::ball::{Ball, Filled};
use super::capacity::Fill;
use super::draws::{rotations, shuffled_radii};
use super::grid::BallGrid;
use super::wrap::Wrap;
use crate::geometry::Bounds;
use crate::random::Random;
use crate::scene::{Checked, Fault, Scene, Within, padded};

/// So many particles draw their places from one stream of random numbers.
const PARTICLES_PER_STREAM: usize = 4096;

/// If this many random places in a row are taken by other groups, the room counts as full.
const MAX_TRIES: usize = 2000;

enum Lack {
    /// The region and the solids leave no place.
    Room,
    /// The particles of other groups leave none.
    Gap,
}

/// Gives each particle of a fill a random place that is clear of the `obstacles`, wherever the fill's others are.
pub fn place(fill: &Fill, obstacles: &[Ball], scene: &Scene) -> Checked<Filled> {
    let group = &scene.groups[fill.group];
    let mut random = Random::new(scene.seed, &format!("fill of {}", group.name));
    let radii = shuffled_radii(fill.sizes, fill.count, &mut random);
    let rotations = rotations(group, fill.count, scene.dimensions, &mut random);
    let wrap = Wrap::of(scene.domain.as_ref());
    let mut grid = BallGrid::new(obstacles.iter().map(|ball| ball.radius), fill.room.usable_bounds(), wrap);
    obstacles.iter().enumerate().for_each(|(index, ball)| grid.insert(index, ball));

    let place_one = |radius: f64, random: &mut Random| {
        for _ in 0..MAX_TRIES {
            let position = fill.room.place(radius, random).ok_or(Lack::Room)?;
            if !grid.has_overlap(&Ball::obstacle(position, radius), obstacles) {
                return Ok(position);
            }
        }
        Err(Lack::Gap)
    };
    let tasks: Vec<(&[f64], Random)> = radii.chunks(PARTICLES_PER_STREAM).map(|part| (part, random.fork())).collect();
    let place_part = |(part, mut random): (&[f64], Random)| -> Result<Vec<DVec3>, Lack> {
        part.iter().map(|&radius| place_one(padded(radius * group.reach_in_radii()), &mut random)).collect()
    };
    // Every part is tried, so that the first failure does not depend on the threads.
    let parts: Vec<_> = tasks.into_par_iter().map(place_part).collect();
    match parts.into_iter().collect::<Result<Vec<_>, _>>() {
        Ok(parts) => Ok(Filled { positions: parts.concat(), radii, rotations }),
        Err(Lack::Room) => fill.refuse(0),
        Err(Lack::Gap) => {
            let message = "has no place left among the particles of other groups, which independent ones still meet. \
                           Move the region, or enlarge it";
            Err(Fault::at("fill", message)).within(fill.group)
        }
    }
}

/// Replaces many overlapping balls by fewer that enclose them all, of which only a few overlap at any place.
///
/// What is placed beside a dense crowd would otherwise be tested against every member of it.
pub fn cover(balls: impl Iterator<Item = Ball>) -> Vec<Ball> {
    let mut cells: BTreeMap<(i32, [i64; 3]), (Bounds, f64)> = BTreeMap::new();
    for Ball { position, radius, .. } in balls {
        // Each class of sizes has cells that are between half a radius and a whole one wide.
        let class = libm::ilogb(radius);
        let cell = (position / libm::scalbn(1.0, class)).floor().as_i64vec3();
        let (centers, largest) = cells.entry((class, cell.to_array())).or_insert((Bounds::EMPTY, 0.0));
        *centers = centers.union(Bounds::of_points([position]));
        *largest = largest.max(radius);
    }
    let holding =
        |(centers, largest): (Bounds, f64)| Ball::obstacle(centers.center(), largest + 0.5 * centers.size().length());
    cells.into_values().map(holding).collect()
}
