//! From bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// The detector takes the country of a file as a hint. Tables have too few letters to tell much, and any country of
/// Western Europe tips the guess to Windows-1252, in which Excel saves them.
const WESTERN_COUNTRY: &[u8] = b"de";

/// Decodes by the byte-order mark, or else by chardetng's guess between UTF-8 and the older encodings.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN_COUNTRY), Utf8Detection::Allow).decode(bytes).0
}
