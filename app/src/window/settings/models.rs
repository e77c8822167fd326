//! The models that can be used without a download.

use std::path::Path;

use egui::Ui;
use levpro_catalog::models::InstalledModel;
use levpro_runtime::{Command, ModelChoice};

use super::downloads::{self, HubSearch};
use super::section;
use crate::window::action::Actions;
use crate::window::desktop::{Purpose, Request};
use crate::window::dialogs::{Confirmation, Dialog, EndpointForm};
use crate::window::shortcuts::Shortcut;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Icon, badge, card, list_item};
use crate::window::wording;

/// A model on this computer's disk: ours, or another app's.
pub(crate) struct LocalModel<'a> {
    pub name: &'a str,
    pub bytes: u64,
    pub choice: ModelChoice,
    pub in_use: bool,
    owner: Owner<'a>,
}

enum Owner<'a> {
    Us(&'a InstalledModel),
    App(&'a str),
    /// The file is of a kind that only this app can run.
    RunningApp(&'a str),
}

pub(crate) fn local_models(state: &State) -> Vec<LocalModel<'_>> {
    let Some(models) = &state.models else { return Vec::new() };
    let local = |name, bytes, id: String, path: &Path, owner| {
        let in_use = matches!(&state.settings.model, Some(ModelChoice::Local(chosen)) if *chosen == id || Path::new(chosen) == path);
        LocalModel { name, bytes, choice: ModelChoice::Local(id), in_use, owner }
    };
    let ours = models
        .installed
        .iter()
        .map(|model| local(&model.name, model.bytes, model.id.clone(), &model.path, Owner::Us(model)));
    let theirs = models.found.iter().map(|model| {
        let id = model.path.to_string_lossy().into_owned();
        let file = local(&model.name, model.bytes, id, &model.path, Owner::App(model.app));
        let Some(url) = model.endpoint else { return file };
        let choice = ModelChoice::Endpoint { url: url.to_owned(), model: Some(model.name.clone()) };
        let in_use = state.settings.model.as_ref() == Some(&choice);
        LocalModel { choice, in_use, owner: Owner::RunningApp(model.app), ..file }
    });
    ours.chain(theirs).collect()
}

impl LocalModel<'_> {
    pub(crate) fn show(self, ui: &mut Ui, actions: &mut Actions) {
        let detail = match self.owner {
            Owner::Us(_) => wording::size(self.bytes),
            Owner::App(app) => t!("found-in", size = wording::size(self.bytes), app = app),
            Owner::RunningApp(app) => t!("runs-in", size = wording::size(self.bytes), app = app),
        };
        list_item(ui, self.name, &detail, |ui| {
            if self.in_use {
                badge(ui, &t!("in-use"), colors(ui).success);
            } else if Button::new(t!("use-model")).named(t!("use-named", name = self.name)).clicked(ui) {
                actions.send(Command::UseModel { choice: self.choice, api_key: None });
            }
            if let Owner::Us(model) = self.owner
                && Button::icon(Icon::Trash2, t!("delete-model", name = self.name)).clicked(ui)
            {
                actions.show(Dialog::Confirm(Confirmation::RemoveModel(model.clone())));
            }
        });
    }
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
    let models = local_models(state);
    if !models.iter().any(|model| model.in_use)
        && let Some(current) = state.settings.model.as_ref()
    {
        let (ModelChoice::Local(place) | ModelChoice::Endpoint { url: place, .. }) = current;
        list_item(ui, &wording::model(state, current), place, |ui| {
            badge(ui, &t!("in-use"), colors(ui).success)
        });
    }
    for model in models {
        model.show(ui, actions);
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
