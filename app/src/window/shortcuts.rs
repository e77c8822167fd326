//! Everything in the command palette, each with its label and its keys.

use egui::{Context, Key, Modifiers};
use levpro_runtime::{ExportFormat, ModelState, Theme};

use super::action::Actions;
use super::i18n::Language;
use super::state::State;
use super::widgets::{Button, Icon, Row};
use super::wording;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shortcut {
    NewChat,
    NewChatInProject,
    OpenFolder,
    Search,
    Attach,
    SwitchAgent,
    Regenerate,
    Rename,
    Export(ExportFormat),
    Delete,
    Settings,
    Models,
    Servers,
    UnloadModel,
    ToggleSidebar,
    Theme(Theme),
    Language(Language),
    ZoomIn,
    ZoomOut,
    ZoomReset,
    OpenLogs,
    OpenDataFolder,
    Palette,
}

const SHIFTED: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// On a layout with no Latin letters, egui reports the key that a US layout has in the same place.
/// Those with Shift come first, because a shortcut without it also matches when it is held.
const KEYS: [(Modifiers, Key, Shortcut); 16] = [
    (SHIFTED, Key::N, Shortcut::NewChatInProject),
    (SHIFTED, Key::O, Shortcut::Attach),
    (SHIFTED, Key::M, Shortcut::Models),
    (Modifiers::COMMAND, Key::N, Shortcut::NewChat),
    (Modifiers::COMMAND, Key::O, Shortcut::OpenFolder),
    (Modifiers::COMMAND, Key::F, Shortcut::Search),
    (Modifiers::COMMAND, Key::K, Shortcut::Palette),
    (Modifiers::COMMAND, Key::P, Shortcut::Palette),
    (Modifiers::COMMAND, Key::B, Shortcut::ToggleSidebar),
    (Modifiers::COMMAND, Key::R, Shortcut::Regenerate),
    (Modifiers::COMMAND, Key::Period, Shortcut::SwitchAgent),
    (Modifiers::COMMAND, Key::Comma, Shortcut::Settings),
    (Modifiers::COMMAND, Key::Equals, Shortcut::ZoomIn),
    (Modifiers::COMMAND, Key::Plus, Shortcut::ZoomIn),
    (Modifiers::COMMAND, Key::Minus, Shortcut::ZoomOut),
    (Modifiers::COMMAND, Key::Num0, Shortcut::ZoomReset),
];

pub(crate) fn listen(ctx: &Context, in_dialog: bool, actions: &mut Actions) {
    for (modifiers, key, shortcut) in KEYS {
        let applies =
            !in_dialog || matches!(shortcut, Shortcut::ZoomIn | Shortcut::ZoomOut | Shortcut::ZoomReset);
        if applies && ctx.input_mut(|input| input.consume_key(modifiers, key)) {
            actions.run(shortcut);
        }
    }
}

pub(crate) fn zoom_within_limits(zoom: f32) -> f32 {
    if zoom.is_finite() { (zoom.clamp(0.7, 2.0) * 10.0).round() / 10.0 } else { 1.0 }
}

impl Shortcut {
    pub(crate) const IN_PALETTE: [Self; 28] = [
        Self::NewChat,
        Self::NewChatInProject,
        Self::OpenFolder,
        Self::Search,
        Self::Attach,
        Self::SwitchAgent,
        Self::Regenerate,
        Self::Rename,
        Self::Export(ExportFormat::Docx),
        Self::Export(ExportFormat::Pdf),
        Self::Export(ExportFormat::Markdown),
        Self::Export(ExportFormat::Json),
        Self::Delete,
        Self::Settings,
        Self::Models,
        Self::Servers,
        Self::UnloadModel,
        Self::ToggleSidebar,
        Self::Theme(Theme::System),
        Self::Theme(Theme::Light),
        Self::Theme(Theme::Dark),
        Self::Language(Language::English),
        Self::Language(Language::Russian),
        Self::ZoomIn,
        Self::ZoomOut,
        Self::ZoomReset,
        Self::OpenLogs,
        Self::OpenDataFolder,
    ];

