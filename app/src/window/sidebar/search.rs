//! Search results: each chat's title over the words around the match.

use egui::text::LayoutJob;
use egui::{Role, Sense, TextFormat, Ui, WidgetInfo, vec2};
use levpro_runtime::SearchHit;

use crate::window::action::{Action, Actions};
use crate::window::state::State;
use crate::window::theme::{CAPTION, CONTROL, CONTROL_RADIUS, colors, regular, semibold};
use crate::window::widgets::{mark_focus, muted, one_line};

const MARKDOWN_MARKS: [char; 4] = ['*', '#', '`', '|'];

pub(super) fn reveal(hit: &SearchHit, query: &str) -> Action {
    Action::Reveal { chat: hit.chat.id.clone(), turn: hit.turn.clone(), query: query.to_owned() }
}

pub(super) fn show_hits(ui: &mut Ui, state: &State, query: &str, actions: &mut Actions) {
    let (answered, hits) = &state.search;
    if hits.is_empty() && answered == query {
        ui.add_space(16.0);
        ui.vertical_centered(|ui| muted(ui, t!("nothing-found")));
    }
    for hit in hits.iter().filter(|hit| state.summary(&hit.chat.id).is_some()) {
        if show_hit(ui, hit, answered) {
            actions.push(reveal(hit, answered));
        }
    }
}

fn show_hit(ui: &mut Ui, hit: &SearchHit, query: &str) -> bool {
    let (colors, width) = (colors(ui), ui.available_width() - 16.0);
    let terms: Vec<_> = query.split_whitespace().map(str::to_lowercase).collect();
    let matches = |word: &str| terms.iter().any(|term| word.to_lowercase().contains(term));

    let mut excerpt = LayoutJob::default();
    (excerpt.wrap.max_width, excerpt.wrap.max_rows) = (width, 2);
    for word in hit.excerpt.replace(MARKDOWN_MARKS, "").split_whitespace() {
        let (font, color) =
            if matches(word) { (semibold(CAPTION), colors.accent) } else { (regular(CAPTION), colors.muted) };
        excerpt.append(
            &format!("{word} "),
            0.0,
            TextFormat { line_height: Some(16.0), ..TextFormat::simple(font, color) },
        );
    }
    let excerpt = ui.painter().layout_job(excerpt);

    let (rect, response) =
        ui.allocate_exact_size(vec2(width + 16.0, excerpt.size().y + 32.0), Sense::click());
    response.widget_info(|| {
        WidgetInfo::labeled(Role::Button, true, format!("{}: {}", hit.chat.title, hit.excerpt))
    });
    if response.hovered() {
        ui.painter().rect_filled(rect, CONTROL_RADIUS, colors.hover);
    }
    ui.painter().galley(
        rect.min + vec2(8.0, 7.0),
        one_line(ui, &hit.chat.title, regular(CONTROL), width),
        colors.text,
    );
    ui.painter().galley(rect.min + vec2(8.0, 25.0), excerpt, colors.muted);
    mark_focus(ui, &response);
    response.clicked()
}
