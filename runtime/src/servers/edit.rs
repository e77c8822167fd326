//! Adds or changes a server from a form.

use std::collections::BTreeMap;

use levpro_catalog::{OAuthClient, Server, ServerEntry};

use super::Servers;
use crate::events::Topic;
use crate::{Error, ErrorKind, Secret, ServerForm};

impl Servers {
    /// Adds a server, or changes the one with `id`, and returns its id. Starts nothing.
    pub(crate) fn save(&self, id: Option<&str>, form: &ServerForm) -> Result<String, Error> {
        let refuse =
            |cause: String| ErrorKind::BadRequest.because(format!("The server was not saved: {cause}."));
        let (catalog, name) = (self.catalog(), form.name.trim());
        if name.is_empty() {
            return Err(refuse("it needs a name".to_owned()));
        }
        if id.is_none()
            && let Some(other) = catalog.namesake(name)
        {
            return Err(refuse(format!(
                "there is already one named {}. Edit or remove that, or choose another name",
                other.id
            )));
        }
        let saved = id.and_then(|id| catalog.get(id)?.added_entry()).cloned().unwrap_or_default();
        let entry = self.entry_from(form, &saved).map_err(refuse)?;
        let id = match id {
            Some(id) => {
                catalog.replace(id, name, &form.purpose, entry.clone())?;
                self.pool.health.reset_backoff(id);
                if (&entry.url, &entry.oauth) != (&saved.url, &saved.oauth) {
                    self.sign_out(id)?;
                }
                id.to_owned()
            }
            None => catalog.add(name, &form.purpose, entry)?,
        };
        self.env.events.changed(Topic::Servers);
        self.ensure_files()?;
        Ok(id)
    }

    /// The id of the added server of this name.
    pub(crate) fn named(&self, name: &str) -> Result<Option<String>, Error> {
        Ok(self.catalog().namesake(name).map(|server| server.id.clone()))
    }

    fn entry_from(&self, form: &ServerForm, saved: &ServerEntry) -> Result<ServerEntry, String> {
        let filled = |rows: &[(String, Option<Secret>)],
                      saved: &BTreeMap<String, String>|
         -> BTreeMap<_, _> {
            let named =
                rows.iter().map(|(name, value)| (name.trim(), value)).filter(|row| *row != ("", &None));
            named
                .map(|(name, value)| {
                    let value = value.as_ref().map(Secret::expose).or(saved.get(name).map(String::as_str));
                    (name.to_owned(), value.unwrap_or_default().to_owned())
                })
                .collect()
        };
        let mut entry = ServerEntry::default();
        if form.is_remote() {
            let saved_secret = saved.oauth.as_ref().and_then(|client| client.client_secret.clone());
            let client_secret =
                form.client_secret.as_ref().map(|secret| secret.expose().to_owned()).or(saved_secret);
            let client_id = Some(form.client_id.trim().to_owned()).filter(|id| !id.is_empty());
            entry.url = Some(form.target.trim().to_owned());
            entry.headers = filled(&form.headers, &saved.headers);
            entry.oauth = client_id.map(|client_id| OAuthClient { client_id, client_secret });
        } else {
            entry = ServerEntry::from_command_line(&form.target, self.env.home.as_deref())?;
            entry.cwd = form.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned());
        }
        entry.env = filled(&form.env, &saved.env).into_iter().chain(entry.env).collect();
        entry.env_file.clone_from(&saved.env_file);
        entry.allowed_tools.clone_from(&saved.allowed_tools);
        entry.check().map(|()| entry)
    }
}

pub(super) fn form_of(server: &Server) -> Option<ServerForm> {
    let entry = server.added_entry()?;
    let without_values =
        |rows: &BTreeMap<String, String>| rows.keys().map(|name| (name.clone(), None)).collect();
    Some(ServerForm {
        name: server.name.clone(),
        purpose: server.purpose.clone(),
        target: entry.target(),
        folder: entry.cwd.as_ref().map(Into::into),
        env: without_values(&entry.env),
        headers: without_values(&entry.headers),
        client_id: entry.oauth.as_ref().map(|client| client.client_id.clone()).unwrap_or_default(),
        client_secret: None,
    })
}
