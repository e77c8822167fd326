//! Fetching a server's prompt or resource into the message that is being written.

use egui::Ui;
use levpro_runtime::{
    Command, Error, Field as Description, FieldKind, PromptArgument, PromptOverview, ResourceOverview,
};

use super::form::Form;
use super::{Verdict, buttons, scrolling};
use crate::window::action::Actions;
use crate::window::error;
use crate::window::state::State;
use crate::window::theme::SMALL_HEADING;
use crate::window::widgets::{Button, Field, Icon, Row, caption, heading, muted, waiting};
use crate::window::wording;

const MOST_RESOURCES: usize = 200;

/// The dialog stays until the material has come, and one that was closed takes none.
#[derive(Default, PartialEq)]
pub(super) enum Fetch {
    #[default]
    Idle,
    Waiting,
    Failed(Error),
}

impl Fetch {
    fn show(&self, ui: &mut Ui, actions: &mut Actions) {
        match self {
            Self::Idle => {}
            Self::Waiting => waiting(ui, t!("asking-server")),
            Self::Failed(failure) => error::show(ui, failure, None, actions),
        }
    }
}

pub(crate) struct PromptForm {
    server: String,
    prompt: PromptOverview,
    form: Form,
    /// Nothing is left to ask for, so it is sent without a click.
    is_complete: bool,
    pub(super) fetch: Fetch,
}

impl PromptForm {
    /// What was `typed` after the command is its first argument.
    pub(crate) fn new(server: &str, prompt: &PromptOverview, typed: &str) -> Self {
        let describe = |(index, argument): (usize, &PromptArgument)| Description {
            name: argument.name.clone(),
            title: String::new(),
            description: argument.description.clone(),
            required: argument.required,
            kind: FieldKind::Text(None),
            default: if index == 0 { typed.to_owned() } else { String::new() },
            minimum: None,
            maximum: None,
        };
        Self {
            server: server.to_owned(),
            form: Form::new(prompt.arguments.iter().enumerate().map(describe)),
            is_complete: prompt.arguments.len() <= usize::from(!typed.is_empty()),
            prompt: prompt.clone(),
            fetch: Fetch::Idle,
        }
    }

    pub(crate) fn takes_arguments(&self) -> bool {
        !self.prompt.arguments.is_empty()
    }

    pub(super) fn show(&mut self, ui: &mut Ui, actions: &mut Actions) -> bool {
        heading(ui, format!("/{}:{}", self.server, self.prompt.name), SMALL_HEADING);
        let mut entered = std::mem::take(&mut self.is_complete);
        scrolling(ui, 180.0, |ui| {
            if !self.prompt.description.is_empty() {
                muted(ui, &self.prompt.description);
            }
            self.fetch.show(ui, actions);
            if let Some(first) = self.prompt.arguments.first() {
                Field::focus_if_free(ui, &first.name);
            }
            entered |= self.form.show(ui, false);
        });
        let verdict = buttons(ui, Button::new(t!("insert")).primary(), self.fetch != Fetch::Waiting, entered);
        if verdict == Verdict::Accepted
            && let Some(mut arguments) = self.form.answers()
        {
            arguments.retain(|_, text| !text.trim().is_empty());
            let (server, name) = (self.server.clone(), self.prompt.name.clone());
            actions.send(Command::GetPrompt { server, name, arguments });
            self.fetch = Fetch::Waiting;
        }
        verdict == Verdict::Cancelled
    }
}

pub(crate) struct ResourcePicker {
    server: String,
    pub(super) resources: Option<Result<Vec<ResourceOverview>, Error>>,
    /// A filter, or the address of a resource.
    typed: String,
    pub(super) fetch: Fetch,
}

impl ResourcePicker {
    pub(crate) fn new(server: String) -> Self {
        Self { server, resources: None, typed: String::new(), fetch: Fetch::Idle }
    }

    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) -> bool {
        heading(ui, t!("attach-from", server = wording::server(state, &self.server).0), SMALL_HEADING);
        let field = Field::line(&mut self.typed, t!("resource")).hint(t!("resource-hint"));
        let entered = field.icon(Icon::Search).prompt(ui);
        let has_blanks = self.typed.contains(['{', '}']);
        if has_blanks {
            caption(ui, t!("resource-template"));
        }
        let mut chosen = None;
        scrolling(ui, 240.0, |ui| {
            self.fetch.show(ui, actions);
            chosen = self.show_list(ui, actions);
        });

        let is_address = self.typed.contains(':') && !has_blanks;
        let verdict = buttons(ui, Button::new(t!("attach-verb")).primary(), is_address, entered);
        let typed = (verdict == Verdict::Accepted).then(|| self.typed.trim().to_owned());
        if self.fetch != Fetch::Waiting
            && let Some(uri) = chosen.or(typed)
        {
            actions.send(Command::ReadResource { server: self.server.clone(), uri });
            self.fetch = Fetch::Waiting;
        }
        verdict == Verdict::Cancelled
    }

    /// Returns the address that was clicked. That of a template goes into the field instead.
    fn show_list(&mut self, ui: &mut Ui, actions: &mut Actions) -> Option<String> {
        let resources = match &self.resources {
            Some(Ok(resources)) => resources,
            Some(Err(failure)) => {
                error::show(ui, failure, None, actions);
                return None;
            }
            None => {
                waiting(ui, t!("asking-server"));
                return None;
            }
        };
        let filter = self.typed.trim().to_lowercase();
        let fits = |resource: &&ResourceOverview| {
            [&resource.name, &resource.uri].iter().any(|text| text.to_lowercase().contains(&filter))
        };
        let matching: Vec<_> = resources.iter().filter(fits).collect();
        if matching.is_empty() && !filter.contains(':') {
            muted(ui, t!("nothing-found"));
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut chosen = None;
        for resource in matching.iter().take(MOST_RESOURCES) {
            let icon = if resource.is_template { Icon::Braces } else { Icon::FileText };
            if Row::new(&resource.name).icon(icon).detail(&resource.description).clicked(ui) {
                if resource.is_template {
                    self.typed.clone_from(&resource.uri)
                } else {
                    chosen = Some(resource.uri.clone())
                }
            }
        }
        if matching.len() > MOST_RESOURCES {
            caption(ui, t!("more-resources", count = (matching.len() - MOST_RESOURCES)));
        }
        chosen
    }
}
