//! Cuts and insertions that follow a TOML text's own layout, and leave every other byte alone.

use std::ops::Range;

pub struct Splicer<'a> {
    text: &'a str,
    splices: Vec<(Range<usize>, String)>,
}

const SPACES: [char; 2] = [' ', '\t'];

impl<'a> Splicer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, splices: Vec::new() }
    }

    /// Cuts may overlap.
    pub fn finish(mut self) -> String {
        self.splices.sort_by_key(|(range, _)| range.start);
        let (mut result, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, new) in &self.splices {
            result.extend([&self.text[done..range.start.max(done)], new]);
            done = range.end.max(done);
        }
        result + &self.text[done..]
    }

    pub fn replace(&mut self, range: Range<usize>, new: impl Into<String>) {
        self.splices.push((range, new.into()));
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |before| before + 1)
    }

    /// Before the line's `\n` or `\r\n`.
    pub fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |length| at + length)
    }

    /// How the line ends, or else the one above it.
    fn newline(&self, at: usize) -> &'static str {
        let end = self.text[at..].find('\n').map(|length| at + length).or_else(|| self.text.rfind('\n'));
        if end.is_some_and(|end| self.text[..end].ends_with('\r')) { "\r\n" } else { "\n" }
    }

    pub fn indent(&self, at: usize) -> &'a str {
        let line = &self.text[self.line_start(at)..];
        &line[..line.len() - line.trim_start_matches(SPACES).len()]
    }

    /// The first byte from `at` on that is neither white space nor a comment.
    fn next_token(&self, at: usize) -> usize {
        let at = self.text.len() - self.text[at..].trim_start().len();
        if self.text[at..].starts_with('#') { self.next_token(self.line_end(at)) } else { at }
    }

    /// Where the next item of a list starts, given the end of an item or of the opening bracket.
    pub fn next_item(&self, at: usize) -> usize {
        self.next_token(self.comma_after(at).map_or(at, |comma| comma + 1))
    }

    fn comma_after(&self, at: usize) -> Option<usize> {
        Some(self.next_token(at)).filter(|&next| self.text[next..].starts_with(','))
    }

    /// Whether an item of a list shares its lines with no more than its comma and a comment.
    fn stands_alone(&self, item: &Range<usize>) -> bool {
        self.text[self.line_start(item.start)..item.start].trim().is_empty()
            && self.next_item(item.end) > self.line_end(item.end)
    }

    /// Adds lines below the one that holds `at`.
    pub fn add_lines(&mut self, at: usize, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let (end, newline) = (self.line_end(at), self.newline(at));
        self.replace(end..end, lines.into_iter().map(|line| [newline, line.as_ref()].concat()).collect::<String>());
    }

    /// Adds lines below the last one that is not blank.
    pub fn append_lines(&mut self, lines: Vec<String>) {
        self.add_lines(self.text.trim_end().len(), lines);
    }

    pub fn cut_lines(&mut self, range: Range<usize>) {
        let (start, end) = (self.line_start(range.start), self.line_end(range.end));
        match self.text[end..].find('\n') {
            Some(length) => self.replace(start..end + length + 1, ""),
            // A file with no final newline is not given one.
            None => self.replace(self.text[..start].trim_end_matches(['\r', '\n']).len()..end, ""),
        }
    }

    /// Cuts whole lines, with the blank one that sets them apart.
    pub fn cut_paragraph(&mut self, range: Range<usize>) {
        let start = self.line_start(range.start);
        let above = self.line_start(start.saturating_sub(1));
        self.cut_lines(if self.text[above..start].trim().is_empty() { above } else { start }..range.end);
    }

    /// Adds to an array or an inline table.
    pub fn add_item_after(&mut self, item: Range<usize>, new: &str) {
        let has_comma = self.comma_after(item.end).is_some_and(|comma| comma < self.line_end(item.end));
        if has_comma && self.stands_alone(&item) {
            self.add_lines(item.end, [format!("{}{new},", self.indent(item.start))]);
        } else {
            self.replace(item.end..item.end, format!(", {new}"));
        }
    }

    /// Takes from an array or an inline table.
    pub fn cut_item(&mut self, item: Range<usize>) {
        let comma = self.comma_after(item.end);
        if let Some(comma) = comma {
            self.replace(comma..self.text.len() - self.text[comma + 1..].trim_start_matches(SPACES).len(), "");
        }
        let before = self.text[..item.start].trim_end_matches(SPACES).strip_suffix(',');
        match before {
            _ if self.stands_alone(&item) => self.cut_lines(item),
            Some(before) if comma.is_none() => self.replace(before.len()..item.end, ""),
            _ => self.replace(item, ""),
        }
    }
}
