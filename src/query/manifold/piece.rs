//! Convex pieces of solids, and the flat side that each turns towards a direction.

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

use crate::geometry::{Bounds, Mesh, Pose, Separation, Shape, Solid};

/// The corners that stand for a round cap, and the most that are taken of a hull's face.
pub const RIM_CORNERS: usize = 12;

/// Clipping adds at most one corner for each side of the other polygon.
pub type Corners = ArrayVec<DVec3, { 2 * RIM_CORNERS }>;

/// The cosine and sine of each multiple of 30°.
const RIM: [DVec2; RIM_CORNERS] = {
    let (long, short) = (0.866_025_403_784_438_6, 0.5);
    let quarter = [(1.0, 0.0), (long, short), (short, long)];
    let mut rim = [DVec2::ZERO; RIM_CORNERS];
    let mut index = 0;
    while index < 3 {
        let (x, y) = quarter[index];
        rim[index] = DVec2::new(x, y);
        rim[index + 3] = DVec2::new(-y, x);
        rim[index + 6] = DVec2::new(-x, -y);
        rim[index + 9] = DVec2::new(y, -x);
        index += 1;
    }
    rim
};

/// Something convex, in world coordinates.
#[derive(Debug, Clone)]
pub enum Piece<'a> {
    /// A convex shape.
    Whole(&'a Shape, Pose),
    Facet(Facet),
    /// A strip of a tube's wall: its cross-section at either edge, counter-clockwise seen from the second.
    Stave([DVec3; 8]),
}

/// A triangle of a mesh or of the terrain, or a segment of a profile drawn out along z.
#[derive(Debug, Clone)]
pub struct Facet {
    /// Counter-clockwise about the normal.
    pub corners: ArrayVec<DVec3, 4>,
    pub normal: DVec3,
}

/// A point, a segment or a convex polygon on a piece's surface.
#[derive(Debug, Clone)]
pub struct Feature {
    pub corners: Corners,
    /// A polygon's; zero otherwise.
    pub normal: DVec3,
}

impl Facet {
    pub fn new(corners: &[DVec3]) -> Self {
        // Across the diagonals, so that a quadrilateral may have two corners in one place.
        let normal = (corners[2] - corners[0]).cross(corners[corners.len() - 1] - corners[1]).normalize_or_zero();
        Self { corners: corners.iter().copied().collect(), normal }
    }

    pub fn of_mesh(mesh: &Mesh, index: usize, pose: Pose) -> Self {
        Self::new(&mesh.triangle(index).map(|corner| pose.to_world(corner)))
    }

    pub fn height_of(&self, point: DVec3) -> f64 {
        (point - self.corners[0]).dot(self.normal)
    }

    /// Whether a point lies over it, or no further than `slack` beside it.
    pub fn covers(&self, point: DVec3, slack: f64) -> bool {
        sides(&self.corners)
            .all(|(from, to)| self.normal.cross(to - from).dot(point - from) >= -slack * from.distance(to))
    }

    pub fn flip(&mut self) {
        self.corners.reverse();
        self.normal = -self.normal;
    }
}

impl Piece<'_> {
    pub fn support(&self, direction: DVec3) -> DVec3 {
        match self {
            Self::Whole(shape, pose) => pose.to_world(shape.support(pose.rotation.conjugate() * direction)),
            Self::Facet(facet) => furthest(&facet.corners, direction),
            Self::Stave(corners) => furthest(corners, direction),
        }
    }

    /// None if the two are more than `within` apart.
    pub fn separation(&self, other: &Self, within: f64) -> Option<Separation> {
        if let Self::Facet(facet) = self {
            // Most of what meets a facet meets its face, which needs no search.
            let lowest = other.support(-facet.normal);
            let height = facet.height_of(lowest);
            if facet.covers(lowest, height.min(0.0)) && facet.height_of(other.center()) > 0.0 {
                return (height <= within)
                    .then(|| Separation::new(height, facet.normal, lowest - height * facet.normal));
            }
        }
        self.solid().separation(&other.solid(), within)
    }

    fn solid(&self) -> Solid<'_> {
        match self {
            Self::Whole(shape, pose) => Solid::new(shape, *pose, false),
            Self::Facet(facet) => Solid::around(&facet.corners, false),
            Self::Stave(corners) => Solid::around(corners, false),
        }
    }

    /// A point within it.
    pub fn center(&self) -> DVec3 {
        match self {
            Self::Whole(Shape::Hull(mesh), pose) => pose.to_world(mesh.bounds().center()),
            Self::Whole(_, pose) => pose.position,
            Self::Facet(facet) => mean(&facet.corners),
            Self::Stave(corners) => mean(corners),
        }
    }

    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Whole(shape, pose) => shape.bounds(*pose),
            Self::Facet(facet) => Bounds::of_points(facet.corners.iter().copied()),
            Self::Stave(corners) => Bounds::of_points(*corners),
        }
    }

    pub fn shifted(&self, by: DVec3) -> Self {
        let mut piece = self.clone();
        match &mut piece {
            Self::Whole(_, pose) => pose.position += by,
            Self::Facet(facet) => facet.corners.iter_mut().for_each(|corner| *corner += by),
            Self::Stave(corners) => corners.iter_mut().for_each(|corner| *corner += by),
        }
        piece
    }

    /// The part of its surface that would lie against a plane across this unit direction.
    pub fn feature(&self, direction: DVec3) -> Feature {
        match self {
            Self::Whole(shape, pose) => {
                let mut feature = local_feature(shape, pose.rotation.conjugate() * direction);
                feature.corners.iter_mut().for_each(|corner| *corner = pose.to_world(*corner));
                Feature { normal: pose.rotation * feature.normal, ..feature }
            }
            Self::Facet(facet) => Feature::new(facet.corners.iter().copied(), facet.normal),
            Self::Stave(corners) => {
                let faces = (0..4).map(|side| [side, (side + 1) % 4, (side + 1) % 4 + 4, side + 4]);
                let faces = faces.map(|face| Facet::new(&face.map(|corner| corners[corner])));
                let facing = faces.max_by(|a, b| a.normal.dot(direction).total_cmp(&b.normal.dot(direction)));
                Self::Facet(facing.expect("a stave has faces")).feature(direction)
            }
        }
    }
}

