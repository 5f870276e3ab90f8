//! A camera and its sun, with everything that the scene left open settled.

use glam::{DMat3, DVec2, DVec3};

use super::bounding_sphere::BoundingSphere;
use super::framing::Framing;
use super::view::{View, facing};
use crate::geometry::Bounds;
use crate::placement::PlacedScene;
use crate::scene::{Camera, Dimensions};
use crate::state::State;

/// The sun stands this far to the camera's left and this high, in degrees.
const SUN_TURN: f64 = -72.0;
const SUN_ELEVATION: f64 = 44.0;
/// A followed object gets this many times its own reach around it.
const FOLLOW_ROOM: f64 = 4.0;
/// An orbiting camera is fitted from this many directions, evenly spaced around its target.
const ORBIT_DIRECTIONS: u32 = 24;
/// The distance of the near plane, as a share of that of the target.
const NEAR_SHARE: f64 = 1e-3;
/// The shadow map reaches this many times as far as the picture, since things outside the picture cast shadows into it.
const SHADOW_REACH: f64 = 1.4;
/// The shadow map reaches beyond the world's bounds by this share of the picture's radius.
const SHADOW_MARGIN: f64 = 0.02;
/// A cut is upright if its unit normal rises or falls by less than this.
const MAX_UPRIGHT_RISE: f64 = 0.9;
/// A camera that looks into a cut stands this far round from square on, in degrees.
const CUT_TURN: f64 = 18.0;

#[derive(Debug)]
pub struct FittedCamera {
    /// What the scene says of this camera.
    pub given: Camera,
    /// The point that the camera looks at in step 0.
    target: DVec3,
    azimuth: f64,
    elevation: f64,
    distance: f64,
    /// In pixels per metre, as [`View::focal`] is.
    focal: f64,
    size: [u32; 2],
    /// Where the followed object starts.
    followed_start: DVec3,
    world: Bounds,
}

impl FittedCamera {
    pub fn new(scene: &PlacedScene, framing: &Framing, mut camera: Camera, size: [u32; 2]) -> Self {
        camera.orthographic |= scene.dimensions == Dimensions::Two;
        let spheres = spheres_to_show(scene, framing, &camera);
        let mut fitted = Self {
            target: camera.target.unwrap_or(BoundingSphere::bounds(&spheres).center()),
            azimuth: camera.azimuth.or(facing_cut(&camera)).unwrap_or(framing.azimuth),
            elevation: camera.elevation.unwrap_or(framing.elevation),
            distance: 0.0,
            focal: 0.0,
            size,
            followed_start: camera.follow.map_or(DVec3::ZERO, |index| scene.objects[index].start.position),
            world: framing.world,
            given: camera,
        };
        if let Some(position) = fitted.given.position {
            let away = (position - fitted.target).normalize_or(DVec3::Z);
            let is_overhead = away.truncate() == DVec2::ZERO;
            fitted.azimuth = if is_overhead { 0.0 } else { azimuth_of(away) };
            fitted.elevation = libm::asin(away.z.clamp(-1.0, 1.0)).to_degrees();
        }
        fitted.fit(&spheres, framing.fill);
        fitted
    }

    /// Sets the distance and the focal length, and centres the spheres if the target is free.
    fn fit(&mut self, spheres: &[BoundingSphere], fill: f64) {
        let camera = &self.given;
        let half_frame = 0.5 * DVec2::new(self.size[0].into(), self.size[1].into());
        // The focal length that gives the camera's field of view: tan(fov / 2) = half the frame's height / focal.
        let fov_focal = half_frame.y / libm::tan(0.5 * camera.fov.to_radians());
        // The slopes of the frustum that the spheres must fit in.
        let slope = if camera.orthographic { DVec2::ZERO } else { half_frame * fill / fov_focal };

        let is_target_free = camera.target.is_none() && camera.position.is_none() && self.is_still();
        if is_target_free {
            let view_from_world = facing(self.azimuth, self.elevation);
            let Overhang { top_left, bottom_right } = Overhang::of(spheres, self.target, view_from_world, slope);
            self.target += view_from_world.transpose() * (0.5 * (bottom_right - top_left)).extend(0.0);
        }

        // Half of what the frame must span in the target's plane. It is never 0, even for a single point.
        let mut half_span = DVec2::splat(1e-12);
        let directions = if camera.orbit == 0.0 { 1 } else { ORBIT_DIRECTIONS };
        for direction in 0..directions {
            let azimuth = self.azimuth + 360.0 / f64::from(ORBIT_DIRECTIONS) * f64::from(direction);
            let overhang = Overhang::of(spheres, self.target, facing(azimuth, self.elevation), slope);
            half_span = half_span.max(overhang.top_left).max(overhang.bottom_right);
        }

        let pixels_per_metre = match camera.height {
            Some(height) => 2.0 * half_frame.y / height,
            None => (half_frame * fill / half_span).min_element(),
        };
        self.distance = match camera.position {
            Some(position) => position.distance(self.target).max(1e-9),
            None => fov_focal / pixels_per_metre,
        };
        let unzoomed_focal = if camera.orthographic {
            pixels_per_metre
        } else if camera.height.is_some() {
            pixels_per_metre * self.distance
        } else {
            fov_focal
        };
        self.focal = camera.zoom * unzoomed_focal;
    }

