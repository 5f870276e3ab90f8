//! Finding and opening a Vulkan device.

use std::cmp::Reverse;
use std::sync::Arc;

use vulkano::command_buffer::allocator::StandardCommandBufferAllocator;
use vulkano::descriptor_set::allocator::StandardDescriptorSetAllocator;
use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};
use vulkano::device::{Device, DeviceCreateInfo, DeviceFeatures, Queue, QueueCreateInfo, QueueFlags};
use vulkano::instance::{Instance, InstanceCreateFlags, InstanceCreateInfo};
use vulkano::memory::MemoryHeapFlags;
use vulkano::memory::allocator::StandardMemoryAllocator;
use vulkano::{Version, VulkanLibrary};

use super::failure::VulkanResult;
use super::shader_build::ShaderBuild;
use crate::error::{Error, Result};

const NO_DRIVER: &str = "no Vulkan device was found. Install your GPU's Vulkan driver, or lavapipe, which runs on the \
                         CPU: `sudo apt install libvulkan1 mesa-vulkan-drivers` on Debian and Ubuntu";

/// A number below this is taken for an index even if there is no such device. A larger one may be part of a name.
const MAX_LIKELY_DEVICES: usize = 10;

/// An open device with one queue for both compute and graphics. Clones share it.
#[derive(Clone)]
pub struct Gpu {
    pub info: DeviceInfo,
    pub shader_build: ShaderBuild,
    pub device: Arc<Device>,
    pub queue: Arc<Queue>,
    pub memory: Arc<StandardMemoryAllocator>,
    pub command_buffers: Arc<StandardCommandBufferAllocator>,
    pub descriptor_sets: Arc<StandardDescriptorSetAllocator>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeviceInfo {
    pub name: String,
    pub driver: String,
    pub kind: &'static str,
    /// Whether the driver runs on the CPU.
    pub is_software: bool,
    pub memory_bytes: u64,
}

impl DeviceInfo {
    fn is_lavapipe(&self) -> bool {
        self.name.contains("llvmpipe")
    }
}

/// The usable devices, best first.
pub fn list_devices() -> Result<Vec<DeviceInfo>> {
    Ok(usable_devices(InstanceCreateInfo::default())?.iter().map(|(physical, _)| describe(physical)).collect())
}

impl Gpu {
    /// Opens the device that `wanted` gives by its index in [`list_devices`] or by part of its name, else the best.
    pub fn open(wanted: Option<&str>) -> Result<Self> {
        Self::open_in(InstanceCreateInfo::default(), wanted, ShaderBuild::requested()?)
    }

    /// The same, for a run that has the cores to itself. Beside other runs it is slower.
    pub fn open_alone(wanted: Option<&str>) -> Result<Self> {
        let open = || Self::open(wanted);
        #[cfg(target_os = "linux")]
        return super::workers::with_workers_spread(open, |gpu| gpu.as_ref().is_ok_and(|gpu| gpu.info.is_lavapipe()))
            .failed_to("open the device")?;
        #[cfg(not(target_os = "linux"))]
        open()
    }

