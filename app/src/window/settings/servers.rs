//! The servers, each with its state, cost, tools and log.

use egui::{Align, Label, Layout, RichText, ScrollArea, Ui};
use levpro_runtime::{Command, ServerOverview, ServerState};

use crate::window::action::Actions;
use crate::window::causes::translated;
use crate::window::dialogs::{Confirmation, Dialog, ServerEditor, find_installed};
use crate::window::error;
use crate::window::state::{State, Trial};
use crate::window::theme::{CONTROL, colors, semibold};
use crate::window::transcript::escape_invisible;
use crate::window::widgets::{
    Button, Code, Field, Icon, badge, banner, caption, card, copy_button, icon, list_item, muted, switch,
    trailing, waiting,
};
use crate::window::wording;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Tools,
    Log,
}

#[derive(Default)]
pub(super) struct ServersPage {
    /// Of one server at a time.
    unfolded: Option<(String, Part)>,
    /// The server that was just saved, and should be scrolled to.
    pub to_reveal: Option<String>,
    /// As it was typed.
    search_service: Option<String>,
}

impl ServersPage {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        caption(ui, t!("servers-about"));
        ui.horizontal_wrapped(|ui| {
            if Button::new(t!("add-server")).with_icon(Icon::Plus).clicked(ui) {
                actions.show(Dialog::Server(Box::default()));
            }
            if Button::new(t!("import")).with_icon(Icon::Import).clicked(ui) {
                actions.show(Dialog::Import(Default::default()));
                actions.send(find_installed(state));
            }
        });
        // The user's own come first: they are the ones that need looking after.
        let (added, built_in): (Vec<_>, Vec<_>) =
            state.servers.iter().partition(|server| server.command.is_some());
        for server in added.into_iter().chain(built_in) {
            let shown =
                ui.push_id(&server.id, |ui| card(ui, 12, |ui| self.show_server(ui, state, server, actions)));
            if !ui.is_sizing_pass() && self.to_reveal.take_if(|id| *id == server.id).is_some() {
                shown.response.scroll_to_me(Some(Align::Center));
            }
        }
    }

    fn show_server(&mut self, ui: &mut Ui, state: &State, server: &ServerOverview, actions: &mut Actions) {
        ui.spacing_mut().item_spacing.y = 4.0;
        let (name, about) = wording::server(state, &server.id);
        trailing(ui, |ui| {
            controls(ui, server, &name, actions);
            state_badge(ui, server.state);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(&name).font(semibold(CONTROL))).truncate())
            });
        });
        if !about.is_empty() {
            muted(ui, about);
        }
        let is_granted = state.settings.grants.contains(&server.id);
        let facts = [
            server.always_on.then(|| t!("always-on")),
            server
                .requires_approval
                .then(|| if is_granted { t!("allowed-always") } else { t!("asks-first") }),
            server.sends_data_out.then(|| t!("sends-data-out")),
            server.token_cost.map(|tokens| t!("token-cost", count = tokens)),
        ];
        caption(ui, facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
        if let Some(command) = &server.command {
            Code::whole("", &escape_invisible(command)).show_wrapped(ui);
        }
        if server.id == "web" && server.state.is_enabled() {
            self.show_search_service(ui, state, actions);
        }
        let trial = state.trials.of(&server.id);
        health(ui, server, trial, actions);

        ui.add_space(2.0);
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            if server.state.is_enabled() {
                connection_buttons(ui, server, &name, trial, actions);
            }
            if is_granted && Button::new(t!("ask-again")).quiet().clicked(ui) {
                actions.send(Command::RevokeGrant(server.id.clone()));
            }
            if !server.tools.is_empty() {
                let label = t!("tool-count", count = server.tools.len());
                self.fold_button(ui, (server, Part::Tools), label, t!("tools-of", name = name.as_str()));
            }
            if self.fold_button(ui, (server, Part::Log), t!("log"), t!("log-of", name = name.as_str())) {
                actions.send(Command::ReadServerLog(server.id.clone()));
            }
        });
        match self.unfolded.as_ref().filter(|(id, _)| *id == server.id) {
            Some((_, Part::Tools)) => tools(ui, server, actions),
            Some((_, Part::Log)) => log(ui, state.server_logs.get(&server.id)),
            None => {}
        }
    }

    fn show_search_service(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        let saved = &state.settings.preferences.search_service;
        caption(
            ui,
            if saved.is_empty() {
                t!("search-service-none")
            } else {
                t!("search-service-is", name = saved.as_str())
            },
        );
        let typed = self.search_service.get_or_insert_with(|| saved.clone());
        if Field::line(typed, t!("search-service"))
            .hint(t!("search-service-hint"))
            .with_button(ui, Button::new(t!("save")))
        {
            actions.send(Command::SetSearchService(typed.clone()));
        }
    }

    fn fold_button(
        &mut self,
        ui: &mut Ui,
        (server, part): (&ServerOverview, Part),
        label: String,
        name: String,
    ) -> bool {
        let own = Some((server.id.clone(), part));
        let is_unfolded = self.unfolded == own;
        let chevron = if is_unfolded { Icon::ChevronDown } else { Icon::ChevronRight };
        let clicked = Button::new(label).named(name).with_icon(chevron).quiet().clicked(ui);
        if clicked {
            self.unfolded = if is_unfolded { None } else { own };
        }
        clicked
    }
}

