//! Seeded shapes and poses for tests.

use std::f64::consts::{FRAC_PI_4, TAU};
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{Mesh, Pose, Shape};
use crate::random::Random;

/// The kinds that [`Maker::shape`] makes, in order: the convex ones, the tube, the mesh.
pub const CONVEX_KINDS: usize = 8;
pub const TUBE: usize = 8;
pub const KINDS: usize = 10;

/// Makes free values, or ones snapped to a lattice and to 45°, as a level editor would.
pub struct Maker {
    pub random: Random,
    pub snapped: bool,
}

impl Maker {
    /// Every other case is snapped.
    pub fn new(case: usize, purpose: &str) -> Self {
        Self { random: Random::new(case as u64, purpose), snapped: case % 2 == 1 }
    }

    pub fn number(&mut self, low: f64, high: f64) -> f64 {
        let number = self.random.between(low, high);
        if self.snapped { (4.0 * number).round() / 4.0 } else { number }
    }

    pub fn vector(&mut self, low: f64, high: f64) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.number(low, high)))
    }

    fn angle(&mut self) -> f64 {
        if self.snapped {
            FRAC_PI_4 * [0.0, 0.0, 0.0, 1.0, 2.0, 4.0][self.random.index(6)]
        } else {
            self.random.between(0.0, TAU)
        }
    }

    pub fn pose(&mut self, spread: f64) -> Pose {
        let turns = DVec3::AXES.map(|axis| DQuat::from_axis_angle(axis, self.angle()));
        Pose { position: self.vector(-spread, spread), rotation: turns[2] * turns[1] * turns[0] }
    }

    pub fn planar_pose(&mut self, spread: f64) -> Pose {
        Pose { position: self.vector(-spread, spread).with_z(0.0), rotation: DQuat::from_rotation_z(self.angle()) }
    }

    pub fn shape(&mut self, kind: usize) -> Shape {
        let [a, b, c] = self.vector(0.2, 1.0).to_array();
        match kind {
            0 => Shape::Sphere { radius: a },
            1 => Shape::Box { size: 2.0 * DVec3::new(a, b, c) },
            2 => Shape::Capsule { radius: 0.5 * a, height: 2.0 * c },
            3 => Shape::Cylinder { radius_bottom: a, radius_top: a, height: 2.0 * c },
            4 => Shape::Cylinder { radius_bottom: a, radius_top: b, height: 2.0 * c },
            5 => Shape::Cylinder { radius_bottom: a, radius_top: 0.0, height: 2.0 * c },
            6 => Shape::Cylinder { radius_bottom: a, radius_top: a, height: 0.002 },
            7 => Shape::Hull(Arc::new(Mesh::hull(&[(); 12].map(|()| self.vector(-0.8, 0.8))).unwrap())),
            TUBE => Shape::Tube { radius_bottom: 2.0 * a, radius_top: 2.0 * b, height: 2.0 * c, wall: 0.25 },
            _ => Shape::Mesh(Arc::new(torus(a + 0.5 * b, 0.4 * b, 8, 5))),
        }
    }
}

/// A closed mesh that is not convex, about the z axis.
pub fn torus(radius: f64, thickness: f64, around: u32, across: u32) -> Mesh {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for (i, j) in (0..around).flat_map(|i| (0..across).map(move |j| (i, j))) {
        let (big, small) = (TAU * f64::from(i) / f64::from(around), TAU * f64::from(j) / f64::from(across));
        let section = DVec3::new(radius + thickness * libm::cos(small), 0.0, thickness * libm::sin(small));
        vertices.push(DQuat::from_rotation_z(big) * section);
        let at = |di: u32, dj: u32| (i + di) % around * across + (j + dj) % across;
        triangles.extend([[at(0, 0), at(1, 0), at(1, 1)], [at(0, 0), at(1, 1), at(0, 1)]]);
    }
    Mesh::new(&vertices, &triangles).unwrap()
}

pub fn box_corners(size: DVec3) -> [DVec3; 8] {
    std::array::from_fn(|bits| size * DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 })))
}

pub fn scaled(shape: &Shape, by: f64) -> Shape {
    let mesh = |mesh: &Mesh| {
        Arc::new(
            Mesh::new(&mesh.vertices.iter().map(|&vertex| by * vertex).collect::<Vec<_>>(), &mesh.triangles).unwrap(),
        )
    };
    match *shape {
        Shape::Sphere { radius } => Shape::Sphere { radius: by * radius },
        Shape::Box { size } => Shape::Box { size: by * size },
        Shape::Capsule { radius, height } => Shape::Capsule { radius: by * radius, height: by * height },
        Shape::Cylinder { radius_bottom, radius_top, height } => {
            Shape::Cylinder { radius_bottom: by * radius_bottom, radius_top: by * radius_top, height: by * height }
        }
        Shape::Tube { radius_bottom: bottom, radius_top: top, height, wall } => {
            Shape::Tube { radius_bottom: by * bottom, radius_top: by * top, height: by * height, wall: by * wall }
        }
        Shape::Hull(ref hull) => Shape::Hull(mesh(hull)),
        Shape::Mesh(ref whole) => Shape::Mesh(mesh(whole)),
    }
}

/// How far a shape at a pose reaches along a unit direction.
pub fn reach(shape: &Shape, pose: Pose, direction: DVec3) -> f64 {
    pose.to_world(shape.support(pose.rotation.conjugate() * direction)).dot(direction)
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, within: f64, what: impl std::fmt::Debug) {
    assert!((got - wanted).abs() <= within, "{got} should be {wanted} ± {within:e}: {what:?}");
}
