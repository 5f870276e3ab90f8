//! What the rest of Scree sees of the objects. Looking changes nothing.

use glam::DMat3;

use super::Objects;
use super::contact::Pair;
use super::log::Touch;
use super::sag::without_sag;
use crate::geometry::turn_between;
use crate::scene::Motion;
use crate::state::{BodyMotion, ObjectContact, ObjectState, Support};

const MAX_SUPPORTS: usize = 8;

impl Objects {
    /// One entry for each of the scene's bodies.
    pub fn motions(&self) -> Vec<BodyMotion> {
        let (scene, run) = (&self.stage.scene, &self.run);
        let mut supports = vec![Vec::new(); run.movers.len()];
        run.pairs.iter().for_each(|pair| self.add_supports(pair, &mut supports));
        let motions = scene.bodies.iter().zip(&run.movers).zip(supports).map(|((body, mover), supports)| {
            let still = BodyMotion {
                pose: mover.pose(body),
                center: mover.center,
                inverse_inertia: DMat3::ZERO,
                ..BodyMotion::default()
            };
            match &body.motion {
                Motion::Dynamic { .. } if run.present[body.root] => BodyMotion {
                    velocity: mover.velocity,
                    spin: mover.spin,
                    acceleration: mover.along_free_axes(scene.gravity),
                    inverse_mass: mover.inverse_mass,
                    inverse_inertia: mover.inverse_inertia(body),
                    supports: well_spread(supports, body.reach),
                    ..still
                },
                Motion::Path(path) => {
                    let end = path.pose_at(scene.time_at(run.step + 1));
                    let (_, spin) = path.velocity_at(scene.time_at(run.step) + 0.5 * scene.dt);
                    // Two rotations cannot tell of half a turn or more between them.
                    let spin = if spin.length() * scene.dt > 3.0 {
                        spin
                    } else {
                        turn_between(mover.rotation, end.rotation) / scene.dt
                    };
                    BodyMotion { velocity: (end.position - mover.center) / scene.dt, spin, ..still }
                }
                _ => still,
            }
        });
        motions.collect()
    }

    fn add_supports(&self, pair: &Pair, supports: &mut [Vec<Support>]) {
        let (movers, friction) = (&self.run.movers, self.stage.surface(pair.parties).friction);
        for (side, sign) in [(0, -1.0), (1, 1.0)].into_iter().filter(|&(side, _)| movers[pair.movers[side]].is_dynamic)
        {
            supports[pair.movers[side]].extend(pair.points.iter().map(|point| Support {
                point: point.position,
                normal: sign * point.normal,
                velocity: movers[pair.movers[1 - side]].velocity_at(point.position),
                gap: point.gap.max(0.0),
                friction,
            }));
        }
    }

    /// One entry for each of the scene's objects, without the loads from particles.
    pub fn states(&self) -> Vec<ObjectState> {
        let (scene, run) = (&self.stage.scene, &self.run);
        let movers = without_sag(&self.stage, &run.pairs, &run.movers);
        let state = |index: usize| {
            let (body, pose) = (scene.objects[index].body, self.stage.pose_of(index, &run.movers));
            let mut mover = movers[body].clone();
            // At a key, what counts is how it got there.
            if let (Motion::Path(path), 1..) = (&scene.bodies[body].motion, run.step) {
                mover.follow(path, scene.time_at(run.step), -self.stage.pace.instant);
            }
            let (velocity, spin) = (mover.velocity_at(pose.position), mover.spin);
            ObjectState { present: run.present[index], pose, velocity, spin, ..ObjectState::default() }
        };
        (0..scene.objects.len()).map(state).collect()
    }

    /// Where objects touch now.
    pub fn contacts(&self) -> Vec<ObjectContact> {
        let (stage, run) = (&self.stage, &self.run);
        let pushing = run.pairs.iter().flat_map(|pair| {
            let ([a, b], touch) = (pair.parties, stage.gauge(pair.parties).touch());
            let touching = pair.points.iter().filter(move |point| point.force > 0.0 || point.gap <= touch);
            touching.map(move |at| ObjectContact {
                a,
                b,
                point: at.position,
                normal: at.normal,
                depth: (-at.gap).max(0.0),
            })
        });
        let passing = run.log.open_pairs().filter(|&parties| !stage.has_dynamic(parties) && !stage.has_sensor(parties));
        let passing = passing.map(|parties @ [a, b]| {
            let Touch { point, normal, depth, .. } = Touch::among(stage, parties, &run.movers, 0.0);
            ObjectContact { a, b, point, normal, depth }
        });
        pushing.chain(passing).collect()
    }
}

/// The nearest support, and then again and again the one that is least like those taken, for its gap.
fn well_spread(mut supports: Vec<Support>, reach: f64) -> Vec<Support> {
    if supports.len() <= MAX_SUPPORTS {
        return supports;
    }
    let mut taken: Vec<Support> = Vec::with_capacity(MAX_SUPPORTS);
    while taken.len() < MAX_SUPPORTS {
        let worth = |support: &Support| {
            let unlike =
                |other: &Support| support.point.distance(other.point) + reach * support.normal.distance(other.normal);
            taken.iter().map(unlike).fold(4.0 * reach, f64::min) / (1.0 + support.gap / (0.01 * reach))
        };
        let best = (0..supports.len()).max_by(|&a, &b| worth(&supports[a]).total_cmp(&worth(&supports[b])));
        taken.extend(best.map(|best| supports.swap_remove(best)));
    }
    taken
}
