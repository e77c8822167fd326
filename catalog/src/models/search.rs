//! Finds GGUF repositories on the hub.

use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::hub::Hub;
use super::spec::is_repo;
use crate::Result;
use crate::job::Job;

const MOST_HITS: &str = "20";
/// At the usual four bits, with their scales.
const BYTES_PER_PARAMETER: f64 = 0.6;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HubModel {
    pub repo: String,
    pub downloads: u64,
    /// Of a usual edition, where the hub has counted the parameters.
    pub bytes: Option<u64>,
    pub architecture: String,
    pub chat_template: String,
    pub has_vision: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hit {
    id: String,
    downloads: u64,
    pipeline_tag: Option<String>,
    gguf: Option<Gguf>,
}

#[derive(Default, Deserialize)]
struct Gguf {
    total: Option<u64>,
    architecture: Option<String>,
    chat_template: Option<String>,
}

/// Chat models whose names hold these words, the most downloaded first.
pub async fn search(words: &str) -> Result<Vec<HubModel>> {
    Hub::from_env()?.search(words).await
}

impl Hub {
    pub(super) async fn search(&self, words: &str) -> Result<Vec<HubModel>> {
        let mut url = self.0.url("api/models");
        url.query_pairs_mut()
            .extend_pairs([
                ("search", words.trim()),
                ("filter", "gguf"),
                ("sort", "downloads"),
                ("limit", MOST_HITS),
            ])
            .extend_pairs(["downloads", "pipeline_tag", "gguf"].map(|field| ("expand[]", field)));
        let (_, body) =
            self.0.document(&url, "the search", &mut Job::new(drop, &CancellationToken::new())).await?;
        let hits: Vec<Hit> =
            serde_json::from_slice(&body).map_err(|_| self.0.bad_answer("no list of models".to_owned()))?;
        Ok(hits.into_iter().filter_map(Hit::into_chat_model).collect())
    }
}

impl Hit {
    fn into_chat_model(self) -> Option<HubModel> {
        let has_vision = match self.pipeline_tag.as_deref() {
            Some("image-text-to-text" | "any-to-any") => true,
            Some("text-generation") | None => false,
            Some(_) => return None,
        };
        let Gguf { total, architecture, chat_template } = self.gguf.unwrap_or_default();
        is_repo(&self.id).then(|| HubModel {
            repo: self.id,
            downloads: self.downloads,
            bytes: total.map(|parameters| (parameters as f64 * BYTES_PER_PARAMETER) as u64),
            architecture: architecture.unwrap_or_default(),
            chat_template: chat_template.unwrap_or_default(),
            has_vision,
        })
    }
}
