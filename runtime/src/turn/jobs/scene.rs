//! Tells a job what the turn knows.

use levpro_jobs::{Previous, Scene};
use levpro_prompts::lead::Verdict;

use crate::folder::{Folder, Kind, split_path, title};
use crate::turn::briefing::briefing;
use crate::turn::context::TurnContext;
use crate::turn::model::TurnModel;
use crate::{AttachmentContent, Mode, Turn};

/// A job is still "it" after a thank-you, or a question on something else.
const MAX_TURNS_BACK: usize = 3;

pub(super) fn of(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    folder: &Folder,
    message: &str,
    verdict: Verdict,
) -> Scene {
    let turn = cx.recorder.turn();
    let attached =
        turn.message.attachments.iter().filter(|file| matches!(file.content, AttachmentContent::Text(_)));
    let mut named = folder.mentions.files.clone();
    // The sheet of a folder is called after it, and must not stand in for its documents the next time.
    let is_a_folder = |name: &str| folder.listing.folders.iter().any(|own| split_path(own).1 == name);
    named.retain(|path| message.contains(split_path(path).1) || !is_a_folder(title(path)));
    for name in attached.map(|file| file.path.as_ref().unwrap_or(&file.name)) {
        if !named.contains(name) {
            named.push(name.clone());
        }
    }
    let likely = folder.likely_files().into_iter().take_while(|(_, fit)| *fit > 0.0);
    let matches = Vec::from_iter(likely.map(|(path, fit)| (path.to_owned(), fit)));
    let best_table = matches.first().filter(|(path, _)| Kind::of(path) == Kind::Table);
    let own_reply = turn.reply();
    Scene {
        message: message.to_owned(),
        verdict,
        instructions: model.system().instructions.clone(),
        briefing: briefing(cx),
        files: folder.listing.paths().map(str::to_owned).collect(),
        named,
        matching_rows: best_table.map_or(0, |(path, _)| folder.best_rows(path)),
        matches,
        previous: previous(cx, model, &turn),
        recent_files: recent_files(cx, folder),
        last_reply: match cx.earlier.last() {
            Some(previous) if own_reply.is_empty() => previous.reply(),
            _ => own_reply,
        },
        may_change: cx.request.options.mode != Mode::Planner,
    }
}

fn previous(cx: &TurnContext<'_>, model: &TurnModel<'_>, current: &Turn) -> Option<Previous> {
    if let Some(job) = current.job().cloned() {
        // Each call of a model that is not led is a request of its own.
        return Some(if model.is_led() { Previous::Part(job) } else { Previous::LastTurn(job) });
    }
    let mut turns = cx.earlier.iter().rev().take(MAX_TURNS_BACK).enumerate();
    let (back, job) = turns.find_map(|(back, turn)| Some((back, turn.job()?.clone())))?;
    Some(if back == 0 { Previous::LastTurn(job) } else { Previous::EarlierTurn(job) })
}

/// What the turn before changed, or else what its job read, or else the file that it answered from.
pub(in crate::turn) fn recent_files(cx: &TurnContext<'_>, folder: &Folder) -> Vec<String> {
    let current = cx.recorder.turn();
    let Some(turn) = current.job().map(|_| &current).or(cx.earlier.last()) else { return Vec::new() };
    let changed = Vec::from_iter(cx.runner.chats.changes_of(turn).files.into_iter().map(|file| file.path));
    let read = Vec::from_iter(turn.job().into_iter().flat_map(|job| job.files()).cloned());
    let shown =
        Vec::from_iter(turn.context().and_then(|context| context.sources.first()).map(|it| it.path.clone()));
    let mut files = [changed, read, shown].into_iter().find(|files| !files.is_empty()).unwrap_or_default();
    files.retain(|path| folder.listing.has_file(path));
    files
}
