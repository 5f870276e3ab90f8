//! The points at which one solid, the visitor, touches another, the host, or is about to.

use glam::DVec3;

use super::boxes::{Axis, BoxPair};
use super::clip::overlap;
use super::faceted::{Faceted, triangles_below};
use super::piece::{Facet, Piece};
use super::point::{ContactPoint, SAME_CONTACT};
use super::staves::Tube;
use crate::geometry::{Bounds, Pose, Separation, Shape};
use crate::query::terrain::plane_under;
use crate::terrain::Heightmap;

/// Facets come in order, so only the latest planes are likely to rule one out.
const RECENT_PLANES: usize = 16;
/// A normal that leans round a tube by more than this (a sine) is that of a stave's side. Half a stave spans 0.049.
const MAX_LEAN: f64 = 0.06;
/// A contact that is still to come is followed in this many strides, for at most this many substeps' travel.
const MAX_STRIDES: usize = 8;
const MAX_TRAVELS: f64 = 2.0;
/// As shares of the slop: the least closing in a substep that is more than rounding, and a gap that is all but closed.
const MIN_CLOSING: f64 = 1e-3;
const NEAR_ARRIVAL: f64 = 0.25;
/// Normals that agree this well (a cosine) differ only by rounding.
const UNCHANGED_NORMAL: f64 = 1.0 - 1e-8;
/// Between boxes, a face's normal is taken unless another direction is better by this share of the slop.
const FACE_PREFERENCE: f64 = 0.01;

/// How a visitor will move against its host, and what has been found between them.
#[derive(Debug)]
pub struct ContactSearch<'a> {
    pub shape: &'a Shape,
    pub pose: Pose,
    /// How far it will go against the host in the longest substep, if nothing stops it.
    pub travel: DVec3,
    /// How much nearer it might come by turning.
    pub swing: f64,
    /// Points this near are kept even if nothing moves.
    pub margin: f64,
    /// An overlap that is deeper than any at rest.
    pub slop: f64,
    /// The normals along which the two bore a load in the last substep.
    pub loaded_normals: &'a [DVec3],
    /// Planes that the whole visitor lies above, each as a point and a normal. They rule facets out cheaply.
    clear_of: Vec<(DVec3, DVec3)>,
    pub points: Vec<ContactPoint>,
    /// Whether the points are the outline of one patch already, and need no thinning.
    pub is_thin: bool,
    /// The true distance between the two, if it is within reach.
    pub distance: f64,
}

/// A way to tell how far apart two convex pieces are, and in which direction.
trait Measure: Copy {
    /// A normal that agrees this well (a cosine) with one that bore a load needs no look ahead. Beside a flush joint,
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

/// Two pieces at the moment that decides their contact.
struct Meeting<M> {
    separation: M,
    /// How far the visitor has gone by then.
    shift: DVec3,
    /// Between the two as they are now.
    distance_now: f64,
    /// False if the visitor will go by.
    matters: bool,
}

impl<'a> ContactSearch<'a> {
    /// For a visitor that stands still, and has found nothing yet.
    pub fn new(shape: &'a Shape, pose: Pose, slop: f64, loaded_normals: &'a [DVec3]) -> Self {
        Self {
            shape,
            pose,
            travel: DVec3::ZERO,
            swing: 0.0,
            margin: 0.0,
            slop,
            loaded_normals,
            clear_of: Vec::new(),
            points: Vec::new(),
            is_thin: false,
            distance: f64::INFINITY,
        }
    }

    pub fn against_plane(&mut self, origin: DVec3, normal: DVec3) {
        let (shape, pose, reach) = (self.shape, self.pose, self.reach(normal));
        let tube = Tube::of(shape, pose);
        let piece = tube.as_ref().map_or(Piece::Whole(shape, pose), Tube::filled);
        let (lowest, height) = (piece.support(-normal), |point: DVec3| (point - origin).dot(normal));
        if height(lowest) > reach {
            return;
        }
        self.distance = self.distance.min(height(lowest));
        let mut add = |point: DVec3| self.add(point, normal, height(point), DVec3::ZERO);
        if let Shape::Mesh(mesh) = shape {
            let region = Bounds::around(pose.position, DVec3::splat(shape.bounding_radius()));
            let near = triangles_below(mesh, pose, region, origin + reach * normal, normal);
            near.into_iter().flat_map(|index| mesh.triangle(index)).for_each(|corner| add(pose.to_world(corner)));
        } else {
            let corners = piece.feature(-normal).corners;
            let is_lower = corners.iter().all(|&corner| height(lowest) < height(corner) - 1e-5 * reach);
            corners.into_iter().chain(is_lower.then_some(lowest)).for_each(add);
        }
    }

