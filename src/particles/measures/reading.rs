//! Turns the measures' sums into figures and findings, in SI units.

use std::ops::Range;

use glam::{DMat3, DVec3, Vec3, Vec3Swizzles};
use vulkano::buffer::Subbuffer;

use super::gathered::{Gathered, LoadTotals, Means, three_of, wide};
use super::gauges::SurfacePart;
use super::lattice::Lattice;
use super::plan::{MeasurePlan, Site};
use super::snapshots::GridSnapshots;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::measures::{CellSums, Columns, MapSummary, Runouts, bulk_figures, surface_figures};
use crate::particles::interface::{
    CELL_AMOUNTS, CELL_CONTACTS, CELL_MOMENTUM, CELL_PRODUCTS, CELL_SQUARES, CELL_SUMS, CELL_VIRIAL, RUNOUT_UNITS,
    SAMPLE_UNITS, WEAR_SHARE,
};
use crate::particles::tallies::Units;
use crate::prepare::PreparedScene;
use crate::scene::{Cells, MapGrid, Measure, MeasureKind};
use crate::state::{Arrival, Figure, Figures, Findings, GroupId, Peaks, Rasters, WornPart};

/// A sum that has grown this large may soon wrap.
const MAX_SUM: u64 = 1 << 62;

/// The particles' share of one measure in a sample. Dynamic objects have a share in maps and barriers too.
pub enum Measured<'a> {
    Whole(Figures),
    Map(MapSummary),
    Barrier(&'a [Arrival]),
}

/// The measures after a census. The device must be idle.
pub struct Reading<'a> {
    pub gpu: &'a Gpu,
    pub buffer: &'a Subbuffer<[u32]>,
    pub scene: &'a PreparedScene,
    pub plan: &'a MeasurePlan,
    pub units: &'a Units,
    pub gathered: &'a Gathered,
    pub steps: u64,
}

