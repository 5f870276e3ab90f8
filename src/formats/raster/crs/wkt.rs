//! Well-known text: WKT1 as GDAL and ESRI write it, and WKT2.

use super::tree::Node;
use crate::formats::raster::metadata::{Metadata, VerticalAxis};
use crate::terrain::{CoordinateSystem, Definition, Ellipsoid, MapUnit, Projection, Unit};
use crate::text::excerpt;

const FLAT: &[&str] = &["PROJCS", "PROJCRS", "PROJECTEDCRS", "LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const GEOGRAPHIC: &[&str] = &["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS", "GEODETICCRS"];
const VERTICAL: &[&str] = &["VERTCS", "VERT_CS", "VERTCRS", "VERTICALCRS"];
pub const UNIT: &[&str] = &["UNIT", "LENGTHUNIT", "ANGLEUNIT"];

pub fn read(text: &str) -> Result<Metadata, String> {
    // ESRI puts a vertical system beside the horizontal one, with nothing around the two.
    let enclosed = format!("SYSTEMS[{text}]");
    let root = Node::parse(&enclosed)
        .ok_or("has a coordinate system whose well-known text is damaged or cut short. Export it again, or mend it")?;
    let horizontal = root.find(&[FLAT, GEOGRAPHIC].concat());
    let vertical = match root.find(VERTICAL) {
        Some(system) => vertical_axis(system, system.child(&["AXIS"])),
        None => horizontal.and_then(|system| vertical_axis(system, Some(axes(system).nth(2)?))),
    };
    let system = horizontal.map(|system| read_system(system, text)).transpose()?;
    Ok(Metadata { system, vertical, ..Metadata::default() })
}

/// What `read` makes of the horizontal system in a text.
pub fn horizontal_system<T>(text: &str, read: impl FnOnce(&Node) -> Option<T>) -> Option<T> {
    read(Node::parse(&format!("SYSTEMS[{text}]"))?.find(&[FLAT, GEOGRAPHIC].concat())?)
}

/// A system's code in EPSG's register.
#[derive(Debug, Clone, Copy)]
pub enum Code {
    Geographic(u16),
    Projected(u16),
}

/// The code that a text gives for its horizontal system, if the register has it.
pub fn registered_code(text: &str) -> Option<Code> {
    horizontal_system(text, |system| {
        let id = system.child(&["ID", "AUTHORITY"]).filter(|id| id.word(0) == Some("EPSG"))?;
        let code: u16 = id.word(1)?.parse().ok()?;
        match epsg_utils::epsg_to_wkt2(code.into()).ok()?.split_once('[')?.0 {
            "PROJCRS" if system.is(FLAT) => Some(Code::Projected(code)),
            "GEOGCRS" if system.is(GEOGRAPHIC) => Some(Code::Geographic(code)),
            _ => None,
        }
    })
}

/// Completes a sentence that starts with a file's name.
pub fn unknown_unit(unit: &str) -> String {
    format!("has coordinates in {unit}, a unit whose size Scree cannot tell. Reproject it with `gdalwarp`")
}

/// Older programs define Web Mercator as if it were a true Mercator projection, so only its name shows what it is.
pub fn names_web_mercator(text: &str) -> bool {
    ["Pseudo-Mercator", "Pseudo_Mercator", "Web_Mercator"].iter().any(|name| text.contains(name))
}

fn read_system(system: &Node, text: &str) -> Result<CoordinateSystem, String> {
    let is_flat = system.is(FLAT);
    let unit = match unit_of(system, axes(system).next()) {
        _ if is_flat && names_web_mercator(text) => Some(Unit::WebMercator.into()),
        Some(unit) => {
            let name = excerpt(unit.word(0).unwrap_or_default());
            let define = if is_flat { MapUnit::length } else { MapUnit::angle };
            Some(unit.number(1).and_then(|size| define(&name, size)).ok_or_else(|| unknown_unit(&name))?)
        }
        None if is_flat => None,
        None => Some(Unit::Degrees.into()),
    };
    let is_projected = system.child(&["PROJECTION", "CONVERSION"]).is_some();
    // GDAL adds PROJ's own definition where WKT1 cannot express the projection.
    let extension = system.child(&["EXTENSION"]).filter(|extension| extension.word(0) == Some("PROJ4"));
    let projection = match extension.and_then(|extension| extension.word(1)) {
        _ if !is_projected || names_web_mercator(text) => Projection::None,
        Some(definition) => Projection::Proj(definition.to_owned()),
        None => proj4wkt::wkt_to_projstring(&system.to_string()).map_or(Projection::Unknown, Projection::Proj),
    };
    Ok(CoordinateSystem {
        name: text.split('"').nth(1).map(str::to_owned),
        unit,
        ellipsoid: ellipsoid_of(system)?,
        projection,
        definition: Definition { wkt: Some(text.to_owned()), geotiff: None },
    })
}

fn ellipsoid_of(system: &Node) -> Result<Ellipsoid, String> {
    let Some(ellipsoid) = system.find(&["SPHEROID", "ELLIPSOID"]) else { return Ok(Ellipsoid::WGS_84) };
    let metres = ellipsoid.child(UNIT).and_then(|unit| unit.number(1)).unwrap_or(1.0);
    let read = || Ellipsoid::new(ellipsoid.number(1)? * metres, ellipsoid.number(2)?);
    read()
        .ok_or_else(|| format!("has the ellipsoid {}, which is none. Export it again", excerpt(&ellipsoid.to_string())))
}

fn vertical_axis(system: &Node, axis: Option<&Node>) -> Option<VerticalAxis> {
    let unit = unit_of(system, axis)?;
    let name = excerpt(unit.word(0)?);
    let is_down = |axis: &Node| axis.word(1).is_some_and(|direction| direction.eq_ignore_ascii_case("down"));
    // ESRI has a parameter in place of the axis.
    let is_reversed = |node: &Node| node.word(0) == Some("Direction") && node.number(1) == Some(-1.0);
    Some(VerticalAxis {
        unit: unit.number(1).and_then(|metres| MapUnit::length(&name, metres)).map_or(name, |unit| unit.name),
        points_down: axis.is_some_and(is_down) || system.children().any(is_reversed),
    })
}

pub fn axes<'a, 'b>(system: &'a Node<'b>) -> impl Iterator<Item = &'a Node<'b>> {
    system.children().filter(|child| child.is(&["AXIS"]))
}

/// An axis has its own unit, or that of its system.
pub fn unit_of<'a, 'b>(system: &'a Node<'b>, axis: Option<&'a Node<'b>>) -> Option<&'a Node<'b>> {
    axis.and_then(|axis| axis.child(UNIT)).or(system.child(UNIT))
}
