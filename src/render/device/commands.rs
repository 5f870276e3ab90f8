//! Recording and submitting the drawing of one frame.

use std::sync::Arc;

use vulkano::buffer::{Buffer, BufferContents, BufferCreateInfo, BufferUsage, Subbuffer};
use vulkano::command_buffer::{
    AutoCommandBufferBuilder, BlitImageInfo, ClearDepthStencilImageInfo, CommandBufferUsage, CopyBufferToImageInfo,
    CopyImageInfo, CopyImageToBufferInfo, PrimaryAutoCommandBuffer, PrimaryCommandBufferAbstract, RenderPassBeginInfo,
};
use vulkano::descriptor_set::{DescriptorSet, WriteDescriptorSet};
use vulkano::format::ClearValue;
use vulkano::image::sampler::Filter;
use vulkano::image::view::ImageView;
use vulkano::image::{Image, mip_level_extent};
use vulkano::memory::allocator::{AllocationCreateInfo, MemoryTypeFilter};
use vulkano::pipeline::graphics::viewport::Viewport;
use vulkano::pipeline::{ComputePipeline, GraphicsPipeline, Pipeline};
use vulkano::render_pass::Framebuffer;
use vulkano::sync::GpuFuture;

use super::shaders::Lens;
use super::sprite::Sprite;
use crate::error::Result;
use crate::gpu::{Gpu, VulkanResult};
use crate::render::scenery::{MeshVertex, TriangleBatch};

const DRAW: &str = "draw a frame";

pub struct FrameCommands {
    gpu: Gpu,
    builder: AutoCommandBufferBuilder<PrimaryAutoCommandBuffer>,
}

/// A batch on the device; None if it is empty.
#[derive(Clone, Default)]
pub struct Triangles(Option<VerticesAndIndices>);

type VerticesAndIndices = (Subbuffer<[MeshVertex]>, Subbuffer<[u32]>);

impl Triangles {
    pub fn upload(gpu: &Gpu, batch: &TriangleBatch) -> Result<Self> {
        if batch.indices.is_empty() {
            return Ok(Self(None));
        }
        let vertices = upload(gpu, &batch.vertices, BufferUsage::VERTEX_BUFFER)?;
        Ok(Self(Some((vertices, upload(gpu, &batch.indices, BufferUsage::INDEX_BUFFER)?))))
    }
}

fn upload<T: BufferContents + Copy>(gpu: &Gpu, data: &[T], usage: BufferUsage) -> Result<Subbuffer<[T]>> {
    let buffer = allocate(gpu, data.len() as u64, usage, MemoryTypeFilter::HOST_SEQUENTIAL_WRITE)?;
    buffer.write().failed_to(DRAW)?.copy_from_slice(data);
    Ok(buffer)
}

/// Host memory for the device to fill, by a copy or from a shader.
pub fn readable<T: BufferContents>(gpu: &Gpu, length: u64) -> Result<Subbuffer<[T]>> {
    let usage = BufferUsage::TRANSFER_DST | BufferUsage::STORAGE_BUFFER;
    allocate(gpu, length, usage, MemoryTypeFilter::HOST_RANDOM_ACCESS)
}

fn allocate<T: BufferContents>(
    gpu: &Gpu,
    length: u64,
    usage: BufferUsage,
    access: MemoryTypeFilter,
) -> Result<Subbuffer<[T]>> {
    let allocation =
        AllocationCreateInfo { memory_type_filter: MemoryTypeFilter::PREFER_HOST | access, ..Default::default() };
    Buffer::new_slice(gpu.memory.clone(), BufferCreateInfo { usage, ..Default::default() }, allocation, length)
        .failed_to(DRAW)
}

impl FrameCommands {
    pub fn begin(gpu: &Gpu) -> Result<Self> {
        let allocator = gpu.command_buffers.clone();
        let family = gpu.queue.queue_family_index();
        let builder = AutoCommandBufferBuilder::primary(allocator, family, CommandBufferUsage::OneTimeSubmit);
        Ok(Self { gpu: gpu.clone(), builder: builder.failed_to(DRAW)? })
    }

