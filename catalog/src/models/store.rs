//! The models in the data folder.
//!
//! A listed model lies directly in `models/`, one from any other repository in `models/OWNER/REPO/`,
//! and an unfinished download in `models/.partial/`.

use std::path::{Path, PathBuf};

use super::spec::Spec;
use super::{EMBEDDER, Model, gguf_name, list};
use crate::error::IoContext;
use crate::folder::{children, file_name, remove_tree};
use crate::{DataFolder, Error, Result};

/// Deep enough for every layout that we know, and a bound on links that form a loop.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct InstalledModel {
    /// A listed id, `OWNER/REPO:FILE`, or the name of a file that the user put in `models/`.
    pub id: String,
    pub name: String,
    pub path: PathBuf,
    pub bytes: u64,
}

/// The chat models: the listed ones first, in the list's order, then the others.
pub fn installed(folder: &DataFolder) -> Vec<InstalledModel> {
    let root = folder.models();
    let mut models: Vec<_> = files_under(&root).iter().filter_map(|file| describe(&root, file)).collect();
    models.retain(|model| model.id != EMBEDDER.id);
    models.sort_by_key(|model| list().iter().position(|listed| listed.id == model.id).unwrap_or(usize::MAX));
    models
}

/// The embedder's file, if it is installed.
pub fn embedder(folder: &DataFolder) -> Option<PathBuf> {
    find_spec(folder, Spec::Listed(&EMBEDDER)).map(|model| model.path)
}

/// The GGUF file that an id, the name of an installed model or a path stands for.
pub fn resolve(folder: &DataFolder, id_or_file: &str) -> Result<PathBuf> {
    let path = Path::new(id_or_file);
    if Model::find(id_or_file).is_none() && path.is_file() {
        return std::path::absolute(path).or_cannot("find", path);
    }
    match (find(folder, id_or_file), Spec::parse(id_or_file)) {
        (Some(model), _) => Ok(model.path),
        (None, Ok(Spec::Listed(model))) => Err(Error::ModelNotInstalled(model.id.to_owned())),
        (None, Ok(Spec::Repo { file: Some(_), .. })) => Err(Error::ModelNotInstalled(id_or_file.to_owned())),
        (None, _) => Err(Error::UnknownModel(id_or_file.to_owned())),
    }
}

/// Deletes a model, or its unfinished download, from the data folder. Never touches a file elsewhere.
pub fn remove(folder: &DataFolder, id: &str) -> Result<()> {
    let model = find(folder, id);
    if let Some(model) = &model {
        for part in files_of(&model.path) {
            std::fs::remove_file(&part).or_cannot("remove", &part)?;
        }
        let _ = std::fs::remove_file(
            model.path.with_file_name(super::projector::name_for(&file_name(&model.path))),
        );
        // Prunes the folders that this left empty; the first that is not ends it.
        let root = folder.models();
        let mut parents = model.path.ancestors().skip(1).take_while(|parent| *parent != root);
        let _ = parents.try_for_each(std::fs::remove_dir);
    }
    let mut discarded = false;
    if let Ok(spec) = Spec::parse(id)
        && let Some(_no_download_runs) = folder.try_lock(&job_key(spec))?
    {
        discarded = remove_tree(&staging(folder, spec))?;
    }
    if model.is_some() || discarded { Ok(()) } else { Err(Error::UnknownModel(id.to_owned())) }
}

fn find(folder: &DataFolder, text: &str) -> Option<InstalledModel> {
    let mut named = installed(folder).into_iter();
    let by_spec = Spec::parse(text).ok().and_then(|spec| find_spec(folder, spec));
    by_spec.or_else(|| named.find(|model| model.id == text || model.name.eq_ignore_ascii_case(text)))
}

pub(super) fn find_spec(folder: &DataFolder, spec: Spec) -> Option<InstalledModel> {
    match spec {
        Spec::Listed(model) => describe(&folder.models(), model.file),
        Spec::Repo { repo, file } => installed(folder).into_iter().find(|model| {
            model.id.split_once(':').is_some_and(|(its_repo, its_file)| {
                its_repo.eq_ignore_ascii_case(repo) && file.is_none_or(|wanted| answers_to(its_file, wanted))
            })
        }),
    }
}

/// Whether `wanted` is the path, the name or the quantisation of a repository's `file`.
pub(super) fn answers_to(file: &str, wanted: &str) -> bool {
    file == wanted
        || file.rsplit('/').next() == Some(wanted)
        || gguf_name::quantisation(file).is_some_and(|label| label.eq_ignore_ascii_case(wanted))
}

/// Names the lock and the staging folder of a download.
pub(super) fn job_key(spec: Spec) -> String {
    match spec {
        Spec::Listed(model) => format!("model-{}", model.id),
        Spec::Repo { repo, .. } => format!("repo-{}", repo.to_ascii_lowercase().replace('/', "--")),
    }
}

pub(super) fn staging(folder: &DataFolder, spec: Spec) -> PathBuf {
    folder.models().join(".partial").join(job_key(spec))
}

pub(super) fn describe(root: &Path, file: &str) -> Option<InstalledModel> {
    let stem = gguf_name::model_stem(file)?;
    let path = root.join(file);
    let bytes = whole_size(&path)?;
    let listed = list::with_embedder().find(|model| model.file == file);
    let (id, name) = match (listed, file.splitn(3, '/').collect::<Vec<_>>().as_slice()) {
        (Some(model), _) => (model.id.to_owned(), model.name),
        (None, [owner, repo, inner]) => (format!("{owner}/{repo}:{inner}"), stem),
        (None, _) => (file.to_owned(), stem),
    };
    Some(InstalledModel { id, name: name.to_owned(), path, bytes })
}

/// The size of a model with all its parts, if they are all there.
pub(super) fn whole_size(first: &Path) -> Option<u64> {
    files_of(first).iter().map(|part| Some(part.metadata().ok()?.len())).sum()
}

fn files_of(first: &Path) -> Vec<PathBuf> {
    gguf_name::parts(&file_name(first)).iter().map(|part| first.with_file_name(part)).collect()
}

/// The files under `root` that are not hidden, as sorted relative paths with forward slashes.
pub(super) fn files_under(root: &Path) -> Vec<String> {
    fn walk(folder: &Path, prefix: &str, depth: usize, found: &mut Vec<String>) {
        for path in children(folder) {
            let name = file_name(&path);
            if name.starts_with('.') {
                continue;
            }
            if path.is_file() {
                found.push(format!("{prefix}{name}"));
            } else if depth < MAX_DEPTH {
                walk(&path, &format!("{prefix}{name}/"), depth + 1, found);
            }
        }
    }
    let mut found = Vec::new();
    walk(root, "", 0, &mut found);
    found
}
