//! Pushing overlapping spheres apart until none touches another.

use glam::DVec3;
use rayon::prelude::*;

use super::ball::Ball;
use super::grid::BallGrid;
use super::room::Room;
use super::wrap::Wrap;
use crate::geometry::Bounds;
use crate::scene::Dimensions;

/// Each push overshoots by this factor, which spreads a crowd far faster than exact pushes do.
const OVERSHOOT: f64 = 1.9;

/// Pushes aim this share of a radius beyond touching, so that the last overlaps end rather than just shrink.
const SLACK: f64 = 0.002;

/// A sphere watches whatever is within this share of its radius.
const WATCHED_GAP: f64 = 0.4;

/// Passes over the pairs between two searches for them.
const PASSES_PER_SEARCH: usize = 24;

/// It gives up after this many searches without progress.
const PATIENCE: usize = 6;

/// Small crowds are cheap, and often find a way out by chance. So a crowd gets further searches, which together handle
/// this many balls, with no crowd counting as smaller than `MIN_CROWD`.
const SPARE_WORK: usize = 50_000;
const MIN_CROWD: usize = 250;

/// A search counts as progress if it finds less than this share of the least strain so far.
const PROGRESS: f64 = 0.9;

/// The blame for a jam goes to the last room that has more than this share of the worst strain.
const BLAMED_STRAIN: f64 = 0.25;

/// The centre of `ball` must lie at least `level` along `normal`.
struct Plane {
    ball: usize,
    normal: DVec3,
    level: f64,
}

/// Moves and reorders `balls` until nothing overlaps, or returns the index of the room that is the most jammed.
pub fn push_apart(balls: &mut [Ball], rooms: &[&Room], bounds: Bounds, wrap: Wrap) -> Result<(), usize> {
    let patience = PATIENCE + SPARE_WORK / balls.len().max(MIN_CROWD);
    let mut least_strain = f64::INFINITY;
    let mut stalled_searches = 0;
    loop {
        confine(balls, rooms);
        balls.iter_mut().for_each(|ball| ball.position = wrap.inside(ball.position));
        let pairs = find_pairs(balls, bounds, wrap);
        let planes = find_planes(balls, rooms);
        let mut strain = vec![0.0; rooms.len()];
        for pass in 0..PASSES_PER_SEARCH {
            strain.fill(0.0);
            push_pairs(balls, &pairs, wrap, &mut strain);
            push_off_planes(balls, &planes, &mut strain);
            let total: f64 = strain.iter().sum();
            // Only the first pass is sure to have seen every pair.
            let is_first = pass == 0;
            match (is_first, total > 0.0) {
                (true, false) => return Ok(()),
                (true, true) if total < PROGRESS * least_strain => {
                    least_strain = total;
                    stalled_searches = 0;
                }
                (true, true) => stalled_searches += 1,
                (false, false) => break,
                (false, true) => {}
            }
            confine(balls, rooms);
        }
        if stalled_searches > patience {
            let worst = strain.iter().copied().fold(0.0, f64::max);
            return Err(strain.iter().rposition(|&strain| strain > BLAMED_STRAIN * worst).unwrap_or(rooms.len() - 1));
        }
    }
}

fn confine(balls: &mut [Ball], rooms: &[&Room]) {
    for ball in balls {
        if let Some(room) = ball.room() {
            ball.position = rooms[room].confine(ball.position, ball.radius);
        }
    }
}

/// Sorts the balls by place, and lists the pairs that touch or nearly do.
fn find_pairs(balls: &mut [Ball], bounds: Bounds, wrap: Wrap) -> Vec<Vec<[u32; 2]>> {
    const BATCH: usize = 4096;
    let mut grid = BallGrid::new(balls.iter().map(|ball| ball.radius), bounds, wrap);
    balls.par_sort_by_cached_key(|ball| grid.order(ball));
    balls.iter().enumerate().for_each(|(index, ball)| grid.insert(index, ball));
    let balls = &*balls;
    let search = |(batch, chunk): (usize, &[Ball])| {
        let mut pairs = Vec::new();
        for (index, ball) in (batch * BATCH..).zip(chunk) {
            let gap = WATCHED_GAP * ball.radius;
            // Larger balls come first, so the smaller of a pair finds it.
            grid.for_near(ball.position, ball.radius + gap, grid.level_of(ball.radius), |other| {
                let either_moves = || ball.room().is_some() || balls[other].room().is_some();
                if other < index && ball.is_within(gap, &balls[other], &wrap) && either_moves() {
                    pairs.push([index as u32, other as u32]);
                }
            });
        }
        pairs
    };
    balls.par_chunks(BATCH).enumerate().map(search).collect()
}

fn find_planes(balls: &[Ball], rooms: &[&Room]) -> Vec<Plane> {
    let mut planes = Vec::new();
    for (index, ball) in balls.iter().enumerate() {
        let Some(room) = ball.room().map(|room| rooms[room]) else { continue };
        for mut face in room.solids.faces(ball.position, (2.0 + WATCHED_GAP) * ball.radius) {
            if room.dimensions == Dimensions::Two {
                face.normal = face.normal.with_z(0.0).normalize_or(DVec3::Y);
            }
            let level = ball.position.dot(face.normal) + (ball.radius - face.distance);
            planes.push(Plane { ball: index, normal: face.normal, level });
        }
    }
    planes
}

/// Adds each overlap, as a share of the radii, to the `strain` of its room.
fn push_pairs(balls: &mut [Ball], pairs: &[Vec<[u32; 2]>], wrap: Wrap, strain: &mut [f64]) {
    for &[i, j] in pairs.iter().flatten() {
        let a = &balls[i as usize];
        let b = &balls[j as usize];
        let offset = wrap.offset(a.position, b.position);
        let reach = a.radius + b.radius;
        let squared = offset.length_squared();
        if squared >= reach * reach {
            continue;
        }
        let distance = squared.sqrt();
        let overlap = reach - distance + SLACK * a.radius;
        let direction = if distance > 0.0 { offset / distance } else { DVec3::X };
        // The smaller ball gives way.
        let give = |ball: &Ball, other: &Ball| if ball.room().is_some() { other.radius * other.radius } else { 0.0 };
        let give_a = give(a, b);
        let give_b = give(b, a);
        // The overshoot stays within the gap that is watched, beyond which it could hit something unseen.
        let parting = (OVERSHOOT * overlap).min(overlap + WATCHED_GAP * a.radius);
        let push = direction * (parting / (give_a + give_b));
        strain[a.room().max(b.room()).unwrap_or_default()] += overlap / reach;
        balls[i as usize].position -= give_a * push;
        balls[j as usize].position += give_b * push;
    }
}

fn push_off_planes(balls: &mut [Ball], planes: &[Plane], strain: &mut [f64]) {
    for plane in planes {
        let ball = &mut balls[plane.ball];
        let overlap = plane.level - ball.position.dot(plane.normal);
        if overlap > 0.0 {
            strain[ball.room().unwrap_or_default()] += overlap / ball.radius + SLACK;
            ball.position += plane.normal * (overlap + SLACK * ball.radius);
        }
    }
}
