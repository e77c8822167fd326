//! Reads any file's text, with the parsers in a process of their own.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use levpro_workspace::{Decoded, Encoding, MAX_FILE_MIB, Workspace, is_pdf};
use sha2::{Digest, Sha256};

use crate::parser::{Parsed, Request, Wanted};
use crate::read::scan::is_picture;
use crate::read::{extension, is_document};
use crate::{Error, ReadError, Sheet};

const CACHE_BYTES: usize = 32 << 20;
const CACHE_ENTRIES: usize = 2000;

type Key = [u8; 32];

/// Its calls block, and one document is parsed at a time. The process starts with the first document.
pub struct Reader {
    pub(crate) executable: PathBuf,
    pub(crate) data_folder: Option<PathBuf>,
    pipes: Mutex<Option<(ChildStdin, BufReader<ChildStdout>)>>,
    process: Mutex<Option<Child>>,
    is_stopped: AtomicBool,
    /// By the hash of a document's bytes, the oldest first. Failures are kept too, as they may be slow.
    texts: Mutex<VecDeque<(Key, Result<String, ReadError>)>>,
}

impl Reader {
    /// `executable` must run [`crate::serve_parser`] when it is given the argument `parse`.
    pub fn new(executable: PathBuf) -> Self {
        Self {
            executable,
            data_folder: None,
            pipes: Mutex::default(),
            process: Mutex::default(),
            is_stopped: AtomicBool::new(false),
            texts: Mutex::default(),
        }
    }

    /// Where there is no Tesseract, a model of this data folder then reads scans.
    pub fn with_models_of(mut self, data_folder: Option<PathBuf>) -> Self {
        self.data_folder = data_folder;
        self
    }

    /// The main text of the web page at `url`, as Markdown.
    pub fn article(&self, url: &str, html: &str) -> Result<String, Error> {
        self.parsed_text(url, html.as_bytes(), Wanted::Article).map_err(|error| error.in_file(url))
    }

    /// The text of a document, or of a plain file in the given encoding or the likeliest.
    pub fn read(&self, workspace: &Workspace, path: &str, encoding: Option<&str>) -> Result<Decoded, Error> {
        self.text(path, &workspace.read_bytes(path, MAX_FILE_MIB)?, encoding)
    }

    pub fn text(&self, name: &str, bytes: &[u8], encoding: Option<&str>) -> Result<Decoded, Error> {
        let text = if is_document(name, bytes) || is_picture(bytes) {
            self.cached_text(name, bytes).map(|text| Decoded { text, guess: None })
        } else {
            plain_text(bytes, encoding)
        };
        text.map_err(|error| error.in_file(name))
    }

    /// Like [`Self::text`], but a web page is read as it shows, since nobody will edit it.
    pub fn attachment(&self, name: &str, bytes: &[u8]) -> Result<Decoded, Error> {
        if !matches!(&*extension(name), "html" | "htm" | "xhtml") {
            return self.text(name, bytes, None);
        }
        let guess = plain_text(bytes, None).map_err(|error| error.in_file(name))?.guess;
        let text = self.parsed_text(name, bytes, Wanted::Page).map_err(|error| error.in_file(name))?;
        Ok(Decoded { text, guess })
    }

    pub(crate) fn sheets(&self, name: &str, bytes: &[u8]) -> Result<Vec<Sheet>, Error> {
        match self.parse(name, bytes, Wanted::Sheets).map_err(|error| error.in_file(name))? {
            Parsed::Sheets(sheets) => Ok(sheets),
            _ => Err(ReadError::NotTable.in_file(name)),
        }
    }

    /// Ends the parse that another thread waits for, and refuses later ones.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        self.end_process();
    }

    fn cached_text(&self, name: &str, bytes: &[u8]) -> Result<String, ReadError> {
        let key: Key = Sha256::new().chain_update(extension(name)).chain_update(bytes).finalize().into();
        if let Some((_, text)) = locked(&self.texts).iter().find(|(known, _)| *known == key) {
            return text.clone();
        }
        let text = if is_picture(bytes) || is_pdf(name, bytes) {
            self.recognise(name, bytes, None).text
        } else {
            self.parsed_text(name, bytes, Wanted::Text)
        };
        if matches!(text, Err(ReadError::NoParser(_))) {
            return text;
        }
        let mut texts = locked(&self.texts);
        let size = |text: &Result<String, ReadError>| text.as_ref().map_or(0, String::len);
        let mut held = size(&text) + texts.iter().map(|(_, text)| size(text)).sum::<usize>();
        while (held > CACHE_BYTES || texts.len() >= CACHE_ENTRIES)
            && let Some((_, oldest)) = texts.pop_front()
        {
            held -= size(&oldest);
        }
        texts.push_back((key, text.clone()));
        text
    }

    fn parsed_text(&self, name: &str, bytes: &[u8], wanted: Wanted) -> Result<String, ReadError> {
        match self.parse(name, bytes, wanted)? {
            Parsed::Text(text) => Ok(text),
            _ => Err(ReadError::Crashed),
        }
    }

    pub(crate) fn parse(&self, name: &str, bytes: &[u8], wanted: Wanted) -> Result<Parsed, ReadError> {
        let mut pipes = locked(&self.pipes);
        let (mut input, mut output) = match pipes.take().filter(|_| self.is_running()) {
            Some(open) => open,
            None => self.start().map_err(|error| ReadError::NoParser(error.to_string()))?,
        };
        let request = Request { name: name.to_owned(), wanted, length: bytes.len() as u64 };
        let Ok(answer) = exchange(&mut input, &mut output, &request, bytes) else {
            self.end_process();
            return Err(ReadError::Crashed);
        };
        *pipes = Some((input, output));
        answer
    }

    fn is_running(&self) -> bool {
        locked(&self.process).as_mut().is_some_and(|child| matches!(child.try_wait(), Ok(None)))
    }

    fn start(&self) -> io::Result<(ChildStdin, BufReader<ChildStdout>)> {
        let mut process = locked(&self.process);
        if self.is_stopped.load(Ordering::SeqCst) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let mut command = Command::new(&self.executable);
        command.arg("parse").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let child = process.insert(command.spawn()?);
        let pipes = child.stdin.take().zip(child.stdout.take().map(BufReader::new));
        pipes.ok_or(io::ErrorKind::BrokenPipe.into())
    }

    fn end_process(&self) {
        if let Some(mut child) = locked(&self.process).take() {
            // Either fails only if it has ended already.
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.end_process();
    }
}

fn exchange(
    input: &mut ChildStdin,
    output: &mut BufReader<ChildStdout>,
    request: &Request,
    bytes: &[u8],
) -> io::Result<Result<Parsed, ReadError>> {
    input.write_all((serde_json::to_string(request)? + "\n").as_bytes())?;
    input.write_all(bytes)?;
    let mut answer = String::new();
    output.read_line(&mut answer)?;
    Ok(serde_json::from_str(&answer)?)
}

fn plain_text(bytes: &[u8], encoding: Option<&str>) -> Result<Decoded, ReadError> {
    let Some(label) = encoding else { return Decoded::of(bytes).ok_or(ReadError::Binary) };
    let encoding = Encoding::for_label(label.as_bytes());
    let encoding = encoding.ok_or_else(|| ReadError::UnknownEncoding(label.to_owned()))?;
    Ok(Decoded { text: encoding.decode(bytes).0.into_owned(), guess: None })
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
