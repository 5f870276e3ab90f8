//! Filling regions with particles that do not overlap.
//!
//! Particles are dropped at random places, largest first, wherever there is a gap. That stalls at about half of a
//! bed's density, so the rest are dropped regardless and all are then pushed apart. No lattice is involved.

use glam::DVec3;

use super::ball::Ball;
use super::capacity::Fill;
use super::draws::shuffled_radii;
use super::grid::BallGrid;
use super::relax::push_apart;
use super::room::Room;
use super::wrap::Wrap;
use crate::geometry::Bounds;
use crate::random::Random;
use crate::scene::{Checked, Scene, padded};
use crate::state::Particle;

/// Up to this many particles, estimates from volumes and from shares of tries mean little.
const FEW: usize = 200;

/// After this many tries at a gap, the particles that are left are dropped regardless.
const MAX_ROUNDS: usize = 100;

/// They are also dropped regardless after a round in which more than this percentage found no gap.
const MAX_BLOCKED_PERCENT: usize = 90;

/// The particles of one fill.
pub struct Spheres {
    pub positions: Vec<DVec3>,
    pub radii: Vec<f64>,
}

/// Places the particles of every fill, clear of the `given` ones. All fills are pushed apart together, so that groups
/// can share a region.
pub fn place(fills: &[Fill], given: impl Iterator<Item = Particle>, scene: &Scene) -> Checked<Vec<Spheres>> {
    if fills.is_empty() {
        return Ok(Vec::new());
    }
    let wrap = Wrap::of(scene.domain.as_ref());
    let bounds = fills.iter().fold(Bounds::EMPTY, |all, fill| all.union(fill.room.usable_bounds()));
    let obstacles = obstacles_near(bounds, wrap, fills, given);
    let refuse = |index: usize| fills[index].refuse(fills[index].surely_possible(&fills[..index], &obstacles));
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

    let mut crowd = Crowd::new(&obstacles, &radii, bounds, wrap);
    for (index, fill) in fills.iter().enumerate() {
        let new = radii[index].iter().enumerate().map(|(number, &radius)| Ball::new(index, number, padded(radius)));
        if crowd.drop_in(new.collect(), &fill.room, &mut streams[index]).is_none() {
            return fill.refuse(0);
        }
    }
    let Crowd { mut balls, grid, has_overlaps } = crowd;
    drop(grid);
    let rooms: Vec<&Room> = fills.iter().map(|fill| &fill.room).collect();
    if has_overlaps && let Err(jammed) = push_apart(&mut balls, &rooms, bounds, wrap) {
        return refuse(jammed);
    }

    let unplaced = |radii: Vec<f64>| Spheres { positions: vec![DVec3::ZERO; radii.len()], radii };
    let mut filled: Vec<Spheres> = radii.into_iter().map(unplaced).collect();
    for ball in &balls {
        if let Some(fill) = ball.room() {
            filled[fill].positions[ball.number as usize] = ball.position;
        }
    }
    Ok(filled)
}

/// The given particles that could be in the way of fills within `bounds`.
fn obstacles_near(bounds: Bounds, wrap: Wrap, fills: &[Fill], given: impl Iterator<Item = Particle>) -> Vec<Ball> {
    let largest = fills.iter().map(|fill| fill.sizes.largest()).fold(0.0, f64::max);
    let near = given.filter(|particle| {
        let gap = wrap.offset(bounds.center(), particle.position).abs() - 0.5 * bounds.size();
        gap.max_element() < 2.0 * particle.radius + largest
    });
    near.map(|particle| Ball::obstacle(particle.position, particle.radius)).collect()
}

/// The balls that have been dropped so far.
struct Crowd {
    balls: Vec<Ball>,
    /// It holds the index of each ball.
    grid: BallGrid,
    /// Whether some were dropped regardless of the others.
    has_overlaps: bool,
}

impl Crowd {
    /// It starts with the obstacles, and has room for the radii of every fill.
    fn new(obstacles: &[Ball], radii: &[Vec<f64>], bounds: Bounds, wrap: Wrap) -> Self {
        let to_come = radii.iter().flatten().map(|&radius| padded(radius));
        let mut grid = BallGrid::new(obstacles.iter().map(|ball| ball.radius).chain(to_come), bounds, wrap);
        for (index, ball) in obstacles.iter().enumerate() {
            grid.insert(index, ball);
        }
        Self { balls: obstacles.to_vec(), grid, has_overlaps: false }
    }

    /// Adds balls at random places, the largest first. It gives none if one of them has no place in the room at all.
    fn drop_in(&mut self, mut new: Vec<Ball>, room: &Room, random: &mut Random) -> Option<()> {
        let level_of = |ball: &Ball| self.grid.level_of(ball.radius);
        new.sort_by_key(level_of);
        let levels: Vec<&[Ball]> = new.chunk_by(|a, b| level_of(a) == level_of(b)).collect();
        levels.into_iter().try_for_each(|level| self.drop_level(level.to_vec(), room, random))
    }

    /// The same for balls of about one size. In each round, every ball that still waits tries one place.
    fn drop_level(&mut self, mut waiting: Vec<Ball>, room: &Room, random: &mut Random) -> Option<()> {
        let mut regardless = false;
        for round in 1.. {
            for ball in &mut waiting {
                ball.position = room.place(ball.radius, random)?;
            }
            waiting.sort_by_cached_key(|ball| self.grid.order(ball));
            let tried = waiting.len();
            waiting.retain(|ball| {
                let blocked = !regardless && self.grid.has_overlap(ball, &self.balls);
                if !blocked {
                    self.grid.insert(self.balls.len(), ball);
                    self.balls.push(*ball);
                }
                blocked
            });
            if waiting.is_empty() {
                break;
            }
            let has_stalled = tried > FEW && 100 * waiting.len() > MAX_BLOCKED_PERCENT * tried;
            regardless = has_stalled || round == MAX_ROUNDS;
        }
        self.has_overlaps |= regardless;
        Some(())
    }
}
