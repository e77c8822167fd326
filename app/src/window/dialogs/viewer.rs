//! Shows a project's file at one of its lines. It is never handed to the desktop: opening can mean running.

use std::path::{Path, PathBuf};

use egui::Ui;
use levpro_runtime::Error;

use super::scrolling;
use crate::window::action::{Action, Actions};
use crate::window::composer::mention;
use crate::window::desktop::Request;
use crate::window::error;
use crate::window::theme::SMALL_HEADING;
use crate::window::widgets::{Button, Code, Icon, caption, heading, spinner, trailing};

/// On each side of the line. It keeps a generated file from stalling the window.
const LINES_AROUND: usize = 400;
const LONGEST_LINE: usize = 500;

pub(crate) struct Viewer {
    project: PathBuf,
    path: String,
    line: usize,
    contents: Option<Result<Excerpt, Error>>,
}

struct Excerpt {
    code: Code,
    first: usize,
    last: usize,
    total: usize,
    was_revealed: bool,
}

impl Viewer {
    pub(crate) fn new(project: PathBuf, path: String, line: usize) -> Self {
        Self { project, path, line, contents: None }
    }

    pub(super) fn note_text(&mut self, text: &str) {
        let total = text.lines().count().max(1);
        self.line = self.line.clamp(1, total);
        let (first, last) =
            (self.line.saturating_sub(LINES_AROUND).max(1), total.min(self.line + LINES_AROUND));
        let clipped = |line: &str| match line.char_indices().nth(LONGEST_LINE) {
            Some((end, _)) => format!("{}…\n", &line[..end]),
            None => format!("{line}\n"),
        };
        let shown: String = text.lines().take(last).skip(first - 1).map(clipped).collect();
        let code =
            Code::whole(&Path::new(&self.path).extension().unwrap_or_default().to_string_lossy(), &shown);
        self.contents = Some(Ok(Excerpt { code, first, last, total, was_revealed: false }));
    }

    pub(super) fn note_failure(&mut self, error: Error) {
        self.contents = Some(Err(error));
    }

    pub(super) fn show(&mut self, ui: &mut Ui, actions: &mut Actions) -> bool {
        heading(ui, format!("{}:{}", self.path, self.line), SMALL_HEADING);
        match &mut self.contents {
            None => spinner(ui),
            Some(Err(failure)) => error::show(ui, failure, None, actions),
            Some(Ok(Excerpt { code, first, last, total, was_revealed })) => {
                scrolling(ui, ui.min_rect().height() + 160.0, |ui| {
                    let marked = code.show_numbered(ui, *first, self.line);
                    if !ui.is_sizing_pass() && !std::mem::replace(was_revealed, true) {
                        let at_once = egui::style::ScrollAnimation::none();
                        ui.scroll_to_rect_animation(marked, Some(egui::Align::Center), at_once);
                    }
                });
                if *last - *first + 1 < *total {
                    caption(ui, t!("lines-shown", first = (*first), last = (*last), total = (*total)));
                }
            }
        }
        ui.add_space(4.0);
        trailing(ui, |ui| {
            let closed = Button::new(t!("close")).height(32.0).clicked(ui);
            if Button::new(t!("show-in-folder")).with_icon(Icon::FolderOpen).quiet().clicked(ui) {
                let file = self.project.join(&self.path);
                actions.desktop(Request::Open(file.parent().unwrap_or(&self.project).to_owned()));
            }
            let mentioned = Button::new(t!("mention")).with_icon(Icon::AtSign).quiet().clicked(ui);
            if mentioned {
                actions.push(Action::Write(mention(&self.path)));
            }
            closed || mentioned
        })
    }
}
