//! Leads a weak model through a message.
//!
//! Given tools, such a model calls one whatever it is asked, and seldom the right one. It does well at ranking
//! labels, at answering from a short passage, and at following worked examples. So its scores and the folder's
//! facts pick a job, each job shows it only what that job needs, and the host makes the calls. They pass the
//! same gate as any other.

mod answer;
mod choices;
mod debug;
mod export;
mod judge;
mod needs;
mod pictures;
mod plan;
mod program;
mod scope;
mod server;
mod steps;
mod table;
mod web;

use std::sync::Arc;

use levpro_prompts::lead::{Form, Intent, Primer, Verdict};
use levpro_prompts::{Prompt, hints};
use serde_json::{Value, json};

use super::history::is_left_to_tools;
use super::prepare::TurnContext;
use super::tools::{DOCUMENTS, FILESYSTEM, Proposals, SANDBOX};
use super::{sight, undo};
use crate::folder::{Folder, Needs};
use crate::mcp::tool_alias;
use crate::model::{LocalModel, ReplyEvent};
use crate::web::WEB;
use crate::{AttachmentContent, CallResult, CallStatus, EndReason, Error, Mode, Notice, Stage, TurnEvent};

/// Each token of a result is read at a processor's pace.
const MAX_RESULT_TOKENS: usize = 1200;
const MAX_FILES_READ: usize = 3;
const MAX_ATTACHED_CHARS: usize = 2000;

struct Lead<'a, 's> {
    cx: &'a mut TurnContext<'s>,
    model: Arc<LocalModel>,
    folder: Arc<Folder>,
    intent: Intent,
    /// What the model was shown of the folder.
    context: String,
    /// The files in that, if a call had to read them.
    files_read: Vec<String>,
    /// The latest form was cut at the limit that the user set.
    hit_token_limit: bool,
}

/// The whole turn.
pub(super) async fn run(cx: &mut TurnContext<'_>, model: Arc<LocalModel>) -> Result<EndReason, Error> {
    let folder = cx.look_at_folder().await?;
    let Verdict { intent, may_be_change, may_be_calculation } = judge::judge(cx, &model, &folder).await?;
    let is_in_words = cx.is_skill_in_words() && judge::has_no_target(intent, &cx.message, &folder);
    let intent = match &folder.mentions.files[..] {
        _ if !is_in_words => intent,
        [] => Intent::Lookup,
        _ => Intent::Summary,
    };
    tracing::debug!("intent: {intent:?}");
    let is_planner = cx.request.options.mode == Mode::Planner;
    let may_change = intent.changes_files() && !is_planner;
    cx.proposals = match intent {
        _ if !may_change => Proposals::Discard,
        Intent::Delete => Proposals::Apply,
        _ => Proposals::ApplyUnlessDeleting,
    };
    cx.wants_change = may_be_change && !is_in_words && !is_planner && intent != Intent::Undo;
    let mut lead = Lead {
        cx,
        model,
        folder,
        intent,
        context: String::new(),
        files_read: Vec::new(),
        hit_token_limit: false,
    };

    if intent == Intent::Undo && may_change {
        return undo::run_command(lead.cx.request, lead.cx.recorder).await;
    }
    if let Some(reason) = lead.look_at_pictures(may_change).await? {
        return Ok(reason);
    }
    let server = lead.choose_server();
    if let Some(reason) = lead.use_web(server.as_ref().is_some_and(|server| server.id == WEB)).await? {
        return Ok(reason);
    }
    if let Some(server) = server {
        return lead.use_server(&server).await;
    }
    // From a few rows of a table, a model would make up a count or a total.
    if intent == Intent::Lookup && lead.is_about_a_table() && (may_be_calculation || lead.spans_rows()) {
        lead.intent = Intent::Calculate;
    }
    if may_change
        && matches!(intent, Intent::Convert | Intent::Create)
        && let Some(reason) = lead.export().await?
    {
        return Ok(reason);
    }
    if lead.suits_sql(may_be_calculation)
        && let Some(path) = lead.table()
        && let Some(reason) = lead.query_table(&path, lead.chart_file().as_deref()).await?
    {
        return Ok(reason);
    }
    if lead.intent == Intent::Calculate && !lead.can_calculate() {
        lead.intent = Intent::Lookup;
    }
    lead.gather_context(lead.needs()).await?;
    match lead.intent {
        Intent::Calculate => lead.calculate().await,
        Intent::Lookup => lead.look_up().await,
        Intent::Where => lead.locate().await,
        _ if !may_change => lead.cx.answer().await,
        Intent::Convert | Intent::Delete if lead.can_run_code() => lead.change_by_program().await,
        Intent::Debug => lead.debug().await,
        _ => lead.change_by_steps().await,
    }
}

