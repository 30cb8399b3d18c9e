//! Checks a TOML document against its rules, and finds every mistake rather than the first.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::schema::{Field, Rule, Table};
use super::syntax::{self, SyntaxErrors};
use super::{Problem, Source};

/// Checks text of a given format, such as a colour, and may replace it with what it stands for.
pub type Resolver<'a> = dyn FnMut(&str, &mut Cow<'_, str>, Range<usize>) -> Result<(), String> + 'a;

/// A parsed file, as far as it could be parsed.
pub struct ParsedToml<'a> {
    source: &'a Source,
    pub root: DeTable<'a>,
    syntax: SyntaxErrors,
    /// It is only some of a level's tables, so the rest are not missing.
    is_partial: bool,
}

impl<'a> ParsedToml<'a> {
    pub fn parse(source: &'a Source) -> Self {
        let (root, syntax) = syntax::parse(source);
        Self { source, root, syntax, is_partial: false }
    }

    pub(super) fn parse_partial(source: &'a Source) -> Self {
        Self { is_partial: true, ..Self::parse(source) }
    }

    /// Under a broken or misspelt header, a prefab's parts would be taken for those of the one before.
    pub fn may_have_misfiled_parts(&self, rule: &Rule) -> bool {
        let is_unknown = |key: &str| rule.table().is_some_and(|table| table.field(key).is_none());
        !self.syntax.problems.is_empty() || self.root.keys().any(|key| is_unknown(key.get_ref()))
    }

    /// Gives the document's tables if they obey `rule`.
    pub fn validate(self, rule: &Rule, resolve: &mut Resolver<'_>) -> Result<DeTable<'a>, Vec<Problem>> {
        let (tables, problems) = self.validate_leniently(rule, resolve);
        if problems.is_empty() { Ok(tables) } else { Err(problems) }
    }

    /// Gives every mistake, and the tables without those objects that hold one.
    pub fn validate_leniently(mut self, rule: &Rule, resolve: &mut Resolver<'_>) -> (DeTable<'a>, Vec<Problem>) {
        let mut problems = Vec::new();
        if let Rule::Table(root) = rule {
            let mut validator =
                Validator { problems: Vec::new(), resolve, root, syntax: &self.syntax, misplaced: Vec::new() };
            let mut meant = validator.keys(root, &mut self.root);
            if !self.is_partial {
                meant.append(&mut validator.misplaced);
                validator.missing_keys(&"the file", root, &self.root, &meant, 0..0);
            }
            problems = validator.problems;
        }
        problems.retain(|problem| !self.syntax.covers(self.source, problem.span.start));
        problems
            .retain(|problem| !self.syntax.may_declare(self.source.text.get(problem.span.clone()).unwrap_or_default()));
        problems.append(&mut self.syntax.problems);
        (self.root, problems)
    }
}

/// Turns validated tables into their Rust type.
pub fn deserialize<T: DeserializeOwned>(table: DeTable<'_>) -> Result<T, Vec<Problem>> {
    T::deserialize(Spanned::new(0..0, table).into_deserializer())
        .map_err(|error| vec![Problem::error(error.span().unwrap_or_default(), error.message())])
}

/// The known word that `word` is most likely a typo of.
fn closest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.6;
    let plain = |word: &str| word.chars().take(64).collect::<String>().to_lowercase();
    let typed = plain(word);
    let likeness = |candidate: &str| {
        let candidate = plain(candidate);
        let is_short_for = typed.len() >= 3 && candidate.starts_with(&typed);
        let longest = typed.chars().count().max(candidate.chars().count()).max(1);
        let likeness = 1.0 - strsim::osa_distance(&typed, &candidate) as f64 / longest as f64;
        if is_short_for { likeness.max(LEAST_LIKENESS) } else { likeness }
    };
    let likely = known.iter().map(|&candidate| (likeness(candidate), candidate));
    likely.filter(|(likeness, _)| *likeness >= LEAST_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
}

fn hint(guess: Option<&str>, known: &[&str]) -> String {
    const LONGEST_LIST: usize = 30;
    match guess {
        Some(guess) => format!("did you mean `{guess}`?"),
        None if known.is_empty() => "the level has none".to_owned(),
        None if known.len() > LONGEST_LIST => "the level has none like it".to_owned(),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}

/// "unknown key `postion`: did you mean `position`?", or a list when nothing is close.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    format!("unknown {what} `{word}`: {}", hint(closest(word, &known), &known))
}

struct Validator<'a, 'b> {
    problems: Vec<Problem>,
    resolve: &'a mut Resolver<'b>,
    root: &'a Table,
    syntax: &'a SyntaxErrors,
    /// Keys of the file itself that were found inside a table.
    misplaced: Vec<String>,
}

impl Validator<'_, '_> {
    fn value(&mut self, key: &str, rule: &Rule, value: &mut Spanned<DeValue<'_>>) {
        let span = value.span();
        if let Err(message) = self.check(key, rule, value.get_mut(), span.clone()) {
            self.problems.push(Problem::error(span, message));
        }
    }

