//! The extension by which a file's format is known.

use std::path::Path;

/// A path's extension in lower case. It is empty if the path has none.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
