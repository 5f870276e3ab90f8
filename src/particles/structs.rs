//! The shaders' structs as Rust types. Between them, these few shaders declare all that the host reads or writes.

vulkano_shaders::shader! {
    custom_derives: [Clone, Copy, PartialEq, bytemuck::Zeroable],
    root_path_env: "OUT_DIR",
    shaders: {
        bodies: { ty: "compute", bytes: "spirv/particles-bodies.spv" },
        census: { ty: "compute", bytes: "spirv/particles-census.spv" },
        emit_fill: { ty: "compute", bytes: "spirv/particles-emit_fill.spv" },
        sample_sensors: { ty: "compute", bytes: "spirv/particles-sample_sensors.spv" },
    }
}
