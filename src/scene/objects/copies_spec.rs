//! The key `copies` as the scene file has it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scene::coordinates::Coordinates;

/// Makes a copy of the object, with its children, for each row of a table. The copies are called NAME-1, NAME-2 and so
/// on, and have NAME as a tag. The object's `position` is added to each row's.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CopiesSpec {
    /// A CSV table, relative to the scene file, with the columns x, y and z. It may also have rx, ry and rz in degrees,
    /// or qx, qy, qz and qw; vx, vy and vz; and wx, wy and wz. These replace the object's own values.
    pub(super) file: String,
    /// Lets the copies pass through each other, and start overlapping. Default false.
    #[serde(default)]
    pub(super) independent: bool,
    /// The coordinates that the table's x and y are in. Default "scene".
    pub(super) coordinates: Option<Coordinates>,
}
