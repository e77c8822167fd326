//! The tools that a chat's prompt declares, and the way back from a name that the model called.

use std::collections::BTreeSet;

use levpro_catalog::{Catalog, Server, ServerEntry};
use levpro_prompts::ToolSpec;

use crate::mcp::as_declared;
use crate::{Agent, Turn, gate};

const SUGGESTIONS: usize = 3;

pub(super) struct Toolbox {
    agent: Agent,
    tools: Vec<DeclaredTool>,
}

struct DeclaredTool {
    target: Target,
    /// As the model sees it.
    spec: ToolSpec,
}

#[derive(Clone, PartialEq)]
pub(super) struct Target {
    pub(super) server: String,
    pub(super) tool: String,
}

impl Toolbox {
    pub(super) fn new(agent: Agent) -> Self {
        Self { agent, tools: Vec::new() }
    }

    /// The servers that are always on, then those of the turns in the order in which they joined.
    pub(super) fn servers_of<'a>(catalog: &Catalog, turns: impl Iterator<Item = &'a Turn>) -> Vec<String> {
        let always_on = catalog.servers().iter().filter(|server| server.always_on);
        let mut ids: Vec<String> = always_on.map(|server| server.id.clone()).collect();
        for id in turns.flat_map(|turn| &turn.servers) {
            if !ids.contains(id) {
                ids.push(id.clone());
            }
        }
        ids
    }

    pub(super) fn declare(&mut self, server: &Server, entry: &ServerEntry, tools: Vec<ToolSpec>) {
        for tool in tools.into_iter().filter(|tool| gate::refusal(entry, &tool.name, self.agent).is_none()) {
            let spec = as_declared(server, &tool);
            self.tools
                .push(DeclaredTool { target: Target { server: server.id.clone(), tool: tool.name }, spec });
        }
    }

    pub(super) fn declares(&self, server: &str) -> bool {
        self.of(server).next().is_some()
    }

    pub(super) fn specs_without(&self, servers: &BTreeSet<&str>) -> Vec<ToolSpec> {
        self.tools
            .iter()
            .filter(|tool| !servers.contains(tool.target.server.as_str()))
            .map(|tool| tool.spec.clone())
            .collect()
    }

    /// `is_wanted` gets each tool's own name.
    pub(super) fn specs_of(&self, server: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<ToolSpec> {
        self.of(server).filter(|tool| is_wanted(&tool.target.tool)).map(|tool| tool.spec.clone()).collect()
    }

    pub(super) fn tool_names(&self, server: &str) -> Vec<String> {
        self.of(server).map(|tool| tool.target.tool.clone()).collect()
    }

    fn of(&self, server: &str) -> impl Iterator<Item = &DeclaredTool> {
        self.tools.iter().filter(move |tool| tool.target.server == server)
    }

    /// A tool that was not declared is found too, by its server's prefix: the gate then has the last word.
    pub(super) fn find(&self, catalog: &Catalog, name: &str) -> Option<Target> {
        let by_alias = self.tools.iter().find(|tool| tool.spec.name == name);
        let mut by_bare_name = self.tools.iter().filter(|tool| tool.target.tool == name);
        let declared = by_alias.or_else(|| by_bare_name.next().filter(|_| by_bare_name.next().is_none()));
        declared.map(|tool| tool.target.clone()).or_else(|| {
            catalog.servers().iter().find_map(|server| {
                let tool = name.strip_prefix(&format!("mcp_{}_", server.id))?;
                Some(Target { server: server.id.clone(), tool: tool.to_owned() })
            })
        })
    }

    pub(super) fn closest_names(&self, name: &str) -> Vec<&str> {
        let name: String = name.chars().take(100).collect();
        let mut names: Vec<&str> = self.tools.iter().map(|tool| tool.spec.name.as_str()).collect();
        names.sort_by_cached_key(|known| {
            std::cmp::Reverse((strsim::sorensen_dice(known, &name) * 1000.0) as u32)
        });
        names.truncate(SUGGESTIONS);
        names
    }
}
