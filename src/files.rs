//! Listing and removing files, and writing them so that they appear whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Unfinished files start with this, so that a later run can tell what a killed one left behind.
pub const PARTIAL_PREFIX: &str = ".scree-partial-";

/// Writes `path` through a temporary file beside it, creating its folder if need be.
pub fn write_whole(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    write_and_rename(path, fill).map_err(|error| {
        Error::Run(format!("cannot write {}: {error}. Check the folder's permissions and free space", path.display()))
    })
}

/// [`write_whole`] for bytes that are already in memory.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole(path, |file| file.write_all(bytes))
}

/// What a folder holds, in order. Nothing if it is not a folder that can be read.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(|error| {
        Error::Run(format!("cannot remove {}: {error}. Check the folder's permissions", path.display()))
    })
}

fn write_and_rename(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Opened by hand to get the usual permissions, where a temporary file's would be private.
    let create = |path: &Path| fs::File::create_new(path);
    let mut partial = tempfile::Builder::new().prefix(PARTIAL_PREFIX).make_in(folder, create)?;
    let mut writer = BufWriter::new(partial.as_file_mut());
    fill(&mut writer)?;
    writer.flush()?;
    drop(writer);
    partial.persist(path).map(drop).map_err(|error| error.error)
}