    pub fn against_ground(&mut self, map: &Heightmap) {
        match plane_under(map, self.region()) {
            None => self.against_surface(Faceted::Ground(map)),
            // What has come in under the edge of the map, or through a hole, stays below.
            Some((origin, normal)) => {
                if (Piece::Whole(self.shape, self.pose).support(normal) - origin).dot(normal) > 0.0 {
                    self.against_plane(origin, normal);
                }
            }
        }
    }

    /// The two must be in the order that [`goes_visiting`] gives.
    pub fn against_shape(&mut self, shape: &Shape, pose: Pose) {
        if let (&Shape::Box { size: host_size }, &Shape::Box { size }) = (shape, self.shape)
            && self.against_box(&BoxPair::new(host_size, pose, size, self.pose, FACE_PREFERENCE * self.slop))
        {
            return;
        }
        if let Shape::Mesh(mesh) = shape {
            self.against_surface(Faceted::Mesh(mesh, pose));
        } else if let Some(tube) = Tube::of(shape, pose) {
            let outside = Tube::of(self.shape, self.pose).expect("only a tube visits a tube");
            for stave in tube.staves_near(&outside.filled(), self.furthest(), false) {
                let first = self.points.len();
                self.against_piece(&stave.piece, None);
                self.drop_stave_sides(first, stave.around);
            }
        } else {
            self.against_piece(&Piece::Whole(shape, pose), None);
        }
    }

    /// False if the boxes are nearest at a corner and an edge, which the general search has to find.
    fn against_box(&mut self, boxes: &BoxPair) -> bool {
        let Some(now) = boxes.axis(DVec3::ZERO, self.furthest()) else { return true };
        let Some(meeting) = self.look_ahead(now, |shift| boxes.axis(shift, f64::INFINITY)) else { return true };
        let Meeting { separation: axis, shift, distance_now, matters } = meeting;
        let points = if matters { boxes.points(shift, &axis, self.slop) } else { Default::default() };
        if matters && points.is_empty() {
            return false;
        }
        self.distance = distance_now;
        self.is_thin = true;
        points.into_iter().for_each(|(point, gap)| self.add(point, axis.normal, gap, shift));
        true
    }

