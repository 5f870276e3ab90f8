//! The buffer of the bonds, as `bonds.glsl` describes it.

use vulkano::buffer::Subbuffer;

use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu};
use crate::particles::clumps::narrowed;
use crate::particles::interface::{BONDS_BINDING, BondColumn, BondFate, END_OF_LIST};
use crate::particles::layout::RECORD_BYTES;
use crate::particles::records::Record;
use crate::particles::room::max_part_records;
use crate::scene::Scene;
use crate::state::{BeamSprings, Bond, Fate};

pub struct BondBuffer {
    records: Subbuffer<[Record]>,
    /// As many of the records as can be bound as a storage buffer.
    bindable: Subbuffer<[Record]>,
    /// No grain with this id or a higher one has a bond.
    pub bonded_ids: u32,
    pub count: u32,
}

impl BondBuffer {
    /// The next rebuild says where the grains are.
    pub fn new(gpu: &Gpu, scene: &Scene, bonds: &[Bond]) -> Result<Self> {
        let bonded_ids = bonded_ids(bonds);
        let length = Self::length_for(bonds);
        if length > max_part_records(gpu).into() {
            return Err(Error::Run(format!(
                "the {} bonds need {} MiB in one buffer, more than {} can give them. Lower their `gap`, use fewer \
                 grains, or choose another --device",
                bonds.len(),
                (length * RECORD_BYTES) >> 20,
                gpu.info.name,
            )));
        }
        let records = if bonds.is_empty() { gpu.buffer(0)? } else { gpu.upload(&pack(scene, bonds, bonded_ids))? };
        let bindable = records.clone().slice(..records.len().min(gpu.max_bound_bytes() / RECORD_BYTES));
        Ok(Self { records, bindable, bonded_ids, count: bonds.len() as u32 })
    }

    /// The length of the buffer for these bonds, in records.
    pub fn length_for(bonds: &[Bond]) -> u64 {
        2 * u64::from(bonded_ids(bonds)) + ((BondColumn::COUNT + 2) * bonds.len()) as u64
    }

    pub fn is_oversize(&self) -> bool {
        self.records.len() > self.bindable.len()
    }

    pub fn bindings(&self) -> [Binding; 2] {
        [Binding::buffer(BONDS_BINDING, &self.records), Binding::buffer(BONDS_BINDING + 1, &self.bindable)]
    }

    /// For each id, whether that grain has had a bond and is still there. A rebuild must have followed the upload.
    pub fn read_presence(&self, gpu: &Gpu) -> Result<Vec<bool>> {
        let sites = gpu.download(&self.records.clone().slice(..u64::from(self.bonded_ids)))?;
        Ok(sites.into_iter().map(|[index, ..]| index != END_OF_LIST).collect())
    }

    pub fn read_column(&self, gpu: &Gpu, column: BondColumn) -> Result<Vec<Record>> {
        let start = 2 * u64::from(self.bonded_ids) + column as u64 * u64::from(self.count);
        gpu.download(&self.records.clone().slice(start..start + u64::from(self.count)))
    }

    /// Sets what frames colour each grain by.
    pub fn write_looks(&self, gpu: &Gpu, looks: impl Iterator<Item = f32>) -> Result<()> {
        let looks: Vec<Record> = looks.map(|look| [look.to_bits(), 0, 0, 0]).collect();
        gpu.write(&self.records.clone().slice(u64::from(self.bonded_ids)..), &looks)
    }
}

fn bonded_ids(bonds: &[Bond]) -> u32 {
    bonds.iter().flat_map(|bond| bond.ends).max().map_or(0, |highest| highest + 1)
}

fn pack(scene: &Scene, bonds: &[Bond], bonded_ids: u32) -> Vec<Record> {
    let mut records = vec![Record::default(); BondBuffer::length_for(bonds) as usize];
    let first_column = 2 * bonded_ids as usize;

    // Each site first counts its ends. It then gets an empty run of them, which grows as the bonds are added.
    bonds.iter().flat_map(|bond| bond.ends).for_each(|id| records[id as usize][2] += 1);
    let mut free = (first_column + BondColumn::COUNT * bonds.len()) as u32;
    for site in &mut records[..bonded_ids as usize] {
        let [_, _, count, _] = std::mem::replace(site, [END_OF_LIST, free, free, 0]);
        free += count;
    }
    for (number, bond) in bonds.iter().enumerate() {
        for (column, record) in constants_of(scene, bond) {
            records[first_column + column as usize * bonds.len() + number] = record;
        }
        for side in [0, 1] {
            let site = bond.ends[side] as usize;
            let end = records[site][2] as usize;
            records[end] = [number as u32, side as u32, bond.ends[1 - side], 0];
            records[site][2] += 1;
        }
    }
    records
}

fn constants_of(scene: &Scene, bond: &Bond) -> [(BondColumn, Record); 6] {
    let kind = &scene.bonds[bond.kind];
    let BeamSprings { stretching, bending, twisting } = bond.springs(kind.youngs_modulus);
    let fate = match bond.fate {
        Fate::Intact => BondFate::Intact,
        Fate::Broken { .. } => BondFate::Broken,
        Fate::Gone { .. } => BondFate::Gone,
    };
    let [first_frame, second_frame] = bond.frames.map(|frame| narrowed(frame.to_array()).map(f32::to_bits));
    let floats = |numbers: [f64; 4]| numbers.map(|number| (number as f32).min(f32::MAX).to_bits());
    let [tensile, shear] = [kind.tensile_strength, kind.shear_strength].map(|strength| strength * bond.area());
    [
        (BondColumn::Ends, [bond.ends[0], bond.ends[1], fate.code(), 0]),
        (BondColumn::FirstFrame, first_frame),
        (BondColumn::SecondFrame, second_frame),
        (BondColumn::Springs, floats([bond.length, stretching, bending, twisting])),
        (BondColumn::Sunk, floats([bond.sunk; 4])),
        (BondColumn::Limits, floats([bond.damping_time, bond.radius.recip(), tensile, shear])),
    ]
}
