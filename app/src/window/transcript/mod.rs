//! The open chat's turns. Only those in sight are laid out; the rest are a remembered or guessed height.

mod agent;
mod arguments;
mod changes;
mod context;
mod message;
mod output;
mod reply_menu;
mod tool_card;
mod turn;

use std::ops::Range;

use egui::text_selection::LabelSelectionState;
use egui::{Color32, Direction, Frame, Key, Modifiers, Rect, ScrollArea, Shape, Ui, UiBuilder, pos2, vec2};
use levpro_runtime::{ChatId, TurnId};

pub(crate) use self::arguments::{Arguments, describe_call, escape_invisible};
use self::turn::TurnView;
use super::action::Actions;
use super::state::State;
use super::theme::{COLUMN_WIDTH, CONTROL_RADIUS, colors};
use super::widgets::{Button, Icon, centered_column, marking};

const MARGIN: f32 = 24.0;
/// Turns this near the edge are laid out too, so that Tab can reach them.
const OVERSCAN: f32 = 100.0;

#[derive(Default)]
pub(crate) struct Transcript {
    /// The chat and the revision that `slots` mirror.
    mirrored: Option<(ChatId, u64)>,
    slots: Vec<TurnRow>,
    laid_out: Range<usize>,
    offset: f32,
    /// It keeps to the bottom while the chat grows.
    following: bool,
    /// The turn that a search has found, and its query.
    found: Option<(TurnId, String)>,
    reveal: Reveal,
}

/// How far the way to what was found has come.
#[derive(Clone, Copy, Default, PartialEq)]
enum Reveal {
    ToTurn,
    ToWord,
    #[default]
    Done,
}

struct TurnRow {
    turn: TurnId,
    height: f32,
    /// The width at which `height` was measured.
    width: Option<f32>,
    view: Option<Box<TurnView>>,
}

impl Transcript {
    pub(crate) fn follow(&mut self) {
        self.following = true;
    }

    /// Scrolls to the first of the query's words in the turn, once that has come.
    pub(crate) fn reveal(&mut self, found: Option<(TurnId, String)>) {
        (self.found, self.reveal) = (found, Reveal::ToTurn);
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, state: &State, actions: &mut Actions) {
        self.mirror(state);
        let view = ui.max_rect();
        let wanted = self.wanted_offset(ui, view.height());

        // egui would take a jump past the last frame's end for a stretch, and spring back.
        ui.spacing_mut().scroll.kinetic.rubber_band = false;
        let area = ScrollArea::vertical().auto_shrink(false).vertical_scroll_offset(wanted);
        let shown = area.show_viewport(ui, |ui, viewport| self.show_slots(ui, viewport, state, actions));
        let (offset, end) = (shown.state.clamped_offset().y, (shown.content_size.y - view.height()).max(0.0));

        let scrolled_up = offset < wanted.min(end) - 0.5;
        let scrolled_to_end = offset > self.offset && offset >= end - 2.0;
        // What a click unfolds must open below the pointer, not push its own row away.
        let clicked = ui.rect_contains_pointer(view) && ui.input(|input| input.pointer.any_click());
        let is_reading = clicked && !state.is_busy(&state.chat.id);
        self.following = !scrolled_up && !is_reading && (self.following || scrolled_to_end);
        self.offset = offset + shown.inner;
        if shown.inner != 0.0 {
            ui.request_discard("turns above the view were measured");
        }
        if shown.inner != 0.0 || (self.following && (offset - end).abs() > 0.5) {
            ui.request_repaint();
        }
        let edge = view.with_min_y(view.bottom() - 12.0);
        ui.painter().add(Shape::gradient_rect(
            edge,
            Direction::TopDown,
            [Color32::TRANSPARENT, colors(ui).canvas],
        ));
        if !self.following && end - offset > 200.0 && latest_button(ui, view) {
            self.follow();
            ui.request_repaint();
        }
    }

    fn mirror(&mut self, state: &State) {
        let chat = &state.chat;
        match &self.mirrored {
            Some((id, revision)) if *id == chat.id && *revision == chat.revision => return,
            Some((id, _)) if *id == chat.id => {}
            _ => self.follow(),
        }
        self.mirrored = Some((chat.id.clone(), chat.revision));
        let unchanged =
            self.slots.iter().zip(&chat.turns).take_while(|(slot, turn)| slot.turn == turn.id).count();
        self.slots.truncate(unchanged);
        self.slots.extend(chat.turns[unchanged..].iter().map(|turn| TurnRow {
            turn: turn.id.clone(),
            height: turn::guess_height(turn),
            width: None,
            view: None,
        }));
    }

