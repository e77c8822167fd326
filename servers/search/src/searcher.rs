//! Keeps one folder's index current, and searches it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use levpro_catalog::{DataFolder, models};
use levpro_documents::{ReadError, Reader, Reading, has_document_name, is_picture, page_at, tesseract};
use levpro_workspace::{End, MAX_FILE_MIB, Workspace, is_pdf};
use serde::Serialize;

use crate::embedder::Embedder;
use crate::index::UNRECOGNISED;
use crate::listing::{self, File, Kind, Listing};
use crate::ranking::Vectors;
use crate::words::Query;
use crate::{Error, Hit, Index, IndexFolder};

const CANDIDATES: usize = 50;
const NAMED_FAILURES: usize = 3;

const NOT_RECOGNISED_YET: &str = "It is probably a scan, and has not been recognised. `levpro index` does that, given Tesseract or a model that sees.";

pub struct Searcher {
    pub index: Index,
    folder: IndexFolder,
    workspace: Workspace,
    data: DataFolder,
    executable: PathBuf,
    embedder: Option<Embedder>,
    vectors: Vectors,
}

#[derive(Serialize)]
pub struct Found {
    pub hits: Vec<Passage>,
    /// Where the search could not look.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Passage {
    pub path: String,
    pub text: String,
    /// From 1, in the text that `read_text_file` gives.
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    pub score: f32,
}

impl Searcher {
    /// `executable` is `levpro`, which parses and embeds.
    pub fn open(data: &DataFolder, root: &Path, executable: &Path) -> Result<Self, Error> {
        let workspace = Workspace::open(root, Some(data.root()))?;
        let folder = IndexFolder::of(data, workspace.root());
        let (index, data, executable) = (folder.open()?, data.clone(), executable.to_owned());
        Ok(Self { index, folder, workspace, data, executable, embedder: None, vectors: Vectors::default() })
    }

    pub fn list(&self, max_entries: usize) -> Listing {
        Listing::of(&self.workspace, max_entries)
    }

