//! The terrain as triangles: a block of ground, coloured by height and slope.

use glam::DVec3;

use super::batch::{Style, TriangleBatch, UNRULED};
use super::domain::{floor_height, line_spacing};
use super::draw_order::DrawOrder;
use super::section::{CUT_FACE_INSET, Section};
use crate::geometry::Bounds;
use crate::render::bounding_sphere::BoundingSphere;
use crate::render::ids::TERRAIN_ID;
use crate::render::tint::{Finish, Tint, hex};
use crate::render::view::View;
use crate::scene::{Color, Cut, Scene, Terrain};
use crate::terrain::Heightmap;

/// From the lowest ground to the highest.
const RAMP: [Color; 4] = [hex(0x4f7a57), hex(0x76945f), hex(0x9fa378), hex(0xc2bfae)];
const ROCK: Color = hex(0x8d867c);
const EARTH: Color = hex(0x9c8872);
/// Lines of equal height from the lowest ground to the highest.
const CONTOURS: f64 = 24.0;
/// A map with no more cells than this shows its triangles as the flat faces that they are.
const MAX_FACETED_CELLS: usize = 256;
/// The brightness of the ramp, the rock and the earth of a painted terrain, relative to its paint.
const PAINTED_RAMP: [f64; 4] = [0.9, 0.97, 1.0, 1.05];
const PAINTED_ROCK: f64 = 0.82;
const PAINTED_EARTH: f64 = 0.8;
/// The block reaches below the lowest ground by this share of the map's length.
const BLOCK_THICKNESS: f64 = 0.02;
/// A map is level if its relief is less than this share of its width.
const LEVEL_RELIEF: f64 = 0.01;
/// Only relief of this share of the map's length spans the whole ramp, so low hills keep to the low colours.
const FULL_RELIEF: f64 = 0.1;
/// The lowest ground starts this far up the ramp, and the highest lies `RAMP_SPAN` further.
const RAMP_START: f64 = 0.15;
const RAMP_SPAN: f64 = 0.85;
/// Rock shows where the normal's z is below `ROCK_ONSET`, and would be all rock `ROCK_FADE` below that.
const ROCK_ONSET: f64 = 0.85;
const ROCK_FADE: f64 = 0.2;
const MAX_ROCK_SHARE: f64 = 0.85;
/// In 2D, samples are left out until those that are drawn lie about this many pixels apart.
const PROFILE_SPACING: f64 = 0.25;
/// The thickness of the turf in 2D, in pixels. On a slope it is deeper, by at most `MAX_TURF_STRETCH` times.
const TURF_THICKNESS: f64 = 3.0;
const MAX_TURF_STRETCH: f64 = 4.0;
/// The search for the finest lines that fit a budget starts from this coarseness, and raises it by this factor.
const MIN_COARSENESS: f64 = 1e-3;
const COARSENESS_GROWTH: f64 = 1.15;

/// The height of the underside of the block.
pub fn terrain_base(scene: &Scene, map: &Heightmap) -> f64 {
    let low = map.height_range().0;
    let base = low - BLOCK_THICKNESS * map.size.max_element();
    floor_height(scene).filter(|&floor| floor <= low).unwrap_or(base)
}

pub struct TerrainScenery {
    terrain: Terrain,
    bounds: Bounds,
    base: f64,
    ramp: [Tint; 4],
    rock: Tint,
    earth: Tint,
    has_lines: bool,
}

/// The samples that are drawn. A hole's vertex is NaN.
struct DrawnSamples {
    columns: usize,
    rows: usize,
    vertices: Vec<DVec3>,
}

impl TerrainScenery {
    pub fn new(scene: &Scene) -> Option<Self> {
        let terrain = scene.terrain.clone()?;
        let paint = terrain.paint.map(Tint::from);
        Some(Self {
            bounds: terrain.heightmap.bounds(),
            base: terrain_base(scene, &terrain.heightmap),
            ramp: paint.map_or(RAMP.map(Tint::from), |paint| PAINTED_RAMP.map(|shade| paint.scaled(shade))),
            rock: paint.map_or(ROCK.into(), |paint| paint.scaled(PAINTED_ROCK)),
            earth: paint.map_or(EARTH.into(), |paint| paint.scaled(PAINTED_EARTH)),
            has_lines: scene.render.contours.unwrap_or(terrain.image.is_none()),
            terrain,
        })
    }