    fn against_surface(&mut self, surface: Faceted) {
        let whole = Piece::Whole(self.shape, self.pose);
        let center = whole.bounds().center();
        for mut facet in surface.facets(self.region()) {
            if surface.is_sheet() && facet.height_of(center) < 0.0 {
                facet.flip();
            }
            let is_mesh = matches!(self.shape, Shape::Mesh(_));
            if is_mesh
                || facet.height_of(whole.support(-facet.normal)) <= self.reach(facet.normal) && self.is_near(&facet)
            {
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

    /// Tries each of the visitor's pieces that is near one of the host's.
    fn against_piece(&mut self, host: &Piece, surface: Option<Faceted>) {
        let (shape, pose) = (self.shape, self.pose);
        if let (Shape::Mesh(mesh), Piece::Facet(facet)) = (shape, host) {
            let (region, top) = (host.bounds().grown(self.furthest()), self.reach(facet.normal) * facet.normal);
            for index in triangles_below(mesh, pose, region, facet.corners[0] + top, facet.normal) {
                self.touch(host, surface, &Piece::Facet(Facet::of_mesh(mesh, index, pose)));
            }
        } else if let Some(tube) = Tube::of(shape, pose) {
            let Some(Meeting { separation, .. }) = self.meet(host, &tube.filled()) else { return };
            if tube.is_outside(separation.normal, separation.distance) {
                return self.touch(host, surface, &tube.filled());
            }
            // A ball beside the wall touches it along one line, which the stave under it has exactly.
            let is_ball_by_wall = matches!(host, Piece::Whole(Shape::Sphere { .. }, _))
                && tube.distance_from_axis(host.center()) > self.furthest();
            for stave in tube.staves_near(host, self.furthest(), is_ball_by_wall) {
                let first = self.points.len();
                self.touch(host, surface, &stave.piece);
                self.drop_stave_sides(first, stave.around);
            }
        } else {
            self.touch(host, surface, &Piece::Whole(shape, pose));
        }
    }

    /// Drops the latest points if they are on the side of a stave, which the true tube does not have.
    fn drop_stave_sides(&mut self, first: usize, around: DVec3) {
        if self.points.get(first).is_some_and(|found| found.normal.dot(around).abs() > MAX_LEAN) {
            self.points.truncate(first);
        }
    }

    fn touch(&mut self, host: &Piece, surface: Option<Faceted>, visitor: &Piece) {
        let Some(Meeting { separation, shift, distance_now, matters }) = self.meet(host, visitor) else { return };
        self.distance = self.distance.min(distance_now);
        if !matters {
            return;
        }
        let visitor = visitor.shifted(shift);
        if let (Piece::Facet(facet), Some(surface)) = (host, surface)
            && !self.is_real(facet, surface, &visitor, &separation, shift)
        {
            return self.touch_face(facet, surface, &visitor, separation.distance, shift);
        }
        let Separation { distance, normal, point_b, .. } = separation;
        let mut shared = overlap(&host.feature(normal), &visitor.feature(-normal), normal);
        shared.retain(|&mut (_, gap)| gap >= distance - self.slop);
        let is_deeper = shared.iter().all(|&(_, gap)| distance < gap - 0.01 * self.slop);
        for (point, gap) in shared.into_iter().chain(is_deeper.then_some((point_b, distance))) {
            self.add(point, normal, gap, shift);
        }
    }

    /// Whether a facet's contact is one of the whole surface, and not of a seam or of its back.
    fn is_real(&self, facet: &Facet, surface: Faceted, visitor: &Piece, found: &Separation, shift: DVec3) -> bool {
        let (facing, slack) = (found.normal.dot(facet.normal), 1e-3 * self.slop);
        if facing > 1.0 - 1e-9 {
            return self.faces(visitor, found.normal);
        }
        let is_exposed_on_visitor = || match self.shape {
            Shape::Mesh(mesh) => Faceted::Mesh(mesh, self.pose).is_exposed(found.point_b - shift, -found.normal, slack),
            _ => true,
        };
        facing > -0.9
            && self.faces(visitor, found.normal)
            && surface.is_exposed(found.point_a, found.normal, slack)
            && is_exposed_on_visitor()
    }

    /// False for a triangle of a closed mesh that has its back to the host.
    fn faces(&self, visitor: &Piece, normal: DVec3) -> bool {
        match (visitor, self.shape) {
            (Piece::Facet(facet), Shape::Mesh(mesh)) => !mesh.closed || facet.normal.dot(normal) < 0.5,
            _ => true,
        }
    }

    /// Where the nearest points are on a seam, the facet still carries whatever lies over its face.
    fn touch_face(&mut self, facet: &Facet, surface: Faceted, visitor: &Piece, distance: f64, shift: DVec3) {
        let normal = facet.normal;
        let face = Piece::Facet(facet.clone()).feature(normal);
        let shared = overlap(&face, &visitor.feature(-normal), normal);
        let is_sunk = distance < -2.0 * self.slop
            && (matches!(surface, Faceted::Ground(_)) || facet.height_of(visitor.center()) > 0.0);
        // A point that is deeper than the pieces overlap lies behind the surface, not in it.
        let floor = if distance > self.slop { distance - self.slop } else { -3.0 * self.slop };
        if self.faces(visitor, normal) && (is_sunk || shared.iter().all(|&(_, gap)| gap >= floor)) {
            shared.into_iter().for_each(|(point, gap)| self.add(point, normal, gap, shift));
        }
    }

    fn meet(&mut self, host: &Piece, visitor: &Piece) -> Option<Meeting<Separation>> {
        let is_one_of_many = matches!((host, visitor), (Piece::Facet(_), Piece::Whole(..)));
        let now = host.separation(visitor, if is_one_of_many { f64::INFINITY } else { self.furthest() })?;
        self.clear_of.extend(is_one_of_many.then_some((now.point_b, now.normal)));
        self.look_ahead(now, |shift| host.separation(&visitor.shifted(shift), f64::INFINITY))
    }

    /// The solver takes a contact for a whole plane. So one that is still to come is judged by where the visitor will
    /// be when it has sunk in a little: a corner that it only passes, or a flush joint in a floor, then stops nothing.
    fn look_ahead<M: Measure>(&self, now: M, after_shift: impl Fn(DVec3) -> Option<M>) -> Option<Meeting<M>> {
        let (distance, normal) = (now.distance(), now.normal());
        if distance > self.reach(normal) {
            return None;
        }
        let as_now = Meeting { separation: now, shift: DVec3::ZERO, distance_now: distance, matters: true };
        // What all but arrives counts too, or rounding would decide whether a flush joint is seen for what it is.
        let closing = -self.travel.dot(normal);
        let arrives = closing > MIN_CLOSING * self.slop && closing + NEAR_ARRIVAL * self.slop > distance;
        let is_borne = || self.loaded_normals.iter().any(|loaded| loaded.dot(normal) > M::SAME_LOAD);
        if !arrives || distance < -0.5 * self.slop || (distance <= self.slop && is_borne()) {
            return Some(as_now);
        }
        let mut share = 0.0;
        let mut ahead = now;
        for _ in 0..MAX_STRIDES {
            let closing = -self.travel.dot(ahead.normal());
            if closing <= 0.0 || ahead.distance() <= -0.5 * self.slop || share >= MAX_TRAVELS {
                break;
            }
            share = f64::min(share + (ahead.distance() + self.slop) / closing, MAX_TRAVELS);
            ahead = after_shift(share * self.travel)?;
        }
        let shift = share * self.travel;
        let has_gone_by = ahead.distance() - shift.dot(ahead.normal()) < distance.min(0.0) - self.slop;
        // Where they all but touch, and truly strike, the present normal is the right one.
        let same_normal = if ahead.distance() <= -0.5 * self.slop { SAME_CONTACT } else { UNCHANGED_NORMAL };
        Some(if has_gone_by {
            Meeting { matters: distance.max(0.0) + FACE_PREFERENCE * self.slop < self.swing, ..as_now }
        } else if ahead.normal().dot(normal) > same_normal && distance <= self.slop {
            as_now
        } else {
            Meeting { separation: ahead, shift, ..as_now }
        })
    }

    /// Takes a point of the visitor, and its gap, as they are after a shift.
    fn add(&mut self, point: DVec3, normal: DVec3, gap: f64, shift: DVec3) {
        let found = ContactPoint {
            on_host: point - gap * normal,
            on_visitor: point - shift,
            normal,
            gap: gap - shift.dot(normal),
        };
        if found.gap <= self.reach(normal) {
            self.points.push(found);
        }
    }

    /// The widest gap along a normal that could close within a substep.
    fn reach(&self, normal: DVec3) -> f64 {
        self.margin + self.swing + (-self.travel.dot(normal)).max(0.0)
    }

    fn furthest(&self) -> f64 {
        self.margin + self.swing + self.travel.length()
    }

    fn region(&self) -> Bounds {
        self.shape.bounds(self.pose).swept(self.travel).grown(self.margin + self.swing)
    }
}

/// Whether the first of two shapes is the visitor: a tube visits anything, and anything visits a mesh.
pub fn goes_visiting(first: &Shape, second: &Shape) -> bool {
    let rank = |shape: &Shape| match shape {
        Shape::Tube { .. } => (0, 0),
        Shape::Mesh(mesh) => (2, usize::MAX - mesh.triangles.len()),
        _ => (1, 0),
    };
    rank(first) <= rank(second)
}
