//! The host's record of the bonds, which follows what the device has done to them.

use super::bonds::{BondBuffer, Fragments};
use super::features::substep_length;
use super::interface::{BondColumn, BondFate, flag};
use super::pipeline::Pipeline;
use super::records::Record;
use crate::error::Result;
use crate::placement::make_bonds;
use crate::scene::ColorBy;
use crate::state::{Bond, BondLoad, BondState, Fate, ParticleColumns};
use crate::substeps::BondLimits;

#[derive(Default)]
pub struct Bonding {
    list: Vec<Bond>,
    fragments: Fragments,
    /// The device's count of changes when those two were last brought up to date.
    seen_changes: Option<u32>,
}

impl Bonding {
    /// Puts these bonds on the device, in place of any that were there. The pipeline must have settled.
    pub fn new(pipeline: &mut Pipeline, list: Vec<Bond>) -> Result<Self> {
        if !list.is_empty() {
            pipeline.fixtures.bonds = BondBuffer::new(&pipeline.gpu, &pipeline.setup.scene, &list)?;
            pipeline.rebind();
            pipeline.forget_lists();
        }
        Ok(Self { list, ..Self::default() })
    }

    /// Adds the bonds that are due after `steps` steps, and returns its warnings. A census must have found `particles`.
    pub fn make_due(
        &mut self,
        pipeline: &mut Pipeline,
        steps: u64,
        particles: &ParticleColumns,
    ) -> Result<Vec<String>> {
        self.catch_up(pipeline, steps)?;
        let scene = pipeline.setup.scene.clone();
        let mut list = self.whole_list(pipeline)?;
        let mut warnings = make_bonds(&scene, steps, particles, &mut list)?;
        let safe = BondLimits::of_made(&scene, &list, particles).iter().map(|it| it.safe).fold(f64::INFINITY, f64::min);
        if substep_length(&scene) > safe {
            let needed = (scene.dt / safe).ceil();
            warnings.push(format!(
                "the bonds that were made after step {steps} may be unstable. Set `substeps` to {needed}"
            ));
        }
        *self = Self::new(pipeline, list)?;
        Ok(warnings)
    }

    /// The bonds' figures after `steps` steps. A census of that state must have been taken.
    pub fn tallies(&mut self, pipeline: &Pipeline, steps: u64) -> Result<BondState> {
        self.catch_up(pipeline, steps)?;
        Ok(BondState { tallies: self.fragments.tallies.clone(), ..BondState::default() })
    }

    /// Adds every bond to those figures, and the fragment of each of these particles.
    pub fn add_detail(&self, pipeline: &Pipeline, particles: &ParticleColumns, state: &mut BondState) -> Result<()> {
        if pipeline.setup.features.switches.has_bonds {
            state.fragments = particles.id.iter().map(|&id| self.fragments.of(id)).collect();
        }
        if self.list.is_empty() {
            return Ok(());
        }
        let read = |column| pipeline.fixtures.bonds.read_column(&pipeline.gpu, column);
        let columns = [read(BondColumn::Force)?, read(BondColumn::FirstTorque)?, read(BondColumn::SecondTorque)?];
        let load = |(number, bond): (usize, &Bond)| {
            // Adding 0 makes every zero positive, whatever the driver has made of it.
            let [tension, tensile, shear] = columns.each_ref().map(|it| f64::from(f32::from_bits(it[number][3])) + 0.0);
            BondLoad { tension, tensile_stress: tensile / bond.area(), shear_stress: shear / bond.area() }
        };
        state.loads = self.list.iter().enumerate().map(load).collect();
        state.list = self.whole_list(pipeline)?;
        Ok(())
    }

    /// Gives the device what the frames of a census are coloured by, and returns the flags for showing it.
    pub fn prepare_frame(&mut self, pipeline: &Pipeline, steps: u64) -> Result<u32> {
        let color_by = pipeline.setup.scene.render.color_by;
        if !matches!(color_by, ColorBy::Fragment | ColorBy::Damage) {
            return Ok(0);
        }
        self.catch_up(pipeline, steps)?;
        let values: Vec<Option<f64>> = match color_by {
            ColorBy::Fragment => self.fragments.shades().collect(),
            _ => self.fragments.damage(&self.list).collect(),
        };
        if !values.is_empty() {
            let looks = values.into_iter().map(|value| value.map_or(0.0, |value| 1.0 + value as f32));
            pipeline.fixtures.bonds.write_looks(&pipeline.gpu, looks)?;
        }
        Ok(flag::SHOW_BONDS)
    }

    /// Every bond, including the values that change on the device from one substep to the next.
    fn whole_list(&self, pipeline: &Pipeline) -> Result<Vec<Bond>> {
        if self.list.is_empty() {
            return Ok(Vec::new());
        }
        let overlaps = pipeline.fixtures.bonds.read_column(&pipeline.gpu, BondColumn::Sunk)?;
        let with_overlap =
            |(&bond, [bits, ..]): (&Bond, Record)| Bond { sunk: f32::from_bits(bits).abs().into(), ..bond };
        Ok(self.list.iter().zip(overlaps).map(with_overlap).collect())
    }

    fn catch_up(&mut self, pipeline: &Pipeline, steps: u64) -> Result<()> {
        let Pipeline { gpu, setup, fixtures, control, .. } = pipeline;
        if self.seen_changes.replace(control.bond_changes) == Some(control.bond_changes) {
            return Ok(());
        }
        let mut present = Vec::new();
        if !self.list.is_empty() {
            present = fixtures.bonds.read_presence(gpu)?;
            for (bond, [_, _, fate, clock]) in
                self.list.iter_mut().zip(fixtures.bonds.read_column(gpu, BondColumn::Ends)?)
            {
                if bond.fate == Fate::Intact && fate != BondFate::Intact.code() {
                    let time = pipeline.substeps_before(clock, steps) as f64 * substep_length(&setup.scene);
                    bond.fate =
                        if fate == BondFate::Broken.code() { Fate::Broken { time } } else { Fate::Gone { time } };
                }
            }
        }
        self.fragments = Fragments::new(&self.list, setup.scene.bonds.len(), present);
        Ok(())
    }
}
