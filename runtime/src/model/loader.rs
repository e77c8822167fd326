//! Keeps one local model loaded between turns.

use std::path::PathBuf;
use std::sync::Arc;

use levpro_catalog::DataFolder;
use levpro_engine::protocol::Load;
use tokio::sync::Mutex;

use super::LocalModel;
use super::pictures::usable_projector;
use crate::events::Events;
use crate::{ChatId, Error, ErrorKind, Event, ModelState, Notice};

#[derive(Clone)]
pub(super) struct Loader {
    data: DataFolder,
    executable: PathBuf,
    events: Events,
    loaded: Arc<Mutex<Option<Arc<LocalModel>>>>,
}

impl Loader {
    pub(super) fn new(data: DataFolder, executable: PathBuf, events: Events) -> Self {
        Self { data, executable, events, loaded: Arc::default() }
    }

    /// Loads in a task of its own, so that a caller who gives up does not waste the wait.
    pub(super) async fn get(
        &self,
        path: PathBuf,
        context_size: Option<u32>,
    ) -> Result<Arc<LocalModel>, Error> {
        let slot = self.clone();
        let loading = tokio::spawn(async move { slot.get_or_load(path, context_size).await });
        loading.await.map_err(|error| ErrorKind::Engine.caused_by(error))?
    }

    pub(super) async fn unload(&self) {
        if let Some(loaded) = self.loaded.lock().await.take() {
            loaded.close().await;
            self.events.emit(Event::ModelState(ModelState::Unloaded));
        }
    }

    /// Deletes the chat's saved state.
    pub(super) fn forget(&self, chat: &ChatId) {
        if let Err(error) = levpro_engine::forget_chat(&self.data.model_states(), chat.as_str()) {
            tracing::warn!("the saved state of the chat {chat} was not deleted: {error}");
        }
    }

    async fn get_or_load(&self, path: PathBuf, context_size: Option<u32>) -> Result<Arc<LocalModel>, Error> {
        let mut slot = self.loaded.lock().await;
        if let Some(loaded) = slot.take() {
            if loaded.path() == path && loaded.requested_context() == context_size && loaded.is_alive() {
                return Ok(slot.insert(loaded).clone());
            }
            // Two models at once may not fit in memory.
            loaded.close().await;
        }
        self.events.emit(Event::ModelState(ModelState::Loading));
        let model = self.load(&path, context_size).await.map(Arc::new);
        self.events.emit(Event::ModelState(if model.is_ok() {
            ModelState::Ready
        } else {
            ModelState::Unloaded
        }));
        Ok(slot.insert(model?).clone())
    }

    /// Beside the model that is kept, if there is one.
    pub(super) async fn load(
        &self,
        path: &std::path::Path,
        context_size: Option<u32>,
    ) -> Result<LocalModel, Error> {
        let attempt = |use_gpu| async move {
            let cache_dir = Some(self.data.model_states());
            let load = Load {
                path: path.to_owned(),
                context_size,
                cache_dir,
                use_gpu,
                projector: usable_projector(path),
            };
            LocalModel::load(&self.data, &self.executable, load).await
        };
        match attempt(levpro_engine::HAS_GPU_BACKEND).await {
            Err(error) if levpro_engine::HAS_GPU_BACKEND => {
                tracing::warn!("loading on the GPU failed: {error}");
                attempt(false).await.inspect(|_| self.events.emit(Event::Notice(Notice::GpuUnavailable)))
            }
            outcome => outcome,
        }
    }
}
