//! Leads a weak model through a message.
//!
//! Given tools, such a model calls one whatever it is asked, and seldom the right one. It does well at ranking
//! labels, at answering from a short passage, and at following worked examples. So its scores say what each part of
//! a message wants. Work on documents and tables then goes to [`levpro_jobs`]. What needs the chat, another server,
//! a program or free steps is led here. Either way the host makes the calls, and they pass the same gate as any other.

mod answer;
mod choices;
mod debug;
mod judge;
mod needs;
mod phrase;
mod pictures;
mod plan;
mod program;
mod scope;
mod server;
mod steps;
mod web;

use std::sync::Arc;

use levpro_jobs::{Outcome, Part};
use levpro_prompts::lead::{Choice, Form, Intent, Primer, Undo, Verdict, ViewColumns};
use levpro_prompts::{Prompt, hints};
use serde_json::{Value, json};

use super::briefing::{briefing, is_skill_in_words};
use super::context::TurnContext;
use super::entries::{description_of, is_left_to_tools};
use super::forms::{self, Watching};
use super::jobs::JobHost;
use super::model::TurnModel;
use super::reply::Replier;
use super::server_ids::{DOCUMENTS, FILESYSTEM};
use super::tools::{Proposals, Tools};
use super::{folder, undo};
use crate::folder::{Folder, Needs};
use crate::mcp::tool_alias;
use crate::model::LocalModel;
use crate::router::Route;
use crate::web::WEB;
use crate::{AttachmentContent, CallResult, CallStatus, EndReason, Error, Mode, Notice, TurnEvent};

/// Each token of a result is read at a processor's pace.
const MAX_RESULT_TOKENS: usize = 1200;
const MAX_FILES_READ: usize = 3;
const MAX_ATTACHED_CHARS: usize = 8000;

/// How a led turn ended.
pub(super) struct Led {
    pub(super) reason: EndReason,
    /// Its last part may have asked for a change to files, of which the host has not told.
    pub(super) wants_change: bool,
}

/// One part of a message.
struct Lead<'a, 't> {
    cx: &'a TurnContext<'t>,
    model: &'a TurnModel<'t>,
    tools: &'a mut Tools<'t>,
    replier: &'a mut Replier<'t>,
    /// What the router said, before the user's choices.
    route: &'a Route,
    message: &'a str,
    wants_change: bool,
    folder: Arc<Folder>,
    intent: Intent,
    /// What the model was shown of the folder.
    context: String,
    /// The files in that, if a call had to read them.
    files_read: Vec<String>,
}

/// How one part of a message ended.
enum Ending {
    Done(EndReason),
    /// The parts after it would rest on nothing.
    NotDone,
}

/// The whole turn.
pub(super) async fn run<'t>(
    tools: &mut Tools<'t>,
    replier: &mut Replier<'t>,
    route: &Route,
) -> Result<Led, Error> {
    let (cx, model) = tools.turn();
    let mut folder = folder::look(cx, model, &cx.message).await?;
    let parts = judge::parts(tools, &folder).await?;
    let mut wants_change = false;
    for (done, Part { text, verdict, .. }) in parts.iter().enumerate() {
        if *text != cx.message {
            folder = folder::look(cx, model, text).await?;
        }
        let mut lead = Lead {
            cx,
            model,
            tools,
            replier,
            route,
            message: text,
            wants_change: false,
            folder: folder.clone(),
            intent: verdict.intent,
            context: String::new(),
            files_read: Vec::new(),
        };
        let ending = lead.run_part(*verdict, parts.len() > 1).await?;
        wants_change = lead.wants_change;
        match ending {
            Ending::Done(EndReason::Stop) => {}
            Ending::Done(reason) => return Ok(Led { reason, wants_change }),
            Ending::NotDone => {
                let rest = Vec::from_iter(parts[done + 1..].iter().map(|part| part.text.clone()));
                if !rest.is_empty() {
                    cx.say(format!("\n\n{}", levpro_jobs::not_done(cx.language().0, &rest)));
                }
                break;
            }
        }
    }
    Ok(Led { reason: model.end_reason(), wants_change })
}

/// The examples of the commonest forms. Those of a long job are read when it first needs them.
pub(super) fn prefixes(model: &LocalModel, instructions: &str) -> Result<Vec<Prompt>, Error> {
    let mut forms = vec![Choice::intent("").form];
    forms.extend(
        [Primer::STEPS, Primer::QUERY, Primer::PROGRAM]
            .map(|primer| Form::new(primer, instructions, String::new())),
    );
    forms.extend(
        [Primer::CALL, Primer::DETAIL, Primer::PICK].map(|primer| Form::new(primer, "", String::new())),
    );
    forms.extend([Choice::relation("", "").form, Choice::saving("").form, Choice::spans_documents("").form]);
    forms.extend([Form::view("", &ViewColumns::default(), &[]), Form::bare_request("")]);
    forms.iter().map(|form| Ok(form.prompt(model.format())?)).collect()
}

