//! Turns into plain text what the office parser would drop: superscripts, symbols, ticks and comments.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesStart, Event};
use zip::CompressionMethod;

use super::symbols::symbol;
use crate::ReadError;
use crate::archive::{Archive, damaged};

/// These read rightly on the line.
const NEEDS_NO_MARK: [&str; 7] = ["st", "nd", "rd", "th", "®", "™", ""];

/// A copy of the archive, for the parser.
pub(super) fn spelled_out(archive: &mut Archive) -> Result<Vec<u8>, ReadError> {
    let comments = comments(&archive.xml("word/comments.xml")?).map_err(damaged)?;
    let has_runs = |name: &str| {
        let starts = ["word/document", "word/footnotes", "word/endnotes", "ppt/slides/slide", "content"];
        name.ends_with(".xml") && starts.iter().any(|start| name.starts_with(start))
    };
    archive.rewrite(has_runs, CompressionMethod::Stored, |xml| Speller::new(&comments).rewrite(xml))
}

pub(super) fn spelled_out_rtf(bytes: &[u8]) -> Vec<u8> {
    static RAISED: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        regex::bytes::Regex::new(r"(?-u)(\\super(?:\\[a-z]+-?\d*)*) ([-+\d])").expect("a fixed pattern")
    });
    RAISED.replace_all(bytes, b"$1 ^$2").into_owned()
}

/// Word's headers and footers. Each section of a document repeats them.
pub(super) fn margins(archive: &mut Archive) -> Result<Vec<String>, ReadError> {
    let mut texts = Vec::new();
    for start in ["word/header", "word/footer"] {
        for name in archive.names().iter().filter(|name| name.starts_with(start) && name.ends_with(".xml")) {
            texts.push(words(&archive.xml(name)?).map_err(damaged)?);
        }
    }
    let mut seen = HashSet::new();
    texts.retain(|text| seen.insert(text.clone()));
    Ok(texts)
}

/// By their ids.
fn comments(xml: &str) -> Result<HashMap<String, String>, quick_xml::Error> {
    let (mut reader, mut comments) = (Reader::from_str(xml), HashMap::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) if tag.name().into_inner() == "w:comment" => {
                let text = words(&reader.read_text(tag.name())?)?.replace('\n', " ");
                let author = attribute(&tag, "w:author").unwrap_or_default();
                comments.insert(
                    attribute(&tag, "w:id").unwrap_or_default(),
                    format!(" [Comment by {author}: {text}]"),
                );
            }
            Event::Eof => return Ok(comments),
            _ => {}
        }
    }
}

fn words(xml: &str) -> Result<String, quick_xml::Error> {
    let (mut reader, mut text) = (Reader::from_str(xml), String::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) => match tag.local_name().into_inner() {
                "t" => text += &unescape(&reader.read_text(tag.name())?)?,
                // Tab stops, and the second copy of a text box.
                "pPr" | "Fallback" => _ = reader.read_to_end(tag.name())?,
                _ => {}
            },
            Event::Empty(tag) if matches!(tag.local_name().into_inner(), "tab" | "br") => text.push(' '),
            Event::End(tag) if tag.local_name().into_inner() == "p" => text.push('\n'),
            Event::Eof => return Ok(text.trim().to_owned()),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(unescape(&tag.try_get_attribute(name).ok()??.value).ok()?.into_owned())
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Level {
    #[default]
    Line,
    Raised,
    Lowered,
}

/// Copies the XML of Word, PowerPoint or OpenDocument, and adds text to it.
struct Speller<'a> {
    comments: &'a HashMap<String, String>,
    copy: String,
    /// Of the present run, and of the latest that had text.
    level: Level,
    earlier_level: Level,
    follows_digit: bool,
    /// A check box that is written once its field's start has ended.
    tick: Option<bool>,
    /// OpenDocument raises text by named styles.
    style: String,
    raised_styles: HashSet<String>,
}

impl<'a> Speller<'a> {
    fn new(comments: &'a HashMap<String, String>) -> Self {
        Self {
            comments,
            copy: String::new(),
            level: Level::Line,
            earlier_level: Level::Line,
            follows_digit: false,
            tick: None,
            style: String::new(),
            raised_styles: HashSet::new(),
        }
    }

