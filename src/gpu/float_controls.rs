//! Declares in a shader how its floats must behave, as far as the device lets a shader do so.
//!
//! Left to itself, a driver may round toward zero, and assume that no NaN ever arises. Each particle's test for a
//! blow-up depends on NaN, and MoltenVK takes the declaration as the sign to compile without fast math.

use vulkano::device::physical::{DriverId, PhysicalDevice};

use super::spirv::{HEADER_WORDS, encode, instructions};

const OP_EXTENSION: u32 = 10;
const OP_ENTRY_POINT: u32 = 15;
const OP_EXECUTION_MODE: u32 = 16;
const OP_CAPABILITY: u32 = 17;

/// Padded with zeros to whole words.
const EXTENSION: &[u8; 24] = b"SPV_KHR_float_controls\0\0";
const FLOAT_BITS: u32 = 32;

/// An execution mode, and the capability that it needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FloatControl {
    mode: u32,
    capability: u32,
}

const SIGNED_ZERO_INF_NAN_PRESERVE: FloatControl = FloatControl { mode: 4461, capability: 4466 };
const ROUNDING_MODE_RTE: FloatControl = FloatControl { mode: 4462, capability: 4467 };

/// The float controls that the device has, and that are worth declaring.
pub fn supported(device: &PhysicalDevice) -> Vec<FloatControl> {
    let properties = device.properties();
    let mut controls = Vec::new();
    // SwiftShader's arithmetic is the processor's in any case, and with the extension it runs at half its speed.
    if properties.driver_id == Some(DriverId::GoogleSwiftshader) {
        return controls;
    }
    if properties.shader_signed_zero_inf_nan_preserve_float32 == Some(true) {
        controls.push(SIGNED_ZERO_INF_NAN_PRESERVE);
    }
    if properties.shader_rounding_mode_rte_float32 == Some(true) {
        controls.push(ROUNDING_MODE_RTE);
    }
    controls
}

/// The module must have one entry point.
pub fn declare(module: &[u32], controls: &[FloatControl]) -> Vec<u32> {
    // A module starts with its capabilities and then its extensions, and execution modes follow the entry point.
    let mut declared = module[..HEADER_WORDS].to_vec();
    declared.extend(controls.iter().flat_map(|control| encode(OP_CAPABILITY, &[control.capability])));
    let name: Vec<u32> = EXTENSION.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let mut extension = if controls.is_empty() { Vec::new() } else { encode(OP_EXTENSION, &name) };
    for (opcode, words) in instructions(module) {
        if opcode != OP_CAPABILITY {
            declared.append(&mut extension);
        }
        declared.extend(words);
        if let (OP_ENTRY_POINT, &[_, _, entry_point, ..]) = (opcode, words) {
            for control in controls {
                declared.extend(encode(OP_EXECUTION_MODE, &[entry_point, control.mode, FLOAT_BITS]));
            }
        }
    }
    declared
}

#[cfg(test)]
mod tests {
    use vulkano::shader::spirv::{ExecutionMode, Instruction, Spirv, bytes_to_words};

    use super::*;
    use crate::gpu::Gpu;

    #[test]
    fn a_shader_declares_the_controls_that_the_device_has_and_no_others() {
        let module = bytes_to_words(include_bytes!(concat!(env!("OUT_DIR"), "/spirv/common-arithmetic.spv"))).unwrap();
        assert_eq!(declare(&module, &[]), *module);

        let declared = Spirv::new(&declare(&module, &Gpu::validated().float_controls)).unwrap();
        let mode_of = |instruction: &Instruction| match instruction {
            Instruction::ExecutionMode { mode, .. } => Some(*mode),
            _ => None,
        };
        let modes: Vec<ExecutionMode> = declared.execution_modes().iter().filter_map(mode_of).collect();
        assert!(modes.contains(&ExecutionMode::RoundingModeRTE { target_width: 32 }), "{modes:?}");
        assert!(modes.contains(&ExecutionMode::SignedZeroInfNanPreserve { target_width: 32 }), "{modes:?}");
    }
}
