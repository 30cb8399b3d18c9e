//! Parses TOML that may be broken, so that each typo gives one message and hides no other.

use std::collections::HashSet;

use toml::de::DeTable;
use toml_parser::lexer::TokenKind;

use super::layout::{Layout, blank_out};
use super::{Problem, Source};

/// A file's syntax errors, and the places where they make other messages untrustworthy.
#[derive(Default)]
pub struct SyntaxErrors {
    pub problems: Vec<Problem>,
    layout: Layout,
    lines: HashSet<usize>,
    /// Tables with a broken line.
    sections: HashSet<usize>,
    /// Tables with a broken header, whose keys may have landed in another table.
    headless: HashSet<usize>,
    /// What the lines that had to be dropped may have declared.
    lost_words: HashSet<String>,
}

impl SyntaxErrors {
    /// Whether a mistake here may be only what the parser made of a syntax error.
    pub fn covers(&self, source: &Source, offset: usize) -> bool {
        self.lines.contains(&source.line(offset)) || self.headless.contains(&self.layout.section(offset))
    }

    /// Whether this is a name in quotes that a dropped line may have declared.
    pub fn may_declare(&self, marked: &str) -> bool {
        marked.starts_with(['"', '\'']) && words(marked).any(|word| self.lost_words.contains(word))
    }

    /// Whether the table that starts here may lack a key only because of a syntax error.
    pub fn may_hide_keys(&self, offset: usize) -> bool {
        self.sections.contains(&self.layout.section(offset)) || (offset == 0 && !self.problems.is_empty())
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn parse(source: &Source) -> (DeTable<'_>, SyntaxErrors) {
    let (mut root, mut errors) = DeTable::parse_recoverable(&source.text);
    if errors.is_empty() {
        return (root.into_inner(), SyntaxErrors::default());
    }
    let layout = Layout::of(&source.text);
    if !(layout.unclosed.is_empty() && layout.strays.is_empty()) {
        let values = layout.unclosed.iter().map(|unclosed| unclosed.value.clone());
        let repair = || blank_out(&blank_out(&source.text, values, '0'), layout.strays.iter().cloned(), ' ');
        (root, errors) = DeTable::parse_recoverable(source.repaired.get_or_init(repair));
    }
    let mut found: Vec<_> = errors.iter().map(|error| (error.span().unwrap_or_default(), error.message())).collect();
    found.extend(layout.unclosed.iter().map(|unclosed| (unclosed.bracket..unclosed.bracket + 1, UNCLOSED)));
    found.extend(layout.strays.iter().map(|stray| (stray.clone(), STRAY)));
    found.sort_by_key(|(span, _)| span.start);

    let values = layout.unclosed.iter().map(|unclosed| source.line(unclosed.value.start)).collect::<Vec<_>>();
    let lost_words =
        layout.strays.iter().flat_map(|stray| words(&source.text[stray.clone()])).map(Into::into).collect();
    let mut syntax = SyntaxErrors { layout, lost_words, ..SyntaxErrors::default() };
    let mut repeated_headers = HashSet::new();
    for (span, message) in found {
        if syntax.covers(source, span.start) {
            continue;
        }
        let (line, section) = (source.line(span.start), syntax.layout.section(span.start));
        let header = syntax.layout.headers[..section].last().filter(|header| source.line(header.start) == line);
        syntax.lines.insert(line);
        syntax.sections.insert(section);
        let marked = source.text.get(span.clone()).unwrap_or_default();
        if header.is_some() {
            syntax.headless.insert(section);
            // One `[block]` clashes with every `[[block]]` after it.
            if message == DUPLICATE && !repeated_headers.insert(marked) {
                continue;
            }
        }
        let explained = || Problem::error(span, explain(message, marked, source.line_text(line), header.is_some()));
        syntax.problems.push(invisible_character(source, line).unwrap_or_else(explained));
    }
    syntax.lines.extend(values);
    (root.into_inner(), syntax)
}

/// Text pasted from a page or a chat may hold what looks like a space, or like nothing, and to TOML is a letter.
fn invisible_character(source: &Source, line: usize) -> Option<Problem> {
    let is_invisible = |letter: char| {
        !letter.is_ascii() && letter.is_whitespace()
            || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
    };
    let text = source.line_text(line);
    // In quotes and comments it does no harm.
    let mut bare_words = toml_parser::Source::new(text).lex().filter(|token| token.kind() == TokenKind::Atom);
    bare_words.find_map(|word| {
        let (start, end) = (word.span().start(), word.span().end());
        let (offset, letter) = text[start..end].char_indices().find(|&(_, letter)| is_invisible(letter))?;
        let at = source.line_start(line) + start + offset;
        let code = u32::from(letter);
        let message = format!("this is an invisible character (U+{code:04X}): delete it, or type a plain space");
        Some(Problem::error(at..at + letter.len_utf8(), message))
    })
}

const UNCLOSED: &str = "unclosed bracket";
const STRAY: &str = "expected `key = value`, a `[table]` or a `# comment`";
const DUPLICATE: &str = "duplicate key";

/// The parser's message in an author's terms, where the typo is a usual one.
fn explain(message: &str, marked: &str, line: &str, is_header: bool) -> String {
    let line = line.trim();
    let (key, value) = line.split_once('=').map_or((line, ""), |(key, value)| (key, value.trim_start()));
    let is_number = |word: &str| word.trim_matches(['[', ']', ',']).parse::<f64>().is_ok();
    let hint = match message {
        DUPLICATE if is_header => {
            return format!(
                "duplicate table `{marked}`: settings come once, and each object takes double brackets, as in `[[block]]`"
            );
        }
        DUPLICATE => return format!("duplicate key `{marked}`: remove one, or start a new object with its header"),
        _ if line.contains(['“', '”', '‘', '’']) => "use straight quotes, not curly ones",
        _ if line.contains("= #") || line.contains("=#") => "a `#` starts a comment, so put a colour in quotes",
        _ if line.starts_with("//") || line.starts_with(';') => "a comment starts with `#`",
        _ if message.contains("escape") || message.contains("unicode") => "write a path with `/`, not `\\`",
        _ if line.matches('"').count() % 2 == 1 => "a quote is missing",
        UNCLOSED => {
            return format!("this `{marked}` is never closed: add a `{}`", if marked == "[" { ']' } else { '}' });
        }
        _ if key.contains(':') || marked.contains(':') => "write `key = value`, with `=` for `:`",
        STRAY => return message.to_owned(),
        _ if message.contains("unquoted key") && !key.is_ascii() => "a key with letters beyond A to Z needs quotes",
        _ if value.starts_with('(') || (value.contains(',') && !value.contains(['[', '{', '"'])) => {
            "a list takes square brackets, as in `[1, 2, 3]`, and a fraction a point, as in `1.5`"
        }
        _ if marked.contains(' ') && marked.split_whitespace().all(is_number) => "put commas between the numbers",
        _ if message.contains("mantissa") || message.contains("fraction") => {
            "a point needs a digit on each side, as in `0.5`"
        }
        _ if marked.starts_with(|first: char| first.is_ascii_digit()) && marked.ends_with(char::is_alphabetic) => {
            "write a number with no unit"
        }
        _ if message.contains("must be quoted") && marked.is_empty() => "a value is missing",
        _ if message.contains("must be quoted") => return format!("text needs quotes: write `\"{marked}\"`"),
        _ => return message.to_owned(),
    };
    format!("this is not valid TOML: {hint}")
}
