//! Emitters, which offer places for new particles during a run.

use std::sync::Arc;

use glam::DVec3;

use super::ball::{Ball, sphere_volume};
use super::draws;
use super::grid::BallGrid;
use super::room::Room;
use super::solids::{Solids, obstacles};
use super::throughput::Throughput;
use super::wrap::Wrap;
use crate::geometry::{Bounds, Pose, Shape};
use crate::placement::objects::PlacedScene;
use crate::random::Random;
use crate::scene::{Checked, Dimensions, EmitterSettings, Fault, Group, Launch, Motion, Path, padded};
use crate::state::{GroupId, Particle, ParticleColumns};

/// The most spheres that may fall due in one step. One thread of the device goes through all the candidates.
const MAX_PER_STEP: usize = 10_000;

/// Dropping spheres at random soon reaches this share of a region's volume, or of its area in 2D.
const EASY_SHARE_3D: f64 = 0.2;
const EASY_SHARE_2D: f64 = 0.35;

/// Spheres lie sparsely along a surface, as if a layer of this many radii were lost.
const LOOSE_LAYER: f64 = 0.4;

/// It offers this many candidates for each particle that falls due, and some spare ones, since many are blocked.
const CANDIDATES_PER_DUE: usize = 6;
const SPARE_CANDIDATES: usize = 24;

/// It tries this many random places for each candidate that it wants.
const TRIES_PER_CANDIDATE: usize = 4;

/// The advice is this share of the rate that was achieved, since an emitter that is behind packs its region more
/// tightly than one that keeps up.
const SAFE_SHARE_OF_ACHIEVED: f64 = 0.8;

/// Regions that overlap by less than this share of a radius only touch.
const TOUCHING_OVERLAP: f64 = 1e-3;

/// A random velocity is unlikely to be off by more than this many standard deviations.
const LIKELY_DEVIATIONS: f64 = 4.0;

#[derive(Debug, Clone)]
pub struct Emitter {
    pub group: GroupId,
    pub settings: EmitterSettings,
    /// The part of its region that is clear of the fixed solids.
    room: Arc<Room>,
    wrap: Wrap,
    solids_on_paths: Vec<SolidOnPath>,
    /// Its group as it is at the start, whose name chooses its random numbers.
    grains: Group,
    /// How many places its region has at once.
    places: usize,
    throughput: Throughput,
    /// It works in the steps that leave the remainder `turn` when divided by `turns`.
    turn: u64,
    turns: u64,
    dt: f64,
    seed: u64,
}

#[derive(Debug, Clone)]
struct SolidOnPath {
    shape: Shape,
    body_from_shape: Pose,
    /// The path of its body.
    path: Path,
}

/// Makes emitters whose regions overlap take turns, since neither sees the other's candidates.
pub(super) fn share_regions(emitters: &mut [Emitter]) {
    let mut shares = vec![false; emitters.len()];
    for later in 0..emitters.len() {
        for earlier in 0..later {
            if emitters[earlier].competes_with(&emitters[later]) {
                emitters[later].turn = emitters[later].turn.max(emitters[earlier].turn + 1);
                shares[earlier] = true;
                shares[later] = true;
            }
        }
    }
    let turns = 1 + emitters.iter().map(|emitter| emitter.turn).max().unwrap_or(0);
    for (emitter, shares) in emitters.iter_mut().zip(shares) {
        emitter.turns = if shares { turns } else { 1 };
    }
}

