//! What the parent's model is told of a task. It is read from the child chat, so it outlasts the host.

use levpro_prompts::hints::clip;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::chats::unknown_turn;
use crate::turn::TurnRunner;
use crate::{Call, ChatId, EndReason, Entry, Error, ModelSource, Notice, Turn};

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Detail {
    /// Short enough for a small model to read in seconds.
    #[default]
    Summary,
    Detailed,
}

const SUMMARY_REPLY_CHARS: usize = 2000;
const SUMMARY_ITEMS: usize = 20;
const DETAILED_RESULT_CHARS: usize = 1000;

/// Programs rely on these names.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    success: bool,
    pub(super) status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    reply: String,
    changed_files: Vec<String>,
    /// The scan did not reach every file.
    scan_cut: bool,
    steps: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    agent: String,
    session: Value,
    reloaded: bool,
    model: Option<String>,
    requested_model: Option<String>,
    model_source: ModelSource,
    /// Also the id of the child chat.
    job: ChatId,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Status {
    Running,
    Done,
    /// The agent reached a limit of its own.
    Cut,
    Stopped,
    Failed,
}

impl Detail {
    pub(super) fn among(arguments: &Map<String, Value>) -> Self {
        arguments.get("report").and_then(|word| Self::deserialize(word).ok()).unwrap_or_default()
    }
}

impl Report {
    pub(super) fn of(runner: &TurnRunner, job: &ChatId, detail: Detail) -> Result<Self, Error> {
        let (turn, choice, is_live) = runner.chats.live.while_paused(|refresh| {
            let chat = runner.chats.get(job.as_str())?;
            let mut turn = chat.turns.into_iter().next().ok_or_else(|| unknown_turn(job))?;
            let is_live = refresh(&mut turn);
            Ok::<_, Error>((turn, chat.options.agent.unwrap_or_default(), is_live))
        })?;
        let status = match turn.outcome.as_ref().map(|outcome| outcome.reason) {
            None if is_live => Status::Running,
            Some(EndReason::Stop) => Status::Done,
            Some(EndReason::Length) => Status::Cut,
            None | Some(EndReason::Cancelled) => Status::Stopped,
            Some(EndReason::Error) => Status::Failed,
        };
        let (mut notices, mut error) = (Vec::new(), None);
        for entry in &turn.entries {
            match entry {
                Entry::Notice(notice) => notices.push(notice),
                Entry::Error(entry) => error = Some(entry.message.clone()),
                _ => {}
            }
        }
        let run = turn.agent_run().cloned().unwrap_or_default();
        let (requested_model, model_source) = match turn.agent_run() {
            Some(_) => (run.requested_model, run.model_source),
            None => runner
                .env
                .settings
                .read()?
                .preferences
                .agents
                .model_for(&choice.name, choice.model.as_deref()),
        };
        let mut report = Self {
            success: status == Status::Done
                && !notices.iter().any(|notice| matches!(notice, Notice::ChangedInReadOnlyMode { .. })),
            reply: turn.reply(),
            changed_files: run.changed_files,
            scan_cut: notices.iter().any(|notice| matches!(notice, Notice::ScanCut { .. })),
            steps: turn.calls().map(|call| step(call, detail)).collect(),
            notes: notices.iter().map(ToString::to_string).collect(),
            session: json!({ "label": choice.label, "id": Some(run.session).filter(|id| !id.is_empty()) }),
            agent: choice.name,
            reloaded: run.reloaded,
            model: run.model,
            job: job.clone(),
            status,
            error,
            requested_model,
            model_source,
        };
        if detail == Detail::Summary {
            report.shorten(&turn);
        }
        Ok(report)
    }

    pub(super) fn has_failed(&self) -> bool {
        !self.success && self.status != Status::Running
    }

    fn shorten(&mut self, turn: &Turn) {
        if self.reply.chars().count() > SUMMARY_REPLY_CHARS {
            // An agent sums its work up last.
            let last = turn
                .entries
                .iter()
                .rev()
                .find_map(|entry| if let Entry::Text(text) = entry { Some(text.trim()) } else { None });
            self.reply = clip(last.unwrap_or_default(), SUMMARY_REPLY_CHARS);
            self.notes.push("The reply is shortened.".to_owned());
        }
        for (name, count) in [("steps", self.steps.len()), ("changed files", self.changed_files.len())] {
            self.notes.extend(
                (count > SUMMARY_ITEMS)
                    .then(|| format!("Of {count} {name}, the first {SUMMARY_ITEMS} are listed.")),
            );
        }
        self.steps.truncate(SUMMARY_ITEMS);
        self.changed_files.truncate(SUMMARY_ITEMS);
    }
}

fn step(call: &Call, detail: Detail) -> Value {
    let status = call.result.as_ref().map_or(json!("running"), |result| json!(result.status));
    let mut step = json!({ "tool": call.tool, "status": status });
    if detail == Detail::Detailed {
        step["arguments"] = call.arguments.clone();
        step["result"] = call.result.as_ref().map(|result| clip(&result.text, DETAILED_RESULT_CHARS)).into();
    }
    step
}
