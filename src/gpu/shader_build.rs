//! The shaders that the build script compiles, and the choice between their two builds.

use std::env;

use vulkano::device::physical::{PhysicalDevice, PhysicalDeviceType, SubgroupFeatures};

use crate::error::{Error, Result};

const VARIABLE: &str = "SCREE_SHADERS";
/// The software build reads the particles' store as texels, so it suits only a device that binds this many (2 GiB).
const MIN_TEXELS: u32 = 1 << 27;

/// How the particles' shaders reach memory. Their arithmetic, and so every result, is the same in both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShaderBuild {
    /// Through plain storage buffers.
    Gpu,
    /// In the ways that are fastest on lavapipe: reading texels, writing 64-bit integers, and prefetching.
    Software,
}

impl ShaderBuild {
    /// The build that the environment asks for, if it asks for one.
    pub(super) fn requested() -> Result<Option<Self>> {
        let Some(value) = env::var_os(VARIABLE) else { return Ok(None) };
        match value.to_str() {
            Some("gpu") => Ok(Some(Self::Gpu)),
            Some("software") => Ok(Some(Self::Software)),
            _ => Err(Error::Input(format!(
                "{VARIABLE} is \"{}\". Set it to \"gpu\" or \"software\", or unset it to suit the device",
                value.display()
            ))),
        }
    }

    /// The requested build if the device can run it, or else the one that is faster there.
    pub(super) fn choose(requested: Option<Self>, device: &PhysicalDevice) -> Self {
        let properties = device.properties();
        let is_cpu = properties.device_type == PhysicalDeviceType::Cpu;
        let shuffles =
            properties.subgroup_supported_operations.is_some_and(|all| all.contains(SubgroupFeatures::SHUFFLE));
        match requested {
            _ if !(device.supported_features().shader_int64 && shuffles) => Self::Gpu,
            Some(build) => build,
            None if is_cpu && properties.max_texel_buffer_elements >= MIN_TEXELS => Self::Software,
            None => Self::Gpu,
        }
    }

    /// Says so if this is not the requested build. That is no error, so one setting serves a CI job on several drivers.
    pub(super) fn warning(self, requested: Option<Self>, device_name: &str) -> Option<String> {
        requested.is_some_and(|requested| requested != self).then(|| {
            format!(
                "{VARIABLE} is \"software\", but those shaders need 64-bit integers and subgroup shuffles, and \
                 {device_name} lacks one of the two. It runs those for a GPU instead, which give the same results"
            )
        })
    }
}

/// Declares a module for a compute shader that has one build. It holds the shader's code, from the file
/// `spirv/<folder>-<stem>.spv`, its structs, and what the named interface of `shaders/build/interface/` declares.
macro_rules! exact_shader {
    ($name:ident, $file:tt, $interface:literal) => {
        #[allow(dead_code, reason = "some shaders give the product only their types")]
        pub mod $name {
            vulkano_shaders::shader! { root_path_env: "OUT_DIR", bytes: $file }
            include!(concat!(env!("OUT_DIR"), "/interface/", $interface, ".rs"));
            pub const SPIRV: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/", $file));
        }
    };
}
pub(crate) use exact_shader;
