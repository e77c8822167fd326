//! Answers an agent's requests: for permission, for files, and for terminals.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use agent_client_protocol::v1::schema::{
    CreateTerminalRequest, PermissionOptionKind, ReadTextFileRequest, RequestPermissionRequest, ToolCall,
    ToolCallContent, ToolKind, WriteTextFileRequest,
};
use agent_client_protocol::{Error, ErrorCode, UntypedMessage};
use levpro_prompts::hints;
use levpro_workspace::shown;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::cursor::{self, Todo};
use super::terminal::{Terminals, command_line, runs_just};
use super::transcript::Transcript;
use super::{Audience, Terms};
use crate::gate::{self, AgentFacts, Verdict};
use crate::sync::Locked;
use crate::{Call, CallResult, CallStatus};

pub(super) struct RequestHandler<'a> {
    pub(super) terms: Terms<'a>,
    pub(super) transcript: Transcript<'a>,
    pub(super) terminals: Terminals,
    pub(super) audience: &'a dyn Audience,
    pub(super) stop: &'a CancellationToken,
    pub(super) todos: Mutex<Vec<Todo>>,
    /// Held while the user is asked, so that an "always" spares the questions that wait behind it.
    pub(super) asking: tokio::sync::Mutex<()>,
    permitted: Mutex<Permitted>,
}

/// What the user has just allowed the agent, and so is not asked again when it turns to us to do it.
#[derive(Default)]
struct Permitted {
    /// As the user saw them.
    commands: Vec<String>,
    protected_paths: HashSet<String>,
}

/// What a request would do, as far as the gate cares.
#[derive(Default)]
pub(super) struct RequestEffects {
    pub(super) only_reads: bool,
    pub(super) protected_path: Option<String>,
    pub(super) runs_in_jail: bool,
}

impl<'a> RequestHandler<'a> {
    pub(super) fn new(
        agent: &str,
        terms: Terms<'a>,
        audience: &'a dyn Audience,
        stop: &'a CancellationToken,
    ) -> Self {
        Self {
            transcript: Transcript::new(agent, terms.workspace.root(), audience),
            terminals: Terminals::default(),
            todos: Mutex::default(),
            asking: tokio::sync::Mutex::default(),
            permitted: Mutex::default(),
            terms,
            audience,
            stop,
        }
    }

    pub(super) async fn serve(
        &self,
        UntypedMessage { method, params }: UntypedMessage,
    ) -> Result<Value, Error> {
        let terminal = params["terminalId"].as_str().unwrap_or_default().to_owned();
        match method.as_str() {
            "session/request_permission" => Ok(self.permit(parsed(params)?).await),
            "fs/read_text_file" => self.read(parsed(params)?),
            "fs/write_text_file" => self.write(parsed(params)?).await,
            "terminal/create" => self.run(parsed(params)?).await,
            "terminal/output" => self.terminals.output(&terminal),
            "terminal/wait_for_exit" => self.terminals.wait(&terminal).await,
            "terminal/kill" | "terminal/release" => self.terminals.kill(&terminal),
            cursor::ASK_QUESTION => Ok(self.ask_question(parsed(params)?).await),
            cursor::CREATE_PLAN => Ok(self.review_plan(parsed(params)?).await),
            cursor::UPDATE_TODOS => {
                self.show_todos(&params);
                Ok(json!({ "outcome": { "outcome": "accepted", "todos": params["todos"] } }))
            }
            _ => Err(Error::method_not_found()),
        }
    }

    /// Passes the gate, and the user if need be. The error is the result of a call that may not run.
    pub(super) async fn clear(
        &self,
        call: &Call,
        RequestEffects { only_reads, protected_path, runs_in_jail }: RequestEffects,
    ) -> Result<(), CallResult> {
        let clearing = async {
            let _one_at_a_time = self.asking.lock().await;
            let (must_only_read, granted) = (self.terms.is_read_only, self.audience.has_granted());
            match gate::decide_for_agent(AgentFacts { only_reads, must_only_read, granted, protected_path }) {
                Verdict::Run => Ok(()),
                Verdict::Refuse(_) => Err(CallResult::of(CallStatus::Refused, hints::READ_ONLY)),
                Verdict::Ask(reason) => {
                    if self.audience.approves(call, reason, runs_in_jail).await {
                        Ok(())
                    } else {
                        Err(CallResult::of(CallStatus::Denied, hints::DENIED))
                    }
                }
            }
        };
        let cancelled = || Err(CallResult::of(CallStatus::Cancelled, hints::CANCELLED));
        self.stop.run_until_cancelled(clearing).await.unwrap_or_else(cancelled)
    }

    /// The agent is never told "always": the grant stays with us, where it can be revoked.
    async fn permit(&self, request: RequestPermissionRequest) -> Value {
        use PermissionOptionKind::{AllowAlways, AllowOnce, RejectAlways, RejectOnce};
        let (call, told) = self.transcript.call_to_approve(request.tool_call);
        let only_reads =
            matches!(told.kind, ToolKind::Read | ToolKind::Search | ToolKind::Think | ToolKind::Fetch);
        let protected_path =
            paths_of(&told, &call).iter().find_map(|path| gate::protected_path(self.terms.workspace, path));
        let kinds: &[_] = match self
            .clear(
                &call,
                RequestEffects { only_reads, protected_path: protected_path.clone(), runs_in_jail: false },
            )
            .await
        {
            Ok(()) => {
                let mut permitted = self.permitted.locked();
                if told.kind == ToolKind::Execute {
                    permitted.commands.push(shown_command(&told, &call));
                }
                if !only_reads {
                    permitted.protected_paths.extend(protected_path);
                }
                &[AllowOnce, AllowAlways]
            }
            Err(result) => {
                self.transcript.refuse(&told, &call, result);
                if self.stop.is_cancelled() { &[] } else { &[RejectOnce, RejectAlways] }
            }
        };
        match kinds.iter().find_map(|kind| request.options.iter().find(|option| option.kind == *kind)) {
            Some(option) => json!({ "outcome": { "outcome": "selected", "optionId": option.option_id } }),
            None => json!({ "outcome": { "outcome": "cancelled" } }),
        }
    }

