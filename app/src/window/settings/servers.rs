//! The servers with their state, cost and log, and the grants that they hold.

use egui::{Align, Layout, ScrollArea, Ui};
use levpro_runtime::{Command, ServerOverview, ServerState};

use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::transcript::escape_invisible;
use crate::window::widgets::{
    Button, Code, Icon, badge, banner, caption, card, list_item, muted, strong, switch, trailing,
};
use crate::window::wording;

pub(super) fn show(ui: &mut Ui, state: &State, log: &mut Option<String>, actions: &mut Actions) {
    caption(ui, t!("servers-about"));
    for server in &state.servers {
        ui.push_id(&server.id, |ui| card(ui, 12, |ui| show_server(ui, state, server, log, actions)));
    }
}

fn show_server(
    ui: &mut Ui,
    state: &State,
    server: &ServerOverview,
    log: &mut Option<String>,
    actions: &mut Actions,
) {
    ui.spacing_mut().item_spacing.y = 4.0;
    let (name, about) = wording::server(state, &server.id);
    let shows_log = log.as_ref() == Some(&server.id);
    trailing(ui, |ui| {
        control(ui, server, &name, actions);
        if Button::icon(Icon::ScrollText, t!("log-of", name = name.as_str())).clicked(ui) {
            *log = (!shows_log).then(|| server.id.clone());
            actions.send(Command::ReadServerLog(server.id.clone()));
        }
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            strong(ui, &name);
            state_badge(ui, server.state);
        });
    });
    muted(ui, about);

    let facts = [
        server.always_on.then(|| t!("always-on")),
        server.requires_approval.then(|| t!("asks-first")),
        server.sends_data_out.then(|| t!("sends-data-out")),
        server.token_cost.map(|tokens| t!("token-cost", count = tokens)),
    ];
    caption(ui, facts.into_iter().flatten().collect::<Vec<_>>().join(" · "));
    if let Some(command) = &server.command {
        Code::whole("", &escape_invisible(command)).show_wrapped(ui);
    }
    if let Some(error) = &server.last_error {
        banner(ui, Icon::CircleAlert, colors(ui).danger, |ui| ui.label(error));
    }
    match state.server_logs.get(&server.id).map(|text| text.trim_end()).filter(|_| shows_log) {
        Some("") => drop(caption(ui, t!("log-empty"))),
        Some(text) => {
            let tail =
                ScrollArea::vertical().max_height(180.0).min_scrolled_height(180.0).stick_to_bottom(true);
            tail.show(ui, |ui| Code::whole("", text).show_wrapped(ui));
        }
        None => {}
    }
}

fn control(ui: &mut Ui, server: &ServerOverview, name: &str, actions: &mut Actions) {
    let enabled = server.state != ServerState::Disabled;
    if server.state == ServerState::NotInstalled {
        if Button::new(t!("install")).clicked(ui) {
            actions.send(Command::InstallPackages);
        }
    } else if !server.always_on && switch(ui, name, enabled) {
        actions.send(Command::EnableServer { id: server.id.clone(), enabled: !enabled });
    }
}

fn state_badge(ui: &mut Ui, state: ServerState) {
    let colors = colors(ui);
    let (text, color) = match state {
        ServerState::NotInstalled => (t!("server-not-installed"), colors.warning),
        ServerState::Installing => (t!("server-installing"), colors.accent),
        ServerState::Disabled => (t!("server-disabled"), colors.muted),
        ServerState::Ready | ServerState::Starting => (t!("server-ready"), colors.accent),
        ServerState::Failed | ServerState::NeedsSignIn => (t!("problem-server"), colors.danger),
        ServerState::Running => (t!("server-running"), colors.success),
    };
    badge(ui, &text, color);
}

pub(super) fn show_grants(ui: &mut Ui, state: &State, actions: &mut Actions) {
    caption(ui, t!("grants-about"));
    if state.settings.grants.is_empty() {
        card(ui, 16, |ui| muted(ui, t!("no-grants")));
    }
    for id in &state.settings.grants {
        let (name, about) = wording::server(state, id);
        card(ui, 12, |ui| {
            list_item(ui, &name, &about, |ui| {
                if Button::new(t!("revoke")).clicked(ui) {
                    actions.send(Command::RevokeGrant(id.clone()));
                }
            });
        });
    }
}
