use std::fs;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use levpro_tests::levpro_path;
pub(crate) use levpro_tests::snapshot;
use levpro_tests::stdio_client::{StdioClient, ToolResult, filesystem_server};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use tempfile::TempDir;

/// A temporary folder that holds a workspace `root`, a data folder, and whatever a test puts beside them.
pub(crate) struct Stage {
    pub(crate) base: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) data: PathBuf,
    _folder: TempDir,
}

impl Stage {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path().canonicalize().unwrap();
        let stage = Self { root: base.join("root"), data: base.join("data"), base, _folder: folder };
        fs::create_dir(&stage.root).unwrap();
        files.iter().for_each(|(path, content)| stage.write(path, content));
        stage
    }

    /// Paths here are relative to the root, and may lead out of it.
    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub(crate) fn link(&self, path: &str, target: impl AsRef<Path>) {
        symlink(target, self.root.join(path)).unwrap();
    }

    pub(crate) fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub(crate) fn filesystem_command(&self) -> Command {
        filesystem_server(&self.root, &self.data)
    }

    pub(crate) fn filesystem(&self) -> StdioClient {
        StdioClient::start(&mut self.filesystem_command())
    }

    pub(crate) fn sandbox_command(&self) -> Command {
        self.sandbox_command_of(&levpro_path())
    }

    pub(crate) fn sandbox_command_of(&self, levpro: &Path) -> Command {
        let mut command = Command::new(levpro);
        command.args(["mcp", "code-sandbox", "--workspace"]).arg(&self.root).current_dir(&self.base);
        command.env("LEVPRO_HOME", &self.data).env("LEVPRO_SANDBOX_DIR", self.root.join(".sandbox"));
        command
    }

    pub(crate) fn sandbox(&self) -> StdioClient {
        StdioClient::start(&mut self.sandbox_command())
    }
}

/// The values of `LEVPRO_JAIL` that must work here. This asks the system and not the product, so
/// that a broken probe cannot pass for a missing feature.
pub(crate) fn back_ends(other_user: Option<u32>) -> Vec<&'static str> {
    if cfg!(not(target_os = "linux")) {
        return vec![""];
    }
    let mut bwrap = Command::new("bwrap");
    bwrap.args(["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]);
    let mut landlock = Command::new("/usr/bin/python3");
    landlock.args(["-c", "import ctypes; assert ctypes.CDLL(None).syscall(444, 0, 0, 1) >= 3"]);
    let mut found = Vec::new();
    for (name, mut check) in [("bwrap", bwrap), ("landlock", landlock)] {
        if let Some(user) = other_user {
            check.uid(user);
        }
        match check.output() {
            Ok(output) if output.status.success() => found.push(name),
            _ => eprintln!("not checked: {name} is not available on this system"),
        }
    }
    assert!(!found.is_empty(), "this system has neither bubblewrap nor Landlock");
    found
}

pub(crate) fn python(client: &mut StdioClient, code: &str) -> ToolResult {
    client.call("execute", json!({"code": code}))
}

pub(crate) fn shell(client: &mut StdioClient, code: &str) -> ToolResult {
    client.call("execute", json!({"code": code, "language": "shell"}))
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 30_000,
        ..Config::default()
    }
}

pub(crate) fn make_fifo(path: &Path) {
    assert!(Command::new("mkfifo").args(["-m", "666"]).arg(path).status().unwrap().success());
}

/// Tells when processes have started and ended, with no polling: they hold a FIFO open for writing.
pub(crate) struct Lifeline(fs::File);

impl Lifeline {
    /// Returns once a process has opened the FIFO.
    pub(crate) fn await_start(fifo: &Path) -> Self {
        Self(fs::File::open(fifo).unwrap())
    }

    /// Returns once every holder is dead. One that lives on writes something in the end, and fails this.
    #[track_caller]
    pub(crate) fn await_end(mut self) {
        let mut written = String::new();
        self.0.read_to_string(&mut written).unwrap();
        assert_eq!(written, "", "a process outlived its owner");
    }
}

/// Shell code whose background child holds the FIFO `lifeline` for a long time.
pub(crate) const HOLD_LIFELINE: &str = "exec 3> lifeline; (sleep 45; echo survived >&3) &";
