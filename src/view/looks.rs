//! What each kind of object looks like.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use glam::{Affine3A, Quat, Vec3, Vec4, vec3};
use hecs::Entity;
use rapier3d::prelude::Pose;

use super::catalog::paint::*;
use super::catalog::{Catalog, Part, Pen};
use super::layers::Layers;
use crate::level::kinds::{Dots, Finish, SwitchKind, Water};
use crate::level::shape::Form;
use crate::level::values::Color;
use crate::level::{Kind, Object};
use crate::scene::{Instance, MeshId, MeshInstance, Transparent};
use crate::sim::Sim;
use crate::sim::pickup::Gathered;
use crate::sim::switch::Switch;

/// Metres.
const LENS_FRAME: f32 = 0.14;
/// How fast a stream with no `flow` seems to fall, or to drift if it is flat, in m/s.
const SEEMING_FALL: f32 = 7.0;
const SEEMING_DRIFT: f32 = 0.7;

/// Whether it looks the same in every frame, and so belongs to the stage.
pub fn is_still(object: &Object) -> bool {
    matches!(object.kind, Kind::Block(_) | Kind::Model(_) | Kind::Sign(_))
        && object.motions.is_empty()
        && object.conditions.is_empty()
}

/// One object at one moment.
pub struct Look<'a> {
    pub sim: &'a Sim,
    pub entity: Entity,
    pub object: &'a Object,
    pub pose: Pose,
    /// From 0 for switched off to 1 for whole.
    pub presence: f32,
    /// Seconds.
    pub time: f32,
    /// Seconds since it was last switched or reached.
    pub since_change: f32,
}

