//! Adding servers: from a form, or from other hosts' files.

use std::collections::BTreeMap;

use levpro_catalog::import::{Findings, Found};
use levpro_catalog::{Catalog, OAuthClient, Server, ServerEntry};

use crate::sync::Locked;
use crate::{
    Host, ImportCandidate, ImportChoice, ImportPreview, ImportSource, Problem, ProblemKind, Secret,
    ServerForm,
};

impl Host {
    /// Adds a server, or changes the one with `id`, and returns its id. Starts nothing.
    pub fn save_server(&self, id: Option<&str>, form: &ServerForm) -> Result<String, Problem> {
        let refuse =
            |cause: String| ProblemKind::BadRequest.because(format!("The server was not saved: {cause}."));
        let (catalog, name) = (self.catalog()?, form.name.trim());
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
                self.core.health.forgive(id);
                if (&entry.url, &entry.oauth) != (&saved.url, &saved.oauth) {
                    self.sign_out(id)?;
                }
                id.to_owned()
            }
            None => catalog.add(name, &form.purpose, entry)?,
        };
        self.announce_servers();
        self.ensure_files()?;
        Ok(id)
    }

    /// The id of the added server of this name.
    pub fn server_named(&self, name: &str) -> Result<Option<String>, Problem> {
        Ok(self.catalog()?.namesake(name).map(|server| server.id.clone()))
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
            entry = ServerEntry::from_command_line(&form.target, self.home.as_deref())?;
            entry.cwd = form.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned());
        }
        entry.env = filled(&form.env, &saved.env).into_iter().chain(entry.env).collect();
        entry.env_file.clone_from(&saved.env_file);
        entry.allowed_tools.clone_from(&saved.allowed_tools);
        entry.check().map(|()| entry)
    }

    /// Reads other hosts' files, and starts nothing.
    pub fn find_imports(&self, source: &ImportSource) -> Result<ImportPreview, Problem> {
        let home = self.home.as_deref();
        let Findings { servers, problems } = match source {
            ImportSource::Installed { project } => Findings::installed(home, project.as_deref()),
            ImportSource::File(path) => Findings::in_file(path, home),
            ImportSource::Text(text) => Findings::in_text(text.expose().as_bytes(), home),
        };
        // The user agrees to what was shown, not to what the file may say by then.
        let found: Vec<_> =
            servers.into_iter().map(|found| (uuid::Uuid::new_v4().to_string(), found)).collect();
        let catalog = self.catalog()?;
        let candidates = found.iter().map(|(key, found)| candidate(key, found, &catalog)).collect();
        *self.importable.locked() = found.into_iter().collect();
        Ok(ImportPreview { candidates, problems })
    }

    /// Adds one server of the latest preview, and returns its id. Starts nothing.
    pub fn import_server(&self, choice: &ImportChoice) -> Result<String, Problem> {
        let found = self.importable.locked().get(&choice.key).cloned();
        let found = found
            .ok_or(ProblemKind::BadRequest.because("That list of servers is out of date. Import again."))?;
        let refuse = |cause| {
            ProblemKind::BadRequest
                .because(format!("{}: The server {:?} was left out: {cause}.", found.origin, found.name))
        };
        let answers = choice.inputs.iter().map(|(id, answer)| (id.clone(), answer.expose().to_owned()));
        let entry = found
            .completed(&answers.collect())
            .map_err(|input| refuse(format!("it needs a value for {}", input.id)))?;
        entry.check().map_err(refuse)?;

        let catalog = self.catalog()?;
        if let Some(twin) = twin_of(&entry, &catalog) {
            return Ok(twin.id.clone());
        }
        let id = catalog.add(&found.name, "", entry)?;
        self.change_settings(|settings| {
            settings.preferences.disabled_servers.extend((!choice.enabled).then(|| id.clone()));
            for tool in &found.disabled_tools {
                settings.switch_tool(&id, tool, false);
            }
        })?;
        self.announce_servers();
        Ok(id)
    }
}

fn twin_of<'a>(entry: &ServerEntry, catalog: &'a Catalog) -> Option<&'a Server> {
    catalog.servers().iter().find(|server| server.added_entry().is_some_and(|known| known.starts_like(entry)))
}

fn candidate(key: &str, found: &Found, catalog: &Catalog) -> ImportCandidate {
    ImportCandidate {
        key: key.to_owned(),
        name: found.name.clone(),
        origin: found.origin.clone(),
        command: found.entry.target(),
        details: found.entry.details(),
        disabled: found.disabled,
        from_project: found.from_project,
        already_added: twin_of(&found.entry, catalog).map(|server| server.id.clone()),
        inputs: found.inputs.clone(),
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
