//! Events for a window that has no runtime. None depends on the date or on this machine.

use chrono::DateTime;
use levpro_catalog::models::{self, Fit, FoundModel};
use levpro_runtime::{
    ApprovalReason, ApprovalRequest, Call, CallId, CallResult, CallStatus, Chat, ChatId, ChatSummary, Entry,
    Event, Field, FieldKind, ModelChoice, ModelsOverview, Outcome, Preferences, Project, PromptArgument,
    PromptOverview, Protection, Question, QuestionKind, ServerForm, ServerKey, ServerOverview,
    SettingsOverview, ToolOverview, Turn, TurnEvent, TurnId, UserMessage,
};
use serde_json::{Value, json};

use crate::support::Screen;

pub(crate) const PROJECT: &str = "/projects/shop";

pub(crate) fn settings(language: &str) -> SettingsOverview {
    SettingsOverview {
        preferences: Preferences { language: Some(language.to_owned()), ..Preferences::default() },
        model: Some(ModelChoice::Local("Gemma 4 E2B".to_owned())),
        keys: vec![ServerKey { server: "context7".into(), name: "Context7".into(), is_set: false }],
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
        endpoint: None,
    };
    Event::Models(ModelsOverview {
        has_embedder: false,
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

fn success(text: &str) -> CallResult {
    let status = CallStatus::Succeeded;
    CallResult { status, text: text.to_owned(), images: Vec::new(), files: Vec::new(), duration_ms: 12 }
}

/// One that succeeded, and made these files.
pub(crate) fn call(server: &str, tool: &str, arguments: Value, files: &[&str]) -> Entry {
    let result = CallResult { files: files.iter().map(Into::into).collect(), ..success("") };
    let (server, tool) = (server.to_owned(), tool.to_owned());
    Entry::Call(Box::new(Call {
        id: CallId::random(),
        step: 0,
        server,
        tool,
        arguments,
        result: Some(result),
        child: None,
    }))
}

/// Lists a chat in the project "shop", opens it from the sidebar, and answers with its turns.
pub(crate) fn open_chat(screen: &mut Screen, title: &str, turns: Vec<Turn>) -> ChatId {
    let project = Project { path: PROJECT.into(), exists: true };
    let summary = ChatSummary {
        is_pinned: false,
        id: ChatId::random(),
        title: title.to_owned(),
        project: Some(project.path.clone()),
        parent: None,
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

/// One that the user added, with a tool, a prompt and resources.
pub(crate) fn server() -> ServerOverview {
    let ticket = PromptArgument { name: "ticket".into(), description: String::new(), required: true };
    ServerOverview {
        id: "tracker".into(),
        name: "Tracker".into(),
        description: "Finds and assigns tickets.".into(),
        requires_approval: true,
        command: Some("https://tracker.test/mcp".into()),
        token_cost: Some(64),
        tools: vec![ToolOverview {
            name: "assign".into(),
            description: "Assigns a ticket.".into(),
            token_cost: 64,
            enabled: true,
        }],
        prompts: vec![PromptOverview {
            name: "triage".into(),
            description: String::new(),
            arguments: vec![ticket],
        }],
        has_resources: true,
        form: Some(ServerForm::default()),
        ..ServerOverview::default()
    }
}

pub(crate) fn form() -> QuestionKind {
    let field = |title: &str, kind| Field {
        name: title.to_lowercase(),
        title: title.to_owned(),
        description: String::new(),
        required: true,
        kind,
        default: String::new(),
        minimum: None,
        maximum: None,
    };
    let levels = ["Normal", "Urgent"].map(|label| (label.to_lowercase(), label.to_owned()));
    QuestionKind::Form(vec![
        Field { maximum: Some(40.0), ..field("Hours", FieldKind::Integer) },
        field("Level", FieldKind::OneOf(levels.into())),
        field("Notify", FieldKind::Toggle),
    ])
}

/// A call that has begun in the open chat.
pub(crate) struct RunningCall {
    pub id: CallId,
    server: String,
    chat: ChatId,
    turn: TurnId,
}

impl RunningCall {
    pub(crate) fn start(screen: &mut Screen, server: &str, tool: &str, arguments: Value) -> Self {
        let chat = open_chat(screen, "Work", Vec::new());
        let turn = Box::new(Turn { outcome: None, ..turn("Do it", Vec::new()) });
        let (id, server) = (CallId::random(), server.to_owned());
        let running =
            Self { id: id.clone(), server: server.clone(), chat: chat.clone(), turn: turn.id.clone() };
        let call = Call { id, step: 0, server, tool: tool.to_owned(), arguments, result: None, child: None };
        screen.receive([
            Event::TurnStarted { chat, after: None, turn },
            running.event(TurnEvent::CallStarted(call)),
        ]);
        running
    }

    pub(crate) fn event(&self, event: TurnEvent) -> Event {
        Event::Turn { chat: self.chat.clone(), turn: self.turn.clone(), event }
    }

    pub(crate) fn question(&self, kind: QuestionKind) -> Event {
        let (call, server) = (self.id.clone(), self.server.clone());
        self.event(TurnEvent::QuestionAsked(Question {
            call,
            server,
            message: "One more thing.".into(),
            kind,
        }))
    }

    pub(crate) fn finished(&self, text: &str) -> Event {
        self.event(TurnEvent::CallFinished { call: self.id.clone(), result: success(text) })
    }
}
