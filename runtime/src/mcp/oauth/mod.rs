//! Signing in to a server through the browser. rmcp speaks OAuth; the browser's way back and the storage are ours.

mod callback;
mod tokens;

use chrono::TimeDelta;
use levpro_catalog::{OAuthClient, ServerEntry, is_web_address};
use rmcp::transport::auth::{AuthorizationCallback, OAuthClientConfig};
use rmcp::transport::{AuthError, AuthorizationManager, CredentialStore, InMemoryCredentialStore};

pub(crate) use self::tokens::Tokens;

use self::callback::Callback;
use self::tokens::{Registration, Saved};
use super::transport::has_own_key;
use super::{ConnectionError, Connector};

const TIMEOUT: TimeDelta = TimeDelta::minutes(10);

/// A sign-in that waits for the browser. Earlier tokens stay as they are unless it succeeds.
pub(crate) struct SignIn<'a> {
    pub(crate) page: String,
    connector: &'a Connector,
    tokens: Tokens,
    manager: AuthorizationManager,
    received: InMemoryCredentialStore,
    callback: Callback,
    to_save: Saved,
}

impl Connector {
    pub(crate) async fn sign_in(
        &self,
        id: &str,
        entry: &ServerEntry,
        challenge: &str,
    ) -> Result<SignIn<'_>, ConnectionError> {
        let (entry, secrets) = self.complete(entry, crate::mcp::Inherit::AllButKeys).await?;
        if has_own_key(&entry) {
            return Err(ConnectionError::new(format!(
                "The server {id} signs in by the key in its Authorization header. Edit that key, or remove it."
            )));
        }
        let url = entry
            .url
            .ok_or(ConnectionError::new(format!("The server {id} runs here, and has no sign-in.")))?;
        self.http_client().await?;
        let begun = SignIn::begin(self, Tokens::new(&self.data, id), url, entry.oauth, challenge).await;
        begun.map_err(|fault| failed(fault).without_secrets(&secrets))
    }
}

impl<'a> SignIn<'a> {
    async fn begin(
        connector: &'a Connector,
        tokens: Tokens,
        url: String,
        own_client: Option<OAuthClient>,
        challenge: &str,
    ) -> Result<Self, ConnectionError> {
        let (mut manager, issuer) = discover(&url, challenge).await?;
        let received = InMemoryCredentialStore::new();
        manager.set_credential_store(received.clone());
        let callback = Callback::listen().await?;
        let redirect_uri = callback.uri.clone();

        // What one authorization server gave is never shown to another.
        let (earlier, elsewhere) = match tokens.read(&url) {
            Some(saved) if saved.registration.issuer == issuer => (Some(saved), None),
            other => (None, other),
        };
        let mut scopes = manager.select_initial_scopes(&[]).await;
        for scope in
            earlier.iter().flat_map(|saved| &saved.credentials).flat_map(|given| &given.granted_scopes)
        {
            if !scopes.contains(scope) {
                scopes.push(scope.clone());
            }
        }
        let scopes: Vec<&str> = scopes.iter().map(String::as_str).collect();
        let registered =
            earlier.map(|saved| saved.registration).filter(|known| known.redirect_uri == redirect_uri);
        let client = match own_client.or(registered.map(|known| known.client)) {
            Some(client)
                if client.client_secret.is_some()
                    && elsewhere.is_some_and(|old| old.registration.client == client) =>
            {
                return Err(ConnectionError::new(format!(
                    "The server now signs users in at {issuer}, where its client was not registered. \
                     Sign out, and edit its client id."
                )));
            }
            Some(client) => client,
            None => register(&mut manager, &redirect_uri, &scopes).await?,
        };
        let registration = Registration { client, issuer, redirect_uri };
        manager.configure_client(registration.config())?;

        let page = manager.get_authorization_url(&scopes).await?;
        if !is_web_address(&page) {
            return Err(ConnectionError::new("Its sign-in page is not a web address."));
        }
        let to_save = Saved::new(url, challenge, registration);
        Ok(Self { page, connector, tokens, manager, received, callback, to_save })
    }

    /// The authorization server.
    pub(crate) fn issuer(&self) -> &str {
        &self.to_save.registration.issuer
    }

    pub(crate) async fn finish(self) -> Result<(), ConnectionError> {
        let clock = &self.connector.clock;
        tokio::select! {
            outcome = self.redeem() => outcome.map_err(failed),
            () = clock.sleep_until(clock.now() + TIMEOUT) => {
                Err(failed(ConnectionError::new(format!("It was not finished in {} minutes. Try again.", TIMEOUT.num_minutes()))))
            }
        }
    }

    async fn redeem(mut self) -> Result<(), ConnectionError> {
        let answer = AuthorizationCallback::from_redirect_url(&self.callback.wait(&self.page).await?)?;
        self.manager
            .exchange_code_for_token_with_issuer(&answer.code, &answer.csrf_token, answer.issuer.as_deref())
            .await?;
        self.to_save.credentials = self.received.load().await?;
        Ok(self.tokens.write(&self.to_save)?)
    }
}

/// A manager that knows the server's authorization server, and that one's name.
async fn discover(url: &str, challenge: &str) -> Result<(AuthorizationManager, String), AuthError> {
    let mut manager = AuthorizationManager::new(url).await?;
    let challenge = Some(challenge).filter(|challenge| !challenge.is_empty());
    let metadata = manager.resolve_metadata_from_challenge(challenge).await?.metadata;
    let issuer = metadata.issuer.clone().unwrap_or_else(|| metadata.token_endpoint.clone());
    manager.set_metadata(metadata);
    Ok((manager, issuer))
}

async fn register(
    manager: &mut AuthorizationManager,
    redirect_uri: &str,
    scopes: &[&str],
) -> Result<OAuthClient, ConnectionError> {
    match manager.register_client("LevPro Desktop", redirect_uri, scopes).await {
        Ok(OAuthClientConfig { client_id, client_secret, .. }) => {
            Ok(OAuthClient { client_id, client_secret })
        }
        Err(error) => Err(ConnectionError::from(error).reworded(|cause| {
            format!(
                "{cause} Edit the server, and give it a key in an Authorization header, \
                 or the id of a client that you registered for {redirect_uri}."
            )
        })),
    }
}

fn failed(fault: ConnectionError) -> ConnectionError {
    fault.reworded(|cause| format!("The sign-in failed. {cause}"))
}
