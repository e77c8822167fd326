//! Replaces text in a DOCX file and leaves all else as it is. Word splits a phrase over runs as it pleases.

use std::ops::Range;

use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event;
use zip::CompressionMethod;

use crate::archive::Archive;
use crate::{Error, ReadError};

const MAX_XML_MIB: u64 = 64;
const PARTS: [&str; 5] = ["word/document", "word/header", "word/footer", "word/footnotes", "word/endnotes"];
const OPEN_TEXT: &str = "<w:t xml:space=\"preserve\">";

/// A `w:t` element.
struct Run {
    element: Range<usize>,
    /// Where its text lies in the text of the whole part.
    text: Range<usize>,
}

/// The changed file, and how often `old` was found. The new text takes the format of the old one's start.
pub fn replace_text(path: &str, docx: &[u8], old: &str, new: &str) -> Result<(Vec<u8>, usize), Error> {
    if old.is_empty() || old.contains('\n') {
        return Err(Error::Refused("Give the text to replace, from within one paragraph.".into()));
    }
    let (new, mut count) = (super::blocks::printable(new), 0);
    let mut replace = || -> Result<Vec<u8>, ReadError> {
        let has_text =
            |name: &str| name.ends_with(".xml") && PARTS.iter().any(|start| name.starts_with(start));
        Archive::open(docx, MAX_XML_MIB)?.rewrite(has_text, CompressionMethod::Deflated, |xml| {
            let (text, runs) = runs_of(xml)?;
            let found: Vec<Range<usize>> =
                text.match_indices(old).map(|(at, _)| at..at + old.len()).collect();
            count += found.len();
            Ok(replaced(xml, &text, &runs, &found, &new))
        })
    };
    let bytes = replace().map_err(|error| error.in_file(path))?;
    if count == 0 {
        return Err(Error::Refused(format!(
            "{path} does not hold that text. Copy it exactly, without any Markdown marks."
        )));
    }
    Ok((bytes, count))
}

fn runs_of(xml: &str) -> Result<(String, Vec<Run>), quick_xml::Error> {
    let (mut reader, mut text, mut runs) = (Reader::from_str(xml), String::new(), Vec::new());
    loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event()? {
            Event::Start(tag) if tag.name().into_inner() == "w:t" => {
                let from = text.len();
                text += &unescape(&reader.read_text(tag.name())?)?;
                runs.push(Run { element: start..reader.buffer_position() as usize, text: from..text.len() });
            }
            Event::End(tag) if tag.name().into_inner() == "w:p" => text.push('\n'),
            Event::Empty(tag) if matches!(tag.name().into_inner(), "w:br" | "w:tab") => text.push('\n'),
            Event::Eof => return Ok((text, runs)),
            _ => {}
        }
    }
}

fn replaced(xml: &str, text: &str, runs: &[Run], found: &[Range<usize>], new: &str) -> String {
    let (mut output, mut copied) = (String::new(), 0);
    for run in runs {
        let later = &found[found.partition_point(|hit| hit.end <= run.text.start)..];
        let (mut own, mut at) = (String::new(), run.text.start);
        for hit in later.iter().take_while(|hit| hit.start < run.text.end) {
            if hit.start >= at {
                own = own + &text[at..hit.start] + new;
            }
            at = hit.end.min(run.text.end);
        }
        if at > run.text.start {
            let own =
                escape(own + &text[at..run.text.end]).replace('\n', &format!("</w:t><w:br/>{OPEN_TEXT}"));
            output = output + &xml[copied..run.element.start] + OPEN_TEXT + &own + "</w:t>";
            copied = run.element.end;
        }
    }
    output + &xml[copied..]
}
