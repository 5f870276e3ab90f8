//! Deciding which bodies follow the copies that the device has moved among the particles.
//!
//! The solver spreads the particles' impulse evenly over a step. After a brief push, that would leave a light or a
//! joined body far from where the particles last saw it, perhaps inside one of them. Its linked set then goes where the
//! copies went.

use std::collections::{BTreeMap, BTreeSet};

use super::bodies::Bodies;
use super::contact::Manifold;
use super::island::{Island, Member, StepContext};
use super::links::top_pushed_speed;
use super::run::Objects;
use crate::state::{BodyCopy, BodyId, LinkedSet, MovedSet, Party, Push};

/// A body that ends a step farther from its copy than this share of the largest particle's radius gives a warning.
const MAX_LAG_SHARE: f64 = 0.01;
/// No shorter `dt` is advised to a scene that has no more substeps than this.
const FEWEST_SUBSTEPS: f64 = 2.5;

impl Objects {
    /// Divides the sets that had an unsteady push into those that are to follow their copies, and those that cannot.
    /// It wakes the first kind.
    pub(super) fn choose_sets_to_follow<'a>(&mut self, sets: &'a [MovedSet]) -> (Vec<&'a MovedSet>, Vec<&'a MovedSet>) {
        let unsteady = sets.iter().filter(|set| set.copies.iter().any(|copy| self.is_unsteady(copy)));
        let entangled = self.entangled_bodies(sets);
        let is_free = |copy: &BodyCopy| self.has_kept_clear(copy) && !entangled.contains(&copy.body);
        let (mut followed, lagging): (Vec<_>, Vec<_>) = unsteady.partition(|set| set.copies.iter().all(is_free));
        // A body in free flight takes its place from its copy anyway, and its own step tumbles it better.
        followed.retain(|set| set.has_links || !set.joints.is_empty());
        for copy in followed.iter().flat_map(|set| &set.copies) {
            self.run.bodies.wake(&self.world, &self.run.present, self.world.scene.bodies[copy.body].root);
        }
        (followed, lagging)
    }

    /// The bodies that touch, or are joined to, a dynamic body outside their set. The two have to share an island, so
    /// neither can follow its copy.
    fn entangled_bodies(&self, sets: &[MovedSet]) -> BTreeSet<BodyId> {
        if sets.is_empty() {
            return BTreeSet::new();
        }
        let places = places_of(sets);
        let bodies_of = |parties: [Party; 2]| {
            let [a, b] = parties.map(|party| self.world.dynamic_body_of(party));
            Some([a?, b?])
        };
        let touching = self.run.bodies.all_manifolds().filter(|manifold| manifold.has_begun);
        let joined = places.keys().flat_map(|&body| self.world.joined_pairs_on(body, &self.run.present));
        let pairs = touching.map(|manifold| manifold.parties).chain(joined).filter_map(bodies_of);
        pairs.filter(|[a, b]| places.get(a) != places.get(b)).flatten().collect()
    }

    /// Whether spreading the push evenly over the step could leave a body further from its copy than the touching gap.
    fn is_unsteady(&self, copy: &BodyCopy) -> bool {
        // The worst case is an acceleration that changes by a in the middle of a step. It is then off by a dt² / 8.
        let scene = &self.world.scene;
        copy.unsteadiness * scene.dt * scene.dt / 8.0 > self.world.scales[scene.bodies[copy.body].root].touch()
    }

    /// Whether a copy has had a link with everything that it may have met.
    fn has_kept_clear(&self, copy: &BodyCopy) -> bool {
        copy.center.distance(self.run.bodies.states[copy.body].rigid.center) < copy.clearance
    }

    /// Warns once if joints came far open on the device. Closing them has then moved a body away from its copy, and
    /// perhaps into the particles.
    pub(super) fn warn_of_yielding_joints(&mut self, followed: &[&MovedSet], pushes: &BTreeMap<BodyId, Push>) {
        if self.has_warned_of_lag {
            return;
        }
        let joined = followed.iter().filter(|set| !set.joints.is_empty()).flat_map(|set| &set.copies);
        let mut pushed = joined.filter(|copy| pushes.contains_key(&copy.body));
        let Some(copy) = pushed.find(|copy| self.lag_of(copy) > MAX_LAG_SHARE * self.light.particle_radius) else {
            return;
        };
        self.warnings.push(format!(
            "at step {}, the joints of \"{}\" gave way under particles far heavier than it, so those may have gained \
             energy. Make it heavier, or make pieces that are fixed together the children of one object",
            self.run.step,
            self.world.name(Party::Object(self.world.scene.bodies[copy.body].root)),
        ));
        self.has_warned_of_lag = true;
    }

    /// How far a body has ended the step from its copy.
    fn lag_of(&self, copy: &BodyCopy) -> f64 {
        let center = self.run.bodies.states[copy.body].rigid.center;
        let image = self.world.periods.map(|periods| periods.image_nearest(center, copy.center));
        copy.center.distance(center + self.world.image_shift(image.unwrap_or_default()))
    }

    /// Warns once if a light or a joined body that could not follow its copy has ended the step far from it.
    pub(super) fn warn_of_lag(&mut self, lagging: &[&MovedSet], pushes: &BTreeMap<BodyId, Push>) {
        let world = &self.world;
        let light = &self.light;
        if self.has_warned_of_lag || world.scene.dt < FEWEST_SUBSTEPS * light.substep {
            return;
        }
        let is_light = |body: BodyId| light.bodies.binary_search(&body).is_ok();
        let lags = |copy: &&BodyCopy| {
            let has_to_follow = is_light(copy.body) || world.scene.bodies[copy.body].is_joined;
            has_to_follow
                && pushes.contains_key(&copy.body)
                && self.lag_of(copy) > MAX_LAG_SHARE * light.particle_radius
        };
        let Some((set, copy)) = lagging.iter().find_map(|set| Some((set, set.copies.iter().find(lags)?))) else {
            return;
        };
        let clearance = set.copies.iter().map(|copy| copy.clearance).fold(f64::INFINITY, f64::min);
        let dt = (clearance / top_pushed_speed(light)).min(0.5 * world.scene.dt).max(light.substep);
        self.warnings.push(format!(
            "at step {}, particles pushed the {} object \"{}\" too far for one step, or against more than {} others, \
             so they may have gained or lost energy. Lower `dt` to {:.0e}",
            self.run.step,
            if is_light(copy.body) { "light" } else { "joined" },
            world.name(Party::Object(world.scene.bodies[copy.body].root)),
            LinkedSet::MAX_MEMBERS - 1,
            rounded_down(dt),
        ));
        self.has_warned_of_lag = true;
    }
}

