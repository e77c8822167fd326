//! The turns that are running or waiting in this process.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use levpro_catalog::FolderLock;
use tokio_util::sync::CancellationToken;

use crate::sync::Locked;
use crate::{ChatId, Turn, TurnId};

#[derive(Default)]
pub(crate) struct LiveTurns {
    turns: Mutex<HashMap<TurnId, LiveTurn>>,
    /// Shared by the turns that are sending an event, and held alone while a snapshot is taken.
    publishing: RwLock<()>,
}

struct LiveTurn {
    chat: ChatId,
    turn: Arc<Mutex<Turn>>,
    stop: CancellationToken,
    ended: CancellationToken,
    _claim: Arc<FolderLock>,
}

impl LiveTurns {
    pub(crate) fn add(
        &self,
        chat: ChatId,
        turn: Arc<Mutex<Turn>>,
        stop: CancellationToken,
        claim: Arc<FolderLock>,
    ) {
        let id = turn.locked().id.clone();
        self.turns
            .locked()
            .insert(id, LiveTurn { chat, turn, stop, ended: CancellationToken::new(), _claim: claim });
    }

    /// The turn is off the list before `announce` runs, so that Continue can follow at once.
    pub(crate) fn remove(&self, turn: &TurnId, announce: impl FnOnce()) {
        let ended = self.turns.locked().remove(turn).map(|live| live.ended);
        announce();
        if let Some(ended) = ended {
            ended.cancel();
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.turns.locked().len()
    }

    pub(crate) fn contains(&self, turn: &TurnId) -> bool {
        self.turns.locked().contains_key(turn)
    }

    /// For each of the chat's turns, a token that is cancelled once it has ended and is saved.
    pub(crate) fn endings(&self, chat: &ChatId) -> Vec<CancellationToken> {
        let turns = self.turns.locked();
        turns.values().filter(|live| live.chat == *chat).map(|live| live.ended.clone()).collect()
    }

    pub(crate) async fn ended(&self, chat: &ChatId) {
        for ending in self.endings(chat) {
            ending.cancelled().await;
        }
    }

    pub(crate) async fn stop(&self, chat: &ChatId) {
        for live in self.turns.locked().values().filter(|live| live.chat == *chat) {
            live.stop.cancel();
        }
        self.ended(chat).await;
    }

    /// Runs `publish` while no snapshot is being taken. Other turns may publish meanwhile.
    pub(crate) fn between_snapshots(&self, publish: impl FnOnce()) {
        let _publishing = self.publishing.read().unwrap_or_else(PoisonError::into_inner);
        publish();
    }

    /// Runs `show` while no turn can send an event, so that a snapshot and the events after it fit
    /// together. `show` is given a function that brings a stored turn up to date, and says if it is live.
    pub(crate) fn while_paused<T>(&self, show: impl FnOnce(&dyn Fn(&mut Turn) -> bool) -> T) -> T {
        let _paused = self.publishing.write().unwrap_or_else(PoisonError::into_inner);
        show(&|stored| {
            let live = self.turns.locked().get(&stored.id).map(|live| live.turn.clone());
            let Some(turn) = live else { return false };
            stored.clone_from(&turn.locked());
            true
        })
    }
}
