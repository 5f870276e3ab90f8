//! The particles' buffers on the device, and their binding numbers.

use glam::IVec3;
use vulkano::buffer::{BufferContents, Subbuffer};

use super::Setup;
use super::columns::Columns;
use super::layout::{Layout, RECORD_BYTES};
use super::met_objects::MAX_SUPPORTS;
use super::params::{pairs, params};
use super::shaders::{
    self, Body, Constants, Control, Emission, Field, GROUP_SIZE, GroupTally, Launch, ListedContact, Mount, Offer,
    Progress, Solid, Support, Tally,
};
use super::snapshot::{Record, Snapshot};
use crate::error::{Error, Result};
use crate::gpu::{Binding, Commands, Gpu};
use crate::solids::{DeviceGround, DeviceNode, DeviceShapes};

/// The buffers whose sizes follow from the scene.
pub struct Fixtures {
    pub shapes: DeviceShapes,
    pub params: Subbuffer<[Constants]>,
    pub control: Subbuffer<[Control]>,
    pub fields: Subbuffer<[Field]>,
    pub tallies: Subbuffer<[Tally]>,
    pub tree: Subbuffer<[DeviceNode]>,
    pub groups: Subbuffer<[GroupTally]>,
    pub offers: Subbuffer<[Offer]>,
    pub emission: Subbuffer<[Emission]>,
    pub bodies: Subbuffer<[Body]>,
    pub progress: Subbuffer<[Progress]>,
    pub mounts: Subbuffer<[Mount]>,
    pub supports: Subbuffer<[Support]>,
    /// Those that only the device uses.
    others: Vec<Binding>,
}

/// The buffers that grow with the number of particles.
pub struct Storage {
    pub layout: Layout,
    /// The current one for a substep is that of its clock's parity.
    pub states: [Subbuffer<[Record]>; 2],
    pub store: Subbuffer<[Record]>,
    pub grid: Subbuffer<[u32]>,
    pub listed: Subbuffer<[ListedContact]>,
}

impl Fixtures {
    pub fn new(gpu: &Gpu, setup: &Setup) -> Result<Self> {
        let Setup { scene, met, features, .. } = setup;
        let (solids, bodies) = (met.solids.len(), met.bodies.len());
        let emitters = scene.particles.emitters.iter();
        let mut others = DeviceGround::new(gpu, scene.terrain.as_ref().map(|terrain| &*terrain.heightmap))?.bindings;
        others.extend([
            Binding::buffer(2, &gpu.upload(&pairs(scene))?),
            Binding::buffer(13, &gpu.buffer::<Solid>(solids)?),
            Binding::buffer(29, &gpu.buffer::<Record>(2 * solids)?),
        ]);
        Ok(Self {
            shapes: DeviceShapes::new(
                gpu,
                met.solids.iter().map(|&object| &scene.objects[object].shape),
                features.planar,
            )?,
            params: gpu.buffer(1)?,
            control: gpu.buffer(1)?,
            fields: gpu.buffer(scene.fields.len())?,
            tallies: gpu.buffer(solids)?,
            tree: gpu.buffer(2 * solids)?,
            groups: gpu.buffer(scene.groups.len())?,
            offers: gpu.buffer(emitters.map(|emitter| emitter.most_candidates()).max().unwrap_or(0))?,
            emission: gpu.buffer(1)?,
            bodies: gpu.buffer(bodies)?,
            progress: gpu.buffer(bodies)?,
            mounts: gpu.buffer(solids)?,
            supports: gpu.buffer(MAX_SUPPORTS * bodies)?,
            others,
        })
    }

    pub fn bindings(&self) -> Vec<Binding> {
        let own = [
            Binding::buffer(0, &self.params),
            Binding::buffer(1, &self.control),
            Binding::buffer(12, &self.fields),
            Binding::buffer(14, &self.tallies),
            Binding::buffer(15, &self.tree),
            Binding::buffer(16, &self.groups),
            Binding::buffer(17, &self.offers),
            Binding::buffer(18, &self.emission),
            Binding::buffer(25, &self.bodies),
            Binding::buffer(26, &self.progress),
            Binding::buffer(27, &self.mounts),
            Binding::buffer(28, &self.supports),
        ];
        [&own[..], &self.others, &self.shapes.bindings].concat()
    }
}

impl Storage {
    /// Puts a snapshot on the device, with room for `particles`, and returns the state of the pipeline too.
    pub fn load(
        gpu: &Gpu,
        setup: &Setup,
        fixtures: &Fixtures,
        snapshot: &Snapshot,
        particles: usize,
    ) -> Result<(Self, Control)> {
        let mut layout = Layout::new(&setup.features, particles);
        check_room(gpu, &layout)?;
        let columns = Columns::pack(setup, layout, snapshot);
        let store_used = layout.pool.max(columns.store.len() as u32);
        layout.store_size += store_used - layout.pool;
        let state = || gpu.buffer(layout.state_size() as usize);
        let storage = Self {
            layout,
            states: [state()?, state()?],
            store: gpu.buffer(layout.store_size as usize)?,
            grid: gpu.buffer(layout.grid_size as usize)?,
            listed: gpu.buffer(0)?,
        };
        let control = first_control(setup, snapshot, store_used);
        let groups: Vec<GroupTally> =
            snapshot.groups.iter().map(|&[emitted, removed]| GroupTally { emitted, removed }).collect();
        let mut commands = Commands::begin(gpu)?;
        commands.fill(&storage.grid, 0)?;
        commands.fill(&storage.store, 0)?;
        commands.write(&storage.store, &columns.store)?;
        commands.write(storage.current(snapshot.clock), &columns.state)?;
        commands.write(&fixtures.params, &[params(setup, &layout)])?;
        commands.write(&fixtures.control, &[control])?;
        commands.write(&fixtures.groups, &groups)?;
        commands.write(&fixtures.tallies.clone().reinterpret(), &snapshot.tallies)?;
        commands.submit()?.wait()?;
        Ok((storage, control))
    }

