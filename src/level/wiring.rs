//! `when` and `show`: which copies of a name each of them means.
//!
//! It is those in the nearest placement round it that has any, or else all in the level. `name#2` counts among those.
//! Where the level and an included file use the same name, the level's copies come first.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::source::is_included;
use super::validate::unknown;
use super::{Kind, Level, Object, Problem, SWITCH_TABLES};

/// Each hint compares every name in the level, so only this many unknown names are reported.
const MAX_HINTS: usize = 20;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum When {
    One(SwitchName),
    All(Vec<SwitchName>),
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(extend("format" = "switch"))]
pub struct SwitchName(String);

impl Default for When {
    fn default() -> Self {
        Self::All(Vec::new())
    }
}

impl When {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        let names = match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::All(names) => names,
        };
        names.iter().map(|SwitchName(text)| text.as_str())
    }

    /// `depth` is the number of placements round it.
    pub(super) fn conditions(&self, depth: usize) -> Vec<Condition> {
        self.names().map(|text| Condition::new(text, depth)).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// Until it is connected, the name that the file gives. Then one of the [`Object::signals`] of each copy it means.
    pub switch: Arc<str>,
    /// The name that the file gives, without its `!`.
    pub written: Arc<str>,
    pub wants_on: bool,
    /// The depth of the placement in which the name is yet to be looked for. None once it is connected.
    unresolved_depth: Option<usize>,
}

impl Condition {
    pub(super) fn new(text: &str, depth: usize) -> Self {
        let written: Arc<str> = text.strip_prefix('!').unwrap_or(text).into();
        Self { switch: written.clone(), written, wants_on: !text.starts_with('!'), unresolved_depth: Some(depth) }
    }
}

/// What a prefab's `input` stands for in one placement, where it is not the prefab's own switch.
pub(super) struct Input {
    pub name: String,
    pub conditions: Vec<Condition>,
}

impl Input {
    pub fn substitute(&self, when: &mut Vec<Condition>) {
        if when.extract_if(.., |condition| *condition.written == self.name).count() > 0 {
            when.extend_from_slice(&self.conditions);
        }
    }
}

/// For each name, the index of each copy so far: those of the level's own table, and those of included ones.
#[derive(Default)]
pub(super) struct Copies(HashMap<String, [Vec<usize>; 2]>);

impl Copies {
    pub fn declare(&mut self, name: &str, table: &Range<usize>, object: usize) {
        self.0.entry(name.to_owned()).or_default()[usize::from(is_included(table))].push(object);
    }

    /// Those that `text` means among the objects from `first` on.
    fn look_up(&self, text: &str, first: usize) -> Result<Option<&[usize]>, String> {
        let (name, number) = text.split_once('#').map_or((text, None), |(name, number)| (name, Some(number)));
        let mut within =
            self.0.get(name).into_iter().flatten().map(|all| &all[all.partition_point(|&at| at < first)..]);
        let Some(copies) = within.find(|copies| !copies.is_empty()) else { return Ok(None) };
        match (number.map(str::parse::<usize>), copies.len()) {
            (None, _) => Ok(Some(copies)),
            (Some(Ok(number)), count) if (1..=count).contains(&number) => Ok(Some(&copies[number - 1..number])),
            (_, 1) => Err(format!("there is no `{text}`: from here there is only one `{name}`")),
            (_, count) => Err(format!("there is no `{text}`: the copies are `{name}#1` to `{name}#{count}`")),
        }
    }
}

#[derive(Default)]
pub(super) struct Wiring {
    /// The switches and goals.
    pub senders: Copies,
    /// All that has a name. A placement has the index of its largest part.
    pub named: Copies,
    /// By the first and last of the objects that send them.
    signals: HashMap<(usize, usize), Arc<str>>,
}

