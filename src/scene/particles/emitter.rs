//! Emitters, which add particles during a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ball::{Ball, padded};
use super::grid::Grid;
use super::region::RegionSpec;
use super::room::Room;
use super::sizes::Sizes;
use super::solids::{Solids, Surroundings};
use super::{Group, Launch, Seed};
use crate::geometry::{Bounds, Pose, Shape};
use crate::random::Random;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault, Within, positive};
use crate::scene::values::Dimensions;
use crate::scene::window::Window;
use crate::scene::{Motion, Path};

/// The most particles that may fall due in one step. One thread of the device goes through all the candidates.
const MAX_PER_STEP: usize = 10_000;

/// A source of particles. It needs `rate` or `mass_rate`. While its region is blocked it waits, and then catches up.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EmitSpec {
    /// Where particles appear.
    region: RegionSpec,
    /// In particles per second.
    rate: Option<f64>,
    /// In kg/s.
    mass_rate: Option<f64>,
    /// When it starts, in s. Default 0.
    from: Option<f64>,
    /// When it stops, in s. Default never.
    until: Option<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Emitter {
    room: Room,
    /// The solids on paths, each with its place in its body.
    movers: Vec<(Shape, Pose, Path)>,
    sizes: Sizes,
    launch: Launch,
    /// In particles per second.
    rate: f64,
    window: Window,
    total: u64,
    /// How many places its region has at once.
    places: usize,
    /// It works in the steps that leave the remainder `turn` when divided by `turns`.
    turn: u64,
    turns: u64,
    dt: f64,
    seed: u64,
    name: String,
}

impl EmitSpec {
    pub(super) fn resolve(
        &self,
        name: &str,
        sizes: Sizes,
        density: f64,
        launch: Launch,
        context: &Context,
        surroundings: Surroundings,
    ) -> Checked<Emitter> {
        let rate = match (self.rate, self.mass_rate) {
            (Some(rate), None) => positive("rate", rate)?,
            (None, Some(rate)) => positive("mass_rate", rate)? / (density * sizes.mean_volume(Dimensions::Three)),
            _ => return Err(Fault::new("needs either `rate`, in particles per second, or `mass_rate`, in kg/s")),
        };
        let largest = sizes.range().1;
        let region = self.region.resolve(context.dimensions, context.terrain, largest).within("region")?;
        let solids = Solids::new(surroundings, region.bounds, |_, body| body.motion == Motion::Fixed);
        let room = Room::new(region, solids, context).within("region")?;
        if room.place(padded(largest), &mut Random::new(0, "room")).is_none() {
            return Err(Fault::at("region", "has no place clear of solids where a particle would fit. Move it"));
        }
        // Dropping spheres at random soon reaches this share of a region.
        let share = if context.dimensions == Dimensions::Two { 0.35 } else { 0.2 };
        let places = share * room.free_volume(0.4 * largest) / Ball::new(0, 0, largest).volume(context.dimensions);
        let movers = surroundings.obstacles().filter_map(|(object, body)| match &body.motion {
            Motion::Path(path) => Some((object.shape.clone(), object.local, path.clone())),
            _ => None,
        });
        Ok(Emitter {
            room,
            movers: movers.collect(),
            sizes,
            launch,
            rate,
            window: Window::new(self.from, self.until)?,
            total: u64::MAX,
            places: (places as usize).max(1),
            turn: 0,
            turns: 1,
            dt: context.dt,
            seed: context.seed,
            name: name.to_owned(),
        })
    }
}

/// Makes emitters whose regions overlap take turns, and refuses a rate that a region cannot hold.
pub fn share_regions(groups: &mut [Group]) -> Checked<()> {
    let mut emitters: Vec<_> =
        groups.iter_mut().enumerate().filter_map(|(index, group)| Some((index, group.emitter.as_mut()?))).collect();
    let rivals = |a: &Emitter, b: &Emitter| {
        let together = a.window.from <= b.window.until + a.dt && b.window.from <= a.window.until + a.dt;
        together && a.room.bounds.grown(-1e-3 * a.clearance()).overlaps(b.room.bounds)
    };
    let mut shared = vec![false; emitters.len()];
    for later in 0..emitters.len() {
        let earlier: Vec<usize> = (0..later).filter(|&other| rivals(emitters[other].1, emitters[later].1)).collect();
        emitters[later].1.turn = earlier.iter().map(|&other| emitters[other].1.turn + 1).max().unwrap_or(0);
        earlier.iter().for_each(|&other| (shared[other], shared[later]) = (true, true));
    }
    let turns = 1 + emitters.iter().map(|(_, emitter)| emitter.turn).max().unwrap_or(0);
    for ((index, emitter), shared) in emitters.into_iter().zip(shared) {
        emitter.turns = if shared { turns } else { 1 };
        let (due, most) = (emitter.due_per_turn(), MAX_PER_STEP.min(emitter.places) as f64);
        if due > most {
            let mend = "Lower the rate or `dt`, or enlarge the region";
            let message =
                format!("asks for {due:.1} particles at a time, but only about {most} fit in its region. {mend}");
            return Err(Fault::at("emit", message)).within(index);
        }
    }
    Ok(())
}

