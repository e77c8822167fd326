//! The documents server, whose changes go through the journal.

use async_trait::async_trait;

use super::arguments::text;
use super::{Arguments, Handler};
use crate::gate::Effects;
use crate::turn::context::TurnContext;

pub(super) struct Documents;

#[async_trait]
impl Handler for Documents {
    async fn effects(&self, _: &TurnContext<'_>, tool: &str, arguments: &Arguments) -> Effects {
        let written = match tool {
            "save_chart" => text(arguments, "destination"),
            "write_document" | "edit_document" => text(arguments, "path"),
            _ => None,
        };
        Effects { writes: Vec::from_iter(written), is_journaled: true, ..Effects::default() }
    }
}
