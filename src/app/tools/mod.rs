//! What the `tools` feature adds to the window: edit mode, and hot reload of the level and the shaders.

mod clipboard;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use winit::event_loop::EventLoopProxy;
use winit::keyboard::KeyCode;

use self::clipboard::Clipboard;
use super::display::Display;
use super::plugin::Plugin;
use crate::editor::Editor;
use crate::level::Report;
use crate::render::Shaders;
use crate::scene::{Frame, StaticScene};
use crate::shell::Shell;
use crate::store::Drafts;
use crate::watch::{LevelWatcher, ShaderWatcher};

/// In the checkout that built the game. It is watched if it is still there.
const SHADER_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/shaders");

pub struct Tools {
    editor: Editor,
    hot_reload: HotReload,
    clipboard: Clipboard,
}

impl Tools {
    pub fn start(level_file: Option<&Path>, shell: &Shell, proxy: &EventLoopProxy<()>) -> Self {
        let editor = Editor::new(level_file).with_drafts(Drafts::of_player());
        Self { editor, hot_reload: HotReload::start(level_file, shell, proxy), clipboard: Clipboard::default() }
    }
}

impl Plugin for Tools {
    fn is_modal(&self) -> bool {
        self.editor.is_open
    }

    fn window_title(&self) -> Option<String> {
        Some(self.editor.window_title())
    }

    fn key_pressed(&mut self, shell: &mut Shell, key: KeyCode) -> bool {
        let toggles = key == KeyCode::F2 && (self.editor.is_open || !shell.is_rebinding());
        if toggles {
            self.editor.toggle(shell);
        }
        toggles
    }

    fn scene(&mut self, seconds: f64) -> Option<(Arc<StaticScene>, Frame)> {
        self.editor.frame(seconds)
    }

    fn ui(&mut self, ui: &mut egui::Ui, shell: &mut Shell) {
        if let Err(error) = self.clipboard.serve(&ui.ctx().clone(), || self.editor.show(ui, shell)) {
            self.editor.announce(match error {
                arboard::Error::ContentNotAvailable => "Nothing was pasted: the clipboard holds no text.".into(),
                other => format!("The clipboard cannot be used: {other}"),
            });
        }
    }

    fn woken(&mut self, shell: &mut Shell, display: &mut Display) {
        // A save of the level that has just been left must not replace this one.
        self.after_events(shell);
        self.hot_reload.apply(shell, &mut self.editor, display);
    }

    fn after_events(&mut self, shell: &mut Shell) {
        self.editor.follow_shell(shell);
        self.hot_reload.follow(&self.editor, shell);
    }

    fn shut_down(&mut self) {
        let has_draft = self.editor.close_draft();
        match self.editor.rescue() {
            Ok(Some(path)) => eprintln!("your unsaved changes are in {}", path.display()),
            Ok(None) => {}
            Err(_) if has_draft => eprintln!("your unsaved changes are kept, and opening the level again offers them"),
            Err(error) => eprintln!("error: your unsaved changes could not be kept: {error:#}"),
        }
    }
}

/// Watches the files that may be edited while the game runs.
struct HotReload {
    level_file: Option<PathBuf>,
    proxy: EventLoopProxy<()>,
    level: Option<LevelWatcher>,
    shaders: Option<ShaderWatcher>,
}

impl HotReload {
    fn start(level_file: Option<&Path>, shell: &Shell, proxy: &EventLoopProxy<()>) -> Self {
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

    /// The file changes with the level, and when the editor saves a copy of a built-in one.
    fn follow(&mut self, editor: &Editor, shell: &Shell) {
        if self.level_file != editor.file {
            *self = Self::start(editor.file.as_deref(), shell, &self.proxy);
        }
    }

    fn apply(&self, shell: &mut Shell, editor: &mut Editor, display: &mut Display) {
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
