//! Builds one scene at several sites: turned, far from the origin, and out of triangles.
//!
//! Tests speak in the scene's own frame, where the floor is at y = 0 and ahead is -Z.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

pub use glam::{Quat, Vec2, Vec3, vec3};
use serde_json::json;

use crate::level::kinds::Shape;
use crate::level::shape::Form;
use crate::level::{Level, Source};
pub use crate::sim::character::Character;
use crate::sim::components::Transform;
use crate::sim::fixture::Fixture;
pub use crate::sim::fixture::{FORWARD, STILL};
pub use crate::sim::{DT, EventKind, Input, Sim, ticks};

pub const RADIUS: f32 = 0.35;
pub const HEIGHT: f32 = 1.8;
pub const RUN: f32 = 6.5;
/// From a jump of 2 m that peaks after 0.38 s, and a fall 1.45 times as hard.
pub const RISE_GRAVITY: f32 = 2.0 * 2.0 / (0.38 * 0.38);
pub const FALL_GRAVITY: f32 = 1.45 * RISE_GRAVITY;

pub const JUMP: Input = Input { jump: true, ..STILL };
pub const LEAP: Input = Input { jump: true, ..FORWARD };
pub const RESPAWN: Input = Input { respawn: true, ..STILL };
pub const BACK: Input = Input { direction: Vec2::Y, ..STILL };

/// The stick at `tilt`, pointing `degrees` to the right of ahead.
pub fn steer(degrees: f32, tilt: f32) -> Input {
    Input { direction: Vec2::from_angle(degrees.to_radians()).rotate(Vec2::NEG_Y) * tilt, ..STILL }
}

#[track_caller]
pub fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_always(path: &[Character], holds: impl Fn(&Character) -> bool) {
    if let Some(tick) = path.iter().position(|robot| !holds(robot)) {
        panic!("not so at tick {tick}: {:?}", path[tick]);
    }
}

pub fn is_grounded(robot: &Character) -> bool {
    robot.ground.is_some()
}

pub fn peak(path: &[Character]) -> f32 {
    path.iter().map(|robot| robot.feet.y).fold(f32::MIN, f32::max)
}

/// The velocity of each tick, from where the feet really went.
pub fn velocities(path: &[Character]) -> impl Iterator<Item = Vec3> {
    path.windows(2).map(|pair| (pair[1].feet - pair[0].feet) / DT)
}

/// One table of a level file.
#[derive(Clone, Debug)]
pub struct Part {
    table: &'static str,
    position: Vec3,
    size: Option<Vec3>,
    shape: Shape,
    rotation: Vec3,
    flow: Option<Vec3>,
    motion: Option<(Course, String)>,
    keys: String,
}

/// The keys of a `motion` that depend on the site.
#[derive(Clone, Debug)]
enum Course {
    Offset(Vec3),
    Hinge { axis: Vec3, pivot: Vec3 },
    Path(Vec<Vec3>),
}

pub fn marker(table: &'static str, position: impl Into<Vec3>) -> Part {
    let (position, keys) = (position.into(), String::new());
    Part { table, position, size: None, shape: Shape::Box, rotation: Vec3::ZERO, flow: None, motion: None, keys }
}

pub fn sized(table: &'static str, centre: impl Into<Vec3>, size: impl Into<Vec3>) -> Part {
    Part { size: Some(size.into()), ..marker(table, centre) }
}

pub fn block(centre: impl Into<Vec3>, size: impl Into<Vec3>) -> Part {
    sized("block", centre, size)
}

/// A block 200 m wide, between two heights and two distances ahead.
pub fn slab([bottom, top]: [f32; 2], [near, far]: [f32; 2]) -> Part {
    block([0.0, (bottom + top) / 2.0, -(near + far) / 2.0], [200.0, top - bottom, far - near])
}

pub fn floor() -> Part {
    slab([-1.0, 0.0], [-150.0, 150.0])
}

pub fn stream(centre: [f32; 3], size: [f32; 3], flow: [f32; 3]) -> Part {
    sized("water", centre, size).flowing(flow.into())
}

/// A cube that rests at `base`.
pub fn cube(base: [f32; 3], side: f32) -> Part {
    sized("crate", Vec3::from(base) + Vec3::Y * side / 2.0, [side; 3])
}

