//! The line under the message: the agent, the chat's servers, the context meter, and Send.

use egui::{Align, Layout, Role, Ui, WidgetInfo, vec2};
use levpro_runtime::{
    AgentChoice, ChatOptions, Command, IndexProgress, IndexStage, Mode, ServerChoice, ServerOverview,
    ServerState,
};

use crate::window::action::{Action, Actions};
use crate::window::dialogs::{Dialog, ResourcePicker};
use crate::window::saved::Draft;
use crate::window::settings::Page;
use crate::window::shortcuts::Shortcut;
use crate::window::state::State;
use crate::window::theme::{CONTROL_HEIGHT, colors};
use crate::window::widgets::{Button, Icon, Row, caption, menu, menu_list, ring, spinner};
use crate::window::wording;

pub(super) fn can_send(state: &State, draft: &Draft) -> bool {
    !draft.is_empty() && !state.chat.loading
}

pub(super) fn show(ui: &mut Ui, state: &State, draft: &Draft, actions: &mut Actions) {
    const END: f32 = 122.0;
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let start = vec2(ui.available_width() - END, CONTROL_HEIGHT);
        ui.allocate_ui_with_layout(start, Layout::left_to_right(Align::Center).with_main_wrap(true), |ui| {
            attach(ui, state, actions);
            agent_menu(ui, state, actions);
            // Nothing is routed for an agent, and each of its turns says which servers it has.
            if state.chat.options.agent.is_none() {
                servers(ui, state, actions);
            }
            super::activity::language_servers(ui, state);
            installations(ui, state);
            background_work(ui, state);
        });
        let end = vec2(ui.available_width(), CONTROL_HEIGHT);
        ui.allocate_ui_with_layout(end, Layout::right_to_left(Align::Center), |ui| {
            send_or_stop(ui, state, draft, actions);
            ui.add_space(6.0);
            context_meter(ui, state);
        });
    });
}

/// One click, until some server has resources to offer beside the files.
fn attach(ui: &mut Ui, state: &State, actions: &mut Actions) {
    let offers = |server: &&ServerOverview| server.has_resources && server.state.is_enabled();
    let servers: Vec<_> = state.servers.iter().filter(offers).collect();
    if servers.is_empty() {
        return Shortcut::Attach.show_icon(ui, actions);
    }
    menu(&ui.add(Button::icon(Icon::Paperclip, t!("attach-verb"))), 300.0, |ui| {
        Shortcut::Attach.show_row(ui, actions);
        menu_list(ui, |ui| {
            for server in servers {
                let label = t!("attach-from", server = wording::server(state, &server.id).0);
                if Row::new(label).icon(Icon::Plug).clicked(ui) {
                    actions.send(Command::ListResources(server.id.clone()));
                    actions.show(Dialog::Resources(ResourcePicker::new(server.id.clone())));
                }
            }
        });
    });
}

fn send_or_stop(ui: &mut Ui, state: &State, draft: &Draft, actions: &mut Actions) {
    let is_busy = state.is_busy(&state.chat.id);
    if is_busy && Button::icon(Icon::Square, t!("stop")).primary().clicked(ui) {
        actions.send(Command::Stop(state.chat.id.clone()));
    }
    let send = if is_busy {
        Button::icon(Icon::ListPlus, t!("send-queued"))
    } else {
        Button::icon(Icon::ArrowUp, t!("send")).primary()
    };
    if (!is_busy || !draft.is_empty()) && ui.add_enabled(can_send(state, draft), send).clicked() {
        actions.push(Action::Submit);
    }
}

fn context_meter(ui: &mut Ui, state: &State) {
    let mut outcomes = state.chat.turns.iter().rev().filter_map(|turn| turn.outcome.as_ref());
    let Some(outcome) = outcomes.find(|outcome| outcome.context_used > 0) else { return };
    let (colors, used) = (colors(ui), outcome.context_used);
    let Some(size) = outcome.context_size else {
        let thousands = t!("thousands", amount = wording::decimal(f64::from(used) / 1e3, 1));
        caption(ui, thousands).on_hover_text(t!("context-used", used = used));
        return;
    };
    let (fraction, name) =
        (used as f32 / size.max(1) as f32, t!("context-used-of", used = used, size = size));
    caption(ui, format!("{:.0}%", fraction * 100.0)).on_hover_text(&name);
    ui.add_space(2.0);
    let meter = ring(ui, fraction, if fraction > 0.85 { colors.warning } else { colors.accent });
    meter.widget_info(|| WidgetInfo::labeled(Role::Meter, true, &name));
    meter.on_hover_text(name);
}

