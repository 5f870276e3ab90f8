//! How a substep's work is divided among shaders and threads. It changes the speed, and never the result.

use super::interface::{SHARING_LANES, TEAM_SIZE, WorkSwitches};
use super::layout::Layout;
use super::setup::Setup;
use crate::gpu::{Gpu, ShaderBuild};
use crate::scene::Dimensions;

/// A large GPU runs this many threads at once, even with the registers that walls take.
const MAX_FUSED_ON_A_GPU: u32 = 65_536;
/// With no more particles than this, a dispatch costs lavapipe more than a leaner shader saves.
const MAX_FUSED_IN_SOFTWARE: u32 = 1024;
/// Fewer particles than this fit in a processor's last cache, and prefetching them only costs time.
const MIN_PREFETCHED: u32 = 65_536;

#[derive(Debug, Clone, Copy)]
pub struct Division {
    pub switches: WorkSwitches,
    /// The device has threads to spare for a whole team to each particle.
    pub has_teams: bool,
}

impl Division {
    pub fn new(gpu: &Gpu, setup: &Setup, layout: &Layout) -> Self {
        let skills = gpu.lavapipe;
        let switches = WorkSwitches {
            row_workgroups: gpu.limits.row_workgroups,
            fuses_walls: fuses_walls(gpu, setup, layout),
            tries_lone_touches: tries_lone_touches(gpu, setup, layout),
            // A contact in 2D is too cheap to be worth handing over.
            shares_contacts: skills.skips_branches && skills.lanes == SHARING_LANES && !layout.switches.planar,
            skips_branches: skills.skips_branches,
            prefetches: layout.capacity >= MIN_PREFETCHED,
        };
        Self { switches, has_teams: layout.capacity <= gpu.limits.spare_threads / TEAM_SIZE }
    }
}

/// That pays only where a dispatch for the walls would cost more than carrying their code through every substep.
fn fuses_walls(gpu: &Gpu, setup: &Setup, layout: &Layout) -> bool {
    let most = match gpu.shader_build {
        ShaderBuild::Gpu => MAX_FUSED_ON_A_GPU,
        ShaderBuild::Software => MAX_FUSED_IN_SOFTWARE,
    };
    let switches = layout.switches;
    let has_only_walls = switches.has_boundaries && !switches.has_terrain && !switches.has_solids;
    has_only_walls && layout.capacity <= most && !setup.measures.reads_boundaries()
}

/// That shader knows nothing of roughness, images or measures, and defers a particle that spans over two cells.
fn tries_lone_touches(gpu: &Gpu, setup: &Setup, layout: &Layout) -> bool {
    let Some(terrain) = &setup.scene.terrain else { return false };
    let spacing = terrain.heightmap.spacing();
    let cell = if setup.scene.dimensions == Dimensions::Two { spacing.x } else { spacing.min_element() };
    let fits_cells = setup.tuning.level_radii.last().is_some_and(|radius| 2.0 * radius <= cell);
    let is_plain = !layout.switches.has_roughness && !layout.switches.periodic && !setup.measures.reads_boundaries();
    gpu.shader_build == ShaderBuild::Software && layout.capacity > MAX_FUSED_IN_SOFTWARE && is_plain && fits_cells
}
