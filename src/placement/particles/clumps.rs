//! Growing clumps from the places of smaller spheres, while pushing and turning them apart.
//!
//! Clumps that were dropped at full size would lie through each other, and no push would free them.

use glam::{DQuat, DVec3};

use super::ball::{Ball, Filled};
use super::capacity::Fill;
use super::pairs::find_pairs;
use super::progress::{PASSES_PER_SEARCH, Progress};
use super::push::{OVERSHOOT, SLACK, WATCHED_GAP, find_planes};
use super::request::Failure;
use super::room::Room;
use super::wrap::Wrap;
use crate::geometry::{Bounds, SPHERE_INERTIA};
use crate::scene::{Group, Scene, padded};
use crate::state::Particle;

/// The sphere that holds a grain's place has this share of its radius.
const STAND_IN_SHARE: f64 = 0.85;
/// In a stage of growth, no sphere moves out by more than this share of the smallest one's radius.
const GROWTH_RADII: f64 = 0.5;
/// A stage adds between these shares of the full size.
const MIN_GROWTH: f64 = 0.02;
const MAX_GROWTH: f64 = 0.1;
/// A refusal suggests this share of the count that would take the volume at which the grains last lay apart.
const SUGGESTED_SHARE: f64 = 0.95;

/// A fill whose grains could not be pushed apart.
pub struct Jam {
    pub fill: usize,
    /// The share of that fill's count which would probably fit.
    pub share_that_fits: f64,
}

struct Grain<'a> {
    group: &'a Group,
    fill: usize,
    particle: Particle,
    /// How easily it is moved and turned. Small grains give way to large ones.
    mobility: f64,
    turnability: f64,
    /// How far it has moved and turned since its spheres were laid out. The turn is small, so its vectors add up.
    shift: DVec3,
    turn: DVec3,
}

/// The grains at some share of their size, with their spheres. The `number` of a ball is the index of its grain.
struct GrowingGrains<'a> {
    grains: Vec<Grain<'a>>,
    rooms: Vec<&'a Room>,
    obstacles: &'a [Ball],
    bounds: Bounds,
    wrap: Wrap,
    balls: Vec<Ball>,
    /// From each ball's grain to its centre.
    arms: Vec<DVec3>,
    /// The overlaps that the last pass has found in each room, as shares of the radii.
    strain: Vec<f64>,
}

/// The radii of the spheres that hold the grains' places.
pub fn stand_ins(radii: &[f64]) -> Vec<f64> {
    radii.iter().map(|radius| STAND_IN_SHARE * radius).collect()
}

/// Moves and turns the grains of some fills, which lie where their stand-ins do, until none overlaps anything.
pub fn grow(
    filled: &mut [Filled],
    fills: &[Fill],
    obstacles: &[Ball],
    bounds: Bounds,
    scene: &Scene,
) -> Result<(), Jam> {
    let groups = || fills.iter().map(|fill| &scene.groups[fill.group]);
    let of_fill = |(fill, (filled, group)): (usize, (&Filled, _))| -> Vec<Grain> {
        filled.rows().map(|particle| Grain::new(group, fill, particle)).collect()
    };
    let mut growing = GrowingGrains {
        grains: filled.iter().zip(groups()).enumerate().flat_map(of_fill).collect(),
        rooms: fills.iter().map(|fill| &fill.room).collect(),
        obstacles,
        bounds,
        wrap: Wrap::of(scene.domain.as_ref()),
        balls: Vec::new(),
        arms: Vec::new(),
        strain: vec![0.0; fills.len()],
    };
    let clumps = || groups().filter_map(|group| group.shape.as_ref());
    let growths = clumps().map(|clump| GROWTH_RADII * clump.radius_range().0 / clump.reach);
    let growth = growths.fold(MAX_GROWTH, f64::min).max(MIN_GROWTH);
    // At this scale, every grain lies within its stand-in.
    let mut scale = STAND_IN_SHARE / clumps().map(|clump| clump.reach).fold(1.0, f64::max);
    let mut clear_scale = scale;
    while scale + growth < 1.0 {
        scale += growth;
        if growing.search_and_push(scale).is_clear_at_last {
            clear_scale = scale;
        }
    }
    if let Err(Failure::Jammed(fill) | Failure::NoPlace(fill)) = growing.push_apart() {
        let share_of_volume: f64 = std::iter::repeat_n(clear_scale, scene.dimensions.count()).product();
        return Err(Jam { fill, share_that_fits: SUGGESTED_SHARE * share_of_volume });
    }

    for (grains, index) in filled.iter_mut().zip(0..) {
        let own = || growing.grains.iter().filter(move |grain| grain.fill == index);
        grains.positions = own().map(|grain| grain.particle.position).collect();
        grains.rotations = own().filter(|it| it.group.shape.is_some()).map(|it| it.particle.rotation).collect();
    }
    Ok(())
}

impl<'a> Grain<'a> {
    fn new(group: &'a Group, fill: usize, particle: Particle) -> Self {
        let mobility = (particle.radius * particle.radius).recip();
        let turnability = group.shape.as_ref().map_or(0.0, |it| mobility * mobility / (SPHERE_INERTIA * it.moments.y));
        Self { group, fill, particle, mobility, turnability, shift: DVec3::ZERO, turn: DVec3::ZERO }
    }
}

/// What one search and the passes after it have found.
struct Outcome {
    /// The strain in the first pass, which alone is sure to have seen every pair.
    first_strain: f64,
    is_clear_at_last: bool,
}

