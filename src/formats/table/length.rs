//! Refusing a table that is too long, before any of it is held in memory.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use super::dump::{ATOMS, Frame};
use super::header::{Header, MAX_TITLE_LINES};
use super::names::{GROUP, Subject};
use crate::text::{self, MAX_TEXT_BYTES};

/// A table is held in memory as it is read, so this stays far below what a scene may fill.
pub const MAX_ROWS: usize = 20_000_000;

/// This many lines may hold digits without being particles: a title, the header, units and totals.
const SPARE_LINES: usize = 2 * MAX_TITLE_LINES;

/// Only this many bytes of each line are looked at.
const MAX_LINE_BYTES: usize = 1 << 16;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub rows: usize,
    /// The most rows that may become particles.
    pub particles: usize,
    /// If there is one, only its rows become particles.
    pub group: Option<u32>,
}

impl Limits {
    pub fn new(particles: usize, group: Option<u32>) -> Self {
        Self { rows: MAX_ROWS, particles, group }
    }
}

/// An error names the file. A table that is only just too long passes here, and is refused once it is read.
pub fn refuse_if_long(path: &Path, limits: Limits) -> Result<(), String> {
    let (file, bytes) = text::open(path)?;
    // A row takes at least a digit and a line's end. A file that is too large is refused by its size.
    if bytes / 2 <= limits.rows.min(limits.particles) as u64 || bytes > MAX_TEXT_BYTES {
        return Ok(());
    }
    match find_excess(BufReader::new(file), limits, SPARE_LINES) {
        Ok(None) => Ok(()),
        Ok(Some(excess)) => Err(format!("{}: {excess}", path.display())),
        Err(error) => Err(text::unreadable(path, &error)),
    }
}

pub fn too_long(max_rows: usize) -> String {
    format!("the table has more rows than the limit of {max_rows}. Thin it out, or split it into several files")
}

fn too_many(Limits { particles, group, .. }: Limits) -> String {
    let what = group.map_or("the table".to_owned(), |group| format!("group {group} of the table"));
    format!("{what} has more rows than the limit of {particles} particles that the scene has left. Thin it out")
}

/// Says which limit a table is past by more than `spare` rows, as soon as that shows.
fn find_excess(mut file: impl BufRead, limits: Limits, spare: usize) -> io::Result<Option<String>> {
    // The groups are told apart only if one of them can be too large.
    let group = if limits.particles < limits.rows { limits.group } else { None };
    let mut counter = RowCounter { group, ..RowCounter::default() };
    let mut line = Vec::new();
    loop {
        let block = file.fill_buf()?;
        if block.is_empty() {
            return Ok(None);
        }
        let end = block.iter().position(|&byte| byte == b'\n' || byte == b'\r');
        let part = &block[..end.unwrap_or(block.len())];
        line.extend_from_slice(&part[..part.len().min(MAX_LINE_BYTES - line.len())]);
        let used = end.map_or(block.len(), |end| end + 1);
        file.consume(used);
        if end.is_none() || line.is_empty() {
            continue;
        }
        counter.add(&line);
        line.clear();
        if counter.rows > limits.rows + spare {
            return Ok(Some(too_long(limits.rows)));
        }
        if counter.particles > limits.particles.saturating_add(spare) {
            return Ok(Some(too_many(limits)));
        }
    }
}

/// Counts the lines that hold a digit and are no comments. Each frame of a dump counts on its own.
#[derive(Default)]
struct RowCounter {
    group: Option<u32>,
    group_column: Option<GroupColumn>,
    lines: usize,
    rows: usize,
    particles: usize,
}

impl RowCounter {
    fn add(&mut self, line: &[u8]) {
        self.lines += 1;
        let starts_frame = line.starts_with(ATOMS.as_bytes());
        if self.group.is_some() && (starts_frame || self.lines <= MAX_TITLE_LINES) {
            self.group_column = GroupColumn::named_in(&text::from_bytes(line)).or(self.group_column);
        }
        if starts_frame {
            self.rows = 0;
            self.particles = 0;
        } else if line.iter().any(u8::is_ascii_digit) && !line.starts_with(b"# ") {
            let is_in = |group: u32| self.group_column.and_then(|column| column.read(line)) == Some(group.into());
            self.rows += 1;
            self.particles += usize::from(self.group.is_none_or(is_in));
        }
    }
}

/// Where a row has its group.
#[derive(Clone, Copy)]
struct GroupColumn {
    separator: u8,
    cell: usize,
}

impl GroupColumn {
    /// None unless the line is a header that has one.
    fn named_in(line: &str) -> Option<Self> {
        let header =
            Frame::last_in(line).map_or_else(|| Header::find(line, Subject::Particle), |frame| frame.header()).ok()?;
        let column = header.columns.iter().find(|column| column.quantity == GROUP)?;
        Some(Self { separator: header.separator, cell: column.cell })
    }

    fn read(self, line: &[u8]) -> Option<f64> {
        let by_blanks = self.separator == b' ';
        let mut is_quoted = false;
        let ends_cell = |&byte: &u8| {
            is_quoted ^= byte == b'"';
            !is_quoted && (byte == self.separator || (by_blanks && byte == b'\t'))
        };
        let cell = line.split(ends_cell).filter(|cell| !(by_blanks && cell.is_empty())).nth(self.cell)?;
        str::from_utf8(cell).ok()?.trim_matches([' ', '\t', '"']).parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    /// The excess of a text after which the file never ends.
    fn excess_of_endless(text: String, limits: Limits) -> String {
        let endless = io::Cursor::new(text).chain(io::repeat(b'\n'));
        find_excess(BufReader::new(endless), limits, 0).unwrap().unwrap()
    }

    #[test]
    fn counting_stops_at_the_lower_limit_and_names_it() {
        let excess = |rows, particles| excess_of_endless("1,2\n".repeat(11), Limits { rows, particles, group: None });
        assert!(excess(10, 1000).contains("limit of 10. Thin"));
        assert!(excess(1000, 10).contains("limit of 10 particles"));
    }

    #[test]
    fn only_the_rows_of_the_chosen_group_count_as_particles() {
        for (header, rows) in [
            ("Bed 3\nx,y,group\n", "1,1,0\n0,0,1\n"),
            ("note;group;x;y\r\n", "\"a;1\";0;1;1\r\n\"b;0\"; 1.0;0;0\r\n"),
            ("ITEM: ATOMS id type xs ys\n", " 1  0\t1 1\n 2  1\t0 0\n"),
        ] {
            let text = header.to_owned() + &rows.repeat(10);
            let limits = |particles| Limits { rows: 100, particles, group: Some(1) };
            assert_eq!(find_excess(text.as_bytes(), limits(10), 0).unwrap(), None);
            assert!(excess_of_endless(text, limits(9)).contains("group 1 of the table"));
        }
    }

    #[test]
    fn blanks_comments_and_earlier_frames_are_not_rows() {
        let is_long = |text: String| find_excess(text.as_bytes(), Limits::new(3, None), 0).unwrap().is_some();
        assert!(!is_long("1,2\r\n;;\r\n\r\n# 4\r\n".repeat(3)) && is_long("1,2\r".repeat(4)));
        assert!(!is_long("ITEM: ATOMS x y\n1 2\n3 4\n".repeat(9)));
    }
}
