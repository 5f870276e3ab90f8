//! The part of a region that particles may take: inside the domain, and clear of solids.

use glam::{BVec3, DVec3};

use super::solids::Solids;
use crate::geometry::Bounds;
use crate::random::Random;
use crate::scene::{Dimensions, Outline, Region, Scene, padded};

/// A room in which this many random places are all blocked has none.
const MAX_TRIES: u32 = 20_000;

/// The free volume is estimated from this many random points.
const VOLUME_SAMPLES: u32 = 40_000;

/// A region that falls short of a period by no more than this share of it spans the period.
const SPAN_ROUNDING: f64 = 1e-9;

/// A random place counts as inside an outline if it is within this share of the radius, since an outline that only
/// just holds the sphere would never be hit by chance.
const OUTLINE_TOLERANCE: f64 = 1e-3;

#[derive(Debug)]
pub struct Room {
    region: Region,
    /// The axes along which the bounds hold particles in: not z in 2D, nor one that it spans between periodic sides.
    closed: BVec3,
    pub solids: Solids,
    pub dimensions: Dimensions,
}

impl Room {
    pub fn new(region: Region, solids: Solids, scene: &Scene) -> Self {
        let mut closed = BVec3::new(true, true, scene.dimensions == Dimensions::Three);
        if let Some(domain) = &scene.domain {
            let spanned = region.bounds_in_domain.size().cmpge(domain.bounds.size() * (1.0 - SPAN_ROUNDING));
            for axis in (0..3).filter(|&axis| domain.is_periodic(axis) && spanned.test(axis)) {
                closed.set(axis, false);
            }
        }
        Self { region, closed, solids, dimensions: scene.dimensions }
    }

    /// Those of the region, cut to the domain.
    pub fn usable_bounds(&self) -> Bounds {
        self.region.bounds_in_domain
    }

    /// Where the centre of a sphere may be, as far as the bounds go.
    fn centers(&self, radius: f64) -> Bounds {
        let bounds = self.usable_bounds();
        let inset = DVec3::select(self.closed, DVec3::splat(radius).min(0.5 * bounds.size()), DVec3::ZERO);
        Bounds { min: bounds.min + inset, max: bounds.max - inset }
    }

    /// Moves a sphere to the nearest place inside the region and the domain.
    pub fn confine(&self, point: DVec3, radius: f64) -> DVec3 {
        let point = self.region.pull_inside(point, radius);
        let centers = self.centers(radius);
        DVec3::select(self.closed, point.max(centers.min).min(centers.max), point)
    }

    /// One attempt at a random place for a sphere.
    fn try_place(&self, radius: f64, random: &mut Random) -> Option<DVec3> {
        let centers = self.centers(radius);
        let drawn = centers.min + centers.size() * DVec3::new(random.unit(), random.unit(), random.unit());
        let point = self.confine(drawn, radius);
        let is_inside = self.region.outline == Outline::Box || point.distance(drawn) <= OUTLINE_TOLERANCE * radius;
        (is_inside && self.solids.leave_room(point, radius)).then_some(point)
    }

    /// A place for a sphere, chosen evenly among all that there are, unless there are next to none.
    pub fn place(&self, radius: f64, random: &mut Random) -> Option<DVec3> {
        // The radius is padded. One padding on the room's half width makes up for that, and a second for rounding.
        let half_widths = padded(padded(0.5)) * self.usable_bounds().size();
        let too_thin = half_widths.cmplt(DVec3::splat(radius)) & self.closed;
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