    /// Draws at most `budget` rows and columns of samples, which lie closest together around `focus`.
    pub fn add(&self, batch: &mut TriangleBatch, view: &View, focus: BoundingSphere, budget: usize, cut: Option<Cut>) {
        let map = &self.terrain.heightmap;
        if map.is_profile() {
            return self.add_profile(batch, view);
        }
        // Both are in cells of the map.
        let middle = (focus.center.truncate() - map.origin) / map.spacing();
        let reach = focus.radius / map.spacing();
        let columns = lines(map.columns, budget, middle.x, reach.x);
        let rows = lines(map.rows, budget, middle.y, reach.y);
        let vertices = rows.iter().flat_map(|&row| columns.iter().map(move |&column| map.vertex(column, row)));
        let vertices = vertices.map(|vertex| vertex.unwrap_or(DVec3::NAN)).collect();
        let mut grid = DrawnSamples { columns: columns.len(), rows: rows.len(), vertices };
        let pixel = 2.0 * focus.radius / view.extent().length();
        let mut triangles = grid.triangles();
        self.add_top(batch, &grid, &triangles, pixel);
        let earth = Style::opaque(self.earth.packed(Finish::Matte), TERRAIN_ID);
        let sides = grid.sides(self.base);
        for &side in &sides {
            batch.add_quad(side, earth);
        }

        // A cut face needs a closed surface, so the sides and the underside join the top.
        let Some(cut) = cut else { return };
        let Bounds { min, max } = self.bounds;
        let underside = [(min.x, min.y), (min.x, max.y), (max.x, max.y), (max.x, min.y)];
        for quad in sides.into_iter().chain([underside.map(|(x, y)| DVec3::new(x, y, self.base))]) {
            let first = grid.vertices.len() as u32;
            grid.vertices.extend(quad);
            triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        }
        let inside = Cut { point: cut.point - CUT_FACE_INSET * pixel * cut.normal, ..cut };
        for face in Section::of(&grid.vertices, &triangles, inside).fill {
            batch.add_quad(face, earth);
        }
    }

    fn add_top(&self, batch: &mut TriangleBatch, grid: &DrawnSamples, triangles: &[[u32; 3]], pixel: f64) {
        let low = self.bounds.min;
        let relief = self.bounds.size().z;
        let is_faceted = (grid.columns - 1) * (grid.rows - 1) <= MAX_FACETED_CELLS;
        // Level ground has no relief to show its extent, so it gets the floor's lines.
        let is_plain = is_faceted || relief < LEVEL_RELIEF * self.bounds.size().x;
        let spacing = line_spacing(pixel);
        let first_line = (low.truncate() / spacing).floor();
        let contours = |height: f64| UNRULED.with_x((height - low.z) / relief * CONTOURS + 0.5);
        let add = |batch: &mut TriangleBatch, vertex: DVec3, normal: DVec3| {
            let ruling = match (self.has_lines, is_plain) {
                (false, _) => UNRULED,
                (true, true) => vertex.truncate() / spacing - first_line,
                (true, false) => contours(vertex.z),
            };
            let tint = self.tint_at(vertex.z, normal).packed(Finish::Matte);
            batch.add_vertex(vertex, normal, ruling, Style::opaque(tint, TERRAIN_ID));
        };
        if is_faceted {
            for triangle in triangles {
                let [a, b, c] = triangle.map(|index| grid.vertices[index as usize]);
                let normal = (b - a).cross(c - a).normalize();
                batch.add_triangles(&[[0, 1, 2]]);
                for vertex in [a, b, c] {
                    add(batch, vertex, normal);
                }
            }
        } else {
            batch.add_triangles(triangles);
            for (index, &vertex) in grid.vertices.iter().enumerate() {
                // No triangle uses a hole's vertex, but it keeps its place in the list.
                let vertex = if vertex.is_nan() { low } else { vertex };
                add(batch, vertex, grid.normal(index % grid.columns, index / grid.columns));
            }
        }
    }

    /// The ramp's colour at a height, with rock mixed in where the ground is steep.
    fn tint_at(&self, height: f64, normal: DVec3) -> Tint {
        let size = self.bounds.size();
        let full_relief = size.z.max(FULL_RELIEF * size.truncate().max_element());
        let height_share = (height - self.bounds.min.z) / full_relief;
        // The share stays below 1, so that there is always a next colour to mix with.
        let place = (RAMP_START + RAMP_SPAN * height_share).clamp(0.0, 0.999) * (RAMP.len() - 1) as f64;
        let by_height = self.ramp[place as usize].mixed(self.ramp[place as usize + 1], place.fract());
        let rock_share = ((ROCK_ONSET - normal.z) / ROCK_FADE).min(MAX_ROCK_SHARE);
        by_height.mixed(self.rock, rock_share)
    }

