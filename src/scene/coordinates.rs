//! The key `coordinates`: places that are given on the terrain's map.

use glam::{DVec2, DVec3, Vec2Swizzles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::fault::{Checked, Fault};
use crate::geometry::Bounds;
use crate::terrain::{Heightmap, MapPlace};

/// What x and y are measured in. Heights and lengths are in m either way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Coordinates {
    /// The scene's metres, which start at the terrain's south-west sample unless it has an `origin`.
    Scene,
    /// The coordinates of a georeferenced terrain's file, such as eastings and northings.
    Map,
}

/// Converts the positions of one part of a scene from the coordinates that they are written in.
pub struct Frame<'a> {
    pub declared: Option<Coordinates>,
    /// None unless the terrain is georeferenced.
    site: Option<(&'a Heightmap, &'a MapPlace)>,
}

impl<'a> Frame<'a> {
    /// From the value of a key `coordinates`.
    pub fn new(declared: Option<Coordinates>, context: &Context<'a>) -> Checked<Self> {
        let site = context.terrain.zip(context.map);
        if declared == Some(Coordinates::Map) && site.is_none() {
            let message = "is \"map\", but the scene has no georeferenced terrain. Give the terrain a file that says \
                           where it lies, or remove this key";
            return Err(Fault::at("coordinates", message));
        }
        Ok(Self { declared, site })
    }

    /// The map, if the places are given on it.
    pub fn map(&self) -> Option<&'a MapPlace> {
        let (_, map) = self.site?;
        (self.declared == Some(Coordinates::Map)).then_some(map)
    }

    pub fn to_scene(&self, point: DVec3) -> DVec3 {
        let (Some(map), Some((ground, _))) = (self.map(), self.site) else { return point };
        let place = map.to_scene(point.truncate());
        if ground.is_profile() { point.with_x(place.x) } else { place.extend(point.z) }
    }

    /// Refuses places that seem to be on the map but are not said to be, and those that are said to be but miss the
    /// terrain. `given` holds them as they are written.
    pub fn check(&self, given: Bounds) -> Checked<()> {
        let Some((ground, map)) = self.site else { return Ok(()) };
        let center = given.center().truncate();
        let in_scene = Bounds::of_points([given.min, given.max].map(|corner| self.to_scene(corner)));
        match self.declared {
            None if meant_on_map(ground, map, given).is_some() => Err(Fault::new(format!(
                "lies around {}, which seems to be in the map's coordinates. Add \"coordinates\": \"map\" if so, or \
                 else \"coordinates\": \"scene\"",
                shown(center, ground)
            ))),
            Some(Coordinates::Map) if ground.distance_beside(in_scene) > 0.0 => Err(Fault::new(format!(
                "lies around {} on the map, but the terrain runs from {} to {}. {}",
                shown(center, ground),
                shown(map.to_map(ground.origin), ground),
                shown(map.to_map(ground.origin + ground.size), ground),
                advice_for_stray(center, ground, map)
            ))),
            _ => Ok(()),
        }
    }
}

/// Where the middle of a box lies in the scene if its coordinates are the map's, provided that they seem to be.
pub fn meant_on_map(ground: &Heightmap, map: &MapPlace, bounds: Bounds) -> Option<DVec2> {
    let center = bounds.center().truncate();
    let meant = map.to_scene(center);
    // Longitudes and latitudes are so small that they land on the terrain, near its corner.
    let is_suspect = ground.distance_beside(bounds) > 0.0 || (map.units == "degrees" && !ground.is_profile());
    let is_map_far_away = (meant - center).length() > bounds.size().length();
    (is_suspect && is_map_far_away && is_on(ground, meant)).then_some(meant)
}

fn is_on(ground: &Heightmap, place: DVec2) -> bool {
    ground.distance_beside(Bounds::of_points([place.extend(0.0)])) == 0.0
}

fn advice_for_stray(given: DVec2, ground: &Heightmap, map: &MapPlace) -> String {
    let system = map.crs.as_ref().map_or(String::new(), |name| format!(", {name}"));
    if !ground.is_profile() && is_on(ground, map.to_scene(given.yx())) {
        "It would fit with x and y swapped: x is the easting, or the longitude".to_owned()
    } else {
        format!("Give it in the terrain's coordinate system{system}")
    }
}

/// A place as a message shows it. Six decimals are enough for degrees, and hide rounding errors.
fn shown(place: DVec2, ground: &Heightmap) -> String {
    let DVec2 { x, y } = (place * 1e6).round() / 1e6;
    if ground.is_profile() { format!("x = {x}") } else { format!("[{x}, {y}]") }
}
