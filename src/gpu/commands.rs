//! Recording and submitting compute work.
//!
//! Barriers make the commands run as if one after another. vulkano's automatic barriers take time quadratic in the number
//! of dispatches, and a step has hundreds. A barrier costs a GPU as much as a small dispatch, so copies between
//! different buffers share one.

use std::any::Any;
use std::sync::Arc;

use vulkano::VulkanObject;
use vulkano::buffer::{Buffer, BufferContents, Subbuffer};
use vulkano::command_buffer::{
    CommandBuffer, CommandBufferBeginInfo, CommandBufferLevel, CommandBufferUsage, CopyBufferInfo,
    DispatchIndirectCommand, RecordingCommandBuffer,
};
use vulkano::pipeline::{Pipeline, PipelineBindPoint};
use vulkano::query::{QueryPool, QueryPoolCreateInfo, QueryResultFlags, QueryType};
use vulkano::sync::fence::Fence;
use vulkano::sync::{AccessFlags, DependencyInfo, MemoryBarrier, PipelineStage, PipelineStages};

use super::buffers::Workgroups;
use super::device::Gpu;
use super::failure::VulkanResult;
use super::kernel::Pass;
use crate::error::Result;

const RECORD: &str = "record commands";

/// Commands being recorded.
///
/// The `unsafe` calls here need two things: that resources outlive the work, which `held` and [`Pending`] see to, and
/// that accesses are ordered, which the barriers do. Shaders must keep within their buffers.
pub struct Commands {
    gpu: Gpu,
    /// These run first, in order.
    earlier: Vec<Arc<Recording>>,
    recording: RecordingCommandBuffer,
    held: Vec<Arc<dyn Any + Send + Sync>>,
    /// The buffers that have been filled or copied since the last barrier.
    in_transfer: Vec<Arc<Buffer>>,
    dispatches: u64,
}

/// Commands that have been recorded, with all that they use.
pub struct Recording {
    commands: CommandBuffer,
    _held: Vec<Arc<dyn Any + Send + Sync>>,
    dispatches: u64,
}

/// Submitted work. Dropping it waits for the device.
pub struct Pending {
    fence: Fence,
    _recordings: Vec<Arc<Recording>>,
}

/// Device timestamps, for profiling.
pub struct Stopwatch {
    pool: Arc<QueryPool>,
    marks: u32,
    seconds_per_tick: f64,
}

impl Commands {
    pub fn begin(gpu: &Gpu) -> Result<Self> {
        Self::begin_for(gpu, CommandBufferUsage::OneTimeSubmit)
    }

    fn begin_for(gpu: &Gpu, usage: CommandBufferUsage) -> Result<Self> {
        let recording = RecordingCommandBuffer::new(
            gpu.command_buffers.clone(),
            gpu.queue.queue_family_index(),
            CommandBufferLevel::Primary,
            CommandBufferBeginInfo { usage, ..Default::default() },
        );
        let recording = recording.failed_to(RECORD)?;
        Ok(Self {
            gpu: gpu.clone(),
            earlier: Vec::new(),
            recording,
            held: Vec::new(),
            in_transfer: Vec::new(),
            dispatches: 0,
        })
    }

    /// Runs commands that were recorded before.
    pub fn replay(&mut self, recording: Arc<Recording>) -> Result<()> {
        let so_far = std::mem::replace(self, Self::begin(&self.gpu)?);
        self.earlier = so_far.end()?;
        self.earlier.push(recording);
        Ok(())
    }

    /// Runs `groups` workgroups. A device need not allow more than 65,535.
    pub fn dispatch(&mut self, pass: &Pass, groups: u32) -> Result<()> {
        self.dispatch_rows(pass, groups, 1)
    }

    /// Runs `rows` rows of `groups` workgroups each.
    pub fn dispatch_rows(&mut self, pass: &Pass, groups: u32, rows: u32) -> Result<()> {
        self.bind(pass)?;
        // SAFETY: see `Commands`.
        unsafe { self.recording.dispatch([groups, rows, 1]) }.failed_to(RECORD)?;
        self.barrier_after(pass)
    }

    /// Runs as many workgroups as `groups` holds when the device gets here.
    pub fn dispatch_indirect(&mut self, pass: &Pass, groups: Subbuffer<Workgroups>) -> Result<()> {
        self.bind(pass)?;
        self.held.push(groups.buffer().clone());
        let command = groups.into_bytes().slice(..size_of::<DispatchIndirectCommand>() as u64).reinterpret();
        // SAFETY: see `Commands`.
        unsafe { self.recording.dispatch_indirect(&command) }.failed_to(RECORD)?;
        self.barrier_after(pass)
    }