impl Part {
    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    pub fn turned(self, degrees: impl Into<Vec3>) -> Self {
        Self { rotation: degrees.into(), ..self }
    }

    pub fn flowing(self, flow: Vec3) -> Self {
        Self { flow: Some(flow), ..self }
    }

    pub fn sliding(self, offset: impl Into<Vec3>, keys: &str) -> Self {
        Self { motion: Some((Course::Offset(offset.into()), keys.to_owned())), ..self }
    }

    /// `keys` has its `turn` or `spin`.
    pub fn hinged(self, axis: impl Into<Vec3>, pivot: impl Into<Vec3>, keys: &str) -> Self {
        Self { motion: Some((Course::Hinge { axis: axis.into(), pivot: pivot.into() }, keys.to_owned())), ..self }
    }

    pub fn sailing(self, path: &[Vec3], keys: &str) -> Self {
        Self { motion: Some((Course::Path(path.to_vec()), keys.to_owned())), ..self }
    }

    pub fn with(self, line: &str) -> Self {
        Self { keys: format!("{}{line}\n", self.keys), ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub origin: Vec3,
    pub yaw: f32,
    /// Every block is a glTF model of the same shape.
    pub is_mesh: bool,
    pub has_jet: bool,
}

pub const HOME: Site = Site { origin: Vec3::ZERO, yaw: 0.0, is_mesh: false, has_jet: false };
pub const SITES: [Site; 5] = [
    HOME,
    Site { origin: vec3(3.3, 7.1, -12.7), yaw: 37.0, is_mesh: false, has_jet: false },
    Site { origin: vec3(2000.0, 300.0, -2000.0), yaw: -112.0, is_mesh: false, has_jet: false },
    Site { origin: vec3(-5.2, -3.4, 0.9), yaw: 163.0, is_mesh: true, has_jet: false },
    Site { origin: vec3(-2000.0, 2000.0, 2100.0), yaw: 90.0, is_mesh: true, has_jet: false },
];

/// Every site with every case. Each is printed, so the last line before a failure names it.
pub fn sweep<T: Copy + std::fmt::Debug, const N: usize>(cases: [T; N]) -> impl Iterator<Item = (Site, T)> {
    SITES.into_iter().flat_map(move |site| cases.map(|case| (site, case))).inspect(|case| println!("{case:?}"))
}

pub fn sites() -> impl Iterator<Item = Site> {
    sweep([()]).map(|(site, ())| site)
}

impl Site {
    pub fn with_jet(self) -> Self {
        Self { has_jet: true, ..self }
    }

    fn turn(&self) -> Quat {
        Quat::from_rotation_y(self.yaw.to_radians())
    }

    fn local(&self, point: Vec3) -> Vec3 {
        self.turn().inverse() * (point - self.origin)
    }

    pub fn start(self, feet: impl Into<Vec3>, parts: &[Part]) -> Trial {
        Trial { site: self, game: Fixture { sim: Sim::new(self.level(feet.into(), parts)), events: Vec::new() } }
    }

    /// The robot at the origin of a floor, which comes after `parts`.
    pub fn on_floor(self, parts: &[Part]) -> Trial {
        self.start(Vec3::ZERO, &[parts, &[floor()]].concat())
    }

    pub fn level(&self, feet: Vec3, parts: &[Part]) -> Arc<Level> {
        let folder = tempfile::tempdir().unwrap();
        let feet = self.origin + self.turn() * feet;
        let mut text =
            format!("version = 1\n[player]\nposition = {feet}\nyaw = {}\njet = {}\n", self.yaw, self.has_jet);
        for part in parts {
            self.write(part, folder.path(), &mut text).unwrap();
        }
        let source = Source::new(folder.path().join("test.toml"), text);
        Arc::new(Level::parse(source).unwrap_or_else(|report| panic!("{report}")))
    }

    fn write(&self, part: &Part, folder: &Path, text: &mut String) -> std::fmt::Result {
        match (part.table, part.size) {
            ("block", Some(size)) if self.is_mesh => {
                writeln!(text, "[[model]]\nscale = {size}\nfile = '{}'", model(Form::new(part.shape, size), folder))
            }
            ("block", Some(size)) => writeln!(text, "[[block]]\nsize = {size}\nshape = {}", json!(part.shape)),
            ("dots", Some(size)) => writeln!(text, "[[dots]]\nsize = [{}, {}]", size.x, size.z),
            (table, Some(size)) => writeln!(text, "[[{table}]]\nsize = {size}"),
            (table, None) => writeln!(text, "[[{table}]]"),
        }?;
        writeln!(text, "position = {}", self.origin + self.turn() * part.position)?;
        writeln!(text, "rotation = {}", part.rotation + Vec3::Y * self.yaw)?;
        if let Some(flow) = part.flow {
            writeln!(text, "flow = {}", self.turn() * flow)?;
        }
        if let Some((course, keys)) = &part.motion {
            let course = match *course {
                Course::Offset(offset) => format!("offset = {}", self.turn() * offset),
                Course::Hinge { axis, pivot } => {
                    format!("axis = {}, pivot = {}", self.turn() * axis, self.origin + self.turn() * pivot)
                }
                Course::Path(ref path) => {
                    format!("path = {}", json!(Vec::from_iter(path.iter().map(|&point| self.turn() * point))))
                }
            };
            writeln!(text, "motion = {{ {course}, {keys} }}")?;
        }
        write!(text, "{}", part.keys)
    }
}

/// Writes a form's triangles as a glTF file, and gives the file's name.
fn model(form: Form, folder: &Path) -> String {
    let name = format!("{form:?}").replace(|letter: char| !letter.is_alphanumeric(), "") + ".gltf";
    let mesh = form.mesh();
    let corners: Vec<Vec3> = mesh.triangles.concat().iter().map(|&at| mesh.vertices[at as usize].position).collect();
    let bytes: &[u8] = bytemuck::cast_slice(&corners);
    let data = percent_encoding::percent_encode(bytes, percent_encoding::NON_ALPHANUMERIC);
    let (min, max) = mesh.bounds();
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": corners.len(), "min": min, "max": max}
        ],
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"byteLength": bytes.len(), "uri": format!("data:application/octet-stream,{data}")}],
    });
    std::fs::write(folder.join(&name), gltf.to_string()).unwrap();
    name
}

