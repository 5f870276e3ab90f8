//! One impact, by Poisson's law.
//!
//! First the bodies are brought to a common speed, with Coulomb friction and rolling resistance: the compression.
//! Then each point that struck gives back `restitution` times its impulse, again with friction: the expansion.
//!
//! With one restitution e this cannot add energy. The compression's impulses P take away ½ PᵀWP, where W is the
//! matrix of mobilities. The expansion could use e P, which gives back e² times that, and it finds the allowed
//! impulses that give back least. Newton's law, which sets the speed of parting instead, has no such bound with
//! friction. Where restitutions differ, the expansion is scaled down until the same holds.
//!
//! An impact involves what strikes at that moment, and what those bodies press on. A neighbour that merely touches
//! gets an impact of its own afterwards, so an impact travels along a row of balls as it does in Newton's cradle.
//! Joined bodies take an impact together, and their joints do no work in it.

use std::ops::Range;

use super::adjacency::Adjacency;
use super::data::Island;
use super::flights::{Flights, Waypoint};
use super::joints::{JointRowSource, JointRows};
use super::rows::{rolling_between, row_between};
use crate::objects::contact::{Geometry, Manifold};
use crate::objects::solver::{Effort, Problem, solve};

/// An impact involves up to this many members, and more in a small island.
const BASE_MEMBERS: usize = 2;
/// A point is being crushed if it still closes at this share of the speed of approach after the impact.
const CRUSHED_SHARE: f64 = 0.2;

/// The bodies and the points of an impact. Its buffers are used again for one impact after another.
#[derive(Default)]
pub struct Cluster {
    /// The manifolds of the members that it involves, each once.
    pub neighbours: Vec<usize>,
    /// The manifolds in the order in which they are looked at. One that is left out may come up again.
    waiting: Vec<usize>,
    problem: Problem,
    /// For each patch.
    restitutions: Vec<f64>,
    /// In the order of the problem's bodies.
    slots: Vec<usize>,
    waypoints: Vec<Waypoint>,
    /// In the order of the problem's patches.
    patches: Vec<Touching>,
    /// In the order of the problem's rows.
    points: Vec<Geometry>,
    /// Each of the island's joints that it involves, with its two bodies.
    joints: Vec<(usize, [usize; 2])>,
    /// In the order of the problem's joint rows.
    joint_sources: Vec<JointRowSource>,
}

/// The points of one manifold that take part in an impact.
struct Touching {
    manifold: usize,
    bodies: [usize; 2],
    points: Range<usize>,
    strikes: bool,
}

impl Cluster {
    /// A slot's index among the problem's bodies, if it has been added.
    fn body_in(&self, slot: usize) -> Option<usize> {
        self.slots.iter().position(|&other| other == slot)
    }

    /// Adds a slot's body, and returns its index among the problem's bodies.
    fn add_body(&mut self, island: &Island, adjacency: &Adjacency, slot: usize, waypoint: Waypoint) -> usize {
        if island.is_member(slot) {
            self.waiting.extend(adjacency.manifolds_of(slot));
        }
        self.slots.push(slot);
        self.waypoints.push(waypoint);
        self.slots.len() - 1
    }

    fn clear(&mut self) {
        self.neighbours.clear();
        self.waiting.clear();
        self.problem.clear();
        self.restitutions.clear();
        self.slots.clear();
        self.waypoints.clear();
        self.patches.clear();
        self.points.clear();
        self.joints.clear();
        self.joint_sources.clear();
    }
}

