use std::fs;
use std::io::Write;

use image::RgbaImage;
use tempfile::TempDir;

use super::*;

/// Stands in for `QUIET`, so that a busy machine cannot stretch a pause within a save past it.
const LONG_QUIET: Duration = Duration::from_millis(500);
const GIVE_UP: Duration = Duration::from_secs(30);
const PAUSE_IN_A_SAVE: Duration = Duration::from_millis(50);
const _: () = assert!(PAUSE_IN_A_SAVE.as_millis() < QUIET.as_millis() && QUIET.as_millis() < 100);

fn level(name: &str) -> String {
    format!("version = 1\nname = \"{name}\"\n[player]\n")
}

fn level_with_picture(picture: &str) -> String {
    level("pictured") + &format!("[distortion]\nnormal_map = \"{picture}\"\n")
}

struct Desk {
    folder: TempDir,
    watcher: LevelWatcher,
    wakes: Receiver<()>,
}

impl Desk {
    fn new() -> Self {
        Self::with(|folder| fs::write(folder.join("level.toml"), level("first")).unwrap())
    }

    fn with(prepare: impl Fn(&Path)) -> Self {
        let folder = TempDir::new().unwrap();
        prepare(folder.path());
        let path = folder.path().join("level.toml");
        let files = Source::read(&path).and_then(Level::parse).unwrap().assets.files;
        let (sender, wakes) = mpsc::channel();
        let watcher = LevelWatcher::with_quiet(&path, &files, LONG_QUIET, move || _ = sender.send(())).unwrap();
        Self { folder, watcher, wakes }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn reload(&self) -> Result<Level, Report> {
        self.wakes.recv_timeout(GIVE_UP).expect("no reload");
        self.watcher.poll().expect("woken for nothing")
    }

    fn reloaded_name(&self) -> String {
        self.reload().unwrap().settings.name
    }

    fn reloaded_picture_width(&self) -> u32 {
        self.reload().unwrap().assets.textures.values().next().unwrap().width()
    }

    fn assert_no_reload(&self) {
        assert!(self.wakes.recv_timeout(2 * LONG_QUIET).is_err(), "one reload too many");
        assert!(self.watcher.poll().is_none());
    }
}

fn draw(path: &Path, width: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    RgbaImage::new(width, 1).save(path).unwrap();
}

#[test]
fn each_save_by_rename_reloads_once() {
    let desk = Desk::new();
    for name in ["second", "third"] {
        desk.save("level.toml.new", &level(name));
        fs::rename(desk.path("level.toml.new"), desk.path("level.toml")).unwrap();
        assert_eq!(desk.reloaded_name(), name);
    }
    desk.assert_no_reload();
}

#[test]
fn a_slow_delete_and_recreate_reloads_once() {
    let desk = Desk::new();
    fs::remove_file(desk.path("level.toml")).unwrap();
    thread::sleep(2 * LONG_QUIET);
    desk.save("level.toml", &level("second"));
    assert_eq!(desk.reloaded_name(), "second");
    desk.assert_no_reload();
}

#[test]
fn half_a_save_is_never_delivered_even_if_it_is_a_valid_level() {
    let desk = Desk::new();
    let mut file = fs::File::create(desk.path("level.toml")).unwrap();
    file.write_all(level("half").as_bytes()).unwrap();
    thread::sleep(PAUSE_IN_A_SAVE);
    file.write_all(b"[[pickup]]\nposition = [0, 1, 0]\n").unwrap();
    assert_eq!(desk.reload().unwrap().objects.len(), 1);
    desk.assert_no_reload();
}

#[test]
fn reads_and_other_files_cause_no_reload() {
    let desk = Desk::new();
    Source::read(&desk.path("level.toml")).unwrap();
    desk.save("other.toml", "");
    desk.assert_no_reload();
}

#[test]
fn a_mistake_is_reported_until_it_is_mended() {
    let desk = Desk::new();
    desk.save("level.toml", "version = \n[player]\n");
    assert!(desk.reload().err().unwrap().to_string().contains("level.toml:1:"));
    desk.save("level.toml", &level("mended"));
    assert_eq!(desk.reloaded_name(), "mended");
}

#[test]
fn a_picture_is_followed_while_the_level_names_it() {
    let desk = Desk::with(|folder| {
        draw(&folder.join("art/ripple.png"), 1);
        fs::write(folder.join("level.toml"), level_with_picture("art/ripple.png")).unwrap();
    });
    draw(&desk.path("art/ripple.png"), 2);
    assert_eq!(desk.reloaded_picture_width(), 2);

    fs::remove_dir_all(desk.path("art")).unwrap();
    for width in [3, 4] {
        draw(&desk.path("art/ripple.png"), width);
        assert_eq!(desk.reloaded_picture_width(), width);
    }

    desk.save("level.toml", &level("plain"));
    assert_eq!(desk.reloaded_name(), "plain");
    draw(&desk.path("art/ripple.png"), 5);
    desk.assert_no_reload();
}

#[test]
fn a_newly_named_picture_is_awaited_in_a_folder_that_is_not_there_yet() {
    let desk = Desk::new();
    desk.save("level.toml", &level_with_picture("art/wet/ripple.png"));
    assert!(desk.reload().err().unwrap().to_string().contains("ripple.png"));
    draw(&desk.path("art/wet/ripple.png"), 7);
    assert_eq!(desk.reloaded_picture_width(), 7);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_may_be_pointed_elsewhere() {
    use std::os::unix::fs::symlink;
    let desk = Desk::with(|folder| {
        for name in ["a", "b"] {
            fs::create_dir(folder.join(name)).unwrap();
            fs::write(folder.join(name).join("real.toml"), level(name)).unwrap();
        }
        symlink("a", folder.join("current")).unwrap();
        symlink("b/../current/real.toml", folder.join("level.toml")).unwrap();
    });
    desk.save("a/real.toml", &level("edited"));
    assert_eq!(desk.reloaded_name(), "edited");
    fs::remove_file(desk.path("current")).unwrap();
    symlink("b", desk.path("current")).unwrap();
    assert_eq!(desk.reloaded_name(), "b");
    desk.save("b/real.toml", &level("edited again"));
    assert_eq!(desk.reloaded_name(), "edited again");
}

#[test]
fn dropping_the_watcher_ends_its_thread() {
    let Desk { watcher, wakes, .. } = Desk::new();
    drop(watcher);
    assert_eq!(wakes.recv_timeout(GIVE_UP), Err(RecvTimeoutError::Disconnected));
}

#[test]
fn a_saved_shader_is_noticed_and_an_editors_swap_file_is_not() {
    let folder = TempDir::new().unwrap();
    let (sender, wakes) = mpsc::channel();
    let watcher = ShaderWatcher::new(folder.path(), move || _ = sender.send(())).unwrap();
    fs::write(folder.path().join(".sky.wgsl.swp"), "").unwrap();
    assert!(wakes.recv_timeout(LONG_QUIET).is_err());
    fs::rename(folder.path().join(".sky.wgsl.swp"), folder.path().join("sky.wgsl")).unwrap();
    wakes.recv_timeout(GIVE_UP).unwrap();
    assert!(watcher.changed());
    assert!(!watcher.changed());
}
