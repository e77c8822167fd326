//! What the window needs of the desktop. All of it can block, so it is done on other threads.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use levpro_runtime::{ChatId, ExportFormat, TurnId};

use super::wording::file_name;

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Shows the system's file picker.
    Pick(Purpose),
    /// Shows a folder in the file manager, or a document in its own app.
    Open(PathBuf),
    /// Shows an `http` or `https` address in the browser.
    Browse(String),
    Copy {
        from: PathBuf,
        to: PathBuf,
    },
    /// Puts both on the clipboard, and the program that pastes takes the one that suits it.
    CopyFormatted {
        html: String,
        plain: String,
    },
    /// Tells what dropped paths are for: a folder is opened, a model is used, the rest is attached.
    SortDropped(Vec<PathBuf>),
}

/// What a path is wanted for.
#[derive(Clone, Debug, PartialEq)]
pub enum Purpose {
    OpenFolder,
    /// Finding the project that used to be here.
    Relocate(PathBuf),
    Attach,
    ModelFile,
    ImportServers,
    AddSkill,
    Export {
        chat: ChatId,
        /// Missing: the whole chat.
        turn: Option<TurnId>,
        format: ExportFormat,
        name: String,
    },
    SaveCopy(PathBuf),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// With no paths, the user cancelled.
    Chosen(Purpose, Vec<PathBuf>),
    NoPicker(Purpose),
    Saved(PathBuf),
    /// The clipboard takes no formatted text, as under Wayland with no X server.
    OnlyPlainText(String),
    Failed(String),
}

impl Purpose {
    pub(crate) fn export(chat: &ChatId, turn: Option<&TurnId>, title: &str, format: ExportFormat) -> Self {
        let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.collect::<Vec<_>>().join("-").chars().take(60).collect();
        let stem = if stem.is_empty() { chat.as_str() } else { &stem };
        let extension = match format {
            ExportFormat::Markdown => "md",
            ExportFormat::Json => "json",
            ExportFormat::Docx => "docx",
            ExportFormat::Pdf => "pdf",
        };
        Self::Export { chat: chat.clone(), turn: turn.cloned(), format, name: format!("{stem}.{extension}") }
    }

    /// The name to offer, where a file is about to be written.
    pub(crate) fn new_file_name(&self) -> Option<String> {
        match self {
            Self::Export { name, .. } => Some(name.clone()),
            Self::SaveCopy(file) => Some(file_name(file)),
            _ => None,
        }
    }
}

impl Request {
    pub(crate) fn carry_out(self) -> Option<Answer> {
        let unopened = |place: &Path| {
            Answer::Failed(format!(
                "No program could open {}. Set one up for it, or open it yourself.",
                place.display()
            ))
        };
        match self {
            Self::Pick(purpose) => Some(pick(purpose)),
            Self::Open(folder) => open::that(&folder).err().map(|_| unopened(&folder)),
            Self::Browse(url) => open::that_detached(&url).err().map(|_| unopened(Path::new(&url))),
            Self::Copy { from, to } => Some(match copy(&from, &to) {
                Ok(()) => Answer::Saved(to),
                Err(error) => Answer::Failed(format!(
                    "{} cannot be written: {error}. Choose another place.",
                    to.display()
                )),
            }),
            Self::CopyFormatted { html, plain } => {
                let copied = arboard::Clipboard::new()
                    .and_then(|mut clipboard| clipboard.set_html(&html, Some(&plain)));
                copied.is_err().then_some(Answer::OnlyPlainText(plain))
            }
            Self::SortDropped(paths) => {
                let purpose = match paths.as_slice() {
                    [one] if one.is_dir() => Purpose::OpenFolder,
                    [one] if one.extension().is_some_and(|extension| extension == "gguf") => {
                        Purpose::ModelFile
                    }
                    _ => Purpose::Attach,
                };
                Some(Answer::Chosen(purpose, paths))
            }
        }
    }
}

fn pick(purpose: Purpose) -> Answer {
    /// rfd reports a missing desktop portal as a cancelled dialog, but nobody cancels this quickly.
    const QUICKEST_CANCEL: Duration = Duration::from_millis(600);
    let started = Instant::now();
    let picker = rfd::FileDialog::new();
    let paths = match (&purpose, purpose.new_file_name()) {
        (_, Some(name)) => Vec::from_iter(picker.set_file_name(name).save_file()),
        (Purpose::Attach, _) => picker.pick_files().unwrap_or_default(),
        (Purpose::ModelFile, _) => Vec::from_iter(picker.add_filter("GGUF", &["gguf"]).pick_file()),
        (Purpose::ImportServers, _) => Vec::from_iter(picker.pick_file()),
        _ => Vec::from_iter(picker.pick_folder()),
    };
    if paths.is_empty() && started.elapsed() < QUICKEST_CANCEL {
        return Answer::NoPicker(purpose);
    }
    Answer::Chosen(purpose, paths)
}

/// `from` lies in a sandbox, where code could have put a link to any of the user's files in its place.
fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    if !fs::symlink_metadata(from)?.is_file() {
        return Err(std::io::Error::other(format!("{} is no longer a plain file", from.display())));
    }
    // Copying a file onto itself would empty it.
    if fs::canonicalize(to).ok() != Some(fs::canonicalize(from)?) {
        fs::copy(from, to)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saving_a_file_over_itself_keeps_it() {
        let folder = tempfile::tempdir().unwrap();
        let (plot, other) = (folder.path().join("plot.png"), folder.path().join("copy.png"));
        fs::write(&plot, "pixels").unwrap();
        for target in [&plot, &other] {
            let answer = Request::Copy { from: plot.clone(), to: target.clone() }.carry_out();
            assert_eq!(answer, Some(Answer::Saved(target.clone())));
            assert_eq!(fs::read_to_string(target).unwrap(), "pixels");
        }
    }

    #[test]
    fn an_export_is_named_after_its_chat_with_no_separators() {
        let purpose = Purpose::export(&ChatId::random(), None, "../Отчёт: Q3?", ExportFormat::Markdown);
        assert_eq!(purpose.new_file_name().unwrap(), "Отчёт-Q3.md");
    }
}
