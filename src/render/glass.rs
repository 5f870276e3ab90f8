//! Which objects can be seen through.

use glam::DVec3;

use super::forecast::Forecast;
use super::view::View;
use crate::geometry::Shape;
use crate::placement::PlacedScene;
use crate::scene::{Dimensions, Object, Role};

const SENSOR_OPACITY: f64 = 0.25;
const COLLECTABLE_OPACITY: f64 = 0.85;
const VESSEL_OPACITY: f64 = 0.17;
/// A wall that hides this share of the particles becomes glass.
const HIDDEN_SHARE: f64 = 0.2;
/// A plate is this much thinner than it is wide.
const PLATE_RATIO: f64 = 0.2;
/// A plate is upright if its unit normal rises or falls by less than this.
const MAX_UPRIGHT_RISE: f64 = 0.8;
/// A ray has met an object when it comes within this share of the object's radius.
const HIT_SHARE: f64 = 1e-3;
const MAX_RAY_STEPS: usize = 48;

/// Each object's opacity for a camera that starts with `view`. A camera with a cut plane needs no glass walls.
pub fn opacities(scene: &PlacedScene, forecast: &Forecast, view: &View, has_cut: bool) -> Vec<f64> {
    let looks_through_walls = scene.dimensions == Dimensions::Three && !has_cut;
    let automatic = |object: &Object| match object.role {
        Role::Sensor | Role::Sink => SENSOR_OPACITY,
        Role::Collectable => COLLECTABLE_OPACITY,
        Role::Solid if looks_through_walls && hides_particles(scene, object, &forecast.particle_places, view) => {
            VESSEL_OPACITY
        }
        Role::Solid => 1.0,
    };
    let given = scene.objects.iter().zip(&scene.render.opacity);
    given.map(|(object, opacity)| opacity.unwrap_or_else(|| automatic(object))).collect()
}

fn hides_particles(scene: &PlacedScene, object: &Object, places: &[DVec3], view: &View) -> bool {
    let is_upright = |thin_axis: DVec3| (object.start.rotation * thin_axis).z.abs() < MAX_UPRIGHT_RISE;
    let bounds = object.shape.bounds(object.start);
    let is_around = |place: &DVec3| place.clamp(bounds.min, bounds.max).truncate() == place.truncate();
    let could_hide = match object.shape {
        Shape::Tube { .. } => return places.iter().any(is_around),
        _ if scene.bodies[object.body].is_dynamic() => false,
        Shape::Box { size } => {
            let middle = size.element_sum() - size.min_element() - size.max_element();
            size.min_element() < PLATE_RATIO * middle && is_upright(DVec3::AXES[size.min_position()])
        }
        Shape::Cylinder { radius_bottom, radius_top, height } => {
            height < PLATE_RATIO * (radius_bottom + radius_top) && is_upright(DVec3::Z)
        }
        Shape::Mesh(_) => places.iter().any(is_around),
        Shape::Sphere { .. } | Shape::Capsule { .. } | Shape::Hull(_) => false,
    };
    let hidden = || places.iter().filter(|&&place| blocks(object, place, view.towards_eye(place))).count();
    could_hide && hidden() as f64 > HIDDEN_SHARE * places.len() as f64
}

/// Whether a ray from outside an object meets it, by sphere tracing: each step is as long as is known to be free.
fn blocks(object: &Object, from: DVec3, direction: DVec3) -> bool {
    let radius = object.shape.bounding_radius();
    let mut local_point = object.start.to_local(from);
    let local_direction = object.start.rotation.conjugate() * direction;
    let passes_by = local_point.reject_from_normalized(local_direction).length() > radius;
    if passes_by || object.shape.signed_distance(local_point) < 0.0 {
        return false;
    }
    for _ in 0..MAX_RAY_STEPS {
        let free = object.shape.signed_distance(local_point);
        if free < HIT_SHARE * radius {
            return true;
        }
        let is_past = local_point.dot(local_direction) > radius;
        if is_past {
            return false;
        }
        local_point += free * local_direction;
    }
    false
}
