//! Figures in sentences.

const SHORT_DIGITS: usize = 4;
/// This many significant digits tell any two f64 apart.
const MAX_DIGITS: usize = 17;
/// How many names a sentence lists.
pub const MAX_LISTED: usize = 5;

/// A number with four significant digits at most.
pub fn short(number: f64) -> String {
    rounded(number, SHORT_DIGITS)
}

/// Two lists of numbers, with as few digits as tell them apart.
pub fn contrast(old: &[f64], new: &[f64]) -> (String, String) {
    let show = |numbers: &[f64], digits| match numbers {
        &[number] => rounded(number, digits),
        _ => format!("[{}]", numbers.iter().map(|&number| rounded(number, digits)).collect::<Vec<_>>().join(", ")),
    };
    let digits =
        (SHORT_DIGITS..MAX_DIGITS).find(|&digits| show(old, digits) != show(new, digits)).unwrap_or(MAX_DIGITS);
    (show(old, digits), show(new, digits))
}

/// A whole number keeps all its digits. A very small or very large number gets an exponent.
fn rounded(number: f64, digits: usize) -> String {
    if number.fract() == 0.0 && number.abs() < 1e12 {
        return number.to_string();
    }
    let number: f64 = format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
    if (1e-4..1e7).contains(&number.abs()) { number.to_string() } else { format!("{number:e}") }
}

/// "1 event", "2 events".
pub fn count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[&str]) -> String {
    match names {
        [] => String::new(),
        [only] => (*only).to_owned(),
        [first @ .., last] if names.len() <= MAX_LISTED => format!("{} and {last}", first.join(", ")),
        _ => format!("{} and {} more", names[..MAX_LISTED].join(", "), names.len() - MAX_LISTED),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_short_but_counts_are_whole() {
        assert_eq!([1.2550000000000001, 123456.0, 0.000012345, 0.0].map(short), ["1.255", "123456", "1.234e-5", "0"]);
    }

    #[test]
    fn numbers_that_differ_never_read_alike() {
        assert_eq!(contrast(&[1.2345671], &[1.2345679]), ("1.234567".to_owned(), "1.234568".to_owned()));
        assert_eq!(contrast(&[1.0, 0.1], &[1.0, 0.1f64.next_up()]).1, "[1, 0.10000000000000002]");
    }
}
