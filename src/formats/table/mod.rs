//! Particle tables: CSV and its relatives, as people and programs save them.

mod cells;
mod header;
mod names;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;

use glam::DVec3;

use super::archive::refuse_archive;
use crate::text::{self, MAX_TEXT_BYTES, Numbers, excerpt};
use cells::for_each_row;
use header::Header;
use names::{GROUP, POSITION, QUANTITIES, RADIUS, SPIN, VELOCITY};
pub use write::{inert, row_writer};

const MAX_ROWS: usize = 20_000_000;

#[derive(Debug, Clone, PartialEq)]
pub struct ParticleTable {
    /// In the file's order. There is at least one.
    pub rows: Vec<Row>,
    /// Without a z column, every z is 0.
    pub has_z: bool,
    /// About columns that were not understood.
    pub warnings: Vec<String>,
}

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

/// Reads a table. An error names the file and the line.
pub fn read_particle_table(path: &Path) -> Result<ParticleTable, String> {
    let name = path.display();
    let text = {
        let bytes = text::read_bytes(path, MAX_TEXT_BYTES)?;
        refuse_archive(&bytes).map_err(|why| format!("{name} {why}"))?;
        text::from_bytes(&bytes)
    };
    let mut table = parse(&text).map_err(|why| format!("{name}, {why}"))?;
    for warning in &mut table.warnings {
        *warning = format!("{name}, {warning}");
    }
    Ok(table)
}

fn parse(text: &str) -> Result<ParticleTable, String> {
    let header = Header::find(text)?;
    let numbers = if header.separator == b';' { Numbers::with_decimal_commas() } else { Numbers::default() };
    let rows = numbers.settle(|numbers| read_rows(header.clone(), numbers))?;
    if rows.is_empty() {
        return Err(format!("line {}: no particle follows the header. Add a row for each", header.line));
    }
    let mut warnings = Vec::new();
    if !header.ignored.is_empty() {
        let ignored = header.ignored.join("\", \"");
        let known = QUANTITIES.join(", ");
        warnings
            .push(format!("line {}: ignoring \"{ignored}\". The columns that Scree reads are {known}", header.line));
    }
    Ok(ParticleTable { rows, has_z: header.has(POSITION + 2), warnings })
}

fn read_rows(mut header: Header, numbers: &mut Numbers) -> Result<Vec<Row>, String> {
    let mut rows = Vec::new();
    let mut may_be_units = true;
    for_each_row(header.body, header.separator, header.line + 1, |cells, line| {
        if cells.iter().all(|cell| cell.is_empty()) {
            return Ok(());
        }
        let is_units = may_be_units && header.take_units(cells)?;
        may_be_units = false;
        if is_units {
            return Ok(());
        }
        if rows.len() == MAX_ROWS {
            return Err(format!("the table has more rows than the limit of {MAX_ROWS}"));
        }
        rows.push(read_row(&header, cells, line, numbers)?);
        Ok(())
    })?;
    Ok(rows)
}

fn read_row(header: &Header, cells: &[&str], line: usize, numbers: &mut Numbers) -> Result<Row, String> {
    if cells.iter().skip(header.width).any(|cell| !cell.is_empty()) {
        let advice = match header.separator {
            b',' => "If its numbers have decimal commas, separate the cells with semicolons",
            _ => "Name every column, and quote text that holds the separator",
        };
        return Err(format!("the row has {} cells, but the header has {}. {advice}", cells.len(), header.width));
    }
    let mut values = [None; GROUP];
    let mut group = None;
    for column in &header.columns {
        let name = &column.name;
        match cells.get(column.cell).copied() {
            None => {
                let row = excerpt(cells.join(" ").trim());
                return Err(format!("the row \"{row}\" ends before the column {name}. Complete or remove it"));
            }
            Some(cell) if column.quantity == GROUP => group = cell.parse::<f64>().ok().and_then(as_index),
            Some("") if column.quantity < RADIUS => return Err(format!("{name} is blank. Fill it in")),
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
    Ok(Row { line, position, radius: values[RADIUS], velocity: vector(VELOCITY), spin: vector(SPIN), group })
}

fn as_index(value: f64) -> Option<u32> {
    (f64::from(value as u32) == value).then_some(value as u32)
}
