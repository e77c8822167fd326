//! Tests and sign-ins of servers, which outlast the page that began them.

use std::collections::HashMap;

use levpro_runtime::{Command, Error, ServerOverview, ServerState};

#[derive(Clone, PartialEq)]
pub(crate) enum Trial {
    Testing,
    /// With the page that the browser was sent to, once it is known.
    SigningIn(Option<String>),
    Passed,
    Failed(Error),
}

/// By server.
#[derive(Default)]
pub(crate) struct Trials(HashMap<String, Trial>);

impl Trials {
    pub(crate) fn of(&self, server: &str) -> Option<&Trial> {
        self.0.get(server)
    }

    pub(super) fn set(&mut self, server: String, trial: Trial) {
        self.0.insert(server, trial);
    }

    pub(super) fn anticipate(&mut self, command: &Command) {
        match command {
            Command::TestServer(id) => self.set(id.clone(), Trial::Testing),
            Command::SignIn(id) => self.set(id.clone(), Trial::SigningIn(None)),
            Command::SignOut(id) | Command::RemoveServer(id) | Command::EnableServer { id, .. } => {
                self.0.remove(id);
            }
            _ => {}
        }
    }

    pub(super) fn forget_failures_of_running(&mut self, servers: &[ServerOverview]) {
        let runs = |id: &str| {
            servers.iter().any(|server| {
                server.id == id && server.state == ServerState::Running && server.last_error.is_none()
            })
        };
        self.0.retain(|id, trial| !(matches!(trial, Trial::Failed(_)) && runs(id)));
    }

    /// The end of a trial that was given up shows in the server's own state.
    pub(crate) fn end(&mut self, server: &str, error: Option<Error>) {
        if let Some(trial) = self.0.get_mut(server) {
            *trial = error.map_or(Trial::Passed, Trial::Failed);
        }
    }
}
