//! Shows the user's compilers and interpreters to a jailed program, and none of their other files.

use std::env;
use std::path::{Path, PathBuf};

use super::Policy;
use super::network::{self, show};
use crate::platform::PROGRAM_SUFFIXES;
use crate::{COMMAND_HOME, SANDBOX, Workspace};

const MEMORY_BYTES: u64 = 16 << 30;

/// Tools look up the user's name, and npm gives up without its certificates even when offline.
const PUBLIC_SETTINGS: [&str; 5] =
    ["/etc/passwd", "/etc/group", "/etc/ssl/certs", "/etc/ca-certificates", "/etc/pki/ca-trust"];
/// Version managers and package caches: the variable that names each, and its usual place in the home folder.
const INSTALLATIONS: [(&str, &str); 12] = [
    ("RUSTUP_HOME", ".rustup"),
    ("PYENV_ROOT", ".pyenv"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
    ("UV_TOOL_DIR", ".local/share/uv/tools"),
    ("PIPX_HOME", ".local/share/pipx"),
    ("NVM_DIR", ".nvm"),
    ("VOLTA_HOME", ".volta"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("RBENV_ROOT", ".rbenv"),
    ("SDKMAN_DIR", ".sdkman"),
    ("JAVA_HOME", ".sdkman/candidates/java/current"),
];
/// What stands beside a `bin` and is needed by the programs in it.
const BESIDE_PROGRAMS: [&str; 6] = ["lib", "lib64", "libexec", "include", "ssl", "pyvenv.cfg"];
/// A folder that holds one of these is an installation and nothing else: conda's, Homebrew's, Go's.
const SIGNS_OF_A_PREFIX: [&str; 3] = ["conda-meta", "Cellar", "go.env"];
/// Of cargo's home, all but the credentials.
const CARGO_PARTS: [&str; 5] = ["bin", "registry", "git", "config", "config.toml"];
/// Nobody is at a terminal, and output should come as it is written.
const PLAIN_OUTPUT: [(&str, &str); 5] =
    [("TERM", "dumb"), ("NO_COLOR", "1"), ("PAGER", "cat"), ("GIT_PAGER", "cat"), ("PYTHONUNBUFFERED", "1")];
const MIRROR_VARIABLES: [&str; 5] =
    ["PIP_INDEX_URL", "UV_DEFAULT_INDEX", "NPM_CONFIG_REGISTRY", "npm_config_registry", "GOPROXY"];

/// Reads the project at `root` and the toolchains, and writes nowhere.
pub fn policy(root: &Path, hidden: Vec<PathBuf>, with_network: bool) -> Policy {
    let mut policy = Policy {
        readable: PUBLIC_SETTINGS.map(PathBuf::from).into_iter().chain([root.to_owned()]).collect(),
        process_info: true,
        hidden,
        path: program_folders(root),
        memory_bytes: MEMORY_BYTES,
        ..Policy::new(root)
    };
    for folder in policy.path.clone() {
        show_programs(&mut policy, &folder);
    }
    for (variable, usual) in INSTALLATIONS {
        if let Some(folder) = installation(variable, usual) {
            show(&mut policy, &folder);
            policy.set_env(variable, folder);
        }
    }
    // Debian keeps the settings of its Java and its Python here.
    let settings = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let is_of_a_language = |name: &str| ["java", "python3"].iter().any(|language| name.starts_with(language));
    policy.readable.extend(
        settings
            .filter(|entry| is_of_a_language(&entry.file_name().to_string_lossy()))
            .map(|entry| entry.path()),
    );

    share_downloads(&mut policy, &command_home(root), with_network);
    if with_network {
        network::allow(&mut policy);
        // An address with a password in it is a secret, and stays outside.
        let mirrors = MIRROR_VARIABLES.into_iter().filter_map(|name| Some((name, env::var(name).ok()?)));
        mirrors
            .filter(|(_, address)| !address.contains('@'))
            .for_each(|(name, address)| policy.set_env(name, address));
    }
    policy
}

/// For a command line that may change the project.
pub fn command_policy(workspace: &Workspace, hidden: Vec<PathBuf>, with_network: bool) -> Policy {
    let mut policy = policy(workspace.root(), hidden, with_network);
    policy.writable.push(workspace.root().to_owned());
    for (name, value) in PLAIN_OUTPUT {
        policy.set_env(name, value);
    }
    // In a project that cannot hold a sandbox, the home lasts for one command.
    if workspace.ensure_sandbox().is_ok() {
        policy.set_env("HOME", command_home(workspace.root()));
    }
    policy
}

/// Where commands keep what they download.
fn command_home(root: &Path) -> PathBuf {
    root.join(SANDBOX).join(COMMAND_HOME)
}

/// The program that `name` stands for, unless the project itself supplies it.
pub fn find_program(root: &Path, name: &str) -> Option<PathBuf> {
    let folders = if Path::new(name).components().count() == 1 { program_folders(root) } else { Vec::new() };
    let on_path = folders
        .into_iter()
        .flat_map(|folder| PROGRAM_SUFFIXES.iter().map(move |suffix| folder.join(format!("{name}{suffix}"))));
    let named = Some(PathBuf::from(name)).filter(|path| path.is_absolute());
    named.into_iter().chain(on_path).find(|path| path.is_file() && !is_in_project(root, path))
}

/// Shows a program that may be a link into an installation of its own.
pub fn show_program(policy: &mut Policy, program: &Path) {
    for program in [program.to_owned()].into_iter().chain(program.canonicalize()) {
        policy.readable.push(program.clone());
        if let Some(folder) = program.parent() {
            show_programs(policy, folder);
        }
    }
}

/// The user's `PATH`, without the folders that the project, and so a model, can change.
fn program_folders(root: &Path) -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute() && !is_in_project(root, folder)).collect()
}

