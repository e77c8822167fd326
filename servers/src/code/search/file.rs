//! Searches one file, in whatever encoding it is.

use std::fs::File;
use std::io::{self, Read, Seek};

use grep_matcher::Matcher;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkMatch};
use levpro_workspace::decode_text;

use super::{Hit, Search};
use crate::wording::clipped;

/// A larger file is searched as it is, never decoded.
const MAX_DECODED_BYTES: u64 = 16 << 20;
/// Of a long line, this much is shown before the match.
const LEAD_BYTES: usize = 100;

#[derive(Default)]
pub(super) struct Lines {
    /// With no path.
    pub(super) kept: Vec<Hit>,
    pub(super) matches: usize,
    /// The file is in a legacy encoding, or perhaps in UTF-16 with no mark.
    needs_decoding: bool,
}

pub(super) struct FileSearcher {
    search: Search,
    searcher: Searcher,
    limit: usize,
    content: Vec<u8>,
}

impl FileSearcher {
    pub(super) fn new(search: Search, limit: usize) -> Self {
        let mut builder = SearcherBuilder::new();
        builder
            .binary_detection(BinaryDetection::quit(0))
            .before_context(search.context)
            .after_context(search.context);
        Self { search, searcher: builder.build(), limit, content: Vec::new() }
    }

    pub(super) fn search(&mut self, mut file: &File) -> io::Result<Lines> {
        let Self { search, searcher, limit, content } = self;
        let collector = || Collector { search, limit: *limit, lines: Lines::default(), is_binary: false };
        let mut raw = collector();
        searcher.search_file(&search.matcher, file, &mut raw)?;
        let may_hide_matches = !search.is_ascii && raw.lines.matches == 0 && !raw.is_binary;
        if !(raw.lines.needs_decoding || may_hide_matches) || file.metadata()?.len() > MAX_DECODED_BYTES {
            return Ok(raw.lines);
        }

        content.clear();
        file.rewind()?;
        file.take(MAX_DECODED_BYTES).read_to_end(content)?;
        let is_plain = !raw.is_binary && str::from_utf8(content).is_ok();
        let Some(text) = (!is_plain).then(|| decode_text(content).ok()).flatten() else {
            return Ok(raw.lines);
        };
        let mut decoded = collector();
        searcher.search_slice(&search.matcher, text.as_bytes(), &mut decoded)?;
        Ok(decoded.lines)
    }
}

struct Collector<'a> {
    search: &'a Search,
    limit: usize,
    lines: Lines,
    is_binary: bool,
}

impl Collector<'_> {
    fn keep(&mut self, number: Option<u64>, bytes: &[u8], is_context: bool) {
        if self.lines.matches > self.limit {
            return;
        }
        let text = String::from_utf8_lossy(bytes);
        self.lines.needs_decoding |= text.as_bytes() != bytes;
        let mut shown = clipped(&text);
        // Minified code has lines of megabytes, and the match must be in the part that is shown.
        if shown.ends_with('…')
            && let Ok(Some(found)) = self.search.matcher.find(text.as_bytes())
            && found.end() > shown.len()
        {
            shown = format!(
                "…{}",
                clipped(&text[text.floor_char_boundary(found.start().saturating_sub(LEAD_BYTES))..])
            );
        }
        self.lines.kept.push(Hit {
            path: String::new(),
            line: number.unwrap_or(0) as usize,
            text: shown,
            is_context,
        });
    }
}

impl Sink for Collector<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        self.lines.matches += 1;
        self.keep(found.line_number(), found.bytes(), false);
        Ok(true)
    }

    fn context(&mut self, _: &Searcher, context: &SinkContext) -> io::Result<bool> {
        self.keep(context.line_number(), context.bytes(), true);
        Ok(true)
    }

    /// Source in UTF-16 starts with an ASCII character, half of which is a zero.
    fn binary_data(&mut self, _: &Searcher, offset: u64) -> io::Result<bool> {
        self.is_binary = true;
        self.lines.needs_decoding |= offset < 2;
        Ok(false)
    }
}