    fn check(&mut self, key: &str, rule: &Rule, value: &mut DeValue<'_>, span: Range<usize>) -> Result<(), String> {
        let expected = |found: &str| format!("`{key}` takes {}, but this is {found}", rule.describe());
        match (rule, value) {
            (Rule::Flag, DeValue::Boolean(_)) => {}
            (&Rule::Number { min, max, whole }, value @ (DeValue::Integer(_) | DeValue::Float(_))) => {
                let number = as_number(value);
                if !(min..=max).contains(&number) || (whole && number.fract() != 0.0) {
                    return Err(expected(&match value {
                        DeValue::Integer(integer) => integer.to_string(),
                        value => value.as_float().map(ToString::to_string).unwrap_or_default(),
                    }));
                }
            }
            (Rule::Text { format }, DeValue::String(text)) => (self.resolve)(format, text, span)?,
            (Rule::Choice(words), DeValue::String(text)) => {
                if !words.iter().any(|word| word == text) {
                    let what = if key == "tags" { "tag" } else { key };
                    return Err(unknown(what, text, words.iter().map(String::as_str)));
                }
            }
            (&Rule::List { length: Some(length), .. }, DeValue::Array(items)) if length != items.len() => {
                return Err(expected(&format!("a list of {}", items.len())));
            }
            (Rule::List { item, .. }, DeValue::Array(items)) => {
                for mut value in std::mem::replace(items, toml::de::DeArray::new()) {
                    let before = self.problems.len();
                    self.value(key, item, &mut value);
                    let is_valid = self.problems.len() == before
                        && !(value.get_ref().is_table() && self.syntax.may_hide_keys(value.span().start));
                    // A prefab stays with its valid parts, since other things name it.
                    if is_valid || key == "prefab" {
                        items.push(value);
                    }
                }
            }
            (Rule::List { item, length: None }, DeValue::String(text))
                if matches!(**item, Rule::Choice(_) | Rule::Text { .. }) =>
            {
                return Err(format!("`{key}` takes a list: write `[\"{text}\"]`"));
            }
            (Rule::List { item, .. }, DeValue::Table(entries)) if let Rule::Table(table) = &**item => {
                self.keys(table, entries);
                let is_implied = !entries.is_empty() && entries.values().all(|value| holds_tables(value.get_ref()));
                return Err(if is_implied {
                    format!("this needs a `[[{key}]]` above it")
                } else {
                    format!("there can be many of these: write `[[{key}]]`, with double brackets")
                });
            }
            (Rule::Table(_) | Rule::Map(_), DeValue::Array(items))
                if items.iter().any(|item| item.get_ref().is_table()) =>
            {
                return Err(format!("there is only one of these: write `[{key}]`, with single brackets"));
            }
            (Rule::Table(table), DeValue::Table(entries)) => {
                let meant = self.keys(table, entries);
                self.missing_keys(&format_args!("`{key}`"), table, entries, &meant, span);
            }
            (Rule::Map(rule), DeValue::Table(entries)) => {
                entries.iter_mut().for_each(|(key, value)| self.value(key.get_ref(), rule, value));
            }
            (Rule::Either(rules), value) if value.is_array() || is_of_kind(&rules[0], value) => {
                let fits = |rule: &&Rule| matches!(rule, Rule::List { .. }) == value.is_array();
                if let Some(rule) = rules.iter().find(fits) {
                    return self.check(key, rule, value, span);
                }
            }
            (_, value) => return Err(expected(type_name(value))),
        }
        Ok(())
    }

