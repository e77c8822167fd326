//! Messages that belong to no turn. They stay until they are dismissed or no longer hold, except for good news.

use std::mem::{Discriminant, discriminant};
use std::path::{Path, PathBuf};

use egui::{Align, Align2, Area, Frame, Id, Layout, Order, Rect, Ui, vec2};
use levpro_runtime::{Command, Error, ErrorKind, Notice};

use super::action::{Action, Actions};
use super::desktop::Request;
use super::theme::colors;
use super::widgets::{Button, Icon, icon};
use super::{error, wording};

const GOOD_NEWS_SECONDS: f64 = 8.0;

#[derive(PartialEq)]
pub(crate) enum Toast {
    Error(Error),
    /// Of a command of this kind.
    Refusal(Discriminant<Command>, Error),
    Notice(Notice),
    Saved(PathBuf),
}

/// The newest is shown, and dismissing it uncovers the one before.
#[derive(Default)]
pub(crate) struct Toasts {
    waiting: Vec<Toast>,
    shown_at: Option<f64>,
}

impl Toasts {
    pub(crate) fn push(&mut self, toast: Toast) {
        self.waiting.retain(|earlier| *earlier != toast);
        self.waiting.push(toast);
        self.shown_at = None;
    }

    /// What has now worked is no longer a problem.
    pub(crate) fn note_success(&mut self, command: &Command) {
        use ErrorKind::*;
        let mended: &[ErrorKind] = match command {
            Command::Ask(_) => {
                &[NoModel, ModelFile, ContextFull, MissingFolder, Attachment, Agent, Storage, BadRequest]
            }
            Command::UseModel { .. } => &[NoModel, ModelFile, Engine, Endpoint],
            Command::OpenFolder { .. } | Command::RelocateProject { .. } => &[MissingFolder],
            Command::InstallPackages | Command::PullModel(_) => &[Download],
            Command::TestServer(_) | Command::RemoveServer(_) => &[Server],
            _ => &[],
        };
        self.waiting.retain(|toast| match toast {
            Toast::Refusal(refused, _) if *refused == discriminant(command) => false,
            Toast::Error(error) | Toast::Refusal(_, error) => !mended.contains(&error.kind),
            Toast::Notice(_) | Toast::Saved(_) => true,
        });
    }

    pub(crate) fn show(&mut self, ui: &Ui, body: Rect, actions: &mut Actions) {
        let Some(toast) = self.waiting.last() else { return };
        let mut dismissed = false;
        if matches!(toast, Toast::Saved(_)) {
            let left = *self.shown_at.get_or_insert(ui.time()) + GOOD_NEWS_SECONDS - ui.time();
            dismissed = left <= 0.0;
            ui.request_repaint_after_secs(left.max(0.0) as f32);
        }
        let area = Area::new(Id::unique("toast")).order(Order::Tooltip).pivot(Align2::RIGHT_TOP);
        area.fixed_pos(body.right_top() + vec2(-16.0, 8.0)).show(ui, |ui| {
            Frame::popup(ui.style()).inner_margin(12).show(ui, |ui| {
                ui.set_width(360.0);
                ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
                    dismissed |= Button::icon(Icon::X, t!("dismiss")).height(20.0).clicked(ui);
                    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                        dismissed |= toast.show(ui, actions)
                    });
                });
            });
        });
        if dismissed {
            self.waiting.pop();
            self.shown_at = None;
            ui.request_repaint();
        }
    }
}

impl Toast {
    /// Returns whether its action was taken.
    fn show(&self, ui: &mut Ui, actions: &mut Actions) -> bool {
        let colors = colors(ui);
        match self {
            Self::Error(_) | Self::Refusal(..) => icon(ui, Icon::CircleAlert, colors.danger),
            Self::Notice(_) => icon(ui, Icon::Info, colors.accent),
            Self::Saved(_) => icon(ui, Icon::CircleCheck, colors.success),
        };
        let text = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.y = 4.0;
            match self {
                Self::Error(error) | Self::Refusal(_, error) => {
                    error::describe(ui, error);
                    error::offer(ui, error::remedy(error.kind), actions)
                }
                Self::Notice(notice) => {
                    ui.label(wording::notice(notice));
                    false
                }
                Self::Saved(path) => {
                    ui.label(t!("saved-as", path = wording::short_path(path)));
                    let folder = Request::Open(path.parent().unwrap_or(Path::new(".")).to_owned());
                    error::offer(ui, Some((t!("show-in-folder"), Action::Desktop(folder))), actions)
                }
            }
        };
        ui.vertical(text).inner
    }
}
