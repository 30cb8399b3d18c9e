//! The F3 view: lines over the world, their key, and frame times.

use std::collections::VecDeque;

use egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, pos2, vec2};
use glam::{Vec2, Vec3};

use super::style::{self, CORAL, INK, TEAL, Text};
use crate::game::Game;
use crate::scene::Camera;
use crate::view::debug::Subject;

const KEY: [(Subject, &str, Color32); 6] = [
    (Subject::Collider, "colliders", Color32::from_rgb(0x10, 0xb0, 0x40)),
    (Subject::Trigger, "triggers", Color32::from_rgb(0x30, 0x70, 0xff)),
    (Subject::CameraRay, "camera rays", Color32::from_rgb(0xff, 0xff, 0xff)),
    (Subject::RayHit, "what they hit", Color32::from_rgb(0xff, 0x20, 0x30)),
    (Subject::MoverPath, "mover paths", Color32::from_rgb(0xff, 0x90, 0x10)),
    (Subject::JumpArc, "running jump", Color32::from_rgb(0xe0, 0x30, 0xe0)),
];
/// Metres from the robot between which colliders fade away.
const COLLIDER_FADE: (f32, f32) = (7.0, 14.0);
const FRAMES_SHOWN: usize = 110;

/// The latest frames' durations, in milliseconds.
#[derive(Default)]
pub struct FrameTimes(VecDeque<f32>);

impl FrameTimes {
    pub fn add(&mut self, seconds: f64) {
        self.0.push_front(seconds as f32 * 1000.0);
        self.0.truncate(FRAMES_SHOWN);
    }
}

/// A line in the world as one on the screen, less any part behind the camera.
pub fn project_line(camera: &Camera, screen: Rect, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
    let ahead = |point: Vec3| (point - camera.position).dot(camera.rotation * Vec3::NEG_Z) - camera.clearance;
    let end = |near: Vec3, far: Vec3| {
        let point = if ahead(near) < 0.0 { near.lerp(far, ahead(near) / (ahead(near) - ahead(far))) } else { near };
        camera.project(point, Vec2::new(screen.width(), screen.height())).map(|at| pos2(at.x, at.y))
    };
    if ahead(from) > 0.0 || ahead(to) > 0.0 { Some([end(from, to)?, end(to, from)?]) } else { None }
}

/// From 1 for a line beside the robot to 0 for a far one, so that rows of arches do not bury the view.
fn nearness(feet: Vec3, from: Vec3, to: Vec3) -> f32 {
    let along = ((feet - from).dot(to - from) / from.distance_squared(to).max(1e-6)).clamp(0.0, 1.0);
    let (near, far) = COLLIDER_FADE;
    ((far - from.lerp(to, along).distance(feet)) / (far - near)).clamp(0.0, 1.0)
}

pub fn draw(painter: &Painter, screen: Rect, Game { sim, view, .. }: &Game, times: &FrameTimes) {
    let feet = sim.player().character.feet;
    for (subject, from, to) in view.debug_lines(sim).into_iter().rev() {
        if let Some(line) = project_line(&view.camera, screen, from, to) {
            let color = KEY[subject as usize].2;
            let stroke = match subject {
                Subject::Collider => Stroke::new(1.3, color.gamma_multiply(nearness(feet, from, to))),
                _ => Stroke::new(2.0, color),
            };
            painter.line_segment(line, stroke);
        }
    }

    let panel = Rect::from_min_size(screen.right_top() + vec2(-264.0, 70.0), vec2(244.0, 270.0));
    style::card(painter, panel, INK.gamma_multiply(0.9));
    let write = |row: usize, text: &str, color: Color32| {
        Text { color, ..Text::new(text, 15.0) }.paint(
            painter,
            Align2::LEFT_TOP,
            panel.min + vec2(12.0, 10.0 + 20.0 * row as f32),
        );
    };
    for (row, (_, name, color)) in KEY.iter().enumerate() {
        write(row, name, color.lerp_to_gamma(Color32::WHITE, 0.3));
    }
    let robot = sim.player().character;
    write(6, &format!("at {:.2}", robot.feet), Color32::WHITE);
    write(7, &format!("{:.1} m/s, yaw {:.0}", robot.velocity.length(), view.aim.yaw), Color32::WHITE);
    let mean = times.0.iter().sum::<f32>() / times.0.len().max(1) as f32;
    let worst = times.0.iter().copied().fold(1.0, f32::max);
    write(8, &format!("frame {mean:.1} ms, worst {worst:.1}"), Color32::WHITE);
    for (age, &time) in times.0.iter().enumerate() {
        let foot = panel.right_bottom() + vec2(-13.0 - 2.0 * age as f32, -10.0);
        painter.line_segment(
            [foot, foot - vec2(0.0, 60.0 * time / worst)],
            Stroke::new(2.0, if time > 1.5 * mean { CORAL } else { TEAL }),
        );
    }
}
