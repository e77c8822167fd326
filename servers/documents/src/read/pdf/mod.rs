//! A PDF's text, page by page. What cannot be recovered is said in its place.

mod content;
mod form;
mod layout;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use lopdf::{Dictionary, Document, Object, ObjectId};
use pdf_inspector::TextItem;
use pdf_inspector::types::ItemType;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use self::layout::Piece;
use crate::ReadError;

const PAGE_MARK: &str = "\n[Page ";
/// A page that is mostly one picture, with fewer letters than this, is a scan with a stamp or a footer.
const MIN_LETTERS_BESIDE_PICTURE: usize = 120;
const MAX_NESTING: usize = 32;

/// The page on which this byte of a PDF's text stands.
pub fn page_at(text: &str, offset: usize) -> u32 {
    let marks = text.match_indices(PAGE_MARK).take_while(|(at, _)| *at <= offset);
    let numbers =
        marks.filter_map(|(at, mark)| text[at + mark.len()..].split([']', ' ']).next()?.parse().ok());
    numbers.last().unwrap_or(1)
}

/// Whether a PDF's text says of any page that it was not read.
pub fn has_unread_pages(text: &str) -> bool {
    [Caveat::Garbled, Caveat::Empty, Caveat::MostlyPicture]
        .iter()
        .any(|caveat| text.contains(caveat.remark()))
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Page {
    pub(crate) number: u32,
    pub(crate) text: String,
    pub(crate) caveat: Option<Caveat>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Caveat {
    Garbled,
    Empty,
    MostlyPicture,
    Recognised,
}

impl Caveat {
    /// What follows the page's number in its mark.
    fn remark(self) -> &'static str {
        match self {
            Self::Garbled => {
                " has text that cannot be recovered, because its font does not name its letters. Run it through OCR."
            }
            Self::Empty => " has no text; it may be a scan.",
            Self::MostlyPicture => " is mostly a picture, which was not read; it may be a scan.",
            Self::Recognised => " was recognised from a scan, and may have mistakes.",
        }
    }
}

pub(super) fn text(bytes: &[u8]) -> Result<String, ReadError> {
    join(&pages(bytes)?)
}

pub(crate) fn join(pages: &[Page]) -> Result<String, ReadError> {
    let section = |Page { number, text, caveat }: &Page| {
        let remark = match caveat {
            Some(caveat) => caveat.remark(),
            None if *number == 1 => return text.trim_end().to_owned(),
            None => "",
        };
        format!("[Page {number}{remark}]\n{text}").trim_end().to_owned()
    };
    if pages.iter().all(|page| page.caveat == Some(Caveat::Empty)) {
        return Err(ReadError::Scan);
    }
    Ok(Vec::from_iter(pages.iter().map(section)).join("\n\n") + "\n")
}

pub(crate) fn pages(bytes: &[u8]) -> Result<Vec<Page>, ReadError> {
    let mut document = Document::load_mem(bytes).map_err(damaged)?;
    // A file that is encrypted only to carry permissions has been opened by now.
    if document.is_encrypted() {
        return Err(ReadError::Encrypted);
    }
    let mut mended = Vec::new();
    if content::mend(&mut document) {
        document.save_to(&mut mended).map_err(damaged)?;
    }
    let bytes = if mended.is_empty() { bytes } else { &mended };

    let mut items: HashMap<u32, Vec<TextItem>> = HashMap::new();
    for item in pdf_inspector::extract_text_with_positions_mem(bytes).map_err(damaged)? {
        items.entry(item.page).or_default().push(item);
    }
    let pages = document.get_pages();
    if pages.is_empty() {
        return Err(damaged("it has no pages"));
    }
    let garbled = garbled_pages(bytes, pages.keys().copied())?;
    let mut read = Vec::new();
    for (number, id) in pages {
        let items = items.remove(&number).unwrap_or_default();
        let frame = frame(&document, id);
        let mut pieces: Vec<Piece> = items.iter().filter_map(piece).collect();
        pieces.extend(form::pieces(&document, id, frame));
        let text = layout::text(pieces);
        let caveat = if garbled.contains(&number) || text.contains(char::REPLACEMENT_CHARACTER) {
            Some(Caveat::Garbled)
        } else if text.is_empty() {
            Some(Caveat::Empty)
        } else {
            let is_scan =
                text.chars().count() < MIN_LETTERS_BESIDE_PICTURE && is_mostly_picture(&items, frame);
            is_scan.then_some(Caveat::MostlyPicture)
        };
        read.push(Page { number, text, caveat });
    }
    Ok(read)
}

fn garbled_pages(bytes: &[u8], numbers: impl Iterator<Item = u32>) -> Result<HashSet<u32>, ReadError> {
    const WHOLE_PAGE: [f32; 4] = [-1e5, -1e5, 1e5, 1e5];
    let regions: Vec<_> = numbers.map(|number| (number - 1, vec![WHOLE_PAGE])).collect();
    let mut pages = pdf_inspector::extract_text_in_regions_mem(bytes, &regions).map_err(damaged)?;
    let reason = Some(pdf_inspector::OCR_REASON_SUSPECTED_GARBLED_TEXT);
    pages.retain(|page| page.regions.iter().any(|region| region.ocr_reason.as_deref() == reason));
    Ok(pages.iter().map(|page| page.page + 1).collect())
}

fn piece(item: &TextItem) -> Option<Piece> {
    if !matches!(item.item_type, ItemType::Text) || item.text.trim().is_empty() {
        return None;
    }
    let mut text = plain_letters(&item.text);
    if item.baseline_shift > 0.0
        && text.starts_with(|first: char| first.is_ascii_digit() || "-−+".contains(first))
    {
        text.insert(0, '^');
    }
    if item.is_strikeout {
        text = format!("~~{text}~~");
    }
    let is_turned = (20.0..340.0).contains(&item.rotation);
    let size = if is_turned { item.width } else { item.height };
    Some(Piece {
        text,
        x: item.x,
        y: item.y - item.baseline_shift,
        width: item.width,
        size: size.max(1.0),
        is_turned,
    })
}

/// Ligatures and the positional forms of Arabic, as the letters that a search would give.
fn plain_letters(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.chars() {
        match letter {
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => plain.extend([letter].into_iter().nfkc()),
            _ if letter.is_control() => plain.push(' '),
            _ => plain.push(letter),
        }
    }
    plain
}

fn is_mostly_picture(items: &[TextItem], [left, bottom, right, top]: [f32; 4]) -> bool {
    let pictures = items.iter().filter(|item| matches!(item.item_type, ItemType::Image));
    pictures.map(|item| item.width * item.height).sum::<f32>() * 2.0 > (right - left) * (top - bottom)
}

/// The visible part of a page.
fn frame(document: &Document, page: ObjectId) -> [f32; 4] {
    let named = |key| rectangle(inherited(document, document.get_dictionary(page).ok()?, key)?);
    named(b"CropBox").or_else(|| named(b"MediaBox")).unwrap_or([0.0, 0.0, 595.0, 842.0])
}

/// Left, bottom, right and top.
fn rectangle(object: &Object) -> Option<[f32; 4]> {
    let [x, y, other_x, other_y] = numbers(object.as_array().ok()?)?;
    Some([x.min(other_x), y.min(other_y), x.max(other_x), y.max(other_y)])
}

fn numbers<const N: usize>(objects: &[Object]) -> Option<[f32; N]> {
    objects.iter().map(|object| object.as_float().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Pages and form fields take what they lack from their parents.
fn inherited<'a>(document: &'a Document, node: &'a Dictionary, key: &[u8]) -> Option<&'a Object> {
    let parent = |node: &&'a Dictionary| node.get_deref(b"Parent", document).and_then(Object::as_dict).ok();
    std::iter::successors(Some(node), parent)
        .take(MAX_NESTING)
        .find_map(|node| node.get_deref(key, document).ok())
}

fn damaged(reason: impl ToString) -> ReadError {
    ReadError::damaged("PDF", reason)
}
