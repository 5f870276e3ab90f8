//! The compiled shaders of one scene, bound to its buffers.

use std::collections::BTreeMap;

use super::Setup;
use super::buffers::{Fixtures, Storage};
use super::shaders::Shader;
use crate::error::Result;
use crate::gpu::{Binding, Constant, Gpu, Kernel, Pass};

/// A shader, and whether it is built to take a census.
type Key = (Shader, bool);

/// Each is compiled when it is first needed.
pub struct Kernels {
    gpu: Gpu,
    constants: Vec<Constant>,
    /// For even and odd clocks.
    bindings: [Vec<Binding>; 2],
    compiled: BTreeMap<Key, Kernel>,
    passes: BTreeMap<Key, [Pass; 2]>,
}

impl Kernels {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            constants: Vec::new(),
            bindings: Default::default(),
            compiled: BTreeMap::new(),
            passes: BTreeMap::new(),
        }
    }

    /// Uses these buffers from now on.
    pub fn bind(&mut self, setup: &Setup, fixtures: &Fixtures, storage: &Storage) {
        let [store, state] = storage.oversize(&self.gpu);
        let sizes = [(12, store.into()), (13, state.into())];
        let constants =
            [&setup.features.constants(setup.tuning.level_radii.len())[..], &fixtures.shapes.constants, &sizes]
                .concat();
        if constants != self.constants {
            self.compiled.clear();
        }
        self.constants = constants;
        self.bindings = [0, 1].map(|parity| [fixtures.bindings(), storage.bindings(&self.gpu, parity)].concat());
        self.passes.clear();
    }

    pub fn pass(&mut self, shader: Shader, census: bool, clock: u64) -> Result<&Pass> {
        let key = (shader, census);
        if !self.compiled.contains_key(&key) {
            let constants = [&self.constants[..], &[(11, census.into())]].concat();
            self.compiled.insert(key, Kernel::new(&self.gpu, shader.spirv(&self.gpu), &constants)?);
        }
        if !self.passes.contains_key(&key) {
            let bind = |parity: usize| self.compiled[&key].bind(&self.gpu, &self.bindings[parity]);
            self.passes.insert(key, [bind(0)?, bind(1)?]);
        }
        Ok(&self.passes[&key][clock as usize % 2])
    }
}
