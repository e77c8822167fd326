//! What the user asked to pull: `ID`, `OWNER/REPO` or `OWNER/REPO:FILE`.

use super::{Model, list};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spec<'a> {
    Listed(&'static Model),
    /// `file` is a path in the repository, a file's name, or a quantisation such as "Q4_K_M".
    Repo {
        repo: &'a str,
        file: Option<&'a str>,
    },
}

impl<'a> Spec<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self> {
        let text = text.trim();
        let by_repo = || list::with_embedder().find(|model| model.repo.eq_ignore_ascii_case(text));
        if let Some(model) = Model::find(text).or_else(by_repo) {
            return Ok(Self::Listed(model));
        }
        let (repo, file) = text.split_once(':').map_or((text, None), |(repo, file)| (repo, Some(file)));
        if is_repo(repo) && file.is_none_or(is_inner_path) {
            Ok(Self::Repo { repo, file })
        } else {
            Err(Error::BadSpec(text.to_owned()))
        }
    }
}

pub(super) fn is_repo(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    text.split('/').count() == 2 && text.chars().all(allowed) && is_inner_path(text)
}

/// Whether `path` stays inside any folder that it is joined to, on every platform.
pub(super) fn is_inner_path(path: &str) -> bool {
    let odd = |c: char| c.is_control() || c == '\\' || c == ':';
    path.split('/').all(|part| !part.is_empty() && !part.starts_with('.') && !part.contains(odd))
}
