//! From a GeoTIFF's keys to its coordinate system.

use super::keys::{GeoKeys, USER_DEFINED};
use super::projection;
use crate::formats::raster::crs;
use crate::formats::raster::metadata::{Metadata, VerticalAxis};
use crate::terrain::{CoordinateSystem, Ellipsoid, MapUnit, Projection, Unit};

pub const MODEL_TYPE: u16 = 1024;
pub const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ELLIPSOID_UNIT: u16 = 2052;
const ELLIPSOID_UNIT_SIZE: u16 = 2053;
const ANGULAR_UNIT: u16 = 2054;
const ANGULAR_UNIT_SIZE: u16 = 2055;
const SEMI_MAJOR_AXIS: u16 = 2057;
const SEMI_MINOR_AXIS: u16 = 2058;
const INVERSE_FLATTENING: u16 = 2059;
pub const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
pub const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

pub const GEOGRAPHIC_MODEL: u16 = 2;

/// ESRI and GDAL put well-known text in a citation, after these words, for what the keys cannot express.
pub const CITED_TEXT: &str = "ESRI PE String = ";

// EPSG's codes of units.
const METRE: u16 = 9001;
const FOOT: u16 = 9002;
const US_SURVEY_FOOT: u16 = 9003;
const KILOMETRE: u16 = 9036;
const DEGREE: u16 = 9102;
const DEGREE_IN_ANY_NOTATION: u16 = 9122;

/// Web Mercator's first code, which has been withdrawn.
const OLD_WEB_MERCATOR: u16 = 3785;
/// The first GeoTIFF standard had codes of its own for heights in metres over ellipsoids and seas.
const OLD_VERTICAL_SYSTEMS: std::ops::RangeInclusive<u16> = 5001..=5106;

/// The horizontal system and the vertical axis. An error completes a sentence that starts with the file's name.
pub fn read(keys: &GeoKeys) -> Result<Metadata, String> {
    let text = keys.citations().find_map(|citation| citation.strip_prefix(CITED_TEXT));
    let cited = text.and_then(|text| crs::read(text).ok()).unwrap_or_default();
    let mut system = horizontal(keys, cited.system)?;
    if let Some(system) = &mut system {
        system.definition.geotiff = Some(keys.0.clone());
        if let (Some(wkt), Some(code)) = (&mut system.definition.wkt, keys.code(VERTICAL_SYSTEM))
            && let Ok(vertical) = epsg_utils::epsg_to_wkt2(code.into())
            && vertical.starts_with("VERTCRS")
            && text.is_none()
        {
            *wkt = format!("COMPOUNDCRS[\"{} + EPSG:{code}\",{wkt},{vertical}]", system.name.as_deref().unwrap_or(""));
        }
    }
    Ok(Metadata { system, vertical: vertical(keys).or(cited.vertical), ..Metadata::default() })
}

pub fn has_vertical(keys: &GeoKeys) -> bool {
    keys.value(VERTICAL_SYSTEM).or(keys.value(VERTICAL_UNIT)).is_some()
}

/// The code of the vertical system, if the unit of heights depends on it and it is not known.
pub fn unknown_vertical(keys: &GeoKeys) -> Option<u16> {
    let code = keys.code(VERTICAL_SYSTEM)?;
    vertical(keys).is_none().then_some(code)
}

fn horizontal(keys: &GeoKeys, cited: Option<CoordinateSystem>) -> Result<Option<CoordinateSystem>, String> {
    let is_geographic = match keys.value(MODEL_TYPE) {
        Some(model) => model == GEOGRAPHIC_MODEL,
        None => keys.value(GEOGRAPHIC_SYSTEM).is_some() && keys.value(PROJECTED_SYSTEM).is_none(),
    };
    let code = keys.code(if is_geographic { GEOGRAPHIC_SYSTEM } else { PROJECTED_SYSTEM });
    let registered = code.and_then(|code| registered(code, is_geographic));
    let mut system = match registered.or(cited) {
        Some(system) => system,
        None => spelt_out(keys, code, is_geographic)?,
    };
    let citation = keys.citations().next().filter(|name| !name.is_empty()).map(str::to_owned);
    system.name = code.map(|code| format!("EPSG:{code}")).or(citation);

    let web_mercator = Some(MapUnit::from(Unit::WebMercator));
    let is_named_so = code == Some(OLD_WEB_MERCATOR) || crs::names_web_mercator(&keys.0.ascii);
    if !is_geographic && (is_named_so || system.unit == web_mercator) {
        system.unit = web_mercator;
        system.projection = Projection::None;
    } else if let Some(unit) = stated_unit(keys, &system, is_geographic)? {
        if system.unit.as_ref() != Some(&unit) {
            // The text of the code describes a map in another unit.
            system.definition.wkt = None;
        }
        system.unit = Some(unit);
    }
    Ok((system.unit.is_some() || code.is_some()).then_some(system))
}

