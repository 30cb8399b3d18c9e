//! Bakes every [`Static`] entity into a scene that the GPU gets once.

use std::ops::Range;
use std::sync::Arc;

use hecs::{Entity, Satisfies};

use super::extract::{ModelOutput, Moment};
use crate::scene::{Despawned, StaticScene};
use crate::sim::Sim;
use crate::sim::components::{Hidden, Static};

/// Where one entity's instances went.
struct Slot {
    entity: Entity,
    is_hidden: bool,
    instances: Range<u32>,
}

pub struct Baked {
    pub scene: Arc<StaticScene>,
    pub despawned: Arc<Despawned>,
    /// Sorted by entity.
    slots: Vec<Slot>,
}

impl Baked {
    pub fn new(sim: &Sim) -> Self {
        let mut entities: Vec<(Entity, bool)> =
            sim.world.query::<(Entity, Satisfies<&Hidden>)>().with::<&Static>().iter().collect();
        // This is the order of the level file, which so decides between two faces in one plane.
        entities.sort_unstable();
        let (mut opaque, mut hidden) = (ModelOutput::default(), ModelOutput::default());
        let moment = Moment::still(sim);
        let bake = |(entity, is_hidden): (Entity, bool)| {
            let output = if is_hidden { &mut hidden } else { &mut opaque };
            let first = output.instances.len() as u32;
            moment.draw_entity(entity, output);
            Slot { entity, is_hidden, instances: first..output.instances.len() as u32 }
        };
        let slots = entities.into_iter().map(bake).collect();
        let settings = sim.level.settings.clone();
        let normal_map =
            settings.distortion.normal_map.as_ref().and_then(|path| sim.level.assets.textures.get(&path.0));
        let scene = StaticScene {
            normal_map: normal_map.cloned(),
            settings,
            opaque: opaque.instances,
            hidden: hidden.instances,
        };
        Self { scene: Arc::new(scene), despawned: Arc::default(), slots }
    }

    /// Strikes out the entities that have been despawned. Nothing is baked or uploaded again.
    pub fn update(&mut self, sim: &Sim) {
        // None is ever added, so an equal count means that none has gone.
        if sim.world.query::<&Static>().iter().len() == self.slots.len() {
            return;
        }
        let despawned = Arc::make_mut(&mut self.despawned);
        for slot in self.slots.extract_if(.., |slot| !sim.world.contains(slot.entity)) {
            if slot.is_hidden { &mut despawned.hidden } else { &mut despawned.opaque }.extend(slot.instances);
        }
    }

    /// The entity's instances among [`StaticScene::opaque`].
    pub fn opaque_instances(&self, entity: Entity) -> Range<u32> {
        let found = self.slots.binary_search_by_key(&entity, |slot| slot.entity).map(|index| &self.slots[index]);
        found.ok().filter(|slot| !slot.is_hidden).map_or(0..0, |slot| slot.instances.clone())
    }
}
