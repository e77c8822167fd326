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
    /// The file is in a legacy encoding or has legacy line ends, or is perhaps UTF-16 with no mark.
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
        let mut raw = Collector { search, limit: *limit, lines: Lines::default(), is_binary: false };
        let mut reader = Utf8Check { file, is_on: !search.is_ascii, has_failed: false };
        searcher.search_reader(&search.matcher, &mut reader, &mut raw)?;
        let may_hide_matches = if raw.is_binary { search.is_thorough } else { reader.has_failed };
        if !(raw.lines.needs_decoding || may_hide_matches) || file.metadata()?.len() > MAX_DECODED_BYTES {
            return Ok(raw.lines);
        }

        content.clear();
        file.rewind()?;
        file.take(MAX_DECODED_BYTES).read_to_end(content)?;
        let Some(text) = decode_text(content) else { return Ok(raw.lines) };
        self.search_text(&if text.contains('\n') { text } else { text.replace('\r', "\n") })
    }

    pub(super) fn search_text(&mut self, text: &str) -> io::Result<Lines> {
        let mut found =
            Collector { search: &self.search, limit: self.limit, lines: Lines::default(), is_binary: false };
        self.searcher.search_slice(&self.search.matcher, text.replace('\0', "").as_bytes(), &mut found)?;
        Ok(found.lines)
    }
}

/// Notices on the way whether a file is not UTF-8, which spares all others a second reading.
struct Utf8Check<'a> {
    file: &'a File,
    is_on: bool,
    has_failed: bool,
}

impl Read for Utf8Check<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        let bytes = &buffer[..count];
        if self.is_on && !bytes.is_ascii() {
            // A read may start and end inside a character.
            let start = bytes.iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count();
            self.has_failed |=
                str::from_utf8(&bytes[start..]).is_err_and(|error| error.error_len().is_some());
        }
        Ok(count)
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
        self.lines.needs_decoding |=
            text.as_bytes() != bytes || (!text.ends_with('\n') && text.contains('\r'));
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
