//! Warnings about what may go wrong once a level is on somebody else's computer.

use std::collections::BTreeSet;

use epaint_default_fonts::UBUNTU_LIGHT;
use skrifa::{FontRef, MetadataProvider};

use crate::level::settings::NextLevel;
use crate::level::{Kind, Level, Problem};

const MAX_LETTERS_SHOWN: usize = 8;

pub fn warnings(level: &Level) -> Vec<Problem> {
    let titles = [("name", &level.settings.name), ("author", &level.settings.author)].into_iter();
    let titles = titles.filter_map(|(key, text)| Some(Problem::warning(level.span_of(key), unbundled_letters(text)?)));
    // Copies share a line, and a warning.
    let mut seen = BTreeSet::new();
    let signs = level.objects.iter().filter_map(|object| match &object.kind {
        Kind::Sign(sign) if seen.insert(object.span.start) => {
            let warning = object.warning(unbundled_letters(&sign.text)?);
            Some(Problem { span: level.source.span_of_key(&object.span, "text"), ..warning })
        }
        _ => None,
    });
    titles.chain(signs).chain(missing_next(level)).collect()
}

fn missing_next(level: &Level) -> Option<Problem> {
    let NextLevel::At(path) = level.next()? else { return None };
    let message = format!("there is no file {}, and no built-in level of that name", path.display());
    (!path.is_file()).then(|| Problem::warning(level.span_of("next"), message))
}

fn unbundled_letters(text: &str) -> Option<String> {
    let bundled = FontRef::new(UBUNTU_LIGHT).ok()?.charmap();
    let is_drawn = |letter: &char| !letter.is_whitespace() && !letter.is_control();
    let mut seen = BTreeSet::new();
    let mut lacking =
        text.chars().filter(is_drawn).filter(|&letter| bundled.map(letter).is_none() && seen.insert(letter));
    let mut shown: String = lacking.by_ref().take(MAX_LETTERS_SHOWN).collect();
    shown.extend(lacking.next().map(|_| '…'));
    (!shown.is_empty())
        .then(|| format!("the bundled fonts lack `{shown}`: a player whose system has no font for them will see boxes"))
}
