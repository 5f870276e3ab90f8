//! The particles where they lie on the device, in the form that frames are drawn from.

use bytemuck::{Pod, Zeroable};
use glam::DVec3;
use vulkano::buffer::Subbuffer;

/// Three columns of one length, in no order that repeats from run to run. They hold until the simulation is next used.
#[derive(Debug, Clone)]
pub struct ShownParticles {
    /// A particle's centre is this point, plus its coarse and its fine part.
    pub origin: DVec3,
    pub coarse: Subbuffer<[ShownCoarse]>,
    pub fine: Subbuffer<[ShownFine]>,
    pub looks: Subbuffer<[ShownLook]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShownCoarse {
    pub position: [f32; 3],
    /// Negative if there is no particle at this index.
    pub radius: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShownFine {
    pub position: [f32; 3],
    pub id: u32,
}

/// What a particle's colour and blur may depend on, besides its radius and its id.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShownLook {
    pub group: u32,
    pub speed: f32,
    pub load: f32,
    /// The direction of its velocity. Each axis from x up has ten bits, in which 0 stands for −1 and 1022 for 1.
    pub heading: u32,
}
