//! `levpro ask`: one turn.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use levpro_runtime::{
    Agent, ApprovalReason, ApprovalRequest, Ask, AttachmentSource, CallStatus, ChatId, ChatOptions, Command,
    Decision, EndReason, Event, Host, Input, Material, Overrides, Problem, ProblemKind, TurnEvent,
};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::events::{Printer, TextPrinter, error_json};
use super::route::ModelArgs;
use super::terminal::{self, note, reveal, say};
use super::{Status, material, open_host, questions};

/// Past the limit for attachments, so that the runtime refuses it and endless input ends.
const MAX_PIPED_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to do, or /SERVER:PROMPT and its arguments
    #[arg(required = true)]
    task: Vec<String>,
    /// The folder to work in; without it the chat has no project
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Go on in this chat
    #[arg(long, value_name = "ID")]
    chat: Option<String>,
    /// The planner may only read
    #[arg(long, value_enum)]
    agent: Option<AgentName>,
    /// Attach a text, CSV, PDF, DOCX or image file; repeatable
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// Attach a resource of a server; repeatable
    #[arg(long, value_name = "SERVER:URI", value_parser = material::resource)]
    resource: Vec<(String, String)>,
    #[command(flatten)]
    model: ModelArgs,
    /// Use these servers and skip routing
    #[arg(long, value_name = "A,B|none", value_delimiter = ',')]
    servers: Option<Vec<String>>,
    /// Run this server's calls without asking, this time only; repeatable
    #[arg(long, value_name = "SERVER", value_delimiter = ',')]
    allow: Vec<String>,
    /// Cut each reply of the model at this many tokens
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: Option<u32>,
    /// From 0, always the likeliest word, to 2
    #[arg(long, value_name = "T", value_parser = temperature)]
    temperature: Option<f32>,
    /// Print one JSON event a line
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AgentName {
    Assistant,
    Planner,
}

fn temperature(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=2.0).contains(value)).ok_or("give a number from 0 to 2")
}

pub(super) async fn run(args: Args) -> Result<Status, Problem> {
    let json = args.json;
    let outcome = async {
        let (sender, events) = unbounded_channel();
        let host = open_host(move |event| drop(sender.send(event)))?;
        let outcome = converse(&host, args, events).await;
        host.close().await;
        outcome
    };
    outcome.await.inspect_err(|problem| json.then(|| error_json(&problem.message)).into_iter().for_each(say))
}

async fn converse(
    host: &Arc<Host>,
    args: Args,
    mut events: UnboundedReceiver<Event>,
) -> Result<Status, Problem> {
    let mut printer = if args.json { Printer::Json } else { Printer::Text(TextPrinter::default()) };
    let mut interrupted = std::pin::pin!(terminal::interrupted());
    let ask = tokio::select! {
        ask = args.into_ask(host) => ask?,
        () = &mut interrupted => return Ok(Status::Interrupted),
    };
    let chat = ask.chat.clone();
    host.handle(Command::Ask(Box::new(ask))).await;
    let early = until_started(&mut events).await?;
    printer.start(&chat);
    early.iter().for_each(|event| printer.print(event));

    tokio::select! {
        status = follow(host, &mut events, &mut printer) => return Ok(status),
        () = interrupted => host.handle(Command::Stop(chat)).await,
    }
    let last_events = std::iter::from_fn(|| events.try_recv().ok());
    last_events.filter_map(about_the_turn).for_each(|event| printer.print(&event));
    Ok(Status::Interrupted)
}

/// The notices that came before the turn began. They are printed later, since `chat` comes first.
async fn until_started(events: &mut UnboundedReceiver<Event>) -> Result<Vec<TurnEvent>, Problem> {
    let mut early = Vec::new();
    while let Some(event) = events.recv().await {
        match event {
            Event::TurnStarted { .. } => break,
            Event::TurnRejected { problem, .. } => {
                let mut printer = Printer::Text(TextPrinter::default());
                early.iter().for_each(|event| printer.print(event));
                return Err(problem);
            }
            other => early.extend(about_the_turn(other)),
        }
    }
    Ok(early)
}

async fn follow(host: &Arc<Host>, events: &mut UnboundedReceiver<Event>, printer: &mut Printer) -> Status {
    let mut status = Status::Done;
    while let Some(event) = events.recv().await {
        let Some(event) = about_the_turn(event) else { continue };
        printer.print(&event);
        match event {
            TurnEvent::ApprovalNeeded(request) => {
                let decision = approve(&request).await;
                host.handle(Command::Decide { call: request.call, decision }).await;
            }
            TurnEvent::QuestionAsked(question) => {
                let answer = questions::answer(&question).await;
                host.handle(Command::Answer { call: question.call, answer }).await;
            }
            TurnEvent::CallFinished { result, .. }
                if result.status == CallStatus::Denied && status == Status::Done =>
            {
                status = Status::Denied
            }
            TurnEvent::Error(_) => status = Status::Failed,
            TurnEvent::Done(outcome) if outcome.reason != EndReason::Error => return status,
            TurnEvent::Done(_) => break,
            _ => {}
        }
    }
    Status::Failed
}

