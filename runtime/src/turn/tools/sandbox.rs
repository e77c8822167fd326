//! The code sandbox. In a project its code works on a copy, and the host applies what it changed.

use std::collections::HashSet;

use async_trait::async_trait;
use levpro_workspace::{Editor, Proposal};
use serde_json::{Map, Value};

use super::approval::{pass_gate, server_entry};
use super::arguments::text;
use super::installs::unknown_package;
use super::{Arguments, Handler, Tools};
use crate::gate::Effects;
use crate::turn::context::TurnContext;
use crate::turn::server_ids::SANDBOX;
use crate::{Call, CallResult, CallStatus, Error, ErrorKind};

const MAX_LISTED_CHANGES: usize = 10;

/// What becomes of the changes that a program makes to its copy of the folder.
pub(in crate::turn) enum Proposals {
    Apply,
    /// It is known which files the message is about. The user is asked about any other.
    ApplyWithin {
        subject: HashSet<String>,
        may_delete: bool,
    },
    /// The message is known to be a question, or the run is a trial.
    Discard,
}

pub(super) struct Sandbox;

#[async_trait]
impl Handler for Sandbox {
    async fn effects(&self, cx: &TurnContext<'_>, tool: &str, arguments: &Arguments) -> Effects {
        // A name that cannot be read here may yet be one to the server.
        let requirement =
            || text(arguments, "name").unwrap_or_else(|| Value::from(arguments.clone()).to_string());
        let unknown_package =
            if tool == "install_library" { unknown_package(cx, &requirement()) } else { None };
        Effects { unknown_package, is_jailed: true, is_journaled: cx.root.is_project, ..Effects::default() }
    }

    async fn run(
        &self,
        tools: &mut Tools<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        let meta = Map::from_iter([("levpro/propose".to_owned(), true.into())]);
        let mut output = tools.send(call, arguments, meta).await?;
        let package = output.meta.remove("levpro/missingPackage");
        tools.activity.missing_package = package.and_then(|name| serde_json::from_value(name).ok());
        let proposal = output.meta.remove("levpro/proposal").map(serde_json::from_value::<Proposal>);
        let proposal = proposal.transpose().map_err(|error| ErrorKind::Server.caused_by(error))?;
        let mut result = CallResult::from(output);
        if let Some(proposal) = proposal.filter(|proposal| !proposal.is_empty()) {
            let outcome = apply(tools, call, proposal).await?;
            // A failure opens with its cause, which is what the user is told.
            let parts = match outcome.status {
                CallStatus::Failed => [outcome.text, result.text],
                _ => [result.text, outcome.text],
            };
            result.text = parts.join("\n").trim().to_owned();
            result.status = outcome.status;
        }
        Ok(result)
    }
}

async fn apply(tools: &mut Tools<'_>, call: &Call, proposal: Proposal) -> Result<CallResult, Error> {
    let cx = tools.cx;
    let (is_beyond_subject, may_delete) = match &tools.proposals {
        Proposals::Discard => {
            return Ok(CallResult::of(CallStatus::Succeeded, "The user's files were left as they are."));
        }
        Proposals::Apply => (false, true),
        Proposals::ApplyWithin { subject, may_delete } => {
            let is_empty = |path: &str| cx.workspace.info(path).is_ok_and(|info| info.size == 0);
            (proposal.altered().any(|path| !subject.contains(path) && !is_empty(path)), *may_delete)
        }
    };
    tools.activity.tried_to_write = true;
    if !may_delete && proposal.deletions() > 0 {
        return Ok(CallResult::of(
            CallStatus::Failed,
            "The program must not delete files. Nothing was changed.",
        ));
    }
    let (writes, batch) = (proposal.paths(), proposal.lines());
    let effects = Effects { writes, batch, is_beyond_subject, is_agreed: true, ..Effects::default() };
    if let Some(refusal) = pass_gate(cx, &tools.registry, call, &server_entry(cx, SANDBOX)?, &effects).await?
    {
        return Ok(CallResult::of(
            refusal.status,
            "The user denied the program's changes, so no file was changed.",
        ));
    }
    let (workspace, journal, turn) =
        (cx.workspace.clone(), cx.runner.chats.journal(), cx.recorder.id.clone());
    // Tracked, so that Stop and closing never leave it half done.
    let applying = cx.runner.env.tasks.spawn_blocking(move || {
        proposal.apply(&workspace, Editor::new(&workspace, Some((&journal, turn.as_str()))))
    });
    Ok(match applying.await.map_err(|error| ErrorKind::Storage.caused_by(error))? {
        Ok(()) => CallResult::of(CallStatus::Succeeded, summary(effects.batch)),
        Err(error) => {
            CallResult::of(CallStatus::Failed, format!("The program's changes were not applied. {error}"))
        }
    })
}

fn summary(mut lines: Vec<String>) -> String {
    let more = lines.len().saturating_sub(MAX_LISTED_CHANGES);
    lines.truncate(MAX_LISTED_CHANGES);
    if more > 0 {
        lines.push(format!("and {more} more"));
    }
    format!("Applied to the workspace: {}.", lines.join(", "))
}
