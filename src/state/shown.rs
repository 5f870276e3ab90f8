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
    /// The spheres of a clump must differ here, so each has the bits of its mark flipped.
    pub id: u32,
}

/// What a particle's colour and its blur may depend on, besides its radius and its id.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShownLook {
    /// In the lowest byte. The top seven bits are the mark of a clump's sphere, and those between are its heading.
    ///
    /// The heading is the velocity, scaled so that |x| + |y| + |z| = 127. It has a byte for x + 127, a byte for y + 127,
    /// and a bit that is set if z is negative.
    pub group: u32,
    pub speed: f32,
    pub load: f32,
    /// What the bonds give to colour the grain by, if the scene asks for that. Otherwise a clump's radius, or 0.
    pub of_grain: f32,
}
