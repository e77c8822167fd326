//! Testing a server, and signing in to it.

use levpro_catalog::{Server, ServerEntry};

use super::Servers;
use crate::events::Topic;
use crate::mcp::{ConnectionError, Tokens};
use crate::sync::Locked;
use crate::{Error, Event};

/// A server may ask for more rights once it has seen the first token, but not for ever.
const MAX_SIGN_INS: usize = 2;

impl Servers {
    /// Starts the server unless it runs, and learns what it offers.
    pub(crate) async fn test(&self, id: &str) -> Result<(), Error> {
        let _turn = self.testing.acquire().await;
        let outcome = self.try_out(&self.find(id)?).await;
        self.env.events.changed(Topic::Servers);
        Ok(outcome?)
    }

    /// Sends [`Event::SignInPage`], and waits for the browser.
    pub(crate) async fn sign_in(&self, id: &str) -> Result<(), Error> {
        let server = self.find(id)?;
        let stop = self.env.closing.child_token();
        self.signing_in.locked().insert(id.to_owned(), stop.clone()).inspect(|earlier| earlier.cancel());
        let signed_in = stop.run_until_cancelled(self.sign_in_and_test(&server)).await;
        self.env.events.changed(Topic::Servers);
        Ok(signed_in.unwrap_or_else(|| Err(ConnectionError::new("The sign-in was cancelled.")))?)
    }

    pub(crate) fn sign_out(&self, id: &str) -> Result<(), Error> {
        self.find(id)?;
        self.signing_in.locked().remove(id).inspect(|waiting| waiting.cancel());
        Tokens::new(&self.env.data, id).delete()?;
        self.pool.stop(id);
        self.env.events.changed(Topic::Servers);
        Ok(())
    }

    /// For a call that a server has refused. `ask` shows the user the page, and says whether they agreed to go there.
    pub(crate) async fn sign_in_for_call<F: Future<Output = bool>>(
        &self,
        id: &str,
        entry: &ServerEntry,
        challenge: &str,
        ask: impl FnOnce(String) -> F,
    ) -> Result<bool, ConnectionError> {
        let waiting = self.pool.connector.sign_in(id, entry, challenge).await?;
        if !ask(waiting.page.clone()).await {
            return Ok(false);
        }
        waiting.finish().await?;
        self.pool.stop(id);
        Ok(true)
    }

    async fn try_out(&self, server: &Server) -> Result<(), ConnectionError> {
        if server.in_host {
            self.own_tools(server);
            return Ok(());
        }
        self.pool.reap_exited();
        self.pool.health.reset_backoff(&server.id);
        let was_running = self.pool.is_running(&server.id);
        let connection = self.borrow(server).await?;
        if was_running {
            connection.invalidate_lists();
        }
        self.tools_of(server, &connection).await.map(drop)
    }

    async fn sign_in_and_test(&self, server: &Server) -> Result<(), ConnectionError> {
        // Some servers list their tools for anyone, and ask for a sign-in only at a call.
        let asked_at_a_call = self.pool.health.last_fault(&server.id).and_then(|fault| fault.challenge);
        let mut challenge = match self.try_out(server).await {
            Ok(()) => asked_at_a_call.unwrap_or_default(),
            Err(fault) => fault.challenge.clone().ok_or(fault)?,
        };
        let entry = self.current_entry(server, &self.selection().root)?;
        let mut last_try = None;
        for _ in 0..MAX_SIGN_INS {
            let waiting = self.pool.connector.sign_in(&server.id, &entry, &challenge).await?;
            // The same rights from the same place would be refused again.
            let this_try = Some((waiting.issuer().to_owned(), challenge));
            if this_try == last_try {
                break;
            }
            last_try = this_try;
            self.env.events.emit(Event::SignInPage { id: server.id.clone(), url: waiting.page.clone() });
            waiting.finish().await?;
            self.pool.stop(&server.id);
            challenge = match self.try_out(server).await {
                Err(ConnectionError { challenge: Some(next), .. }) => next,
                outcome => return outcome,
            };
        }
        Err(ConnectionError::new(format!(
            "The server {} refuses the rights that the sign-in gave. Check your account with it.",
            server.id
        )))
    }
}
