//! The owner of models: it chooses, fetches and removes them, and lends the one in use to a request at a time.

use std::collections::HashMap;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex};

use levpro_catalog::models::{self, FoundModel, InstalledModel};
use levpro_prompts::{Conversation, Message, Part, hints};
use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

use super::loader::Loader;
use super::pictures::usable_projector;
use super::{Endpoint, LocalModel, Model, converter, endpoint, outlook};
use super::{ReplyRequest, SamplingParams};
use crate::Image;
use crate::environment::Environment;
use crate::events::Topic;
use crate::settings::Settings;
use crate::sync::Locked;
use crate::{ChatId, Error, ErrorKind, Event, ModelChoice, ModelsOverview, Outlook, Secret};

pub(crate) struct Models {
    env: Environment,
    loader: Loader,
    in_use: Arc<tokio::sync::Mutex<()>>,
    pulling: Mutex<CancellationToken>,
}

/// The sole use of a model. It is held for one request, so a turn that waits for something else holds up no other.
pub(crate) struct Lease<M> {
    model: M,
    _in_use: OwnedMutexGuard<()>,
}

impl<M> Deref for Lease<M> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.model
    }
}

impl Models {
    pub(crate) fn new(env: Environment) -> Self {
        let loader = Loader::new(env.data.clone(), env.executable.clone(), env.events.clone());
        Self { env, loader, in_use: Arc::default(), pulling: Mutex::default() }
    }

    pub(crate) fn overview(&self) -> ModelsOverview {
        ModelsOverview {
            recommended: models::recommended(),
            listed: models::list().iter().map(|model| (model, model.fit())).collect(),
            installed: models::installed(&self.env.data),
            has_embedder: models::embedder(&self.env.data).is_some(),
            found: self.env.home.iter().flat_map(models::found_elsewhere).map(with_way_to_run).collect(),
        }
    }

    /// `spec` is an id or `REPO[:FILE]`; with none, the recommended model and the embedder are fetched.
    /// A running pull is cancelled.
    pub(crate) fn pull(
        &self,
        spec: Option<String>,
    ) -> impl Future<Output = Result<InstalledModel, Error>> + use<> {
        let (env, cancel) = (self.env.clone(), self.env.closing.child_token());
        std::mem::replace(&mut *self.pulling.locked(), cancel.clone()).cancel();
        async move {
            let _cancel_if_dropped = cancel.clone().drop_guard();
            let convert = converter::in_child_process(env.executable.clone());
            let progress = |progress| env.events.emit(Event::PullProgress(progress));
            let is_first = spec.is_none();
            let pulled = match spec {
                Some(spec) => models::pull(&env.data, &spec, convert, progress, &cancel).await,
                None => models::pull_recommended(&env.data, convert, progress, &cancel).await,
            };
            if is_first && pulled.is_ok() {
                let convert = converter::in_child_process(env.executable.clone());
                // Words alone serve a search, so the chat model is not lost for this.
                if let Err(error) =
                    models::pull(&env.data, models::EMBEDDER.id, convert, progress, &cancel).await
                {
                    env.events.emit(Event::Failed(ErrorKind::Download.caused_by(error)));
                }
            }
            env.events.changed(Topic::Models);
            pulled.map_err(|error| ErrorKind::Download.caused_by(error))
        }
    }

    /// With no `api_key`, the same endpoint keeps the key that it had.
    pub(crate) fn choose(&self, choice: ModelChoice, api_key: Option<Secret>) -> Result<(), Error> {
        let choice = match choice {
            ModelChoice::Local(name) => ModelChoice::Local(self.lasting_name(&name)?),
            ModelChoice::Endpoint { url, model } => {
                ModelChoice::Endpoint { url: endpoint::parse_url(&url).map(|_| url)?, model }
            }
        };
        self.env.settings.change(|settings| settings.choose_model(choice, api_key))
    }

    pub(crate) async fn refresh_endpoint(&self, url: &str) -> Result<(), Error> {
        let names = Endpoint::chat_models(url, endpoint_key(&self.env.settings.read()?, url)).await?;
        self.env.settings.change(|settings| settings.note_endpoint_models(url, names))
    }

