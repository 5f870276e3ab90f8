//! A shape as the scene file has it, and the checks of its keys and lengths.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scene::fault::{Checked, Fault, Within, between, positive};
use crate::scene::values::{Dimensions, Vector};

/// The range of a shape's lengths, in m.
pub const MIN_LENGTH: f64 = 1e-6;
pub const MAX_LENGTH: f64 = 1e6;

/// A solid that is centred on the object's position, with its axis along z. Which keys it takes depends on its `type`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShapeSpec {
    /// The kind of shape.
    #[serde(rename = "type")]
    pub(super) kind: ShapeKind,
    /// The radius of a sphere, a circle, a capsule or a cylinder, or the inner radius of a tube, in m.
    pub(super) radius: Option<f64>,
    /// For a cylinder or a tube: the radius at the bottom, in m, in place of `radius`. It may be 0.
    pub(super) radius_bottom: Option<f64>,
    /// For a cylinder or a tube: the radius at the top, in m, in place of `radius`. It may be 0.
    pub(super) radius_top: Option<f64>,
    /// The full height of a cylinder or a tube, or the distance between a capsule's two cap centres, in m. In 2D, the
    /// height of a cylinder or a tube defaults to its diameter.
    pub(super) height: Option<f64>,
    /// For a tube: how far the wall reaches out from the inner radius, in m.
    pub(super) wall: Option<f64>,
    /// For a box or a rect: the full lengths of the sides, in m.
    pub(super) size: Option<Vector>,
    /// For a rect, or a hull in 2D: the extent along z, in m. Default: the shorter side.
    pub(super) thickness: Option<f64>,
    /// For a hull: the points to wrap, in m from the object's position.
    pub(super) points: Option<Vec<Vector>>,
    /// For a mesh, or for a hull in place of `points`: an OBJ, STL, PLY, glTF or GLB file, relative to the scene file.
    pub(super) file: Option<String>,
    /// For a mesh or a hull: the name of the one node of a glTF or GLB `file` to take, with its children. Default: all
    /// nodes.
    pub(super) node: Option<String>,
    /// For a mesh or a hull: the metres in one unit of the model, such as 0.001 for millimetres. It applies after `up`.
    /// Default 1.
    pub(super) scale: Option<Scale>,
    /// For a mesh or a hull: the model's axis that points up. Default: "y" for glTF and GLB, and otherwise the scene's.
    pub(super) up: Option<Up>,
    /// For a mesh or a hull: whether the middle of the model's bounds, not its origin, goes to the position. Default
    /// false.
    pub(super) centered: Option<bool>,
    /// For a mesh: true makes it a two-sided sheet with no inside, and false insists on a solid. Default: a solid if it
    /// is closed, and otherwise a sheet, with a warning.
    pub(super) sheet: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ShapeKind {
    /// Takes `radius`.
    Sphere,
    /// Takes `size`.
    Box,
    /// Takes `radius` and `height`.
    Capsule,
    /// Takes `height`, and `radius` or `radius_bottom` and `radius_top`. It is a cone if one of those two is 0.
    Cylinder,
    /// A hollow cylinder, open at both ends. Takes a cylinder's keys for its bore, and `wall`.
    Tube,
    /// The convex hull of `points`, or of the vertices in `file`.
    Hull,
    /// The triangles in `file`: a solid if they enclose a volume, else a two-sided sheet.
    Mesh,
    /// The sphere of a 2D scene.
    Circle,
    /// The box of a 2D scene. Takes `size` and `thickness`.
    Rect,
}

impl ShapeKind {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Sphere | Self::Circle => &["radius"],
            Self::Box | Self::Rect => &["size", "thickness"],
            Self::Capsule => &["radius", "height"],
            Self::Cylinder => &["radius", "radius_bottom", "radius_top", "height"],
            Self::Tube => &["radius", "radius_bottom", "radius_top", "height", "wall"],
            Self::Hull => &["points", "file", "node", "scale", "up", "centered", "thickness"],
            Self::Mesh => &["file", "node", "scale", "up", "centered", "sheet"],
        }
    }
}

