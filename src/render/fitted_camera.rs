//! A camera with a value for everything that the scene leaves open.

use glam::{DMat3, DVec2, DVec3};

use super::bounding_sphere::BoundingSphere;
use super::framing::Framing;
use super::view::{View, facing};
use crate::geometry::Bounds;
use crate::placement::PlacedScene;
use crate::scene::{Aim, Camera, Dimensions};
use crate::state::ObjectState;

/// A followed object gets this many times its own reach around it.
const FOLLOW_ROOM: f64 = 4.0;
/// An orbiting camera is fitted from this many directions, evenly spaced around its target.
const ORBIT_DIRECTIONS: u32 = 24;
/// The distance of the near plane, as a share of that of the target.
const NEAR_SHARE: f64 = 1e-3;
/// A cut is upright if its unit normal rises or falls by less than this.
const MAX_UPRIGHT_RISE: f64 = 0.9;
/// A camera that looks into a cut is turned this far from facing it squarely, in degrees.
const CUT_TURN: f64 = 18.0;

#[derive(Debug)]
pub struct FittedCamera {
    /// What the scene says of this camera.
    pub given: Camera,
    size: [u32; 2],
    /// What must be in the picture, and the share of the frame that it should fill.
    spheres: Vec<BoundingSphere>,
    fill: f64,
    /// The direction in degrees, unless the scene gives one.
    azimuth: f64,
    elevation: f64,
    /// Its stance at step 0.
    first: Stance,
    /// Where the followed object starts.
    followed_start: DVec3,
    pub world: Bounds,
}

/// An aim with nothing left open, before the camera orbits or follows.
#[derive(Debug, Clone, Copy, Default)]
struct Stance {
    target: DVec3,
    azimuth: f64,
    elevation: f64,
    distance: f64,
    /// In pixels per metre, as [`View::focal`] is.
    focal: f64,
}

/// What a camera takes in at one moment.
#[derive(Debug, Clone, Copy)]
pub struct Shot {
    pub view: View,
    /// The middle of the picture, and how far around it the picture reaches.
    pub focus: BoundingSphere,
    /// The width of a pixel at the focus.
    pub pixel: f64,
}

impl FittedCamera {
    pub fn new(scene: &PlacedScene, framing: &Framing, mut camera: Camera, size: [u32; 2]) -> Self {
        camera.orthographic |= scene.dimensions == Dimensions::Two;
        let mut fitted = Self {
            size,
            spheres: spheres_to_show(scene, framing, &camera),
            fill: framing.fill,
            azimuth: facing_cut(&camera).unwrap_or(framing.azimuth),
            elevation: framing.elevation,
            first: Stance::default(),
            followed_start: camera.follow.map_or(DVec3::ZERO, |index| scene.objects[index].start.position),
            world: framing.world,
            given: camera,
        };
        fitted.first = fitted.stance_for(fitted.given.aim);
        fitted
    }

    /// Chooses the direction, then the target, and then the distance and the focal length.
    fn stance_for(&self, aim: Aim) -> Stance {
        let camera = &self.given;
        let spheres = &self.spheres;
        let mut target = aim.target.unwrap_or_else(|| BoundingSphere::bounds(spheres).center());
        let [azimuth, elevation] = match aim.position {
            Some(position) => angles_of((position - target).normalize_or(DVec3::Z)),
            None => [aim.azimuth.unwrap_or(self.azimuth), aim.elevation.unwrap_or(self.elevation)],
        };

        let half_frame = 0.5 * DVec2::new(self.size[0].into(), self.size[1].into());
        // The focal length that gives the camera's field of view: tan(fov / 2) = half the frame's height / focal.
        let fov_focal = half_frame.y / libm::tan(0.5 * aim.fov.to_radians());
        // The slopes of the frustum that the spheres must fit in.
        let slope = if camera.orthographic { DVec2::ZERO } else { half_frame * self.fill / fov_focal };

        let is_target_free = aim.target.is_none() && aim.position.is_none() && camera.is_still();
        if is_target_free {
            let view_from_world = facing(azimuth, elevation);
            let Overhang { top_left, bottom_right } = Overhang::of(spheres, target, view_from_world, slope);
            target += view_from_world.transpose() * (0.5 * (bottom_right - top_left)).extend(0.0);
        }

        // Half of what the frame must span in the target's plane. It is never 0, even for a single point.
        let mut half_span = DVec2::splat(1e-12);
        let directions = if camera.orbit == 0.0 { 1 } else { ORBIT_DIRECTIONS };
        for direction in 0..directions {
            let azimuth = azimuth + 360.0 / f64::from(ORBIT_DIRECTIONS) * f64::from(direction);
            let overhang = Overhang::of(spheres, target, facing(azimuth, elevation), slope);
            half_span = half_span.max(overhang.top_left).max(overhang.bottom_right);
        }

        let pixels_per_metre = match aim.height {
            Some(height) => 2.0 * half_frame.y / height,
            None => (half_frame * self.fill / half_span).min_element(),
        };
        let distance = match aim.position {
            Some(position) => position.distance(target).max(1e-9),
            None => fov_focal / pixels_per_metre,
        };
        let unzoomed_focal = if camera.orthographic {
            pixels_per_metre
        } else if aim.height.is_some() {
            pixels_per_metre * distance
        } else {
            fov_focal
        };
        Stance { target, azimuth, elevation, distance, focal: aim.zoom * unzoomed_focal }
    }

