//! Contacts with a surface of many facets, whose seams and backs must give none.

use glam::DVec3;

use super::clip::overlap;
use super::faceted::Faceted;
use super::piece::{Facet, Piece};
use super::search::ContactSearch;
use crate::geometry::{Separation, Shape};

/// Facets come in order, so only the latest planes are likely to rule one out.
const RECENT_PLANES: usize = 16;
/// A contact whose normal agrees this well (a cosine) with its facet's is on the face, and not on an edge.
const ON_FACE: f64 = 1.0 - 1e-9;
/// One whose normal agrees no better than this is on the facet's back.
const ON_BACK: f64 = -0.9;
/// A visitor's triangle has its back to the host if its normal agrees this well with the contact's.
const TURNED_AWAY: f64 = 0.5;
/// The tolerance, as a share of the slop, of the test whether a point is exposed.
const EXPOSURE_SLACK: f64 = 1e-3;
/// A visitor that overlaps a facet by more than this many slops has sunk into the surface.
const SUNK_SLOPS: f64 = 2.0;
/// Otherwise, a point that is more than this many slops under a facet lies behind the surface.
const BEHIND_SLOPS: f64 = 3.0;

impl ContactSearch<'_> {
    pub(super) fn against_surface(&mut self, surface: Faceted) {
        let whole = Piece::Whole(self.shape, self.pose);
        let center = whole.bounds().center();
        for mut facet in surface.facets(self.region()) {
            if surface.is_sheet() && facet.height_of(center) < 0.0 {
                facet.flip();
            }
            let is_mesh = matches!(self.shape, Shape::Mesh(_));
            let reaches_plane = || facet.height_of(whole.support(-facet.normal)) <= self.reach(facet.normal);
            if is_mesh || (reaches_plane() && self.is_near(&facet)) {
                self.against_piece(&Piece::Facet(facet), Some(surface));
            }
        }
    }

    fn is_near(&self, facet: &Facet) -> bool {
        let parts = |&(lowest, normal): &(DVec3, DVec3)| {
            facet.corners.iter().all(|&corner| (lowest - corner).dot(normal) > self.reach(normal))
        };
        if self.clear_of.iter().rev().take(RECENT_PLANES).any(parts) {
            return false;
        }
        let radius = facet.corners.iter().map(|corner| corner.distance(facet.corners[0])).fold(0.0, f64::max);
        matches!(self.shape, Shape::Hull(_))
            || self.shape.signed_distance(self.pose.to_local(facet.corners[0])) <= radius + self.furthest()
    }

    /// Whether a facet's contact is one of the whole surface, and not of a seam or of its back.
    pub(super) fn is_real(
        &self,
        facet: &Facet,
        surface: Faceted,
        visitor: &Piece,
        found: &Separation,
        shift: DVec3,
    ) -> bool {
        let facing = found.normal.dot(facet.normal);
        let slack = EXPOSURE_SLACK * self.slop;
        if facing > ON_FACE {
            return self.faces(visitor, found.normal);
        }
        let is_exposed_on_visitor = || match self.shape {
            Shape::Mesh(mesh) => Faceted::Mesh(mesh, self.pose).is_exposed(found.point_b - shift, -found.normal, slack),
            _ => true,
        };
        facing > ON_BACK
            && self.faces(visitor, found.normal)
            && surface.is_exposed(found.point_a, found.normal, slack)
            && is_exposed_on_visitor()
    }

    /// False for a triangle of a closed mesh that has its back to the host.
    fn faces(&self, visitor: &Piece, normal: DVec3) -> bool {
        match (visitor, self.shape) {
            (Piece::Facet(facet), Shape::Mesh(mesh)) => !mesh.closed || facet.normal.dot(normal) < TURNED_AWAY,
            _ => true,
        }
    }

    /// Where the nearest points are on a seam, the facet still carries whatever lies over its face.
    pub(super) fn touch_face(&mut self, facet: &Facet, surface: Faceted, visitor: &Piece, distance: f64, shift: DVec3) {
        let normal = facet.normal;
        let face = Piece::Facet(facet.clone()).feature(normal);
        let shared = overlap(&face, &visitor.feature(-normal), normal);
        let is_sunk = distance < -SUNK_SLOPS * self.slop
            && (matches!(surface, Faceted::Ground(_)) || facet.height_of(visitor.center()) > 0.0);
        // A point that is deeper than the pieces overlap lies behind the surface, not in it.
        let floor = if distance > self.slop { distance - self.slop } else { -BEHIND_SLOPS * self.slop };
        if self.faces(visitor, normal) && (is_sunk || shared.iter().all(|&(_, gap)| gap >= floor)) {
            shared.into_iter().for_each(|(point, gap)| self.add(point, normal, gap, shift));
        }
    }
}
