//! Servers that an editor lends to its chats. They last as long as this process, and are never stored.

use std::collections::BTreeSet;

use levpro_catalog::{Catalog, Server, ServerEntry};

use super::Servers;
use crate::mcp::Entries;
use crate::sync::Locked;
use crate::{ChatId, Error, ErrorKind};

pub(super) struct Lent {
    pub(super) server: Server,
    chats: BTreeSet<ChatId>,
}

impl Servers {
    /// Each is started once, so that routing knows its tools. One that fails says so in the turn that needs it.
    pub(crate) async fn lend(&self, chat: &ChatId, servers: Vec<(String, ServerEntry)>) -> Result<(), Error> {
        self.lent.locked().iter_mut().for_each(|lent| _ = lent.chats.remove(chat));
        let mut new = Vec::new();
        for (name, entry) in servers {
            let refuse =
                |cause| ErrorKind::BadRequest.because(format!("The server {name} cannot be used: {cause}."));
            entry.check().map_err(refuse)?;
            let mut all = self.lent.locked();
            if let Some(lent) = all.iter_mut().find(|lent| lent.server.added_entry() == Some(&entry)) {
                lent.chats.insert(chat.clone());
                continue;
            }
            let catalog = Catalog::read(&self.env.data).with(all.iter().map(|lent| lent.server.clone()));
            let server =
                catalog.passing_server(&name, entry).ok_or_else(|| refuse("it has no name".to_owned()))?;
            new.push(server.id.clone());
            all.push(Lent { server, chats: BTreeSet::from([chat.clone()]) });
        }
        futures::future::join_all(new.iter().map(|id| self.test(id))).await;
        Ok(())
    }

    pub(crate) fn lent_to(&self, chat: &ChatId) -> Vec<Server> {
        let all = self.lent.locked();
        all.iter().filter(|lent| lent.chats.contains(chat)).map(|lent| lent.server.clone()).collect()
    }

    /// Without the servers that are lent only to other chats.
    pub(crate) fn catalog_for(&self, chat: &ChatId) -> Catalog {
        Catalog::read(&self.env.data).with(self.lent_to(chat))
    }

    /// They run like those of mcp.json, and are not written to it.
    pub(super) fn lent_entries(&self, selected: &BTreeSet<String>) -> Entries {
        let entry = |Lent { server, .. }: &Lent| Some((server.id.clone(), server.added_entry()?.clone()));
        self.lent.locked().iter().filter_map(entry).filter(|(id, _)| selected.contains(id)).collect()
    }
}
