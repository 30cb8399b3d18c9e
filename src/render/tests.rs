//! What can be known of the pictures with no GPU.

use wgpu::naga;

use super::pipeline::Shaders;
use super::{distortion, lens, outline, shared};

/// The files of each module that the passes build.
const MODULES: [&[&str]; 9] = [
    &["shadow"],
    &["surface", "backdrop"],
    &["outline"],
    &["surface", "outline", "fade"],
    &["dots"],
    &["stream"],
    &["sprite"],
    &["lens"],
    &["present", "distortion"],
];

fn parse(names: &[&str]) -> naga::Module {
    let source = Shaders::embedded().source(names);
    naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{names:?}: {}", error.emit_to_string(&source)))
}

#[test]
fn the_shaders_of_all_pictures_are_valid() {
    for names in MODULES {
        let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::empty());
        validator.validate(&parse(names)).unwrap_or_else(|error| panic!("{names:?}: {error:?}"));
    }
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders")).unwrap() {
        let path = file.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert!(name == "common" || MODULES.concat().contains(&name), "add {name} to MODULES");
    }
}

#[test]
fn the_uniforms_of_all_pictures_are_the_same_size_in_rust_and_wgsl() {
    for module in MODULES.map(parse) {
        for (_, global) in module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::Uniform) {
            let name = global.name.as_deref().unwrap();
            let in_rust = match name {
                "frame" => size_of::<shared::FrameUniform>(),
                "sun_view_projection" => size_of::<glam::Mat4>(),
                "outline" => size_of::<outline::OutlineUniform>(),
                "lens" => size_of::<lens::LensUniform>(),
                "panes" => size_of::<lens::PanesUniform>(),
                "distortion" => size_of::<distortion::DistortionUniform>(),
                _ => panic!("add {name} to this test"),
            };
            assert_eq!(module.types[global.ty].inner.size(module.to_ctx()) as usize, in_rust, "{name}");
        }
    }
}