impl<'a> Reading<'a> {
    pub fn measured(&self, index: usize, means: Means) -> Result<Measured<'a>> {
        let measure = &self.scene.measures[index];
        Ok(Measured::Whole(match (&measure.kind, &self.plan.sites[index]) {
            (_, &Site::Load(load)) => self.load_figures(measure, &self.gathered.loads[load], means),
            (MeasureKind::Bulk(cells), Site::Bulk { now, recent }) => {
                let virial = (means == Means::SinceSample).then(|| self.recent_virial(measure, recent)).transpose()?;
                self.bulk_figures(cells, &self.read(now)?, virial.unwrap_or((DMat3::ZERO, 0)))
            }
            (_, Site::Heap(lattice, sums)) => columns_of(lattice, &self.read(sums)?).figures(),
            (_, Site::Grid(_) | Site::Bulk { .. }) => {
                vec![("snapshots", Figure::Count(self.snapshots_of(measure, self.gathered.since)))]
            }
            (_, Site::Surface(parts)) => surface_figures(&self.worn_parts(measure, parts)?),
            (_, Site::Map { sums, .. }) => return self.map_summary(sums).map(Measured::Map),
            (_, &Site::Barrier(barrier)) => return Ok(Measured::Barrier(&self.gathered.arrivals[barrier as usize])),
        }))
    }

    /// For a map, the census must have found the deposits.
    pub fn findings(&self, index: usize) -> Result<Findings> {
        let measure = &self.scene.measures[index];
        Ok(match (&measure.kind, &self.plan.sites[index]) {
            (MeasureKind::Grid(cells), Site::Grid(sums)) => {
                let words = self.read_sums(measure, sums)?;
                let volume = cells.cell_volume() * self.snapshots_of(measure, self.gathered.since) as f64;
                let means = |cell: &[u32]| self.cell_sums(cell).means(volume, self.scene.dimensions);
                Findings::Grid(words.chunks(2 * CELL_SUMS as usize).map(means).collect())
            }
            (MeasureKind::Map(grid, _), Site::Map { sums, deposits }) => {
                Findings::Map(self.rasters(grid, sums, deposits)?)
            }
            (_, Site::Surface(parts)) => Findings::Surface(self.worn_parts(measure, parts)?),
            (_, &Site::Barrier(barrier)) => Findings::Barrier(self.gathered.arrivals[barrier as usize].clone()),
            _ => Findings::None,
        })
    }

    fn read(&self, words: &Range<u64>) -> Result<Vec<u32>> {
        self.gpu.download(&self.buffer.clone().slice(words.clone()))
    }

    /// For sums that grow through the whole run.
    fn read_sums(&self, measure: &Measure, words: &Range<u64>) -> Result<Vec<u32>> {
        let words = self.read(words)?;
        if (0..words.len() / 2).any(|sum| wide(&words, sum).unsigned_abs() > MAX_SUM) {
            return Err(Error::Run(format!(
                "the sums of measure \"{}\" have outgrown their 64 bits. Give it smaller cells, or a shorter time \
                 with `from` and `until`",
                measure.name
            )));
        }
        Ok(words)
    }

    fn open_steps(&self, measure: &Measure, since: u64) -> Range<u64> {
        measure.open_among(since..self.steps, self.scene.dt)
    }

    fn snapshots_of(&self, measure: &Measure, since: u64) -> u64 {
        GridSnapshots::new(self.scene.stepping.substeps).count_in(self.open_steps(measure, since))
    }

    /// Turns a sum over substeps into a mean over those in which the measure has been open. It is 0 if there is none.
    fn per_open_substep(&self, measure: &Measure, since: u64) -> f64 {
        let steps = self.open_steps(measure, since);
        let substeps = (steps.end - steps.start) as f64 * f64::from(self.scene.stepping.substeps);
        if substeps > 0.0 { substeps.recip() } else { 0.0 }
    }

    fn substep(&self) -> f64 {
        self.scene.dt / f64::from(self.scene.stepping.substeps)
    }

    fn load_figures(&self, measure: &Measure, totals: &LoadTotals, means: Means) -> Figures {
        let (before, since) = match means {
            Means::SinceSample => (totals.before_means, self.gathered.means_since),
            Means::Latest => (totals.before_step, self.steps.saturating_sub(1)),
        };
        let per_newton = f64::from(self.plan.scales.per_newton);
        let recent: Vec<i128> = totals.all.iter().zip(before).map(|(all, before)| all - before).collect();
        let to_mean = 0.5 * self.per_open_substep(measure, since) / per_newton;
        let to_impulse = 0.5 * self.substep() / per_newton;
        vec![
            ("force", Figure::Vector(three_of(&recent, 0) * to_mean)),
            ("torque", Figure::Turn(three_of(&recent, 3) * to_mean / f64::from(self.units.inverse_lever))),
            ("peak_force", Figure::Number(totals.peak_force / per_newton)),
            ("impulse", Figure::Vector(three_of(&totals.all, 0) * to_impulse)),
            ("work", Figure::Number(totals.all[6] as f64 * to_impulse / f64::from(self.plan.scales.power))),
        ]
    }

    /// The volume that a sum of counts stands for. In 2D it is an area.
    fn volume_of(&self, counts: i64) -> f64 {
        let length = f64::from(self.plan.scales.per_length).recip();
        (0..self.scene.dimensions.count()).fold(counts as f64 / f64::from(SAMPLE_UNITS), |volume, _| volume * length)
    }

    fn cell_sums(&self, words: &[u32]) -> CellSums {
        let three =
            |first: u32| DVec3::from_array(std::array::from_fn(|axis| wide(words, first as usize + axis) as f64));
        let (per_kilogram, scales) = (f64::from(self.plan.scales.per_kilogram), self.plan.scales);
        let per_speed = f64::from(scales.per_speed);
        let (amounts, squares, products) = (three(CELL_AMOUNTS), three(CELL_SQUARES), three(CELL_PRODUCTS));
        let flux = DMat3::from_cols(
            DVec3::new(squares.x, products.x, products.z),
            DVec3::new(products.x, squares.y, products.y),
            DVec3::new(products.z, products.y, squares.z),
        );
        let [x, y, z] = [0, 1, 2].map(|row| three(CELL_VIRIAL + 3 * row));
        let per_newton_metre =
            f64::from(self.plan.scales.per_newton) * f64::from(WEAR_SHARE) * f64::from(scales.per_length);
        CellSums {
            count: amounts.x,
            mass: amounts.y / per_kilogram,
            volume: self.volume_of(wide(words, CELL_AMOUNTS as usize + 2)),
            momentum: three(CELL_MOMENTUM) / (per_kilogram * per_speed),
            momentum_flux: flux / (per_kilogram * per_speed * per_speed),
            virial: DMat3::from_cols(x, y, z) / per_newton_metre,
            contacts: wide(words, CELL_CONTACTS as usize) as f64,
        }
    }

    /// The virial summed over the snapshots since the last sample, with their number.
    fn recent_virial(&self, measure: &Measure, sums: &Range<u64>) -> Result<(DMat3, u64)> {
        let words = self.read_sums(measure, sums)?;
        let virial = words.chunks(2 * CELL_SUMS as usize).map(|cell| self.cell_sums(cell).virial).sum();
        Ok((virial, self.snapshots_of(measure, self.gathered.means_since)))
    }

    /// A bed rings like a bell, so the contacts' share of the stress is a mean over the present and some earlier moments.
    fn bulk_figures(&self, cells: &Cells, words: &[u32], (earlier, moments): (DMat3, u64)) -> Figures {
        let by_cell = || words.chunks(words.len() / cells.count());
        let moving = self.scene.groups_with_ids().filter(|(_, group)| !group.fixed);
        let of_group = |(group, _): (GroupId, _)| {
            let sums =
                |place: usize| by_cell().map(move |cell| wide(cell, CELL_SUMS as usize + 2 * group.index() + place));
            let mass = sums(1).map(i128::from).sum::<i128>() as f64 / f64::from(self.plan.scales.per_kilogram);
            (group, sums(0).map(i64::cast_unsigned).collect(), mass)
        };
        let groups: Vec<_> = moving.map(of_group).collect();
        let now: CellSums = by_cell().map(|cell| self.cell_sums(cell)).sum();
        let whole = CellSums { virial: (now.virial + earlier) / (moments + 1) as f64, ..now };
        bulk_figures(cells, whole, &groups, self.scene.dimensions)
    }

    fn worn_parts(&self, measure: &Measure, parts: &[SurfacePart]) -> Result<Vec<WornPart>> {
        let per_newton = f64::from(self.plan.scales.per_newton) * f64::from(WEAR_SHARE);
        let to_mean = self.per_open_substep(measure, self.gathered.since) / per_newton;
        let to_joules = self.substep() / (per_newton * f64::from(self.plan.scales.power));
        let worn_part = |SurfacePart { object, facets, sums }: &SurfacePart| {
            let words = self.read_sums(measure, sums)?;
            let pressures =
                words.chunks(4).zip(facets.iter()).map(|(sums, facet)| wide(sums, 0) as f64 * to_mean / facet.area);
            let wear = words.chunks(4).map(|sums| wide(sums, 1) as f64 * to_joules).collect();
            Ok(WornPart { object: *object, facets: facets.clone(), wear, pressure: pressures.collect() })
        };
        parts.iter().map(worn_part).collect()
    }

    /// It leaves out the particles that are off the map, which the groups' sums have.
    fn map_summary(&self, sums: &Range<u64>) -> Result<MapSummary> {
        let peaks = peaks_of(&self.read(&(sums.start..sums.start + 4))?);
        let words = self.read(&self.plan.runouts)?;
        let diagonal = f64::from(self.plan.scales.per_runout).recip();
        let share = |sum: usize| wide(&words, sum) as f64 / f64::from(RUNOUT_UNITS);
        let runouts = Runouts {
            count: wide(&words, 0) as f64,
            sum: share(1) * diagonal,
            sum_of_squares: share(2) * diagonal * diagonal,
            greatest: f64::from(f32::from_bits(words[6])).sqrt() * diagonal,
        };
        Ok(MapSummary { peaks, runouts, off_map: 0 })
    }

    fn rasters(&self, grid: &MapGrid, sums: &Range<u64>, deposits: &Range<u64>) -> Result<Rasters> {
        let mut rasters = Rasters::blank(grid.count());
        for (cell, words) in self.read(sums)?.chunks(4).skip(1).enumerate().filter(|(_, words)| *words != [0; 4]) {
            rasters.add_passes(cell, words[0], peaks_of(words));
        }
        for (cell, words) in self.read(deposits)?.chunks(4).enumerate() {
            rasters.deposit[cell] = wide(words, 0) as f32;
            rasters.thickness[cell] = (self.volume_of(wide(words, 1)) / grid.cell_area()) as f32;
        }
        Ok(rasters)
    }
}

fn peaks_of(words: &[u32]) -> Peaks {
    let peaks = Vec3::from_array(std::array::from_fn(|place| f32::from_bits(words[1 + place]))).as_dvec3();
    Peaks { energy: peaks.x, speed: peaks.y.sqrt(), height: peaks.z }
}

/// It undoes `sortable` of `measure_places.comp`.
fn columns_of(lattice: &Lattice, words: &[u32]) -> Columns {
    const SIGN: u32 = 1 << 31;
    let height = |word: u32| f64::from(f32::from_bits(if word & SIGN != 0 { word ^ SIGN } else { !word }));
    let spans = words.chunks(2).map(|column| (column[0] != 0).then(|| [height(!column[1]), height(column[0])]));
    Columns { counts: lattice.counts.xy().as_ivec2(), cell: lattice.cell.xy(), spans: spans.collect() }
}
