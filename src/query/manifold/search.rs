//! The points at which one solid, the visitor, touches another, the host, or is about to.

use glam::DVec3;

use super::boxes::BoxPair;
use super::clip::overlap;
use super::faceted::{Faceted, triangles_below};
use super::piece::{Facet, Piece};
use super::point::ContactPoint;
use super::staves::Tube;
use crate::geometry::{Bounds, Pose, Separation, Shape};
use crate::query::terrain::plane_under;
use crate::terrain::Heightmap;

/// A normal that leans round a tube by more than this (a sine) is that of a stave's side. Half a stave spans 0.049.
const MAX_LEAN: f64 = 0.06;
/// Between boxes, a face's normal is taken unless another direction is better by this share of the slop.
pub(super) const FACE_PREFERENCE: f64 = 0.01;
/// The deepest point of two pieces is added to their corners if it is deeper than all of those by this share of the
/// slop.
const DEEPER_SHARE: f64 = 0.01;
/// The same against a plane, as a share of the reach.
const LOWER_SHARE: f64 = 1e-5;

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
    pub(super) clear_of: Vec<(DVec3, DVec3)>,
    pub points: Vec<ContactPoint>,
    /// Whether the points are the outline of one patch already, and need no thinning.
    pub is_thin: bool,
    /// The true distance between the two, if it is within reach.
    pub distance: f64,
}

/// Two pieces at the moment that decides their contact.
pub struct Meeting<M> {
    pub separation: M,
    /// How far the visitor has gone by then.
    pub shift: DVec3,
    /// The distance between the two as they are now.
    pub distance_now: f64,
    /// False if the visitor will go by.
    pub matters: bool,
}

impl<'a> ContactSearch<'a> {
    /// A search for a visitor that stands still. It has found nothing yet.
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
        let shape = self.shape;
        let pose = self.pose;
        let reach = self.reach(normal);
        let tube = Tube::of(shape, pose);
        let piece = tube.as_ref().map_or(Piece::Whole(shape, pose), Tube::filled);
        let lowest = piece.support(-normal);
        let height = |point: DVec3| (point - origin).dot(normal);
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
            let is_lower = corners.iter().all(|&corner| height(lowest) < height(corner) - LOWER_SHARE * reach);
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

    /// Tries each of the visitor's pieces that is near one of the host's.
    pub(super) fn against_piece(&mut self, host: &Piece, surface: Option<Faceted>) {
        let shape = self.shape;
        let pose = self.pose;
        if let (Shape::Mesh(mesh), Piece::Facet(facet)) = (shape, host) {
            let region = host.bounds().grown(self.furthest());
            let top = self.reach(facet.normal) * facet.normal;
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
        let is_deeper = shared.iter().all(|&(_, gap)| distance < gap - DEEPER_SHARE * self.slop);
        for (point, gap) in shared.into_iter().chain(is_deeper.then_some((point_b, distance))) {
            self.add(point, normal, gap, shift);
        }
    }

    fn meet(&mut self, host: &Piece, visitor: &Piece) -> Option<Meeting<Separation>> {
        let is_one_of_many = matches!((host, visitor), (Piece::Facet(_), Piece::Whole(..)));
        let now = host.separation(visitor, if is_one_of_many { f64::INFINITY } else { self.furthest() })?;
        if is_one_of_many {
            self.clear_of.push((now.point_b, now.normal));
        }
        self.look_ahead(now, |shift| host.separation(&visitor.shifted(shift), f64::INFINITY))
    }

    /// Takes a point of the visitor, and its gap, as they are after a shift.
    pub(super) fn add(&mut self, point: DVec3, normal: DVec3, gap: f64, shift: DVec3) {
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
    pub(super) fn reach(&self, normal: DVec3) -> f64 {
        self.margin + self.swing + (-self.travel.dot(normal)).max(0.0)
    }

    /// The widest gap in any direction that could close within a substep.
    pub(super) fn furthest(&self) -> f64 {
        self.margin + self.swing + self.travel.length()
    }

    /// A box around all that the visitor could touch within a substep.
    pub(super) fn region(&self) -> Bounds {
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
