//! What is known of the contact between two solids.

use glam::{DVec3, IVec3};
use serde::{Deserialize, Serialize};

use super::outline::{Followed, Geometry, Outline};
use crate::objects::rigid::{Displacement, RigidState};
use crate::objects::scale::Scale;
use crate::objects::world::World;
use crate::query::manifold::{SAME_CONTACT, goes_visiting};
use crate::state::Party;

/// A point strikes only if it is faster than gravity could make it in this many substeps. Anything slower is settling.
const SETTLING_SUBSTEPS: f64 = 1.5;
/// This share of the pair's natural speed is added to that limit, which would otherwise be 0 across gravity.
const SETTLING_SHARE: f64 = 5e-4;

/// Two things in the order of [`Party`], and the periodic image of the second that meets the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PairKey {
    pub parties: [Party; 2],
    image: [i32; 3],
}

/// Two solids that touch or soon may, of which at least one is dynamic.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifold {
    pub key: PairKey,
    /// The host and the visitor.
    pub parties: [Party; 2],
    /// Their bodies' places in the island that holds the manifold.
    #[serde(skip)]
    pub slots: [usize; 2],
    pub law: PairLaw,
    /// Takes the visitor to its image beside the host.
    pub offset: DVec3,
    /// The side that is taken to touch with a corner: the dynamic one, or of two such the smaller.
    pub corner_side: usize,
    pub outlines: [Outline; 2],
    /// Infinite if they are out of each other's reach.
    pub distance: f64,
    pub points: Vec<Point>,
    /// The torque of rolling resistance on the visitor.
    pub couple: DVec3,
    /// The position of the smaller solid, beside the host. The pair's relative motion is measured there.
    pub place: DVec3,
    /// How far the two have moved against each other since the points were found. It is infinite if they were moving
    /// fast even then.
    pub moved_since_search: f64,
    /// Whether the two have had their `begin` event, and not yet their `end`.
    pub has_begun: bool,
    /// Whether the last solve that it was part of converged.
    pub is_exact: bool,
}

/// What the two solids' materials and sizes make of their contact.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct PairLaw {
    pub friction: f64,
    pub restitution: f64,
    pub rolling_friction: f64,
    pub scale: Scale,
    /// The scale's slop, which is kept here since every point asks for it.
    pub slop: f64,
    /// How far ahead the points are found: the shorter of the two bodies' longest substeps.
    pub horizon: f64,
    /// A speed that is too low to matter for things of this size.
    settling_speed: f64,
    pub is_reported: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Point {
    pub geometry: Geometry,
    /// The force on the visitor in the last solve. It warm-starts the next one.
    pub force: DVec3,
}

impl PairKey {
    /// The key for `other` and a periodic image of `mover`.
    pub fn new(other: Party, mover: Party, image: IVec3) -> Self {
        if other < mover {
            Self { parties: [other, mover], image: image.into() }
        } else {
            Self { parties: [mover, other], image: (-image).into() }
        }
    }

    pub fn image(&self) -> IVec3 {
        self.image.into()
    }
}

impl Point {
    pub fn is_loaded(&self) -> bool {
        self.force != DVec3::ZERO
    }

    /// Replaces a share of its force.
    pub fn keep_force(&mut self, force: DVec3, share: f64) {
        self.force = if share < 1.0 { self.force.lerp(force, share) } else { force };
    }
}

