//! Runs of dispatches that are recorded once, and then submitted again and again.
//!
//! Recording a dispatch takes the host longer than a small one takes a GPU. Steps mostly repeat the same dispatches,
//! since push constants count substeps from the start of their submission.

use std::sync::Arc;

use super::interface::{LaunchSize, Shader};
use super::structs::PushConstants;
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Recording};

/// Tunings come and go, so the recordings are dropped when there are this many.
const MAX_RECORDINGS: usize = 64;

/// How many threads a dispatch has.
#[derive(Clone, Copy, PartialEq)]
pub enum Threads {
    AtLeast(u32),
    /// As many as the device has decided on by then.
    Decided(LaunchSize),
}

impl From<LaunchSize> for Threads {
    fn from(size: LaunchSize) -> Self {
        Self::Decided(size)
    }
}

/// All that tells one dispatch from another, while the buffers stay the same.
#[derive(Clone, Copy, PartialEq)]
pub struct Dispatch {
    pub shader: Shader,
    pub threads: Threads,
    /// The two states swap with each substep.
    pub is_odd: bool,
    pub constants: PushConstants,
}

#[derive(Default)]
pub struct Recordings(Vec<(Vec<Dispatch>, Arc<Recording>)>);

impl Recordings {
    /// The recording of these dispatches. `record` makes it if there is none.
    pub fn of(
        &mut self,
        gpu: &Gpu,
        dispatches: &[Dispatch],
        record: impl FnOnce(&mut Commands) -> Result<()>,
    ) -> Result<Arc<Recording>> {
        if let Some((_, recording)) = self.0.iter().find(|(known, _)| known == dispatches) {
            return Ok(recording.clone());
        }
        if self.0.len() >= MAX_RECORDINGS {
            self.0.clear();
        }
        let recording = Recording::reusable(gpu, record)?;
        self.0.push((dispatches.to_vec(), recording.clone()));
        Ok(recording)
    }
}
