//! The `delegate` server, which the host serves itself: each task is a turn of an agent in a child chat.

mod command;
mod report;
mod task;

use std::time::Instant;

use async_trait::async_trait;
use levpro_prompts::ToolSpec;
use serde_json::{Map, Value, json};

pub(super) use self::command::{parse_command, run_command};
use self::report::{Detail, Report};
use self::task::Task;
use super::Order;
use super::agent::Errand;
use super::prepare::Session;
use super::record::Recorder;
use super::tools::{Arguments, Handler};
use crate::place::Place;
use crate::store::SessionKey;
use crate::{
    Call, CallResult, CallStatus, Chat, ChatId, ChatOptions, ChatSummary, Host, Input, Overrides, Problem,
    ProblemKind, TurnEvent,
};

/// Its id in the catalog.
pub(crate) const DELEGATE: &str = "delegate";
const RUN: &str = "run";

pub(crate) fn tools() -> Vec<ToolSpec> {
    let list: Vec<Value> =
        serde_json::from_str(include_str!("tools.json")).expect("tools.json is part of the program");
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let spec = |tool: Value| ToolSpec {
        name: text(&tool["name"]),
        description: text(&tool["description"]),
        parameters: tool["inputSchema"].clone(),
    };
    list.into_iter().map(spec).collect()
}

pub(super) struct Delegate;

#[async_trait]
impl Handler for Delegate {
    /// Fills in the agent, so that the user sees who is to get the task before they approve it.
    async fn complete(&self, session: &Session<'_>, tool: &str, arguments: &mut Arguments) {
        if tool == RUN && !arguments.contains_key("agent") {
            let agent = session.host.agent_for(&session.request).await;
            arguments.extend(agent.map(|agent| ("agent".to_owned(), agent.into())));
        }
    }

    async fn run(
        &self,
        session: &mut Session<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Problem> {
        Ok(serve(session.order, session.recorder, call, arguments).await)
    }
}

/// What goes wrong is the call's result.
async fn serve(order: &Order, recorder: &Recorder, call: &Call, arguments: Map<String, Value>) -> CallResult {
    let (host, started) = (&*recorder.host, Instant::now());
    let outcome = match call.tool.as_str() {
        RUN => run(order, recorder, call, arguments).await,
        "read_job" if arguments.get("id").is_none_or(|id| id.is_null() || id == "") => {
            list_jobs(host, order.chat.owner())
        }
        "read_job" => job(host, order.chat.owner(), &arguments)
            .and_then(|job| report_on(host, &job, Detail::among(&arguments))),
        "kill_job" => kill(host, order.chat.owner(), &arguments).await,
        other => Err(ProblemKind::BadRequest.because(format!("There is no tool {other}."))),
    };
    let result = outcome.unwrap_or_else(|problem| CallResult::of(CallStatus::Failed, problem.message));
    CallResult { duration_ms: started.elapsed().as_millis() as u64, ..result }
}

async fn run(
    order: &Order,
    recorder: &Recorder,
    call: &Call,
    arguments: Map<String, Value>,
) -> Result<CallResult, Problem> {
    let host = &recorder.host;
    host.check_depth(&host.settings.read()?.preferences.agents)?;
    let task = Task::read(arguments)?;
    let workspace = Place::of_chat(&host.data, &order.chat).open(&host.data)?;
    let mut choice = task.choice(&workspace)?;
    choice.name = host.agent_name(&choice.name)?;
    let errand = Errand {
        files: task.files(&workspace, &choice.folder)?,
        time_limit: task.time_limit()?,
        continues_session: task.continue_session && !task.reset_session,
        waiting_turn: (!task.background).then(|| recorder.id.clone()),
    };
    let parent = order.chat.owner().clone();
    if task.reset_session {
        host.store.forget_session(&SessionKey { chat: parent.clone(), label: choice.label.clone() })?;
    }

    let input = Input::Message { text: task.text(&errand.files), attachments: Vec::new() };
    let child = Chat {
        summary: ChatSummary {
            id: ChatId::random(),
            title: String::new(),
            parent: Some(parent),
            ..order.chat.clone()
        },
        options: ChatOptions {
            external: Some(choice),
            servers: order.options.servers.clone(),
            ..ChatOptions::default()
        },
        turns: Vec::new(),
    };
    let id = child.summary.id.clone();
    let overrides =
        Overrides { allowed_servers: order.overrides.allowed_servers.clone(), ..Overrides::default() };
    host.start_turn(child, input, overrides, Some(errand))?;
    recorder.emit(TurnEvent::Delegated { call: call.id.clone(), child: id.clone() });
    if !task.background {
        host.live_turns.ended(&id).await;
    }
    report_on(host, &id, task.report)
}

async fn kill(host: &Host, parent: &ChatId, arguments: &Map<String, Value>) -> Result<CallResult, Problem> {
    let job = job(host, parent, arguments)?;
    host.live_turns.stop(&job).await;
    Ok(CallResult { status: CallStatus::Succeeded, ..report_on(host, &job, Detail::Summary)? })
}

/// A job is known by its child chat, and only to the chat that started it.
fn job(host: &Host, parent: &ChatId, arguments: &Map<String, Value>) -> Result<ChatId, Problem> {
    let id = arguments.get("id").and_then(Value::as_str).unwrap_or_default().trim();
    let found = host.store.children(parent)?.into_iter().find(|child| child.id.as_str() == id);
    found.map(|child| child.id).ok_or_else(|| {
        ProblemKind::BadRequest
            .because(format!("This chat has no job {id:?}. Call read_job with no id to list them."))
    })
}

fn list_jobs(host: &Host, parent: &ChatId) -> Result<CallResult, Problem> {
    let describe = |child: ChatSummary| {
        let status = Report::of(host, &child.id, Detail::Summary)?.status;
        Ok(json!({ "id": child.id, "task": child.title, "status": status }))
    };
    let jobs = host.store.children(parent)?.into_iter().map(describe).collect::<Result<Vec<_>, Problem>>()?;
    Ok(CallResult::of(CallStatus::Succeeded, json!({ "jobs": jobs }).to_string()))
}

fn report_on(host: &Host, job: &ChatId, detail: Detail) -> Result<CallResult, Problem> {
    let report = Report::of(host, job, detail)?;
    let status = if report.has_failed() { CallStatus::Failed } else { CallStatus::Succeeded };
    Ok(CallResult::of(status, json!(report).to_string()))
}

impl Host {
    /// The one installed agent that the request names, or else the user's choice, or else any.
    async fn agent_for(&self, request: &str) -> Option<String> {
        let mut installed = self.agents().await.ok()?;
        installed.retain(|agent| agent.is_installed);
        let request = request.to_lowercase();
        let words: Vec<_> =
            request.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter)).collect();
        let named: Vec<_> = installed.iter().filter(|agent| words.contains(&agent.name.as_str())).collect();
        match named[..] {
            [only] => Some(only.name.clone()),
            _ => self
                .settings
                .read()
                .ok()?
                .preferences
                .agents
                .default
                .or(installed.first().map(|agent| agent.name.clone())),
        }
    }
}
