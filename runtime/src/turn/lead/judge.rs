//! Decides what a message wants done, from the model's scores and what the host knows.

use levpro_jobs::{Operation, Part};
use levpro_prompts::lead::{Evidence, Form, Intent};

use crate::Error;
use crate::folder::{Folder, Kind};
use crate::turn::briefing::is_skill_in_words;
use crate::turn::forms::{self, Watching};
use crate::turn::jobs::JobHost;
use crate::turn::server_ids::DOCUMENTS;
use crate::turn::tools::Tools;

const MAX_QUESTION_TOKENS: u32 = 80;

/// The message's parts, each with what it wants. Most messages have one.
pub(super) async fn parts(tools: &mut Tools<'_>, folder: &Folder) -> Result<Vec<Part>, Error> {
    let (cx, model) = tools.turn();
    let mut host = JobHost::new(tools, folder);
    let message = &cx.message;
    let best = Vec::from_iter(folder.likely_files().into_iter().take(2).filter(|(_, fit)| *fit > 0.0));
    let is_on_tables = !best.is_empty()
        && folder.mentions.folders.is_empty()
        && best.iter().all(|(path, _)| Kind::of(path) == Kind::Table);
    let evidence = Evidence { is_first: cx.earlier.is_empty(), is_on_tables };
    let mut parts = if cx.may_use(DOCUMENTS) && !is_skill_in_words(cx) && !folder.listing.files.is_empty() {
        host.split(message, evidence).await?
    } else {
        vec![host.judge(message, evidence).await?]
    };
    // A job that was kept knows better what is to be done again.
    if let ([only], Some(previous)) = (&mut parts[..], cx.earlier.clone().last())
        && only.verdict.intent == Intent::More
        && previous.job().is_none_or(|job| job.operation == Operation::Call)
    {
        only.verdict = host.judge(&format!("{} {message}", previous.message.text), evidence).await?.verdict;
        // The search and the answer would both go by its few words alone.
        if matches!(only.verdict.intent, Intent::Lookup | Intent::Where) {
            let form = Form::whole_question(&previous.message.text, &only.text);
            let whole = forms::fill(cx, model, &form, MAX_QUESTION_TOKENS, Watching::Progress).await?;
            if let Some(whole) = whole.filter(|whole| !whole.trim().is_empty()) {
                whole.trim().clone_into(&mut only.text);
            }
        }
    }
    Ok(parts)
}

/// Whether the message has something made of its material, and names no file to put that in.
pub(super) fn has_no_target(intent: Intent, message: &str, folder: &Folder) -> bool {
    let names_only_files =
        message.starts_with('/') && message.split_whitespace().count() <= 1 + folder.mentions.files.len();
    let is_made = matches!(
        intent,
        Intent::Convert | Intent::Summary | Intent::Extract | Intent::Collect | Intent::Translate
    );
    folder.mentions.unknown.is_empty() && (is_made || names_only_files)
}
