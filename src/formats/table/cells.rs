//! Rows of cells from the csv crate, each with its line.

use csv::{ReaderBuilder, StringRecord};

/// What stands between cells. A space stands for any run of spaces and tabs.
pub const SEPARATORS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];

/// Gives `visit` the trimmed cells and the line of each row of a text that starts on `first_line`, without empty lines
/// and `# ` comments. An error starts with the line.
pub fn for_each_row(
    text: &str,
    separator: u8,
    first_line: usize,
    mut visit: impl FnMut(&[&str], usize) -> Result<(), String>,
) -> Result<(), String> {
    let text = without_padding(text, separator);
    let mut reader = ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(&text[..]);
    let mut record = StringRecord::new();
    loop {
        // The reader counts a record from the end of the one before it, with any empty lines between them.
        let start = reader.position().clone();
        let empty_lines = text[start.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count();
        let line = first_line + (start.line() as usize - 1) + empty_lines;
        let at_line = |why: String| format!("line {line}: {why}");
        if !reader.read_record(&mut record).map_err(|error| at_line(error.to_string()))? {
            return Ok(());
        }
        if record.as_slice().contains('\n') {
            let written = &text[start.byte() as usize..reader.position().byte() as usize];
            check_quotes(&record, &String::from_utf8_lossy(written)).map_err(at_line)?;
        }
        let cells: Vec<&str> = record.iter().map(str::trim).collect();
        visit(&cells, line).map_err(at_line)?;
    }
}

/// Empties comment lines and drops the blanks before each cell. To the csv crate, a quote after a blank is ordinary
/// text, each blank of a run separates two cells, and a comment is any line that starts with `#`, such as `#1,0,0`.
fn without_padding(text: &str, separator: u8) -> Vec<u8> {
    let mut kept = Vec::with_capacity(text.len());
    for line in text.lines() {
        let is_comment = line == "#" || line.starts_with("# ");
        let content = if is_comment { "" } else { line };
        let mut is_before_cell = true;
        for byte in content.bytes() {
            let byte = if byte == b'\t' && separator != b'\t' { b' ' } else { byte };
            if byte != b' ' || !is_before_cell {
                kept.push(byte);
                is_before_cell = byte == separator;
            }
        }
        kept.push(b'\n');
    }
    kept
}

/// The csv crate lets a stray quote swallow the rows below it. So a cell may span lines only if it is quoted whole.
fn check_quotes(record: &StringRecord, written: &str) -> Result<(), String> {
    for cell in record.iter().filter(|cell| cell.contains('\n')) {
        let opened = format!("\"{}", cell.trim_end_matches(' ').replace('"', "\"\""));
        let after_cell = written.split_once(&opened).map_or("", |(_, after)| after);
        if !after_cell.trim_start_matches(' ').starts_with('"') {
            return Err("a quote opens a cell, but none closes it. Remove the quote, or close it".to_owned());
        }
    }
    Ok(())
}
