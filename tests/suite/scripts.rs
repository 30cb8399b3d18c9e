//! What a script means, and that neither the display rate nor a recording changes a game.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use inkfall::game::{Command, Game, InputSource};
use inkfall::level::{Level, Report, Source};
use inkfall::script::{Playback, Recorded, Recording};
use inkfall::sim::components::Transform;
use inkfall::sim::{EventKind, Sim};
use inkfall::view::camera::Aim;

const FLOOR: &str = "version = 1\n[player]\n[[block]]\nposition = [0, -0.5, 0]\nsize = [400, 1, 400]\n";

fn level(objects: &str) -> Arc<Level> {
    Arc::new(Level::parse(Source::new("level.toml", format!("{FLOOR}{objects}"))).unwrap())
}

fn parse(text: &str) -> Result<Playback, Report> {
    Playback::parse(Source::new("script.toml", text))
}

pub struct Played {
    pub game: Game,
    pub events: Vec<EventKind>,
    pub failure: Option<Report>,
}

impl Played {
    /// Plays a script to its end, in frames as long as `frame` says.
    pub fn new(level: Arc<Level>, script: Source, mut frame: impl FnMut() -> f64) -> Self {
        let mut playback = Playback::parse(script).unwrap_or_else(|report| panic!("{report}"));
        let (mut game, mut events) = (Game::new(level), Vec::new());
        while playback.has_more(&game.sim, &mut game.view.aim) {
            events.extend(game.advance(frame(), &mut playback).iter().map(|event| event.kind));
        }
        Self { game, events, failure: playback.failure() }
    }

    pub fn count(&self, kind: EventKind) -> usize {
        self.events.iter().filter(|&&event| event == kind).count()
    }

    fn feet(&self) -> Vec3 {
        self.game.sim.player().character.feet
    }

    /// `Debug` prints a float with enough digits to tell it from every other, and tells 0 from -0.
    fn state(&self) -> String {
        let sim = &self.game.sim;
        let poses: Vec<_> = sim.level_entities().iter().map(|&entity| sim.component::<Transform>(entity)).collect();
        format!("{:?}", (sim.tick, sim.player(), self.game.view.distortion(sim), &self.events, poses))
    }
}

fn play(steps: &str) -> Played {
    Played::new(level(""), Source::new("script.toml", format!("steps = [\n{steps}]")), || 1.0 / 60.0)
}

#[test]
fn steps_last_as_long_as_they_say_and_add_up() {
    let ticks = |steps: &str| play(steps).game.sim.tick;
    assert_eq!(ticks(""), 0);
    assert_eq!(ticks("{ seconds = 0 }, { seconds = 0.5 }, { seconds = 2 }"), 150);
    assert_eq!(ticks(&"{ seconds = 0.025 },".repeat(40)), 60);
    assert_eq!(ticks(&"{ seconds = 0.11 },".repeat(100)), 660);
}

#[test]
fn move_is_right_and_forward_as_the_camera_faces() {
    for (keys, way) in [
        ("move = [0, 1]", Vec3::NEG_Z),
        ("move = [1, 0]", Vec3::X),
        ("move = [0, 1], yaw = 90, pitch = 80", Vec3::NEG_X),
        ("move = [1, 0], yaw = 90", Vec3::NEG_Z),
        ("move = [0, -0.5], yaw = -90", Vec3::NEG_X / 2.0),
        ("move = [3, 4]", vec3(0.6, 0.0, -0.8)),
    ] {
        let velocity = play(&format!("{{ seconds = 1, {keys} }}")).game.sim.player().character.velocity;
        assert!(velocity.abs_diff_eq(way * 6.5, 0.01), "{keys}: {velocity}");
    }
}

#[test]
fn what_a_step_does_not_name_is_released_but_the_camera_stays() {
    let played =
        play("{ seconds = 1, move = [0, 1], yaw = 90, pitch = 35 }, { seconds = 1, pitch = 10 }, { seconds = 1 }");
    assert_eq!(played.game.view.aim, Aim { yaw: 90.0, pitch: 10.0, distance: 6.0, tilt: 0.0 });
    assert!(played.feet().abs_diff_eq(Vec3::NEG_X * 6.5, 0.2), "{}", played.feet());
    assert_eq!(played.game.sim.player().character.velocity, Vec3::ZERO);
}

