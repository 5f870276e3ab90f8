//! The part of a region that particles may take: inside the domain, and clear of solids.

use std::sync::Arc;

use glam::{BVec3, DVec3};

use super::resting::resting_height;
use super::solids::{Holder, Solids};
use crate::geometry::Bounds;
use crate::random::Random;
use crate::scene::{Dimensions, Outline, Region, Scene, padded};
use crate::terrain::Heightmap;

/// A room in which this many random places are all blocked has none.
const MAX_TRIES: u32 = 20_000;

/// The free volume is estimated from this many random points.
const VOLUME_SAMPLES: u32 = 40_000;

/// So many random points tell which object takes up a region.
const HOLDER_SAMPLES: usize = 400;

/// An object may be meant as a vessel if more than this share of a region is inside it. A closed mesh often is, so
/// it takes less to name one when particles do not fit.
const VESSEL_SHARE: f64 = 0.5;
const MESH_VESSEL_SHARE: f64 = 0.1;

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
    /// The ground that a draped region counts its heights from, and the index of the upward axis.
    draped_on: Option<(Arc<Heightmap>, usize)>,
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
        let draped_on = scene.terrain.as_ref().zip(region.drape).map(|(it, drape)| (it.heightmap.clone(), drape.axis));
        Self { region, closed, draped_on, solids, dimensions: scene.dimensions }
    }

    /// The region's bounds, cut to the domain.
    pub fn usable_bounds(&self) -> Bounds {
        self.region.bounds_in_domain
    }

    /// Where the centre of a sphere may be, as far as the bounds go. The heights are the region's own.
    fn centers(&self, radius: f64) -> Bounds {
        self.centers_in(self.region.own_bounds(), radius)
    }

    fn centers_in(&self, bounds: Bounds, radius: f64) -> Bounds {
        let inset = DVec3::select(self.closed, DVec3::splat(radius).min(0.5 * bounds.size()), DVec3::ZERO);
        Bounds { min: bounds.min + inset, max: bounds.max - inset }
    }

    /// Moves a sphere to the nearest place inside the region and the domain.
    pub fn confine(&self, point: DVec3, radius: f64) -> DVec3 {
        let Some((map, axis)) = &self.draped_on else { return self.confine_by_own_heights(point, radius) };
        let point = self.clamped(point, self.centers_in(self.usable_bounds(), radius));
        let Some(ground) = map.height_under(point) else { return point };
        let over_ground = point - ground * map.up();
        let held = self.confine_by_own_heights(over_ground, radius);
        if held == over_ground {
            return point;
        }
        let mut moved = held + map.height_under(held).unwrap_or(ground) * map.up();
        // On a slope, a sphere that rests on the ground may stick out of a thin region.
        moved[*axis] = moved[*axis].max(resting_height(map, moved, radius).unwrap_or(f64::NEG_INFINITY));
        moved
    }

    fn confine_by_own_heights(&self, point: DVec3, radius: f64) -> DVec3 {
        self.clamped(self.region.pull_inside(point, radius), self.centers(radius))
    }

    fn clamped(&self, point: DVec3, centers: Bounds) -> DVec3 {
        DVec3::select(self.closed, point.max(centers.min).min(centers.max), point)
    }

    /// Whether a side of the region or of the domain may be within `reach` of a point.
    pub fn is_near_side(&self, point: DVec3, reach: f64) -> bool {
        if self.draped_on.is_some() || self.region.area.is_some() {
            return true;
        }
        let bounds = self.usable_bounds();
        let gaps = (point - bounds.min).min(bounds.max - point);
        (gaps.cmplt(DVec3::splat(reach)) & self.closed).any() || self.region.pull_inside(point, reach) != point
    }

    /// One attempt at a random place for a sphere.
    fn try_place(&self, radius: f64, random: &mut Random) -> Option<DVec3> {
        self.try_place_in_region(radius, random).filter(|&point| self.solids.leave_room(point, radius))
    }

    /// The same, whatever solids are there.
    fn try_place_in_region(&self, radius: f64, random: &mut Random) -> Option<DVec3> {
        let centers = self.centers(radius);
        let shares = DVec3::new(random.unit(), random.unit(), random.unit());
        let drawn = centers.min + centers.size() * shares;
        let (point, is_inside) = match &self.region.area {
            Some(area) => {
                let point = area.covered_point(random.unit(), shares.truncate()).extend(drawn.z);
                (point, area.contains(point.truncate()) && self.clamped(point, centers) == point)
            }
            None => {
                let point = self.confine_by_own_heights(drawn, radius);
                (point, self.region.outline == Outline::Box || point.distance(drawn) <= OUTLINE_TOLERANCE * radius)
            }
        };
        if is_inside { self.in_world(point, centers, radius) } else { None }
    }

    /// Where a point among the region's own `centers` lies, unless it has no ground to go by or leaves the domain.
    ///
    /// A slope takes more of a draped region's height than level ground does. The rest is shared out evenly, so that
    /// steep places get as many particles as any other.
    fn in_world(&self, mut point: DVec3, centers: Bounds, radius: f64) -> Option<DVec3> {
        let Some((map, axis)) = &self.draped_on else { return Some(point) };
        let ground = map.height_under(point)?;
        let (low, high) = (centers.min[*axis], centers.max[*axis]);
        let share = if high > low { (point[*axis] - low) / (high - low) } else { 0.0 };
        let bottom = resting_height(map, point, radius)?.max(ground + low);
        point[*axis] = bottom + share * (ground + high - bottom).max(0.0);
        (self.clamped(point, self.centers_in(self.usable_bounds(), radius)) == point).then_some(point)
    }

    /// A place for a sphere, chosen evenly among all that there are, unless there are next to none.
    pub fn place(&self, radius: f64, random: &mut Random) -> Option<DVec3> {
        // The radius is padded. One padding on the room's half width makes up for that, and a second for rounding.
        let half_widths = padded(padded(0.5)) * self.region.own_bounds().size();
        let too_thin = half_widths.cmplt(DVec3::splat(radius)) & self.closed;
        if too_thin.any() {
            return None;
        }
        (0..MAX_TRIES).find_map(|_| self.try_place(radius, random))
    }

    /// Advice for a room that is too small. If an object takes it up, this says how to make a vessel of that object.
    pub fn vessel_advice(&self) -> Option<String> {
        let is_likely = |holder: &Holder| holder.share > if holder.is_mesh { MESH_VESSEL_SHARE } else { VESSEL_SHARE };
        self.holder().filter(is_likely).map(|holder| how_to_hollow(&holder))
    }

    /// The same for a room that is large enough, but lies around a closed mesh that is likely meant to hold it.
    pub fn vessel_warning(&self) -> Option<String> {
        self.holder()
            .filter(|holder| holder.is_mesh && holder.share > VESSEL_SHARE)
            .map(|holder| how_to_hollow(&holder))
    }

    fn holder(&self) -> Option<Holder<'_>> {
        let mut random = Random::new(0, "holder");
        let points: Vec<DVec3> =
            (0..HOLDER_SAMPLES).filter_map(|_| self.try_place_in_region(0.0, &mut random)).collect();
        self.solids.fullest(&points)
    }

    /// The volume (area in 2D) that lies further than `margin` from every side and solid.
    pub fn free_volume(&self, margin: f64) -> f64 {
        let mut size = self.centers(margin).size();
        if let Some(area) = &self.region.area {
            size = DVec3::new(area.covered_size(), 1.0, size.z);
        }
        let whole: f64 = (0..self.dimensions.count()).map(|axis| size[axis]).product();
        let mut random = Random::new(0, "free volume");
        let free = (0..VOLUME_SAMPLES).filter(|_| self.try_place(margin, &mut random).is_some()).count();
        whole * (free as f64 / f64::from(VOLUME_SAMPLES))
    }
}

fn how_to_hollow(&Holder { name, is_mesh, share }: &Holder) -> String {
    let part =
        if share == 1.0 { "The region".to_owned() } else { format!("About {:.0}% of the region", 100.0 * share) };
    if is_mesh {
        format!(
            "{part} lies inside \"{name}\", whose mesh is closed and so solid all through. If that is a vessel, add \
             `\"sheet\": true` to its shape"
        )
    } else {
        format!(
            "{part} lies inside \"{name}\", which is solid all through. Move the region, or build a vessel from a \
             `tube`, boxes, or a mesh with `\"sheet\": true`"
        )
    }
}
