//! Reaching a server, and what it offers.

use std::collections::BTreeMap;
use std::sync::Arc;

use levpro_catalog::{Catalog, Launch, Origin, Server, ServerEntry};
use levpro_prompts::ToolSpec;

use super::Servers;
use crate::acp::delegate_tools;
use crate::code::CODE;
use crate::mcp::{Connection, ConnectionError, Inherit, Inventory, ToolLists};
use crate::settings::Settings;
use crate::sync::Locked;
use crate::workspace_root::WorkspaceRoot;
use crate::{Error, ErrorKind, Material, ResourceOverview, web};

impl Servers {
    pub(crate) fn entry(
        &self,
        catalog: &Catalog,
        settings: &Settings,
        id: &str,
        root: &WorkspaceRoot,
    ) -> Result<ServerEntry, Error> {
        let launch = Launch {
            executable: &self.env.executable,
            workspace: &root.path,
            sandbox: &root.sandbox(),
            key: catalog.get(id).and_then(|server| settings.key_of(server)),
        };
        let mut entry = catalog.entry(id, &launch)?;
        if id == CODE {
            entry.env.extend(settings.code.environment(&root.path));
        }
        Ok(entry)
    }

    /// For this place, and with the key that is saved at this moment.
    pub(crate) fn current_entry(&self, server: &Server, root: &WorkspaceRoot) -> Result<ServerEntry, Error> {
        self.entry(&self.catalog(), &self.env.settings.read()?, &server.id, root)
    }

    /// The server as it must run now.
    pub(crate) async fn connect(
        &self,
        server: &Server,
        root: &WorkspaceRoot,
    ) -> Result<(ServerEntry, Arc<Connection>), ConnectionError> {
        let entry = self.current_entry(server, root)?;
        if root.is_project && server.uses_sandbox() {
            root.open(&self.env.data)?.ensure_sandbox().map_err(ConnectionError::new)?;
        }
        let connection = self.pool.connect(&server.id, &entry).await?;
        Ok((entry, connection))
    }

    /// The entry of any program as it is run, and the secrets in it.
    pub(crate) async fn complete(
        &self,
        entry: &ServerEntry,
        inherit: Inherit,
    ) -> Result<(ServerEntry, Vec<String>), ConnectionError> {
        self.pool.connector.complete(entry, inherit).await
    }

    /// For a use outside any turn. A server that was not running stops again afterwards.
    pub(super) async fn borrow(&self, server: &Server) -> Result<Arc<Connection>, ConnectionError> {
        if server.in_host {
            return Err(ConnectionError::new(format!("The server {} has only tools.", server.id)));
        }
        self.pool.borrow(&server.id, &self.current_entry(server, &self.selection().root)?).await
    }

    /// A server that is not switched on is started only if its tools are not known, and only to list them.
    pub(crate) async fn list_tools(
        &self,
        server: &Server,
        root: &WorkspaceRoot,
        is_on: bool,
    ) -> Result<(ServerEntry, Vec<ToolSpec>), Error> {
        if server.in_host {
            return Ok((
                self.current_entry(server, root)?,
                self.switched_on(server, self.own_tools(server))?,
            ));
        }
        let (entry, connection) = if is_on {
            self.connect(server, root).await?
        } else {
            let entry = self.current_entry(server, root)?;
            if let Some(tools) = ToolLists(&self.env.data).get(server) {
                return Ok((entry, self.switched_on(server, tools)?));
            }
            let connection = self.pool.borrow(&server.id, &entry).await?;
            (entry, connection)
        };
        Ok((entry, self.tools_of(server, &connection).await?))
    }

    /// Those of a server that the host serves itself. They are cached like any others.
    pub(super) fn own_tools(&self, server: &Server) -> Vec<ToolSpec> {
        let tools = if server.id == web::WEB { web::tools() } else { delegate_tools() };
        let inventory = Inventory { tools, prompts: Vec::new(), has_resources: false };
        ToolLists(&self.env.data).put(server, &inventory);
        inventory.tools
    }

    /// The tools that the user has not switched off. All are cached, and routing learns from them.
    pub(crate) async fn tools_of(
        &self,
        server: &Server,
        connection: &Connection,
    ) -> Result<Vec<ToolSpec>, ConnectionError> {
        let inventory = connection.inventory().await?;
        ToolLists(&self.env.data).put(server, &inventory);
        let tools = self.switched_on(server, inventory.tools.clone())?;
        self.describe(server, &tools)?;
        Ok(tools)
    }

    pub(super) fn describe(&self, server: &Server, tools: &[ToolSpec]) -> Result<(), Error> {
        let texts: Vec<_> = tools.iter().map(|tool| (&*tool.name, &*tool.description)).collect();
        if let Some(lent) = self.lent.locked().iter_mut().find(|lent| lent.server.id == server.id) {
            lent.server.describe_by(&texts);
            return Ok(());
        }
        if server.origin == Origin::Added {
            self.catalog().describe(&server.id, &texts)?;
        }
        Ok(())
    }

    pub(super) fn switched_on(
        &self,
        server: &Server,
        mut tools: Vec<ToolSpec>,
    ) -> Result<Vec<ToolSpec>, Error> {
        let settings = self.env.settings.read()?;
        tools.retain(|tool| !settings.has_switched_off(&server.id, &tool.name));
        Ok(tools)
    }

    pub(crate) async fn resources(&self, id: &str) -> Result<Vec<ResourceOverview>, Error> {
        Ok(self.borrow(&self.enabled_server(id)?).await?.resources().await?)
    }

    pub(crate) async fn read_resource(&self, id: &str, uri: &str) -> Result<Material, Error> {
        let attachments = self.borrow(&self.enabled_server(id)?).await?.read_resource(uri).await?;
        Ok(Material { text: String::new(), attachments })
    }

    /// Arguments that are empty count as not given.
    pub(crate) async fn prompt(
        &self,
        id: &str,
        name: &str,
        mut arguments: BTreeMap<String, String>,
    ) -> Result<Material, Error> {
        let connection = self.borrow(&self.enabled_server(id)?).await?;
        arguments.retain(|_, value| !value.trim().is_empty());
        let inventory = connection.inventory().await?;
        let mut declared = inventory
            .prompts
            .iter()
            .filter(|prompt| prompt.name == name)
            .flat_map(|prompt| &prompt.arguments);
        if let Some(missing) =
            declared.find(|argument| argument.required && !arguments.contains_key(&argument.name))
        {
            let message =
                format!("The prompt {name} needs a value for {}. {}", missing.name, missing.description);
            return Err(ErrorKind::BadRequest.because(message.trim_end()));
        }
        Ok(connection.prompt(name, &arguments).await?)
    }

    fn enabled_server(&self, id: &str) -> Result<Server, Error> {
        if self.env.settings.read()?.preferences.disabled_servers.contains(id) {
            let message = format!("The server {id} is switched off. Run `levpro servers enable {id}`.");
            return Err(ErrorKind::BadRequest.because(message));
        }
        self.find(id)
    }
}
