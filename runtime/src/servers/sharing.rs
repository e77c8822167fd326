//! Chooses the servers that an agent is given.

use std::path::Path;

use levpro_catalog::{Origin, Server, ServerEntry};

use super::Servers;
use crate::acp::SharedServer;
use crate::code::CODE;
use crate::digest::digest;
use crate::mcp::{ConnectionError, Inherit, Tokens};
use crate::workspace_root::WorkspaceRoot;
use crate::{ChatOptions, Error, Notice, OWN_SERVER};

#[derive(Default)]
pub(crate) struct Sharing {
    pub(crate) servers: Vec<SharedServer>,
    /// A notice for each server that cannot be handed over.
    pub(crate) left_out: Vec<Notice>,
    /// Changes when the list does.
    pub(crate) digest: String,
}

impl Servers {
    /// `folder` is where the agent works: the place's root, or a folder in it.
    pub(crate) async fn sharing(
        &self,
        root: &WorkspaceRoot,
        folder: &Path,
        options: &ChatOptions,
    ) -> Result<Sharing, Error> {
        let (settings, catalog) = (self.env.settings.read()?, self.catalog());
        let preferences = &settings.preferences.agents;
        let is_shared = |server: &&Server| {
            server.origin == Origin::Added
                && settings.can_route_to(server)
                && !preferences.unshared_servers.contains(&server.id)
                && !options.removes(&server.id)
        };
        let (mut sharing, mut identities) = (Sharing::default(), Vec::new());
        for server in catalog.servers().iter().filter(is_shared) {
            match self.entry_to_share(server).await {
                _ if sharing.has(&server.id) => {}
                Ok(entry) => {
                    sharing.servers.push(SharedServer { name: server.id.clone(), entry, is_own: false });
                    identities.extend([server.id.clone(), server.fingerprint()]);
                }
                Err(fault) => sharing
                    .left_out
                    .push(Notice::ServerNotShared { server: server.id.clone(), cause: fault.message }),
            }
        }
        if preferences.share_code_tools && !sharing.has(OWN_SERVER) {
            let mut entry =
                self.entry(&catalog, &settings, CODE, &WorkspaceRoot { path: folder.to_owned(), ..*root })?;
            entry.args.push("--read-only".to_owned());
            // Nobody could be asked, since the agent makes the calls.
            entry.args.extend(
                (self.code_consent(&root.path)? != Some(true)).then(|| "--no-language-servers".to_owned()),
            );
            sharing.servers.push(SharedServer { name: OWN_SERVER.to_owned(), entry, is_own: true });
            identities.push(OWN_SERVER.to_owned());
        }
        Ok(Sharing { digest: digest(identities.iter().map(String::as_str)), ..sharing })
    }

    async fn entry_to_share(&self, server: &Server) -> Result<ServerEntry, ConnectionError> {
        if Tokens::new(&self.env.data, &server.id).exist() {
            return Err(ConnectionError::new(
                "Its sign-in holds for LevPro Desktop alone. Add it in the agent too.",
            ));
        }
        let given =
            server.added_entry().ok_or_else(|| ConnectionError::new("It has no command and no URL."))?;
        let (mut entry, _) = self.pool.connector.complete(given, Inherit::OnlyPath).await?;
        // Other servers may run where the agent starts them. `npx` would prefer the project's own packages.
        entry.cwd.take_if(|_| given.cwd.is_none() && given.command.as_deref() != Some("npx"));
        Ok(entry)
    }
}

impl Sharing {
    fn has(&self, name: &str) -> bool {
        self.servers.iter().any(|server| server.name.to_lowercase() == name.to_lowercase())
    }
}
