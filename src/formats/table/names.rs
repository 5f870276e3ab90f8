//! What the names and the units of a table's columns mean.

use std::collections::BTreeSet;

/// The quantities that a column can hold, by Scree's own names for them.
pub const QUANTITIES: [&str; 22] = [
    "x", "y", "z", "radius", "vx", "vy", "vz", "wx", "wy", "wz", "group", "rx", "ry", "rz", "qx", "qy", "qz", "qw",
    "time", "dx", "dy", "dz",
];

// Indices into `QUANTITIES`. A vector has the index of its x.
pub const POSITION: usize = 0;
pub const RADIUS: usize = 3;
pub const VELOCITY: usize = 4;
pub const SPIN: usize = 7;
pub const GROUP: usize = 10;
pub const ROTATION: usize = 11;
pub const QUATERNION: usize = 14;
pub const TIME: usize = 18;
pub const DIRECTION: usize = 19;

const TIME_WORDS: [&str; 4] = ["time", "t", "timestamp", "seconds"];

/// What the rows of a table stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Particle,
    /// A particle that may be turned.
    Clump,
    Object,
    /// A key of a path.
    Key,
    Ray,
}

impl Subject {
    pub fn has(self, quantity: usize) -> bool {
        match self {
            Self::Particle => quantity < ROTATION,
            Self::Clump => matches!(quantity, ..ROTATION | QUATERNION..TIME),
            Self::Object => quantity < TIME && ![RADIUS, GROUP].contains(&quantity),
            Self::Key => matches!(quantity, POSITION..RADIUS | ROTATION..=TIME),
            Self::Ray => matches!(quantity, POSITION..RADIUS | DIRECTION..),
        }
    }

    /// The quantities that a table must have, besides x and y.
    pub fn needs(self) -> &'static [usize] {
        match self {
            Self::Particle | Self::Clump | Self::Object => &[],
            Self::Key => &[TIME],
            Self::Ray => &[DIRECTION, DIRECTION + 1],
        }
    }

    pub fn usual_header(self) -> &'static str {
        match self {
            Self::Particle | Self::Clump => "x,y,z,radius",
            Self::Object => "x,y,z",
            Self::Key => "time,x,y,z",
            Self::Ray => "x,y,z,dx,dy,dz",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Particle | Self::Clump => "particle",
            Self::Object => "copy",
            Self::Key => "key",
            Self::Ray => "ray",
        }
    }

    /// The names of its quantities.
    pub fn columns(self) -> Vec<&'static str> {
        (0..QUANTITIES.len()).filter(|&quantity| self.has(quantity)).map(|quantity| QUANTITIES[quantity]).collect()
    }
}

/// "Pos X (mm)" gives "posx" and "mm".
pub fn split_unit(name: &str) -> (String, String) {
    let name = name.to_lowercase();
    let suffixed = || name.rsplit_once(['_', ' ']).filter(|(word, unit)| is_unit_after(word, unit));
    let (word, unit) = name.split_once(['(', '[', '/']).or_else(suffixed).unwrap_or((&name, ""));
    let word = word.chars().filter(|c| c.is_alphanumeric()).collect();
    (word, unit.trim_end_matches([')', ']']).trim().to_owned())
}

/// Whether the last part of a name such as "x_mm" or "rz_deg" is a unit.
fn is_unit_after(word: &str, part: &str) -> bool {
    let is_angle = || QUANTITIES[ROTATION..QUATERNION].contains(&word) && units_in_si(ROTATION, part).is_some();
    let is_time = || TIME_WORDS.contains(&word) && units_in_si(TIME, part).is_some();
    length_units_in_metre(part).is_some() || is_angle() || is_time()
}

/// A quantity, and how many times that quantity a column holds: 2 for a diameter, and otherwise 1.
pub type Meaning = (usize, f64);

/// What each name of a header stands for, in Scree's, ParaView's, OVITO's or LAMMPS's spelling.
pub fn meanings(names: &[String]) -> Vec<Option<Meaning>> {
    let (words, units): (Vec<String>, Vec<String>) = names.iter().map(|name| split_unit(name)).unzip();
    let header: BTreeSet<&str> = words.iter().map(String::as_str).collect();
    let red = red_column(&words, &header);
    let meaning = |index: usize| match words[index].as_str() {
        "r" if red == Some(index) && length_units_in_metre(&units[index]).is_none() => None,
        "radius" | "r" | "radii" | "rad" => Some((RADIUS, 1.0)),
        "diameter" => Some((RADIUS, 2.0)),
        "group" => Some((GROUP, 1.0)),
        "qw" | "quatw" | "quaternionw" => Some((QUATERNION + 3, 1.0)),
        word if TIME_WORDS.contains(&word) => Some((TIME, 1.0)),
        // Programs differ in where a numbered quaternion has its w.
        word if word.starts_with('q') && word.ends_with(|c: char| c.is_ascii_digit()) => None,
        word => {
            let (stem, axis) = numbered_axis(word, &names[index], &header).or_else(|| lettered_axis(word))?;
            Some((vector_called(stem)? + axis, 1.0))
        }
    };
    (0..names.len()).map(meaning).collect()
}

