//! Asks the model which servers a task needs, and remembers its answer for a minute.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};
use levpro_catalog::{DataFolder, Server};
use levpro_prompts::Prompt;
use levpro_prompts::router::{FOLLOW_UP, Kind, Question, Shares, Topic};
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;

use crate::digest::digest;
use crate::model::{LocalModel, Model, ProgressSink, ReplyRequest, SamplingParams};
use crate::{Clock, Error, ErrorKind};

const CACHE_LIFETIME: TimeDelta = TimeDelta::seconds(60);
/// Counted from the model's last sign of progress.
const TIMEOUT: TimeDelta = TimeDelta::seconds(90);
/// Room for a model that thinks before it names the servers.
const MAX_ANSWER_TOKENS: u32 = 512;
const FOLLOW_UP_SHARE: f32 = 0.25;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Route {
    pub(crate) servers: BTreeSet<String>,
    /// How likely each kind of task is. Only a local model tells.
    pub(crate) shares: Shares,
    /// Whether the task asks for a change to files.
    pub(crate) wants_change: bool,
    #[serde(skip)]
    pub(crate) cached: bool,
    #[serde(skip)]
    pub(crate) ms: u64,
}

impl Route {
    /// How likely it is that the task is of one of the server's kinds.
    pub(crate) fn share_of(&self, server: &Server) -> f32 {
        server.routing.iter().filter_map(|kind| self.shares.get(&kind.label)).sum()
    }

    pub(crate) fn is_follow_up(&self) -> bool {
        self.shares.get(FOLLOW_UP).is_some_and(|&share| share >= FOLLOW_UP_SHARE)
    }
}

pub(crate) struct Router<'a> {
    pub(crate) data: &'a DataFolder,
    pub(crate) clock: &'a dyn Clock,
    /// With those that are always on.
    pub(crate) candidates: Vec<&'a Server>,
}

#[derive(Serialize, Deserialize)]
struct CachedRoute {
    routed_at: DateTime<Utc>,
    route: Route,
}

impl Router<'_> {
    pub(crate) async fn route(
        &self,
        model: &Model,
        project: Option<&Path>,
        task: &str,
        on_progress: ProgressSink<'_>,
    ) -> Result<Route, Error> {
        let started = std::time::Instant::now();
        let cache_file = self.cache_file(model, project, task);
        let remembered = self.recall(&cache_file);
        let cached = remembered.is_some();
        let route = match remembered {
            Some(route) => route,
            None => self
                .ask_in_time(model, task, on_progress)
                .await
                .inspect(|route| self.remember(&cache_file, route))?,
        };
        Ok(Route { cached, ms: started.elapsed().as_millis() as u64, ..route })
    }

    /// The examples, which every task shares.
    pub(crate) fn prefix(&self, model: &LocalModel) -> Result<Prompt, Error> {
        Ok(self.question().for_scoring(model.format(), "")?.0)
    }

    async fn ask_in_time(
        &self,
        model: &Model,
        task: &str,
        on_progress: ProgressSink<'_>,
    ) -> Result<Route, Error> {
        let progressed = Notify::new();
        let on_progress = |read, total| {
            progressed.notify_one();
            on_progress(read, total);
        };
        let mut answer = std::pin::pin!(self.ask(model, task, &on_progress));
        loop {
            tokio::select! {
                route = &mut answer => return route,
                () = progressed.notified() => {}
                () = self.clock.sleep_until(self.clock.now() + TIMEOUT) => {
                    let message = format!("The model named no servers within {} s.", TIMEOUT.num_seconds());
                    return Err(ErrorKind::Engine.because(message));
                }
            }
        }
    }

    async fn ask(&self, model: &Model, task: &str, on_progress: ProgressSink<'_>) -> Result<Route, Error> {
        if let Model::Local(model) = model {
            return self.classify(model, task, on_progress).await;
        }
        let question = self.question();
        let Some(conversation) = question.for_text_answer(task) else { return Ok(Route::default()) };
        let sampling = SamplingParams {
            temperature: Some(0.0),
            max_tokens: Some(MAX_ANSWER_TOKENS),
            ..SamplingParams::default()
        };
        let answer =
            model.complete(&ReplyRequest { conversation, sampling, ..ReplyRequest::default() }).await?;
        let wants_change = Question::tells_of_change(&answer);
        Ok(Route { servers: question.read_text_answer(&answer), wants_change, ..Route::default() })
    }

    async fn classify(
        &self,
        model: &LocalModel,
        task: &str,
        on_progress: ProgressSink<'_>,
    ) -> Result<Route, Error> {
        let question = self.question();
        let scores = model.score(question.for_scoring(model.format(), task), on_progress).await?;
        let shares = question.shares(&scores);
        tracing::debug!("kinds of task: {shares:.2?}");
        let changing =
            self.candidates.iter().flat_map(|server| &server.routing).filter(|kind| kind.is_change);
        let wants_change = changing.filter_map(|kind| shares.get(&kind.label)).sum::<f32>() > 0.5;
        Ok(Route {
            servers: question.needed_servers(task, &shares),
            shares,
            wants_change,
            ..Route::default()
        })
    }

    fn question(&self) -> Question<'_> {
        let topics = self.candidates.iter().map(|server| Topic {
            id: &server.id,
            description: &server.description,
            always_on: server.always_on,
            kinds: server
                .routing
                .iter()
                .map(|kind| Kind {
                    label: &kind.label,
                    examples: &kind.examples,
                    cues: &kind.cues,
                    needs_cue: kind.needs_cue,
                    discount: kind.discount,
                })
                .collect(),
        });
        Question::new(topics.collect())
    }

    fn cache_file(&self, model: &Model, project: Option<&Path>, task: &str) -> PathBuf {
        let project = project.unwrap_or(Path::new("")).to_string_lossy();
        let candidates = self.candidates.iter().map(|server| server.id.as_str());
        self.data
            .cache()
            .join("routes")
            .join(digest([&model.identity(), &*project, task].into_iter().chain(candidates)))
    }

    fn recall(&self, file: &Path) -> Option<Route> {
        let cached: CachedRoute = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let age = self.clock.now() - cached.routed_at;
        (TimeDelta::zero()..CACHE_LIFETIME).contains(&age).then_some(cached.route)
    }

    /// Also clears expired answers away. A cache that cannot be written costs time, never the turn.
    fn remember(&self, file: &Path, route: &Route) {
        let others = file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        for expired in others.map(|entry| entry.path()).filter(|path| self.recall(path).is_none()) {
            let _ = fs::remove_file(expired);
        }
        let route = CachedRoute { routed_at: self.clock.now(), route: route.clone() };
        if let Err(error) = self.data.write_if_changed(file, serde_json::to_vec(&route).unwrap_or_default()) {
            tracing::warn!("the route was not cached: {error}");
        }
    }
}
