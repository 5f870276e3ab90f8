//! The terrain as flat facets: triangles, or the segments of a profile.

use std::ops::Range;

use glam::{DVec2, DVec3};

use crate::geometry::Bounds;
use crate::terrain::Heightmap;

/// Facets that bend by less than this angle, in radians, lie in one plane.
const FLAT: f64 = 1e-4;
/// A box that comes within this share of a cell touches it, whichever way its place was rounded.
const EDGE_SHARE: f64 = 1e-9;

#[derive(Debug, Clone, Copy)]
pub struct TerrainFacet {
    /// A segment gives its second end twice.
    pub corners: [DVec3; 3],
    cell: [usize; 2],
}

#[derive(Clone, Copy)]
pub struct TerrainFacets<'a> {
    map: &'a Heightmap,
    pub up: DVec3,
}

/// A block of the map's cells. It may reach beyond the map to the east and the north.
#[derive(Debug, Clone)]
pub struct CellRange {
    pub columns: Range<usize>,
    /// A profile has the one row 0.
    pub rows: Range<usize>,
}

impl CellRange {
    /// The cells of the map that lie over or under a box.
    pub fn under(map: &Heightmap, region: Bounds) -> Self {
        let in_cells = |corner: DVec3| -> DVec2 { (corner.truncate() - map.origin) / map.spacing() };
        let low = in_cells(region.min).floor();
        let high = in_cells(region.max).floor() + 1.0;
        let span =
            |axis: usize, samples: usize| (low[axis] as usize).min(samples - 1)..(high[axis] as usize).min(samples - 1);
        Self { columns: span(0, map.columns), rows: if map.is_profile() { 0..1 } else { span(1, map.rows) } }
    }
}

impl TerrainFacet {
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

impl<'a> TerrainFacets<'a> {
    pub fn of(map: &'a Heightmap) -> Self {
        Self { map, up: map.up() }
    }

    /// The facets that lie over or under a box, or touch its outline.
    pub fn across(self, region: Bounds) -> impl Iterator<Item = TerrainFacet> {
        let (low, high) = (region.min.truncate() - self.map.origin, region.max.truncate() - self.map.origin);
        let cells = |axis: usize| {
            let spacing = self.map.spacing()[axis];
            (low[axis] / spacing - EDGE_SHARE) as usize
                ..((high[axis] / spacing + EDGE_SHARE) as usize).saturating_add(1)
        };
        self.in_cells(CellRange { columns: cells(0), rows: if self.map.is_profile() { 0..1 } else { cells(1) } })
    }

    /// The facets of some cells, row by row. Holes have none.
    pub fn in_cells(self, cells: CellRange) -> impl Iterator<Item = TerrainFacet> {
        self.cells(cells).flat_map(move |cell| self.of_cell(cell))
    }

    /// The facets of the cells under a box that reach up to it. Most cells are ruled out by their heights alone.
    pub fn reaching(self, region: Bounds) -> impl Iterator<Item = TerrainFacet> {
        let map = self.map;
        let bottom = region.min.dot(self.up);
        let north = if map.is_profile() { 0 } else { map.columns };
        let is_high_enough = move |&[column, row]: &[usize; 2]| {
            let south_west = row * map.columns + column;
            [0, 1, north, north + 1].into_iter().any(|offset| f64::from(map.heights[south_west + offset]) >= bottom)
        };
        self.cells(CellRange::under(map, region)).filter(is_high_enough).flat_map(move |cell| self.of_cell(cell))
    }

    /// The column and the row of those cells that the map has.
    fn cells(self, CellRange { columns, rows }: CellRange) -> impl Iterator<Item = [usize; 2]> {
        let columns = columns.start..columns.end.min(self.map.columns - 1);
        let rows = rows.start..rows.end.min((self.map.rows - 1).max(1));
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
    }

    fn of_cell(self, cell @ [column, row]: [usize; 2]) -> impl Iterator<Item = TerrainFacet> {
        let halves = if self.map.is_profile() {
            [self.map.segment(column).map(|(west, east)| [west, east, east]), None]
        } else {
            self.map.triangles(column, row)
        };
        halves.into_iter().flatten().map(move |corners| TerrainFacet { corners, cell })
    }

    /// The corners, other than those given, of all facets that have the given corners of this one.
    fn beside(self, facet: &TerrainFacet, shared: &[DVec3]) -> impl Iterator<Item = DVec3> {
        let [columns, rows] = facet.cell.map(|index| index.saturating_sub(1)..index + 2);
        let sharing = self
            .in_cells(CellRange { columns, rows })
            .filter(|near| shared.iter().all(|corner| near.corners.contains(corner)));
        sharing.flat_map(|near| near.corners).filter(|corner| !shared.contains(corner))
    }

    /// Whether the ground falls away all round from the part of a facet that lies furthest along a direction, so that
    /// the direction leads out of the ground and not into the next facet.
    pub fn leads_out(self, facet: &TerrainFacet, direction: DVec3) -> bool {
        let reach = facet.reach(direction);
        let tolerance = FLAT * facet.corners[0].distance(facet.corners[1]);
        let foremost: Vec<_> =
            facet.corners.into_iter().filter(|corner| corner.dot(direction) >= reach - tolerance).collect();
        direction.dot(self.up) >= -FLAT
            && (foremost.len() == 3
                || self.beside(facet, &foremost).all(|corner| corner.dot(direction) <= reach + tolerance))
    }

    /// For each edge of a facet from which the ground bends down, the corners of a block under the two planes that
    /// meet there, reaching `length` every way. Where the ground ends it drops straight down, if `cliffs` says so.
    pub fn ridges(self, facet: &TerrainFacet, length: f64, cliffs: bool) -> Vec<[DVec3; 10]> {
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
