//! A file that holds one of a sweep's tables, which any of the sweep's processes may replace at any time.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::files::{self, Ledger};

const OF_MEMBERS: &str = "summary.csv";
const OVER_SEEDS: &str = "seeds.csv";

pub struct TableFile<'a> {
    out: &'a Path,
    pub path: PathBuf,
}

impl<'a> TableFile<'a> {
    pub fn of_members(out: &'a Path) -> Self {
        Self { out, path: out.join(OF_MEMBERS) }
    }

    pub fn over_seeds(out: &'a Path) -> Self {
        Self { out, path: out.join(OVER_SEEDS) }
    }

    /// Refuses a file of the user's, or a table that the user has changed.
    pub fn check(&self) -> Result<()> {
        if self.is_unlisted_table()? || files::may_replace(self.out, &self.path)? {
            return Ok(());
        }
        Err(Error::Input(files::not_ours(&self.path, "--out")))
    }

    pub fn remove(&self) -> Result<()> {
        self.check()?;
        // Another process may have been quicker. If it cannot be removed, writing it will fail and say why.
        let _ = fs::remove_file(&self.path);
        Ok(())
    }

    /// Removes an earlier sweep's table, but leaves a file of the user's. It is for a table that may not be written
    /// anew.
    pub fn remove_if_ours(&self) -> Result<()> {
        if files::may_replace(self.out, &self.path)? {
            let _ = fs::remove_file(&self.path);
        }
        Ok(())
    }

    pub fn write(&self, table: &[u8]) -> Result<()> {
        self.check()?;
        if self.is_unlisted_table()? {
            files::record(self.out, &self.path)?;
        }
        files::write_output(self.out, &self.path, |file| file.write_all(table))
    }

    /// The first release kept no list of its files, so its table is known by its header.
    fn is_unlisted_table(&self) -> Result<bool> {
        let has_header = files::start_of(&self.path).is_some_and(|start| start.starts_with("member,set."));
        Ok(self.path.ends_with(OF_MEMBERS) && has_header && !Ledger::read(self.out)?.lists(&self.path))
    }
}
