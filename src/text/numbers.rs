//! Numbers as spreadsheets in any country write them.

use super::excerpt;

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
        if let Some(mark) = self.thousands.filter(|&mark| self.knows_thousands && is_grouped(word, mark)) {
            return word
                .replace(mark, "")
                .replace('\u{2212}', "-")
                .parse()
                .ok()
                .filter(|value: &f64| value.is_finite());
        }
        let (value, mark) = match word.parse::<f64>() {
            Ok(value) => (value, (self.first_point.is_none() && word.contains('.')).then_some('.')),
            Err(_) => {
                let (plain, mark) = respell(word)?;
                self.comma_is_decimal |= mark == Some(',') && !is_grouped(word, ',');
                if word.contains('.') && word.contains(',') {
                    self.thousands = word.chars().find(|c| matches!(c, '.' | ','));
                }
                (plain.parse().ok()?, mark)
            }
        };
        if let Some(mark) = mark {
            let first = if mark == '.' { &mut self.first_point } else { &mut self.first_comma };
            first.get_or_insert_with(|| Sighting { line, word: excerpt(word) });
        }
        value.is_finite().then_some(value)
    }

    /// Lets `read` go through a file, a second time if its thousands separator only showed on the way, and then
    /// [finishes](Self::finish).
    pub fn settle<T>(mut self, read: impl Fn(&mut Self) -> Result<T, String>) -> Result<T, String> {
        let mut result = read(&mut self)?;
        if self.thousands.is_some() {
            self = Self { thousands: self.thousands, knows_thousands: true, ..Self::default() };
            result = read(&mut self)?;
        }
        self.finish().map(|()| result)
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
    let word = word.replace(['\u{2212}', '\u{2013}'], "-").replace(['D', 'd'], "e");
    let last_mark = word.chars().rfind(|c| matches!(c, '.' | ','));
    let mark = last_mark.filter(|&mark| word.matches(mark).count() == 1);
    let (whole, fraction) = mark.and_then(|mark| word.split_once(mark)).unwrap_or((&word, ""));
    let separator = whole.chars().find(|c| ".,' \u{a0}\u{202f}\u{2009}\u{2019}".contains(*c));
    let whole = match separator {
        Some(separator) => is_grouped(whole, separator).then(|| whole.replace(separator, ""))?,
        None => whole.to_owned(),
    };
    Some((if mark.is_some() { format!("{whole}.{fraction}") } else { whole }, mark))
}

/// Whether the word is a whole number with `separator` between its thousands.
fn is_grouped(word: &str, separator: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = word.trim_start_matches(['-', '+', '\u{2212}']).split(separator);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first))
        && groups.all(|group| group.len() == 3 && digits(group))
}
