//! One scene, run over lists of values into one table.
//!
//! Processes share nothing but the output folder. A member is done once its folder holds a record with the stamp of
//! its present inputs, and the table is made from those folders alone, so any process can make it.

mod choice;
mod over_seeds;
mod plan;
mod preflight;
mod range;
mod record;
mod shard;
mod summary;
mod table_file;
#[cfg(test)]
mod tests;
mod when;

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_128;

pub use choice::ColumnChoice;
pub use plan::{Member, Parameter, members};
pub use record::{MemberRecord, MemberStatus};
pub use shard::Shard;

use crate::error::{Error, Result};
use crate::export::{ExportFormat, write_records};
use crate::files::FolderLock;
use crate::gpu::Gpu;
use crate::report::Report;
use crate::run::{self, Options, REPORT, Watcher};
use crate::scene::{Draft, Scene};
use crate::simulation::SOLVER_REVISION;
use crate::{files, json};
use summary::Summary;
use table_file::TableFile;
use when::SummaryRow;

const RECORD: &str = "member.json";

#[derive(Debug)]
pub struct Sweep {
    /// The scene, with the settings that all members share.
    pub draft: Draft,
    pub members: Vec<Member>,
    /// The last step, in place of the scene's. Expectations still refer to the run that the scene asks for.
    pub steps: Option<u64>,
    pub out: PathBuf,
    pub frames: bool,
    pub exports: Vec<ExportFormat>,
}

/// What came of an attempt to run a member.
pub enum Turn {
    Ended(MemberRecord),
    Interrupted,
    /// Another process is running it.
    InUse,
}

/// What a sweep has written of its members' results.
pub struct Tables {
    pub members: Table,
    /// Only if some members differ in nothing but their seed.
    pub over_seeds: Option<Table>,
    pub statuses: Vec<MemberStatus>,
}

pub struct Table {
    pub path: PathBuf,
    pub text: String,
}

impl Sweep {
    /// Refuses a folder in which the sweep would replace a file of the user's.
    pub fn check_folder(&self) -> Result<()> {
        TableFile::of_members(&self.out).check()?;
        if over_seeds::has_repeats(&self.members) {
            TableFile::over_seeds(&self.out).check()?;
        }
        self.members.iter().try_for_each(|member| self.check_record(member))
    }