impl Lead<'_, '_> {
    async fn run_part(&mut self, verdict: Verdict, is_one_of_several: bool) -> Result<Ending, Error> {
        let is_in_words =
            is_skill_in_words(self.cx) && judge::has_no_target(self.intent, self.message, &self.folder);
        if is_in_words {
            self.intent =
                if self.folder.mentions.files.is_empty() { Intent::Lookup } else { Intent::Summary };
        }
        tracing::debug!("intent: {:?}", self.intent);
        let is_planner = self.cx.request.options.mode == Mode::Planner;
        let may_change = self.intent.changes_files() && !is_planner;
        self.tools.set_proposals(Proposals::Discard);
        self.wants_change = verdict.may_be_change && !is_in_words && !is_planner;

        if !is_planner
            && !is_one_of_several
            && let Some(extent) =
                JobHost::new(self.tools, &self.folder).undo_wanted(self.message, self.intent).await?
        {
            self.wants_change = false;
            if extent == Undo::SomeFiles
                && let Some(ending) = self.run_job(Verdict { intent: Intent::Undo, ..verdict }).await?
            {
                return Ok(ending);
            }
            return undo::run_command(self.cx.request, self.cx.recorder, extent).await.map(Ending::Done);
        }
        if let Some(reason) = self.use_other_source(may_change).await? {
            return Ok(Ending::Done(reason));
        }
        if !is_in_words && let Some(ending) = self.run_job(verdict).await? {
            return Ok(ending);
        }
        if self.message != self.cx.message {
            self.cx.recorder.emit(TurnEvent::Hint(hints::only_this_part(self.message)));
            if !self.cx.recorder.turn().reply().is_empty() {
                self.cx.say("\n\n".to_owned());
            }
        }
        self.replier.set_drafting(matches!(verdict.intent, Intent::Draft | Intent::Translate));
        self.intent = levpro_jobs::simpler(self.intent);
        // Its subject may have shown that a table which was asked for takes a program.
        let may_change = may_change || (self.intent == Intent::Convert && !is_planner);
        self.run_simply(may_change).await.map(Ending::Done)
    }

    /// A picture, the web or another server. `None` if the message is for none of them.
    async fn use_other_source(&mut self, may_change: bool) -> Result<Option<EndReason>, Error> {
        if let Some(reason) = self.look_at_pictures(may_change).await? {
            return Ok(Some(reason));
        }
        let server = self.choose_server();
        if let Some(reason) = self.use_web(server.as_ref().is_some_and(|server| server.id == WEB)).await? {
            return Ok(Some(reason));
        }
        match server {
            Some(server) => self.use_server(&server).await.map(Some),
            None => Ok(None),
        }
    }

    /// `None` if it is no job.
    async fn run_job(&mut self, verdict: Verdict) -> Result<Option<Ending>, Error> {
        if !self.cx.may_use(DOCUMENTS) {
            return Ok(None);
        }
        let ending = match JobHost::new(self.tools, &self.folder).run(self.message, verdict).await? {
            Outcome::Passed(intent) => {
                self.intent = intent;
                return Ok(None);
            }
            Outcome::Done(_) => Ending::Done(EndReason::Stop),
            Outcome::NotDone(_) => Ending::NotDone,
        };
        self.wants_change = false;
        Ok(Some(ending))
    }

    /// By one answer, one program or one list of steps.
    async fn run_simply(&mut self, may_change: bool) -> Result<EndReason, Error> {
        if self.intent == Intent::Calculate && !self.can_calculate() {
            self.intent = Intent::Lookup;
        }
        self.gather_context(self.needs()).await?;
        match self.intent {
            Intent::Calculate => self.calculate().await,
            Intent::Lookup => self.look_up().await,
            Intent::Where => self.locate().await,
            _ if !may_change => self.answer().await,
            Intent::Convert | Intent::Delete if self.can_run_code() => self.change_by_program().await,
            Intent::Debug => self.debug().await,
            _ => self.change_by_steps().await,
        }
    }

