//! What the host knows of a chat's folder without asking a model: its files, those that a message names, and
//! the passages that bear on it. It knows nothing of turns or models.

mod context;
mod hop;
mod indexer;
mod link;
mod map;
mod mentions;
mod targets;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use levpro_catalog::DataFolder;
use levpro_search::{Searcher, excerpt};
use levpro_workspace::Workspace;

pub(crate) use self::context::{Budget, Needs};
use self::context::{Gatherer, Search};
pub(crate) use self::map::View;
pub(crate) use self::mentions::Mentions;
use crate::sync::Locked;
use crate::workspace_root::WorkspaceRoot;
use crate::{Error, ErrorKind, FolderContext};
pub(crate) use levpro_search::excerpt::quotes;
pub(crate) use levpro_search::listing::{Kind, Listing, extension, has_picture_name, split_path, title};

/// A folder is listed for every message, so a larger one loses its depths.
const MAX_ENTRIES: usize = 20_000;
/// How long a message waits for the index. The rest is read before later messages.
const INDEXING_TIME: Duration = Duration::from_secs(10);
/// What is wanted stands near the start, and pasted text after it would only mislead.
const MAX_REQUEST_BYTES: usize = 2000;

/// A folder as one message sees it.
pub(crate) struct Folder {
    pub(crate) listing: Listing,
    pub(crate) mentions: Mentions,
    request: String,
    /// Missing where the folder's content is not to be shown.
    content: Option<Content>,
}

struct Content {
    searcher: Mutex<Searcher>,
    search: Search,
    /// The files that the index has not caught up with.
    unread: HashSet<String>,
}

/// Looks at one place.
#[derive(Clone)]
pub(crate) struct Reader {
    pub(crate) executable: PathBuf,
    pub(crate) data: DataFolder,
    pub(crate) root: WorkspaceRoot,
}

impl Reader {
    /// Only the names of files.
    pub(crate) async fn list(&self, request: &str) -> Result<Folder, Error> {
        let workspace: Workspace = self.root.open(&self.data)?;
        let request = request[..request.floor_char_boundary(MAX_REQUEST_BYTES)].to_owned();
        blocking(move || {
            let listing = Listing::of(&workspace, MAX_ENTRIES);
            Ok(Folder { mentions: Mentions::find(&request, &listing), listing, request, content: None })
        })
        .await
    }

    /// Updates the index, and searches it. `earlier` is the message before, which a follow-up leans on.
    pub(crate) async fn search(&self, request: &str, earlier: &str) -> Result<Folder, Error> {
        let folder = self.list(request).await?;
        let Self { executable, data, root } = self.clone();
        let (mut folder, mut searcher, is_current) = blocking(move || {
            let mut searcher = Searcher::open(&data, &root.path, &executable).map_err(failure)?;
            let backlog =
                searcher.guarded(|searcher| Ok(searcher.index.backlog(&folder.listing)?)).map_err(failure)?;
            let waiting = searcher.index.unrecognised().unwrap_or_default();
            let names_a_scan =
                folder.mentions.files.iter().any(|path| waiting.contains(path) && !has_picture_name(path));
            let is_current = !names_a_scan
                && backlog.unread.is_empty()
                && (backlog.gone.is_empty() || folder.listing.is_cut);
            Ok((folder, searcher, is_current))
        })
        .await?;
        if !is_current {
            // Running out of time leaves files unread, which the user is told.
            let _ = tokio::time::timeout(INDEXING_TIME, self.index_words(&folder.mentions.files)).await;
        }
        let earlier = earlier[..earlier.floor_char_boundary(MAX_REQUEST_BYTES)].to_owned();
        blocking(move || {
            let (search, unread) =
                searcher.guarded(|searcher| folder.search_in(searcher, &earlier)).map_err(failure)?;
            folder.content = Some(Content { searcher: Mutex::new(searcher), search, unread });
            Ok(folder)
        })
        .await
    }
}

impl Content {
    fn text(&self, path: &str) -> Result<String, String> {
        match self.searcher.locked().index.content(path) {
            Ok(Some(content)) if !self.unread.contains(path) => content,
            Ok(_) => Err("It has not been indexed yet.".to_owned()),
            Err(error) => Err(error.to_string()),
        }
    }
}

