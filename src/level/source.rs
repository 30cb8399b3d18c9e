//! A text file, with its lines indexed, and the files that it includes.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Problem, Report, foreign};

pub const MAX_TEXT_BYTES: u64 = 64 << 20;
/// A level and its included files share one range of offsets, so that a span needs no file beside it. The level's own
/// text starts at 0, and the others follow one another from here.
pub const FIRST_INCLUDED_OFFSET: usize = 1 << 30;

/// Whether a span lies in an included file, and not in the level's own text.
pub fn is_included(span: &Range<usize>) -> bool {
    span.start >= FIRST_INCLUDED_OFFSET
}

/// Reads a whole file, refusing at once one that is over `limit`.
pub fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other(format!("it is over the limit of {} MB", limit >> 20));
    if path.is_dir() {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder: name a file inside it"));
    }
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
    /// Filled when it is loaded as a level.
    pub(super) included: Vec<IncludedFile>,
}

#[derive(Clone, Debug)]
pub(super) struct IncludedFile {
    pub source: Source,
    /// Its path from the level's folder, or the name of a built-in kit.
    pub name: PathBuf,
    /// The offset of its first byte.
    pub offset: usize,
    /// The item of an `include` list that first named it.
    pub included_at: Range<usize>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let text = text.into();
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { path: path.into(), line_starts: [0].into_iter().chain(breaks).collect(), text, ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self, Report> {
        match Self::decode(path).map_err(Report::plain)? {
            (source, Some(malformed)) => Err(source.report(vec![malformed])),
            (source, None) => Ok(source),
        }
    }

    /// Reads a file, and points out the first place where it is not text.
    pub(super) fn decode(path: &Path) -> Result<(Self, Option<Problem>), String> {
        let bytes =
            read_limited(path, MAX_TEXT_BYTES).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed && let Some(kind) = foreign::identify(path, &bytes) {
            return Err(format!("{} is {}, not TOML: {}", path.display(), kind.name, kind.remedy));
        }
        let malformed = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed).map(|at| {
            let span = at..at + char::REPLACEMENT_CHARACTER.len_utf8();
            Problem::error(span, "this is not UTF-8: save the file with that encoding")
        });
        Ok((Self::new(path, text), malformed))
    }

    pub(super) fn included_file(&self, offset: usize) -> Option<&IncludedFile> {
        self.included.iter().filter(|file| file.offset <= offset).max_by_key(|file| file.offset)
    }

    /// The file that holds a span, and the span within that file.
    pub(super) fn locate(&self, span: &Range<usize>) -> (&Self, Range<usize>) {
        let (source, offset) = self.included_file(span.start).map_or((self, 0), |file| (&file.source, file.offset));
        (source, span.start - offset..span.end - offset)
    }

    /// Where the value of `key` stands in the table at `span`, which is a `[[header]]` or an inline table.
    pub fn span_of_key(&self, span: &Range<usize>, key: &str) -> Range<usize> {
        let (file, within) = self.locate(span);
        let (start, table) = match DeValue::parse(&file.text[within.clone()]).map(Spanned::into_inner) {
            Ok(DeValue::Table(inline)) => (span.start, inline),
            _ => {
                let rest = &file.text[within.end..];
                let lines = rest.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with("[["));
                (span.end, DeTable::parse_recoverable(&rest[..lines.map(str::len).sum()]).0.into_inner())
            }
        };
        table.get(key).map_or(span.clone(), |value| start + value.span().start..start + value.span().end)
    }

    /// The line, counted from 1, that holds this byte, in whichever file that is.
    pub fn line(&self, offset: usize) -> usize {
        let (file, span) = self.locate(&(offset..offset));
        file.line_starts.partition_point(|&start| start <= span.start).max(1)
    }

    /// "line 12", and which file's if there are several.
    pub fn cite(&self, offset: usize) -> String {
        let line = self.line(offset);
        let own = || self.path.file_name().map(Path::new).filter(|_| !self.included.is_empty());
        match self.included_file(offset).map(|file| &*file.name).or_else(own) {
            Some(file) => format!("line {line} of {}", file.display()),
            None => format!("line {line}"),
        }
    }

    pub(super) fn line_start(&self, line: usize) -> usize {
        self.line_starts.get(line - 1).copied().unwrap_or(self.text.len())
    }

    pub(super) fn line_text(&self, line: usize) -> &str {
        self.text[self.line_start(line)..self.line_start(line + 1)].trim_end_matches(['\r', '\n'])
    }

    /// `file:line:column`, which editors and terminals turn into a link.
    pub(super) fn location(&self, span: &Range<usize>) -> String {
        let (file, span) = self.locate(span);
        let start = file.text.floor_char_boundary(span.start);
        let line = file.line(start);
        let column = file.text[file.line_start(line)..start].chars().count() + 1;
        format!("{}:{line}:{column}", file.path.display())
    }
}
