//! Noticing that everything has come to rest, on a schedule that no output has a say in.

use crate::geometry::Shape;
use crate::placement::PlacedScene;
use crate::prepare::PreparedScene;
use crate::scene::{Lifetime, Motion, Object, Rest, Trigger};
use crate::state::{ObjectState, State};

/// One look would take the top of a throw for rest, so there are about this many within the duration.
const LOOKS: f64 = 5.0;
/// A motor has stalled once it is below this share of its speed.
const STALLED_SHARE: f64 = 0.5;

pub struct RestWatch<'a> {
    scene: &'a PreparedScene,
    since: Option<u64>,
}

impl<'a> RestWatch<'a> {
    pub fn new(scene: &'a PreparedScene, since: Option<u64>) -> Self {
        Self { scene, since: scene.stop_at_rest.and(since) }
    }

    /// The step since which every look has found rest.
    pub fn since(&self) -> Option<u64> {
        self.since
    }

    /// Whether it needs the state at this step.
    pub fn looks(&self, step: u64) -> bool {
        self.scene.stop_at_rest.is_some_and(|rest| step.is_multiple_of(self.steps_in(rest.duration / LOOKS)))
    }

    /// Takes a look if one is due, and says whether the rest has lasted for the scene's duration. `current` is the
    /// scene after the changes so far.
    pub fn is_reached(&mut self, current: &PlacedScene, state: &State) -> bool {
        let Some(rest) = self.scene.stop_at_rest else { return false };
        if !self.looks(state.step) {
            return false;
        }
        if !is_still(self.scene, state, rest) || has_more_to_come(current, state) {
            self.since = None;
            return false;
        }
        let since = *self.since.get_or_insert(state.step);
        state.step.saturating_sub(since) >= self.steps_in(rest.duration)
    }

    /// At least one.
    fn steps_in(&self, seconds: f64) -> u64 {
        (seconds / self.scene.dt).round().max(1.0) as u64
    }
}

/// A sphere's spin is left out, since nothing slows one that spins in place. So is what falls for ever.
fn is_still(scene: &PreparedScene, state: &State, rest: Rest) -> bool {
    let up = scene.dimensions.up();
    let is_lost = |object: &Object, state: &ObjectState| {
        !scene.bodies[object.body].is_joined && scene.abyss.is_some_and(|level| state.pose.position.dot(up) < level)
    };
    let mut objects =
        scene.objects.iter().zip(&state.objects).filter(|(object, state)| state.present && !is_lost(object, state));
    state.sums.groups.iter().all(|group| group.max_speed_in_reach <= rest.speed)
        && objects.all(|(object, state)| {
            let is_ball = matches!(object.shape, Shape::Sphere { .. }) && scene.bodies[object.body].is_dynamic();
            let reach = if is_ball { 0.0 } else { object.shape.bounding_radius() };
            state.velocity.length() + reach * state.spin.length() <= rest.speed
        })
}

/// Whether the scene still has something to emit, bond, move, drive, switch or change at a set time, or an object that will
/// appear or vanish.
fn has_more_to_come(scene: &PlacedScene, state: &State) -> bool {
    let is_ahead = |step: u64| step > state.step && step != Lifetime::ALWAYS.vanishes;
    let appears_or_vanishes =
        scene.objects.iter().any(|object| is_ahead(object.lifetime.appears) || is_ahead(object.lifetime.vanishes));
    if scene.bonds.iter().any(|kind| kind.step > state.step) {
        return true;
    }
    let moves = scene.bodies.iter().any(|body| match &body.motion {
        Motion::Path(path) => state.objects[body.root].present && path.end_time() > state.time,
        Motion::Dynamic { .. } => {
            let mut speeds = body.axes.velocity.iter().chain(&body.axes.spin).flatten();
            state.objects[body.root].present && speeds.any(|&speed| speed != 0.0)
        }
        Motion::Fixed => false,
    });
    // A motor that has stalled, as a servo wall's does, is at rest.
    let drives = scene.joints.iter().zip(&state.joints).any(|(joint, state)| {
        joint
            .motor
            .is_some_and(|motor| state.present && state.speed * motor.speed > STALLED_SHARE * motor.speed * motor.speed)
    });
    let mut emitters = scene.groups.iter().filter_map(|group| group.emitter());
    appears_or_vanishes
        || moves
        || drives
        || scene.changes.list.iter().any(|change| matches!(change.trigger, Trigger::Step(step) if step > state.step))
        || emitters.any(|emitter| emitter.last_change() > state.time)
        || scene.fields.iter().any(|field| field.last_change() > state.time)
}
