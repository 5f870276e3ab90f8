//! Where everything lies in the measures' buffer. Addresses count words.
//!
//! In order: the headers and the lattices; the deposits; the sums that last through the run; those of a census; the
//! loads' slots; the arrivals; and the tables.

use std::ops::Range;
use std::sync::Arc;

use super::gauges::Gauges;
use super::lattice::Lattice;
use crate::error::Result;
use crate::particles::interface::{
    ARRIVAL_WORDS, CELL_SUMS, LATTICE_WORDS, LATTICES_START, LOAD_WORDS, MeasureSwitches, OPEN_FLAGS,
};
use crate::particles::met_objects::MetObjects;
use crate::particles::space::{FixedPoint, Space};
use crate::prepare::PreparedScene;
use crate::scene::{Fault, MAX_BARRIERS, MAX_MEASURES, MeasureKind, Within};
use crate::state::{Facet, ObjectId};

/// 2 GiB, which lavapipe can still bind.
const MAX_WORDS: u64 = 1 << 29;
/// The loads' slots have a stripe for about this many particles, up to the second number.
const PARTICLES_PER_STRIPE: usize = 16_384;
const MAX_STRIPES: usize = 32;
/// The list is emptied at each sample. It has room for every particle at every barrier, within these.
const ARRIVAL_ROOM: [usize; 2] = [16_384, 2_000_000];
/// Where the slowest speed that matters is concerned, a scene is taken to move by at least this many radii in a substep.
const MIN_TYPICAL_TRAVEL: f64 = 1e-3;
const POWER_PER_SPEED: f64 = 16.0;
/// The sums of the run-outs: a count, two wide sums, and the greatest square.
const RUNOUT_WORDS: u64 = 8;

const _: () = assert!((LATTICES_START - OPEN_FLAGS) as usize == MAX_MEASURES && MAX_BARRIERS < u32::BITS as usize);

pub struct MeasurePlan {
    pub switches: MeasureSwitches,
    pub scales: Scales,
    /// One for each of the scene's measures.
    pub sites: Vec<Site>,
    pub lasting: Range<u64>,
    pub census: Range<u64>,
    pub deposits: Range<u64>,
    /// They lie at the start of the census's sums.
    pub runouts: Range<u64>,
    pub loads: u64,
    pub stripes: u64,
    slots: u64,
    pub arrivals: Range<u64>,
    /// The words at the start of the buffer, and those after the arrivals.
    pub head: Vec<u32>,
    pub tables: Vec<u32>,
}

/// The shaders' `Scales`.
#[derive(Debug, Clone, Copy)]
pub struct Scales {
    pub per_speed: f32,
    pub per_length: f32,
    pub power: f32,
    pub per_runout: f32,
}

/// Where one measure's sums lie.
pub enum Site {
    /// By its number among the loads.
    Load(usize),
    /// A bulk measure, a grid or a heap.
    Cells(Lattice, Range<u64>),
    /// The whole map's peaks and then its cells; and its deposits.
    Map(Range<u64>, Range<u64>),
    Surface(Vec<SurfaceSite>),
    /// By its bit in a particle's marks.
    Barrier(u32),
}

pub struct SurfaceSite {
    pub object: Option<ObjectId>,
    pub facets: Arc<[Facet]>,
    pub sums: Range<u64>,
}

/// What the plan has to know of the particles.
pub struct Population<'a> {
    pub scene: &'a PreparedScene,
    pub space: &'a Space,
    pub met: &'a MetObjects,
    pub count: usize,
    /// The one that the tallies' units are fitted to.
    pub radius: f64,
    pub far_distance: f64,
    pub max_submitted_substeps: u32,
}

/// Hands out the words of the buffer in order.
struct Cursor(u64);

impl Cursor {
    fn take(&mut self, words: u64) -> Range<u64> {
        let start = self.0;
        self.0 += words.next_multiple_of(4);
        start..start + words
    }
}