impl Island<'_> {
    /// Takes the impact that is due in a manifold, and leaves what it has involved in the cluster.
    pub(super) fn resolve_impact(
        &mut self,
        cluster: &mut Cluster,
        flights: &mut Flights,
        adjacency: &Adjacency,
        first: usize,
        moment: f64,
    ) {
        self.gather(cluster, flights, adjacency, first, moment);
        for patch in cluster.patches.iter().filter(|patch| patch.strikes) {
            let states = patch.bodies.map(|body| &cluster.waypoints[body].state);
            let points = &mut cluster.points[patch.points.clone()];
            self.note_impact(patch.manifold, points, states, moment);
            self.tilt_for_impact(&self.manifolds[patch.manifold], points, states);
        }
        let speed = self.build_problem(cluster);

        let problem = &mut cluster.problem;
        let effort = Effort { speed: speed + self.natural_speed, care: self.default_care() };
        rebound(problem, &cluster.restitutions, effort);
        self.add_joint_loads(problem, &cluster.joint_sources);
        // What is still closing after that is being crushed, and more impacts would not help.
        let is_crushed = problem.worst_closing_speed() > CRUSHED_SHARE * speed;

        for ((&slot, waypoint), body) in cluster.slots.iter().zip(&mut cluster.waypoints).zip(&problem.bodies) {
            if self.is_member(slot) {
                waypoint.state.velocity = body.velocity;
                waypoint.state.spin = body.spin;
                flights.relaunch(self, slot, moment, waypoint);
                if is_crushed {
                    flights.give_up_on(slot);
                }
                self.members[slot].unhindered_push = None;
            }
        }
        for patch in &cluster.patches {
            let states = patch.bodies.map(|body| &cluster.waypoints[body].state);
            let moves = patch.bodies.map(|body| &cluster.waypoints[body].moved);
            self.note_rebound(patch.manifold, states, moves, moment);
        }
    }

    /// Fills the cluster, spreading out from the manifold `first`. It takes in the manifolds whose points strike or
    /// bear a load, and those that touch something which is not dynamic.
    fn gather(&self, cluster: &mut Cluster, flights: &Flights, adjacency: &Adjacency, first: usize, moment: f64) {
        cluster.clear();
        let mut room = BASE_MEMBERS + self.spare_work();
        cluster.waiting.push(first);
        let mut next = 0;
        while let Some(&index) = cluster.waiting.get(next) {
            next += 1;
            let manifold = &self.manifolds[index];
            let known = [cluster.body_in(manifold.slots[0]), cluster.body_in(manifold.slots[1])];
            let newcomers =
                (0..2).filter(|&side| known[side].is_none() && self.is_member(manifold.slots[side])).count();
            if newcomers > room || cluster.patches.iter().any(|patch| patch.manifold == index) {
                continue;
            }
            let at = |side: usize| match known[side] {
                Some(body) => cluster.waypoints[body],
                None => flights.at(self, manifold.slots[side], moment),
            };
            let at = [at(0), at(1)];
            let start = cluster.points.len();
            let (strikes, bears) = self.add_touching_points(manifold, &at, &mut cluster.points);
            let touches = cluster.points.len() > start;
            let is_with_unmoved = !manifold.slots.iter().all(|&slot| self.is_member(slot));
            let takes_part = index == first || strikes || bears || (touches && is_with_unmoved);
            if !takes_part {
                cluster.points.truncate(start);
                continue;
            }
            room -= newcomers;
            let first_newcomer = cluster.slots.len();
            let bodies = [0, 1].map(|side| {
                known[side].unwrap_or_else(|| cluster.add_body(self, adjacency, manifold.slots[side], at[side]))
            });
            if touches {
                let points = start..cluster.points.len();
                cluster.patches.push(Touching { manifold: index, bodies, points, strikes });
            }
            if !self.joints.is_empty() {
                self.gather_joined(cluster, flights, adjacency, first_newcomer, moment);
            }
        }
        cluster.neighbours.extend(&cluster.waiting[1..]);
        cluster.neighbours.sort_unstable();
        cluster.neighbours.dedup();
    }

    /// Adds all that is joined to the cluster's bodies from `first` on.
    fn gather_joined(
        &self,
        cluster: &mut Cluster,
        flights: &Flights,
        adjacency: &Adjacency,
        first: usize,
        moment: f64,
    ) {
        let mut next = first;
        while let Some(&own) = cluster.slots.get(next) {
            next += 1;
            if !self.is_member(own) {
                continue;
            }
            for joint in adjacency.joints_of(own) {
                let slots = self.joints[joint].slots;
                let bodies = slots.map(|slot| {
                    cluster
                        .body_in(slot)
                        .unwrap_or_else(|| cluster.add_body(self, adjacency, slot, flights.at(self, slot, moment)))
                });
                // Each joint comes up once with its `a`, which is always a member.
                if slots[1] == own {
                    cluster.joints.push((joint, bodies));
                }
            }
        }
    }

    /// Adds those of a manifold's points that touch. Returns whether any of them strikes, and whether any bears a load.
    fn add_touching_points(&self, manifold: &Manifold, at: &[Waypoint; 2], points: &mut Vec<Geometry>) -> (bool, bool) {
        let (mut strikes, mut bears) = (false, false);
        let scale = manifold.law.scale;
        for point in &manifold.points {
            let geometry = manifold.follow(&point.geometry, [&at[0].moved, &at[1].moved]).geometry;
            let max_gap = if point.is_loaded() { scale.slop() } else { scale.touch() };
            if geometry.gap <= max_gap {
                bears |= point.is_loaded();
                strikes |= !point.is_loaded()
                    && manifold.is_impact(&geometry, [&at[0].state, &at[1].state], self.world.scene.gravity);
                points.push(geometry);
            }
        }
        (strikes, bears)
    }

    /// Fills in the cluster's problem and restitutions, and returns the highest speed of approach.
    fn build_problem(&self, cluster: &mut Cluster) -> f64 {
        let Cluster { problem, restitutions, .. } = cluster;
        let bodies = cluster.slots.iter().zip(&cluster.waypoints);
        problem.bodies.extend(bodies.map(|(&slot, waypoint)| self.solver_body(slot, &waypoint.state)));
        let mut top_speed: f64 = 0.0;
        for patch in &cluster.patches {
            let manifold = &self.manifolds[patch.manifold];
            let points = &cluster.points[patch.points.clone()];
            let states = patch.bodies.map(|body| &cluster.waypoints[body].state);
            let speeds = points.iter().map(|geometry| (manifold.closing_speed(geometry, states), geometry.normal));
            let (speed, normal) = speeds.max_by(|a, b| a.0.total_cmp(&b.0)).expect("a patch has points");
            top_speed = top_speed.max(speed);
            let gravity = self.world.scene.gravity;
            restitutions.push(if patch.strikes { manifold.restitution_at(speed, normal, gravity) } else { 0.0 });
            let rolling = rolling_between(self, manifold, &points[0], states);
            let rows = points.iter().map(|geometry| row_between(self, manifold, geometry, states));
            problem.add_patch(patch.bodies, manifold.law.friction, rolling, rows);
        }
        let mut to = JointRows { rows: &mut problem.joint_rows, joint_sources: &mut cluster.joint_sources };
        for &(joint, bodies) in &cluster.joints {
            self.add_rigid_rows(&mut to, joint, bodies, bodies.map(|body| &cluster.waypoints[body].state));
        }
        top_speed
    }
}

