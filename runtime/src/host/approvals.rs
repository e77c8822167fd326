//! The questions that wait for the user, and the grants that spare them.

use tokio::sync::oneshot;

use crate::sync::Locked;
use crate::{CallId, Decision, Host, Problem, ProblemKind};

impl Host {
    pub fn grant(&self, server: &str) -> Result<(), Problem> {
        let server = self.find_server(server)?;
        self.change_settings(|settings| drop(settings.grants.insert(server.id.clone(), server.fingerprint())))
    }

    pub fn revoke(&self, server: &str) -> Result<(), Problem> {
        if !self.settings.read()?.grants.contains_key(server) {
            let message = format!("{server:?} has no grant. `levpro grants list` shows them all.");
            return Err(ProblemKind::BadRequest.because(message));
        }
        self.change_settings(|settings| drop(settings.grants.remove(server)))
    }

    pub(crate) fn open_question(&self, call: CallId) -> oneshot::Receiver<Decision> {
        let (sender, receiver) = oneshot::channel();
        self.questions.locked().insert(call, sender);
        receiver
    }

    pub(crate) fn withdraw_question(&self, call: &CallId) {
        self.questions.locked().remove(call);
    }

    /// An answer that comes after its turn was stopped does nothing.
    pub(super) fn decide(&self, call: &CallId, decision: Decision) {
        if let Some(question) = self.questions.locked().remove(call) {
            let _ = question.send(decision);
        }
    }
}
