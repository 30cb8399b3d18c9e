//! The transparent queue: gathers all that is blended, and sorts it from back to front.

use glam::{Affine3A, FloatExt, Quat, Vec3, Vec3A, Vec4};

use crate::scene::water::WaterForm;
use crate::scene::{Camera, Frame, Instance, MeshInstance, Transparent};

/// Only this many of the nearest items are compared pair by pair; beyond them distance will do.
const CAREFULLY_SORTED: usize = 48;
/// Metres by which two boxes may overlap and still count as side by side.
const OVERLAP: f32 = 0.06;

#[derive(Clone, Copy)]
struct OrientedBox {
    centre: Vec3A,
    axes: [Vec3A; 3],
    half: Vec3A,
}

impl OrientedBox {
    /// The box from `low` to `high`, placed by `transform`.
    fn new(transform: Affine3A, low: Vec3, high: Vec3) -> Self {
        let columns = [transform.x_axis, transform.y_axis, transform.z_axis];
        Self {
            centre: transform.transform_point3a(low.midpoint(high).into()),
            axes: columns.map(Vec3A::normalize_or_zero),
            half: Vec3A::from(columns.map(Vec3A::length)) * Vec3A::from(high - low) / 2.0,
        }
    }

    /// A box with the same axes that holds `other` too.
    fn including(self, other: Self) -> Self {
        let spans = self.axes.map(|axis| {
            let ((a_low, a_high), (b_low, b_high)) = (self.span(axis), other.span(axis));
            (a_low.min(b_low), a_high.max(b_high))
        });
        let centre = (0..3).map(|index| self.axes[index] * (spans[index].0 + spans[index].1) / 2.0).sum();
        Self { centre, axes: self.axes, half: spans.map(|(low, high)| (high - low) / 2.0).into() }
    }

    fn along_axes(&self, vector: Vec3A) -> Vec3A {
        self.axes.map(|axis| axis.dot(vector)).into()
    }

    fn span(&self, axis: Vec3A) -> (f32, f32) {
        let (middle, reach) = (self.centre.dot(axis), self.along_axes(axis).abs().dot(self.half));
        (middle - reach, middle + reach)
    }

    fn distance(&self, point: Vec3A) -> f32 {
        (self.along_axes(point - self.centre).abs() - self.half).max(Vec3A::ZERO).length()
    }

    /// Whether a ball at `point` and the box overlap on the screen.
    fn is_in_line(&self, eye: Vec3A, point: Vec3A, radius: f32) -> bool {
        let (start, way) = (self.along_axes(eye - self.centre), self.along_axes(point - eye));
        let [a, b] = [-self.half - radius, self.half + radius].map(|side| (side - start) / way);
        let (enters, leaves) = (a.min(b).max_element(), a.max(b).min_element());
        enters <= leaves && leaves > 0.0
    }

    /// Whether some face's plane has `point` outside it with the eye, and whether one has it outside without.
    fn is_point_before_and_behind(&self, eye: Vec3A, point: Vec3A) -> (bool, bool) {
        let [eye, point] = [eye, point].map(|place| self.along_axes(place - self.centre));
        [1.0, -1.0].into_iter().fold((false, false), |(before, behind), side| {
            let (sees_face, out) = ((eye * side).cmpgt(self.half), point * side - self.half);
            let lies_on_face = (out.cmpgt(Vec3A::splat(-OVERLAP)) & sees_face).any();
            (before || lies_on_face, behind || (out.cmpgt(Vec3A::splat(OVERLAP)) & !sees_face).any())
        })
    }

    /// It cannot if some face's plane parts the two, with the eye on the other's side.
    fn may_cover(&self, other: &Self, eye: Vec3A) -> bool {
        self.axes.iter().chain(&other.axes).all(|&axis| {
            let ((low, high), (other_low, other_high), eye) = (self.span(axis), other.span(axis), eye.dot(axis));
            !(high <= other_low + OVERLAP && eye > high || low >= other_high - OVERLAP && eye < low)
        })
    }
}

struct Queued {
    item: Transparent,
    /// None for a sprite, which is too small to need one.
    volume: Option<OrientedBox>,
    distance: f32,
}

pub struct TransparentQueue {
    pub camera: Camera,
    entries: Vec<Queued>,
    /// Drawn over every lens, and under all else.
    over_lenses: Option<Transparent>,
}

impl TransparentQueue {
    pub fn new(camera: Camera) -> Self {
        Self { camera, entries: Vec::new(), over_lenses: None }
    }

