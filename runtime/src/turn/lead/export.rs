//! Makes a Word, Excel or PDF file, or a chart, out of a file that is there.

use levpro_prompts::lead::Intent;
use serde_json::json;

use super::Lead;
use crate::folder::{Kind, extension, split_path, title};
use crate::turn::report::code;
use crate::turn::tools::DOCUMENTS;
use crate::{CallStatus, EndReason, Error};

/// Each extension, and what people call its format.
const FORMATS: [(&str, &[&str]); 3] = [
    ("docx", &["docx", "word", "ворд", "ворде"]),
    ("xlsx", &["xlsx", "excel", "эксель", "экселе"]),
    ("pdf", &["pdf", "пдф"]),
];

impl Lead<'_, '_> {
    /// `None` if the message asks for no such thing.
    pub(super) async fn export(&mut self) -> Result<Option<EndReason>, Error> {
        let Some(source) = self.table().or_else(|| self.only_named_file()) else { return Ok(None) };
        let Some(target) = self.target_for(&source) else { return Ok(None) };
        let is_prose =
            extension(&target).eq_ignore_ascii_case("docx") || extension(&target).eq_ignore_ascii_case("pdf");
        // A letter that draws on a file is written, not copied.
        if is_prose && self.intent != Intent::Convert {
            return Ok(None);
        }
        if Kind::of(&source) == Kind::Table {
            return self.query_table(&source, Some(&target)).await;
        }
        if self.intent != Intent::Convert || !levpro_documents::write::is_writable(&target) {
            return Ok(None);
        }
        let result =
            self.call(DOCUMENTS, "write_document", json!({ "path": target, "from": source })).await?;
        let report = match result.status {
            CallStatus::Succeeded => {
                format!("{} {}.", self.cx.language().pick("Wrote", "Записано в"), code(&target))
            }
            _ => self.trouble(&result),
        };
        self.end_with(report).map(Some)
    }

    fn only_named_file(&self) -> Option<String> {
        let [only] = &self.folder.mentions.files[..] else { return None };
        (self.cx.may_use(DOCUMENTS)
            && matches!(Kind::of(only), Kind::Text | Kind::Document)
            && extension(only) != "json")
            .then(|| only.clone())
    }

    /// The new name that the message gives, or else the source's own in the format that it names. Never a file that exists.
    fn target_for(&self, source: &str) -> Option<String> {
        let is_made_here = |name: &&String| {
            levpro_documents::write::is_writable(name) || extension(name).eq_ignore_ascii_case("png")
        };
        let target = match &self.folder.mentions.unknown[..] {
            [] if self.intent == Intent::Convert => {
                let message =
                    self.cx.message.to_lowercase().replace(&split_path(source).1.to_lowercase(), "");
                let is_said = |names: &[&str]| {
                    message.split(|c: char| !c.is_alphabetic()).any(|word| names.contains(&word))
                };
                let (format, _) = FORMATS
                    .iter()
                    .find(|(own, names)| is_said(names) && !extension(source).eq_ignore_ascii_case(own))?;
                format!("{}{}.{format}", split_path(source).0, title(source))
            }
            names => names.iter().find(is_made_here)?.clone(),
        };
        self.cx.workspace.info(&target).is_err().then_some(target)
    }
}
