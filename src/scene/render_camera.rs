//! The cameras of the `render` section.

use std::sync::Arc;

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::fault::{Checked, Fault, Within};
use super::render_aim::{Aim, AimSpec, refuse_in_2d};
use super::render_path::{CameraKeySpec, CameraPath};
use super::roster::Roster;
use super::values::{Dimensions, Vector};
use crate::state::ObjectId;

const MAX_CAMERAS: usize = 16;
const MAX_NAME_LENGTH: usize = 64;

#[derive(Debug, Clone, PartialEq)]
pub struct Camera {
    pub name: String,
    /// Its aim at step 0.
    pub aim: Aim,
    pub path: Option<Arc<CameraPath>>,
    pub orthographic: bool,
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
    /// The camera's name, for `--camera` and for its folders. It has up to 64 letters, digits, `-` and `_`. Default
    /// "main".
    name: Option<String>,
    /// Where the camera is at step 0, in m. 3D only. Default: automatic.
    position: Option<Vector>,
    /// The point in the middle of the frame at step 0, in m. Default: automatic.
    target: Option<Vector>,
    /// Where the camera stands, in degrees about z: 0 is south of the target and 90 east. 3D only. Default: automatic.
    azimuth: Option<f64>,
    /// How far above the horizon the camera stands, from -90 to 90 degrees. 3D only. Default: automatic.
    elevation: Option<f64>,
    /// The vertical field of view, from 1 to 120 degrees. 3D only. Default 30.
    fov: Option<f64>,
    /// Whether to draw without perspective, as 2D always is. Default false.
    #[serde(default)]
    orthographic: bool,
    /// How much the frame spans from bottom to top at the target, in m. Default: automatic.
    height: Option<f64>,
    /// Magnifies the picture, from 0.001 to 10000. Default 1.
    zoom: Option<f64>,
    /// How fast the camera circles the target, in degrees a second. 3D only. Default 0.
    orbit: Option<f64>,
    /// The name of an object that the camera moves with. Default: none.
    follow: Option<String>,
    /// Keys that the camera moves through, in order of time. Default: none.
    path: Option<Vec<CameraKeySpec>>,
    /// A plane that cuts the scene open. 3D only. Default: none.
    cut: Option<CutSpec>,
}

/// A plane that hides everything on one side of it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CutSpec {
    /// A point on the plane, in m.
    point: Vector,
    /// The plane's normal, which points to the side that is hidden.
    normal: Vector,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            name: "main".to_owned(),
            aim: Aim::default(),
            path: None,
            orthographic: false,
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
    /// Its aim at a time of the run, before `orbit` turns it and `follow` moves it.
    pub fn aim_at(&self, time: f64) -> Aim {
        self.path.as_ref().map_or(self.aim, |path| path.aim_at(time))
    }

    /// Whether the scene leaves it open what the camera looks at, and from how near.
    pub fn is_automatic(&self) -> bool {
        let Aim { position, target, height, zoom, .. } = self.aim;
        position.is_none()
            && target.is_none()
            && height.is_none()
            && zoom == 1.0
            && self.follow.is_none()
            && self.path.is_none()
    }

    pub fn is_still(&self) -> bool {
        self.path.is_none() && self.follow.is_none() && self.orbit == 0.0
    }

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
        let dimensions = context.dimensions;
        refuse_in_2d(dimensions, [("orbit", self.orbit.is_some()), ("cut", self.cut.is_some())])?;
        let default = Camera::default();
        let own_aim = self.aim().resolve(dimensions)?;
        let path = self.path.as_ref().map(|keys| CameraPath::resolve(keys, &self.aim(), dimensions));
        let path = path.transpose().within("path")?;
        let follow = self.follow.as_ref().map(|name| roster.find_object(name)).transpose();
        let camera = Camera {
            name: self.name.clone().unwrap_or(default.name),
            aim: path.as_ref().map_or(own_aim, |path| path.aim_at(0.0)),
            path: path.map(Arc::new),
            orthographic: self.orthographic,
            orbit: self.orbit.unwrap_or(default.orbit),
            follow: follow.within("follow")?,
            cut: self.cut.as_ref().map(CutSpec::resolve).transpose().within("cut")?,
        };
        if !Camera::is_valid_name(&camera.name) {
            return Err(Fault::at("name", "names a folder, so it must be 1 to 64 ASCII letters, digits, `-` and `_`"));
        }
        Ok(camera)
    }

    fn aim(&self) -> AimSpec {
        AimSpec {
            position: self.position.clone(),
            target: self.target.clone(),
            azimuth: self.azimuth,
            elevation: self.elevation,
            fov: self.fov,
            height: self.height,
            zoom: self.zoom,
        }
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
