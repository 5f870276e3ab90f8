//! What the caller of a run chooses.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Instant;

use crate::export::ExportFormat;
use crate::render::PictureOptions;
use crate::report::HashVersion;

/// What a run writes. Start from [`Options::report_only`] and set what differs.
#[derive(Debug, Clone)]
pub struct Options {
    pub out: PathBuf,
    pub frames: bool,
    pub pictures: PictureOptions,
    /// Steps whose pictures go into the run's outcome rather than the folder.
    pub stills: BTreeSet<u64>,
    pub exports: Vec<ExportFormat>,
    pub checkpoint_every: Option<u64>,
    /// How many of the newest checkpoints stay. None keeps them all.
    pub keep_checkpoints: Option<NonZero<usize>>,
    pub resume: Option<PathBuf>,
    pub profile: bool,
    /// Whether `run.json` gets a digest of each input, for which they are all read once more.
    pub digests_inputs: bool,
    /// An earlier one serves to compare with an earlier release's baseline.
    pub hash_version: HashVersion,
    /// What `wall_seconds` counts from.
    pub started: Instant,
}

impl Options {
    pub fn report_only(out: PathBuf) -> Self {
        Self {
            out,
            frames: false,
            pictures: PictureOptions::default(),
            stills: BTreeSet::new(),
            exports: Vec::new(),
            checkpoint_every: None,
            keep_checkpoints: None,
            resume: None,
            profile: false,
            digests_inputs: true,
            hash_version: HashVersion::LATEST,
            started: Instant::now(),
        }
    }

    /// Whether the particles have to be read back for each sample.
    pub(super) fn exports_particles(&self) -> bool {
        self.exports.iter().any(|&format| format != ExportFormat::Gltf)
    }
}
