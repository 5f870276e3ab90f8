//! The sun's view of what a camera sees, from which the shadow map is drawn.

use glam::{DMat3, DVec2};

use super::bounding_sphere::BoundingSphere;
use super::fitted_camera::FittedCamera;
use super::view::{View, facing};
use crate::geometry::Bounds;
use crate::scene::Sun;

/// By default the sun stands this far to the camera's left and this high, in degrees.
const SUN_TURN: f64 = -72.0;
const SUN_ELEVATION: f64 = 44.0;
/// The shadow map reaches this many times as far as the picture, since things outside the picture cast shadows into it.
const SHADOW_REACH: f64 = 1.4;
/// A camera on a path often flies low, and then sees far past its target.
const PATH_SHADOW_REACH: f64 = 2.0;
/// The shadow map reaches beyond the world's bounds by this share of the picture's radius.
const SHADOW_MARGIN: f64 = 0.02;

/// The rotation into the space of the sun that lights a camera's pictures.
pub fn sun_from_world(camera: &FittedCamera, sun: Sun) -> DMat3 {
    facing(sun.azimuth.unwrap_or(camera.first_azimuth() + SUN_TURN), sun.elevation.unwrap_or(SUN_ELEVATION))
}

/// The view of the shadow map. It has about `texels` texels, and at most `largest_side` along a side. For one camera,
/// its size is the same in every frame.
pub fn sun_view(
    camera: &FittedCamera,
    sun_from_world: DMat3,
    focus: BoundingSphere,
    texels: f64,
    largest_side: u32,
) -> View {
    let sun_focus = sun_from_world * focus.center;
    let sun_world =
        Bounds::of_points(BoundingSphere::corners(camera.world).map(|corner| sun_from_world * corner.center));
    let is_on_path = camera.given.path.is_some();
    let (middle, span) = if is_on_path {
        window_on_path(sun_focus.truncate(), focus.radius, sun_world)
    } else {
        window(sun_focus.truncate(), focus.radius, sun_world, camera.given.follow.is_some())
    };
    let (focal, size) = if is_on_path {
        let side = texels.sqrt().floor().min(largest_side.into());
        (side / span.x, [side as u32; 2])
    } else {
        // The map has (span.x × focal) × (span.y × focal) texels.
        let wanted_focal = (texels / (span.x * span.y)).sqrt();
        let focal = wanted_focal.min(f64::from(largest_side) / span.max_element());
        (focal, (span * focal).to_array().map(|side| (side as u32).max(1)))
    };
    // Moving by whole texels keeps the edges of shadows from crawling.
    let middle = (middle * focal).round() / focal;
    let depth = camera.depth_around(focus.center);
    View {
        eye: sun_from_world.transpose() * middle.extend(sun_focus.z),
        view_from_world: sun_from_world,
        size,
        focal,
        perspective: false,
        near: -depth,
        far: depth,
    }
}

/// The middle and the size of what the map covers, in the sun's space.
fn window(sun_focus: DVec2, radius: f64, sun_world: Bounds, follows: bool) -> (DVec2, DVec2) {
    let reach = SHADOW_REACH * radius;
    if follows {
        return (sun_focus, DVec2::splat(2.0 * reach));
    }
    let sun_world = sun_world.grown(SHADOW_MARGIN * radius);
    let low = (sun_focus - reach).max(sun_world.min.truncate());
    let high = (sun_focus + reach).min(sun_world.max.truncate());
    (0.5 * (low + high), (high - low).max(DVec2::splat(1e-3 * reach)))
}

/// The middle and the size of what the map covers, for a picture whose radius changes. It is a square, and no larger
/// than the world calls for.
fn window_on_path(sun_focus: DVec2, radius: f64, sun_world: Bounds) -> (DVec2, DVec2) {
    // The side changes in steps of √2, since shadows would shimmer if their texels changed size in every frame.
    let side = libm::exp2(0.5 * (2.0 * libm::log2(2.0 * PATH_SHADOW_REACH * radius)).ceil());
    let world_side = (1.0 + SHADOW_MARGIN) * sun_world.size().truncate().max_element();
    let world_middle = sun_world.center().truncate();
    let holds_focus = (sun_focus - world_middle).abs().max_element() < 0.5 * world_side;
    if side > world_side && holds_focus {
        (world_middle, DVec2::splat(world_side))
    } else {
        (sun_focus, DVec2::splat(side))
    }
}
