//! macOS: `sandbox-exec` with a profile that denies by default.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::rules::Access;
use super::{Policy, limits};
use crate::workspace::real_path;

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow network-bind network-inbound (local ip "localhost:*"))
"#;

const NETWORK: &str = r#"(allow system-socket)
(allow network-bind network-inbound (local ip))
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
"#;

pub(super) fn command(policy: &Policy, program: &Path) -> Command {
    let mut command = Command::new("/usr/bin/sandbox-exec");
    let mut profile = [BASE, if policy.network { NETWORK } else { "" }].concat();
    // Paths go in as parameters, so that no name can be read as profile text. The last rule wins.
    for (index, (path, access)) in policy.rules().into_iter().enumerate() {
        let under = format!("(subpath (param \"P{index}\"))");
        profile += &match access {
            Access::Read => format!("(allow file-read* {under})\n(deny file-write* {under})\n"),
            Access::Write => format!("(allow file-read* file-write* {under})\n"),
            Access::None => format!("(deny file-read* file-write* {under})\n"),
        };
        let mut parameter = OsString::from(format!("-DP{index}="));
        parameter.push(real_path(&path));
        command.arg(parameter);
    }
    command.arg("-p").arg(profile).arg("--").arg(program);
    limits::apply(&mut command, policy);
    command
}
