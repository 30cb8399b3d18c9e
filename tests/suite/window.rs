//! The real program in a real window. Each test has an X server of its own, and waits on what the
//! game does, never on the clock: `cargo test window -- --ignored --test-threads 1`.

// Some of `Desktop` is only for the tests of the tools.
#![cfg_attr(not(feature = "tools"), allow(dead_code, unused_imports))]

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use inkfall::ui::style::{GOLD, INK, PAPER};
use serde_json::Value;
use tempfile::TempDir;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(180);
const POLL: Duration = Duration::from_millis(50);
/// Small, since the pictures are drawn in software. Menus come out at half their design size.
const SIZE: [&str; 2] = ["480", "360"];
const MISSING: &str = "install Xvfb and xdotool (on Debian: apt install xvfb xdotool)";

const FLOOR: &str =
    "version = 1\n[player]\nposition = [0, 0, 0]\n[[block]]\nposition = [0, -0.5, 0]\nsize = [4000, 1, 4000]\n";

/// Ends its process, however the test ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// A screen, a scratch home with no sound device, and at most one game.
pub struct Desktop {
    game: Option<Process>,
    _server: Process,
    display: String,
    window: String,
    folder: TempDir,
}

const INKFALL: &str = env!("CARGO_BIN_EXE_inkfall");

fn inkfall(folder: &TempDir, arguments: &[&str]) -> Command {
    isolated(INKFALL.as_ref(), folder, arguments)
}

/// A program, with `folder` as its home and working folder, and no display.
fn isolated(program: &Path, folder: &TempDir, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder);
    command.env("XDG_CONFIG_HOME", folder.path().join("config")).env("XDG_DATA_HOME", folder.path().join("data"));
    command.env("XDG_RUNTIME_DIR", folder.path()).env("ALSA_CONFIG_PATH", "/dev/null");
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command
}