#[test]
fn jump_is_held_for_its_step_however_short() {
    let jumps = |steps: &str| play(steps).count(EventKind::JUMP);
    assert_eq!(jumps("{ seconds = 2, jump = true }, { seconds = 2, jump = true }"), 1);
    assert_eq!(jumps(&"{ seconds = 0.001, jump = true }, { seconds = 1 },".repeat(3)), 3);
    assert!(play("{ seconds = 0.38, jump = true }").feet().y > 1.95);
    assert!(play("{ seconds = 0.05, jump = true }, { seconds = 0.33 }").feet().y < 1.0);
    assert_eq!(jumps(&"{ seconds = 2, jump = true, land = true },".repeat(3)), 3);
}

#[test]
fn to_ends_on_arrival_whichever_way_the_camera_faces() {
    for yaw in [0, 77, 180] {
        let played = play(&format!("{{ seconds = 10, to = [5, -12], yaw = {yaw} }}"));
        assert!(played.failure.is_none() && played.feet().xz().distance(vec2(5.0, -12.0)) <= 0.15);
        // 13 m takes two seconds, and getting up to speed costs four ticks.
        assert!((119..=126).contains(&played.game.sim.tick), "{}", played.game.sim.tick);
    }
    assert_eq!(play("{ seconds = 10, to = [0, 0] }").game.sim.tick, 0);
}

#[test]
fn a_to_that_runs_out_fails_at_its_line_and_ends_the_script() {
    let played = play("{ seconds = 1 },\n  { seconds = 1, to = [50, 0] },\n{ seconds = 1 }");
    assert_eq!(played.game.sim.tick, 120);
    let message = played.failure.unwrap().to_string();
    assert!(message.starts_with("script.toml:3:3: error: this step did not arrive"), "{message}");
}

#[test]
fn a_mistake_is_named_with_its_file_line_and_column() {
    for (marked, words) in [
        ("§{ move = [0, 1] }", "seconds"),
        ("{ seconds = §-1 }", "seconds"),
        ("{ seconds = §nan }", "seconds"),
        ("{ seconds = §1e39 }", "seconds"),
        ("{ seconds = 1, §jmup = true }", "did you mean `jump`"),
        ("{ seconds = 1, jump = §1 }", "jump"),
        ("{ seconds = 1, to = §[1, 2, 3] }", "a list of 2"),
        ("{ seconds = 1, move = [0, §inf] }", "move"),
        ("{ seconds = 1, pitch = §120 }", "pitch"),
        ("§{ seconds = 1, move = [0, 1], to = [1, 1] }", "not both"),
    ] {
        let text = format!("steps = [\n{{ seconds = 1 }},\n{},\n]", marked.replace('§', ""));
        let message = parse(&text).err().unwrap_or_else(|| panic!("accepted {marked}")).to_string();
        let place = format!("script.toml:3:{}: error: ", marked.find('§').unwrap() + 1);
        assert!(message.starts_with(&place) && message.lines().next().unwrap().contains(words), "{marked}: {message}");
    }
    assert!(parse("").err().unwrap().to_string().starts_with("script.toml:1:1: error: "));
}

#[test]
fn no_edit_of_a_script_panics_or_fails_without_a_place() {
    let scraps: Vec<&str> = "[|]|{|}|,|=|\"|'|\n|\r|#|.|-|é|\u{feff}|nan|1e999|99999999999999999999|0x|[[steps]]|steps"
        .split('|')
        .collect();
    let original: Vec<char> = include_str!("../routes/gallery.toml").chars().collect();
    let mut random = Rng::with_seed(1);
    for _ in 0..1500 {
        let mut letters = original.clone();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=letters.len());
            let length = if random.u8(..10) == 0 { letters.len() } else { random.usize(..6) };
            letters.splice(start..letters.len().min(start + length), random.choice(&scraps).unwrap().chars());
        }
        if let Err(report) = parse(&String::from_iter(letters)) {
            assert!(
                !report.paragraphs.is_empty()
                    && report.paragraphs.iter().all(|message| message.starts_with("script.toml:")),
                "{report}"
            );
        }
    }
}

fn random_level(random: &mut Rng) -> Arc<Level> {
    let kinds = [
        "[[block]]",
        "[[block]]\nshape = 'stairs'\ntags = ['fade']",
        "[[block]]\nmotion = { offset = [2, 1, 0], seconds = 1 }",
        "[[block]]\nmotion = { spin = 70 }",
        "[[crate]]",
        "[[water]]\nflow = [2, 6, 0]",
    ];
    let mut objects = String::new();
    for kind in kinds.repeat(3) {
        let [x, y, z, width, height, depth, yaw] = [(); 7].map(|()| random.f32());
        let (position, size) =
            ([x * 16.0 - 8.0, y, z * 16.0 - 8.0], [width, height, depth].map(|side| 0.3 + 2.0 * side));
        objects += &format!("{kind}\nposition = {position:?}\nsize = {size:?}\nrotation = [0, {}, 0]\n", yaw * 360.0);
    }
    level(&objects)
}

