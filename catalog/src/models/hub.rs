//! The Hugging Face hub, or a mirror of it: what a repository holds, and where its files are.

use std::collections::HashSet;
use std::path::Path;

use reqwest::Url;
use reqwest::header::{HeaderMap, LINK};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::spec::{is_inner_path, is_repo};
use super::{Fit, gguf_name};
use crate::job::Job;
use crate::net::{Download, Remote};
use crate::{Error, Result};

const OFFICIAL_HUB: &str = "https://huggingface.co";
pub(super) const LATEST: &str = "main";
const MAX_PAGES: usize = 100;

/// One GGUF edition of a repository's model. Pull it as `REPO:FILE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RepoFile {
    /// Its path in the repository; of a split model, that of the first part.
    pub file: String,
    /// Such as "Q4_K_M", when the name says.
    pub quantisation: Option<String>,
    pub bytes: u64,
    pub fit: Fit,
}

/// The GGUF files of a repository on the hub, smallest first.
pub async fn quantisations(repo: &str) -> Result<Vec<RepoFile>> {
    let repo = repo.trim();
    if !is_repo(repo) {
        return Err(Error::BadSpec(repo.to_owned()));
    }
    let hub = Hub::from_env()?;
    hub.tree(repo, LATEST, &mut Job::new(drop, &CancellationToken::new())).await?.editions()
}

pub(super) struct Hub(pub(super) Remote);

/// The files of a repository at one revision.
pub(super) struct Tree {
    repo: String,
    revision: &'static str,
    files: Vec<TreeFile>,
}

#[derive(Deserialize)]
pub(super) struct TreeFile {
    #[serde(rename = "type")]
    kind: String,
    pub(super) path: String,
    #[serde(default)]
    size: u64,
    lfs: Option<Lfs>,
}

#[derive(Deserialize)]
struct Lfs {
    oid: String,
}

impl Hub {
    pub(super) fn from_env() -> Result<Self> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let remote = Remote::new(variable("HF_ENDPOINT").as_deref().unwrap_or(OFFICIAL_HUB), "HF_ENDPOINT")?;
        match variable("HF_TOKEN") {
            Some(token) => remote.with_token(&token, "HF_TOKEN").map(Self),
            None => Ok(Self(remote)),
        }
    }

    pub(super) async fn tree(&self, repo: &str, revision: &'static str, job: &mut Job<'_>) -> Result<Tree> {
        let mut first = self.0.url(&format!("api/models/{repo}/tree/{revision}"));
        first.set_query(Some("recursive=true"));
        let (mut next, mut seen, mut files) = (Some(first), HashSet::new(), Vec::new());
        while let Some(url) = next.filter(|url| seen.len() < MAX_PAGES && seen.insert(url.clone())) {
            let (headers, body) = self.0.document(&url, repo, job).await?;
            let page: Vec<TreeFile> = serde_json::from_slice(&body)
                .map_err(|_| self.0.bad_answer(format!("no list of files for {repo}")))?;
            files.extend(page.into_iter().filter(|file| file.kind == "file" && is_inner_path(&file.path)));
            next = next_page(&url, &headers);
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        Ok(Tree { repo: repo.to_owned(), revision, files })
    }

    /// The download of the file at `path` in `tree` to the same path under `folder`.
    pub(super) fn download(&self, tree: &Tree, path: &str, folder: &Path) -> Result<Download> {
        let file = tree.get(path).ok_or_else(|| self.0.bad_answer(format!("{} lacks {path}", tree.repo)))?;
        Ok(Download {
            url: self.0.url(&format!("{}/resolve/{}/{path}", tree.repo, tree.revision)),
            path: folder.join(path),
            size: Some(file.size),
            // The hub keeps a sha256 for all weights, but not for small text files.
            sha256: file.lfs.as_ref().map(|lfs| lfs.oid.clone()),
        })
    }
}

impl Tree {
    pub(super) fn files(&self) -> &[TreeFile] {
        &self.files
    }

    fn get(&self, path: &str) -> Option<&TreeFile> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The smallest projector, which is as a rule in 8 or 16 bits.
    pub(super) fn projector(&self) -> Option<&str> {
        let projectors = self.files.iter().filter(|file| super::projector::is_projector(&file.path));
        projectors.min_by_key(|file| file.size).map(|file| file.path.as_str())
    }

    /// The models that can be loaded from here, smallest first; never none.
    pub(super) fn editions(&self) -> Result<Vec<RepoFile>> {
        let edition = |file: &TreeFile| {
            gguf_name::model_stem(&file.path)?;
            let parts = gguf_name::parts(&file.path);
            let bytes =
                parts.iter().try_fold(0_u64, |sum, part| Some(sum.saturating_add(self.get(part)?.size)))?;
            let quantisation = gguf_name::quantisation(&file.path);
            Some(RepoFile { file: file.path.clone(), quantisation, bytes, fit: Fit::of(bytes) })
        };
        let mut editions: Vec<_> = self.files.iter().filter_map(edition).collect();
        editions.sort_by_key(|edition| edition.bytes);
        if editions.is_empty() { Err(Error::NoGguf(self.repo.clone())) } else { Ok(editions) }
    }
}

fn next_page(current: &Url, headers: &HeaderMap) -> Option<Url> {
    let links = headers.get(LINK)?.to_str().ok()?;
    let mut links = links.split('<').filter_map(|link| link.split_once('>'));
    current.join(links.find(|(_, relation)| relation.contains("rel=\"next\""))?.0).ok()
}
