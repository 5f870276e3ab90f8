//! Results in the formats of other programs: CSV, NumPy's NPY, ParaView's VTK and glTF.

mod bonds;
mod gltf;
pub mod measures;
mod npy;
mod objects;
mod tables;
mod vtk;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::error::Result;
use crate::files;
use crate::formats::vtk::write_index;
use crate::placement::PlacedScene;
use crate::state::{Event, ParticleContact, State};
pub use gltf::{Appearance, Lens, Viewpoint};
use objects::Snapshot;
pub use tables::{flatten, write_records};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ExportFormat {
    Csv,
    Vtk,
    Npy,
    /// Every contact of a particle, as CSV.
    Contacts,
    Gltf,
}

/// Files that are written at each sample, and named for its step.
#[derive(Debug, Clone, Copy)]
struct FileSeries {
    folder: &'static str,
    extension: &'static str,
    format: ExportFormat,
}

const PARTICLES_CSV: FileSeries = FileSeries { folder: "particles", extension: "csv", format: ExportFormat::Csv };
const PARTICLES_NPY: FileSeries = FileSeries { folder: "particles", extension: "npy", format: ExportFormat::Npy };
const CONTACTS_CSV: FileSeries = FileSeries { folder: "contacts", extension: "csv", format: ExportFormat::Contacts };
const PARTICLES_VTK: FileSeries = FileSeries { folder: "vtk/particles", extension: "vtp", format: ExportFormat::Vtk };
const OBJECTS_VTK: FileSeries = FileSeries { folder: "vtk/objects", extension: "vtp", format: ExportFormat::Vtk };
const BONDS_CSV: FileSeries = FileSeries { folder: "bonds", extension: "csv", format: ExportFormat::Csv };
const BONDS_VTK: FileSeries = FileSeries { folder: "vtk/bonds", extension: "vtp", format: ExportFormat::Vtk };
const SPHERES_VTK: FileSeries = FileSeries { folder: "vtk/spheres", extension: "vtp", format: ExportFormat::Vtk };
const VTK_SERIES: [FileSeries; 4] = [PARTICLES_VTK, OBJECTS_VTK, BONDS_VTK, SPHERES_VTK];

/// The folders of a run that hold exports.
pub const FOLDERS: [&str; 4] = [PARTICLES_CSV.folder, CONTACTS_CSV.folder, BONDS_CSV.folder, "vtk"];

const SAMPLES_CSV: &str = "samples.csv";
const EVENTS_CSV: &str = "events.csv";
const OBJECTS_CSV: &str = "objects.csv";
const MODEL: &str = "scene.glb";
const TERRAIN_VTK: &str = "vtk/terrain.vtp";

impl FileSeries {
    fn file(self, step: u64) -> String {
        format!("{}/{step:06}.{}", self.folder, self.extension)
    }

    /// The file that lists the series for ParaView.
    fn index(self) -> String {
        format!("{}.pvd", self.folder)
    }

    /// The steps that have a file in an output folder, in order.
    fn steps_in(self, out: &Path) -> Vec<u64> {
        let paths = files::list(&out.join(self.folder)).into_iter();
        let step_of = |path: PathBuf| {
            let step = path.file_stem()?.to_str()?.parse().ok()?;
            path.ends_with(self.file(step)).then_some(step)
        };
        let mut steps: Vec<u64> = paths.filter_map(step_of).collect();
        steps.sort_unstable();
        steps
    }
}

/// A file with a name that an export uses.
pub struct ExportFile {
    pub path: PathBuf,
    /// None for a file that covers the whole run.
    pub step: Option<u64>,
    pub format: ExportFormat,
}

/// The files in an output folder that are named as exports, whoever wrote them.
pub fn files_in(out: &Path) -> Vec<ExportFile> {
    let whole_run = |name: &str, format| ExportFile { path: out.join(name), step: None, format };
    let mut found = Vec::from([SAMPLES_CSV, EVENTS_CSV, OBJECTS_CSV].map(|name| whole_run(name, ExportFormat::Csv)));
    found.push(whole_run(TERRAIN_VTK, ExportFormat::Vtk));
    found.extend(VTK_SERIES.map(|series| whole_run(&series.index(), ExportFormat::Vtk)));
    found.push(whole_run(MODEL, ExportFormat::Gltf));
    found.retain(|file| files::is_taken(&file.path));
    for series in [PARTICLES_CSV, PARTICLES_NPY, CONTACTS_CSV, BONDS_CSV].into_iter().chain(VTK_SERIES) {
        for step in series.steps_in(out) {
            found.push(ExportFile { path: out.join(series.file(step)), step: Some(step), format: series.format });
        }
    }
    found
}