    pub fn uniform<T: BufferContents + Copy>(&self, binding: u32, block: T) -> Result<WriteDescriptorSet> {
        Ok(WriteDescriptorSet::buffer(binding, upload(&self.gpu, &[block], BufferUsage::UNIFORM_BUFFER)?))
    }

    pub fn table(&self, binding: u32, words: &[u32]) -> Result<WriteDescriptorSet> {
        Ok(WriteDescriptorSet::buffer(binding, upload(&self.gpu, words, BufferUsage::STORAGE_BUFFER)?))
    }

    /// Puts sprites where the device can draw them from.
    pub fn upload_sprites(&self, sprites: &[Sprite]) -> Result<Subbuffer<[Sprite]>> {
        upload(&self.gpu, sprites, BufferUsage::STORAGE_BUFFER)
    }

    /// Records a render pass, with a clear value for each attachment that it clears.
    pub fn pass(
        &mut self,
        framebuffer: &Arc<Framebuffer>,
        clear_values: Vec<Option<ClearValue>>,
        draw: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let begin = RenderPassBeginInfo { clear_values, ..RenderPassBeginInfo::framebuffer(framebuffer.clone()) };
        let viewport = Viewport { extent: framebuffer.extent().map(|side| side as f32), ..Default::default() };
        self.builder.begin_render_pass(begin, Default::default()).failed_to(DRAW)?;
        self.builder.set_viewport(0, [viewport].into_iter().collect()).failed_to(DRAW)?;
        draw(self)?;
        self.builder.end_render_pass(Default::default()).failed_to(DRAW).map(drop)
    }

    pub fn triangles(&mut self, pipeline: &Arc<GraphicsPipeline>, lens: Lens, triangles: &Triangles) -> Result<()> {
        let Some((vertices, indices)) = &triangles.0 else { return Ok(()) };
        self.bind(pipeline, lens, Vec::new())?;
        self.builder.bind_vertex_buffers(0, vertices.clone()).failed_to(DRAW)?;
        self.builder.bind_index_buffer(indices.clone()).failed_to(DRAW)?;
        // SAFETY: a batch's indices name its own vertices, and the shaders index nothing else.
        unsafe { self.builder.draw_indexed(indices.len() as u32, 1, 0, 0, 0) }.failed_to(DRAW).map(drop)
    }

    /// `inputs` are what the fragment shader takes besides the lens.
    pub fn sprites(
        &mut self,
        pipeline: &Arc<GraphicsPipeline>,
        lens: Lens,
        sprites: Subbuffer<[Sprite]>,
        inputs: &[WriteDescriptorSet],
    ) -> Result<()> {
        let count = sprites.len() as u32;
        self.generate(pipeline, lens, [inputs, &[WriteDescriptorSet::buffer(1, sprites)]].concat(), count)
    }

    /// Runs `groups` workgroups of a shader that reads the particles.
    pub fn dispatch(
        &mut self,
        pipeline: &Arc<ComputePipeline>,
        inputs: Vec<WriteDescriptorSet>,
        groups: u32,
    ) -> Result<()> {
        self.gpu.traffic.count_dispatches(1);
        self.builder.bind_pipeline_compute(pipeline.clone()).failed_to(DRAW)?;
        self.bind_inputs(pipeline.as_ref(), inputs)?;
        // SAFETY: the shader keeps within its chunk and its tables, and there is a paint for each particle's group.
        unsafe { self.builder.dispatch([groups, 1, 1]) }.failed_to(DRAW).map(drop)
    }

    /// A render pass that computes each pixel of its one attachment from `inputs`.
    pub fn screen(
        &mut self,
        framebuffer: &Arc<Framebuffer>,
        pipeline: &Arc<GraphicsPipeline>,
        lens: Lens,
        inputs: Vec<WriteDescriptorSet>,
    ) -> Result<()> {
        self.pass(framebuffer, vec![None], |commands| commands.generate(pipeline, lens, inputs, 1))
    }

