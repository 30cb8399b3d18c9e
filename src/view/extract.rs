//! Extracts a [`Frame`] from the world. Drawing is a query: whatever has a `Transform` and a `Model` is drawn.

use std::collections::HashMap;

use glam::{Affine3A, Vec3, Vec4};
use hecs::{Component, Entity, Satisfies};
use rapier3d::prelude::{Pose, Ray};

use super::transparent::TransparentQueue;
use super::{View, dots, robot, silhouette, streams};
use crate::scene::parts::{Glow, ModelBuilder, palette};
use crate::scene::{Frame, Instance, MeshInstance, Transparent};
use crate::sim::Sim;
use crate::sim::character::TUNING;
use crate::sim::components::{Animation, BlendedMeshes, Hidden, Model, Scale, Static, Transform};
use crate::sim::enabled::Enabled;
use crate::sim::hazard::Hazard;
use crate::sim::objects::lens::LensPane;
use crate::sim::physics::solids;

/// Metres from camera to head at which the robot is most faded, and at which it starts to fade.
const ROBOT_FADE: [f32; 2] = [0.5, 1.3];
const ROBOT_MIN_OPACITY: f32 = 0.3;
/// Metres below the robot that the landing marker is looked for.
const MARKER_RANGE: f32 = 60.0;
/// Metres ahead of the camera at which shadows are finest.
const SHADOW_LEAD: f32 = 12.0;
const GLOW_OPACITY: f32 = 0.75;

/// The world at one moment between two ticks.
pub struct Moment<'a> {
    sim: &'a Sim,
    alpha: f32,
    time: f64,
    last_event_at: Option<&'a HashMap<Entity, f64>>,
}

/// What models are drawn into.
#[derive(Default)]
pub struct ModelOutput {
    pub instances: Vec<MeshInstance>,
    glows: Vec<Glow>,
}

/// The components that [`Shown`] is made from.
type Showable<'a> = (&'a Transform, Option<&'a Enabled>, Satisfies<&'a Hazard>);

/// How an entity stands at one moment.
#[derive(Clone, Copy)]
pub struct Shown {
    pub pose: Pose,
    /// From 0 for switched off to 1 for whole.
    pub enabled: f32,
    /// Below 1 while it is faded.
    pub opacity: f32,
    /// It is drawn with warning stripes.
    pub is_hazard: bool,
}

impl Shown {
    pub fn affine(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.pose.rotation, self.pose.translation)
    }

    /// Share of its full size, as it appears or vanishes.
    fn scale(&self) -> f32 {
        1.0 - (1.0 - self.enabled).powi(3)
    }
}

impl ModelOutput {
    fn builder(&mut self, transform: Affine3A) -> ModelBuilder<'_> {
        ModelBuilder { instances: &mut self.instances, glows: &mut self.glows, transform }
    }

    fn queue_glows(&mut self, opacity: f32, queue: &mut TransparentQueue) {
        for Glow { position, width, color } in self.glows.drain(..) {
            queue.glow(position, width, color.rgb().extend(GLOW_OPACITY * opacity));
        }
    }
}

impl<'a> Moment<'a> {
    /// For what does not depend on time.
    pub fn still(sim: &'a Sim) -> Self {
        Self { sim, alpha: 1.0, time: 0.0, last_event_at: None }
    }

    /// None if it is switched off.
    fn shown(&self, (transform, enabled, is_hazard): (&Transform, Option<&Enabled>, bool)) -> Option<Shown> {
        let enabled = enabled.map_or(1.0, |enabled| enabled.interpolated(self.alpha));
        (enabled > 0.0).then(|| Shown { pose: transform.interpolated(self.alpha), enabled, opacity: 1.0, is_hazard })
    }

