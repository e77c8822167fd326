//! Puts a set of tools behind MCP on standard input and output.

use std::io;
use std::sync::Arc;

use levpro_workspace::jail::JailError;
use levpro_workspace::python::PythonError;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ErrorCode, Implementation,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities, ServerConfig,
    SubscribeRequestParams, SubscriptionFilter, Tool, UnsubscribeRequestParams,
};
use rmcp::service::{RequestContext, ServerInitializeError, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::arguments::{self, Arguments};
use crate::resources::Resources;

/// Why a server could not start or go on.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Workspace(#[from] levpro_workspace::Error),
    #[error("The server could not start: {0}.")]
    Io(#[from] io::Error),
    #[error(
        "LEVPRO_LANGUAGE_SERVERS is not a table of language servers: {0}. Correct it, or the setting that it comes from."
    )]
    LanguageTable(serde_json::Error),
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
    Document(levpro_documents::Error),
    #[error(transparent)]
    Search(#[from] levpro_search::Error),
    /// The host wants to be asked before this command runs.
    #[error("This needs the language server `{0}`, which the user has yet to allow.")]
    WouldStart(String),
    #[error(transparent)]
    Journal(#[from] levpro_workspace::JournalError),
    #[error(transparent)]
    Jail(#[from] JailError),
    #[error(transparent)]
    Python(#[from] PythonError),
    #[error("The tool failed: {0}.")]
    Io(#[from] io::Error),
    #[error("The tool crashed: {0}. Try another way.")]
    Crashed(#[from] tokio::task::JoinError),
}

/// A wrong path gets the same advice whichever tool met it.
impl From<levpro_documents::Error> for ToolError {
    fn from(error: levpro_documents::Error) -> Self {
        match error {
            levpro_documents::Error::Workspace(error) => Self::Workspace(error),
            other => Self::Document(other),
        }
    }
}

pub(crate) type ToolResult = Result<CallToolResult, ToolError>;

pub(crate) fn text(text: impl Into<String>) -> ToolResult {
    Ok(CallToolResult::success(vec![ContentBlock::text(text)]))
}

pub(crate) struct Call {
    pub(crate) tool: String,
    pub(crate) read_only: bool,
    pub(crate) arguments: Arguments,
    /// The host's turn, unchecked.
    pub(crate) turn: Option<String>,
    context: RequestContext<RoleServer>,
}

impl Call {
    /// What the host said under `key` in the call's `_meta`, unchecked.
    pub(crate) fn meta(&self, key: &str) -> Option<&Value> {
        self.context.meta.get(key)
    }

    /// Tells a client that asked for progress. `progress` must grow from one report to the next.
    pub(crate) async fn report(&self, progress: u64, message: String) {
        if let Some(token) = self.context.meta.get_progress_token() {
            let report = ProgressNotificationParam::new(token, progress as f64).with_message(message);
            // A client that has gone needs no reports.
            let _ = self.context.peer.notify_progress(report).await;
        }
    }
}

pub(crate) trait Tools: Send + Sync + 'static {
    const NAME: &str;
    /// The tool list as JSON. Written by hand, as a model reads every token of it in every chat.
    const LIST: &str;

    /// The future is dropped if the client cancels the call.
    fn call(&self, call: Call) -> impl Future<Output = ToolResult> + Send;

    /// Whether the tools that change something are left out.
    fn is_read_only(&self) -> bool {
        false
    }

    fn resources(&self) -> Option<&Resources> {
        None
    }

    /// Runs after the input has closed.
    fn close(&self) -> impl Future<Output = ()> {
        async {}
    }
}

pub(crate) fn serve<T: Tools>(tools: T) -> Result<(), ServeError> {
    let mut list: Vec<Tool> = serde_json::from_str(T::LIST).map_err(io::Error::from)?;
    list.retain(|tool| !tools.is_read_only() || is_read_only(tool));
    let tools = Arc::new(tools);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let served = match (Server { tools: tools.clone(), list }).serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| io::Error::from(error).into()),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(ServeError::Protocol(Box::new(error))),
        };
        tools.close().await;
        served
    });
    // A plain drop would wait for the thread that reads standard input.
    runtime.shutdown_background();
    served
}

fn is_read_only(tool: &Tool) -> bool {
    tool.annotations.as_ref().and_then(|hints| hints.read_only_hint) == Some(true)
}

struct Server<T> {
    tools: Arc<T>,
    list: Vec<Tool>,
}

impl<T: Tools> Server<T> {
    fn resources(&self) -> Result<&Resources, ErrorData> {
        let none = || ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "This server has no resources.", None);
        self.tools.resources().ok_or_else(none)
    }
}

impl<T: Tools> ServerHandler for Server<T> {
    fn get_info(&self) -> ServerConfig {
        let tools = ServerCapabilities::builder().enable_tools();
        let capabilities = match self.tools.resources() {
            Some(_) => tools.enable_resources().enable_resources_subscribe().build(),
            None => tools.build(),
        };
        ServerConfig::new(capabilities)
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
        let cancelled = context.ct.clone();
        let call = Call {
            tool: request.name.into_owned(),
            read_only: is_read_only(tool),
            arguments: Arguments::new(request.arguments.unwrap_or_default()),
            turn: context
                .meta
                .get("levpro/turn")
                .map(|turn| turn.as_str().map_or_else(|| turn.to_string(), str::to_owned)),
            context,
        };
        match cancelled.run_until_cancelled(self.tools.call(call)).await {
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

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(self.resources()?.list()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Ok(ReadResourceResult::new(vec![self.resources()?.read(&request.uri)?]).into())
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.resources()?.subscribe(request.uri, context.peer).await
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        self.resources()?.unsubscribe(&request.uri).await;
        Ok(())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        self.tools.resources().map(|_| requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        self.resources()?.listen(context).await;
        Ok(())
    }
}
