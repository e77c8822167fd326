//! Searches the lines of many files at once, with ripgrep's own matcher and searcher.

mod file;
mod scope;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::{fmt, thread};

use grep_regex::{Error, RegexMatcher, RegexMatcherBuilder};
use levpro_documents::{Reader, has_document_name};
use levpro_workspace::{Workspace, shown};

use self::file::{FileSearcher, Lines};
pub(super) use self::scope::{Scope, is_foreign};
use crate::server::ToolError;

/// More threads than this only wait for the disk.
const MAX_THREADS: usize = 8;
/// A large folder is shared between threads in batches of this many files.
const BATCH: usize = 32;

#[derive(Clone)]
pub(super) struct Search {
    matcher: RegexMatcher,
    /// An ASCII pattern is found in most encodings without decoding them.
    is_ascii: bool,
    /// A zero in a file makes it binary, as for ripgrep, unless that file was asked for by name.
    is_thorough: bool,
    context: usize,
    /// With one, documents are searched by their text.
    reader: Option<Arc<Reader>>,
}

#[derive(Clone)]
pub(super) struct Hit {
    pub(super) path: String,
    /// Counted from 1.
    pub(super) line: usize,
    pub(super) text: String,
    pub(super) is_context: bool,
}

impl fmt::Display for Hit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.is_context { '-' } else { ':' };
        write!(f, "{}{mark}{}{mark} {}", self.path, self.line, self.text)
    }
}

pub(super) struct Found {
    /// The first matches in the order of their paths, with their context.
    pub(super) hits: Vec<Hit>,
    /// Of all matching lines, kept or not.
    pub(super) total: usize,
    /// The files and folders that could not be read.
    pub(super) unreadable: Vec<String>,
}

impl Search {
    pub(super) fn regex(pattern: &str, ignore_case: bool) -> Result<Self, Error> {
        Self::new(pattern, RegexMatcherBuilder::new().case_insensitive(ignore_case))
    }

    pub(super) fn literal(text: &str, ignore_case: bool) -> Result<Self, Error> {
        Self::new(text, RegexMatcherBuilder::new().case_insensitive(ignore_case).fixed_strings(true))
    }

    fn new(pattern: &str, builder: &mut RegexMatcherBuilder) -> Result<Self, Error> {
        let matcher = builder.multi_line(true).crlf(true).line_terminator(Some(b'\n')).build(pattern)?;
        Ok(Self { matcher, is_ascii: pattern.is_ascii(), is_thorough: false, context: 0, reader: None })
    }

    pub(super) fn with_context(self, context: usize) -> Self {
        Self { context, ..self }
    }

    pub(super) fn with_documents(self, reader: Arc<Reader>) -> Self {
        Self { reader: Some(reader), ..self }
    }

    /// Keeps at most `limit` matching lines.
    pub(super) fn run(
        mut self,
        workspace: &Workspace,
        scope: &Scope,
        limit: usize,
    ) -> Result<Found, ToolError> {
        self.is_thorough = scope.is_one_file(workspace)?;
        let search = &self;
        let (batches, queue) = mpsc::channel::<(PathBuf, Vec<String>)>();
        let (results, finished) = mpsc::channel();
        let queue = Mutex::new(queue);
        let next = || queue.lock().ok()?.recv().ok();
        let unreadable = thread::scope(|threads| {
            for _ in 0..thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS) {
                let results = results.clone();
                threads.spawn(move || {
                    results.send(search.search_batches(workspace, std::iter::from_fn(next), limit))
                });
            }
            scope.walk(workspace, move |folder, names| {
                // The queue outlives the walk, so sending cannot fail.
                names.chunks(BATCH).for_each(|names| _ = batches.send((folder.to_owned(), names.to_vec())));
            })
        })?;

        let mut all = Firsts { unreadable, ..Firsts::default() };
        for firsts in finished.try_iter() {
            all.total += firsts.total;
            all.unreadable.extend(firsts.unreadable);
            all.files.extend(firsts.files);
        }
        Ok(all.into_found(limit, self.context))
    }

    fn search_batches(
        &self,
        workspace: &Workspace,
        batches: impl Iterator<Item = (PathBuf, Vec<String>)>,
        limit: usize,
    ) -> Firsts {
        // Threads that share a regex contend for its scratch space.
        let (mut searcher, mut firsts) = (FileSearcher::new(self.clone(), limit), Firsts::default());
        for (path, names) in batches {
            let folder = workspace.folder(&path).ok();
            for name in names {
                let shown = || shown(&path.join(&name));
                let by_reader =
                    self.reader.as_ref().map(|reader| move || reader.read(workspace, &shown(), None));
                let is_parsed = by_reader.is_some() && has_document_name(&name);
                let file =
                    if is_parsed { None } else { folder.as_ref().and_then(|folder| folder.open(&name)) };
                // A name that is not UTF-8 opens only by its whole path.
                let lines = match (file, by_reader) {
                    (Some(file), _) => searcher.search(&file).ok(),
                    (None, Some(read)) => {
                        read().ok().and_then(|decoded| searcher.search_text(&decoded.text).ok())
                    }
                    (None, None) => None,
                };
                match lines {
                    Some(lines) if lines.matches > 0 => firsts.add(shown(), lines, limit),
                    Some(_) => {}
                    None => firsts.unreadable.push(shown()),
                }
            }
        }
        firsts
    }
}

/// The files that hold the first matches, so that memory is bounded and the result never depends on timing.
#[derive(Default)]
struct Firsts {
    files: BTreeMap<String, Lines>,
    in_files: usize,
    unreadable: Vec<String>,
    total: usize,
}

impl Firsts {
    fn add(&mut self, path: String, lines: Lines, limit: usize) {
        self.total += lines.matches;
        self.in_files += lines.matches;
        self.files.insert(path, lines);
        while let Some(last) =
            self.files.last_entry().filter(|last| self.in_files - last.get().matches >= limit)
        {
            self.in_files -= last.remove().matches;
        }
    }

    fn into_found(mut self, limit: usize, context: usize) -> Found {
        self.unreadable.sort();
        let mut hits = self.files.into_iter().flat_map(|(path, lines)| {
            lines.kept.into_iter().map(move |hit| Hit { path: path.clone(), ..hit })
        });
        let (mut kept, mut matches) = (Vec::new(), 0);
        while matches < limit
            && let Some(hit) = hits.next()
        {
            matches += usize::from(!hit.is_context);
            kept.push(hit);
        }
        if let Some(last) = kept.last().cloned() {
            kept.extend(hits.take_while(|hit| {
                hit.is_context && hit.path == last.path && hit.line <= last.line + context
            }));
        }
        Found { hits: kept, total: self.total, unreadable: self.unreadable }
    }
}
