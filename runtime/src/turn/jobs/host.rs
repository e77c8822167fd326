//! Gives a job the turn's model, folder and tools.

use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use levpro_documents::Cell;
use levpro_documents::table::{Options, Table};
use levpro_documents::write::is_writable;
use levpro_jobs::{Change, Content, Host, HostError, Move, Progress, Reuse};
use levpro_prompts::lead::Form;
use levpro_search::{FormCache, IndexFolder};
use levpro_workspace::{Editor, MAX_FILE_MIB};
use serde_json::{Value, json};

use crate::digest::{digest, digest_of_bytes};
use crate::folder::Folder;
use crate::sync::Locked;
use crate::turn::context::TurnContext;
use crate::turn::forms::{self, Watching};
use crate::turn::model::TurnModel;
use crate::turn::server_ids::{DOCUMENTS, FILESYSTEM};
use crate::turn::tools::{Arguments, Tools};
use crate::{AttachmentContent, Call, CallResult, CallStatus, Error, Stage, TurnEvent};

const OPENING_CHARS: usize = 600;
/// An endpoint's server batches these, and hosted ones allow as many.
const FORMS_AT_ONCE: usize = 16;

/// The call of a model that has started the job. The job's report becomes its result.
pub(super) struct Caller<'a> {
    pub(super) call: &'a Call,
    pub(super) result: &'a mut CallResult,
}

pub(in crate::turn) struct JobHost<'a, 't> {
    pub(super) cx: &'a TurnContext<'t>,
    pub(super) model: &'a TurnModel<'t>,
    pub(super) folder: &'a Folder,
    tools: &'a mut Tools<'t>,
    caller: Option<Caller<'a>>,
    /// Only a project has one, and only once a job has kept a reply or asked for one.
    cache: Mutex<Option<FormCache>>,
    /// The user is being told how many files are done, which the model's own progress would only interrupt.
    is_counting: bool,
}

impl<'a, 't> JobHost<'a, 't> {
    pub(in crate::turn) fn new(tools: &'a mut Tools<'t>, folder: &'a Folder) -> Self {
        let (cx, model) = tools.turn();
        Self { cx, model, folder, tools, caller: None, cache: Mutex::default(), is_counting: false }
    }

    pub(super) fn called_by(self, caller: Caller<'a>) -> Self {
        Self { caller: Some(caller), ..self }
    }

    /// A cache that fails costs only time.
    fn with_cache<T>(&self, work: impl FnOnce(&FormCache) -> Result<T, levpro_search::Error>) -> Option<T> {
        let root = &self.cx.root;
        let mut cache = self.cache.locked();
        let attempt = || {
            if cache.is_none() && root.is_project {
                *cache = Some(FormCache::open(&IndexFolder::of(&self.cx.runner.env.data, &root.path))?);
            }
            cache.as_ref().map(work).transpose()
        };
        attempt().inspect_err(|error| tracing::warn!("{error}")).ok().flatten()
    }

    fn key(&self, form: &Form) -> String {
        digest([&*self.model.get().identity(), &form.cache_key()])
    }

    fn kept(&self, form: &Form, reuse: Reuse) -> Option<String> {
        if reuse == Reuse::Discard {
            return None;
        }
        self.with_cache(|cache| cache.get(&self.key(form))).flatten()
    }

    fn keep(&self, form: &Form, reuse: Reuse, reply: &str) {
        if reuse == Reuse::Keep {
            self.with_cache(|cache| cache.put(&self.key(form), reply));
        }
    }

    fn watching(&self, reuse: Reuse) -> Watching {
        if self.is_counting && reuse == Reuse::Keep { Watching::Nothing } else { Watching::Progress }
    }

    /// The text of a file that came with a message, and lies in no folder.
    fn attached(&self, name: &str) -> Option<String> {
        let turn = self.cx.recorder.turn();
        let mut attachments =
            self.cx.earlier.iter().chain([&turn]).flat_map(|turn| &turn.message.attachments);
        match &attachments.rfind(|attachment| attachment.path.is_none() && attachment.name == name)?.content {
            AttachmentContent::Text(text) => Some(text.to_string()),
            AttachmentContent::Image(_) => None,
        }
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        self.cx.workspace.read_bytes(path, MAX_FILE_MIB).map_err(|error| error.to_string())
    }

