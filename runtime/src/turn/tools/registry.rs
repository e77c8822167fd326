//! The tools that a chat knows, and the way back from a name that the model called.

use std::collections::BTreeSet;
use std::ops::Range;

use levpro_catalog::{Catalog, Server, ServerEntry, is_built_in};
use levpro_prompts::lead::job_tool;
use levpro_prompts::{ToolSpec, hints, schema_for_endpoint};
use serde_json::Value;

use super::host::{EnableServer, FindTools, Undo};
use super::shortlist::{Allowance, FIND_TOOLS, Shortlist, find_tools_spec};
use super::{Handler, handler_of};
use crate::mcp::{as_declared, is_marked_as_writing};
use crate::model::Model;
use crate::servers::Servers;
use crate::settings::Settings;
use crate::turn::model::is_led;
use crate::turn::server_ids::DOCUMENTS;
use crate::workspace_root::WorkspaceRoot;
use crate::{CallResult, CallStatus, Error, Mode, Notice, Turn, gate};

const SUGGESTIONS: usize = 3;

/// The servers that a chat may be told of.
pub(in crate::turn) struct Offer<'a> {
    pub(in crate::turn) catalog: &'a Catalog,
    pub(in crate::turn) usable: &'a [&'a Server],
    pub(in crate::turn) root: &'a WorkspaceRoot,
    /// Such a server is started. Another is declared from its cached list.
    pub(in crate::turn) is_on: &'a (dyn Fn(&Server) -> bool + Sync),
}

pub(in crate::turn) struct Registry {
    mode: Mode,
    is_for_endpoint: bool,
    is_led: bool,
    /// A job makes calls itself, so its handler is given from above.
    run_job: &'static dyn Handler,
    tools: Vec<DeclaredTool>,
}

struct DeclaredTool {
    target: Tool,
    /// As the model sees it.
    spec: ToolSpec,
    standing: Standing,
    is_known_to_write: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It fits the request, or its server is small.
    Offered,
    /// It fitted an earlier request.
    Kept,
    /// Not in the prompt, though it can be called.
    LeftOut,
    /// One of the host's own.
    Host,
}

#[derive(Clone)]
pub(super) struct Tool {
    /// Empty for a tool that belongs to no server.
    pub(super) server: String,
    pub(super) name: String,
    pub(super) handler: &'static dyn Handler,
    pub(super) is_the_hosts: bool,
    /// Null for a tool that was not declared.
    pub(super) schema: Value,
}

impl Tool {
    pub(super) fn of(server: &str, name: &str) -> Self {
        let (handler, server, name) = (handler_of(server), server.to_owned(), name.to_owned());
        Self { server, name, handler, is_the_hosts: false, schema: Value::Null }
    }
}

impl DeclaredTool {
    fn of_host(server: &str, name: &str, spec: ToolSpec, handler: &'static dyn Handler) -> Self {
        let target = Tool { handler, is_the_hosts: true, ..Tool::of(server, name) };
        Self { target, spec, standing: Standing::Host, is_known_to_write: false }
    }
}

impl Registry {
    /// With no tools yet.
    pub(in crate::turn) fn new(
        mode: Mode,
        model: &Model,
        settings: &Settings,
        run_job: &'static dyn Handler,
    ) -> Self {
        let (is_for_endpoint, is_led) = (matches!(model, Model::Endpoint(_)), is_led(model, settings));
        Self { mode, is_for_endpoint, is_led, run_job, tools: Vec::new() }
    }

    /// The servers of earlier turns stay declared though they are off, and keep their order, because any change to
    /// the tools invalidates the KV cache. Returns a notice for each optional server that failed.
    pub(in crate::turn) async fn declare_all(
        &mut self,
        servers: &Servers,
        offer: Offer<'_>,
        turns: &[&Turn],
    ) -> Result<Vec<Notice>, Error> {
        let ids = Self::servers_of(offer.catalog, turns.iter().copied());
        let declared: Vec<&Server> = ids
            .iter()
            .filter_map(|id| offer.usable.iter().find(|server| server.id == *id).copied())
            .collect();
        let listings: Vec<_> = declared
            .iter()
            .map(|server| servers.list_tools(server, offer.root, (offer.is_on)(server)))
            .collect();
        let (mut registry, mut notices) = (Self { tools: Vec::new(), ..*self }, Vec::new());
        for (server, listing) in declared.iter().zip(futures::future::join_all(listings).await) {
            match listing {
                Ok((entry, tools)) => registry.declare(server, &entry, tools),
                Err(error) if server.always_on => return Err(error),
                Err(error) => notices
                    .push(Notice::ServerUnavailable { server: server.id.clone(), cause: error.message }),
            }
        }
        registry.declare_host_tools(offer.usable);
        registry.fit_to(turns);
        *self = registry;
        Ok(notices)
    }

    /// Lets the model undo, start a job, and ask for these servers. Those that are on are listed too, so the text stays the same.
    fn declare_host_tools(&mut self, servers: &[&Server]) {
        if self.mode != Mode::Planner {
            self.tools.push(DeclaredTool::of_host("", hints::UNDO, hints::undo_tool(), &Undo));
        }
        if servers.iter().any(|server| server.id == DOCUMENTS) {
            self.tools.push(DeclaredTool::of_host("", job_tool::NAME, job_tool::spec(), self.run_job));
        }
        let optional = servers.iter().filter(|server| !server.always_on);
        let offered: Vec<_> = optional.map(|server| (&*server.id, server.summary())).collect();
        if !offered.is_empty() {
            let spec = hints::enable_server_tool(&offered);
            self.tools.push(DeclaredTool::of_host("", hints::ENABLE_SERVER, spec, &EnableServer));
        }
    }

