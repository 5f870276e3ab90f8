//! How a step is cut into substeps.

use super::contact::Pair;
use super::impact;
use super::mover::Mover;
use super::stage::Stage;
use crate::placement::PlacedScene;

/// Stands in for gravity where a scene has less, to give a size its natural time.
const MIN_GRAVITY: f64 = 9.81;
/// The longest substep and beat, as shares of the natural time of the smallest dynamic body.
const SPAN_SHARE: f64 = 0.08;
const BEAT_SHARE: f64 = 0.007;
/// No step is cut finer than this.
const MAX_SUBSTEPS: f64 = 1024.0;
/// Extra substeps that only add accuracy stop once this many bodies have been moved in a step.
const SPARE_BODY_MOVES: usize = 200;
const MAX_SPARE_SUBSTEPS: usize = 64;
/// The solver follows a contact point as if it were fixed in the body, which is true only for small turns, in radians.
const GOOD_TURN: f64 = 0.06;
const WORST_TURN: f64 = 0.3;

#[derive(Debug, Clone, Copy)]
pub struct Pace {
    /// The longest substep, over which contacts stay as they were found.
    pub span: f64,
    /// The longest of the solver's own steps within it.
    pub beat: f64,
    /// A time that is too short to be worth a substep.
    pub instant: f64,
    /// The speed that goes with the smallest dynamic body: that of a fall by its own reach, roughly.
    pub natural_speed: f64,
}

/// The time that a thing of this size takes to topple, roughly.
fn natural_time(scene: &PlacedScene, size: f64) -> f64 {
    (size / scene.gravity.length().max(MIN_GRAVITY)).sqrt()
}

impl Pace {
    pub fn new(scene: &PlacedScene) -> Self {
        let reach =
            scene.bodies.iter().filter(|body| body.is_dynamic()).map(|body| body.reach).fold(f64::MAX, f64::min);
        let time = natural_time(scene, 2.0 * reach.min(1e100));
        let span = scene.dt / (scene.dt / (SPAN_SHARE * time)).ceil().clamp(1.0, MAX_SUBSTEPS);
        let beat = span / (span / (BEAT_SHARE * time)).ceil().clamp(4.0, 16.0);
        Self { span, beat, instant: 1e-7 * scene.dt, natural_speed: reach / time }
    }
}

/// The substeps of one step.
pub struct Cutter {
    /// How many more may be spent on accuracy alone.
    spare: usize,
    /// The shortest that those may be, if they are many.
    shortest_spare: f64,
}

impl Cutter {
    pub fn new(stage: &Stage, movers: &[Mover]) -> Self {
        let awake = movers.iter().filter(|mover| mover.is_dynamic && mover.is_moving).count();
        let spare = (SPARE_BODY_MOVES / awake.max(1)).min(MAX_SPARE_SUBSTEPS);
        Self { spare, shortest_spare: stage.pace.span / spare.max(1) as f64 }
    }

    /// The length of the next substep, of the time that is `left`. It ends where a bounce is due, so that the
    /// bounce has its true moment, and is short while something could be knocked through its own thickness.
    pub fn next(&mut self, left: f64, stage: &Stage, movers: &[Mover], pairs: &[Pair]) -> f64 {
        let shortest = stage.scene.dt / MAX_SUBSTEPS;
        let (mut turning, mut safe, mut bounce) = (stage.pace.span, left, left);
        for pair in pairs.iter().filter(|pair| pair.movers.iter().any(|&mover| movers[mover].is_moving)) {
            if !pair.points.is_empty() {
                let spin = pair.movers.map(|mover| movers[mover].spin.length()).into_iter().fold(0.0, f64::max);
                turning = turning.min((GOOD_TURN / spin).max(self.shortest_spare).min(WORST_TURN / spin));
            }
            let dynamic =
                |side: usize| pair.parties[if movers[pair.movers[side]].is_dynamic { side } else { 1 - side }];
            let thickness = stage.gauge([dynamic(0), dynamic(1)]).thickness;
            for blow in pair.points.iter().filter_map(|point| pair.coming_blow(movers, point)) {
                safe = safe.min(blow.delay.max(0.5 * thickness / blow.speed));
                let is_due = (impact::near_enough(stage)..bounce).contains(&blow.delay);
                if is_due && impact::rebound(stage, pair, blow.normal, blow.speed) > 0.0 {
                    bounce = blow.delay;
                }
            }
        }
        let even = left / (left / turning.max(4.0 * shortest) - 1e-6).ceil().max(1.0);
        let mut length = even.min(safe.max(shortest));
        if bounce < length && self.spare > 0 {
            (length, self.spare) = (bounce, self.spare - 1);
        }
        if left - length < 1e-3 * impact::near_enough(stage) { left } else { length }
    }
}
