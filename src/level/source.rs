//! A text file, with its lines indexed.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{Problem, Report};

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
    /// The text without its unclosed values and stray lines, kept here for parsed tables to borrow from.
    pub(super) repaired: OnceLock<String>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let text = text.into();
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self {
            path: path.into(),
            line_starts: [0].into_iter().chain(breaks).collect(),
            text,
            repaired: OnceLock::new(),
        }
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

    /// `file:line:column`, which editors and terminals turn into a link.
    pub(super) fn location(&self, span: &Range<usize>) -> String {
        let start = self.text.floor_char_boundary(span.start);
        let line = self.line(start);
        let column = self.text[self.line_start(line)..start].chars().count() + 1;
        format!("{}:{line}:{column}", self.path.display())
    }
}
