//! The compute shaders, and the numbers that they share with the host.

use crate::gpu::{Gpu, LoadShader};

pub use plain::*;

mod plain {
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

mod software {
    vulkano_shaders::shader! {
        root_path_env: "OUT_DIR",
        generate_structs: false,
        shaders: {
            schedule: { ty: "compute", bytes: "spirv/software-schedule.spv" },
            bin: { ty: "compute", bytes: "spirv/software-bin.spv" },
            sum: { ty: "compute", bytes: "spirv/software-sum.spv" },
            scan: { ty: "compute", bytes: "spirv/software-scan.spv" },
            scatter: { ty: "compute", bytes: "spirv/software-scatter.spv" },
            search: { ty: "compute", bytes: "spirv/software-search.spv" },
            near: { ty: "compute", bytes: "spirv/software-near.spv" },
            sort: { ty: "compute", bytes: "spirv/software-sort.spv" },
            emit: { ty: "compute", bytes: "spirv/software-emit.spv" },
            sense: { ty: "compute", bytes: "spirv/software-sense.spv" },
            boundary: { ty: "compute", bytes: "spirv/software-boundary.spv" },
            bodies: { ty: "compute", bytes: "spirv/software-bodies.spv" },
            substep: { ty: "compute", bytes: "spirv/software-substep.spv" },
        }
    }
}

/// Threads in a workgroup.
pub const GROUP_SIZE: u32 = 128;

/// The shaders' classes of size.
pub const MOST_LEVELS: usize = 8;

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
    pub fn loader(self, gpu: &Gpu) -> LoadShader {
        let (plain, software): (LoadShader, LoadShader) = match self {
            Self::Schedule => (plain::load_schedule, software::load_schedule),
            Self::Bin => (plain::load_bin, software::load_bin),
            Self::Sum => (plain::load_sum, software::load_sum),
            Self::Scan => (plain::load_scan, software::load_scan),
            Self::Scatter => (plain::load_scatter, software::load_scatter),
            Self::Search => (plain::load_search, software::load_search),
            Self::Near => (plain::load_near, software::load_near),
            Self::Sort => (plain::load_sort, software::load_sort),
            Self::Emit => (plain::load_emit, software::load_emit),
            Self::Sense => (plain::load_sense, software::load_sense),
            Self::Boundary => (plain::load_boundary, software::load_boundary),
            Self::Bodies => (plain::load_bodies, software::load_bodies),
            Self::Substep => (plain::load_substep, software::load_substep),
        };
        if reads_texels(gpu) { software } else { plain }
    }
}

/// Whether the device gets the shaders that were built with `SOFTWARE`.
pub fn reads_texels(gpu: &Gpu) -> bool {
    let most_texels = gpu.device.physical_device().properties().max_texel_buffer_elements;
    gpu.info.is_software && gpu.device.enabled_features().shader_int64 && most_texels >= 1 << 27
}
