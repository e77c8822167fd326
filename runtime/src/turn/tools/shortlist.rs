//! Chooses which tools of a large server a chat is told of.
//!
//! The choice follows from the chat's turns alone, so a reopened chat gets the same prompt. It only grows, up
//! to a limit, because each change makes the model reread the chat.

use std::collections::BTreeSet;

use levpro_prompts::ToolSpec;
use serde_json::json;

use super::relevance::Index;
use crate::Turn;
use crate::mcp::{token_cost, tool_alias};

/// The host's stand-in for the tools that were left out.
pub(super) const FIND_TOOLS: &str = "find_tools";
const KEPT_REQUESTS: usize = 3;

/// What one request may add.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    tools: usize,
    tokens: usize,
}

impl Allowance {
    pub(super) const USUAL: Self = Self { tools: 12, tokens: 3000 };
    /// A small model chooses worse with every tool that it is offered.
    pub(super) const LED: Self = Self { tools: 3, tokens: 1000 };
}

/// By position in the server's list.
pub(super) struct Shortlist {
    pub(super) declared: BTreeSet<usize>,
    /// Those that fit the latest request that any tool fits, the best first.
    pub(super) fitting: Vec<usize>,
}

impl Shortlist {
    /// `None` if the server is small enough to be declared whole. `tools` are each one's own name and spec.
    pub(super) fn of(
        server: &str,
        tools: &[(&str, &ToolSpec)],
        turns: &[&Turn],
        allowance: Allowance,
    ) -> Option<Self> {
        let cost: usize = tools.iter().map(|(_, spec)| token_cost(spec)).sum();
        // Half as much again is worth a prompt that never changes.
        if tools.len() <= allowance.tools * 3 / 2 && cost <= allowance.tokens * 3 / 2 {
            return None;
        }
        let within_allowance = |ranked: Vec<usize>| {
            let mut tokens = 0;
            let fits = |at: &usize| {
                let is_first = tokens == 0;
                tokens += token_cost(tools[*at].1);
                is_first || tokens <= allowance.tokens
            };
            ranked.into_iter().take(allowance.tools).take_while(fits).collect::<Vec<_>>()
        };
        let index = Index::new(tools.iter().copied());
        let mut list = Self { declared: BTreeSet::new(), fitting: Vec::new() };
        for turn in turns.iter().rev().filter(|turn| turn.servers.contains(server)) {
            if list.declared.len() >= allowance.tools * KEPT_REQUESTS {
                break;
            }
            let calls = || turn.calls().filter(|call| call.server == server);
            let searches = calls()
                .rev()
                .filter(|call| call.tool == FIND_TOOLS)
                .filter_map(|call| call.arguments["query"].as_str());
            for request in searches.chain([turn.message.text.as_str()]) {
                let best = within_allowance(index.rank(request));
                list.declared.extend(&best);
                if list.fitting.is_empty() {
                    list.fitting = best;
                }
            }
            list.declared
                .extend(calls().filter_map(|call| tools.iter().position(|(name, _)| *name == call.tool)));
        }
        if list.fitting.is_empty() {
            list.fitting = within_allowance((0..tools.len()).collect());
            list.declared.extend(&list.fitting);
        }
        Some(list)
    }
}

pub(super) fn find_tools_spec(server: &str, count: usize) -> ToolSpec {
    ToolSpec {
        name: tool_alias(server, FIND_TOOLS),
        description: format!(
            "{server} has {count} tools. If none of those shown fits, this finds others by English keywords."
        ),
        parameters: json!({ "type": "object", "properties": { "query": { "type": "string" } }, "required": ["query"] }),
    }
}
