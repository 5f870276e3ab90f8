//! An open Vulkan device.

use std::sync::Arc;

use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::descriptor_set::allocator::StandardDescriptorSetAllocator;
use vulkano::device::{Device, DeviceCreateInfo, DeviceExtensions, DeviceFeatures, Queue, QueueCreateInfo};
use vulkano::memory::allocator::StandardMemoryAllocator;

use super::abilities::Needs;
use super::candidates::{Candidate, DeviceInfo};
use super::failure::VulkanResult;
use super::float_controls::{self, FloatControl};
use super::lavapipe::LavapipeSkills;
use super::limits::SizeLimits;
use super::shader_build::ShaderBuild;
use super::traffic::TrafficMeter;
use crate::error::{Error, Result};

/// Each is enabled where the device has it.
const EXTENSIONS: DeviceExtensions =
    DeviceExtensions { khr_portability_subset: true, khr_shader_float_controls: true, ..DeviceExtensions::empty() };
const FEATURES: DeviceFeatures = DeviceFeatures {
    shader_int64: true,
    shader_storage_buffer_array_dynamic_indexing: true,
    mutable_comparison_samplers: true,
    ..DeviceFeatures::empty()
};

/// An open device with one queue for all its work. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub info: DeviceInfo,
    /// Warnings about its arithmetic and its shaders, and about better devices that could not be used.
    pub warnings: Vec<String>,
    pub shader_build: ShaderBuild,
    pub lavapipe: LavapipeSkills,
    pub(super) float_controls: Vec<FloatControl>,
    /// The device's own limits, unless a test has lowered them.
    pub limits: SizeLimits,
    pub traffic: Arc<TrafficMeter>,
    pub device: Arc<Device>,
    pub queue: Arc<Queue>,
    pub memory: Arc<StandardMemoryAllocator>,
    pub command_buffers: Arc<StandardCommandBufferAllocator>,
    pub descriptor_sets: Arc<StandardDescriptorSetAllocator>,
}

impl Gpu {
    pub(super) fn create(candidate: &Candidate, build: Option<ShaderBuild>) -> Result<Self> {
        const OPEN: &str = "open the device";
        let Candidate { physical, queue_family, info } = candidate;
        let shader_build = ShaderBuild::choose(build, physical);
        let create_info = DeviceCreateInfo {
            queue_create_infos: vec![QueueCreateInfo { queue_family_index: *queue_family, ..Default::default() }],
            enabled_extensions: EXTENSIONS.intersection(physical.supported_extensions()),
            enabled_features: FEATURES.intersection(physical.supported_features()),
            ..Default::default()
        };
        let (device, mut queues) = Device::new(physical.clone(), create_info).failed_to(OPEN)?;
        Ok(Self {
            info: info.clone(),
            warnings: Vec::new(),
            shader_build,
            lavapipe: LavapipeSkills::of(physical, shader_build),
            float_controls: float_controls::supported(physical),
            limits: SizeLimits::of(physical),
            traffic: Arc::default(),
            queue: queues.next().ok_or("no queue").failed_to(OPEN)?,
            memory: Arc::new(StandardMemoryAllocator::new_default(device.clone())),
            command_buffers: Arc::new(StandardCommandBufferAllocator::new(device.clone(), Default::default())),
            descriptor_sets: Arc::new(StandardDescriptorSetAllocator::new(device.clone(), Default::default())),
            device,
        })
    }

    /// The same device for one simulation, with counts of its traffic that start at 0 and that no other adds to.
    ///
    /// An allocator keeps a pool for every layout and thread that it has ever served. So each simulation gets its own
    /// allocators, which end with it.
    pub fn for_one_simulation(&self) -> Self {
        Self {
            traffic: Arc::default(),
            command_buffers: Arc::new(StandardCommandBufferAllocator::new(self.device.clone(), Default::default())),
            descriptor_sets: Arc::new(StandardDescriptorSetAllocator::new(self.device.clone(), Default::default())),
            ..self.clone()
        }
    }

    /// Refuses a device that lacks something. It is for a need that shows only after the device was chosen.
    pub fn require(&self, needs: Needs) -> Result<()> {
        match self.info.abilities.shortfall(needs) {
            Some(shortfall) => Err(Error::Run(format!("{} {shortfall}. Choose another --device", self.info.name))),
            None => Ok(()),
        }
    }
}