/// Writes a run's exports into its output folder.
#[derive(Debug, Clone)]
pub struct Exporter {
    out: PathBuf,
    formats: Vec<ExportFormat>,
    /// The objects at the last step, if that is no sample. Clones share it.
    last_objects: Arc<OnceLock<Snapshot>>,
}

impl Exporter {
    pub fn new(out: &Path, formats: &[ExportFormat]) -> Self {
        Self { out: out.to_owned(), formats: formats.to_vec(), last_objects: Arc::default() }
    }

    /// Whether [`Self::sample`] uses its contacts, which take time to find.
    pub fn wants_contacts(&self) -> bool {
        self.formats.contains(&ExportFormat::Contacts)
    }

    /// Writes the files of one step.
    pub fn sample(&self, scene: &PlacedScene, state: &State, contacts: &[ParticleContact]) -> Result<()> {
        if self.formats.contains(&ExportFormat::Csv) {
            self.write(&PARTICLES_CSV.file(state.step), |file| tables::write_particles(file, scene, state))?;
            if !scene.bonds.is_empty() {
                self.write(&BONDS_CSV.file(state.step), |file| bonds::write_table(file, scene, state))?;
            }
        }
        if !state.step.is_multiple_of(scene.report.every) {
            self.last_objects.get_or_init(|| Snapshot::of_state(state));
        }
        if self.formats.contains(&ExportFormat::Npy) {
            self.write(&PARTICLES_NPY.file(state.step), |file| npy::write_particles(file, scene, state))?;
        }
        if self.wants_contacts() {
            self.write(&CONTACTS_CSV.file(state.step), |file| tables::write_contacts(file, scene, contacts))?;
        }
        if self.formats.contains(&ExportFormat::Vtk) && !scene.groups.is_empty() {
            self.write(&PARTICLES_VTK.file(state.step), |file| vtk::write_particles(file, scene, state))?;
            if scene.has_clumps() {
                self.write(&SPHERES_VTK.file(state.step), |file| vtk::write_spheres(file, scene, state))?;
            }
            if !scene.bonds.is_empty() {
                self.write(&BONDS_VTK.file(state.step), |file| bonds::write_lines(file, scene, state))?;
            }
        }
        if self.formats.contains(&ExportFormat::Vtk) && !scene.objects.is_empty() {
            self.write(&OBJECTS_VTK.file(state.step), |file| vtk::write_objects(file, scene, state))?;
        }
        Ok(())
    }

    /// Writes the files that cover the whole run. `samples` are the report's. The series are listed as they lie in the
    /// folder, so they include the part of a run before it was resumed.
    pub fn finish(
        &self,
        scene: &PlacedScene,
        samples: impl Iterator<Item = Value> + Clone,
        events: &[Event],
    ) -> Result<()> {
        if self.formats.contains(&ExportFormat::Csv) {
            let records = samples.clone().map(|sample| flatten("", &sample));
            self.write(SAMPLES_CSV, |file| write_records(file, records))?;
            self.write(EVENTS_CSV, |file| tables::write_events(file, events))?;
            if !scene.objects.is_empty() {
                self.write(OBJECTS_CSV, |file| objects::write(file, scene, self.snapshots(scene, samples)))?;
            }
        }
        if !self.formats.contains(&ExportFormat::Vtk) {
            return Ok(());
        }
        if let Some(terrain) = &scene.terrain {
            self.write(TERRAIN_VTK, |file| vtk::write_terrain(file, &terrain.heightmap))?;
        }
        for series in VTK_SERIES {
            let entry = |step| (scene.time_at(step), series.file(step).trim_start_matches("vtk/").to_owned());
            let steps = series.steps_in(&self.out).into_iter().filter(|&step| step <= scene.steps);
            let entries: Vec<_> = steps.map(entry).collect();
            if !entries.is_empty() {
                self.write(&series.index(), |file| write_index(file, &entries))?;
            }
        }
        Ok(())
    }

    /// Writes the glTF model of the whole run. `samples` are the report's.
    pub fn write_model(
        &self,
        scene: &PlacedScene,
        appearance: &Appearance,
        samples: impl Iterator<Item = Value>,
        events: &[Event],
    ) -> Result<()> {
        let states = self.snapshots(scene, samples).map(Snapshot::into_state);
        self.write(MODEL, |file| gltf::write(file, scene, appearance, states, events))
    }

    /// The objects at each sample, and at the last step.
    fn snapshots(&self, scene: &PlacedScene, samples: impl Iterator<Item = Value>) -> impl Iterator<Item = Snapshot> {
        samples.map(|sample| Snapshot::of_sample(scene, &sample)).chain(self.last_objects.get().cloned())
    }

    fn write(&self, name: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        files::write_output(&self.out, &self.out.join(name), fill)
    }
}