impl Look<'_> {
    fn frame(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.pose.rotation, self.pose.translation)
    }

    /// Share of its full size, as it appears or vanishes.
    fn grown(&self) -> f32 {
        1.0 - (1.0 - self.presence).powi(3)
    }

    /// Adds its lit, solid-looking parts.
    pub fn props(&self, catalog: &Catalog, props: &mut Vec<MeshInstance>) {
        let mut pen = Pen { props, frame: self.frame() * Affine3A::from_scale(Vec3::splat(self.grown())) };
        let size = self.object.size;
        match &self.object.kind {
            Kind::Block(block) => {
                pen.mesh(catalog.form(Form::new(block.shape, size)), Vec3::ZERO, size, block.color.rgb(), block.finish)
            }
            Kind::Crate(keys) => pen.mesh(Part::Box as MeshId, Vec3::ZERO, size, keys.color.rgb(), Finish::Stripes),
            Kind::Model(model) => {
                catalog.model(&model.file).for_each(|mesh| pen.mesh(mesh, Vec3::ZERO, size, Vec3::ONE, Finish::Plain))
            }
            Kind::Lens(lens) => lens_frame(&mut pen, size, lens.color),
            // A lens reads only depth, so what is usually blended needs a body to be seen through one.
            Kind::Water(_) | Kind::Dots(_) if self.object.hidden => {
                pen.part(Part::Box, [0.0; 3], size.max(Vec3::splat(0.02)).into(), CREAM)
            }
            Kind::Water(_) | Kind::Dots(_) => {}
            Kind::Pickup(_) if self.is_gathered() => {}
            Kind::Pickup(_) => self.spark(&mut pen),
            Kind::Checkpoint(_) => self.checkpoint(&mut pen),
            Kind::Goal(_) => self.goal(&mut pen),
            Kind::Switch(_) => self.switch(&mut pen),
            Kind::Sign(_) => sign(&mut pen),
        }
    }

    /// Adds its blended parts. `lens_look` is its index among the stage's lenses, if it is one.
    pub fn layers(&self, opacity: f32, lens_look: usize, layers: &mut Layers) {
        let size = self.object.size;
        let glow = |layers: &mut Layers, at: Vec3, width: f32, color: Color| {
            layers.glow(self.pose.transform_point(at), width * self.presence, color.rgb().extend(0.75 * opacity));
        };
        match &self.object.kind {
            Kind::Water(water) => self.water(water, opacity * self.presence, layers),
            Kind::Dots(dots) => layers.add(Transparent::Dots(self.dots(dots, opacity))),
            Kind::Lens(_) => {
                let pane = self.frame() * Affine3A::from_scale((size * self.grown()).with_z(1.0));
                layers.add(Transparent::Lens {
                    material: lens_look,
                    instance: Instance::new(pane, Vec4::splat(opacity), Vec4::ZERO),
                });
            }
            Kind::Pickup(_) if !self.is_gathered() => {
                glow(layers, self.bob(), 2.1 + 0.2 * (self.time * 4.0).sin(), SPARK)
            }
            Kind::Checkpoint(_) if self.is_current_checkpoint() => glow(layers, LAMP, 1.8, CYAN),
            Kind::Goal(_) => glow(layers, CORE, if self.sim.finished { 6.0 } else { 3.6 }, CYAN),
            _ => {}
        }
    }

    fn dots(&self, dots: &Dots, opacity: f32) -> Instance {
        let size = self.object.size;
        // The plane's centre moves as it unfolds; the pattern's origin must not.
        let shift = size.z * (1.0 - self.presence) / 2.0;
        let scale = vec3(size.x, size.z * self.presence, 1.0);
        let plane =
            Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_x(-FRAC_PI_2), Vec3::Z * shift);
        Instance::new(
            self.frame() * plane,
            dots.color.rgb().extend(opacity),
            Vec4::new(dots.spacing, dots.fill, shift, 0.0),
        )
    }

    fn water(&self, water: &Water, opacity: f32, layers: &mut Layers) {
        let size = self.object.size;
        let velocity = match water.flow {
            Vec3::ZERO if size.y >= size.x.min(size.z) / 2.0 => Vec3::NEG_Y * SEEMING_FALL,
            Vec3::ZERO => SEEMING_DRIFT * if size.x > size.z { Vec3::X } else { Vec3::NEG_Z },
            flow => self.pose.rotation.inverse() * flow.clamp_length_min(SEEMING_DRIFT),
        };
        let volume = self.frame() * Affine3A::from_scale(size);
        layers.add(Transparent::Water(Instance::new(volume, water.color.rgb().extend(opacity), velocity.extend(0.0))));
        if velocity.normalize().y.abs() > 0.7 {
            super::particles::foam(volume, velocity.y.signum(), self.time, opacity, layers);
        }
    }

    fn is_gathered(&self) -> bool {
        self.sim.world.satisfies::<&Gathered>(self.entity)
    }

    fn is_current_checkpoint(&self) -> bool {
        self.sim.player().checkpoint == Some(self.entity)
    }

    fn bob(&self) -> Vec3 {
        Vec3::Y * 0.08 * (self.time * 2.2 + self.object.position.element_sum()).sin()
    }

    fn spark(&self, pen: &mut Pen<'_>) {
        // Two cubes on their corners, turning against each other, make a star.
        let on_corner = Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Y);
        for (speed, color) in [(1.6, SPARK), (-1.1, GOLD)] {
            pen.at(self.bob(), Quat::from_rotation_y(self.time * speed) * on_corner).light(
                Part::Box,
                [0.0; 3],
                [0.36; 3],
                color,
            );
        }
    }

    fn checkpoint(&self, pen: &mut Pen<'_>) {
        let is_lit = self.is_current_checkpoint();
        pen.part(Part::Cylinder, [0.0, 0.0, 0.0], [2.2, 0.06, 2.2], CREAM);
        pen.part(Part::Cylinder, [0.0, 0.0, 0.0], [1.7, 0.08, 1.7], if is_lit { TEAL } else { STONE });
        pen.part(Part::Cylinder, [LAMP.x, 0.15, 0.0], [0.3, 0.3, 0.3], SLATE);
        pen.part(Part::Cylinder, [LAMP.x, 1.0, 0.0], [0.1, 2.0, 0.1], SLATE);
        pen.part(Part::Cylinder, [LAMP.x, LAMP.y + 0.2, 0.0], [0.44, 0.07, 0.44], CORAL);
        if is_lit {
            pen.light(Part::Ball, LAMP.into(), [0.38 + 0.3 * (-self.since_change * 5.0).exp(); 3], CYAN);
        } else {
            pen.part(Part::Ball, LAMP.into(), [0.38; 3], STONE);
        }
    }

    fn goal(&self, pen: &mut Pen<'_>) {
        pen.part(Part::Cylinder, [0.0, 0.0, 0.0], [3.0, 0.08, 3.0], GOLD);
        pen.part(Part::Cylinder, [0.0, 0.0, 0.0], [2.4, 0.12, 2.4], TEAL);
        let turn = self.time + if self.sim.finished { 5.0 * self.since_change.min(600.0) } else { 0.0 };
        pen.light(Part::Ball, CORE.into(), [0.8 + 0.05 * (turn * 3.0).sin(); 3], CYAN);
        ring(&mut pen.at(CORE, Quat::from_rotation_y(turn)), 0.7, 0.09, GOLD);
        ring(
            &mut pen.at(CORE, Quat::from_rotation_y(-turn * 0.7) * Quat::from_rotation_x(FRAC_PI_4)),
            0.95,
            0.09,
            CORAL,
        );
    }

    fn switch(&self, pen: &mut Pen<'_>) {
        let Some(switch) = self.sim.component::<Switch>(self.entity) else { return };
        let settled = 1.0 - (-self.since_change * 6.0).exp();
        let on = if switch.is_on { settled } else { 1.0 - settled };
        let color = if switch.is_on { TEAL } else { CORAL };
        if switch.kind == SwitchKind::Plate {
            pen.part(Part::Box, [0.0, 0.0, 0.0], [1.7, 0.06, 1.7], SLATE);
            pen.part(Part::Box, [0.0, 0.0, 0.0], [1.35, 0.26 - 0.17 * on, 1.35], color);
            return;
        }
        pen.part(Part::Cylinder, [0.0, 0.08, 0.0], [0.7, 0.16, 0.7], SLATE);
        pen.part(Part::Cylinder, [0.0, 0.6, 0.0], [0.28, 1.2, 0.28], GOLD);
        pen.part(Part::Ball, [0.0, 1.2, 0.0], [0.44; 3], GOLD);
        // A timed wheel unwinds as its time runs out.
        let wound = switch.duration.map_or(on, |duration| on * switch.ticks_left as f32 / duration as f32);
        let mut wheel = pen.at(vec3(0.0, 1.2, 0.3), Quat::from_rotation_z(-wound * 1.5 * TAU));
        ring(&mut wheel, 0.42, 0.1, color);
        wheel.part(Part::Box, [0.0; 3], [0.8, 0.07, 0.06], color);
        wheel.part(Part::Box, [0.0; 3], [0.07, 0.8, 0.06], color);
        wheel.part(Part::Box, [0.0, 0.0, -0.05], [0.14, 0.14, 0.24], CREAM);
    }
}