    /// In 2D: earth down to the bottom of the picture, under a line of turf.
    fn add_profile(&self, batch: &mut TriangleBatch, view: &View) {
        let map = &self.terrain.heightmap;
        let pixel = view.pixel_size(0.0);
        let z = DrawOrder::Terrain.z(view);
        let bottom = self.base.min(view.eye.y - view.extent().y * pixel);
        let earth = self.terrain.paint.map_or(self.earth.mixed(self.ramp[3], 0.5), Tint::from);
        let turf = if self.terrain.paint.is_some() { self.earth } else { self.ramp[0] };
        let stride = ((PROFILE_SPACING * pixel / map.spacing().x) as usize).max(1);
        for column in (0..map.columns - 1).step_by(stride) {
            let next_column = (column + stride).min(map.columns - 1);
            let Some(from) = map.vertex(column, 0).map(|vertex| vertex.with_z(z)) else { continue };
            let Some(to) = map.vertex(next_column, 0).map(|vertex| vertex.with_z(z)) else { continue };
            let stretch = (from.distance(to) / (to.x - from.x)).min(MAX_TURF_STRETCH);
            let down = DVec3::NEG_Y * TURF_THICKNESS * pixel * stretch;
            let style = |tint: Tint| Style::opaque(tint.packed(Finish::Unlit), TERRAIN_ID);
            batch.add_quad([from.with_y(bottom), to.with_y(bottom), to, from], style(earth));
            batch.add_quad([from + down, to + down, to, from], style(turf));
        }
    }
}

/// Up to `budget` of `count` indices, with the first and the last. They thin out beyond `reach` of `middle`.
/// Leaving out whole rows and columns opens no cracks.
fn lines(count: usize, budget: usize, middle: f64, reach: f64) -> Vec<usize> {
    let mut coarseness = 0.0;
    loop {
        let next = |&index: &usize| {
            let remoteness = ((index as f64 - middle).abs() / reach).clamp(1.0, 1e6);
            let stride = (coarseness * remoteness * remoteness).clamp(1.0, count as f64) as usize;
            (index + 1 < count).then(|| (index + stride).min(count - 1))
        };
        let lines: Vec<usize> = std::iter::successors(Some(0), next).collect();
        if lines.len() <= budget {
            return lines;
        }
        coarseness = (COARSENESS_GROWTH * coarseness).max(MIN_COARSENESS);
    }
}

impl DrawnSamples {
    fn triangles(&self) -> Vec<[u32; 3]> {
        let width = self.columns as u32;
        let cells = (0..self.rows as u32 - 1).flat_map(|row| (0..width - 1).map(move |column| row * width + column));
        let triangles = cells.flat_map(|at| [[at, at + 1, at + width + 1], [at, at + width + 1, at + width]]);
        triangles.filter(|triangle| triangle.iter().all(|&index| !self.vertices[index as usize].z.is_nan())).collect()
    }

    fn normal(&self, column: usize, row: usize) -> DVec3 {
        let here = self.vertices[row * self.columns + column];
        let at = |column: usize, row: usize| {
            let vertex = self.vertices[row.min(self.rows - 1) * self.columns + column.min(self.columns - 1)];
            if vertex.z.is_nan() { here } else { vertex }
        };
        let east = at(column + 1, row) - at(column.saturating_sub(1), row);
        let north = at(column, row + 1) - at(column, row.saturating_sub(1));
        east.cross(north).normalize_or(DVec3::Z)
    }

    /// The walls from the map's border down to `base`.
    fn sides(&self, base: f64) -> Vec<[DVec3; 4]> {
        let width = self.columns;
        let last = self.vertices.len() - 1;
        let south_and_east = (0..width).chain((1..self.rows).map(|row| row * width + width - 1));
        // Counting back from the last vertex turns the south and east borders into the north and west ones.
        let border: Vec<usize> =
            south_and_east.clone().chain(south_and_east.skip(1).map(|index| last - index)).collect();
        let edges = border.array_windows().map(|&[from, to]| (self.vertices[from], self.vertices[to]));
        let edges = edges.filter(|(from, to)| !from.is_nan() && !to.is_nan());
        edges.map(|(from, to)| [from.with_z(base), to.with_z(base), to, from]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_map_keeps_every_sample_near_the_focus_and_a_small_one_everywhere() {
        assert_eq!(lines(100, 100, 5.0, 1.0), (0..100).collect::<Vec<_>>());
        let kept = lines(4097, 400, 1000.0, 100.0);
        assert!(kept.len() <= 400 && kept[0] == 0 && kept.last() == Some(&4096));
        assert!((920..1080).all(|index| kept.contains(&index)));
    }
}