    pub(crate) fn outlooks(&self) -> Result<HashMap<String, Outlook>, Error> {
        let (ModelsOverview { installed, found, .. }, added) =
            (self.overview(), self.env.settings.read()?.added_models());
        let files = installed.iter().map(|model| &*model.path).chain(found.iter().map(|model| &*model.path));
        Ok(outlook::of_known(files.chain(added.iter().map(|model| Path::new(model.place())))))
    }

    pub(crate) async fn remove(&self, id: &str) -> Result<(), Error> {
        let chosen = self.lasting_name(id).ok().map(ModelChoice::Local);
        // Windows cannot delete a file that is mapped.
        self.unload().await;
        models::remove(&self.env.data, id)?;
        self.env
            .settings
            .change(|settings| drop(settings.model.take_if(|model| Some(&*model) == chosen.as_ref())))?;
        self.env.events.changed(Topic::Models);
        Ok(())
    }

    /// The name of the model that the next turn would use, if its file is whole.
    pub(crate) fn check(&self) -> Result<String, Error> {
        match self.choice(&self.env.settings.read()?, None)? {
            ModelChoice::Local(name) => self.lasting_name(&name),
            ModelChoice::Endpoint { url, .. } => Ok(format!("the endpoint {url}")),
        }
    }

    /// The model named for this run, else the saved one, else the best of those installed.
    pub(crate) fn choice(
        &self,
        settings: &Settings,
        named: Option<&ModelChoice>,
    ) -> Result<ModelChoice, Error> {
        let choice = named.or(settings.model.as_ref()).cloned().or_else(|| self.best_installed().map(ModelChoice::Local)).ok_or_else(|| {
            ErrorKind::NoModel.because(
                "No model is set up. Run `levpro setup` to download one, or name one with --model FILE or --endpoint URL.",
            )
        })?;
        if let ModelChoice::Local(name) = &choice {
            models::resolve(&self.env.data, name)?;
        }
        Ok(choice)
    }

    /// As [`Self::choice`], but it passes over an endpoint.
    pub(crate) fn local_choice(&self, settings: &Settings, named: Option<&str>) -> Result<String, Error> {
        let saved = match &settings.model {
            Some(ModelChoice::Local(name)) => Some(name.as_str()),
            _ => None,
        };
        let name = named.or(saved).map(str::to_owned).or_else(|| self.best_installed()).ok_or_else(|| {
            ErrorKind::NoModel.because("No local model is set up. Run `levpro setup` to download one, or name one with --model FILE.")
        })?;
        models::resolve(&self.env.data, &name)?;
        Ok(name)
    }

    fn best_installed(&self) -> Option<String> {
        let installed = models::installed(&self.env.data).into_iter();
        let fitting = installed.filter(|model| models::Fit::of(model.bytes) != models::Fit::TooLarge);
        fitting.max_by_key(|model| model.bytes).map(|model| model.id)
    }

    pub(crate) async fn get(&self, settings: &Settings, named: Option<&ModelChoice>) -> Result<Model, Error> {
        let choice = self.choice(settings, named)?;
        match choice {
            ModelChoice::Endpoint { url, model } => {
                let _in_use = self.in_use.lock().await;
                Endpoint::connect(&self.env, &url, model, endpoint_key(settings, &url))
                    .await
                    .map(Model::Endpoint)
            }
            ModelChoice::Local(name) => self.get_local(settings, &name).await.map(Model::Local),
        }
    }

    pub(crate) async fn get_local(&self, settings: &Settings, name: &str) -> Result<Arc<LocalModel>, Error> {
        // Loading may replace the model that is generating.
        let _in_use = self.in_use.lock().await;
        self.loader.get(models::resolve(&self.env.data, name)?, settings.preferences.context_size).await
    }

    pub(crate) async fn lease(&self, model: &Model) -> Result<Lease<Model>, Error> {
        match model {
            Model::Local(local) => {
                let Lease { model, _in_use } = self.lease_local(local).await?;
                Ok(Lease { model: Model::Local(model), _in_use })
            }
            Model::Endpoint(_) => {
                Ok(Lease { model: model.clone(), _in_use: self.in_use.clone().lock_owned().await })
            }
        }
    }