    pub(super) fn open_in(
        instance: InstanceCreateInfo,
        wanted: Option<&str>,
        build: Option<ShaderBuild>,
    ) -> Result<Self> {
        let devices = usable_devices(instance)?;
        let infos: Vec<DeviceInfo> = devices.iter().map(|(physical, _)| describe(physical)).collect();
        let chosen = wanted.map_or(Ok(0), |wanted| find(&infos, wanted))?;
        let (physical, queue_family_index) = devices[chosen].clone();
        let shader_build = ShaderBuild::choose(build, &physical)?;
        let enabled_features =
            DeviceFeatures { shader_int64: physical.supported_features().shader_int64, ..DeviceFeatures::empty() };
        let queue_create_infos = vec![QueueCreateInfo { queue_family_index, ..Default::default() }];
        let (device, mut queues) =
            Device::new(physical, DeviceCreateInfo { queue_create_infos, enabled_features, ..Default::default() })
                .failed_to("open the device")?;
        Ok(Self {
            info: infos[chosen].clone(),
            shader_build,
            queue: queues.next().ok_or("no queue").failed_to("open the device")?,
            memory: Arc::new(StandardMemoryAllocator::new_default(device.clone())),
            command_buffers: Arc::new(StandardCommandBufferAllocator::new(device.clone(), Default::default())),
            descriptor_sets: Arc::new(StandardDescriptorSetAllocator::new(device.clone(), Default::default())),
            device,
        })
    }
}

fn find(devices: &[DeviceInfo], wanted: &str) -> Result<usize> {
    // Lavapipe calls its device llvmpipe.
    let part = wanted.to_lowercase().replace("lavapipe", "llvmpipe");
    let found = match wanted.parse::<usize>() {
        Ok(index) if index < devices.len() => Some(index),
        Ok(index) if index < MAX_LIKELY_DEVICES => None,
        _ => devices.iter().position(|device| device.name.to_lowercase().contains(&part)),
    };
    found.ok_or_else(|| {
        let known: Vec<String> =
            devices.iter().enumerate().map(|(i, device)| format!("{i} ({})", device.name)).collect();
        Error::Input(format!("--device {wanted} matches no device. Choose from: {}", known.join(", ")))
    })
}

/// Each device with the queue family to use.
fn usable_devices(instance: InstanceCreateInfo) -> Result<Vec<(Arc<PhysicalDevice>, u32)>> {
    let no_driver = || Error::Run(NO_DRIVER.to_owned());
    let library = VulkanLibrary::new().map_err(|_| no_driver())?;
    let create_info = InstanceCreateInfo { flags: InstanceCreateFlags::ENUMERATE_PORTABILITY, ..instance };
    let instance = Instance::new(library, create_info).map_err(|_| no_driver())?;
    let mut devices: Vec<_> = (instance.enumerate_physical_devices().map_err(|_| no_driver())?)
        .filter(|physical| physical.api_version() >= Version::V1_1)
        .filter_map(|physical| {
            let needed = QueueFlags::COMPUTE | QueueFlags::GRAPHICS;
            let family = physical.queue_family_properties().iter().position(|f| f.queue_flags.contains(needed))?;
            Some((physical, family as u32))
        })
        .collect();
    devices.sort_by_key(|(physical, _)| {
        let info = describe(physical);
        let (rank, _) = rank_and_kind(physical);
        (rank, Reverse(info.is_lavapipe()), Reverse(info.memory_bytes))
    });
    if devices.is_empty() { Err(no_driver()) } else { Ok(devices) }
}

/// A rank, lowest best, and a name.
fn rank_and_kind(physical: &PhysicalDevice) -> (u8, &'static str) {
    match physical.properties().device_type {
        PhysicalDeviceType::DiscreteGpu => (0, "discrete GPU"),
        PhysicalDeviceType::IntegratedGpu => (1, "integrated GPU"),
        PhysicalDeviceType::VirtualGpu => (2, "virtual GPU"),
        PhysicalDeviceType::Cpu => (3, "software"),
        _ => (4, "other"),
    }
}

fn memory_bytes(physical: &PhysicalDevice) -> u64 {
    let heaps = physical.memory_properties().memory_heaps.iter();
    heaps.filter(|heap| heap.flags.contains(MemoryHeapFlags::DEVICE_LOCAL)).map(|heap| heap.size).max().unwrap_or(0)
}

fn describe(physical: &PhysicalDevice) -> DeviceInfo {
    let properties = physical.properties();
    let (_, kind) = rank_and_kind(physical);
    let named: Vec<&str> =
        [&properties.driver_name, &properties.driver_info].into_iter().flatten().map(String::as_str).collect();
    DeviceInfo {
        name: properties.device_name.clone(),
        driver: match named.is_empty() {
            true => format!("version {}", properties.driver_version),
            false => named.join(" ").trim().to_owned(),
        },
        kind,
        is_software: properties.device_type == PhysicalDeviceType::Cpu,
        memory_bytes: memory_bytes(physical),
    }
}
