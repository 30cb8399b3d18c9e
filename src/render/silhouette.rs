//! The robot's silhouette, drawn over whatever hides it. See `silhouette.wgsl`. `view/silhouette.rs` leaves it out of
//! the frames in which nothing can, and then neither of its passes runs.

use super::batches::Draw;
use super::bind_groups::{Layouts, SharedGroups};
use super::encoder::{Attachments, CLEAR_DEPTH, FrameEncoder};
use super::gpu::Gpu;
use super::pipeline::{Geometry, Output, Pipeline, PipelineDesc};
use super::shaders::Shaders;
use super::targets::RenderTargets;

pub struct SilhouettePass {
    depth: Pipeline,
    color: Pipeline,
}

impl SilhouettePass {
    pub fn new(gpu: &Gpu, shaders: &Shaders, layouts: &Layouts) -> Self {
        let (module, groups) = (shaders.module(gpu, "silhouette"), [&layouts.frame, &layouts.depths]);
        let color =
            PipelineDesc { geometry: Geometry::Meshes, ..PipelineDesc::transparent("silhouette", &module, &groups) };
        let depth = PipelineDesc {
            label: "silhouette depth",
            fragment: None,
            groups: &groups[..1],
            output: Output::DepthOnly,
            ..color
        };
        Self { depth: depth.build(gpu), color: color.build(gpu) }
    }

    /// It borrows the depth buffer of the faded objects, which have all been drawn by now.
    pub fn draw(
        &self,
        encoder: &mut FrameEncoder<'_>,
        targets: &RenderTargets,
        groups: SharedGroups<'_>,
        parts: &[Draw],
    ) {
        if parts.is_empty() {
            return;
        }
        let mut pass =
            encoder.begin_pass("silhouette depth", Attachments::DepthOnly(&targets.faded_depth, CLEAR_DEPTH));
        pass.set_pipeline(&self.depth, &[], &[groups.frame]);
        parts.iter().for_each(|part| pass.draw(part));
        drop(pass);

        let mut pass = encoder.begin_pass("silhouette", Attachments::Load(&targets.color));
        pass.set_pipeline(&self.color, &[], &[groups.frame, groups.depths]);
        parts.iter().for_each(|part| pass.draw(part));
    }
}
