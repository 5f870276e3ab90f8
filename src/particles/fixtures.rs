//! The device buffers whose sizes follow from the scene, and not from the number of particles.

use std::ops::Range;
use std::sync::Arc;

use vulkano::buffer::Subbuffer;

use super::bonds::BondBuffer;
use super::interface::{self as shared, LaunchSize, MAX_SUPPORTS, MOBILITY_RECORDS};
use super::lattices::{ImageLattice, lattice_count};
use super::links::LinkBuffers;
use super::measures::MeasurePlan;
use super::params::pairs;
use super::records::Record;
use super::setup::Setup;
use super::snapshot::PastPose;
use super::structs::{
    Body, Control, Emission, Field, GroupCounts, GroupSample, Mount, Occupancy, Offer, Pair, Progress, Solid, Support,
    Uniforms, Waypoint,
};
use super::tallies::SolidTally;
use super::waypoints::waypoint_capacity;
use crate::error::Result;
use crate::geometry::Shape;
use crate::gpu::{Binding, Commands, Gpu, Workgroups};
use crate::scene::{Object, Role};
use crate::solids::{DeviceGround, DeviceNode, DeviceShapes};

/// `shaders/build/interface/particles.rs` says what each holds.
pub struct Fixtures {
    pub shapes: DeviceShapes,
    pub params: Subbuffer<[Uniforms]>,
    pub control: Subbuffer<[Control]>,
    /// A row for each [`LaunchSize`].
    pub launches: Subbuffer<[Workgroups]>,
    pub pairs: Subbuffer<[Pair]>,
    pub fields: Subbuffer<[Field]>,
    pub tallies: Subbuffer<[SolidTally]>,
    pub tree: Subbuffer<[DeviceNode]>,
    pub lattices: Subbuffer<[ImageLattice]>,
    pub groups: Subbuffer<[GroupCounts]>,
    pub group_samples: Subbuffer<[GroupSample]>,
    pub occupancies: Subbuffer<[Occupancy]>,
    pub offers: Subbuffer<[Offer]>,
    pub emission: Subbuffer<[Emission]>,
    pub bodies: Subbuffer<[Body]>,
    pub progress: Subbuffer<[Progress]>,
    pub waypoints: Subbuffer<[Waypoint]>,
    pub past_poses: Subbuffer<[PastPose]>,
    pub mounts: Subbuffer<[Mount]>,
    pub mobilities: Subbuffer<[Record]>,
    pub supports: Subbuffer<[Support]>,
    pub links: LinkBuffers,
    /// It is replaced whenever bonds are made.
    pub bonds: BondBuffer,
    pub measures: Subbuffer<[u32]>,
    /// The buffers that the host never touches again.
    device_only: Vec<Binding>,
}

impl Fixtures {
    pub fn new(gpu: &Gpu, setup: &Setup) -> Result<Self> {
        let Setup { scene, met, features, .. } = setup;
        let solids = met.solids.len();
        let bodies = met.bodies.len();
        let shapes: Vec<Shape> =
            met.solids.iter().map(|&object| met_shape(&scene.objects[object], features.switches.planar)).collect();
        let ground = scene.terrain.as_ref().map(|terrain| (&*terrain.heightmap, &*terrain.cover));
        let ground_region = setup.terrain_images.map(|images| images.original_bounds());
        let mut device_only = DeviceGround::covered(gpu, ground, ground_region)?.bindings;
        device_only.extend([
            Binding::buffer(shared::CLUMP_SHAPES_BINDING, &gpu.upload(setup.clumps.rows.as_flattened())?),
            Binding::buffer(shared::SOLIDS_BINDING, &gpu.buffer::<Solid>(solids)?),
            // A force and a torque for each.
            Binding::buffer(shared::SEEN_LOADS_BINDING, &gpu.buffer::<Record>(2 * solids)?),
        ]);
        Ok(Self {
            shapes: DeviceShapes::new(gpu, &shapes, features.switches.planar, setup.far_distance)?,
            params: gpu.buffer(1)?,
            control: gpu.buffer(1)?,
            launches: gpu.workgroups_buffer(LaunchSize::COUNT)?,
            pairs: gpu.upload(&pairs(scene))?,
            fields: gpu.buffer(scene.fields.len())?,
            tallies: gpu.buffer(solids)?,
            // A binary tree has fewer than twice as many nodes as leaves.
            tree: gpu.buffer(2 * solids)?,
            lattices: gpu.buffer(lattice_count(setup))?,
            groups: gpu.buffer(scene.groups.len())?,
            group_samples: gpu.buffer(scene.groups.len())?,
            occupancies: gpu.buffer(if features.switches.has_sensors { solids } else { 0 })?,
            offers: gpu.buffer(setup.max_offers())?,
            emission: gpu.buffer(1)?,
            bodies: gpu.buffer(bodies)?,
            progress: gpu.buffer(bodies)?,
            waypoints: gpu.buffer(waypoint_capacity(setup))?,
            past_poses: gpu.buffer(setup.past_pose_count())?,
            mounts: gpu.buffer(solids)?,
            mobilities: mobilities_for(gpu, setup)?,
            supports: gpu.buffer(MAX_SUPPORTS as usize * bodies)?,
            links: LinkBuffers::new(gpu, setup)?,
            bonds: BondBuffer::new(gpu, scene, &[])?,
            measures: upload_measures(gpu, &setup.measures)?,
            device_only,
        })
    }

