//! Asks the model which servers a task needs, and remembers its answer for a minute.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};
use levpro_catalog::{DataFolder, Server};
use levpro_prompts::router::{Question, Topic};
use serde::{Deserialize, Serialize};

use crate::digest::digest;
use crate::model::{LocalModel, Model, ReplyRequest, Tuning};
use crate::{Clock, Problem, ProblemKind};

const CACHE_LIFETIME: TimeDelta = TimeDelta::seconds(60);
/// Long enough for a slow CPU to read the router's examples for the first time.
const TIMEOUT: TimeDelta = TimeDelta::seconds(90);
/// Room for a model that thinks before it names the servers.
const MAX_ANSWER_TOKENS: u32 = 512;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub servers: BTreeSet<String>,
    pub cached: bool,
    pub ms: u64,
}

pub(crate) struct Router<'a> {
    pub(crate) data: &'a DataFolder,
    pub(crate) clock: &'a dyn Clock,
    pub(crate) candidates: Vec<&'a Server>,
}

#[derive(Serialize, Deserialize)]
struct CachedRoute {
    routed_at: DateTime<Utc>,
    servers: BTreeSet<String>,
}

impl Router<'_> {
    pub(crate) async fn route(
        &self,
        model: &Model,
        project: Option<&Path>,
        task: &str,
    ) -> Result<Route, Problem> {
        if self.candidates.is_empty() {
            return Ok(Route::default());
        }
        let started = std::time::Instant::now();
        let cache_file = self.cache_file(project, task);
        let remembered = self.recall(&cache_file);
        let cached = remembered.is_some();
        let servers = match remembered {
            Some(servers) => servers,
            None => tokio::select! {
                servers = self.ask(model, task) => servers.inspect(|servers| self.remember(&cache_file, servers))?,
                () = self.clock.sleep_until(self.clock.now() + TIMEOUT) => {
                    let message = format!("The model named no servers within {} s.", TIMEOUT.num_seconds());
                    return Err(ProblemKind::Engine.because(message));
                }
            },
        };
        Ok(Route { servers, cached, ms: started.elapsed().as_millis() as u64 })
    }

    /// Has the model read the examples, which every task shares.
    pub(crate) async fn warm(&self, model: &LocalModel) -> Result<(), Problem> {
        if !self.candidates.is_empty() {
            self.classify(model, "").await?;
        }
        Ok(())
    }

    async fn ask(&self, model: &Model, task: &str) -> Result<BTreeSet<String>, Problem> {
        if let Model::Local(model) = model {
            return self.classify(model, task).await;
        }
        let question = self.question();
        let tuning =
            Tuning { temperature: Some(0.0), max_tokens: Some(MAX_ANSWER_TOKENS), ..Tuning::default() };
        let request =
            ReplyRequest { conversation: question.for_text_answer(task), tuning, ..ReplyRequest::default() };
        Ok(question.read_text_answer(&model.complete(&request).await?))
    }

    async fn classify(&self, model: &LocalModel, task: &str) -> Result<BTreeSet<String>, Problem> {
        let question = self.question();
        let prompt = question
            .for_scoring(model.format(), task)
            .map_err(|error| ProblemKind::ModelFile.because(error))?;
        let scores = model.score(prompt, question.labels()).await?;
        tracing::debug!("routing scores {scores:?}");
        Ok(question.read_scores(&scores))
    }

    fn question(&self) -> Question<'_> {
        Question::new(self.candidates.iter().map(|server| Topic {
            id: &server.id,
            label: &server.routing.label,
            description: &server.description,
            examples: &server.routing.examples,
        }))
    }

    fn cache_file(&self, project: Option<&Path>, task: &str) -> PathBuf {
        let project = project.unwrap_or(Path::new("")).to_string_lossy();
        let candidates = self.candidates.iter().map(|server| server.id.as_str());
        self.data.cache().join("routes").join(digest([&*project, task].into_iter().chain(candidates)))
    }

    fn recall(&self, file: &Path) -> Option<BTreeSet<String>> {
        let route: CachedRoute = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let age = self.clock.now() - route.routed_at;
        (TimeDelta::zero()..CACHE_LIFETIME).contains(&age).then_some(route.servers)
    }

    /// Also clears expired answers away. A cache that cannot be written costs time, never the turn.
    fn remember(&self, file: &Path, servers: &BTreeSet<String>) {
        let others = file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        for expired in others.map(|entry| entry.path()).filter(|path| self.recall(path).is_none()) {
            let _ = fs::remove_file(expired);
        }
        let route = CachedRoute { routed_at: self.clock.now(), servers: servers.clone() };
        if let Err(error) = self.data.write_if_changed(file, &serde_json::to_vec(&route).unwrap_or_default())
        {
            tracing::warn!("the route was not cached: {error}");
        }
    }
}
