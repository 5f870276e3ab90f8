//! Choices that change the speed and never the result: the grids, the skin, and how often the lists are checked.
//!
//! A wide skin lengthens the lists and a thin one needs more rebuilds, so it follows how fast the particles move.

use glam::{DVec3, IVec3};

use super::features::substep_length;
use super::interface::MAX_LEVELS;
use super::space::Space;
use super::structs::Level;
use crate::gpu::ShaderBuild;
use crate::prepare::PreparedScene;
use crate::scene::{Dimensions, Group};
use crate::state::GroupId;

/// Particles this many times smaller than the largest of a level start another.
const LEVEL_RATIO: f64 = 2.2;
/// A cell is this much wider than it has to be, so that rounding does not widen a search.
const CELL_MARGIN: f64 = 1.002;
/// `cell_of` multiplies a level's sixteenths by 16 bits of a position.
const MAX_SIXTEENTHS: f64 = 65_535.0;

/// A rebuild costs about as much as this many substeps lose to a skin one radius wider.
const REBUILD_COST: f64 = 16.0;
/// In radii. A thinner skin would hardly shorten the lists, and with a wider one they would outgrow their columns.
const THINNEST_SKIN: f64 = 0.05;
const WIDEST_SKIN_IN_2D: f64 = 0.8;
const WIDEST_SKIN_IN_3D: f64 = 0.45;
/// A small scene has the memory for lists that outgrow their columns, and its rebuilds cost more for each particle.
const WIDEST_SKIN_IF_SMALL: f64 = 0.7;
const MAX_SMALL_COUNT: usize = 30_000;
/// Particles that cannot meet have no lists. Their skin only decides which of them count as near a boundary.
const WIDEST_SKIN_ALONE: f64 = 2.0;
/// A change costs a rebuild, so the skin stays until it is off by this factor.
const SKIN_TOLERANCE: f64 = 1.2;
/// Particles that start at rest are taken to move at this share of the scene's expected speed.
const FIRST_SPEED_SHARE: f64 = 0.05;

/// An anchor leads its particle by this share of the time between rebuilds. Without collisions, a half would be best.
const LEAD_SHARE: f64 = 0.45;
/// A particle in a resting bed only trembles, so its velocity says nothing of where it will be after longer than this.
const MAX_LEAD_SUBSTEPS: f64 = 48.0;

pub const MAX_CHECK_INTERVAL: u32 = 64;
/// A check's empty dispatches cost about as much as a rebuild of this many particles.
const CHECK_COST_IN_SOFTWARE: f64 = 200.0;
const CHECK_COST_ON_A_GPU: f64 = 13_000.0;
const MIN_CHECK_SHARE: f64 = 1.0 / 12.0;
const MAX_CHECK_SHARE: f64 = 0.25;

/// The rate of rebuilds is judged once this many rebuilds or substeps have passed.
const REBUILDS_TO_JUDGE: u32 = 6;
const SUBSTEPS_TO_JUDGE: u64 = 100;
/// A measurement that has lasted this long starts again, even if it has seen few rebuilds.
const MAX_SUBSTEPS_MEASURED: u64 = 16 * SUBSTEPS_TO_JUDGE;

#[derive(Debug, Clone, PartialEq)]
pub struct Tuning {
    /// The largest radius of each level, from the largest down.
    pub level_radii: Vec<f64>,
    /// The Verlet skin: particles nearer than this are listed as neighbours.
    pub skin: f64,
    pub thinnest_skin: f64,
    pub widest_skin: f64,
    /// A rebuild anchors each particle where it will be after this many substeps. The particle then comes towards its
    /// anchor before it goes away, so the lists last up to twice as long.
    pub lead_substeps: f64,
    /// The device checks for a rebuild once in this many substeps.
    pub check_interval: u32,
    pub max_check_interval: u32,
    /// The share of the time to the next check that a particle looks ahead. It is 1, except in tests of stale lists.
    pub lookahead_share: f64,
    /// The check interval's share of the time between rebuilds.
    check_share: f64,
    /// The clock and the count of rebuilds from which their rate is being measured.
    measured_from: Option<(u64, u32)>,
}

