//! Reading users' files, in whichever way their programs saved them.

#[cfg(test)]
pub mod damage;
mod encoding;
mod numbers;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, Read};
use std::path::Path;

pub use encoding::{decode, unpacking_advice};
pub use numbers::Numbers;

pub const MIB: u64 = 1 << 20;

/// The largest table.
const MAX_TEXT_BYTES: u64 = 2048 * MIB;

/// A file's text, with every line ending in `\n`. An error names the file.
pub fn read_text(path: &Path) -> Result<String, String> {
    read_text_up_to(path, MAX_TEXT_BYTES)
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

/// Says why a file could not be read.
pub fn unreadable(path: &Path, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => format!("cannot read {}: there is no such file. Check the path", path.display()),
        _ => format!("cannot read {}: {error}", path.display()),
    }
}

/// Part of a file, made fit to quote in a one-line message.
pub fn excerpt(text: &str) -> String {
    const MOST: usize = 60;
    let shown = text.chars().take(MOST).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(MOST).map(|_| '…')).collect()
}
