//! The limits and the messages that all formats of terrain file share.

use std::fmt::Display;

use crate::text::MIB;

pub const MAX_FILE_BYTES: u64 = 2048 * MIB;

/// The most pixels along a side of a picture. Every usual device takes a texture of this size.
const MAX_IMAGE_SIDE: u32 = 8192;

pub fn check_image_size((width, height): (u32, u32)) -> Result<(), String> {
    if [width, height].iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side)) {
        return Ok(());
    }
    Err(format!(
        "has {width} by {height} pixels, but each side must have from 1 to {MAX_IMAGE_SIDE}. \
         Crop it, or shrink it with `gdal_translate -outsize`"
    ))
}

/// Completes a sentence that starts with the file's name.
pub fn damaged(error: impl Display) -> String {
    format!("is damaged or cut short ({error}). Download or export it again")
}