#[test]
fn the_end_state_is_the_same_at_any_display_rate_even_or_not() {
    for seed in 0..18 {
        let mut random = Rng::with_seed(seed);
        let level = random_level(&mut random);
        let step = |_| {
            let (x, y, seconds) = (random.i32(-3..=3), random.i32(-3..=3), random.f32());
            let keys = match random.u8(..8) {
                0 => format!("seconds = 3\nto = [{x}, {y}]\nland = {}", random.bool()),
                1 => format!("seconds = 0\nyaw = {}", random.i32(-360..360)),
                2 => format!("seconds = {seconds}\nrespawn = true"),
                _ => format!("seconds = {seconds}\nmove = [{x}, {y}]"),
            };
            format!("[[steps]]\n{keys}\njump = {}\n", random.bool())
        };
        let steps: String = (0..12).map(step).collect();
        let script = Source::new("script.toml", format!("follow = {}\n{steps}", seed >= 12));
        let state = |frame: &mut dyn FnMut() -> f64| {
            let played = Played::new(level.clone(), script.clone(), frame);
            (played.state(), played.game.view.aim, played.failure)
        };
        let expected = state(&mut || 1.0 / 60.0);
        for fps in [7.0, 20.0, 59.94, 144.0, 240.0] {
            assert_eq!(state(&mut || 1.0 / fps), expected, "seed {seed} at {fps} fps");
        }
        assert_eq!(state(&mut || random.f64().powi(6)), expected, "seed {seed} with uneven frames");
    }
}

#[test]
fn a_recording_plays_back_to_the_same_state_bit_for_bit() {
    for seed in 0..16 {
        let mut random = Rng::with_seed(seed);
        let level = random_level(&mut random);
        let mut live = Played { game: Game::new(level.clone()), events: Vec::new(), failure: None };
        let mut recording = Recording::default();
        for _ in 0..60 {
            let [x, y, turn, other] = [(); 4].map(|()| random.f32() * 2.0 - 1.0);
            let stick = random.choice([Vec2::ZERO, -Vec2::ZERO, -Vec2::Y, vec2(x, y), vec2(x * 1e-9, y)]).unwrap();
            let mut command = Command { stick, jump: random.bool(), jet: random.bool(), respawn: random.u8(..20) == 0 };
            let aim = &mut live.game.view.aim;
            match random.u8(..12) {
                0..4 => (aim.yaw, aim.pitch) = (aim.yaw + turn * 90.0, other * 89.0),
                4 => aim.yaw = -0.0,
                6 => aim.distance = 6.0 + other * 5.0,
                _ => {}
            }
            for _ in 0..if random.u8(..30) == 0 { 200 } else { random.u8(1..6) } {
                let events = live.game.advance(random.f64() / 25.0, &mut Recorded(&mut command, &mut recording));
                live.events.extend(events.iter().map(|event| event.kind));
            }
        }
        let replayed = Played::new(level, Source::new("recording.toml", recording.to_script()), || 1.0 / 60.0);
        assert_eq!(replayed.state(), live.state(), "seed {seed}");
    }
}

#[test]
fn a_recording_left_running_overnight_keeps_every_tick() {
    let (sim, mut aim) = (Sim::new(level("")), Aim { yaw: 0.0, pitch: 20.0, distance: 6.0, tilt: 0.0 });
    // The first is over a day, the longest that a step may be.
    let holds = [5_184_007, 1, 2, 1];
    let mut recording = Recording::default();
    let commands = || {
        let alternating = holds.into_iter().zip([false, true, false, true]);
        alternating.flat_map(|(ticks, jump)| std::iter::repeat_n(Command { jump, ..Command::default() }, ticks))
    };
    for mut command in commands() {
        Recorded(&mut command, &mut recording).command(&sim, &mut aim);
    }
    let mut playback = parse(&recording.to_script()).unwrap_or_else(|report| panic!("{report}"));
    assert!(std::iter::from_fn(|| playback.command(&sim, &mut aim)).eq(commands()));
}
