//! The domain: its floor and edges in 3D, and what lies outside it in 2D.

use glam::{DVec2, DVec3};

use super::batch::{Style, TriangleBatch};
use super::draw_order::DrawOrder;
use crate::geometry::Bounds;
use crate::render::color_scale::round_up;
use crate::render::ids::DOMAIN_ID;
use crate::render::tint::{Finish, Tint};
use crate::render::view::View;
use crate::scene::{Dimensions, Domain, Scene, Side};

/// The width of the domain's edges, and the thickness of its floor, in pixels.
const EDGE_WIDTH: f64 = 1.1;
const FLOOR_THICKNESS: f64 = 5.0;
/// The floor is drawn this many pixels too low, so that level terrain at the same height shows instead.
const FLOOR_DROP: f64 = 0.02;
/// Terrain hides the floor even if it falls short of a side by this share of the domain's size.
const COVER_MARGIN: f64 = 0.01;
/// How far the floor, and the edges, are set off from the background.
const FLOOR_CONTRAST: f64 = 0.13;
const EDGE_CONTRAST: f64 = 0.3;
/// The brightness of the floor's sides, relative to its top.
const FLOOR_SIDE_SHADE: f64 = 0.85;
/// The least distance between the floor's lines, in pixels.
const LINE_SPACING: f64 = 45.0;

pub fn outlines_domain(scene: &Scene) -> bool {
    let is_enclosed = |domain: &Domain| domain.sides[..2] != [[Side::Open; 2]; 2];
    scene.render.outline_domain.unwrap_or(scene.terrain.is_none() && scene.domain.as_ref().is_some_and(is_enclosed))
}

/// The height of the floor, if there is one that the terrain does not hide.
pub fn floor_height(scene: &Scene) -> Option<f64> {
    let domain = scene.domain.as_ref().filter(|domain| domain.sides[2][0] == Side::Wall)?;
    let is_hidden = scene.terrain.as_ref().is_some_and(|terrain| {
        let map = &terrain.heightmap;
        let ground = map.bounds();
        let margin = COVER_MARGIN * domain.bounds.size().truncate();
        ground.min.z >= domain.bounds.min.z
            && ground.min.truncate().cmple(domain.bounds.min.truncate() + margin).all()
            && ground.max.truncate().cmpge(domain.bounds.max.truncate() - margin).all()
            && !map.heights.iter().any(|height| height.is_nan())
    });
    (!is_hidden).then_some(domain.bounds.min.z)
}

/// A round distance that keeps lines well apart where a pixel is this wide.
pub fn line_spacing(pixel: f64) -> f64 {
    round_up(LINE_SPACING * pixel, &[1.0, 2.0, 5.0])
}

/// What is drawn of a scene's domain.
pub struct DomainScenery {
    floor: Option<f64>,
    background: Tint,
}

impl DomainScenery {
    pub fn new(scene: &Scene, background: Tint) -> Self {
        Self { floor: floor_height(scene), background }
    }

    /// `pixel` is the width of a pixel in the middle of the picture.
    pub fn add(&self, batch: &mut TriangleBatch, scene: &Scene, view: &View, pixel: f64) {
        match (&scene.domain, scene.dimensions) {
            (Some(domain), Dimensions::Two) => self.add_outside(batch, scene, domain, view),
            (Some(domain), Dimensions::Three) if self.floor.is_some() => self.add_floor(batch, domain.bounds, pixel),
            _ => {}
        }
    }

    fn add_floor(&self, batch: &mut TriangleBatch, Bounds { min, max }: Bounds, pixel: f64) {
        let tint = self.background.set_off(FLOOR_CONTRAST);
        let top = min.z - FLOOR_DROP * pixel;
        let corners =
            [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)].map(|(x, y)| DVec3::new(x, y, top));
        let spacing = line_spacing(pixel);
        let first_line = (min.truncate() / spacing).floor();
        let ruling = |corner: DVec3| corner.truncate() / spacing - first_line;
        batch.add_ruled_quad(corners, ruling, Style::opaque(tint.packed(Finish::Matte), DOMAIN_ID));
        let down = FLOOR_THICKNESS * pixel * DVec3::NEG_Z;
        for side in 0..4 {
            let from = corners[side];
            let to = corners[(side + 1) % 4];
            let style = Style::opaque(tint.scaled(FLOOR_SIDE_SHADE).packed(Finish::Matte), DOMAIN_ID);
            batch.add_quad([from + down, to + down, to, from], style);
        }
    }

    /// Shades what a frame of another shape shows beside the domain, unless the scene chose its background.
    fn add_outside(&self, batch: &mut TriangleBatch, scene: &Scene, domain: &Domain, view: &View) {
        let min = domain.bounds.min.truncate();
        let max = domain.bounds.max.truncate();
        let z = DrawOrder::Outside.z(view);
        let reach = view.extent() * view.pixel_size(0.0);
        let low = min.min(view.eye.truncate() - reach);
        let high = max.max(view.eye.truncate() + reach);
        let tint = self.background.set_off(if scene.render.background.is_some() { 0.0 } else { FLOOR_CONTRAST });
        let finish = if scene.render.is_transparent() { Finish::Background } else { Finish::Unlit };
        let strips = [
            (low, high.with_x(min.x)),
            (low.with_x(max.x), high),
            (low, high.with_y(min.y)),
            (low.with_y(max.y), high),
        ];
        for (low, high) in strips {
            let corners = [low, DVec2::new(high.x, low.y), high, DVec2::new(low.x, high.y)];
            batch.add_quad(corners.map(|corner| corner.extend(z)), Style::opaque(tint.packed(finish), DOMAIN_ID));
        }
    }

    /// The domain's edges as thin lines. Those that would cross the picture in front of its contents are left out.
    pub fn add_edges(&self, batch: &mut TriangleBatch, scene: &Scene, view: &View) {
        let Some(domain) = &scene.domain else { return };
        if scene.dimensions == Dimensions::Two || !outlines_domain(scene) {
            return;
        }
        let Bounds { min, max } = domain.bounds;
        let style = Style::opaque(self.background.set_off(EDGE_CONTRAST).packed(Finish::Unlit), DOMAIN_ID);
        for (along, corner) in (0..3).flat_map(|along| (0..4).map(move |corner| (along, corner))) {
            // An edge runs along one axis, between two faces. The bits of `corner` choose the low or the high ones.
            let mut from = min;
            let mut front_faces = 0;
            for (axis, is_high) in [((along + 1) % 3, corner & 1 > 0), ((along + 2) % 3, corner & 2 > 0)] {
                from[axis] = if is_high { max[axis] } else { min[axis] };
                let faces_the_eye = (view.towards_eye(from)[axis] > 0.0) == is_high;
                front_faces += u32::from(faces_the_eye);
            }
            let mut to = from;
            to[along] = max[along];
            if front_faces < 2 {
                add_line(batch, view, [from, to], style);
            }
        }
    }
}

fn add_line(batch: &mut TriangleBatch, view: &View, [from, to]: [DVec3; 2], style: Style) {
    let aside = |end: DVec3| {
        let half_width = 0.5 * EDGE_WIDTH * view.pixel_size_at(end);
        (to - from).cross(view.towards_eye(end)).normalize_or_zero() * half_width
    };
    batch.add_quad([from + aside(from), to + aside(to), to - aside(to), from - aside(from)], style);
}
