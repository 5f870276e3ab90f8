//! Choices that change the speed and never the result: the grids, the skin, and how often the lists are checked.
//!
//! A wide skin lengthens the lists and a thin one needs more rebuilds, so it follows how fast the particles move.

use glam::{DVec3, IVec3};

use super::plan::substep_length;
use super::shaders::{Level, MAX_LEVELS};
use super::space::Space;
use crate::prepare::PreparedScene;
use crate::scene::Dimensions;

/// Particles this many times smaller than the largest of a level start another.
const LEVEL_RATIO: f64 = 2.2;
/// A rebuild costs about as much as this many substeps lose to a skin one radius wider.
const REBUILD_COST: f64 = 16.0;
/// In radii. A thinner skin would hardly shorten the lists.
const THINNEST_SKIN: f64 = 0.05;
pub const MAX_CHECK_INTERVAL: u32 = 16;
/// A change costs a rebuild, so the skin stays until it is off by this factor.
const SKIN_TOLERANCE: f64 = 1.2;
/// The pace is judged once this many rebuilds or substeps have passed.
const REBUILDS_TO_JUDGE: u32 = 6;
const SUBSTEPS_TO_JUDGE: u64 = 100;

#[derive(Debug, Clone, PartialEq)]
pub struct Tuning {
    /// The largest radius of each level, from the largest down.
    pub level_radii: Vec<f64>,
    /// Particles nearer than this are listed as neighbours.
    pub skin: f64,
    pub thinnest_skin: f64,
    pub widest_skin: f64,
    /// The device checks for a rebuild once in this many substeps.
    pub check_interval: u32,
    pub most_check_interval: u32,
    /// The check interval's share of the time between rebuilds.
    check_share: f64,
    /// The clock and the count of rebuilds from which the pace is being measured.
    pub measured_from: Option<(u64, u32)>,
}

/// The largest radius of each class of sizes; none if the scene can hold no particle.
pub fn level_radii(scene: &PreparedScene) -> Vec<f64> {
    let largest_up_to = |limit: f64| {
        let placed = scene.particles.columns.radius.iter().copied();
        let emitted = scene.groups.iter().filter(|group| group.emitter().is_some()).map(|group| group.radius_range);
        let emitted = emitted.filter(|&(low, _)| low <= limit).map(|(_, high)| high.min(limit));
        placed.filter(|&radius| radius <= limit).chain(emitted).reduce(f64::max)
    };
    std::iter::successors(largest_up_to(f64::INFINITY), |radius| largest_up_to(radius / LEVEL_RATIO))
        .take(MAX_LEVELS)
        .collect()
}

impl Tuning {
    pub fn new(scene: &PreparedScene, space: &Space, level_radii: Vec<f64>, count: usize) -> Self {
        let (largest, smallest) = (level_radii[0], level_radii[level_radii.len() - 1]);
        // With more, the lists would outgrow their columns.
        let roomy = if scene.dimensions == Dimensions::Two { 0.8 } else { 0.45 } * smallest;
        // A pair must not meet by two routes round a periodic domain.
        let widest_skin = roomy.min(0.49 * space.tile.min_element() - 2.0 * largest);
        let mut tuning = Self {
            level_radii,
            skin: widest_skin,
            thinnest_skin: widest_skin.min(THINNEST_SKIN * smallest),
            widest_skin,
            check_interval: 1,
            most_check_interval: MAX_CHECK_INTERVAL,
            // A check costs a few empty dispatches, which matter most beside a small rebuild.
            check_share: (200.0 / count.max(1) as f64).sqrt().clamp(1.0 / 12.0, 0.25),
            measured_from: None,
        };
        let velocities = scene.particles.columns.velocity.iter();
        let fastest = velocities.map(|velocity| velocity.length_squared()).fold(0.0, f64::max).sqrt();
        let pace = 2.0 * fastest.max(0.05 * scene.stepping.expected_speed) * substep_length(scene);
        (tuning.skin, tuning.check_interval) = tuning.best_for(pace);
        tuning
    }