impl Desktop {
    pub const SAVE: &str = "data/inkfall/save.toml";

    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-noreset", "-screen", "0", &format!("{}x24", SIZE.join("x")), "-fbdir"]);
        server.arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(server.spawn().expect(MISSING));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb failed").unwrap();
        Self { game: None, _server: server, display: format!(":{number}"), window: String::new(), folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Empty if there is no such file. The game's output is in `stdout` and `stderr`.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Starts the game, finds its window by title, and gives it the keyboard.
    pub fn launch(&mut self, arguments: &[&str]) {
        self.launch_program(INKFALL.as_ref(), arguments);
    }

    fn launch_program(&mut self, program: &Path, arguments: &[&str]) {
        let log = |name| File::create(self.path(name)).unwrap();
        let mut command = isolated(program, &self.folder, arguments);
        command.env("DISPLAY", &self.display).stdout(log("stdout")).stderr(log("stderr"));
        self.game = Some(Process(command.spawn().unwrap()));
        let find = |desktop: &Self| desktop.xdotool("search --onlyvisible --name ^Inkfall$");
        self.wait_for("a window titled Inkfall", |desktop| !find(desktop).is_empty());
        self.window = find(self);
        self.xdotool(&format!("windowsize {0} {1} windowmove {0} 0 0", self.window, SIZE.join(" ")));
        self.xdotool(&format!("mousemove 470 350 windowfocus --sync {}", self.window));
    }

    /// Such as `key Escape Up Return`, `keydown w` or `mousemove 10 20 click 1`.
    pub fn xdotool(&self, words: &str) -> String {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        String::from_utf8_lossy(&output.expect(MISSING).stdout).trim().into()
    }

    /// As Ctrl+C in its terminal would.
    pub fn interrupt(&self) {
        let kill = format!("kill -INT {}", self.game.as_ref().unwrap().0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn is_running(&mut self) -> bool {
        self.game.as_mut().is_some_and(|game| game.0.try_wait().unwrap().is_none())
    }

    pub fn wait_for(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            let is_alive = self.game.is_none() || self.is_running();
            assert!(is_alive && started.elapsed() < PATIENCE, "never saw {what}:\n{}", self.read("stderr"));
            std::thread::sleep(POLL);
        }
    }

    pub fn wait_for_text(&mut self, file: &str, text: &str) {
        self.wait_for(&format!("`{text}` in {file}"), |desktop| desktop.read(file).contains(text));
    }

    /// How many of the screen's pixels are within `tolerance` of this colour.
    pub fn pixels_near(&self, color: egui::Color32, tolerance: u8) -> usize {
        // An XWD file ends with its pixels, as blue, green, red and a spare byte.
        let screen = fs::read(self.path("Xvfb_screen0")).unwrap();
        let wanted = [color.b(), color.g(), color.r()];
        screen
            .rchunks_exact(4)
            .filter(|pixel| pixel.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= tolerance))
            .count()
    }

    /// The selected item is a gold card, and the others are paper. The goal has gold of its own.
    pub fn shows_menu(&self) -> bool {
        self.pixels_near(GOLD, 2) > 2000 && self.pixels_near(PAPER, 1) > 2000
    }

    /// Presses `keys`, which must end the game with success.
    pub fn quit(&mut self, keys: &str) {
        self.xdotool(&format!("key {keys}"));
        let started = Instant::now();
        while self.is_running() {
            assert!(started.elapsed() < PATIENCE, "`{keys}` did not end the game");
            std::thread::sleep(POLL);
        }
        assert!(self.game.take().unwrap().0.wait().unwrap().success(), "{}", self.read("stderr"));
    }
}

/// Quit is the last item of the pause menu.
const PAUSE_AND_QUIT: &str = "Escape Up Return";

#[test]
#[cfg(feature = "tools")]
#[ignore = "needs Xvfb and xdotool"]
fn w_moves_the_player_and_the_recording_plays_back_to_the_same_state() {
    let mut desktop = Desktop::start();
    desktop.write("floor.toml", FLOOR);
    desktop.write(Desktop::SAVE, "version = 99");
    desktop.launch(&["play", "floor.toml", "--record", "recording.toml"]);
    desktop.xdotool("keydown w");
    desktop.wait_for_text("recording.toml", "move = [0, 1]");
    desktop.xdotool("key space");
    desktop.wait_for_text("recording.toml", "jump = true");
    desktop.xdotool("mousemove_relative -- -40 0");
    desktop.wait_for("the camera turn", |desktop| desktop.read("recording.toml").matches("yaw").count() > 1);
    desktop.quit(PAUSE_AND_QUIT);

    let played: Value = serde_json::from_str(&desktop.read("stdout")).unwrap();
    assert!(played["position"][2].as_f64().unwrap() < 0.0, "forward is -Z: {played}");
    let replay = inkfall(&desktop.folder, &["run", "floor.toml", "--script", "recording.toml"]).output().unwrap();
    let replayed: Value = serde_json::from_slice(&replay.stdout).unwrap();
    for key in ["tick", "position", "velocity", "grounded"] {
        assert_eq!(played[key], replayed[key], "{key}");
    }
    assert_eq!(desktop.read(Desktop::SAVE), "version = 99", "`play` leaves the save alone");
    let stderr = desktop.read("stderr");
    assert_eq!(stderr.lines().filter(|line| line.contains("sound") || line.contains("ALSA")).count(), 1, "{stderr}");
}

#[test]
#[cfg(feature = "tools")]
#[ignore = "needs Xvfb and xdotool"]
fn a_save_reloads_and_a_bad_one_is_shown_over_the_running_level() {
    let mut desktop = Desktop::start();
    // The error's panel is ink that is a little see-through. The screen is black until the first frame.
    let shows_error = |desktop: &Desktop| desktop.pixels_near(INK, 16) > 5000;
    desktop.write("floor.toml", FLOOR);
    desktop.launch(&["play", "floor.toml"]);
    desktop.write("floor.toml", &FLOOR.replace("size", "sise"));
    desktop.wait_for_text("stderr", "floor.toml:6:1");
    desktop.wait_for("the error", shows_error);
    desktop.write("floor.toml", &format!("{FLOOR}[[goal]]\nposition = [0, 0, -4]\n"));
    desktop.wait_for_text("stderr", "reloaded floor.toml");
    desktop.wait_for("the error go", |desktop| !shows_error(desktop));
    desktop.xdotool("keydown w");
    desktop.wait_for("the results of reaching the new goal", Desktop::shows_menu);
    desktop.quit("Up Return");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn keys_alone_go_from_the_title_to_the_results_and_a_restart_keeps_the_progress() {
    let mut desktop = Desktop::start();
    let gallery =
        |desktop: &Desktop| desktop.read(Desktop::SAVE).parse::<toml::Table>().unwrap()["levels"]["gallery"].clone();
    // From the gallery's last checkpoint, the goal is straight ahead.
    let underway = "underway = { tick = 600, checkpoint = 'checkpoint at [25.00, 4.00, -28.00]' }";
    desktop.write(Desktop::SAVE, &format!("version = 1\ncurrent = 'gallery'\n[levels.gallery]\n{underway}\n"));
    desktop.launch(&[]);
    desktop.wait_for("the title", Desktop::shows_menu);
    desktop.xdotool("key Return");
    desktop.wait_for_text(Desktop::SAVE, "[levels.gallery.underway]");
    desktop.wait_for("the title go", |desktop| !desktop.shows_menu());
    desktop.xdotool("keydown w");
    desktop.wait_for_text(Desktop::SAVE, "best_seconds");
    desktop.xdotool("keyup w");
    desktop.wait_for("the results", Desktop::shows_menu);
    let finished = gallery(&desktop);
    // Ten seconds from the save, and over 20 m at 6.5 m/s.
    assert!(finished["best_seconds"].as_float().unwrap() > 13.0 && finished.get("underway").is_none(), "{finished}");

    // A kill, which gives it no chance to tidy up.
    desktop.game = None;
    desktop.wait_for("the window go", |desktop| !desktop.shows_menu());
    desktop.launch(&[]);
    desktop.wait_for("the title", Desktop::shows_menu);
    desktop.xdotool("key Return");
    desktop.wait_for_text(Desktop::SAVE, "[levels.gallery.underway]");
    assert_eq!(gallery(&desktop)["best_seconds"], finished["best_seconds"]);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn odd_sizes_and_a_lost_focus_leave_the_game_playable() {
    let mut desktop = Desktop::start();
    desktop.write("floor.toml", FLOOR);
    desktop.launch(&["play", "floor.toml", "--record", "recording.toml"]);
    for size in ["1 1", "911 651", &SIZE.join(" ")] {
        desktop.xdotool(&format!("windowsize --sync {} {size}", desktop.window));
        let before = desktop.read("recording.toml");
        desktop.wait_for("more play", |desktop| desktop.read("recording.toml") != before);
    }
    desktop.xdotool("keydown w");
    desktop.wait_for_text("recording.toml", "move = [0, 1]");
    let root = desktop.xdotool("search --maxdepth 0 --name ^$");
    desktop.xdotool(&format!("windowfocus --sync {root} keyup w windowfocus --sync {} keydown d", desktop.window));
    desktop.wait_for_text("recording.toml", "move = [1, 0]");
    desktop.quit(PAUSE_AND_QUIT);
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn the_throw_balls_example_plays_and_leaves_the_save_alone() {
    let example = Path::new(INKFALL).with_file_name("examples").join("throw_balls");
    assert!(example.exists(), "run `cargo build --examples` first");
    let mut desktop = Desktop::start();
    desktop.write(Desktop::SAVE, "version = 99");
    desktop.launch_program(&example, &[]);
    desktop.xdotool("key f f Escape");
    desktop.wait_for("the pause menu", Desktop::shows_menu);
    desktop.quit("Up Return");
    assert_eq!(desktop.read(Desktop::SAVE), "version = 99");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_file_alone_is_played_and_one_that_does_not_load_says_why_in_the_window() {
    let mut desktop = Desktop::start();
    desktop.write("floor.toml", &FLOOR.replace("size", "sise"));
    desktop.launch(&["floor.toml"]);
    desktop.wait_for("the error", |desktop| desktop.shows_menu() && desktop.pixels_near(INK, 16) > 5000);
    desktop.write("floor.toml", &format!("{FLOOR}[[goal]]\nposition = [0, 0, 0]\n"));
    desktop.xdotool("key Return");
    desktop.wait_for("the error go", |desktop| desktop.pixels_near(INK, 16) < 5000 && !desktop.shows_menu());
    desktop.wait_for("the results", Desktop::shows_menu);
    desktop.quit("Up Return");
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_a_file_that_does_not_load_gives_its_own_errors_and_exit_1() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Floor.TOML"), FLOOR.replace("size", "sise")).unwrap();
    for arguments in [&["Floor.TOML"][..], &["play", "Floor.TOML"]] {
        let output = inkfall(&folder, arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{stderr}");
        assert!(stderr.starts_with("Floor.TOML:6:1: error") && !stderr.contains("DISPLAY"), "{stderr}");
    }
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn no_adapter_gives_one_message_and_exit_1() {
    let desktop = Desktop::start();
    let mut command = inkfall(&desktop.folder, &[]);
    let output = command.env("DISPLAY", &desktop.display).env("WGPU_BACKEND", "metal").output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), stderr.matches("error:").count()), (Some(1), 1), "{stderr}");
    assert!(stderr.contains("adapter") && stderr.contains("install"), "{stderr}");
}

#[test]
#[cfg(target_os = "linux")]
fn no_display_gives_one_message_and_exit_1() {
    let output = inkfall(&TempDir::new().unwrap(), &[]).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), stderr.lines().count()), (Some(1), 1), "{stderr}");
    assert!(stderr.contains("DISPLAY"), "{stderr}");
    assert_eq!(stderr.contains("inkfall run"), cfg!(feature = "tools"), "{stderr}");
}
