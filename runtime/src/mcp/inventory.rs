//! What a server offers, read from all the pages of its lists.

use std::collections::HashSet;

use levpro_prompts::ToolSpec;
use rmcp::model::{ErrorCode, PaginatedRequestParams, Prompt};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::Value;

use crate::{PromptArgument, PromptOverview};

const MAX_PAGES: usize = 200;
/// A schema keyword of our own, which is cached with the schema and dropped before a model sees it.
const WRITES: &str = "levproWrites";

/// Whether the server itself says that the tool does more than read. That may withhold a tool, never allow one.
pub(crate) fn is_marked_as_writing(tool: &ToolSpec) -> bool {
    tool.parameters[WRITES] == true
}

pub(crate) struct Inventory {
    pub(crate) tools: Vec<ToolSpec>,
    pub(crate) prompts: Vec<PromptOverview>,
    pub(crate) has_resources: bool,
}

impl Inventory {
    pub(super) async fn list(peer: &Peer<RoleClient>) -> Result<Self, ServiceError> {
        let offered = peer.peer_info().map(|server| server.capabilities.clone()).unwrap_or_default();
        // Asked for in any case, since some servers forget to declare them.
        let tools = all_pages(
            |page| async { peer.list_tools(page).await.map(|page| (page.tools, page.next_cursor)) },
            |tool| tool.name.to_string(),
        );
        let tools = match tools.await {
            Err(ServiceError::McpError(_)) if offered.tools.is_none() => Vec::new(),
            tools => tools?,
        };
        let tools = tools.into_iter().map(|tool| {
            let mut schema = (*tool.input_schema).clone();
            if tool.annotations.is_some_and(|hints| hints.read_only_hint != Some(true)) {
                schema.insert(WRITES.to_owned(), true.into());
            }
            ToolSpec {
                name: tool.name.into_owned(),
                description: tool.description.map(String::from).or(tool.title).unwrap_or_default(),
                parameters: Value::Object(schema),
            }
        });
        let prompts = all_pages(
            |page| async { peer.list_prompts(page).await.map(|page| (page.prompts, page.next_cursor)) },
            |prompt| prompt.name.clone(),
        );
        // Broken prompts must not cost the user the tools.
        let prompts = if offered.prompts.is_some() { prompts.await.unwrap_or_default() } else { Vec::new() };
        Ok(Self {
            tools: tools.collect(),
            prompts: prompts.into_iter().map(overview_of).collect(),
            has_resources: offered.resources.is_some(),
        })
    }
}

/// Each item once, in the server's order. A cursor that was seen before ends the list.
pub(super) async fn all_pages<T, Page>(
    fetch: impl Fn(Option<PaginatedRequestParams>) -> Page,
    key_of: impl Fn(&T) -> String,
) -> Result<Vec<T>, ServiceError>
where
    Page: Future<Output = Result<(Vec<T>, Option<String>), ServiceError>>,
{
    let (mut items, mut keys, mut cursors, mut cursor) = (Vec::new(), HashSet::new(), HashSet::new(), None);
    while cursors.len() < MAX_PAGES && cursors.insert(cursor.clone()) {
        let (page, next) = match fetch(Some(PaginatedRequestParams::default().with_cursor(cursor))).await {
            Err(ServiceError::McpError(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => break,
            page => page?,
        };
        items.extend(page.into_iter().filter(|item| keys.insert(key_of(item))));
        cursor = next;
    }
    Ok(items)
}

fn overview_of(prompt: Prompt) -> PromptOverview {
    let arguments = prompt.arguments.into_iter().flatten().map(|argument| PromptArgument {
        description: argument.description.or(argument.title).unwrap_or_default(),
        required: argument.required.unwrap_or(false),
        name: argument.name,
    });
    let description = prompt.description.or(prompt.title).unwrap_or_default();
    PromptOverview { name: prompt.name, description, arguments: arguments.collect() }
}
