//! Errors and warnings, and how they are set out for the author.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::Placement;
use super::source::Source;

/// A report sets out this many problems, and counts the rest.
pub const MAX_PROBLEMS_SHOWN: usize = 1000;
/// A problem lists this many other copies of its object, and counts the rest.
const MAX_COPIES_SHOWN: usize = 3;
/// How much of a long line is shown on either side of a mistake's start.
const EXCERPT_BYTES: usize = 100;
const MAX_MESSAGE_CHARS: usize = 600;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Problem {
    pub span: Range<usize>,
    pub message: String,
    pub is_error: bool,
    /// With `placement`, which of the objects made from `span` it is about. See [`super::Object`].
    pub copy: usize,
    pub placement: Option<Arc<Placement>>,
    /// What [`Source::report`] found about other copies of the same object.
    pub in_other_copies: Vec<Problem>,
}

impl Problem {
    pub fn error(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), is_error: true, ..Self::default() }
    }

    pub fn warning(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(span, message) }
    }

    /// For a problem that was found in a text which starts at `offset`.
    pub(super) fn shifted(self, offset: usize) -> Self {
        Self { span: offset + self.span.start..offset + self.span.end, ..self }
    }

    pub fn severity(&self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }

    /// Innermost first.
    pub fn placements(&self) -> impl Iterator<Item = &Placement> {
        Placement::chain(&self.placement)
    }
}

/// Problems ready to show, a paragraph each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub paragraphs: Vec<String>,
    pub problems: Vec<Problem>,
    /// [`Source::cite`] for each of the problems.
    pub lines: Vec<String>,
}

impl Report {
    /// An error that has no line to point at.
    pub fn plain(message: impl fmt::Display) -> Self {
        Self { paragraphs: vec![format!("error: {message}")], ..Self::default() }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.paragraphs.join("\n\n"))
    }
}

impl std::error::Error for Report {}

impl Source {
    /// Sets the problems out in the file's order, each with its location and source line.
    pub fn report(&self, mut problems: Vec<Problem>) -> Report {
        problems.sort_by_key(|problem| (problem.span.start, problem.is_error));
        problems.dedup();
        let mut problems = merge_copies(problems);
        let rest = problems.split_off(problems.len().min(MAX_PROBLEMS_SHOWN));
        let count = rest.first().map(|next| {
            let location = self.location(&next.span);
            format!("{location}: {}: {} more problems follow from here on", next.severity(), rest.len())
        });
        Report {
            paragraphs: problems.iter().map(|problem| self.describe(problem)).chain(count).collect(),
            lines: problems.iter().map(|problem| self.cite(problem.span.start)).collect(),
            problems,
        }
    }

    fn describe(&self, problem: &Problem) -> String {
        let (file, span) = self.locate(&problem.span);
        let line = file.line(span.start);
        let text = file.line_text(line);
        let within = |offset: usize| text.floor_char_boundary(offset.saturating_sub(file.line_start(line)));
        let [from, start, to] =
            [span.start.saturating_sub(EXCERPT_BYTES), span.start, span.start + EXCERPT_BYTES].map(within);
        let marked = AnnotationKind::Primary.span(start - from..within(span.end).clamp(start, to) - from);
        let snippet = Snippet::source(&text[from..to]).line_start(line).annotation(marked);
        let level = if problem.is_error { Level::ERROR } else { Level::WARNING };
        let renderer = Renderer::plain().term_width(4 * EXCERPT_BYTES);
        let excerpt = renderer.render(&[annotate_snippets::Group::with_level(level).element(snippet)]);

        let mut lines = vec![self.message_at(&problem.span, problem.severity(), &problem.message), excerpt];
        lines.extend(notes(problem).iter().map(|(span, note)| self.message_at(span, "note", note)));
        // Placements already lead back to the level.
        let mut span = Some(&problem.span).filter(|_| problem.placement.is_none());
        while let Some(file) = span.and_then(|span| self.included_file(span.start))
            && !file.included_at.is_empty()
        {
            lines.push(self.message_at(&file.included_at, "note", "included here"));
            span = Some(&file.included_at);
        }
        lines.join("\n")
    }

    fn message_at(&self, span: &Range<usize>, severity: &str, message: &str) -> String {
        // A message may quote any text from the file.
        let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
        let message: String = message.chars().take(MAX_MESSAGE_CHARS).map(printable).collect();
        format!("{}: {severity}: {message}", self.location(span))
    }
}

/// One table may make a thousand objects. The first that has problems keeps them, and takes in those of the
/// others. `problems` must be sorted by place and severity.
fn merge_copies(problems: Vec<Problem>) -> Vec<Problem> {
    let mut merged: Vec<Problem> = Vec::new();
    // Where the current table's problems start in `merged`.
    let mut first = 0;
    for problem in problems {
        match merged.get(first).filter(|kept| (&kept.span, kept.is_error) == (&problem.span, problem.is_error)) {
            Some(kept) if (kept.copy, &kept.placement) != (problem.copy, &problem.placement) => {
                let same = merged[first..].iter().position(|kept| kept.message == problem.message);
                merged[first + same.unwrap_or(0)].in_other_copies.push(problem);
            }
            Some(_) => merged.push(problem),
            None => {
                first = merged.len();
                merged.push(problem);
            }
        }
    }
    merged
}

/// The placements that made the problem's object, and then the other copies that are at fault.
fn notes(problem: &Problem) -> Vec<(&Range<usize>, String)> {
    let placed = |placement: &Placement| match placement.copy {
        0 => format!("in `{}`, placed here", placement.prefab),
        copy => format!("in copy {} of `{}`, placed here", copy + 1, placement.prefab),
    };
    let mut notes: Vec<_> = problem.placements().map(|placement| (&placement.span, placed(placement))).collect();

    let mut seen = BTreeSet::new();
    let mut shown = 0;
    for other in &problem.in_other_copies {
        // The `[[place]]` that sets it apart from the first, if any does.
        let own = other.placements().find(|own| problem.placements().all(|first| first.span != own.span));
        let note = match (own, other.message == problem.message) {
            (None, true) => continue,
            (None, false) => (&other.span, format!("also: {}", other.message)),
            (Some(own), true) => (&own.span, format!("also {}", placed(own))),
            (Some(own), false) => (&own.span, format!("also {}: {}", placed(own), other.message)),
        };
        if seen.insert((own.map(|own| own.span.start), &other.message)) {
            notes.push(note);
            shown += 1;
        }
        if shown == MAX_COPIES_SHOWN {
            break;
        }
    }
    match problem.in_other_copies.len() - shown {
        0 => {}
        1 => notes.push((&problem.span, "and 1 more, in another copy".into())),
        more => notes.push((&problem.span, format!("and {more} more, in other copies"))),
    }
    notes
}
