//! What a child process writes to its standard error, kept in a capped file without its secrets.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use levpro_catalog::DataFolder;
use levpro_prompts::hints::clip;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::task::TaskTracker;

use crate::sync::Locked;

const MAX_FILE_BYTES: u64 = 512 * 1024;
const MAX_LINE_BYTES: u64 = 16 * 1024;
/// Shorter values are flags such as "1", and hiding those would garble the log.
const MIN_SECRET_BYTES: usize = 6;
/// No word holds a secret of this length by chance.
const UNMISTAKABLE_SECRET_BYTES: usize = 20;
/// Enough to reach past a stack trace to its message.
const RECENT_LINES: usize = 12;
const RECENT_LINE_CHARS: usize = 200;
const LAST_WORDS_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct ServerLog {
    path: PathBuf,
    /// Of this run alone.
    recent: Arc<Mutex<VecDeque<String>>>,
    draining: TaskTracker,
}

impl ServerLog {
    pub(crate) fn new(data: &DataFolder, name: &str) -> Self {
        let name = name.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
        Self {
            path: data.logs().join(format!("server-{name}.log")),
            recent: Arc::default(),
            draining: TaskTracker::new(),
        }
    }

    /// Reads to the end even when the log cannot be written, since a full pipe would block the child.
    pub(crate) fn drain<R: AsyncRead + Unpin>(
        self,
        stderr: R,
        secrets: Vec<String>,
    ) -> impl Future<Output = ()> {
        self.draining.clone().track_future(async move {
            let mut stderr = BufReader::new(stderr);
            let mut line = Vec::new();
            while let Ok(1..) = (&mut stderr).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await {
                self.write(without_secrets(&String::from_utf8_lossy(&line), &secrets).trim_end());
                line.clear();
            }
        })
    }

    pub(crate) fn write(&self, line: &str) {
        if let Err(error) = self.append(&format!("{line}\n")) {
            tracing::debug!("cannot write {}: {error}", self.path.display());
        }
        let mut recent = self.recent.locked();
        recent.extend((!line.is_empty()).then(|| clip(line, RECENT_LINE_CHARS)));
        if recent.len() > RECENT_LINES {
            recent.pop_front();
        }
    }

    /// Waits a moment for the last words of a process that has ended.
    pub(crate) async fn drained(&self) {
        self.draining.close();
        let _ = tokio::time::timeout(LAST_WORDS_TIMEOUT, self.draining.wait()).await;
    }

    pub(crate) fn recent(&self) -> String {
        self.recent.locked().make_contiguous().join("\n")
    }

    pub(crate) fn tail(&self, lines: usize) -> String {
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        let all: Vec<&str> = text.lines().collect();
        all[all.len().saturating_sub(lines)..].join("\n")
    }

    pub(crate) fn path(&self) -> &std::path::Path {
        &self.path
    }

    fn append(&self, text: &str) -> io::Result<()> {
        match fs::metadata(&self.path) {
            Ok(file) if file.len() > MAX_FILE_BYTES => {
                fs::rename(&self.path, self.path.with_extension("old.log"))?
            }
            Ok(_) => {}
            Err(_) => self.path.parent().map_or(Ok(()), fs::create_dir_all)?,
        }
        File::options().create(true).append(true).open(&self.path)?.write_all(text.as_bytes())
    }
}

pub(crate) fn without_secrets(text: &str, secrets: &[String]) -> String {
    let secrets = secrets.iter().filter(|secret| secret.len() >= MIN_SECRET_BYTES);
    secrets.fold(text.to_owned(), |text, secret| without_secret(&text, secret))
}

/// A short password may be an ordinary word, and so is masked only where it is not part of a longer one.
fn without_secret(text: &str, secret: &str) -> String {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let (mut masked, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(secret) {
        let (before, after) = (&text[..start], &text[start + secret.len()..]);
        // In JSON and in addresses, an escape stands where a blank or a sign would.
        let follows_escape =
            ["\\n", "\\r", "\\t", "%20", "%3A", "%3D"].iter().any(|escape| before.ends_with(escape));
        let is_in_word = (before.ends_with(is_letter) && !follows_escape) || after.starts_with(is_letter);
        if !is_in_word || secret.len() >= UNMISTAKABLE_SECRET_BYTES {
            masked.extend([&text[copied..start], "***"]);
            copied = start + secret.len();
        }
    }
    masked + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::without_secrets;

    #[test]
    fn a_password_is_masked_as_a_whole_word_and_a_long_key_anywhere() {
        let secrets = ["postgres", "sk-0123456789abcdefghij"].map(String::from);
        for (text, masked) in [
            ("postgresql.conf, my_postgres, postgres2", "postgresql.conf, my_postgres, postgres2"),
            ("db://me:postgres@host postgres", "db://me:***@host ***"),
            (r"a\npostgres\n p%3Dpostgres", r"a\n***\n p%3D***"),
            ("Bearersk-0123456789abcdefghijx", "Bearer***x"),
        ] {
            assert_eq!(without_secrets(text, &secrets), masked);
        }
    }
}
