//! How an island cuts its step into substeps.

use super::data::Island;
use super::time_of_impact::Impact;
use crate::objects::traits::MAX_SUBSTEPS;

/// In a small island, a body in contact turns by no more than this many radians in a substep. Its way round a tube's
/// bore counts as a turn too.
const GOOD_TURN: f64 = 0.1;
/// The same limit for an island of any size.
const WORST_TURN: f64 = 0.5;
/// Turning alone cuts a step into no more substeps than this.
const MAX_TURNING_SUBSTEPS: f64 = 4096.0;
/// A cycle of a nearby path that oscillates is cut into at least this many substeps.
const SUBSTEPS_PER_WAVE: f64 = 32.0;
/// So is an eased leg of a nearby path.
const SUBSTEPS_PER_EASED_LEG: f64 = 32.0;
/// The shortest substep, as a share of the longest. Rounding in a gap would pass for speed in a shorter one.
const SHORTEST_SHARE: f64 = 1e-5;
/// After an impact, a body goes at most this share of its thickness before contacts are found anew.
const BLIND_SHARE: f64 = 0.5;
/// The forces of a substep that is shorter than this share of a regular one are mostly noise.
const TRUSTED_SHARE: f64 = 0.25;
/// A length that exceeds a whole number of substeps by less than this share of one is rounding.
const ROUNDING: f64 = 1e-6;

/// The next substep, if no impact cuts it short.
pub struct Regular {
    pub end: f64,
    /// Its length if no key and no end of the step were near.
    wanted: f64,
}

/// How many more substeps of this step may end at an impact for accuracy alone.
pub struct Cuts {
    spare: usize,
}

/// Where a substep ends early.
pub struct EarlyEnd {
    pub time: f64,
    /// Whether it ends at the first impact, which the next substep then starts with.
    pub is_before_impacts: bool,
}

impl Regular {
    /// The share of the stored forces that a substep of this length replaces.
    pub fn weight_of(&self, duration: f64) -> f64 {
        (duration / (TRUSTED_SHARE * self.wanted)).min(1.0)
    }
}

impl Island<'_> {
    /// Cuts the time up to the next key of a nearby path, or up to the end of the step, into even substeps, and gives
    /// the first. None of them is longer than `longest`.
    pub(super) fn regular_substep(&self, longest: f64) -> Regular {
        let stop = self.next_key_or_end();
        let longest = self.shortened_for_paths(longest);
        let spin = self.top_spin();
        let affordable = self.longest_substep / self.spare_cuts().max(1) as f64;
        let by_turn = (GOOD_TURN / spin).max(affordable).min(WORST_TURN / spin);
        let wanted = self.longest_substep.min(by_turn.max(self.world.scene.dt / MAX_TURNING_SUBSTEPS)).min(longest);
        let left = stop - self.time;
        let parts = (left / wanted - ROUNDING).ceil();
        let end = if parts > 1.0 { (self.time + left / parts).max(self.time.next_up()) } else { stop };
        Regular { end, wanted }
    }

    /// The time of the next key on the path of a body that has a manifold or a joint here, or else the step's end.
    fn next_key_or_end(&self) -> f64 {
        let shortest = (SHORTEST_SHARE * self.longest_substep).max(self.world.instant);
        let near = self.manifolds.iter().flat_map(|manifold| manifold.slots);
        let joined = self.joints.iter().map(|joined| joined.slots[0]);
        let paths = near.chain(joined).filter_map(|slot| self.path_in(slot));
        paths.fold(self.context.end, |stop, path| path.end_of_leg(self.time, stop, shortest))
    }

    /// Shortens a substep until it follows the waves and the eased legs of the nearby paths.
    fn shortened_for_paths(&self, longest: f64) -> f64 {
        let shortest = SHORTEST_SHARE * self.longest_substep;
        let paths = || self.path_bodies.iter().map(|on_path| on_path.path);
        let waves = paths().filter_map(|path| path.shortest_wave());
        let longest = waves.fold(longest, |longest, period| longest.min(period / SUBSTEPS_PER_WAVE));
        let eased_legs = paths().filter_map(|path| path.eased_leg_at(self.time + self.world.instant));
        eased_legs.fold(longest, |longest, leg| longest.min(shortest.max(leg / SUBSTEPS_PER_EASED_LEG)))
    }

    /// The fastest turning that moves a point of contact, in rad/s. A ball's spin moves none.
    fn top_spin(&self) -> f64 {
        let mut squared: f64 = 0.0;
        for manifold in &self.manifolds {
            squared = squared.max(manifold.orbit_rate(self.states_of(manifold)).powi(2));
            for slot in manifold.slots {
                let turns_outline = self.body_in(slot).is_some_and(|body| !self.world.traits[body].is_ball);
                if turns_outline && !manifold.points.is_empty() {
                    squared = squared.max(self.state_in(slot).spin.length_squared());
                }
            }
        }
        squared.sqrt()
    }
}

impl Cuts {
    pub fn new(island: &Island) -> Self {
        let even_substeps = (island.world.scene.dt / island.longest_substep).round() as usize;
        Self { spare: island.spare_cuts() * even_substeps }
    }

    /// When the substep has to end, if that is before `end`. It ends at the first impact while cuts are to spare, so
    /// that the impact is taken with its true points. In any case, it ends before something that has been struck could
    /// pass through a neighbour with which it has no points yet.
    pub fn earlier_end(&mut self, island: &Island, impacts: &[Impact], end: f64) -> Option<EarlyEnd> {
        let shortest = SHORTEST_SHARE * island.longest_substep;
        let safe_for = |impact: &Impact| {
            let manifold = &island.manifolds[impact.manifold];
            let struck = (0..2).filter(|&side| island.is_member(manifold.slots[side]));
            let thickness = struck
                .map(|side| island.world.scale([manifold.parties[side]; 2]).thickness)
                .fold(f64::INFINITY, f64::min);
            let speed = (1.0 + manifold.law.restitution) * impact.speed;
            impact.delay + BLIND_SHARE * thickness / speed
        };
        let safe = impacts.iter().map(safe_for).fold(f64::INFINITY, f64::min);
        let mut length = safe.max(island.longest_substep / MAX_SUBSTEPS);
        let first = impacts.iter().map(|impact| impact.delay).fold(f64::INFINITY, f64::min);
        let is_before_impacts = self.spare > 0 && first > shortest && first.is_finite();
        if is_before_impacts {
            self.spare -= 1;
            length = first;
        }
        let time = (island.time + length).max(island.time.next_up());
        (time < end - shortest).then_some(EarlyEnd { time, is_before_impacts })
    }
}