    /// Runs `work`, and drops the index if that shows it to be damaged.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        work(self).inspect_err(|error| self.folder.recover_from(error))
    }

    /// Reads the words of the files that changed, those in `first` before the others. `go_on` is told how many are
    /// done, of how many, and may stop it. Returns how many are left.
    pub fn update(
        &self,
        listing: &Listing,
        first: &[String],
        mut go_on: impl FnMut(usize, usize) -> bool,
    ) -> Result<usize, Error> {
        let _lock = self.folder.lock("words")?;
        let mut backlog = self.index.backlog(listing)?;
        // What lies beyond a listing that was cut may well be there.
        for path in backlog.gone.iter().filter(|path| !listing.is_cut || self.workspace.info(path).is_err()) {
            self.index.remove(path)?;
        }
        // Small files first, so that a run which is cut short has covered most.
        backlog.unread.sort_by_key(|file| (!first.contains(&file.path), file.size));
        let reader = Reader::new(self.executable.clone());
        for (done, file) in backlog.unread.iter().enumerate() {
            if !go_on(done, backlog.unread.len()) {
                return Ok(backlog.unread.len() - done);
            }
            if has_document_name(&file.path) {
                self.index.note_attempt(file)?;
            }
            if listing::has_picture_name(&file.path) {
                self.index.put(file, Err(&ReadError::Binary.to_string()), UNRECOGNISED)?;
            } else if listing::extension(&file.path).eq_ignore_ascii_case("pdf") {
                self.read_print(&reader, file, Some(Instant::now()))?;
            } else {
                self.index.put(file, self.read(&reader, file).as_deref().map_err(String::as_str), 0)?;
            }
        }
        Ok(0)
    }

    /// Recognises the scans and pictures that [`Self::update`] has put off, those in `first` before the others.
    pub fn recognise(
        &self,
        listing: &Listing,
        first: &[String],
        patience: Option<Duration>,
    ) -> Result<(), Error> {
        let (waiting, deadline) =
            (self.index.unrecognised()?, patience.map(|patience| Instant::now() + patience));
        if waiting.is_empty() || (tesseract::languages().is_empty() && models::seeing(&self.data).is_empty())
        {
            return Ok(());
        }
        let mut files = Vec::from_iter(listing.files.iter().filter(|file| waiting.contains(&file.path)));
        files.sort_by_key(|file| {
            (!first.contains(&file.path), listing::has_picture_name(&file.path), file.size)
        });
        let reader = Reader::new(self.executable.clone()).with_models_of(Some(self.data.root().to_owned()));
        let has_time = |_: &&File| deadline.is_none_or(|deadline| Instant::now() < deadline);
        files.into_iter().take_while(has_time).try_for_each(|file| self.read_print(&reader, file, deadline))
    }

    fn read_print(&self, reader: &Reader, file: &File, deadline: Option<Instant>) -> Result<(), Error> {
        let (text, is_unfinished) = match self.workspace.read_bytes(&file.path, MAX_FILE_MIB) {
            Ok(bytes) if is_picture(&bytes) || is_pdf(&file.path, &bytes) => {
                let Reading { text, is_unfinished } = reader.recognise(&file.path, &bytes, deadline);
                (text.map_err(|error| error.to_string()), is_unfinished)
            }
            _ => (self.read(reader, file), false),
        };
        let text =
            text.as_deref().map_err(|cause| if is_unfinished { NOT_RECOGNISED_YET } else { cause.as_str() });
        Ok(self.index.put(file, text, if is_unfinished { UNRECOGNISED } else { 0 })?)
    }

    fn read(&self, reader: &Reader, file: &File) -> Result<String, String> {
        if Kind::of(&file.path) == Kind::Binary {
            return Err(ReadError::Binary.to_string());
        } else if file.is_read_in_part() {
            return self.workspace.read_end(&file.path, End::Head).map_err(|error| error.to_string());
        }
        reader.read(&self.workspace, &file.path, None).map(|decoded| decoded.text).map_err(
            |error| match error {
                levpro_documents::Error::Read { source, .. } => source.to_string(),
                other => other.to_string(),
            },
        )
    }

    pub fn has_embedder(&self) -> bool {
        models::embedder(&self.data).is_some()
    }

    /// Gives each passage a vector, if the embedder is installed. `go_on` is as in [`Self::update`].
    pub fn embed_all(&mut self, mut go_on: impl FnMut(usize, usize) -> bool) -> Result<(), Error> {
        if !self.has_embedder() {
            return Ok(());
        }
        let _lock = self.folder.lock("vectors")?;
        let digests = self.index.unembedded()?;
        let mut texts = HashMap::new();
        for (done, digest) in digests.iter().enumerate() {
            if !go_on(done, digests.len()) {
                return Ok(());
            }
            let Some(hit) = self.index.passages_with(*digest, 1)?.pop() else { continue };
            if !texts.contains_key(&hit.path) {
                texts.clear();
            }
            let Some(passage) = self.text_of(&hit.path, &mut texts)?.get(hit.span) else { continue };
            let vector = self.embed(passage)?;
            self.index.put_vector(*digest, &vector)?;
        }
        Ok(self.index.drop_unused_vectors()?)
    }

    /// The best passages for `query`, which was made of `request`. If meaning fails, words alone serve.
    pub fn rank(
        &mut self,
        request: &str,
        query: &Query,
        limit: usize,
    ) -> Result<(Vec<Hit>, Option<Error>), Error> {
        let hits = self.index.search(query, limit)?;
        self.vectors.refresh(&self.index)?;
        if self.vectors.is_empty() || !self.has_embedder() || request.trim().is_empty() {
            return Ok((hits, None));
        }
        Ok(match self.embed(request) {
            Ok(question) => {
                (self.vectors.rerank(&self.index, &question, query.foreign_share(), hits, limit)?, None)
            }
            Err(error) => (hits, Some(error)),
        })
    }

    /// Brings the words up to date, for at most `patience`, and searches.
    pub fn search(
        &mut self,
        request: &str,
        limit: usize,
        patience: Option<Duration>,
    ) -> Result<Found, Error> {
        let (listing, started) = (self.list(listing::MAX_ENTRIES), Instant::now());
        let unread =
            self.update(&listing, &[], |_, _| patience.is_none_or(|patience| started.elapsed() < patience))?;
        self.recognise(&listing, &[], patience.map(|patience| patience.saturating_sub(started.elapsed())))?;
        let stale: HashSet<&str> = match unread {
            0 => HashSet::new(),
            _ => self.index.backlog(&listing)?.unread.into_iter().map(|file| file.path.as_str()).collect(),
        };
        let query = self.index.query(request, "")?;
        let (ranked, failure) = self.rank(request, &query, CANDIDATES.max(limit))?;
        let (mut hits, mut texts) = (Vec::new(), HashMap::new());
        for Hit { path, span, score, .. } in
            ranked.into_iter().filter(|hit| !stale.contains(&*hit.path)).take(limit)
        {
            let whole = self.text_of(&path, &mut texts)?;
            // Another process may have indexed a newer text since the search.
            let Some(text) = whole.get(span.clone()) else { continue };
            let page =
                listing::extension(&path).eq_ignore_ascii_case("pdf").then(|| page_at(whole, span.start));
            let line = whole[..span.start].matches('\n').count() + 1;
            hits.push(Passage { path, text: text.trim().to_owned(), line, page, score });
        }
        let mut notes = self.gaps(&listing)?;
        notes.extend(
            (unread > 0).then(|| format!("{unread} files are not indexed yet. Search again to cover more.")),
        );
        notes.extend(failure.map(|error| error.to_string()));
        Ok(Found { hits, notes })
    }

    /// What the index does not hold of the folder, and why.
    pub fn gaps(&self, listing: &Listing) -> Result<Vec<String>, Error> {
        let binary = ReadError::Binary.to_string();
        let failures = self
            .index
            .failures()?
            .into_iter()
            .filter(|(path, reason)| *reason != binary || has_document_name(path));
        let in_part = listing
            .files
            .iter()
            .filter(|file| file.is_read_in_part() && Kind::of(&file.path) != Kind::Binary);
        let mut gaps: Vec<String> =
            failures.map(|(path, reason)| format!("Not searched: {path}. {reason}")).collect();
        gaps.extend(
            listing
                .unreadable
                .iter()
                .map(|path| format!("Not searched: the folder {path} cannot be opened.")),
        );
        gaps.extend(in_part.map(|file| format!("Only the first mebibyte of {} was searched.", file.path)));
        if gaps.len() > NAMED_FAILURES + 1 {
            let more = gaps.split_off(NAMED_FAILURES).len();
            gaps.push(format!("{more} more files or folders were not searched whole."));
        }
        gaps.extend(
            listing
                .is_cut
                .then(|| "The folder is too large to index whole. Search a folder within it.".to_owned()),
        );
        Ok(gaps)
    }

    fn embed(&mut self, text: &str) -> Result<crate::embedder::Vector, Error> {
        let mut embedder = match self.embedder.take() {
            Some(running) => running,
            None => {
                let model = models::embedder(&self.data)
                    .ok_or_else(|| Error::Embedder("it is not installed".into()))?;
                Embedder::start(&self.executable, &model)?
            }
        };
        let vector = embedder.embed(text)?;
        self.embedder = Some(embedder);
        Ok(vector)
    }

    fn text_of<'a>(&self, path: &str, known: &'a mut HashMap<String, String>) -> Result<&'a str, Error> {
        if !known.contains_key(path) {
            known.insert(path.to_owned(), self.index.content(path)?.and_then(Result::ok).unwrap_or_default());
        }
        Ok(&known[path])
    }
}

impl std::fmt::Display for Passage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.page {
            Some(page) => write!(f, "{}, page {page}:\n{}", self.path, self.text),
            None => write!(f, "{}, line {}:\n{}", self.path, self.line, self.text),
        }
    }
}
