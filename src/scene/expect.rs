//! The `expect` section: what a run should do, stated without a baseline.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::unknown;
use super::context::Context;
use super::fault::{Checked, Fault, Within};
use super::objects::{Filters, Role};
use super::quantity::{Quantity, range};
use super::roster::{Roster, RosterEntry};
use super::window::Window;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Expectations {
    pub list: Vec<Expectation>,
    /// The length of the run that they were written for. A shorter one leaves some undecided.
    pub steps: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Expectation {
    Touches(Meeting),
    NeverTouches(Meeting),
    /// One of `a` collects each of `b`.
    Collects(Meeting),
    AllCollected,
    NothingBelowGround,
    /// In every sample of the window, or else in the final state.
    Value {
        quantity: Quantity,
        min: f64,
        max: f64,
        window: Option<Window>,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Meeting {
    pub a: Selection,
    pub b: Selection,
    pub window: Window,
}

/// A name or a tag, and the names of the things that answer to it.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    pub word: String,
    pub names: BTreeSet<String>,
}

/// What the run should do. If it does not, `scree run`, `check` and `accept` say so and exit with 1.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ExpectSpec {
    /// Pairs that touch at some moment of their window. Being inside a sensor counts as touching it. Default: none.
    touches: Vec<MeetingSpec>,
    /// Pairs that touch at no moment of their window. Default: none.
    never_touches: Vec<MeetingSpec>,
    /// Pairs in which `a` collects `b` within the window. If `b` is a tag, all that have it must be collected. Default:
    /// none.
    collects: Vec<MeetingSpec>,
    /// Whether every collectable must be collected by the end. Default false.
    all_collected: bool,
    /// Whether nothing may be under the terrain in any sample. What counts is the centre of a particle or a moving
    /// object, and the top of a fixed object. Default false.
    nothing_below_ground: bool,
    /// Reported values that must lie in a range. Default: none.
    values: Vec<ValueSpec>,
}

/// Two things, and a window of time.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MeetingSpec {
    /// An object's name, which covers its children; a tag; "terrain"; or "domain".
    a: String,
    /// The other thing, which is named in the same way.
    b: String,
    /// When the window opens, in s. Default 0.
    from: Option<f64>,
    /// When the window closes, in s. Default: the end of the run.
    until: Option<f64>,
}

/// A range for a value in the final state or, with `from` or `until`, in every sample of that window.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ValueSpec {
    /// The value's path in a sample, such as "particles.sand.count" or "objects.boat.position.2". A vector without an
    /// index stands for its length.
    of: String,
    /// The lowest value that is allowed, in the report's unit. Default: no limit.
    min: Option<f64>,
    /// The highest value that is allowed, in the report's unit. Default: no limit.
    max: Option<f64>,
    /// When the window opens, in s. Default 0.
    from: Option<f64>,
    /// When the window closes, in s. Default: the end of the run.
    until: Option<f64>,
}

impl ExpectSpec {
    pub fn resolve(&self, context: &Context, roster: &Roster) -> Checked<Expectations> {
        let mut list = Vec::new();
        let any_role = |_| true;
        let is_collectable = |role| role == Role::Collectable;
        for (index, spec) in self.touches.iter().enumerate() {
            let meeting = spec.resolve(context, roster, any_role).within(index).within("touches")?;
            list.push(Expectation::Touches(meeting));
        }
        for (index, spec) in self.never_touches.iter().enumerate() {
            let meeting = spec.resolve(context, roster, any_role).within(index).within("never_touches")?;
            list.push(Expectation::NeverTouches(meeting));
        }
        for (index, spec) in self.collects.iter().enumerate() {
            let meeting = spec.resolve(context, roster, is_collectable).within(index).within("collects")?;
            list.push(Expectation::Collects(meeting));
        }
        if self.all_collected {
            if !roster.objects.iter().any(|object| is_collectable(object.role)) {
                return Err(Fault::at("all_collected", "needs an object with \"collectable\": true"));
            }
            list.push(Expectation::AllCollected);
        }
        if self.nothing_below_ground {
            if context.terrain.is_none() {
                return Err(Fault::at("nothing_below_ground", "needs a `terrain`"));
            }
            list.push(Expectation::NothingBelowGround);
        }
        for (index, spec) in self.values.iter().enumerate() {
            list.push(spec.resolve(context, roster).within(index).within("values")?);
        }
        Ok(Expectations { list, steps: context.steps })
    }
}

