//! Builds the scene: the stage once, and from it and the state of play, each frame.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{FloatExt, Vec3, Vec4};
use rapier3d::prelude::Ray;

use super::View;
use super::catalog::{Catalog, paint};
use super::layers::{Layers, Volume};
use super::looks::{Look, is_still};
use crate::level::values::TexturePath;
use crate::level::{Kind, Level};
use crate::scene::{Frame, LensMaterial, MeshInstance, StaticScene, Transparent};
use crate::sim::Sim;
use crate::sim::body::{Placed, solids};
use crate::sim::presence::Presence;
use crate::sim::tuning::TUNING;

/// Metres from camera to head at which the robot is most faded, and at which it starts to fade.
const ROBOT_FADE: [f32; 2] = [0.5, 1.3];
const ROBOT_MIN_OPACITY: f32 = 0.3;
/// Metres below the robot that the landing marker is looked for.
const MARKER_RANGE: f32 = 60.0;
/// Metres ahead of the camera at which shadows are finest.
const SHADOW_LEAD: f32 = 12.0;

pub struct Staging {
    pub stage: Arc<StaticScene>,
    pub signs: Vec<hecs::Entity>,
    assets: Arc<crate::scene::SceneAssets>,
    catalog: Catalog,
    /// For each object, where its props end among the stage's.
    prop_ends: Vec<u32>,
    /// The objects that are drawn afresh each frame, and for a lens, which look it has.
    lively: Vec<(usize, usize)>,
    mesh_bounds: Vec<(Vec3, Vec3)>,
}

impl Staging {
    pub fn new(sim: &Sim) -> Self {
        let level = &sim.level;
        let catalog = Catalog::new(level);
        let mut stage = StaticScene {
            settings: level.settings.clone(),
            opaque: Vec::with_capacity(level.objects.len()),
            hidden: Vec::new(),
            normal_map: picture(level, &level.settings.distortion.normal_map),
        };
        let mut assets = crate::scene::SceneAssets { meshes: catalog.meshes.clone(), lenses: Vec::new() };
        let (mut prop_ends, mut lively) = (Vec::new(), Vec::new());
        for (index, object) in level.objects.iter().enumerate() {
            if is_still(object) {
                look(sim, index, 1.0)
                    .props(&catalog, if object.hidden { &mut stage.hidden } else { &mut stage.opaque });
            } else {
                lively.push((index, lens_look(level, &object.kind, &mut assets.lenses)));
            }
            prop_ends.push(stage.opaque.len() as u32);
        }
        let mesh_bounds = assets.meshes.iter().map(|mesh| mesh.bounds()).collect();
        let signs = level
            .objects
            .iter()
            .zip(&sim.entities)
            .filter(|(object, _)| matches!(object.kind, Kind::Sign(_)))
            .map(|(_, &entity)| entity)
            .collect();
        Self { assets: Arc::new(assets), stage: Arc::new(stage), signs, catalog, prop_ends, lively, mesh_bounds }
    }

    /// Makes `parts` one see-through layer.
    fn add_faded(&self, parts: Vec<MeshInstance>, opacity: f32, frame: &mut Frame, layers: &mut Layers) {
        let volumes = parts.iter().map(|prop| {
            let (low, high) = self.mesh_bounds[prop.mesh as usize];
            Volume::new(prop.instance.transform(), low, high)
        });
        if let Some(volume) = volumes.reduce(Volume::including) {
            layers.add_within(volume, Transparent::Faded(frame.faded.len()..frame.faded.len() + parts.len()));
        }
        frame.faded.extend(parts.into_iter().map(|mut prop| {
            prop.instance.color.w = opacity;
            prop
        }));
    }
}

fn picture(level: &Level, path: &Option<TexturePath>) -> Option<Arc<image::RgbaImage>> {
    level.assets.textures.get(&path.as_ref()?.0).cloned()
}

/// The index among `looks` of a lens's look, which is added if it is new.
fn lens_look(level: &Level, kind: &Kind, looks: &mut Vec<LensMaterial>) -> usize {
    let Kind::Lens(keys) = kind else { return 0 };
    looks.iter().rposition(|look| look.keys == **keys).unwrap_or_else(|| {
        let paths =
            [&keys.x.texture, &keys.y.texture, &keys.z.texture, &keys.x.emission, &keys.y.emission, &keys.z.emission];
        looks.push(LensMaterial { keys: (**keys).clone(), textures: paths.map(|path| picture(level, path)) });
        looks.len() - 1
    })
}

