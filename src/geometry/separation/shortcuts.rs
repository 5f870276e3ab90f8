//! The pairs of solids that need no search.

use super::result::Separation;
use super::solid::{Form, Solid};

/// The separation, if its distance is at most `limit`, which may be negative. `search` runs only if the solids'
/// bounding spheres are near enough and no closed form gives the answer.
pub fn shortcut_or(
    a: &Solid,
    b: &Solid,
    limit: f64,
    search: impl FnOnce() -> Option<Separation>,
) -> Option<Separation> {
    if a.position.distance(b.position) - a.radius - b.radius > limit {
        return None;
    }
    let closed_form = from_ball(a, b).or_else(|| from_ball(b, a).map(Separation::swapped));
    closed_form.or_else(search).filter(|found| found.distance <= limit)
}

/// In closed form, if `ball` is a sphere and the distance from a point to `solid` has one.
fn from_ball(solid: &Solid, ball: &Solid) -> Option<Separation> {
    if !matches!(ball.form, Form::Point) {
        return None;
    }
    let offset = solid.offset(ball.position)?;
    let on_solid = ball.position - offset.distance * offset.normal;
    Some(Separation::new(offset.distance - ball.margin, offset.normal, on_solid))
}