    pub fn current(&self, clock: u64) -> &Subbuffer<[Record]> {
        &self.states[clock as usize % 2]
    }

    /// Lengthens the pool so that the store holds `size` records.
    pub fn grow_store(&mut self, gpu: &Gpu, size: u64) -> Result<()> {
        self.layout.store_size = size.min(u32::MAX.into()) as u32;
        check_room(gpu, &self.layout)?;
        let store = gpu.buffer(self.layout.store_size as usize)?;
        let mut commands = Commands::begin(gpu)?;
        commands.fill(&store, 0)?;
        commands.copy(&self.store, &store)?;
        self.store = store;
        commands.submit()?.wait()
    }

    /// Whether the store, and each state, is too large to bind as a storage buffer.
    pub fn oversize(&self, gpu: &Gpu) -> [bool; 2] {
        [&self.store, &self.states[0]].map(|buffer| buffer.size() > gpu.most_bound_bytes())
    }

    /// For a substep whose clock has this parity.
    pub fn bindings(&self, gpu: &Gpu, parity: u64) -> Vec<Binding> {
        let mut bindings =
            vec![Binding::buffer(9, &self.grid), Binding::buffer(10, &self.grid), Binding::buffer(11, &self.listed)];
        for (number, buffer) in [(3, self.current(parity)), (5, self.current(parity + 1)), (7, &self.store)] {
            // An oversize buffer is not written through its second binding, but something must be there.
            let written = buffer.clone().slice(..buffer.len().min(gpu.most_bound_bytes() / RECORD_BYTES));
            bindings.extend([Binding::buffer(number, buffer), Binding::buffer(number + 1, &written)]);
        }
        bindings
    }

    pub fn bytes(&self) -> u64 {
        self.layout.bytes()
    }
}

/// The first `length` items of a buffer, and at least one.
pub fn head_of<T: BufferContents>(buffer: &Subbuffer<[T]>, length: u32) -> Subbuffer<[T]> {
    buffer.clone().slice(..u64::from(length.max(1)))
}

fn check_room(gpu: &Gpu, layout: &Layout) -> Result<()> {
    let properties = gpu.device.physical_device().properties();
    let most_bound = match shaders::reads_texels(gpu) {
        true => RECORD_BYTES * u64::from(properties.max_texel_buffer_elements),
        false => gpu.most_bound_bytes(),
    };
    let most_store =
        most_bound.min(properties.max_memory_allocation_size.unwrap_or(u64::MAX)).min(i32::MAX as u64 * RECORD_BYTES);
    let share = f64::min(
        gpu.info.memory_bytes as f64 / layout.bytes() as f64,
        most_store as f64 / (RECORD_BYTES * u64::from(layout.store_size)) as f64,
    );
    if share >= 1.0 {
        return Ok(());
    }
    Err(Error::Run(format!(
        "the particles need {} MiB of device memory, more than {} can give them. It has room for about {} of them: \
         lower `count`, or choose another --device",
        layout.bytes() >> 20,
        gpu.info.name,
        (0.99 * share * f64::from(layout.capacity)) as u64 / 1000 * 1000,
    )))
}

fn first_control(setup: &Setup, snapshot: &Snapshot, store_used: u32) -> Control {
    let tiles = || snapshot.grains.iter().map(|grain| grain.position.tile);
    let mut control = Control {
        groups: Default::default(),
        strides: Default::default(),
        lowest_tile: tiles().reduce(IVec3::min).unwrap_or_default().into(),
        count: snapshot.grains.len() as u32,
        highest_tile: tiles().reduce(IVec3::max).unwrap_or_default().into(),
        next_id: snapshot.next_id,
        wants_rebuild: 0,
        body_strayed: 0,
        near_count: 0,
        store_used,
        halt_reasons: 0,
        halt_clock: 0,
        blown_up_id: u32::MAX,
        rebuilds: 0,
        fast_clock: 0,
        deep_clock: 0,
        contacts_listed: 0,
        unused: 0,
    };
    restart(setup, &mut control);
    control
}

/// Lets dispatches run, starting with a rebuild.
pub fn restart(setup: &Setup, control: &mut Control) {
    control.groups.fill([0, 1, 1, 0]);
    for (launch, threads) in
        [(Launch::Once, 1), (Launch::Particles, control.count), (Launch::Bodies, setup.met.bodies.len() as u32)]
    {
        control.groups[launch as usize][0] = threads.div_ceil(GROUP_SIZE);
    }
    (control.wants_rebuild, control.body_strayed, control.halt_reasons) = (1, 0, 0);
}
