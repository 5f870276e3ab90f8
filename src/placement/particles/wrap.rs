//! Distances and places in a domain with periodic sides.

use glam::DVec3;

use crate::scene::Domain;

/// The periodic sides of a domain.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wrap {
    low: DVec3,
    /// Infinite along an axis that is not periodic.
    period: DVec3,
    has_sides: bool,
}

impl Wrap {
    pub fn of(domain: Option<&Domain>) -> Self {
        let mut wrap = Self { low: DVec3::ZERO, period: DVec3::INFINITY, has_sides: false };
        if let Some(domain) = domain {
            for axis in (0..3).filter(|&axis| domain.is_periodic(axis)) {
                wrap.low[axis] = domain.bounds.min[axis];
                wrap.period[axis] = domain.bounds.size()[axis];
                wrap.has_sides = true;
            }
        }
        wrap
    }

    /// The shortest way from one point to another, both of them in the domain or near it.
    #[inline]
    pub fn offset(&self, from: DVec3, to: DVec3) -> DVec3 {
        let shortest = |offset: f64, period: f64| {
            if offset.abs() > 0.5 * period { offset - period.copysign(offset) } else { offset }
        };
        let offset = to - from;
        if !self.has_sides {
            return offset;
        }
        let period = self.period;
        DVec3::new(shortest(offset.x, period.x), shortest(offset.y, period.y), shortest(offset.z, period.z))
    }

    /// The copy of a point that lies in the domain.
    #[inline]
    pub fn inside(&self, mut point: DVec3) -> DVec3 {
        if !self.is_near_side(point, f64::MIN_POSITIVE) {
            return point;
        }
        for axis in (0..3).filter(|&axis| self.period[axis].is_finite()) {
            if !(0.0..self.period[axis]).contains(&(point[axis] - self.low[axis])) {
                point[axis] = self.low[axis] + (point[axis] - self.low[axis]).rem_euclid(self.period[axis]);
            }
        }
        point
    }

    /// Whether a periodic side is within `reach` of a point in the domain.
    #[inline]
    pub fn is_near_side(&self, point: DVec3, reach: f64) -> bool {
        if !self.has_sides {
            return false;
        }
        let to_low_side = point - self.low;
        let gaps = to_low_side.min(self.period - to_low_side);
        (gaps.cmplt(DVec3::splat(reach)) & self.period.is_finite_mask()).any()
    }

    /// Visits a point in the domain, and its copies that come within `reach` of the domain.
    pub fn for_copies(&self, point: DVec3, reach: f64, visit: &mut impl FnMut(DVec3)) {
        self.for_copies_from_axis(0, point, reach, visit);
    }

    /// A copy is shifted further only along later axes, so that each is visited once.
    fn for_copies_from_axis(&self, first_axis: usize, point: DVec3, reach: f64, visit: &mut impl FnMut(DVec3)) {
        visit(point);
        for axis in (first_axis..3).filter(|&axis| self.period[axis].is_finite()) {
            let period = self.period[axis];
            let to_low_side = point[axis] - self.low[axis];
            let to_high_side = period - to_low_side;
            for (gap, shift) in [(to_low_side, period), (to_high_side, -period)] {
                if gap < reach {
                    self.for_copies_from_axis(axis + 1, point + shift * DVec3::AXES[axis], reach, visit);
                }
            }
        }
    }
}
