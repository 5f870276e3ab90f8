//! The sun, the sky and the background of the `render` section.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fault::{Checked, between, positive};
use super::values::Color;

const TRANSPARENT: &str = "transparent";
const MAX_STRENGTH: f64 = 10.0;

/// A colour, written `#rrggbb` or `#rgb`, or "transparent".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub enum Background {
    Plain(Color),
    Transparent,
}

/// The light that casts shadows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sun {
    /// Where the sun stands, in degrees about z: 0 is south and 90 east. Default 72 degrees to the left of the camera
    /// at step 0.
    pub azimuth: Option<f64>,
    /// How far above the horizon the sun stands, from 0 to 90 degrees. Default 44.
    pub elevation: Option<f64>,
    /// The colour of its light. Default: a warm white.
    pub color: Option<Color>,
    /// Multiplies its light, from 0 to 10. Default 1.
    pub strength: Option<f64>,
}

/// The sky. It lights what the sun does not reach, and is drawn behind everything unless there is a `background`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sky {
    /// The sky's colour overhead. Default "#5b8fd6".
    pub color: Option<Color>,
    /// The sky's colour at the horizon and below. Default "#dfe8f2".
    pub horizon: Option<Color>,
    /// Multiplies the light that it sheds, from 0 to 10. Default 1.
    pub strength: Option<f64>,
    /// The distance in m at which things have faded half way into the sky. Default: clear air.
    pub haze: Option<f64>,
}

impl Sun {
    pub(super) fn checked(self) -> Checked<Self> {
        if let Some(elevation) = self.elevation {
            between("elevation", elevation, 0.0, 90.0)?;
        }
        check_strength(self.strength)?;
        Ok(self)
    }
}

impl Sky {
    pub(super) fn checked(self) -> Checked<Self> {
        if let Some(haze) = self.haze {
            positive("haze", haze)?;
        }
        check_strength(self.strength)?;
        Ok(self)
    }
}

fn check_strength(strength: Option<f64>) -> Checked<()> {
    strength.map_or(Ok(()), |strength| between("strength", strength, 0.0, MAX_STRENGTH).map(drop))
}

impl TryFrom<String> for Background {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text == TRANSPARENT {
            return Ok(Self::Transparent);
        }
        Color::try_from(text).map(Self::Plain).map_err(|why| format!("{why}, or as \"{TRANSPARENT}\""))
    }
}

impl From<Background> for String {
    fn from(background: Background) -> Self {
        match background {
            Background::Plain(color) => color.into(),
            Background::Transparent => TRANSPARENT.to_owned(),
        }
    }
}
