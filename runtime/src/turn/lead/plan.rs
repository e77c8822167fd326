//! Turns a step into a call of a bundled server, checking it against the folder first.

use levpro_prompts::lead::{Step, Text};
use levpro_workspace::EntryKind;
use serde_json::{Value, json};

use super::choices::is_word_file;
use crate::folder::{Folder, extension, split_path};
use crate::turn::context::TurnContext;
use crate::turn::report::code;
use crate::turn::server_ids::{DOCUMENTS, FILESYSTEM};
use crate::turn::tools::{Seen, seen};
use crate::{CallResult, CallStatus};

const SUBFOLDER_WORDS: [&str; 3] = ["subfolder", "sub-folder", "подпапк"];

pub(super) struct Planned {
    pub(super) tool: &'static str,
    pub(super) arguments: Value,
    /// What to tell the user if it works.
    pub(super) report: String,
}

impl Planned {
    pub(super) fn server(&self) -> &'static str {
        if matches!(self.tool, "write_document" | "edit_document") { DOCUMENTS } else { FILESYSTEM }
    }
}

pub(super) struct Planner<'a> {
    pub(super) cx: &'a TurnContext<'a>,
    pub(super) folder: &'a Folder,
    pub(super) last_reply: &'a str,
    pub(super) is_one_of_many: bool,
    /// The steps move several kinds of file.
    pub(super) is_sorting: bool,
    pub(super) message: &'a str,
}

