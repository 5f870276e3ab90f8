//! From bytes to text, whatever their encoding and line ends.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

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