impl Manifold {
    /// A manifold with no points yet. The slots are in the order of the key's parties.
    pub fn new(world: &World, key: PairKey, slots: [usize; 2]) -> Self {
        let [first, second] = key.parties;
        let first_visits = match (first.object(), second.object()) {
            (Some(a), Some(b)) => goes_visiting(&world.shapes[a], &world.shapes[b]),
            _ => true,
        };
        let shift = world.image_shift(key.image.into());
        let (parties, offset) = if first_visits { ([second, first], -shift) } else { ([first, second], shift) };
        let bodies = [world.dynamic_body_of(parties[0]), world.dynamic_body_of(parties[1])];
        let size_of = |party: Party| world.scale([party; 2]).size;
        let host_has_corner = match bodies {
            [Some(_), Some(_)] => size_of(parties[0]) < size_of(parties[1]),
            [host, _] => host.is_some(),
        };
        let surface = world.surface(parties);
        let substeps = bodies.into_iter().flatten().map(|body| world.traits[body].longest_substep);
        let speeds = bodies.into_iter().flatten().map(|body| world.traits[body].natural_speed);
        let scale = world.scale(parties);
        let law = PairLaw {
            friction: surface.friction,
            restitution: surface.restitution,
            rolling_friction: surface.rolling_friction,
            scale,
            slop: scale.slop(),
            horizon: substeps.fold(world.scene.dt, f64::min),
            settling_speed: SETTLING_SHARE * speeds.fold(f64::INFINITY, f64::min),
            is_reported: world.filters(first).reports(world.filters(second)),
        };
        Self {
            key,
            parties,
            slots: if first_visits { [slots[1], slots[0]] } else { slots },
            law,
            offset,
            corner_side: if host_has_corner { 0 } else { 1 },
            outlines: [Outline::Faceted; 2],
            distance: f64::INFINITY,
            points: Vec::new(),
            couple: DVec3::ZERO,
            place: DVec3::ZERO,
            moved_since_search: f64::INFINITY,
            has_begun: false,
            is_exact: true,
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.points.iter().any(Point::is_loaded)
    }

    /// Whether both of its solids are `present`.
    pub fn is_among(&self, present: &[bool]) -> bool {
        self.parties.iter().filter_map(|party| party.object()).all(|object| present[object])
    }

    #[inline]
    pub fn follow(&self, geometry: &Geometry, moves: [&Displacement; 2]) -> Followed {
        geometry.follow(&self.outlines, self.corner_side, self.offset, moves)
    }

    /// Where a contact acts on each side. Once they touch that is one place, so that angular momentum is kept.
    #[inline]
    pub fn places(&self, geometry: &Geometry) -> [DVec3; 2] {
        let [on_host, on_visitor] = geometry.points;
        // The normal passes through a sphere's centre only from the sphere's own point.
        let on_host_side = match self.outlines {
            [Outline::Rounded { is_sphere: true, .. }, Outline::Rounded { is_sphere: true, .. }] => {
                return [on_host, on_visitor - geometry.gap.min(self.law.slop) * geometry.normal];
            }
            [Outline::Rounded { is_sphere: true, .. }, _] => true,
            [_, Outline::Rounded { is_sphere: true, .. }] => false,
            _ => self.corner_side == 0,
        };
        match (geometry.gap > self.law.slop, on_host_side) {
            (true, _) => geometry.points,
            (false, true) => [on_host, on_host - self.offset],
            (false, false) => [on_visitor + self.offset, on_visitor],
        }
    }

    /// The speed at which a point's gap shrinks.
    pub fn closing_speed(&self, geometry: &Geometry, [host, visitor]: [&RigidState; 2]) -> f64 {
        let [on_host, on_visitor] = self.places(geometry);
        (host.velocity_at(on_host) - visitor.velocity_at(on_visitor)).dot(geometry.normal)
    }

    /// How fast, in rad/s, one solid goes round in the other's bore. It is 0 if neither has one.
    pub fn orbit_rate(&self, states: [&RigidState; 2]) -> f64 {
        if !self.outlines.iter().any(|outline| matches!(outline, Outline::Revolved { .. })) {
            return 0.0;
        }
        let rates = self.points.iter().map(|point| point.geometry.orbit_rate(&self.outlines, self.offset, states));
        rates.fold(0.0, f64::max)
    }

    /// The least speed of approach that counts as an impact.
    pub fn min_impact_speed(&self, normal: DVec3, gravity: DVec3) -> f64 {
        SETTLING_SUBSTEPS * gravity.dot(normal).abs() * self.law.horizon + self.law.settling_speed
    }

    /// Whether a point touches, and closes fast enough for an impact.
    pub fn is_impact(&self, geometry: &Geometry, states: [&RigidState; 2], gravity: DVec3) -> bool {
        geometry.gap <= self.law.scale.touch()
            && self.closing_speed(geometry, states) > self.min_impact_speed(geometry.normal, gravity)
    }

    /// The restitution of an impact at this speed. It is 0 if the hop would be too small to see.
    pub fn restitution_at(&self, speed: f64, normal: DVec3, gravity: DVec3) -> f64 {
        if self.law.restitution * speed > self.min_hop_speed(normal, gravity) { self.law.restitution } else { 0.0 }
    }

    /// The least speed of parting that gives a hop which could be seen.
    pub fn min_hop_speed(&self, normal: DVec3, gravity: DVec3) -> f64 {
        (2.0 * gravity.dot(normal).abs() * self.law.slop).sqrt()
    }

    /// Brings the points up to date with a move of both bodies.
    pub fn carry(&mut self, moves: [&Displacement; 2]) {
        let apart = moves[1].of_point(self.place - self.offset) - moves[0].of_point(self.place);
        // For a small angle, the two matrices' columns differ by √2 times that angle in all.
        let twist = (moves[1].turn - moves[0].turn).to_cols_array().iter().map(|entry| entry * entry).sum::<f64>();
        self.moved_since_search += apart.length() + (0.5 * twist).sqrt() * 0.5 * self.law.scale.size;
        let least_before = self.least_gap();
        for index in 0..self.points.len() {
            self.points[index].geometry = self.follow(&self.points[index].geometry, moves).geometry;
        }
        self.distance += self.least_gap() - least_before;
        self.outlines.iter_mut().zip(moves).for_each(|(outline, moved)| outline.carry(moved));
    }

    fn least_gap(&self) -> f64 {
        self.points.iter().map(|point| point.geometry.gap).reduce(f64::min).unwrap_or(0.0)
    }

    /// Gives each old point's force to the nearest new one, so that the solver starts from its last answer.
    pub fn replace_points(&mut self, found: impl Iterator<Item = Geometry>) {
        let side = self.corner_side;
        let old_count = self.points.len();
        self.points.extend(found.map(|geometry| Point { geometry, force: DVec3::ZERO }));
        let (old_points, new_points) = self.points.split_at_mut(old_count);
        for old in old_points.iter().filter(|point| point.is_loaded()) {
            let mut heir: Option<(&mut Point, f64)> = None;
            for point in new_points.iter_mut() {
                let distance = point.geometry.points[side].distance_squared(old.geometry.points[side]);
                let is_alike = point.geometry.normal.dot(old.geometry.normal) > SAME_CONTACT;
                if is_alike && heir.as_ref().is_none_or(|&(_, nearest)| distance < nearest) {
                    heir = Some((point, distance));
                }
            }
            if let Some((heir, _)) = heir {
                heir.force += old.force;
            }
        }
        self.points.drain(..old_count);
    }

    /// Follows one side's body as it wraps to another periodic image.
    pub fn wrap(&mut self, side: usize, image: IVec3, shift: DVec3) {
        self.points.iter_mut().for_each(|point| point.geometry.points[side] += shift);
        self.outlines[side].carry(&Displacement { shift, ..Displacement::NONE });
        if side == 0 {
            self.place += shift;
        }
        self.offset += if side == 0 { shift } else { -shift };
        let is_first = self.parties[side] == self.key.parties[0];
        self.key.image = (IVec3::from(self.key.image) + if is_first { image } else { -image }).into();
    }
}
