//! Allocating buffers.

use vulkano::buffer::{Buffer, BufferContents, BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::memory::allocator::{AllocationCreateInfo, MemoryTypeFilter};

use super::device::Gpu;
use super::failure::VulkanResult;
use crate::error::Result;

/// The workgroups of a dispatch along its three axes, and a spare word.
pub type Workgroups = [u32; 4];

impl Gpu {
    /// The size of the largest storage buffer that a shader can see.
    pub fn max_bound_bytes(&self) -> u64 {
        self.limits.bound_bytes
    }

    /// A working buffer in device memory, with undefined contents. It holds at least one item, as Vulkan demands.
    pub fn buffer<T: BufferContents>(&self, length: usize) -> Result<Subbuffer<[T]>> {
        let usage = BufferUsage::STORAGE_BUFFER
            | BufferUsage::UNIFORM_BUFFER
            | BufferUsage::STORAGE_TEXEL_BUFFER
            | BufferUsage::TRANSFER_SRC
            | BufferUsage::TRANSFER_DST;
        self.allocate(length, usage, MemoryTypeFilter::PREFER_DEVICE)
    }

    /// A buffer in which shaders put the sizes of later dispatches.
    pub fn workgroups_buffer(&self, length: usize) -> Result<Subbuffer<[Workgroups]>> {
        let usage = BufferUsage::STORAGE_BUFFER | BufferUsage::INDIRECT_BUFFER;
        self.allocate(length, usage, MemoryTypeFilter::PREFER_DEVICE)
    }

    /// Host memory that holds `data`, for the device to copy from.
    pub(super) fn outgoing<T: BufferContents + Copy>(&self, data: &[T]) -> Result<Subbuffer<[T]>> {
        let filter = MemoryTypeFilter::PREFER_HOST | MemoryTypeFilter::HOST_SEQUENTIAL_WRITE;
        let buffer = self.allocate(data.len(), BufferUsage::TRANSFER_SRC, filter)?;
        buffer.write().failed_to("fill a buffer")?[..data.len()].copy_from_slice(data);
        Ok(buffer)
    }

    /// Cached host memory for the device to copy into.
    pub(super) fn incoming<T: BufferContents>(&self, length: usize) -> Result<Subbuffer<[T]>> {
        let filter = MemoryTypeFilter::PREFER_HOST | MemoryTypeFilter::HOST_RANDOM_ACCESS;
        self.allocate(length, BufferUsage::TRANSFER_DST, filter)
    }

    fn allocate<T: BufferContents>(
        &self,
        length: usize,
        usage: BufferUsage,
        memory_type_filter: MemoryTypeFilter,
    ) -> Result<Subbuffer<[T]>> {
        let create_info = BufferCreateInfo { usage, ..Default::default() };
        let allocation = AllocationCreateInfo { memory_type_filter, ..Default::default() };
        Buffer::new_slice(self.memory.clone(), create_info, allocation, length.max(1) as u64)
            .failed_to("allocate a buffer")
    }
}
