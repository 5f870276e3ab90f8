//! What holds for a terrain file of any format.

use std::fmt::Display;
use std::path::Path;

use crate::text::MIB;

pub const MAX_FILE_BYTES: u64 = 2048 * MIB;

/// In lower case.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Completes a sentence that starts with the file's name.
pub fn damaged(error: impl Display) -> String {
    format!("is damaged or cut short ({error}). Download or export it again")
}
