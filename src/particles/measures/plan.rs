//! Where everything lies in the measures' buffer. Addresses count words.

use std::ops::Range;

use super::gauges::{Gauges, SurfacePart};
use super::lattice::Lattice;
use super::scales::Scales;
use super::words::Words;
use crate::error::Result;
use crate::particles::interface::{
    ARRIVAL_WORDS, CELL_SUMS, LATTICE_WORDS, LATTICES_START, LOAD_WORDS, MeasureSwitches, OPEN_FLAGS,
};
use crate::particles::met_objects::MetObjects;
use crate::particles::space::Space;
use crate::prepare::PreparedScene;
use crate::scene::{Checked, Fault, MAX_BARRIERS, MAX_MEASURES, MeasureKind, Within};

/// 2 GiB, which lavapipe can still bind.
const MAX_WORDS: u64 = 1 << 29;
/// The loads' slots have a stripe for about this many particles, up to the second number.
const PARTICLES_PER_STRIPE: usize = 16_384;
const MAX_STRIPES: usize = 32;
/// The list of arrivals is emptied at each sample. It has room for every particle at every barrier, clamped to this
/// range.
const ARRIVAL_ROOM: [usize; 2] = [16_384, 2_000_000];
/// The sums of the run-outs: a count, two wide sums, and the greatest square.
const RUNOUT_WORDS: u64 = 8;

const _: () = assert!((LATTICES_START - OPEN_FLAGS) as usize == MAX_MEASURES && MAX_BARRIERS < u32::BITS as usize);

pub struct MeasurePlan {
    pub switches: MeasureSwitches,
    pub scales: Scales,
    /// One for each of the scene's measures.
    pub sites: Vec<Site>,
    pub runouts: Range<u64>,
    pub arrivals: Range<u64>,
    pub loads: u64,
    pub stripes: u64,
    slots: u64,
    pub words: Words,
}

/// Where one measure's sums lie.
pub enum Site {
    /// By its number among the loads.
    Load(usize),
    /// Its cells in a census, and the same summed over the snapshots since the last sample.
    Bulk {
        now: Range<u64>,
        recent: Range<u64>,
    },
    Grid(Range<u64>),
    Heap(Lattice, Range<u64>),
    /// The sums start with the whole map's peaks.
    Map {
        sums: Range<u64>,
        deposits: Range<u64>,
    },
    Surface(Vec<SurfacePart>),
    /// By its bit in a particle's marks.
    Barrier(u32),
}

/// What the plan has to know of the particles.
pub struct Population<'a> {
    pub scene: &'a PreparedScene,
    pub space: &'a Space,
    pub met: &'a MetObjects,
    pub count: usize,
    pub far_distance: f64,
    pub max_submitted_substeps: u32,
}

struct Planner<'a> {
    population: &'a Population<'a>,
    words: Words,
    gauges: Gauges<'a>,
    /// The lattices of the grids, the bulk measures, the heaps and the maps.
    lattices: [Vec<[u32; LATTICE_WORDS as usize]>; 4],
    loads: usize,
    barriers: u32,
}

impl Planner<'_> {
    fn site_of(&mut self, measure: u32, kind: &MeasureKind) -> Checked<Site> {
        let Population { scene, space, count, far_distance, .. } = *self.population;
        let [grids, bulks, heaps, maps] = &mut self.lattices;
        let words = &mut self.words;
        let cells = |words: &mut Words, list: &mut Vec<_>, lattice: Lattice, cell_words: u32, further: u64| {
            let sums = words.take(u64::from(cell_words) * lattice.count());
            list.push(lattice.pack([measure, sums.start as u32, cell_words, further as u32], space));
            sums
        };
        Ok(match kind {
            MeasureKind::Grid(grid) => Site::Grid(cells(words, grids, Lattice::of_cells(grid), 2 * CELL_SUMS, 0)),
            MeasureKind::Bulk(bulk) => Site::Bulk {
                now: cells(words, bulks, Lattice::of_cells(bulk), 2 * CELL_SUMS + 4 * scene.groups.len() as u32, 0),
                recent: cells(words, grids, Lattice::of_cells(bulk), 2 * CELL_SUMS, 0),
            },
            MeasureKind::Heap(groups) => {
                let lattice = Lattice::of_heap(scene, space, groups, count);
                let chosen = words.put(scene.groups_with_ids().map(|(group, _)| groups.contains(&group).into()));
                Site::Heap(lattice, cells(words, heaps, lattice, 2, chosen.into()))
            }
            MeasureKind::Map(grid, _) => {
                let deposits = words.take(4 * grid.count() as u64);
                let peaks = words.take(4);
                Site::Map {
                    sums: peaks.start..cells(words, maps, Lattice::of_map(grid), 4, deposits.start).end,
                    deposits,
                }
            }
            MeasureKind::Surface(target, cell) => {
                Site::Surface(self.gauges.add_surface(words, measure, target, *cell, far_distance)?)
            }
            MeasureKind::Load(target) => {
                self.gauges.add_load(measure, self.loads as u32, target);
                self.loads += 1;
                Site::Load(self.loads - 1)
            }
            MeasureKind::Barrier(target) => {
                self.gauges.add_barrier(self.barriers, target);
                self.barriers += 1;
                Site::Barrier(self.barriers - 1)
            }
        })
    }
}