/// The system with this code in EPSG's register. None if that is another kind of system, as may happen when the file's
/// code comes from another register.
fn registered(code: u16, is_geographic: bool) -> Option<CoordinateSystem> {
    let system = crs::look_up(code.into())?.system?;
    let is_projected = system.definition.wkt.as_ref()?.contains("PROJCRS[");
    (is_projected != is_geographic).then_some(system)
}

/// A system that only the keys define.
fn spelt_out(keys: &GeoKeys, code: Option<u16>, is_geographic: bool) -> Result<CoordinateSystem, String> {
    let ellipsoid = ellipsoid(keys)?;
    let projection = if is_geographic {
        Projection::None
    } else {
        let metres = length(keys, LINEAR_UNIT, LINEAR_UNIT_SIZE).and_then(|unit| unit.metres());
        projection::read(keys, ellipsoid.unwrap_or_default(), metres.unwrap_or(1.0))
    };
    let is_defined = if is_geographic { ellipsoid.is_some() } else { projection != Projection::None };
    Ok(CoordinateSystem {
        unit: is_geographic.then(|| Unit::Degrees.into()),
        ellipsoid: ellipsoid.unwrap_or_default(),
        projection: if code.is_some() && !is_defined { Projection::Unknown } else { projection },
        ..CoordinateSystem::default()
    })
}

fn ellipsoid(keys: &GeoKeys) -> Result<Option<Ellipsoid>, String> {
    let Some(major) = keys.number(SEMI_MAJOR_AXIS) else {
        return Ok(keys.code(GEOGRAPHIC_SYSTEM).and_then(|code| registered(code, true)).map(|system| system.ellipsoid));
    };
    let metres = length(keys, ELLIPSOID_UNIT, ELLIPSOID_UNIT_SIZE).and_then(|unit| unit.metres()).unwrap_or(1.0);
    let from_minor = keys.number(SEMI_MINOR_AXIS).map(|minor| major / (major - minor));
    let inverse_flattening = keys.number(INVERSE_FLATTENING).or(from_minor).unwrap_or(0.0);
    match Ellipsoid::new(major * metres, inverse_flattening) {
        Some(ellipsoid) => Ok(Some(ellipsoid)),
        None => Err(format!("has an ellipsoid of radius {major} and flattening 1/{inverse_flattening}, which is none")),
    }
}

/// The unit that has a key of its own, and so takes precedence over the system's unit.
fn stated_unit(keys: &GeoKeys, system: &CoordinateSystem, is_geographic: bool) -> Result<Option<MapUnit>, String> {
    let Some(code) = keys.value(if is_geographic { ANGULAR_UNIT } else { LINEAR_UNIT }) else { return Ok(None) };
    let unit = match code {
        _ if !is_geographic => length(keys, LINEAR_UNIT, LINEAR_UNIT_SIZE),
        DEGREE | DEGREE_IN_ANY_NOTATION => Some(Unit::Degrees.into()),
        USER_DEFINED => keys.number(ANGULAR_UNIT_SIZE).and_then(|size| MapUnit::angle(&format!("{size} rad"), size)),
        _ => None,
    };
    // Rarer units have their size in the text of the systems that use them.
    let is_system_unit = system.definition.wkt.as_ref().is_some_and(|wkt| {
        wkt.rsplit("UNIT[").next().is_some_and(|last_unit| last_unit.contains(&format!("ID[\"EPSG\",{code}]")))
    });
    match unit {
        Some(unit) => Ok(Some(unit)),
        None if is_system_unit => Ok(None),
        None => Err(crs::unknown_unit(&format!("EPSG:{code}"))),
    }
}

fn vertical(keys: &GeoKeys) -> Option<VerticalAxis> {
    let axis = match keys.code(VERTICAL_SYSTEM) {
        Some(code) if OLD_VERTICAL_SYSTEMS.contains(&code) => {
            Some(VerticalAxis { unit: "m".to_owned(), points_down: false })
        }
        Some(code) => crs::look_up(code.into()).and_then(|metadata| metadata.vertical),
        None => None,
    };
    let Some(code) = keys.code(VERTICAL_UNIT) else { return axis };
    let unit = common_length(code).map_or_else(|| format!("EPSG:{code}"), |unit| unit.name);
    Some(VerticalAxis { unit, points_down: axis.is_some_and(|axis| axis.points_down) })
}

/// The unit of length that one key names, with the help of another if it is user-defined.
fn length(keys: &GeoKeys, key: u16, size_key: u16) -> Option<MapUnit> {
    match keys.value(key)? {
        USER_DEFINED => keys.number(size_key).and_then(|size| MapUnit::length(&format!("{size} m"), size)),
        code => common_length(code),
    }
}

fn common_length(code: u16) -> Option<MapUnit> {
    match code {
        METRE => Some(Unit::M.into()),
        FOOT => Some(Unit::Ft.into()),
        US_SURVEY_FOOT => Some(Unit::UsFt.into()),
        KILOMETRE => MapUnit::length("kilometre", 1000.0),
        _ => None,
    }
}
