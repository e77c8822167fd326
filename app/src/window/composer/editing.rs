//! The message field's clipboard: its menu, and pastes that are too long for it.

use egui::text::{CCursor, CCursorRange};
use egui::{Event, Id, Response, TextBuffer, TextEdit, Ui, ViewportCommand};

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use levpro_runtime::AttachmentSource;

use crate::window::action::Actions;
use crate::window::saved::Draft;
use crate::window::shortcuts::Shortcut;
use crate::window::widgets::{Icon, Row, context_menu};

/// The field is laid out whole at every key.
const LONGEST_PASTE_BYTES: usize = 20_000;

/// Pictures, and long texts.
pub(super) fn attach_pastes(ui: &Ui, draft: &mut Draft) {
    ui.input_mut(|input| {
        input.events.retain(|event| match event {
            Event::Paste(text) if text.len() > LONGEST_PASTE_BYTES => {
                draft.pasted.push(text.as_str().into());
                false
            }
            Event::PasteImage(picture) => {
                let name = format!("picture-{}.png", draft.fetched.len() + 1);
                draft.fetched.extend(png(picture).map(|bytes| AttachmentSource::Bytes { name, bytes }));
                false
            }
            _ => true,
        });
    });
}

fn png(picture: &egui::ColorImage) -> Option<Vec<u8>> {
    let (mut bytes, [width, height]) = (Vec::new(), picture.resolution().map(|side| side as u32));
    let encoder = PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Sub);
    encoder.write_image(picture.as_raw(), width, height, image::ExtendedColorType::Rgba8).ok()?;
    Some(bytes)
}

pub(super) fn selection(ui: &Ui, field: Id) -> Option<CCursorRange> {
    TextEdit::load_state(ui, field)?.cursor.char_range()
}

/// `before` is the selection as the frame began. Returns whether the field should get the keyboard back.
pub(super) fn menu(
    ui: &Ui,
    field: &Response,
    before: Option<CCursorRange>,
    text: &mut String,
    actions: &mut Actions,
) -> bool {
    let mut range = before.unwrap_or_default();
    let (selected, mut has_chosen) = (range.slice_str(text).to_owned(), false);
    context_menu(ui, field, |ui| {
        let has_selection = !selected.is_empty();
        let mut row =
            |is_enabled, name, icon| ui.add_enabled(is_enabled, Row::new(name).icon(icon)).clicked();
        let (cuts, copies) =
            (row(has_selection, t!("cut"), Icon::Scissors), row(has_selection, t!("copy"), Icon::Copy));
        let (pastes, selects) = (
            row(true, t!("paste"), Icon::Clipboard),
            row(!text.is_empty(), t!("select-all"), Icon::TextCursor),
        );
        if cuts || copies {
            ui.copy_text(selected);
        }
        if cuts {
            range = CCursorRange::one(text.delete_selected(&range));
        } else if selects {
            range = CCursorRange::two(CCursor::default(), CCursor::end_of_str(text));
        } else if pastes {
            ui.send_viewport_cmd(ViewportCommand::RequestPaste);
        }
        has_chosen = cuts || copies || pastes || selects;
        ui.separator();
        Shortcut::Attach.show_row(ui, actions);
    });
    // The right button would otherwise move the cursor, and so end the selection that it was pressed for.
    if has_chosen || ui.input(|input| input.pointer.secondary_down() || input.pointer.secondary_released()) {
        let mut state = TextEdit::load_state(ui, field.id).unwrap_or_default();
        state.cursor.set_char_range(Some(range));
        state.store(ui, field.id);
    }
    has_chosen
}
