//! Measuring how a map projection stretches the ground.

use glam::DVec2;
use proj4rs::Proj;
use proj4rs::adaptors::transform_xy;

use super::ellipsoid::Ellipsoid;

/// The projections that keep meridians upright and parallels level, by PROJ's names.
const CYLINDRICAL: [&str; 5] = ["merc", "webmerc", "eqc", "cea", "mill"];

/// Half the distance over which a scale is measured, as a share of the body's radius.
const HALF_STEP: f64 = 1e-5;

/// `proj4rs` uses the system's sines, whose last digit differs between machines. Scales are rounded to a multiple of
/// one over this, which is a million times coarser than that noise.
const SCALE_PARTS: f64 = 1e5;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Projection {
    /// Longitude and latitude, or a grid whose lengths are true.
    #[default]
    None,
    /// A definition in PROJ's syntax.
    Proj(String),
    /// Scree cannot tell what the coordinates are.
    Unknown,
}

/// The ground under a small square of a map.
#[derive(Debug, Clone, Copy)]
pub struct Stretch {
    /// The metres of ground in one metre of the map, along its x and its y.
    pub scale: DVec2,
    /// The cosine of the angle between those two on the ground.
    pub skew: f64,
    /// Whether the scale depends on y alone, and there is no skew anywhere.
    pub is_cylindrical: bool,
}

impl Projection {
    /// The stretch at a point of the map, given in m. None if the projection is unknown, or the point lies outside it.
    pub fn stretch(&self, ground: Ellipsoid, point: DVec2) -> Option<Stretch> {
        let map = match self {
            Self::None => return Some(Stretch { scale: DVec2::ONE, skew: 0.0, is_cylindrical: true }),
            Self::Proj(definition) => Proj::from_proj_string(definition).ok()?,
            Self::Unknown => return None,
        };
        // This definition names no datum, so the angles stay in the map's own datum.
        let angles = Proj::from_proj_string("+proj=longlat +R=1").ok()?;
        let on_ground = |point: DVec2| {
            let point = point / map.to_meter();
            let (longitude, latitude) = transform_xy(&map, &angles, point.x, point.y).ok()?;
            Some(ground.point_at(longitude, latitude))
        };
        // Chords through space need no care at the poles or the date line.
        let step = HALF_STEP * ground.radius;
        let along =
            |axis: DVec2| Some((on_ground(point + step * axis)? - on_ground(point - step * axis)?) / (2.0 * step));
        let x = along(DVec2::X)?;
        let y = along(DVec2::Y)?;
        let scale = (DVec2::new(x.length(), y.length()) * SCALE_PARTS).round() / SCALE_PARTS;
        let skew = x.dot(y) / scale.element_product();
        skew.is_finite().then(|| Stretch { scale, skew, is_cylindrical: CYLINDRICAL.contains(&map.projname()) })
    }
}