/// One factor, or one each for x, y and z.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number, or three for x, y and z")]
pub enum Scale {
    Even(f64),
    PerAxis([f64; 3]),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Up {
    /// As most game engines export.
    Y,
    /// As most CAD programs export.
    Z,
}

impl ShapeSpec {
    pub(super) fn check_keys(&self, dimensions: Dimensions) -> Checked<()> {
        let given = [
            ("radius", self.radius.is_some()),
            ("radius_bottom", self.radius_bottom.is_some()),
            ("radius_top", self.radius_top.is_some()),
            ("height", self.height.is_some()),
            ("wall", self.wall.is_some()),
            ("size", self.size.is_some()),
            ("thickness", self.thickness.is_some()),
            ("points", self.points.is_some()),
            ("file", self.file.is_some()),
            ("node", self.node.is_some()),
            ("scale", self.scale.is_some()),
            ("up", self.up.is_some()),
            ("centered", self.centered.is_some()),
            ("sheet", self.sheet.is_some()),
        ];
        let spatial = dimensions == Dimensions::Three;
        let twin = match self.kind {
            ShapeKind::Circle => Some("sphere"),
            ShapeKind::Rect => Some("box"),
            _ => None,
        };
        if spatial && let Some(twin) = twin {
            let message = format!("\"{}\" is a 2D shape. Write \"{twin}\", or set `dimensions` to 2", self.kind.name());
            return Err(Fault::at("type", message));
        }
        let allowed = || self.kind.keys().iter().copied().filter(|&key| !(spatial && key == "thickness"));
        match given.into_iter().find(|&(key, is_given)| is_given && !allowed().any(|known| known == key)) {
            Some((key, _)) => {
                let name = self.kind.name();
                let keys = allowed().collect::<Vec<_>>().join("`, `");
                Err(Fault::at(key, format!("is not a key of a {name}, which takes `{keys}`. Remove it")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn needed<T>(&self, key: &str, value: Option<T>) -> Checked<T> {
        value.ok_or_else(|| Fault::new(format!("a {} needs `{key}`", self.kind.name())))
    }

    pub(super) fn length(&self, key: &str, value: Option<f64>) -> Checked<f64> {
        let length = positive(key, self.needed(key, value)?)?;
        between(key, length, MIN_LENGTH, MAX_LENGTH)
    }

    pub(super) fn length_or_zero(&self, key: &str, value: Option<f64>) -> Checked<f64> {
        let length = between(key, self.needed(key, value)?, 0.0, MAX_LENGTH)?;
        if length == 0.0 { Ok(0.0) } else { self.length(key, value) }
    }

    /// The extent along z of a 2D outline of this size.
    pub(super) fn thickness(&self, size: DVec3) -> Checked<f64> {
        let shorter_side = size.x.min(size.y).clamp(MIN_LENGTH, MAX_LENGTH);
        self.length("thickness", self.thickness.or(Some(shorter_side)))
    }

    pub(super) fn box_size(&self, dimensions: Dimensions) -> Checked<DVec3> {
        let written = self.needed("size", self.size.as_ref())?;
        // A box keeps its three sides in a 2D scene, if it is written so.
        let whole = self.kind == ShapeKind::Box && written.0.len() == 3 && self.thickness.is_none();
        let dimensions = if whole { Dimensions::Three } else { dimensions };
        let mut size = written.resolve(dimensions).within("size")?;
        for axis in 0..dimensions.count() {
            self.length(&axis.to_string(), Some(size[axis])).within("size")?;
        }
        if dimensions == Dimensions::Two {
            size.z = self.thickness(size)?;
        }
        Ok(size)
    }

    /// The bottom radius, the top radius and the height.
    pub(super) fn frustum(&self, dimensions: Dimensions) -> Checked<(f64, f64, f64)> {
        let tapered = self.radius_bottom.is_some() || self.radius_top.is_some();
        let (bottom, top) = match (tapered, self.radius) {
            (true, Some(_)) => {
                return Err(Fault::at(
                    "radius",
                    "stands beside `radius_bottom` or `radius_top`. Give it, or those two",
                ));
            }
            (true, None) => (
                self.length_or_zero("radius_bottom", self.radius_bottom)?,
                self.length_or_zero("radius_top", self.radius_top)?,
            ),
            (false, _) => self.length("radius", self.radius).map(|radius| (radius, radius))?,
        };
        if bottom.max(top) == 0.0 {
            return Err(Fault::at("radius_top", "is 0, and so is `radius_bottom`. One of them must be above 0"));
        }
        let diameter = (dimensions == Dimensions::Two).then_some((bottom + top).min(MAX_LENGTH));
        Ok((bottom, top, self.length("height", self.height.or(diameter))?))
    }
}
