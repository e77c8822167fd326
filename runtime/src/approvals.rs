//! The owner of approvals: the questions that wait for the user, and the grants that spare them.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use tokio::sync::oneshot;

use crate::agents::Agents;
use crate::environment::Environment;
use crate::servers::Servers;
use crate::sync::Locked;
use crate::{Answer, CallId, Decision, Error, ErrorKind, Field, Question, QuestionKind};

/// A call waits for one thing at a time.
enum Waiting {
    Approval(oneshot::Sender<Decision>),
    Answer(QuestionKind, oneshot::Sender<Answer>),
}

pub(crate) struct Approvals {
    env: Environment,
    servers: Arc<Servers>,
    agents: Arc<Agents>,
    questions: Mutex<HashMap<CallId, Waiting>>,
}

impl Approvals {
    pub(crate) fn new(env: Environment, servers: Arc<Servers>, agents: Arc<Agents>) -> Self {
        Self { env, servers, agents, questions: Mutex::default() }
    }

    /// `name` is a server's or an agent's.
    pub(crate) fn grant(&self, name: &str) -> Result<(), Error> {
        let (name, fingerprint) = self.grantee(name)?;
        self.env.settings.change(|settings| drop(settings.grants.insert(name, fingerprint)))
    }

    /// The name and the fingerprint under which a grant is kept.
    pub(crate) fn grantee(&self, name: &str) -> Result<(String, String), Error> {
        match self.servers.find(name) {
            Ok(server) => Ok((server.id.clone(), server.fingerprint())),
            Err(unknown) => {
                self.agents.find(name).map(|agent| (agent.name.clone(), agent.fingerprint())).or(Err(unknown))
            }
        }
    }

    pub(crate) fn revoke(&self, server: &str) -> Result<(), Error> {
        if !self.env.settings.read()?.grants.contains_key(server) {
            let message = format!("{server:?} has no grant. `levpro grants list` shows them all.");
            return Err(ErrorKind::BadRequest.because(message));
        }
        self.env.settings.change(|settings| drop(settings.grants.remove(server)))
    }

    pub(crate) fn allow_command(&self, project: &Path, command: &str, is_allowed: bool) -> Result<(), Error> {
        if !is_allowed && !self.env.settings.read()?.code.allows_command(project, command) {
            let message =
                "That command is not allowed in that project. `levpro grants commands` shows them all.";
            return Err(ErrorKind::BadRequest.because(message));
        }
        self.env.settings.change(|settings| settings.code.set_command(project, command, is_allowed))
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
    pub(crate) fn decide(&self, call: &CallId, decision: Decision) {
        let mut questions = self.questions.locked();
        match questions.remove(call) {
            Some(Waiting::Approval(asker)) => drop(asker.send(decision)),
            other => questions.extend(other.map(|waiting| (call.clone(), waiting))),
        }
    }

    pub(crate) fn answer_question(&self, call: &CallId, answer: Answer) -> Result<(), Error> {
        let mut questions = self.questions.locked();
        if let (Some(Waiting::Answer(QuestionKind::Form(fields), _)), Answer::Accept(texts)) =
            (questions.get(call), &answer)
        {
            Field::read_all(fields, texts).map_err(|cause| ErrorKind::BadRequest.because(cause))?;
        }
        match questions.remove(call) {
            Some(Waiting::Answer(_, asker)) => drop(asker.send(answer)),
            other => questions.extend(other.map(|waiting| (call.clone(), waiting))),
        }
        Ok(())
    }
}