impl Emitter {
    pub(super) fn limited_to(self, total: Option<u64>) -> Self {
        Self { total: total.unwrap_or(u64::MAX), ..self }
    }

    /// How many particles it should have emitted by this time.
    pub fn due_by(&self, time: f64) -> u64 {
        ((self.rate * self.window.open_for(time)) as u64).min(self.total)
    }

    /// Whether it may emit in the step that starts at `step`.
    pub fn is_open(&self, step: u64) -> bool {
        // Its first turn after the window closes settles what fell due since the turn before.
        let (since, end) = ((step + 1).saturating_sub(self.turns) as f64 * self.dt, (step + 1) as f64 * self.dt);
        step % self.turns == self.turn && end > self.window.from && since < self.window.until
    }

    /// The radius that must be free of particles for a candidate to be taken. It is the same for all, since large
    /// ones would otherwise be blocked more often, and so be too rare.
    pub fn clearance(&self) -> f64 {
        self.sizes.range().1
    }

    /// The time after which it adds no more; infinite if there is none.
    pub fn last_change(&self) -> f64 {
        let endless = self.total == u64::MAX;
        self.window.until.min(if endless { f64::INFINITY } else { self.window.from + self.total as f64 / self.rate })
    }

    /// Holds every particle as it appears.
    pub fn bounds(&self) -> Bounds {
        self.room.bounds
    }

    /// The highest speed at which the surface of a new particle is likely to move.
    pub fn top_speed(&self) -> f64 {
        self.launch.velocity.length() + 4.0 * self.launch.spread + self.launch.spin.length() * self.clearance()
    }

    fn due_per_turn(&self) -> f64 {
        (self.rate * self.dt * self.turns as f64).min(self.total as f64)
    }

    /// The most that [`Self::candidates`] returns.
    pub fn most_candidates(&self) -> usize {
        (6 * self.due_per_turn().ceil() as usize + 24).min(2 * self.places.min(MAX_PER_STEP))
    }

    /// Places for new particles at the start of a step, in order of preference, which overlap neither each other nor
    /// any solid that is not dynamic. There are more than fall due in a step, since particles that are already there
    /// take some. It depends on nothing but the scene and `step`.
    pub fn candidates(&self, step: u64) -> Vec<Seed> {
        let mut random = Random::new(self.seed, &format!("step {step} of {}", self.name));
        let (wanted, clearance) = (self.most_candidates(), padded(self.clearance()));
        let movers =
            self.movers.iter().map(|(shape, local, path)| (shape, path.pose_at(step as f64 * self.dt) * *local));
        let near = self.room.bounds.grown(clearance);
        let movers: Vec<_> = movers.filter(|(shape, pose)| shape.bounds(*pose).overlaps(near)).collect();
        let mut grid = Grid::new(std::iter::repeat_n(clearance, wanted), self.room.bounds, self.room.wrap);
        let mut places = Vec::new();
        for _ in 0..4 * wanted {
            let Some(position) = self.room.place(clearance, &mut random).filter(|_| places.len() < wanted) else {
                break;
            };
            let ball = Ball::obstacle(position, clearance);
            let clear = movers.iter().all(|(shape, pose)| shape.signed_distance(pose.to_local(position)) >= clearance);
            if clear && !ball.overlaps_any(&places, &grid, &self.room.wrap) {
                grid.insert(places.len(), position, clearance);
                places.push(ball);
            }
        }
        let seed = |ball: &Ball| self.launch.seed(ball.position, self.sizes.radius_at(random.unit()));
        let mut seeds: Vec<Seed> = places.iter().map(seed).collect();
        self.launch.agitate(&mut seeds, &mut random);
        seeds
    }
}
