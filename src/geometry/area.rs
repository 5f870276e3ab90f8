//! A part of the plane that polygons enclose.

use glam::{DVec2, DVec3};

use super::bounds::Bounds;
use super::nearest::share_of_segment;
use super::tree::{Node, build_tree, overlapping};

/// The cover is refined until this many of its tiles lie on an edge, or until they have been halved this often.
const MAX_EDGE_TILES: usize = 2048;
const MAX_HALVINGS: usize = 24;

/// A point that is pulled inside goes past the edge by this share of the area's size, so that rounding leaves it
/// inside.
const OVERSHOOT: f64 = 1e-9;

/// A tile is probed at these shares of its size, which lie on neither of its diagonals.
const PROBE_SHARES: DVec3 = DVec3::new(0.3, 0.6, 0.0);

/// An outline and then any holes. Each is a ring of points, whose last is joined to its first.
pub type Polygon = Vec<Vec<DVec2>>;

/// What lies in any of some polygons, within limits. Its boxes have no extent in z.
#[derive(Debug, Clone, PartialEq)]
pub struct Area {
    edges: Vec<Edge>,
    tree: Vec<Node>,
    /// Tiles that hold the area and little else, without overlap. Each comes with the summed size of those up to it.
    cover: Vec<(Bounds, f64)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Edge {
    ends: [DVec2; 2],
    polygon: usize,
}

impl Edge {
    fn bounds(&self) -> Bounds {
        Bounds::of_points(self.ends.map(|end| end.extend(0.0)))
    }

    /// Whether its line passes through a box.
    fn is_in_line_with(&self, tile: Bounds) -> bool {
        let [from, to] = self.ends;
        let across = (to - from).perp();
        (tile.center().truncate() - from).dot(across).abs() <= 0.5 * tile.size().truncate().dot(across.abs())
    }

    /// Whether a ray from a point along x crosses it. An end at the ray's height counts as below it.
    fn is_crossed_from(&self, point: DVec2) -> bool {
        let [from, to] = self.ends;
        let rises = to.y > point.y;
        (from.y > point.y) != rises && ((to - from).perp_dot(point - from) > 0.0) == rises
    }
}

impl Area {
    /// None if the polygons enclose nothing between the corners of the `limits`.
    pub fn new(polygons: &[Polygon], [low, high]: [DVec2; 2]) -> Option<Self> {
        let mut edges = Vec::new();
        for (polygon, rings) in polygons.iter().enumerate() {
            for ring in rings {
                let next = ring.iter().cycle().skip(1);
                edges.extend(ring.iter().zip(next).map(|(&from, &to)| Edge { ends: [from, to], polygon }));
            }
        }
        let tree = build_tree(&edges.iter().map(Edge::bounds).collect::<Vec<_>>());
        let whole = tree.first()?.bounds.intersection(Bounds { min: low.extend(0.0), max: high.extend(0.0) });
        if !whole.size().truncate().cmpgt(DVec2::ZERO).all() {
            return None;
        }
        let mut area = Self { edges, tree, cover: Vec::new() };
        let tiles = area.tiles_of(whole);
        // A polygon whose points lie in a line has edges, and so tiles, but nothing inside.
        let is_inside = |tile: &Bounds| area.contains((tile.min + PROBE_SHARES * tile.size()).truncate());
        if !tiles.iter().any(is_inside) {
            return None;
        }
        for tile in tiles {
            area.cover.push((tile, area.covered_size() + tile.size().x * tile.size().y));
        }
        Some(area)
    }

    /// Quarters the tiles that an edge passes through, again and again, and drops those that lie outside.
    fn tiles_of(&self, whole: Bounds) -> Vec<Bounds> {
        let mut inner = Vec::new();
        let mut on_edges = vec![whole];
        for _ in 0..MAX_HALVINGS {
            if on_edges.len() >= MAX_EDGE_TILES {
                break;
            }
            for tile in std::mem::take(&mut on_edges).into_iter().flat_map(quarters) {
                if self.edges_in(tile).any(|edge| edge.is_in_line_with(tile)) {
                    on_edges.push(tile);
                } else if self.contains(tile.center().truncate()) {
                    inner.push(tile);
                }
            }
        }
        [inner, on_edges].concat()
    }

    fn edges_in(&self, bounds: Bounds) -> impl Iterator<Item = &Edge> {
        overlapping(&self.tree, bounds).map(|index| &self.edges[index])
    }

    /// Whether a point is in any of the polygons, whatever the limits.
    pub fn contains(&self, point: DVec2) -> bool {
        let ray = Bounds { min: point.extend(0.0), max: DVec3::new(f64::INFINITY, point.y, 0.0) };
        let crossed = self.edges_in(ray).filter(|edge| edge.is_crossed_from(point));
        let mut polygons: Vec<usize> = crossed.map(|edge| edge.polygon).collect();
        polygons.sort_unstable();
        polygons.chunk_by(usize::eq).any(|crossings| crossings.len() % 2 == 1)
    }