impl Planner<'_> {
    /// `None` if the step has nothing to do. A failure may be tried again; a refusal may not.
    pub(super) fn plan(&self, step: &Step) -> Result<Option<Planned>, CallResult> {
        let planned = |tool, arguments, (english, russian), what: String| {
            Some(Planned {
                tool,
                arguments,
                report: format!("{} {what}.", self.cx.language().pick(english, russian)),
            })
        };
        Ok(match step {
            Step::Move { source, folder } => {
                self.transfer(source, &self.destination(source, folder), false)?
            }
            Step::Copy { source, destination } => {
                self.transfer(source, &self.destination(source, destination), true)?
            }
            Step::Rename { path, name } => self.transfer(path, &self.renamed(path, name), false)?,
            Step::Edit { old, new, .. } | Step::ReplaceAll { old, new, .. } if old == new => {
                self.without_effect()?
            }
            Step::Edit { path, old, new } | Step::ReplaceAll { path, old, new } => {
                self.ensure_exists(path)?;
                self.ensure_not_widened(step, path, old)?;
                let tool = if is_word_file(path) { "edit_document" } else { "edit_file" };
                let arguments = if is_word_file(path) {
                    json!({ "path": path, "oldText": old, "newText": new })
                } else if matches!(step, Step::ReplaceAll { .. }) {
                    json!({ "path": path, "edits": [{ "oldText": old, "newText": new }], "replaceAll": true })
                } else {
                    json!({ "path": path, "edits": [self.line_edit(path, old, new)] })
                };
                let what = format!("{}: {} → {}", code(path), code(old.trim()), code(new.trim()));
                planned(tool, arguments, ("Edited", "Изменено в"), what)
            }
            Step::Append { path, text } => self.append(path, self.text(text)),
            // A model writes where it means to add. Only a text that keeps most of the old one replaces it.
            Step::Write { path, text } if self.would_lose_most(path, self.text(text)) => {
                self.append(path, self.text(text))
            }
            Step::Write { path, text } | Step::Overwrite { path, text }
                if self.folder.text(path).is_some_and(|old| old.trim() == self.text(text).trim()) =>
            {
                None
            }
            Step::Write { path, text } | Step::Overwrite { path, text } => {
                self.ensure_replaceable(path)?;
                let content = format!("{}\n", self.text(text).trim_end());
                let tool =
                    if levpro_documents::write::is_writable(path) { "write_document" } else { "write_file" };
                planned(
                    tool,
                    json!({ "path": path, "content": content }),
                    ("Wrote", "Записано в"),
                    code(path),
                )
            }
            Step::MakeFolder { path } => planned(
                "create_directory",
                json!({ "path": path }),
                ("Made the folder", "Создана папка"),
                code(path),
            ),
            Step::Read { path } => self.ensure_exists(path).map(|()| None)?,
            Step::Python | Step::Cannot => None,
        })
    }

    /// A text that the user did not quote is replaced in one place only: the fax may have the same number as the phone.
    fn ensure_not_widened(&self, step: &Step, path: &str, old: &str) -> Result<(), CallResult> {
        let replaces_all = is_word_file(path) || matches!(step, Step::ReplaceAll { .. });
        let count = self.folder.text(path).map_or(0, |text| text.matches(old).count());
        if replaces_all && count > 1 && !self.message.to_lowercase().contains(&old.trim().to_lowercase()) {
            let problem = format!(
                "\"{old}\" stands {count} times in {path}, so it was left. Quote the line that is meant."
            );
            return Err(CallResult::of(CallStatus::Failed, problem));
        }
        Ok(())
    }

    /// By itself, such an edit means that the model copied the text and forgot the change.
    fn without_effect(&self) -> Result<Option<Planned>, CallResult> {
        if self.is_one_of_many {
            return Ok(None);
        }
        Err(CallResult::of(CallStatus::Failed, "The new text is the same as the old."))
    }

    fn append(&self, path: &str, text: &str) -> Option<Planned> {
        let arguments = json!({ "path": path, "content": text.trim_matches('\n'), "append": true });
        let report = format!("{} {}.", self.cx.language().pick("Added to", "Дописано в"), code(path));
        Some(Planned { tool: "write_file", arguments, report })
    }

    /// Only of a file that the message names. Any other is not to be written at all.
    fn would_lose_most(&self, path: &str, new: &str) -> bool {
        let mentions = &self.folder.mentions;
        let is_named = mentions.files.iter().chain(&mentions.described).any(|named| named == path);
        let old = self.cx.workspace.read_plain_text(path).unwrap_or_default();
        let lines = || old.lines().map(str::trim).filter(|line| !line.is_empty());
        is_named && lines().filter(|line| new.contains(line)).count() * 2 < lines().count()
    }

    fn transfer(
        &self,
        source: &str,
        destination: &str,
        is_copy: bool,
    ) -> Result<Option<Planned>, CallResult> {
        // An earlier step's glob has taken it along.
        if self.is_one_of_many && self.folder.listing.has_file(source) && self.kind(source).is_none() {
            return Ok(None);
        }
        self.ensure_exists(source)?;
        let count = self.cx.workspace.matching(source).map_or(0, |files| files.len());
        // In sorting a folder, a kind of file that it lacks is no failure.
        if count == 0 && self.cx.workspace.is_pattern(source) {
            return Ok(None);
        }
        if !is_copy && self.cx.workspace.plan_moves(source, destination).is_ok_and(|moves| moves.is_empty()) {
            if self.is_one_of_many || !self.folder.mentions.files.iter().any(|named| named == source) {
                return Ok(None);
            }
            let place = self.cx.language().pick("is there already", "уже там");
            return Err(CallResult::of(CallStatus::Refused, format!("{source} {place}.")));
        }
        let mut arguments = json!({ "source": source, "destination": destination });
        let mut verb = self.cx.language().pick("Moved", "Перемещено:");
        if is_copy {
            arguments["copy"] = true.into();
            verb = self.cx.language().pick("Copied", "Скопировано:");
        }
        let count = if self.cx.workspace.is_pattern(source) { format!(" ({count})") } else { String::new() };
        let report = format!("{verb} {}{count} → {}.", code(source), code(destination));
        Ok(Some(Planned { tool: "move_file", arguments, report }))
    }

    /// A name with no extension is a folder, and one that the message names is that folder wherever it lies.
    fn destination(&self, source: &str, given: &str) -> String {
        let is_file = self.kind(source) != Some(EntryKind::Folder);
        let bare = given.trim_end_matches('/');
        if !given.ends_with('/') && (!extension(given).is_empty() || !is_file) {
            return given.to_owned();
        }
        let has_name = |folder: &&String| split_path(folder).1.to_lowercase() == bare.to_lowercase();
        match self.folder.mentions.folders.iter().filter(has_name).collect::<Vec<_>>()[..] {
            [only] if self.kind(bare).is_none() => format!("{only}/"),
            _ if bare.is_empty() => "./".to_owned(),
            _ if self.is_subfolder(bare) => {
                format!("{}{bare}/", split_path(source).0.split('*').next().unwrap_or_default())
            }
            _ => format!("{bare}/"),
        }
    }

    /// A renamed file keeps its folder and its extension, unless the new name says otherwise.
    fn renamed(&self, path: &str, name: &str) -> String {
        let mut target =
            if name.contains('/') { name.to_owned() } else { format!("{}{name}", split_path(path).0) };
        let keeps_extension =
            !name.ends_with('/') && extension(name).is_empty() && !extension(path).is_empty();
        if keeps_extension && self.kind(path) != Some(EntryKind::Folder) {
            target += &format!(".{}", extension(path));
        }
        target
    }

    /// A line that is emptied goes altogether, and one in a list of values keeps its comma.
    fn line_edit(&self, path: &str, old: &str, new: &str) -> Value {
        let text = self.folder.text(path).unwrap_or_default();
        let whole_line = text.split_inclusive('\n').find(|line| line.trim() == old);
        match whole_line {
            Some(line) if new.trim().is_empty() => json!({ "oldText": line, "newText": "" }),
            Some(_) if old.ends_with(',') && !new.ends_with(',') => {
                json!({ "oldText": old, "newText": format!("{new},") })
            }
            _ => json!({ "oldText": old, "newText": new }),
        }
    }

    fn text<'a>(&'a self, text: &'a Text) -> &'a str {
        match text {
            Text::Given(text) => text,
            Text::LastReply => self.last_reply,
        }
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.cx.workspace.info(path).ok().map(|info| info.kind)
    }

    /// Trying again could only pick a file that the user did not mean.
    /// A model makes a new folder at the top, even if it is to lie among the files.
    fn is_subfolder(&self, folder: &str) -> bool {
        let message = self.message.to_lowercase();
        !folder.contains('/')
            && self.kind(folder).is_none()
            && SUBFOLDER_WORDS.iter().any(|word| message.contains(word))
    }

    fn ensure_exists(&self, path: &str) -> Result<(), CallResult> {
        if self.kind(path).is_some() {
            return Ok(());
        }
        // The server would add advice that is meant for a model.
        if self.cx.workspace.is_pattern(path) {
            let has_none = self.cx.workspace.matching(path).unwrap_or_default().is_empty();
            let failure = CallResult::of(CallStatus::Failed, format!("No file matches {path}."));
            return if has_none && !self.is_sorting { Err(failure) } else { Ok(()) };
        }
        Err(CallResult::of(CallStatus::Refused, format!("There is no file {path}.")))
    }

    /// What the model has not seen whole, it would lose.
    fn ensure_replaceable(&self, path: &str) -> Result<(), CallResult> {
        if seen(self.cx, path) == Seen::Whole {
            return Ok(());
        }
        Err(CallResult::of(CallStatus::Failed, format!("{path} already exists, and was not overwritten.")))
    }
}