impl Emitter {
    /// It works in every step until [`share_regions`] says otherwise.
    pub(super) fn new(group: GroupId, settings: &EmitterSettings, scene: &PlacedScene) -> Checked<Self> {
        let largest = scene.groups[group].reach();
        let solids = Solids::new(scene, settings.region.bounds, |object| scene.is_fixed(object));
        let room = Room::new(settings.region.clone(), solids, scene);
        if room.place(padded(largest), &mut Random::new(0, "room")).is_none() {
            let mend = room.vessel_advice().unwrap_or_else(|| "Move it".to_owned());
            let message = format!("has no place clear of solids where a particle would fit. {mend}");
            return Err(Fault::at("region", message));
        }
        let share = if scene.dimensions == Dimensions::Two { EASY_SHARE_2D } else { EASY_SHARE_3D };
        let places = share * room.free_volume(LOOSE_LAYER * largest) / sphere_volume(largest, scene.dimensions);
        let solids_on_paths = obstacles(scene).filter_map(|object| {
            let Motion::Path(path) = &scene.bodies[object.body].motion else { return None };
            Some(SolidOnPath { shape: object.shape.clone(), body_from_shape: object.local, path: path.clone() })
        });
        let is_independent = scene.groups[group].independent;
        let size = settings.region.own_bounds().size() - 2.0 * LOOSE_LAYER * largest;
        let throughput = Throughput::new(size.max(DVec3::splat(largest)), &scene.groups[group], settings, scene);
        Ok(Self {
            group,
            settings: settings.clone(),
            room: Arc::new(room),
            wrap: Wrap::of(scene.domain.as_ref()),
            solids_on_paths: solids_on_paths.collect(),
            grains: scene.groups[group].clone(),
            places: if is_independent { usize::MAX } else { (places as usize).max(1) },
            throughput,
            turn: 0,
            turns: 1,
            dt: scene.dt,
            seed: scene.seed,
        })
    }

    /// The same emitter, ready for the highest rate that it has had in a scene whose values have been changed.
    pub fn in_changed(&self, scene: &PlacedScene) -> Self {
        let mut emitter = self.clone();
        emitter.settings.top_rate = scene.groups[self.group].emitter().map_or(0.0, |changed| changed.top_rate);
        emitter
    }

    /// Whether the two could offer the same place in the same step.
    fn competes_with(&self, other: &Self) -> bool {
        let own = self.settings.window;
        let others = other.settings.window;
        let at_once = own.from <= others.until + self.dt && others.from <= own.until + self.dt;
        at_once && self.bounds().grown(-TOUCHING_OVERLAP * self.clearance()).overlaps(other.bounds())
    }

    /// Refuses a rate that its region cannot hold.
    pub(super) fn check_rate(&self) -> Checked<()> {
        let due = self.due_per_turn();
        let most = self.most_per_turn() as f64;
        if due > most && self.grains.independent {
            return Err(Fault::new(format!(
                "asks for {due:.1} particles at a time, but the limit is {most}. {}, or use a `fill`",
                self.throughput.lower_to(self.steady_rate())
            )));
        }
        if due > most {
            return Err(Fault::new(format!(
                "asks for {due:.1} particles at a time, but only about {most} fit in its region. {}, or enlarge the \
                 region",
                self.throughput.lower_to(self.steady_rate())
            )));
        }
        Ok(())
    }

    /// Says what to change, once it has fallen behind and has emitted only so many particles a second.
    pub fn advice_after(&self, achieved_rate: f64) -> String {
        if achieved_rate == 0.0 {
            return "Something fills its region. Move the region, or start the emitter later".to_owned();
        }
        let steady_rate = self.steady_rate();
        let lower = self.throughput.lower_to(steady_rate.min(SAFE_SHARE_OF_ACHIEVED * achieved_rate));
        if self.throughput.clears() && steady_rate < self.settings.top_rate {
            format!("{lower}, widen its region, or raise the group's `velocity`")
        } else {
            format!("{lower}, or move its region to where the particles can get away from it")
        }
    }

    /// The particles a second that it can keep up if nothing holds them up.
    fn steady_rate(&self) -> f64 {
        let per_second = self.throughput.steady_rate(self.places, self.dt).min(self.most_per_step() as f64 / self.dt);
        per_second / self.turns as f64
    }

    /// How many particles it should have emitted by this time.
    pub fn due_by(&self, time: f64) -> u64 {
        self.settings.due_by(time)
    }

    /// Whether it may emit in the step that starts at `step`.
    pub fn is_open(&self, step: u64) -> bool {
        let window = self.settings.window;
        let end = (step + 1) as f64 * self.dt;
        // Its first turn after the window closes settles what fell due since the turn before.
        let end_of_turn_before = (step + 1).saturating_sub(self.turns) as f64 * self.dt;
        step % self.turns == self.turn && end > window.from && end_of_turn_before < window.until
    }