#[derive(Debug, Clone, Copy)]
struct ListSettings {
    skin: f64,
    lead_substeps: f64,
    check_interval: u32,
}

/// The largest radius of each class of sizes; none if the scene can hold no particle.
pub fn level_radii(scene: &PreparedScene) -> Vec<f64> {
    let largest_up_to = |limit: f64| {
        let of_placed = |(id, group): (GroupId, &Group)| {
            let radii = &scene.particles.columns.radius[scene.particles.range_of(id)];
            let largest_of =
                |share: f64| radii.iter().map(|radius| share * radius).filter(|&it| it <= limit).reduce(f64::max);
            match &group.shape {
                Some(clump) => clump.spheres.iter().filter_map(|sphere| largest_of(sphere.radius)).reduce(f64::max),
                None => largest_of(1.0),
            }
        };
        let placed = scene.groups_with_ids().filter_map(of_placed);
        let ranges = scene.groups.iter().filter(|group| group.emitter().is_some()).map(Group::sphere_radius_range);
        let emitted = ranges.filter(|&(low, _)| low <= limit).map(|(_, high)| high.min(limit));
        placed.chain(emitted).reduce(f64::max)
    };
    std::iter::successors(largest_up_to(f64::INFINITY), |radius| largest_up_to(radius / LEVEL_RATIO))
        .take(MAX_LEVELS as usize)
        .collect()
}

impl Tuning {
    pub fn new(scene: &PreparedScene, level_radii: Vec<f64>, count: usize, build: ShaderBuild) -> Self {
        let check_cost = match build {
            ShaderBuild::Software => CHECK_COST_IN_SOFTWARE,
            ShaderBuild::Gpu => CHECK_COST_ON_A_GPU,
        };
        let smallest = level_radii[level_radii.len() - 1];
        let widest_in_radii = match scene.dimensions {
            _ if scene.has_lone_particles() => WIDEST_SKIN_ALONE,
            Dimensions::Two => WIDEST_SKIN_IN_2D,
            Dimensions::Three if count <= MAX_SMALL_COUNT => WIDEST_SKIN_IF_SMALL,
            Dimensions::Three => WIDEST_SKIN_IN_3D,
        };
        let widest_skin = widest_in_radii * smallest;
        let mut tuning = Self {
            level_radii,
            skin: widest_skin,
            thinnest_skin: widest_skin.min(THINNEST_SKIN * smallest),
            widest_skin,
            lead_substeps: 0.0,
            check_interval: 1,
            max_check_interval: MAX_CHECK_INTERVAL,
            lookahead_share: 1.0,
            check_share: (check_cost / count.max(1) as f64).sqrt().clamp(MIN_CHECK_SHARE, MAX_CHECK_SHARE),
            measured_from: None,
        };
        let velocities = scene.particles.columns.velocity.iter();
        let fastest = velocities.map(|velocity| velocity.length_squared()).fold(0.0, f64::max).sqrt();
        let speed = fastest.max(FIRST_SPEED_SHARE * scene.stepping.expected_speed);
        // Two particles may close on each other at twice that speed.
        tuning.adopt(tuning.best_for(2.0 * speed * substep_length(scene)));
        tuning
    }

    /// Takes the device's count of rebuilds at a clock, and returns whether that has changed the tuning.
    pub fn follow_rebuilds(&mut self, clock: u64, rebuilds: u32) -> bool {
        let (first_clock, first_rebuilds) = *self.measured_from.get_or_insert((clock, rebuilds));
        let substeps = clock - first_clock;
        let made = rebuilds.wrapping_sub(first_rebuilds);
        if substeps == 0 || (made < REBUILDS_TO_JUDGE && substeps < SUBSTEPS_TO_JUDGE) {
            return false;
        }
        // Each rebuild means that one skin has been used up. The count may be one out either way, so the tuning
        // changes only if it is wrong for both.
        let best_for_count = |count: f64| self.best_for(self.skin * count / substeps as f64);
        let slow = best_for_count(made.saturating_sub(1).into());
        let likely = best_for_count(f64::from(made).max(0.5));
        let fast = best_for_count((made + 1).into());
        let skin_suits = (slow.skin / SKIN_TOLERANCE..=fast.skin * SKIN_TOLERANCE).contains(&self.skin);
        let interval_suits = (fast.check_interval / 2 + 1..2 * slow.check_interval).contains(&self.check_interval);
        if !(skin_suits && interval_suits) {
            self.adopt(likely);
            return true;
        }
        if made >= REBUILDS_TO_JUDGE || substeps >= MAX_SUBSTEPS_MEASURED {
            self.lead_substeps = lead_for(substeps as f64 / f64::from(made));
            self.measured_from = Some((clock, rebuilds));
        }
        false
    }

