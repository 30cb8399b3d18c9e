//! A text file, and problems that point into it.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub const MAX_TEXT_BYTES: u64 = 64 << 20;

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
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let text = text.into();
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { path: path.into(), line_starts: [0].into_iter().chain(breaks).collect(), text }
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
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// Sets the problems out in the file's order, each with its place and source line.
    pub fn report(&self, mut problems: Vec<Problem>) -> Report {
        problems.sort_by_key(|problem| problem.span.start);
        problems.dedup();
        Report(problems.iter().map(|problem| self.describe(problem)).collect())
    }

    fn describe(&self, problem: &Problem) -> String {
        let start = self.text.floor_char_boundary(problem.span.start);
        let line = self.line(start);
        let line_start = self.line_starts[line - 1];
        let shown = self.text[line_start..].lines().next().unwrap_or_default();
        let within = |offset: usize| shown.floor_char_boundary(offset.saturating_sub(line_start));
        let marked = AnnotationKind::Primary.span(within(start)..within(problem.span.end.max(start)));
        let (level, word) = if problem.is_error { (Level::ERROR, "error") } else { (Level::WARNING, "warning") };
        let snippet = Snippet::source(shown).line_start(line).annotation(marked);
        let excerpt = Renderer::plain().render(&[annotate_snippets::Group::with_level(level).element(snippet)]);
        let column = shown[..within(start)].chars().count() + 1;
        // The place comes first on the line, where editors and terminals look for it.
        format!("{}:{line}:{column}: {word}: {}\n{excerpt}", self.path.display(), problem.message)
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
}

/// Problems ready to show, a paragraph each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report(pub Vec<String>);

impl Report {
    /// An error that has no line to point at.
    pub fn plain(message: impl fmt::Display) -> Self {
        Self(vec![format!("error: {message}")])
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.join("\n\n"))
    }
}

impl std::error::Error for Report {}
