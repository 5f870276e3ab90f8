//! The `expect` section: what a run should do, stated without a baseline.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::unknown;
use super::fault::{Checked, Fault, Within};
use super::quantity::Quantity;
use super::{Filters, Motion, Object, Role, Scene, Window};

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
    /// Pairs that touch at some moment of their window. Being in a sensor counts. Default none.
    touches: Vec<MeetingSpec>,
    /// Pairs that touch at no moment of their window. Default none.
    never_touches: Vec<MeetingSpec>,
    /// Pairs in which `a` collects `b` within the window; all of `b`, if that is a tag. Default none.
    collects: Vec<MeetingSpec>,
    /// Every collectable is collected by the end. Default false.
    all_collected: bool,
    /// In no sample is the centre of a particle or a moving object, or the top of a fixed one, under the terrain.
    /// Default false.
    nothing_below_ground: bool,
    /// Reported values that lie in a range. Default none.
    values: Vec<ValueSpec>,
}

/// Two things, and a window of time.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MeetingSpec {
    /// An object's name, which covers its children; a tag; "terrain"; or "domain".
    a: String,
    /// The other one, named likewise.
    b: String,
    /// When the window opens, in s. Default 0.
    from: Option<f64>,
    /// When the window closes, in s. Default the end of the run.
    until: Option<f64>,
}

/// A range for a value in the final state or, with `from` or `until`, in every sample of that window.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ValueSpec {
    /// Its path in a sample, such as "particles.sand.count" or "objects.boat.position.2". A vector without an index
    /// stands for its length.
    of: String,
    /// The least that it may be, in the report's unit. Default no limit.
    min: Option<f64>,
    /// The most that it may be, in the report's unit. Default no limit.
    max: Option<f64>,
    /// When the window opens, in s. Default 0.
    from: Option<f64>,
    /// When the window closes, in s. Default the end of the run.
    until: Option<f64>,
}

impl ExpectSpec {
    pub fn resolve(&self, scene: &Scene) -> Checked<Expectations> {
        let mut list = Vec::new();
        for (index, spec) in self.touches.iter().enumerate() {
            list.push(Expectation::Touches(spec.resolve(scene, |_| true).within(index).within("touches")?));
        }
        for (index, spec) in self.never_touches.iter().enumerate() {
            list.push(Expectation::NeverTouches(spec.resolve(scene, |_| true).within(index).within("never_touches")?));
        }
        let is_collectable = |object: &Object| object.role == Role::Collectable;
        for (index, spec) in self.collects.iter().enumerate() {
            let meeting = spec.resolve(scene, |object| object.is_some_and(is_collectable));
            list.push(Expectation::Collects(meeting.within(index).within("collects")?));
        }
        if self.all_collected {
            if !scene.objects.iter().any(is_collectable) {
                return Err(Fault::at("all_collected", "needs an object with \"collectable\": true"));
            }
            list.push(Expectation::AllCollected);
        }
        if self.nothing_below_ground {
            if scene.terrain.is_none() {
                return Err(Fault::at("nothing_below_ground", "needs a `terrain`"));
            }
            list.push(Expectation::NothingBelowGround);
        }
        for (index, spec) in self.values.iter().enumerate() {
            list.push(spec.resolve(scene).within(index).within("values")?);
        }
        Ok(Expectations { list, steps: scene.steps })
    }
}

/// An object, or the terrain or the domain.
struct Thing<'a> {
    object: Option<&'a Object>,
    filters: &'a Filters,
    moves: bool,
}

impl MeetingSpec {
    /// `can_be_b` says which things may stand on the side of `b`.
    fn resolve(&self, scene: &Scene, can_be_b: impl Fn(Option<&Object>) -> bool) -> Checked<Meeting> {
        let scenery = [scene.terrain.as_ref().map(|_| "terrain"), scene.domain.as_ref().map(|_| "domain")];
        let scenery: Vec<Filters> = scenery.into_iter().flatten().map(Filters::of_scenery).collect();
        let objects = scene.objects.iter().map(|object| Thing {
            object: Some(object),
            filters: &object.filters,
            moves: scene.bodies[object.body].motion != Motion::Fixed,
        });
        let things: Vec<Thing> =
            objects.chain(scenery.iter().map(|filters| Thing { object: None, filters, moves: false })).collect();
        let a = select(&self.a, &things, scene).within("a")?;
        let mut b = select(&self.b, &things, scene).within("b")?;
        b.retain(|thing| can_be_b(thing.object));
        if b.is_empty() {
            return Err(Fault::at("b", format!("\"{}\" is not collectable. `a` is the one that collects", self.b)));
        }
        // Expectations read the events, so a pair that can have none would fail, or pass, whatever it did.
        let pairs = || a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
        let blind = if !pairs().any(|(a, b)| a.moves || b.moves) {
            Some("neither moves. `scree contacts` says what touches at the start")
        } else if !pairs().any(|(a, b)| a.filters.meets(b.filters)) {
            Some("`collides_with` or `ignores` lets them pass through each other")
        } else if pairs().any(|(a, b)| !a.filters.reports(b.filters)) {
            Some("`reports_with` hides their events")
        } else {
            None
        };
        if let Some(cause) = blind {
            return Err(Fault::new(format!("a run cannot tell whether {} and {} meet, since {cause}", self.a, self.b)));
        }
        let selection = |word: &String, things: &[&Thing]| Selection {
            word: word.clone(),
            names: things.iter().map(|thing| thing.filters.name().to_owned()).collect(),
        };
        Ok(Meeting {
            a: selection(&self.a, &a),
            b: selection(&self.b, &b),
            window: Window::or_moment(self.from, self.until)?,
        })
    }
}

fn select<'a>(word: &String, things: &'a [Thing], scene: &Scene) -> Checked<Vec<&'a Thing<'a>>> {
    let selected: Vec<&Thing> = things.iter().filter(|thing| thing.filters.labels.contains(word)).collect();
    if !selected.is_empty() {
        Ok(selected)
    } else if scene.groups.iter().any(|group| &group.name == word) {
        Err(Fault::new(format!(
            "\"{word}\" is a group of particles, which have no events. Count them with a sensor, and give that \
             count a range under `values`"
        )))
    } else {
        Err(unknown("name or tag", word, things.iter().flat_map(|thing| &thing.filters.labels)))
    }
}

impl ValueSpec {
    fn resolve(&self, scene: &Scene) -> Checked<Expectation> {
        let quantity = Quantity::parse(&self.of, scene).within("of")?;
        if self.min.is_none() && self.max.is_none() {
            return Err(Fault::new("needs `min`, `max` or both"));
        }
        let (min, max) = (self.min.unwrap_or(f64::NEG_INFINITY), self.max.unwrap_or(f64::INFINITY));
        if max < min {
            return Err(Fault::at("max", format!("is {max}, but must not be below `min`")));
        }
        let window = self.from.or(self.until).map(|_| Window::or_moment(self.from, self.until)).transpose()?;
        Ok(Expectation::Value { quantity, min, max, window })
    }
}
