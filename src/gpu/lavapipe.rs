//! What later releases of lavapipe do well. The shaders that make use of it would be slower on an earlier one.

use vulkano::device::physical::{DriverId, PhysicalDevice};

use super::shader_build::ShaderBuild;

/// All are false or 0 on any other driver, and with the shaders for a GPU. No result depends on them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LavapipeSkills {
    /// It skips a branch that no lane takes. Mesa 25.0 does, and 22.3 does not.
    pub skips_branches: bool,
    /// It works a value out only once if all lanes share it. Mesa 26.2 does, and 25.0 does not.
    pub has_scalars: bool,
    /// The lanes of a subgroup, which follow the width of the processor's vectors.
    pub lanes: u32,
}

impl LavapipeSkills {
    pub(super) fn of(device: &PhysicalDevice, build: ShaderBuild) -> Self {
        let properties = device.properties();
        match (build, properties.driver_id, &properties.driver_info) {
            (ShaderBuild::Software, Some(DriverId::MesaLLVMpipe), Some(info)) => {
                Self { lanes: properties.subgroup_size.unwrap_or(0), ..Self::of_release(info) }
            }
            _ => Self::default(),
        }
    }

    /// Up to Mesa 25.0 the driver's version is always 0.0.1, so only its description names the release.
    fn of_release(description: &str) -> Self {
        let major = description.strip_prefix("Mesa ").and_then(|rest| rest.split('.').next()?.parse().ok());
        Self { skips_branches: major >= Some(25u32), has_scalars: major >= Some(26), lanes: 0 }
    }
}

#[test]
fn the_skills_follow_the_release() {
    let descriptions = ["Mesa 22.3.6 (LLVM 15.0.6)", "Mesa 25.0.7-2+deb13u1 (LLVM 19.1.7)", "Mesa 26.2.3", "other"];
    let skills = descriptions.map(LavapipeSkills::of_release).map(|found| (found.skips_branches, found.has_scalars));
    assert_eq!(skills, [(false, false), (true, false), (true, true), (false, false)]);
}
