//! Decides what a message wants done, from the model's scores and what the host knows.

use levpro_prompts::lead::{Evidence, Intent, Verdict};

use crate::folder::Folder;
use crate::model::LocalModel;
use crate::turn::prepare::Session;
use crate::{Problem, Stage, TurnEvent};

/// A model goes by the first verb, as in "find the number and put it in list.md".
const ORDER_ON_A_FILE: f32 = 3.0;
const QUESTION_WORDS: &str = "\
    how what when where which who whom whose why \
    где зачем как какая какие каким каких какое какой каком какую когда кто почему сколько чей что";

pub(super) async fn judge(
    session: &Session<'_>,
    model: &LocalModel,
    folder: &Folder,
) -> Result<Verdict, Problem> {
    let recorder = session.recorder;
    let show_progress = |read, total| recorder.emit(TurnEvent::Stage(Stage::Reading { read, total }));
    let names_a_file = !folder.mentions.files.is_empty() || !folder.mentions.unknown.is_empty();
    let evidence = Evidence {
        change_factor: change_factor(&session.request, names_a_file),
        is_first: session.earlier.is_empty(),
    };
    let score = async |message: &str| {
        let scores = model.score(Intent::question(model.format(), message), &show_progress).await?;
        tracing::debug!("intents: {:.2?}", Vec::from_iter(scores.iter().map(|score| score.exp())));
        Ok::<_, Problem>(Intent::from_scores(&scores, evidence))
    };
    let verdict = score(&session.request).await?;
    match session.earlier.last() {
        Some(previous) if verdict.intent == Intent::More => {
            score(&format!("{} {}", previous.message.text, session.request)).await
        }
        _ => Ok(verdict),
    }
}

/// What the form of a message says of the odds that it asks for a change.
fn change_factor(message: &str, names_a_file: bool) -> f32 {
    let first_word = message.split(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty());
    let first_word = first_word.unwrap_or_default().to_lowercase();
    let opens_as_question = QUESTION_WORDS.split_whitespace().any(|word| word == first_word);
    match (opens_as_question, message.trim_end().ends_with('?')) {
        (true, true) => 0.1,
        (false, false) if names_a_file => ORDER_ON_A_FILE,
        _ => 1.0,
    }
}
