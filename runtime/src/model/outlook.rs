//! What to expect of models on this machine: of those on its disk, in the list, and on the hub.

use std::collections::HashMap;
use std::path::Path;

use levpro_catalog::models::{self, HubModel, RepoFile, active_share};
use levpro_engine::tokens_per_second;

use super::pictures::usable_projector;
use crate::{Error, Outlook};

/// The listed models by id, and these files by path.
pub(super) fn of_known<'a>(files: impl Iterator<Item = &'a Path>) -> HashMap<String, Outlook> {
    let listed = models::list().iter().map(|model| {
        (
            model.id.to_owned(),
            outlook(Some(model.bytes_per_token()), Some(model.is_tool_trained), model.has_vision),
        )
    });
    let of_file = |path: &Path| {
        let file = levpro_engine::Outlook::of(path)?;
        Some((
            path.to_str()?.to_owned(),
            outlook(Some(file.bytes_per_token), Some(file.is_tool_trained), usable_projector(path).is_some()),
        ))
    };
    listed.chain(files.filter_map(of_file)).collect()
}

pub(crate) async fn search(words: String) -> Result<Vec<(HubModel, Outlook)>, Error> {
    let with_outlook = |model: HubModel| {
        let is_tool_trained = (!model.chat_template.is_empty())
            .then(|| levpro_prompts::is_tool_trained(&model.chat_template, &model.architecture));
        let outlook =
            outlook(model.bytes.map(|bytes| active(&model.repo, bytes)), is_tool_trained, model.has_vision);
        (model, outlook)
    };
    Ok(models::search(&words).await?.into_iter().map(with_outlook).collect())
}

pub(crate) async fn quantisations(repo: String) -> Result<Vec<(RepoFile, Outlook)>, Error> {
    let with_outlook = |file: RepoFile| {
        let outlook = outlook(Some(active(&repo, file.bytes)), None, false);
        (file, outlook)
    };
    Ok(models::quantisations(&repo).await?.into_iter().map(with_outlook).collect())
}

fn active(repo: &str, bytes: u64) -> u64 {
    (bytes as f64 * active_share(repo)) as u64
}

fn outlook(bytes_per_token: Option<u64>, is_tool_trained: Option<bool>, has_vision: bool) -> Outlook {
    Outlook { tokens_per_second: bytes_per_token.and_then(tokens_per_second), is_tool_trained, has_vision }
}
