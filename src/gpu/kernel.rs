//! Compute pipelines, and the buffers that they are bound to.

use std::sync::Arc;

use vulkano::buffer::view::{BufferView, BufferViewCreateInfo};
use vulkano::buffer::{BufferUsage, Subbuffer};
use vulkano::descriptor_set::layout::DescriptorType;
use vulkano::descriptor_set::{DescriptorSet, WriteDescriptorSet};
use vulkano::format::Format;
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::layout::PipelineDescriptorSetLayoutCreateInfo;
use vulkano::pipeline::{ComputePipeline, Pipeline, PipelineLayout, PipelineShaderStageCreateInfo};
use vulkano::shader::spirv::bytes_to_words;
use vulkano::shader::{ShaderModule, ShaderModuleCreateInfo};

use super::bake::{Constant, bake};
use super::device::Gpu;
use super::failure::VulkanResult;
use super::float_controls;
use super::prune::prune;
use crate::error::{Error, Result};

const BIND: &str = "bind buffers";

/// A compiled compute shader.
pub struct Kernel {
    pipeline: Arc<ComputePipeline>,
}

/// A buffer, or an array of them, with its binding number in set 0.
#[derive(Clone)]
pub struct Binding {
    number: u32,
    buffers: Vec<Subbuffer<[u8]>>,
}

/// A kernel with its buffers, ready to dispatch.
#[derive(Clone)]
pub struct Pass {
    pub(super) pipeline: Arc<ComputePipeline>,
    pub(super) set: Arc<DescriptorSet>,
    /// It is bound to a buffer that holds the sizes of dispatches, so it may write them.
    pub(super) sizes_dispatches: bool,
}

impl Binding {
    pub fn buffer<T: ?Sized>(number: u32, buffer: &Subbuffer<T>) -> Self {
        Self::array(number, std::slice::from_ref(buffer))
    }

    pub fn array<T: ?Sized>(number: u32, buffers: &[Subbuffer<T>]) -> Self {
        Self { number, buffers: buffers.iter().map(|buffer| buffer.as_bytes().clone()).collect() }
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(Subbuffer::size).sum()
    }

    fn holds_workgroups(&self) -> bool {
        self.buffers.iter().any(|buffer| buffer.buffer().usage().contains(BufferUsage::INDIRECT_BUFFER))
    }

    /// Binds the buffer as whichever type the shader declares.
    fn write(&self, gpu: &Gpu, wanted: DescriptorType) -> Result<WriteDescriptorSet> {
        if wanted == DescriptorType::StorageTexelBuffer {
            let create_info = BufferViewCreateInfo { format: Format::R32G32B32A32_UINT, ..Default::default() };
            let view = BufferView::new(self.buffers[0].clone(), create_info).failed_to(BIND)?;
            return Ok(WriteDescriptorSet::buffer_view(self.number, view));
        }
        if let Some(oversize) = self.buffers.iter().find(|buffer| buffer.size() > gpu.max_bound_bytes()) {
            return Err(Error::Run(format!(
                "the scene needs a buffer of {} MiB, but {} binds at most {} MiB. Make it smaller, or choose \
                 another --device",
                oversize.size() >> 20,
                gpu.info.name,
                gpu.max_bound_bytes() >> 20
            )));
        }
        Ok(WriteDescriptorSet::buffer_array(self.number, 0, self.buffers.clone()))
    }
}

impl Kernel {
    /// `spirv` is one of the modules that the build script wrote. Constants that it lacks are left out.
    pub fn new(gpu: &Gpu, spirv: &'static [u8], constants: &[Constant]) -> Result<Self> {
        const ACTION: &str = "compile a shader";
        let words = prune(&bake(&bytes_to_words(spirv).failed_to(ACTION)?, constants));
        let words = float_controls::declare(&words, &gpu.float_controls);
        // SAFETY: the module is shaderc's output, with some constants in place of others of the same types, without
        // the calls that cannot be reached, and with execution modes that the device has.
        let module = unsafe { ShaderModule::new(gpu.device.clone(), ShaderModuleCreateInfo::new(&words)) };
        let module = module.failed_to(ACTION)?;
        let stage = PipelineShaderStageCreateInfo::new(module.entry_point("main").ok_or("no main").failed_to(ACTION)?);
        let layout_info = PipelineDescriptorSetLayoutCreateInfo::from_stages([&stage])
            .into_pipeline_layout_create_info(gpu.device.clone());
        let layout = PipelineLayout::new(gpu.device.clone(), layout_info.failed_to(ACTION)?).failed_to(ACTION)?;
        let create_info = ComputePipelineCreateInfo::stage_layout(stage, layout);
        Ok(Self { pipeline: ComputePipeline::new(gpu.device.clone(), None, create_info).failed_to(ACTION)? })
    }

    /// Binds those of `bindings` that the shader uses, so that kernels can share one list.
    pub fn bind(&self, gpu: &Gpu, bindings: &[Binding]) -> Result<Pass> {
        let layout = self.pipeline.layout().set_layouts()[0].clone();
        let writes = layout.bindings().iter().map(|(&number, wanted)| {
            let binding = bindings.iter().find(|binding| binding.number == number);
            let binding = binding.ok_or_else(|| format!("nothing for binding {number}")).failed_to(BIND)?;
            binding.write(gpu, wanted.descriptor_type)
        });
        let writes = writes.collect::<Result<Vec<_>>>()?;
        let mut used = bindings.iter().filter(|binding| layout.bindings().contains_key(&binding.number));
        let sizes_dispatches = used.any(Binding::holds_workgroups);
        let set = DescriptorSet::new(gpu.descriptor_sets.clone(), layout, writes, []).failed_to(BIND)?;
        Ok(Pass { pipeline: self.pipeline.clone(), set, sizes_dispatches })
    }
}
