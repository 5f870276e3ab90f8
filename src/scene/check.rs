//! The `check` section: how a run is compared with its baseline.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::advice::unknown;
use super::context::Context;
use super::expect::Expectations;
use super::fault::{Checked, Fault, Within, between, not_negative};
use super::quantity;
use super::roster::Roster;

const MAX_IMAGES: usize = 64;
const DEFAULT_COLOR_TOLERANCE: u8 = 16;
const DEFAULT_PIXEL_SHARE: f64 = 0.002;

/// The keys of `tolerances` that name no value of a sample.
const DEFAULT: &str = "default";
const EVENT_TIME: &str = "event_time";
const EVENT_PATHS: [&str; 4] = ["events.point", "events.normal", "events.depth", "events.speed"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CheckSettings {
    pub without_baseline: bool,
    pub tolerances: Tolerances,
    pub images: ImageSettings,
}

/// How far each quantity may move. With none at all, hashes must match as well.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tolerances(BTreeMap<String, Tolerance>);

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ImageSettings {
    pub steps: BTreeSet<u64>,
    pub color_tolerance: u8,
    pub pixel_share: f64,
}

/// How `scree check` compares a run with its baseline.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckSpec {
    /// Whether the scene has a baseline. If it is false, only `expect` is checked. Default true.
    baseline: Option<bool>,
    /// How far reported values may move. A tolerance is named for a key ("position"), a thing ("objects.boat") or a
    /// whole path. "event_time" covers the times of events, in s, and "default" covers the rest. Default: none, so the
    /// comparison is exact.
    #[serde(default)]
    tolerances: BTreeMap<String, ToleranceSpec>,
    images: Option<ImagesSpec>,
}

/// An amount in the report's unit, an amount and a share, or "ignore".
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number, {\"absolute\": …, \"relative\": …} or \"ignore\"")]
enum ToleranceSpec {
    Absolute(f64),
    Parts(PartsSpec),
    Named(Ignore),
}

/// A tolerance in two parts, which add up.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
struct PartsSpec {
    /// An amount in the report's unit. Default 0.
    absolute: f64,
    /// A share of the baseline's value: 0.05 is 5%. Default 0.
    relative: f64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Ignore {
    /// The quantity is not compared.
    Ignore,
}

/// Frames that are kept with the baseline and compared too.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ImagesSpec {
    /// The steps to draw, 64 at most.
    steps: Vec<u64>,
    /// A pixel has changed if one of its channels has moved by more than this, out of 255. Default 16.
    color_tolerance: Option<u8>,
    /// The share of the pixels that may change, from 0 to 1. Default 0.002.
    pixel_share: Option<f64>,
}

impl CheckSpec {
    pub fn resolve(&self, context: &Context, roster: &Roster, expect: &Expectations) -> Checked<CheckSettings> {
        let mut tolerances = BTreeMap::new();
        for (key, spec) in &self.tolerances {
            let tolerance = check_key(key, roster).and_then(|()| spec.resolve());
            tolerances.insert(key.clone(), tolerance.within(key).within("tolerances")?);
        }
        let without_baseline = self.baseline == Some(false);
        if without_baseline && expect.list.is_empty() {
            return Err(Fault::at("baseline", "is false and `expect` is empty, which leaves nothing to check"));
        }
        if without_baseline && (self.images.is_some() || !tolerances.is_empty()) {
            return Err(Fault::at("baseline", "is false, but `tolerances` and `images` need one"));
        }
        let images = self.images.as_ref().map(|images| images.resolve(context.steps)).transpose().within("images")?;
        Ok(CheckSettings { without_baseline, tolerances: Tolerances(tolerances), images: images.unwrap_or_default() })
    }
}

fn check_key(key: &str, roster: &Roster) -> Checked<()> {
    let mut known = BTreeSet::from([DEFAULT, EVENT_TIME].map(str::to_owned));
    for path in quantity::paths(roster).chain(EVENT_PATHS.map(str::to_owned)) {
        known.extend(keys_of(&path).map(str::to_owned));
    }
    if known.contains(key) { Ok(()) } else { Err(unknown("reported value", key, known.iter())) }
}

/// The keys that can give a quantity its tolerance, the one that wins first: its path, the thing that it belongs to,
/// its own key, and its section.
fn keys_of(path: &str) -> impl Iterator<Item = &str> {
    let (thing, key) = path.rsplit_once('.').unwrap_or((path, path));
    let keys = match thing.split_once('.') {
        // A measure's figure may have parts: the rows of a stress, or a count for each group.
        Some(("measures", below)) if below.contains('.') => {
            let (name, rest) = below.split_once('.').unwrap_or_default();
            let measure = &path[.."measures.".len() + name.len()];
            let figure = rest.split('.').next().unwrap_or_default();
            vec![path, &path[..measure.len() + 1 + figure.len()], measure, figure, "measures"]
        }
        Some((section, _name)) => vec![path, thing, key, section],
        // A section such as `contacts` holds no named things.
        None => vec![path, key, thing],
    };
    keys.into_iter()
}

impl ToleranceSpec {
    fn resolve(self) -> Checked<Tolerance> {
        Ok(match self {
            Self::Absolute(absolute) if absolute < 0.0 => return Err(Fault::new("must be 0 or more")),
            Self::Absolute(absolute) => Tolerance { absolute, relative: 0.0 },
            Self::Parts(PartsSpec { absolute, relative }) => Tolerance {
                absolute: not_negative("absolute", absolute)?,
                relative: not_negative("relative", relative)?,
            },
            Self::Named(Ignore::Ignore) => Tolerance { absolute: f64::INFINITY, relative: 0.0 },
        })
    }
}

impl ImagesSpec {
    fn resolve(&self, last_step: u64) -> Checked<ImageSettings> {
        if self.steps.len() > MAX_IMAGES {
            return Err(Fault::at("steps", format!("lists {} steps, but may list {MAX_IMAGES}", self.steps.len())));
        }
        if let Some(index) = self.steps.iter().position(|&step| step > last_step) {
            return Err(Fault::at(index, format!("lies beyond the last step, which is {last_step}"))).within("steps");
        }
        Ok(ImageSettings {
            steps: self.steps.iter().copied().collect(),
            color_tolerance: self.color_tolerance.unwrap_or(DEFAULT_COLOR_TOLERANCE),
            pixel_share: between("pixel_share", self.pixel_share.unwrap_or(DEFAULT_PIXEL_SHARE), 0.0, 1.0)?,
        })
    }
}

impl Tolerances {
    pub fn are_exact(&self) -> bool {
        self.0.is_empty()
    }

    pub fn of(&self, path: &str) -> Tolerance {
        keys_of(path).chain([DEFAULT]).find_map(|key| self.0.get(key)).copied().unwrap_or_default()
    }

    pub fn of_event_times(&self) -> Tolerance {
        self.of(EVENT_TIME)
    }
}

impl Tolerance {
    /// Whether a quantity of this size may move this far.
    pub fn allows(self, size: f64, distance: f64) -> bool {
        distance <= self.absolute + self.relative * size
    }
}
