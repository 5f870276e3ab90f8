//! Reading users' files, in whichever way their programs saved them.

#[cfg(test)]
pub mod damage;
mod numbers;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

pub use numbers::Numbers;

pub const MIB: u64 = 1 << 20;

/// The largest table, grid or mesh.
pub const MOST_TEXT_BYTES: u64 = 2048 * MIB;

/// A file's text, with every line ending in `\n`. An error names the file.
pub fn read_text(path: &Path) -> Result<String, String> {
    read_text_up_to(path, MOST_TEXT_BYTES)
}

/// [`read_text`] with a limit of its own, in bytes.
pub fn read_text_up_to(path: &Path, limit: u64) -> Result<String, String> {
    decode(read_bytes(path, limit)?).map_err(|why| format!("{} {why}", path.display()))
}

/// A file's bytes, unless there are more than `limit`. An error names the file.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let (file, length) = open(path)?;
    if length > limit {
        let (size, limit) = (length.div_ceil(MIB), limit / MIB);
        return Err(format!("{} holds {size} MiB, but the limit is {limit} MiB", path.display()));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(limit).read_to_end(&mut bytes).map_err(|error| unreadable(path, &error))?;
    Ok(bytes)
}

/// Opens an ordinary file and gives its length. Pipes and devices are refused, since reading one may never end.
pub fn open(path: &Path) -> Result<(fs::File, u64), String> {
    let about = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    if !about.is_file() {
        let kind = if about.is_dir() { "a folder" } else { "a pipe or a device" };
        return Err(format!("cannot read {}: it is {kind}, not a file", path.display()));
    }
    Ok((fs::File::open(path).map_err(|error| unreadable(path, &error))?, about.len()))
}

fn unreadable(path: &Path, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => format!("cannot read {}: there is no such file. Check the path", path.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    }
}

/// Text from UTF-8, UTF-16, UTF-32 or Windows-1252. An error completes a sentence that starts with the file's name.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    if let Some(advice) = unpacking_advice(&bytes) {
        return Err(advice.to_owned());
    }
    let mut text = match (bytes.as_slice(), guess_utf16(&bytes)) {
        ([0xff, 0xfe, 0, 0, rest @ ..], _) => decode_utf32(rest, u32::from_le_bytes)?,
        ([0, 0, 0xfe, 0xff, rest @ ..], _) => decode_utf32(rest, u32::from_be_bytes)?,
        (_, Some(encoding)) => {
            encoding.decode_without_bom_handling_and_without_replacement(&bytes).ok_or(NOT_TEXT)?.into_owned()
        }
        (_, None) => String::from_utf8(bytes).unwrap_or_else(|error| {
            let bytes = error.as_bytes();
            let unmarked = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
            WINDOWS_1252.decode_without_bom_handling(unmarked).0.into_owned()
        }),
    };
    // DOS ended its files with Ctrl-Z.
    text.truncate(text.trim_end_matches('\u{1a}').len());
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.contains('\0') {
        return Err(NOT_TEXT.to_owned());
    }
    if text.contains('\r') {
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    }
    Ok(text)
}

const NOT_TEXT: &str = "is not a text file, or is damaged. Save it as UTF-8 text";

/// What to do with an archive. It completes a sentence that starts with the file's name.
pub fn unpacking_advice(start: &[u8]) -> Option<&'static str> {
    match start {
        [0x1f, 0x8b, 8, ..] => Some("is compressed with gzip. Unpack it first"),
        [b'P', b'K', 3, 4, ..] => Some("is a ZIP archive or a workbook. Unpack it, or save the sheet as CSV"),
        _ => None,
    }
}

/// Without a byte-order mark, UTF-16 shows in the zero half of each ASCII character.
fn guess_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    match (Encoding::for_bom(bytes), bytes) {
        (Some((encoding, _)), _) => (encoding != UTF_8).then_some(encoding),
        (None, [1..=127, 0, _, 0, ..]) => Some(UTF_16LE),
        (None, [0, 1..=127, 0, ..]) => Some(UTF_16BE),
        _ => None,
    }
}

fn decode_utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, &'static str> {
    let (units, rest) = bytes.as_chunks();
    let text: Option<String> = units.iter().map(|&four| char::from_u32(unit(four))).collect();
    text.filter(|_| rest.is_empty()).ok_or(NOT_TEXT)
}

/// Part of a file, made fit to quote in a one-line message.
pub fn excerpt(text: &str) -> String {
    const MOST: usize = 60;
    let shown = text.chars().take(MOST).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(MOST).map(|_| '…')).collect()
}