    pub fn add(&mut self, item: Transparent) {
        let around = |instance: &Instance, depth: f32| {
            let half = Vec3::new(0.5, 0.5, depth);
            OrientedBox::new(instance.transform(), -half, half)
        };
        match &item {
            Transparent::Water(WaterForm::Pool | WaterForm::Column, instance) => {
                self.add_within(around(instance, 0.5), item)
            }
            Transparent::Dots(instance) | Transparent::Lens { instance, .. } => {
                self.add_within(around(instance, 0.0), item)
            }
            Transparent::Sprite(instance) | Transparent::Water(_, instance) => {
                let distance = instance.transform().translation.distance(self.camera.position.into());
                self.entries.push(Queued { item, volume: None, distance });
            }
            Transparent::Faded(_) | Transparent::Blended(_) => unreachable!("a mesh is added with its volume"),
        }
    }

    /// Queues opaque instances to be shown as one see-through surface.
    pub fn add_faded(
        &mut self,
        mut parts: Vec<MeshInstance>,
        opacity: f32,
        mesh_bounds: &[(Vec3, Vec3)],
        frame: &mut Frame,
    ) {
        let volumes = parts.iter().map(|part| {
            let (low, high) = mesh_bounds[part.mesh as usize];
            OrientedBox::new(part.instance.transform(), low, high)
        });
        if let Some(volume) = volumes.reduce(OrientedBox::including) {
            self.add_within(volume, Transparent::Faded(frame.faded.len()..frame.faded.len() + parts.len()));
        }
        parts.iter_mut().for_each(|part| part.instance.color.w = opacity);
        frame.faded.extend(parts);
    }

    /// Draws opaque `parts` a second time if a lens may cover them, so that they keep their own colours. They lie
    /// within `radius` of `centre`. The lenses must have been queued.
    pub fn keep_clear_of_lenses(&mut self, parts: &[MeshInstance], centre: Vec3, radius: f32, frame: &mut Frame) {
        let (eye, centre) = (Vec3A::from(self.camera.position), Vec3A::from(centre));
        let may_cover = |entry: &Queued| {
            let is_near = entry.distance < eye.distance(centre) + radius;
            is_lens(&entry.item) && is_near && entry.volume.is_some_and(|pane| pane.is_in_line(eye, centre, radius))
        };
        if self.entries.iter().any(may_cover) {
            self.over_lenses = Some(Transparent::Faded(frame.faded.len()..frame.faded.len() + parts.len()));
            frame.faded.extend(parts);
        }
    }

    pub fn add_blended(&mut self, part: MeshInstance, mesh_bounds: &[(Vec3, Vec3)]) {
        let (low, high) = mesh_bounds[part.mesh as usize];
        self.add_within(OrientedBox::new(part.instance.transform(), low, high), Transparent::Blended(part));
    }

    fn add_within(&mut self, volume: OrientedBox, item: Transparent) {
        self.entries.push(Queued {
            item,
            volume: Some(volume),
            distance: volume.distance(self.camera.position.into()),
        });
    }

    pub fn disc(&mut self, position: Vec3, width: f32, color: Vec4) {
        self.sprite(position, self.camera.rotation, width, color, Vec4::ZERO);
    }

    pub fn glow(&mut self, position: Vec3, width: f32, color: Vec4) {
        // It dims as the camera comes close, or it would wash out the whole picture.
        let clear = position.distance(self.camera.position).smoothstep(0.5 * width, 1.5 * width);
        // Brought forward, so that it shines over what it surrounds.
        let position = position.move_towards(self.camera.position, width / 4.0);
        if clear > 0.0 {
            self.sprite(position, self.camera.rotation, width, color.with_w(color.w * clear), Vec4::Y);
        }
    }

    /// `hole` is a share of the width.
    pub fn ring(&mut self, position: Vec3, normal: Vec3, width: f32, hole: f32, color: Vec4) {
        self.sprite(position, Quat::from_rotation_arc(Vec3::Z, normal), width, color, Vec4::X * hole);
    }