/// Gives the problem's bodies their velocities after both phases, and its joints their impulses in both together.
fn rebound(problem: &mut Problem, restitutions: &[f64], effort: Effort) {
    // The compression.
    let incoming = problem.bodies.clone();
    solve(problem, effort);
    if restitutions.iter().all(|&restitution| restitution == 0.0) {
        return;
    }
    let absorbed = -0.5 * (problem.total_power(&incoming) + problem.total_power(&problem.bodies));

    // The expansion, in which each point gives back at least its restitution times its impulse.
    let compressed = problem.bodies.clone();
    let in_compression: Vec<f64> = problem.joint_rows.iter_mut().map(|row| std::mem::take(&mut row.impulse)).collect();
    problem.scale_impulses(|patch| restitutions[patch]);
    problem.rows.iter_mut().for_each(|row| row.min_normal_impulse = row.normal_impulse);
    solve(problem, effort);

    // A share s of the expansion does the work s b + s² a, which must not be more than the compression has absorbed.
    let b = problem.total_power(&compressed);
    let a = 0.5 * (problem.total_power(&problem.bodies) - b);
    let mut share = 1.0;
    if a + b > absorbed && a > 0.0 {
        share = (((b * b + 4.0 * a * absorbed.max(0.0)).sqrt() - b) / (2.0 * a)).min(1.0);
        for (body, compressed) in problem.bodies.iter_mut().zip(&compressed) {
            body.velocity = compressed.velocity + share * (body.velocity - compressed.velocity);
            body.spin = compressed.spin + share * (body.spin - compressed.spin);
        }
    }
    for (row, first) in problem.joint_rows.iter_mut().zip(in_compression) {
        row.impulse = first + share * row.impulse;
    }
}