    /// Sets the push constants for the next dispatch of `pass`, if it takes any.
    pub fn push<T: BufferContents>(&mut self, pass: &Pass, constants: &T) -> Result<()> {
        if pass.pipeline.layout().push_constant_ranges().is_empty() {
            return Ok(());
        }
        // SAFETY: the constants are copied.
        unsafe { self.recording.push_constants(pass.pipeline.layout(), 0, constants) }.failed_to(RECORD).map(drop)
    }

    /// Sets every 32-bit word of a buffer.
    pub fn fill<T: BufferContents>(&mut self, buffer: &Subbuffer<[T]>, word: u32) -> Result<()> {
        self.start_transfer(&[buffer.buffer().clone()])?;
        // SAFETY: see `Commands`.
        unsafe { self.recording.fill_buffer(buffer.reinterpret_ref(), word) }.failed_to(RECORD).map(drop)
    }

    /// Copies as much as both buffers hold.
    pub fn copy<T>(&mut self, from: &Subbuffer<[T]>, to: &Subbuffer<[T]>) -> Result<()> {
        self.start_transfer(&[from.buffer().clone(), to.buffer().clone()])?;
        let info = CopyBufferInfo::buffers(from.clone(), to.clone());
        // SAFETY: see `Commands`.
        unsafe { self.recording.copy_buffer(&info) }.failed_to(RECORD).map(drop)
    }

    /// Puts `data` at the start of a buffer when the device gets here.
    pub fn write<T: BufferContents + Copy>(&mut self, buffer: &Subbuffer<[T]>, data: &[T]) -> Result<()> {
        debug_assert!(data.len() as u64 <= buffer.len());
        if data.is_empty() { Ok(()) } else { self.copy(&self.gpu.outgoing(data)?, buffer) }
    }

    /// Host memory that holds a copy of `buffer` once these commands have finished.
    pub fn read<T: BufferContents>(&mut self, buffer: &Subbuffer<[T]>) -> Result<Subbuffer<[T]>> {
        let copy = self.gpu.incoming(buffer.len() as usize)?;
        self.copy(buffer, &copy)?;
        self.gpu.traffic.count_read_back(buffer.size());
        Ok(copy)
    }

    /// Notes the time at which everything before has finished.
    pub fn mark(&mut self, stopwatch: &mut Stopwatch) -> Result<()> {
        let pool = &stopwatch.pool;
        let mark = stopwatch.marks;
        self.held.push(pool.clone());
        // SAFETY: see `Commands`; each query is reset just before its only write.
        unsafe {
            self.recording.reset_query_pool(pool, mark..mark + 1).failed_to(RECORD)?;
            self.recording.write_timestamp(pool, mark, PipelineStage::BottomOfPipe).failed_to(RECORD)?;
        }
        stopwatch.marks += 1;
        Ok(())
    }

    /// Submits the commands, and waits until they have finished.
    pub fn finish(self) -> Result<()> {
        self.gpu.traffic.count_wait();
        self.submit()?.wait()
    }

    pub fn submit(mut self) -> Result<Pending> {
        const SUBMIT: &str = "submit work";
        self.barrier(PipelineStages::HOST, AccessFlags::HOST_READ)?;
        let Gpu { device, queue, traffic, .. } = self.gpu.clone();
        let recordings = self.end()?;
        traffic.count_dispatches(recordings.iter().map(|recording| recording.dispatches).sum());
        let fence = Fence::from_pool(device.clone()).failed_to(SUBMIT)?;
        let handles: Vec<_> = recordings.iter().map(|recording| recording.commands.handle()).collect();
        let submit_info = ash::vk::SubmitInfo::default().command_buffers(&handles);
        // SAFETY: `with` locks the queue, and `Pending` keeps the commands and what they use until the fence signals.
        queue
            .with(|_lock| unsafe { (device.fns().v1_0.queue_submit)(queue.handle(), 1, &submit_info, fence.handle()) })
            .result()
            .failed_to(SUBMIT)?;
        Ok(Pending { fence, _recordings: recordings })
    }

    fn end(mut self) -> Result<Vec<Arc<Recording>>> {
        self.end_transfers()?;
        let Self { mut earlier, recording, held, dispatches, .. } = self;
        // SAFETY: no query or render pass is open.
        let commands = unsafe { recording.end() }.failed_to(RECORD)?;
        earlier.push(Arc::new(Recording { commands, _held: held, dispatches }));
        Ok(earlier)
    }