/// Where a checkpoint's lamp and the goal's core hang.
const LAMP: Vec3 = vec3(-1.3, 2.1, 0.0);
const CORE: Vec3 = vec3(0.0, 2.9, 0.0);

/// A hoop round the Z axis.
fn ring(pen: &mut Pen<'_>, radius: f32, width: f32, color: Color) {
    const SEGMENTS: u32 = 12;
    let length = (2.0 * radius + width) * (TAU / SEGMENTS as f32 / 2.0).tan();
    for segment in 0..SEGMENTS {
        let turn = Quat::from_rotation_z(TAU * segment as f32 / SEGMENTS as f32);
        pen.at(Vec3::ZERO, turn).part(Part::Box, [0.0, radius, 0.0], [length, width, width], color);
    }
}

fn lens_frame(pen: &mut Pen<'_>, size: Vec3, color: Color) {
    let edge = (size + LENS_FRAME) / 2.0;
    for side in [-1.0, 1.0] {
        pen.part(Part::Box, [0.0, side * edge.y, 0.0], [size.x + 2.0 * LENS_FRAME, LENS_FRAME, LENS_FRAME], color);
        pen.part(Part::Box, [side * edge.x, 0.0, 0.0], [LENS_FRAME, size.y, LENS_FRAME], color);
    }
}

fn sign(pen: &mut Pen<'_>) {
    pen.part(Part::Box, [0.0, 0.45, 0.0], [0.1, 0.9, 0.08], SLATE);
    pen.part(Part::Box, [0.0, 1.1, 0.0], [0.8, 0.56, 0.12], TEAL);
    pen.part(Part::Box, [0.0, 1.1, 0.0], [0.68, 0.44, 0.124], CREAM);
    for (y, width) in [(1.21, 0.46), (1.1, 0.46), (0.99, 0.28)] {
        pen.part(Part::Box, [(width - 0.46) / 2.0, y, 0.0], [width, 0.04, 0.128], SLATE);
    }
}
