//! Puts new objects into a document, from **Add…** or the clipboard, and knows what their keys may name.

use glam::DVec3;
use serde_json::json;

use super::catalogue;
use super::clipboard::{self, Batch};
use super::document::Document;
use super::entry::{EntryId, kinds, minimal_value};
use super::text::{self, Toml, UsedNames};
use crate::level::schema::Rule;
use crate::level::{BUILT_IN, KITS, SWITCH_TABLES};

impl Document {
    /// Adds an object to the open prefab or else the level, standing on `ground`, which is in that space. `what` is the
    /// prefab or file for a kind that needs one.
    pub fn add(&mut self, kind: &'static str, what: Option<&str>, ground: DVec3) {
        let entry = EntryId::single(kind);
        let Some(Rule::List { item, .. }) = entry.field().map(|field| &field.rule) else { return };
        let mut keys = minimal_value(item);
        let size = keys.get("size").or(entry.key("size").and_then(|size| size.default.as_ref()));
        let height = size.and_then(|size| size[1].as_f64()).unwrap_or(0.0);
        keys["position"] = json!((ground + DVec3::Y * height / 2.0).to_array());
        for (key, value) in keys.as_object_mut().into_iter().flatten().filter(|(_, value)| *value == "") {
            *value = match entry.key(key).map(|field| format_of(&field.rule)).unwrap_or_default() {
                "name" => UsedNames::in_use(&self.toml).fresh(kind),
                "" => format!("A {kind}"),
                format => {
                    what.map(str::to_owned).or_else(|| self.suggestions(format).into_iter().next()).unwrap_or_default()
                }
            }
            .into();
        }
        self.insert(&[(kind, vec![keys])]);
    }

    /// Objects keep the positions that the text gives them.
    pub fn paste(&mut self, pasted: &str) {
        match clipboard::read(pasted) {
            Ok(mut batches) => {
                clipboard::make_names_unique(&mut batches, UsedNames::in_use(&self.toml));
                self.insert(&batches);
            }
            Err(reason) => self.notice = Some(format!("Nothing was pasted: {reason}")),
        }
    }

    /// Adds and selects the objects, and includes the kits that their prefabs need, as one step of history.
    fn insert(&mut self, batches: &[Batch]) {
        let (prefab, known) = (self.open_prefab(), self.prefab_names());
        let placed = batches.iter().flat_map(|(_, objects)| objects).filter_map(|keys| keys["prefab"].as_str());
        let mut kits: Vec<&str> =
            placed.filter(|name| !known.iter().any(|known| known == name)).filter_map(catalogue::kit_with).collect();
        kits.sort_unstable();
        kits.dedup();
        self.edit(|toml| {
            let (mut text, mut added) = (text::include(toml, &kits), Vec::new());
            for (table, objects) in batches {
                let Ok(toml) = Toml::parse(text.clone()) else { break };
                let entries;
                (text, entries) = text::add(&toml, prefab, table, objects);
                added.extend(entries);
            }
            (text, Some(added))
        });
    }

    /// The names of this text's entries in some tables.
    pub fn names_in(&self, tables: &[&str]) -> Vec<String> {
        let entries = self.entries.iter().filter(|(_, entry)| tables.contains(&entry.table));
        entries.filter_map(|&(_, entry)| self.name_of(entry)).map(str::to_owned).collect()
    }

    fn prefab_names(&self) -> Vec<String> {
        // The level may be an older one, if the text has errors.
        let mut names = self.names_in(&["prefab"]);
        let included = self.level.prefabs.iter().map(ToString::to_string).filter(|name| !names.contains(name));
        names.extend(included.collect::<Vec<_>>());
        names
    }

    /// What this level has that text of a format may name.
    pub fn suggestions(&self, format: &str) -> Vec<String> {
        let files = |extensions: &[&str]| {
            let is_wanted = |name: &&String| {
                name.rsplit_once('.').is_some_and(|(_, end)| extensions.contains(&end.to_lowercase().as_str()))
            };
            let files = self.files.get_or_init(|| catalogue::files_beside(&self.source.path));
            files.iter().filter(is_wanted).cloned().collect::<Vec<_>>()
        };
        let built_in = |all: &[(&str, &str)]| all.iter().map(|(name, _)| name.to_string()).collect();
        match format {
            "file" => [built_in(KITS), files(&["toml"])].concat(),
            "level" => [files(&["toml"]), built_in(BUILT_IN)].concat(),
            "model" => files(&["glb", "gltf"]),
            "picture" => files(&["png", "jpg", "jpeg", "webp"]),
            "colour" => self.level.settings.palette.keys().cloned().collect(),
            "switch" => {
                self.names_in(&SWITCH_TABLES).into_iter().flat_map(|on| [on.clone(), format!("!{on}")]).collect()
            }
            "object" => self.names_in(&Vec::from_iter(kinds().map(|kind| &*kind.key))),
            "prefab" => {
                // A prefab cannot hold itself.
                let open: Vec<&str> = self.scope.prefab_names(&self.toml).collect();
                self.prefab_names().into_iter().filter(|name| !open.contains(&name.as_str())).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn format_of(rule: &Rule) -> &str {
    if let Rule::Text { format } = rule { format } else { "" }
}
