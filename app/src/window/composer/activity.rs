//! What the `code` server is doing in the open project: its jobs and its language servers.

use std::path::Path;

use egui::{Color32, Frame, ScrollArea, Ui};
use levpro_runtime::{Command, Job, LanguageServer, LanguageServerState};

use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::transcript::escape_invisible;
use crate::window::widgets::{Button, Code, Icon, Row, badge, caption, card, list_item, menu, trailing};
use crate::window::wording::capitalised;

const OUTPUT_LINES: usize = 5;

#[derive(Default)]
pub(super) struct Jobs {
    unfolded: Option<u32>,
}

impl Jobs {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        let Some((project, activity)) = state.code_activity() else { return };
        if activity.jobs.is_empty() {
            return;
        }
        let tallest = ui.content_rect().height() * 0.32;
        card(ui, 4, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let list =
                ScrollArea::vertical().id_salt("jobs").max_height(tallest).min_scrolled_height(tallest);
            list.show(ui, |ui| {
                for job in &activity.jobs {
                    ui.push_id(job.id, |ui| self.show_job(ui, project, job, actions));
                }
            });
        });
    }

    fn show_job(&mut self, ui: &mut Ui, project: &Path, job: &Job, actions: &mut Actions) {
        let (command, unfolded) = (escape_invisible(&job.command), self.unfolded == Some(job.id));
        trailing(ui, |ui| {
            let stop = Button::new(t!("stop")).named(t!("stop-job", command = command.as_str()));
            if stop.with_icon(Icon::CircleStop).quiet().clicked(ui) {
                actions.send(Command::StopJob { project: project.to_owned(), job: job.id });
            }
            // A job may run all day, and a spinner would redraw the window all that time.
            let row = Row::new(t!("job-running")).icon(Icon::Terminal).icon_color(colors(ui).success);
            if row.detail(command).unfolded(unfolded).clicked(ui) {
                self.unfolded = (!unfolded).then_some(job.id);
            }
        });
        if unfolded {
            Frame::new().inner_margin(4).show(ui, |ui| match job.output.trim() {
                "" => drop(caption(ui, t!("no-output"))),
                _ => Code::tail(&job.output, OUTPUT_LINES).show_wrapped(ui),
            });
        }
    }
}

/// A button in the colour of the state that matters most, and a menu with every server.
pub(super) fn language_servers(ui: &mut Ui, state: &State) {
    use LanguageServerState::*;
    let Some((_, activity)) = state.code_activity() else { return };
    let servers = &activity.language_servers;
    let in_state = |state| servers.iter().find(|server| server.state == state);
    let Some(foremost) = [Failed, Starting, Indexing, Ready, Missing, Stopped].into_iter().find_map(in_state)
    else {
        return;
    };
    let (status, color) = face(ui, foremost);
    let name = t!("language-servers-state", language = language(foremost), state = status);
    menu(&ui.add(Button::icon(Icon::Braces, name).icon_color(color)), 380.0, |ui| {
        Frame::new().inner_margin(8).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 8.0;
            caption(ui, t!("language-servers"));
            let tallest = ui.content_rect().height() - 160.0;
            ScrollArea::vertical().max_height(tallest).min_scrolled_height(tallest).show(ui, |ui| {
                for server in servers {
                    let (status, color) = face(ui, server);
                    list_item(ui, &language(server), &server.detail, |ui| badge(ui, &status, color));
                }
            });
        });
    });
}

fn language(server: &LanguageServer) -> String {
    match server.language.as_str() {
        "typescript" => "TypeScript".to_owned(),
        name => capitalised(name),
    }
}

fn face(ui: &Ui, server: &LanguageServer) -> (String, Color32) {
    let colors = colors(ui);
    match server.state {
        LanguageServerState::Missing => (t!("server-not-installed"), colors.muted),
        LanguageServerState::Stopped => (t!("language-server-stopped"), colors.muted),
        LanguageServerState::Starting => (t!("server-starting"), colors.warning),
        LanguageServerState::Indexing => (t!("language-server-indexing"), colors.warning),
        LanguageServerState::Ready => (t!("server-running"), colors.success),
        LanguageServerState::Failed => (t!("server-failed"), colors.danger),
    }
}