impl MeasurePlan {
    pub fn new(population: &Population) -> Result<Self> {
        let Population { scene, space, met, count, .. } = *population;
        let kinds = || scene.measures.iter().map(|measure| &measure.kind);
        let count_of = |is: fn(&MeasureKind) -> bool| kinds().filter(|kind| is(kind)).count();
        let loads = count_of(|kind| matches!(kind, MeasureKind::Load(_)));
        let barriers = count_of(|kind| matches!(kind, MeasureKind::Barrier(_)));
        let switches = MeasureSwitches {
            grids: count_of(|kind| matches!(kind, MeasureKind::Grid(_))) as u32,
            bulks: count_of(|kind| matches!(kind, MeasureKind::Bulk(_))) as u32,
            heaps: count_of(|kind| matches!(kind, MeasureKind::Heap(_))) as u32,
            maps: count_of(|kind| matches!(kind, MeasureKind::Map(..))) as u32,
            has_loads: loads > 0,
            has_surfaces: kinds().any(|kind| matches!(kind, MeasureKind::Surface(..))),
            has_barriers: barriers > 0,
        };
        let mut gauges = Gauges::new(scene, met, space.point(FixedPoint::default()));
        let mut surfaces = Vec::new();
        for (index, kind) in kinds().enumerate() {
            let MeasureKind::Surface(target, cell) = kind else { continue };
            let parts = gauges.surface_parts(target, *cell, population.far_distance).within(index).within("measures");
            surfaces.push((index, parts.map_err(|fault| scene.explain(&fault))?));
        }

        // Each kind's sums are laid out in turn, which is also the order of the lattices.
        let lattices = switches.grids + switches.bulks + switches.heaps + switches.maps;
        let mut cursor = Cursor((LATTICES_START + LATTICE_WORDS * lattices).into());
        let mut sites: Vec<Option<Site>> = kinds().map(|_| None).collect();
        let mut place =
            |cursor: &mut Cursor, site_of: &mut dyn FnMut(&mut Cursor, usize, &MeasureKind) -> Option<Site>| {
                let start = cursor.0;
                for (index, kind) in kinds().enumerate() {
                    sites[index] = site_of(cursor, index, kind).or(sites[index].take());
                }
                start..cursor.0
            };
        let cell_words = |groups: usize| 2 * (u64::from(CELL_SUMS) + 2 * groups as u64);
        let cells = |cursor: &mut Cursor, lattice: Lattice, words: u64| {
            Site::Cells(lattice, cursor.take(words * lattice.count()))
        };
        let map_words: u64 =
            kinds().map(|kind| if let MeasureKind::Map(grid, _) = kind { 4 * grid.count() as u64 } else { 0 }).sum();
        let deposits = cursor.take(map_words);
        let mut next_deposits = Cursor(deposits.start);
        let lasting = place(&mut cursor, &mut |cursor, index, kind| match kind {
            MeasureKind::Grid(grid) => Some(cells(cursor, Lattice::of_cells(grid), cell_words(0))),
            MeasureKind::Map(grid, _) => {
                let words = 4 * grid.count() as u64;
                Some(Site::Map(cursor.take(4 + words), next_deposits.take(words)))
            }
            MeasureKind::Surface(..) => {
                let parts = surfaces.iter().filter(|(own, _)| *own == index).flat_map(|(_, parts)| parts);
                let site = |part: &super::gauges::SurfacePart| SurfaceSite {
                    object: part.object,
                    facets: part.facets.clone(),
                    sums: cursor.take(4 * part.facets.len() as u64),
                };
                Some(Site::Surface(parts.map(site).collect()))
            }
            _ => None,
        });
        let runouts = cursor.take(RUNOUT_WORDS);
        let (mut next_load, mut next_barrier) = (0.., 0..);
        let of_census = place(&mut cursor, &mut |cursor, _, kind| match kind {
            MeasureKind::Bulk(bulk) => Some(cells(cursor, Lattice::of_cells(bulk), cell_words(scene.groups.len()))),
            MeasureKind::Heap(groups) => Some(cells(cursor, Lattice::of_heap(scene, space, groups, count), 2)),
            MeasureKind::Load(_) => next_load.next().map(Site::Load),
            MeasureKind::Barrier(_) => next_barrier.next().map(Site::Barrier),
            _ => None,
        });
        let sites: Vec<Site> = sites.into_iter().flatten().collect();
        let stripes = (count / PARTICLES_PER_STRIPE).next_power_of_two().min(MAX_STRIPES) as u64;
        let slots =
            cursor.take(u64::from(LOAD_WORDS * population.max_submitted_substeps) * stripes * loads as u64).start;
        let arrival_room =
            if barriers > 0 { (count * barriers).clamp(ARRIVAL_ROOM[0], ARRIVAL_ROOM[1]) as u64 } else { 0 };
        let arrivals = cursor.take(u64::from(ARRIVAL_WORDS) * arrival_room);

        gauges.start_at(cursor.0 as u32);
        let mut ordered: Vec<(u32, [u32; LATTICE_WORDS as usize])> = Vec::new();
        for ((kind, site), index) in kinds().zip(&sites).zip(0..) {
            match (kind, site) {
                (MeasureKind::Load(target), &Site::Load(load)) => gauges.add_load(index, load as u32, target),
                (MeasureKind::Barrier(target), &Site::Barrier(barrier)) => gauges.add_barrier(barrier, target),
                (MeasureKind::Map(grid, _), Site::Map(sums, deposits)) => {
                    let head = [index, sums.start as u32 + 4, 4, deposits.start as u32];
                    ordered.push((3, Lattice::of_map(grid).pack(head, space)));
                }
                (_, Site::Cells(lattice, sums)) => {
                    let (rank, further) = match kind {
                        MeasureKind::Heap(groups) => {
                            (2, gauges.append(scene.groups_with_ids().map(|(group, _)| groups.contains(&group).into())))
                        }
                        _ => (matches!(kind, MeasureKind::Bulk(_)).into(), 0),
                    };
                    let words = (sums.end - sums.start) / lattice.count();
                    ordered.push((rank, lattice.pack([index, sums.start as u32, words as u32, further], space)));
                }
                (_, Site::Surface(part_sites)) => {
                    let parts = surfaces.iter().filter(|(own, _)| *own == index as usize).flat_map(|(_, parts)| parts);
                    parts
                        .zip(part_sites)
                        .for_each(|(part, site)| gauges.add_surface(index, site.sums.start as u32, part));
                }
                _ => unreachable!("each site was made for its measure's kind"),
            }
        }
        ordered.sort_by_key(|&(rank, _)| rank);
        let (sources, tables) = gauges.finish();
        if cursor.0 + tables.len() as u64 > MAX_WORDS {
            let message = format!("need more than {} MiB on the device. Give them fewer cells", (4 * MAX_WORDS) >> 20);
            return Err(scene.explain(&Fault::at("measures", message)));
        }

        let scales = Scales::new(population);
        let mut head =
            [scales.per_speed, scales.per_length, scales.power, scales.per_runout].map(f32::to_bits).to_vec();
        head.extend([slots as u32, loads as u32, stripes as u32, sources]);
        head.extend([0, arrivals.start as u32, arrival_room as u32, runouts.start as u32]);
        head.resize(LATTICES_START as usize, 1);
        head.extend(ordered.into_iter().flat_map(|(_, words)| words));
        let (census, loads) = (runouts.start..of_census.end, loads as u64);
        Ok(Self {
            switches,
            scales,
            sites,
            lasting,
            census,
            deposits,
            runouts,
            loads,
            stripes,
            slots,
            arrivals,
            head,
            tables,
        })
    }

    pub fn words(&self) -> usize {
        self.arrivals.end as usize + self.tables.len()
    }

    /// The loads' slots for the first so many substeps of a submission.
    pub fn slots(&self, substeps: u32) -> Range<u64> {
        self.slots..self.slots + u64::from(LOAD_WORDS * substeps) * self.stripes * self.loads
    }

    /// Whether some measure has to see each contact with a boundary.
    pub fn reads_boundaries(&self) -> bool {
        let MeasureSwitches { grids, bulks, has_loads, has_surfaces, has_barriers, .. } = self.switches;
        grids + bulks > 0 || has_loads || has_surfaces || has_barriers
    }
}

impl Scales {
    fn new(&Population { scene, radius, .. }: &Population) -> Self {
        let substep = scene.dt / f64::from(scene.stepping.substeps);
        let speed = scene.stepping.expected_speed.max(MIN_TYPICAL_TRAVEL * radius / substep);
        let diagonal = scene.terrain.as_ref().map_or(1.0, |terrain| terrain.heightmap.size.length());
        Self {
            per_speed: speed.recip() as f32,
            per_length: radius.recip() as f32,
            power: (POWER_PER_SPEED / speed) as f32,
            per_runout: diagonal.recip() as f32,
        }
    }
}