impl Feature {
    fn new(corners: impl IntoIterator<Item = DVec3>, normal: DVec3) -> Self {
        Self { corners: corners.into_iter().collect(), normal }
    }
}

fn local_feature(shape: &Shape, direction: DVec3) -> Feature {
    match *shape {
        Shape::Box { size } => {
            let axis = direction.abs().max_position();
            let [out, first, second] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
            let normal = out * direction[axis].signum();
            let corners = [first + second, second - first, -first - second, first - second];
            Feature::new(corners.map(|corner| 0.5 * size * (normal + corner)), normal)
        }
        Shape::Capsule { radius, height } => {
            let ends = [-0.5, 0.5].map(|end| end * height * DVec3::Z + radius * direction);
            Feature::new(ends, DVec3::ZERO)
        }
        Shape::Cylinder { radius_bottom, radius_top, height } => {
            let outward = direction.truncate().normalize_or(DVec2::X);
            let side_normal = (outward * height).extend(radius_bottom - radius_top).normalize();
            let (cap_radius, end) = if direction.z < 0.0 { (radius_bottom, -1.0) } else { (radius_top, 1.0) };
            if cap_radius > 0.0 && direction.z.abs() > side_normal.dot(direction) {
                return Feature::new(RIM.map(|at| (at * cap_radius).extend(0.5 * end * height)), end * DVec3::Z);
            }
            let rims = [(radius_bottom, -0.5), (radius_top, 0.5)];
            Feature::new(rims.map(|(radius, end)| (outward * radius).extend(end * height)), DVec3::ZERO)
        }
        Shape::Hull(ref mesh) => hull_face(mesh, shape.support(direction), direction),
        Shape::Sphere { .. } | Shape::Tube { .. } | Shape::Mesh(_) => {
            Feature::new([shape.support(direction)], DVec3::ZERO)
        }
    }
}

/// The face at the foremost corner that is most nearly across the direction, with all triangles in its plane.
fn hull_face(mesh: &Mesh, corner: DVec3, direction: DVec3) -> Feature {
    let at_corner = mesh.overlapping(Bounds::of_points([corner])).map(|index| mesh.triangle(index));
    let normals = at_corner.filter(|triangle| triangle.contains(&corner)).map(|triangle| Facet::new(&triangle).normal);
    let normal = normals.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction))).unwrap_or(direction);
    let flatness = 1e-6 * mesh.bounds().size().max_element();
    let in_plane = mesh.vertices.iter().copied().filter(|&vertex| (corner - vertex).dot(normal) <= flatness);
    let mut face: Vec<DVec3> = in_plane.collect();
    let middle = mean(&face);
    let (first, second) = normal.any_orthonormal_pair();
    // Rises with the angle about the middle.
    let bearing = |vertex: &DVec3| {
        let (x, y) = ((vertex - middle).dot(first), (vertex - middle).dot(second));
        (1.0 - x / (x.abs() + y.abs())).copysign(y)
    };
    face.sort_by(|a, b| bearing(a).total_cmp(&bearing(b)));
    let count = face.len().min(RIM_CORNERS);
    let normal = if count < 3 { DVec3::ZERO } else { normal };
    Feature::new((0..count).map(|index| face[index * face.len() / count]), normal)
}

pub fn sides(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    (0..corners.len()).map(|index| (corners[index], corners[(index + 1) % corners.len()]))
}

pub fn mean(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

fn furthest(points: &[DVec3], direction: DVec3) -> DVec3 {
    let further = |best: DVec3, &point: &DVec3| if (point - best).dot(direction) > 0.0 { point } else { best };
    points[1..].iter().fold(points[0], further)
}
