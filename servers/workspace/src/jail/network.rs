//! Opens the network to a jailed program, through the user's proxy and with their certificates.

use std::path::Path;

use super::Policy;

const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];
const CERTIFICATE_VARIABLES: [&str; 8] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
    "CARGO_HTTP_CAINFO",
    "GIT_SSL_CAINFO",
];

pub fn allow(policy: &mut Policy) {
    policy.network = true;
    for name in PROXY_VARIABLES.into_iter().flat_map(|name| [name.to_owned(), name.to_lowercase()]) {
        policy.env.extend(std::env::var_os(&name).map(|value| (name.into(), value)));
    }
    for name in CERTIFICATE_VARIABLES {
        if let Some(file) = std::env::var_os(name) {
            show(policy, file.as_ref());
            policy.set_env(name, file);
        }
    }
}

/// Makes a path of the user's readable, and what it links to.
pub fn show(policy: &mut Policy, path: &Path) {
    if path.is_absolute() {
        policy.readable.push(path.to_owned());
        policy.readable.extend(path.canonicalize());
    }
}
