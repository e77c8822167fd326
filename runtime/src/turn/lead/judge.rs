//! Decides what a message wants done, from the model's scores and what the host knows.

use levpro_jobs::Part;
use levpro_prompts::lead::{Evidence, Intent};

use crate::Error;
use crate::folder::{Folder, Kind};
use crate::router::Route;
use crate::turn::briefing::is_skill_in_words;
use crate::turn::context::TurnContext;
use crate::turn::jobs::JobHost;
use crate::turn::server_ids::DOCUMENTS;
use crate::turn::tools::Tools;

/// A model goes by the first verb, as in "find the number and put it in list.md".
const ORDER_ON_A_FILE: f32 = 3.0;
const UNLIKELY: f32 = 0.1;
const QUESTION_WORDS: &str = "\
    how what when where which who whom whose why \
    где зачем как какая какие каким каких какое какой каком какую когда кто почему сколько чей что";

/// The message's parts, each with what it wants. Most messages have one.
pub(super) async fn parts(tools: &mut Tools<'_>, folder: &Folder, route: &Route) -> Result<Vec<Part>, Error> {
    let (cx, _) = tools.turn();
    let mut host = JobHost::new(tools, folder);
    let names_a_file = !folder.mentions.files.is_empty() || !folder.mentions.unknown.is_empty();
    let (routed_as_change, is_first, message) =
        (routed_as_change(cx, route), cx.earlier.is_empty(), cx.message.clone());
    let best = Vec::from_iter(folder.likely_files().into_iter().take(2).filter(|(_, fit)| *fit > 0.0));
    let is_on_tables = !best.is_empty()
        && folder.mentions.folders.is_empty()
        && best.iter().all(|(path, _)| Kind::of(path) == Kind::Table);
    let evidence = |text: &str| Evidence {
        change_factor: change_factor(text, names_a_file, routed_as_change),
        is_first,
        is_on_tables,
    };
    let mut parts = if cx.may_use(DOCUMENTS) && !is_skill_in_words(cx) && !folder.listing.files.is_empty() {
        host.split(&message, &evidence).await?
    } else {
        vec![host.judge(&message, &evidence).await?]
    };
    // A job that was kept knows better what is to be done again.
    if let ([only], Some(previous)) = (&mut parts[..], cx.earlier.clone().last())
        && only.verdict.intent == Intent::More
        && previous.job().is_none()
    {
        only.verdict = host.judge(&format!("{} {message}", previous.message.text), &evidence).await?.verdict;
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

/// The router's share for the kinds of task that change files.
fn routed_as_change(cx: &TurnContext<'_>, route: &Route) -> f32 {
    let kinds = cx.catalog.servers().iter().flat_map(|server| &server.routing);
    kinds.filter(|kind| kind.is_change).filter_map(|kind| route.shares.get(&kind.label)).sum()
}

/// What the form of a message, and the router's view of it, say of the odds that it asks for a change.
fn change_factor(message: &str, names_a_file: bool, routed_as_change: f32) -> f32 {
    let message = message.trim_end().to_lowercase();
    let mut words = message.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
    let asks = |word: &str| QUESTION_WORDS.split_whitespace().any(|known| known == word);
    let (opens_as_question, ends_as_question) = (words.next().is_some_and(asks), message.ends_with('?'));
    if opens_as_question && ends_as_question {
        0.1
    } else if (opens_as_question || words.any(asks)) && routed_as_change < UNLIKELY {
        0.5
    } else if names_a_file && !ends_as_question {
        ORDER_ON_A_FILE
    } else {
        1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_counts_against_a_change_and_an_order_on_a_file_for_one() {
        assert!(change_factor("Who changed a.txt?", true, 0.9) < 1.0);
        assert!(change_factor("Open a.txt and say who signed", true, 0.0) < 1.0);
        assert!(change_factor("Note in a.txt who signed", true, 0.5) > 1.0);
        assert_eq!(change_factor("Could you rename a.txt?", true, 0.0), 1.0);
    }
}
