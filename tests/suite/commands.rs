//! The real binary, run in an empty folder. Only the tests named `pictures_…` need a graphics adapter.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const FLOOR: &str = "version = 1\n[player]\n[[block]]\nposition = [0, -0.5, 0]\nsize = [60, 1, 60]\n";
const YARD: &str = r#"
[[block]]
name = "wall"
position = [0, 3, -7]
size = [4, 1.5, 0.2]
tags = ["fade"]
[[block]]
name = "lift"
position = [9, 1, 0]
size = [1, 1, 1]
motion = { offset = [0, 4, 0], seconds = 2, pause = 9 }
[[water]]
name = "fall"
position = [0, 1, -5]
size = [4, 2, 2]
[[pickup]]
position = [0, 1, -2]
"#;

struct Folder(TempDir);

struct Outcome {
    data: String,
    messages: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    /// `yard.toml`, and these steps in `script.toml`.
    fn yard(steps: &str) -> Self {
        Self::with(&[("yard.toml", &format!("{FLOOR}{YARD}")), ("script.toml", &format!("steps = [{steps}]"))])
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_inkfall"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn expect(&self, code: i32, arguments: &str) -> Outcome {
        let output = self.command(arguments).output().unwrap();
        let [data, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(code), "inkfall {arguments}\n{messages}");
        Outcome { data, messages }
    }

    fn picture(&self, name: &str) -> image::RgbImage {
        image::open(self.0.path().join(name)).unwrap().into_rgb8()
    }
}

impl Outcome {
    fn states(&self) -> Vec<Value> {
        self.data.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn state(&self) -> Value {
        let [state] = self.states().try_into().expect("one line");
        state
    }

    #[track_caller]
    fn says(&self, phrases: &[&str]) {
        phrases.iter().for_each(|words| assert!(self.messages.contains(words), "no `{words}` in {}", self.messages));
    }
}

#[track_caller]
fn assert_near(found: &Value, expected: [f32; 3], tolerance: f32) {
    let found: glam::Vec3 = serde_json::from_value(found.clone()).unwrap();
    assert!(found.abs_diff_eq(expected.into(), tolerance), "{found} is not {expected:?}");
}

const FORWARD: &str = "{ seconds = 2, move = [0, 1] }";

#[test]
fn run_prints_the_last_state_as_one_line() {
    let outcome = Folder::yard("{ seconds = 1.5, move = [0, 1] }, { seconds = 0.5, move = [0, 0.2] }")
        .expect(0, "run yard.toml --script script.toml");
    let state = outcome.state();
    assert_eq!(outcome.messages, "");
    let exact = json!({
        "tick": 120, "time": 2.0, "grounded": true, "faded": {"wall": 0.25}, "pickups": 1, "finished": false,
        "events": [{"type": "pickup"}, {"type": "water_enter", "name": "fall"}, {"type": "water_exit", "name": "fall"}],
    });
    exact.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&state[key], value, "{key}"));
    // 9.75 m and then 0.65 m, less 0.42 m for speeding up, plus 0.27 m for slowing down.
    assert_near(&state["position"], [0.0, 0.0, -10.25], 0.1);
    assert_near(&state["velocity"], [0.0, 0.0, -1.3], 0.01);
    assert_near(&state["camera"], [0.0, 3.45, -10.25 + 5.64], 0.5);
    assert_near(&state["bodies"]["lift"], [9.0, 5.0, 0.0], 0.01);
    assert_eq!(state["bodies"].as_object().unwrap().len(), 1);
    // It was clear of the stream after 6.35 m, at 1.04 s.
    assert!((state["distortion"].as_f64().unwrap() - 0.52).abs() < 0.02, "{state}");
}

#[test]
fn trace_prints_a_line_a_frame_and_each_event_once_at_any_rate() {
    let folder = Folder::yard(FORWARD);
    let last = folder.expect(0, "run yard.toml --script script.toml").state();
    // At 240 fps the last tick is run three frames before it has been shown in full.
    for (fps, frames) in [(4, 8), (20, 40), (60, 120), (240, 477)] {
        let states = folder.expect(0, &format!("run yard.toml --script script.toml --trace --fps {fps}")).states();
        assert_eq!(states.len(), frames, "at {fps} fps");
        let events: Vec<_> = states.iter().flat_map(|state| state["events"].as_array().unwrap()).collect();
        assert_eq!(json!(events), last["events"]);
        for key in ["tick", "position", "velocity", "distortion", "bodies"] {
            assert_eq!(states[frames - 1][key], last[key], "{key} at {fps} fps");
        }
    }
}

