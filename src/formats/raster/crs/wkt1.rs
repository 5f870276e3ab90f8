//! Writing a horizontal system as WKT1, which is the only version of well-known text that GDAL reads in a .prj.

use std::f64::consts::PI;

use super::tree::Node;
use super::wkt::{UNIT, axes, horizontal_system, unit_of};

const DEGREE: f64 = PI / 180.0;

/// Units whose sizes differ by less than this share are the same, rounded in two ways.
const UNIT_ROUNDING: f64 = 1e-12;

/// The older names of the projections of most national grids, which every GIS knows. Others keep EPSG's names, which
/// PROJ takes in either version.
const OLDER_METHODS: [(&str, &str); 6] = [
    ("Transverse Mercator", "Transverse_Mercator"),
    ("Lambert Conic Conformal (1SP)", "Lambert_Conformal_Conic_1SP"),
    ("Lambert Conic Conformal (2SP)", "Lambert_Conformal_Conic_2SP"),
    ("Hotine Oblique Mercator (variant A)", "Hotine_Oblique_Mercator"),
    ("Hotine Oblique Mercator (variant B)", "Hotine_Oblique_Mercator_Azimuth_Center"),
    ("Laborde Oblique Mercator", "Laborde_Oblique_Mercator"),
];

/// The older names of those projections' parameters.
const OLDER_PARAMETERS: [(&str, &str); 18] = [
    ("Latitude of natural origin", "latitude_of_origin"),
    ("Longitude of natural origin", "central_meridian"),
    ("Scale factor at natural origin", "scale_factor"),
    ("False easting", "false_easting"),
    ("False northing", "false_northing"),
    ("Latitude of false origin", "latitude_of_origin"),
    ("Longitude of false origin", "central_meridian"),
    ("Latitude of 1st standard parallel", "standard_parallel_1"),
    ("Latitude of 2nd standard parallel", "standard_parallel_2"),
    ("Easting at false origin", "false_easting"),
    ("Northing at false origin", "false_northing"),
    ("Latitude of projection centre", "latitude_of_center"),
    ("Longitude of projection centre", "longitude_of_center"),
    ("Azimuth at projection centre", "azimuth"),
    ("Angle from Rectified to Skew Grid", "rectified_grid_angle"),
    ("Scale factor at projection centre", "scale_factor"),
    ("Easting at projection centre", "false_easting"),
    ("Northing at projection centre", "false_northing"),
];

/// Converts well-known text of any version. None if the text has no horizontal system, or lacks a part of it.
pub fn to_wkt1(text: &str) -> Option<String> {
    horizontal_system(text, |system| match system.child(&["BASEGEOGCRS", "BASEGEODCRS"]) {
        _ if system.is(&["PROJCS", "GEOGCS", "LOCAL_CS"]) => Some(system.to_string()),
        Some(base) => projected(system, base),
        None if system.is(&["ENGCRS", "ENGINEERINGCRS"]) => {
            Some(format!(r#"LOCAL_CS["{}",{}]"#, system.word(0)?, unit(system)?.0))
        }
        None => geographic(system, unit(system)?),
    })
}

fn projected(system: &Node, base: &Node) -> Option<String> {
    let (unit, metres) = unit(system)?;
    let conversion = system.child(&["CONVERSION"])?;
    let method = conversion.child(&["METHOD", "PROJECTION"])?.word(0)?;
    let older_method = older_name(&OLDER_METHODS, method);
    let mut parts = vec![
        geographic(base, (format!(r#"UNIT["degree",{DEGREE}]"#), DEGREE))?,
        format!(r#"PROJECTION["{}"]"#, older_method.unwrap_or(method)),
    ];
    for parameter in conversion.children().filter(|child| child.is(&["PARAMETER"])) {
        let name = parameter.word(0)?;
        let name = older_method.and(older_name(&OLDER_PARAMETERS, name)).unwrap_or(name);
        parts.push(format!(r#"PARAMETER["{name}",{}]"#, value_of(parameter, metres, DEGREE)?));
    }
    parts.push(unit);
    // Without axes, x is east and y is north. A few grids count westward or southward, and so do a pole's on both axes.
    let directions: Vec<String> = axes(system).take(2).filter_map(|axis| Some(axis.word(1)?.to_uppercase())).collect();
    if let [first, second] = &directions[..]
        && first != second
        && directions.iter().any(|direction| direction == "WEST" || direction == "SOUTH")
    {
        parts.push(format!(r#"AXIS["X",{first}],AXIS["Y",{second}]"#));
    }
    Some(format!(r#"PROJCS["{}",{}{}]"#, system.word(0)?, parts.join(","), authority(system)))
}

fn geographic(system: &Node, (unit, radians): (String, f64)) -> Option<String> {
    let datum = system.child(&["DATUM", "GEODETICDATUM", "TRF", "ENSEMBLE"])?;
    let ellipsoid = datum.child(&["ELLIPSOID", "SPHEROID"])?;
    let radius = value_of(ellipsoid, 1.0, radians)?;
    let spheroid = format!(r#"SPHEROID["{}",{radius},{}]"#, ellipsoid.word(0)?, ellipsoid.word(2)?);
    let datum = format!(r#"DATUM["{}",{spheroid}{}]"#, datum.word(0)?.trim_end_matches(" ensemble"), authority(datum));
    let meridian = match system.child(&["PRIMEM", "PRIMEMERIDIAN"]) {
        Some(meridian) => format!(r#"PRIMEM["{}",{}]"#, meridian.word(0)?, value_of(meridian, 1.0, radians)?),
        None => r#"PRIMEM["Greenwich",0]"#.to_owned(),
    };
    Some(format!(r#"GEOGCS["{}",{datum},{meridian},{unit}{}]"#, system.word(0)?, authority(system)))
}

/// The unit of a system's coordinates as text, and its size.
fn unit(system: &Node) -> Option<(String, f64)> {
    let unit = unit_of(system, axes(system).next())?;
    Some((format!(r#"UNIT["{}",{}]"#, unit.word(0)?, unit.word(1)?), unit.number(1)?))
}

/// A node's value in the system's own units, since WKT1 gives no unit beside a value. `metres` and `radians` are the
/// sizes of those units.
fn value_of(node: &Node, metres: f64, radians: f64) -> Option<f64> {
    let scale = match node.child(UNIT) {
        Some(unit) if unit.is(&["ANGLEUNIT"]) => unit.number(1)? / radians,
        Some(unit) if unit.is(&["LENGTHUNIT"]) => unit.number(1)? / metres,
        _ => 1.0,
    };
    Some(node.number(1)? * if (scale - 1.0).abs() < UNIT_ROUNDING { 1.0 } else { scale })
}

/// A node's AUTHORITY with a comma before it, to end a list of attributes. It is empty if the node has no id.
fn authority(node: &Node) -> String {
    let id = node.child(&["ID"]).and_then(|id| id.word(0).zip(id.word(1)));
    id.map_or(String::new(), |(register, code)| format!(r#",AUTHORITY["{register}","{code}"]"#))
}

fn older_name(names: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    names.iter().find_map(|&(newer, older)| (newer == name).then_some(older))
}