    /// Loads the model again if it was replaced or unloaded since the last request.
    pub(crate) async fn lease_local(&self, model: &LocalModel) -> Result<Lease<Arc<LocalModel>>, Error> {
        let _in_use = self.in_use.clone().lock_owned().await;
        let model = self.loader.get(model.path().to_owned(), model.requested_context()).await?;
        Ok(Lease { model, _in_use })
    }

    /// What the smallest installed model that sees says of a picture, after that model's name. It is loaded only for this.
    pub(crate) async fn look_at(
        &self,
        image: &Image,
        question: &str,
        max_tokens: u32,
    ) -> Result<Option<(String, String)>, Error> {
        const CONTEXT: u32 = 4096;
        let mut seeing = models::seeing(&self.env.data).into_iter();
        let Some(installed) = seeing.find(|model| usable_projector(&model.path).is_some()) else {
            return Ok(None);
        };
        let _in_use = self.in_use.lock().await;
        // The next lease brings the chat's model back.
        if models::Fit::of(installed.bytes * 2) != models::Fit::Comfortable {
            self.loader.unload().await;
        }
        let model = Arc::new(self.loader.load(&installed.path, Some(CONTEXT)).await?);
        let picture = Part::Image { mime_type: image.mime_type.clone(), base64: image.base64.clone() };
        let messages = vec![Message::User(vec![picture, Part::Text(question.to_owned())])];
        let request = ReplyRequest {
            conversation: Conversation { messages, ..Conversation::default() },
            sampling: SamplingParams {
                max_tokens: Some(max_tokens),
                temperature: Some(0.0),
                ..SamplingParams::default()
            },
            ..ReplyRequest::default()
        };
        let said = Model::Local(model.clone()).complete(&request).await;
        model.close().await;
        Ok(Some((installed.name, said?.trim().to_owned())))
    }

    pub(crate) async fn transcribe(&self, page: &Image) -> Result<String, Error> {
        const PAGE_TOKENS: u32 = 1500;
        Ok(self
            .look_at(page, hints::TRANSCRIBE_IMAGE, PAGE_TOKENS)
            .await?
            .map(|(_, text)| text)
            .unwrap_or_default())
    }

    pub(crate) fn is_in_use(&self) -> bool {
        self.in_use.try_lock().is_err()
    }

    /// Waits for the running request.
    pub(crate) async fn unload(&self) {
        let _in_use = self.in_use.lock().await;
        self.loader.unload().await;
    }

    /// Deletes the chat's saved state.
    pub(crate) fn forget_chat(&self, chat: &ChatId) {
        self.loader.forget(chat);
    }

    pub(crate) fn cancel_pull(&self) {
        self.pulling.locked().cancel();
    }

    /// An installed model's id, or an absolute path: neither depends on the working folder.
    pub(crate) fn lasting_name(&self, id_or_file: &str) -> Result<String, Error> {
        let path = models::resolve(&self.env.data, id_or_file)?;
        if Some(&path) == models::embedder(&self.env.data).as_ref() {
            return Err(ErrorKind::ModelFile
                .because(format!("{id_or_file} serves search, and cannot chat. Choose a chat model.")));
        }
        levpro_engine::check_model(&path).map_err(|failure| ErrorKind::ModelFile.caused_by(failure))?;
        let installed = models::installed(&self.env.data).into_iter().find(|model| model.path == path);
        Ok(installed.map_or_else(|| path.to_string_lossy().into_owned(), |model| model.id))
    }
}

fn endpoint_key(settings: &Settings, url: &str) -> Option<Secret> {
    settings.key_for(url).or_else(|| Secret::new(&std::env::var("LEVPRO_API_KEY").ok()?))
}

fn with_way_to_run(model: FoundModel) -> FoundModel {
    let needs_ollama = model.app == models::OLLAMA && levpro_engine::is_ollamas_own(&model.path);
    FoundModel { endpoint: needs_ollama.then_some(models::OLLAMA_ENDPOINT), ..model }
}