impl MeasurePlan {
    pub fn new(population: &Population) -> Result<Self> {
        let Population { scene, space, met, count, max_submitted_substeps, .. } = *population;
        let gauges = Gauges::new(scene, met, space);
        let mut planner = Planner {
            population,
            words: Words::default(),
            gauges,
            lattices: Default::default(),
            loads: 0,
            barriers: 0,
        };
        // No measure has more than two lattices.
        planner.words.take(u64::from(LATTICES_START) + 2 * u64::from(LATTICE_WORDS) * scene.measures.len() as u64);
        let sites =
            scene.measures.iter().zip(0..).map(|(measure, index)| planner.site_of(index, &measure.kind).within(index));
        let sites: Vec<Site> =
            sites.collect::<Checked<_>>().within("measures").map_err(|fault| scene.explain(&fault))?;
        let Planner { mut words, gauges, lattices, loads, barriers, .. } = planner;

        let (loads, runouts) = (loads as u64, words.take(RUNOUT_WORDS));
        let stripes = (count / PARTICLES_PER_STRIPE).next_power_of_two().min(MAX_STRIPES) as u64;
        let slots = words.take(u64::from(LOAD_WORDS * max_submitted_substeps) * stripes * loads).start;
        let arrival_room =
            if barriers > 0 { (count * barriers as usize).clamp(ARRIVAL_ROOM[0], ARRIVAL_ROOM[1]) } else { 0 };
        let arrivals = words.take(u64::from(ARRIVAL_WORDS) * arrival_room as u64);
        let sources = gauges.finish(&mut words);
        if words.end > MAX_WORDS {
            let message = format!("need more than {} MiB on the device. Give them fewer cells", (4 * MAX_WORDS) >> 20);
            return Err(scene.explain(&Fault::at("measures", message)));
        }

        let scales = Scales::new(scene);
        let mut head =
            [scales.per_speed, scales.per_length, scales.power, scales.per_runout].map(f32::to_bits).to_vec();
        head.extend([slots as u32, loads as u32, stripes as u32, sources]);
        head.extend([0, arrivals.start as u32, arrival_room as u32, runouts.start as u32]);
        head.resize(LATTICES_START as usize, 1);
        head.extend(lattices.iter().flatten().flatten());
        words.tables.push((0, head));
        let [grids, bulks, heaps, maps] = lattices.map(|list| list.len() as u32);
        let has_surfaces = sites.iter().any(|site| matches!(site, Site::Surface(_)));
        let switches = MeasureSwitches {
            grids,
            bulks,
            heaps,
            maps,
            has_loads: loads > 0,
            has_surfaces,
            has_barriers: barriers > 0,
        };
        Ok(Self { switches, scales, sites, runouts, arrivals, loads, stripes, slots, words })
    }

    /// The sums that go from one step to the next, and so through a checkpoint.
    pub fn lasting(&self) -> impl Iterator<Item = Range<u64>> {
        self.sites.iter().flat_map(|site| match site {
            Site::Bulk { recent: sums, .. } | Site::Grid(sums) | Site::Map { sums, .. } => vec![sums.clone()],
            Site::Surface(parts) => parts.iter().map(|part| part.sums.clone()).collect(),
            Site::Load(_) | Site::Heap(..) | Site::Barrier(_) => Vec::new(),
        })
    }

    /// The sums that start afresh after each sample.
    pub fn since_sample(&self) -> impl Iterator<Item = Range<u64>> {
        self.sites
            .iter()
            .filter_map(|site| if let Site::Bulk { recent, .. } = site { Some(recent.clone()) } else { None })
    }

    /// The sums that start afresh in each census.
    pub fn of_census(&self) -> impl Iterator<Item = Range<u64>> {
        self.sites.iter().filter_map(|site| match site {
            Site::Bulk { now: sums, .. } | Site::Heap(_, sums) => Some(sums.clone()),
            Site::Map { .. } => Some(self.runouts.clone()),
            _ => None,
        })
    }

    pub fn deposits(&self) -> impl Iterator<Item = Range<u64>> {
        self.sites
            .iter()
            .filter_map(|site| if let Site::Map { deposits, .. } = site { Some(deposits.clone()) } else { None })
    }

    /// The loads' slots for the first `substeps` substeps of a submission, if there are any loads.
    pub fn slots(&self, substeps: u32) -> Option<Range<u64>> {
        (self.loads > 0).then(|| self.slots..self.slots + u64::from(LOAD_WORDS * substeps) * self.stripes * self.loads)
    }

    /// Whether some measure has to see each contact with a boundary.
    pub fn reads_boundaries(&self) -> bool {
        let MeasureSwitches { grids, has_loads, has_surfaces, has_barriers, .. } = self.switches;
        grids > 0 || has_loads || has_surfaces || has_barriers
    }
}
