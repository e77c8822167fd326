//! Running `npm install`.

use std::path::Path;
use std::process::Stdio;

use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::node::{Node, NodeSources, background_command};
use crate::error::IoContext;
use crate::folder::create_private_dir;
use crate::job::Job;
use crate::{Error, Result};

/// Loaded into npm so that it ends when its input closes, which also happens when the host is killed.
pub(super) const END_WITH_HOST: &str =
    "--import=data:text/javascript,process.stdin.on('end',()=>process.kill(process.pid,9)).resume().unref()";
const SHOWN_LINES: usize = 6;

/// Installs `spec` under `prefix`, running none of its scripts. The user's registry settings apply.
pub(super) async fn install(
    spec: &str,
    prefix: &Path,
    cache: &Path,
    node: &Node,
    sources: &NodeSources,
    job: &mut Job<'_>,
) -> Result<()> {
    let failed = |output: String| Error::Npm { package: spec.to_owned(), output };
    let npm = sources.npm_for(node).ok_or_else(|| failed("npm is gone".to_owned()))?;
    let path =
        std::env::join_paths(sources.search_path_for(node)).map_err(|error| failed(error.to_string()))?;
    let node_options = format!("{} {END_WITH_HOST}", std::env::var("NODE_OPTIONS").unwrap_or_default());
    create_private_dir(prefix)?;

    let mut child = Command::from(background_command(&npm))
        .args(["install", spec, "--ignore-scripts", "--save-exact", "--global=false", "--omit=dev"])
        .args(["--no-audit", "--no-fund", "--no-update-notifier", "--no-color", "--loglevel=error"])
        // By default npm takes over a minute to admit that there is no network.
        .args(["--fetch-retry-mintimeout=1000", "--fetch-retry-maxtimeout=3000", "--logs-max=0"])
        .args([Path::new("--prefix"), prefix, Path::new("--cache"), cache])
        .current_dir(prefix)
        .env("PATH", path)
        .env("NODE_OPTIONS", node_options)
        .envs(sources.npm_env.iter().cloned())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .or_cannot("run", &npm)?;
    let _lifeline = child.stdin.take();

    let mut complaints = Vec::new();
    let finish = async {
        if let Some(mut stderr) = child.stderr.take() {
            stderr.read_to_end(&mut complaints).await?;
        }
        child.wait().await
    };
    let status = match job.unless_cancelled(finish).await {
        Ok(status) => status.or_cannot("run", &npm)?,
        Err(cancelled) => {
            // Awaited, so that nothing writes to the staging folder while it is being removed.
            let _ = child.kill().await;
            return Err(cancelled);
        }
    };
    if status.success() {
        return Ok(());
    }
    let complaints = String::from_utf8_lossy(&complaints);
    let lines = complaints.lines().map(|line| line.trim_start_matches("npm error").trim());
    let summary: Vec<_> = lines.filter(|line| !line.is_empty()).take(SHOWN_LINES).collect();
    Err(failed(if summary.is_empty() { status.to_string() } else { summary.join("; ") }))
}
