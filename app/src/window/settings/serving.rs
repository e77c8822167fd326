//! The local API: its switch, its address and its key.

use egui::Ui;
use levpro_runtime::{Command, Error, Serving};

use super::section;
use crate::window::action::Actions;
use crate::window::error;
use crate::window::state::State;
use crate::window::widgets::{Field, caption, copy_button, list_item, switch};

#[derive(Default)]
pub(super) struct ServingPage {
    /// As it was typed.
    port: Option<String>,
    pub(super) error: Option<Error>,
}

impl ServingPage {
    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        let is_on = state.serving.is_some();
        let typed = self
            .port
            .get_or_insert_with(|| state.settings.serve_port.unwrap_or(Serving::DEFAULT_PORT).to_string());
        let port = typed.trim().parse().ok();
        ui.add_enabled_ui(port.is_some(), |ui| {
            list_item(ui, &t!("serving"), &t!("serving-about"), |ui| {
                if switch(ui, &t!("serving"), is_on) {
                    self.error = None;
                    actions.send(Command::SwitchServing { is_on: !is_on, port });
                }
            });
        });
        let about = if port.is_some() { String::new() } else { t!("port-range") };
        list_item(ui, &t!("port"), &about, |ui| {
            ui.add_enabled(!is_on, Field::line(typed, t!("port")).width(88.0));
        });
        if let Some(failure) = &self.error {
            error::show(ui, failure, None, actions);
        }
        let Some(serving) = &state.serving else { return };
        section(ui, t!("serving-for-programs"));
        let rows = [
            (t!("serving-address"), serving.url.clone()),
            (t!("serving-key"), serving.key().to_owned()),
            (t!("serving-line"), serving.shell_line()),
        ];
        for (name, value) in rows {
            list_item(ui, &name, &value, |ui| {
                copy_button(ui, t!("copy-named", name = name.as_str()), false, || value.clone())
            });
        }
        caption(ui, t!("serving-limits"));
    }
}
