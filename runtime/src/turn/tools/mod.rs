//! Every tool that a model can call, whoever serves it.
//!
//! The [`Registry`] knows their names and schemas. A [`Handler`] says what a call would do, and runs it.
//! `dispatch` takes each call through the gate, and knows no tool by name.

mod agents;
mod approval;
mod arguments;
mod batch;
mod code;
mod dispatch;
mod documents;
mod files;
mod host;
mod installs;
mod pages;
mod registry;
mod relevance;
mod sandbox;
mod seen;
mod server;
mod shortlist;
mod web;

use async_trait::async_trait;
use serde_json::{Map, Value};

pub(super) use self::arguments::text;
pub(super) use self::registry::{Offer, Registry};
pub(super) use self::sandbox::Proposals;
pub(super) use self::seen::{Seen, seen};
pub(super) use self::web::tell_sources;
use super::context::TurnContext;
use super::model::TurnModel;
use super::server_ids::{DOCUMENTS, FILESYSTEM, SANDBOX};
use crate::acp::DELEGATE;
use crate::code::CODE;
use crate::gate::Effects;
use crate::servers::Selection;
use crate::web::WEB;
use crate::{Call, CallResult, Error};

pub(super) type Arguments = Map<String, Value>;

/// What a turn's calls have come to.
#[derive(Default)]
pub(super) struct Activity {
    /// A call set out to write a file.
    pub(super) tried_to_write: bool,
    /// A call may have changed something that the journal does not show.
    pub(super) has_unrecorded_effects: bool,
    /// How many calls have run that do more than read.
    pub(super) actions: usize,
    /// The well-known package that the latest program lacked.
    pub(super) missing_package: Option<String>,
}

/// The servers of one turn, and the calls that are made to them.
pub(super) struct Tools<'a> {
    cx: &'a TurnContext<'a>,
    model: &'a TurnModel<'a>,
    selection: Selection,
    registry: Registry,
    activity: Activity,
    proposals: Proposals,
}

impl<'a> Tools<'a> {
    pub(super) fn new(
        cx: &'a TurnContext<'a>,
        model: &'a TurnModel<'a>,
        selection: Selection,
        registry: Registry,
    ) -> Self {
        Self { cx, model, selection, registry, activity: Activity::default(), proposals: Proposals::Apply }
    }

    /// The turn that they serve.
    pub(super) fn turn(&self) -> (&'a TurnContext<'a>, &'a TurnModel<'a>) {
        (self.cx, self.model)
    }

    /// Beside those that are always on.
    pub(super) fn servers(&self) -> impl Iterator<Item = &String> {
        self.selection.servers.iter()
    }

    pub(super) fn registry(&self) -> &Registry {
        &self.registry
    }

    pub(super) fn activity(&self) -> &Activity {
        &self.activity
    }

    pub(super) fn set_proposals(&mut self, proposals: Proposals) {
        self.proposals = proposals;
    }
}

/// What a call would do is known from the turn's facts alone. Only a call that has passed the gate gets the servers.
#[async_trait]
pub(super) trait Handler: Sync {
    /// Fills in what the user should see before they approve the call.
    async fn complete(&self, _cx: &TurnContext<'_>, _tool: &str, _arguments: &mut Arguments) {}

    /// Beside `only_reads`, which the catalog declares for a server's tools.
    async fn effects(&self, _cx: &TurnContext<'_>, _tool: &str, _arguments: &Arguments) -> Effects {
        Effects::default()
    }

    /// Called only once the gate has let the call through.
    async fn run(
        &self,
        tools: &mut Tools<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        Ok(tools.send(call, arguments, Map::new()).await?.into())
    }
}

/// A server of which the host knows nothing but its tools' names.
struct AnyServer;

impl Handler for AnyServer {}

fn handler_of(server: &str) -> &'static dyn Handler {
    match server {
        FILESYSTEM => &files::Files,
        SANDBOX => &sandbox::Sandbox,
        CODE => &code::Code,
        DOCUMENTS => &documents::Documents,
        DELEGATE => &agents::Delegate,
        WEB => &web::Web,
        _ => &AnyServer,
    }
}