    /// Checks the keys that are there, and gives those that the unknown ones were meant to be.
    fn keys(&mut self, table: &Table, entries: &mut DeTable<'_>) -> Vec<String> {
        let mut meant = Vec::new();
        for (key, value) in entries.iter_mut() {
            let word: &str = key.get_ref();
            if let Some(field) = table.field(word) {
                self.value(word, &field.rule, value);
                continue;
            }
            let known: Vec<&str> = table.fields.iter().map(|field| field.key.as_str()).collect();
            let is_top = std::ptr::eq(table, self.root);
            let takes_it = |field: &Field| field.rule.table().is_some_and(|table| table.field(word).is_some());
            // A key that some other table takes is misplaced, not misspelt.
            let is_key_elsewhere = !is_top && self.root.fields.iter().any(takes_it);
            let guess = closest(word, &known).filter(|_| !is_key_elsewhere);
            meant.extend(guess.map(str::to_owned));
            let what = match value.get_ref() {
                DeValue::Array(_) if is_top && holds_tables(value.get_ref()) => "kind",
                DeValue::Table(_) if is_top => "table",
                _ => "key",
            };
            let hint = match self.root.field(word).map(|field| &field.rule) {
                Some(rule) if rule.table().is_none() && !matches!(rule, Rule::Map(_)) => {
                    self.misplaced.push(word.to_owned());
                    "it belongs at the top of the file, above the first table".to_owned()
                }
                _ => hint(guess, &known),
            };
            self.problems.push(Problem::error(key.span(), format!("unknown {what} `{word}`: {hint}")));
        }
        meant
    }

    /// One mistake, one message: a key that was only misspelt, or is on a broken line, is not also missing.
    fn missing_keys(
        &mut self,
        name: &dyn Display,
        table: &Table,
        entries: &DeTable<'_>,
        meant: &[String],
        span: Range<usize>,
    ) {
        if self.syntax.may_hide_keys(span.start) {
            return;
        }
        let lacks = |key: &String| !entries.contains_key(key.as_str()) && !meant.contains(key);
        let lacks_all = !table.needs_one_of.is_empty() && table.needs_one_of.iter().all(lacks);
        for Field { key, rule, required, needs, .. } in &table.fields {
            if *required && lacks(key) {
                let hint = match rule {
                    Rule::Table(_) => format!("add a `[{key}]` table"),
                    Rule::Number { min, max, .. } if min == max => format!("add `{key} = {min}` as its first line"),
                    _ => format!("it takes {}", rule.describe()),
                };
                self.problems.push(Problem::error(span.clone(), format!("missing `{key}` in {name}: {hint}")));
            }
            if let Some((key, _)) = entries.get_key_value(key.as_str())
                && !(lacks_all || needs.is_empty())
                && needs.iter().all(lacks)
            {
                let message = format!("`{key}` does nothing without `{}`", needs.join("` or `"));
                self.problems.push(Problem::error(key.span(), message));
            }
        }
        if lacks_all {
            let message = format!("{name} needs `{}`", table.needs_one_of.join("` or `"));
            self.problems.push(Problem::error(span, message));
        }
    }
}

/// Whether a single value is of the type that `rule` takes.
fn is_of_kind(rule: &Rule, value: &DeValue<'_>) -> bool {
    matches!(
        (rule, value),
        (Rule::Number { .. }, DeValue::Integer(_) | DeValue::Float(_)) | (Rule::Text { .. }, DeValue::String(_))
    )
}

fn holds_tables(value: &DeValue<'_>) -> bool {
    value.as_array().and_then(|list| list.first()).map_or(value, Spanned::get_ref).is_table()
}

fn as_number(value: &DeValue<'_>) -> f64 {
    match value {
        DeValue::Integer(integer) => {
            i64::from_str_radix(integer.as_str(), integer.radix()).map_or(f64::INFINITY, |n| n as f64)
        }
        DeValue::Float(float) => float.as_str().parse().unwrap_or(f64::NAN),
        _ => f64::NAN,
    }
}

fn type_name(value: &DeValue<'_>) -> &'static str {
    match value {
        DeValue::String(_) => "text",
        DeValue::Integer(_) | DeValue::Float(_) => "a number",
        DeValue::Boolean(_) => "`true` or `false`",
        DeValue::Datetime(_) => "a date",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a table",
    }
}
