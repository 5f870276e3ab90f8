//! The host's side of `shaders/build/interface/solids.rs`, and the structs of the shape and terrain code.

include!(concat!(env!("OUT_DIR"), "/interface/solids.rs"));

crate::gpu::exact_shader!(probe, "spirv/common-probe.spv", "probe");
