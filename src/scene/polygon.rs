//! The key `polygon`, which limits a region.

use std::sync::Arc;

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::context::Context;
use super::coordinates::Frame;
use super::fault::{Checked, Fault, Within};
use super::values::MAX_REACH;
use crate::formats::geojson;
use crate::geometry::{Area, Bounds, Polygon};

/// The corners of a polygon, or a file of polygons.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "a list of [x, y] points, or {\"file\": \"area.geojson\"}")]
pub enum PolygonSpec {
    Points(Vec<[f64; 2]>),
    /// Every polygon of a file. Their holes stay empty.
    File {
        /// A GeoJSON file of up to 64 MiB, relative to the scene file.
        file: String,
    },
}

/// Polygons in the scene's coordinates.
pub struct Polygons {
    list: Vec<Polygon>,
    /// It has no extent in z.
    pub bounds: Bounds,
}

impl PolygonSpec {
    pub fn resolve(&self, frame: &Frame, context: &Context) -> Checked<Polygons> {
        let mut list = match self {
            Self::Points(points) if points.len() < 3 => {
                return Err(Fault::new(format!("has {} points, but needs at least 3", points.len())));
            }
            Self::Points(points) => vec![vec![points.iter().copied().map(DVec2::from).collect()]],
            Self::File { file } => read(file, frame, context).within("file")?,
        };
        frame.check(bounds_of(&list))?;
        for point in list.iter_mut().flatten().flatten() {
            *point = frame.to_scene(point.extend(0.0)).truncate();
        }
        let bounds = bounds_of(&list);
        if bounds.min.abs().max(bounds.max.abs()).max_element() > MAX_REACH {
            return Err(Fault::new(format!("has a point past the limit of {MAX_REACH} m")));
        }
        Ok(Polygons { list, bounds })
    }
}

impl Polygons {
    /// What they enclose within a box, seen along z.
    pub fn area_within(&self, limits: Bounds) -> Checked<Arc<Area>> {
        let area = Area::new(&self.list, [limits.min.truncate(), limits.max.truncate()]);
        area.map(Arc::new).ok_or_else(|| {
            Fault::new("encloses no area, or none on the terrain and in the domain. Check its points and their order")
        })
    }
}

fn bounds_of(polygons: &[Polygon]) -> Bounds {
    Bounds::of_points(polygons.iter().flatten().flatten().map(|point| point.extend(0.0)))
}

fn read(file: &str, frame: &Frame, context: &Context) -> Checked<Vec<Polygon>> {
    let layer = geojson::read(&context.folder.join(file)).map_err(Fault::new)?;
    if let Some(kind) = layer.ignored.first() {
        let count = layer.ignored.len();
        context
            .warn(format!("{file}: ignoring {count} of its geometries, which are no polygons, such as a {kind} one"));
    }
    if let (Some(system), Some(map)) = (&layer.crs, context.map) {
        if frame.declared.is_none() {
            return Err(Fault::new(format!(
                "{file} is in {system}, and so in a map's coordinates. Add \"coordinates\": \"map\" beside `polygon`"
            )));
        }
        if frame.map().is_some()
            && let Some(own) = map.system_unlike(Some(system))
        {
            context.warn(format!(
                "{file} is in {system}, but is read in the terrain's {own}. If the two differ, save the layer in {own}"
            ));
        }
    }
    Ok(layer.polygons)
}
