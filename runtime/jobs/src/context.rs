//! What every operation works with: the host, the message, and the job so far.

use std::collections::HashSet;

use levpro_documents::table::find;
use levpro_prompts::hints;
use levpro_prompts::lead::{Choice, Form, Intent, Relation, shares_of};

use crate::markdown::{self, code};
use crate::{Host, HostError, Job, Language, Operation, Reuse, Scene};

/// Why an operation ended early.
pub(crate) enum Stop {
    /// With what to tell the user: what was not done, and what to try.
    Declined(String),
    /// The message is not for this operation after all.
    Passed,
    /// Its subject shows that it is no job, and what the host is to do.
    PassedAs(Intent),
    /// Its subject, which is in the job, calls for this operation.
    Instead(Operation),
    Failed(HostError),
}

impl From<HostError> for Stop {
    fn from(error: HostError) -> Self {
        Self::Failed(error)
    }
}

pub(crate) struct Context<'a> {
    pub(crate) host: &'a mut dyn Host,
    pub(crate) scene: &'a Scene,
    pub(crate) language: Language,
    pub(crate) relation: Relation,
    /// The job that this one follows up.
    pub(crate) previous: Option<&'a Job>,
    pub(crate) job: Job,
    /// How many of the names that no file has were taken for those of files. They come first in the message.
    pub(crate) misspelt_names: usize,
    result: Vec<String>,
    account: Vec<String>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(host: &'a mut dyn Host, scene: &'a Scene) -> Self {
        Self {
            host,
            scene,
            language: Language::of(&scene.message),
            relation: Relation::New,
            previous: None,
            job: Job { requests: vec![scene.message.clone()], ..Job::default() },
            misspelt_names: 0,
            result: Vec::new(),
            account: Vec::new(),
        }
    }

    pub(crate) fn relate(&mut self, relation: Relation) {
        let Some(previous) = &self.scene.previous else { return };
        if relation == Relation::New {
            return;
        }
        let previous = previous.job();
        (self.relation, self.previous) = (relation, Some(previous));
        match relation {
            Relation::Correction => self.job.requests.splice(..0, previous.requests.clone()).for_each(drop),
            Relation::Save => self.job = Job { is_declined: false, ..previous.clone() },
            Relation::Next | Relation::New => {}
        }
    }

    /// For a message that was taken for a correction, and is none.
    pub(crate) fn start_as_next_step(&mut self) {
        let requests = vec![self.scene.message.clone()];
        (self.relation, self.job) = (Relation::Next, Job { requests, ..Job::default() });
    }

    /// The job that this one does again.
    pub(crate) fn corrected(&self) -> Option<&'a Job> {
        self.previous.filter(|_| self.relation == Relation::Correction)
    }

    /// A correction that fails leaves the rows and the files as they were, for the next one to start from.
    pub(crate) fn keep_what_was_to_be_corrected(&mut self) {
        let has_its_rows =
            |job: &&Job| job.query.is_some() && job.moves.is_empty() && job.tables == self.job.tables;
        if let Some(job) = self.corrected().filter(has_its_rows) {
            self.job = job.clone();
        }
    }

    /// The message, after those that it corrects.
    pub(crate) fn request(&self) -> String {
        hints::corrected_request(&self.job.requests)
    }

    /// Adds to the result, which the user reads first.
    pub(crate) fn report(&mut self, text: String) {
        self.result.push(text);
    }

    /// Adds to what follows the result: its sources, and whatever was left out.
    pub(crate) fn note(&mut self, text: String) {
        if !self.account.contains(&text) {
            self.account.push(text);
        }
    }

    /// Names the figures of a model's text that neither its material nor the request has, such as a date for "Friday".
    pub(crate) fn note_own_figures(&mut self, text: &str, material: &str) {
        let known = format!("{material}\n{}", self.job.requests.join("\n"));
        let values = Vec::from_iter(find::figures(&known).into_iter().map(|figure| figure.value.abs()));
        let runs = HashSet::<&str>::from_iter(known.split(|letter: char| !letter.is_ascii_digit()));
        let is_an_items_number =
            |figure: &str| text.lines().any(|line| line.starts_with(&format!("{figure}. ")));
        let mut own = Vec::from_iter(find::figures(text));
        own.retain(|it| {
            !values.contains(&it.value.abs()) && !runs.contains(it.text) && !is_an_items_number(it.text)
        });
        if !own.is_empty() {
            let figures = markdown::paths(&Vec::from_iter(own.iter().map(|figure| figure.text)));
            self.note(t!(self.language, "own-figures", figures = figures));
        }
    }

    pub(crate) fn finish(mut self) -> Job {
        self.result.append(&mut self.account);
        if !self.result.is_empty() {
            self.host.say(self.result.join("\n\n"));
        }
        self.job
    }

    pub(crate) async fn choose<T>(&mut self, choice: Choice<T>) -> Result<T, Stop> {
        Ok(weigh(self.host, choice, Reuse::Discard).await?.swap_remove(0).0)
    }

    /// A reply that does not end is a job that was not done.
    pub(crate) async fn fill(&mut self, form: &Form, max_tokens: u32, reuse: Reuse) -> Result<String, Stop> {
        let reply = self.host.fill(form, max_tokens, reuse).await?;
        reply.ok_or_else(|| Stop::Declined(t!(self.language, "no-end")))
    }

    /// `None` if the reply did not end.
    pub(crate) async fn try_fill(&mut self, form: Form, max_tokens: u32) -> Result<Option<String>, Stop> {
        Ok(self.host.fill(&form, max_tokens, Reuse::Discard).await?)
    }

    /// A text that the user reads as it is written.
    pub(crate) async fn write(&mut self, form: &Form, max_tokens: u32) -> Result<String, Stop> {
        let reply = self.host.write(form, max_tokens).await?;
        Ok(reply.ok_or_else(|| Stop::Declined(t!(self.language, "cut-off")))?.trim().to_owned())
    }

    /// A file without which the job cannot be done.
    pub(crate) async fn read(&mut self, path: &str) -> Result<String, Stop> {
        let text = self.host.read(path).await.map_err(|cause| self.unreadable(path, &cause))?;
        if text.trim().is_empty() {
            return Err(Stop::Declined(t!(self.language, "empty-file", path = code(path))));
        }
        if crate::text::has_unread_pages(&text) {
            self.note(t!(self.language, "unread-pages", path = code(path)));
        }
        Ok(text)
    }

    /// One of several, without which the job goes on. The user is told.
    pub(crate) async fn read_or_note(&mut self, path: &str) -> Result<Option<String>, Stop> {
        match self.read(path).await {
            Err(Stop::Declined(reason)) if self.job.documents.len() > 1 => {
                self.note(reason);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    pub(crate) fn unreadable(&self, path: &str, cause: &str) -> Stop {
        Stop::Declined(t!(self.language, "unreadable", path = code(path), cause = markdown::literal(cause)))
    }
}

pub(crate) async fn share_of_yes(
    host: &mut dyn Host,
    choice: Choice<bool>,
    reuse: Reuse,
) -> Result<f32, HostError> {
    Ok(weigh(host, choice, reuse).await?.iter().filter(|(is_yes, _)| *is_yes).map(|(_, share)| share).sum())
}

/// The options with their shares of the probability, the likeliest first. A choice has at least one.
pub(crate) async fn weigh<T>(
    host: &mut dyn Host,
    choice: Choice<T>,
    reuse: Reuse,
) -> Result<Vec<(T, f32)>, HostError> {
    let (texts, meanings): (Vec<String>, Vec<T>) = choice.options.into_iter().unzip();
    let mut scores = if texts.len() > 1 { host.rank(&choice.form, &texts, reuse).await? } else { Vec::new() };
    scores.resize(texts.len(), f32::MIN);
    Ok(shares_of(meanings.into_iter().zip(scores).collect()))
}
