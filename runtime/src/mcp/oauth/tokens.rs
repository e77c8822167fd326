//! `mcp-servers/<id>/oauth.json`: a server's tokens, private to the user and shared by all of their processes.

use std::path::PathBuf;
use std::{fs, io};

use levpro_catalog::{DataFolder, OAuthClient};
use rmcp::transport::auth::{OAuthClientConfig, StoredCredentials};
use rmcp::transport::{AuthError, AuthorizationManager, CredentialRefreshGuard, CredentialStore};
use serde::{Deserialize, Serialize};

use crate::mcp::ConnectionError;

const VERSION: u64 = 1;

#[derive(Clone)]
pub(crate) struct Tokens {
    data: DataFolder,
    id: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    version: u64,
    /// The only address to which the tokens may be sent.
    url: String,
    /// Says where the server's metadata is.
    challenge: String,
    pub(super) registration: Registration,
    pub(super) credentials: Option<StoredCredentials>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Registration {
    #[serde(flatten)]
    pub(super) client: OAuthClient,
    pub(super) issuer: String,
    pub(super) redirect_uri: String,
}

impl Saved {
    pub(super) fn new(url: String, challenge: &str, registration: Registration) -> Self {
        Self { version: VERSION, url, challenge: challenge.to_owned(), registration, credentials: None }
    }
}

impl Registration {
    pub(super) fn config(&self) -> OAuthClientConfig {
        let mut config = OAuthClientConfig::new(&self.client.client_id, &self.redirect_uri);
        config.client_secret.clone_from(&self.client.client_secret);
        config
    }
}

impl Tokens {
    pub(crate) fn new(data: &DataFolder, id: &str) -> Self {
        Self { data: data.clone(), id: id.to_owned() }
    }

    pub(crate) fn exist(&self) -> bool {
        self.read_any().is_some_and(|saved| saved.credentials.is_some())
    }

    pub(crate) fn delete(&self) -> Result<(), ConnectionError> {
        match fs::remove_file(self.path()) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(ConnectionError::new(format!(
                "{} cannot be deleted: {error}. Check its permissions.",
                self.path().display()
            ))),
            _ => Ok(()),
        }
    }

    /// What adds the token to requests and refreshes it, if the user has signed in to `url`.
    pub(in crate::mcp) async fn restore(
        self,
        url: &str,
    ) -> Result<Option<AuthorizationManager>, ConnectionError> {
        let Some(saved) = self.read(url).filter(|saved| saved.credentials.is_some()) else { return Ok(None) };
        let (mut manager, issuer) = super::discover(url, &saved.challenge).await?;
        if issuer != saved.registration.issuer {
            return Ok(None);
        }
        manager.set_credential_store(self);
        manager.configure_client(saved.registration.config())?;
        Ok(Some(manager))
    }

    pub(super) fn read(&self, url: &str) -> Option<Saved> {
        self.read_any().filter(|saved| saved.url == url)
    }

    pub(super) fn write(&self, saved: &Saved) -> levpro_catalog::Result<()> {
        self.data.write_if_changed(self.path(), serde_json::json!(saved).to_string()).map(drop)
    }

    /// A file that is damaged or of another version costs one sign-in.
    fn read_any(&self) -> Option<Saved> {
        serde_json::from_slice::<Saved>(&fs::read(self.path()).ok()?)
            .ok()
            .filter(|saved| saved.version == VERSION)
    }

    /// A refresh that ends after a sign-out must not sign the user in again.
    fn replace(&self, credentials: Option<StoredCredentials>) -> Result<(), AuthError> {
        let saved = self.read_any().ok_or(AuthError::AuthorizationRequired)?;
        self.write(&Saved { credentials, ..saved }).map_err(store_error)
    }

    fn path(&self) -> PathBuf {
        self.data.mcp_servers().join(&self.id).join("oauth.json")
    }
}

#[async_trait::async_trait]
impl CredentialStore for Tokens {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.read_any().and_then(|saved| saved.credentials))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.replace(Some(credentials))
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.replace(None)
    }

    async fn on_refresh_token_rejected(&self, _: &StoredCredentials) -> Result<(), AuthError> {
        self.replace(None)
    }

    /// A refresh token is often good for one use, so two processes must not both spend it.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let Self { data, id } = self.clone();
        let lock = tokio::task::spawn_blocking(move || data.lock_named(&format!("oauth-{id}"))).await;
        Ok(Some(CredentialRefreshGuard::new(lock.map_err(store_error)?.map_err(store_error)?)))
    }
}

fn store_error(error: impl ToString) -> AuthError {
    AuthError::CredentialStoreError(error.to_string())
}
