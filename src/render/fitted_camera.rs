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

#[derive(Debug)]
pub struct FittedCamera {
    /// What the scene says of this camera.
    pub given: Camera,
    /// At step 0.
    target: DVec3,
    azimuth: f64,
    elevation: f64,
    distance: f64,
    focal: f64,
    size: [u32; 2],
    /// Where the followed object starts.
    anchor: DVec3,
    world: Bounds,
}

impl FittedCamera {
    pub fn new(scene: &PlacedScene, framing: &Framing, mut camera: Camera, size: [u32; 2]) -> Self {
        camera.orthographic |= scene.dimensions == Dimensions::Two;
        let followed = camera.follow.map(|index| &scene.objects[index]);
        let near_followed = followed.map(|object| {
            let reach = object.shape.bounding_radius().max(scene.bodies[object.body].reach);
            [BoundingSphere { center: object.start.position, radius: FOLLOW_ROOM * reach }]
        });
        let mut spheres = near_followed.map_or_else(|| framing.spheres.clone(), Vec::from);
        if let (Some(cut), None) = (camera.cut, followed) {
            spheres
                .iter_mut()
                .for_each(|sphere| sphere.center -= (sphere.center - cut.point).dot(cut.normal).max(0.0) * cut.normal);
        }
        let center = BoundingSphere::bounds(&spheres).center();
        let mut fitted = Self {
            target: camera.target.unwrap_or(center),
            azimuth: camera.azimuth.or(facing_cut(&camera)).unwrap_or(framing.azimuth),
            elevation: camera.elevation.unwrap_or(framing.elevation),
            distance: 0.0,
            focal: 0.0,
            size,
            anchor: followed.map_or(DVec3::ZERO, |object| object.start.position),
            world: framing.world,
            given: camera,
        };
        if let Some(position) = fitted.given.position {
            let away = (position - fitted.target).normalize_or(DVec3::Z);
            fitted.azimuth =
                if away.truncate() == DVec2::ZERO { 0.0 } else { libm::atan2(away.x, -away.y).to_degrees() };
            fitted.elevation = libm::asin(away.z.clamp(-1.0, 1.0)).to_degrees();
        }
        fitted.fit(&spheres, framing.fill);
        fitted
    }

    /// Sets the distance and the focal length, and centres the spheres if the target is free.
    fn fit(&mut self, spheres: &[BoundingSphere], fill: f64) {
        let camera = &self.given;
        let half_frame = 0.5 * DVec2::new(self.size[0].into(), self.size[1].into());
        let lens = half_frame.y / libm::tan(0.5 * camera.fov.to_radians());
        // The slopes of the frustum that the spheres must fit in.
        let slope = if camera.orthographic { DVec2::ZERO } else { half_frame * fill / lens };
        let is_free = camera.target.is_none() && camera.position.is_none() && camera.orbit == 0.0;
        if is_free && camera.follow.is_none() {
            let axes = facing(self.azimuth, self.elevation);
            let [before, after] = overhang(spheres, self.target, axes, slope);
            self.target += axes.transpose() * (0.5 * (after - before)).extend(0.0);
        }
        let turns = if camera.orbit == 0.0 { 1 } else { 24 };
        let needed = (0..turns)
            .flat_map(|turn| {
                overhang(spheres, self.target, facing(self.azimuth + 15.0 * f64::from(turn), self.elevation), slope)
            })
            .fold(DVec2::splat(1e-12), DVec2::max);
        let per_metre = camera.height.map_or((half_frame * fill / needed).min_element(), |h| 2.0 * half_frame.y / h);
        let placed = camera.position.map(|position| position.distance(self.target).max(1e-9));
        self.distance = placed.unwrap_or(lens / per_metre);
        self.focal = camera.zoom
            * match camera.height {
                _ if camera.orthographic => per_metre,
                Some(_) => per_metre * self.distance,
                None => lens,
            };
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
        let moved = self.given.follow.map_or(DVec3::ZERO, |index| state.objects[index].pose.position - self.anchor);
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
            near: if sees_behind { -depth } else { 1e-3 * self.distance },
            far: 2.0 * depth,
        }
    }

    fn depth_around(&self, point: DVec3) -> f64 {
        2.0 * (self.world.size().length() + point.distance(self.world.center()))
    }

    /// The sun's view of what the camera sees, in about `texels` texels and at most `largest_side` along a side.
    pub fn sun_view(&self, state: &State, texels: f64, largest_side: u32) -> View {
        let axes = facing(self.azimuth + SUN_TURN, SUN_ELEVATION);
        let focus = self.focus(state);
        let center = (axes * focus.center).truncate();
        let reach = 1.4 * focus.radius;
        let (mut low, mut high) = (center - reach, center + reach);
        if self.given.follow.is_none() {
            let corners = BoundingSphere::corners(self.world).map(|corner| axes * corner.center);
            let world = Bounds::of_points(corners).grown(0.02 * focus.radius);
            (low, high) = (low.max(world.min.truncate()), high.min(world.max.truncate()));
        }
        // A follower's map keeps one size, which rounding in `high - low` would not.
        let span = if self.given.follow.is_some() {
            DVec2::splat(2.0 * reach)
        } else {
            (high - low).max(DVec2::splat(1e-3 * reach))
        };
        let focal = (texels / (span.x * span.y)).sqrt().min(f64::from(largest_side) / span.max_element());
        // Moving by whole texels keeps the edges of shadows from crawling.
        let middle = (0.5 * (low + high) * focal).round() / focal;
        let depth = self.depth_around(focus.center);
        View {
            eye: axes.transpose() * middle.extend((axes * focus.center).z),
            view_from_world: axes,
            size: (span * focal).to_array().map(|side| (side as u32).max(1)),
            focal,
            perspective: false,
            near: -depth,
            far: depth,
        }
    }
}

/// An azimuth that looks into an upright cut.
fn facing_cut(camera: &Camera) -> Option<f64> {
    let normal = camera.cut?.normal;
    (normal.z.abs() < 0.9).then(|| libm::atan2(normal.x, -normal.y).to_degrees() + 18.0)
}

/// How far a frustum with these slopes must reach from `target`, in the target's plane, to hold the spheres: to the
/// left and the top, then to the right and the bottom.
fn overhang(spheres: &[BoundingSphere], target: DVec3, axes: DMat3, slope: DVec2) -> [DVec2; 2] {
    let widening = (1.0 + slope * slope).map(f64::sqrt);
    [-1.0, 1.0].map(|sign| {
        let reach = |sphere: &BoundingSphere| {
            let point = axes * (sphere.center - target);
            sign * point.truncate() - slope * point.z + sphere.radius * widening
        };
        spheres.iter().map(reach).fold(DVec2::NEG_INFINITY, DVec2::max)
    })
}
