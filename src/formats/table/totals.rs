//! Telling a spreadsheet's totals and averages from its particles.

use super::header::Header;
use super::row::Row;
use crate::text::excerpt;

/// What spreadsheets call a total, in the languages that most of them are set to.
const TOTALS: &str = "total totals subtotal sum summe gesamt gesamtergebnis ergebnis somme totale totaal suma \
                      summa итого итог всего 合计 总计 合計 集計";
/// The labels of other summary rows. These words could also be a particle's name or class.
const STATISTICS: &str = "average avg mean median min minimum max maximum count std stdev sd mittelwert moyenne \
                          media média promedio";

/// A spreadsheet shows a total with few digits. This is the share by which it may be off.
const ROUNDING: f64 = 1e-3;
/// In a small lattice without radii, the last position is often the sum of the others by chance.
const MIN_ROWS_WITHOUT_RADII: usize = 8;

/// Watches a table's rows as they are read.
#[derive(Default)]
pub struct Totals {
    /// Which cells of the first particle's row hold names, and which hold numbers.
    first_row: Vec<CellKind>,
    /// A cell that sets the latest particle's row apart from the first, such as a word or a blank in place of an id.
    odd_cell: Option<String>,
    /// The line and the label of each row that was left out.
    skipped: Vec<(usize, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum CellKind {
    Blank,
    Number,
    Name,
}

impl CellKind {
    fn of(cell: &str) -> Self {
        match cell {
            "" => Self::Blank,
            _ if cell.contains(char::is_alphabetic) && cell.parse::<f64>().is_err() => Self::Name,
            _ => Self::Number,
        }
    }
}

impl Totals {
    /// Whether the row says that it is a summary. If not, it is taken for the latest particle.
    pub fn skips(&mut self, header: &Header, cells: &[&str], line: usize) -> bool {
        let kind_above = |index: usize| self.first_row.get(index).copied().unwrap_or(CellKind::Name);
        if let Some(index) = cells.iter().position(|cell| !cell.is_empty()) {
            let label = cells[index];
            if has_word_of(TOTALS, label) || (kind_above(index) != CellKind::Name && has_word_of(STATISTICS, label)) {
                self.skipped.push((line, excerpt(label)));
                return true;
            }
        }
        let is_odd = |&(index, cell): &(usize, &&str)| {
            let lacks_id = index == 0 && kind_above(0) == CellKind::Number && CellKind::of(cell) != CellKind::Number;
            (lacks_id || has_word_of(TOTALS, cell)) && !header.reads(index)
        };
        self.odd_cell = cells.iter().enumerate().find(is_odd).map(|(_, cell)| excerpt(cell));
        if self.first_row.is_empty() {
            self.first_row = cells.iter().copied().map(CellKind::of).collect();
        }
        false
    }

    /// Removes the last row if its numbers and its label both show it to be a total, and gives the warnings.
    pub fn finish(mut self, rows: &mut Vec<Row>, noun: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        if let [above @ .., last] = &rows[..] {
            let line = last.line;
            let is_significant = last.radius.is_some() || above.len() >= MIN_ROWS_WITHOUT_RADII;
            let is_sum = above.len() >= 2 && is_sum_of(above, last);
            let doubt = match self.odd_cell {
                Some(label) if is_sum => {
                    self.skipped.push((line, label));
                    rows.pop();
                    None
                }
                Some(label) if !label.is_empty() => Some(format!("has the label \"{label}\"")),
                _ => (is_sum && is_significant).then(|| "is the sum of those above it".to_owned()),
            };
            warnings.extend(doubt.map(|doubt| {
                format!("line {line}: the last row {doubt}, but is read as a {noun}. If it is a total, remove it")
            }));
        }
        if let Some((line, label)) = self.skipped.first() {
            let row = if label.is_empty() { "this row".to_owned() } else { format!("the row \"{label}\"") };
            let others = match self.skipped.len() - 1 {
                0 => String::new(),
                others => format!(", and {others} more like it"),
            };
            warnings.push(format!("line {line}: ignoring {row}, which sums up others{others}"));
        }
        warnings
    }
}

/// Whether a label without digits, such as "Grand total:", has one of the words in `list`.
fn has_word_of(list: &str, label: &str) -> bool {
    if label.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let label = label.to_lowercase();
    label.split(|c: char| !c.is_alphabetic()).any(|word| list.split_whitespace().any(|known| known == word))
}

fn is_sum_of(above: &[Row], last: &Row) -> bool {
    let numbers = |row: &Row| row.position.extend(row.radius.unwrap_or(0.0));
    let sum: glam::DVec4 = above.iter().map(numbers).sum();
    let stated = numbers(last);
    let size = stated.abs().max_element();
    size > 0.0 && (stated - sum).abs().cmple(ROUNDING * stated.abs() + f64::from(f32::EPSILON) * size).all()
}
