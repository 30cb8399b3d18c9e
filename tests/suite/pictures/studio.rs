//! Sets up a level and a camera, takes the picture, and casts the same rays on the CPU.

use std::io::Cursor;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::{EulerRot, IVec2, Quat, UVec2, Vec2, Vec3, ivec2, uvec2, vec2, vec3};
use image::{ImageFormat, Rgb, RgbImage, RgbaImage};
use inkfall::game::{Command, Game};
use inkfall::level::{Level, Source};
use inkfall::render::{Gpu, Offscreen, QualityParams, Renderer, Shaders};
use inkfall::scene::{Camera, Frame, Quality};

/// Small shadow maps are quicker to clear.
pub const QUICK: QualityParams = QualityParams { shadow_map_size: 1024, ..QualityParams::STANDARD };
/// One step of an 8-bit channel.
pub const LEVEL: f32 = 1.0 / 255.0;
/// Neighbours further apart in colour than this lie on an edge, which the last pass smooths.
const EDGE: f32 = 0.03;

/// No robot, ink or fog, and a black sky with the sun overhead. A level's own tables replace these.
const BARE: &str = "
version = 1
player = { position = [900, 0, 900] }
sky = { zenith = '#000', horizon = '#000' }
sun = { elevation = 90, color = '#fff', shade = '#888' }
fog = { start = 2000, end = 2000 }
outline = { thickness = 0 }";
pub const WHITE_SKY: &str = "sky = { zenith = '#fff', horizon = '#fff' }\n";

pub struct Studio {
    pub gpu: Gpu,
    pub renderer: Renderer,
}

/// The tests take turns with one device, since building its pipelines is most of their time.
pub fn studio() -> MutexGuard<'static, Studio> {
    static STUDIO: LazyLock<anyhow::Result<Mutex<Studio>>> = LazyLock::new(|| {
        let gpu = Gpu::headless()?;
        let renderer = Renderer::new(&gpu, &Shaders::embedded(), Offscreen::FORMAT, QUICK);
        Ok(Mutex::new(Studio { gpu, renderer }))
    });
    STUDIO.as_ref().unwrap_or_else(|error| panic!("{error:#}")).lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Shot {
    pub game: Game,
    pub camera: Camera,
    pub size: UVec2,
    /// None is [`QUICK`].
    pub quality: Option<Quality>,
}

impl Shot {
    /// Seen from the origin, along -Z.
    pub fn of(level: &str) -> Self {
        Self::with_files(level, &[])
    }

    pub fn with_files(level: &str, files: &[(&str, Vec<u8>)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).unwrap());
        let mut tables: toml::Table = BARE.parse().unwrap();
        tables.extend(level.parse::<toml::Table>().unwrap());
        let source = Source::new(folder.path().join("level.toml"), tables.to_string());
        let level = Level::parse(source).unwrap_or_else(|report| panic!("{report}"));
        Self { game: Game::new(Arc::new(level)), camera: Camera::default(), size: uvec2(256, 144), quality: None }
    }

    /// `angles` are as a level's `rotation`.
    pub fn from(mut self, position: Vec3, angles: [f32; 3]) -> Self {
        self.camera = Camera { position, rotation: rotation(angles), ..self.camera };
        self
    }

    pub fn sized(self, width: u32, height: u32) -> Self {
        Self { size: uvec2(width, height), ..self }
    }

    pub fn at_quality(self, quality: Quality) -> Self {
        Self { quality: Some(quality), ..self }
    }

    pub fn after(mut self, ticks: u32) -> Self {
        for _ in 0..ticks {
            self.game.advance(1.0 / 60.0, &mut Command::default());
        }
        self
    }

    /// Fades all that is tagged for it, straight ahead.
    pub fn faded(mut self) -> Self {
        let ahead = self.camera.position + self.camera.rotation * Vec3::NEG_Z * 100.0;
        self.game.view.fades.update(&self.game.sim, self.camera.position, ahead, 10.0);
        self
    }

    pub fn frame(&mut self) -> Frame {
        self.game.view.camera = self.camera;
        self.game.view.frame(&self.game.sim)
    }

    pub fn take(&mut self) -> Picture {
        let frame = self.frame();
        self.draw(&frame)
    }

    pub fn draw(&self, frame: &Frame) -> Picture {
        let Studio { gpu, renderer } = &mut *studio();
        static BY_QUALITY: [OnceLock<Mutex<Renderer>>; 2] = [OnceLock::new(), OnceLock::new()];
        let mut chosen = self.quality.map(|quality| {
            let new = || Renderer::new(gpu, &Shaders::embedded(), Offscreen::FORMAT, QualityParams::of(quality)).into();
            BY_QUALITY[quality as usize].get_or_init(new).lock().unwrap_or_else(PoisonError::into_inner)
        });
        let renderer = chosen.as_deref_mut().unwrap_or(renderer);
        let target = Offscreen::new(gpu, self.size, Offscreen::FORMAT).unwrap();
        renderer.draw(self.game.view.static_scene(), frame, self.size, &target.view);
        Picture(target.read(gpu).unwrap())
    }

    pub fn focal_length(&self) -> f32 {
        self.size.y as f32 / 2.0 / (self.camera.fov.to_radians() / 2.0).tan()
    }

    /// Through the pixel's centre, to one metre along the view axis.
    pub fn ray(&self, pixel: IVec2) -> Vec3 {
        let offset = (pixel.as_vec2() + 0.5 - self.size.as_vec2() / 2.0) / self.focal_length();
        self.camera.rotation * vec3(offset.x, -offset.y, -1.0)
    }

    pub fn pixel_of(&self, point: Vec3) -> IVec2 {
        let seen = self.camera.rotation.inverse() * (point - self.camera.position);
        (vec2(seen.x, -seen.y) / -seen.z * self.focal_length() + self.size.as_vec2() / 2.0).floor().as_ivec2()
    }

    /// The nearest of `blocks` that the pixel shows.
    pub fn cast(&self, blocks: &[Block], pixel: IVec2) -> Option<Hit> {
        let (eye, ray) = (self.camera.position, self.ray(pixel));
        let hits = blocks.iter().filter_map(|&Block(centre, size)| {
            let [a, b] = [-0.5, 0.5].map(|side| (Vec3::from(centre) - eye + Vec3::from(size) * side) / ray);
            let (depth, axis) = (a.min(b).max_element(), a.min(b).max_position());
            (depth > 0.0 && depth < a.max(b).min_element()).then(|| Hit { depth, point: eye + ray * depth, axis })
        });
        hits.min_by(|a, b| a.depth.total_cmp(&b.depth))
    }
}

