//! A text file, and problems that point into it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub const MAX_TEXT_BYTES: u64 = 64 << 20;
/// A report sets out this many problems, and counts the rest.
pub const MAX_PROBLEMS_SHOWN: usize = 1000;
/// How much of a long line is shown on either side of a mistake's start.
const EXCERPT_BYTES: usize = 100;
const MAX_MESSAGE_CHARS: usize = 600;

/// Reads a whole file, refusing at once one that is over `limit`.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MB", limit >> 20));
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand.
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

#[derive(Clone, Debug, Default)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    line_starts: Vec<usize>,
    /// The text without its unclosed values and stray lines, kept here for parsed tables to borrow from.
    pub(super) mended: OnceLock<String>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let text = text.into();
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { path: path.into(), line_starts: [0].into_iter().chain(breaks).collect(), text, mended: OnceLock::new() }
    }

    pub fn read(path: &Path) -> Result<Self, Report> {
        let bytes = read_limited(path, MAX_TEXT_BYTES)
            .map_err(|error| Report::plain(format!("cannot read {}: {error}", path.display())))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self::new(path, text);
        match source.text.find(char::REPLACEMENT_CHARACTER) {
            Some(at) if malformed => {
                let span = at..at + char::REPLACEMENT_CHARACTER.len_utf8();
                let problem = Problem::error(span, "this is not UTF-8: save the file with that encoding");
                Err(source.report(vec![problem]))
            }
            _ => Ok(source),
        }
    }

    /// The line, counted from 1, that holds this byte.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).max(1)
    }

    pub(super) fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line - 1).copied().unwrap_or(self.text.len())
    }

    pub(super) fn line_text(&self, line: usize) -> &str {
        self.text[self.line_start(line)..self.line_start(line + 1)].trim_end_matches(['\r', '\n'])
    }

    /// Sets the problems out in the file's order, each with its place and source line.
    pub fn report(&self, mut problems: Vec<Problem>) -> Report {
        problems.sort_by_key(|problem| problem.span.start);
        problems.dedup();
        let rest = problems.split_off(problems.len().min(MAX_PROBLEMS_SHOWN));
        let count = rest.first().map(|next| {
            format!("{}: {}: {} more problems follow from here on", self.place(next), next.severity(), rest.len())
        });
        Report { paragraphs: problems.iter().map(|problem| self.describe(problem)).chain(count).collect(), problems }
    }

    /// `file:line:column`, which editors and terminals turn into a link.
    fn place(&self, problem: &Problem) -> String {
        let start = self.text.floor_char_boundary(problem.span.start);
        let line = self.line(start);
        let column = self.text[self.line_start(line)..start].chars().count() + 1;
        format!("{}:{line}:{column}", self.path.display())
    }

    fn describe(&self, problem: &Problem) -> String {
        let line = self.line(problem.span.start);
        let text = self.line_text(line);
        let within = |offset: usize| text.floor_char_boundary(offset.saturating_sub(self.line_start(line)));
        let [from, start, to] =
            [problem.span.start.saturating_sub(EXCERPT_BYTES), problem.span.start, problem.span.start + EXCERPT_BYTES]
                .map(within);
        let marked = AnnotationKind::Primary.span(start - from..within(problem.span.end).clamp(start, to) - from);
        let snippet = Snippet::source(&text[from..to]).line_start(line).annotation(marked);
        let level = if problem.is_error { Level::ERROR } else { Level::WARNING };
        let renderer = Renderer::plain().term_width(4 * EXCERPT_BYTES);
        let excerpt = renderer.render(&[annotate_snippets::Group::with_level(level).element(snippet)]);
        // A message may quote any text from the file.
        let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
        let message: String = problem.message.chars().take(MAX_MESSAGE_CHARS).map(printable).collect();
        format!("{}: {}: {message}\n{excerpt}", self.place(problem), problem.severity())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub span: Range<usize>,
    pub message: String,
    pub is_error: bool,
}

impl Problem {
    pub fn error(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), is_error: true }
    }

    pub fn warning(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(span, message) }
    }

    pub fn severity(&self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }
}

/// Problems ready to show, a paragraph each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub paragraphs: Vec<String>,
    pub problems: Vec<Problem>,
}

impl Report {
    /// An error that has no line to point at.
    pub fn plain(message: impl fmt::Display) -> Self {
        Self { paragraphs: vec![format!("error: {message}")], problems: Vec::new() }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.paragraphs.join("\n\n"))
    }
}

impl std::error::Error for Report {}