/// The examples of each job, the commonest first.
pub(super) fn prefixes(model: &LocalModel, instructions: &str) -> Result<Vec<Prompt>, Error> {
    let mut prompts = vec![Intent::question(model.format(), "")?.0];
    for primer in [Primer::STEPS, Primer::QUERY, Primer::PROGRAM] {
        prompts.push(Form::new(primer, instructions, String::new()).prompt(model.format())?);
    }
    prompts.push(Form::new(Primer::CALL, "", String::new()).prompt(model.format())?);
    Ok(prompts)
}

impl Lead<'_, '_> {
    async fn gather_context(&mut self, needs: Needs) -> Result<(), Error> {
        if !self.folder.is_searched() {
            self.context = self.read_by_calls(&needs.files).await?;
            return Ok(());
        }
        self.context = self.cx.give_context(&self.folder, needs).await?;
        if self.intent == Intent::Summary {
            let sources = self.cx.recorder.turn().context().map(|context| context.sources.clone());
            for source in sources.into_iter().flatten().filter(|source| !source.is_whole) {
                self.cx.notify(Notice::ReadInPart { path: source.path });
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
        self.request_for(&self.cx.message)
    }

    fn request_for(&self, message: &str) -> String {
        let turn = self.cx.recorder.turn();
        let mut parts = vec![self.context.clone()];
        parts.extend(self.cx.briefing());
        for attachment in turn.message.attachments.iter().filter(|file| !is_left_to_tools(&turn, &file.name))
        {
            if let AttachmentContent::Text(text) = &attachment.content {
                parts.push(hints::attachment(&attachment.name, &hints::clip(text, MAX_ATTACHED_CHARS)));
            }
            parts.extend(sight::description_of(&turn, &attachment.name));
        }
        if let Some(previous) = self.cx.earlier.last() {
            parts.push(hints::previous_exchange(&previous.message.text, &previous.reply()));
        }
        parts.push(hints::request(message));
        parts.join("\n").trim_start().to_owned()
    }

    fn instructions(&self) -> &str {
        &self.cx.prompt.system.instructions
    }

    /// `None` if the reply did not end within `max_tokens`.
    async fn fill(&mut self, form: &Form, max_tokens: u32) -> Result<Option<String>, Error> {
        let cx = &*self.cx;
        let users_limit = cx.request.overrides.max_tokens.filter(|limit| *limit < max_tokens);
        let max_tokens = users_limit.unwrap_or(max_tokens);
        let model = cx.lease_local(&self.model).await?;
        let mut stage = stage_of(form);
        let mut show_progress = |event| {
            let stage = stage.take_if(|_| matches!(event, ReplyEvent::Token));
            cx.show_progress(event);
            stage.into_iter().for_each(|stage| cx.recorder.emit(TurnEvent::Stage(stage)));
        };
        let (reply, usage) = model.fill(form, max_tokens, &mut show_progress).await?;
        cx.recorder.count_reply(usage, cx.model.context_size());
        self.hit_token_limit = usage.was_cut && users_limit.is_some();
        tracing::debug!("form: {reply:?}");
        // A model spells a new name in the commoner way.
        let respell = |reply: String, name: &String| reply.replace(&name.replace('ё', "е"), name);
        Ok((!usage.was_cut).then(|| self.folder.mentions.unknown.iter().fold(reply, respell)))
    }

    async fn call(&mut self, server: &str, tool: &str, arguments: Value) -> Result<CallResult, Error> {
        self.call_by_alias(&tool_alias(server, tool), arguments).await
    }

    async fn call_by_alias(&mut self, alias: &str, arguments: Value) -> Result<CallResult, Error> {
        let budget = self.cx.result_budget(0, 1).min(MAX_RESULT_TOKENS);
        let call = self.cx.call(self.cx.last_step() + 1, alias, arguments, budget).await?;
        Ok(call.result.unwrap_or_else(|| CallResult::of(CallStatus::Cancelled, hints::CANCELLED)))
    }

    /// The host's own account of a job that did not work. The model would say that it had.
    fn trouble(&self, result: &CallResult) -> String {
        let language = self.cx.language();
        if result.status == CallStatus::Denied { language.denied() } else { language.failed(&result.text) }
    }

    fn end_with(&self, text: String) -> Result<EndReason, Error> {
        self.cx.say(text);
        Ok(if self.hit_token_limit { EndReason::Length } else { EndReason::Stop })
    }
}

/// The call that a form becomes, where that is known beforehand.
fn stage_of(form: &Form) -> Option<Stage> {
    let calls = [
        (Primer::PROGRAM, SANDBOX, "execute"),
        (Primer::QUERY, DOCUMENTS, "query_table"),
        (Primer::STEPS, FILESYSTEM, "edit_file"),
        (Primer::FIX, FILESYSTEM, "edit_file"),
    ];
    let (_, server, tool) = calls.into_iter().find(|(primer, ..)| *primer == form.primer)?;
    Some(Stage::WritingCall { server: server.to_owned(), tool: tool.to_owned() })
}

fn unfinished() -> CallResult {
    CallResult::of(CallStatus::Failed, "The model's reply did not end.")
}
