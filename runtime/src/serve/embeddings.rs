//! `/v1/embeddings`, by the model that serves search.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use levpro_catalog::models::{self, EMBEDDER};
use levpro_search::Embedder;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Site;
use super::failure::Failure;
use super::guard::Admitted;
use super::reading::texts;

const MOST_INPUTS: usize = 2048;

#[derive(Deserialize)]
pub(super) struct Request {
    input: Value,
    encoding_format: Option<Encoding>,
    dimensions: Option<usize>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Encoding {
    Float,
    Base64,
}

pub(super) async fn create(
    State(site): State<Arc<Site>>,
    Admitted(request, _place): Admitted<Request>,
) -> Result<Json<Value>, Failure> {
    let inputs = texts(&request.input).filter(|inputs| (1..=MOST_INPUTS).contains(&inputs.len()));
    let inputs = inputs.ok_or_else(|| {
        Failure::invalid(format!(
            "input must be a text, or a list of 1 to {MOST_INPUTS} texts. Send no token ids."
        ))
    })?;
    let (mut data, mut all_tokens) = (Vec::new(), 0);
    for (index, text) in inputs.into_iter().enumerate() {
        let (vector, tokens) = embed(&site, text).await?;
        all_tokens += tokens.ok_or_else(|| {
            Failure::invalid(format!(
                "Input {index} is longer than the embedding model reads, which is some 500 words. Split it."
            ))
        })?;
        if request.dimensions.is_some_and(|wanted| wanted != vector.len()) {
            return Err(Failure::invalid(format!(
                "The vectors have {} dimensions. Ask for no other number.",
                vector.len()
            )));
        }
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        let units = vector.iter().map(|value| value / length);
        let embedding = if request.encoding_format == Some(Encoding::Base64) {
            BASE64_STANDARD.encode(Vec::from_iter(units.flat_map(f32::to_le_bytes))).into()
        } else {
            Value::from_iter(units)
        };
        data.push(json!({ "object": "embedding", "index": index, "embedding": embedding }));
    }
    let usage = json!({ "prompt_tokens": all_tokens, "total_tokens": all_tokens });
    Ok(Json(json!({ "object": "list", "data": data, "model": EMBEDDER.id, "usage": usage })))
}

async fn embed(site: &Site, text: String) -> Result<(Vec<f32>, Option<usize>), Failure> {
    let model = models::embedder(&site.env.data).ok_or_else(|| {
        let remedy = format!("Run `levpro models pull {}`.", EMBEDDER.id);
        Failure::new(StatusCode::NOT_FOUND, format!("The embedding model is not installed. {remedy}"))
    })?;
    let (mut slot, executable) = (site.embedder.clone().lock_owned().await, site.env.executable.clone());
    let embedding = tokio::task::spawn_blocking(move || {
        // One that fails is not put back, so the next request starts another.
        let mut embedder = slot.take().map_or_else(|| Embedder::start(&executable, &model), Ok)?;
        embedder.embed_exactly(&text).inspect(|_| *slot = Some(embedder))
    });
    let failed = |error: &dyn std::error::Error| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, error);
    embedding.await.map_err(|error| failed(&error))?.map_err(|error| failed(&error))
}
