//! Follows the files that may be edited while the game runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use winit::event_loop::EventLoopProxy;

use super::display::Display;
use crate::editor::Editor;
use crate::level::Report;
use crate::render::Shaders;
use crate::shell::Shell;
use crate::watch::{LevelWatcher, ShaderWatcher};

/// In the checkout that built the game. It is watched if it is still there.
const SHADER_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");

pub struct Reloading {
    level_file: Option<PathBuf>,
    proxy: EventLoopProxy<()>,
    level: Option<LevelWatcher>,
    shaders: Option<ShaderWatcher>,
}

impl Reloading {
    pub fn start(level_file: Option<&Path>, shell: &Shell, proxy: &EventLoopProxy<()>) -> Self {
        let waker = || {
            let proxy = proxy.clone();
            move || proxy.send_event(()).unwrap_or_default()
        };
        let level = level_file.and_then(|path| {
            let watcher = LevelWatcher::new(path, &shell.game.sim.level.assets.files, waker());
            watcher
                .inspect_err(|error| eprintln!("warning: saves of {} will not reload: {error:#}", path.display()))
                .ok()
        });
        let shaders = Some(Path::new(SHADER_FOLDER)).filter(|folder| folder.is_dir());
        let shaders = shaders.and_then(|folder| ShaderWatcher::new(folder, waker()).ok());
        Self { level_file: level_file.map(Path::to_owned), proxy: proxy.clone(), level, shaders }
    }

    /// A built-in level gains a file when the editor saves a copy of it.
    pub fn follow(&mut self, editor: &Editor, shell: &Shell) {
        if self.level_file != editor.file {
            *self = Self::start(editor.file.as_deref(), shell, &self.proxy);
        }
    }

    pub fn apply(&self, shell: &mut Shell, editor: &mut Editor, display: &mut Display) {
        if let Some(loaded) = self.level.as_ref().and_then(LevelWatcher::poll) {
            match &loaded {
                Ok(level) => eprintln!("reloaded {}", level.source.path.display()),
                Err(report) => eprintln!("{report}\n"),
            }
            if !editor.follow_file(shell, loaded.as_ref().map(|level| level.assets.clone()).unwrap_or_default()) {
                shell.reload(loaded.map(Arc::new));
            }
        }
        if self.shaders.as_ref().is_some_and(ShaderWatcher::changed) {
            let compiled =
                Shaders::read(Path::new(SHADER_FOLDER)).and_then(|shaders| display.use_shaders(&shaders, &shell.game));
            shell.shader_problems = compiled.err().map(|error| Report::plain(format!("{error:#}")));
            match &shell.shader_problems {
                Some(report) => eprintln!("{report}"),
                None => eprintln!("reloaded the shaders"),
            }
        }
    }
}
