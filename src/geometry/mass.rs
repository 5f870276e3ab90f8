//! The volume, centre of mass and inertia of each shape.

use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::nearest::area_normal;
use super::{Mesh, Shape};

/// An open mesh weighs as a sheet of this thickness, as a share of the diagonal of its bounds.
const SHEET_THICKNESS: f64 = 0.01;

/// The mass of a shape at a density of 1, and how it is spread.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MassProperties {
    pub volume: f64,
    pub center: DVec3,
    /// About `center`, in the shape's axes.
    pub inertia: DMat3,
}

/// The integrals of 1, x and x xᵀ over a solid.
struct Moments {
    volume: f64,
    first: DVec3,
    second: DMat3,
}

impl Shape {
    pub fn mass_properties(&self) -> MassProperties {
        let mut moments = Moments { volume: 0.0, first: DVec3::ZERO, second: DMat3::ZERO };
        let mut origin = DVec3::ZERO;
        match *self {
            Self::Sphere { radius } => moments.add_capsule(radius, 0.0),
            Self::Capsule { radius, height } => moments.add_capsule(radius, height),
            Self::Box { size } => {
                moments.volume = size.element_product();
                // Along a side of length s, the mean of x² is s² / 12.
                moments.second = DMat3::from_diagonal(moments.volume * size * size / 12.0);
            }
            Self::Cylinder { radius_bottom, radius_top, height } => {
                moments.add_frustum(1.0, radius_bottom, radius_top, height);
            }
            Self::Tube { radius_bottom, radius_top, height, wall } => {
                moments.add_frustum(1.0, radius_bottom + wall, radius_top + wall, height);
                moments.add_frustum(-1.0, radius_bottom, radius_top, height);
            }
            Self::Hull(ref mesh) | Self::Mesh(ref mesh) => {
                origin = mesh.bounds().center();
                moments.add_mesh(mesh, origin);
            }
        }
        let center = moments.first / moments.volume;
        // The parallel-axis theorem moves ∫ x xᵀ to the centre, and the inertia is ∫ (|x|² 1 − x xᵀ) from there.
        let spread = moments.second - outer(center) * moments.volume;
        let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
        MassProperties { volume: moments.volume, center: origin + center, inertia: DMat3::IDENTITY * trace - spread }
    }
}

impl Moments {
    fn add_capsule(&mut self, radius: f64, height: f64) {
        self.add_frustum(1.0, radius, radius, height);
        for side in [-1.0, 1.0] {
            self.add_discs(radius, |share| {
                (side * (0.5 * height + share * radius), radius * radius * (1.0 - share * share))
            });
        }
    }

    /// A `sign` of −1 takes the frustum away, as a bore.
    fn add_frustum(&mut self, sign: f64, radius_bottom: f64, radius_top: f64, height: f64) {
        self.add_discs(sign * height, |share| {
            let radius = radius_bottom + share * (radius_top - radius_bottom);
            ((share - 0.5) * height, radius * radius)
        });
    }

    /// Adds a stack of discs about the z axis, given z and the squared radius at each share of its length. The
    /// integrands are polynomials of degree 4, for which three Gauss-Legendre points are exact.
    fn add_discs(&mut self, length: f64, disc: impl Fn(f64) -> (f64, f64)) {
        let spread = 0.15f64.sqrt();
        for (share, weight) in [(0.5 - spread, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.5 + spread, 5.0 / 18.0)] {
            let (z, radius_squared) = disc(share);
            let volume = weight * length * PI * radius_squared;
            self.volume += volume;
            self.first.z += volume * z;
            // Over a disc of radius r, the mean of x² and of y² is r² / 4.
            self.second += DMat3::from_diagonal(volume * DVec3::new(radius_squared / 4.0, radius_squared / 4.0, z * z));
        }
    }

    /// Sums signed tetrahedra from `origin` to each triangle, or the triangles themselves if the mesh is open.
    fn add_mesh(&mut self, mesh: &Mesh, origin: DVec3) {
        let thickness = SHEET_THICKNESS * mesh.bounds().size().length();
        for index in 0..mesh.triangles.len() {
            let [a, b, c] = mesh.triangle(index).map(|corner| corner - origin);
            let volume =
                if mesh.closed { a.dot(b.cross(c)) / 6.0 } else { 0.5 * thickness * area_normal([a, b, c]).length() };
            // Over a simplex with n corners p, the mean of x is Σp / n and that of x xᵀ is (Σ p pᵀ + Σp Σpᵀ) / (n (n + 1)).
            // A tetrahedron's fourth corner is the origin, which adds nothing to the sums.
            let corners = if mesh.closed { 4.0 } else { 3.0 };
            self.volume += volume;
            self.first += volume / corners * (a + b + c);
            self.second += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (volume / (corners * (corners + 1.0)));
        }
    }
}

/// The matrix v vᵀ.
fn outer(vector: DVec3) -> DMat3 {
    DMat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// The inertia of a unit mass at the end of this arm.
pub fn inertia_of_point(arm: DVec3) -> DMat3 {
    DMat3::IDENTITY * arm.length_squared() - outer(arm)
}