    /// The size of what [`Self::covered_point`] draws from.
    pub fn covered_size(&self) -> f64 {
        self.cover.last().map_or(0.0, |&(_, size)| size)
    }

    /// Three uniform random numbers below 1 give a point that is as likely anywhere in the area. It may lie just
    /// outside.
    pub fn covered_point(&self, choice: f64, shares: DVec2) -> DVec2 {
        let index = self.cover.partition_point(|&(_, size)| size < choice * self.covered_size());
        let (tile, _) = self.cover[index];
        tile.min.truncate() + shares * tile.size().truncate()
    }

    /// The nearest point of the polygons. It leaves one that is inside exactly as it is.
    pub fn pull_inside(&self, point: DVec2) -> DVec2 {
        if self.contains(point) || !point.is_finite() {
            return point;
        }
        let point = point.extend(0.0);
        let overshoot = OVERSHOOT * self.tree[0].bounds.size().length();
        let way_to = |edge: &Edge| {
            let [from, to] = edge.ends.map(|end| end.extend(0.0));
            from.lerp(to, share_of_segment(from, to, point)) - point
        };
        let mut reach = overshoot;
        loop {
            let ways = self.edges_in(Bounds::around(point, DVec3::splat(reach))).map(way_to);
            let shortest = ways.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            if let Some(way) = shortest.filter(|way| way.length() <= reach) {
                return (point + way + overshoot * way.normalize_or_zero()).truncate();
            }
            reach *= 4.0;
        }
    }
}

fn quarters(tile: Bounds) -> [Bounds; 4] {
    let corners = [tile.min, tile.min.with_x(tile.max.x), tile.min.with_y(tile.max.y), tile.max];
    corners.map(|corner| Bounds::of_points([corner, tile.center()]))
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::random::Random;

    const NO_LIMITS: [DVec2; 2] = [DVec2::NEG_INFINITY, DVec2::INFINITY];

    /// Every point of the outline can be seen from the centre, so it never crosses itself.
    fn star(center: DVec2, [least, most]: [f64; 2], random: &mut Random) -> Vec<DVec2> {
        let count = 8 + random.index(30);
        let point = |k: usize| center + DVec2::from_angle(TAU * k as f64 / count as f64) * random.between(least, most);
        (0..count).map(point).collect()
    }

    fn shoelace(ring: &[DVec2]) -> f64 {
        0.5 * ring.iter().zip(ring.iter().cycle().skip(1)).map(|(a, b)| a.perp_dot(*b)).sum::<f64>()
    }

    #[test]
    fn draws_measure_far_apart_polygons_with_holes_as_the_shoelace_formula_does() {
        for seed in 0..8 {
            let mut random = Random::new(seed, "areas");
            let centers = [DVec2::ZERO, DVec2::new(random.between(30.0, 9000.0), random.between(-9000.0, 9000.0))];
            let polygons =
                centers.map(|it| vec![star(it, [5.0, 12.0], &mut random), star(it, [1.0, 4.0], &mut random)]);
            let area = Area::new(&polygons, NO_LIMITS).unwrap();
            let mut sizes = [0.0; 2];
            for _ in 0..20_000 {
                let point = area.covered_point(random.unit(), DVec2::new(random.unit(), random.unit()));
                let weight = if area.contains(point) { area.covered_size() / 20_000.0 } else { 0.0 };
                sizes[usize::from(point.length() > 15.0)] += weight;
            }
            for (size, rings) in sizes.into_iter().zip(&polygons) {
                let exact = shoelace(&rings[0]) - shoelace(&rings[1]);
                assert!((size / exact - 1.0).abs() < 0.04, "seed {seed}: {size} should be {exact}");
            }
        }
    }

    #[test]
    fn overlapping_polygons_count_once_and_strays_come_to_the_nearest_edge() {
        let square = |x: f64| vec![[[x, 0.0], [x + 2.0, 0.0], [x + 2.0, 2.0], [x, 2.0]].map(DVec2::from).to_vec()];
        let area = Area::new(&[square(0.0), square(1.0)], NO_LIMITS).unwrap();
        assert!(area.contains(DVec2::new(1.5, 1.0)) && (area.covered_size() - 6.0).abs() < 1e-9);
        let pulled = area.pull_inside(DVec2::new(2.5, 7.0));
        assert!(area.contains(pulled) && pulled.distance(DVec2::new(2.5, 2.0)) < 1e-6);
        let line = vec![vec![DVec2::ZERO, DVec2::ONE, DVec2::splat(2.0)]];
        assert_eq!(Area::new(&[line], NO_LIMITS), None);
    }
}
