//! The sidebar's list, flattened to lines of one height so that only those in sight are drawn.

use std::collections::HashMap;
use std::path::Path;

use chrono::{DateTime, Days, Local, NaiveTime, Utc};
use egui::{Align, Layout, Response, Ui, UiBuilder, vec2};
use levpro_runtime::{ChatSummary, Project};

use super::menus;
use super::tree::{Node, Tree};
use crate::window::action::{Action, Actions};
use crate::window::saved::Saved;
use crate::window::state::State;
use crate::window::theme::colors;
use crate::window::widgets::{Button, Icon, Row, caption};
use crate::window::wording::{file_name, short_path, when};

const BUTTON: f32 = 24.0;
/// Of a project's chats.
const INDENT: f32 = 24.0;

pub(super) enum Line<'a> {
    Heading(String),
    Project(&'a Project),
    /// Above the chats of this project.
    ChatsOf(&'a Project),
    Chat(&'a ChatSummary),
    File(Node),
}

pub(super) fn lines<'a>(state: &'a State, saved: &Saved, tree: &Tree) -> Vec<Line<'a>> {
    let mut by_project = HashMap::<Option<&Path>, Vec<&ChatSummary>>::new();
    let (pinned, unpinned): (Vec<_>, Vec<_>) = state.chats.iter().partition(|chat| chat.is_pinned);
    for chat in unpinned {
        by_project.entry(chat.project.as_deref()).or_default().push(chat);
    }

    let mut lines = Vec::from_iter((!pinned.is_empty()).then(|| Line::Heading(t!("pinned"))));
    lines.extend(pinned.into_iter().map(Line::Chat));
    lines.extend((!state.projects.is_empty()).then(|| Line::Heading(t!("projects"))));
    for project in &state.projects {
        lines.push(Line::Project(project));
        if !saved.folded_projects.contains(&project.path) {
            if project.exists && state.chat.project.as_ref() == Some(&project.path) {
                lines.extend(tree.nodes(state, &project.path).into_iter().map(Line::File));
            }
            if let Some(chats) = by_project.remove(&Some(project.path.as_path())) {
                lines.push(Line::ChatsOf(project));
                lines.extend(chats.into_iter().map(Line::Chat));
            }
        }
    }

    let mut loose = by_project.remove(&None).unwrap_or_default().into_iter().peekable();
    for (since, name) in periods() {
        if loose.peek().is_some_and(|chat| chat.updated_at >= since) {
            lines.push(Line::Heading(name));
            lines.extend(
                std::iter::from_fn(|| loose.next_if(|chat| chat.updated_at >= since)).map(Line::Chat),
            );
        }
    }
    lines
}

/// When each began, latest first.
fn periods() -> [(DateTime<Utc>, String); 5] {
    let now = Local::now();
    let midnight = now.with_time(NaiveTime::MIN).earliest().unwrap_or(now).to_utc();
    [
        (midnight, t!("today")),
        (midnight - Days::new(1), t!("yesterday")),
        (midnight - Days::new(7), t!("last-week")),
        (midnight - Days::new(30), t!("last-month")),
        (DateTime::<Utc>::MIN_UTC, t!("earlier")),
    ]
}

impl Line<'_> {
    pub(super) fn show(
        &self,
        ui: &mut Ui,
        state: &State,
        saved: &mut Saved,
        tree: &mut Tree,
        actions: &mut Actions,
    ) {
        // An id that stays with the line while the list scrolls, so that its focus and its menu do too.
        let id = match self {
            Self::Heading(name) => ui.scope_id().with(name),
            Self::Project(project) => ui.scope_id().with(&project.path),
            Self::ChatsOf(project) => ui.scope_id().with(("chats", &project.path)),
            Self::Chat(chat) => ui.scope_id().with(&chat.id),
            Self::File(node) => ui.scope_id().with(("file", &node.path)),
        };
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), Row::HEIGHT));
        let ui = &mut ui.new_child(UiBuilder::new().scope_id(id).max_rect(rect));
        match self {
            Self::Heading(name) => show_heading(ui, name, 8.0),
            Self::ChatsOf(_) => show_heading(ui, &t!("chats"), 8.0 + INDENT),
            Self::Project(project) => show_project(ui, project, state, saved, actions),
            Self::Chat(chat) => show_chat(ui, chat, state, actions),
            Self::File(node) => tree.show(ui, node, actions),
        }
    }
}

