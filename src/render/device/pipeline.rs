//! Building render passes and pipelines.

use std::sync::Arc;

use vulkano::device::Device;
use vulkano::format::Format;
use vulkano::image::ImageLayout;
use vulkano::pipeline::compute::ComputePipelineCreateInfo;
use vulkano::pipeline::graphics::GraphicsPipelineCreateInfo;
use vulkano::pipeline::graphics::color_blend::{
    AttachmentBlend, BlendFactor, ColorBlendAttachmentState, ColorBlendState,
};
use vulkano::pipeline::graphics::depth_stencil::{CompareOp, DepthState, DepthStencilState};
use vulkano::pipeline::graphics::vertex_input::{Vertex as _, VertexDefinition};
use vulkano::pipeline::layout::PipelineDescriptorSetLayoutCreateInfo;
use vulkano::pipeline::{
    ComputePipeline, DynamicState, GraphicsPipeline, PipelineLayout, PipelineShaderStageCreateInfo,
};
use vulkano::render_pass::{
    AttachmentDescription, AttachmentLoadOp, AttachmentReference, AttachmentStoreOp, RenderPass, RenderPassCreateInfo,
    Subpass, SubpassDescription,
};
use vulkano::shader::{EntryPoint, ShaderModule, SpecializationConstant};
use vulkano::{Validated, VulkanError};

use super::attachments::DEPTH_FORMAT;
use super::shaders;
use crate::error::Result;
use crate::gpu::{Gpu, VulkanResult};
use crate::render::scenery::MeshVertex;

const BUILD: &str = "build a drawing pipeline";

pub type ShaderLoader = fn(Arc<Device>) -> Result<Arc<ShaderModule>, Validated<VulkanError>>;

/// What a pipeline draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Geometry {
    Triangles,
    /// Blended, and leaving depth as it is.
    Glass,
    Particles,
    Screen,
}

/// One subpass over attachments with these formats and load operations.
pub fn render_pass(gpu: &Gpu, attachments: &[(Format, AttachmentLoadOp)]) -> Result<Arc<RenderPass>> {
    let mut info = RenderPassCreateInfo::default();
    let mut subpass = SubpassDescription::default();
    for (&(format, load_op), attachment) in attachments.iter().zip(0..) {
        let is_depth = format == DEPTH_FORMAT;
        let layout =
            if is_depth { ImageLayout::DepthStencilAttachmentOptimal } else { ImageLayout::ColorAttachmentOptimal };
        info.attachments.push(AttachmentDescription {
            format,
            load_op,
            store_op: AttachmentStoreOp::Store,
            initial_layout: layout,
            final_layout: layout,
            ..Default::default()
        });
        let reference = Some(AttachmentReference { attachment, layout, ..Default::default() });
        if is_depth {
            subpass.depth_stencil_attachment = reference;
        } else {
            subpass.color_attachments.push(reference);
        }
    }
    info.subpasses.push(subpass);
    RenderPass::new(gpu.device.clone(), info).failed_to(BUILD)
}

/// `constants` are the fragment shader's specialisation constants, in order.
pub fn pipeline(
    gpu: &Gpu,
    pass: &Arc<RenderPass>,
    geometry: Geometry,
    fragment: ShaderLoader,
    constants: &[SpecializationConstant],
) -> Result<Arc<GraphicsPipeline>> {
    let (vertex, vertex_input) = match geometry {
        Geometry::Triangles | Geometry::Glass => {
            let vertex = entry(gpu, shaders::mesh_vertex::load, &[])?;
            let input = MeshVertex::per_vertex().definition(&vertex).failed_to(BUILD)?;
            (vertex, input)
        }
        Geometry::Particles => (entry(gpu, shaders::particle_vertex::load, &[])?, Default::default()),
        Geometry::Screen => (entry(gpu, shaders::screen_vertex::load, &[])?, Default::default()),
    };
    let stages = [vertex, entry(gpu, fragment, constants)?].map(PipelineShaderStageCreateInfo::new);
    let layout = layout(gpu, &stages)?;
    let subpass = Subpass::from(pass.clone(), 0).ok_or("no subpass").failed_to(BUILD)?;
    let is_glass = geometry == Geometry::Glass;
    let depth = DepthState { write_enable: !is_glass, compare_op: CompareOp::GreaterOrEqual };
    let premultiplied = AttachmentBlend {
        src_color_blend_factor: BlendFactor::One,
        src_alpha_blend_factor: BlendFactor::One,
        ..AttachmentBlend::alpha()
    };
    let color = ColorBlendAttachmentState { blend: is_glass.then_some(premultiplied), ..Default::default() };
    let info = GraphicsPipelineCreateInfo {
        stages: stages.into_iter().collect(),
        vertex_input_state: Some(vertex_input),
        input_assembly_state: Some(Default::default()),
        viewport_state: Some(Default::default()),
        rasterization_state: Some(Default::default()),
        multisample_state: Some(Default::default()),
        depth_stencil_state: (geometry != Geometry::Screen)
            .then(|| DepthStencilState { depth: Some(depth), ..Default::default() }),
        color_blend_state: (subpass.num_color_attachments() > 0)
            .then(|| ColorBlendState::with_attachment_states(1, color)),
        dynamic_state: [DynamicState::Viewport].into_iter().collect(),
        subpass: Some(subpass.into()),
        ..GraphicsPipelineCreateInfo::layout(layout)
    };
    GraphicsPipeline::new(gpu.device.clone(), None, info).failed_to(BUILD)
}

/// `constants` are the shader's specialisation constants, in order.
pub fn compute_pipeline(
    gpu: &Gpu,
    shader: ShaderLoader,
    constants: &[SpecializationConstant],
) -> Result<Arc<ComputePipeline>> {
    let stage = PipelineShaderStageCreateInfo::new(entry(gpu, shader, constants)?);
    let layout = layout(gpu, std::slice::from_ref(&stage))?;
    let info = ComputePipelineCreateInfo::stage_layout(stage, layout);
    ComputePipeline::new(gpu.device.clone(), None, info).failed_to(BUILD)
}

fn entry(gpu: &Gpu, shader: ShaderLoader, constants: &[SpecializationConstant]) -> Result<EntryPoint> {
    let module = shader(gpu.device.clone()).failed_to(BUILD)?;
    let module = module.specialize((0..).zip(constants.iter().copied()).collect()).failed_to(BUILD)?;
    module.entry_point("main").ok_or("no main").failed_to(BUILD)
}

fn layout(gpu: &Gpu, stages: &[PipelineShaderStageCreateInfo]) -> Result<Arc<PipelineLayout>> {
    let sets = PipelineDescriptorSetLayoutCreateInfo::from_stages(stages);
    let info = sets.into_pipeline_layout_create_info(gpu.device.clone()).failed_to(BUILD)?;
    PipelineLayout::new(gpu.device.clone(), info).failed_to(BUILD)
}
