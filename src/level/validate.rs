//! Checks a TOML document against its rules, and finds every mistake rather than the first.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::schema::{Rule, Table};
use super::source::{Problem, Source};

/// Checks text of a given format, such as a colour, and may replace it with what it stands for.
pub type Resolver<'a> = dyn FnMut(&str, &mut Cow<'_, str>, Range<usize>) -> Result<(), String> + 'a;

/// A parsed file, as far as it could be parsed.
pub struct Document<'a> {
    source: &'a Source,
    pub root: DeTable<'a>,
    problems: Vec<Problem>,
}

impl<'a> Document<'a> {
    pub fn parse(source: &'a Source) -> Self {
        let (root, errors) = DeTable::parse_recoverable(&source.text);
        let mut problems: Vec<Problem> = errors.iter().map(|error| syntax_problem(source, error)).collect();
        problems.sort_by_key(|problem| problem.span.start);
        problems.dedup_by_key(|problem| source.line(problem.span.start));
        Self { source, root: root.into_inner(), problems }
    }

    /// Gives the document's tables if they obey `rule`.
    pub fn validate(mut self, rule: &Rule, resolve: &mut Resolver<'_>) -> Result<DeTable<'a>, Vec<Problem>> {
        let mut walk = Walk { problems: Vec::new(), resolve, is_whole: self.problems.is_empty() };
        if let Rule::Table(table) = rule {
            walk.table("the file", table, &mut self.root, 0..0);
        }
        // What the parser made of a broken line says nothing more about it.
        let line = |problem: &Problem| self.source.line(problem.span.start);
        let broken: HashSet<usize> = self.problems.iter().map(line).collect();
        walk.problems.retain(|problem| !broken.contains(&line(problem)));
        self.problems.append(&mut walk.problems);
        if self.problems.is_empty() { Ok(self.root) } else { Err(self.problems) }
    }
}

/// Turns validated tables into their Rust type.
pub fn deserialize<T: DeserializeOwned>(table: DeTable<'_>) -> Result<T, Vec<Problem>> {
    T::deserialize(Spanned::new(0..0, table).into_deserializer())
        .map_err(|error| vec![Problem::error(error.span().unwrap_or_default(), error.message())])
}

fn syntax_problem(source: &Source, error: &toml::de::Error) -> Problem {
    let span = error.span().unwrap_or_default();
    let rest = source.text.get(span.start..).unwrap_or_default();
    let rest = rest.lines().next().unwrap_or_default().trim_start();
    let hint = if rest.starts_with('#') {
        ": a `#` starts a comment, so put a colour in quotes"
    } else if rest.contains(['“', '”', '‘', '’']) {
        ": use straight quotes, not curly ones"
    } else {
        ""
    };
    Problem::error(span, format!("{}{hint}", error.message()))
}

/// "unknown key `postion`: did you mean `position`?", or a list when nothing is close.
pub fn unknown<'a>(what: &str, word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST_LIST: usize = 30;
    let mut known: Vec<&str> = known.into_iter().collect();
    known.sort_unstable();
    let typed: String = word.to_lowercase().chars().take(64).collect();
    let closest = known
        .iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&typed, &candidate.to_lowercase()), candidate))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = match closest {
        None => "the level has none".to_owned(),
        Some((likeness, candidate)) if likeness >= 0.6 || known.len() > LONGEST_LIST => {
            format!("did you mean `{candidate}`?")
        }
        Some(_) => format!("expected one of `{}`", known.join("`, `")),
    };
    format!("unknown {what} `{word}`: {hint}")
}

struct Walk<'a, 'b> {
    problems: Vec<Problem>,
    resolve: &'a mut Resolver<'b>,
    /// False after a syntax error, when a key may be missing only because its line was broken.
    is_whole: bool,
}

impl Walk<'_, '_> {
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
                    return Err(expected(format!("{number:?}").trim_end_matches(".0")));
                }
            }
            (Rule::Text { format }, DeValue::String(text)) => (self.resolve)(format, text, span)?,
            (Rule::Choice(words), DeValue::String(text)) => {
                if !words.iter().any(|word| word == text) {
                    let what = if key == "tags" { "tag" } else { key };
                    return Err(unknown(what, text, words.iter().map(String::as_str)));
                }
            }
            (Rule::List { item, length }, DeValue::Array(items)) => {
                items.iter_mut().for_each(|value| self.value(key, item, value));
                if length.is_some_and(|length| length != items.len()) {
                    return Err(expected(&format!("a list of {}", items.len())));
                }
            }
            (Rule::List { item, .. }, DeValue::Table(entries)) if matches!(**item, Rule::Table(_)) => {
                if let Rule::Table(table) = &**item {
                    self.table(key, table, entries, span);
                }
                return Err(format!("a level can have many of these: write `[[{key}]]`, with double brackets"));
            }
            (Rule::Table(_) | Rule::Map(_), DeValue::Array(items))
                if items.iter().any(|item| item.get_ref().is_table()) =>
            {
                return Err(format!("there is only one of these: write `[{key}]`, with single brackets"));
            }
            (Rule::Table(table), DeValue::Table(entries)) => self.table(key, table, entries, span),
            (Rule::Map(rule), DeValue::Table(entries)) => {
                entries.iter_mut().for_each(|(key, value)| self.value(key.get_ref(), rule, value));
            }
            (Rule::Either(rules), value) if value.is_array() || value.is_float() || value.is_integer() => {
                let fits = |rule: &&Rule| matches!(rule, Rule::List { .. }) == value.is_array();
                if let Some(rule) = rules.iter().find(fits) {
                    return self.check(key, rule, value, span);
                }
            }
            (_, value) => return Err(expected(type_name(value))),
        }
        Ok(())
    }

    fn table(&mut self, name: &str, table: &Table, entries: &mut DeTable<'_>, span: Range<usize>) {
        let mut misspelt = String::new();
        for (key, value) in entries.iter_mut() {
            if let Some(field) = table.fields.iter().find(|field| field.key == *key.get_ref()) {
                self.value(&field.key, &field.rule, value);
                continue;
            }
            let lists_tables =
                value.get_ref().as_array().and_then(|list| list.first()).is_some_and(|item| item.get_ref().is_table());
            let what = if lists_tables { "kind" } else { "key" };
            let message = unknown(what, key.get_ref(), table.fields.iter().map(|field| field.key.as_str()));
            misspelt += &message;
            self.problems.push(Problem::error(key.span(), message));
        }
        // One mistake, one message: a key that was only misspelt is not also missing.
        let lacks = |key: &String| {
            self.is_whole && !entries.contains_key(key.as_str()) && !misspelt.contains(&format!("mean `{key}`"))
        };
        for field in &table.fields {
            if field.required && lacks(&field.key) {
                let message = format!("missing `{}` in {name}: it takes {}", field.key, field.rule.describe());
                self.problems.push(Problem::error(span.clone(), message));
            }
            for needed in field.needs.iter().filter(|needed| lacks(needed)) {
                if let Some((key, _)) = entries.get_key_value(field.key.as_str()) {
                    let message = format!("`{key}` does nothing without `{needed}`");
                    self.problems.push(Problem::error(key.span(), message));
                }
            }
        }
        if !table.needs_one_of.is_empty() && table.needs_one_of.iter().all(lacks) {
            let message = format!("`{name}` needs `{}`", table.needs_one_of.join("` or `"));
            self.problems.push(Problem::error(span, message));
        }
    }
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
