//! `levpro acp`: the host as an editor's agent. A session is a chat, and a prompt is a turn.

mod calls;
mod permission;
mod prompt;
mod requests;
mod session;

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::{
    Agent, Client, Lines, Responder, UntypedMessage, V1, on_receive_notification, on_receive_request,
};
use futures::{SinkExt, TryStreamExt};
use levpro_runtime::{ChatId, Error, ErrorKind, Event, Host, Overrides, Subscription, TurnEvent};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use self::session::Session;
use super::route::ModelArgs;
use super::terminal::{self, note};
use super::{Status, open_host};

/// Room for the largest attachment, in base64.
const MAX_MESSAGE_BYTES: usize = 80 << 20;

type Editor = ConnectionTo<Client>;
type Pending = Responder<Value, V1>;
type Refusal = agent_client_protocol::Error;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    sampling: super::ask::SamplingArgs,
}

struct Sessions {
    host: Arc<Host>,
    editor: Editor,
    overrides: Overrides,
    open: HashMap<ChatId, Session>,
    /// The session of each chat in which a delegated task runs.
    parents: HashMap<ChatId, ChatId>,
}

pub(super) async fn run(args: Args) -> Result<Status, Error> {
    let (sender, events) = unbounded_channel();
    let subscription = Subscription::new(move |event| drop(sender.send(event)));
    let host = open_host(&subscription)?;
    let overrides =
        Overrides { model: args.model.choice(), tells_each_change: true, ..args.sampling.overrides() };
    let outcome = tokio::select! {
        outcome = serve(host.clone(), overrides, events) => outcome.map(|()| Status::Done),
        () = terminal::interrupted() => Ok(Status::Interrupted),
    };
    host.close().await;
    outcome
        .map_err(|error| ErrorKind::Agent.because(format!("The connection to the editor failed: {error}.")))
}

async fn serve(
    host: Arc<Host>,
    overrides: Overrides,
    mut events: UnboundedReceiver<Event>,
) -> Result<(), Refusal> {
    let output = SinkExt::<String>::sink_map_err(
        FramedWrite::new(tokio::io::stdout(), LinesCodec::new()),
        io::Error::other,
    );
    let input = FramedRead::new(tokio::io::stdin(), LinesCodec::new_with_max_length(MAX_MESSAGE_BYTES));
    // The crate's handlers hold up all other messages, so they only pass theirs on.
    let (notifications, mut inbox) = unbounded_channel();
    let requests = notifications.clone();
    let converse = async |editor: Editor| {
        let mut sessions = Sessions {
            host,
            editor: editor.clone(),
            overrides,
            open: HashMap::new(),
            parents: HashMap::new(),
        };
        loop {
            tokio::select! {
                biased;
                Some((message, pending)) = inbox.recv() => sessions.take_message(message, pending).await,
                Some(event) = events.recv() => sessions.take_event(event),
                () = editor.incoming_closed() => return Ok(()),
            }
        }
    };
    Agent
        .v1()
        .on_receive_notification(
            async move |message: UntypedMessage, _| {
                let _ = notifications.send((message, None));
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |message: UntypedMessage, pending, _| {
                let _ = requests.send((message, Some(pending)));
                Ok(())
            },
            on_receive_request!(),
        )
        .connect_with(Lines::new(output, input.map_err(io::Error::other)), converse)
        .await
}

impl Sessions {
    fn take_event(&mut self, event: Event) {
        match event {
            Event::Turn { chat, event, .. } => {
                let owner = self.parents.get(&chat).unwrap_or(&chat).clone();
                if let TurnEvent::Delegated { child, .. } = &event {
                    self.parents.insert(child.clone(), owner.clone());
                }
                match self.open.get_mut(&owner) {
                    Some(session) if owner == chat => session.take(event),
                    Some(session) => session.take_question(event),
                    None => {}
                }
            }
            Event::Answered { request, result: Err(error) } => {
                self.open.values_mut().for_each(|session| session.fail_if_asked(request, &error));
            }
            Event::Notice(notice) => note(format!("note: {notice}")),
            Event::Failed(error) => note(format!("error: {error}")),
            _ => {}
        }
    }
}

/// Editors show an error's message, and seldom its data.
fn refusal(error: &Error) -> Refusal {
    let is_the_editors =
        matches!(error.kind, ErrorKind::BadRequest | ErrorKind::MissingFolder | ErrorKind::Attachment);
    let mut refusal = if is_the_editors { Refusal::invalid_params() } else { Refusal::internal_error() };
    refusal.message.clone_from(&error.message);
    refusal
}

/// An editor that has gone needs no answer.
fn answer(pending: Pending, result: Result<impl serde::Serialize, Refusal>) {
    let _ = pending.respond_with_result(
        result.and_then(|value| serde_json::to_value(value).map_err(Refusal::into_internal_error)),
    );
}