    /// The radius that must be free of particles for a candidate to be taken. It is the same for all, since large
    /// ones would otherwise be blocked more often, and so be too rare.
    pub fn clearance(&self) -> f64 {
        self.grains.reach()
    }

    /// A box that holds every particle as it appears.
    pub fn bounds(&self) -> Bounds {
        self.room.usable_bounds()
    }

    /// The highest speed at which the surface of a new particle is likely to move.
    pub fn top_speed(&self) -> f64 {
        let Launch { velocity, spin, spread } = self.grains.launch;
        velocity.length() + LIKELY_DEVIATIONS * spread + spin.length() * self.clearance()
    }

    fn due_per_turn(&self) -> f64 {
        let total = self.settings.total.unwrap_or(u64::MAX);
        (self.settings.top_rate * self.dt * self.turns as f64).min(total as f64)
    }

    fn most_per_turn(&self) -> usize {
        self.places.min(self.most_per_step())
    }

    fn most_per_step(&self) -> usize {
        MAX_PER_STEP / self.grains.spheres_per_grain()
    }

    /// The most that [`Self::candidates`] returns.
    pub fn most_candidates(&self) -> usize {
        let wanted = CANDIDATES_PER_DUE * self.due_per_turn().ceil() as usize + SPARE_CANDIDATES;
        wanted.min(2 * self.most_per_turn())
    }

    /// New particles for the start of a step, in order of preference and with no ids yet. They overlap no solid
    /// that is not dynamic, nor each other unless they are independent. There are more than fall due in a step, since
    /// particles that are already there block some. They depend on nothing but the scene and `step`.
    pub fn candidates(&self, step: u64) -> ParticleColumns {
        let mut random = Random::new(self.seed, &format!("step {step} of {}", self.grains.name));
        let mut candidates = ParticleColumns::default();
        for place in self.free_places(step, &mut random) {
            let radius = self.settings.sizes.radius_at(random.unit());
            let particle = Particle { group: self.group, position: place.position, radius, ..Particle::default() };
            candidates.push(draws::launched(self.grains.launch, particle));
        }
        candidates.rotation = draws::rotations(&self.grains, candidates.len(), self.room.dimensions, &mut random);
        draws::spread_velocities(&mut candidates.velocity, self.grains.launch, self.room.dimensions, &mut random);
        candidates
    }

    fn free_places(&self, step: u64, random: &mut Random) -> Vec<Ball> {
        let wanted = self.most_candidates();
        let clearance = padded(self.clearance());
        let passing = self.solids_passing(step, clearance);
        let is_clear = |position: DVec3| {
            passing.iter().all(|(shape, pose)| shape.signed_distance(pose.to_local(position)) >= clearance)
        };
        let mut grid = BallGrid::new(std::iter::repeat_n(clearance, wanted), self.bounds(), self.wrap);
        let mut places = Vec::new();
        for _ in 0..TRIES_PER_CANDIDATE * wanted {
            // The draw comes before the test of the count. The other order would change every later draw.
            let Some(position) = self.room.place(clearance, random) else { break };
            if places.len() == wanted {
                break;
            }
            let ball = Ball::obstacle(position, clearance);
            if is_clear(position) && (self.grains.independent || !grid.has_overlap(&ball, &places)) {
                grid.insert(places.len(), &ball);
                places.push(ball);
            }
        }
        places
    }

    /// The solids on paths that are within `reach` of the region at the start of a step, with their poses then.
    fn solids_passing(&self, step: u64, reach: f64) -> Vec<(&Shape, Pose)> {
        let time = step as f64 * self.dt;
        let near = self.bounds().grown(reach);
        let posed = self.solids_on_paths.iter().map(|it| (&it.shape, it.path.pose_at(time) * it.body_from_shape));
        posed.filter(|(shape, pose)| shape.bounds(*pose).overlaps(near)).collect()
    }
}
