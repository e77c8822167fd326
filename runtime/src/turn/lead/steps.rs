//! Changes files by the steps that the model writes.

use levpro_prompts::hints;
use levpro_prompts::lead::{Form, Step, StepChoices};

use super::plan::{Planned, Planner};
use super::{Lead, unfinished};
use crate::folder::{Budget, Kind, Needs, extension, quotes, split_path};
use crate::turn::tools::FILESYSTEM;
use crate::{CallResult, CallStatus, EndReason, Problem};

const MAX_TOKENS: u32 = 700;
/// A model that keeps trying ends by doing something else.
const ATTEMPTS: usize = 2;
/// For files that the model wants to edit and was not shown.
const UNSEEN_TOKENS: usize = 400;
/// A larger grammar is slow, and the folder's least likely files are left out of it.
const MAX_CHOICES: usize = 600;

/// With another ending, a word with a dot may be a site or a product.
const TEXT_EXTENSIONS: [&str; 10] = ["csv", "html", "ini", "json", "log", "md", "py", "toml", "txt", "yaml"];
const ALL_WORDS: &str =
    "all every everything everywhere other others rest wherever везде все всё всех всюду остальные остальных";

/// What came of the model's steps.
#[derive(Default)]
struct Outcome {
    /// A sentence for each step that was taken.
    done: Vec<String>,
    failure: Option<CallResult>,
}

impl Lead<'_, '_> {
    pub(super) async fn change_by_steps(&mut self) -> Result<EndReason, Problem> {
        let mut form = Form::steps(self.instructions(), self.request(), &self.choices());
        let (mut outcome, mut most_steps) = (Outcome::default(), usize::MAX);
        for _ in 0..ATTEMPTS {
            let reply = self.fill(&form, MAX_TOKENS).await?.unwrap_or_default();
            let steps = self.keep_in_scope(Step::read_all(&reply).unwrap_or_default());
            let unseen = steps
                .iter()
                .filter_map(|step| if let Step::Read { path } = step { Some(path.clone()) } else { None });
            let unseen: Vec<String> = unseen.filter(|path| self.folder.listing.has_file(path)).collect();
            if let Some(path) = self.first_guess(&steps) {
                return self.end_with(self.session.language().which_file(path));
            }
            match &steps[..] {
                [] => {
                    outcome.failure = Some(unfinished());
                    break;
                }
                // A second try that does more than the first has lost sight of the request.
                _ if steps.len() > most_steps => break,
                [Step::Python] if self.can_run_code() => return self.change_by_program().await,
                [Step::Python | Step::Cannot] => break,
                _ if !unseen.is_empty() => {
                    let budget = Budget { files: UNSEEN_TOKENS, ..Budget::default() };
                    self.gather_context(Needs { budget, files: unseen, ..Needs::default() }).await?;
                    form = Form::steps(self.instructions(), self.request(), &self.choices());
                    continue;
                }
                steps => outcome = self.take_steps(steps).await?,
            }
            // After a step that worked, a second try could only do it twice.
            match &outcome.failure {
                Some(failure) if outcome.done.is_empty() && failure.status == CallStatus::Failed => {
                    form.retry(&reply, hints::try_again(&failure.text));
                    most_steps = steps.len();
                }
                _ => break,
            }
        }
        let mut lines = outcome.done;
        lines.extend(outcome.failure.map(|failure| self.trouble(&failure)));
        if lines.is_empty() {
            let language = self.session.language();
            let lack = language
                .pick("I did not find what that takes in your files.", "В ваших файлах я не нашёл нужного.");
            lines.push(lack.to_owned());
        }
        self.end_with(as_list(lines))
    }

    /// Stops at the first step that fails, since later ones may depend on it.
    async fn take_steps(&mut self, steps: &[Step]) -> Result<Outcome, Problem> {
        let mut outcome = Outcome::default();
        let turn = self.session.recorder.turn();
        let last_reply = self.session.earlier.last().map(|turn| turn.reply()).unwrap_or_default();
        for step in steps {
            let planner = Planner {
                workspace: &self.session.workspace,
                folder: &self.folder,
                sources: turn.context().map(|context| &context.sources[..]).unwrap_or_default(),
                last_reply: &last_reply,
                language: self.session.language(),
                is_one_of_many: steps.len() > 1,
            };
            let Planned { tool, arguments, report } = match planner.plan(step) {
                Ok(Some(planned)) => planned,
                Ok(None) => continue,
                Err(failure) => return Ok(Outcome { failure: Some(failure), ..outcome }),
            };
            let result = self.call(FILESYSTEM, tool, arguments).await?;
            if result.status != CallStatus::Succeeded {
                return Ok(Outcome { failure: Some(result), ..outcome });
            }
            outcome.done.push(report);
        }
        Ok(outcome)
    }

    /// Whether the message holds a glob, or a word for "all".
    fn speaks_of_more(&self) -> bool {
        let message = self.session.request.to_lowercase();
        let mut words = message.split(|letter: char| !letter.is_alphabetic());
        message.contains('*') || words.any(|word| ALL_WORDS.split_whitespace().any(|known| known == word))
    }

    /// A name that no file has is offered too. The model would otherwise be forced to pick another file for it.
    fn choices(&self) -> StepChoices {
        let (listing, mentions) = (&self.folder.listing, &self.folder.mentions);
        let mut files: Vec<String> = [&mentions.files[..], &mentions.unknown, &self.recent_files()].concat();
        let mut glob_roots = Vec::new();
        // A weak model that may write a glob does so even for the one file that the message names.
        if mentions.files.is_empty() || !self.folder.targets().is_empty() || self.speaks_of_more() {
            let likely = self.folder.likely_files().into_iter().map(|(path, _)| path);
            files.extend(likely.chain(listing.paths()).take(MAX_CHOICES).map(str::to_owned));
            let folders = mentions.folders.iter().chain(listing.folders.iter().take(MAX_CHOICES));
            glob_roots.extend(folders.map(|folder| format!("{folder}/")).chain([String::new()]));
            glob_roots.extend(files.iter().map(|path| split_path(path).0.to_owned()));
        }
        let is_text_file = |name: &String| TEXT_EXTENSIONS.contains(&extension(name));
        let new_names = if mentions.unknown.iter().any(is_text_file) {
            [&mentions.unknown[..], &mentions.files].concat()
        } else {
            Vec::new()
        };
        let is_editable = |path: &&String| !matches!(Kind::of(path), Kind::Binary | Kind::Document);
        let editable: Vec<String> = files.iter().filter(is_editable).cloned().collect();
        let turn = self.session.recorder.turn();
        let shown = turn.context().map_or_else(
            || self.files_read.clone(),
            |context| context.paths().into_iter().map(str::to_owned).collect(),
        );
        let quotable = |path: &String| {
            let text =
                self.folder.text(path).or_else(|| self.session.workspace.read_plain_text(path).ok())?;
            Some((path.clone(), quotes(&text, &self.context)))
        };
        StepChoices {
            quotes: shown.iter().filter(is_editable).filter_map(quotable).collect(),
            glob_roots,
            new_names,
            editable,
            // A whole folder is moved only if the user has named it.
            sources: [files, mentions.folders.clone()].concat(),
            has_last_reply: !self.session.earlier.is_empty(),
        }
    }
}

fn as_list(lines: Vec<String>) -> String {
    match &lines[..] {
        [only] => only.clone(),
        _ => lines.iter().map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n"),
    }
}
