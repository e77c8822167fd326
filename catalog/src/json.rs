//! JSON as people save it, and the version that every stored file carries.

use std::path::Path;

use serde::Serialize;
use serde::de::{DeserializeOwned, Error as _};
use serde_json::Value;

use crate::error::{Error, Result};

/// The format of mcp.json, mcp-catalog.json and the manifests.
pub(crate) const FORMAT: u64 = 1;

/// Parses JSON in UTF-8 or UTF-16, with or without a byte order mark, comments and trailing commas.
pub fn parse_saved_json<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    let text = decode(bytes).ok_or_else(|| serde_json::Error::custom("it is neither UTF-8 nor UTF-16"))?;
    serde_json::from_slice(&blank_out_extras(text.into_bytes()))
}

/// Parses one of our files, refusing a format newer than ours.
pub(crate) fn parse_stored<T: DeserializeOwned>(path: &Path, bytes: &[u8]) -> Result<T> {
    let malformed =
        |error: serde_json::Error| Error::Malformed { path: path.into(), reason: error.to_string() };
    let value: Value = parse_saved_json(bytes).map_err(malformed)?;
    match value["version"].as_u64() {
        Some(version) if version > FORMAT => Err(Error::NewerFormat { path: path.into(), version }),
        _ => serde_json::from_value(value).map_err(malformed),
    }
}

pub(crate) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our files hold only strings, numbers, lists and maps") + "\n"
}

pub(crate) fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| match bytes.as_chunks() {
        (pairs, []) => char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect(),
        _ => None,
    };
    // JSON starts with an ASCII character, so a zero byte gives away UTF-16 that has no mark.
    let text: String = match bytes {
        [0xFF, 0xFE, ..] | [_, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, _, ..] => utf16(u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).ok()?.to_owned(),
    };
    Some(text.trim_start_matches('\u{feff}').to_owned())
}

pub(crate) fn without_comments(text: &str) -> String {
    String::from_utf8_lossy(&blank_out_extras(text.into())).into_owned()
}

pub(crate) fn has_comments(bytes: &[u8]) -> bool {
    // Every comment starts with a slash, and a slash in a string stays.
    decode(bytes).is_some_and(|text| text.matches('/').count() > without_comments(&text).matches('/').count())
}

/// The start of `text` up to the brace that closes its first one. It must hold no comments.
pub(crate) fn bracketed(text: &str) -> Option<&str> {
    let (mut depth, mut at) = (0_usize, 0);
    while let Some(rest @ [byte, ..]) = text.as_bytes().get(at..) {
        match byte {
            b'{' => depth += 1,
            b'}' if depth <= 1 => return text.get(..=at),
            b'}' => depth -= 1,
            _ => {}
        }
        at += if *byte == b'"' { string_length(rest) } else { 1 };
    }
    None
}

/// Turns comments and trailing commas into spaces, so that errors keep their line and column.
fn blank_out_extras(mut text: Vec<u8>) -> Vec<u8> {
    let mut last_comma = None;
    let mut at = 0;
    // Without this, each `/*` that is never closed would be followed to the end of the text.
    let comments_end = text.windows(2).rposition(|pair| pair == b"*/").unwrap_or(0);
    while at < text.len() {
        let rest = &text[at..];
        if (at < comments_end || !rest.starts_with(b"/*"))
            && let Some(length) = comment_length(rest)
        {
            text[at..at + length].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            at += length;
            continue;
        }
        let length = if rest[0] == b'"' { string_length(rest) } else { 1 };
        match (rest[0], last_comma) {
            (byte, _) if byte.is_ascii_whitespace() => {}
            (b',', _) => last_comma = Some(at),
            (b'}' | b']', Some(comma)) => (text[comma], last_comma) = (b' ', None),
            _ => last_comma = None,
        }
        at += length;
    }
    text
}

fn comment_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'/', b'/', ..] => Some(text.iter().take_while(|byte| !b"\r\n".contains(byte)).count()),
        [b'/', b'*', body @ ..] => Some(body.windows(2).position(|pair| pair == b"*/")? + 4),
        _ => None,
    }
}

/// A string that is never closed ends with its line, so that it spoils no other.
fn string_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && !b"\"\n".contains(&text[at]) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let text = "// mine\r\n{ \"url\": \"http://a/*b*/,]\", /* Ключ\r\n */ \"имя\": [\"\\\"😀\\\\\", 2, // two\r\n ], }";
        let expected = json!({ "url": "http://a/*b*/,]", "имя": ["\"😀\\", 2] });
        for text in [text.to_owned(), format!("\u{feff}{text}")] {
            let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
            for saved in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
                assert_eq!(parse_saved_json::<Value>(&saved).unwrap(), expected);
            }
        }
    }

    #[test]
    fn a_file_cut_anywhere_is_an_error() {
        let whole = r#"{"ключ": "a\"b", /* note */ "list": [1,], }"#.as_bytes();
        for length in 0..whole.len() {
            assert!(parse_saved_json::<Value>(&whole[..length]).is_err(), "{length}");
        }
    }

    #[test]
    fn an_error_keeps_its_line() {
        assert_eq!(parse_saved_json::<Value>(b"/* 1\n2 */ {\n oops }").unwrap_err().line(), 3);
    }
}
