//! Choosing, fetching and removing models.

use std::path::Path;
use std::sync::Arc;

use levpro_catalog::Progress;
use levpro_catalog::models::{self, InstalledModel};

use crate::model::{Endpoint, Model};
use crate::settings::Settings;
use crate::sync::Locked;
use crate::{Event, Host, ModelChoice, ModelsOverview, Problem, ProblemKind, Secret};

impl Host {
    pub fn models(&self) -> ModelsOverview {
        ModelsOverview {
            recommended: models::recommended(),
            listed: models::list().iter().map(|model| (model, model.fit())).collect(),
            installed: models::installed(&self.data),
            found: self.home.as_ref().map(models::found_elsewhere).unwrap_or_default(),
        }
    }

    /// `spec` is an id or `REPO[:FILE]`; with none, the recommended model is fetched.
    pub async fn pull_model(
        &self,
        spec: Option<&str>,
        progress: impl FnMut(Progress) + Send,
    ) -> Result<InstalledModel, Problem> {
        let cancel = self.closing.child_token();
        let _cancel_if_dropped = cancel.clone().drop_guard();
        let pulled = match spec {
            Some(spec) => models::pull(&self.data, spec, convert, progress, &cancel).await,
            None => models::pull_recommended(&self.data, convert, progress, &cancel).await,
        };
        pulled.map_err(|error| ProblemKind::Download.because(error))
    }

    /// With no `api_key`, the same endpoint keeps the key that it had.
    pub fn use_model(&self, choice: ModelChoice, api_key: Option<Secret>) -> Result<(), Problem> {
        let choice = match choice {
            ModelChoice::Local(name) => ModelChoice::Local(self.lasting_name(&name)?),
            ModelChoice::Endpoint { url, model } => {
                ModelChoice::Endpoint { url: Endpoint::parse_url(&url).map(|_| url)?, model }
            }
        };
        self.change_settings(|settings| {
            settings.endpoint_api_key = api_key.or_else(|| settings.key_for(&choice));
            settings.model = Some(choice);
        })
    }

    pub async fn remove_model(&self, id: &str) -> Result<(), Problem> {
        let chosen = self.lasting_name(id).ok().map(ModelChoice::Local);
        // Windows cannot delete a file that is mapped.
        self.unload_model().await;
        models::remove(&self.data, id)?;
        self.change_settings(|settings| {
            drop(settings.model.take_if(|model| Some(&*model) == chosen.as_ref()))
        })?;
        self.announce_models();
        Ok(())
    }

    /// The name of the model that the next turn would use, if its file is whole.
    pub fn check_model(&self) -> Result<String, Problem> {
        match self.model_choice(&self.settings.read()?, None)? {
            ModelChoice::Local(name) => self.lasting_name(&name),
            ModelChoice::Endpoint { url, .. } => Ok(format!("the endpoint {url}")),
        }
    }

    /// The model named for this run, else the saved one, else the best of those installed.
    pub(crate) fn model_choice(
        &self,
        settings: &Settings,
        named: Option<&ModelChoice>,
    ) -> Result<ModelChoice, Problem> {
        let best_installed = || {
            let installed = models::installed(&self.data)
                .into_iter()
                .filter(|model| models::Fit::of(model.bytes) != models::Fit::TooLarge);
            installed.max_by_key(|model| model.bytes).map(|model| ModelChoice::Local(model.id))
        };
        let choice = named.or(settings.model.as_ref()).cloned().or_else(best_installed).ok_or_else(|| {
            ProblemKind::NoModel.because(
                "No model is set up. Run `levpro setup` to download one, or name one with --model FILE or --endpoint URL.",
            )
        })?;
        if let ModelChoice::Local(name) = &choice {
            models::resolve(&self.data, name)?;
        }
        Ok(choice)
    }

    pub(crate) async fn model(
        &self,
        settings: &Settings,
        named: Option<&ModelChoice>,
    ) -> Result<Model, Problem> {
        let choice = self.model_choice(settings, named)?;
        let key = settings.key_for(&choice).or_else(|| Secret::new(&std::env::var("LEVPRO_API_KEY").ok()?));
        match choice {
            ModelChoice::Endpoint { url, model } => {
                Endpoint::connect(&url, model, key).await.map(Model::Endpoint)
            }
            ModelChoice::Local(name) => {
                let path = models::resolve(&self.data, &name)?;
                self.loaded_model.get(path, settings.preferences.context_size).await.map(Model::Local)
            }
        }
    }

    /// Waits for the running turn.
    pub(super) async fn unload_model(&self) {
        self.stop_warming();
        let _no_turn_runs = self.turn_queue.lock().await;
        self.loaded_model.unload().await;
    }

    pub(super) fn start_pull(self: &Arc<Self>, spec: Option<String>) {
        let cancel = self.closing.child_token();
        std::mem::replace(&mut *self.pulling.locked(), cancel.clone()).cancel();
        self.spawn(async move |host| {
            let pull = host.pull_model(spec.as_deref(), |progress| host.emit(Event::PullProgress(progress)));
            let pulled = cancel.run_until_cancelled(pull).await;
            host.announce_models();
            let chosen = pulled.map(|model| host.use_model(ModelChoice::Local(model?.id), None));
            host.emit(Event::PullEnded(chosen.and_then(Result::err)));
            Ok(())
        });
    }

    pub(super) fn cancel_pull(&self) {
        self.pulling.locked().cancel();
    }

    pub(super) fn announce_models(&self) {
        self.emit(Event::Models(self.models()));
    }

    /// An installed model's id, or an absolute path: neither depends on the working folder.
    fn lasting_name(&self, id_or_file: &str) -> Result<String, Problem> {
        let path = models::resolve(&self.data, id_or_file)?;
        levpro_engine::check_model(&path).map_err(|failure| ProblemKind::ModelFile.because(failure))?;
        let installed = models::installed(&self.data).into_iter().find(|model| model.path == path);
        Ok(installed.map_or_else(|| path.to_string_lossy().into_owned(), |model| model.id))
    }
}

fn convert(
    source: &Path,
    target: &Path,
    quantisation: models::Quantisation,
    progress: &mut dyn FnMut(u64, u64) -> bool,
) -> Result<(), String> {
    let quantisation = match quantisation {
        models::Quantisation::Q4_0 => levpro_engine::Quantisation::Q4_0,
        models::Quantisation::Q8_0 => levpro_engine::Quantisation::Q8_0,
    };
    levpro_engine::convert(source, target, quantisation, progress).map_err(|error| error.to_string())
}
