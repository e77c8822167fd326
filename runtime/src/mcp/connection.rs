//! One running MCP server.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use levpro_catalog::ServerEntry;
use levpro_prompts::ToolSpec;
use levpro_workspace::process::{BoundChild, spawn_bound};
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, CancelledNotificationParam, ClientConfig,
    ClientRequest, ContentBlock, Implementation, JsonObject, RequestId, RequestMetaObject, ResourceContents,
    ServerResult,
};
use rmcp::service::{PeerRequestOptions, RunningService};
use rmcp::{Peer, RoleClient, ServiceError, ServiceExt};
use serde_json::Value;
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::log::{ServerLog, without_secrets};
use crate::{Image, Problem, ProblemKind, TurnId};

const START_TIMEOUT: Duration = Duration::from_secs(60);
/// Counted from the call's last sign of progress. Longer than the longest run that the sandbox allows.
const CALL_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const LAST_WORDS_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_TOOL_PAGES: usize = 100;
/// Keys that are meant for the host alone.
const HOST_SECRETS: [&str; 2] = ["LEVPRO_API_KEY", "HF_TOKEN"];

pub(crate) struct Connection {
    id: String,
    service: RunningService<RoleClient, ClientConfig>,
    tools: Vec<ToolSpec>,
    secrets: Vec<String>,
    _process: BoundChild,
}

#[derive(Default)]
pub(crate) struct ToolOutput {
    pub(crate) is_error: bool,
    pub(crate) text: String,
    pub(crate) images: Vec<Image>,
    pub(crate) files: Vec<PathBuf>,
}

impl Connection {
    pub(crate) async fn start(id: &str, entry: &ServerEntry, log: ServerLog) -> Result<Self, Problem> {
        let failure =
            |cause: String| ProblemKind::Server.because(format!("The server {id} did not start: {cause}"));
        let Some(program) = entry.command.as_deref() else {
            return Err(failure("it has no command, and only servers on standard I/O are supported.".into()));
        };
        let mut process = spawn_bound(command(program, entry)).map_err(|error| {
            failure(format!("`{program}` cannot be run ({error}). Install it, or correct the command."))
        })?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(failure("its standard streams could not be opened.".into()));
        };
        let secrets = secrets_of(entry);
        let draining = tokio::spawn(log.clone().drain(stderr, secrets.clone()));

        let cause = match timeout(START_TIMEOUT, greet(stdout, stdin)).await {
            Ok(Ok((service, tools))) => {
                return Ok(Self { id: id.to_owned(), service, tools, secrets, _process: process });
            }
            Ok(Err(cause)) => cause,
            Err(_) => format!("it gave no answer in {} s", START_TIMEOUT.as_secs()),
        };
        drop(process);
        let _ = timeout(LAST_WORDS_TIMEOUT, draining).await;
        Err(failure(format!("{cause}. See {}\n{}", log.path().display(), log.tail(5)).trim_end().to_owned()))
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn tools(&self) -> &[ToolSpec] {
        &self.tools
    }

    pub(crate) fn is_alive(&self) -> bool {
        !self.service.peer().is_transport_closed()
    }

    /// Dropping the future cancels the call in the server too.
    pub(crate) async fn call(&self, tool: &str, arguments: JsonObject, turn: &TurnId) -> ToolOutput {
        let mut output = match self.request(tool, arguments, turn).await {
            Ok(result) => ToolOutput::from(result),
            Err(error) => {
                let text = match error {
                    ServiceError::McpError(error) => error.message.into_owned(),
                    other => format!("The server {} failed during the call: {other}.", self.id),
                };
                ToolOutput { is_error: true, text, ..ToolOutput::default() }
            }
        };
        output.text = without_secrets(&output.text, &self.secrets);
        output
    }

    async fn request(
        &self,
        tool: &str,
        arguments: JsonObject,
        turn: &TurnId,
    ) -> Result<CallToolResult, ServiceError> {
        let params = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        let mut meta = RequestMetaObject::default();
        meta.insert("levpro/turn".to_owned(), turn.as_str().into());
        let options =
            PeerRequestOptions::with_timeout(CALL_TIMEOUT).reset_timeout_on_progress().with_meta(meta);

        let peer = self.service.peer();
        let request = ClientRequest::CallToolRequest(CallToolRequest::new(params));
        let handle = peer.send_cancellable_request(request, options).await?;
        let mut unanswered = CancelOnDrop { peer: peer.clone(), request: Some(handle.id.clone()) };
        let response = handle.await_response().await;
        unanswered.request = None;
        match response? {
            ServerResult::CallToolResult(result) => Ok(result),
            _ => Err(ServiceError::UnexpectedResponse),
        }
    }
}

fn command(program: &str, entry: &ServerEntry) -> Command {
    let mut command = Command::new(program);
    for name in HOST_SECRETS {
        command.env_remove(name);
    }
    command.args(&entry.args).envs(&entry.env);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn secrets_of(entry: &ServerEntry) -> Vec<String> {
    let is_secret =
        |name: &str| ["KEY", "TOKEN", "SECRET", "PASS"].iter().any(|word| name.to_uppercase().contains(word));
    entry.env.iter().filter(|(name, _)| is_secret(name)).map(|(_, value)| value.clone()).collect()
}

async fn greet(
    stdout: ChildStdout,
    stdin: ChildStdin,
) -> Result<(RunningService<RoleClient, ClientConfig>, Vec<ToolSpec>), String> {
    let mut client = ClientConfig::default();
    client.client_info = Implementation::new("levpro", env!("CARGO_PKG_VERSION"));
    let service = client.serve((stdout, stdin)).await.map_err(|error| error.to_string())?;
    let tools =
        service.list_all_tools_with_max_pages(MAX_TOOL_PAGES).await.map_err(|error| error.to_string())?;
    let specs = tools.items.into_iter().map(|tool| ToolSpec {
        name: tool.name.into_owned(),
        description: tool.description.unwrap_or_default().into_owned(),
        parameters: Value::Object((*tool.input_schema).clone()),
    });
    Ok((service, specs.collect()))
}

struct CancelOnDrop {
    peer: Peer<RoleClient>,
    request: Option<RequestId>,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(request) = self.request.take()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let peer = self.peer.clone();
            runtime.spawn(async move {
                peer.notify_cancelled(CancelledNotificationParam::new(Some(request), None)).await
            });
        }
    }
}

impl From<CallToolResult> for ToolOutput {
    fn from(result: CallToolResult) -> Self {
        let mut output = Self { is_error: result.is_error.unwrap_or(false), ..Self::default() };
        let mut texts = Vec::new();
        for block in result.content {
            match block {
                ContentBlock::Text(block) => texts.push(block.text),
                ContentBlock::Image(image) => {
                    texts.push("[An image, shown to the user.]".to_owned());
                    output.images.push(Image { mime_type: image.mime_type, base64: image.data.into() });
                }
                ContentBlock::Resource(block) => texts.push(match block.resource {
                    ResourceContents::TextResourceContents { text, .. } => text,
                    _ => "[Binary data, left out.]".to_owned(),
                }),
                ContentBlock::ResourceLink(link) => match local_file(&link.uri) {
                    Some(path) => output.files.push(path),
                    None => texts.push(link.uri),
                },
                _ => texts.push("[Media that cannot be shown, left out.]".to_owned()),
            }
        }
        if texts.is_empty() {
            texts.extend(result.structured_content.map(|value| value.to_string()));
            texts.extend(output.files.iter().map(|path| path.display().to_string()));
        }
        output.text = texts.join("\n");
        output
    }
}

fn local_file(uri: &str) -> Option<PathBuf> {
    reqwest::Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}
