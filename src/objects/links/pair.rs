//! The links between two solids.

use glam::DVec3;

use crate::objects::contact::{Geometry, Manifold, Mover, PairKey, examine_within};
use crate::objects::island::rolling_arm;
use crate::objects::rigid::RigidState;
use crate::objects::run::Objects;
use crate::objects::world::World;
use crate::state::{Guard, Link, Party, Support};

/// The most links between two solids. A round cap has as many corners, and one may be lower than all of those.
pub const MAX_LINKS_PER_PAIR: usize = 13;
/// The walls and the terrain can face a body from several sides.
const MAX_LINKS_WITH_SCENERY: usize = 24;
/// A direction that agrees this well (a cosine) with a link's normal is no guard for it.
const SAME_DIRECTION: f64 = 0.999;

/// Two solids as the step begins, with all the points at which they may meet in it.
pub struct Pair {
    pub manifold: Manifold,
    states: [RigidState; 2],
}

pub fn most_links_between(parties: [Party; 2]) -> usize {
    if parties.iter().all(|party| party.object().is_some()) { MAX_LINKS_PER_PAIR } else { MAX_LINKS_WITH_SCENERY }
}

impl Pair {
    /// `margin` is how much nearer pushes may bring them.
    pub fn new(objects: &Objects, key: PairKey, margin: f64) -> Self {
        let world = &objects.world;
        let mut manifold = Manifold::new(world, key, [0, 1]);
        let states = manifold.parties.map(|party| objects.state_of(party));
        // Links serve for a whole step, so the search looks that far ahead.
        let horizon = std::mem::replace(&mut manifold.law.horizon, world.scene.dt);
        let movers = states.map(Mover::new);
        examine_within(world, &mut manifold, movers.each_ref(), margin, most_links_between(key.parties));
        manifold.law.horizon = horizon;
        Self { manifold, states }
    }

    /// None if they are out of each other's reach.
    pub fn gap(&self) -> Option<f64> {
        self.manifold.points.iter().map(|point| point.geometry.gap.max(0.0)).reduce(f64::min)
    }

    /// The links that hold up one side, which must be dynamic.
    pub fn links(&self, world: &World, side: usize, is_mutual: bool) -> Vec<Link> {
        let manifold = &self.manifold;
        let other = 1 - side;
        let gravity = world.scene.gravity;
        let guards = self.guards(world, side);
        let link = |geometry: &Geometry| {
            // The geometry's normal points from the host to the visitor.
            let normal = if side == 1 { geometry.normal } else { -geometry.normal };
            let places = manifold.places(geometry);
            let alignment = |guard: &Guard| guard.normal.dot(normal);
            let others = guards.iter().copied().filter(|guard| alignment(guard) < SAME_DIRECTION);
            let min_visible_speed = manifold.min_hop_speed(normal, gravity) / manifold.law.restitution;
            Link {
                parties: [manifold.parties[other], manifold.parties[side]],
                body: world.dynamic_body_of(manifold.parties[side]).expect("the side is dynamic"),
                support: Support {
                    point: places[side],
                    normal,
                    carrier: world.body_of(manifold.parties[other]),
                    velocity: self.states[other].velocity_at(places[other]),
                    slide: manifold.slide(world, self.states.each_ref(), side, normal),
                    gap: geometry.gap.max(0.0),
                    friction: manifold.law.friction,
                },
                is_mutual,
                carrier_point: places[other],
                guard: others.min_by(|a, b| alignment(a).total_cmp(&alignment(b))),
                slop: manifold.law.slop,
                restitution: manifold.law.restitution,
                min_impact_speed: manifold.min_impact_speed(normal, gravity).max(min_visible_speed),
                rolling_arm: if manifold.law.rolling_friction > 0.0 {
                    rolling_arm(world, manifold, geometry, self.states.each_ref())
                } else {
                    0.0
                },
            }
        };
        manifold.points.iter().map(|point| link(&point.geometry)).collect()
    }

    /// Those of the two solids' own axes along which they are apart, or overlap by less than the slop.
    fn guards(&self, world: &World, side: usize) -> Vec<Guard> {
        let [Some(host), Some(visitor)] = self.manifold.parties.map(|party| party.object()) else { return Vec::new() };
        let mut poses = [world.pose_on(host, &self.states[0]), world.pose_on(visitor, &self.states[1])];
        poses[1].position += self.manifold.offset;
        let extent = |side: usize, direction: DVec3| {
            let shape = &world.shapes[[host, visitor][side]];
            let pose = poses[side];
            pose.to_world(shape.support(pose.rotation.conjugate() * direction)).dot(direction)
        };
        let axes = &DVec3::AXES[..if world.is_planar { 2 } else { 3 }];
        let axes = poses.iter().flat_map(|pose| axes.iter().map(|&axis| pose.rotation * axis));
        let guard = |normal: DVec3| {
            let gap = self.manifold.law.slop - extent(side, -normal) - extent(1 - side, normal);
            (gap > 0.0).then_some(Guard { normal, gap })
        };
        axes.flat_map(|axis| [axis, -axis]).filter_map(guard).collect()
    }
}