    /// The azimuth at step 0, in degrees.
    pub fn first_azimuth(&self) -> f64 {
        self.first.azimuth
    }

    pub fn first_shot(&self) -> Shot {
        self.shot_after(0.0, DVec3::ZERO)
    }

    /// `objects` are as they are at `time`.
    pub fn shot(&self, time: f64, objects: &[ObjectState]) -> Shot {
        let moved = self.given.follow.map_or(DVec3::ZERO, |index| objects[index].pose.position - self.followed_start);
        self.shot_after(time, moved)
    }

    /// `moved` is how far the followed object has come.
    fn shot_after(&self, time: f64, moved: DVec3) -> Shot {
        let camera = &self.given;
        let stance = if camera.path.is_some() { self.stance_for(camera.aim_at(time)) } else { self.first };
        let pixel = (if camera.orthographic { 1.0 } else { stance.distance }) / stance.focal;
        let diagonal = DVec2::new(self.size[0].into(), self.size[1].into()).length();
        let focus = BoundingSphere { center: stance.target + moved, radius: 0.5 * diagonal * pixel };
        let view_from_world = facing(stance.azimuth + camera.orbit * time, stance.elevation);
        let depth = stance.distance + self.depth_around(focus.center);
        // An orthographic camera that was not placed also sees what is behind it.
        let sees_behind = camera.orthographic && camera.aim.position.is_none();
        let view = View {
            eye: focus.center - stance.distance * view_from_world.row(2),
            view_from_world,
            size: self.size,
            focal: stance.focal,
            perspective: !camera.orthographic,
            near: if sees_behind { -depth } else { NEAR_SHARE * stance.distance },
            far: 2.0 * depth,
        };
        Shot { view, focus, pixel }
    }

    /// A distance from a point that is sure to reach past the whole world.
    pub fn depth_around(&self, point: DVec3) -> f64 {
        2.0 * (self.world.size().length() + point.distance(self.world.center()))
    }
}

/// What a camera must have in its picture at step 0.
fn spheres_to_show(scene: &PlacedScene, framing: &Framing, camera: &Camera) -> Vec<BoundingSphere> {
    if let Some(index) = camera.follow {
        let object = &scene.objects[index];
        let reach = object.shape.bounding_radius().max(scene.bodies[object.body].reach);
        return vec![BoundingSphere { center: object.start.position, radius: FOLLOW_ROOM * reach }];
    }
    let mut spheres = framing.spheres.clone();
    if let Some(cut) = camera.cut {
        // What the cut hides is moved onto its plane.
        for sphere in &mut spheres {
            let hidden_depth = (sphere.center - cut.point).dot(cut.normal).max(0.0);
            sphere.center -= hidden_depth * cut.normal;
        }
    }
    spheres
}

/// An azimuth that looks into an upright cut.
fn facing_cut(camera: &Camera) -> Option<f64> {
    let normal = camera.cut?.normal;
    (normal.z.abs() < MAX_UPRIGHT_RISE).then(|| azimuth_of(normal) + CUT_TURN)
}

/// The azimuth, in degrees, of a camera that stands in this direction from its target.
fn azimuth_of(direction: DVec3) -> f64 {
    libm::atan2(direction.x, -direction.y).to_degrees()
}

/// The azimuth and the elevation, in degrees, of a camera that stands in this unit direction from its target.
fn angles_of(direction: DVec3) -> [f64; 2] {
    let is_overhead = direction.truncate() == DVec2::ZERO;
    let azimuth = if is_overhead { 0.0 } else { azimuth_of(direction) };
    [azimuth, libm::asin(direction.z.clamp(-1.0, 1.0)).to_degrees()]
}

/// How far a frustum must reach from its target, in the target's plane, to hold some spheres.
struct Overhang {
    top_left: DVec2,
    bottom_right: DVec2,
}

impl Overhang {
    /// A side of the frustum is the plane x = reach + slope × z. A sphere of radius r lies inside it if
    /// reach ≥ x − slope × z + r √(1 + slope²). The same holds for y, and for the opposite sides.
    fn of(spheres: &[BoundingSphere], target: DVec3, view_from_world: DMat3, slope: DVec2) -> Self {
        let widening = (1.0 + slope * slope).map(f64::sqrt);
        let mut top_left = DVec2::NEG_INFINITY;
        let mut bottom_right = DVec2::NEG_INFINITY;
        for sphere in spheres {
            let view_center = view_from_world * (sphere.center - target);
            let reach = |offset: DVec2| offset - slope * view_center.z + sphere.radius * widening;
            top_left = top_left.max(reach(-view_center.truncate()));
            bottom_right = bottom_right.max(reach(view_center.truncate()));
        }
        Self { top_left, bottom_right }
    }
}
