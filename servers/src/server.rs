//! Puts a set of tools behind MCP on standard input and output.

use std::io;

use levpro_workspace::jail::JailError;
use levpro_workspace::python::PythonError;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::arguments::{self, Arguments};

/// Why a server could not start or go on.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Workspace(#[from] levpro_workspace::Error),
    #[error("The server could not start: {0}.")]
    Io(#[from] io::Error),
    #[error("The client does not speak MCP: {0}. Start this command from an MCP host.")]
    Protocol(Box<ServerInitializeError>),
}

/// Why a call failed, in words that tell a small model what to do next.
#[derive(Debug, thiserror::Error)]
pub(crate) enum ToolError {
    /// The reply adds the tool's signature.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Failed(String),
    #[error(transparent)]
    Workspace(#[from] levpro_workspace::Error),
    #[error(transparent)]
    Jail(#[from] JailError),
    #[error(transparent)]
    Python(#[from] PythonError),
    #[error("The tool failed: {0}.")]
    Io(#[from] io::Error),
    #[error("The tool crashed: {0}. Try another way.")]
    Crashed(#[from] tokio::task::JoinError),
}

pub(crate) type Reply = Result<CallToolResult, ToolError>;

pub(crate) fn text(text: impl Into<String>) -> Reply {
    Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
}

pub(crate) struct Call {
    pub(crate) tool: String,
    pub(crate) read_only: bool,
    pub(crate) arguments: Arguments,
    /// The host's turn, unchecked.
    pub(crate) turn: Option<String>,
}

pub(crate) trait Tools: Send + Sync + 'static {
    const NAME: &str;
    /// The tool list as JSON. Written by hand, as a model reads every token of it in every chat.
    const LIST: &str;

    /// The future is dropped if the client cancels the call.
    fn call(&self, call: Call) -> impl Future<Output = Reply> + Send;
}

pub(crate) fn serve<T: Tools>(tools: T) -> Result<(), ServeError> {
    let list = serde_json::from_str(T::LIST).map_err(io::Error::from)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match (Server { tools, list }).serve(rmcp::transport::stdio()).await {
            Ok(running) => Ok(running.waiting().await.map(drop).map_err(io::Error::from)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(ServeError::Protocol(Box::new(error))),
        }
    });
    // A plain drop would wait for the thread that reads standard input.
    runtime.shutdown_background();
    served
}

struct Server<T> {
    tools: T,
    list: Vec<Tool>,
}

impl<T: Tools> ServerHandler for Server<T> {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(T::NAME, env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.list.clone()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let failure = |message: String| Ok(CallToolResult::error(vec![ContentBlock::text(message)]).into());
        let Some(tool) = self.list.iter().find(|tool| tool.name == request.name) else {
            let names: Vec<&str> = self.list.iter().map(|tool| tool.name.as_ref()).collect();
            return failure(format!("There is no tool {}. Use one of: {}.", request.name, names.join(", ")));
        };
        let call = Call {
            tool: request.name.into_owned(),
            read_only: tool.annotations.as_ref().and_then(|hints| hints.read_only_hint) == Some(true),
            arguments: Arguments::new(request.arguments.unwrap_or_default()),
            turn: context.meta.get("levpro/turn").map(|turn| match turn {
                Value::String(turn) => turn.clone(),
                other => other.to_string(),
            }),
        };
        match context.ct.run_until_cancelled(self.tools.call(call)).await {
            Some(Ok(result)) => Ok(result.into()),
            Some(Err(ToolError::Usage(problem))) => failure(format!(
                "{problem} Call {} with {}",
                tool.name,
                arguments::example(&tool.schema_as_json_value())
            )),
            Some(Err(error)) => failure(error.to_string()),
            None => failure("The call was cancelled.".into()),
        }
    }
}