impl Folder {
    /// With the files that the index has not caught up with.
    fn search_in(
        &self,
        searcher: &mut Searcher,
        earlier: &str,
    ) -> Result<(Search, HashSet<String>), levpro_search::Error> {
        let backlog = searcher.index.backlog(&self.listing)?;
        let unread: HashSet<String> = backlog.unread.iter().map(|file| file.path.clone()).collect();
        let stale = unread.iter().chain(&backlog.gone).map(String::as_str).collect();
        Ok((Search::run(searcher, &self.request, earlier, &stale)?, unread))
    }

    pub(crate) fn is_searched(&self) -> bool {
        self.content.is_some()
    }

    /// How many files the search did not cover.
    pub(crate) fn unread(&self) -> usize {
        self.content.as_ref().map_or(0, |content| content.unread.len())
    }

    /// How many documents have pages that are yet to be recognised.
    pub(crate) fn unread_scans(&self) -> usize {
        let waiting =
            self.content.as_ref().and_then(|content| content.searcher.locked().index.unrecognised().ok());
        waiting.iter().flatten().filter(|path| !has_picture_name(path)).count()
    }

    /// A file's text as it was when the message was sent.
    pub(crate) fn text(&self, path: &str) -> Option<String> {
        self.content.as_ref()?.text(path).ok()
    }

    /// The same, unless the index holds only a part of it, or holds it as markup.
    pub(crate) fn whole_text(&self, path: &str) -> Option<String> {
        let at = self.listing.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        let is_page = matches!(&*extension(path).to_lowercase(), "html" | "htm");
        if self.listing.files[at].is_read_in_part() || is_page {
            return None;
        }
        self.text(path).filter(|text| !levpro_documents::has_unread_pages(text))
    }

    pub(crate) fn opening(&self, path: &str, chars: usize) -> Option<String> {
        let content = self.content.as_ref().filter(|content| !content.unread.contains(path))?;
        content.searcher.locked().index.opening(path, chars).ok().flatten()
    }

    /// The file with the best passage, and the share of the message's words that the passage holds.
    pub(crate) fn best_passage(&self) -> Option<(&str, f32)> {
        self.content.as_ref()?.search.best()
    }

    /// The most of the message's words that a few sentences of any file hold.
    pub(crate) fn best_window(&self) -> f32 {
        self.content.as_ref().map_or(0.0, |content| content.search.best_window())
    }

    /// Every file with how well it fits the message, the best first.
    pub(crate) fn likely_files(&self) -> Vec<(&str, f32)> {
        let ranked =
            self.content.as_ref().map(|content| content.search.likely_files(&self.listing, &self.mentions));
        ranked.unwrap_or_default()
    }

    /// How many rows of a table fit the message best.
    pub(crate) fn best_rows(&self, path: &str) -> usize {
        let (Some(content), Some(text)) = (&self.content, self.text(path)) else { return 0 };
        excerpt::best_rows(&text, &content.search.query)
    }

    /// The files that the message speaks of by their kind, or by words in their names.
    pub(crate) fn targets(&self) -> HashSet<&str> {
        let groups = targets::groups(&self.listing, &self.request, &self.mentions);
        groups.into_iter().flat_map(|group| group.files).collect()
    }

    /// Empty if the folder was not searched.
    pub(crate) async fn context(self: &Arc<Self>, needs: Needs) -> Result<FolderContext, Error> {
        let folder = self.clone();
        blocking(move || {
            let Self { listing, mentions, request, content: Some(content) } = &*folder else {
                return Ok(FolderContext::default());
            };
            let text = |path: &str| content.text(path);
            Ok(Gatherer { request, listing, mentions, search: &content.search, content: &text }
                .gather(&needs))
        })
        .await
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    tokio::task::spawn_blocking(work).await.map_err(failure)?
}

fn failure(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    ErrorKind::Storage.caused_by(cause)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use levpro_search::listing::File;

    pub(super) fn listing(paths: &[&str]) -> Listing {
        let paths: BTreeSet<&str> = paths.iter().copied().collect();
        let above = |path: &&str| {
            path.match_indices('/').map(|(slash, _)| path[..slash].to_owned()).collect::<Vec<_>>()
        };
        let folders: BTreeSet<String> = paths.iter().flat_map(above).collect();
        let files = paths.iter().map(|path| File { path: (*path).to_owned(), size: 0, modified: 0 });
        Listing { files: files.collect(), folders: folders.into_iter().collect(), ..Listing::default() }
    }
}