/// The column `r` that means red and not a radius, in a table that has `g` and `b`. Of two such columns, it is the one
/// that stands nearer to `g`.
fn red_column(words: &[String], header: &BTreeSet<&str>) -> Option<usize> {
    if !header.contains("b") {
        return None;
    }
    let green = words.iter().position(|word| word == "g")?;
    (0..words.len()).filter(|&index| words[index] == "r").min_by_key(|index| index.abs_diff(green))
}

fn vector_called(stem: &str) -> Option<usize> {
    match stem {
        "" | "pos" | "position" | "points" => Some(POSITION),
        "v" | "vel" | "velocity" => Some(VELOCITY),
        "w" | "omega" | "spin" | "angularvelocity" => Some(SPIN),
        "r" | "rot" | "rotation" => Some(ROTATION),
        "q" | "quat" | "quaternion" => Some(QUATERNION),
        "d" | "dir" | "direction" => Some(DIRECTION),
        _ => None,
    }
}

/// The name of a vector and the index of an axis, from "velx" or "xvel".
fn lettered_axis(word: &str) -> Option<(&str, usize)> {
    let mut axes = ['x', 'y', 'z'].into_iter().enumerate();
    let suffixed = axes.clone().find_map(|(axis, letter)| Some((word.strip_suffix(letter)?, axis)));
    suffixed.or_else(|| axes.find_map(|(axis, letter)| Some((word.strip_prefix(letter)?, axis))))
}

/// The name of a vector and the index of an axis, from a word such as "velocity0". The header's other words show
/// whether the count starts at 0 or at 1.
fn numbered_axis<'a>(word: &'a str, name: &str, header: &BTreeSet<&str>) -> Option<(&'a str, usize)> {
    let stem = word.strip_suffix(['0', '1', '2', '3']).filter(|stem| !stem.is_empty())?;
    let number: usize = word[stem.len()..].parse().ok()?;
    let has = |number: usize| header.contains(format!("{stem}{number}").as_str());
    let first = usize::from(!has(0) && has(3));
    // On its own, a name such as "v0" more likely means a starting speed. The colon is ParaView's.
    let is_component = stem.len() > 1 || name.contains(':') || (first..first + 3).all(has);
    (is_component && number - first < 3).then_some((stem, number - first))
}

/// How many of a unit make one of Scree's. The inner value is none if the text is blank, and the outer one if it is
/// no unit of this quantity.
pub fn read_unit(quantity: usize, text: &str) -> Option<Option<f64>> {
    if matches!(text, "" | "-") { Some(None) } else { units_in_si(quantity, text).map(Some) }
}

fn units_in_si(quantity: usize, unit: &str) -> Option<f64> {
    match (quantity, unit) {
        (GROUP, _) => None,
        (SPIN..GROUP, "rad/s" | "1/s") => Some(1.0),
        (SPIN..GROUP, "deg/s" | "°/s") => Some(1f64.to_degrees()),
        (SPIN..GROUP, "rpm") => Some(60.0 / std::f64::consts::TAU),
        (ROTATION..QUATERNION, "deg" | "degrees" | "°") => Some(1.0),
        (ROTATION..QUATERNION, "rad" | "radians") => Some(1f64.to_radians()),
        (TIME, "s" | "sec" | "seconds") => Some(1.0),
        (TIME, "ms") => Some(1e3),
        (TIME, "us" | "µs" | "μs") => Some(1e6),
        (VELOCITY..SPIN, _) => length_units_in_metre(unit.strip_suffix("/s")?),
        (POSITION..VELOCITY | DIRECTION.., _) => length_units_in_metre(unit),
        _ => None,
    }
}

fn length_units_in_metre(unit: &str) -> Option<f64> {
    match unit {
        "m" | "metres" | "meters" => Some(1.0),
        "cm" => Some(1e2),
        "mm" => Some(1e3),
        "um" | "µm" | "μm" => Some(1e6),
        _ => None,
    }
}