/// An object `between` the last two ticks.
fn look(sim: &Sim, index: usize, between: f32) -> Look<'_> {
    let entity = sim.entities[index];
    let presence = sim.component::<Presence>(entity).map_or(1.0, |now| now.previous_amount.lerp(now.amount, between));
    let pose = sim.component::<Placed>(entity).map(|placed| placed.between(between)).unwrap_or_default();
    Look { sim, entity, object: &sim.level.objects[index], pose, presence, time: 0.0, since_change: f32::MAX }
}

impl View {
    /// What to draw now. It is built only when asked for, so a run with no picture does not pay for it.
    pub fn frame(&self, sim: &Sim) -> Frame {
        let Staging { catalog, prop_ends, lively, .. } = &self.staging;
        let camera = self.camera;
        let mut layers = Layers::new(camera);
        let mut frame = Frame {
            assets: self.staging.assets.clone(),
            camera,
            focus: camera.position + camera.rotation * Vec3::NEG_Z * SHADOW_LEAD.max(self.aim.distance),
            time: self.time,
            distortion: self.distortion(sim) * self.preferences.liveliness,
            ..Frame::default()
        };
        let animated = |index: usize| {
            let since_change = self.changed_at.get(&sim.entities[index]).map_or(f32::MAX, |at| (self.time - at) as f32);
            Some(Look { time: self.time as f32, since_change, ..look(sim, index, self.between) })
                .filter(|look| look.presence > 0.0)
        };

        let mut opacities: HashMap<usize, f32> = HashMap::new();
        for (members, opacity) in self.fades.iter(&sim.level) {
            let mut parts = Vec::new();
            for &index in members.iter().filter(|&&index| !sim.level.objects[index].hidden) {
                opacities.insert(index, opacity);
                frame.omitted.extend(index.checked_sub(1).map_or(0, |before| prop_ends[before])..prop_ends[index]);
                animated(index).inspect(|look| look.props(catalog, &mut parts));
            }
            self.staging.add_faded(parts, opacity, &mut frame, &mut layers);
        }
        for &(index, lens_look) in lively {
            let Some(look) = animated(index) else { continue };
            if look.object.hidden {
                look.props(catalog, &mut frame.hidden);
                continue;
            }
            let opacity = opacities.get(&index).copied();
            if opacity.is_none() {
                look.props(catalog, &mut frame.opaque);
            }
            look.layers(opacity.unwrap_or(1.0), lens_look, &mut layers);
        }

        self.add_robot(sim, &mut frame, &mut layers);
        self.particles.draw(&mut layers);
        frame.transparent = layers.back_to_front();
        frame
    }

    fn add_robot(&self, sim: &Sim, frame: &mut Frame, layers: &mut Layers) {
        let pose = self.player_pose(sim);
        let mut parts = Vec::new();
        super::robot::draw(
            &self.gait,
            pose.translation - Vec3::Y * self.hover,
            pose.rotation,
            self.time as f32,
            &mut parts,
        );
        let to_head = self.camera.position.distance(pose.translation + Vec3::Y * (TUNING.height - TUNING.radius));
        let opacity = ((to_head - ROBOT_FADE[0]) / (ROBOT_FADE[1] - ROBOT_FADE[0])).max(ROBOT_MIN_OPACITY);
        if opacity < 1.0 {
            self.staging.add_faded(parts, opacity, frame, layers);
        } else {
            frame.opaque.extend(parts);
        }

        // The sun's shadow falls to one side, and so does not tell where a jump will end.
        let ray = Ray::new(pose.translation + Vec3::Y * TUNING.radius, Vec3::NEG_Y);
        if let Some((_, hit)) =
            solids(&sim.physics).cast_ray_and_get_normal(&ray, MARKER_RANGE, true).filter(|_| self.gait.airborne > 0.05)
        {
            let normal = hit.normal.normalize_or(Vec3::Y);
            let spot = ray.point_at(hit.time_of_impact) + normal * 0.05;
            let tinted = |color: Vec3, alpha: f32| Vec4::from((color, alpha * self.gait.airborne));
            layers.ring(spot, normal, 0.8, 0.0, tinted(paint::NIGHT.rgb(), 0.35));
            layers.ring(spot, normal, 0.92, 0.78, tinted(paint::CREAM.rgb(), 0.9));
        }
    }
}