    fn top_of(&self, index: usize) -> f32 {
        MARGIN + self.slots[..index].iter().map(|slot| slot.height).sum::<f32>()
    }

    fn wanted_offset(&mut self, ui: &Ui, view_height: f32) -> f32 {
        let end = (self.top_of(self.slots.len()) - view_height).max(0.0);
        let mut offset = if self.following { end } else { self.offset };
        if let (Some((turn, _)), Reveal::ToTurn) = (&self.found, self.reveal)
            && let Some(index) = self.slots.iter().position(|slot| slot.turn == *turn)
        {
            (offset, self.following, self.reveal) = (self.top_of(index) - MARGIN, false, Reveal::ToWord);
            // A new view lays out all of the turn, and not only what is in sight.
            self.slots[index].view = Some(Box::new(TurnView::unfolded()));
        }
        let pressed = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as f32;
        let pages = pressed(Key::PageDown) - pressed(Key::PageUp);
        self.following &= pages >= 0.0;
        (offset + pages * view_height * 0.85).clamp(0.0, end)
    }

    /// Returns how far to scroll on: by as much as the turns above the view proved taller than was guessed,
    /// and to a word that was found.
    fn show_slots(&mut self, ui: &mut Ui, viewport: Rect, state: &State, actions: &mut Actions) -> f32 {
        let content = ui.max_rect();
        // egui drops a selection when either end of it is not laid out.
        let selecting = ui.with_plugin(|selection: &mut LabelSelectionState| selection.has_selection());
        let kept = if selecting == Some(true) { self.laid_out.clone() } else { 0..0 };

        let (mut top, mut growth_above) = (MARGIN, 0.0);
        let mut laid_out: Option<Range<usize>> = None;
        for (index, (slot, turn)) in self.slots.iter_mut().zip(&state.chat.turns).enumerate() {
            let near = top + slot.height > viewport.top() - OVERSCAN && top < viewport.bottom() + OVERSCAN;
            if near || kept.contains(&index) {
                let place =
                    Rect::from_min_size(content.min + vec2(0.0, top), vec2(content.width(), slot.height));
                let mut turn_ui =
                    ui.new_child(UiBuilder::new().scope_id(ui.scope_id().with(&turn.id)).max_rect(place));
                let view = slot.view.get_or_insert_default();
                let mut show =
                    |ui: &mut Ui| centered_column(ui, COLUMN_WIDTH, |ui| view.show(ui, turn, state, actions));
                match self.found.as_ref().filter(|(found, _)| *found == turn.id) {
                    None => show(&mut turn_ui),
                    Some((_, query)) => {
                        let word =
                            marking(&mut turn_ui, query, show).filter(|_| self.reveal == Reveal::ToWord);
                        let depth = word.map_or(0.0, |word| word.top() - content.top() - viewport.top());
                        growth_above += (depth - viewport.height() / 3.0).max(0.0);
                        self.reveal = Reveal::Done;
                    }
                }

                let height = (turn_ui.min_rect().height() + 12.0).ceil();
                if slot.width != Some(content.width()) && top < viewport.top() {
                    growth_above += height - slot.height;
                }
                (slot.height, slot.width) = (height, Some(content.width()));
                laid_out.get_or_insert(index..index).end = index + 1;
            }
            top += slot.height;
        }
        self.laid_out = laid_out.unwrap_or_default();
        ui.set_min_size(vec2(content.width(), top));
        growth_above
    }
}

fn latest_button(ui: &mut Ui, view: Rect) -> bool {
    let place = Rect::from_center_size(pos2(view.center().x, view.bottom() - 28.0), vec2(34.0, 34.0));
    let frame = Frame::popup(ui.style()).inner_margin(0).corner_radius(CONTROL_RADIUS);
    let button = Button::icon(Icon::ArrowDown, t!("to-latest")).height(32.0);
    frame.show(&mut ui.new_child(UiBuilder::new().max_rect(place)), |ui| button.clicked(ui)).inner
}
