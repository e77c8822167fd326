//! What takes room on the disk.

use egui::Ui;
use levpro_runtime::{Command, Stock};

use crate::window::action::Actions;
use crate::window::dialogs::{Confirmation, Dialog};
use crate::window::state::State;
use crate::window::widgets::{Button, caption, list_item, spinner};
use crate::window::wording;

pub(super) fn show(ui: &mut Ui, state: &State, has_measured: &mut bool, actions: &mut Actions) {
    if !std::mem::replace(has_measured, true) {
        actions.send(Command::MeasureStorage);
    }
    ui.spacing_mut().item_spacing.y = 14.0;
    caption(ui, t!("storage-about"));
    for stock in Stock::ALL {
        let (name, about, _) = wording::stock(stock);
        let size =
            state.sizes.iter().flatten().find(|(measured, _)| *measured == stock).map(|(_, bytes)| *bytes);
        list_item(ui, &name, &about, |ui| {
            let clear = Button::new(t!("clear")).named(t!("clear-named", name = name.as_str()));
            if ui.add_enabled(size > Some(0), clear).clicked() {
                actions.show(Dialog::Confirm(Confirmation::Clear(stock)));
            }
            match size {
                Some(bytes) => drop(ui.label(wording::size(bytes))),
                None => spinner(ui),
            }
        });
    }
}