fn about_the_turn(event: Event) -> Option<TurnEvent> {
    match event {
        Event::Turn { event, .. } => Some(event),
        Event::Notice(notice) => Some(TurnEvent::Notice(notice)),
        Event::Failed(problem) => Some(TurnEvent::Error(problem)),
        _ => None,
    }
}

async fn approve(request: &ApprovalRequest) -> Decision {
    let ApprovalRequest { server, tool, arguments, reason, protection, .. } = request;
    if !terminal::can_ask() {
        let remedy = match reason {
            ApprovalReason::Server => format!("To let {server} run, pass --allow {server}."),
            ApprovalReason::ObeyedFile(file) => format!("Changing {file} needs your approval."),
            ApprovalReason::Network => "A command that uses the network needs your approval.".to_owned(),
            ApprovalReason::LanguageServer(command) => format!("Going on without {command}."),
        };
        note(format!("note: There is no terminal to ask on. {remedy}"));
        return Decision::Denied;
    }
    note(format!("\nThe model wants to run {tool} on {server}:"));
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
        note(format!("  {}: {}", reveal(name), reveal(&text).replace('\n', "\n    ")));
    }
    match protection {
        Some(protection) if tool == "run_command" => note(protection.for_commands()),
        Some(protection) => note(protection),
        None => {}
    }
    let question = match reason {
        ApprovalReason::Server => "Allow [o]nce, allow [a]lways, or [d]eny?",
        ApprovalReason::ObeyedFile(file) => {
            note(format!("Other programs run or obey {file} by themselves."));
            "Allow [o]nce, or [d]eny?"
        }
        ApprovalReason::Network => {
            note("The command wants to use the network.");
            "Allow [o]nce, or [d]eny?"
        }
        ApprovalReason::LanguageServer(command) => {
            note(format!("This starts {command}, which may run the project's code."));
            "Allow it in this project? [y/N]"
        }
    };
    match terminal::ask(question).await.as_str() {
        "o" | "once" | "y" | "yes" => Decision::Once,
        "a" | "always" => Decision::Always,
        _ => Decision::Denied,
    }
}

impl Args {
    async fn into_ask(self, host: &Host) -> Result<Ask, Problem> {
        let (chat, mut options) = match &self.chat {
            Some(id) => existing_chat(host, id, self.workspace.as_deref())?,
            None => (ChatId::random(), ChatOptions::default()),
        };
        if let Some(folder) = &self.workspace
            && host.needs_confirmation(folder)?
            && terminal::can_ask()
        {
            let question =
                "This folder holds your home: the model could read and change all your files. Open it? [y/N]";
            host.add_project(folder, matches!(terminal::ask(question).await.as_str(), "y" | "yes"))?;
        }
        options.agent = match self.agent {
            Some(AgentName::Assistant) => Agent::Assistant,
            Some(AgentName::Planner) => Agent::Planner,
            None => options.agent,
        };
        let names = |list: Vec<String>| -> BTreeSet<String> {
            list.iter()
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty() && name != "none")
                .collect()
        };
        let Material { text, mut attachments } = material::gather(host, &self.task, &self.resource).await?;
        attachments.extend(self.attach.into_iter().map(AttachmentSource::File).chain(piped_input().await?));
        Ok(Ask {
            chat,
            project: self.workspace,
            input: Input::Message { text, attachments },
            options: Some(options),
            overrides: Overrides {
                model: self.model.choice(),
                servers: self.servers.map(names),
                allowed_servers: names(self.allow),
                max_tokens: self.max_tokens,
                temperature: self.temperature,
            },
        })
    }
}

fn existing_chat(host: &Host, id: &str, workspace: Option<&Path>) -> Result<(ChatId, ChatOptions), Problem> {
    let (chat, options) = host.find_chat(id)?;
    if let Some(folder) = workspace
        && (chat.project.is_none() || folder.canonicalize().ok() != chat.project)
    {
        let message = format!(
            "The chat {id} does not belong to {}. Leave out --workspace or --chat.",
            folder.display()
        );
        return Err(ProblemKind::BadRequest.because(message));
    }
    Ok((chat.id, options))
}

async fn piped_input() -> Result<Option<AttachmentSource>, Problem> {
    if io::stdin().is_terminal() {
        return Ok(None);
    }
    let mut reading = tokio::task::spawn_blocking(|| {
        let mut bytes = Vec::new();
        io::stdin().take(MAX_PIPED_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    });
    let read = match tokio::time::timeout(Duration::from_secs(3), &mut reading).await {
        Ok(read) => read,
        Err(_) => {
            note("note: Waiting for the piped input to end. If there is none, add < /dev/null.");
            reading.await
        }
    };
    let bytes = read.map_err(io::Error::other).flatten();
    let bytes = bytes.map_err(|error| {
        ProblemKind::Attachment.because(format!("The piped input cannot be read: {error}."))
    })?;
    Ok((!bytes.trim_ascii().is_empty()).then(|| AttachmentSource::Bytes { name: "input".to_owned(), bytes }))
}
