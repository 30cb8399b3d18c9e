//! The occluder fade. A depth pre-pass of the faded object lets only its nearest surface be blended.
//! See `fade.wgsl`. `view/fade.rs` decides what fades.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::{Attachments, CLEAR_DEPTH, FrameEncoder};
use super::gpu::Gpu;
use super::opaque::draw_surfaces;
use super::outline::OutlinePass;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc};
use super::shaders::Shaders;
use super::targets::RenderTargets;

pub struct FadePass {
    depth: Pipeline,
    color: Pipeline,
    edges: Pipeline,
}

impl FadePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let color = PipelineDesc {
            label: "fade",
            module: &shaders.module(gpu, "fade"),
            vertex: "vs_surface",
            fragment: Some("fs_fade"),
            groups: &[&layouts.frame, &layouts.material, &layouts.depths],
            geometry: Geometry::Meshes,
            output: Output::Masking,
        };
        let edges =
            PipelineDesc { label: "fade edges", fragment: Some("fs_fade_edges"), output: Output::OutsideMask, ..color };
        let depth = PipelineDesc {
            label: "fade depth",
            fragment: Some("fs_fade_depth"),
            groups: &[&layouts.frame, &layouts.material],
            output: Output::DepthOnly,
            ..color
        };
        Self { depth: depth.build(gpu), color: color.build(gpu), edges: edges.build(gpu) }
    }

    pub fn draw(
        &self,
        encoder: &mut FrameEncoder<'_>,
        targets: &RenderTargets,
        groups: SharedGroups<'_>,
        outline: &OutlinePass,
        parts: &[Draw],
    ) {
        let mut pass = encoder.begin_pass("fade depth", Attachments::DepthOnly(&targets.faded_depth, CLEAR_DEPTH));
        draw_surfaces(&mut pass, &self.depth, &[], &[groups.frame, groups.no_material], parts);
        drop(pass);

        let mut pass = encoder.begin_pass("fade", Attachments::Masked(&targets.color, &targets.mask));
        for pipeline in [&self.color, &self.edges] {
            draw_surfaces(
                &mut pass,
                pipeline,
                &outline.flags,
                &[groups.frame, groups.no_material, groups.depths],
                parts,
            );
        }
    }
}
