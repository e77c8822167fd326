//! Undo from within a chat, and telling the model of every undo.

use std::collections::HashMap;

use levpro_prompts::lead::Undo;

use super::record::Recorder;
use super::{TurnRequest, TurnRunner, report};
use crate::{
    ChatId, EndReason, Entry, Error, ErrorKind, Event, Reversal, Turn, TurnChanges, TurnEvent, TurnId,
};

/// Journals are capped, so older turns can seldom be undone.
const WATCHED_TURNS: usize = 50;

/// Whether the message is the bare command, which needs no model. Other wordings are the model's to understand.
pub(super) fn is_command(message: &str) -> bool {
    let message = message.get(..message.floor_char_boundary(100)).unwrap_or_default().to_lowercase();
    let words = message.split(|letter: char| letter.is_whitespace() || ",.!/".contains(letter));
    let words: Vec<&str> = words.filter(|word| !["", "please", "пожалуйста"].contains(word)).collect();
    matches!(words[..], ["undo" | "отмени"] | ["undo", "that" | "it" | "this"] | ["отмени", "это"])
}

/// Undoes, and says what came of it.
pub(super) async fn run_command(
    request: &TurnRequest,
    recorder: &Recorder,
    extent: Undo,
) -> Result<EndReason, Error> {
    let (runner, chat) = (&recorder.runner, &request.chat.id);
    let earlier = runner.store.ancestors(&recorder.id)?;
    let mut undone = undo_latest(runner, chat, &earlier).await?.map(|(_, changes)| changes);
    if extent == Undo::WholeJob {
        for turn in turns_of_last_job(&earlier).iter().rev() {
            let more = undo_latest(runner, chat, std::slice::from_ref(turn)).await?;
            undone = more.map(|(_, changes)| changes).or(undone);
        }
    }
    let language = report::Language::of(&recorder.turn().message.text);
    recorder.emit(TurnEvent::Text(language.undone(undone.as_ref())));
    Ok(EndReason::Stop)
}

/// The one that began it, and those that corrected it or put some of its files back.
fn turns_of_last_job(turns: &[Turn]) -> &[Turn] {
    fn first_request(turn: &Turn) -> Option<&String> {
        turn.job()?.requests.first()
    }
    let Some(first) = turns.last().and_then(first_request) else { return &[] };
    let count = turns.iter().rev().take_while(|turn| first_request(turn) == Some(first)).count();
    &turns[turns.len() - count..]
}

/// Takes back the latest of the turns whose changes still stand. `None` if there is none.
pub(super) async fn undo_latest<'a>(
    runner: &std::sync::Arc<TurnRunner>,
    chat: &ChatId,
    turns: &'a [Turn],
) -> Result<Option<(&'a Turn, TurnChanges)>, Error> {
    let Some(turn) = turns.iter().rfind(|turn| runner.chats.changes_of(turn).stand()) else {
        return Ok(None);
    };
    let (owner, chat, id) = (runner.clone(), chat.clone(), turn.id.clone());
    let undoing = runner.env.tasks.spawn_blocking(move || owner.undo(&chat, &id));
    let changes = undoing.await.map_err(|error| ErrorKind::Undo.caused_by(error))??;
    Ok(Some((turn, changes)))
}

impl TurnRunner {
    pub(super) fn undo(&self, chat: &ChatId, turn: &TurnId) -> Result<TurnChanges, Error> {
        let changes = self.chats.undo(chat, turn)?;
        self.env.events.emit(Event::Changes {
            chat: chat.clone(),
            turn: turn.clone(),
            changes: changes.clone(),
        });
        Ok(changes)
    }
}

/// The undos and redos since the model was last told.
pub(super) fn untold_reversals(runner: &TurnRunner, earlier: &[Turn], current: &Turn) -> Vec<Reversal> {
    let mut told = HashMap::new();
    for entry in earlier.iter().chain([current]).flat_map(|turn| &turn.entries) {
        if let Entry::Reversal(reversal) = entry {
            told.insert(&reversal.turn, reversal.is_undone);
        }
    }
    let recent = &earlier[earlier.len().saturating_sub(WATCHED_TURNS)..];
    let states =
        recent.iter().map(|turn| Reversal { turn: turn.id.clone(), is_undone: runner.chats.is_undone(turn) });
    states.filter(|state| state.is_undone != told.get(&state.turn).copied().unwrap_or(false)).collect()
}

#[cfg(test)]
mod tests {
    use super::is_command;

    #[test]
    fn only_the_bare_command_is_one() {
        assert!(
            ["Undo that.", "/undo", "please undo it!", "Отмени это, пожалуйста"].into_iter().all(is_command)
        );
        assert!(
            !["Undo that?", "Don't undo that", "undo the git commit", "Отмени встречу", ""]
                .into_iter()
                .any(is_command)
        );
    }
}
