//! The `changes` section: values that are set in the middle of a run.
//!
//! A change writes into the scene's document as `--set` does, and all that may change is then read from it anew. So a
//! value is checked in the same way whenever it is set.

mod change;
mod making;
mod settable;
mod spec;
#[cfg(test)]
mod tests;

pub use change::Trigger;
pub use spec::ChangeSpec;

use std::sync::Arc;

use serde_json::Value;

use super::context::Context;
use super::fault::{Checked, Fault, Within};
use super::roster::Roster;
use change::Change;

/// Each is tried out when the scene is loaded, which takes about as long as reading its document.
const MAX_CHANGES: usize = 1000;

#[derive(Debug, Clone, Default)]
pub struct Changes {
    pub list: Arc<[Change]>,
    pub foreseen: Foreseen,
    /// The scene's document with those that have been made, if any has.
    document: Option<Arc<Value>>,
}

/// What some change brings in. The device has to be ready for it from the start.
#[derive(Debug, Clone, Copy, Default)]
pub struct Foreseen {
    pub rolling_friction: bool,
    pub cohesion: bool,
    pub adhesion: bool,
    pub belts: bool,
    /// See `Scene::can_lift`.
    pub lift: bool,
}

/// What they set is checked later, by `Scene::rehearse_changes`.
pub fn resolve(specs: &[ChangeSpec], context: &Context, roster: &Roster) -> Checked<Changes> {
    if specs.len() > MAX_CHANGES {
        return Err(Fault::new(format!("has {} changes, but the limit is {MAX_CHANGES}", specs.len())));
    }
    let list = specs.iter().enumerate().map(|(index, spec)| spec.resolve(context, roster).within(index));
    Ok(Changes { list: list.collect::<Checked<_>>()?, ..Changes::default() })
}
