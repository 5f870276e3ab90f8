//! The cameras of the `render` section.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::fault::{Checked, Fault, Within, between, positive};
use super::roster::Roster;
use super::values::{Dimensions, Vector};
use crate::state::ObjectId;

const MAX_CAMERAS: usize = 16;
const MAX_NAME_LENGTH: usize = 64;

/// The range of the field of view, in degrees.
const MIN_FOV: f64 = 1.0;
const MAX_FOV: f64 = 120.0;

const MIN_ZOOM: f64 = 1e-3;
const MAX_ZOOM: f64 = 1e4;

/// Whatever is left out here is chosen by the automatic framing.
#[derive(Debug, Clone, PartialEq)]
pub struct Camera {
    pub name: String,
    pub position: Option<DVec3>,
    pub target: Option<DVec3>,
    pub azimuth: Option<f64>,
    pub elevation: Option<f64>,
    pub fov: f64,
    pub orthographic: bool,
    pub height: Option<f64>,
    pub zoom: f64,
    pub orbit: f64,
    /// An index into the scene's objects.
    pub follow: Option<ObjectId>,
    pub cut: Option<Cut>,
}

/// Hides everything on the side of a plane that its unit normal points to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cut {
    pub point: DVec3,
    pub normal: DVec3,
}

/// A camera. Whatever is left out is chosen so that the action fills the frame.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CameraSpec {
    /// For `--camera` and the camera's folders: up to 64 letters, digits, `-` and `_`. Default "main".
    name: Option<String>,
    /// Where the camera is at step 0, in m. 3D only. Default chosen.
    position: Option<Vector>,
    /// The point in the middle of the frame at step 0, in m. Default chosen.
    target: Option<Vector>,
    /// Where the camera stands, in degrees about z: 0 is south of the target and 90 east. 3D only. Default chosen.
    azimuth: Option<f64>,
    /// How far above the horizon the camera stands, from -90 to 90 degrees. 3D only. Default chosen.
    elevation: Option<f64>,
    /// The vertical field of view, from 1 to 120 degrees. 3D only. Default 30.
    fov: Option<f64>,
    /// Whether to draw without perspective, as 2D always is. Default false.
    #[serde(default)]
    orthographic: bool,
    /// How much the frame spans from bottom to top at the target, in m. Default chosen.
    height: Option<f64>,
    /// Magnifies the picture, from 0.001 to 10000. Default 1.
    zoom: Option<f64>,
    /// How fast the camera circles the target, in degrees a second. 3D only. Default 0.
    orbit: Option<f64>,
    /// The name of an object that the camera moves with. Default none.
    follow: Option<String>,
    /// A plane that cuts the scene open. 3D only. Default none.
    cut: Option<CutSpec>,
}

/// A plane that hides everything on one side of it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CutSpec {
    /// A point on the plane, in m.
    point: Vector,
    /// Points to the side that is hidden.
    normal: Vector,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            name: "main".to_owned(),
            position: None,
            target: None,
            azimuth: None,
            elevation: None,
            fov: 30.0,
            orthographic: false,
            height: None,
            zoom: 1.0,
            orbit: 0.0,
            follow: None,
            cut: None,
        }
    }
}

impl Cut {
    pub fn hides(self, point: DVec3) -> bool {
        (point - self.point).dot(self.normal) > 0.0
    }
}

impl Camera {
    /// Whether a name is safe as that of a folder.
    pub fn is_valid_name(name: &str) -> bool {
        (1..=MAX_NAME_LENGTH).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    }
}

pub fn resolve_all(specs: &[CameraSpec], context: &Context, roster: &Roster) -> Checked<Vec<Camera>> {
    if !(1..=MAX_CAMERAS).contains(&specs.len()) {
        return Err(Fault::new(format!("has {} cameras, but must have from 1 to {MAX_CAMERAS}", specs.len())));
    }
    let mut cameras: Vec<Camera> = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        let camera = spec.resolve(context, roster).within(index)?;
        // Some file systems ignore case.
        if cameras.iter().any(|other| other.name.eq_ignore_ascii_case(&camera.name)) {
            return Err(Fault::at(index, format!("is the second camera called \"{}\". Give it a `name`", camera.name)));
        }
        cameras.push(camera);
    }
    Ok(cameras)
}

impl CameraSpec {
    pub fn resolve(&self, context: &Context, roster: &Roster) -> Checked<Camera> {
        self.refuse_conflicts(context.dimensions)?;
        let default = Camera::default();
        let point =
            |key, vector: Option<&Vector>| vector.map(|v| v.resolve(context.dimensions)).transpose().within(key);
        let follow = self.follow.as_ref().map(|name| roster.find_object(name)).transpose();
        let camera = Camera {
            name: self.name.clone().unwrap_or(default.name),
            position: point("position", self.position.as_ref())?,
            target: point("target", self.target.as_ref())?,
            azimuth: self.azimuth,
            elevation: self.elevation.map(|elevation| between("elevation", elevation, -90.0, 90.0)).transpose()?,
            fov: between("fov", self.fov.unwrap_or(default.fov), MIN_FOV, MAX_FOV)?,
            orthographic: self.orthographic,
            height: self.height.map(|height| positive("height", height)).transpose()?,
            zoom: between("zoom", self.zoom.unwrap_or(default.zoom), MIN_ZOOM, MAX_ZOOM)?,
            orbit: self.orbit.unwrap_or(default.orbit),
            follow: follow.within("follow")?,
            cut: self.cut.as_ref().map(CutSpec::resolve).transpose().within("cut")?,
        };
        if !Camera::is_valid_name(&camera.name) {
            return Err(Fault::at("name", "names a folder, so it must be 1 to 64 ASCII letters, digits, `-` and `_`"));
        }
        if camera.position.is_some() && camera.position == camera.target {
            return Err(Fault::at("target", "is the same point as `position`. Move one of them"));
        }
        Ok(camera)
    }

    fn refuse_conflicts(&self, dimensions: Dimensions) -> Checked<()> {
        let first_given = |keys: &[(&'static str, bool)]| keys.iter().find(|(_, given)| *given).map(|(key, _)| *key);
        let angles = [("azimuth", self.azimuth.is_some()), ("elevation", self.elevation.is_some())];
        let spatial = [
            ("position", self.position.is_some()),
            ("fov", self.fov.is_some()),
            ("orbit", self.orbit.is_some()),
            ("cut", self.cut.is_some()),
        ];
        if dimensions == Dimensions::Two
            && let Some(key) = first_given(&spatial).or(first_given(&angles))
        {
            return Err(Fault::at(key, "does not exist in a 2D scene. Use `target`, `height`, `zoom` or `follow`"));
        }
        if self.position.is_some()
            && let Some(key) = first_given(&angles)
        {
            return Err(Fault::at(key, "cannot go with `position`, which settles the direction. Remove one"));
        }
        if self.position.is_some() && self.height.is_some() && self.fov.is_some() {
            return Err(Fault::at("fov", "cannot go with both `position` and `height`, which settle it. Remove one"));
        }
        Ok(())
    }
}

impl CutSpec {
    fn resolve(&self) -> Checked<Cut> {
        let normal = self.normal.resolve(Dimensions::Three).within("normal")?;
        Ok(Cut {
            point: self.point.resolve(Dimensions::Three).within("point")?,
            normal: normal.try_normalize().ok_or(Fault::at("normal", "has no length. Point it at the side to hide"))?,
        })
    }
}
