//! The lines that show a machine: where things go, what they turn about, and which switch drives them.

use std::collections::{HashMap, HashSet};

use glam::{Quat, Vec3};
use rapier3d::prelude::Pose;

use super::scope::{EntryCopy, ObjectPath, Scope};
use crate::level::{Object, PlacedMotion};
use crate::sim::mover::{Mover, Travel};

/// Metres of an axis that are drawn on either side of its pivot.
pub const AXIS_REACH: f32 = 3.0;
/// Metres. An arc is this wide if what turns is centred on the axis.
const HUB_RADIUS: f32 = 1.5;
const DEGREES_PER_SEGMENT: f32 = 7.5;
/// A wire rises by this share of its length, so that it does not lie along the floor.
const WIRE_RISE: f32 = 0.15;
const WIRE_SEGMENTS: u32 = 16;
/// Of each sort, in one frame. Copies of a switch can each drive thousands of objects.
const MAX_GUIDES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// A path, an offset or the arc of a turn.
    Track,
    Axis,
    /// From a switch to what it turns on, turns off and shows.
    On,
    Off,
    Show,
}

#[derive(Clone, Debug)]
pub struct Guide {
    pub meaning: Meaning,
    pub points: Vec<Vec3>,
}

/// The way that `point` goes as it turns about an axis.
pub fn arc(pivot: Vec3, axis: Vec3, point: Vec3, degrees: f32) -> Vec<Vec3> {
    let mut arm = point - pivot;
    if arm.reject_from(axis).length() < HUB_RADIUS / 10.0 {
        arm += axis.any_orthonormal_vector() * HUB_RADIUS;
    }
    let degrees = degrees.clamp(-720.0, 720.0);
    let segments = (degrees.abs() / DEGREES_PER_SEGMENT).ceil().max(1.0);
    let at = |segment: u32| Quat::from_axis_angle(axis, (degrees * segment as f32 / segments).to_radians()) * arm;
    (0..=segments as u32).map(|segment| pivot + at(segment)).collect()
}

/// The objects that move or are wired, each with the entries that made it.
pub struct Machinery {
    objects: Vec<(Object, ObjectPath)>,
}

impl Machinery {
    pub fn new(objects: &[Object], paths: &[ObjectPath]) -> Self {
        let shown: HashSet<usize> = objects.iter().filter_map(|object| object.show).collect();
        let is_kept = |&index: &usize| {
            let object = &objects[index];
            let is_wired = !object.signals.is_empty() || object.show.is_some() || !object.conditions.is_empty();
            is_wired || !object.motions.is_empty() || shown.contains(&index)
        };
        let kept: Vec<usize> = (0..objects.len()).filter(is_kept).collect();
        let keep = |&index: &usize| {
            let show = objects[index].show.and_then(|shown| kept.binary_search(&shown).ok());
            (Object { show, ..objects[index].clone() }, paths[index].clone())
        };
        Self { objects: kept.iter().map(keep).collect() }
    }

    /// The guides of the objects that `is_wanted`. A wire belongs to both of its ends.
    pub fn guides(&self, scope: &Scope, is_wanted: &dyn Fn(&Object, &[EntryCopy]) -> bool) -> Vec<Guide> {
        let mut guides: Vec<Guide> = Vec::new();
        let mut drawn: &[PlacedMotion] = &[];
        for (object, _) in self.objects.iter().filter(|(object, path)| is_wanted(object, path)) {
            // The parts of a moving placement, and the paddles of a wheel, share one motion.
            let new = object.motions.iter().filter(|motion| !drawn.contains(motion));
            guides.extend(new.flat_map(|motion| tracks(motion, object.position)));
            drawn = &object.motions;
            if guides.len() >= MAX_GUIDES {
                break;
            }
        }
        guides.extend(self.wires(scope, is_wanted));
        guides
    }

