//! Changes files by the steps that the model writes.

use levpro_prompts::hints;
use levpro_prompts::lead::{Attempts, Form, Intent, Step};

use super::Lead;
use super::plan::Planner;
use crate::folder::{Budget, Kind, Needs};
use crate::{CallResult, CallStatus, EndReason, Error};

const MAX_TOKENS: u32 = 700;
/// A model that keeps trying ends by doing something else.
const ATTEMPTS: usize = 2;
/// For files that the model wants to edit and was not shown.
const UNSEEN_TOKENS: usize = 400;
const MIN_QUOTED_WORDS: usize = 4;

/// What came of the model's steps.
#[derive(Default)]
struct Outcome {
    /// A sentence for each step that was taken.
    done: Vec<String>,
    failure: Option<CallResult>,
}

impl Lead<'_, '_> {
    fn steps_form(&self) -> Form {
        let mut request = self.request();
        // The examples are in English, and so a letter would be.
        let writes_prose = self.folder.mentions.unknown.iter().any(|name| Kind::of(name) == Kind::Document);
        if writes_prose && self.cx.language().is_russian() {
            request = format!("{request}\n{}", hints::WRITE_IN_RUSSIAN);
        }
        Form::steps(self.instructions(), request, &self.choices())
    }

    pub(super) async fn change_by_steps(&mut self) -> Result<EndReason, Error> {
        let mut attempts = Attempts::new(self.steps_form(), ATTEMPTS);
        let (mut outcome, mut first_try) = (Outcome::default(), Vec::new());
        while let Some(reply) = attempts.next(|form| self.fill(form, MAX_TOKENS)).await? {
            let steps = self.keep_in_scope(Step::read_all(&reply).unwrap_or_default());
            let unseen = steps
                .iter()
                .filter_map(|step| if let Step::Read { path } = step { Some(path.clone()) } else { None });
            let unseen: Vec<String> = unseen.filter(|path| self.folder.listing.has_file(path)).collect();
            let candidates = match self.namesakes(&steps) {
                Some(paths) => Some(paths.into_iter().cloned().collect()),
                None => self.several_for_one(&steps).await?,
            };
            if let Some(paths) = candidates {
                let opening = self.cx.language().pick(
                    "I changed nothing yet. Which do you mean",
                    "Пока ничего не менял. Какой из них нужен",
                );
                return self.end_with(format!("{opening}: {}?", levpro_jobs::markdown::paths(&paths)));
            }
            if let Some(path) = self.first_outside_subject(&steps) {
                return self.end_with(self.cx.language().which_file(&path));
            }
            match &steps[..] {
                [] => break,
                _ if self.intent == Intent::Move && steps.iter().all(writes) => break,
                _ if outcome.failure.as_ref().is_some_and(|failure| quotes(&reply, &failure.text)) => break,
                _ if !first_try.is_empty() && strays(&first_try, &steps) => break,
                [Step::Python] if self.can_run_code() => return self.change_by_program().await,
                [Step::Python | Step::Cannot] => break,
                _ if !unseen.is_empty() => {
                    let budget = Budget { files: UNSEEN_TOKENS, ..Budget::default() };
                    self.gather_context(Needs { budget, files: unseen, ..Needs::default() }).await?;
                    attempts.start_over(self.steps_form());
                    continue;
                }
                steps => outcome = self.take_steps(steps).await?,
            }
            // After a step that worked, a second try could only do it twice.
            match &outcome.failure {
                Some(failure) if outcome.done.is_empty() && failure.status == CallStatus::Failed => {
                    attempts.reject(hints::try_again(&failure.text));
                    first_try = steps;
                }
                _ => break,
            }
        }
        let mut lines = outcome.done;
        lines.extend(outcome.failure.map(|failure| self.trouble(&failure)));
        if lines.is_empty() {
            lines.push(self.cx.language().not_understood());
        }
        self.end_with(as_list(lines))
    }

    /// Stops at the first step that fails, since later ones may depend on it.
    async fn take_steps(&mut self, steps: &[Step]) -> Result<Outcome, Error> {
        let mut outcome = Outcome::default();
        let last_reply = self.cx.earlier.last().map(|turn| turn.reply()).unwrap_or_default();
        for step in steps.iter().filter(|step| !is_made_anyway(step, steps)) {
            let planner = Planner {
                cx: self.cx,
                folder: &self.folder,
                last_reply: &last_reply,
                is_one_of_many: steps.len() > 1,
                is_sorting: steps.iter().filter(|step| matches!(step, Step::Move { .. })).count() > 1,
                message: self.message,
            };
            let planned = match planner.plan(step) {
                Ok(Some(planned)) => planned,
                Ok(None) => continue,
                Err(failure) => return Ok(Outcome { failure: Some(failure), ..outcome }),
            };
            let result = self.call(planned.server(), planned.tool, planned.arguments).await?;
            if result.status != CallStatus::Succeeded {
                return Ok(Outcome { failure: Some(result), ..outcome });
            }
            outcome.done.push(planned.report);
        }
        let others = self.still_holding(steps);
        if !others.is_empty() {
            let opening = self.cx.language().pick("The old text also stands in", "Старый текст остался в");
            outcome.done.push(format!("{opening} {}.", levpro_jobs::markdown::paths(&others)));
        }
        Ok(outcome)
    }
}

/// A move makes its folder, and one that fails is to leave none behind.
fn is_made_anyway(step: &Step, steps: &[Step]) -> bool {
    let Step::MakeFolder { path } = step else { return false };
    steps.iter().any(|other| {
        matches!(other, Step::Move { folder, .. } if folder.strip_suffix('/') == Some(path.trim_end_matches('/')))
    })
}

/// Told to move what it cannot find, a model writes a file in its place.
fn writes(step: &Step) -> bool {
    matches!(step, Step::Write { .. } | Step::Overwrite { .. })
}

/// Told why its steps failed, a model may write that into the user's file.
fn quotes(reply: &str, failure: &str) -> bool {
    let words = Vec::from_iter(failure.lines().next().unwrap_or_default().split_whitespace());
    words.windows(MIN_QUOTED_WORDS).any(|run| reply.contains(&run.join(" ")))
}

/// A second try that does more than the first, or turns to making files, has lost sight of the request.
fn strays(first: &[Step], second: &[Step]) -> bool {
    let makes = |steps: &[Step]| {
        steps.iter().any(|step| matches!(step, Step::Write { .. } | Step::MakeFolder { .. }))
    };
    second.len() > first.len() || (makes(second) && !makes(first))
}

fn as_list(lines: Vec<String>) -> String {
    match &lines[..] {
        [only] => only.clone(),
        _ => lines.iter().map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n"),
    }
}