    /// Draws triangles that the vertex shader makes from their index.
    fn generate(
        &mut self,
        pipeline: &Arc<GraphicsPipeline>,
        lens: Lens,
        inputs: Vec<WriteDescriptorSet>,
        triangles: u32,
    ) -> Result<()> {
        self.bind(pipeline, lens, inputs)?;
        // SAFETY: there is a sprite for each triangle, and the screen passes fetch only within their inputs.
        unsafe { self.builder.draw(3 * triangles, 1, 0, 0) }.failed_to(DRAW).map(drop)
    }

    fn bind(
        &mut self,
        pipeline: &Arc<GraphicsPipeline>,
        lens: Lens,
        mut inputs: Vec<WriteDescriptorSet>,
    ) -> Result<()> {
        inputs.push(self.uniform(0, lens)?);
        self.builder.bind_pipeline_graphics(pipeline.clone()).failed_to(DRAW)?;
        self.bind_inputs(pipeline.as_ref(), inputs)
    }

    fn bind_inputs(&mut self, pipeline: &impl Pipeline, inputs: Vec<WriteDescriptorSet>) -> Result<()> {
        let layout = pipeline.layout().clone();
        let set = DescriptorSet::new(self.gpu.descriptor_sets.clone(), layout.set_layouts()[0].clone(), inputs, []);
        self.builder
            .bind_descriptor_sets(pipeline.bind_point(), layout, 0, set.failed_to(DRAW)?)
            .failed_to(DRAW)
            .map(drop)
    }

    /// Sets a depth image to 0.
    pub fn clear_depth(&mut self, image: &ImageView) -> Result<()> {
        let clear = ClearDepthStencilImageInfo::image(image.image().clone());
        self.builder.clear_depth_stencil_image(clear).failed_to(DRAW).map(drop)
    }

    pub fn copy(&mut self, from: &ImageView, to: &ImageView) -> Result<()> {
        self.builder
            .copy_image(CopyImageInfo::images(from.image().clone(), to.image().clone()))
            .failed_to(DRAW)
            .map(drop)
    }

    /// Puts texels into an image's first mip level, and makes each of the others from the one before.
    pub fn fill_levels(&mut self, image: &Arc<Image>, texels: &[[u8; 4]]) -> Result<()> {
        let source = upload(&self.gpu, texels, BufferUsage::TRANSFER_SRC)?;
        self.builder
            .copy_buffer_to_image(CopyBufferToImageInfo::buffer_image(source, image.clone()))
            .failed_to(DRAW)?;
        let extent = |level| mip_level_extent(image.extent(), level).expect("the image has this level");
        for level in 1..image.mip_levels() {
            let mut blit =
                BlitImageInfo { filter: Filter::Linear, ..BlitImageInfo::images(image.clone(), image.clone()) };
            let region = &mut blit.regions[0];
            region.src_subresource.mip_level = level - 1;
            region.src_offsets[1] = extent(level - 1);
            region.dst_subresource.mip_level = level;
            region.dst_offsets[1] = extent(level);
            self.builder.blit_image(blit).failed_to(DRAW)?;
        }
        Ok(())
    }

    /// Does the work, and waits until it is done.
    pub fn finish(self) -> Result<()> {
        self.gpu.traffic.count_wait();
        let work = self.builder.build().failed_to(DRAW)?.execute(self.gpu.queue.clone()).failed_to(DRAW)?;
        work.then_signal_fence_and_flush().failed_to(DRAW)?.wait(None).failed_to(DRAW)
    }

    /// Does the work, and hands `read` the texels of `image`, row by row from the top.
    pub fn finish_and_read<T: BufferContents, R>(
        mut self,
        image: &ImageView,
        read: impl FnOnce(&[T]) -> R,
    ) -> Result<R> {
        let [width, height, _] = image.image().extent().map(u64::from);
        let texels = readable::<T>(&self.gpu, width * height)?;
        let copy = CopyImageToBufferInfo::image_buffer(image.image().clone(), texels.clone());
        self.builder.copy_image_to_buffer(copy).failed_to(DRAW)?;
        self.gpu.traffic.count_read_back(texels.size());
        self.finish()?;
        Ok(read(&texels.read().failed_to(DRAW)?))
    }
}