    /// The servers that are always on, then those of the turns in the order in which they joined.
    fn servers_of<'a>(catalog: &Catalog, turns: impl Iterator<Item = &'a Turn>) -> Vec<String> {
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
        let allowed = tools.into_iter().filter(|tool| gate::may_offer(entry, &tool.name, self.mode));
        let declared: Vec<_> = allowed
            .map(|tool| {
                let (mut spec, is_ours) = (as_declared(server, &tool), is_built_in(&server.id));
                if self.is_for_endpoint && !is_ours {
                    spec.parameters = schema_for_endpoint(&tool.parameters);
                }
                let is_known_to_write = if is_ours {
                    !gate::is_read_only(entry, &tool.name)
                } else {
                    is_marked_as_writing(&tool)
                };
                let target = Tool { schema: spec.parameters.clone(), ..Tool::of(&server.id, &tool.name) };
                DeclaredTool { target, spec, standing: Standing::Offered, is_known_to_write }
            })
            .collect();
        self.tools.splice(self.range_of(&server.id), declared);
    }

    /// Leaves out the tools of large servers that fit none of the requests. Ours are short, and stay whole.
    pub(super) fn fit_to(&mut self, turns: &[&Turn]) {
        self.tools.retain(|tool| tool.standing != Standing::Host || tool.target.server.is_empty());
        let servers = self.tools.iter().map(|tool| tool.target.server.clone());
        for server in
            servers.filter(|server| !server.is_empty() && !is_built_in(server)).collect::<BTreeSet<_>>()
        {
            let range = self.range_of(&server);
            let tools: Vec<_> =
                self.tools[range.clone()].iter().map(|tool| (&*tool.target.name, &tool.spec)).collect();
            let has_own_finder = tools.iter().any(|(name, _)| *name == FIND_TOOLS);
            let allowance = if self.is_led { Allowance::LED } else { Allowance::USUAL };
            let Some(list) = Shortlist::of(&server, &tools, turns, allowance) else { continue };
            for (at, tool) in self.tools[range.clone()].iter_mut().enumerate() {
                tool.standing = match (list.fitting.contains(&at), list.declared.contains(&at)) {
                    (true, _) => Standing::Offered,
                    (false, true) => Standing::Kept,
                    (false, false) => Standing::LeftOut,
                };
            }
            if !self.is_led && !has_own_finder {
                let spec = find_tools_spec(&server, range.len());
                self.tools.insert(range.end, DeclaredTool::of_host(&server, FIND_TOOLS, spec, &FindTools));
            }
        }
    }

    pub(in crate::turn) fn is_known_to_write(&self, alias: &str) -> bool {
        self.tools.iter().any(|tool| tool.spec.name == alias && tool.is_known_to_write)
    }

    /// Those that fit the latest request or search.
    pub(in crate::turn) fn offered_by(&self, server: &str) -> Vec<ToolSpec> {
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

    pub(in crate::turn) fn specs_without(&self, servers: &BTreeSet<&str>) -> Vec<ToolSpec> {
        self.in_prompt()
            .filter(|tool| !servers.contains(tool.target.server.as_str()))
            .map(|tool| tool.spec.clone())
            .collect()
    }

    pub(in crate::turn) fn specs_of(&self, server: &str) -> Vec<ToolSpec> {
        self.of(server).map(|tool| tool.spec.clone()).collect()
    }

    fn of(&self, server: &str) -> impl Iterator<Item = &DeclaredTool> {
        self.in_prompt().filter(move |tool| tool.target.server == server)
    }

    /// A tool that was not declared is found too, by its server's prefix: the gate then has the last word.
    pub(super) fn find(&self, catalog: &Catalog, name: &str) -> Option<Tool> {
        let by_alias = self.tools.iter().find(|tool| tool.spec.name == name);
        let mut by_bare_name = self.tools.iter().filter(|tool| tool.target.name == name);
        let declared = match (by_bare_name.next(), by_bare_name.next()) {
            (Some(only), None) => by_alias.or(Some(only)),
            _ => by_alias,
        };
        declared.map(|tool| tool.target.clone()).or_else(|| {
            catalog.servers().iter().find_map(|server| {
                let tool = name.strip_prefix(&format!("mcp_{}_", server.id))?;
                Some(Tool::of(&server.id, tool))
            })
        })
    }

    /// Its server, and its own name there.
    pub(in crate::turn) fn identify(&self, catalog: &Catalog, name: &str) -> Option<(String, String)> {
        self.find(catalog, name).map(|tool| (tool.server, tool.name))
    }

    pub(super) fn unknown_tool(&self, name: &str) -> CallResult {
        CallResult::of(CallStatus::Refused, hints::unknown_tool(name, &self.closest_names(name)))
    }

    fn closest_names(&self, name: &str) -> Vec<&str> {
        let name: String = name.chars().take(100).collect();
        let mut names: Vec<&str> = self.tools.iter().map(|tool| tool.spec.name.as_str()).collect();
        names.sort_by_cached_key(|known| {
            std::cmp::Reverse((strsim::sorensen_dice(known, &name) * 1000.0) as u32)
        });
        names.truncate(SUGGESTIONS);
        names
    }
}