    fn bind(&mut self, pass: &Pass) -> Result<()> {
        self.end_transfers()?;
        self.dispatches += 1;
        self.held.extend([pass.pipeline.clone() as _, pass.set.clone() as _]);
        let layout = pass.pipeline.layout();
        let set = pass.set.as_raw();
        // SAFETY: see `Commands`; `Kernel::bind` made the set from this pipeline's layout.
        unsafe {
            self.recording.bind_pipeline_compute(&pass.pipeline).failed_to(RECORD)?;
            self.recording
                .bind_descriptor_sets(PipelineBindPoint::Compute, layout, 0, &[set], &[])
                .failed_to(RECORD)?;
        }
        Ok(())
    }

    fn start_transfer(&mut self, buffers: &[Arc<Buffer>]) -> Result<()> {
        if buffers.iter().any(|buffer| self.in_transfer.contains(buffer)) {
            self.end_transfers()?;
        }
        self.in_transfer.extend_from_slice(buffers);
        self.held.extend(buffers.iter().map(|buffer| buffer.clone() as _));
        Ok(())
    }

    fn end_transfers(&mut self) -> Result<()> {
        if self.in_transfer.is_empty() { Ok(()) } else { self.barrier(PipelineStages::empty(), AccessFlags::empty()) }
    }

    fn barrier_after(&mut self, pass: &Pass) -> Result<()> {
        match pass.sizes_dispatches {
            true => self.barrier(PipelineStages::DRAW_INDIRECT, AccessFlags::INDIRECT_COMMAND_READ),
            false => self.barrier(PipelineStages::empty(), AccessFlags::empty()),
        }
    }

    /// Puts all commands so far before every later shader and copy, and before the given further uses.
    fn barrier(&mut self, further_stages: PipelineStages, further_access: AccessFlags) -> Result<()> {
        self.in_transfer.clear();
        let stages = PipelineStages::COMPUTE_SHADER | PipelineStages::ALL_TRANSFER;
        let writes = AccessFlags::SHADER_WRITE | AccessFlags::TRANSFER_WRITE;
        let reads = AccessFlags::SHADER_READ | AccessFlags::UNIFORM_READ | AccessFlags::TRANSFER_READ;
        let barrier = MemoryBarrier {
            src_stages: stages,
            src_access: writes,
            dst_stages: stages | further_stages,
            dst_access: writes | reads | further_access,
            ..Default::default()
        };
        let dependency = DependencyInfo { memory_barriers: [barrier].into_iter().collect(), ..Default::default() };
        // SAFETY: a barrier names no resource.
        unsafe { self.recording.pipeline_barrier(&dependency) }.failed_to(RECORD).map(drop)
    }
}

impl Recording {
    /// A recording that may be part of any number of submissions at once. `record` must not replay another.
    pub fn reusable(gpu: &Gpu, record: impl FnOnce(&mut Commands) -> Result<()>) -> Result<Arc<Self>> {
        let mut commands = Commands::begin_for(gpu, CommandBufferUsage::SimultaneousUse)?;
        record(&mut commands)?;
        debug_assert!(commands.earlier.is_empty());
        Ok(commands.end()?.remove(0))
    }
}

impl Pending {
    pub fn wait(self) -> Result<()> {
        self.fence.wait(None).failed_to("run the simulation")
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        // A lost device has stopped using the resources too, and `wait` reports the loss.
        let _ = self.fence.wait(None);
    }
}

impl Stopwatch {
    pub fn new(gpu: &Gpu, max_marks: u32) -> Result<Self> {
        let create_info =
            QueryPoolCreateInfo { query_count: max_marks, ..QueryPoolCreateInfo::query_type(QueryType::Timestamp) };
        let pool = QueryPool::new(gpu.device.clone(), create_info).failed_to("create timestamp queries")?;
        let seconds_per_tick = f64::from(gpu.device.physical_device().properties().timestamp_period) * 1e-9;
        Ok(Self { pool, marks: 0, seconds_per_tick })
    }

    /// The seconds between each mark and the next, once their commands have finished.
    pub fn laps(&self) -> Result<Vec<f64>> {
        let mut ticks = vec![0u64; self.marks as usize];
        self.pool.get_results(0..self.marks, &mut ticks, QueryResultFlags::WAIT).failed_to("read timestamps")?;
        Ok(ticks.windows(2).map(|pair| pair[1].saturating_sub(pair[0]) as f64 * self.seconds_per_tick).collect())
    }
}
