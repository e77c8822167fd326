//! The `lint_errors` tool, which never runs the code that it checks.

use levpro_workspace::is_kept_copy;
use levpro_workspace::jail::Ending;

use super::report;
use super::venv::Venv;
use crate::arguments::Arguments;
use crate::server::{ToolError, ToolResult, text};
use crate::suggest;
use crate::wording::without_fence;

pub(super) async fn lint(venv: &Venv<'_>, arguments: &Arguments) -> ToolResult {
    let given = |name| arguments.optional_text(name).map(|text| text.filter(|text| !text.is_empty()));
    let (name, source) = match (given("code")?, given("path")?) {
        (Some(code), _) => ("code.py".to_owned(), without_fence(&code).to_owned()),
        (None, Some(path)) => (path.clone(), read(venv, &path)?),
        (None, None) => return Err(ToolError::Failed("Give either \"code\" or \"path\".".into())),
    };

    let (policy, ruff) = (venv.policy(), venv.program("ruff"));
    let (outcome, all_clear) = if ruff.exists() {
        let name = format!("--stdin-filename={name}");
        let args = ["check", "--isolated", "--no-cache", "--quiet", "--output-format=concise", &name, "-"];
        (policy.run(&ruff, &args, source.as_bytes()).await?, "No problems found.")
    } else {
        let args = ["-I", "-c", include_str!("scripts/check_syntax.py"), &name];
        let outcome = policy.run(&venv.base.executable, &args, source.as_bytes()).await?;
        (outcome, "No syntax errors. Install ruff for deeper checks.")
    };
    match outcome.ending {
        Ending::Exited(0) => text(all_clear),
        Ending::Exited(1) if !outcome.stdout.is_empty() => text(outcome.stdout.trim_end()),
        _ => Err(ToolError::Failed(report::describe(&outcome, &policy))),
    }
}

/// Looks where running code would: in the sandbox, then in the workspace.
fn read(venv: &Venv, path: &str) -> Result<String, ToolError> {
    let sandbox = &venv.folders.sandbox;
    let workspace = venv.folders.workspace.unwrap_or(sandbox);
    let source = if is_kept_copy(sandbox, path) {
        workspace.read_plain_text(path)
    } else {
        sandbox.read_plain_text(path).or_else(|_| workspace.read_plain_text(path))
    };
    source.map_err(|error| ToolError::Failed(suggest::advice(workspace, &error, true)))
}