#[test]
fn run_stops_when_told_to_and_shows_a_last_turn_of_the_camera() {
    let folder = Folder::yard("{ seconds = 4 }, { seconds = 0, yaw = 90, pitch = 0 }");
    for (until, tick) in [("0.1", 6), ("0.5", 30), ("1", 60), ("3", 180)] {
        let state = folder.expect(0, &format!("run yard.toml --script script.toml --until {until}")).state();
        assert_eq!(state["tick"], tick);
    }
    assert_near(&folder.expect(0, "run yard.toml --script script.toml").state()["camera"], [6.0, 1.4, 0.0], 0.01);
}

#[test]
fn a_to_that_runs_out_gives_the_state_the_place_and_exit_1() {
    let outcome = Folder::yard("{ seconds = 0.5, to = [20, 0] }").expect(1, "run yard.toml --script script.toml");
    assert_eq!(outcome.state()["tick"], 30);
    outcome.says(&["script.toml:1:10: error: ", "did not arrive"]);
}

#[test]
fn a_bad_or_missing_file_gives_exit_1_and_no_data() {
    let folder = Folder::yard("{ secnods = 1 }");
    for (arguments, words) in [
        ("run yard.toml --script script.toml", "script.toml:1:12: error: "),
        ("run yard.toml --script gone.toml", "gone.toml"),
        ("run script.toml", "script.toml is a script, not a level"),
        ("run galery", "gallery"),
        ("check gone.toml", "gone.toml"),
        ("check .", "cannot read ."),
        ("new gone/level.toml", "cannot create gone/level.toml"),
    ] {
        let outcome = folder.expect(1, arguments);
        outcome.says(&[words]);
        assert_eq!(outcome.data, "");
    }
}

#[test]
fn bad_usage_gives_exit_2() {
    let options = ["--fps 0", "--fps nan", "--size 0x9", "--size 640", "--until nan", "--until=-1", "--fast"];
    let runs = options.map(|option| format!("run gallery {option}"));
    for arguments in ["check", "run", "new", "dance"].into_iter().chain(runs.iter().map(String::as_str)) {
        assert_eq!(Folder::with(&[]).expect(2, arguments).data, "");
    }
}

#[test]
fn built_in_levels_need_no_files_and_a_file_of_the_same_name_comes_first() {
    let folder = Folder::with(&[]);
    for (name, _) in inkfall::level::BUILT_IN {
        assert_eq!(folder.expect(0, &format!("run {name}")).state()["tick"], 60);
    }
    Folder::with(&[("gallery", FLOOR)]).expect(0, "check gallery").says(&["gallery: ok, 1 object\n"]);
}

#[test]
fn check_reports_every_mistake_in_every_file() {
    let flat = FLOOR.replace("60, 1", "60, 0") + "colour = '#fff'\n";
    let folder = Folder::with(&[("flat.toml", &flat), ("good.toml", FLOOR), ("torn.toml", "version = 1\n[player\n")]);
    let outcome = folder.expect(1, "check flat.toml good.toml torn.toml");
    outcome.says(&["flat.toml:5:13: error: ", "flat.toml:6:1: error: ", "good.toml: ok", "torn.toml:2:", "2 of 3"]);
    assert_eq!(outcome.data, "");
    folder.expect(0, "check good.toml gallery");
}

#[test]
fn check_passes_a_level_with_warnings_and_fails_one_out_of_reach_only_when_asked() {
    let with_pickup = |height: f32| format!("{FLOOR}[[pickup]]\nposition = [3, {height}, 0]\n");
    let [buried, low, high] = [-0.2, 3.0, 9.0].map(with_pickup);
    let whole = format!("{low}[[goal]]\nposition = [0, 0, -4]\n");
    let folder =
        Folder::with(&[("buried.toml", &buried), ("endless.toml", &low), ("low.toml", &whole), ("high.toml", &high)]);
    folder.expect(1, "check --reach endless.toml").says(&["no `[[goal]]`"]);
    folder.expect(0, "check buried.toml").says(&["buried.toml:6:1: warning: ", "buried in"]);
    folder.expect(0, "check high.toml");
    folder.expect(0, "check --reach low.toml").says(&["can be reached"]);
    folder.expect(1, "check --reach high.toml").says(&["high.toml:6:1: error: cannot reach"]);
}

#[test]
fn new_writes_a_level_that_can_be_finished_and_never_overwrites() {
    let folder = Folder::yard("{ seconds = 5, to = [0, -16] }");
    folder.expect(0, "new größe.toml");
    folder.expect(0, "check --reach größe.toml").says(&["größe.toml: ok"]);
    let state = folder.expect(0, "run größe.toml --script script.toml").state();
    assert_eq!([&state["finished"], &state["pickups"]], [&json!(true), &json!(1)]);
    folder.expect(1, "new yard.toml").says(&["yard.toml", "exists"]);
    assert_eq!(fs::read_to_string(folder.0.path().join("yard.toml")).unwrap(), format!("{FLOOR}{YARD}"));
}

