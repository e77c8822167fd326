//! The chosen model, and the files and endpoints that were chosen before it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Settings;
use crate::{AddedModel, ModelChoice, Secret};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Remembered {
    #[serde(flatten)]
    model: AddedModel,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    key: Option<Secret>,
}

impl Settings {
    pub(crate) fn added_models(&self) -> Vec<AddedModel> {
        let mut all = self.clone();
        all.remember_model();
        all.earlier_models.into_iter().map(|known| known.model).collect()
    }

    /// With no `key`, an endpoint keeps the one that it had.
    pub(crate) fn choose_model(&mut self, choice: ModelChoice, key: Option<Secret>) {
        self.remember_model();
        self.endpoint_api_key = match &choice {
            ModelChoice::Endpoint { url, .. } => key.or_else(|| self.key_for(url)),
            ModelChoice::Local(_) => None,
        };
        self.model = Some(choice);
    }

    pub(crate) fn key_for(&self, url: &str) -> Option<Secret> {
        match &self.model {
            Some(ModelChoice::Endpoint { url: chosen, .. }) if chosen == url => self.endpoint_api_key.clone(),
            _ => self.earlier_models.iter().find(|known| known.model.place() == url)?.key.clone(),
        }
    }

    pub(crate) fn note_endpoint_models(&mut self, url: &str, names: Vec<String>) {
        self.remember_model();
        for known in
            self.earlier_models.iter_mut().filter(|known| known.model.place() == url && !names.is_empty())
        {
            known.model = AddedModel::Endpoint { url: url.to_owned(), models: names.clone() };
        }
    }

    pub(crate) fn forget_model(&mut self, place: &str) {
        self.earlier_models.retain(|known| known.model.place() != place);
        if let Some(ModelChoice::Local(chosen) | ModelChoice::Endpoint { url: chosen, .. }) = &self.model
            && chosen == place
        {
            (self.model, self.endpoint_api_key) = (None, None);
        }
    }

    /// An installed model needs no remembering.
    fn remember_model(&mut self) {
        let (model, name) = match self.model.clone() {
            Some(ModelChoice::Local(file)) if Path::new(&file).is_absolute() => {
                (AddedModel::File(file), None)
            }
            Some(ModelChoice::Endpoint { url, model }) => {
                (AddedModel::Endpoint { url, models: Vec::new() }, model)
            }
            _ => return,
        };
        let all = &mut self.earlier_models;
        let index = all.iter().position(|known| known.model.place() == model.place()).unwrap_or_else(|| {
            all.push(Remembered { model, key: None });
            all.len() - 1
        });
        all[index].key.clone_from(&self.endpoint_api_key);
        if let AddedModel::Endpoint { models, .. } = &mut all[index].model {
            models.extend(name.filter(|name| !models.contains(name)));
        }
    }
}