impl Wiring {
    /// Called once a placement, or at depth 0 the level, has made `objects[first..]`.
    pub fn connect(&mut self, objects: &mut [Object], first: usize, depth: usize, problems: &mut Vec<Problem>) {
        let mut new_signals: Vec<(Arc<str>, &[usize])> = Vec::new();
        for object in &mut objects[first..] {
            let mut mistakes = Vec::new();
            let of_motions = object.motions.iter_mut().flat_map(|motion| &mut motion.when);
            let conditions = object.conditions.iter_mut().chain(of_motions);
            for condition in conditions.filter(|condition| condition.unresolved_depth == Some(depth)) {
                match self.senders.look_up(&condition.switch, first) {
                    Ok(Some(copies)) => {
                        let (low, high) = (copies[0], copies[copies.len() - 1]);
                        let signal = self.signals.entry((low, high)).or_insert_with(|| {
                            let signal: Arc<str> = format!("{} of objects {low} to {high}", condition.switch).into();
                            new_signals.push((signal.clone(), copies));
                            signal
                        });
                        (condition.switch, condition.unresolved_depth) = (signal.clone(), None);
                    }
                    Ok(None) => condition.unresolved_depth = Some(depth.saturating_sub(1)),
                    Err(message) => mistakes.push(message),
                }
            }
            match unresolved_show(object).map(|name| self.named.look_up(name, first)) {
                Some(Ok(copies)) => object.show = copies.map(|copies| copies[0]),
                Some(Err(message)) => mistakes.push(message),
                None => {}
            }
            problems.extend(mistakes.into_iter().map(|message| object.error(message)));
        }
        for (signal, copies) in new_signals {
            copies.iter().for_each(|&copy| objects[copy].signals.push(signal.clone()));
        }
    }
}

impl Level {
    /// The rest of the `when` by which `switch` drives the object at `index`.
    pub fn conditions_beside(&self, switch: &Object, index: usize) -> Vec<Condition> {
        let (object, is_own) =
            (&self.objects[index], |condition: &Condition| switch.signals.contains(&condition.switch));
        let mut lists = object.motions.iter().map(|motion| &motion.when).chain([&object.conditions]);
        let driven = lists.find(|list| list.iter().any(is_own)).into_iter().flatten();
        driven.filter(|condition| !is_own(condition)).cloned().collect()
    }
}

fn unresolved_show(object: &Object) -> Option<&str> {
    match &object.kind {
        Kind::Switch(switch) if object.show.is_none() => switch.show.as_deref(),
        _ => None,
    }
}

/// The names that are nowhere in the level. They may be in a prefab that is never placed.
pub fn loose_ends(objects: &[Object]) -> Vec<Problem> {
    let loose = objects.iter().flat_map(|object| {
        let unresolved = object.listens_to().filter(|condition| condition.unresolved_depth.is_some());
        let switches = unresolved.map(move |condition| (object, true, &*condition.switch));
        switches.chain(unresolved_show(object).map(|name| (object, false, name)))
    });
    let explain = |object: &Object, is_switch: bool, name: &str| {
        // A switch that the level's own text names has been looked for in that text already.
        if is_switch && !is_included(&object.span) {
            return format!(
                "`{name}` is in a prefab that is never placed, or is only an `input`, so this would never change"
            );
        }
        let candidates = objects.iter().filter(|other| !is_switch || SWITCH_TABLES.contains(&other.kind.table()));
        let names = candidates.flat_map(|other| [&other.name, if is_switch { &None } else { &other.placement_name }]);
        let known: BTreeSet<&str> = names.filter_map(|name| name.as_deref()?.split('#').next()).collect();
        unknown(if is_switch { "switch" } else { "object" }, name, known)
    };
    // Copies share a message, and each has a problem so that the report can count them.
    let mut messages = HashMap::new();
    let problems = loose.map_while(|(object, is_switch, name)| {
        let message = messages.entry((object.span.start, name)).or_insert_with(|| explain(object, is_switch, name));
        let problem = object.error(message.clone());
        (messages.len() <= MAX_HINTS).then_some(problem)
    });
    problems.collect()
}
