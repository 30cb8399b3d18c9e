use std::fs;
use std::io::Write;

use image::RgbaImage;
use tempfile::TempDir;

use super::*;

/// Stands in for `DEBOUNCE`, so that a busy machine cannot stretch a pause within a save past it.
const LONG_DEBOUNCE: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(30);
const PAUSE_IN_A_SAVE: Duration = Duration::from_millis(50);
const _: () = assert!(PAUSE_IN_A_SAVE.as_millis() < DEBOUNCE.as_millis() && DEBOUNCE.as_millis() < 100);

fn level(name: &str) -> String {
    format!("version = 1\nname = \"{name}\"\n[player]\n")
}

fn level_with_texture(picture: &str) -> String {
    level("pictured") + &format!("[distortion]\nnormal_map = \"{picture}\"\n")
}

struct Fixture {
    folder: TempDir,
    watcher: LevelWatcher,
    wakes: Receiver<()>,
}

impl Fixture {
    fn new() -> Self {
        Self::with(|folder| fs::write(folder.join("level.toml"), level("first")).unwrap())
    }

    fn with(prepare: impl Fn(&Path)) -> Self {
        let folder = TempDir::new().unwrap();
        prepare(folder.path());
        let path = folder.path().join("level.toml");
        let files = Source::read(&path).and_then(Level::parse).unwrap().assets.files;
        let (sender, wakes) = mpsc::channel();
        let watcher = LevelWatcher::with_debounce(&path, &files, LONG_DEBOUNCE, move || _ = sender.send(())).unwrap();
        Self { folder, watcher, wakes }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn reload(&self) -> Result<Level, Report> {
        self.wakes.recv_timeout(TIMEOUT).expect("no reload");
        self.watcher.poll().expect("woken for nothing")
    }

    fn reloaded_name(&self) -> String {
        self.reload().unwrap().settings.name
    }

    fn reloaded_texture_width(&self) -> u32 {
        self.reload().unwrap().assets.textures.values().next().unwrap().width()
    }

    fn assert_no_reload(&self) {
        assert!(self.wakes.recv_timeout(2 * LONG_DEBOUNCE).is_err(), "one reload too many");
        assert!(self.watcher.poll().is_none());
    }
}

fn draw(path: &Path, width: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    RgbaImage::new(width, 1).save(path).unwrap();
}

#[test]
fn each_save_by_rename_reloads_once() {
    let fixture = Fixture::new();
    for name in ["second", "third"] {
        fixture.save("level.toml.new", &level(name));
        fs::rename(fixture.path("level.toml.new"), fixture.path("level.toml")).unwrap();
        assert_eq!(fixture.reloaded_name(), name);
    }
    fixture.assert_no_reload();
}

#[test]
fn saving_an_included_file_reloads_even_after_it_was_missing() {
    let fixture = Fixture::with(|folder| {
        fs::write(folder.join("level.toml"), format!("include = ['kit.toml']\n{}", level("first"))).unwrap();
        fs::write(folder.join("kit.toml"), "version = 1").unwrap();
    });
    fixture.save("kit.toml", "include = ['more/inner.toml']\n[sky]");
    assert!(fixture.reload().err().unwrap().to_string().contains("inner.toml"));
    fs::create_dir(fixture.path("more")).unwrap();
    fixture.save("more/inner.toml", "[palette]\nink = '#123'");
    assert!(fixture.reload().err().unwrap().to_string().contains("kit.toml:2:2: error"));
    fixture.save("kit.toml", "include = ['more/inner.toml']");
    assert_eq!(fixture.reload().unwrap().settings.palette["ink"], "#123");
}

#[test]
fn a_slow_delete_and_recreate_reloads_once() {
    let fixture = Fixture::new();
    fs::remove_file(fixture.path("level.toml")).unwrap();
    thread::sleep(2 * LONG_DEBOUNCE);
    fixture.save("level.toml", &level("second"));
    assert_eq!(fixture.reloaded_name(), "second");
    fixture.assert_no_reload();
}

#[test]
fn half_a_save_is_never_delivered_even_if_it_is_a_valid_level() {
    let fixture = Fixture::new();
    let mut file = fs::File::create(fixture.path("level.toml")).unwrap();
    file.write_all(level("half").as_bytes()).unwrap();
    thread::sleep(PAUSE_IN_A_SAVE);
    file.write_all(b"[[pickup]]\nposition = [0, 1, 0]\n").unwrap();
    assert_eq!(fixture.reload().unwrap().objects.len(), 1);
    fixture.assert_no_reload();
}

#[test]
fn reads_and_other_files_cause_no_reload() {
    let fixture = Fixture::new();
    Source::read(&fixture.path("level.toml")).unwrap();
    fixture.save("other.toml", "");
    fixture.assert_no_reload();
}

#[test]
fn a_mistake_is_reported_until_it_is_mended() {
    let fixture = Fixture::new();
    fixture.save("level.toml", "version = \n[player]\n");
    assert!(fixture.reload().err().unwrap().to_string().contains("level.toml:1:"));
    fixture.save("level.toml", &level("mended"));
    assert_eq!(fixture.reloaded_name(), "mended");
}

#[test]
fn a_picture_is_followed_while_the_level_names_it() {
    let fixture = Fixture::with(|folder| {
        draw(&folder.join("art/ripple.png"), 1);
        fs::write(folder.join("level.toml"), level_with_texture("art/ripple.png")).unwrap();
    });
    draw(&fixture.path("art/ripple.png"), 2);
    assert_eq!(fixture.reloaded_texture_width(), 2);

    fs::remove_dir_all(fixture.path("art")).unwrap();
    for width in [3, 4] {
        draw(&fixture.path("art/ripple.png"), width);
        assert_eq!(fixture.reloaded_texture_width(), width);
    }

    fixture.save("level.toml", &level("plain"));
    assert_eq!(fixture.reloaded_name(), "plain");
    draw(&fixture.path("art/ripple.png"), 5);
    fixture.assert_no_reload();
}

#[test]
fn a_newly_named_picture_is_awaited_in_a_folder_that_is_not_there_yet() {
    let fixture = Fixture::new();
    fixture.save("level.toml", &level_with_texture("art/wet/ripple.png"));
    assert!(fixture.reload().err().unwrap().to_string().contains("ripple.png"));
    draw(&fixture.path("art/wet/ripple.png"), 7);
    assert_eq!(fixture.reloaded_texture_width(), 7);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_may_be_pointed_elsewhere() {
    use std::os::unix::fs::symlink;
    let fixture = Fixture::with(|folder| {
        for name in ["a", "b"] {
            fs::create_dir(folder.join(name)).unwrap();
            fs::write(folder.join(name).join("real.toml"), level(name)).unwrap();
        }
        symlink("a", folder.join("current")).unwrap();
        symlink("b/../current/real.toml", folder.join("level.toml")).unwrap();
    });
    fixture.save("a/real.toml", &level("edited"));
    assert_eq!(fixture.reloaded_name(), "edited");
    fs::remove_file(fixture.path("current")).unwrap();
    symlink("b", fixture.path("current")).unwrap();
    assert_eq!(fixture.reloaded_name(), "b");
    fixture.save("b/real.toml", &level("edited again"));
    assert_eq!(fixture.reloaded_name(), "edited again");
}

#[test]
fn dropping_the_watcher_ends_its_thread() {
    let Fixture { watcher, wakes, .. } = Fixture::new();
    drop(watcher);
    assert_eq!(wakes.recv_timeout(TIMEOUT), Err(RecvTimeoutError::Disconnected));
}

#[test]
fn a_saved_shader_is_noticed_and_an_editors_swap_file_is_not() {
    let folder = TempDir::new().unwrap();
    let (sender, wakes) = mpsc::channel();
    let watcher = ShaderWatcher::new(folder.path(), move || _ = sender.send(())).unwrap();
    fs::write(folder.path().join(".sky.wgsl.swp"), "").unwrap();
    assert!(wakes.recv_timeout(LONG_DEBOUNCE).is_err());
    fs::rename(folder.path().join(".sky.wgsl.swp"), folder.path().join("sky.wgsl")).unwrap();
    wakes.recv_timeout(TIMEOUT).unwrap();
    assert!(watcher.changed());
    assert!(!watcher.changed());
}
