//! Where a TOML text's tables begin and where its structure breaks, found without parsing it.

use std::ops::Range;

use toml_parser::lexer::TokenKind::{
    Atom, BasicString, Comment, Dot, Eof, Equals, LeftCurlyBracket, LeftSquareBracket, LiteralString, Newline,
    RightCurlyBracket, RightSquareBracket, Whitespace,
};

#[derive(Default)]
pub struct Layout {
    /// Each `[table]` and `[[table]]`, whole or broken.
    pub headers: Vec<Range<usize>>,
    pub unclosed: Vec<Unclosed>,
    /// Lines that are neither a header nor `key = value`, at which the parser would give up.
    pub strays: Vec<Range<usize>>,
}

/// A value that would swallow the rest of the file.
pub struct Unclosed {
    /// As much of the text as the author seems to have meant for it.
    pub value: Range<usize>,
    /// The innermost bracket that lacks its partner.
    pub bracket: usize,
}

/// What the current line has held so far.
#[derive(Clone, Copy, PartialEq)]
enum LineState {
    Nothing,
    Header,
    Key,
    KeyAndDot,
    Value,
    Stray,
}

impl Layout {
    pub fn of(text: &str) -> Self {
        let mut layout = Self::default();
        let mut open: Vec<usize> = Vec::new();
        let (mut line, mut line_start, mut last_end) = (LineState::Nothing, 0, 0);
        for token in toml_parser::Source::new(text).lex() {
            let span = token.span().start()..token.span().end();
            let innermost = open.last().map(|&at| text.as_bytes()[at]);
            let is_word = || text[span.start..].trim_start_matches('[').starts_with(char::is_alphabetic);
            if line == LineState::Nothing {
                line_start = span.start;
            }
            line = match (line, token.kind()) {
                (_, Whitespace | Comment) => line,
                (_, Newline | Eof) => {
                    match line {
                        LineState::Header => layout.headers.push(line_start..last_end),
                        LineState::Key | LineState::KeyAndDot | LineState::Stray => {
                            layout.add_stray(text, line_start..last_end)
                        }
                        LineState::Nothing | LineState::Value => {}
                    }
                    LineState::Nothing
                }
                (LineState::Header | LineState::Stray, _) => line,
                (LineState::Nothing, LeftSquareBracket) if open.is_empty() || is_word() => {
                    layout.record_unclosed(&text[..span.start], &mut open);
                    LineState::Header
                }
                (_, kind) if line == LineState::Value || !open.is_empty() => {
                    match (innermost, kind) {
                        (_, LeftSquareBracket | LeftCurlyBracket) => open.push(span.start),
                        (Some(b'['), RightSquareBracket) | (Some(b'{'), RightCurlyBracket) => _ = open.pop(),
                        _ => {}
                    }
                    LineState::Value
                }
                (LineState::Nothing | LineState::KeyAndDot, Atom | BasicString | LiteralString) => LineState::Key,
                (LineState::Key, Dot) => LineState::KeyAndDot,
                (LineState::Key, Equals) => LineState::Value,
                _ => LineState::Stray,
            };
            if !matches!(token.kind(), Whitespace | Comment) {
                last_end = span.end;
            }
        }
        layout.record_unclosed(text, &mut open);
        layout
    }

    fn add_stray(&mut self, text: &str, line: Range<usize>) {
        // One like `block]]` was meant as a header.
        if text[line.clone()].ends_with(']') && !text[line.clone()].contains(['=', ':', ',']) {
            self.headers.push(line.clone());
        }
        self.strays.push(line);
    }

    /// Records the brackets that are still open where `text` ends.
    fn record_unclosed(&mut self, text: &str, open: &mut Vec<usize>) {
        for bracket in open.drain(..) {
            match self.unclosed.last_mut() {
                Some(outer) if outer.value.contains(&bracket) => outer.bracket = bracket,
                _ => {
                    // People indent a value's later lines, so one that starts with a letter holds the next key.
                    let mut lines = text[bracket..].match_indices('\n').map(|(at, _)| bracket + at + 1);
                    let end = lines.find(|&at| text[at..].starts_with(char::is_alphabetic)).unwrap_or(text.len());
                    self.unclosed.push(Unclosed { value: bracket..end, bracket });
                }
            }
        }
    }

    /// How many headers begin at or before this byte, which tells the tables apart.
    pub fn section(&self, offset: usize) -> usize {
        self.headers.partition_point(|header| header.start <= offset)
    }
}

/// `text` with each range, in order, overwritten by `filler` and white space. All else keeps its offset.
pub fn blank_out(text: &str, ranges: impl IntoIterator<Item = Range<usize>>, filler: char) -> String {
    let mut result = String::with_capacity(text.len());
    for range in ranges {
        result += &text[result.len()..range.start];
        result.push(filler);
        if let Some(spaces) = range.len().checked_sub(2) {
            result += &" ".repeat(spaces);
            result.push('\n');
        }
    }
    let rest = &text[result.len()..];
    result + rest
}
