//! The WGSL sources. WGSL has no imports, so a module is one file followed by the files that it includes.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use wgpu::naga;

use super::gpu::Gpu;

#[derive(Clone)]
pub struct ShaderFile {
    pub name: &'static str,
    /// All that it needs, including what those need.
    pub includes: &'static [&'static str],
    text: Cow<'static, str>,
}

macro_rules! shader_files {
    ($($name:literal: $includes:expr,)*) => {
        &[$(ShaderFile {
            name: $name,
            includes: &$includes,
            text: Cow::Borrowed(include_str!(concat!("../../shaders/", $name, ".wgsl"))),
        }),*]
    };
}

/// Each file in `shaders/`, after those that it includes.
pub const FILES: &[ShaderFile] = shader_files! {
    "common": [],
    "material": [],
    "shadow": ["material", "common"],
    "opaque": ["material", "common"],
    "backdrop": ["opaque", "material", "common"],
    "blended": ["opaque", "material", "common"],
    "outline": [],
    "fade": ["opaque", "material", "outline", "common"],
    "stroke": ["opaque", "outline", "material", "common"],
    "dots": ["common"],
    "foam": ["common"],
    "shore": ["foam", "common"],
    "sea": ["foam", "opaque", "material", "common"],
    "pool": ["foam", "common"],
    "column": ["foam", "common"],
    "spray": ["foam", "common"],
    "silhouette": ["common"],
    "sprite": ["common"],
    "lens": ["common"],
    "hidden": ["material", "common"],
    "post_process": ["common"],
    "distortion": ["post_process", "common"],
};

#[derive(Clone)]
pub struct Shaders(Vec<ShaderFile>);

impl Shaders {
    pub fn embedded() -> Self {
        Self(FILES.to_vec())
    }

    /// For hot reload. An error names the file and the line.
    pub fn read(folder: &Path) -> Result<Self> {
        let mut shaders = Self::embedded();
        for (index, file) in FILES.iter().enumerate() {
            let path = folder.join(file.name).with_extension("wgsl");
            let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            shaders.0[index].text = text.into();
            // Its includes have passed already, so a mistake is in this file, which comes first in its module.
            shaders.validate(file.name, &path.to_string_lossy())?;
        }
        Ok(shaders)
    }

    /// Errors give `path` as the place.
    pub(super) fn validate(&self, name: &str, path: &str) -> Result<naga::Module> {
        let source = self.source(name);
        // The caller adds its own "error: ".
        let plain = |report: String| anyhow!("{}", report.trim_start_matches("error: ").trim_end());
        let module = naga::front::wgsl::parse_str(&source)
            .map_err(|error| plain(error.emit_to_string_with_path(&source, path)))?;
        let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::empty());
        validator.validate(&module).map_err(|error| plain(error.emit_to_string_with_path(&source, path)))?;
        Ok(module)
    }

    fn source(&self, name: &str) -> String {
        let file = |name: &str| self.0.iter().find(|file| file.name == name).expect("every shader is in FILES");
        let includes = file(name).includes.iter().map(|name| file(name));
        std::iter::once(file(name)).chain(includes).flat_map(|file| [&*file.text, "\n"]).collect()
    }

    pub(super) fn module(&self, gpu: &Gpu, name: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(self.source(name).into());
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(name), source })
    }
}
