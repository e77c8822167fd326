//! `levpro ask`: one turn.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use levpro_runtime::{
    AgentChoice, Ask, AttachmentSource, ChatId, ChatOptions, ChatSummary, Command, Error, ErrorKind, Event,
    Host, Input, Material, Mode, ModelChoice, Overrides, Subscription,
};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::events::{Printer, TextPrinter, error_json};
use super::follow::Follower;
use super::route::ModelArgs;
use super::terminal::{self, note, say};
use super::{Status, agents, material, open_host};

/// Past the limit for attachments, so that the runtime refuses it and endless input ends.
const MAX_PIPED_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub(super) struct Args {
    /// What to do, /delegate and a task, or /SERVER:PROMPT and its arguments
    #[arg(required = true)]
    task: Vec<String>,
    /// The folder to work in; without it the chat has no project
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Go on in this chat
    #[arg(long, value_name = "ID")]
    chat: Option<String>,
    /// Who answers: assistant, planner (which may only read), or an agent from `levpro agents list`
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// For such an agent: agent, plan, ask, or a mode of its own
    #[arg(long)]
    mode: Option<String>,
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
    /// Run this server's or agent's calls without asking, this time only; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    allow: Vec<String>,
    #[command(flatten)]
    sampling: SamplingArgs,
    /// Leave standard input unread, where it is a pipe that never ends
    #[arg(long)]
    no_stdin: bool,
    /// Print one JSON event a line
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct SamplingArgs {
    /// Cut each reply of the model at this many tokens
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: Option<u32>,
    /// From 0, always the likeliest word, to 2
    #[arg(long, value_name = "T", value_parser = temperature)]
    temperature: Option<f32>,
}

impl SamplingArgs {
    pub(super) fn overrides(&self) -> Overrides {
        Overrides { max_tokens: self.max_tokens, temperature: self.temperature, ..Overrides::default() }
    }
}

fn temperature(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value| (0.0..=2.0).contains(value)).ok_or("give a number from 0 to 2")
}

pub(super) async fn run(args: Args) -> Result<Status, Error> {
    let json = args.json;
    let outcome = async {
        let (sender, events) = unbounded_channel();
        let subscription = Subscription::new(move |event| drop(sender.send(event)));
        let host = open_host(&subscription)?;
        let outcome = run_turn(&host, args, events).await;
        host.close().await;
        outcome
    };
    outcome.await.inspect_err(|error| {
        if json {
            say(error_json(&error.message));
        }
    })
}

async fn run_turn(host: &Arc<Host>, args: Args, events: UnboundedReceiver<Event>) -> Result<Status, Error> {
    let printer = if args.json { Printer::Json } else { Printer::Text(TextPrinter::default()) };
    if let Some(name) = args.agent.as_deref().filter(|name| !matches!(*name, "assistant" | "planner"))
        && let Err(Error { kind: ErrorKind::BadRequest, message, .. }) = agents::stored_name(host, name).await
    {
        if args.json {
            say(error_json(&message));
        }
        note(format!("error: {message}"));
        return Ok(Status::BadUsage);
    }
    let mut interrupted = std::pin::pin!(terminal::interrupted());
    let ask = tokio::select! {
        ask = args.into_ask(host) => ask?,
        () = &mut interrupted => return Ok(Status::Interrupted),
    };
    let chat = ask.chat.clone();
    let accepted = tokio::select! {
        accepted = host.call(Command::Ask(Box::new(ask))) => accepted,
        () = &mut interrupted => return Ok(Status::Interrupted),
    };
    let mut follower = Follower::begin(chat, accepted, events, printer)?;
    tokio::select! {
        status = follower.follow(host) => return Ok(status),
        () = interrupted => follower.stop(host).await,
    }
    Ok(Status::Interrupted)
}

impl Args {
    async fn into_ask(self, host: &Arc<Host>) -> Result<Ask, Error> {
        let (chat, mut options) = match &self.chat {
            Some(id) => existing_chat(host, id, self.workspace.as_deref()).await?,
            None => (ChatId::random(), ChatOptions::default()),
        };
        if let Some(folder) = &self.workspace
            && host.call::<bool>(Command::NeedsConfirmation(folder.clone())).await?
            && terminal::can_ask()
        {
            let question =
                "This folder holds your home: the model could read and change all your files. Open it? [y/N]";
            let confirmed = matches!(terminal::ask(question).await.as_str(), "y" | "yes");
            host.execute(Command::AddProject { path: folder.clone(), confirmed }).await?;
        }
        self.choose_agent(host, &mut options).await?;
        let names = |list: Vec<String>| -> BTreeSet<String> {
            list.iter()
                .map(|name| name.trim().to_owned())
                .filter(|name| !name.is_empty() && name != "none")
                .collect()
        };
        let Material { text, mut attachments } = material::gather(host, &self.task, &self.resource).await?;
        let piped = if self.no_stdin { None } else { piped_input().await? };
        attachments.extend(self.attach.into_iter().map(AttachmentSource::File).chain(piped));
        Ok(Ask {
            chat,
            project: self.workspace,
            input: Input::Message { text, attachments },
            options: Some(options),
            overrides: Overrides {
                model: self.model.choice(),
                servers: self.servers.map(names),
                allowed_servers: names(self.allow),
                ..self.sampling.overrides()
            },
        })
    }

    async fn choose_agent(&self, host: &Arc<Host>, options: &mut ChatOptions) -> Result<(), Error> {
        match self.agent.as_deref() {
            None => {}
            Some("assistant") => (options.mode, options.agent) = (Mode::Assistant, None),
            Some("planner") => (options.mode, options.agent) = (Mode::Planner, None),
            Some(name) => {
                let name = agents::stored_name(host, name).await?;
                options.agent.take_if(|choice| choice.name != name);
                options.agent.get_or_insert_with(|| AgentChoice::named(&name));
            }
        }
        match &mut options.agent {
            Some(choice) => {
                choice.mode = self.mode.clone().or(choice.mode.take());
                if let Some(ModelChoice::Local(model)) = self.model.choice() {
                    choice.model = Some(model);
                }
                Ok(())
            }
            None if self.mode.is_none() => Ok(()),
            None => Err(ErrorKind::BadRequest
                .because("--mode is for agents. Add --agent NAME, or use --agent planner.")),
        }
    }
}

async fn existing_chat(
    host: &Arc<Host>,
    id: &str,
    workspace: Option<&Path>,
) -> Result<(ChatId, ChatOptions), Error> {
    let (chat, options) =
        *host.call::<Box<(ChatSummary, ChatOptions)>>(Command::FindChat(id.to_owned())).await?;
    if let Some(folder) = workspace
        && (chat.project.is_none() || levpro_workspace::canonical(folder).ok() != chat.project)
    {
        let message = format!(
            "The chat {id} does not belong to {}. Leave out --workspace or --chat.",
            folder.display()
        );
        return Err(ErrorKind::BadRequest.because(message));
    }
    Ok((chat.id, options))
}

async fn piped_input() -> Result<Option<AttachmentSource>, Error> {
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
            note("note: Waiting for the piped input to end. If there is none, add --no-stdin.");
            reading.await
        }
    };
    let bytes = read.map_err(io::Error::other).flatten();
    let bytes = bytes.map_err(|error| {
        ErrorKind::Attachment.because(format!("The piped input cannot be read: {error}."))
    })?;
    Ok((!bytes.trim_ascii().is_empty()).then(|| AttachmentSource::Bytes { name: "input".to_owned(), bytes }))
}
