//! Events for a window that has no runtime. None depends on the date or on this machine.

use chrono::DateTime;
use levpro_catalog::models::{self, Fit, FoundModel};
use levpro_runtime::{
    ApprovalReason, ApprovalRequest, Call, CallId, CallResult, CallStatus, Chat, ChatId, ChatSummary, Entry,
    Event, ModelChoice, ModelsOverview, Outcome, Preferences, Project, Protection, SettingsOverview, Turn,
    TurnEvent, TurnId, UserMessage,
};
use serde_json::{Value, json};

use crate::support::Screen;

pub(crate) fn settings(language: &str) -> SettingsOverview {
    SettingsOverview {
        preferences: Preferences { language: Some(language.to_owned()), ..Preferences::default() },
        model: Some(ModelChoice::Local("Gemma 4 E2B".to_owned())),
        data_folder: "/data/levpro".into(),
        logs_folder: "/data/levpro/logs".into(),
        ..SettingsOverview::default()
    }
}

pub(crate) fn models() -> Event {
    let found = FoundModel {
        app: "LM Studio",
        name: "Qwen3.5 4B".into(),
        path: "/models/qwen.gguf".into(),
        bytes: 2_740_000_000,
    };
    Event::Models(ModelsOverview {
        recommended: &models::list()[0],
        listed: models::list().iter().zip([Fit::Comfortable, Fit::Tight, Fit::TooLarge]).collect(),
        installed: Vec::new(),
        found: vec![found],
    })
}

pub(crate) fn turn(question: &str, entries: Vec<Entry>) -> Turn {
    let message =
        UserMessage { text: question.to_owned(), attachments: Vec::new(), sent_at: DateTime::default() };
    let outcome = Outcome {
        tokens_per_second: Some(14.2),
        context_used: 1500,
        context_size: Some(8192),
        ..Outcome::default()
    };
    Turn { entries, outcome: Some(outcome), ..Turn::new(message) }
}

/// One that succeeded, and made these files.
pub(crate) fn call(server: &str, tool: &str, arguments: Value, files: &[&str]) -> Entry {
    let files = files.iter().map(Into::into).collect();
    let result = CallResult {
        status: CallStatus::Succeeded,
        text: String::new(),
        images: Vec::new(),
        files,
        duration_ms: 12,
    };
    let (server, tool) = (server.to_owned(), tool.to_owned());
    Entry::Call(Box::new(Call {
        id: CallId::random(),
        step: 0,
        server,
        tool,
        arguments,
        result: Some(result),
    }))
}

/// Lists a chat in the project "shop", opens it from the sidebar, and answers with its turns.
pub(crate) fn open_chat(screen: &mut Screen, title: &str, turns: Vec<Turn>) -> ChatId {
    let project = Project { path: "/projects/shop".into(), exists: true };
    let summary = ChatSummary {
        id: ChatId::random(),
        title: title.to_owned(),
        project: Some(project.path.clone()),
        updated_at: DateTime::default(),
    };
    screen.receive([Event::Library { projects: vec![project], chats: vec![summary.clone()] }]);
    screen.click(title);
    screen.receive([Event::ChatOpened(Box::new(Chat {
        summary: summary.clone(),
        options: Default::default(),
        turns,
    }))]);
    screen.commands.clear();
    summary.id
}

pub(crate) fn approval(code: &str) -> Event {
    let request = ApprovalRequest {
        call: CallId::random(),
        server: "code-sandbox".to_owned(),
        tool: "execute".to_owned(),
        arguments: json!({ "code": code, "timeout_s": 30 }),
        reason: ApprovalReason::Server,
        protection: Some(Protection::Full),
    };
    Event::Turn { chat: ChatId::random(), turn: TurnId::random(), event: TurnEvent::ApprovalNeeded(request) }
}
