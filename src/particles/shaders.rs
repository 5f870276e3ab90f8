//! The compute shaders, and the numbers that they share with the host.

use crate::gpu::Gpu;

pub use types::*;

mod types {
    vulkano_shaders::shader! {
        root_path_env: "OUT_DIR",
        shaders: {
            schedule: { ty: "compute", bytes: "spirv/particles-schedule.spv" },
            bin: { ty: "compute", bytes: "spirv/particles-bin.spv" },
            sum: { ty: "compute", bytes: "spirv/particles-sum.spv" },
            scan: { ty: "compute", bytes: "spirv/particles-scan.spv" },
            scatter: { ty: "compute", bytes: "spirv/particles-scatter.spv" },
            search: { ty: "compute", bytes: "spirv/particles-search.spv" },
            near: { ty: "compute", bytes: "spirv/particles-near.spv" },
            sort: { ty: "compute", bytes: "spirv/particles-sort.spv" },
            emit: { ty: "compute", bytes: "spirv/particles-emit.spv" },
            sense: { ty: "compute", bytes: "spirv/particles-sense.spv" },
            boundary: { ty: "compute", bytes: "spirv/particles-boundary.spv" },
            bodies: { ty: "compute", bytes: "spirv/particles-bodies.spv" },
            substep: { ty: "compute", bytes: "spirv/particles-substep.spv" },
        }
    }
}

/// Threads in a workgroup.
pub const GROUP_SIZE: u32 = 128;

/// The shaders' classes of size.
pub const MAX_LEVELS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shader {
    Schedule,
    Bin,
    Sum,
    Scan,
    Scatter,
    Search,
    Near,
    Sort,
    Emit,
    Sense,
    Boundary,
    Bodies,
    Substep,
}

/// The rows of `Control::groups`: which of the device's own dispatch sizes a stage runs with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Launch {
    Once,
    Particles,
    Bodies,
    Near,
    RebuildParticles,
    RebuildRuns,
    RefreshParticles,
}

/// The bits of `Control::halt_reasons`.
pub mod halt {
    pub const STORE_FULL: u32 = 1;
    pub const LISTS_STALE: u32 = 2;
    pub const BODY_STRAYED: u32 = 4;
    pub const BLOWN_UP: u32 = 8;
    pub const SEARCH_CUT: u32 = 16;
}

impl Shader {
    pub fn spirv(self, gpu: &Gpu) -> &'static [u8] {
        macro_rules! either_build {
            ($stem:literal) => {
                match reads_texels(gpu) {
                    true => include_bytes!(concat!(env!("OUT_DIR"), "/spirv/software-", $stem, ".spv")),
                    false => include_bytes!(concat!(env!("OUT_DIR"), "/spirv/particles-", $stem, ".spv")),
                }
            };
        }
        match self {
            Self::Schedule => either_build!("schedule"),
            Self::Bin => either_build!("bin"),
            Self::Sum => either_build!("sum"),
            Self::Scan => either_build!("scan"),
            Self::Scatter => either_build!("scatter"),
            Self::Search => either_build!("search"),
            Self::Near => either_build!("near"),
            Self::Sort => either_build!("sort"),
            Self::Emit => either_build!("emit"),
            Self::Sense => either_build!("sense"),
            Self::Boundary => either_build!("boundary"),
            Self::Bodies => either_build!("bodies"),
            Self::Substep => either_build!("substep"),
        }
    }
}

/// Whether the device gets the shaders that were built with `SOFTWARE`.
pub fn reads_texels(gpu: &Gpu) -> bool {
    let most_texels = gpu.device.physical_device().properties().max_texel_buffer_elements;
    gpu.info.is_software && gpu.device.enabled_features().shader_int64 && most_texels >= 1 << 27
}
