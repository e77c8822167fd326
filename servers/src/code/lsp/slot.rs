//! The life of one language's server.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use levpro_workspace::LanguageServerState as State;
use levpro_workspace::jail::toolchain;
use serde_json::{Value, json};
use tokio::sync::{Mutex, Notify, OwnedMappedMutexGuard, OwnedMutexGuard, watch};

use super::rpc::Heard;
use super::{Consent, Language, Session, Unanswered};
use crate::files::Files;
use crate::resources::Publisher;

/// A server that has failed this often is left alone until it is restarted by hand.
const MAX_FAILURES: u32 = 3;

/// The sole use of a running server.
pub(in crate::code) type Lease = OwnedMappedMutexGuard<Option<Session>, Session>;

pub(super) struct LanguageServer {
    pub(super) language: Arc<Language>,
    files: Arc<Files>,
    session: Arc<Mutex<Option<Session>>>,
    /// With the command, or what to install, or what went wrong.
    state: watch::Sender<(State, String)>,
    states: Publisher,
    failures: AtomicU32,
    used: Notify,
}

impl LanguageServer {
    pub(super) fn new(files: Arc<Files>, language: Language, states: Publisher) -> Arc<Self> {
        let slot = Self {
            language: Arc::new(language),
            session: Arc::default(),
            state: watch::Sender::new((State::Stopped, String::new())),
            failures: AtomicU32::new(0),
            used: Notify::new(),
            files,
            states,
        };
        slot.announce_rest();
        Arc::new(slot)
    }

    pub(super) async fn lease(self: &Arc<Self>, consent: Consent) -> Result<Lease, Unanswered> {
        let mut session = self.session.clone().lock_owned().await;
        self.bury(&mut session);
        if session.is_none() {
            self.check_startable(consent)?;
            // As a task, so that a cancelled call leaves no server half started.
            let started = tokio::spawn(self.clone().start(session)).await;
            session = started.map_err(|error| Unanswered::Failed(format!("could not start ({error})")))?;
        }
        let mut lease = OwnedMutexGuard::try_map(session, Option::as_mut).map_err(|_| self.failure(""))?;
        self.used.notify_one();
        lease.catch_up().await;
        Ok(lease)
    }

    pub(super) async fn stop(&self) {
        let mut session = self.session.lock().await;
        self.failures.store(0, Ordering::Relaxed);
        self.shut_down(&mut session).await;
    }

    pub(super) fn describe(&self) -> String {
        if matches!(self.state.borrow().0, State::Missing | State::Stopped) {
            self.announce_rest();
        }
        let (state, detail) = &*self.state.borrow();
        let note = if *state == State::Stopped { "; it starts when needed" } else { "" };
        format!("{}: {state} ({detail}{note})", self.language.name)
    }

    /// Looked for anew each time, so that installing one needs no restart.
    fn installed(&self) -> impl Iterator<Item = (PathBuf, &[String])> {
        let root = self.files.workspace.root();
        self.language
            .commands
            .iter()
            .filter_map(|words| Some((toolchain::find_program(root, words.first()?)?, &words[..])))
    }

    fn remedy(&self) -> String {
        match &self.language.install {
            Some(command) => format!("The user can install one with: {command}"),
            None => format!("The user can put one of these on PATH: {:?}", self.language.commands),
        }
    }

    fn check_startable(&self, consent: Consent) -> Result<(), Unanswered> {
        match (self.installed().next(), consent) {
            (None, _) => {
                Err(Unanswered::Missing { language: self.language.name.clone(), remedy: self.remedy() })
            }
            (Some((_, words)), Consent::Unasked) => Err(Unanswered::Unasked(words.join(" "))),
            (_, Consent::Denied) => Err(Unanswered::Denied),
            _ if self.failures.load(Ordering::Relaxed) >= MAX_FAILURES => {
                Err(self
                    .failure(". It keeps failing, and is off until language_servers is called with restart"))
            }
            _ => Ok(()),
        }
    }

    /// A program on `PATH` may be a stub that only fails, so each is tried until one answers.
    async fn start(
        self: Arc<Self>,
        mut place: OwnedMutexGuard<Option<Session>>,
    ) -> OwnedMutexGuard<Option<Session>> {
        let mut failures = Vec::new();
        for (program, words) in self.installed().collect::<Vec<_>>() {
            self.announce(State::Starting, words.join(" "));
            match Session::start(self.files.clone(), self.language.clone(), &program, words).await {
                Ok(session) => {
                    self.announce(State::Ready, session.command.clone());
                    tokio::spawn(
                        self.clone().watch_over(session.rpc.heard.subscribe(), session.command.clone()),
                    );
                    *place = Some(session);
                    return place;
                }
                Err(what_happened) => failures.push(format!("`{}` {what_happened}", words.join(" "))),
            }
        }
        self.fail(format!("{}. {}", failures.join("; "), self.remedy()));
        place
    }

    async fn watch_over(self: Arc<Self>, mut heard: watch::Receiver<Heard>, command: String) {
        while heard.borrow_and_update().ended.is_none() {
            self.announce(
                if heard.borrow().is_indexing() { State::Indexing } else { State::Ready },
                command.clone(),
            );
            tokio::select! {
                _ = heard.changed() => {}
                () = self.used.notified() => {}
                () = tokio::time::sleep(self.language.idle_time()) => {
                    if let Ok(mut session) = self.session.try_lock() {
                        return self.shut_down(&mut session).await;
                    }
                }
            }
        }
        self.bury(&mut *self.session.lock().await);
    }

    /// Takes away a server that has died.
    fn bury(&self, place: &mut Option<Session>) {
        let ended = place.as_ref().and_then(|session| session.rpc.heard.borrow().ended.clone());
        if let Some((what_happened, session)) = ended.and_then(|ended| Some((ended, place.take()?))) {
            self.fail(format!("`{}` {what_happened}", session.command));
        }
    }

    async fn shut_down(&self, place: &mut Option<Session>) {
        if let Some(session) = place.take() {
            session.rpc.stop().await;
        }
        self.announce_rest();
    }

    fn fail(&self, detail: String) {
        self.failures.fetch_add(1, Ordering::Relaxed);
        self.announce(State::Failed, detail);
    }

    fn failure(&self, more: &str) -> Unanswered {
        Unanswered::Failed(format!("{}{more}", self.state.borrow().1))
    }

    fn announce_rest(&self) {
        match self.installed().next() {
            Some((_, words)) => self.announce(State::Stopped, words.join(" ")),
            None => {
                self.announce(State::Missing, self.language.install.clone().unwrap_or_else(|| self.remedy()))
            }
        }
    }

    fn announce(&self, state: State, detail: String) {
        let name = &self.language.name;
        let entry = json!({"language": name, "state": state, "detail": detail});
        self.state.send_replace((state, detail));
        self.states.change(|states| {
            let Value::Array(states) = states else { return };
            match states.iter_mut().find(|known| known["language"] == *name) {
                Some(known) => *known = entry,
                None => states.push(entry),
            }
        });
    }
}