/// A project that is the whole home folder holds the user's own toolchains too.
fn is_in_project(root: &Path, path: &Path) -> bool {
    !holds_home(root)
        && (path.starts_with(root) || path.canonicalize().is_ok_and(|real| real.starts_with(root)))
}

fn holds_home(folder: &Path) -> bool {
    folder.parent().is_none() || env::home_dir().is_some_and(|home| home.starts_with(folder))
}

fn show_programs(policy: &mut Policy, folder: &Path) {
    let packages = folder.ancestors().filter(|above| above.ends_with("node_modules")).last();
    let prefix = folder.parent().filter(|prefix| folder.ends_with("bin") && !holds_home(prefix));
    let parts = prefix.into_iter().flat_map(|prefix| {
        let is_whole = SIGNS_OF_A_PREFIX.iter().any(|sign| prefix.join(sign).exists());
        BESIDE_PROGRAMS.map(|name| prefix.join(name)).into_iter().chain(is_whole.then(|| prefix.to_owned()))
    });
    for path in parts.chain([packages.unwrap_or(folder).to_owned()]).filter(|path| !holds_home(path)) {
        show(policy, &path);
    }
}

fn installation(variable: &str, usual: &str) -> Option<PathBuf> {
    let folder = env::var_os(variable).map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(usual)))?;
    (folder.is_dir() && !holds_home(&folder)).then_some(folder)
}

/// Lends the user's crates and Go modules, read-only, until the project has downloaded its own.
/// Writing to them would let one project's code into the builds of all others.
fn share_downloads(policy: &mut Policy, home: &Path, with_network: bool) {
    let lent = |variable, usual, own: &str| {
        if with_network || home.join(own).exists() { None } else { installation(variable, usual) }
    };
    let cargo = lent("CARGO_HOME", ".cargo", ".cargo/registry");
    if let Some(cargo) = &cargo {
        for part in CARGO_PARTS.iter() {
            show(policy, &cargo.join(part));
        }
    }
    policy.set_env("CARGO_HOME", cargo.unwrap_or_else(|| home.join(".cargo")));
    policy.set_env("CARGO_NET_OFFLINE", (!with_network).to_string());

    let modules = lent("GOMODCACHE", "go/pkg/mod", "go/pkg/mod").inspect(|modules| show(policy, modules));
    policy.set_env("GOMODCACHE", modules.unwrap_or_else(|| home.join("go/pkg/mod")));
    // Go makes its modules read-only, and the sandbox could then not be removed.
    policy.set_env("GOFLAGS", "-modcacherw");
}
