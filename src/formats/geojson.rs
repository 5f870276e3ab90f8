//! The polygons of a GeoJSON file.

use std::path::Path;

use glam::DVec2;
use serde_json::Value;

use super::archive::refuse_archive;
use crate::geometry::Polygon;
use crate::text::{self, MIB, excerpt};

const MAX_FILE_BYTES: u64 = 64 * MIB;

const HOW_TO_SAVE: &str = "Save the layer as GeoJSON, or convert it with `ogr2ogr -f GeoJSON`";

#[derive(Debug, Default, PartialEq)]
pub struct Layer {
    /// There is at least one.
    pub polygons: Vec<Polygon>,
    /// What the file calls its coordinate system: "EPSG:2056" for a name that ends in that code.
    pub crs: Option<String>,
    /// The type of each geometry that encloses nothing.
    pub ignored: Vec<String>,
}

/// An error names the file.
pub fn read(path: &Path) -> Result<Layer, String> {
    let bytes = text::read_bytes(path, MAX_FILE_BYTES)?;
    let layer = refuse_archive(&bytes).map_err(str::to_owned).and_then(|()| parse(&text::from_bytes(&bytes)));
    layer.map_err(|why| format!("{} {why}", path.display()))
}

/// An error completes a sentence that starts with the file's name.
fn parse(text: &str) -> Result<Layer, String> {
    let mut layer = Layer::default();
    // A newline-delimited file is a series of features.
    for document in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
        let document = document.map_err(|error| format!("is not GeoJSON: {error}. {HOW_TO_SAVE}"))?;
        layer.crs = layer.crs.or(document["crs"]["properties"]["name"].as_str().map(short_name));
        layer.add(&document, "")?;
    }
    match (&layer.polygons[..], layer.ignored.first()) {
        ([], Some(kind)) => {
            Err(format!("holds no polygon, only a geometry of type {kind}. Draw the area as a polygon"))
        }
        ([], None) => Err("holds no polygon. Draw one, and save the layer's edits".to_owned()),
        _ => Ok(layer),
    }
}

/// "urn:ogc:def:crs:EPSG::2056" gives "EPSG:2056".
fn short_name(name: &str) -> String {
    match name.rsplit([':', '/']).next() {
        Some("CRS84") => "EPSG:4326".to_owned(),
        Some(code) if name.contains("EPSG") => format!("EPSG:{}", excerpt(code)),
        _ => excerpt(name),
    }
}

impl Layer {
    /// `place` leads from the top of the file to the value, as a JSON pointer does.
    fn add(&mut self, value: &Value, place: &str) -> Result<(), String> {
        let items = |key: &str| list(&value[key], &format!("{place}/{key}"));
        match value["type"].as_str() {
            Some(kind @ ("FeatureCollection" | "GeometryCollection")) => {
                for (item, place) in items(if kind == "FeatureCollection" { "features" } else { "geometries" })? {
                    self.add(item, &place)?;
                }
            }
            Some("Feature") => self.add(&value["geometry"], &format!("{place}/geometry"))?,
            Some("Polygon") => self.add_polygon(&value["coordinates"], &format!("{place}/coordinates"))?,
            Some("MultiPolygon") => {
                for (rings, place) in items("coordinates")? {
                    self.add_polygon(rings, &place)?;
                }
            }
            Some(kind @ ("Point" | "MultiPoint" | "LineString" | "MultiLineString")) => {
                self.ignored.push(kind.to_owned());
            }
            None if value.is_null() => self.ignored.push("null".to_owned()),
            _ => return Err(format!("has no GeoJSON feature or geometry at {place}/. {HOW_TO_SAVE}")),
        }
        Ok(())
    }

    fn add_polygon(&mut self, rings: &Value, place: &str) -> Result<(), String> {
        let polygon: Polygon =
            list(rings, place)?.iter().map(|(points, place)| ring(points, place)).collect::<Result<_, _>>()?;
        if polygon.is_empty() {
            self.ignored.push("null".to_owned());
        } else {
            self.polygons.push(polygon);
        }
        Ok(())
    }
}

/// The items of a list, each with its place.
fn list<'a>(value: &'a Value, place: &str) -> Result<Vec<(&'a Value, String)>, String> {
    let items = value.as_array().ok_or_else(|| format!("has no list at {place}. {HOW_TO_SAVE}"))?;
    Ok(items.iter().enumerate().map(|(index, item)| (item, format!("{place}/{index}"))).collect())
}

/// A third number of a point is its height, which says nothing of the area.
fn ring(value: &Value, place: &str) -> Result<Vec<DVec2>, String> {
    let points = value.as_array().filter(|points| points.len() >= 3);
    let points = points.ok_or_else(|| format!("has no ring of three or more points at {place}. Mend that polygon"))?;
    let point = |(index, point): (usize, &Value)| match (point[0].as_f64(), point[1].as_f64()) {
        (Some(x), Some(y)) => Ok(DVec2::new(x, y)),
        _ => Err(format!("has {} at {place}/{index}, but a point is two numbers", excerpt(&point.to_string()))),
    };
    points.iter().enumerate().map(point).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::damage::{assert_refused, feed};

    const FROM_QGIS: &str = r#"{"type": "FeatureCollection", "name": "release",
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2056"}},
        "features": [
        {"type": "Feature", "properties": {"id": 1}, "geometry": {"type": "MultiPolygon", "coordinates":
            [[[[0, 0, 7], [9, 0, 7], [0, 9, 7], [0, 0, 7]], [[1, 1], [2, 1], [1, 2], [1, 1]]],
             [[[20, 0], [21, 0], [20, 1], [20, 0]]]]}},
        {"type": "Feature", "properties": {"id": 2}, "geometry": null},
        {"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [1, 2]}}]}"#;

    #[test]
    fn a_layer_gives_its_polygons_with_their_holes_and_says_what_it_leaves_out() {
        let layer = parse(FROM_QGIS).unwrap();
        assert_eq!(layer.polygons.iter().map(Vec::len).collect::<Vec<_>>(), [2, 1]);
        assert_eq!(layer.polygons[0][0][1], DVec2::new(9.0, 0.0));
        assert_eq!((layer.crs.unwrap(), layer.ignored.join(" ")), ("EPSG:2056".to_owned(), "null Point".to_owned()));
    }

    #[test]
    fn mistakes_name_their_place() {
        assert_refused(parse(&FROM_QGIS.replace("[21, 0]", "[21]")), &["/features/0/geometry/coordinates/1/0/1"]);
        assert_refused(parse(r#"{"type": "LineString", "coordinates": []}"#), &["no polygon", "LineString"]);
        assert_refused(parse("x,y\n1,2"), &["not GeoJSON", "line 1"]);
        feed(FROM_QGIS.as_bytes(), 500, |bytes| {
            let layer = parse(&String::from_utf8_lossy(&bytes));
            assert!(layer.iter().flat_map(|layer| &layer.polygons).flatten().all(|ring| ring.len() >= 3));
        });
    }
}
