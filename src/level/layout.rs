//! Where a TOML text's tables begin and where its brackets fail to close, found without parsing it.

use std::ops::Range;

use toml_parser::lexer::TokenKind;

#[derive(Default)]
pub struct Layout {
    /// Each `[table]` and `[[table]]`, whole or broken.
    pub headers: Vec<Range<usize>>,
    pub unclosed: Vec<Unclosed>,
}

/// A value that would swallow the rest of the file.
pub struct Unclosed {
    /// As much of the text as the author seems to have meant for it.
    pub value: Range<usize>,
    /// The innermost bracket that lacks its partner.
    pub bracket: usize,
}

impl Layout {
    pub fn of(text: &str) -> Self {
        let mut layout = Self::default();
        let mut open: Vec<usize> = Vec::new();
        let (mut starts_line, mut in_header) = (true, false);
        for token in toml_parser::Source::new(text).lex() {
            let span = token.span().start()..token.span().end();
            let innermost = open.last().map(|&at| text.as_bytes()[at]);
            let is_word = || text[span.start..].trim_start_matches('[').starts_with(char::is_alphabetic);
            match token.kind() {
                TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof => continue,
                TokenKind::Newline => in_header = false,
                _ if in_header => layout.headers.last_mut().into_iter().for_each(|header| header.end = span.end),
                TokenKind::LeftSquareBracket if starts_line && (open.is_empty() || is_word()) => {
                    layout.give_up(&text[..span.start], &mut open);
                    layout.headers.push(span);
                    in_header = true;
                }
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => open.push(span.start),
                TokenKind::RightSquareBracket if innermost == Some(b'[') => _ = open.pop(),
                TokenKind::RightCurlyBracket if innermost == Some(b'{') => _ = open.pop(),
                _ => {}
            }
            starts_line = token.kind() == TokenKind::Newline;
        }
        layout.give_up(text, &mut open);
        layout
    }

    /// Records the brackets that are still open where `text` ends.
    fn give_up(&mut self, text: &str, open: &mut Vec<usize>) {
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
