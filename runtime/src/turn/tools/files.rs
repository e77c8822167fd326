//! The filesystem server. Its patterns are worked out before the gate, and it overwrites only what the chat has seen.

use async_trait::async_trait;
use levpro_prompts::hints;
use levpro_workspace::{Edit, Workspace};
use serde_json::{Map, Value};

use super::arguments::text;
use super::seen::{Seen, seen};
use super::{Arguments, Handler, Tools};
use crate::gate::{self, Effects};
use crate::turn::context::TurnContext;
use crate::{Call, CallResult, CallStatus, Error};

pub(super) struct Files;

#[async_trait]
impl Handler for Files {
    async fn effects(&self, cx: &TurnContext<'_>, tool: &str, arguments: &Arguments) -> Effects {
        let (workspace, tool, given) = (cx.workspace.clone(), tool.to_owned(), arguments.clone());
        let planned = tokio::task::spawn_blocking(move || match tool.as_str() {
            "move_file" => moves(&workspace, &given),
            "edit_file" => edits(&workspace, &given),
            _ => None,
        });
        // What cannot be planned fails in the server in the same way, with its own message.
        let mut effects = planned.await.ok().flatten().unwrap_or_default();
        for path in gate::paths_among(arguments) {
            if !effects.writes.iter().any(|planned| planned == path) {
                effects.writes.push(path.to_owned());
            }
        }
        Effects { is_journaled: true, ..effects }
    }

    async fn run(
        &self,
        tools: &mut Tools<'_>,
        call: &Call,
        arguments: Arguments,
    ) -> Result<CallResult, Error> {
        if call.tool == "write_file"
            && arguments.get("append") != Some(&Value::Bool(true))
            && let Some(refusal) =
                gate::paths_among(&arguments).find_map(|path| refusal_to_overwrite(tools.cx, path))
        {
            return Ok(CallResult::of(CallStatus::Failed, refusal));
        }
        Ok(tools.send(call, arguments, Map::new()).await?.into())
    }
}

/// A file that is not plain text is the server's to refuse.
fn refusal_to_overwrite(cx: &TurnContext<'_>, path: &str) -> Option<String> {
    match seen(cx, path) {
        Seen::Whole | Seen::NotText => None,
        Seen::Otherwise => Some(hints::seen_otherwise(path)),
        Seen::Never => Some(hints::never_seen(path)),
    }
}

fn moves(workspace: &Workspace, arguments: &Arguments) -> Option<Effects> {
    let source = text(arguments, "source")?;
    let Some(destination) = text(arguments, "destination").filter(|path| !path.trim().is_empty()) else {
        let files = workspace.plan_deletes(&source).ok()?;
        let batch = files.iter().map(|file| format!("deleted {file}")).collect();
        return Some(Effects { writes: files, batch, ..Effects::default() });
    };
    let moves = workspace.plan_moves(&source, &destination).ok()?;
    let batch = moves.iter().map(|one| format!("{} → {}", one.from, one.to)).collect();
    let writes = moves.into_iter().flat_map(|one| [one.from, one.to]).collect();
    Some(Effects { writes, batch, ..Effects::default() })
}

fn edits(workspace: &Workspace, arguments: &Arguments) -> Option<Effects> {
    let path = text(arguments, "path").filter(|path| workspace.is_pattern(path))?;
    let edit = |item: &Value| {
        let item = item.as_object()?;
        Some(Edit { old: text(item, "oldText")?, new: text(item, "newText")? })
    };
    let listed = arguments.get("edits").and_then(Value::as_array).filter(|edits| !edits.is_empty());
    // Edits in a form that only the server can read may change any file that matches.
    let files = match listed.and_then(|edits| edits.iter().map(edit).collect::<Option<Vec<_>>>()) {
        Some(edits) => workspace.plan_edits(&path, &edits),
        None => workspace.matching(&path),
    };
    let files = files.ok()?;
    Some(Effects { writes: files.clone(), batch: files, ..Effects::default() })
}
