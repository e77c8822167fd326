//! What was filled in or noted on a page, which its content does not hold.

use lopdf::{Dictionary, Document, Object, ObjectId};

use super::layout::Piece;
use super::{inherited, rectangle};

const PUSH_BUTTON: i64 = 1 << 16;
const HIDDEN: i64 = 1 << 1;
const SIZE: f32 = 10.0;

pub(super) fn pieces(document: &Document, page: ObjectId, frame: [f32; 4]) -> Vec<Piece> {
    let piece = |annotation: &Dictionary| {
        let text = text(document, annotation)?.split_whitespace().collect::<Vec<_>>().join(" ");
        let [left, bottom, right, top] = rectangle(annotation.get_deref(b"Rect", document).ok()?)?;
        // The baseline of a box's first line.
        let y = top - (top - bottom).min(2.0 * SIZE) / 2.0 - SIZE / 3.0;
        let (x, width) = (left - frame[0], (right - left).min(SIZE));
        (!text.is_empty()).then(|| Piece {
            text: format!(" {text} "),
            x,
            y: y - frame[1],
            width,
            size: SIZE,
            is_turned: false,
        })
    };
    document.get_page_annotations(page).unwrap_or_default().into_iter().filter_map(piece).collect()
}

fn text(document: &Document, annotation: &Dictionary) -> Option<String> {
    let entry = |key: &[u8]| inherited(document, annotation, key);
    let name = |key: &[u8]| entry(key)?.as_name().ok();
    let has_flag = |key: &[u8], flag| {
        entry(key).and_then(|flags| flags.as_i64().ok()).is_some_and(|set| set & flag != 0)
    };
    if has_flag(b"F", HIDDEN) {
        return None;
    }
    match (name(b"Subtype")?, name(b"FT")) {
        (b"Widget", Some(b"Btn")) if has_flag(b"Ff", PUSH_BUTTON) => None,
        (b"Widget", Some(b"Btn")) => {
            let is_ticked = name(b"AS").or_else(|| name(b"V")).is_some_and(|state| state != b"Off");
            Some(if is_ticked { "☒" } else { "☐" }.to_owned())
        }
        (b"Widget", Some(b"Ch")) => Some(choice(entry(b"V")?, entry(b"Opt"))),
        (b"Widget", _) => string(entry(b"V")?),
        (b"FreeText", _) => string(entry(b"Contents")?),
        (b"Link" | b"Popup", _) => None,
        _ => string(entry(b"Contents")?)
            .filter(|note| !note.trim().is_empty())
            .map(|note| format!("[Comment: {note}]")),
    }
}

/// An option may be a pair of the stored value and the one that is shown.
fn choice(value: &Object, options: Option<&Object>) -> String {
    let options = options.and_then(|options| options.as_array().ok()).map_or(&[][..], Vec::as_slice);
    let shown = |stored: &Object| {
        let mut pairs = options.iter().filter_map(|option| option.as_array().ok());
        string(pairs.find(|pair| pair.first() == Some(stored)).and_then(|pair| pair.get(1)).unwrap_or(stored))
    };
    let chosen = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    chosen.iter().filter_map(shown).collect::<Vec<_>>().join(", ")
}

/// Line ends inside a value would otherwise be dropped, and join two words.
fn string(object: &Object) -> Option<String> {
    let bytes = object.as_str().ok()?;
    if bytes.starts_with(b"\xFE\xFF") {
        return lopdf::decode_text_string(object).ok();
    }
    let spaced: Vec<u8> =
        bytes.iter().map(|byte| if byte.is_ascii_whitespace() { b' ' } else { *byte }).collect();
    lopdf::decode_text_string(&Object::string_literal(spaced)).ok()
}
