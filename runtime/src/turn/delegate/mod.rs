//! The `delegate` server, which the host serves itself: each task is a turn of an agent in a child chat.

mod command;
mod report;
mod task;

use std::time::Instant;

use serde_json::{Map, Value, json};

pub(super) use self::command::{parse_command, run_command};
use self::report::{Detail, Report};
use self::task::Task;
use super::agent::DelegatedTask;
use super::record::Recorder;
use super::{TurnRequest, TurnRunner};
use crate::store::SessionKey;
use crate::workspace_root::WorkspaceRoot;
use crate::{
    Call, CallResult, CallStatus, Chat, ChatId, ChatOptions, ChatSummary, Error, ErrorKind, Input, Overrides,
    TurnEvent,
};

pub(super) const RUN: &str = "run";

/// What goes wrong is the call's result.
pub(super) async fn serve(
    request: &TurnRequest,
    recorder: &Recorder,
    call: &Call,
    arguments: Map<String, Value>,
) -> CallResult {
    let (runner, started) = (&*recorder.runner, Instant::now());
    let outcome = match call.tool.as_str() {
        RUN => run(request, recorder, call, arguments).await,
        "read_job" if arguments.get("id").is_none_or(|id| id.is_null() || id == "") => {
            list_jobs(runner, request.chat.owner())
        }
        "read_job" => job(runner, request.chat.owner(), &arguments)
            .and_then(|job| report_on(runner, &job, Detail::among(&arguments))),
        "kill_job" => kill(runner, request.chat.owner(), &arguments).await,
        other => Err(ErrorKind::BadRequest.because(format!("There is no tool {other}."))),
    };
    let result = outcome.unwrap_or_else(|error| CallResult::of(CallStatus::Failed, error.message));
    CallResult { duration_ms: started.elapsed().as_millis() as u64, ..result }
}

async fn run(
    request: &TurnRequest,
    recorder: &Recorder,
    call: &Call,
    arguments: Map<String, Value>,
) -> Result<CallResult, Error> {
    let runner = &recorder.runner;
    runner.agents.check_depth(&runner.env.settings.read()?.preferences.agents)?;
    let task = Task::read(arguments)?;
    let workspace = WorkspaceRoot::of_chat(&runner.env.data, &request.chat).open(&runner.env.data)?;
    let mut choice = task.choice(&workspace)?;
    choice.name = runner.agents.find(&choice.name)?.name;
    let delegation = DelegatedTask {
        files: task.files(&workspace, &choice.folder)?,
        time_limit: task.time_limit()?,
        continues_session: task.continue_session && !task.reset_session,
        waiting_turn: (!task.background).then(|| recorder.id.clone()),
    };
    let parent = request.chat.owner().clone();
    if task.reset_session {
        runner.store.forget_session(&SessionKey { chat: parent.clone(), label: choice.label.clone() })?;
    }

    let input = Input::Message { text: task.text(&delegation.files), attachments: Vec::new() };
    let mut child = Chat {
        summary: ChatSummary {
            is_pinned: false,
            id: ChatId::random(),
            title: String::new(),
            parent: Some(parent),
            ..request.chat.clone()
        },
        options: ChatOptions {
            agent: Some(choice),
            servers: request.options.servers.clone(),
            ..ChatOptions::default()
        },
        turns: Vec::new(),
    };
    let id = child.summary.id.clone();
    let overrides =
        Overrides { allowed_servers: request.overrides.allowed_servers.clone(), ..Overrides::default() };
    let turn = runner.next_turn(&mut child, input, Vec::new())?;
    runner.start_turn(child, turn, overrides, Some(delegation))?;
    recorder.emit(TurnEvent::Delegated { call: call.id.clone(), child: id.clone() });
    if !task.background {
        runner.chats.live.ended(&id).await;
    }
    report_on(runner, &id, task.report)
}

async fn kill(
    runner: &TurnRunner,
    parent: &ChatId,
    arguments: &Map<String, Value>,
) -> Result<CallResult, Error> {
    let job = job(runner, parent, arguments)?;
    runner.chats.live.stop(&job).await;
    Ok(CallResult { status: CallStatus::Succeeded, ..report_on(runner, &job, Detail::Summary)? })
}

/// A job is known by its child chat, and only to the chat that started it.
fn job(runner: &TurnRunner, parent: &ChatId, arguments: &Map<String, Value>) -> Result<ChatId, Error> {
    let id = arguments.get("id").and_then(Value::as_str).unwrap_or_default().trim();
    let found = runner.store.children(parent)?.into_iter().find(|child| child.id.as_str() == id);
    found.map(|child| child.id).ok_or_else(|| {
        ErrorKind::BadRequest
            .because(format!("This chat has no job {id:?}. Call read_job with no id to list them."))
    })
}

fn list_jobs(runner: &TurnRunner, parent: &ChatId) -> Result<CallResult, Error> {
    let describe = |child: ChatSummary| {
        let status = Report::of(runner, &child.id, Detail::Summary)?.status;
        Ok(json!({ "id": child.id, "task": child.title, "status": status }))
    };
    let jobs = runner.store.children(parent)?.into_iter().map(describe).collect::<Result<Vec<_>, Error>>()?;
    Ok(CallResult::of(CallStatus::Succeeded, json!({ "jobs": jobs }).to_string()))
}

fn report_on(runner: &TurnRunner, job: &ChatId, detail: Detail) -> Result<CallResult, Error> {
    let report = Report::of(runner, job, detail)?;
    let status = if report.has_failed() { CallStatus::Failed } else { CallStatus::Succeeded };
    Ok(CallResult::of(status, json!(report).to_string()))
}
