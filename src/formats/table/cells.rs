//! Splitting text into rows of cells.
//!
//! The csv crate knows neither runs of blanks as a separator nor a space before an opening quote, and typed tables
//! have both.

/// What stands between cells. A space stands for any run of spaces and tabs.
pub const SEPARATORS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];

pub struct Cells<'a> {
    rest: &'a str,
    separator: u8,
    line: usize,
}

impl<'a> Cells<'a> {
    /// `text` starts on `line`.
    pub fn new(text: &'a str, separator: u8, line: usize) -> Self {
        Self { rest: text, separator, line }
    }

    /// Fills `cells` with the next row, trimmed and unquoted, and gives its line. A `#` comment is an empty row.
    pub fn next_row(&mut self, cells: &mut Vec<&'a str>) -> Option<usize> {
        if self.rest.is_empty() {
            return None;
        }
        let line = self.line;
        cells.clear();
        if self.rest.starts_with("# ") || self.rest.starts_with("#\n") {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        } else {
            loop {
                cells.push(self.next_cell());
                let ending = self.rest.bytes().next();
                self.rest = self.rest.get(1..).unwrap_or("");
                if matches!(ending, None | Some(b'\n')) {
                    break;
                }
            }
        }
        self.line += 1;
        Some(line)
    }

    fn next_cell(&mut self) -> &'a str {
        let separator = self.separator;
        self.rest = self.rest.trim_start_matches(|c| c == ' ' || (c == '\t' && separator != b'\t'));
        let quoted = self.take_quoted();
        let ends = |byte: u8| byte == separator || byte == b'\n' || (separator == b' ' && byte == b'\t');
        let (cell, rest) = self.rest.split_at(self.rest.bytes().position(ends).unwrap_or(self.rest.len()));
        self.rest = rest;
        quoted.unwrap_or(cell).trim()
    }

    /// Takes a quoted cell, if one starts here. A stray quote is ordinary text, so that it cannot swallow rows.
    fn take_quoted(&mut self) -> Option<&'a str> {
        let inside = self.rest.strip_prefix('"')?;
        let mut end = inside.find('"')?;
        while inside[end + 1..].starts_with('"') {
            end += 2 + inside[end + 2..].find('"')?;
        }
        let (cell, rest) = (&inside[..end], &inside[end + 1..]);
        let next = rest.bytes().find(|&byte| byte == self.separator || !matches!(byte, b' ' | b'\t'));
        if next.is_some_and(|byte| byte != self.separator && byte != b'\n') {
            return None;
        }
        self.line += cell.matches('\n').count();
        self.rest = rest;
        Some(cell)
    }
}