    pub fn bindings(&self) -> Vec<Binding> {
        let own = [
            Binding::buffer(shared::PARAMS_BINDING, &self.params),
            Binding::buffer(shared::CONTROL_BINDING, &self.control),
            Binding::buffer(shared::LAUNCHES_BINDING, &self.launches),
            Binding::buffer(shared::PAIRS_BINDING, &self.pairs),
            Binding::buffer(shared::FIELDS_BINDING, &self.fields),
            Binding::buffer(shared::TALLIES_BINDING, &self.tallies),
            Binding::buffer(shared::SOLID_TREE_BINDING, &self.tree),
            Binding::buffer(shared::LATTICES_BINDING, &self.lattices),
            Binding::buffer(shared::GROUPS_BINDING, &self.groups),
            Binding::buffer(shared::GROUP_SAMPLES_BINDING, &self.group_samples),
            Binding::buffer(shared::OCCUPANCIES_BINDING, &self.occupancies),
            Binding::buffer(shared::OFFERS_BINDING, &self.offers),
            Binding::buffer(shared::EMISSION_BINDING, &self.emission),
            Binding::buffer(shared::BODIES_BINDING, &self.bodies),
            Binding::buffer(shared::PROGRESS_BINDING, &self.progress),
            Binding::buffer(shared::WAYPOINTS_BINDING, &self.waypoints),
            Binding::buffer(shared::PAST_POSES_BINDING, &self.past_poses),
            Binding::buffer(shared::MOUNTS_BINDING, &self.mounts),
            Binding::buffer(shared::MOBILITIES_BINDING, &self.mobilities),
            Binding::buffer(shared::SUPPORTS_BINDING, &self.supports),
            Binding::buffer(shared::MEASURES_BINDING, &self.measures),
            Binding::buffer(shared::MEASURES_BINDING + 1, &self.measures),
        ];
        [&own[..], &self.links.bindings(), &self.bonds.bindings(), &self.device_only, &self.shapes.bindings].concat()
    }

    pub fn bytes(&self) -> u64 {
        // The buffers of the measures and of the bonds are bound twice.
        let [_, bonds_again] = self.bonds.bindings();
        self.bindings().iter().map(Binding::bytes).sum::<u64>() - self.measures.size() - bonds_again.bytes()
    }

    /// Some words of the measures' buffer.
    pub fn measured(&self, words: Range<u64>) -> Subbuffer<[u32]> {
        self.measures.clone().slice(words)
    }
}

pub fn mobilities_for(gpu: &Gpu, setup: &Setup) -> Result<Subbuffer<[Record]>> {
    let switches = setup.features.switches;
    let has_mobilities = switches.has_light_bodies || switches.has_belts;
    gpu.buffer(if has_mobilities { MOBILITY_RECORDS as usize * setup.met.solids.len() } else { 0 })
}

fn upload_measures(gpu: &Gpu, plan: &MeasurePlan) -> Result<Subbuffer<[u32]>> {
    let buffer = gpu.buffer(plan.words.end as usize)?;
    if !plan.sites.is_empty() {
        let mut commands = Commands::begin(gpu)?;
        commands.fill(&buffer, 0)?;
        for (address, table) in &plan.words.tables {
            commands.write(&buffer.clone().slice(*address..), table)?;
        }
        commands.finish()?;
    }
    Ok(buffer)
}

/// In a 2D scene, particles touch a mesh's section. A sensor only asks what is inside it.
fn met_shape(object: &Object, planar: bool) -> Shape {
    let stand_in = match &object.shape {
        Shape::Mesh(mesh) if object.role == Role::Solid => mesh.section.clone(),
        Shape::Mesh(mesh) if planar => mesh.raised_above_plane().map(Arc::new),
        _ => None,
    };
    stand_in.map_or_else(|| object.shape.clone(), Shape::Mesh)
}
