//! Recognises the files that people give in place of a level, a script or a model, once reading one has failed.

use std::path::Path;

use toml::de::DeTable;

use super::{Report, Source};

#[derive(Clone, Copy, PartialEq)]
pub struct FileKind {
    pub name: &'static str,
    pub remedy: &'static str,
}

pub const LEVEL: FileKind = FileKind { name: "a level", remedy: "the command is `inkfall run LEVEL --script SCRIPT`" };
pub const SCRIPT: FileKind = FileKind { name: "a script", remedy: "play it with `inkfall run LEVEL --script SCRIPT`" };
pub const GLTF: FileKind =
    FileKind { name: "a glTF model", remedy: "name it as the `file` of a `[[model]]` in a level" };
const BLEND: FileKind = FileKind {
    name: "a Blender project",
    remedy: "use File > Export > glTF 2.0, and name the result in a `[[model]]`",
};
const OTHER_MODEL: FileKind = FileKind {
    name: "a model in another format",
    remedy: "convert it to glTF 2.0, and name the result in a `[[model]]`",
};
const PICTURE: FileKind = FileKind { name: "a picture", remedy: "check the path" };
const ARCHIVE: FileKind = FileKind { name: "an archive", remedy: "unpack it first" };
const LFS_POINTER: FileKind = FileKind { name: "a Git LFS pointer", remedy: "run `git lfs pull`" };

pub fn identify(path: &Path, bytes: &[u8]) -> Option<FileKind> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    Some(match extension.as_str() {
        _ if bytes.starts_with(b"version https://git-lfs") => LFS_POINTER,
        _ if bytes.starts_with(b"BLENDER") => BLEND,
        "blend" | "blend1" => BLEND,
        "gltf" | "glb" => GLTF,
        "3ds" | "dae" | "fbx" | "obj" | "ply" | "stl" | "usd" | "usda" | "usdc" | "usdz" | "vox" => OTHER_MODEL,
        "png" | "jpg" | "jpeg" | "webp" => PICTURE,
        "zip" | "7z" | "rar" | "gz" => ARCHIVE,
        _ => return None,
    })
}

/// Says what a text is, if it is plainly not what was `wanted`. That is more use than a list of its mistakes.
pub fn explain(source: &Source, wanted: FileKind) -> Option<Report> {
    let kind = match identify(&source.path, source.text.as_bytes()) {
        _ if source.text.lines().any(|line| line.starts_with("[player]")) => LEVEL,
        Some(kind) => kind,
        None => DeTable::parse_recoverable(&source.text).0.get_ref().contains_key("steps").then_some(SCRIPT)?,
    };
    let message = format!("{} is {}, not {}: {}", source.path.display(), kind.name, wanted.name, kind.remedy);
    (kind != wanted).then(|| Report::plain(message))
}
