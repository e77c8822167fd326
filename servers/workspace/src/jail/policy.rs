//! What a jailed program may do, in terms that every back end can enforce.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Debug, Clone)]
pub struct Policy {
    /// Where the program starts. It must be readable or writable.
    pub directory: PathBuf,
    /// Readable besides the system's own folders. Paths that do not exist are passed over.
    pub readable: Vec<PathBuf>,
    /// Writable, but for a `.git` directly inside.
    pub writable: Vec<PathBuf>,
    /// Closed even where it lies in an open folder. An open folder inside it stays open.
    pub hidden: Vec<PathBuf>,
    pub network: bool,
    /// Opens `/proc`, which Node and others need. With no PID namespace, it shows the command lines
    /// of the user's other programs, though not their environment or memory.
    pub process_info: bool,
    /// Searched for programs before the system's folders.
    pub path: Vec<PathBuf>,
    /// Added to an environment that inherits nothing.
    pub env: Vec<(OsString, OsString)>,
    pub time_limit: Duration,
    /// For each process.
    pub memory_bytes: u64,
}

impl Policy {
    /// The tightest policy: the system's folders, a private home, and nothing else.
    pub fn new(directory: &Path) -> Self {
        Self {
            directory: directory.to_owned(),
            readable: Vec::new(),
            writable: Vec::new(),
            hidden: Vec::new(),
            network: false,
            process_info: false,
            path: Vec::new(),
            env: Vec::new(),
            time_limit: Duration::from_secs(60),
            memory_bytes: 4 << 30,
        }
    }

    pub fn set_env(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        self.env.push((name.into(), value.into()));
    }

    pub(super) fn environment(&self, home: &Path) -> Vec<(OsString, OsString)> {
        let mut env = Vec::<(OsString, OsString)>::new();
        let mut path = self.path.clone();
        if cfg!(windows) {
            let system = PathBuf::from(std::env::var_os("SystemRoot").unwrap_or_default());
            path.push(system.join("System32"));
            env.push(("SystemRoot".into(), system.into()));
            env.extend(["USERPROFILE", "TEMP", "TMP"].map(|name| (name.into(), home.into())));
        } else {
            path.extend(["/usr/local/bin", "/usr/bin", "/bin"].map(PathBuf::from));
            env.extend(["HOME", "TMPDIR"].map(|name| (name.into(), home.into())));
            env.extend(
                [("LANG", "C.UTF-8"), ("USER", "sandbox")].map(|(name, value)| (name.into(), value.into())),
            );
        }
        // Landlock lets git see that its system settings exist, and git gives up if it cannot read them.
        env.push(("GIT_CONFIG_NOSYSTEM".into(), "1".into()));
        // A folder with the separator in its name cannot be on a search path.
        path.retain(|folder| std::env::join_paths([folder]).is_ok());
        env.push(("PATH".into(), std::env::join_paths(path).unwrap_or_default()));
        env.extend(self.env.iter().cloned());
        env
    }
}
