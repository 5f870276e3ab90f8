//! The keys in which a GeoTIFF holds its coordinate system, by their numbers.

use tiff::TiffResult;
use tiff::tags::Tag;

use super::patched::Tiff;
use crate::terrain::GeoKeyTags;

/// A key has this in place of a code if other keys define the thing.
pub const USER_DEFINED: u16 = 32_767;

pub struct GeoKeys(pub GeoKeyTags);

/// Empty if the tag is missing or, as older programs wrote it, not UTF-8.
pub fn text(tiff: &mut Tiff, tag: Tag) -> TiffResult<String> {
    match tiff.find_tag(tag) {
        Err(error @ tiff::TiffError::IoError(_)) => Err(error),
        found => Ok(found.ok().flatten().and_then(|value| value.into_string().ok()).unwrap_or_default()),
    }
}

pub fn numbers(tiff: &mut Tiff, tag: Tag) -> TiffResult<Vec<f64>> {
    tiff.find_tag(tag)?.map_or(Ok(Vec::new()), tiff::decoder::ifd::Value::into_f64_vec)
}

impl GeoKeys {
    pub fn read(tiff: &mut Tiff) -> TiffResult<Self> {
        Ok(Self(GeoKeyTags {
            directory: tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default(),
            doubles: numbers(tiff, Tag::GeoDoubleParamsTag)?,
            ascii: text(tiff, Tag::GeoAsciiParamsTag)?,
        }))
    }

    /// The value of a key that holds a whole number, unless that is 0, which means that it is not known.
    pub fn value(&self, key: u16) -> Option<u16> {
        self.entry(key).filter(|&value| value != 0)
    }

    /// The value of a key, if that is a code of some register and not `USER_DEFINED`.
    pub fn code(&self, key: u16) -> Option<u16> {
        self.value(key).filter(|&code| code != USER_DEFINED)
    }

    /// The value of a key that holds a real number.
    pub fn number(&self, key: u16) -> Option<f64> {
        self.0.doubles.get(usize::from(self.entry(key)?)).copied()
    }

    /// The names and notes, in order.
    pub fn citations(&self) -> impl Iterator<Item = &str> {
        self.0.ascii.split('|')
    }

    /// An entry is a key's id, the tag that holds its value, a count, and the value or its index in that tag.
    fn entry(&self, key: u16) -> Option<u16> {
        // The first four numbers are the directory's own header.
        let mut entries = self.0.directory.as_chunks().0.iter().skip(1);
        entries.find_map(|&[id, _tag, _count, value]| (id == key).then_some(value))
    }
}
