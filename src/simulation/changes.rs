//! Which of a scene's changes have been made, and which are due.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::placement::PlacedScene;
use crate::report::{HashVersion, StateFigures, ValuesByPath};
use crate::scene::{Checked, Fault, Quantity, Trigger};
use crate::state::{MadeChange, State};

pub struct ChangingScene {
    /// The scene after the changes that have been made, and those in order.
    pub current: Arc<PlacedScene>,
    pub made: Vec<MadeChange>,
}

impl ChangingScene {
    /// A scene after the changes that a run has made so far.
    pub fn after(scene: &Arc<PlacedScene>, made: &[MadeChange]) -> Result<Self> {
        if made.iter().any(|change| change.index >= scene.changes.list.len()) {
            return Err(Error::Input(
                "the checkpoint's changes do not fit this scene. Run it from the start".to_owned(),
            ));
        }
        let mut changing = Self { current: scene.clone(), made: Vec::new() };
        made.iter().try_for_each(|&change| changing.make(change))?;
        Ok(changing)
    }

    /// The values that some change still waits for.
    pub fn watched(&self) -> impl Iterator<Item = &Quantity> {
        self.waiting().filter_map(|(_, trigger)| match trigger {
            Trigger::Value { quantity, .. } => Some(quantity),
            Trigger::Step(_) => None,
        })
    }

    /// Makes those that are due at the end of a step, in the order of the scene's list, and returns whether any was.
    /// Without a state, no condition holds.
    pub fn make_due(&mut self, step: u64, state: Option<&State>) -> Result<bool> {
        let values = state.map(|state| self.watched_values(state)).unwrap_or_default();
        let is_due = |trigger: &Trigger| match trigger {
            Trigger::Step(due) => *due <= step,
            Trigger::Value { quantity, min, max } => {
                values.get(&quantity.path).is_some_and(|numbers| (*min..=*max).contains(&quantity.among(numbers)))
            }
        };
        let due: Vec<usize> = self.waiting().filter(|(_, trigger)| is_due(trigger)).map(|(index, _)| index).collect();
        due.iter().try_for_each(|&index| self.make(MadeChange { index, step }))?;
        Ok(!due.is_empty())
    }

    /// Refuses a scene in which one of the changes that are still to come could not be made.
    pub fn check_waiting_in(&self, scene: &PlacedScene) -> Checked<()> {
        let waiting: BTreeSet<usize> = self.waiting().map(|(index, _)| index).collect();
        if waiting.is_empty() {
            return Ok(());
        }
        let mut copy = scene.clone();
        let mut in_order = scene.expected_changes().into_iter().filter(|index| waiting.contains(index));
        in_order
            .try_for_each(|index| copy.make_change(index, 0))
            .map_err(|error| Fault::new(format!("would break a change that is still to come: {error}")))
    }

    fn make(&mut self, change: MadeChange) -> Result<()> {
        self.made.push(change);
        Arc::make_mut(&mut self.current).make_change(change.index, change.step)
    }

    /// The triggers of the changes that have not been made, each with its index.
    fn waiting(&self) -> impl Iterator<Item = (usize, &Trigger)> {
        let list = &self.current.changes.list;
        let mut is_made = vec![false; list.len()];
        self.made.iter().for_each(|change| is_made[change.index] = true);
        list.iter().map(|change| &change.trigger).enumerate().filter(move |&(index, _)| !is_made[index])
    }

    /// At least the watched values. Listing those of every object in every step would be slow.
    fn watched_values(&self, state: &State) -> ValuesByPath {
        let mut figures = StateFigures::of(&self.current, state, HashVersion::LATEST);
        let paths: Vec<&str> = self.watched().map(|quantity| quantity.path.as_str()).collect();
        figures.objects.retain(|name, _| paths.iter().any(|path| path.contains(name.as_str())));
        figures.values()
    }
}