    fn rewrite(mut self, xml: &str) -> Result<String, quick_xml::Error> {
        let (mut reader, mut copied) = (Reader::from_str(xml), 0);
        loop {
            let event = reader.read_event()?;
            let end = reader.buffer_position() as usize;
            let (source, rest) =
                (xml.get(copied..end).unwrap_or_default(), xml.get(end..).unwrap_or_default());
            copied = end;
            match &event {
                Event::Empty(tag) => {
                    self.note(tag);
                    match self.replacement(tag) {
                        Some(text) => self.add_text(&text),
                        None => self.copy += source,
                    }
                }
                Event::Start(tag) => {
                    self.note(tag);
                    self.copy += source;
                    self.mark_level(tag, rest.split('<').next().unwrap_or_default());
                }
                Event::End(tag) => {
                    self.copy += source;
                    if tag.name().into_inner() == "w:fldChar"
                        && let Some(is_ticked) = self.tick.take()
                    {
                        self.add_tick(is_ticked);
                    }
                }
                Event::Eof => return Ok(self.copy),
                // The copy is UTF-8, whatever this says.
                Event::Decl(_) => {}
                _ => self.copy += source,
            }
        }
    }

    fn note(&mut self, tag: &BytesStart) {
        let value = |name| attribute(tag, name).unwrap_or_default();
        match tag.name().into_inner() {
            "w:p" | "a:p" => (self.earlier_level, self.follows_digit) = (Level::Line, false),
            "w:r" | "a:r" | "a:fld" => self.level = Level::Line,
            "w:vertAlign" if value("w:val") == "superscript" => self.level = Level::Raised,
            "w:vertAlign" if value("w:val") == "subscript" => self.level = Level::Lowered,
            "a:rPr" if value("baseline").parse().is_ok_and(|shift: i32| shift > 0) => {
                self.level = Level::Raised
            }
            "w:checkBox" => self.tick = Some(false),
            "w:default" | "w:checked" if self.tick.is_some() => {
                self.tick = Some(!matches!(&*value("w:val"), "0" | "false" | "off"));
            }
            "style:style" => self.style = value("style:name"),
            "style:text-properties" => {
                let position = value("style:text-position");
                if position.starts_with("super") || position.starts_with(|first| ('1'..='9').contains(&first))
                {
                    self.raised_styles.insert(self.style.clone());
                }
            }
            _ => {}
        }
    }

    fn replacement(&self, tag: &BytesStart) -> Option<String> {
        match tag.name().into_inner() {
            "w:noBreakHyphen" => Some("-".to_owned()),
            "w:commentReference" => self.comments.get(&attribute(tag, "w:id")?).cloned(),
            "w:sym" => {
                let known = symbol(&attribute(tag, "w:font")?, &attribute(tag, "w:char")?);
                Some(known.map_or("[symbol]".to_owned(), String::from))
            }
            _ => None,
        }
    }

    /// `text` is what the element that was just opened starts with.
    fn mark_level(&mut self, tag: &BytesStart, text: &str) {
        let needs_mark = !NEEDS_NO_MARK.contains(&text.trim());
        match tag.name().into_inner() {
            "w:t" | "a:t" if !text.is_empty() => {
                match self.level {
                    level if level == self.earlier_level => {}
                    Level::Raised if needs_mark => self.copy.push('^'),
                    // H2O is clear as it is, and 101 to the base 2 is not.
                    Level::Lowered if self.follows_digit => self.copy.push('_'),
                    _ => {}
                }
                (self.earlier_level, self.follows_digit) = (self.level, text.ends_with(char::is_numeric));
            }
            "text:span"
                if needs_mark
                    && attribute(tag, "text:style-name")
                        .is_some_and(|style| self.raised_styles.contains(&style)) =>
            {
                self.copy.push('^')
            }
            _ => {}
        }
    }

    /// Text at a field's start counts as its instruction, so the box goes in an empty field before it.
    fn add_tick(&mut self, is_ticked: bool) {
        self.copy += r#"<w:fldChar w:fldCharType="end"/>"#;
        self.add_text(if is_ticked { "☒" } else { "☐" });
        self.copy += r#"<w:fldChar w:fldCharType="begin"/>"#;
    }

    fn add_text(&mut self, text: &str) {
        self.copy += &format!(r#"<w:t xml:space="preserve">{}</w:t>"#, escape(text));
    }
}