    pub fn is_still(&self) -> bool {
        self.given.follow.is_none() && self.given.orbit == 0.0
    }

    /// The width of a pixel at the target.
    pub fn pixel_size(&self) -> f64 {
        (if self.given.orthographic { 1.0 } else { self.distance }) / self.focal
    }

    /// The middle of the picture, and how far around it the picture reaches.
    pub fn focus(&self, state: &State) -> BoundingSphere {
        let moved =
            self.given.follow.map_or(DVec3::ZERO, |index| state.objects[index].pose.position - self.followed_start);
        self.focus_after(moved)
    }

    fn focus_after(&self, moved: DVec3) -> BoundingSphere {
        let diagonal = DVec2::new(self.size[0].into(), self.size[1].into()).length();
        BoundingSphere { center: self.target + moved, radius: 0.5 * diagonal * self.pixel_size() }
    }

    pub fn view(&self, state: &State) -> View {
        self.view_of(self.focus(state), state.time)
    }

    pub fn first_view(&self) -> View {
        self.view_of(self.focus_after(DVec3::ZERO), 0.0)
    }

    fn view_of(&self, focus: BoundingSphere, time: f64) -> View {
        let view_from_world = facing(self.azimuth + self.given.orbit * time, self.elevation);
        let depth = self.distance + self.depth_around(focus.center);
        // An orthographic camera that was not placed also sees what is behind it.
        let sees_behind = self.given.orthographic && self.given.position.is_none();
        View {
            eye: focus.center - self.distance * view_from_world.row(2),
            view_from_world,
            size: self.size,
            focal: self.focal,
            perspective: !self.given.orthographic,
            near: if sees_behind { -depth } else { NEAR_SHARE * self.distance },
            far: 2.0 * depth,
        }
    }

    /// A distance from a point that is sure to reach past the whole world.
    fn depth_around(&self, point: DVec3) -> f64 {
        2.0 * (self.world.size().length() + point.distance(self.world.center()))
    }

    /// The sun's view of what the camera sees, in about `texels` texels and at most `largest_side` along a side.
    pub fn sun_view(&self, state: &State, texels: f64, largest_side: u32) -> View {
        let sun_from_world = facing(self.azimuth + SUN_TURN, SUN_ELEVATION);
        let focus = self.focus(state);
        let sun_focus = sun_from_world * focus.center;
        let reach = SHADOW_REACH * focus.radius;
        let mut low = sun_focus.truncate() - reach;
        let mut high = sun_focus.truncate() + reach;
        let span = if self.given.follow.is_some() {
            // A follower's map keeps one size, which rounding in `high - low` would not.
            DVec2::splat(2.0 * reach)
        } else {
            let sun_corners = BoundingSphere::corners(self.world).map(|corner| sun_from_world * corner.center);
            let sun_world = Bounds::of_points(sun_corners).grown(SHADOW_MARGIN * focus.radius);
            low = low.max(sun_world.min.truncate());
            high = high.min(sun_world.max.truncate());
            (high - low).max(DVec2::splat(1e-3 * reach))
        };
        // The map has (span.x × focal) × (span.y × focal) texels.
        let wanted_focal = (texels / (span.x * span.y)).sqrt();
        let focal = wanted_focal.min(f64::from(largest_side) / span.max_element());
        // Moving by whole texels keeps the edges of shadows from crawling.
        let middle = (0.5 * (low + high) * focal).round() / focal;
        let depth = self.depth_around(focus.center);
        View {
            eye: sun_from_world.transpose() * middle.extend(sun_focus.z),
            view_from_world: sun_from_world,
            size: (span * focal).to_array().map(|side| (side as u32).max(1)),
            focal,
            perspective: false,
            near: -depth,
            far: depth,
        }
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
