//! Getting a model from the hub into the data folder, converting it if need be.

use std::path::Path;

use tokio_util::sync::CancellationToken;

use super::hub::{Hub, LATEST, RepoFile};
use super::list::{Source, fall_back};
use super::projector::{PROJECTOR_SUFFIX, is_projector, name_for, projector_of};
use super::spec::Spec;
use super::{Fit, InstalledModel, Model, Quantisation, gguf_name, recommended, store};
use crate::folder::file_name;
use crate::folder::{move_into_place, remove_tree};
use crate::job::Job;
use crate::net::{Download, ensure_space};
use crate::{DataFolder, Error, Progress, Result};

/// What a converter reads beside the weights.
const DESCRIPTIONS: [&str; 3] = ["config.json", "tokenizer.json", "tokenizer_config.json"];
/// Newer repositories keep it in a file of its own.
const TEMPLATE: &str = "chat_template.jinja";
/// The usual balance of size and quality, best first.
const PREFERRED: [&str; 3] = ["Q4_K_M", "Q4_0", "Q4_K_S"];

/// Turns the safetensors in a folder (the first path) into a GGUF file (the second). It may block. It
/// reports `(done, total)` through its last argument, and stops when that answers false.
pub trait Convert:
    FnOnce(&Path, &Path, Quantisation, &mut dyn FnMut(u64, u64) -> bool) -> Result<(), String> + Send + 'static
{
}

impl<F> Convert for F where
    F: FnOnce(&Path, &Path, Quantisation, &mut dyn FnMut(u64, u64) -> bool) -> Result<(), String>
        + Send
        + 'static
{
}

/// Downloads `spec`, which is `ID`, `OWNER/REPO` or `OWNER/REPO:FILE`, unless it is installed. With `:mmproj` after
/// it, an installed model gets the projector that it lacks.
///
/// A pull that fails or is cancelled keeps what it fetched, and the next one resumes.
pub async fn pull(
    folder: &DataFolder,
    spec: &str,
    convert: impl Convert,
    progress: impl FnMut(Progress) + Send,
    cancel: &CancellationToken,
) -> Result<InstalledModel> {
    Pull { folder, hub: Hub::from_env()?, convert: Some(Box::new(convert)), job: Job::new(progress, cancel) }
        .get_named(spec)
        .await
}

/// Pulls the recommended model. If the hub refuses it, reports [`Progress::FallingBack`] and pulls the
/// list's last model instead.
pub async fn pull_recommended(
    folder: &DataFolder,
    convert: impl Convert,
    progress: impl FnMut(Progress) + Send,
    cancel: &CancellationToken,
) -> Result<InstalledModel> {
    Pull { folder, hub: Hub::from_env()?, convert: Some(Box::new(convert)), job: Job::new(progress, cancel) }
        .get_or_fall_back(recommended())
        .await
}

pub(super) struct Pull<'a> {
    pub(super) folder: &'a DataFolder,
    pub(super) hub: Hub,
    /// Taken by the conversion, of which a pull has at most one.
    pub(super) convert: Option<Box<dyn Convert>>,
    pub(super) job: Job<'a>,
}

