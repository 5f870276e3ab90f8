//! The compiled shaders of one scene, bound to its buffers.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::division::Division;
use super::fixtures::Fixtures;
use super::interface::Shader;
use super::setup::Setup;
use super::storage::Storage;
use crate::error::Result;
use crate::gpu::{Binding, Constant, Gpu, Kernel, Pass};

/// Shaders that are compiled side by side take tens of megabytes more, and how many depends on which of them meet. So a
/// scene with fewer particles than this compiles one at a time, and its peak memory is the same in every run.
const MIN_PARTICLES_SIDE_BY_SIDE: u32 = 5000;

/// Each shader is compiled when it is first needed, so a scene never waits for one that it does not use.
pub struct Kernels {
    gpu: Gpu,
    constants: Vec<Constant>,
    compiles_side_by_side: bool,
    /// There are bindings and passes for even and for odd clocks, since the two states swap.
    bindings: [Vec<Binding>; 2],
    compiled: BTreeMap<Shader, Kernel>,
    passes: BTreeMap<Shader, [Pass; 2]>,
}

impl Kernels {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            constants: Vec::new(),
            compiles_side_by_side: false,
            bindings: Default::default(),
            compiled: BTreeMap::new(),
            passes: BTreeMap::new(),
        }
    }

    /// Uses these buffers from now on.
    pub fn bind(&mut self, setup: &Setup, fixtures: &Fixtures, storage: &Storage) {
        let constants = [
            setup.features.switches.constants(),
            setup.measures.switches.constants(),
            storage.switches(&self.gpu, setup, &fixtures.bonds).constants(),
            Division::new(&self.gpu, setup, &storage.layout).switches.constants(),
            storage.layout.column_constants(),
            fixtures.shapes.constants.clone(),
        ]
        .concat();
        if constants != self.constants {
            self.compiled.clear();
        }
        self.constants = constants;
        self.compiles_side_by_side = storage.layout.capacity >= MIN_PARTICLES_SIDE_BY_SIDE;
        self.bindings = [0, 1].map(|parity| [fixtures.bindings(), storage.bindings(&self.gpu, parity)].concat());
        self.passes.clear();
    }

    /// Compiles those of the shaders that are new.
    pub fn prepare(&mut self, shaders: impl Iterator<Item = Shader>) -> Result<()> {
        let Self { gpu, constants, .. } = &*self;
        let mut new: Vec<Shader> = shaders.filter(|shader| !self.compiled.contains_key(shader)).collect();
        // The largest start first, so that the cores finish together.
        new.sort_by_key(|&shader| (Reverse(shader.spirv(gpu.shader_build).len()), shader));
        new.dedup();
        let compile = |shader: Shader| Ok((shader, Kernel::new(gpu, shader.spirv(gpu.shader_build), constants)?));
        let kernels: Result<Vec<(Shader, Kernel)>> = match self.compiles_side_by_side && new.len() > 1 {
            true => new.into_iter().par_bridge().map(compile).collect(),
            false => new.into_iter().map(compile).collect(),
        };
        self.compiled.extend(kernels?);
        Ok(())
    }

    /// The shader must have been prepared.
    pub fn pass(&mut self, shader: Shader, is_odd: bool) -> Result<&Pass> {
        if !self.passes.contains_key(&shader) {
            let bind = |parity: usize| self.compiled[&shader].bind(&self.gpu, &self.bindings[parity]);
            self.passes.insert(shader, [bind(0)?, bind(1)?]);
        }
        Ok(&self.passes[&shader][usize::from(is_odd)])
    }
}
