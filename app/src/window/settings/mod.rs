//! What lies under the gear.

mod agents;
pub(crate) mod downloads;
mod general;
mod generation;
mod grants;
mod hub;
pub(crate) mod models;
mod notes;
mod servers;
mod serving;
mod skills;
mod storage;

use egui::{Frame, Margin, ScrollArea, Ui, UiBuilder, vec2};
use levpro_runtime::{Error, Response};

use super::action::Actions;
use super::state::State;
use super::theme::{DIALOG_RADIUS, SMALL_HEADING, colors};
use super::widgets::{Button, Icon, Row, caption, heading, strong, trailing};

const NAVIGATION_WIDTH: f32 = 164.0;
/// In a narrower dialog, as under a high zoom, the pages are named by their icons alone.
const NARROW: f32 = 580.0;
const ICONS_WIDTH: f32 = 48.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Page {
    General,
    Models,
    Generation,
    Servers,
    Skills,
    Notes,
    Grants,
    Agents,
    Serving,
    Storage,
}

impl Page {
    const ALL: [Self; 10] = [
        Self::General,
        Self::Models,
        Self::Generation,
        Self::Servers,
        Self::Skills,
        Self::Notes,
        Self::Grants,
        Self::Agents,
        Self::Serving,
        Self::Storage,
    ];

    fn face(self) -> (Icon, String) {
        match self {
            Self::General => (Icon::Settings, t!("page-general")),
            Self::Models => (Icon::Box, t!("page-models")),
            Self::Generation => (Icon::SlidersHorizontal, t!("page-generation")),
            Self::Servers => (Icon::Plug, t!("page-servers")),
            Self::Skills => (Icon::GraduationCap, t!("page-skills")),
            Self::Notes => (Icon::NotebookPen, t!("page-notes")),
            Self::Grants => (Icon::ShieldCheck, t!("page-grants")),
            Self::Agents => (Icon::Bot, t!("page-agents")),
            Self::Serving => (Icon::RadioTower, t!("page-serving")),
            Self::Storage => (Icon::HardDrive, t!("page-storage")),
        }
    }
}

pub(crate) struct Settings {
    page: Page,
    general: general::Typed,
    hub: hub::HubSearch,
    has_measured: bool,
    sampling: Option<generation::Sampling>,
    agents: agents::AgentsPage,
    allowed_commands: Option<String>,
    servers: servers::ServersPage,
    serving: serving::ServingPage,
    pub skills: skills::SkillsPage,
    pub notes: notes::NotesPage,
}

impl Settings {
    pub(crate) fn new(page: Page) -> Self {
        Self {
            page,
            general: Default::default(),
            has_measured: false,
            hub: Default::default(),
            sampling: None,
            agents: Default::default(),
            allowed_commands: None,
            servers: Default::default(),
            serving: Default::default(),
            skills: Default::default(),
            notes: Default::default(),
        }
    }

    pub(crate) fn reveal_server(&mut self, id: String) {
        self.servers.to_reveal = Some(id);
    }

    pub(crate) fn note_agent_added(&mut self) {
        self.agents.clear_form();
    }

    pub(crate) fn note_lookup(&mut self, outcome: Result<Response, Error>) {
        self.hub.receive(outcome);
    }

    pub(crate) fn note_failed_serving(&mut self, error: Error) {
        self.serving.error = Some(error);
    }

    /// Returns whether it was closed.
    pub(crate) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) -> bool {
        let height = (ui.content_rect().height() - 32.0).min(600.0);
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), height));
        let is_narrow = whole.width() < NARROW;
        let (side, main) = whole
            .split_left_right_at_x(whole.left() + if is_narrow { ICONS_WIDTH } else { NAVIGATION_WIDTH });
        let corners = egui::CornerRadius { ne: 0, se: 0, ..(DIALOG_RADIUS - 1).into() };
        ui.painter().rect_filled(side, corners, colors(ui).sidebar);
        self.show_navigation(&mut ui.new_child(UiBuilder::new().max_rect(side.shrink(8.0))), is_narrow);

        let ui = &mut ui.new_child(UiBuilder::new().max_rect(main.with_max_y(main.bottom() - 8.0)));
        let header = |ui: &mut Ui| {
            let closed = Button::icon(Icon::X, t!("close")).clicked(ui);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                heading(ui, self.page.face().1, SMALL_HEADING)
            });
            closed
        };
        let margin = Margin { left: 24, right: 12, top: 12, bottom: 0 };
        let closed = Frame::new().inner_margin(margin).show(ui, |ui| trailing(ui, header)).inner;

        let page = ScrollArea::vertical().id_salt(self.page).auto_shrink(false);
        page.content_margin(Margin { left: 24, right: 24, top: 4, bottom: 16 }).show(ui, |ui| {
            match self.page {
                Page::General => general::show(ui, state, &mut self.general, actions),
                Page::Models => models::show(ui, state, &mut self.hub, actions),
                Page::Generation => generation::show(ui, state, &mut self.sampling, actions),
                Page::Servers => self.servers.show(ui, state, actions),
                Page::Skills => self.skills.show(ui, state, actions),
                Page::Notes => self.notes.show(ui, state, actions),
                Page::Grants => grants::show(ui, state, &mut self.allowed_commands, actions),
                Page::Agents => self.agents.show(ui, state, actions),
                Page::Serving => self.serving.show(ui, state, actions),
                Page::Storage => storage::show(ui, state, &mut self.has_measured, actions),
            }
        });
        closed
    }

    fn show_navigation(&mut self, ui: &mut Ui, is_narrow: bool) {
        ui.spacing_mut().item_spacing.y = 2.0;
        if !is_narrow {
            Frame::new().inner_margin(Margin::symmetric(8, 10)).show(ui, |ui| caption(ui, t!("settings")));
        }
        for page in Page::ALL {
            let (icon, name) = page.face();
            if Row::new(name).icon(icon).selected(page == self.page).clicked(ui) {
                self.page = page;
            }
        }
    }
}

fn section(ui: &mut Ui, title: String) {
    if ui.min_rect().height() > 0.0 {
        ui.add_space(4.0);
        ui.separator();
        ui.add_space(2.0);
    }
    strong(ui, title);
}
