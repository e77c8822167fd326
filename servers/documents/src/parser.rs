//! The parser's own process, and what is said to it. Parsers abort, loop and swell on ordinary files.
//!
//! A request is a line of JSON and the document's bytes. An answer is a line of JSON.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc;
use std::time::Duration;
use std::{process, thread};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use crate::read::pdf::{self, Page};
use crate::read::scan;
use crate::{ReadError, Sheet, read, tesseract};

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(60);
const STACK_BYTES: usize = 32 << 20;

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) name: String,
    pub(crate) wanted: Wanted,
    pub(crate) length: u64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Wanted {
    Text,
    /// The text of a web page, and not its source.
    Page,
    /// Of a web page in UTF-8, whose address is the request's name.
    Article,
    Sheets,
    /// Of a PDF.
    Pages,
    /// The print on this page of a PDF, or in a picture.
    Print(Option<u32>),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Parsed {
    Text(String),
    Sheets(Vec<Sheet>),
    Pages(Vec<Page>),
    /// A page that there is no Tesseract to read, as PNG in base64.
    Picture(String),
}

/// Answers requests on standard input until it closes. Ends the process if a parser does not return.
pub fn serve_parser() -> io::Result<()> {
    limit_memory()?;
    let (sender, requests) = mpsc::channel();
    // It reads on during a parse, so that a parser that loops still ends with its owner.
    thread::spawn(move || {
        while next_request(&mut io::stdin().lock()).is_ok_and(|request| sender.send(request).is_ok()) {}
        process::exit(0);
    });
    for (request, bytes) in requests {
        let (sender, answer) = mpsc::channel();
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || _ = sender.send(parse(&request, &bytes)))?;
        let mut line = serde_json::to_vec(&answer.recv_timeout(TIME_LIMIT).map_err(io::Error::other)?)?;
        line.push(b'\n');
        io::stdout().write_all(&line)?;
    }
    Ok(())
}

fn next_request(input: &mut impl BufRead) -> io::Result<(Request, Vec<u8>)> {
    let (mut line, mut bytes) = (String::new(), Vec::new());
    input.read_line(&mut line)?;
    let request: Request = serde_json::from_str(&line)?;
    input.take(request.length).read_to_end(&mut bytes)?;
    Ok((request, bytes))
}

fn parse(request: &Request, bytes: &[u8]) -> Result<Parsed, ReadError> {
    match request.wanted {
        Wanted::Text => read::text(&request.name, bytes).map(Parsed::Text),
        Wanted::Page => read::page(bytes).map(Parsed::Text),
        Wanted::Sheets => read::sheets(&request.name, bytes).map(Parsed::Sheets),
        Wanted::Article => read::article(&request.name, bytes).map(Parsed::Text),
        Wanted::Pages => pdf::pages(bytes).map(Parsed::Pages),
        Wanted::Print(number) => match scan::page(bytes, number) {
            None => Ok(Parsed::Text(String::new())),
            Some(png) if tesseract::languages().is_empty() => {
                Ok(Parsed::Picture(BASE64_STANDARD.encode(png)))
            }
            Some(png) => tesseract::recognise(&png).map(Parsed::Text).map_err(|_| ReadError::Crashed),
        },
    }
}

#[cfg(target_os = "linux")]
fn limit_memory() -> io::Result<()> {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    const MEMORY_BYTES: u64 = 1 << 30;
    for (resource, wanted) in [(Resource::Data, MEMORY_BYTES), (Resource::Core, 0)] {
        let limit = Some(getrlimit(resource).maximum.map_or(wanted, |present| present.min(wanted)));
        setrlimit(resource, Rlimit { current: limit, maximum: limit })?;
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
fn limit_memory() -> io::Result<()> {
    Ok(())
}
