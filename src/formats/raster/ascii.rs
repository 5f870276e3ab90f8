//! ESRI ASCII grids.

use std::collections::BTreeMap;

use glam::{DAffine2, DVec2};

use super::metadata::Metadata;
use crate::terrain::{Raster, Values, check_samples};
use crate::text::{self, Numbers, excerpt};

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "xllcenter", "yllcorner", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

/// What the format takes for no data when the header names nothing.
const USUAL_NO_DATA: f64 = -9999.0;

/// A grid's first key must lie within this many lines and bytes, which leaves room for a title.
const MAX_TITLE_LINES: usize = 20;
const MAX_TITLE_BYTES: usize = 1 << 16;

/// Each key's value.
type Header = BTreeMap<&'static str, f64>;

/// Whether a file starts as a grid does.
pub fn is_grid(bytes: &[u8]) -> bool {
    let start = text::from_bytes(&bytes[..bytes.len().min(MAX_TITLE_BYTES)]);
    let starts_with_key = |line: &str| line.split(',').flat_map(words).next().and_then(key_of).is_some();
    start.lines().take(MAX_TITLE_LINES).any(starts_with_key)
}

pub fn read(text: &str) -> Result<(Raster, Metadata), String> {
    // Saved as CSV, it has a comma straight after each key too.
    let has_key_and_comma = |line: &str| line.split_once(',').is_some_and(|(key, _)| key_of(key).is_some());
    let is_csv = text.lines().take(MAX_TITLE_LINES).any(has_key_and_comma);
    let text = if is_csv { &text.replace(',', " ") } else { text };
    let mut lines = text.lines().zip(1..).filter(|(text, _)| is_content(text)).peekable();
    let mut header = Header::new();
    let mut header_numbers = Numbers::with_decimal_commas();
    // A header line starts with a word. Those before the first key are a title.
    while let Some((text, line)) = lines.next_if(|(text, _)| header.is_empty() || starts_with_word(text)) {
        read_entry(&mut header, &mut header_numbers, text, line)
            .map_err(|why| at_line(format!("line {line}: {why}")))?;
    }
    header_numbers.finish().map_err(at_line)?;
    let columns = count(&header, "ncols")?;
    let rows = count(&header, "nrows")?;
    let no_data = header.get("nodata_value").copied().unwrap_or(USUAL_NO_DATA) as f32;
    let numbers = if text.contains(';') { Numbers::with_decimal_commas() } else { Numbers::default() };
    let samples = read_samples(lines, numbers, columns, rows)?;
    let mut raster = Raster::new(columns as usize, samples, Values::Heights);
    raster.make_holes(|sample| sample == no_data);
    Ok((raster, Metadata { transform: Some(transform(&header, rows)?), ..Metadata::default() }))
}

/// The heights below the header, from lines that come with their numbers.
fn read_samples<'a>(
    lines: impl Iterator<Item = (&'a str, usize)>,
    mut numbers: Numbers,
    columns: u64,
    rows: u64,
) -> Result<Vec<f32>, String> {
    let wanted = check_samples(columns, rows)?;
    let mut samples = Vec::new();
    let mut first_uneven = None;
    for (text, line) in lines {
        let before = samples.len();
        // One sample too many is enough to refuse the file.
        for word in words(text).take(wanted + 1 - before) {
            let sample = read_number(&mut numbers, word, line).map_err(|why| at_line(format!("line {line}: {why}")))?;
            samples.push(sample as f32);
        }
        if samples.len() - before != columns as usize {
            first_uneven.get_or_insert(line);
        }
    }
    numbers.finish().map_err(at_line)?;
    // Rows may wrap, so an uneven line is only a hint.
    if samples.len() != wanted {
        let found = if samples.len() > wanted { "more".to_owned() } else { samples.len().to_string() };
        let hint = first_uneven.map_or(String::new(), |line| format!(", and line {line} is not one whole row"));
        return Err(format!(
            "should hold {rows} rows of {columns} heights, {wanted} in all, but it holds {found}{hint}. \
             Check `ncols` and `nrows`, and whether it was cut short"
        ));
    }
    Ok(samples)
}