#[test]
fn a_reader_that_has_gone_is_no_error() {
    let folder = Folder::yard(FORWARD);
    for arguments in ["run yard.toml", "run yard.toml --script script.toml --trace", "check yard.toml", "new a.toml"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(arguments);
        let status = command.stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{arguments}");
    }
}

/// It glows, so that shade does not change its colour.
fn red_slab(position: [f32; 3]) -> String {
    format!("{FLOOR}[[block]]\nposition = {position:?}\nsize = [3, 3, 3]\ncolor = '#f00'\nfinish = 'glow'\n")
}

/// Where the red pixels are on average, as shares of the picture from its top left.
fn centre_of_red(picture: &image::RgbImage) -> glam::Vec2 {
    let red = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 200 && pixel[1] < 50 && pixel[2] < 50);
    let places: Vec<_> = red.map(|(x, y, _)| glam::uvec2(x, y).as_vec2()).collect();
    assert!(places.len() > 20, "only {} red pixels", places.len());
    places.iter().sum::<glam::Vec2>() / places.len() as f32 / glam::UVec2::from(picture.dimensions()).as_vec2()
}

#[test]
fn pictures_shot_shows_the_last_frame_at_the_size_asked_for() {
    // Once the camera has turned, the slab is ahead, level with the eye and to the right.
    let script = "steps = [{ seconds = 0.2 }, { seconds = 0.2, yaw = 90, pitch = 0 }]";
    let folder = Folder::with(&[("red.toml", &red_slab([-9.0, 1.5, -5.0])), ("script.toml", script)]);
    let outcome = folder.expect(0, "run red.toml --script script.toml --shot shot.png --size 321x180");
    assert_eq!(outcome.state()["tick"], 24);
    let picture = folder.picture("shot.png");
    assert_eq!(picture.dimensions(), (321, 180));
    let across = 0.5 + 0.5 * (5.0 / 15.0) / (30_f32.to_radians().tan() * 321.0 / 180.0);
    assert!(centre_of_red(&picture).abs_diff_eq(glam::vec2(across, 0.5), 0.03), "{}", centre_of_red(&picture));
    folder.expect(1, "run red.toml --shot gone/shot.png --size 8x8").says(&["cannot write gone/shot.png"]);
}

#[test]
fn pictures_map_has_minus_z_at_the_top_and_x_on_the_right() {
    let folder = Folder::with(&[("red.toml", &red_slab([20.0, 1.5, -20.0]))]);
    folder.expect(0, "map red.toml map.png --size 400x300");
    let picture = folder.picture("map.png");
    assert_eq!(picture.dimensions(), (400, 300));
    let centre = centre_of_red(&picture);
    assert!(centre.x > 0.6 && centre.y < 0.4, "{centre}");
}

#[test]
fn a_picture_is_never_written_over_a_level_or_a_script() {
    let folder = Folder::yard("{ seconds = 1 }");
    folder.expect(2, "map yard.toml yard.toml").says(&["yard.toml", "is there already"]);
    folder.expect(2, "run yard.toml --shot script.toml").says(&["script.toml", "is there already"]);
    folder.expect(0, "run yard.toml --script script.toml");
}

#[test]
fn pictures_of_run_map_and_bench_take_a_quality() {
    let folder = Folder::yard("{ seconds = 1 }");
    for command in ["run yard.toml --size 64x36 --shot out.png", "map yard.toml out.png --size 64x48"] {
        let [standard, high] = ["standard", "high"].map(|quality| {
            folder.expect(0, &format!("{command} --quality {quality}"));
            std::fs::read(folder.0.path().join("out.png")).unwrap()
        });
        assert!(standard != high, "{command}");
    }
    let figures = folder.expect(0, "bench yard.toml --frames 1 --size 8x8 --shadow-map 8 --quality high").state();
    assert_eq!(figures["quality"], "high");
    folder.expect(2, "run yard.toml --quality best").says(&["standard, high"]);
}