    fn sprite(&mut self, position: Vec3, rotation: Quat, width: f32, color: Vec4, params: Vec4) {
        let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(width), rotation, position);
        self.add(Transparent::Sprite(Instance::new(transform, color, params)));
    }

    /// Distance alone misplaces a long plane beside a short wall, so the nearest are put right after it.
    pub fn back_to_front(mut self) -> Vec<Transparent> {
        self.entries.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        let eye = Vec3A::from(self.camera.position);
        let with_volumes = self.entries.iter().enumerate().filter_map(|(slot, entry)| Some((slot, entry.volume?)));
        let mut nearest: Vec<(usize, OrientedBox)> = with_volumes.rev().take(CAREFULLY_SORTED).collect();
        nearest.reverse();

        // For each, a bit for every other that must be drawn before it.
        let covered = |a: &OrientedBox| {
            let is_covered = |b: &OrientedBox| a.may_cover(b, eye) && !b.may_cover(a, eye);
            nearest.iter().enumerate().fold(0, |bits, (index, (_, b))| bits | u64::from(is_covered(b)) << index)
        };
        let behind: Vec<u64> = nearest.iter().map(|(_, volume)| covered(volume)).collect();
        // Each entry's place in the order. Doubled, so that a sprite can go between any two.
        let mut places: Vec<usize> = (0..self.entries.len()).map(|slot| 2 * slot + 1).collect();
        let mut waiting: u64 = (1 << nearest.len()) - 1;
        for &(slot, _) in &nearest {
            let is_ready = |index: &usize| waiting >> index & 1 == 1 && behind[*index] & waiting == 0;
            // Three things can cover one another in a ring; then the furthest goes first.
            let next = (0..nearest.len()).find(is_ready).unwrap_or(waiting.trailing_zeros() as usize);
            waiting &= !(1 << next);
            places[nearest[next].0] = 2 * slot + 1;
        }

        // A sprite goes after all that it lies before, and before all that it lies behind.
        for (slot, entry) in self.entries.iter().enumerate().filter(|(_, entry)| entry.volume.is_none()) {
            let (Transparent::Sprite(sprite) | Transparent::Water(_, sprite)) = &entry.item else { continue };
            let (centre, radius) = (sprite.transform().translation, sprite.transform().x_axis.length() / 2.0);
            let is_ripple = matches!(entry.item, Transparent::Water(WaterForm::Ripple, _));
            let (mut earliest, mut latest) = (0, usize::MAX);
            for (other, volume) in nearest.iter().filter(|(_, volume)| volume.is_in_line(eye, centre, radius)) {
                match (volume.is_point_before_and_behind(eye, centre), &self.entries[*other].item) {
                    (_, Transparent::Lens { .. }) => {}
                    // A ripple spreads from under the column that makes it.
                    ((false, false), Transparent::Water(WaterForm::Column, _)) if is_ripple => {
                        latest = latest.min(places[*other] - 1)
                    }
                    // Spray is born within the box of its water.
                    ((true, false), _) | ((false, false), Transparent::Water(..)) => {
                        earliest = earliest.max(places[*other] + 1)
                    }
                    ((false, true), _) => latest = latest.min(places[*other] - 1),
                    _ => {}
                }
            }
            places[slot] = places[slot].max(earliest).min(latest);
        }

        let mut placed: Vec<(usize, Queued)> = places.into_iter().zip(self.entries).collect();
        placed.sort_by_key(|(place, _)| *place);
        // A lens knows only what has depth. So it goes first, and what is see-through is drawn over it as usual.
        let (lenses, rest): (Vec<_>, Vec<_>) = placed.into_iter().map(|(_, entry)| entry.item).partition(is_lens);
        lenses.into_iter().chain(self.over_lenses).chain(rest).collect()
    }
}

fn is_lens(item: &Transparent) -> bool {
    matches!(item, Transparent::Lens { .. })
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn dust_at_the_far_edge_of_a_plane_is_drawn_on_the_side_that_it_is_on() {
        let flat = Quat::from_rotation_x(std::f32::consts::FRAC_PI_2);
        let plane = Affine3A::from_scale_rotation_translation(vec3(4.0, 4.0, 1.0), flat, Vec3::ZERO);
        // The line of sight through the first one's centre passes over the edge, but half of its disc does not.
        for (height, is_over) in [(0.1, true), (0.0, true), (-0.1, false)] {
            let mut queue = TransparentQueue::new(Camera { position: vec3(0.0, 2.0, 5.0), ..Camera::default() });
            queue.add(Transparent::Dots(Instance::new(plane, Vec4::ONE, Vec4::ZERO)));
            queue.disc(vec3(0.0, height, -1.9), 0.4, Vec4::ONE);
            assert_eq!(matches!(queue.back_to_front()[1], Transparent::Sprite(_)), is_over, "at {height}");
        }
    }
}