impl GrowingGrains<'_> {
    fn push_apart(&mut self) -> Result<(), Failure> {
        let mut progress = Progress::new(self.grains.iter().map(|grain| grain.group.spheres_per_grain()).sum());
        loop {
            let strain = self.search_and_push(1.0).first_strain;
            if strain == 0.0 {
                return Ok(());
            }
            progress.record(strain, PASSES_PER_SEARCH);
            progress.check(&self.strain)?;
        }
    }

    fn search_and_push(&mut self, scale: f64) -> Outcome {
        self.lay_out(scale);
        let balls = &mut self.balls;
        let mut pairs = find_pairs(balls, self.bounds, self.wrap).concat();
        let grain_of = |ball: u32| balls[ball as usize].room().map(|_| balls[ball as usize].number);
        pairs.retain(|&[a, b]| grain_of(a) != grain_of(b));
        let planes = find_planes(balls, &self.rooms);
        let is_at_side = |ball: &Ball| {
            ball.room().is_some_and(|room| self.rooms[room].is_near_side(ball.position, 2.0 * ball.radius))
        };
        let at_sides: Vec<usize> = (0..balls.len()).filter(|&index| is_at_side(&balls[index])).collect();
        let arm_of = |ball: &Ball| match ball.room() {
            Some(_) => self.wrap.offset(self.grains[ball.number as usize].particle.position, ball.position),
            None => DVec3::ZERO,
        };
        self.arms = balls.iter().map(arm_of).collect();

        let mut outcome = Outcome { first_strain: 0.0, is_clear_at_last: false };
        for pass in 0..PASSES_PER_SEARCH {
            self.strain.fill(0.0);
            pairs.iter().for_each(|&[a, b]| self.push_pair(a as usize, b as usize));
            for plane in &planes {
                self.push_alone(plane.ball, plane.normal, plane.level - self.center_of(plane.ball).dot(plane.normal));
            }
            at_sides.iter().for_each(|&index| self.confine(index));
            let strain: f64 = self.strain.iter().sum();
            if pass == 0 {
                outcome.first_strain = strain;
            }
            outcome.is_clear_at_last = strain == 0.0;
            if outcome.is_clear_at_last {
                break;
            }
        }
        for Grain { particle, shift, turn, .. } in &mut self.grains {
            particle.position = self.wrap.inside(particle.position + std::mem::take(shift));
            particle.rotation = (DQuat::from_scaled_axis(std::mem::take(turn)) * particle.rotation).normalize();
        }
        outcome
    }

    fn lay_out(&mut self, scale: f64) {
        self.balls.clear();
        self.balls.extend(self.obstacles);
        for (number, grain) in self.grains.iter().enumerate() {
            for sphere in grain.group.spheres_of(Particle { radius: scale * grain.particle.radius, ..grain.particle }) {
                let mut ball = Ball::new(grain.fill, number, padded(sphere.radius));
                ball.position = self.wrap.inside(sphere.center);
                self.balls.push(ball);
            }
        }
    }

    fn grain_of(&self, ball: usize) -> Option<&Grain<'_>> {
        self.balls[ball].room().map(|_| &self.grains[self.balls[ball].number as usize])
    }

    fn center_of(&self, ball: usize) -> DVec3 {
        let moved = self.grain_of(ball).map_or(DVec3::ZERO, |grain| grain.shift + grain.turn.cross(self.arms[ball]));
        self.balls[ball].position + moved
    }

    /// How far a push of 1 along a direction moves a ball.
    fn mobility_of(&self, ball: usize, direction: DVec3) -> f64 {
        let lever = self.arms[ball].cross(direction);
        self.grain_of(ball).map_or(0.0, |grain| grain.mobility + grain.turnability * lever.length_squared())
    }

    fn push(&mut self, ball: usize, push: DVec3) {
        if self.balls[ball].room().is_some() {
            let grain = &mut self.grains[self.balls[ball].number as usize];
            grain.shift += grain.mobility * push;
            grain.turn += grain.turnability * self.arms[ball].cross(push);
        }
    }

    fn push_pair(&mut self, a: usize, b: usize) {
        let offset = self.wrap.offset(self.center_of(a), self.center_of(b));
        let radius = self.balls[a].radius;
        let reach = radius + self.balls[b].radius;
        if offset.length_squared() >= reach * reach {
            return;
        }
        let overlap = reach - offset.length() + SLACK * radius;
        let direction = offset.normalize_or(DVec3::X);
        let parting = (OVERSHOOT * overlap).min(overlap + WATCHED_GAP * radius);
        let push = direction * (parting / (self.mobility_of(a, direction) + self.mobility_of(b, direction)));
        self.strain[self.balls[a].room().max(self.balls[b].room()).unwrap_or_default()] += overlap / reach;
        self.push(a, -push);
        self.push(b, push);
    }

    /// Moves a ball out of something that stays where it is.
    fn push_alone(&mut self, ball: usize, direction: DVec3, overlap: f64) {
        let radius = self.balls[ball].radius;
        if overlap > 0.0 {
            self.strain[self.balls[ball].room().unwrap_or_default()] += overlap / radius + SLACK;
            self.push(ball, direction * ((overlap + SLACK * radius) / self.mobility_of(ball, direction)));
        }
    }

    fn confine(&mut self, ball: usize) {
        let center = self.center_of(ball);
        let radius = self.balls[ball].radius;
        let way = self.rooms[self.balls[ball].room().unwrap_or_default()].confine(center, radius) - center;
        // The padding leaves room for what rounding makes of a ball that is inside.
        self.push_alone(ball, way.normalize_or_zero(), way.length() - 0.5 * (padded(radius) - radius));
    }
}