    pub fn draw_entity(&self, entity: Entity, output: &mut ModelOutput) {
        if let Ok((model, showable)) = self.sim.world.query_one::<(&Model, Showable<'_>)>(entity).get()
            && let Some(shown) = self.shown(showable)
        {
            self.draw_model(entity, model, shown, output);
        }
    }

    fn draw_model(&self, entity: Entity, model: &Model, shown: Shown, output: &mut ModelOutput) {
        let enlarged = if matches!(model, Model::Meshes { .. }) { None } else { self.sim.component(entity) };
        let (first, scale) = (output.instances.len(), shown.scale() * enlarged.map_or(1.0, |Scale(scale)| scale));
        let mut builder = output.builder(shown.affine() * Affine3A::from_scale(Vec3::splat(scale)));
        match model {
            Model::Meshes { meshes, scale, color, finish } => {
                meshes.clone().for_each(|mesh| builder.mesh(mesh, Vec3::ZERO, *scale, *color, *finish));
            }
            Model::Parts(draw) => draw(&mut builder),
            Model::Animated(draw) => {
                let last_event = self.last_event_at.and_then(|times| times.get(&entity));
                let since_event = last_event.map_or(f32::MAX, |at| (self.time - at) as f32);
                if let Ok(entity) = self.sim.world.entity(entity) {
                    draw(&Animation { sim: self.sim, entity, time: self.time as f32, since_event }, &mut builder);
                }
            }
        }
        if shown.is_hazard {
            output.instances[first..].iter_mut().for_each(|part| part.instance.params.y = 1.0);
        }
    }

    /// Calls `draw` for each entity with a `T` that can be seen outside a lens.
    fn each_visible<T: Component>(&self, opacities: &HashMap<Entity, f32>, mut draw: impl FnMut(&T, Shown)) {
        let mut query = self.sim.world.query::<(Entity, &T, Showable<'_>)>().without::<&Hidden>();
        for (entity, component, showable) in &mut query {
            if let Some(shown) = self.shown(showable) {
                draw(component, Shown { opacity: opacities.get(&entity).copied().unwrap_or(1.0), ..shown });
            }
        }
    }
}

impl View {
    /// What to draw now. It is built only when asked for, so a run with no picture does not pay for it.
    pub fn frame(&self, sim: &Sim) -> Frame {
        let camera = self.camera;
        let mut frame = Frame {
            assets: sim.assets.scene.clone(),
            despawned: self.baked.despawned.clone(),
            camera,
            focus: camera.position + camera.rotation * Vec3::NEG_Z * SHADOW_LEAD.max(self.aim.distance),
            time: self.time,
            distortion: self.distortion(sim) * self.preferences.motion,
            ..Frame::default()
        };
        let moment = Moment { sim, alpha: self.alpha, time: self.time, last_event_at: Some(&self.last_event_at) };
        let mut queue = TransparentQueue::new(camera);

        let opacities = self.extract_faded(&moment, &mut frame, &mut queue);
        extract_dynamic(&moment, &opacities, &mut frame, &mut queue);
        moment.each_visible(&opacities, |stream, shown| streams::draw(sim, stream, shown, self.time, &mut queue));
        moment.each_visible(&opacities, |plane, shown| dots::draw(plane, shown, &mut queue));
        moment.each_visible(&opacities, |pane, shown| draw_lens(pane, shown, &mut queue));
        moment.each_visible(&opacities, |model, shown| draw_blended(model, shown, &sim.assets.bounds, &mut queue));
        self.extract_robot(sim, &opacities, &mut frame, &mut queue);
        self.draw_landing_marker(sim, &mut queue);
        self.particles.draw(&mut queue);
        self.wake.draw(&mut queue);
        frame.transparent = queue.back_to_front();
        frame
    }

    /// Gives the opacity of each entity that is faded.
    fn extract_faded(
        &self,
        moment: &Moment<'_>,
        frame: &mut Frame,
        queue: &mut TransparentQueue,
    ) -> HashMap<Entity, f32> {
        let mut opacities = HashMap::new();
        for (members, opacity) in self.fades.faded(moment.sim) {
            let mut output = ModelOutput::default();
            for entity in members.into_iter().filter(|&entity| !moment.sim.has::<Hidden>(entity)) {
                opacities.insert(entity, opacity);
                frame.omitted.extend(self.baked.opaque_instances(entity));
                moment.draw_entity(entity, &mut output);
            }
            output.queue_glows(opacity, queue);
            queue.add_faded(output.instances, opacity, &moment.sim.assets.bounds, frame);
        }
        opacities
    }

    fn extract_robot(&self, sim: &Sim, faded: &HashMap<Entity, f32>, frame: &mut Frame, queue: &mut TransparentQueue) {
        let pose = self.player_pose(sim);
        let mut output = ModelOutput::default();
        let standing = Affine3A::from_rotation_translation(pose.rotation, pose.translation - Vec3::Y * self.hover);
        frame.subject = pose.translation + Vec3::Y * TUNING.height / 2.0;
        robot::draw(&self.gait, sim.level.settings.player.jet, self.time as f32, output.builder(standing));
        let to_head = self.camera.position.distance(pose.translation + Vec3::Y * (TUNING.height - TUNING.radius));
        let opacity = ((to_head - ROBOT_FADE[0]) / (ROBOT_FADE[1] - ROBOT_FADE[0])).max(ROBOT_MIN_OPACITY);
        if opacity < 1.0 {
            queue.add_faded(output.instances, opacity, &sim.assets.bounds, frame);
        } else {
            queue.keep_clear_of_lenses(&output.instances, frame.subject, TUNING.height, frame);
            if silhouette::may_be_hidden(sim, self.camera.position, pose.translation, faded, &frame.opaque) {
                frame.silhouette.clone_from(&output.instances);
            }
            frame.opaque.extend(output.instances);
        }
    }

    /// The sun's shadow falls to one side, and so does not tell where a jump will end.
    fn draw_landing_marker(&self, sim: &Sim, queue: &mut TransparentQueue) {
        let ray = Ray::new(self.player_pose(sim).translation + Vec3::Y * TUNING.radius, Vec3::NEG_Y);
        if self.gait.airborne > 0.05
            && let Some((_, hit)) = solids(&sim.physics).cast_ray_and_get_normal(&ray, MARKER_RANGE, true)
        {
            let normal = hit.normal.normalize_or(Vec3::Y);
            let spot = ray.point_at(hit.time_of_impact) + normal * 0.05;
            let tinted = |color: Vec3, alpha: f32| Vec4::from((color, alpha * self.gait.airborne));
            queue.ring(spot, normal, 0.8, 0.0, tinted(palette::NIGHT.rgb(), 0.35));
            queue.ring(spot, normal, 0.92, 0.78, tinted(palette::CREAM.rgb(), 0.9));
        }
    }
}

/// Draws every model that is neither baked nor faded.
fn extract_dynamic(moment: &Moment<'_>, faded: &HashMap<Entity, f32>, frame: &mut Frame, queue: &mut TransparentQueue) {
    type Drawable<'a> = (Entity, &'a Model, Showable<'a>, Satisfies<&'a Hidden>);
    let (mut opaque, mut hidden) = (ModelOutput::default(), ModelOutput::default());
    for (entity, model, showable, is_hidden) in &mut moment.sim.world.query::<Drawable<'_>>().without::<&Static>() {
        if let Some(shown) = moment.shown(showable).filter(|_| !faded.contains_key(&entity)) {
            moment.draw_model(entity, model, shown, if is_hidden { &mut hidden } else { &mut opaque });
        }
    }
    opaque.queue_glows(1.0, queue);
    (frame.opaque, frame.hidden) = (opaque.instances, hidden.instances);
}

fn draw_blended(model: &BlendedMeshes, shown: Shown, mesh_bounds: &[(Vec3, Vec3)], queue: &mut TransparentQueue) {
    let transform = shown.affine() * Affine3A::from_scale(model.scale * shown.scale());
    let instance = Instance::new(transform, Vec3::ONE.extend(shown.opacity), Vec4::Y * f32::from(shown.is_hazard));
    model.meshes.iter().for_each(|&mesh| queue.add_blended(MeshInstance { mesh, instance }, mesh_bounds));
}

fn draw_lens(&LensPane { size, material, .. }: &LensPane, shown: Shown, queue: &mut TransparentQueue) {
    let pane = shown.affine() * Affine3A::from_scale((size * shown.scale()).with_z(1.0));
    queue.add(Transparent::Lens { material, instance: Instance::new(pane, Vec4::splat(shown.opacity), Vec4::ZERO) });
}
