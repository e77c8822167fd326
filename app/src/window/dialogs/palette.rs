//! Finds a command, a project or a chat by a few typed letters.

use egui::{Key, Modifiers, Ui};

use super::scrolling;
use crate::window::action::{Action, Actions};
use crate::window::shortcuts::Shortcut;
use crate::window::state::State;
use crate::window::widgets::{Field, Icon, Row, muted};
use crate::window::wording::file_name;

const MOST_CHATS: usize = 20;

#[derive(Default)]
pub(crate) struct Palette {
    query: String,
    selected: usize,
}

impl Palette {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) -> bool {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let (up, down) = (pressed(Key::ArrowUp), pressed(Key::ArrowDown));
        let before = self.query.clone();
        let entered = Field::line(&mut self.query, t!("palette"))
            .hint(t!("palette-hint"))
            .icon(Icon::Command)
            .prompt(ui);

        let matches = self.matches(ui, state);
        if matches.is_empty() {
            egui::Frame::new().inner_margin(8).show(ui, |ui| muted(ui, t!("nothing-found")));
            return false;
        }
        let retyped = before != self.query;
        let selected =
            if retyped { 0 } else { self.selected + matches.len() + usize::from(down) - usize::from(up) };
        self.selected = selected % matches.len();

        let mut finished = false;
        scrolling(ui, 160.0, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (index, (row, action)) in matches.into_iter().enumerate() {
                let is_selected = index == self.selected;
                let row = ui.add(row.selected(is_selected));
                if is_selected && (up || down || retyped) {
                    row.scroll_to_me(None);
                }
                if row.clicked() || (is_selected && entered) {
                    actions.push(action);
                    finished = true;
                }
            }
        });
        finished
    }

    fn matches(&self, ui: &Ui, state: &State) -> Vec<(Row, Action)> {
        let query = self.query.to_lowercase();
        let fits = |label: &str| query.split_whitespace().all(|word| label.to_lowercase().contains(word));

        let commands = Shortcut::IN_PALETTE
            .into_iter()
            .filter(|command| command.is_available(state) && fits(&command.face().1));
        let projects =
            state.projects.iter().map(|project| &project.path).filter(|path| fits(&file_name(path)));
        let chats = state.chats.iter().filter(|chat| fits(&chat.title)).take(MOST_CHATS);
        let commands = commands.map(|command| (command.row(ui), Action::Run(command)));
        let projects = projects
            .map(|path| (Row::new(file_name(path)).icon(Icon::Folder), Action::NewChat(Some(path.clone()))));
        let chats = chats
            .map(|chat| (Row::new(&chat.title).icon(Icon::MessageSquare), Action::OpenChat(chat.id.clone())));
        commands.chain(projects).chain(chats).collect()
    }
}
