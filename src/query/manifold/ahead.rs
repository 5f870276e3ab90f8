//! Judging a contact that is still to come.

use glam::DVec3;

use super::boxes::Axis;
use super::point::SAME_CONTACT;
use super::search::{ContactSearch, FACE_PREFERENCE, Meeting};
use crate::geometry::Separation;

/// A contact that is still to come is followed in at most this many strides.
const MAX_STRIDES: usize = 8;
/// It is followed for at most this many substeps' travel.
const MAX_TRAVELS: f64 = 2.0;
/// Closing by less than this share of the slop in a substep is rounding.
const MIN_CLOSING: f64 = 1e-3;
/// A pair that would end a substep within this share of the slop counts as arriving.
const NEAR_ARRIVAL: f64 = 0.25;
/// A pair that overlaps by this share of the slop has truly met.
const SUNK_SHARE: f64 = 0.5;
/// Normals that agree this well (a cosine) differ only by rounding.
const UNCHANGED_NORMAL: f64 = 1.0 - 1e-8;

/// A way to tell how far apart two convex pieces are, and in which direction.
pub trait Measure: Copy {
    /// A normal that agrees this well (a cosine) with one that bore a load needs no look ahead. Beside a flush seam,
    /// something round has a normal that leans only a little, and that must not pass for the floor's.
    const SAME_LOAD: f64;

    fn distance(&self) -> f64;
    fn normal(&self) -> DVec3;
}

impl Measure for Separation {
    const SAME_LOAD: f64 = UNCHANGED_NORMAL;

    fn distance(&self) -> f64 {
        self.distance
    }

    fn normal(&self) -> DVec3 {
        self.normal
    }
}

impl Measure for Axis {
    const SAME_LOAD: f64 = SAME_CONTACT;

    fn distance(&self) -> f64 {
        self.distance
    }

    fn normal(&self) -> DVec3 {
        self.normal
    }
}

impl ContactSearch<'_> {
    /// The solver takes a contact for a whole plane. So one that is still to come is judged by where the visitor will
    /// be when it has sunk in a little: a corner that it only passes, or a flush seam in a floor, then stops nothing.
    pub(super) fn look_ahead<M: Measure>(
        &self,
        now: M,
        after_shift: impl Fn(DVec3) -> Option<M>,
    ) -> Option<Meeting<M>> {
        let distance = now.distance();
        let normal = now.normal();
        if distance > self.reach(normal) {
            return None;
        }
        let as_now = Meeting { separation: now, shift: DVec3::ZERO, distance_now: distance, matters: true };
        // What nearly arrives counts too. Otherwise rounding would decide whether a flush seam is recognised.
        let closing = -self.travel.dot(normal);
        let arrives = closing > MIN_CLOSING * self.slop && closing + NEAR_ARRIVAL * self.slop > distance;
        let is_borne = || self.loaded_normals.iter().any(|loaded| loaded.dot(normal) > M::SAME_LOAD);
        let sunk = -SUNK_SHARE * self.slop;
        if !arrives || distance < sunk || (distance <= self.slop && is_borne()) {
            return Some(as_now);
        }
        let mut share = 0.0;
        let mut ahead = now;
        for _ in 0..MAX_STRIDES {
            let closing = -self.travel.dot(ahead.normal());
            if closing <= 0.0 || ahead.distance() <= sunk || share >= MAX_TRAVELS {
                break;
            }
            share = f64::min(share + (ahead.distance() + self.slop) / closing, MAX_TRAVELS);
            ahead = after_shift(share * self.travel)?;
        }
        let shift = share * self.travel;
        let has_gone_by = ahead.distance() - shift.dot(ahead.normal()) < distance.min(0.0) - self.slop;
        // Where they all but touch, and truly strike, the present normal is the right one.
        let same_normal = if ahead.distance() <= sunk { SAME_CONTACT } else { UNCHANGED_NORMAL };
        Some(if has_gone_by {
            Meeting { matters: distance.max(0.0) + FACE_PREFERENCE * self.slop < self.swing, ..as_now }
        } else if ahead.normal().dot(normal) > same_normal && distance <= self.slop {
            as_now
        } else {
            Meeting { separation: ahead, shift, ..as_now }
        })
    }
}
