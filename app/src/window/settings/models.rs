//! The models that can be used without a download.

use std::path::Path;

use egui::Ui;
use levpro_catalog::models::{FoundModel, InstalledModel, PROJECTOR_SUFFIX};
use levpro_runtime::{AddedModel, Command, ModelChoice};

use super::hub::HubSearch;
use super::{downloads, section};
use crate::window::action::{Action, Actions};
use crate::window::desktop::{Purpose, Request};
use crate::window::dialogs::{Confirmation, Dialog, EndpointForm};
use crate::window::shortcuts::Shortcut;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Icon, badge, card, list_item};
use crate::window::wording;

/// A model that can be chosen at once.
pub(crate) struct ReadyModel<'a> {
    pub name: String,
    pub choice: ModelChoice,
    pub in_use: bool,
    source: Source<'a>,
}

enum Source<'a> {
    Installed(&'a InstalledModel),
    OtherApp(&'a FoundModel),
    File(&'a str),
    Endpoint(&'a str),
}

pub(crate) fn ready_models(state: &State) -> Vec<ReadyModel<'_>> {
    let mut sources = Vec::new();
    if let Some(models) = &state.models {
        sources.extend(
            models
                .installed
                .iter()
                .map(|model| (ModelChoice::Local(model.id.clone()), Source::Installed(model))),
        );
        for model in &models.found {
            let choice = match model.endpoint {
                Some(url) => ModelChoice::Endpoint { url: url.to_owned(), model: Some(model.name.clone()) },
                None => ModelChoice::Local(model.path.to_string_lossy().into_owned()),
            };
            sources.push((choice, Source::OtherApp(model)));
        }
    }
    for added in &state.settings.added {
        match added {
            AddedModel::File(path) => sources.push((ModelChoice::Local(path.clone()), Source::File(path))),
            AddedModel::Endpoint { url, models } => {
                let names = models.iter().cloned().map(Some).chain(models.is_empty().then_some(None));
                sources.extend(
                    names.map(|model| {
                        (ModelChoice::Endpoint { url: url.clone(), model }, Source::Endpoint(url))
                    }),
                );
            }
        }
    }
    let current = state.settings.model.as_ref().map(|choice| wording::with_model_named(state, choice));
    let mut ready: Vec<ReadyModel> = Vec::new();
    for (choice, source) in sources {
        if ready.iter().all(|known| known.choice != choice) {
            ready.push(ReadyModel {
                name: wording::model(state, &choice),
                in_use: current.as_ref() == Some(&choice),
                choice,
                source,
            });
        }
    }
    ready
}

impl ReadyModel<'_> {
    /// Its size, or where it runs.
    pub(crate) fn note(&self) -> String {
        match self.source {
            Source::Installed(InstalledModel { bytes, .. }) | Source::OtherApp(FoundModel { bytes, .. }) => {
                wording::size(*bytes)
            }
            Source::File(_) => t!("model-file"),
            Source::Endpoint(url) => wording::host(url).to_owned(),
        }
    }

    pub(crate) fn outlook(&self, state: &State, actions: &mut Actions) -> String {
        match self.source {
            Source::Installed(InstalledModel { path, .. }) | Source::OtherApp(FoundModel { path, .. }) => {
                actions.outlook(state, &path.to_string_lossy())
            }
            Source::File(path) => actions.outlook(state, path),
            Source::Endpoint(_) => String::new(),
        }
    }

    pub(crate) fn show(self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        let place = match self.source {
            Source::Installed(_) => self.note(),
            Source::OtherApp(FoundModel { app, endpoint: None, .. }) => {
                t!("found-in", size = self.note(), app = (*app))
            }
            Source::OtherApp(FoundModel { app, .. }) => t!("runs-in", size = self.note(), app = (*app)),
            Source::File(path) => wording::short_path(Path::new(path)),
            Source::Endpoint(url) => url.to_owned(),
        };
        let (name, detail) = (self.name.as_str(), format!("{place}\n{}", self.outlook(state, actions)));
        list_item(ui, name, detail.trim_end(), |ui| {
            if self.in_use {
                badge(ui, &t!("in-use"), colors(ui).success);
            } else if Button::new(t!("use-model")).named(t!("use-named", name = name)).clicked(ui) {
                actions.send(Command::UseModel { choice: self.choice, api_key: None });
            }
            if let Source::Installed(model) = self.source
                && lacks_projector(model, state)
                && ui
                    .add_enabled(
                        !state.is_pulling(),
                        Button::icon(Icon::Eye, t!("add-projector", name = name)),
                    )
                    .clicked()
            {
                actions.send(Command::PullModel(Some(format!("{}{PROJECTOR_SUFFIX}", model.id))));
            }
            let confirm = |confirmation| Action::Show(Dialog::Confirm(confirmation));
            let (icon, label, removal) = match self.source {
                Source::Installed(model) => (
                    Icon::Trash2,
                    t!("delete-model", name = name),
                    confirm(Confirmation::RemoveModel(model.clone())),
                ),
                Source::File(path) => (
                    Icon::X,
                    t!("forget-model", name = name),
                    Action::Send(Command::ForgetModel(path.to_owned())),
                ),
                Source::Endpoint(url) => (
                    Icon::X,
                    t!("forget-model", name = wording::host(url)),
                    confirm(Confirmation::ForgetEndpoint(url.to_owned())),
                ),
                Source::OtherApp(_) => return,
            };
            if Button::icon(icon, label).clicked(ui) {
                actions.push(removal);
            }
        });
    }
}

/// It was downloaded by a release that left the projector out.
fn lacks_projector(model: &InstalledModel, state: &State) -> bool {
    let has_vision = |key: &str| state.outlooks.as_ref()?.get(key).map(|outlook| outlook.has_vision);
    has_vision(&model.id) == Some(true) && has_vision(&model.path.to_string_lossy()) == Some(false)
}

pub(crate) fn other_sources(ui: &mut Ui, state: &State, actions: &mut Actions) {
    if Button::new(t!("model-file")).with_icon(Icon::File).clicked(ui) {
        actions.desktop(Request::Pick(Purpose::ModelFile));
    }
    if Button::new(t!("endpoint")).with_icon(Icon::Globe).clicked(ui) {
        actions.show(Dialog::Endpoint(EndpointForm::new(state)));
    }
}

pub(super) fn show(ui: &mut Ui, state: &State, hub: &mut HubSearch, actions: &mut Actions) {
    if let Some(pull) = &state.pull {
        card(ui, 12, |ui| downloads::show_pull(ui, pull, actions));
    }
    section(ui, t!("your-models"));
    for model in ready_models(state) {
        model.show(ui, state, actions);
    }
    ui.horizontal_wrapped(|ui| {
        other_sources(ui, state, actions);
        if Shortcut::UnloadModel.is_available(state) {
            Shortcut::UnloadModel.show_button(ui, actions);
        }
    });

    section(ui, t!("from-hub"));
    hub.show(ui, state, actions);
    section(ui, t!("listed-models"));
    downloads::show_listed(ui, state, actions);
}