    fn read(
        &self,
        ReadTextFileRequest { path, line, limit, .. }: ReadTextFileRequest,
    ) -> Result<Value, Error> {
        let text = self.terms.workspace.read_plain_text(&self.confined(&path)?).map_err(file_error)?;
        let lines = text.split_inclusive('\n').skip(line.unwrap_or(1).saturating_sub(1) as usize);
        Ok(
            json!({ "content": lines.take(limit.map_or(usize::MAX, |limit| limit as usize)).collect::<String>() }),
        )
    }

    /// Like our own file tools, this asks only for a file that programs obey.
    async fn write(
        &self,
        WriteTextFileRequest { path, content, .. }: WriteTextFileRequest,
    ) -> Result<Value, Error> {
        let (workspace, spelled, path) =
            (self.terms.workspace, path.to_string_lossy(), self.confined(&path)?);
        let protected_path = gate::protected_path(workspace, &spelled)
            .filter(|file| !self.permitted.locked().protected_paths.remove(file));
        let write = || {
            self.terms.editor.write(&path, &content).map_err(file_error)?;
            self.terms.written.locked().insert(path.clone());
            Ok(json!({}))
        };
        if protected_path.is_none() && !self.terms.is_read_only {
            return write();
        }
        let call = self.transcript.begin("write_file", json!({ "path": path, "content": content }));
        self.if_cleared(&call, RequestEffects { protected_path, ..RequestEffects::default() }, write).await
    }

    async fn run(&self, request: CreateTerminalRequest) -> Result<Value, Error> {
        let folder = self.confined(request.cwd.as_deref().unwrap_or(Path::new(".")))?;
        let start = || self.terminals.start(&request, &folder, &self.terms);
        let is_permitted = {
            let commands = &mut self.permitted.locked().commands;
            let position = commands.iter().position(|permitted| runs_just(&request, permitted));
            position.map(|position| commands.remove(position)).is_some()
        };
        if is_permitted || self.audience.has_granted() {
            return start();
        }
        let call =
            self.transcript.begin("run_command", json!({ "command": command_line(&request), "cwd": folder }));
        // In a read-only mode the jail keeps the command from writing.
        let effects = RequestEffects {
            only_reads: self.terms.is_read_only,
            runs_in_jail: true,
            ..RequestEffects::default()
        };
        self.if_cleared(&call, effects, start).await
    }

    async fn if_cleared(
        &self,
        call: &Call,
        effects: RequestEffects,
        work: impl FnOnce() -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let (result, answer) = match self.clear(call, effects).await.map(|()| work()) {
            Ok(Ok(answer)) => (CallResult::of(CallStatus::Succeeded, ""), Ok(answer)),
            Ok(Err(error)) => (CallResult::of(CallStatus::Failed, &error.message), Err(error)),
            Err(result) => (result.clone(), Err(refusal(result.text))),
        };
        self.transcript.end(call, result);
        answer
    }

    /// The path in the workspace, if it lies in the agent's folder.
    fn confined(&self, path: &Path) -> Result<String, Error> {
        let Terms { workspace, folder, .. } = &self.terms;
        let resolved: PathBuf =
            workspace.resolve(&folder.join(path).to_string_lossy()).map_err(file_error)?;
        if resolved.starts_with(folder) {
            Ok(shown(&resolved))
        } else {
            Err(refusal(format!("{} lies outside the folder {}.", path.display(), shown(folder))))
        }
    }
}

fn parsed<T: DeserializeOwned>(params: Value) -> Result<T, Error> {
    serde_json::from_value(params).map_err(|error| Error::invalid_params().data(error.to_string()))
}

pub(super) fn refusal(message: impl ToString) -> Error {
    Error::new(ErrorCode::INTERNAL_ERROR, message.to_string())
}

fn file_error(error: levpro_workspace::Error) -> Error {
    match error {
        levpro_workspace::Error::NotFound(_) => Error::new(ErrorCode::RESOURCE_NOT_FOUND, error.to_string()),
        _ => refusal(error),
    }
}

/// An agent that gives no command among its arguments makes it the call's title.
fn shown_command(told: &ToolCall, call: &Call) -> String {
    match &call.arguments["command"] {
        Value::String(line) => line.clone(),
        Value::Array(words) => shlex::try_join(words.iter().filter_map(Value::as_str)).unwrap_or_default(),
        _ => told.title.clone(),
    }
}

fn paths_of(told: &ToolCall, call: &Call) -> Vec<String> {
    let of_diffs = told.content.iter().filter_map(|part| match part {
        ToolCallContent::Diff(diff) => Some(&diff.path),
        _ => None,
    });
    let named = told.locations.iter().map(|location| &location.path).chain(of_diffs);
    let among_arguments = call.arguments.as_object().into_iter().flat_map(gate::paths_among);
    named.map(|path| path.to_string_lossy().into_owned()).chain(among_arguments.map(str::to_owned)).collect()
}
