//! Adds a server, or changes one that the user added.

use egui::Ui;
use levpro_runtime::{Command, Error, Secret, ServerForm};

use super::path::understand;
use super::{Verdict, buttons, scrolling};
use crate::window::action::Actions;
use crate::window::error;
use crate::window::theme::{CONTROL_HEIGHT, SMALL_HEADING};
use crate::window::widgets::{Button, Field, Icon, caption, heading, label_above, outdented};

#[derive(Default)]
pub(crate) struct ServerEditor {
    id: Option<String>,
    /// The fields that are edited as they are. The rest are below, as text.
    form: ServerForm,
    folder: String,
    env: Vec<Pair>,
    headers: Vec<Pair>,
    client_secret: String,
    shows_more: bool,
    is_saving: bool,
    error: Option<Error>,
}

#[derive(Default)]
struct Pair {
    name: String,
    value: String,
    /// It has a value already, which the window is never told.
    is_saved: bool,
}

impl ServerEditor {
    pub(crate) fn of(id: &str, form: &ServerForm) -> Self {
        let pairs = |saved: &[(String, Option<Secret>)]| {
            saved
                .iter()
                .map(|(name, _)| Pair { name: name.clone(), value: String::new(), is_saved: true })
                .collect()
        };
        Self {
            id: Some(id.to_owned()),
            folder: form.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default(),
            env: pairs(&form.env),
            headers: pairs(&form.headers),
            shows_more: form.folder.is_some() || !form.client_id.is_empty(),
            form: form.clone(),
            ..Self::default()
        }
    }

    pub(crate) fn note_refusal(&mut self, error: Error) {
        (self.is_saving, self.error) = (false, Some(error));
    }

    pub(super) fn show(&mut self, ui: &mut Ui, actions: &mut Actions) -> bool {
        let (title, verb) = match self.id {
            Some(_) => (t!("edit-server"), t!("save-and-test")),
            None => (t!("add-server"), t!("add-and-test")),
        };
        heading(ui, title, SMALL_HEADING);
        if let Some(failure) = &self.error {
            error::show(ui, failure, None, actions);
        }
        let mut entered = false;
        scrolling(ui, ui.min_rect().height() + 140.0, |ui| entered = self.show_fields(ui));

        let is_filled = [&self.form.name, &self.form.target].iter().all(|text| !text.trim().is_empty());
        let verdict = buttons(ui, Button::new(verb).primary(), is_filled && !self.is_saving, entered);
        if verdict == Verdict::Accepted {
            self.is_saving = true;
            actions.send(Command::SaveServer { id: self.id.clone(), form: Box::new(self.filled_form()) });
        }
        verdict == Verdict::Cancelled
    }

    fn show_fields(&mut self, ui: &mut Ui) -> bool {
        ui.spacing_mut().item_spacing.y = 4.0;
        let mut entered = Field::line(&mut self.form.name, label_above(ui, t!("server-name"))).prompt(ui);
        let target = Field::line(&mut self.form.target, label_above(ui, t!("server-target")));
        entered |= Field::entered(&ui.add(target.hint(t!("server-target-hint"))));
        let is_remote = self.form.is_remote();
        caption(ui, if is_remote { t!("server-url-about") } else { t!("server-command-about") });
        let purpose = Field::line(&mut self.form.purpose, label_above(ui, t!("server-purpose")));
        entered |= Field::entered(&ui.add(purpose.hint(t!("server-purpose-hint"))));

        if is_remote {
            pairs(ui, &mut self.headers, (t!("server-headers"), t!("add-header")), "Authorization");
        } else {
            pairs(ui, &mut self.env, (t!("server-variables"), t!("add-variable")), "API_KEY");
        }

        let chevron = if self.shows_more { Icon::ChevronDown } else { Icon::ChevronRight };
        outdented(ui, 0.0, |ui| {
            self.shows_more ^= Button::new(t!("more-options")).with_icon(chevron).quiet().clicked(ui);
        });
        if self.shows_more && is_remote {
            let id = Field::line(&mut self.form.client_id, label_above(ui, t!("client-id")));
            ui.add(id.hint(t!("client-id-hint")));
            let secret = Field::line(&mut self.client_secret, label_above(ui, t!("client-secret")));
            ui.add(secret.masked().hint(if self.id.is_some() { t!("value-kept") } else { t!("optional") }));
        } else if self.shows_more {
            let folder = Field::line(&mut self.folder, label_above(ui, t!("server-folder")));
            ui.add(folder.hint("~"));
        }
        entered
    }

    /// Without the fields that are hidden for its kind of server.
    fn filled_form(&self) -> ServerForm {
        let filled = |pairs: &[Pair]| {
            let used = pairs.iter().filter(|pair| !pair.name.trim().is_empty() || !pair.value.is_empty());
            used.map(|pair| (pair.name.trim().to_owned(), Secret::new(&pair.value))).collect()
        };
        let ServerForm { name, purpose, target, client_id, .. } = self.form.clone();
        let common = ServerForm { name, purpose, target, ..ServerForm::default() };
        if common.is_remote() {
            let client_secret = Secret::new(&self.client_secret);
            return ServerForm { headers: filled(&self.headers), client_id, client_secret, ..common };
        }
        let folder = Some(self.folder.trim()).filter(|typed| !typed.is_empty());
        let folder = folder.map(|typed| understand(typed, std::env::home_dir().as_deref()));
        ServerForm { env: filled(&self.env), folder, ..common }
    }
}

fn pairs(ui: &mut Ui, pairs: &mut Vec<Pair>, (title, add): (String, String), example: &str) {
    if !pairs.is_empty() {
        label_above(ui, title);
    }
    let mut number = 0;
    pairs.retain_mut(|pair| {
        number += 1;
        let line = |ui: &mut Ui| {
            let room = ui.available_width() - CONTROL_HEIGHT - 2.0 * ui.spacing().item_spacing.x;
            let name = Field::line(&mut pair.name, t!("pair-name", number = number));
            ui.add(name.hint(example).width((room * 0.4).floor()));
            let value = Field::line(&mut pair.value, t!("pair-value", number = number)).masked();
            ui.add(
                value
                    .hint(if pair.is_saved { t!("value-kept") } else { t!("value") })
                    .width((room * 0.6).floor()),
            );
            !Button::icon(Icon::X, t!("pair-remove", number = number)).clicked(ui)
        };
        ui.horizontal(line).inner
    });
    ui.add_space(2.0);
    if Button::new(add).with_icon(Icon::Plus).quiet().clicked(ui) {
        pairs.push(Pair::default());
    }
}
