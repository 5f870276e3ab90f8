//! Making sprites from the particles' columns on the device, a chunk at a time.

use std::ops::Range;
use std::sync::Arc;

use vulkano::buffer::{BufferContents, Subbuffer};
use vulkano::descriptor_set::WriteDescriptorSet;
use vulkano::pipeline::ComputePipeline;

use super::commands::{FrameCommands, readable};
use super::palette::{GroupPaint, LAYER_BITS, Palette, Scale};
use super::pipeline::compute_pipeline;
use super::shaders::sprites::{self, Chunk, Placing};
use super::shaders::tally;
use super::sprite::Sprite;
use crate::error::Result;
use crate::gpu::{Gpu, VulkanResult};
use crate::state::ShownParticles;

/// A chunk of this many sprites takes 48 MiB, which is well within the 128 MiB that any device can bind.
pub const CHUNK_LENGTH: usize = 1 << 21;
/// The largest workgroup that every device allows.
const WORKGROUP_SIZE: u32 = 128;
/// Any device can bind a storage buffer from a multiple of this many bytes.
const BINDING_ALIGNMENT: u64 = 256;

/// Entry k counts the particles in a frame for which the end of the colour scale must be doubled k times.
pub type Tally = [u32; 32];

/// The compute shader, and the tables that it colours particles from.
pub struct SpriteMaker {
    gpu: Gpu,
    pipeline: Arc<ComputePipeline>,
    /// The shader that counts particles against the scale. Only a scale that follows the square root can be widened, so
    /// no other has one.
    tally: Option<Arc<ComputePipeline>>,
    /// It starts as the palette's, and a frame may widen it.
    pub scale: Scale,
    groups: Subbuffer<[GroupPaint]>,
    shades: Subbuffer<[u32]>,
    layers: Subbuffer<[u32]>,
    /// It starts as `CHUNK_LENGTH`, and no picture depends on it.
    pub chunk_length: usize,
}

/// The sprites of one view, yet to be made.
#[derive(Clone, Copy)]
pub struct SpriteSource<'a> {
    pub maker: &'a SpriteMaker,
    pub particles: &'a ShownParticles,
    pub placing: Placing,
}

impl SpriteMaker {
    pub fn new(gpu: &Gpu, palette: &Palette) -> Result<Self> {
        let constants =
            [WORKGROUP_SIZE.into(), (palette.shade_by as i32).into(), palette.is_rooted.into(), LAYER_BITS.into()];
        Ok(Self {
            gpu: gpu.clone(),
            pipeline: compute_pipeline(gpu, sprites::load, &constants)?,
            tally: palette.is_rooted.then(|| compute_pipeline(gpu, tally::load, &constants)).transpose()?,
            scale: palette.scale,
            groups: gpu.upload(&palette.groups)?,
            shades: gpu.upload(&palette.shades)?,
            layers: gpu.upload(&palette.packed_layers())?,
            chunk_length: CHUNK_LENGTH,
        })
    }
}

