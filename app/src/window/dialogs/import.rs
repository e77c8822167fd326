//! Takes over servers from other apps. Each command is shown whole, and nothing runs until it is ticked.

use std::collections::BTreeMap;

use egui::{Frame, Margin, Ui};
use levpro_runtime::{Command, Error, ImportCandidate, ImportChoice, ImportPreview, ImportSource, Secret};

use super::{Verdict, buttons, scrolling};
use crate::window::action::Actions;
use crate::window::causes::translated;
use crate::window::desktop::{Purpose, Request};
use crate::window::error;
use crate::window::state::State;
use crate::window::theme::{SMALL_HEADING, colors};
use crate::window::transcript::escape_invisible;
use crate::window::widgets::{
    Button, Code, Field, Icon, Row, banner, caption, card, heading, label_above, muted, waiting,
};

#[derive(Default)]
pub(crate) struct Importer {
    /// While the user is pasting.
    pasted: Option<String>,
    /// Missing until the runtime has answered.
    offers: Option<Vec<Offer>>,
    skipped: Vec<String>,
    error: Option<Error>,
}

struct Offer {
    candidate: ImportCandidate,
    is_ticked: bool,
    /// One for each of its inputs.
    typed: Vec<String>,
}

pub(crate) fn find_installed(state: &State) -> Command {
    Command::FindImports(ImportSource::Installed { project: state.chat.project.clone() })
}

impl Importer {
    pub(super) fn note_preview(&mut self, preview: Result<ImportPreview, Error>) {
        let ImportPreview { candidates, problems } = match preview {
            Ok(preview) => preview,
            Err(error) => {
                (self.offers, self.error) = (Some(Vec::new()), Some(error));
                return;
            }
        };
        // In a longer list, a ticked command could lie below the edge, unseen.
        let is_alone = candidates.len() == 1;
        let offer = |candidate: ImportCandidate| Offer {
            is_ticked: is_alone && !candidate.from_project && candidate.already_added.is_none(),
            typed: candidate.inputs.iter().map(|input| input.default.clone().unwrap_or_default()).collect(),
            candidate,
        };
        // Text in which nothing was found stays, so that it can be mended.
        self.pasted.take_if(|_| !candidates.is_empty());
        self.offers = Some(candidates.into_iter().map(offer).collect());
        (self.skipped, self.error) = (problems, None);
    }

    pub(super) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) -> bool {
        heading(ui, t!("import-title"), SMALL_HEADING);
        ui.horizontal_wrapped(|ui| self.show_sources(ui, state, actions));
        scrolling(ui, ui.min_rect().height() + 150.0, |ui| self.show_findings(ui, actions));

        if let Some(text) = &self.pasted {
            let verdict =
                buttons(ui, Button::new(t!("import-read")).primary(), !text.trim().is_empty(), false);
            if verdict == Verdict::Accepted {
                actions.send(Command::FindImports(ImportSource::Text(Secret::verbatim(text.clone()))));
            }
            return verdict == Verdict::Cancelled;
        }
        let ticked: Vec<_> = self.offers.iter().flatten().filter(|offer| offer.is_ticked).collect();
        let is_ready = !ticked.is_empty() && ticked.iter().all(|offer| offer.is_filled());
        let verdict =
            buttons(ui, Button::new(t!("import-count", count = ticked.len())).primary(), is_ready, false);
        if verdict == Verdict::Accepted {
            for offer in ticked {
                actions.send(Command::ImportServer(offer.choice()));
            }
        }
        verdict != Verdict::Pending
    }

    fn show_sources(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        if Button::new(t!("import-installed")).with_icon(Icon::Search).clicked(ui) {
            *self = Self::default();
            actions.send(find_installed(state));
        }
        if Button::new(t!("import-file")).with_icon(Icon::File).clicked(ui) {
            actions.desktop(Request::Pick(Purpose::ImportServers));
        }
        if Button::new(t!("import-paste")).with_icon(Icon::ClipboardPaste).clicked(ui)
            && self.pasted.is_none()
        {
            *self = Self { pasted: Some(String::new()), offers: Some(Vec::new()), ..Self::default() };
        }
    }

    fn show_findings(&mut self, ui: &mut Ui, actions: &mut Actions) {
        if let Some(failure) = &self.error {
            error::show(ui, failure, None, actions);
        }
        if !self.skipped.is_empty() {
            banner(ui, Icon::TriangleAlert, colors(ui).warning, |ui| {
                ui.label(t!("import-skipped"));
                for cause in &self.skipped {
                    caption(ui, translated(cause));
                }
            });
        }
        match (&mut self.pasted, &mut self.offers) {
            (Some(text), _) => {
                Field::lines(text, t!("import-text"), 8).hint(t!("import-text-hint")).prompt(ui);
            }
            (_, None) => waiting(ui, t!("import-looking")),
            (_, Some(offers)) if offers.is_empty() => drop(muted(ui, t!("import-nothing"))),
            (_, Some(offers)) => {
                muted(ui, t!("import-about"));
                for (index, offer) in offers.iter_mut().enumerate() {
                    ui.push_id(index, |ui| card(ui, 4, |ui| offer.show(ui)));
                }
            }
        }
    }
}

impl Offer {
    fn is_filled(&self) -> bool {
        let mut inputs = self.candidate.inputs.iter().zip(&self.typed);
        inputs.all(|(input, typed)| input.default.is_some() || !typed.trim().is_empty())
    }

    fn choice(&self) -> ImportChoice {
        let inputs = self.candidate.inputs.iter().zip(&self.typed);
        let inputs: BTreeMap<_, _> =
            inputs.filter_map(|(input, typed)| Some((input.id.clone(), Secret::new(typed)?))).collect();
        ImportChoice { key: self.candidate.key.clone(), enabled: !self.candidate.disabled, inputs }
    }

    fn show(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 4.0;
        let candidate = &self.candidate;
        let is_new = candidate.already_added.is_none();
        let note = match (is_new, candidate.disabled) {
            (false, _) => t!("import-added"),
            (true, true) => t!("import-disabled"),
            (true, false) => String::new(),
        };
        let row = Row::new(escape_invisible(&candidate.name)).ticked(self.is_ticked).note(note);
        self.is_ticked ^= ui.add_enabled(is_new, row).clicked();

        Frame::new().inner_margin(Margin { top: 0, ..Margin::same(8) }).show(ui, |ui| {
            let lines: Vec<_> = [&candidate.command].into_iter().chain(&candidate.details).cloned().collect();
            Code::whole("", &escape_invisible(&lines.join("\n"))).show_wrapped(ui);
            caption(ui, &candidate.origin);
            if !candidate.dropped_keys.is_empty() {
                caption(
                    ui,
                    t!("import-dropped", keys = escape_invisible(&candidate.dropped_keys.join(", "))),
                );
            }
            if candidate.from_project {
                ui.colored_label(colors(ui).warning, t!("import-from-project"));
            }
            let inputs = if self.is_ticked { &candidate.inputs[..] } else { &[] };
            for (input, typed) in inputs.iter().zip(&mut self.typed) {
                let name = if input.description.is_empty() { &input.id } else { &input.description };
                let field =
                    Field::line(typed, label_above(ui, name.clone())).id_salt((&candidate.key, &input.id));
                ui.add(if input.secret { field.masked() } else { field });
            }
        });
    }
}
