//! How large a device lets buffers and dispatches be.

use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType};

use super::abilities::STORAGE_BUFFERS;

/// Every device allows this many workgroups in a row. It is a power of two, so that shaders divide by it with a shift.
const ROW_WORKGROUPS: u32 = 1 << 15;

/// Vulkan does not say how many threads a device runs at once. A large GPU runs about this many.
const SPARE_THREADS_ON_A_GPU: u32 = 1 << 17;

#[derive(Debug, Clone, Copy)]
pub struct SizeLimits {
    /// The size of the largest storage buffer that a shader can see.
    pub bound_bytes: u64,
    /// The storage buffers that any shader may bind beyond those that it declares, as further items of their arrays.
    pub spare_buffers: u32,
    /// The workgroups in one row of a dispatch.
    pub row_workgroups: u32,
    /// A dispatch of up to this many threads takes hardly longer than a smaller one.
    pub spare_threads: u32,
}

impl SizeLimits {
    pub(super) fn of(device: &PhysicalDevice) -> Self {
        let properties = device.properties();
        let buffers =
            properties.max_per_stage_descriptor_storage_buffers.min(properties.max_descriptor_set_storage_buffers);
        let has_arrays = device.supported_features().shader_storage_buffer_array_dynamic_indexing;
        Self {
            bound_bytes: properties.max_storage_buffer_range.into(),
            spare_buffers: if has_arrays { buffers.saturating_sub(STORAGE_BUFFERS) } else { 0 },
            row_workgroups: ROW_WORKGROUPS,
            spare_threads: if properties.device_type == PhysicalDeviceType::Cpu { 0 } else { SPARE_THREADS_ON_A_GPU },
        }
    }
}
