//! The axes of a dynamic object that are locked or driven.

use glam::{BVec3, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::scene::fault::{Checked, Fault};
use crate::scene::values::Dimensions;

/// The speeds that a dynamic body is held to, along and about the world's axes. None is free, and 0 is locked.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Axes {
    pub velocity: [Option<f64>; 3],
    pub spin: [Option<f64>; 3],
}

impl Axes {
    /// The axes along which it is free.
    pub fn moves(&self) -> BVec3 {
        self.velocity.map(|speed| speed.is_none()).into()
    }

    /// The axes about which it is free.
    pub fn turns(&self) -> BVec3 {
        self.spin.map(|speed| speed.is_none()).into()
    }

    pub fn is_driven(&self) -> bool {
        self.velocity.iter().chain(&self.spin).flatten().any(|&speed| speed != 0.0)
    }

    /// A velocity with its locked and driven components replaced.
    pub fn held_velocity(&self, velocity: DVec3) -> DVec3 {
        held(velocity, self.velocity)
    }

    /// A spin with its locked and driven components replaced.
    pub fn held_spin(&self, spin: DVec3) -> DVec3 {
        held(spin, self.spin)
    }
}

fn held(given: DVec3, speeds: [Option<f64>; 3]) -> DVec3 {
    [0, 1, 2].map(|axis| speeds[axis].unwrap_or(given[axis])).into()
}

/// The world's axes, for a dynamic object's centre of mass. Each is free unless said otherwise.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct AxesSpec {
    /// Motion along x; a number drives it, in m/s.
    x: Option<AxisMotionSpec>,
    /// Motion along y; a number drives it, in m/s.
    y: Option<AxisMotionSpec>,
    /// Motion along z; a number drives it, in m/s. Not in 2D.
    z: Option<AxisMotionSpec>,
    /// Turning about x; a number drives it, in rad/s. Not in 2D.
    spin_x: Option<AxisMotionSpec>,
    /// Turning about y; a number drives it, in rad/s. Not in 2D.
    spin_y: Option<AxisMotionSpec>,
    /// Turning about z, as in 2D; a number drives it, in rad/s.
    spin_z: Option<AxisMotionSpec>,
}

/// "free", "locked", or the speed that it is driven at.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "\"free\", \"locked\", or the speed to drive it at")]
enum AxisMotionSpec {
    Named(Freedom),
    Driven(f64),
}

/// Whether forces move an object along or about an axis.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Freedom {
    /// Forces move it.
    Free,
    /// Nothing moves it.
    Locked,
}

impl AxesSpec {
    pub(super) fn resolve(&self, dimensions: Dimensions) -> Checked<Axes> {
        let held = |spec: Option<AxisMotionSpec>| match spec? {
            AxisMotionSpec::Named(Freedom::Free) => None,
            AxisMotionSpec::Named(Freedom::Locked) => Some(0.0),
            AxisMotionSpec::Driven(speed) => Some(speed),
        };
        let mut axes = Axes {
            velocity: [self.x, self.y, self.z].map(held),
            spin: [self.spin_x, self.spin_y, self.spin_z].map(held),
        };
        if dimensions == Dimensions::Two {
            let out_of_plane = [("z", self.z), ("spin_x", self.spin_x), ("spin_y", self.spin_y)];
            if let Some((key, _)) = out_of_plane.iter().find(|(_, spec)| spec.is_some()) {
                return Err(Fault::at(key, "does not exist in a 2D scene, which has `x`, `y` and `spin_z`"));
            }
            let [_, _, along_z] = &mut axes.velocity;
            let [about_x, about_y, _] = &mut axes.spin;
            for out_of_plane in [along_z, about_x, about_y] {
                *out_of_plane = Some(0.0);
            }
        }
        Ok(axes)
    }
}