pub fn rotation(angles: [f32; 3]) -> Quat {
    let [pitch, yaw, roll] = angles.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
}

/// A centre and a size.
#[derive(Clone, Copy)]
pub struct Block(pub [f32; 3], pub [f32; 3]);

impl Block {
    pub fn with(self, keys: &str) -> String {
        format!("[[block]]\nposition = {:?}\nsize = {:?}\n{}\n", self.0, self.1, keys.replace(';', "\n"))
    }

    /// It glows, so that its pixels are just this colour.
    pub fn flat(self, color: &str, keys: &str) -> String {
        self.with(&format!("color = '{color}'; finish = 'glow'; {keys}"))
    }
}

pub fn white(blocks: &[Block]) -> String {
    blocks.iter().map(|block| block.flat("#fff", "")).collect()
}

pub struct Hit {
    /// Along the view axis.
    pub depth: f32,
    pub point: Vec3,
    /// The one that the face looks along.
    pub axis: usize,
}

pub fn rgb(hex: u32) -> Vec3 {
    Vec3::from([16, 8, 0].map(|shift| (hex >> shift & 0xff) as f32 * LEVEL))
}

/// A PNG of `color`, which is given u and v with v upward.
pub fn png(color: impl Fn(Vec2) -> Vec3) -> Vec<u8> {
    const SIDE: u32 = 64;
    let picture = RgbImage::from_fn(SIDE, SIDE, |x, y| {
        let uv = (uvec2(x, SIDE - 1 - y).as_vec2() + 0.5) / SIDE as f32;
        Rgb((color(uv) / LEVEL).round().as_u8vec3().into())
    });
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[derive(PartialEq)]
pub struct Picture(pub RgbaImage);

impl Picture {
    fn last(&self) -> IVec2 {
        UVec2::from(self.0.dimensions()).as_ivec2() - 1
    }

    pub fn at(&self, pixel: IVec2) -> Vec3 {
        let [r, g, b, _] = self.0.get_pixel(pixel.x as u32, pixel.y as u32).0;
        vec3(r.into(), g.into(), b.into()) * LEVEL
    }

    pub fn pixels(&self) -> impl Iterator<Item = IVec2> + use<> {
        let last = self.last();
        (0..=last.y).flat_map(move |y| (0..=last.x).map(move |x| ivec2(x, y)))
    }

    /// The pixel and its eight neighbours, row by row.
    pub fn around(&self, pixel: IVec2) -> [IVec2; 9] {
        [0, 1, 2, 3, 4, 5, 6, 7, 8].map(|n| (pixel + ivec2(n % 3, n / 3) - 1).clamp(IVec2::ZERO, self.last()))
    }

    #[track_caller]
    pub fn assert_at(&self, pixel: IVec2, expected: Vec3, tolerance: f32) {
        let found = self.at(pixel);
        assert!(found.abs_diff_eq(expected, tolerance), "pixel {pixel} is {found:.3}, and should be {expected:.3}");
    }

    /// Checks every pixel that is not on an edge of the expected picture, or beside a NaN in it.
    #[track_caller]
    pub fn assert_is(&self, tolerance: f32, expected: impl Fn(IVec2) -> Vec3) {
        let colors: Vec<Vec3> = self.pixels().map(expected).collect();
        let expected = |pixel: IVec2| colors[pixel.y as usize * self.0.width() as usize + pixel.x as usize];
        let mut checked = 0;
        for pixel in self.pixels() {
            if self.around(pixel).iter().all(|&near| expected(near).abs_diff_eq(expected(pixel), EDGE)) {
                self.assert_at(pixel, expected(pixel), tolerance);
                checked += 1;
            }
        }
        assert!(checked * 3 > colors.len(), "only {checked} pixels are clear of edges");
    }
}