    /// Takes the device's count of rebuilds at a clock, and returns whether that has changed the tuning.
    pub fn follow_pace(&mut self, clock: u64, rebuilds: u32) -> bool {
        let (first_clock, first_rebuilds) = *self.measured_from.get_or_insert((clock, rebuilds));
        let (substeps, made) = (clock - first_clock, rebuilds.wrapping_sub(first_rebuilds));
        if substeps == 0 || (made < REBUILDS_TO_JUDGE && substeps < SUBSTEPS_TO_JUDGE) {
            return false;
        }
        // The count may be one out either way, so a change must be right for both.
        let counts = [f64::from(made.saturating_sub(1)), f64::from(made).max(0.5), f64::from(made + 1)];
        let [slow, likely, fast] = counts.map(|count| self.best_for(self.skin * count / substeps as f64));
        let changes = !(slow.0 / SKIN_TOLERANCE..=fast.0 * SKIN_TOLERANCE).contains(&self.skin)
            || !(fast.1 / 2 + 1..2 * slow.1).contains(&self.check_interval);
        if changes {
            (self.skin, self.check_interval) = likely;
            self.measured_from = None;
        } else if made >= REBUILDS_TO_JUDGE || substeps >= 16 * SUBSTEPS_TO_JUDGE {
            self.measured_from = Some((clock, rebuilds));
        }
        changes
    }

    /// After lists have gone stale between two checks. It is for good, so a run halts only a few times.
    pub fn take_more_care(&mut self) {
        if self.skin < self.widest_skin {
            self.thinnest_skin = self.widest_skin.min(2.0 * self.thinnest_skin);
            self.skin = self.widest_skin;
        } else {
            self.most_check_interval = self.check_interval.div_ceil(2);
        }
        self.check_interval = self.check_interval.div_ceil(2);
        self.measured_from = None;
    }

    /// The skin and the check interval, if particles use up `pace` metres of skin in a substep.
    fn best_for(&self, pace: f64) -> (f64, u32) {
        let smallest = self.level_radii[self.level_radii.len() - 1];
        let skin = (REBUILD_COST * pace * smallest).sqrt().clamp(self.thinnest_skin, self.widest_skin);
        (skin, ((self.check_share * skin / pace) as u32).clamp(1, self.most_check_interval))
    }

    /// Each level's cells are as small as still puts all neighbours of its own size in adjacent ones.
    pub fn levels(&self, space: &Space) -> [Level; MAX_LEVELS] {
        std::array::from_fn(|level| {
            let radius = self.level_radii[level.min(self.level_radii.len() - 1)];
            let fitting =
                (16.0 * space.tile / (1.002 * (2.0 * radius + self.skin))).min(DVec3::splat(65_535.0)).as_ivec3();
            // A period must hold a whole number of cells.
            let multiple = space.period.map(|tiles| 16 >> tiles.trailing_zeros().min(4));
            let sixteenths: IVec3 = fitting / multiple * multiple;
            Level {
                sixteenths: sixteenths.into(),
                largest_radius: radius as f32,
                cells_per_metre: (sixteenths.as_dvec3() / (16.0 * space.tile)).as_vec3().into(),
                unused: 0.0,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settled_on(pace: f64) -> Tuning {
        let mut tuning = Tuning {
            level_radii: vec![1.0],
            skin: 0.2,
            thinnest_skin: 0.05,
            widest_skin: 0.45,
            check_interval: 4,
            most_check_interval: MAX_CHECK_INTERVAL,
            check_share: 0.1,
            measured_from: None,
        };
        let (mut rebuilds, mut late_changes) = (0.0, 0);
        for clock in (0..20_000).step_by(100) {
            rebuilds += 100.0 * pace / tuning.skin;
            late_changes += u32::from(tuning.follow_pace(clock, rebuilds as u32) && clock > 2000);
        }
        assert!(late_changes <= 1, "it changed {late_changes} times at a steady pace of {pace}");
        tuning
    }

    #[test]
    fn the_skin_follows_the_pace_and_then_holds() {
        let (resting, flowing, racing) = (settled_on(0.0), settled_on(0.005), settled_on(0.3));
        assert!(resting.skin < 0.07 && resting.check_interval >= 8, "{resting:?}");
        assert!((0.21..0.37).contains(&flowing.skin), "{flowing:?}");
        assert_eq!((racing.skin, racing.check_interval), (0.45, 1));
    }
}