impl SpriteSource<'_> {
    /// Device memory with room for the sprites of any one chunk.
    pub(super) fn chunk_buffer(&self) -> Result<Subbuffer<[Sprite]>> {
        self.maker.gpu.buffer(self.longest_chunk() as usize)
    }

    /// Records the making of each chunk's sprites in `buffer`, and lets `draw` record their use before the next.
    pub(super) fn for_each_chunk(
        &self,
        commands: &mut FrameCommands,
        buffer: &Subbuffer<[Sprite]>,
        mut draw: impl FnMut(&mut FrameCommands, Subbuffer<[Sprite]>) -> Result<()>,
    ) -> Result<()> {
        self.chunks().try_for_each(|chunk| {
            let sprites = self.make(commands, chunk, buffer)?;
            draw(commands, sprites)
        })
    }

    /// Brings the sprites that are `wanted` to the host, in the order of the columns.
    pub fn read(&self, wanted: impl Fn(&Sprite) -> bool) -> Result<Vec<Sprite>> {
        let gpu = &self.maker.gpu;
        let buffer = readable(gpu, self.longest_chunk())?;
        let mut kept = Vec::new();
        for chunk in self.chunks() {
            let mut commands = FrameCommands::begin(gpu)?;
            let made = self.make(&mut commands, chunk, &buffer)?;
            commands.finish()?;
            gpu.traffic.count_read_back(made.size());
            let made = made.read().failed_to("read a buffer")?;
            kept.extend(made.iter().filter(|sprite| sprite.radius > 0.0 && wanted(sprite)));
        }
        Ok(kept)
    }

    /// Counts the particles in the frame against the maker's scale. None if that scale cannot be widened.
    pub fn tally(&self) -> Result<Option<Tally>> {
        let Some(pipeline) = &self.maker.tally else { return Ok(None) };
        let gpu = &self.maker.gpu;
        let buffer = readable::<Tally>(gpu, 1)?;
        buffer.write().failed_to("clear a buffer")?[0] = Tally::default();
        let mut commands = FrameCommands::begin(gpu)?;
        for chunk in self.chunks() {
            let outputs = [WriteDescriptorSet::buffer(5, buffer.clone())];
            self.dispatch(&mut commands, pipeline, chunk, &outputs)?;
        }
        commands.finish()?;
        gpu.traffic.count_read_back(buffer.size());
        Ok(Some(buffer.read().failed_to("read a buffer")?[0]))
    }

    fn longest_chunk(&self) -> u64 {
        self.particles.coarse.len().min(self.maker.chunk_length as u64)
    }

    fn chunks(&self) -> impl Iterator<Item = Range<u64>> {
        let count = self.particles.coarse.len();
        let length = self.maker.chunk_length;
        (0..count).step_by(length).map(move |start| start..count.min(start + length as u64))
    }

    /// Returns the part of `buffer` that the chunk fills.
    fn make(
        &self,
        commands: &mut FrameCommands,
        chunk: Range<u64>,
        buffer: &Subbuffer<[Sprite]>,
    ) -> Result<Subbuffer<[Sprite]>> {
        let maker = self.maker;
        let sprites = buffer.clone().slice(..chunk.end - chunk.start);
        let own_inputs = [
            WriteDescriptorSet::buffer(5, sprites.clone()),
            WriteDescriptorSet::buffer(8, maker.shades.clone()),
            WriteDescriptorSet::buffer(9, maker.layers.clone()),
        ];
        self.dispatch(commands, &maker.pipeline, chunk, &own_inputs)?;
        Ok(sprites)
    }

    /// Runs a shader over a chunk, with `own_inputs` besides those that both shaders take.
    fn dispatch(
        &self,
        commands: &mut FrameCommands,
        pipeline: &Arc<ComputePipeline>,
        chunk: Range<u64>,
        own_inputs: &[WriteDescriptorSet],
    ) -> Result<()> {
        let Self { maker, particles, placing } = *self;
        let count = (chunk.end - chunk.start) as u32;
        let (coarse, coarse_start) = aligned(&particles.coarse, &chunk);
        let (fine, fine_start) = aligned(&particles.fine, &chunk);
        let (looks, looks_start) = aligned(&particles.looks, &chunk);
        // vulkano has not seen the columns and the tables being written. Each such write has a barrier after it that
        // covers compute shaders, and has finished by now.
        let inputs = [
            commands.uniform(0, placing)?,
            commands.uniform(1, Chunk { starts: [coarse_start, fine_start, looks_start], count })?,
            WriteDescriptorSet::buffer(2, coarse),
            WriteDescriptorSet::buffer(3, fine),
            WriteDescriptorSet::buffer(4, looks),
            commands.uniform(6, maker.scale)?,
            WriteDescriptorSet::buffer(7, maker.groups.clone()),
        ];
        commands.dispatch(pipeline, [&inputs, own_inputs].concat(), count.div_ceil(WORKGROUP_SIZE))
    }
}

/// The bytes of a chunk of a column, extended back to an offset that a device can bind, and the index at which the
/// chunk starts within them.
fn aligned<T: BufferContents>(column: &Subbuffer<[T]>, chunk: &Range<u64>) -> (Subbuffer<[u8]>, u32) {
    let part = column.clone().slice(chunk.clone());
    let lead = part.offset() % BINDING_ALIGNMENT;
    let bytes = Subbuffer::new(part.buffer().clone()).slice(part.offset() - lead..part.offset() + part.size());
    (bytes, (lead / size_of::<T>() as u64) as u32)
}
