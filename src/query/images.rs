//! The images of an object or the terrain across periodic sides, as particles meet them.
//!
//! An object stands in every period, so the part of it that reaches out at one side comes in at the other. Terrain that
//! covers a whole period is cut at the sides, and that part is repeated.

use glam::{BVec3, DVec3, IVec3};

use crate::geometry::{Bounds, Pose, Shape};
use crate::scene::{Domain, Object, Scene};
use crate::terrain::Heightmap;

/// A thing has this many images to each side of its home image. Only something that is several periods long has more
/// that reach the domain.
const SPREAD: f64 = 2.0;
/// A box that falls short of a side by no more than this share of the period reaches the side.
const COVER_ROUNDING: f64 = 1e-9;
/// Two directions are parallel if the dot product is this near to 1.
const PARALLEL: f64 = 1.0 - 1e-14;

/// Where the images of one thing lie. They are counted in whole periods.
#[derive(Debug, Clone, Copy)]
pub struct Images {
    /// 0 along an axis that is not periodic.
    period: DVec3,
    /// From the thing to its home image, which is the nearest one that reaches the domain.
    pub home: DVec3,
    /// How many images there are to each side of home.
    pub spread: DVec3,
    /// The box around the home image.
    pub bounds: Bounds,
}

impl Images {
    /// For an object that stands at `pose`, and whose points stay within `travel` of there.
    pub fn of_object(scene: &Scene, object: &Object, pose: Pose, travel: f64) -> Self {
        let mut images = Self::of_box(scene.domain.as_ref(), object.shape.bounds(pose));
        let Some(domain) = &scene.domain else { return images };
        // A floor or a drum that runs straight through the domain is its own image, and needs no others.
        let is_covered = covers(images.bounds.grown(-travel), domain);
        for axis in (0..3).filter(|&axis| is_covered.test(axis)) {
            if is_prism(&object.shape, pose.rotation.conjugate() * DVec3::AXES[axis]) {
                images.spread[axis] = 0.0;
            }
        }
        images
    }

    pub fn of_terrain(scene: &Scene, map: &Heightmap) -> Self {
        let whole = map.bounds();
        let Some(domain) = &scene.domain else { return Self::of_box(None, whole) };
        let is_cut = covers(whole, domain);
        let min = DVec3::select(is_cut, domain.bounds.min, whole.min);
        let max = DVec3::select(is_cut, domain.bounds.max, whole.max);
        Self::of_box(Some(domain), Bounds { min, max })
    }

    fn of_box(domain: Option<&Domain>, bounds: Bounds) -> Self {
        let mut images = Self { period: DVec3::ZERO, home: DVec3::ZERO, spread: DVec3::ZERO, bounds };
        let Some(domain) = domain else { return images };
        for axis in (0..3).filter(|&axis| domain.is_periodic(axis)) {
            let period = domain.bounds.size()[axis];
            let lowest = ((domain.bounds.min[axis] - bounds.max[axis]) / period).ceil();
            let highest = ((domain.bounds.max[axis] - bounds.min[axis]) / period).floor();
            images.period[axis] = period;
            images.home[axis] = lowest.max(0.0).min(highest);
            images.spread[axis] = SPREAD;
        }
        Self { bounds: bounds.shifted(images.shift(DVec3::ZERO)), ..images }
    }

    /// The box around the part of the thing that is repeated, where the thing itself stands.
    pub fn original_bounds(&self) -> Bounds {
        let shift = self.shift(DVec3::ZERO);
        Bounds { min: self.bounds.min - shift, max: self.bounds.max - shift }
    }

    /// From the thing to its image whose middle is nearest to a point.
    pub fn shift_nearest(&self, point: DVec3) -> DVec3 {
        let image = (self.in_periods(point - self.bounds.center()) + 0.5).floor();
        self.shift(image.clamp(-self.spread, self.spread))
    }

    /// From the thing to each of its images that reach a region along the periodic axes.
    pub fn shifts_reaching(&self, region: Bounds) -> impl Iterator<Item = DVec3> {
        let low = self.in_periods(region.min - self.bounds.max).ceil().clamp(-self.spread, self.spread).as_ivec3();
        let high = self.in_periods(region.max - self.bounds.min).floor().clamp(-self.spread, self.spread).as_ivec3();
        let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (y, z)));
        let images = rows.flat_map(move |(y, z)| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)));
        images.map(|image| self.shift(image.as_dvec3()))
    }

    fn shift(&self, image: DVec3) -> DVec3 {
        (self.home + image) * self.period
    }

    fn in_periods(&self, vector: DVec3) -> DVec3 {
        DVec3::select(self.period.cmpgt(DVec3::ZERO), vector / self.period, DVec3::ZERO)
    }
}

/// The periodic axes along which a box reaches from side to side.
fn covers(bounds: Bounds, domain: &Domain) -> BVec3 {
    let rounding = COVER_ROUNDING * domain.bounds.size();
    let is_periodic = BVec3::from([0, 1, 2].map(|axis| domain.is_periodic(axis)));
    is_periodic & bounds.min.cmple(domain.bounds.min + rounding) & bounds.max.cmpge(domain.bounds.max - rounding)
}

/// Whether a shape has the same cross-section all along a direction in its own frame.
fn is_prism(shape: &Shape, direction: DVec3) -> bool {
    match *shape {
        Shape::Box { .. } => direction.abs().max_element() >= PARALLEL,
        Shape::Cylinder { radius_bottom, radius_top, .. } | Shape::Tube { radius_bottom, radius_top, .. } => {
            radius_bottom == radius_top && direction.z.abs() >= PARALLEL
        }
        Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Hull(_) | Shape::Mesh(_) => false,
    }
}
