//! Finding the row that names a table's columns, and what each name means.

use super::cells::{Cells, SEPARATORS};
use crate::text::excerpt;

/// The quantities that a column can hold, by Scree's own names for them.
pub const QUANTITIES: [&str; 11] = ["x", "y", "z", "radius", "vx", "vy", "vz", "wx", "wy", "wz", "group"];
pub const POSITION: usize = 0;
pub const RADIUS: usize = 3;
pub const VELOCITY: usize = 4;
pub const SPIN: usize = 7;
pub const GROUP: usize = 10;

const MAX_TITLE_LINES: usize = 100;

#[derive(Debug, Clone)]
pub struct Header<'a> {
    pub separator: u8,
    pub line: usize,
    /// The text below the header.
    pub body: &'a str,
    /// How many cells the header has.
    pub width: usize,
    pub columns: Vec<Column>,
    pub ignored: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Column {
    pub cell: usize,
    pub name: String,
    /// An index into [`QUANTITIES`].
    pub quantity: usize,
    /// 2 for a diameter, and otherwise 1.
    multiple: f64,
    /// How many of its units make one of Scree's, if it states one.
    unit: Option<f64>,
}

impl Column {
    /// Dividing turns 1500 mm into exactly 1.5 m, where multiplying would not.
    pub fn to_si(&self, value: f64) -> f64 {
        value / (self.multiple * self.unit.unwrap_or(1.0))
    }
}

impl<'a> Header<'a> {
    /// The last row above the numbers that names both x and y, as a title may too. An error starts with the line.
    pub fn find(text: &'a str) -> Result<Self, String> {
        let (mut body, mut found) = (text, None);
        for (row, line) in text.split_inclusive('\n').zip(1..=MAX_TITLE_LINES) {
            body = &body[row.len()..];
            if let Some((cells, separator)) = as_header(row) {
                found = Some((cells, separator, line, body));
            } else if found.is_some() && row.contains(|c: char| c.is_ascii_digit()) {
                break;
            }
        }
        if let Some((cells, separator, line, body)) = found {
            return Self::read(&cells, separator, line, body).map_err(|why| format!("line {line}: {why}"));
        }
        let (first, line) =
            text.lines().zip(1..).find(|(row, _)| !row.trim().is_empty()).ok_or("line 1: the file is empty")?;
        Err(format!(
            "line {line}: no row names the columns x and y; the table starts with \"{}\". \
             Put a header such as x,y,z,radius above the numbers",
            excerpt(first)
        ))
    }

    fn read(cells: &[&str], separator: u8, line: usize, body: &'a str) -> Result<Self, String> {
        let width = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let mut header = Self { separator, line, body, width, columns: Vec::new(), ignored: Vec::new() };
        for (cell, &name) in cells.iter().enumerate() {
            let (word, unit) = split_unit(name);
            let Some((quantity, multiple)) = meaning(&word) else {
                if !["", "id"].contains(&word.as_str()) {
                    header.ignored.push(excerpt(name));
                }
                continue;
            };
            if let Some(twin) = header.columns.iter().find(|column| column.quantity == quantity) {
                let (twin, what) = (&twin.name, QUANTITIES[quantity]);
                return Err(format!("the columns \"{twin}\" and \"{name}\" both give {what}. Remove one"));
            }
            let unit = read_unit(quantity, &unit).ok_or_else(|| {
                format!("the unit of the column \"{}\" is not known. Use m, cm or mm, m/s and rad/s", excerpt(name))
            })?;
            header.columns.push(Column { cell, name: excerpt(name), quantity, multiple, unit });
        }
        Ok(header)
    }

    pub fn has(&self, quantity: usize) -> bool {
        self.columns.iter().any(|column| column.quantity == quantity)
    }

