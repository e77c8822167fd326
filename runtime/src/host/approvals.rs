//! The questions that wait for the user, and the grants that spare them.

use tokio::sync::oneshot;

use crate::sync::Locked;
use crate::{Answer, CallId, Decision, Field, Host, Problem, ProblemKind, Question, QuestionKind};

/// A call waits for one thing at a time.
pub(super) enum Waiting {
    Approval(oneshot::Sender<Decision>),
    Answer(QuestionKind, oneshot::Sender<Answer>),
}

impl Host {
    /// `name` is a server's or an agent's.
    pub fn grant(&self, name: &str) -> Result<(), Problem> {
        let (name, fingerprint) = self.grantee(name)?;
        self.change_settings(|settings| drop(settings.grants.insert(name, fingerprint)))
    }

    /// The name and the fingerprint under which a grant is kept.
    pub(crate) fn grantee(&self, name: &str) -> Result<(String, String), Problem> {
        match self.find_server(name) {
            Ok(server) => Ok((server.id.clone(), server.fingerprint())),
            Err(unknown) => {
                self.find_agent(name).map(|agent| (agent.name.clone(), agent.fingerprint())).or(Err(unknown))
            }
        }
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
        self.questions.locked().insert(call, Waiting::Approval(sender));
        receiver
    }

    pub(crate) fn await_answer(&self, question: &Question) -> oneshot::Receiver<Answer> {
        let (sender, receiver) = oneshot::channel();
        self.questions.locked().insert(question.call.clone(), Waiting::Answer(question.kind.clone(), sender));
        receiver
    }

    pub(crate) fn withdraw_question(&self, call: &CallId) {
        self.questions.locked().remove(call);
    }

    /// An answer that comes after its turn was stopped does nothing.
    pub(super) fn decide(&self, call: &CallId, decision: Decision) {
        let mut questions = self.questions.locked();
        match questions.remove(call) {
            Some(Waiting::Approval(asker)) => drop(asker.send(decision)),
            other => questions.extend(other.map(|waiting| (call.clone(), waiting))),
        }
    }

    pub(super) fn answer_question(&self, call: &CallId, answer: Answer) -> Result<(), Problem> {
        let mut questions = self.questions.locked();
        if let (Some(Waiting::Answer(QuestionKind::Form(fields), _)), Answer::Accept(texts)) =
            (questions.get(call), &answer)
        {
            Field::read_all(fields, texts).map_err(|cause| ProblemKind::BadRequest.because(cause))?;
        }
        match questions.remove(call) {
            Some(Waiting::Answer(_, asker)) => drop(asker.send(answer)),
            other => questions.extend(other.map(|waiting| (call.clone(), waiting))),
        }
        Ok(())
    }
}