impl MeetingSpec {
    /// `can_be_b` says which roles may stand on the side of `b`.
    fn resolve(&self, context: &Context, roster: &Roster, can_be_b: impl Fn(Role) -> bool) -> Checked<Meeting> {
        let scenery = scenery_of(context);
        let scenery = scenery.iter().map(|filters| RosterEntry { filters, role: Role::Solid, moves: false });
        let things: Vec<RosterEntry> = roster.objects.iter().copied().chain(scenery).collect();
        let a = select(&self.a, &things, roster).within("a")?;
        let mut b = select(&self.b, &things, roster).within("b")?;
        b.retain(|thing| can_be_b(thing.role));
        if b.is_empty() {
            return Err(Fault::at("b", format!("\"{}\" is not collectable. `a` is the one that collects", self.b)));
        }
        // Expectations read the events, so a pair that can have none would fail, or pass, whatever it did.
        if let Some(cause) = why_without_events(&a, &b) {
            return Err(Fault::new(format!("a run cannot tell whether {} and {} meet, since {cause}", self.a, self.b)));
        }
        let selection = |word: &String, things: &[RosterEntry]| Selection {
            word: word.clone(),
            names: things.iter().map(|thing| thing.name().to_owned()).collect(),
        };
        Ok(Meeting {
            a: selection(&self.a, &a),
            b: selection(&self.b, &b),
            window: Window::or_moment(self.from, self.until)?,
        })
    }
}

/// The filters of the terrain and the domain, as far as the scene has them.
fn scenery_of(context: &Context) -> Vec<Filters> {
    let mut scenery = Vec::new();
    if context.terrain.is_some() {
        scenery.push(Filters::of_scenery("terrain"));
    }
    if context.domain.is_some() {
        scenery.push(Filters::of_scenery("domain"));
    }
    scenery
}

/// The things that answer to a name or a tag. There is at least one.
fn select<'a>(word: &String, things: &[RosterEntry<'a>], roster: &Roster) -> Checked<Vec<RosterEntry<'a>>> {
    let selected: Vec<_> = things.iter().copied().filter(|thing| thing.filters.labels.contains(word)).collect();
    if !selected.is_empty() {
        Ok(selected)
    } else if roster.groups.iter().any(|group| &group.name == word) {
        Err(Fault::new(format!(
            "\"{word}\" is a group of particles, which have no events. Count them with a sensor, and give that \
             count a range under `values`"
        )))
    } else {
        Err(unknown("name or tag", word, things.iter().flat_map(|thing| &thing.filters.labels)))
    }
}

/// Why a run's events would not show that one of `a` meets one of `b`; none if they would.
fn why_without_events(a: &[RosterEntry], b: &[RosterEntry]) -> Option<&'static str> {
    let pairs = || a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
    if !pairs().any(|(a, b)| a.moves || b.moves) {
        Some("neither moves. `scree contacts` says what touches at the start")
    } else if !pairs().any(|(a, b)| a.filters.meets(b.filters)) {
        Some("`collides_with` or `ignores` lets them pass through each other")
    } else if pairs().any(|(a, b)| !a.filters.reports(b.filters)) {
        Some("`reports_with` hides their events")
    } else {
        None
    }
}

impl ValueSpec {
    fn resolve(&self, context: &Context, roster: &Roster) -> Checked<Expectation> {
        let quantity = Quantity::parse(&self.of, roster, context.dimensions).within("of")?;
        let (min, max) = range(self.min, self.max)?;
        let has_window = self.from.is_some() || self.until.is_some();
        let window = if has_window { Some(Window::or_moment(self.from, self.until)?) } else { None };
        Ok(Expectation::Value { quantity, min, max, window })
    }
}
