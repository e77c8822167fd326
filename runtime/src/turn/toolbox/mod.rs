//! The tools that a chat's prompt declares, and the way back from a name that the model called.

mod relevance;
mod shortlist;

use std::collections::BTreeSet;
use std::ops::Range;

use levpro_catalog::{Catalog, Server, ServerEntry, is_built_in};
use levpro_prompts::ToolSpec;

use self::shortlist::{Allowance, FIND_TOOLS, Shortlist, find_tools_spec};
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
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It fits the request, or its server is small.
    Offered,
    /// It fitted an earlier request.
    Kept,
    /// Not in the prompt, though it can be called.
    LeftOut,
    /// The host's search among the tools that were left out.
    Finder,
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

    /// Tools that the server had before are replaced, in their place.
    pub(super) fn declare(&mut self, server: &Server, entry: &ServerEntry, tools: Vec<ToolSpec>) {
        let allowed = tools.into_iter().filter(|tool| gate::refusal(entry, &tool.name, self.agent).is_none());
        let declared: Vec<_> = allowed
            .map(|tool| DeclaredTool {
                spec: as_declared(server, &tool),
                target: Target { server: server.id.clone(), tool: tool.name },
                standing: Standing::Offered,
            })
            .collect();
        self.tools.splice(self.range_of(&server.id), declared);
    }

    /// Leaves out the tools of large servers that fit none of the requests. Ours are short, and stay whole.
    pub(super) fn fit_to(&mut self, turns: &[&Turn], is_guided: bool) {
        self.tools.retain(|tool| tool.standing != Standing::Finder);
        let servers = self.tools.iter().map(|tool| tool.target.server.clone());
        for server in servers.filter(|server| !is_built_in(server)).collect::<BTreeSet<_>>() {
            let range = self.range_of(&server);
            let tools: Vec<_> =
                self.tools[range.clone()].iter().map(|tool| (&*tool.target.tool, &tool.spec)).collect();
            let has_own_finder = tools.iter().any(|(name, _)| *name == FIND_TOOLS);
            let allowance = if is_guided { Allowance::GUIDED } else { Allowance::USUAL };
            let Some(list) = Shortlist::of(&server, &tools, turns, allowance) else { continue };
            for (at, tool) in self.tools[range.clone()].iter_mut().enumerate() {
                tool.standing = match (list.fitting.contains(&at), list.declared.contains(&at)) {
                    (true, _) => Standing::Offered,
                    (false, true) => Standing::Kept,
                    (false, false) => Standing::LeftOut,
                };
            }
            if !is_guided && !has_own_finder {
                let spec = find_tools_spec(&server, range.len());
                let target = Target { server, tool: FIND_TOOLS.to_owned() };
                self.tools.insert(range.end, DeclaredTool { target, spec, standing: Standing::Finder });
            }
        }
    }

    pub(super) fn is_finder(&self, server: &str, tool: &str) -> bool {
        self.of(server).any(|known| known.standing == Standing::Finder && known.target.tool == tool)
    }

    /// Those that fit the latest request or search.
    pub(super) fn offered_by(&self, server: &str) -> Vec<ToolSpec> {
        self.of(server)
            .filter(|tool| tool.standing == Standing::Offered)
            .map(|tool| tool.spec.clone())
            .collect()
    }

    /// Where a server's tools stand, or would be added.
    fn range_of(&self, server: &str) -> Range<usize> {
        let is_its = |tool: &DeclaredTool| tool.target.server == server;
        let start = self.tools.iter().position(is_its).unwrap_or(self.tools.len());
        start..start + self.tools[start..].iter().take_while(|tool| is_its(tool)).count()
    }

    fn in_prompt(&self) -> impl Iterator<Item = &DeclaredTool> {
        self.tools.iter().filter(|tool| tool.standing != Standing::LeftOut)
    }

    pub(super) fn declares(&self, server: &str) -> bool {
        self.of(server).next().is_some()
    }

    pub(super) fn specs_without(&self, servers: &BTreeSet<&str>) -> Vec<ToolSpec> {
        self.in_prompt()
            .filter(|tool| !servers.contains(tool.target.server.as_str()))
            .map(|tool| tool.spec.clone())
            .collect()
    }

    /// `is_wanted` gets each tool's own name.
    pub(super) fn specs_of(&self, server: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<ToolSpec> {
        self.of(server).filter(|tool| is_wanted(&tool.target.tool)).map(|tool| tool.spec.clone()).collect()
    }

    fn of(&self, server: &str) -> impl Iterator<Item = &DeclaredTool> {
        self.in_prompt().filter(move |tool| tool.target.server == server)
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
