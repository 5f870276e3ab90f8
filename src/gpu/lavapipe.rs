//! What later releases of lavapipe do well. The shaders that make use of it would be slower on an earlier one.

use vulkano::device::physical::{DriverId, PhysicalDevice};

use super::shader_build::ShaderBuild;

/// All are false or 0 on any other driver, and with the shaders for a GPU. No result depends on them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LavapipeSkills {
    /// It skips a branch that no lane takes. Mesa 25.0 does, and 22.3 does not.
    pub skips_branches: bool,
    /// The lanes of a subgroup, which follow the width of the processor's vectors.
    pub lanes: u32,
}

impl LavapipeSkills {
    pub(super) fn of(device: &PhysicalDevice, build: ShaderBuild) -> Self {
        let properties = device.properties();
        match (build, properties.driver_id, &properties.driver_info) {
            (ShaderBuild::Software, Some(DriverId::MesaLLVMpipe), Some(info)) => {
                Self { skips_branches: major_release(info) >= Some(25), lanes: properties.subgroup_size.unwrap_or(0) }
            }
            _ => Self::default(),
        }
    }
}

/// Up to Mesa 25.0 the driver's version is always 0.0.1, so only its description names the release.
fn major_release(description: &str) -> Option<u32> {
    description.strip_prefix("Mesa ")?.split('.').next()?.parse().ok()
}

#[test]
fn the_release_is_read_from_the_description() {
    let descriptions = ["Mesa 22.3.6 (LLVM 15.0.6)", "Mesa 25.0.7-2+deb13u1 (LLVM 19.1.7)", "Mesa 26.2.3", "other"];
    assert_eq!(descriptions.map(major_release), [Some(22), Some(25), Some(26), None]);
}
