//! The tables in which `measure_contacts.glsl` finds the facet that a contact lies on.
//!
//! Space is cut into voxels, and each lists the facets that come near it. The voxels are folded into a table of buckets.

use glam::{DVec3, DVec4, IVec3, Vec4Swizzles};

use crate::geometry::Bounds;
use crate::particles::interface::{VOXEL_HASH_Y, VOXEL_HASH_Z};
use crate::state::Facet;

/// A surface goes through about this many voxels for each facet, and through this many if its facets are very uneven.
const VOXELS_PER_FACET: f64 = 2.0;
const MIN_VOXELS_IF_UNEVEN: f64 = 65_536.0;
/// The voxels are large enough for all the facets' longest edges together to span no more than this many.
const MAX_SPANNED_VOXELS: f64 = 4e6;
/// A facet is listed within this share of a voxel from it, for rounding, and beyond that within `sag`.
const MARGIN: f64 = 0.1;

pub struct FacetLookup {
    pub voxels_per_metre: f32,
    /// For each facet, the three planes through its edges and then its own. Each is a normal and a distance.
    pub planes: Vec<[[f32; 4]; 4]>,
    /// Where each bucket's list starts, and where the last one ends. The buckets are a power of two in number.
    pub starts: Vec<u32>,
    pub listed: Vec<u32>,
}

impl FacetLookup {
    /// Places are measured from `datum`. The true surface lies within `sag` of the facets.
    pub fn new(facets: &[Facet], datum: DVec3, sag: f64) -> Self {
        let voxels_per_metre = voxel_for(facets).max(sag).recip() as f32;
        let voxel = f64::from(voxels_per_metre).recip();
        let margin = MARGIN * voxel + sag;
        let mut planes = Vec::with_capacity(facets.len());
        let mut entries: Vec<(u32, u32)> = Vec::new();
        for (facet, number) in facets.iter().zip(0..) {
            let corners = facet.corners.map(|corner| corner - datum);
            let own = planes_of(corners, facet.normal);
            let Bounds { min, max } = Bounds::of_points(corners).grown(margin);
            let range = [min, max].map(|corner| (corner / voxel).floor().as_ivec3());
            for_voxels_near(&own, range, voxel, margin, &mut |voxel| entries.push((hash_of(voxel), number)));
            planes.push(own.map(|plane| plane.as_vec4().to_array()));
        }
        let buckets = entries.len().next_power_of_two();
        entries.iter_mut().for_each(|(hash, _)| *hash &= buckets as u32 - 1);
        entries.sort_unstable();
        entries.dedup();
        let starts = (0..=buckets as u32).map(|bucket| entries.partition_point(|&(own, _)| own < bucket) as u32);
        Self {
            voxels_per_metre,
            planes,
            starts: starts.collect(),
            listed: entries.iter().map(|entry| entry.1).collect(),
        }
    }
}

fn is_segment([_, b, c]: [DVec3; 3]) -> bool {
    b == c
}

fn voxel_for(facets: &[Facet]) -> f64 {
    let Some(first) = facets.first() else { return 1.0 };
    let side_of = |area: f64| if is_segment(first.corners) { area } else { area.sqrt() };
    let mut areas: Vec<f64> = facets.iter().map(|facet| facet.area).collect();
    let total: f64 = areas.iter().sum();
    let (_, &mut small, _) = areas.select_nth_unstable_by(facets.len() / 10, f64::total_cmp);
    let by_small_ones = (small / VOXELS_PER_FACET).max(total / MIN_VOXELS_IF_UNEVEN);
    let longest_edge =
        |Facet { corners: [a, b, c], .. }: &Facet| a.distance(*b).max(b.distance(*c)).max(c.distance(*a));
    let by_edges = facets.iter().map(longest_edge).sum::<f64>() / MAX_SPANNED_VOXELS;
    side_of(by_small_ones.min(total / (VOXELS_PER_FACET * facets.len() as f64))).max(by_edges)
}

/// The first three face away from the facet. A segment has one through each end.
fn planes_of(corners @ [a, b, c]: [DVec3; 3], normal: DVec3) -> [DVec4; 4] {
    let through = |point: DVec3, normal: DVec3| normal.extend(normal.dot(point));
    let across = |from: DVec3, to: DVec3| through(from, (to - from).cross(normal).normalize_or_zero());
    let along = (b - a).normalize_or_zero();
    match is_segment(corners) {
        true => [through(a, -along), through(b, along), through(b, along), through(a, normal)],
        false => [across(a, b), across(b, c), across(c, a), through(a, normal)],
    }
}

/// Halves a block of voxels again and again, and drops each half that lies clear of one of the planes.
fn for_voxels_near(
    planes: &[DVec4; 4],
    [low, high]: [IVec3; 2],
    voxel: f64,
    margin: f64,
    visit: &mut impl FnMut(IVec3),
) {
    let block = Bounds { min: low.as_dvec3() * voxel, max: (high + 1).as_dvec3() * voxel };
    let is_beyond =
        |plane: DVec4| plane.xyz().dot(block.center()) - 0.5 * plane.xyz().abs().dot(block.size()) > plane.w + margin;
    if planes.iter().copied().chain([-planes[3]]).any(is_beyond) {
        return;
    }
    if low == high {
        return visit(low);
    }
    let axis = (high - low).max_position();
    let (mut first_high, mut second_low) = (high, low);
    first_high[axis] = low[axis] + (high[axis] - low[axis]) / 2;
    second_low[axis] = first_high[axis] + 1;
    for half in [[low, first_high], [second_low, high]] {
        for_voxels_near(planes, half, voxel, margin, visit);
    }
}

fn hash_of(voxel: IVec3) -> u32 {
    let [x, y, z] = voxel.as_uvec3().to_array();
    x.wrapping_add(y.wrapping_mul(VOXEL_HASH_Y)).wrapping_add(z.wrapping_mul(VOXEL_HASH_Z))
}
