//! Puts a form to the model, for a turn.

use levpro_prompts::Piece;
use levpro_prompts::lead::{Form, Primer, chosen};

use super::context::TurnContext;
use super::model::TurnModel;
use super::server_ids::{DOCUMENTS, FILESYSTEM, SANDBOX};
use crate::model::{Model, ReplyEvent, ReplyRequest, SamplingParams};
use crate::{Error, Stage, TurnEvent};

/// What the user sees meanwhile.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Watching {
    Nothing,
    Progress,
    /// The reply itself.
    Text,
}

/// `None` if the reply did not end within `max_tokens`, or within the user's own limit.
pub(super) async fn fill(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    form: &Form,
    max_tokens: u32,
    watching: Watching,
) -> Result<Option<String>, Error> {
    let Model::Local(local) = model.get() else {
        return Ok(fill_at_endpoint(model, &[form]).await?.remove(0));
    };
    let users_limit = cx.request.overrides.max_tokens.filter(|limit| *limit < max_tokens);
    let (lease, mut stage) = (model.lease_local(local).await?, stage_of(form));
    let mut show = |event| match (event, watching) {
        (ReplyEvent::Piece(Piece::Text(text)), Watching::Text) => cx.say(text),
        (_, Watching::Nothing) => {}
        (event, _) => {
            let stage = stage.take_if(|_| matches!(event, ReplyEvent::Token));
            model.show_progress(event);
            if let Some(stage) = stage {
                cx.recorder.emit(TurnEvent::Stage(stage));
            }
        }
    };
    let (reply, usage) = lease.fill(form, users_limit.unwrap_or(max_tokens), &mut show).await?;
    if watching != Watching::Nothing {
        cx.recorder.count_reply(usage, model.get().context_size());
    }
    model.note_form(usage.was_cut && users_limit.is_some());
    tracing::debug!("form: {reply:?}");
    Ok((!usage.was_cut).then_some(reply))
}

/// The log-probability of each option as the reply.
pub(super) async fn rank(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    form: &Form,
    options: &[String],
    watching: Watching,
) -> Result<Vec<f32>, Error> {
    let Model::Local(local) = model.get() else {
        let reply = fill_at_endpoint(model, &[&form.one_of(options)]).await?.remove(0);
        // The first option is always the one that does least.
        let winner = reply.and_then(|reply| chosen(&reply, options)).unwrap_or(0);
        return Ok((0..options.len()).map(|at| if at == winner { 0.0 } else { f32::MIN }).collect());
    };
    let show_progress = |read, total| {
        if watching != Watching::Nothing {
            cx.recorder.count_reading(read, total);
        }
    };
    let scores = model.lease_local(local).await?.rank(form, options, &show_progress).await?;
    tracing::debug!(
        "choice: {:.2?}",
        Vec::from_iter(options.iter().zip(scores.iter().map(|score| score.exp())))
    );
    Ok(scores)
}

/// All at once. A server may spend any number of tokens on thinking, so only the user's limit holds.
pub(super) async fn fill_at_endpoint(
    model: &TurnModel<'_>,
    forms: &[&Form],
) -> Result<Vec<Option<String>>, Error> {
    let lease = model.lease().await?;
    let fill = async |form: &Form| {
        let sampling = SamplingParams { temperature: Some(0.0), ..model.sampling() };
        let request = ReplyRequest {
            conversation: form.conversation(),
            schema: form.schema.clone(),
            sampling,
            ..ReplyRequest::default()
        };
        let (reply, usage) = lease.complete_counting(&request).await?;
        Ok((!usage.was_cut && !usage.prompt_was_cut).then(|| form.after_opening(&reply)))
    };
    let mut replies = Vec::new();
    for form in forms {
        replies.push(fill(form));
    }
    futures::future::try_join_all(replies).await
}

/// The call that a form becomes, where that is known beforehand.
fn stage_of(form: &Form) -> Option<Stage> {
    let calls = [
        (Primer::PROGRAM, SANDBOX, "execute"),
        (Primer::QUERY, DOCUMENTS, "query_table"),
        (Primer::JOIN, DOCUMENTS, "query_table"),
        (Primer::STEPS, FILESYSTEM, "edit_file"),
        (Primer::FIX, FILESYSTEM, "edit_file"),
    ];
    let (_, server, tool) = calls.into_iter().find(|(primer, ..)| *primer == form.primer)?;
    Some(Stage::WritingCall { server: server.to_owned(), tool: tool.to_owned() })
}