fn controls(ui: &mut Ui, server: &ServerOverview, name: &str, actions: &mut Actions) {
    let enabled = server.state != ServerState::Disabled;
    if !server.always_on && switch(ui, name, enabled) {
        actions.send(Command::EnableServer { id: server.id.clone(), enabled: !enabled });
    }
    if server.state == ServerState::NotInstalled && Button::new(t!("install")).clicked(ui) {
        actions.send(Command::InstallPackages);
    }
    if let Some(form) = &server.form {
        ui.spacing_mut().item_spacing.x = 2.0;
        if Button::icon(Icon::Trash2, t!("remove-server", name = name)).clicked(ui) {
            actions.show(Dialog::Confirm(Confirmation::RemoveServer(server.id.clone())));
        }
        if Button::icon(Icon::Pencil, t!("edit-named", name = name)).clicked(ui) {
            actions.show(Dialog::Server(Box::new(ServerEditor::of(&server.id, form))));
        }
        ui.add_space(4.0);
    }
}

fn connection_buttons(
    ui: &mut Ui,
    server: &ServerOverview,
    name: &str,
    trial: Option<&Trial>,
    actions: &mut Actions,
) {
    let id = || server.id.clone();
    if let Some(Trial::SigningIn(_)) = trial {
        if Button::new(t!("cancel")).clicked(ui) {
            actions.send(Command::SignOut(id()));
        }
        return;
    }
    if server.state == ServerState::NeedsSignIn && Button::new(t!("sign-in")).primary().clicked(ui) {
        actions.send(Command::SignIn(id()));
    }
    let test = Button::new(t!("test")).named(t!("test-named", name = name));
    if ui.add_enabled(trial != Some(&Trial::Testing), test).clicked() {
        actions.send(Command::TestServer(id()));
    }
    if server.signed_in && Button::new(t!("sign-out")).clicked(ui) {
        actions.send(Command::SignOut(id()));
    }
}

/// The trial that is under way, else the last error, else that the last trial passed.
fn health(ui: &mut Ui, server: &ServerOverview, trial: Option<&Trial>, actions: &mut Actions) {
    match (trial, &server.last_error) {
        (Some(Trial::Testing), _) => waiting(ui, t!("testing")),
        (Some(Trial::SigningIn(page)), _) => trailing(ui, |ui| {
            if let Some(page) = page {
                copy_button(ui, t!("copy-sign-in-link"), false, || page.clone());
            }
            ui.vertical(|ui| waiting(ui, t!("signing-in")));
        }),
        (None, _) if server.state == ServerState::NeedsSignIn => {}
        (_, Some(error)) => {
            drop(banner(ui, Icon::CircleAlert, colors(ui).danger, |ui| ui.label(translated(error))))
        }
        (Some(Trial::Failed(failure)), _) => error::show(ui, failure, None, actions),
        (Some(Trial::Passed), _) => drop(ui.horizontal(|ui| {
            icon(ui, Icon::CircleCheck, colors(ui).success);
            ui.label(t!("test-passed"));
        })),
        (None, None) => {}
    }
}

fn tools(ui: &mut Ui, server: &ServerOverview, actions: &mut Actions) {
    ui.spacing_mut().item_spacing.y = 8.0;
    ui.separator();
    for tool in &server.tools {
        list_item(ui, &tool.name, &tool.description, |ui| {
            if switch(ui, &tool.name, tool.enabled) {
                let (server, enabled) = (server.id.clone(), !tool.enabled);
                actions.send(Command::EnableTool { server, tool: tool.name.clone(), enabled });
            }
            caption(ui, t!("tokens", count = tool.token_cost));
        });
    }
}

fn log(ui: &mut Ui, text: Option<&String>) {
    match text.map(|text| text.trim_end()) {
        Some("") => drop(caption(ui, t!("log-empty"))),
        Some(text) => {
            let tail =
                ScrollArea::vertical().max_height(180.0).min_scrolled_height(180.0).stick_to_bottom(true);
            tail.show(ui, |ui| Code::whole("", text).show_wrapped(ui));
        }
        None => {}
    }
}

fn state_badge(ui: &mut Ui, state: ServerState) {
    let colors = colors(ui);
    let (text, color) = match state {
        ServerState::NotInstalled => (t!("server-not-installed"), colors.warning),
        ServerState::Installing => (t!("server-installing"), colors.accent),
        ServerState::Disabled => (t!("server-disabled"), colors.muted),
        ServerState::Ready => (t!("server-ready"), colors.accent),
        ServerState::Starting => (t!("server-starting"), colors.accent),
        ServerState::Running => (t!("server-running"), colors.success),
        ServerState::Failed => (t!("server-failed"), colors.danger),
        ServerState::NeedsAgent => (t!("server-needs-agent"), colors.muted),
        ServerState::NeedsSignIn => (t!("server-needs-sign-in"), colors.warning),
    };
    badge(ui, &text, color);
}