    pub(crate) fn face(self) -> (Icon, String) {
        match self {
            Self::NewChat => (Icon::SquarePen, t!("new-chat")),
            Self::NewChatInProject => (Icon::Plus, t!("new-chat-in-project")),
            Self::OpenFolder => (Icon::FolderOpen, t!("open-folder")),
            Self::Search => (Icon::Search, t!("search-chats")),
            Self::Attach => (Icon::Paperclip, t!("attach")),
            Self::SwitchAgent => (Icon::ListChecks, t!("switch-agent")),
            Self::Regenerate => (Icon::RefreshCw, t!("regenerate")),
            Self::Rename => (Icon::Pencil, t!("rename-chat")),
            Self::Export(format) => (Icon::Download, wording::export(format)),
            Self::Delete => (Icon::Trash2, t!("delete-chat")),
            Self::Settings => (Icon::Settings, t!("settings")),
            Self::Models => (Icon::Box, t!("manage-models")),
            Self::Servers => (Icon::Plug, t!("manage-servers")),
            Self::UnloadModel => (Icon::Power, t!("unload-model")),
            Self::ToggleSidebar => (Icon::PanelLeft, t!("toggle-sidebar")),
            Self::Theme(theme) => {
                let (icon, name) = wording::theme(theme);
                (icon, format!("{}: {name}", t!("theme")))
            }
            Self::Language(language) => (Icon::Languages, format!("{}: {}", t!("language"), language.name())),
            Self::ZoomIn => (Icon::ZoomIn, t!("zoom-in")),
            Self::ZoomOut => (Icon::ZoomOut, t!("zoom-out")),
            Self::ZoomReset => (Icon::Search, t!("zoom-reset")),
            Self::OpenLogs => (Icon::ScrollText, t!("open-logs")),
            Self::OpenDataFolder => (Icon::HardDrive, t!("data-folder")),
            Self::Palette => (Icon::Command, t!("palette")),
        }
    }

    pub(crate) fn is_available(self, state: &State) -> bool {
        match self {
            Self::Rename | Self::Export(_) | Self::Delete => !state.chat.is_new(),
            Self::Regenerate => !state.chat.is_new() && !state.is_busy(&state.chat.id),
            Self::NewChatInProject => state.chat.project.is_some(),
            Self::UnloadModel => state.model_state == ModelState::Ready,
            _ => true,
        }
    }

    pub(crate) fn keys(self, ctx: &Context) -> String {
        let bound = KEYS.into_iter().find(|(.., shortcut)| *shortcut == self);
        let names = egui::ModifierNames::NAMES;
        bound.map_or_else(String::new, |(modifiers, key, _)| {
            let key_name = if key == Key::Minus { "-" } else { key.symbol_or_name() };
            format!("{}+{key_name}", names.format(&modifiers, ctx.os().is_mac()))
        })
    }

    pub(crate) fn row(self, ctx: &Context) -> Row {
        let (icon, label) = self.face();
        Row::new(label).icon(icon).note(self.keys(ctx))
    }

    pub(crate) fn show_row(self, ui: &mut egui::Ui, actions: &mut Actions) {
        if self.row(ui).clicked(ui) {
            actions.run(self);
        }
    }

    pub(crate) fn show_icon(self, ui: &mut egui::Ui, actions: &mut Actions) {
        let (icon, label) = self.face();
        if Button::icon(icon, label).clicked(ui) {
            actions.run(self);
        }
    }

    pub(crate) fn show_button(self, ui: &mut egui::Ui, actions: &mut Actions) {
        let (icon, label) = self.face();
        if Button::new(label).with_icon(icon).clicked(ui) {
            actions.run(self);
        }
    }
}