    async fn gather_context(&mut self, needs: Needs) -> Result<(), Error> {
        if !self.folder.is_searched() {
            self.context = self.read_by_calls(&needs.files).await?;
            return Ok(());
        }
        self.context = folder::give_context(self.cx, self.model, &self.folder, needs).await?;
        // Of a table only the columns matter to a program, and an edit needs only the lines that it changes.
        if matches!(self.intent, Intent::Summary | Intent::Lookup | Intent::Chat | Intent::Create) {
            let sources = self.cx.recorder.turn().context().map(|context| context.sources.clone());
            for source in sources.into_iter().flatten().filter(|source| !source.is_whole) {
                if self.intent == Intent::Summary || self.folder.mentions.files.contains(&source.path) {
                    self.cx.notify(Notice::ReadInPart { path: source.path });
                }
            }
        }
        Ok(())
    }

    /// With no context to be had, the model sees the folder through a call, as any other would.
    async fn read_by_calls(&mut self, wanted: &[String]) -> Result<String, Error> {
        let mentions = &self.folder.mentions;
        let lists = [wanted, &mentions.files, &mentions.described];
        let files = lists.into_iter().find(|files| !files.is_empty()).unwrap_or_default();
        let attached = self.cx.attached_files();
        let are_attached = files.iter().all(|path| attached.contains(path))
            && self.folder.listing.paths().all(|path| attached.iter().any(|own| own == path));
        let (tool, arguments) = match files {
            // The chat itself shows what is attached.
            _ if self.intent == Intent::Chat || are_attached => {
                return Ok(String::new());
            }
            [_, ..] if !matches!(self.intent, Intent::Where | Intent::Move | Intent::Sort) => {
                self.files_read = files.iter().take(MAX_FILES_READ).cloned().collect();
                ("read_multiple_files", json!({ "paths": self.files_read }))
            }
            _ => ("list_directory", json!({ "path": mentions.folders.first().map_or(".", String::as_str) })),
        };
        Ok(hints::result(&self.call(FILESYSTEM, tool, arguments).await?.text))
    }

    /// The context, whatever "that" may refer to, and the message.
    fn request(&self) -> String {
        let turn = self.cx.recorder.turn();
        let mut parts = vec![self.context.clone()];
        parts.extend(briefing(self.cx));
        for attachment in turn.message.attachments.iter().filter(|file| !is_left_to_tools(&turn, &file.name))
        {
            if let AttachmentContent::Text(text) = &attachment.content {
                let notice = Notice::ReadInPart { path: attachment.name.clone() };
                if text.chars().count() > MAX_ATTACHED_CHARS && !turn.notices().any(|told| *told == notice) {
                    self.cx.notify(notice);
                }
                parts.push(hints::attachment(&attachment.name, &hints::clip(text, MAX_ATTACHED_CHARS)));
            }
            parts.extend(description_of(&turn, &attachment.name));
        }
        if let Some(previous) = self.cx.earlier.last() {
            parts.push(hints::previous_exchange(&previous.message.text, &previous.reply()));
        }
        parts.push(hints::request(self.message));
        parts.join("\n").trim_start().to_owned()
    }

    async fn answer(&mut self) -> Result<EndReason, Error> {
        self.replier.answer(self.tools).await
    }

    fn instructions(&self) -> &str {
        &self.model.system().instructions
    }

    /// `None` if the reply did not end within `max_tokens`.
    async fn fill(&self, form: Form, max_tokens: u32) -> Result<Option<String>, Error> {
        let reply = forms::fill(self.cx, self.model, &form, max_tokens, Watching::Progress).await?;
        // A model spells a new name in the commoner way.
        let respell = |reply: String, name: &String| reply.replace(&name.replace('ё', "е"), name);
        Ok(reply.map(|reply| self.folder.mentions.unknown.iter().fold(reply, respell)))
    }

    async fn call(&mut self, server: &str, tool: &str, arguments: Value) -> Result<CallResult, Error> {
        self.call_by_alias(&tool_alias(server, tool), arguments).await
    }

    async fn call_by_alias(&mut self, alias: &str, arguments: Value) -> Result<CallResult, Error> {
        let budget = self.model.result_budget(0, 1).min(MAX_RESULT_TOKENS);
        let call = self.tools.call(self.cx.last_step() + 1, alias, arguments, budget).await?;
        Ok(call.result.unwrap_or_else(|| CallResult::of(CallStatus::Cancelled, hints::CANCELLED)))
    }

    /// The host's own account of a job that did not work. The model would say that it had.
    fn trouble(&self, result: &CallResult) -> String {
        let language = self.cx.language();
        match result.status {
            CallStatus::Denied => language.denied(),
            _ if result.text.is_empty() => language.not_understood(),
            _ => language.failed(&result.text),
        }
    }

    fn end_with(&self, text: String) -> Result<EndReason, Error> {
        self.cx.say(text);
        Ok(self.model.end_reason())
    }
}

/// For a reply of the model that came to no call. It has no cause that would help the user.
fn unfinished() -> CallResult {
    CallResult::of(CallStatus::Failed, "")
}