#[test]
fn pictures_bench_plays_the_whole_script_or_says_why_not() {
    let bench = "bench yard.toml --frames 7 --size 64x36 --shadow-map 64";
    let (folder, scripted) = (Folder::yard("{ seconds = 1 }"), format!("{bench} --script script.toml"));
    for (arguments, ticks) in [(bench, 7), (&scripted, 60)] {
        let figures = folder.expect(0, arguments).state();
        assert_eq!([&figures["frames"], &figures["ticks"]], [7, ticks]);
    }
    Folder::yard("{ seconds = 0.1, to = [0, 9] }").expect(1, &scripted).says(&["script.toml:1:"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_recording_that_never_begins_leaves_the_old_script() {
    let folder = Folder::yard("{ seconds = 1 }");
    let mut command = folder.command("play yard.toml --record script.toml");
    command.env("XDG_CONFIG_HOME", folder.0.path()).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    assert!(String::from_utf8_lossy(&command.output().unwrap().stderr).contains("no display"));
    folder.expect(1, "play yard.toml --record script.toml --script ./script.toml").says(&["being played"]);
    assert_eq!(folder.expect(0, "run yard.toml --script script.toml").state()["tick"], 60);
}

#[test]
fn a_file_of_the_wrong_kind_is_called_what_it_is() {
    let folder = Folder::yard("{ seconds = 1 }");
    let write = |name: &str, bytes: &[u8]| fs::write(folder.0.path().join(name), bytes).unwrap();
    fs::create_dir(folder.0.path().join("models")).unwrap();
    write("tables.toml", b"version = 1\n[[steps]]\nseconds = 1");
    write("packed.blend", b"\x28\xb5\x2f\xfd");
    write("renamed.glb", b"BLENDER-v304\xff");
    write("tree.OBJ", b"v 0 0 0");
    write("tree.gltf", b"{}");
    write("absent.glb", b"version https://git-lfs");
    let either = [
        ("models", "is a folder"),
        ("packed.blend", "is a Blender project"),
        ("renamed.glb", "is a Blender project"),
        ("tree.OBJ", "is a model in another format"),
        ("absent.glb", "is a Git LFS pointer"),
    ];
    let says = |arguments: &str, cause: &str| {
        let messages = folder.expect(1, arguments).messages;
        assert!(messages.contains(cause), "{arguments}: {messages}");
    };
    for (file, cause) in either {
        write("uses.toml", format!("{FLOOR}[[model]]\nfile = '{file}'").as_bytes());
        says("check uses.toml", cause);
        says(&format!("check {file}"), cause);
    }
    says("check script.toml", "script.toml is a script, not a level");
    says("check tables.toml", "tables.toml is a script, not a level");
    says("check tree.gltf", "tree.gltf is a glTF model, not a level");
    says("run yard.toml --script yard.toml", "yard.toml is a level, not a script");
}

#[test]
fn check_names_what_is_left_out_of_a_model_once() {
    let folder = Folder::with(&[("a.toml", &format!("{FLOOR}{}", "[[model]]\nfile = 'a.glb'\n".repeat(2)))]);
    let model = crate::models::builder::Model::triangle().with("", json!({ "animations": [{}, {}], "cameras": [{}] }));
    fs::write(folder.0.path().join("a.glb"), model.glb()).unwrap();
    let messages = folder.expect(0, "check a.toml").messages;
    assert!(
        messages.contains("a.toml:6:1: warning: model `a.glb` is drawn without: 1 camera, 2 animations"),
        "{messages}"
    );
    assert_eq!(messages.matches("is drawn without").count(), 1);
}

#[test]
fn check_always_ends_with_a_verdict() {
    let warned = format!("author = '水'\n{FLOOR}[[goal]]\nposition = [0, 0, -3]");
    let folder = Folder::with(&[("warned.toml", &warned), ("endless.toml", FLOOR), ("torn.toml", "[player")]);
    folder.expect(1, "check --reach warned.toml endless.toml torn.toml").says(&[
        "warned.toml: ok, 2 objects, 1 warning, and all of it can be reached",
        "endless.toml: failed",
        "torn.toml: failed",
    ]);
}

#[test]
fn check_takes_a_parts_file_for_what_it_is_and_follows_next() {
    let parts = "[[prefab]]\nname = 'post'\nblock = [{ position = [0, 0, 0], size = [1, 1, 1] }]\n";
    let folder = Folder::with(&[
        ("parts.toml", parts),
        ("bad.toml", &parts.replace("size", "sise")),
        ("unfinished.toml", &format!("version = 1\n{parts}[[place]]\nprefab = 'post'")),
        ("to-parts.toml", &format!("next = 'parts.toml'\n{FLOOR}")),
        ("to-broken.toml", &format!("next = 'unfinished.toml'\n{FLOOR}")),
        ("to-itself.toml", &format!("next = 'to-itself.toml'\n{FLOOR}")),
    ]);
    folder.expect(0, "check --reach parts.toml").says(&["parts.toml: ok, a file to include, with 1 prefab\n"]);
    let bad = folder.expect(1, "check bad.toml");
    bad.says(&["bad.toml:3:34: error: unknown key `sise`"]);
    assert!(!bad.messages.contains("player") && !bad.messages.contains("included here"), "{}", bad.messages);
    folder.expect(1, "check unfinished.toml").says(&["player"]);
    folder.expect(0, "check to-parts.toml to-broken.toml to-itself.toml").says(&[
        "to-parts.toml:1:8: warning: parts.toml holds only colours and prefabs",
        "to-broken.toml:1:8: warning: the next level does not load: unfinished.toml:1:1: error",
        "to-itself.toml: ok, 1 object\n",
    ]);
}
