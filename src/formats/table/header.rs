//! Finding the row that names a table's columns.

use super::cells::{SEPARATORS, for_each_row};
use super::names::{POSITION, QUANTITIES, ROTATION, Subject, TIME, meanings, read_unit, split_unit};
use crate::text::excerpt;

pub const MAX_TITLE_LINES: usize = 100;

#[derive(Debug, Clone)]
pub struct Header<'a> {
    pub separator: u8,
    pub line: usize,
    /// The text below the header.
    pub body: &'a str,
    /// How many cells the header has.
    pub width: usize,
    pub columns: Vec<Column>,
    /// The names that mean nothing to Scree.
    pub ignored: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Column {
    /// Its index in a row.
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
    /// Finds the last row above the numbers that names both x and y. It takes the last, since a title may name them
    /// too. An error starts with the line.
    pub fn find(text: &'a str, subject: Subject) -> Result<Self, String> {
        let mut body = text;
        let mut found = None;
        for (row, line) in text.split_inclusive('\n').zip(1..=MAX_TITLE_LINES) {
            body = &body[row.len()..];
            if let Some((cells, separator)) = as_header(row) {
                found = Some((cells, separator, line, body));
            } else if found.is_some() && row.contains(|c: char| c.is_ascii_digit()) {
                break;
            }
        }
        if let Some((cells, separator, line, body)) = found {
            return Self::read(&cells, separator, line, body, subject);
        }
        let (first, line) =
            text.lines().zip(1..).find(|(row, _)| !row.trim().is_empty()).ok_or("line 1: the file is empty")?;
        Err(format!(
            "line {line}: no row names the columns x and y; the table starts with \"{}\". \
             Put a header such as {} above the numbers",
            excerpt(first),
            subject.usual_header()
        ))
    }

    /// From the cells of the header's row. An error starts with the line.
    pub fn read(cells: &[String], separator: u8, line: usize, body: &'a str, subject: Subject) -> Result<Self, String> {
        let width = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let mut header = Self { separator, line, body, width, columns: Vec::new(), ignored: Vec::new() };
        for (cell, (name, meaning)) in cells.iter().zip(meanings(cells)).enumerate() {
            let (word, unit) = split_unit(name);
            let Some((quantity, multiple)) = meaning.filter(|&(quantity, _)| subject.has(quantity)) else {
                if !["", "id", "fragment"].contains(&word.as_str()) {
                    header.ignored.push(excerpt(name));
                }
                continue;
            };
            if let Some(twin) = header.columns.iter().find(|column| column.quantity == quantity) {
                let twin = &twin.name;
                let what = QUANTITIES[quantity];
                return Err(format!("line {line}: the columns \"{twin}\" and \"{name}\" both give {what}. Remove one"));
            }
            let unit = read_unit(quantity, &unit).ok_or_else(|| {
                let name = excerpt(name);
                let units = match quantity {
                    ROTATION..TIME => "deg or rad for angles",
                    TIME => "s, ms or us",
                    _ => "m, cm or mm, m/s and rad/s",
                };
                format!("line {line}: the unit of the column \"{name}\" is not known. Use {units}")
            })?;
            header.columns.push(Column { cell, name: excerpt(name), quantity, multiple, unit });
        }
        if let Some(&lacking) = subject.needs().iter().find(|&&quantity| !header.has(quantity)) {
            let name = QUANTITIES[lacking];
            let usual = subject.usual_header();
            return Err(format!("line {line}: no column is called {name}. Give the table a header such as {usual}"));
        }
        Ok(header)
    }

    pub fn has(&self, quantity: usize) -> bool {
        self.columns.iter().any(|column| column.quantity == quantity)
    }

    /// Whether a row's cell with this index holds a quantity.
    pub fn reads(&self, cell: usize) -> bool {
        self.columns.iter().any(|column| column.cell == cell)
    }

    /// Applies a row that holds only units, as lab software writes below the names. False if it is no such row.
    pub fn take_units(&mut self, cells: &[&str]) -> Result<bool, String> {
        let cell = |column: &Column| cells.get(column.cell).map(|cell| cell.trim_matches(['(', ')', '[', ']']));
        let units: Option<Vec<_>> =
            self.columns.iter().map(|column| read_unit(column.quantity, cell(column)?)).collect();
        let Some(units) = units else { return Ok(false) };
        if cell(&self.columns[0]) == Some("") {
            return Ok(false);
        }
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
fn as_header(row: &str) -> Option<(Vec<String>, u8)> {
    // LAMMPS and NumPy put these before the names.
    let row = row.trim_start_matches("ITEM: ATOMS").trim_start_matches("# ").trim_start_matches('#');
    SEPARATORS.into_iter().find_map(|separator| {
        let mut cells = Vec::new();
        let keep = |found: &[&str], _| {
            cells.extend(found.iter().map(|&cell| cell.to_owned()));
            Ok(())
        };
        for_each_row(row, separator, 0, keep).ok()?;
        // A unit that stands on its own would shift the columns after it.
        if separator == b' ' && cells.iter().any(|cell| cell.starts_with(['(', '['])) {
            return None;
        }
        let meanings = meanings(&cells);
        let is_named = |axis| meanings.contains(&Some((axis, 1.0)));
        (is_named(POSITION) && is_named(POSITION + 1)).then_some((cells, separator))
    })
}