    /// Applies a row that holds only units, as lab software writes below the names. False if it is no such row.
    pub fn take_units(&mut self, cells: &[&str]) -> Result<bool, String> {
        let cell = |column: &Column| cells.get(column.cell).map(|cell| cell.trim_matches(['(', ')', '[', ']']));
        let units: Option<Vec<_>> =
            self.columns.iter().map(|column| read_unit(column.quantity, cell(column)?)).collect();
        let Some(units) = units.filter(|_| cell(&self.columns[0]) != Some("")) else { return Ok(false) };
        for (column, unit) in self.columns.iter_mut().zip(units) {
            if column.unit.zip(unit).is_some_and(|(named, below)| named != below) {
                return Err(format!("the unit differs from that in the name \"{}\". Keep one of the two", column.name));
            }
            column.unit = column.unit.or(unit);
        }
        Ok(true)
    }
}

/// A row's cells and their separator, if it names x and y.
fn as_header(row: &str) -> Option<(Vec<&str>, u8)> {
    // LAMMPS and NumPy put these before the names.
    let row = row.trim_start_matches("ITEM: ATOMS").trim_start_matches("# ").trim_start_matches('#');
    SEPARATORS.into_iter().find_map(|separator| {
        let mut cells = Vec::new();
        Cells::new(row, separator, 0).next_row(&mut cells);
        if separator == b' ' {
            // A unit on its own would shift the columns after it.
            cells.iter().all(|cell| !cell.starts_with(['(', '['])).then_some(())?;
        }
        let names = |axis| cells.iter().any(|cell| meaning(&split_unit(cell).0) == Some((axis, 1.0)));
        (names(POSITION) && names(POSITION + 1)).then_some((cells, separator))
    })
}

/// "Pos X (mm)" gives "posx" and "mm".
fn split_unit(name: &str) -> (String, String) {
    let name = name.to_lowercase();
    let suffixed = || name.rsplit_once(['_', ' ']).filter(|(_, unit)| length_units_in_metre(unit).is_some());
    let (word, unit) = name.split_once(['(', '[', '/']).or_else(suffixed).unwrap_or((&name, ""));
    (word.chars().filter(|c| c.is_alphanumeric()).collect(), unit.trim_end_matches([')', ']']).trim().to_owned())
}

/// The quantity that a name stands for, in Scree's, ParaView's, OVITO's or LAMMPS's spelling, and how many times
/// as large the column is.
fn meaning(word: &str) -> Option<(usize, f64)> {
    match word {
        "radius" | "r" | "radii" | "rad" => return Some((RADIUS, 1.0)),
        "diameter" => return Some((RADIUS, 2.0)),
        "group" => return Some((GROUP, 1.0)),
        _ => {}
    }
    let (stem, axis) = word.split_at_checked(word.len().checked_sub(1)?)?;
    let (stem, axis) = match ("xyz".find(axis), "012".find(axis)) {
        (Some(axis), _) => (stem, axis),
        (_, Some(axis)) if stem.len() > 1 => (stem, axis),
        _ => (word.get(1..).filter(|stem| !stem.is_empty())?, "xyz".find(word.get(..1)?)?),
    };
    let first = match stem {
        "" | "pos" | "position" | "points" => POSITION,
        "v" | "vel" | "velocity" => VELOCITY,
        "w" | "omega" | "spin" | "angularvelocity" => SPIN,
        _ => return None,
    };
    Some((first + axis, 1.0))
}

/// A [`Column::unit`]. None if the text is no unit of this quantity.
fn read_unit(quantity: usize, text: &str) -> Option<Option<f64>> {
    if matches!(text, "" | "-") { Some(None) } else { units_in_si(quantity, text).map(Some) }
}

fn units_in_si(quantity: usize, unit: &str) -> Option<f64> {
    match (quantity, unit) {
        (SPIN..GROUP, "rad/s" | "1/s") => Some(1.0),
        (SPIN..GROUP, "deg/s" | "°/s") => Some(1f64.to_degrees()),
        (SPIN..GROUP, "rpm") => Some(60.0 / std::f64::consts::TAU),
        (VELOCITY..SPIN, _) => length_units_in_metre(unit.strip_suffix("/s")?),
        (POSITION..VELOCITY, _) => length_units_in_metre(unit),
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
