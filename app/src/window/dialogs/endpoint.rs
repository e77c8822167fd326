//! Connecting to an OpenAI-compatible server.

use egui::Ui;
use levpro_runtime::{Command, Error, ModelChoice, Secret};

use super::{Verdict, buttons};
use crate::window::action::Actions;
use crate::window::error;
use crate::window::state::State;
use crate::window::theme::SMALL_HEADING;
use crate::window::widgets::{Button, Field, heading, label_above, muted};

#[derive(Default)]
pub(crate) struct EndpointForm {
    url: String,
    model: String,
    key: String,
    /// The form stays until this has become the model, so that a mistyped address can be mended.
    sent: Option<ModelChoice>,
    error: Option<Error>,
}

impl EndpointForm {
    pub(crate) fn new(state: &State) -> Self {
        match &state.last_endpoint {
            Some(ModelChoice::Endpoint { url, model }) if state.settings.added.is_empty() => {
                Self { url: url.clone(), model: model.clone().unwrap_or_default(), ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    pub(super) fn note_refusal(&mut self, error: Error) {
        (self.sent, self.error) = (None, Some(error));
    }

    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) -> bool {
        heading(ui, t!("endpoint-title"), SMALL_HEADING);
        match &self.error {
            Some(failure) => error::show(ui, failure, None, actions),
            None => drop(muted(ui, t!("endpoint-about"))),
        }
        ui.spacing_mut().item_spacing.y = 4.0;

        let mut entered = Field::line(&mut self.url, label_above(ui, t!("endpoint-url")))
            .hint("http://localhost:11434/v1")
            .prompt(ui);
        let model = Field::line(&mut self.model, label_above(ui, t!("endpoint-model")))
            .hint(t!("endpoint-model-hint"));
        entered |= Field::entered(&ui.add(model));
        let key =
            Field::line(&mut self.key, label_above(ui, t!("endpoint-key"))).hint(t!("optional")).masked();
        entered |= Field::entered(&ui.add(key));
        ui.add_space(4.0);

        let (url, model) = (self.url.trim(), self.model.trim());
        let verdict = buttons(ui, Button::new(t!("connect")).primary(), !url.is_empty(), entered);
        if verdict == Verdict::Accepted {
            let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
            let choice = ModelChoice::Endpoint { url, model: (!model.is_empty()).then(|| model.to_owned()) };
            self.sent = Some(choice.clone());
            actions.send(Command::UseModel { choice, api_key: Secret::new(&self.key) });
        }
        verdict == Verdict::Cancelled || (self.sent.is_some() && self.sent == state.settings.model)
    }
}
