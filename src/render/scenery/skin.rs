//! The facets of an object or a wall, in the colours of a measure.

use glam::DVec3;

use super::batch::{Style, TriangleBatch, UNRULED};
use super::draw_order::DrawOrder;
use crate::geometry::{Pose, Shape};
use crate::render::ids::DOMAIN_ID;
use crate::render::tint::{Finish, Tint};
use crate::render::view::View;
use crate::scene::Dimensions;
use crate::state::Facet;

/// In 2D a measure is a band. It is this share of the frame's diagonal wide, and at least so many pixels.
const BAND_SHARE: f64 = 0.005;
const MIN_BAND_WIDTH: f64 = 3.0;
/// A wall's facets are drawn this many pixels inside the domain, so that level terrain does not hide them.
const WALL_LIFT: f64 = 0.05;

#[derive(Debug, Clone)]
pub struct Skin<'a> {
    pub facets: &'a [Facet],
    /// One for each facet. A facet that nothing has reached has none.
    pub tints: Vec<Option<Tint>>,
}

/// The width of a measure's band in 2D, in m.
pub fn band_width(view: &View) -> f64 {
    (BAND_SHARE * view.extent().length()).max(MIN_BAND_WIDTH) * view.pixel_size(0.0)
}

impl Skin<'_> {
    fn colored(&self) -> impl Iterator<Item = (&Facet, Tint)> {
        self.facets.iter().zip(&self.tints).filter_map(|(facet, tint)| Some((facet, (*tint)?)))
    }

    /// This skin without the colours on the near side of a glass vessel, which would hide its contents and its far
    /// side.
    pub fn opened(&self, shape: &Shape, pose: Pose, view: &View) -> Self {
        let middle = shape.bounds(Pose::IDENTITY).center();
        let is_far = |facet: &Facet| {
            let corner = facet.corners[0];
            let inward = match shape {
                // A sheet is worn on either side, whichever way its normals point.
                Shape::Mesh(mesh) if !mesh.closed => facet.normal * facet.normal.dot(middle - corner).signum(),
                Shape::Mesh(_) | Shape::Tube { .. } => facet.normal,
                _ => return true,
            };
            (pose.rotation * inward).dot(view.towards_eye(pose.to_world(corner))) > 0.0
        };
        let tints = self.facets.iter().zip(&self.tints).map(|(facet, tint)| tint.filter(|_| is_far(facet)));
        Self { facets: self.facets, tints: tints.collect() }
    }

    /// The facets that have no colour, in their object's own style.
    pub fn add_bare(&self, batch: &mut TriangleBatch, pose: Pose, style: Style) {
        for (facet, _) in self.facets.iter().zip(&self.tints).filter(|(_, tint)| tint.is_none()) {
            add_facet(batch, facet, pose, style);
        }
    }

    /// The facets that have a colour. They are opaque even on glass, so that their colours can be read.
    pub fn add_colored(&self, batch: &mut TriangleBatch, pose: Pose, id: i32) {
        for (facet, tint) in self.colored() {
            add_facet(batch, facet, pose, Style::opaque(tint.packed(Finish::Matte), id));
        }
    }

    /// In 2D: a band that reaches `reach` along the normals, in m.
    pub fn add_band(&self, batch: &mut TriangleBatch, pose: Pose, view: &View, reach: f64, id: i32) {
        let z = DrawOrder::Surfaces.z(view);
        for (facet, tint) in self.colored() {
            let [from, to, _] = facet.corners;
            let corners = [from, to, to + reach * facet.normal, from + reach * facet.normal];
            let style = Style::opaque(tint.packed(Finish::Unlit), id);
            batch.add_quad(corners.map(|corner| pose.to_world(corner).with_z(z)), style);
        }
    }

    /// In 2D the frame may end at the wall, so the band lies inside the domain.
    pub fn add_to_wall(&self, batch: &mut TriangleBatch, view: &View, dimensions: Dimensions) {
        if dimensions == Dimensions::Two {
            return self.add_band(batch, Pose::IDENTITY, view, band_width(view), DOMAIN_ID);
        }
        let lift = |facet: &Facet| WALL_LIFT * view.pixel_size_at(facet.corners[0]) * facet.normal;
        let position = self.facets.first().map_or(DVec3::ZERO, lift);
        self.add_colored(batch, Pose { position, ..Pose::IDENTITY }, DOMAIN_ID);
    }
}

fn add_facet(batch: &mut TriangleBatch, facet: &Facet, pose: Pose, style: Style) {
    batch.add_triangles(&[[0, 1, 2]]);
    for corner in facet.corners {
        batch.add_vertex(pose.to_world(corner), pose.rotation * facet.normal, UNRULED, style);
    }
}
