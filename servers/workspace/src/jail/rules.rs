//! A policy as a list of paths, each with what may be done under it.

use std::path::{Path, PathBuf};

use super::Policy;
use crate::workspace::real_path;

/// Programs, libraries, and the few settings that they need. The rest of `/etc` can hold secrets.
#[cfg(not(target_os = "macos"))]
const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /nix/store /sys/devices/system/cpu \
                      /etc/alternatives /etc/debian_version /etc/fonts /etc/hosts /etc/ld.so.cache \
                      /etc/localtime /etc/mime.types /etc/os-release /etc/ssl/openssl.cnf";
#[cfg(target_os = "macos")]
const SYSTEM: &str = "/usr /bin /sbin /System/Library /System/Volumes/Preboot/Cryptexes /Library/Apple \
                      /Library/Frameworks /Library/Developer /Library/Fonts /Applications/Xcode.app \
                      /opt/homebrew/Cellar /opt/homebrew/opt /opt/homebrew/lib /nix/store /etc/localtime \
                      /private/var/db/dyld /private/var/db/timezone /private/var/select";
const SYSTEM_FOR_NETWORK: &str = "/etc/resolv.conf /etc/nsswitch.conf /etc/gai.conf /etc/services \
                                  /etc/ssl/certs /etc/ssl/cert.pem /etc/ca-certificates /etc/crypto-policies \
                                  /etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/cert.pem";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    Read,
    Write,
    None,
}

impl Policy {
    /// Existing paths, outer before inner, so that a later rule overrides an earlier one.
    /// A rule that would change nothing is left out, as each costs a mount.
    pub(super) fn rules(&self) -> Vec<(PathBuf, Access)> {
        let mut system = Vec::from_iter(SYSTEM.split(' '));
        if self.network {
            system.extend(SYSTEM_FOR_NETWORK.split(' '));
        }
        let readable = system.into_iter().map(PathBuf::from).chain(self.readable.iter().cloned());
        let repositories =
            self.writable.iter().map(|folder| folder.join(".git")).filter(|git| !git.is_symlink());
        let mut wanted: Vec<_> = (readable.chain(repositories).map(|path| (path, Access::Read)))
            .chain(self.writable.iter().map(|path| (path.clone(), Access::Write)))
            .chain(self.hidden.iter().map(|path| (real_path(path), Access::None)))
            .filter(|(path, _)| path.is_absolute() && path.exists())
            .collect();
        wanted.sort();

        let mut rules: Vec<(PathBuf, Access)> = Vec::new();
        for (path, access) in wanted {
            if access_to(&path, &rules) != access {
                rules.push((path, access));
            }
        }
        rules
    }
}

fn access_to(path: &Path, rules: &[(PathBuf, Access)]) -> Access {
    rules.iter().rfind(|(folder, _)| path.starts_with(folder)).map_or(Access::None, |(_, access)| *access)
}
