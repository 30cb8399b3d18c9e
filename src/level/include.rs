//! Finds and reads the files that a level includes, and those that they include in turn.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::de::DeTable;

use super::assets::{Assets, resolve_path};
use super::source::{FIRST_INCLUDED_OFFSET, IncludedFile, MAX_TEXT_BYTES};
use super::validate::ParsedToml;
use super::{Level, Problem, RULES, Report, Source, builtin, chunks, load};

/// Files that a level includes, directly or not.
pub const MAX_INCLUDES: usize = 100;
/// The top-level keys that mean something in an included file, or only describe it.
const KIT_KEYS: [&str; 6] = ["version", "name", "author", "include", "palette", "prefab"];

impl Source {
    /// Whether it is a file to be included: one with colours or prefabs, and nothing that only a level has.
    pub fn is_parts_file(&self) -> bool {
        let (rest, chunks) = chunks::split(&self.text);
        let root = ParsedToml::parse(&rest).root;
        let has_parts = ["palette", "prefab", "include"].iter().any(|key| root.contains_key(*key));
        has_parts && chunks.is_empty() && !root.keys().any(|key| is_only_for_levels(key.get_ref()))
    }
}

impl Level {
    /// The prefabs that a level would get from this parts file, or the file's mistakes.
    pub fn prefabs_from(parts: &Path) -> Result<Vec<Arc<str>>, Report> {
        let name = toml::Value::from(&*parts.file_name().unwrap_or_default().to_string_lossy());
        let text = format!("version = 1\ninclude = [{name}]\n[player]");
        let mut source = Source::new(parts.with_file_name("(any level)"), text);
        load::read(&mut source, &mut Assets::default()).map(|loaded| loaded.prefabs).map_err(|problems| {
            // It comes after all that it includes. No note should lead to a level that nobody wrote.
            source.included.last_mut().into_iter().for_each(|file| file.included_at = 0..0);
            source.report(problems)
        })
    }
}

fn is_only_for_levels(key: &str) -> bool {
    !KIT_KEYS.contains(&key) && RULES.table().is_some_and(|table| table.field(key).is_some())
}

/// Fills `level.included`, given the level's parsed text. Each file comes once, after all that it includes, so that
/// a later file's colours and prefabs replace an earlier one's.
pub fn gather(level: &mut Source, root: &DeTable<'_>, assets: &mut Assets) -> Vec<Problem> {
    level.included.clear();
    let mut walk = Walk {
        open: vec![(identity(&level.path), level.path.clone())],
        done: HashSet::new(),
        next_offset: FIRST_INCLUDED_OFFSET,
        bytes: level.text.len() as u64,
        is_over_limit: false,
        problems: Vec::new(),
        level,
        assets,
    };
    walk.includes(Path::new(""), listed(root, 0));
    walk.problems
}

/// Takes out of an included file all that is not a colour or a prefab. In a level, which has a `[player]`, that is
/// expected. In any other file it was meant to do something, and so is a mistake. `chunks` were never parsed.
pub fn strip(root: &mut DeTable<'_>, chunks: &[Range<usize>]) -> Vec<Problem> {
    let is_level = root.contains_key("player");
    let (rest, kept): (Vec<_>, Vec<_>) =
        std::mem::take(root).into_iter().partition(|(key, _)| is_only_for_levels(key.get_ref()));
    *root = DeTable::from_iter(kept);
    let message = "an included file gives only `[palette]` and `[[prefab]]`: move this into a prefab, or to the level";
    let strays = rest.iter().map(|(key, _)| key.span()).chain(chunks.first().cloned());
    strays.filter(|_| !is_level).map(|span| Problem::error(span, message)).collect()
}

/// A file's `include` list. Validation reports whatever in it is not text.
fn listed(root: &DeTable<'_>, offset: usize) -> Vec<(String, Range<usize>)> {
    let Some(list) = root.get("include") else { return Vec::new() };
    // A name with no brackets is followed too, so that this is its only error.
    let items = list.get_ref().as_array().map_or(std::slice::from_ref(list), |items| items).iter();
    let entry = |name: &str, span: Range<usize>| (name.to_owned(), offset + span.start..offset + span.end);
    items.filter_map(|item| Some(entry(item.get_ref().as_str()?, item.span()))).collect()
}

/// The same for every way to spell a file's path.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

struct Walk<'a> {
    level: &'a mut Source,
    assets: &'a mut Assets,
    /// The identity and path of each file that is being read, from the level inward.
    open: Vec<(PathBuf, PathBuf)>,
    done: HashSet<PathBuf>,
    next_offset: usize,
    bytes: u64,
    is_over_limit: bool,
    problems: Vec<Problem>,
}

impl Walk<'_> {
    /// `parent` is the file that lists them, as the level would spell it.
    fn includes(&mut self, parent: &Path, list: Vec<(String, Range<usize>)>) {
        for (name, span) in list {
            if !self.is_over_limit
                && let Err(message) = self.include(parent, &name, span.clone())
            {
                self.problems.push(Problem::error(span, message));
            }
        }
    }

    fn include(&mut self, parent: &Path, written: &str, span: Range<usize>) -> Result<(), String> {
        if written.is_empty() {
            return Err("this needs the path of a file, or a kit such as `inkfall:garden`".into());
        }
        let kit = builtin::kit(written).transpose()?;
        let name = if kit.is_some() { written.into() } else { resolve_path(parent, written) };
        let path = if kit.is_some() { name.clone() } else { self.level.path.with_file_name(&name) };
        if kit.is_none() {
            self.assets.files.insert(path.clone());
        }
        let id = identity(&path);
        if let Some(first) = self.open.iter().position(|(open, _)| *open == id) {
            let cycle: Vec<_> = self.open[first..].iter().map(|(_, path)| path.display().to_string()).collect();
            return Err(format!("`{written}` includes itself: {} -> {}", cycle.join(" -> "), cycle[0]));
        }
        if !self.done.insert(id.clone()) {
            return Ok(());
        }
        if self.done.len() > MAX_INCLUDES {
            return self.refuse(format!("{MAX_INCLUDES} included files"));
        }
        let (source, malformed) = match kit {
            Some(kit) => (kit, None),
            None => Source::decode(&path).map_err(|error| error + &builtin::kit_hint(written))?,
        };
        self.bytes += source.text.len() as u64;
        if self.bytes > MAX_TEXT_BYTES {
            return self.refuse(format!("{} MB, with its included files", MAX_TEXT_BYTES >> 20));
        }

        let offset = self.next_offset;
        // The gap leaves a file's very end an offset of its own.
        self.next_offset += source.text.len() + 1;
        self.problems.extend(malformed.map(|problem| problem.shifted(offset)));
        let nested = listed(&ParsedToml::parse(&chunks::split(&source.text).0).root, offset);
        self.open.push((id, path));
        self.includes(&name, nested);
        self.open.pop();
        self.level.included.push(IncludedFile { source, name, offset, included_at: span });
        Ok(())
    }

    fn refuse(&mut self, limit: String) -> Result<(), String> {
        self.is_over_limit = true;
        Err(format!("this takes the level over the limit of {limit}"))
    }
}