/// Takes the sets' members and their manifolds out of `bodies`, and returns an island for each set after its step.
pub fn follow_copies<'a>(context: StepContext<'a>, bodies: &mut Bodies, sets: &[&MovedSet]) -> Vec<Island<'a>> {
    if sets.is_empty() {
        return Vec::new();
    }
    let places = places_of(sets.iter().copied());
    bodies.awake.retain(|body| !places.contains_key(body));

    let mut own = vec![Vec::new(); sets.len()];
    for manifold in std::mem::take(&mut bodies.manifolds) {
        let dynamic = manifold.parties.into_iter().filter_map(|party| context.world.dynamic_body_of(party));
        let among: Vec<Option<&usize>> = dynamic.map(|body| places.get(&body)).collect();
        match among[..] {
            [None] | [None, None] => bodies.manifolds.push(manifold),
            [Some(&place)] => own[place].push(manifold),
            [Some(&place), Some(&other)] if place == other => own[place].push(manifold),
            // A set keeps clear of all other dynamic bodies in this step, and the next one finds the pair anew.
            _ => {}
        }
    }
    let member = |copy: &BodyCopy| Member::new(copy.body, bodies.states[copy.body], None);
    let island = |(set, manifolds): (&&MovedSet, Vec<Manifold>)| {
        let mut island = Island::new(context, set.copies.iter().map(member).collect(), manifolds, &bodies.joints);
        island.follow(set);
        island
    };
    sets.iter().zip(own).map(island).collect()
}

/// For each member of some sets, the place of its set among them.
fn places_of<'a>(sets: impl IntoIterator<Item = &'a MovedSet>) -> BTreeMap<BodyId, usize> {
    let members = |(place, set): (usize, &'a MovedSet)| set.copies.iter().map(move |copy| (copy.body, place));
    sets.into_iter().enumerate().flat_map(members).collect()
}

/// A value rounded down to one significant digit.
fn rounded_down(value: f64) -> f64 {
    let unit = libm::exp10(libm::log10(value).floor());
    (value / unit).floor() * unit
}
