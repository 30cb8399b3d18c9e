//! What can be checked with no GPU.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use wgpu::naga;

use super::cascade::CascadeUniform;
use super::distortion::DistortionUniform;
use super::frame_uniform::FrameUniform;
use super::lens::{LensUniform, PanesUniform, TriplanarAxis};
use super::material::MaterialUniform;
use super::outline::OutlineUniform;
use super::shaders::{FILES, Shaders};

fn in_checkout(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)
}

/// The text of each file in `folder`, other than tests, by its name with no extension.
fn sources(folder: &str) -> BTreeMap<String, String> {
    let paths = fs::read_dir(in_checkout(folder)).unwrap().map(|file| file.unwrap().path());
    let named =
        paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap()));
    named.filter(|(name, _)| name != "tests").collect()
}

#[test]
fn every_shader_is_listed_and_valid() {
    Shaders::read(&in_checkout("shaders")).unwrap_or_else(|error| panic!("{error:#}"));
    for name in sources("shaders").keys() {
        assert!(FILES.iter().any(|file| file.name == name), "add {name} to FILES");
    }
}

#[test]
fn a_mistake_in_any_shader_is_reported_at_its_own_file_and_line() {
    let (folder, shaders) = (tempfile::tempdir().unwrap(), sources("shaders"));
    let write = |name: &str, text: &str| fs::write(folder.path().join(format!("{name}.wgsl")), text).unwrap();
    shaders.iter().for_each(|(name, text)| write(name, text));
    for (name, text) in &shaders {
        // The parser finds the first, and only the validator the second.
        for mistake in ["fn broken() { let a = ; }", "fn broken() -> f32 { return; }"] {
            write(name, &format!("{text}{mistake}"));
            let error = Shaders::read(folder.path()).err().unwrap().to_string();
            assert!(error.contains(&format!("{name}.wgsl:{}:", text.lines().count() + 1)), "{name}: {error}");
        }
        write(name, text);
    }
}

/// A struct's name, then its size and the offset of each field.
macro_rules! layout {
    ($type:ident: $($field:ident)*) => {
        (stringify!($type), (size_of::<$type>(), vec![$((stringify!($field), std::mem::offset_of!($type, $field))),*]))
    };
}

#[test]
fn every_field_of_a_uniform_has_the_same_offset_in_rust_and_wgsl() {
    let in_rust = BTreeMap::from([
        layout!(FrameUniform: view_projection cascades eye time right near up far forward focal_length
            to_sun fog_start sun_color fog_end shade_color clouds zenith stars horizon sea_height sea_color
            stroke_distance sea_foam size),
        layout!(CascadeUniform: from_world centre bias),
        layout!(OutlineUniform: color threshold size focal_length near far fog_start fog_end width),
        layout!(DistortionUniform: tiling scroll amount),
        layout!(LensUniform: axes color interval hidden_color sharpness backdrop range show),
        layout!(TriplanarAxis: scroll emission texture_bits),
        layout!(MaterialUniform: emission is_unlit opaque_cutoff shadow_cutoff lens_cutoff hole_cutoff),
        layout!(PanesUniform: world_to_pane count),
    ]);
    for file in FILES {
        let module = Shaders::embedded().validate(file.name, file.name).unwrap();
        let uniforms = module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::Uniform);
        let mut types: Vec<&naga::Type> = uniforms.map(|(_, global)| &module.types[global.ty]).collect();
        while let Some(ty) = types.pop() {
            match &ty.inner {
                naga::TypeInner::Array { base, .. } => types.push(&module.types[*base]),
                naga::TypeInner::Struct { members, span } => {
                    let name = ty.name.as_deref().unwrap();
                    let fields = members.iter().map(|field| (field.name.as_deref().unwrap(), field.offset as usize));
                    assert_eq!(in_rust.get(name), Some(&(*span as usize, fields.collect())), "{name}");
                    types.extend(members.iter().map(|field| &module.types[field.ty]));
                }
                _ => {}
            }
        }
    }
}

#[test]
fn the_files_import_one_another_without_a_cycle() {
    let files = sources("src/render");
    let mut imports: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (name, text) in files.iter().filter(|(name, _)| *name != "mod") {
        for path in text.split("super::").skip(1).chain(text.split("crate::render::").skip(1)) {
            let used = path.split(|letter: char| !(letter.is_alphanumeric() || letter == '_')).next().unwrap();
            // `mod.rs` imports every file, so to use an item of it closes a cycle. A group could hide one.
            assert!(files.contains_key(used), "{name}.rs must name the file that it imports from");
            imports.entry(name).or_default().push(used);
        }
    }
    assert!(imports["passes"].contains(&"shadow"));
    // Take away the files that import none of those left, until only cycles and their users remain.
    while let Some((&leaf, _)) = imports.iter().find(|(_, used)| used.iter().all(|file| !imports.contains_key(file))) {
        imports.remove(leaf);
    }
    assert!(imports.is_empty(), "there is a cycle among {:?}", imports.keys());
}

#[test]
fn every_gpu_resource_has_a_label() {
    for (name, text) in sources("src/render") {
        let lines: Vec<&str> = text.lines().collect();
        for (index, line) in lines.iter().enumerate() {
            let is_descriptor = line.contains("Descriptor {") && line.contains("wgpu::") && !line.contains("egui_wgpu");
            let is_labelled =
                line.contains("label: Some(") || lines.get(index + 1).is_some_and(|next| next.contains("label: Some("));
            let needs_label =
                is_descriptor && !line.contains("InstanceDescriptor") || line.contains("(&Default::default())");
            assert!(is_labelled || !needs_label, "{name}.rs:{}", index + 1);
        }
    }
}
