//! The checkpoint file, whose layout `docs/determinism.md` describes.
//!
//! Every later release must open what this one writes, so nothing here is derived from a type that may change.

mod sections;
mod state;
#[cfg(test)]
mod tests;

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::state::{Pieces, State};
use crate::text;
pub use sections::damaged;
use sections::{SectionWriter, Sections};

pub const EXTENSION: &str = "scree";
const MAX_MEASURES_BYTES: u64 = 1 << 32;

/// All but the particle solver's own state, which is written and read in pieces.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Checkpoint {
    pub header: CheckpointHeader,
    pub state: Arc<State>,
    /// The report so far, as JSON.
    pub report: Vec<u8>,
    /// The samples that follow the report's own, as compressed lines of JSON. A file of version 1 has none.
    pub samples: Option<Vec<u8>>,
    /// Like the particle solver's state, it means something only to the solver revision that the header names.
    pub object_solver: Vec<u8>,
    /// The same goes for what the measures have gathered. It is empty if the scene has none.
    pub measures: Vec<u8>,
}

/// Stored as JSON. Keys may be added, with a default, but never renamed or removed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckpointHeader {
    pub scene: String,
    /// A hash of everything in the scene that bears on the physics.
    pub fingerprint: String,
    /// The revision of the solver that wrote the checkpoint.
    pub solver: u32,
    pub dimensions: usize,
    /// The names of the scene's objects and particle groups, in order.
    pub objects: Vec<String>,
    pub groups: Vec<String>,
    /// The step since which everything has been at rest, in a scene that watches for that.
    pub resting_since: Option<u64>,
}

impl Checkpoint {
    /// If a piece cannot be made, the error holds the cause.
    pub fn encode(&self, file: &mut dyn Write, particle_solver: Pieces) -> io::Result<()> {
        let mut writer = SectionWriter::begin(file)?;
        writer.section(b"HEAD", &serde_json::to_vec(&self.header).expect("the header holds no map"))?;
        state::encode(&mut writer, &self.state)?;
        writer.section(b"RPTZ", &zstd::bulk::compress(&self.report, zstd::DEFAULT_COMPRESSION_LEVEL)?)?;
        writer.section(b"XOBJ", &self.object_solver)?;
        for piece in particle_solver {
            writer.section(b"XPAR", &piece.map_err(io::Error::other)?)?;
        }
        if !self.measures.is_empty() {
            writer.section(b"XMEZ", &zstd::bulk::compress(&self.measures, zstd::DEFAULT_COMPRESSION_LEVEL)?)?;
        }
        if let Some(samples) = &self.samples {
            writer.section(b"SMPZ", samples)?;
        }
        writer.end()
    }

    /// The checkpoint, and the particle solver's state.
    pub fn read(path: &Path) -> Result<(Self, Pieces<'_>)> {
        let named = |problem| Error::Input(format!("{} {problem}", path.display()));
        let (file, length) = text::open(path).map_err(Error::Input)?;
        let mut sections = Sections::parse(BufReader::new(file), length).map_err(named)?;
        let checkpoint = Self::decode(&mut sections).map_err(named)?;
        let places: Vec<_> = sections.all(b"XPAR").collect();
        Ok((checkpoint, Box::new(places.into_iter().map(move |place| sections.read(place).map_err(named)))))
    }

    /// An error completes a sentence that starts with the file's name.
    fn decode(sections: &mut Sections<impl BufRead + Seek>) -> Result<Self, String> {
        let header: CheckpointHeader = serde_json::from_slice(&sections.get(b"HEAD")?).map_err(sections::damaged)?;
        let state = Arc::new(state::decode(sections)?);
        if state.objects.len() != header.objects.len() || state.groups.len() != header.groups.len() {
            return Err(sections::damaged("its names do not match its state"));
        }
        let report = match sections.has(b"RPRT") {
            true => sections.get(b"RPRT")?,
            false => decompress(&sections.get(b"RPTZ")?, text::MAX_TEXT_BYTES).map_err(sections::damaged)?,
        };
        let measures = match sections.has(b"XMEZ") {
            true => decompress(&sections.get(b"XMEZ")?, MAX_MEASURES_BYTES).map_err(sections::damaged)?,
            false => Vec::new(),
        };
        Ok(Self {
            measures,
            header,
            state,
            report,
            samples: sections.has(b"SMPZ").then(|| sections.get(b"SMPZ")).transpose()?,
            object_solver: sections.get(b"XOBJ")?,
        })
    }
}

fn decompress(packed: &[u8], max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    zstd::Decoder::new(packed)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
