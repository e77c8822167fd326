//! A host with no disk, no server and no real model.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use async_trait::async_trait;
use levpro_documents::Cell;
use levpro_documents::table::{Options, Table};
use levpro_jobs::{Change, Content, Host, HostError, Job, Move, Outcome, Previous, Progress, Reuse, Scene};
use levpro_prompts::lead::{Form, Intent, Primer, Verdict};
use levpro_tests::gbnf::Matcher;

/// The text of a file that cannot be read.
pub(crate) const DAMAGED: &str = "\0";

pub(crate) trait Model: Send + Sync {
    fn rank(&mut self, form: &Form, options: &[String]) -> Vec<f32>;
    fn fill(&mut self, form: &Form) -> Option<String>;
}

/// It prefers the options that it is given, and else the first. What it writes must fit the form's grammar.
///
/// A view is given as `rows | shown`, and one that is not given changes nothing.
#[derive(Default)]
pub(crate) struct Scripted {
    pub(crate) preferred: Vec<String>,
    pub(crate) replies: VecDeque<String>,
    /// It says yes to any question that holds this.
    pub(crate) affirmed: Option<&'static str>,
    /// It gives every other option a chance of 1 in 50.
    pub(crate) is_unsure: bool,
}

impl Model for Scripted {
    fn rank(&mut self, form: &Form, options: &[String]) -> Vec<f32> {
        let is_preferred =
            |option: &String| self.preferred.iter().any(|own| own == option.trim_matches([' ', '"']));
        let affirms = self.affirmed.is_some_and(|text| form.request().contains(text));
        let winner = options
            .iter()
            .position(|it| is_preferred(it) || (affirms && it.trim().eq_ignore_ascii_case("yes")))
            .unwrap_or(0);
        let others = if self.is_unsure { -4.0 } else { -20.0 };
        (0..options.len()).map(|at| if at == winner { 0.0 } else { others }).collect()
    }

    fn fill(&mut self, form: &Form) -> Option<String> {
        let reply = if form.primer == Primer::VIEW {
            let given = self.replies.pop_front_if(|reply| reply.contains(" | "));
            format!(" {}", given.as_deref().unwrap_or("no condition | same").replace(" | ", "\nShow: "))
        } else {
            self.replies.pop_front().unwrap_or_else(|| panic!("no reply is left for {}", form.request()))
        };
        let is_admitted =
            form.grammar.as_ref().is_none_or(|grammar| Matcher::new(grammar).cost(&reply).is_some());
        assert!(is_admitted, "the grammar forbids {reply:?} after {}", form.request());
        Some(reply)
    }
}

pub(crate) struct Desk<M> {
    pub(crate) model: M,
    pub(crate) files: BTreeMap<String, String>,
    /// What a search for the message would find.
    pub(crate) matches: Vec<(String, f32)>,
    pub(crate) said: String,
    pub(crate) job: Option<Job>,
    /// What the host was told to do with the last message that was no job.
    pub(crate) passed_as: Option<Intent>,
    /// The requests of the forms that the model has filled.
    pub(crate) asked: Vec<String>,
    /// Of the last of those, with all that came before its request.
    pub(crate) last_conversation: String,
    pub(crate) progress: Vec<(usize, usize)>,
    pub(crate) refuses_changes: bool,
    /// Whether the model half thinks that each message asks for a move.
    pub(crate) may_be_move: bool,
    kept: HashMap<String, String>,
}

impl<M: Model> Desk<M> {
    pub(crate) fn new(model: M, files: &[(&str, &str)]) -> Self {
        Self {
            model,
            files: files.iter().map(|(path, text)| ((*path).to_owned(), (*text).to_owned())).collect(),
            matches: Vec::new(),
            said: String::new(),
            job: None,
            passed_as: None,
            asked: Vec::new(),
            last_conversation: String::new(),
            progress: Vec::new(),
            refuses_changes: false,
            may_be_move: false,
            kept: HashMap::new(),
        }
    }

    /// Returns whether the message was a job.
    pub(crate) fn send(&mut self, intent: Intent, message: &str) -> bool {
        let mut named = Vec::from_iter(
            self.files
                .keys()
                .filter_map(|path| Some((message.find(path.rsplit('/').next()?)?, path.clone()))),
        );
        named.sort();
        let scene = Scene {
            message: message.to_owned(),
            verdict: Verdict {
                intent,
                may_span_files: intent == Intent::Calculate,
                may_be_move: self.may_be_move,
                ..Verdict::default()
            },
            instructions: String::new(),
            briefing: Vec::new(),
            files: self.files.keys().cloned().collect(),
            named: named.into_iter().map(|(_, path)| path).collect(),
            matches: self.matches.clone(),
            matching_rows: 0,
            previous: self.job.clone().map(Previous::LastTurn),
            recent_files: Vec::new(),
            last_reply: std::mem::take(&mut self.said),
            may_change: true,
        };
        (self.asked, self.progress) = (Vec::new(), Vec::new());
        match futures::executor::block_on(levpro_jobs::run(self, &scene)).unwrap() {
            Outcome::Done(job) | Outcome::NotDone(job) => self.job = Some(job),
            Outcome::Passed(intent) => {
                self.passed_as = Some(intent);
                return false;
            }
        }
        true
    }

