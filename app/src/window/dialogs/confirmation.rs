//! Questions before something that cannot be taken back. Each names what goes with it.

use std::path::PathBuf;

use egui::Ui;
use levpro_catalog::models::InstalledModel;
use levpro_runtime::{ChatId, Command, Stock};

use super::buttons;
use crate::window::action::Actions;
use crate::window::state::State;
use crate::window::theme::SMALL_HEADING;
use crate::window::widgets::{Button, heading};
use crate::window::wording::{file_name, server, size, stock};

pub(crate) enum Confirmation {
    DeleteChat(ChatId),
    RemoveProject(PathBuf),
    RemoveModel(InstalledModel),
    RemoveServer(String),
    RemoveAgent(String),
    OpenHome(PathBuf),
    Clear(Stock),
    ForgetEndpoint(String),
}

impl Confirmation {
    pub(super) fn show(&self, ui: &mut Ui, state: &State, actions: &mut Actions) -> bool {
        let (question, consequence, verb, command) = match self {
            Self::DeleteChat(id) => {
                let Some(chat) = state.summary(id) else { return true };
                let mut consequence = if chat.project.is_some() || chat.parent.is_some() {
                    t!("delete-project-chat-about")
                } else {
                    t!("delete-chat-about")
                };
                match state.chats.iter().filter(|other| other.parent.as_ref() == Some(id)).count() {
                    0 => {}
                    chats => consequence += &format!(" {}", t!("delete-child-chats", chats = chats)),
                }
                (
                    t!("delete-named", name = chat.title.as_str()),
                    consequence,
                    t!("delete"),
                    Command::DeleteChat(id.clone()),
                )
            }
            Self::RemoveProject(path) => {
                let chats = state.chats.iter().filter(|chat| chat.project.as_ref() == Some(path)).count();
                let (question, consequence) =
                    (t!("remove-named", name = file_name(path)), t!("remove-project-about", chats = chats));
                (question, consequence, t!("remove"), Command::RemoveProject(path.clone()))
            }
            Self::RemoveModel(model) => {
                let consequence = t!("remove-model-about", size = size(model.bytes));
                (
                    t!("delete-named", name = model.name.as_str()),
                    consequence,
                    t!("delete"),
                    Command::RemoveModel(model.id.clone()),
                )
            }
            Self::RemoveServer(id) => (
                t!("remove-server-named", name = server(state, id).0),
                t!("remove-server-about"),
                t!("remove"),
                Command::RemoveServer(id.clone()),
            ),
            Self::RemoveAgent(name) => (
                t!("remove-agent-named", name = name.as_str()),
                t!("remove-agent-about"),
                t!("remove"),
                Command::RemoveAgent(name.clone()),
            ),
            Self::Clear(cleared) => {
                let (name, _, loss) = stock(*cleared);
                (t!("clear-question", name = name), loss, t!("clear"), Command::ClearStorage(*cleared))
            }
            Self::ForgetEndpoint(url) => (
                t!("forget-question", name = url.as_str()),
                t!("forget-endpoint-about"),
                t!("remove"),
                Command::ForgetModel(url.clone()),
            ),
            Self::OpenHome(path) => {
                let consequence = t!("open-home-about", path = path.display().to_string());
                (
                    t!("open-home"),
                    consequence,
                    t!("open-anyway"),
                    Command::OpenFolder { path: path.clone(), confirmed: true },
                )
            }
        };
        heading(ui, question, SMALL_HEADING);
        ui.label(consequence);
        buttons(ui, Button::new(verb).danger(), true, false).conclude(actions, || command)
    }
}