    fn wires(&self, scope: &Scope, is_wanted: &dyn Fn(&Object, &[EntryCopy]) -> bool) -> Vec<Guide> {
        // For each signal: all its senders, and the wanted ones.
        let mut senders: HashMap<&str, [Vec<Vec3>; 2]> = HashMap::new();
        // One wire goes to the middle of all that a click would select as one.
        let mut targets: Vec<(&str, Meaning, Vec3, f32, bool)> = Vec::new();
        let (mut slots, mut wires) = (HashMap::new(), Vec::new());
        for (object, path) in &self.objects {
            let wanted = is_wanted(object, path);
            for signal in &object.signals {
                let lists = senders.entry(signal).or_default();
                lists[..=usize::from(wanted)].iter_mut().for_each(|list| list.push(object.position));
            }
            if let Some((shown, its_path)) = object.show.map(|shown| &self.objects[shown])
                && (wanted || is_wanted(shown, its_path))
            {
                wires.push((Meaning::Show, object.position, shown.position));
            }
            let shared = scope.placements.iter().zip(path).take_while(|(open, own)| open == own).count();
            let whole = &path[..path.len().min(shared + 1)];
            for condition in object.listens_to() {
                let (signal, meaning) =
                    (&*condition.switch, if condition.wants_on { Meaning::On } else { Meaning::Off });
                let slot = *slots.entry((signal, meaning, whole)).or_insert(targets.len());
                if slot == targets.len() {
                    targets.push((signal, meaning, Vec3::ZERO, 0.0, false));
                }
                let (.., sum, count, has_wanted) = &mut targets[slot];
                (*sum, *count, *has_wanted) = (*sum + object.position, *count + 1.0, *has_wanted || wanted);
            }
        }
        let driven = targets.into_iter().flat_map(|(signal, meaning, sum, count, has_wanted)| {
            let from = senders.get(signal).into_iter().flat_map(move |lists| &lists[usize::from(!has_wanted)]);
            from.map(move |&from| (meaning, from, sum / count))
        });
        wires.into_iter().chain(driven).take(MAX_GUIDES).map(|(meaning, from, to)| wire(meaning, from, to)).collect()
    }
}

fn tracks(motion: &PlacedMotion, centre: Vec3) -> Vec<Guide> {
    let &PlacedMotion { pivot, axis, offset, turn, spin, .. } = motion;
    let track = |points| Guide { meaning: Meaning::Track, points };
    let mut guides = Vec::new();
    if let Some(path) = &motion.path {
        guides.push(track(path.corner_shares().take(MAX_GUIDES).map(|share| pivot + path.at(share).0).collect()));
    }
    guides.extend((offset != Vec3::ZERO).then(|| track(vec![pivot, pivot + offset])));
    if turn != 0.0 || spin != 0.0 {
        // A spin's ring is left open, so that its arrow shows which way it goes.
        guides.push(track(arc(pivot, axis, centre, if spin == 0.0 { turn } else { 330.0_f32.copysign(spin) })));
        guides
            .push(Guide { meaning: Meaning::Axis, points: vec![pivot - axis * AXIS_REACH, pivot + axis * AXIS_REACH] });
    }
    guides
}

fn wire(meaning: Meaning, from: Vec3, to: Vec3) -> Guide {
    // A switch often shows what it drives, and both wires must be seen.
    let rise = from.distance(to) * WIRE_RISE * if meaning == Meaning::Show { 2.0 } else { 1.0 };
    let at = |share: f32| from.lerp(to, share) + Vec3::Y * rise * 4.0 * share * (1.0 - share);
    Guide { meaning, points: (0..=WIRE_SEGMENTS).map(|segment| at(segment as f32 / WIRE_SEGMENTS as f32)).collect() }
}

/// What takes an object from its rest to the far end of its motions, unless they have none.
pub fn far_end(motions: &[PlacedMotion]) -> Option<Pose> {
    let has_end = |motion: &PlacedMotion| {
        motion.offset != Vec3::ZERO || motion.turn != 0.0 || motion.path.is_some() && !motion.is_loop()
    };
    let travels = motions.iter().map(|motion| Travel { along: f32::from(has_end(motion)), spun: 0.0 });
    motions.iter().any(has_end).then(|| Mover::new(Pose::IDENTITY, motions).pose_at(travels))
}
