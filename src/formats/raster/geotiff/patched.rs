//! A patched view of a TIFF file, which works around two things that the tiff crate gets wrong for terrain.
//!
//! The crate refuses or alters the samples of masks and of images with a colour table or inverted greys, but heights
//! are the stored values however a viewer would show them: such images are marked as plain grey. And version 0.11
//! refuses some valid LZW tiles (image-rs/image-tiff#395): those images are marked as uncompressed, and their chunks
//! expanded here.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use tiff::decoder::Decoder;
use tiff::tags::{IfdPointer, Tag};
use weezl::decode::Configuration;

pub type Tiff = Decoder<PatchedFile>;

/// This is more than any file's overviews and masks need. The limit ends a chain of images that loops.
pub const MAX_IMAGES: usize = 64;

/// The version in the header of a file with 64-bit offsets.
const BIG_TIFF: usize = 43;
const LZW: usize = 5;
/// Means plain grey as an interpretation, and none as a compression.
const PLAIN: u16 = 1;

// The values of PhotometricInterpretation that are replaced.
const INVERTED_GREY: usize = 0;
const COLOR_TABLE: usize = 3;
const TRANSPARENCY_MASK: usize = 4;

pub struct PatchedFile {
    file: Cursor<Vec<u8>>,
    /// Where the directories of the LZW images lie.
    lzw_images: Vec<u64>,
    /// Where the directories of the images with inverted greys lie.
    inverted_images: Vec<u64>,
    /// The expanded LZW chunk that is being read. While there is one, reads come from it and not from the file.
    expanded: Option<Cursor<Vec<u8>>>,
}

impl PatchedFile {
    pub fn new(mut bytes: Vec<u8>) -> Self {
        let mut lzw_images = Vec::new();
        let mut inverted_images = Vec::new();
        // Where the directories are damaged this stops early, and the decoder says what is wrong.
        mark_plain(&mut bytes, &mut lzw_images, &mut inverted_images);
        Self { file: Cursor::new(bytes), lzw_images, inverted_images, expanded: None }
    }

    /// Whether an image's lowest value stands for white.
    pub fn is_inverted(&self, image: Option<IfdPointer>) -> bool {
        image.is_some_and(|image| self.inverted_images.contains(&image.0))
    }

    pub fn contents(&self) -> &[u8] {
        self.file.get_ref()
    }

    /// Makes ready to read the `size` bytes of an image's chunk, which is stored in `stored`.
    pub fn begin_chunk(&mut self, image: Option<IfdPointer>, stored: std::ops::Range<usize>, size: usize) {
        let is_lzw = image.is_some_and(|image| self.lzw_images.contains(&image.0));
        self.expanded = is_lzw.then(|| Cursor::new(expand_lzw(&self.contents()[stored], size)));
    }

    pub fn end_chunk(&mut self) {
        self.expanded = None;
    }
}

impl Read for PatchedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.expanded.as_mut().unwrap_or(&mut self.file).read(buffer)
    }
}

impl Seek for PatchedFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// Up to `size` bytes. A damaged stream gives fewer, which the decoder then reports.
fn expand_lzw(mut stream: &[u8], size: usize) -> Vec<u8> {
    let configuration = Configuration::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    let mut bytes = vec![0; size];
    let mut filled = 0;
    while filled < size {
        let result = decoder.decode_bytes(stream, &mut bytes[filled..]);
        stream = &stream[result.consumed_in..];
        filled += result.consumed_out;
        if result.status.is_err() || result.consumed_in + result.consumed_out == 0 {
            break;
        }
    }
    bytes.truncate(filled);
    bytes
}

/// Rewrites the directories in place. Each is a count, its entries, and the offset of the next directory. An entry is a
/// tag and a type of two bytes each, then a count and a value of one word each.
fn mark_plain(bytes: &mut [u8], lzw_images: &mut Vec<u64>, inverted_images: &mut Vec<u64>) -> Option<()> {
    let big_endian = bytes.starts_with(b"MM");
    let number = |bytes: &[u8], at: usize, size: usize| {
        let digits = bytes.get(at..at.checked_add(size)?)?.iter();
        let push = |number: usize, &byte: &u8| number << 8 | usize::from(byte);
        Some(if big_endian { digits.fold(0, push) } else { digits.rev().fold(0, push) })
    };
    let plain = if big_endian { PLAIN.to_be_bytes() } else { PLAIN.to_le_bytes() };
    let is_big_tiff = number(bytes, 2, 2)? == BIG_TIFF;
    let word = if is_big_tiff { 8 } else { 4 };
    let count_size = if is_big_tiff { 8 } else { 2 };
    let entry_size = 4 + 2 * word;
    // The header's second word is the offset of the first directory.
    let mut pointer = word;
    for _ in 0..MAX_IMAGES {
        let directory = number(bytes, pointer, word).filter(|&directory| directory != 0)?;
        let count = number(bytes, directory, count_size)?.min(u16::MAX.into());
        pointer = directory + count_size + count * entry_size;
        for entry in (directory + count_size..pointer).step_by(entry_size) {
            let value = entry + 4 + word;
            match (Tag::from_u16_exhaustive(number(bytes, entry, 2)? as u16), number(bytes, value, 2)?) {
                (Tag::PhotometricInterpretation, INVERTED_GREY) => inverted_images.push(directory as u64),
                (Tag::PhotometricInterpretation, COLOR_TABLE | TRANSPARENCY_MASK) => {}
                (Tag::Compression, LZW) => lzw_images.push(directory as u64),
                _ => continue,
            }
            bytes[value..value + 2].copy_from_slice(&plain);
        }
    }
    Some(())
}
