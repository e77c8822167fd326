//! Finding a model on the hub: by words or by its repository, and then one of its files.

use egui::Ui;
use levpro_catalog::models::{HubModel, RepoFile};
use levpro_runtime::{Command, Error, Outlook, Response};

use super::downloads::offer;
use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::widgets::{Button, Field, Icon, caption, list_item, spinner};
use crate::window::{error, wording};

#[derive(Default)]
pub(super) struct HubSearch {
    typed: String,
    found: Option<Vec<(HubModel, Outlook)>>,
    /// Whose files are shown, in place of what was found.
    repo: Option<String>,
    files: Vec<(RepoFile, Outlook)>,
    is_waiting: bool,
    error: Option<Error>,
}

impl HubSearch {
    pub(super) fn receive(&mut self, outcome: Result<Response, Error>) {
        self.is_waiting = false;
        match outcome {
            Ok(Response::HubModels(found)) => self.found = Some(found),
            Ok(Response::Quantisations(files)) => self.files = files,
            other => self.error = other.err(),
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        let field = Field::line(&mut self.typed, t!("hub-query")).hint(t!("hub-query-hint"));
        if field.with_button(ui, Button::new(t!("look-up"))) {
            let typed = self.typed.trim().to_owned();
            self.found = None;
            self.ask(typed.contains('/').then_some(typed), actions);
        }
        if self.repo.is_some()
            && self.found.is_some()
            && Button::new(t!("back-to-found")).with_icon(Icon::ArrowLeft).quiet().clicked(ui)
        {
            (self.repo, self.error) = (None, None);
        }
        match (&self.error, &self.repo) {
            (Some(failure), _) => error::show(ui, failure, None, actions),
            _ if self.is_waiting => spinner(ui),
            (_, Some(repo)) => self.show_files(ui, repo, state, actions),
            (_, None) => {
                if let Some(repo) = self.found.as_deref().and_then(|found| show_found(ui, found)) {
                    self.ask(Some(repo), actions);
                }
            }
        }
    }

    fn ask(&mut self, repo: Option<String>, actions: &mut Actions) {
        actions.send(
            repo.clone()
                .map_or_else(|| Command::SearchHub(self.typed.trim().to_owned()), Command::ListQuantisations),
        );
        (self.repo, self.is_waiting, self.error) = (repo, true, None);
    }

    fn show_files(&self, ui: &mut Ui, repo: &str, state: &State, actions: &mut Actions) {
        let hit = self.found.iter().flatten().find(|(model, _)| model.repo == repo);
        for (file, outlook) in &self.files {
            let outlook =
                Outlook { is_tool_trained: hit.and_then(|(_, hit)| hit.is_tool_trained), ..*outlook };
            let detail =
                format!("{} · {}\n{}", wording::size(file.bytes), file.file, wording::outlook(&outlook));
            let name = file.quantisation.as_ref().unwrap_or(&file.file);
            offer(ui, state, (name, &detail, file.fit), format!("{repo}:{}", file.file), actions);
        }
    }
}

/// Returns the repository that was chosen.
fn show_found(ui: &mut Ui, found: &[(HubModel, Outlook)]) -> Option<String> {
    if found.is_empty() {
        caption(ui, t!("nothing-found"));
    }
    let mut chosen = None;
    for (model, outlook) in found {
        let detail = format!("{} · {}", t!("downloads", count = model.downloads), wording::outlook(outlook));
        list_item(ui, &model.repo, &detail, |ui| {
            if Button::icon(Icon::ChevronRight, t!("files-of", name = model.repo.as_str())).clicked(ui) {
                chosen = Some(model.repo.clone());
            }
        });
    }
    chosen
}