    /// Makes the tuning more cautious after lists have gone stale between two checks. The change is permanent, so a run
    /// halts only a few times.
    pub fn take_more_care(&mut self) {
        if self.skin < self.widest_skin {
            self.thinnest_skin = self.widest_skin.min(2.0 * self.thinnest_skin);
            self.skin = self.widest_skin;
        } else {
            self.max_check_interval = self.check_interval.div_ceil(2);
        }
        self.check_interval = self.check_interval.div_ceil(2);
        self.restart_measuring();
    }

    pub fn restart_measuring(&mut self) {
        self.measured_from = None;
    }

    /// Each level's cells are as small as still puts all neighbours of its own size in adjacent ones.
    pub fn levels(&self, space: &Space) -> [Level; MAX_LEVELS as usize] {
        std::array::from_fn(|level| {
            let radius = self.level_radii[level.min(self.level_radii.len() - 1)];
            let min_cell = CELL_MARGIN * (2.0 * radius + self.skin);
            let fitting = (16.0 * space.tile / min_cell).min(DVec3::splat(MAX_SIXTEENTHS)).as_ivec3();
            // A period must hold a whole number of cells, so tiles × sixteenths must be a multiple of 16.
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

    fn adopt(&mut self, settings: ListSettings) {
        self.skin = settings.skin;
        self.lead_substeps = settings.lead_substeps;
        self.check_interval = settings.check_interval;
        self.restart_measuring();
    }

    /// For particles that use up this many metres of skin in a substep.
    ///
    /// With a skin s, a substep costs s / radius for its longer lists, and REBUILD_COST × closing / s for its share of
    /// a rebuild. The sum is least where the two are equal.
    fn best_for(&self, closing: f64) -> ListSettings {
        let smallest = self.level_radii[self.level_radii.len() - 1];
        let skin = (REBUILD_COST * closing * smallest).sqrt().clamp(self.thinnest_skin, self.widest_skin);
        let check_interval = (self.check_share * skin / closing) as u32;
        ListSettings {
            skin,
            lead_substeps: lead_for(skin / closing),
            check_interval: check_interval.clamp(1, self.max_check_interval),
        }
    }
}

/// For lists that last this many substeps, which may be infinite.
fn lead_for(lifetime: f64) -> f64 {
    (LEAD_SHARE * lifetime).min(MAX_LEAD_SUBSTEPS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settled_on(closing: f64) -> Tuning {
        let mut tuning = Tuning {
            level_radii: vec![1.0],
            skin: 0.2,
            thinnest_skin: 0.05,
            widest_skin: 0.45,
            lead_substeps: 0.0,
            check_interval: 4,
            max_check_interval: MAX_CHECK_INTERVAL,
            lookahead_share: 1.0,
            check_share: 0.1,
            measured_from: None,
        };
        let mut rebuilds = 0.0;
        let mut late_changes = 0;
        for clock in (0..20_000).step_by(100) {
            rebuilds += 100.0 * closing / tuning.skin;
            late_changes += u32::from(tuning.follow_rebuilds(clock, rebuilds as u32) && clock > 2000);
        }
        assert!(late_changes <= 1, "it changed {late_changes} times at a steady {closing} m a substep");
        tuning
    }

    #[test]
    fn the_skin_follows_the_motion_and_then_holds() {
        let (resting, flowing, racing) = (settled_on(0.0), settled_on(0.005), settled_on(0.3));
        assert!(resting.skin < 0.07 && resting.check_interval >= 8, "{resting:?}");
        assert!((0.21..0.37).contains(&flowing.skin), "{flowing:?}");
        assert_eq!((racing.skin, racing.check_interval), (0.45, 1));
    }
}
