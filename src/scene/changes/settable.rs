//! Which values a change may set.

use crate::scene::fault::{Checked, Fault};

const SURFACE_KEYS: [&str; 5] = ["friction", "restitution", "rolling_friction", "cohesion", "adhesion"];

/// `keys` lead from the top of the document to the value.
pub fn check_settable(keys: &[String]) -> Checked<()> {
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    let is_settable = match keys[..] {
        ["gravity", ..] | ["fields", _, ..] | ["joints", _, "motor" | "spring", ..] => true,
        ["materials", _, key] | ["contact", "pairs", _, key] => SURFACE_KEYS.contains(&key),
        ["particles", _, "emit", "rate" | "mass_rate"] => true,
        ["objects", _, ..] => is_settable_in_object(&keys[2..]),
        _ => false,
    };
    is_settable.then_some(()).ok_or_else(|| {
        Fault::new(
            "cannot change during a run. A change can set `gravity`; a material's or a pair's `friction`, `restitution`, \
             `rolling_friction`, `cohesion` and `adhesion`; one of the `fields`; an emitter's `rate` or `mass_rate`; a \
             joint's `motor` and `spring`; and an object's `force`, `torque` and `surface_velocity`",
        )
    })
}

fn is_settable_in_object(keys: &[&str]) -> bool {
    match keys {
        ["children", _, below @ ..] => is_settable_in_object(below),
        ["force" | "torque" | "surface_velocity", ..] => true,
        _ => false,
    }
}