    fn check_record(&self, member: &Member) -> Result<()> {
        let path = self.file(member, RECORD);
        // Another process may remove the record at any moment, so it is read without first asking if it exists.
        match fs::read(&path) {
            Ok(bytes) if serde_json::from_slice::<MemberRecord>(&bytes).is_err() => {
                Err(Error::Input(files::not_ours(&path, "--out")))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a sweep in which every member has a wrong key, since that is a typing mistake rather than a result.
    pub fn check(&self) -> Result<()> {
        let check = |member| self.draft_of(member)?.check_form();
        if self.members.iter().any(|member| check(member).is_ok()) {
            return Ok(());
        }
        self.members.first().map_or(Ok(()), check)
    }

    /// Refuses a column that no member's report will have.
    pub fn check_choices(&self, choices: &[ColumnChoice]) -> Result<()> {
        preflight::check(choices, &self.members, |member| self.scene_of(member).ok()).map_err(Error::Input)
    }

    fn scene_of(&self, member: &Member) -> Result<Scene> {
        let scene = self.draft_of(member)?.resolve()?;
        let steps = self.steps.unwrap_or(scene.steps);
        Ok(scene.with_steps(steps))
    }

    fn draft_of(&self, member: &Member) -> Result<Draft> {
        self.draft.clone().with(&member.settings())
    }

    /// A hash of all that the member's result depends on.
    fn stamp(&self, member: &Member) -> String {
        let inputs = self.draft_of(member).and_then(|draft| draft.digest()).unwrap_or_else(|error| error.to_string());
        let steps = self.steps.map(|steps| steps.to_string()).unwrap_or_default();
        format!("{:032x}", xxh3_128(format!("{SOLVER_REVISION} {steps} {inputs}").as_bytes()))
    }

    fn outputs(&self) -> Vec<String> {
        let exports = self.exports.iter().map(|format| format!("{format:?}").to_lowercase());
        exports.chain(self.frames.then(|| "frames".to_owned())).collect()
    }

    fn file(&self, member: &Member, name: &str) -> PathBuf {
        self.out.join(&member.name).join(name)
    }

    /// How a member last ended, unless its inputs have changed since.
    pub fn record(&self, member: &Member) -> Option<MemberRecord> {
        let record: MemberRecord = serde_json::from_slice(&fs::read(self.file(member, RECORD)).ok()?).ok()?;
        let is_whole = !record.status.has_report() || self.file(member, REPORT).is_file();
        (is_whole && record.stamp == self.stamp(member)).then_some(record)
    }

    /// The record of a member that need not run again. One that ended in an error does, as the cause may have passed.
    pub fn finished(&self, member: &Member) -> Option<MemberRecord> {
        let has_outputs = |record: &MemberRecord| self.outputs().iter().all(|output| record.outputs.contains(output));
        self.record(member).filter(|record| record.status.has_report() && has_outputs(record))
    }

    /// Whether every member has ended, in whichever way.
    pub fn is_complete(&self) -> bool {
        self.members.iter().all(|member| self.file(member, RECORD).is_file())
            && self.members.iter().all(|member| self.record(member).is_some())
    }

    /// Runs a member and records how it ended. `watch` makes the watcher of its run.
    pub fn run<W: Watcher>(&self, member: &Member, gpu: &Gpu, watch: impl FnOnce(&Scene) -> W) -> Result<Turn> {
        let out = self.out.join(&member.name);
        let Some(lock) = FolderLock::take_if_free(&out)? else { return Ok(Turn::InUse) };
        // The last holder of the lock may have finished it just now.
        if let Some(record) = self.finished(member) {
            return Ok(Turn::Ended(record));
        }
        // The record and the tables must not outlive the results that they describe. If the record cannot be removed,
        // writing it will fail and say why.
        TableFile::of_members(&self.out).remove()?;
        TableFile::over_seeds(&self.out).remove_if_ours()?;
        self.check_record(member)?;
        let _ = fs::remove_file(self.file(member, RECORD));
        let stamp = self.stamp(member);
        let options = Options { frames: self.frames, exports: self.exports.clone(), ..Options::report_only(out) };
        let scene = self.scene_of(member).and_then(|scene| run::prepare(gpu, scene)).map(Arc::new);
        let outcome = scene.and_then(|scene| run::run_with_lock(&lock, gpu, &scene, &options, &mut watch(&scene)));
        let (status, message) = match outcome {
            Ok(outcome) if outcome.was_interrupted() => return Ok(Turn::Interrupted),
            Ok(outcome) if outcome.verdict.failures.is_empty() => (MemberStatus::Ok, String::new()),
            Ok(outcome) => (MemberStatus::Failed, outcome.verdict.sentences().join("; ")),
            Err(Error::Input(message)) => (MemberStatus::Refused, message),
            Err(Error::Run(message)) => (MemberStatus::Error, message),
        };
        let message = self.without_local_paths(&message, member);
        let record = MemberRecord { settings: member.settings(), stamp, outputs: self.outputs(), status, message };
        json::write(&self.file(member, RECORD), &record)?;
        Ok(Turn::Ended(record))
    }

    /// Takes the folders out of a message, since the table must not depend on where the scene or the results lie.
    fn without_local_paths(&self, message: &str, member: &Member) -> String {
        let message = message.replace(&self.out.join(&member.name).display().to_string(), &member.name);
        match self.draft.file().parent().filter(|folder| !folder.as_os_str().is_empty()) {
            Some(folder) => message.replace(&folder.join("").display().to_string(), ""),
            None => message,
        }
    }

    /// Writes the tables.
    pub fn summarise(&self, choices: &[ColumnChoice]) -> Result<Tables> {
        let mut summary = Summary::new(choices);
        let mut statuses = Vec::new();
        for member in &self.members {
            let record = self.record(member);
            let status = record.as_ref().map_or(MemberStatus::Missing, |record| record.status);
            let report = status.has_report().then(|| Report::read(self.file(member, REPORT))).transpose()?;
            summary.add(member, record.as_ref(), report);
            statuses.push(status);
        }
        let [of_members, of_combinations] = summary.finish().map_err(Error::Input)?;
        let members = Table::write(TableFile::of_members(&self.out), &of_members)?;
        let file = TableFile::over_seeds(&self.out);
        let over_seeds = if over_seeds::has_repeats(&self.members) {
            Some(Table::write(file, &of_combinations)?)
        } else {
            file.remove_if_ours()?;
            None
        };
        Ok(Tables { members, over_seeds, statuses })
    }
}

impl Table {
    fn write(file: TableFile, rows: &[SummaryRow]) -> Result<Self> {
        let mut bytes = Vec::new();
        write_records(&mut bytes, rows.iter().cloned()).expect("memory takes any write");
        file.write(&bytes)?;
        Ok(Self { path: file.path, text: String::from_utf8_lossy(&bytes).into_owned() })
    }
}
