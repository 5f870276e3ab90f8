//! Tables of particles, objects' places, paths and rays: CSV and its relatives, as people and programs save them.

mod cells;
mod dump;
mod header;
mod length;
mod names;
mod row;
#[cfg(test)]
mod tests;
mod totals;
mod write;

use std::path::Path;

use super::archive::refuse_archive;
use crate::text::{self, MAX_TEXT_BYTES, Numbers};
use cells::for_each_row;
use dump::Frame;
use header::Header;
pub use length::Limits;
pub use names::Subject;
use names::{DIRECTION, POSITION};
use row::read_row;
pub use row::{Extras, Row};
use totals::Totals;
pub use write::{inert, row_writer};

#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    /// In the file's order. There is at least one.
    pub rows: Vec<Row>,
    /// One for each row. It is empty for `Subject::Particle`.
    pub extras: Vec<Extras>,
    /// Without a z column, every z is 0.
    pub has_z: bool,
    pub has_dz: bool,
    /// About columns, rows and frames that were left out or are in doubt.
    pub warnings: Vec<String>,
}

/// Reads every row of a table that is within the limits. An error names the file and the line.
pub fn read_particle_table(path: &Path, limits: Limits) -> Result<Table, String> {
    read(path, limits, Subject::Particle)
}

/// Reads a table of particles with each one's quaternion.
pub fn read_clump_table(path: &Path, limits: Limits) -> Result<Table, String> {
    read(path, limits, Subject::Clump)
}

/// Reads a table of objects, keys or rays.
pub fn read_table(path: &Path, subject: Subject, max_rows: usize) -> Result<Table, String> {
    read(path, Limits { rows: max_rows, particles: usize::MAX, group: None }, subject)
}

fn read(path: &Path, limits: Limits, subject: Subject) -> Result<Table, String> {
    let name = path.display();
    length::refuse_if_long(path, limits)?;
    let text = {
        let bytes = text::read_bytes(path, MAX_TEXT_BYTES)?;
        refuse_archive(&bytes).map_err(|why| format!("{name} {why}"))?;
        text::from_bytes(&bytes)
    };
    let mut table = parse(&text, limits.rows, subject).map_err(|why| format!("{name}, {why}"))?;
    for warning in &mut table.warnings {
        *warning = format!("{name}, {warning}");
    }
    Ok(table)
}

fn parse(text: &str, max_rows: usize, subject: Subject) -> Result<Table, String> {
    let may_be_dump = matches!(subject, Subject::Particle | Subject::Clump);
    let frame = if may_be_dump { Frame::last_in(text) } else { None };
    let header = frame.as_ref().map_or_else(|| Header::find(text, subject), Frame::header)?;
    let numbers = if header.separator == b';' { Numbers::with_decimal_commas() } else { Numbers::default() };
    let (mut rows, mut extras, totals) =
        numbers.settle(|numbers| read_rows(header.clone(), numbers, max_rows, subject))?;
    if rows.is_empty() {
        return Err(format!("line {}: no {} follows the header. Add a row for each", header.line, subject.noun()));
    }
    let has_z = header.has(POSITION + 2);
    let mut warnings = Vec::new();
    if !header.ignored.is_empty() {
        let ignored = header.ignored.join("\", \"");
        let known = subject.columns().join(", ");
        warnings
            .push(format!("line {}: ignoring \"{ignored}\". The columns that Scree reads are {known}", header.line));
    }
    warnings.extend(totals.finish(&mut rows, subject.noun()));
    extras.truncate(rows.len());
    if let Some(frame) = frame {
        frame.unscale(&mut rows, has_z)?;
        warnings.extend(frame.warnings(rows.len()));
    }
    Ok(Table { rows, extras, has_z, has_dz: header.has(DIRECTION + 2), warnings })
}

fn read_rows(
    mut header: Header,
    numbers: &mut Numbers,
    max_rows: usize,
    subject: Subject,
) -> Result<(Vec<Row>, Vec<Extras>, Totals), String> {
    let mut rows = Vec::new();
    let mut extras = Vec::new();
    let mut totals = Totals::default();
    let mut may_be_units = true;
    for_each_row(header.body, header.separator, header.line + 1, |cells, line| {
        if cells.iter().all(|cell| cell.is_empty()) {
            return Ok(());
        }
        let is_units = may_be_units && header.take_units(cells)?;
        may_be_units = false;
        if is_units || totals.skips(&header, cells, line) {
            return Ok(());
        }
        if rows.len() == max_rows {
            return Err(length::too_long(max_rows));
        }
        let (row, extra) = read_row(&header, cells, line, numbers)?;
        rows.push(row);
        if subject != Subject::Particle {
            extras.push(extra);
        }
        Ok(())
    })?;
    Ok((rows, extras, totals))
}
