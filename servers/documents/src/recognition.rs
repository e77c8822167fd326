//! Reads what a file holds only as a picture: by Tesseract, or else by a model that sees.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::parser::{Parsed, Wanted};
use crate::read::pdf::{self, Caveat};
use crate::{ReadError, Reader, is_picture};

/// Of one document. The others keep their remark that they were not read.
const MOST_PAGES: usize = 100;

pub struct Reading {
    pub text: Result<String, ReadError>,
    /// The time ran out before all of it was recognised.
    pub is_unfinished: bool,
}

impl Reader {
    /// Of a PDF or a picture. No page is begun after `deadline`.
    pub fn recognise(&self, name: &str, bytes: &[u8], deadline: Option<Instant>) -> Reading {
        let mut is_unfinished = false;
        let mut print = |page| {
            is_unfinished |= deadline.is_some_and(|deadline| Instant::now() >= deadline);
            (!is_unfinished).then(|| self.print_on(name, bytes, page)).flatten()
        };
        let text = if is_picture(bytes) {
            let marked = |text| format!("[Recognised from a picture, and may have mistakes.]\n{text}\n");
            print(None).map(marked).ok_or(ReadError::Binary)
        } else {
            self.parse(name, bytes, Wanted::Pages).and_then(|parsed| {
                let Parsed::Pages(mut pages) = parsed else { return Err(ReadError::Crashed) };
                for page in pages.iter_mut().filter(|page| page.caveat.is_some()).take(MOST_PAGES) {
                    // What the file itself says is exact, so it gives way only to more.
                    let is_better =
                        |text: &String| page.caveat == Some(Caveat::Garbled) || text.len() > page.text.len();
                    if let Some(text) = print(Some(page.number)).filter(is_better) {
                        (page.text, page.caveat) = (text, Some(Caveat::Recognised));
                    }
                }
                pdf::join(&pages)
            })
        };
        Reading { text, is_unfinished }
    }

    fn print_on(&self, name: &str, bytes: &[u8], page: Option<u32>) -> Option<String> {
        let text = match self.parse(name, bytes, Wanted::Print(page)).ok()? {
            Parsed::Text(text) => text,
            Parsed::Picture(base64) => {
                ask_model(&self.executable, self.data_folder.as_deref()?, &base64).ok()?
            }
            Parsed::Sheets(_) | Parsed::Pages(_) => return None,
        };
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}

/// Empty if no installed model sees.
fn ask_model(executable: &Path, data_folder: &Path, base64: &str) -> io::Result<String> {
    let mut command = Command::new(executable);
    command.arg("transcribe").env("LEVPRO_HOME", data_folder);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let sent = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?.write_all(base64.as_bytes());
    let output = child.wait_with_output()?;
    sent.map(|()| String::from_utf8_lossy(&output.stdout).into_owned())
}
