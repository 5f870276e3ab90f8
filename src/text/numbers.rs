//! Numbers as spreadsheets in any country write them.

use super::excerpt::excerpt;

const MINUS_SIGN: char = '\u{2212}';
const EN_DASH: char = '\u{2013}';
const DECIMAL_MARKS: [char; 2] = ['.', ','];
/// The two marks, two apostrophes, and the plain, the no-break, the narrow and the thin space.
const THOUSANDS_SEPARATORS: [char; 8] = ['.', ',', '\'', '\u{2019}', ' ', '\u{a0}', '\u{202f}', '\u{2009}'];

/// Reads the numbers of one file. A lone comma is taken for a decimal mark, and [`Numbers::finish`] then refuses a
/// file in which it could as well separate thousands.
#[derive(Debug, Default)]
pub struct Numbers {
    first_point: Option<Sighting>,
    first_comma: Option<Sighting>,
    comma_is_decimal: bool,
    /// The mark that a number such as 1,234.5 has shown to separate thousands.
    thousands: Option<char>,
    /// Whether that was known from the start, so that 2,500 can be read as 2500.
    knows_thousands: bool,
}

/// A number that an error can point to.
#[derive(Debug)]
struct Sighting {
    line: usize,
    word: String,
}

impl Numbers {
    /// For a file whose form says that its commas are decimal marks, as semicolons between cells do.
    pub fn with_decimal_commas() -> Self {
        Self { comma_is_decimal: true, ..Self::default() }
    }

    /// The finite number that `word`, found on `line`, spells.
    pub fn read(&mut self, word: &str, line: usize) -> Option<f64> {
        let value: f64 = match self.thousands {
            Some(mark) if self.knows_thousands && is_grouped(word, mark) => {
                word.replace(mark, "").replace(MINUS_SIGN, "-").parse().ok()?
            }
            _ => self.read_decimal(word, line)?,
        };
        value.is_finite().then_some(value)
    }

    /// Reads a number, and notes what it shows of the file's marks.
    fn read_decimal(&mut self, word: &str, line: usize) -> Option<f64> {
        let sighting = || Sighting { line, word: excerpt(word) };
        if let Ok(value) = word.parse() {
            if self.first_point.is_none() && word.contains('.') {
                self.first_point = Some(sighting());
            }
            return Some(value);
        }
        let (plain, mark) = respell(word)?;
        if mark == Some(',') && !is_grouped(word, ',') {
            self.comma_is_decimal = true;
        }
        if word.contains('.') && word.contains(',') {
            self.thousands = word.chars().find(|c| DECIMAL_MARKS.contains(c));
        }
        let value = plain.parse().ok()?;
        if let Some(mark) = mark {
            let first = if mark == '.' { &mut self.first_point } else { &mut self.first_comma };
            first.get_or_insert_with(sighting);
        }
        Some(value)
    }

    /// Lets `read` go through a file, a second time if its thousands separator only showed on the way, and then
    /// [finishes](Self::finish).
    pub fn settle<T>(mut self, read: impl Fn(&mut Self) -> Result<T, String>) -> Result<T, String> {
        let mut result = read(&mut self)?;
        if self.thousands.is_some() {
            self = Self { thousands: self.thousands, knows_thousands: true, ..Self::default() };
            result = read(&mut self)?;
        }
        self.finish()?;
        Ok(result)
    }

    /// Checks that the numbers could be read in only one way. An error starts with the line.
    pub fn finish(self) -> Result<(), String> {
        match (self.first_comma, self.first_point) {
            (Some(comma), Some(point)) => Err(format!(
                "line {}: \"{}\" has a comma, but \"{}\" on line {} has a point, so the decimal mark is ambiguous. \
                 Use one mark throughout, and no thousands separators",
                comma.line, comma.word, point.word, point.line
            )),
            (Some(Sighting { line, word }), None) if !self.comma_is_decimal => Err(format!(
                "line {line}: \"{word}\" is ambiguous, since its comma may mark decimals or thousands. \
                 Write decimal points, and no thousands separators"
            )),
            _ => Ok(()),
        }
    }
}

/// The word as Rust would write it, and the decimal mark that it had.
fn respell(word: &str) -> Option<(String, Option<char>)> {
    // Fortran writes the exponent of a double with a D.
    let word = word.replace([MINUS_SIGN, EN_DASH], "-").replace(['D', 'd'], "e");
    // A mark that comes more than once can only separate thousands.
    let last_mark = word.chars().rfind(|c| DECIMAL_MARKS.contains(c));
    let mark = last_mark.filter(|&mark| word.matches(mark).count() == 1);
    let (whole, fraction) = mark.and_then(|mark| word.split_once(mark)).unwrap_or((&word, ""));
    let whole = match whole.chars().find(|c| THOUSANDS_SEPARATORS.contains(c)) {
        Some(separator) if is_grouped(whole, separator) => whole.replace(separator, ""),
        Some(_) => return None,
        None => whole.to_owned(),
    };
    let plain = if mark.is_some() { format!("{whole}.{fraction}") } else { whole };
    Some((plain, mark))
}

/// Whether the word is a whole number with `separator` between its thousands.
fn is_grouped(word: &str, separator: char) -> bool {
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = word.trim_start_matches(['-', '+', MINUS_SIGN]).split(separator);
    let first = groups.next().unwrap_or_default();
    let starts_well = (1..=3).contains(&first.len()) && !first.starts_with('0') && is_digits(first);
    starts_well && groups.all(|group| group.len() == 3 && is_digits(group))
}
