//! The terrain as flat facets: triangles, or the segments of a profile.

use std::ops::RangeInclusive;

use glam::DVec3;

use crate::geometry::Bounds;
use crate::terrain::Heightmap;

/// Facets that bend by less than this angle, in radians, lie in one plane.
const FLAT: f64 = 1e-4;

#[derive(Debug, Clone, Copy)]
pub struct Facet {
    /// A segment gives its second end twice.
    pub corners: [DVec3; 3],
    cell: [usize; 2],
}

#[derive(Clone, Copy)]
pub struct Facets<'a> {
    map: &'a Heightmap,
    pub up: DVec3,
}

impl Facet {
    pub fn normal(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        if b == c { DVec3::Z.cross(b - a) } else { (b - a).cross(c - a) }.normalize()
    }

    /// How far it reaches along a direction.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.corners.iter().map(|corner| corner.dot(direction)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Whether a point of its plane lies within it.
    pub fn holds(&self, point: DVec3) -> bool {
        let [a, b, c] = self.corners;
        let left_of = |(from, to): (DVec3, DVec3)| (to - from).cross(point - from).z >= 0.0;
        if b == c { (a.x..=b.x).contains(&point.x) } else { [(a, b), (b, c), (c, a)].into_iter().all(left_of) }
    }
}

impl<'a> Facets<'a> {
    pub fn of(map: &'a Heightmap) -> Self {
        Self { map, up: map.up() }
    }

    /// Those that lie over or under a box, or touch its outline.
    pub fn across(self, region: Bounds) -> impl Iterator<Item = Facet> {
        let (low, high) = (region.min.truncate() - self.map.origin, region.max.truncate() - self.map.origin);
        let cells = |axis: usize| {
            let spacing = self.map.spacing()[axis];
            (low[axis] / spacing - 1e-9) as usize..=(high[axis] / spacing + 1e-9) as usize
        };
        self.in_cells(cells(0), if self.map.is_profile() { 0..=0 } else { cells(1) })
    }

    fn in_cells(self, columns: RangeInclusive<usize>, rows: RangeInclusive<usize>) -> impl Iterator<Item = Facet> {
        let map = self.map;
        let columns = *columns.start()..=(map.columns - 2).min(*columns.end());
        let rows = *rows.start()..=map.rows.saturating_sub(2).min(*rows.end());
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row])).flat_map(
            move |cell @ [column, row]| {
                let halves = match map.is_profile() {
                    true => [map.segment(column).map(|(a, b)| [a, b, b]), None],
                    false => map.triangles(column, row),
                };
                halves.into_iter().flatten().map(move |corners| Facet { corners, cell })
            },
        )
    }

    /// The corners, other than those given, of all facets that have the given corners of this one.
    fn beside(self, facet: &Facet, shared: &[DVec3]) -> impl Iterator<Item = DVec3> {
        let [columns, rows] = facet.cell.map(|index| index.saturating_sub(1)..=index + 1);
        let sharing =
            self.in_cells(columns, rows).filter(|near| shared.iter().all(|corner| near.corners.contains(corner)));
        sharing.flat_map(|near| near.corners).filter(|corner| !shared.contains(corner))
    }

    /// Whether the ground falls away all round from the part of a facet that lies furthest along a direction, so that
    /// the direction leads out of the ground and not into the next facet.
    pub fn leads_out(self, facet: &Facet, direction: DVec3) -> bool {
        let (reach, tolerance) = (facet.reach(direction), FLAT * facet.corners[0].distance(facet.corners[1]));
        let foremost: Vec<_> =
            facet.corners.into_iter().filter(|corner| corner.dot(direction) >= reach - tolerance).collect();
        direction.dot(self.up) >= -FLAT
            && (foremost.len() == 3
                || self.beside(facet, &foremost).all(|corner| corner.dot(direction) <= reach + tolerance))
    }

    /// For each edge of a facet from which the ground bends down, the corners of a block under the two planes that
    /// meet there, reaching `length` every way. Where the ground ends it drops straight down, if `cliffs` says so.
    pub fn ridges(self, facet: &Facet, length: f64, cliffs: bool) -> Vec<[DVec3; 10]> {
        let [a, b, c] = facet.corners;
        let edges: &[_] = if b == c { &[(a, a, b), (b, b, a)] } else { &[(a, b, c), (b, c, a), (c, a, b)] };
        let ridge = |&(from, to, own): &(DVec3, DVec3, DVec3)| {
            let axis = (to - from).normalize_or(DVec3::Z);
            let wing = |corner: DVec3| (corner - from).reject_from_normalized(axis).normalize();
            let other = self.beside(facet, &[from, to]).find(|&corner| corner != own);
            let wings = [wing(own), other.map(wing).or(cliffs.then_some(-self.up))?];
            let bends_down = wings[1].dot(facet.normal()) < -FLAT;
            let outline = [DVec3::ZERO, wings[0], wings[1], wings[0] - self.up, wings[1] - self.up];
            let ends = [from - length * axis, to + length * axis];
            bends_down.then(|| std::array::from_fn(|index| ends[index % 2] + length * outline[index / 2]))
        };
        edges.iter().filter_map(ridge).collect()
    }
}