pub struct Trial {
    site: Site,
    pub game: Fixture,
}

impl Trial {
    pub fn tick(&mut self, input: Input) -> Character {
        let direction = Vec2::from_angle(-self.site.yaw.to_radians()).rotate(input.direction);
        self.game.tick(Input { direction, ..input });
        self.robot()
    }

    pub fn hold(&mut self, seconds: f32, input: Input) -> Vec<Character> {
        (0..ticks(seconds)).map(|_| self.tick(input)).collect()
    }

    /// Holds `input` up to and including the tick at which the robot is `done`.
    #[track_caller]
    pub fn until(&mut self, input: Input, done: impl Fn(&Character) -> bool) -> Vec<Character> {
        let mut path = vec![self.tick(input)];
        while !path.last().is_some_and(&done) {
            assert!(path.len() < 3600, "a minute was not enough: {:?}", self.robot());
            path.push(self.tick(input));
        }
        path
    }

    pub fn robot(&self) -> Character {
        let mut robot = self.game.sim.player().character;
        robot.feet = self.site.local(robot.feet);
        robot.velocity = self.site.turn().inverse() * robot.velocity;
        robot.heading -= self.site.yaw.to_radians();
        robot
    }

    pub fn feet(&self) -> Vec3 {
        self.robot().feet
    }

    /// Where the part with this index is now.
    pub fn place_of(&self, part: usize) -> Vec3 {
        let sim = &self.game.sim;
        self.site.local(sim.position(sim.level_entities()[part]))
    }

    /// A point of the scene in the frame of the part with this index, as that stands now.
    pub fn seen_from(&self, part: usize, point: Vec3) -> Vec3 {
        let sim = &self.game.sim;
        let pose = sim.component::<Transform>(sim.level_entities()[part]).unwrap().current;
        pose.inverse_transform_point(self.site.origin + self.site.turn() * point)
    }

    pub fn count(&self, kind: EventKind) -> usize {
        self.game.count(kind)
    }

    pub fn landings(&self) -> usize {
        self.count(EventKind::LAND)
    }

    /// Swaps in a level like that of `Site::on_floor`.
    pub fn reload(&mut self, parts: &[Part]) {
        self.game.sim.reload(self.site.level(Vec3::ZERO, &[parts, &[floor()]].concat()));
    }
}
