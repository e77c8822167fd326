//! Fields that a server describes: those of a question, or the arguments of a prompt.

use std::collections::BTreeMap;

use egui::Ui;
use levpro_runtime::{Field as Description, FieldError, FieldKind};

use crate::window::theme::colors;
use crate::window::widgets::{Field, Icon, Row, caption, list_item, switch};

pub(super) struct Form {
    /// Each with its text.
    fields: Vec<(Description, String)>,
    /// Mistakes are pointed out only after a try at sending.
    shows_mistakes: bool,
}

impl Form {
    pub(super) fn new(fields: impl IntoIterator<Item = Description>) -> Self {
        let with_text = |field: Description| {
            // A switch has no way to look empty.
            let is_off = field.kind == FieldKind::Toggle && field.default.is_empty();
            let text = if is_off { false.to_string() } else { field.default.clone() };
            (field, text)
        };
        Self { fields: fields.into_iter().map(with_text).collect(), shows_mistakes: false }
    }

    /// Each field's text by its name, unless one of them breaks its rules.
    pub(super) fn answers(&mut self) -> Option<BTreeMap<String, String>> {
        self.shows_mistakes = true;
        let checked = |(field, text): &(Description, String)| {
            field.read(text).is_ok().then(|| (field.name.clone(), text.clone()))
        };
        self.fields.iter().map(checked).collect()
    }

    /// `reveal` scrolls to the first mistake. Returns whether Enter was pressed in a field.
    pub(super) fn show(&mut self, ui: &mut Ui, mut reveal: bool) -> bool {
        ui.spacing_mut().item_spacing.y = 4.0;
        let mut entered = false;
        for (field, text) in &mut self.fields {
            entered |= ui.push_id(&field.name, |ui| show_field(ui, field, text)).inner;
            if self.shows_mistakes
                && let Err(error) = field.read(text)
            {
                let mistake = ui.colored_label(colors(ui).danger, mistake(field, &error));
                if std::mem::take(&mut reveal) {
                    mistake.scroll_to_me(Some(egui::Align::Center));
                }
            }
        }
        entered
    }
}

fn show_field(ui: &mut Ui, field: &Description, text: &mut String) -> bool {
    let title = if field.title.is_empty() { &field.name } else { &field.title };
    ui.add_space(8.0);
    if field.kind == FieldKind::Toggle {
        list_item(ui, title, &field.description, |ui| {
            if switch(ui, title, text == "true") {
                *text = (text != "true").to_string();
            }
        });
        return false;
    }

    ui.label(if field.required { format!("{title} *") } else { title.clone() });
    if !field.description.is_empty() {
        caption(ui, &field.description);
    }
    match &field.kind {
        FieldKind::OneOf(options) => one_of(ui, options, text, field.required),
        FieldKind::AnyOf(options) => any_of(ui, options, text),
        kind => {
            let line = Field::line(text, title.clone()).id_salt(&field.name).hint(example(kind));
            return Field::entered(&ui.add(line));
        }
    }
    false
}

fn one_of(ui: &mut Ui, options: &[(String, String)], text: &mut String, required: bool) {
    for (value, label) in options {
        let is_chosen = value == text;
        let icon = if is_chosen { Icon::CircleDot } else { Icon::Circle };
        if Row::new(label).ticked(is_chosen).icon(icon).clicked(ui) {
            *text = if is_chosen && !required { String::new() } else { value.clone() };
        }
    }
}

fn any_of(ui: &mut Ui, options: &[(String, String)], text: &mut String) {
    for (value, label) in options {
        let is_chosen = text.lines().any(|line| line == value);
        if Row::new(label).ticked(is_chosen).clicked(ui) {
            let others = text.lines().filter(|line| line != value);
            *text = others.chain((!is_chosen).then_some(value.as_str())).collect::<Vec<_>>().join("\n");
        }
    }
}

fn example(kind: &FieldKind) -> &'static str {
    let FieldKind::Text(Some(format)) = kind else { return "" };
    match format.as_str() {
        "email" => "name@example.org",
        "uri" => "https://example.org",
        "date" => "2027-01-31",
        "date-time" => "2027-01-31T09:30:00Z",
        _ => "",
    }
}

fn mistake(field: &Description, error: &FieldError) -> String {
    match (error, &field.kind) {
        (FieldError::Missing, _) => t!("field-missing"),
        (FieldError::Malformed(_), FieldKind::Integer) => t!("field-integer"),
        (FieldError::Malformed(_), FieldKind::Number) => t!("field-like", example = "2.5"),
        (FieldError::Malformed(_), kind @ FieldKind::Text(_)) => t!("field-like", example = example(kind)),
        (FieldError::Malformed(_), _) => t!("field-option"),
        (FieldError::TooSmall(limit), FieldKind::Text(_)) => t!("field-short", limit = (*limit)),
        (FieldError::TooLarge(limit), FieldKind::Text(_)) => t!("field-long", limit = (*limit)),
        (FieldError::TooSmall(limit), FieldKind::AnyOf(_)) => t!("field-few", limit = (*limit)),
        (FieldError::TooLarge(limit), FieldKind::AnyOf(_)) => t!("field-many", limit = (*limit)),
        (FieldError::TooSmall(limit), _) => t!("field-small", limit = (*limit)),
        (FieldError::TooLarge(limit), _) => t!("field-large", limit = (*limit)),
    }
}
