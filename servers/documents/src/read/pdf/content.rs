//! Mends a page's drawing commands before its text is taken from them.
//!
//! Some programs make text bold by printing it several times, slightly shifted. And OCR puts its text over a
//! scan in an invisible mode, which the extractor passes over.

use std::collections::VecDeque;

use lopdf::content::{Content, Operation};
use lopdf::{Document, Object};

use super::numbers;

const INVISIBLE: i64 = 3;
/// As a share of the font's size. The narrowest letters are twice as wide.
const MAX_OVERPRINT_SHIFT: f32 = 0.1;
/// In thousandths of the font's size. Kerning is less.
const MIN_STEP_BACK: f32 = 240.0;
/// Copies follow each other closely, and a page may have thousands of commands.
const MAX_COMPARED: usize = 200;

type Matrix = [f32; 6];
const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

/// Returns whether anything was changed.
pub(super) fn mend(document: &mut Document) -> bool {
    let mut is_changed = false;
    for page in document.get_pages().into_values() {
        if let Some(content) = mended(&document.get_page_content(page)) {
            is_changed |= document.change_page_content(page, content).is_ok();
        }
    }
    for stream in document.objects.values_mut().filter_map(|object| object.as_stream_mut().ok()) {
        if stream.dict.get(b"Subtype").and_then(Object::as_name).is_ok_and(|kind| kind == b"Form")
            && let Some(content) = stream.get_plain_content().ok().and_then(|content| mended(&content))
        {
            stream.set_plain_content(content);
            is_changed = true;
        }
    }
    is_changed
}

fn mended(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut content = Content::decode(bytes).ok()?;
    let mut is_changed = false;
    for operation in &mut content.operations {
        is_changed |= drop_inner_copy(operation);
    }
    let Survey { overprinted, is_mostly_invisible } = survey(&content.operations);
    if !is_changed && overprinted.is_empty() && !is_mostly_invisible {
        return None;
    }
    for (index, length) in overprinted {
        shorten(&mut content.operations[index], length);
    }
    if is_mostly_invisible {
        for operation in content.operations.iter_mut().filter(|operation| operation.operator == "Tr") {
            operation.operands = vec![0.into()];
        }
    }
    content.encode().ok()
}

/// One command may print a word, step back over it, and print it again.
fn drop_inner_copy(operation: &mut Operation) -> bool {
    let Some(Object::Array(parts)) = operation.operands.first_mut() else { return false };
    let Some(step) = parts.iter().position(|part| part.as_float().is_ok_and(|back| back > MIN_STEP_BACK))
    else {
        return false;
    };
    let is_copy = step > 0 && shown_bytes(&parts[..step]) == shown_bytes(&parts[step + 1..]);
    if is_copy {
        parts.drain(..=step);
    }
    is_copy
}

/// Takes `length` bytes off the end of a command's text.
fn shorten(operation: &mut Operation, mut length: usize) {
    let parts = match &mut operation.operands[..] {
        [Object::Array(parts)] => &mut parts[..],
        parts => parts,
    };
    for part in parts.iter_mut().rev() {
        if let Object::String(bytes, _) = part {
            let taken = length.min(bytes.len());
            bytes.truncate(bytes.len() - taken);
            length -= taken;
        }
    }
}

struct Survey {
    /// The commands whose text is printed again later, each with how many of its last bytes are.
    overprinted: Vec<(usize, usize)>,
    is_mostly_invisible: bool,
}

#[derive(Clone, Copy)]
struct Graphics {
    transform: Matrix,
    font_size: f32,
    leading: f32,
    is_invisible: bool,
}

/// Only a line's start is known, so a command is placed by that and by its turn since then.
struct Printed {
    index: usize,
    text: Vec<u8>,
    turn: usize,
    x: f32,
    y: f32,
}

fn survey(operations: &[Operation]) -> Survey {
    let mut state = Graphics { transform: IDENTITY, font_size: 0.0, leading: 0.0, is_invisible: false };
    let (mut saved, mut line) = (Vec::new(), IDENTITY);
    let mut printed: VecDeque<Printed> = VecDeque::new();
    let (mut turn, mut overprinted, mut balance) = (0, Vec::new(), 0_i64);
    for (index, Operation { operator, operands }) in operations.iter().enumerate() {
        let (last, earlier_line) =
            (operands.last().and_then(|last| last.as_float().ok()).unwrap_or(0.0), line);
        match &**operator {
            "q" => saved.push(state),
            "Q" => state = saved.pop().unwrap_or(state),
            "cm" => state.transform = product(numbers(operands).unwrap_or(IDENTITY), state.transform),
            "Tf" => state.font_size = last,
            "TL" => state.leading = last,
            "Tr" => state.is_invisible = last as i64 == INVISIBLE,
            "BT" | "Tm" => (line, turn) = (numbers(operands).unwrap_or(IDENTITY), 0),
            "Td" | "TD" => {
                let [x, y] = numbers(operands).unwrap_or_default();
                line = product([1.0, 0.0, 0.0, 1.0, x, y], line);
                if operator == "TD" {
                    state.leading = -y;
                }
            }
            "T*" | "'" | "\"" => line = product([1.0, 0.0, 0.0, 1.0, 0.0, -state.leading], line),
            "Tj" | "TJ" => {
                let text = shown_bytes(operands);
                balance += if state.is_invisible { text.len() as i64 } else { -(text.len() as i64) };
                let [_, _, up_x, up_y, x, y] = product(line, state.transform);
                let reach = MAX_OVERPRINT_SHIFT * state.font_size.abs() * up_x.hypot(up_y);
                let is_near =
                    |other: &Printed| other.turn == turn && (x - other.x).hypot(y - other.y) < reach;
                if let Some(at) =
                    printed.iter().rposition(|other| is_near(other) && text.starts_with(&other.text))
                {
                    let copy = &printed[at];
                    overprinted.push((copy.index, copy.text.len()));
                    // Some programs join a word's first copy to the last copy of the word before.
                    if let Some(before) = at.checked_sub(1).map(|at| &printed[at])
                        && !is_near(before)
                        && (before.y - y).abs() < reach
                        && before.text.len() > copy.text.len()
                        && before.text.ends_with(&copy.text)
                    {
                        overprinted.push((before.index, copy.text.len()));
                    }
                }
                if printed.len() == MAX_COMPARED {
                    printed.pop_front();
                }
                printed.push_back(Printed { index, text, turn, x, y });
                turn += 1;
            }
            _ => {}
        }
        if line != earlier_line || matches!(&**operator, "Td" | "TD") {
            turn = 0;
        }
    }
    Survey { overprinted, is_mostly_invisible: balance > 0 }
}

fn shown_bytes(operands: &[Object]) -> Vec<u8> {
    let parts = operands.first().and_then(|first| first.as_array().ok()).map_or(operands, Vec::as_slice);
    parts.iter().filter_map(|part| part.as_str().ok()).flatten().copied().collect()
}

fn product([a, b, c, d, e, f]: Matrix, by: Matrix) -> Matrix {
    let apply = |x: f32, y: f32| [x * by[0] + y * by[2], x * by[1] + y * by[3]];
    let ([a, b], [c, d], [e, f]) = (apply(a, b), apply(c, d), apply(e, f));
    [a, b, c, d, e + by[4], f + by[5]]
}