    /// All are of one tool.
    async fn call(
        &mut self,
        server: &str,
        tool: &str,
        each: Vec<Value>,
    ) -> Result<Vec<Result<(), String>>, Error> {
        let each =
            each.into_iter().filter_map(|arguments| serde_json::from_value::<Arguments>(arguments).ok());
        let within = self.caller.as_ref().map(|caller| caller.call);
        let results = self.tools.call_each(server, tool, each.collect(), within).await?;
        if let Some(caller) = &mut self.caller {
            caller.result.images.extend(results.iter().flat_map(|result| result.images.clone()));
            if results.iter().any(|result| result.status == CallStatus::Denied) {
                caller.result.status = CallStatus::Denied;
            }
        }
        Ok(results.iter().map(|result| self.outcome(result)).collect())
    }

    /// A job reads in the place of the tool that reads, so it may not where the user has switched that off.
    fn ensure_may_read(&self) -> Result<(), String> {
        if self.cx.settings.has_switched_off(FILESYSTEM, "read_text_file") {
            return Err("The tool that reads files is switched off. Switch it on in the settings.".to_owned());
        }
        Ok(())
    }

    fn outcome(&self, result: &CallResult) -> Result<(), String> {
        match result.status {
            CallStatus::Succeeded => Ok(()),
            CallStatus::Denied => Err(self.cx.language().denied()),
            _ => Err(crate::turn::report::cause(&result.text).unwrap_or_default().to_owned()),
        }
    }
}

#[async_trait]
impl Host for JobHost<'_, '_> {
    async fn rank(&mut self, form: &Form, options: &[String], reuse: Reuse) -> Result<Vec<f32>, HostError> {
        if let Some(scores) = self.kept(form, reuse).and_then(|kept| serde_json::from_str(&kept).ok()) {
            return Ok(scores);
        }
        let scores = forms::rank(self.cx, self.model, form, options, self.watching(reuse)).await?;
        self.keep(form, reuse, &json!(scores).to_string());
        Ok(scores)
    }

    async fn fill(
        &mut self,
        form: &Form,
        max_tokens: u32,
        reuse: Reuse,
    ) -> Result<Option<String>, HostError> {
        if let Some(reply) = self.kept(form, reuse) {
            return Ok(Some(reply));
        }
        let reply = forms::fill(self.cx, self.model, form, max_tokens, self.watching(reuse)).await?;
        if let Some(reply) = &reply {
            self.keep(form, reuse, reply);
        }
        Ok(reply)
    }

    async fn write(&mut self, form: &Form, max_tokens: u32) -> Result<Option<String>, HostError> {
        if self.caller.is_some() {
            let reply = self.fill(form, max_tokens, Reuse::Discard).await?;
            self.say(reply.clone().unwrap_or_default());
            return Ok(reply);
        }
        self.say(String::new());
        Ok(forms::fill(self.cx, self.model, form, max_tokens, Watching::Text).await?)
    }

    fn records_at_once(&self) -> Option<usize> {
        (!self.model.is_local()).then_some(FORMS_AT_ONCE)
    }

    async fn fill_records(&mut self, records: &[Form]) -> Result<Vec<Option<String>>, HostError> {
        let mut replies = Vec::from_iter(records.iter().map(|form| self.kept(form, Reuse::Keep)));
        let open = Vec::from_iter((0..records.len()).filter(|&at| replies[at].is_none()));
        let filled =
            forms::fill_at_endpoint(self.model, &Vec::from_iter(open.iter().map(|&at| &records[at]))).await?;
        for (at, reply) in open.into_iter().zip(filled) {
            if let Some(reply) = &reply {
                self.keep(&records[at], Reuse::Keep, reply);
            }
            replies[at] = reply;
        }
        Ok(replies)
    }

    fn has_kept(&self, form: &Form) -> bool {
        self.kept(form, Reuse::Keep).is_some()
    }

    async fn read(&mut self, path: &str) -> Result<String, String> {
        self.ensure_may_read()?;
        if let Some(text) = self.attached(path).or_else(|| self.folder.whole_text(path)) {
            return Ok(text);
        }
        let read = self
            .cx
            .runner
            .env
            .parser()
            .read(path, self.bytes(path)?, levpro_documents::Reader::attachment)
            .await;
        read.map(|decoded| decoded.text).map_err(|error| without_path(&error, path))
    }