fn show_heading(ui: &mut Ui, name: &str, indent: f32) {
    let rect = ui.max_rect();
    let place = rect.with_min_x(rect.left() + indent).with_min_y(rect.top() + 10.0);
    caption(&mut ui.new_child(UiBuilder::new().max_rect(place)), name);
}

/// A line of controls over the far end of `row`.
fn over(ui: &mut Ui, row: &Response) -> Ui {
    let place = UiBuilder::new().max_rect(row.rect.shrink(3.0)).layout(Layout::right_to_left(Align::Center));
    let mut over = ui.new_child(place);
    over.spacing_mut().item_spacing.x = 0.0;
    over
}

fn show_project(ui: &mut Ui, project: &Project, state: &State, saved: &mut Saved, actions: &mut Actions) {
    let (name, folded) = (file_name(&project.path), saved.folded_projects.contains(&project.path));
    let is_current = state.chat.project.as_ref() == Some(&project.path);
    let row = match (project.exists, folded) {
        (false, _) => Row::new(&name).icon(Icon::FolderX).icon_color(colors(ui).warning),
        (true, true) => Row::new(&name).icon(Icon::Folder),
        (true, false) => Row::new(&name).icon(Icon::FolderOpen),
    };
    let selected = is_current && state.chat.is_new();
    let row = ui.add(row.selected(selected).reserve(2.0 * BUTTON)).on_hover_text(short_path(&project.path));
    if row.clicked() {
        if selected && !folded {
            saved.folded_projects.insert(project.path.clone());
        } else {
            actions.push(Action::NewChat(Some(project.path.clone())));
        }
    }

    let ui = &mut over(ui, &row);
    let concealed = !row.contains_pointer() && !is_current;
    let more = Button::icon(Icon::Ellipsis, t!("actions-for", name = name.as_str()));
    let more = ui.add(more.height(BUTTON).concealed(concealed));
    menus::attach(&row, &more, |ui| menus::project(ui, project, actions));
    let fold = if folded {
        Button::icon(Icon::ChevronRight, t!("unfold", name = name.as_str()))
    } else {
        Button::icon(Icon::ChevronDown, t!("fold", name = name.as_str()))
    };
    if fold.height(BUTTON).concealed(concealed).clicked(ui) && !saved.folded_projects.remove(&project.path) {
        saved.folded_projects.insert(project.path.clone());
    }
}

fn show_chat(ui: &mut Ui, chat: &ChatSummary, state: &State, actions: &mut Actions) {
    let (is_open, is_busy) = (chat.id == state.chat.id, state.is_busy(&chat.id));
    let concealed = !is_open && !ui.rect_contains_pointer(ui.max_rect());
    let mut row = Row::new(&chat.title).selected(is_open).reserve(if concealed { 0.0 } else { BUTTON });
    if state.approvals.iter().any(|approval| approval.chat == chat.id) {
        row = row.icon(Icon::ShieldAlert).icon_color(colors(ui).warning);
    } else if is_busy {
        row = row.busy(true);
    } else if chat.parent.is_some() {
        row = row.icon(Icon::Bot);
    } else if chat.is_pinned {
        row = row.icon(Icon::Pin);
    } else if chat.project.is_some() {
        row = row.indent(INDENT);
    }
    if chat.project.is_some() && concealed {
        row = row.note(when(chat.updated_at));
    }
    let row = ui.add(row);
    if row.clicked() {
        actions.push(Action::OpenChat(chat.id.clone()));
    }
    let more = Button::icon(Icon::Ellipsis, t!("actions-for", name = chat.title.as_str()));
    let more = over(ui, &row).add(more.height(BUTTON).concealed(concealed));
    menus::attach(&row, &more, |ui| menus::chat(ui, chat, actions));
}
