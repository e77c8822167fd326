//! Calls as editors show them: with a kind, locations and diffs.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    ContentBlock, Diff, ImageContent, ToolCall, ToolCallContent, ToolCallLocation, ToolCallStatus,
    ToolCallUpdateFields, ToolKind,
};
use levpro_runtime::{Call, CallId, CallResult, CallStatus, ChangedFile};
use serde_json::Value;

const MAX_SUBJECT_CHARS: usize = 80;

pub(super) fn started(call: &Call, project: &Path) -> ToolCall {
    ToolCall::new(call.id.to_string(), title(&call.server, &call.tool, &call.arguments))
        .kind(kind(&call.server, &call.tool, &call.arguments))
        .locations(locations(&call.server, &call.arguments, project))
        .raw_input(call.arguments.clone())
}

pub(super) fn finished(result: &CallResult, changed: &[ChangedFile], project: &Path) -> ToolCallUpdateFields {
    let status = if result.status == CallStatus::Succeeded {
        ToolCallStatus::Completed
    } else {
        ToolCallStatus::Failed
    };
    let mut content = Vec::from_iter(changed.iter().flat_map(|file| diffs(file, project)));
    content.push(result.text.clone().into());
    for image in &result.images {
        content.push(ContentBlock::Image(ImageContent::new(&*image.base64, &image.mime_type)).into());
    }
    let locations = (!changed.is_empty()).then(|| places_of(changed, project));
    ToolCallUpdateFields::new().status(status).content(content).locations(locations)
}

/// For changes that are not known to be any one call's.
pub(super) fn changes(changed: &[ChangedFile], project: &Path) -> ToolCall {
    ToolCall::new(CallId::random().to_string(), "Changed files")
        .kind(ToolKind::Edit)
        .status(ToolCallStatus::Completed)
        .locations(places_of(changed, project))
        .content(changed.iter().flat_map(|file| diffs(file, project)).collect())
}

pub(super) fn title(server: &str, tool: &str, arguments: &Value) -> String {
    let subject =
        ["command", "path", "source", "query", "name"].iter().find_map(|key| arguments[key].as_str());
    let subject = String::from_iter(
        subject.and_then(|text| text.lines().next()).unwrap_or_default().chars().take(MAX_SUBJECT_CHARS),
    );
    format!("{server}: {tool} {subject}").trim_end().to_owned()
}

pub(super) fn kind(server: &str, tool: &str, arguments: &Value) -> ToolKind {
    match (server, tool) {
        _ if !levpro_catalog::is_built_in(server) => ToolKind::Other,
        ("context7", _) => ToolKind::Fetch,
        (_, "move_file") if arguments["destination"].as_str().is_none_or(str::is_empty) => ToolKind::Delete,
        (_, "move_file") => ToolKind::Move,
        (_, "search" | "search_files" | "grep" | "find_symbol" | "find_references") => ToolKind::Search,
        (_, "execute" | "run_command" | "job" | "install_library" | "remove_library" | "create_env") => {
            ToolKind::Execute
        }
        (
            _,
            "write_file" | "edit_file" | "create_directory" | "replace_lines" | "rename_symbol" | "undo_edit"
            | "redo_edit" | "write_document" | "edit_document" | "save_chart",
        ) => ToolKind::Edit,
        ("web", _) => ToolKind::Fetch,
        ("delegate", _) => ToolKind::Other,
        _ => ToolKind::Read,
    }
}

pub(super) fn locations(server: &str, arguments: &Value, project: &Path) -> Vec<ToolCallLocation> {
    let listed = arguments["paths"].as_array().into_iter().flatten();
    let paths = ["path", "source", "destination"]
        .iter()
        .map(|key| &arguments[key])
        .chain(listed)
        .filter_map(Value::as_str);
    let paths = paths.filter(|path| levpro_catalog::is_built_in(server) && !path.is_empty());
    paths.map(|path| ToolCallLocation::new(project.join(path))).collect()
}

fn places_of(changed: &[ChangedFile], project: &Path) -> Vec<ToolCallLocation> {
    changed.iter().map(|file| ToolCallLocation::new(project.join(&file.path))).collect()
}

/// One for each hunk.
fn diffs(file: &ChangedFile, project: &Path) -> Vec<ToolCallContent> {
    let is_new = file.diff.starts_with("--- /dev/null\n");
    let hunks = file.diff.split("\n@@ ").skip(1).map(|hunk| {
        let side = |other: char| {
            let mut text = String::new();
            let lines = Vec::from_iter(hunk.trim_end_matches('\n').split('\n').skip(1));
            for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.starts_with([other, '\\']))
            {
                let ends_file = lines.get(index + 1).is_some_and(|next| next.starts_with('\\'));
                text.extend([line.get(1..).unwrap_or_default(), if ends_file { "" } else { "\n" }]);
            }
            text
        };
        Diff::new(project.join(&file.path), side('-')).old_text((!is_new).then(|| side('+'))).into()
    });
    hunks.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diff_gives_back_both_texts() {
        for (old, new) in [
            (None, "a\n"),
            (Some("a\r\n\r\nb"), "a\r\n\r\n@@ c\n"),
            (Some("-x\n\\y\n"), "+x"),
            (Some("я\n"), ""),
        ] {
            let diff = levpro_workspace::unified_diff("f", old, new);
            let file = ChangedFile { path: "f".into(), count: 1, diff, lines_added: 0, lines_removed: 0 };
            assert_eq!(
                diffs(&file, Path::new("/p")),
                [Diff::new("/p/f", new).old_text(old.map(String::from)).into()]
            );
        }
    }
}