fn agent_menu(ui: &mut Ui, state: &State, actions: &mut Actions) {
    let options = &state.chat.options;
    let external = options.agent.as_ref().map(|choice| &choice.name);
    let (icon, name, _) = wording::mode(options.mode);
    let (icon, name) = external.map_or((icon, name), |name| (Icon::Bot, wording::server(state, name).0));
    let mut button = Button::new(name).with_icon(icon).quiet().opens_menu();
    if options.mode == Mode::Planner || external.is_some() {
        button = button.icon_color(colors(ui).accent);
    }
    if external.is_some() {
        actions.agents(state);
    }
    menu(&ui.add(button), 380.0, |ui| {
        for mode in [Mode::Assistant, Mode::Planner] {
            let (icon, name, about) = wording::mode(mode);
            if Row::new(name)
                .icon(icon)
                .detail(about)
                .checked(mode == options.mode && external.is_none())
                .clicked(ui)
            {
                actions.push(Action::SetOptions(ChatOptions { mode, agent: None, ..options.clone() }));
            }
        }
        ui.separator();
        for agent in actions.agents(state).iter().filter(|agent| agent.is_installed) {
            let is_current = external == Some(&agent.name);
            if Row::new(&agent.title).icon(Icon::Bot).checked(is_current).clicked(ui) && !is_current {
                actions.choose_agent(state, AgentChoice::named(&agent.name));
            }
        }
        if Row::new(t!("agent-settings")).icon(Icon::Settings).clicked(ui) {
            actions.show(Dialog::settings(Page::Agents));
        }
    });
}

/// A chip for each server that the chat uses or has removed, and a menu to pin one of the others.
fn servers(ui: &mut Ui, state: &State, actions: &mut Actions) {
    let usable = |server: &&ServerOverview| !server.always_on && server.state.is_enabled();
    let routed = |id: &String| state.chat.turns.last().is_some_and(|turn| turn.servers.contains(id));
    let has_chip =
        |server: &&ServerOverview| state.chat.options.servers.contains_key(&server.id) || routed(&server.id);
    let (chips, others): (Vec<_>, Vec<_>) = state.servers.iter().filter(usable).partition(has_chip);

    for server in chips {
        chip(ui, state, server, actions);
    }
    menu(&ui.add(Button::icon(Icon::Wrench, t!("pin-server"))), 260.0, |ui| {
        let has_others = !others.is_empty();
        menu_list(ui, |ui| {
            for server in others {
                if Row::new(wording::server(state, &server.id).0).icon(Icon::Pin).clicked(ui) {
                    choose(state, &server.id, Some(ServerChoice::Pinned), actions);
                }
            }
        });
        if has_others {
            ui.separator();
        }
        Shortcut::Servers.show_row(ui, actions);
    });
}

fn installations(ui: &mut Ui, state: &State) {
    for server in state.servers.iter().filter(|server| server.state == ServerState::Installing) {
        ui.add_space(6.0);
        spinner(ui);
        ui.add_space(2.0);
        caption(ui, t!("pull-installing", name = server.name.as_str()));
    }
}

fn background_work(ui: &mut Ui, state: &State) {
    if let Some(left) = state.reading_ahead {
        ui.add_space(6.0);
        caption(ui, t!("reading-ahead", left = wording::time_left(left)));
    }
    let Some(IndexProgress { stage, done, total }) = state.indexing else { return };
    let percent = done * 100 / total.max(1);
    ui.add_space(6.0);
    caption(
        ui,
        match stage {
            IndexStage::Words => t!("indexing-words", percent = percent),
            IndexStage::Vectors => t!("indexing-meaning", percent = percent),
        },
    );
}

fn chip(ui: &mut Ui, state: &State, server: &ServerOverview, actions: &mut Actions) {
    let colors = colors(ui);
    let face = |choice| match choice {
        Some(ServerChoice::Pinned) => (Icon::Pin, colors.accent, t!("server-pinned")),
        None => (Icon::Plug, colors.success, t!("server-automatic")),
        Some(ServerChoice::Removed) => (Icon::Ban, colors.muted, t!("server-removed")),
    };
    let current = state.chat.options.servers.get(&server.id).copied();
    let (icon, color, _) = face(current);
    let chip = Button::new(wording::server(state, &server.id).0).with_icon(icon).icon_color(color).quiet();
    menu(&ui.add(chip.max_width(180.0)), 280.0, |ui| {
        for choice in [Some(ServerChoice::Pinned), None, Some(ServerChoice::Removed)] {
            let (icon, _, label) = face(choice);
            if Row::new(label).icon(icon).checked(choice == current).clicked(ui) {
                choose(state, &server.id, choice, actions);
            }
        }
        if server.sends_data_out {
            ui.separator();
            egui::Frame::new().inner_margin(8).show(ui, |ui| caption(ui, t!("sends-data-out")));
        }
    });
}

fn choose(state: &State, server: &str, choice: Option<ServerChoice>, actions: &mut Actions) {
    let mut options = state.chat.options.clone();
    options.servers.remove(server);
    options.servers.extend(choice.map(|choice| (server.to_owned(), choice)));
    actions.push(Action::SetOptions(options));
}