    fn make(&mut self, change: &Change) -> Result<(), String> {
        let as_text = |rows: &[Vec<Cell>]| {
            String::from_iter(
                rows.iter().map(|row| Vec::from_iter(row.iter().map(Cell::to_string)).join("|") + "\n"),
            )
        };
        let (path, text) = match change {
            _ if self.refuses_changes => return Err("That was not allowed.".to_owned()),
            Change::Move(Move { from, to }) => (to, self.files.remove(from).ok_or("It is gone.")?),
            Change::Copy(Move { from, to }) => (to, self.files.get(from).ok_or("It is gone.")?.clone()),
            Change::Remove(path) => return self.files.remove(path).map(drop).ok_or("It is gone.".to_owned()),
            Change::Write { path, content: Content::Text(text) } => (path, text.clone()),
            Change::Write { path, content: Content::Rows(rows) | Content::Chart { rows, .. } } => {
                (path, as_text(rows))
            }
            Change::Write { path, content: Content::Copy { source, .. } } => {
                (path, format!("A copy of {source}"))
            }
        };
        self.files.insert(path.clone(), text);
        Ok(())
    }
}

impl Desk<Scripted> {
    /// Every reply must be used.
    pub(crate) fn ask(
        &mut self,
        intent: Intent,
        message: &str,
        preferred: &[&str],
        replies: &[&str],
    ) -> &str {
        self.model.preferred = preferred.iter().map(|text| (*text).to_owned()).collect();
        self.model.replies = replies.iter().map(|text| (*text).to_owned()).collect();
        assert!(self.send(intent, message), "it was passed on");
        assert!(self.model.replies.is_empty(), "{:?} are left, after: {}", self.model.replies, self.said);
        &self.said
    }
}

#[async_trait]
impl<M: Model> Host for Desk<M> {
    async fn rank(&mut self, form: &Form, options: &[String], _: Reuse) -> Result<Vec<f32>, HostError> {
        Ok(self.model.rank(form, options))
    }

    async fn fill(&mut self, form: &Form, _: u32, reuse: Reuse) -> Result<Option<String>, HostError> {
        if let Some(reply) = self.kept.get(&form.cache_key()) {
            return Ok(Some(reply.clone()));
        }
        self.asked.push(form.request());
        self.last_conversation = format!("{:?}", form.conversation());
        let reply = self.model.fill(form);
        if reuse == Reuse::Keep {
            self.kept.extend(reply.clone().map(|reply| (form.cache_key(), reply)));
        }
        Ok(reply)
    }

    async fn write(&mut self, form: &Form, max_tokens: u32) -> Result<Option<String>, HostError> {
        let reply = self.fill(form, max_tokens, Reuse::Discard).await?;
        self.say(reply.clone().unwrap_or_default());
        Ok(reply)
    }

    fn records_at_once(&self) -> Option<usize> {
        None
    }

    async fn fill_records(&mut self, _: &[Form]) -> Result<Vec<Option<String>>, HostError> {
        Err("This model fills field by field.".into())
    }

    fn has_kept(&self, form: &Form) -> bool {
        self.kept.contains_key(&form.cache_key())
    }

    async fn read(&mut self, path: &str) -> Result<String, String> {
        self.files.get(path).filter(|text| *text != DAMAGED).cloned().ok_or("It is damaged.".to_owned())
    }

    async fn read_tables(&mut self, path: &str) -> Result<Vec<Table>, String> {
        let mut table = Table::from_text(&self.read(path).await?, &Options::default())?;
        table.name = levpro_search::listing::title(path).to_owned();
        Ok(vec![table])
    }

    fn opening(&self, path: &str) -> Option<String> {
        self.files.get(path).map(|text| text.chars().take(600).collect())
    }

    fn exists(&self, path: &str) -> bool {
        self.files.keys().any(|own| own == path || own.starts_with(&format!("{path}/")))
    }

    fn digest(&self, path: &str) -> Option<String> {
        self.files.get(path).cloned()
    }

    async fn apply(&mut self, changes: &[Change]) -> Result<Vec<Result<(), String>>, HostError> {
        Ok(changes.iter().map(|change| self.make(change)).collect())
    }

    fn remove_if_empty(&mut self, folder: &str) -> bool {
        !self.exists(folder.trim_end_matches('/'))
    }

    async fn draw(&mut self, _: &str, _: &[Vec<Cell>]) -> Result<Result<(), String>, HostError> {
        Ok(Ok(()))
    }

    async fn confirm(&mut self, _: &[String], _: Duration) -> Result<bool, HostError> {
        Ok(true)
    }

    fn show_progress(&mut self, progress: Progress) {
        self.progress.push((progress.done, progress.total));
    }

    fn say(&mut self, text: String) {
        self.said += &format!("{}{text}", if self.said.is_empty() { "" } else { "\n\n" });
    }
}
