//! Every tool that a model can call, whoever serves it.
//!
//! The [`Registry`] knows their names and schemas. A [`Handler`] says what a call would do, and runs it.
//! `dispatch` takes each call through the gate, and knows no tool by name.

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
pub(super) use self::dispatch::Activity;
pub(super) use self::documents::DOCUMENTS;
pub(super) use self::files::FILESYSTEM;
pub(super) use self::registry::Registry;
pub(super) use self::sandbox::{Proposals, SANDBOX};
use super::delegate::Delegate;
use super::prepare::TurnContext;
use crate::acp::DELEGATE;
use crate::code::CODE;
use crate::gate::Effects;
use crate::web::WEB;
use crate::{Call, CallResult, Error};

pub(super) type Arguments = Map<String, Value>;

#[async_trait]
pub(super) trait Handler: Sync {
    /// Fills in what the user should see before they approve the call.
    async fn complete(&self, _session: &TurnContext<'_>, _tool: &str, _arguments: &mut Arguments) {}

    /// Beside `only_reads`, which the catalog declares for a server's tools.
    async fn effects(&self, _session: &TurnContext<'_>, _tool: &str, _arguments: &Arguments) -> Effects {
        Effects::default()
    }

    /// Called only once the gate has let the call through.
    async fn run(
        &self,
        cx: &mut TurnContext<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        Ok(cx.send(call, arguments, Map::new()).await?.into())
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
        DELEGATE => &Delegate,
        WEB => &web::Web,
        _ => &AnyServer,
    }
}
