//! A parsed table takes fifty times the room of its text, so a large level is read a chunk at a time.

use std::ops::Range;

use super::Source;
use super::layout::{Layout, blank_out};

/// Small enough to be parsed within the processor's cache.
const CHUNK_BYTES: usize = 16 << 10;
const SMALL_LEVEL_BYTES: usize = 256 << 10;
/// The kinds that come by the thousand, and that declare nothing which others look up.
const CHUNKED_TABLES: [&str; 5] = ["block", "crate", "model", "pickup", "place"];

/// The text with its chunks blanked out, and where they are.
pub fn split(text: &str) -> (Source, Vec<Range<usize>>) {
    let chunks = find(text);
    (Source::new("", blank_out(text, chunks.iter().cloned(), ' ')), chunks)
}

/// Stretches of `text` that mean the same when read alone, and leave the rest its meaning too.
fn find(text: &str) -> Vec<Range<usize>> {
    if text.len() < SMALL_LEVEL_BYTES {
        return Vec::new();
    }
    let headers = Layout::of(text).headers;
    let ends = headers.iter().skip(1).map(|next| next.start).chain([text.len()]);
    let mut chunks: Vec<Range<usize>> = Vec::new();
    for (header, end) in headers.iter().zip(ends) {
        let written = &text[header.clone()];
        let mut words = written.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let Some(kind) = words.next().filter(|word| CHUNKED_TABLES.contains(word)) else { continue };
        if written.strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]")) != Some(kind) {
            // A header such as `[block.motion]` belongs with an earlier one.
            return Vec::new();
        }
        match chunks.last_mut() {
            Some(chunk) if chunk.end == header.start && chunk.len() < CHUNK_BYTES => chunk.end = end,
            _ => chunks.push(header.start..end),
        }
    }
    chunks
}
