//! Ranges of numbers. They are counted in decimals, so that each value is the one that a user would have typed.

use serde_json::Value;

use crate::scene::parse_value;

/// `digits` times ten to the power of `exponent`.
#[derive(Debug, Clone, Copy)]
struct Decimal {
    digits: i128,
    exponent: i32,
}

/// Whether an item of a list is meant as a range. A file's path, such as `../bed.csv`, is not.
pub fn is_range(item: &str) -> bool {
    item.split_once("..").is_some_and(|(first, _)| first.parse::<f64>().is_ok())
}

/// The values of `FIRST..LAST:STEP`, of which there may be very many. Between whole numbers the step may be left out.
pub fn values(item: &str) -> Result<impl Iterator<Item = Value>, String> {
    let no_range = || format!("{item} is no range. Write it as FIRST..LAST:STEP, such as 0.1..0.5:0.1");
    let (first, rest) = item.split_once("..").ok_or_else(no_range)?;
    let (last, step) = match rest.split_once(':') {
        Some(parts) => parts,
        None if [first, rest].iter().all(|end| end.parse::<i64>().is_ok()) => (rest, "1"),
        None if rest.parse::<f64>().is_ok() => {
            return Err(format!("{item} needs a step, since its ends are not whole numbers. Write it as {item}:STEP"));
        }
        None => return Err(no_range()),
    };
    // Without this test, 1...5 would be read as the range from 1 to .5.
    if item.contains("...") {
        return Err(no_range());
    }
    let [Some(first), Some(last), Some(step)] = [first, last, step].map(Decimal::parse) else {
        return Err(no_range());
    };
    let exponent = first.exponent.min(last.exponent).min(step.exponent);
    let [Some(first), Some(last), Some(step)] = [first, last, step].map(|number| number.in_units_of(exponent)) else {
        return Err(format!("{item} has numbers too far apart in size to count with. List the values, with commas"));
    };
    if first > last {
        return Err(format!("{item} must give its lower end first"));
    }
    if step <= 0 {
        return Err(format!("{item} must have a step above 0"));
    }
    let counted = std::iter::successors(Some(first), move |digits| digits.checked_add(step));
    Ok(counted.take_while(move |&digits| digits <= last).map(move |digits| Decimal { digits, exponent }.to_value()))
}

impl Decimal {
    fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Ok(whole) = text.parse::<i64>() {
            return Some(Self { digits: whole.into(), exponent: 0 });
        }
        // This has the fewest digits that give the same number, which are those that were typed.
        let shortest = format!("{:e}", text.parse::<f64>().ok()?);
        let (digits, exponent) = shortest.split_once('e')?;
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
        Some(Self { digits: digits.replace('.', "").parse().ok()?, exponent: exponent.parse::<i32>().ok()? - decimals })
    }

    /// Its digits when it is written with an exponent that is no larger than its own. None if they overflow.
    fn in_units_of(self, exponent: i32) -> Option<i128> {
        10i128.checked_pow(self.exponent.abs_diff(exponent))?.checked_mul(self.digits)
    }

    /// The number is parsed from text as a listed value is, so that a range and a list give a member the same name.
    fn to_value(self) -> Value {
        let Self { digits, exponent } = self;
        let text = if exponent == 0 { digits.to_string() } else { format!("{digits}e{exponent}") };
        parse_value(&text).expect("only a list, an object or a quoted text can be refused")
    }
}