/// Turns a problem that starts with its line into the end of a sentence that starts with the file's name.
fn at_line(why: String) -> String {
    format!("cannot be read at {why}")
}

/// Spreadsheets add semicolons and quotes, and some programs a comma after each number.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let words = line.split([' ', '\t', ';', '\u{a0}']).map(|word| word.trim_matches('"').trim_end_matches(','));
    words.filter(|word| !word.is_empty())
}

fn is_content(line: &str) -> bool {
    words(line).next().is_some_and(|word| !word.starts_with('#'))
}

fn starts_with_word(line: &str) -> bool {
    words(line).next().is_some_and(|word| word.starts_with(char::is_alphabetic) && !is_blank_sample(word))
}

/// How C libraries and R print what is not a number.
fn is_blank_sample(word: &str) -> bool {
    let word = word.trim_start_matches(['-', '+']);
    ["nan", "nan(ind)", "na", "null", "inf", "1.#qnan", "1.#ind"].iter().any(|known| word.eq_ignore_ascii_case(known))
}

fn key_of(word: &str) -> Option<&'static str> {
    let word = word.trim_end_matches([':', '=']).to_lowercase().replace("centre", "center");
    KEYS.into_iter().find(|&key| key == word || (key == "nodata_value" && word == "nodata"))
}

fn read_number(numbers: &mut Numbers, word: &str, line: usize) -> Result<f64, String> {
    let number = numbers.read(word, line).or_else(|| is_blank_sample(word).then_some(f64::NAN));
    number.ok_or_else(|| format!("\"{}\" is not a number. Separate numbers with spaces", excerpt(word)))
}

fn read_entry(header: &mut Header, numbers: &mut Numbers, text: &str, line: usize) -> Result<(), String> {
    let parts: Vec<&str> = words(text).filter(|&word| word != "=").take(3).collect();
    match (parts.first().and_then(|word| key_of(word)), &parts[..]) {
        (None, _) if header.is_empty() => Ok(()),
        (Some(key), _) if header.contains_key(key) => Err(format!("{key} is given twice. Remove one")),
        (Some(key), [_, value]) => {
            header.insert(key, read_number(numbers, value, line)?);
            Ok(())
        }
        _ => Err(format!("\"{}\" should be a number after one of: {}", excerpt(text.trim()), KEYS.join(", "))),
    }
}

fn count(header: &Header, key: &str) -> Result<u64, String> {
    match header.get(key) {
        Some(&count) if count >= 1.0 && count.fract() == 0.0 => Ok(count as u64),
        Some(count) => Err(format!("has {key} {count}, but that must be a whole number above 0")),
        None => Err(format!("has no {key} line, so it is not an ESRI ASCII grid")),
    }
}

/// From a sample's column and row to its place on the map.
fn transform(header: &Header, rows: u64) -> Result<DAffine2, String> {
    let step = DVec2::new(one_of(header, "cellsize", "dx")?, one_of(header, "cellsize", "dy")?);
    if !step.cmpgt(DVec2::ZERO).all() {
        return Err("must have a cellsize above 0".to_owned());
    }
    let first_center = |corner_key: &str, center_key: &str, step: f64| {
        let value = one_of(header, corner_key, center_key);
        value.map(|value| if header.contains_key(corner_key) { value + step / 2.0 } else { value })
    };
    let west = first_center("xllcorner", "xllcenter", step.x)?;
    let south = first_center("yllcorner", "yllcenter", step.y)?;
    let north = south + (rows - 1) as f64 * step.y;
    Ok(DAffine2::from_cols(step.with_y(0.0), -step.with_x(0.0), DVec2::new(west, north)))
}

/// The value of whichever of two keys the header has.
fn one_of(header: &Header, first: &str, second: &str) -> Result<f64, String> {
    match (header.get(first), header.get(second)) {
        (Some(&value), None) | (None, Some(&value)) => Ok(value),
        _ => Err(format!("must have exactly one of {first} and {second} in its header")),
    }
}
