//! The part of a region that particles may take: inside the domain, and clear of solids.

use glam::{BVec3, DVec3};

use super::ball::padded;
use super::region::{Outline, Region};
use super::solids::Solids;
use super::wrap::Wrap;
use crate::geometry::Bounds;
use crate::random::Random;
use crate::scene::context::Context;
use crate::scene::fault::{Checked, Fault};
use crate::scene::values::Dimensions;

/// A room in which this many random places are all blocked has none.
const MAX_TRIES: u32 = 20_000;
const VOLUME_SAMPLES: u32 = 40_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Room {
    region: Region,
    /// Those of the region, cut to the domain.
    pub bounds: Bounds,
    /// The axes along which the bounds hold particles in: not z in 2D, nor one that it spans between periodic sides.
    closed: BVec3,
    pub solids: Solids,
    pub wrap: Wrap,
    pub dimensions: Dimensions,
}

impl Room {
    pub fn new(region: Region, solids: Solids, context: &Context) -> Checked<Self> {
        let (dimensions, mut bounds) = (context.dimensions, region.bounds);
        let mut closed = BVec3::new(true, true, dimensions == Dimensions::Three);
        if let Some(domain) = context.domain {
            bounds = bounds.intersection(domain.bounds);
            let spanned = |axis: usize| bounds.size()[axis] >= domain.bounds.size()[axis] * (1.0 - 1e-9);
            for axis in (0..3).filter(|&axis| domain.is_periodic(axis) && spanned(axis)) {
                closed.set(axis, false);
            }
        }
        if (0..dimensions.count()).any(|axis| bounds.size()[axis] <= 0.0) {
            return Err(Fault::new(
                "lies outside the domain, so no particle would fit. Move it, or enlarge the domain",
            ));
        }
        Ok(Self { region, bounds, closed, solids, wrap: Wrap::of(context.domain), dimensions })
    }

    /// Where the centre of a sphere may be, as far as the bounds go.
    fn centers(&self, radius: f64) -> Bounds {
        let inset = DVec3::select(self.closed, DVec3::splat(radius).min(0.5 * self.bounds.size()), DVec3::ZERO);
        Bounds { min: self.bounds.min + inset, max: self.bounds.max - inset }
    }

    /// Moves a sphere to the nearest place inside the region and the domain.
    pub fn confine(&self, point: DVec3, radius: f64) -> DVec3 {
        let (point, centers) = (self.region.pull_inside(point, radius), self.centers(radius));
        DVec3::select(self.closed, point.max(centers.min).min(centers.max), point)
    }

    /// One attempt at a random place for a sphere.
    fn try_place(&self, radius: f64, random: &mut Random) -> Option<DVec3> {
        let centers = self.centers(radius);
        let drawn = centers.min + centers.size() * DVec3::new(random.unit(), random.unit(), random.unit());
        let point = self.confine(drawn, radius);
        // An outline that only just holds the sphere would never be hit by chance.
        let inside = self.region.outline == Outline::Box || point.distance(drawn) <= 1e-3 * radius;
        (inside && self.solids.leave_room(point, radius)).then_some(point)
    }

    /// A place for a sphere, chosen evenly among all that there are, unless there are next to none.
    pub fn place(&self, radius: f64, random: &mut Random) -> Option<DVec3> {
        let too_thin = (padded(padded(0.5)) * self.bounds.size()).cmplt(DVec3::splat(radius)) & self.closed;
        if too_thin.any() {
            return None;
        }
        (0..MAX_TRIES).find_map(|_| self.try_place(radius, random))
    }

    /// The volume (area in 2D) that lies further than `margin` from every side and solid.
    pub fn free_volume(&self, margin: f64) -> f64 {
        let size = self.centers(margin).size();
        let whole: f64 = (0..self.dimensions.count()).map(|axis| size[axis]).product();
        let mut random = Random::new(0, "free volume");
        let free = (0..VOLUME_SAMPLES).filter(|_| self.try_place(margin, &mut random).is_some()).count();
        whole * (free as f64 / f64::from(VOLUME_SAMPLES))
    }
}
