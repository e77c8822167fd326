//! What the server offers.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use levpro_catalog::models;
use serde_json::{Value, json};

use super::failure::Failure;
use super::guard::{MOST_BODY_MEGABYTES, guard};
use super::{Site, completions, embeddings, messages, responses};

pub(super) fn all(site: Site) -> Router {
    let site = Arc::new(site);
    Router::new()
        .route("/v1/models", get(list_models))
        .route("/v1/models/{*id}", get(find_model))
        .route("/v1/chat/completions", post(completions::create))
        .route("/v1/responses", post(responses::create))
        .route("/v1/embeddings", post(embeddings::create))
        .route("/v1/messages", post(messages::create))
        .route("/v1/messages/count_tokens", post(messages::count_tokens))
        .fallback(async || {
            let routes = "models, chat/completions, responses, embeddings and messages";
            Failure::new(StatusCode::NOT_FOUND, format!("There is no such route. Under /v1 are {routes}."))
        })
        .method_not_allowed_fallback(async || {
            Failure::new(StatusCode::METHOD_NOT_ALLOWED, "Use GET for the models, and POST for all else.")
        })
        .layer(DefaultBodyLimit::max(MOST_BODY_MEGABYTES << 20))
        .layer(middleware::from_fn_with_state(site.clone(), guard))
        .with_state(site)
}

/// Both makers use this route, so it has the fields of both.
async fn list_models(State(site): State<Arc<Site>>) -> Result<Json<Value>, Failure> {
    let ids = model_ids(&site)?;
    let data = Vec::from_iter(ids.iter().map(|id| describe(id)));
    Ok(Json(
        json!({ "object": "list", "data": data, "has_more": false, "first_id": ids.first(), "last_id": ids.last() }),
    ))
}

async fn find_model(State(site): State<Arc<Site>>, Path(id): Path<String>) -> Result<Json<Value>, Failure> {
    let unknown = || Failure::new(StatusCode::NOT_FOUND, "There is no such model. /v1/models lists them.");
    model_ids(&site)?.contains(&id).then(|| Json(describe(&id))).ok_or_else(unknown)
}

fn model_ids(site: &Site) -> Result<Vec<String>, Failure> {
    let embedder = models::embedder(&site.env.data).map(|_| models::EMBEDDER.id.to_owned());
    Ok([site.model_name()?].into_iter().chain(embedder).collect())
}

fn describe(id: &str) -> Value {
    json!({
        "id": id, "object": "model", "created": 0, "owned_by": "levpro",
        "type": "model", "lifecycle": "active", "display_name": id, "created_at": "1970-01-01T00:00:00Z",
    })
}