    async fn read_tables(&mut self, path: &str) -> Result<Vec<Table>, String> {
        if let Some(text) = self.attached(path) {
            return Table::from_text(&text, &Options::default()).map(|table| vec![table]);
        }
        let parser = self.cx.runner.env.parser();
        let read = parser.read(path, self.bytes(path)?, |reader, path, bytes| {
            Table::read(reader, path, bytes, &Options::default())
        });
        read.await.map_err(|error| without_path(&error, path))
    }

    fn opening(&self, path: &str) -> Option<String> {
        self.folder.opening(path, OPENING_CHARS)
    }

    fn exists(&self, path: &str) -> bool {
        self.cx.workspace.info(path).is_ok()
    }

    fn digest(&self, path: &str) -> Option<String> {
        self.bytes(path).ok().map(|bytes| digest_of_bytes(&bytes))
    }

    async fn apply(&mut self, changes: &[Change]) -> Result<Vec<Result<(), String>>, HostError> {
        let calls = Vec::from_iter(changes.iter().map(call_for));
        let Some(&(server, tool, _)) = calls.first() else { return Ok(Vec::new()) };
        Ok(self.call(server, tool, calls.into_iter().map(|(.., arguments)| arguments).collect()).await?)
    }

    fn remove_if_empty(&mut self, folder: &str) -> bool {
        let (journal, turn) = (self.cx.runner.chats.journal(), self.cx.recorder.id.as_str());
        Editor::new(&self.cx.workspace, Some((&journal, turn))).delete_if_empty(folder).unwrap_or(false)
    }

    async fn draw(&mut self, kind: &str, rows: &[Vec<Cell>]) -> Result<Result<(), String>, HostError> {
        Ok(self
            .call(DOCUMENTS, "chart", vec![json!({ "kind": kind, "rows": rows })])
            .await?
            .into_iter()
            .collect())
    }

    async fn confirm(&mut self, files: &[String], wait: Duration) -> Result<bool, HostError> {
        Ok(self.tools.confirm_reading(files, wait, self.caller.as_ref().map(|caller| caller.call)).await?)
    }

    fn show_progress(&mut self, Progress { done, total, left }: Progress) {
        self.is_counting = true;
        self.cx.recorder.emit(TurnEvent::Stage(Stage::Working { done, total, left }));
    }

    fn say(&mut self, text: String) {
        if let Some(caller) = &mut self.caller {
            caller.result.text = format!("{}\n\n{text}", caller.result.text).trim().to_owned();
            return;
        }
        let gap = if self.cx.recorder.turn().reply().is_empty() { "" } else { "\n\n" };
        if !(gap.is_empty() && text.is_empty()) {
            self.cx.say(format!("{gap}{text}"));
        }
    }
}

/// The report names the file itself.
fn without_path(error: &Error, path: &str) -> String {
    error.message.strip_prefix(&format!("{path}: ")).unwrap_or(&error.message).to_owned()
}

/// The server, the tool and its arguments.
fn call_for(change: &Change) -> (&'static str, &'static str, Value) {
    let (path, content) = match change {
        Change::Move(Move { from, to }) => {
            return (FILESYSTEM, "move_file", json!({ "source": from, "destination": to }));
        }
        Change::Copy(Move { from, to }) => {
            return (FILESYSTEM, "move_file", json!({ "source": from, "destination": to, "copy": true }));
        }
        Change::Remove(path) => {
            return (FILESYSTEM, "move_file", json!({ "source": path, "destination": "", "delete": true }));
        }
        Change::Write { path, content } => (path, content),
    };
    match content {
        Content::Text(text) if is_writable(path) => {
            (DOCUMENTS, "write_document", json!({ "path": path, "content": text }))
        }
        Content::Text(text) => (FILESYSTEM, "write_file", json!({ "path": path, "content": text })),
        Content::Rows(rows) => (DOCUMENTS, "write_document", json!({ "path": path, "rows": rows })),
        Content::Copy { source, sql: None } => {
            (DOCUMENTS, "write_document", json!({ "path": path, "from": source }))
        }
        Content::Copy { source, sql: Some(sql) } => {
            (DOCUMENTS, "write_document", json!({ "path": path, "from": source, "sql": sql }))
        }
        Content::Chart { kind, rows } => {
            (DOCUMENTS, "save_chart", json!({ "destination": path, "kind": kind, "rows": rows }))
        }
    }
}
