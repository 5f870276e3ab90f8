//! From a row's cells to a particle, a copy of an object, a key of a path or a ray.

use glam::DVec3;

use super::header::Header;
use super::names::{DIRECTION, GROUP, POSITION, QUANTITIES, QUATERNION, RADIUS, ROTATION, SPIN, TIME, VELOCITY};
use crate::text::{Numbers, excerpt};

/// One particle, in SI units. What the table lacks or leaves blank is none, or 0 if it is only part of a vector.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Row {
    pub line: usize,
    pub position: DVec3,
    /// Above 0.
    pub radius: Option<f64>,
    pub velocity: Option<DVec3>,
    pub spin: Option<DVec3>,
    /// None too for a label that is not an index.
    pub group: Option<u32>,
}

/// The rest of a row. It is kept apart, since millions of particles have no use for it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Extras {
    /// In degrees.
    pub angles: Option<DVec3>,
    /// x, y, z and w.
    pub quaternion: Option<[f64; 4]>,
    /// The time of a path's key, in s. It is 0 for other subjects.
    pub time: f64,
    /// The direction of a ray. It is 0 for other subjects.
    pub direction: DVec3,
}

pub fn read_row(header: &Header, cells: &[&str], line: usize, numbers: &mut Numbers) -> Result<(Row, Extras), String> {
    if cells.iter().skip(header.width).any(|cell| !cell.is_empty()) {
        let advice = match header.separator {
            b',' => "If its numbers have decimal commas, separate the cells with semicolons",
            _ => "Name every column, and quote text that holds the separator",
        };
        return Err(format!("the row has {} cells, but the header has {}. {advice}", cells.len(), header.width));
    }
    let mut values = [None; QUANTITIES.len()];
    let mut group = None;
    for column in &header.columns {
        let name = &column.name;
        match cells.get(column.cell).copied() {
            None => {
                let row = excerpt(cells.join(" ").trim());
                return Err(format!("the row \"{row}\" ends before the column {name}. Complete or remove it"));
            }
            Some(cell) if column.quantity == GROUP => group = cell.parse::<f64>().ok().and_then(as_index),
            Some("") if matches!(column.quantity, ..RADIUS | TIME..) => {
                return Err(format!("{name} is blank. Fill it in"));
            }
            Some("") => {}
            Some(cell) => {
                let wrong = |wanted| format!("{name} is \"{}\", but must be {wanted}", excerpt(cell));
                let value = numbers.read(cell, line).ok_or_else(|| wrong("a number"))?;
                if column.quantity == RADIUS && value <= 0.0 {
                    return Err(wrong("above 0"));
                }
                values[column.quantity] = Some(column.to_si(value));
            }
        }
    }
    let vector = |first: usize| {
        let parts = [values[first], values[first + 1], values[first + 2]];
        parts.iter().any(Option::is_some).then(|| DVec3::from(parts.map(|part| part.unwrap_or(0.0))))
    };
    let position = vector(POSITION).unwrap_or_default();
    let row = Row { line, position, radius: values[RADIUS], velocity: vector(VELOCITY), spin: vector(SPIN), group };
    let quaternion = match values[QUATERNION..TIME] {
        [Some(x), Some(y), Some(z), Some(w)] => Some([x, y, z, w]),
        [None, None, None, None] => None,
        _ => return Err("a quaternion needs all of qx, qy, qz and qw. Fill in the rest".to_owned()),
    };
    let time = values[TIME].unwrap_or_default();
    let direction = vector(DIRECTION).unwrap_or_default();
    Ok((row, Extras { angles: vector(ROTATION), quaternion, time, direction }))
}

fn as_index(value: f64) -> Option<u32> {
    (f64::from(value as u32) == value).then_some(value as u32)
}
