//! Adds servers from other hosts' files.

use levpro_catalog::import::{Findings, Found};
use levpro_catalog::{Catalog, Server, ServerEntry};

use super::Servers;
use crate::events::Topic;
use crate::sync::Locked;
use crate::{Error, ErrorKind, ImportCandidate, ImportChoice, ImportPreview, ImportSource};

impl Servers {
    /// Reads other hosts' files, and starts nothing.
    pub(crate) fn find_imports(&self, source: &ImportSource) -> Result<ImportPreview, Error> {
        let home = self.env.home.as_deref();
        let Findings { servers, problems } = match source {
            ImportSource::Installed { project } => Findings::installed(home, project.as_deref()),
            ImportSource::File(path) => Findings::in_file(path, home),
            ImportSource::Text(text) => Findings::in_text(text.expose().as_bytes(), home),
        };
        // The user agrees to what was shown, not to what the file may say by then.
        let found: Vec<_> =
            servers.into_iter().map(|found| (uuid::Uuid::new_v4().to_string(), found)).collect();
        let catalog = self.catalog();
        let candidates = found.iter().map(|(key, found)| candidate(key, found, &catalog)).collect();
        *self.importable.locked() = found.into_iter().collect();
        Ok(ImportPreview { candidates, problems })
    }

    /// Adds one server of the latest preview, and returns its id. Starts nothing.
    pub(crate) fn import(&self, choice: &ImportChoice) -> Result<String, Error> {
        let found = self.importable.locked().get(&choice.key).cloned();
        let found = found
            .ok_or(ErrorKind::BadRequest.because("That list of servers is out of date. Import again."))?;
        let refuse = |cause| {
            ErrorKind::BadRequest
                .because(format!("{}: The server {:?} was left out: {cause}.", found.origin, found.name))
        };
        let answers = choice.inputs.iter().map(|(id, answer)| (id.clone(), answer.expose().to_owned()));
        let entry = found
            .completed(&answers.collect())
            .map_err(|input| refuse(format!("it needs a value for {}", input.id)))?;
        entry.check().map_err(refuse)?;

        let catalog = self.catalog();
        if let Some(twin) = twin_of(&entry, &catalog) {
            return Ok(twin.id.clone());
        }
        let id = catalog.add(&found.name, "", entry)?;
        self.env.settings.change(|settings| {
            settings.preferences.disabled_servers.extend((!choice.enabled).then(|| id.clone()));
            for tool in &found.disabled_tools {
                settings.switch_tool(&id, tool, false);
            }
        })?;
        self.env.events.changed(Topic::Servers);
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
        dropped_keys: found.dropped_keys.clone(),
        disabled: found.disabled,
        from_project: found.from_project,
        already_added: twin_of(&found.entry, catalog).map(|server| server.id.clone()),
        inputs: found.inputs.clone(),
    }
}