impl Pull<'_> {
    pub(super) async fn get_named(&mut self, name: &str) -> Result<InstalledModel> {
        let to_complete = name.strip_suffix(PROJECTOR_SUFFIX);
        let spec = Spec::parse(to_complete.unwrap_or(name))?;
        let model = self.get(spec).await?;
        if to_complete.is_some() && projector_of(&model.path).is_none() {
            self.add_projector(spec, &model).await?;
        }
        Ok(model)
    }

    pub(super) async fn get_or_fall_back(&mut self, wanted: &'static Model) -> Result<InstalledModel> {
        match self.get(Spec::Listed(wanted)).await {
            Err(Error::Refused { .. } | Error::NotThePinnedFile { .. }) if wanted != fall_back() => {
                let (refused, instead) = (wanted.name.to_owned(), fall_back().name.to_owned());
                self.job.report(Progress::FallingBack { refused, instead });
                self.get(Spec::Listed(fall_back())).await
            }
            outcome => outcome,
        }
    }

    pub(super) async fn get(&mut self, spec: Spec<'_>) -> Result<InstalledModel> {
        let name = match spec {
            Spec::Listed(model) => model.name,
            Spec::Repo { repo, .. } => repo,
        };
        if let Some(model) = self.already_here(spec) {
            return Ok(model);
        }
        let _lock = self.job.lock(self.folder, &store::job_key(spec), name).await?;
        // Whoever held the lock may have fetched it.
        if let Some(model) = self.already_here(spec) {
            return Ok(model);
        }
        let staging = store::staging(self.folder, spec);
        let (prefix, file) = match spec {
            Spec::Listed(model) => {
                self.stage_listed(model, &staging).await?;
                (String::new(), model.file.to_owned())
            }
            Spec::Repo { repo, file } => {
                (format!("{repo}/"), self.stage_from_repo(repo, file, &staging).await?)
            }
        };
        let models = self.folder.models();
        move_projector(&staging, &models.join(&prefix).join(&file))?;
        for part in gguf_name::parts(&file) {
            move_into_place(&staging.join(&part), &models.join(&prefix).join(&part))?;
        }
        remove_tree(&staging)?;
        store::describe(&models, &(prefix + &file)).ok_or(Error::UnknownModel(file))
    }

    async fn add_projector(&mut self, spec: Spec<'_>, model: &InstalledModel) -> Result<()> {
        let (repo, revision) = match spec {
            Spec::Listed(Model { repo, source: Source::Gguf { revision, .. }, .. }) => (*repo, *revision),
            Spec::Listed(listed) => (listed.repo, LATEST),
            Spec::Repo { repo, .. } => (repo, LATEST),
        };
        let _lock = self.job.lock(self.folder, &store::job_key(spec), &model.name).await?;
        let (tree, staging) =
            (self.hub.tree(repo, revision, &mut self.job).await?, store::staging(self.folder, spec));
        let file = tree.projector().ok_or_else(|| Error::NoProjector(repo.to_owned()))?;
        self.download_all(&[self.hub.download(&tree, file, &staging)?], 0).await?;
        move_projector(&staging, &model.path)?;
        remove_tree(&staging).map(drop)
    }

    /// A pinned file of the wrong size was cut short after its download, so it does not count.
    fn already_here(&self, spec: Spec) -> Option<InstalledModel> {
        store::find_spec(self.folder, spec).filter(|found| match spec {
            Spec::Listed(Model { source: Source::Gguf { .. }, bytes, .. }) => found.bytes == *bytes,
            _ => true,
        })
    }

    async fn stage_listed(&mut self, model: &Model, staging: &Path) -> Result<()> {
        match model.source {
            Source::Gguf { revision, sha256 } => {
                let tree = self.hub.tree(model.repo, revision, &mut self.job).await?;
                let download = self.hub.download(&tree, model.file, staging).ok();
                let pinned = download.filter(|download| download.sha256.as_deref() == Some(sha256));
                let pinned = pinned.ok_or_else(|| Error::NotThePinnedFile {
                    repo: model.repo.to_owned(),
                    file: model.file.to_owned(),
                })?;
                let mut downloads = vec![pinned];
                if let Some(projector) = tree.projector().filter(|_| model.has_vision) {
                    downloads.push(self.hub.download(&tree, projector, staging)?);
                }
                self.download_all(&downloads, 0).await
            }
            Source::Safetensors { revision, quantisation, .. } => {
                let tree = self.hub.tree(model.repo, revision, &mut self.job).await?;
                let paths = tree.files().iter().map(|file| file.path.as_str());
                let mut files = DESCRIPTIONS.to_vec();
                let is_weights = |path: &str| path.ends_with(".safetensors") && !path.contains('/');
                files.extend(paths.filter(|path| is_weights(path) || *path == TEMPLATE));
                let sources = staging.join("sources");
                let downloads = files.iter().map(|file| self.hub.download(&tree, file, &sources));
                let downloads = downloads.collect::<Result<Vec<_>>>()?;
                self.download_all(&downloads, model.bytes).await?;
                self.convert(model, quantisation, &sources, &staging.join(model.file)).await
            }
        }
    }

    /// Returns the path, in the repository and under `staging`, of the file that was chosen.
    async fn stage_from_repo(&mut self, repo: &str, wanted: Option<&str>, staging: &Path) -> Result<String> {
        let tree = self.hub.tree(repo, LATEST, &mut self.job).await?;
        let editions = tree.editions()?;
        let chosen = choose(&editions, wanted).ok_or_else(|| Error::NoSuchFile {
            repo: repo.to_owned(),
            file: wanted.unwrap_or_default().to_owned(),
            choices: editions.iter().map(|edition| edition.file.clone()).collect(),
        })?;
        let parts = gguf_name::parts(&chosen.file);
        let files = parts.iter().map(String::as_str).chain(tree.projector());
        let downloads = files.map(|part| self.hub.download(&tree, part, staging));
        let downloads = downloads.collect::<Result<Vec<_>>>()?;
        self.download_all(&downloads, 0).await?;
        Ok(chosen.file.clone())
    }

    async fn download_all(&mut self, downloads: &[Download], bytes_to_spare: u64) -> Result<()> {
        let needed = downloads.iter().map(Download::missing_bytes).fold(bytes_to_spare, u64::saturating_add);
        ensure_space(&self.folder.models(), needed)?;
        for download in downloads {
            download.run(&self.hub.0, &mut self.job).await?;
        }
        Ok(())
    }

    async fn convert(
        &mut self,
        model: &Model,
        to: Quantisation,
        sources: &Path,
        target: &Path,
    ) -> Result<()> {
        let failed = |reason| Error::Conversion { model: model.id.to_owned(), reason };
        let convert = self.convert.take().ok_or_else(|| failed("there is no converter".to_owned()))?;
        let (file, sources, output) = (model.file, sources.to_owned(), target.to_owned());
        let conversion = self.job.blocking(move |report| {
            let mut report =
                |done, total| report(Progress::Converting { file: file.to_owned(), done, total });
            convert(&sources, &output, to, &mut report)
        });
        let outcome = conversion.await.and_then(|converted| converted.map_err(failed));
        if outcome.is_err() {
            let _ = std::fs::remove_file(target);
        }
        outcome
    }
}

/// Puts the projector that was staged, if any was, beside its model.
fn move_projector(staging: &Path, model: &Path) -> Result<()> {
    let Some(file) = store::files_under(staging).into_iter().find(|file| is_projector(file)) else {
        return Ok(());
    };
    move_into_place(&staging.join(file), &model.with_file_name(name_for(&file_name(model))))
}

/// The edition that was asked for; else a usual one that fits, the largest that leaves room, or the smallest.
pub(super) fn choose<'a>(editions: &'a [RepoFile], wanted: Option<&str>) -> Option<&'a RepoFile> {
    let named = |name| editions.iter().find(|edition| store::answers_to(&edition.file, name));
    if let Some(wanted) = wanted {
        return named(wanted);
    }
    let usual = PREFERRED.into_iter().filter_map(named).find(|edition| edition.fit != Fit::TooLarge);
    usual.or_else(|| editions.iter().rfind(|edition| edition.fit == Fit::Comfortable)).or(editions.first())
}
