//! The force fields, as `fields.glsl` takes them.

use glam::DVec3;

use super::interface::FieldCode;
use super::setup::Setup;
use super::structs;
use crate::scene::{Field, FieldKind};

/// The fields during the step that starts at `step`.
pub fn pack_fields(setup: &Setup, step: u64) -> Vec<structs::Field> {
    setup.scene.fields.iter().map(|field| pack_field(setup, field, step)).collect()
}

/// A field is on for a whole step if it is on halfway through, and its centre moves steadily through where it is then.
fn pack_field(setup: &Setup, field: &Field, step: u64) -> structs::Field {
    let start = setup.scene.time_at(step);
    let dt = setup.scene.dt;
    let middle = field.center_at(start + 0.5 * dt);
    let velocity = match (field.center_at(start), middle) {
        (Some(first), Some(middle)) => (middle - first) * 2.0 / dt,
        _ => DVec3::ZERO,
    };
    let center = setup.space.place(middle.unwrap_or_default() - 0.5 * dt * velocity);
    let (kind, strength, vector) = match field.kind {
        FieldKind::Attract { strength } => (FieldCode::Attract, strength, DVec3::ZERO),
        FieldKind::Swirl { strength, axis } => (FieldCode::Swirl, strength, axis),
        FieldKind::Wind { rate, velocity } => (FieldCode::Wind, rate, velocity),
    };
    let kind = if middle.is_some() { kind } else { FieldCode::Off };
    structs::Field {
        coarse: center.coarse.into(),
        kind: kind.code(),
        fine: center.fine.into(),
        inverse_radius: field.radius.map_or(0.0, f64::recip) as f32,
        center_velocity: velocity.as_vec3().into(),
        strength: strength as f32,
        vector: vector.as_vec3().into(),
        unused: 0.0,
    }
}
