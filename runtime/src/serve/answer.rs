//! Runs a request, and sends its answer whole or step by step.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use levpro_prompts::Piece;
use serde_json::Value;
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;

use super::Site;
use super::failure::Failure;
use crate::model::{Ending, GuestRequest};

/// A long prompt takes minutes, and clients give up on a silent stream.
const PING_INTERVAL: Duration = Duration::from_secs(10);

/// A reply as far as it has come.
#[derive(Default)]
pub(super) struct Answer {
    pub(super) id: String,
    pub(super) model: String,
    pub(super) created: i64,
    pub(super) blocks: Vec<Block>,
    /// Until the end, it has only the count of the prompt.
    pub(super) ending: Ending,
}

pub(super) struct Block {
    pub(super) id: String,
    pub(super) kind: Kind,
    /// Of a call, its arguments in JSON.
    pub(super) content: String,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    Text,
    Reasoning,
    Call(String),
}

/// The three that name a block tell of the answer's last.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Start,
    Ping,
    Open(&'a Block),
    More(&'a Block, &'a str),
    Close(&'a Block),
    End,
    Fail(&'a Failure),
}

pub(super) trait Dialect: Send + 'static {
    fn whole(&self, answer: &Answer) -> Value;
    fn events(&mut self, step: Step, answer: &Answer) -> Vec<Event>;
}

enum Output {
    Counted(usize),
    Piece(Piece),
    Ended(Result<Ending, Failure>),
}

pub(super) async fn respond<D: Dialect>(
    site: Arc<Site>,
    place: OwnedSemaphorePermit,
    request: GuestRequest,
    dialect: D,
    is_streamed: bool,
) -> Result<Response, Failure> {
    let (model, created) = (site.model_name()?, site.env.clock.now().timestamp());
    let answer = Answer { id: new_id(), model, created, ..Answer::default() };
    let (sender, outputs) = unbounded_channel();
    tokio::spawn(async move {
        // The receiver goes with the client's connection.
        let ending = tokio::select! {
            ending = generate(&site, &request, &sender) => ending,
            () = sender.closed() => return,
            () = site.stop.cancelled() => Err(Failure::stopped()),
        };
        drop(place);
        let _ = sender.send(Output::Ended(ending));
    });
    let writer = Writer { dialect, answer, outputs, events: Vec::new(), is_streamed };
    if is_streamed { writer.stream().await } else { writer.whole().await }
}

async fn generate(
    site: &Site,
    request: &GuestRequest,
    outputs: &UnboundedSender<Output>,
) -> Result<Ending, Failure> {
    let model = site.model().await?;
    let _ = outputs.send(Output::Counted(model.ensure_room_for_guest(request).await?));
    Ok(model.reply_to_guest(request, &mut |piece| drop(outputs.send(Output::Piece(piece)))).await?)
}

struct Writer<D> {
    dialect: D,
    answer: Answer,
    outputs: UnboundedReceiver<Output>,
    events: Vec<Event>,
    is_streamed: bool,
}

impl<D: Dialect> Writer<D> {
    async fn whole(mut self) -> Result<Response, Failure> {
        while !self.take_next().await? {}
        Ok(Json(self.dialect.whole(&self.answer)).into_response())
    }

    async fn stream(mut self) -> Result<Response, Failure> {
        // What fails at once, such as a prompt that is too long, still gets its own status.
        timeout(PING_INTERVAL, self.take_next()).await.unwrap_or(Ok(false))?;
        let start = self.dialect.events(Step::Start, &self.answer);
        let rest = stream::unfold(Some(self), async |writer| {
            let mut writer = writer?;
            let next = timeout(PING_INTERVAL, writer.take_next()).await;
            let step = match &next {
                Ok(Ok(false)) => None,
                Ok(Ok(true)) => Some(Step::End),
                Ok(Err(failure)) => Some(Step::Fail(failure)),
                Err(_) => Some(Step::Ping),
            };
            let mut events = std::mem::take(&mut writer.events);
            events.extend(step.into_iter().flat_map(|step| writer.dialect.events(step, &writer.answer)));
            Some((events, matches!(step, None | Some(Step::Ping)).then_some(writer)))
        });
        let events = stream::iter([start]).chain(rest).flat_map(stream::iter);
        Ok(Sse::new(events.map(Ok::<_, Infallible>)).into_response())
    }

    /// Whether the answer is complete.
    async fn take_next(&mut self) -> Result<bool, Failure> {
        match self.outputs.recv().await.ok_or_else(Failure::stopped)? {
            Output::Counted(tokens) => self.answer.ending.usage.prompt_tokens = tokens as u32,
            Output::Piece(Piece::Text(text) | Piece::Malformed { raw: text, .. }) => {
                self.add(Kind::Text, &text)
            }
            Output::Piece(Piece::Reasoning(text)) => self.add(Kind::Reasoning, &text),
            Output::Piece(Piece::Call { name, arguments }) => {
                self.add(Kind::Call(name), &arguments.to_string())
            }
            Output::Ended(ending) => {
                self.answer.ending = ending?;
                if self.answer.blocks.is_empty() {
                    self.open(Kind::Text);
                }
                self.tell(|block| Step::Close(block));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn add(&mut self, kind: Kind, more: &str) {
        if matches!(kind, Kind::Call(_)) || self.answer.blocks.last().is_none_or(|last| last.kind != kind) {
            self.open(kind);
        }
        if let Some(block) = self.answer.blocks.last_mut() {
            block.content += more;
        }
        if let Some(block) = self.answer.blocks.last().filter(|_| self.is_streamed) {
            self.events.extend(self.dialect.events(Step::More(block, more), &self.answer));
        }
    }

    fn open(&mut self, kind: Kind) {
        self.tell(|block| Step::Close(block));
        self.answer.blocks.push(Block { id: new_id(), kind, content: String::new() });
        self.tell(|block| Step::Open(block));
    }

    fn tell(&mut self, step: fn(&Block) -> Step<'_>) {
        if let Some(block) = self.answer.blocks.last().filter(|_| self.is_streamed) {
            self.events.extend(self.dialect.events(step(block), &self.answer));
        }
    }
}

impl Answer {
    pub(super) fn calls(&self) -> usize {
        self.blocks.iter().filter(|block| matches!(block.kind, Kind::Call(_))).count()
    }
}

/// An event that is named after its `type`.
pub(super) fn named_event(data: &Value) -> Event {
    Event::default().event(data["type"].as_str().unwrap_or_default()).data(data.to_string())
}

fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
