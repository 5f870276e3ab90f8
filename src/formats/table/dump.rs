//! LAMMPS's text dumps: frames of `ITEM:` sections, each of which ends with a table of atoms.

use glam::{DAffine3, DVec3};

use super::header::Header;
use super::names::Subject;
use super::row::Row;
use crate::text::excerpt;

pub const ATOMS: &str = "ITEM: ATOMS";
const BOX: &str = "ITEM: BOX BOUNDS";

/// What may follow x, y and z in the names of coordinates, the preferred first, and whether it means that they are
/// shares of the box. A `u` means that they are not wrapped at periodic sides.
const COORDINATES: [(&str, bool); 4] = [("", false), ("u", false), ("s", true), ("su", true)];

/// The last frame of a dump.
pub struct Frame<'a> {
    /// All the text above its table.
    above: &'a str,
    /// Its columns, with the coordinates called x, y and z.
    names: Vec<String>,
    is_scaled: bool,
    body: &'a str,
    line: usize,
}

impl<'a> Frame<'a> {
    /// None unless the text is a dump with coordinates.
    pub fn last_in(text: &'a str) -> Option<Self> {
        let (above, rest) = text.rsplit_once(ATOMS)?;
        let (names, below) = rest.split_once('\n').unwrap_or((rest, ""));
        let names: Vec<&str> = names.split_whitespace().collect();
        let has = |name: &str| names.iter().any(|found| found.eq_ignore_ascii_case(name));
        let (suffix, is_scaled) = COORDINATES.into_iter().find(|(suffix, _)| has(&format!("x{suffix}")))?;
        let rename = |name: &&str| match name.to_lowercase().strip_suffix(suffix) {
            Some(axis @ ("x" | "y" | "z")) => axis.to_owned(),
            _ if *name == "type" && !has("group") => "group".to_owned(),
            _ => (*name).to_owned(),
        };
        has(&format!("y{suffix}")).then(|| Self {
            above,
            names: names.iter().map(rename).collect(),
            is_scaled,
            // A run that was stopped may have begun another frame.
            body: below.split("ITEM:").next().unwrap_or_default(),
            line: above.matches('\n').count() + 1,
        })
    }

    /// An error starts with the line.
    pub fn header(&self) -> Result<Header<'a>, String> {
        Header::read(&self.names, b' ', self.line, self.body, Subject::Particle)
    }

    /// Turns shares of the box into positions. An error starts with the line.
    pub fn unscale(&self, rows: &mut [Row], has_z: bool) -> Result<(), String> {
        if !self.is_scaled {
            return Ok(());
        }
        let world_from_box = self.world_from_box().ok_or_else(|| {
            let line = self.line;
            format!("line {line}: the coordinates are shares of the box, but no \"{BOX}\" above them gives its size")
        })?;
        for row in rows {
            let position = world_from_box.transform_point3(row.position);
            if !position.is_finite() {
                return Err(format!("line {}: the position is not a finite number", row.line));
            }
            row.position = if has_z { position } else { position.with_z(0.0) };
        }
        Ok(())
    }

    /// Each warning starts with the line.
    pub fn warnings(&self, rows: usize) -> Vec<String> {
        let line = self.line;
        let mut warnings = Vec::new();
        let frames = self.above.matches(ATOMS).count() + 1;
        if frames > 1 {
            let step = self.value_of("ITEM: TIMESTEP").map_or(String::new(), |step| format!(", of timestep {step}"));
            warnings.push(format!("line {line}: the dump has {frames} frames, and only the last is read{step}"));
        }
        if let Some(stated) = self.value_of("ITEM: NUMBER OF ATOMS")
            && stated.parse().is_ok_and(|stated: usize| stated != rows)
        {
            warnings
                .push(format!("line {line}: the frame should have {stated} atoms, but has {rows}. Is it cut short?"));
        }
        if let Some(style) = self.value_of("ITEM: UNITS")
            && !["si", "lj"].contains(&style.as_str())
        {
            warnings.push(format!("line {line}: the dump's units are \"{style}\", but its numbers are read as SI"));
        }
        warnings
    }

    /// The line below the last section of this name.
    fn value_of(&self, item: &str) -> Option<String> {
        let (_, section) = self.above.rsplit_once(item)?;
        section.lines().nth(1).map(|value| excerpt(value.trim()))
    }

    /// Takes the unit cube to the frame's box.
    fn world_from_box(&self) -> Option<DAffine3> {
        let (_, section) = self.above.rsplit_once(BOX)?;
        let (style, lines) = section.split_once('\n')?;
        let words = lines.split("ITEM:").next()?.split_whitespace();
        let numbers: Vec<f64> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
        let sheared = |low: DVec3, high: DVec3, [xy, xz, yz]: [f64; 3]| {
            // The bounds enclose the whole of a tilted box, so they reach past its edges by the tilts.
            let low = low - DVec3::new(xy.min(0.0) + xz.min(0.0), yz.min(0.0), 0.0);
            let high = high - DVec3::new(xy.max(0.0) + xz.max(0.0), yz.max(0.0), 0.0);
            let size = high - low;
            DAffine3::from_cols(size.x * DVec3::X, DVec3::new(xy, size.y, 0.0), DVec3::new(xz, yz, size.z), low)
        };
        match numbers[..] {
            [x0, x1, y0, y1, z0, z1] => Some(sheared(DVec3::new(x0, y0, z0), DVec3::new(x1, y1, z1), [0.0; 3])),
            [x0, x1, xy, y0, y1, xz, z0, z1, yz] => {
                Some(sheared(DVec3::new(x0, y0, z0), DVec3::new(x1, y1, z1), [xy, xz, yz]))
            }
            // Each line has an edge, and one coordinate of the corner.
            [ax, ay, az, x, bx, by, bz, y, cx, cy, cz, z] if style.contains("abc") => {
                Some(DAffine3::from_cols_array(&[ax, ay, az, bx, by, bz, cx, cy, cz, x, y, z]))
            }
            _ => None,
        }
    }
}
