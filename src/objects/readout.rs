//! What the rest of Scree sees of the objects. Looking changes nothing.

use glam::DMat3;

use super::contact::Manifold;
use super::dynamic::steady_forcing;
use super::log::Touch;
use super::rigid::{RigidState, inverse_mass};
use super::run::Objects;
use crate::geometry::turn_between;
use crate::scene::Motion;
use crate::state::{BodyId, BodyMotion, ObjectContact, ObjectId, ObjectState, Party, Support};

/// The device holds a body's copy up by no more than this many points.
const MAX_SUPPORTS: usize = 8;
/// In units of a body's reach, the most by which two of its supports can differ.
const MAX_UNLIKENESS: f64 = 4.0;
/// In the same units, the gap that halves a support's worth.
const HALVING_GAP: f64 = 0.01;
/// Two rotations cannot tell of a turn of more than about this many radians between them.
const HALF_TURN: f64 = 3.0;

impl Objects {
    /// One entry for each of the scene's bodies.
    pub fn motions(&self) -> Vec<BodyMotion> {
        let scene = &self.world.scene;
        let run = &self.run;
        let mut supports = vec![Vec::new(); scene.bodies.len()];
        self.manifolds().into_iter().for_each(|manifold| self.add_supports(manifold, &mut supports));
        let motions = BodyId::enumerate(scene.bodies.iter().zip(supports)).map(|(index, (body, supports))| {
            let rigid = self.rigid_now(index, self.world.instant);
            let still = BodyMotion {
                pose: rigid.pose(body),
                center: rigid.center,
                inverse_inertia: DMat3::ZERO,
                ..BodyMotion::default()
            };
            match &body.motion {
                Motion::Dynamic { .. } if run.present[body.root] => BodyMotion {
                    velocity: rigid.velocity,
                    spin: rigid.spin,
                    acceleration: steady_forcing(body, scene.gravity).acceleration,
                    inverse_mass: inverse_mass(body),
                    inverse_inertia: self.world.traits[index].inertia.inverse(rigid.rotation),
                    supports: well_spread(supports, |support| support, body.reach, MAX_SUPPORTS),
                    ..still
                },
                Motion::Path(path) => {
                    let end = path.pose_at(scene.time_at(run.step + 1));
                    let (_, spin) = path.velocity_at(scene.time_at(run.step) + 0.5 * scene.dt);
                    let spin = if spin.length() * scene.dt > HALF_TURN {
                        spin
                    } else {
                        turn_between(rigid.rotation, end.rotation) / scene.dt
                    };
                    BodyMotion { velocity: (end.position - rigid.center) / scene.dt, spin, ..still }
                }
                _ => still,
            }
        });
        motions.collect()
    }

    fn add_supports(&self, manifold: &Manifold, supports: &mut [Vec<Support>]) {
        // The normal points from the host to the visitor, and a support's points to the body that it holds.
        for (side, other, sign) in [(0, 1, -1.0), (1, 0, 1.0)] {
            let Some(body) = self.world.dynamic_body_of(manifold.parties[side]) else { continue };
            let states = manifold.parties.map(|party| self.state_of(party));
            supports[body].extend(manifold.points.iter().map(|point| {
                let places = manifold.places(&point.geometry);
                Support {
                    point: places[side],
                    normal: sign * point.geometry.normal,
                    carrier: self.world.body_of(manifold.parties[other]),
                    velocity: states[other].velocity_at(places[other]),
                    slide: manifold.slide(&self.world, states.each_ref(), side, point.geometry.normal),
                    gap: point.geometry.gap.max(0.0),
                    friction: manifold.law.friction,
                }
            }));
        }
    }

    /// One entry for each of the scene's objects, without the loads from particles.
    pub fn states(&self) -> Vec<ObjectState> {
        let offset = self.arrival_offset();
        let state = |index: ObjectId| {
            let rigid = self.rigid_now(self.world.scene.objects[index].body, offset);
            let pose = self.world.pose_on(index, &rigid);
            let velocity = rigid.velocity_at(pose.position);
            ObjectState { present: self.run.present[index], pose, velocity, spin: rigid.spin, ..ObjectState::default() }
        };
        ObjectId::all(self.world.scene.objects.len()).map(state).collect()
    }

    /// The offset in time at which a path's velocity is read. At a key, that is the velocity with which a body arrives.
    pub(super) fn arrival_offset(&self) -> f64 {
        if self.run.step > 0 { -self.world.instant } else { self.world.instant }
    }

    /// Where objects touch now.
    pub fn contacts(&self) -> Vec<ObjectContact> {
        let world = &self.world;
        let pushing = self.manifolds().into_iter().flat_map(|manifold| {
            let [a, b] = manifold.parties;
            let touching = manifold
                .points
                .iter()
                .filter(|point| point.is_loaded() || point.geometry.gap <= manifold.law.scale.touch());
            touching.map(move |point| ObjectContact {
                a,
                b,
                point: manifold.places(&point.geometry)[0],
                normal: point.geometry.normal,
                depth: (-point.geometry.gap).max(0.0),
            })
        });
        let passing =
            self.run.log.open_pairs().filter(|&parties| !world.has_dynamic(parties) && !world.has_sensor(parties));
        let passing = passing.map(|parties @ [a, b]| {
            let Touch { point, normal, depth, .. } = self.touch_now(parties);
            ObjectContact { a, b, point, normal, depth }
        });
        pushing.chain(passing).collect()
    }

    /// How two things lie to each other now. The first is an object.
    pub(super) fn touch_now(&self, parties: [Party; 2]) -> Touch {
        let states = parties.map(|party| self.state_of(party));
        Touch::measure(&self.world, parties, &states, self.world.scene.time_at(self.run.step))
    }

    /// The manifolds that have points, in the order of their keys.
    fn manifolds(&self) -> Vec<&Manifold> {
        let is_current = |manifold: &&Manifold| !manifold.points.is_empty() && manifold.is_among(&self.run.present);
        let mut manifolds: Vec<&Manifold> = self.run.bodies.all_manifolds().filter(is_current).collect();
        manifolds.sort_by_key(|manifold| manifold.key);
        manifolds
    }

    pub(super) fn state_of(&self, party: Party) -> RigidState {
        self.world.body_of(party).map_or(RigidState::default(), |body| self.rigid_now(body, self.world.instant))
    }

    pub(super) fn rigid_now(&self, body: BodyId, offset: f64) -> RigidState {
        self.run.bodies.rigid(&self.world, body, self.world.scene.time_at(self.run.step), offset)
    }
}

/// Picks `count` supports by farthest-point sampling. The first has the least gap. Each further one is the least like
/// those that have been taken, with a small gap counting in its favour.
pub(super) fn well_spread<T>(mut all: Vec<T>, support_of: impl Fn(&T) -> &Support, reach: f64, count: usize) -> Vec<T> {
    if all.len() <= count {
        return all;
    }
    let mut taken: Vec<T> = Vec::with_capacity(count);
    while taken.len() < count {
        let worth = |index: usize| {
            let support = support_of(&all[index]);
            let unlike =
                |other: &Support| support.point.distance(other.point) + reach * support.normal.distance(other.normal);
            taken.iter().map(&support_of).map(unlike).fold(MAX_UNLIKENESS * reach, f64::min)
                / (1.0 + support.gap / (HALVING_GAP * reach))
        };
        let best = (0..all.len()).max_by(|&a, &b| worth(a).total_cmp(&worth(b)));
        taken.extend(best.map(|best| all.swap_remove(best)));
    }
    taken
}
