//! `levpro doctor`: what works on this machine, and the remedy for what does not.

use std::fmt::Display;
use std::sync::Arc;

use levpro_runtime::{Command, Error, Host, Protection, ServerOverview, ServerState};
use levpro_workspace::{jail, python};

use super::Status;
use super::terminal::table;

/// Fails only when no chat could run. Without the rest, one server is missing.
pub(super) async fn run(host: &Arc<Host>) -> Result<Status, Error> {
    let model = host.call::<String>(Command::CheckModel).await;
    let processor = levpro_engine::describe_processor();
    let is_local = matches!(super::settings(host).await?.model, Some(levpro_runtime::ModelChoice::Local(_)));
    let can_chat = model.is_ok() && (processor.is_ok() || !is_local);

    let protection = jail::protection();
    let node = levpro_catalog::find_node(host.data_folder());
    let missing: Vec<_> = host
        .call::<Vec<ServerOverview>>(Command::ListServers)
        .await?
        .into_iter()
        .filter(|server| server.state == ServerState::NotInstalled)
        .map(|server| server.id)
        .collect();
    let packages = if missing.is_empty() {
        Ok("All installed")
    } else {
        Err(format!("Not installed: {}. Run `levpro setup --no-model`.", missing.join(", ")))
    };
    let scans = match levpro_documents::tesseract::languages()[..] {
        [] => Err("Tesseract is missing, so scans are read only by a model that sees. Install tesseract-ocr and tesseract-ocr-rus.".to_owned()),
        ref languages => Ok(format!("Tesseract, with {}", languages.join(" and "))),
    };
    table([
        row("Data", Ok::<_, Error>(host.data_folder().root().display())),
        row("Model", model),
        row("CPU", processor),
        row("GPU", Ok::<_, Error>(levpro_engine::describe_gpu())),
        row("Jail", if protection == Protection::Unavailable { Err(protection) } else { Ok(protection) }),
        row("Python", python::find()),
        row("Node", node.map(|node| format!("Node {} at {}", node.version, node.path.display()))),
        row("Scans", scans),
        row("Packages", packages),
    ]);
    Ok(if can_chat { Status::Done } else { Status::Failed })
}

fn row(subject: &str, finding: Result<impl Display, impl Display>) -> [String; 3] {
    match finding {
        Ok(text) => [subject.to_owned(), "ok".to_owned(), text.to_string()],
        Err(remedy) => [subject.to_owned(), "problem".to_owned(), remedy.to_string()],
    }
}
