//! The particles' measures from one step to the next: reading them, and taking them through a checkpoint.

use std::collections::BTreeSet;

use glam::{IVec3, UVec3, Vec3};

use super::features::substep_length;
use super::interface::{ARRIVAL_WORDS, LISTS_HEADER};
use super::measures::{Gathered, Reading, Site};
use super::pipeline::Pipeline;
use super::setup::Setup;
use super::space::FixedPoint;
use crate::error::{Error, Result};
use crate::measures::arrival_of;
use crate::state::{Arrival, GroupId, Rock};

impl Pipeline {
    /// A reading of the measures after `steps` steps, which must have finished.
    pub fn reading(&mut self, steps: u64) -> Result<Reading<'_>> {
        self.take_arrivals(steps)?;
        let Self { gpu, setup, fixtures, gathered, .. } = &*self;
        let Setup { scene, measures: plan, units, .. } = setup;
        Ok(Reading { gpu, buffer: &fixtures.measures, scene, plan, units, gathered, steps })
    }

    /// All that the measures have gathered in `steps` steps, in a form that only this solver revision reads.
    pub fn save_measures(&mut self, steps: u64) -> Result<Vec<u8>> {
        self.settle()?;
        self.take_arrivals(steps)?;
        let lasting = self.setup.measures.lasting().map(|sums| self.gpu.download(&self.fixtures.measured(sums)));
        let sums: Vec<Vec<u32>> = lasting.collect::<Result<_>>()?;
        postcard::to_stdvec(&(&self.gathered, sums))
            .map_err(|error| Error::Run(format!("cannot store the measures: {error}")))
    }

    /// Returns whether the bytes suit the scene.
    pub fn resume_measures(&mut self, bytes: &[u8]) -> Result<bool> {
        let Ok((gathered, sums)) = postcard::from_bytes::<(Gathered, Vec<Vec<u32>>)>(bytes) else { return Ok(false) };
        let lasting: Vec<_> = self.setup.measures.lasting().map(|sums| self.fixtures.measured(sums)).collect();
        let is_known = |arrival: &Arrival| matches!(arrival.rock, Rock::Particle { group, .. } if (group as usize) < self.setup.scene.groups.len());
        let suits = sums.iter().map(|own| own.len() as u64).eq(lasting.iter().map(|buffer| buffer.len()))
            && (gathered.loads.len(), gathered.arrivals.len())
                == (self.gathered.loads.len(), self.gathered.arrivals.len())
            && gathered.arrivals.iter().flatten().all(is_known);
        if suits {
            self.gathered = gathered;
            lasting.iter().zip(&sums).try_for_each(|(buffer, own)| self.gpu.write(buffer, own))?;
        }
        Ok(suits)
    }

    /// Empties the device's list of arrivals, which is in no order, after `steps` steps.
    fn take_arrivals(&mut self, steps: u64) -> Result<()> {
        let (plan, scene) = (&self.setup.measures, &self.setup.scene);
        if !plan.switches.has_barriers {
            return Ok(());
        }
        let counter = self.fixtures.measures.clone().slice(u64::from(LISTS_HEADER)..=LISTS_HEADER.into());
        let end = plan.arrivals.start + u64::from(self.gpu.download(&counter)?[0]) * u64::from(ARRIVAL_WORDS);
        if end > plan.arrivals.end {
            let room = (plan.arrivals.end - plan.arrivals.start) / u64::from(ARRIVAL_WORDS);
            return Err(Error::Run(format!(
                "more than {room} particles have reached the barriers between two samples. Lower `report.every`"
            )));
        }
        if end == plan.arrivals.start {
            return Ok(());
        }
        let words = self.gpu.download(&self.fixtures.measured(plan.arrivals.start..end))?;
        self.gpu.write(&counter, &[0])?;
        let substeps = u64::from(self.setup.substeps());
        let with_substep = |record| (self.substeps_before(record_clock(record), steps), record);
        let mut records: Vec<(u64, &[u32])> = words.chunks(ARRIVAL_WORDS as usize).map(with_substep).collect();
        records.sort_by_key(|&(substep, record)| (substep, record[0]));
        // Each sphere of a clump reports its own first meeting with a barrier.
        let ids = |own: &Vec<Arrival>| own.iter().filter(|_| scene.has_clumps()).map(|it| it.rock).collect();
        let mut arrived: Vec<BTreeSet<Rock>> = self.gathered.arrivals.iter().map(ids).collect();
        for (substep, record) in records {
            for (measure, site) in scene.measures.iter().zip(&plan.sites) {
                let &Site::Barrier(barrier) = site else { continue };
                if record[3] >> barrier & 1 != 0 && measure.is_open_after(substep / substeps, scene.dt) {
                    let arrival = unpack_arrival(&self.setup, substep, record);
                    if arrived[barrier as usize].insert(arrival.rock) {
                        self.gathered.arrivals[barrier as usize].push(arrival);
                    }
                }
            }
        }
        Ok(())
    }
}

fn record_clock(record: &[u32]) -> u32 {
    record[2]
}

/// An arrival after `substeps` substeps, from its record as `measure_arrivals.glsl` lists it.
fn unpack_arrival(setup: &Setup, substeps: u64, record: &[u32]) -> Arrival {
    let scene = &setup.scene;
    let floats = |at: usize| Vec3::from_array(std::array::from_fn(|axis| f32::from_bits(record[at + axis]))).as_dvec3();
    let (id, group) = (record[0], record[1]);
    let tile: IVec3 = UVec3::from_slice(&record[8..]).as_ivec3();
    let position = setup.space.point(FixedPoint { tile, within: UVec3::from_slice(&record[4..]) });
    let radius = scene.particles.columns.radius.get(id as usize).copied().unwrap_or(f32::from_bits(record[7]).into());
    let mass = scene.materials[scene.groups[GroupId::from(group)].material].particle_mass(radius);
    let spin_energy = 0.2 * mass * radius * radius * floats(16).length_squared();
    let time = substeps as f64 * substep_length(scene);
    // Adding 0 keeps every zero positive, whatever the driver has made of it.
    arrival_of(scene, time, Rock::Particle { id, group }, [position, floats(12) + 0.0], mass, spin_energy)
}
