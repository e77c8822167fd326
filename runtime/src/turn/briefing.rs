//! What goes with a message beside the folder: the skill that fits it, and the user's notes.

use std::collections::HashSet;

use levpro_prompts::hints;
use levpro_workspace::Editor;

use super::context::TurnContext;
use super::entries::skill_of;
use super::model::TurnModel;
use super::record::Recorder;
use super::report::Language;
use super::{TurnRequest, compaction};
use crate::notes::{Note, Notebook};
use crate::skills::{self, Skills};
use crate::{EndReason, Error, ErrorKind, Notice, Skill, Turn, TurnEvent};

const MOST_NAMED_FILES: usize = 12;

/// The whole turn of a message that asks for a note. Only the user can: no tool makes one.
pub(super) fn remember(request: &TurnRequest, recorder: &Recorder, note: Note) -> Result<EndReason, Error> {
    let project = request.chat.project.as_deref().filter(|_| !note.is_for_all);
    Notebook(&recorder.runner.env.data).add(project, &note.text)?;
    let language = Language::of(&recorder.turn().message.text);
    recorder.emit(TurnEvent::Notice(Notice::Noted { note: note.text, is_for_all: project.is_none() }));
    recorder.emit(TurnEvent::Text(language.pick("I will remember that.", "Запомню.").to_owned()));
    Ok(EndReason::Stop)
}

/// Records both, and the prompt then takes them from the turn.
pub(super) async fn brief(cx: &TurnContext<'_>, model: &TurnModel<'_>) -> Result<(), Error> {
    let (skills, project) = (Skills(cx.runner.env.clone()), cx.request.chat.project.as_deref());
    if model.may_see_folder() {
        let known = HashSet::from_iter(
            in_view(cx).iter().flat_map(Turn::notices).flat_map(notes_of).map(String::as_str),
        );
        let notes = Notebook(&cx.runner.env.data).recall(project, &cx.message, &known)?;
        if !notes.is_empty() {
            cx.notify(Notice::NotesRecalled { notes });
        }
    }
    if let Some(skill) = skills::choose(&skills.list(project)?.skills, &cx.message)? {
        cx.notify(Notice::SkillUsed {
            name: skill.name.clone(),
            instructions: instructions_of(cx, model, skill).await?,
        });
    }
    Ok(())
}

/// For a request that is made without the chat: all its notes, and this turn's skill.
pub(super) fn briefing(cx: &TurnContext<'_>) -> Vec<String> {
    let turn = cx.recorder.turn();
    let notes =
        Vec::from_iter(in_view(cx).iter().chain([&turn]).flat_map(Turn::notices).flat_map(notes_of).cloned());
    let skill = skill_of(&turn).map(str::to_owned);
    (!notes.is_empty()).then(|| hints::notes(&notes)).into_iter().chain(skill).collect()
}

/// This turn has a skill, and that names no script to run.
pub(super) fn is_skill_in_words(cx: &TurnContext<'_>) -> bool {
    let has_script = |text: &str| [".py", ".sh"].iter().any(|extension| text.contains(extension));
    skill_of(&cx.recorder.turn()).is_some_and(|instructions| !has_script(instructions))
}

fn in_view<'a>(cx: &'a TurnContext<'_>) -> &'a [Turn] {
    cx.earlier.get(compaction::of_turn(cx).turns..).unwrap_or_default()
}

/// Its files are copied into the sandbox, where tools can read them and the jail can run them.
async fn instructions_of(
    cx: &TurnContext<'_>,
    model: &TurnModel<'_>,
    skill: &Skill,
) -> Result<String, Error> {
    let mut files = skills::files_of(skill)?;
    let fitting = model.fitting_bytes(&skill.instructions, model.context_size() / 4).await?;
    let mut text = skill.instructions[..fitting].to_owned();
    if fitting < skill.instructions.len() {
        text += hints::SKILL_GOES_ON;
        files.insert(0, ("SKILL.md".to_owned(), skill.instructions.clone().into()));
    }
    let folder = cx.root.in_sandbox(&format!("skills/{}", skill.name));
    let names =
        Vec::from_iter(files.iter().take(MOST_NAMED_FILES).map(|(name, _)| format!("{folder}/{name}")));
    let copy = |(name, bytes): (String, Vec<u8>)| {
        if cx.root.is_project {
            cx.workspace.ensure_sandbox()?;
        }
        Editor::new(&cx.workspace, None).write_bytes(&format!("{folder}/{name}"), bytes)
    };
    files.into_iter().try_for_each(copy).map_err(|error| ErrorKind::Storage.caused_by(error))?;
    Ok(hints::skill(&skill.name, &text, &names))
}

fn notes_of(notice: &Notice) -> &[String] {
    match notice {
        Notice::NotesRecalled { notes } => notes,
        Notice::Noted { note, .. } => std::slice::from_ref(note),
        _ => &[],
    }
}
