//! Our servers, in the form in which an agent is given them.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    EnvVariable, HttpHeader, McpCapabilities, McpServer, McpServerHttp, McpServerSse, McpServerStdio,
};
use levpro_catalog::ServerEntry;
use levpro_workspace::platform::HAS_POSIX_SHELL;

pub(crate) struct SharedServer {
    pub(crate) name: String,
    /// With its variables filled in.
    pub(crate) entry: ServerEntry,
    /// It is our own, as opposed to one of the user's that has the same name.
    pub(crate) is_own: bool,
}

impl SharedServer {
    /// Our own server makes the file `mark` when it starts. `None` if the agent lacks the transport.
    pub(super) fn for_agent(&self, transports: &McpCapabilities, mark: &Path) -> Option<McpServer> {
        let Self { name, entry, is_own } = self;
        let Some(command) = &entry.command else {
            let url = entry.url.as_deref()?;
            let headers = entry.headers.iter().map(|(name, value)| HttpHeader::new(name, value)).collect();
            // An entry does not say which of the two it speaks, but the older one has a customary path.
            return if url
                .split('?')
                .next()
                .is_some_and(|address| address.trim_end_matches('/').ends_with("/sse"))
            {
                transports.sse.then(|| McpServer::Sse(McpServerSse::new(name, url).headers(headers)))
            } else {
                transports.http.then(|| McpServer::Http(McpServerHttp::new(name, url).headers(headers)))
            };
        };
        let mut words = vec![command.clone()];
        // ACP cannot name a server's folder.
        if HAS_POSIX_SHELL && let Some(folder) = entry.cwd.as_deref() {
            words.splice(..0, ["/bin/sh", "-c", r#"cd "$0" && exec "$@""#, folder].map(str::to_owned));
        }
        words.extend(entry.args.iter().cloned());
        words.extend(is_own.then(|| format!("--mark={}", mark.display())));
        let env = entry.env.iter().map(|(name, value)| EnvVariable::new(name, value)).collect();
        Some(McpServer::Stdio(McpServerStdio::new(name, words.remove(0)).args(words).env(env)))
    }
}
