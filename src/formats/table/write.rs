//! Writing CSV.

use std::borrow::Cow;
use std::io::Write;

/// The caller writes the header as the first row.
pub fn row_writer(file: &mut dyn Write) -> csv::Writer<&mut dyn Write> {
    csv::WriterBuilder::new().has_headers(false).from_writer(file)
}

/// Text that a spreadsheet will not take for a formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
