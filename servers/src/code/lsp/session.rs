//! One running language server: its start, its view of the files, and questions to it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use gen_lsp_types::Position;
use levpro_workspace::jail::toolchain;
use levpro_workspace::{Workspace, shown};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::time::{Instant, sleep, timeout_at};
use url::Url;

use super::Unanswered;
use super::rpc::{Heard, Rpc, RpcError};
use super::table::{Language, extension};
use crate::code::search::Scope;
use crate::environment;
use crate::files::Files;

/// Beyond this many open documents, all are closed before the next call.
const MAX_OPEN: usize = 400;
const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// Files that say how a project is built.
const SETTINGS_EXTENSIONS: [&str; 6] = ["toml", "json", "mod", "work", "cfg", "lock"];

/// The size and date of each file that matters to the server.
type Stamps = BTreeMap<String, (u64, Option<SystemTime>)>;

pub(in crate::code) struct Session {
    pub(super) rpc: Rpc,
    pub(super) command: String,
    /// It answers a request for diagnostics, where others only push them.
    pub(super) is_pulled: bool,
    /// How many pushes had come when a file last changed. `None` once the pushes that follow are in.
    pub(super) changed_at: Option<u64>,
    /// Until when the present call waits for indexing.
    pub(super) patient_until: Instant,
    language: Arc<Language>,
    files: Arc<Files>,
    documents: HashMap<String, Arc<str>>,
    version: i32,
    stamps: Stamps,
    _build_folder: TempDir,
}

impl Session {
    /// Fails with what happened to the program, to follow its name.
    pub(super) async fn start(
        files: Arc<Files>,
        language: Arc<Language>,
        program: &Path,
        words: &[String],
    ) -> Result<Self, String> {
        let unstarted = |error: &dyn std::fmt::Display| format!("could not start ({error})");
        let root = files.workspace.root();
        let build_folder = tempfile::tempdir().map_err(|error| unstarted(&error))?;
        let mut policy = toolchain::policy(root, environment::private_folders(), false);
        toolchain::show_program(&mut policy, program);
        // rust-analyzer builds macros, and the project is read-only.
        policy.writable.push(build_folder.path().to_owned());
        policy.set_env("CARGO_TARGET_DIR", build_folder.path());

        let stamps = stamps(&files, &language).await;
        let jailed = policy.spawn(program, &words[1..]).map_err(|error| unstarted(&error))?;
        let mut rpc = Rpc::start(jailed, language.timeout());
        let greeting = match rpc.request("initialize", &introduction(root, &language)).await {
            Ok(greeting) => greeting,
            Err(RpcError::Ended(why)) => return Err(why),
            Err(RpcError::Refused(why)) => return Err(unstarted(&why)),
            Err(RpcError::TryAgain) => return Err(unstarted(&"it was not ready")),
        };
        if greeting["serverInfo"]["name"] == "rust-analyzer" {
            // Its first status comes a moment too late to stop an empty answer.
            rpc.heard.send_modify(|heard| _ = heard.is_indexed.get_or_insert(false));
        }
        rpc.notify("initialized", json!({}));
        Ok(Self {
            is_pulled: greeting["capabilities"]["diagnosticProvider"].is_object(),
            command: words.join(" "),
            changed_at: None,
            patient_until: Instant::now(),
            documents: HashMap::new(),
            version: 0,
            _build_folder: build_folder,
            rpc,
            language,
            files,
            stamps,
        })
    }

    /// Tells the server of every change since the last call, whoever made it.
    pub(super) async fn catch_up(&mut self) {
        const CREATED: u8 = 1;
        const CHANGED: u8 = 2;
        const DELETED: u8 = 3;
        let now = stamps(&self.files, &self.language).await;
        let before = std::mem::replace(&mut self.stamps, now);
        let deleted =
            before.keys().filter(|path| !self.stamps.contains_key(*path)).map(|path| (path, DELETED));
        let written = self.stamps.iter().filter_map(|(path, now)| match before.get(path) {
            None => Some((path, CREATED)),
            Some(then) => (then != now).then_some((path, CHANGED)),
        });
        let changes: Vec<Value> =
            deleted.chain(written).map(|(path, kind)| json!({"uri": self.uri(path), "type": kind})).collect();

        let is_crowded = self.documents.len() > MAX_OPEN;
        for path in self.documents.keys().cloned().collect::<Vec<_>>() {
            if is_crowded || self.open(&path).is_err() {
                self.documents.remove(&path);
                self.tell_of_change("textDocument/didClose", self.document(&path));
            }
        }
        if !changes.is_empty() {
            self.tell_of_change("workspace/didChangeWatchedFiles", json!({ "changes": changes }));
        }
        self.patient_until = Instant::now() + self.language.timeout();
    }

    /// Gives the server a file's present text, decoded by us, and returns that text.
    pub(in crate::code) fn open(&mut self, path: &str) -> Result<Arc<str>, Unanswered> {
        let text: Arc<str> = self.files.workspace.read_plain_text(path)?.into();
        let known = self.documents.insert(path.to_owned(), text.clone());
        if known.as_ref() == Some(&text) {
            return Ok(text);
        }
        self.version += 1;
        let (uri, version) = (self.uri(path), self.version);
        if known.is_some() {
            let change =
                json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]});
            self.tell_of_change("textDocument/didChange", change);
            self.rpc.notify("textDocument/didSave", self.document(path));
        } else {
            let document = json!({"uri": uri, "version": version, "languageId": self.language.id_of(path), "text": text});
            self.tell_of_change("textDocument/didOpen", json!({ "textDocument": document }));
        }
        Ok(text)
    }

    /// An answer that was given during indexing is not trusted, and is asked for again.
    pub(in crate::code) async fn ask<T: DeserializeOwned>(
        &mut self,
        method: &str,
        params: Value,
    ) -> Result<Option<T>, Unanswered> {
        loop {
            self.wait_until(self.patient_until, |heard| !heard.is_indexing()).await?;
            match self.rpc.request(method, &params).await {
                Err(RpcError::Ended(why)) => return Err(self.failure(&why)),
                Ok(answer) if !self.rpc.heard.borrow().is_indexing() => {
                    let garbled =
                        |error| self.failure(&format!("gave an answer that makes no sense ({error})"));
                    return serde_json::from_value(answer).map_err(garbled);
                }
                Err(RpcError::Refused(why)) => {
                    return Err(self.failure(&format!("refused: {}", why.trim_end_matches('.'))));
                }
                _ if Instant::now() > self.patient_until => {
                    return Err(Unanswered::Indexing(self.command.clone()));
                }
                _ => sleep(RETRY_PAUSE).await,
            }
        }
    }

    pub(super) async fn wait_until(
        &self,
        deadline: Instant,
        condition: impl Fn(&Heard) -> bool,
    ) -> Result<(), Unanswered> {
        let mut heard = self.rpc.heard.subscribe();
        match timeout_at(deadline, heard.wait_for(|heard| condition(heard) || heard.ended.is_some())).await {
            Ok(Ok(heard)) => heard.ended.as_ref().map_or(Ok(()), |why| Err(self.failure(why))),
            _ => Err(Unanswered::Indexing(self.command.clone())),
        }
    }

    /// The parameters of a request about a whole file.
    pub(in crate::code) fn document(&self, path: &str) -> Value {
        json!({"textDocument": {"uri": self.uri(path)}})
    }

    /// The parameters of a request about one place.
    pub(in crate::code) fn place(&self, path: &str, position: Position) -> Value {
        json!({"textDocument": {"uri": self.uri(path)}, "position": position})
    }

    /// `None` for what lies outside the workspace or is closed to tools.
    pub(in crate::code) fn path_of(&self, uri: &Url) -> Option<String> {
        Some(shown(&self.workspace().resolve(uri.to_file_path().ok()?.to_str()?).ok()?))
    }

    pub(super) fn workspace(&self) -> &Workspace {
        &self.files.workspace
    }

    fn uri(&self, path: &str) -> Option<Url> {
        Url::from_file_path(self.workspace().root().join(path)).ok()
    }

    fn tell_of_change(&mut self, method: &str, params: Value) {
        self.changed_at = Some(self.rpc.heard.borrow().pushes);
        self.rpc.notify(method, params);
    }

    fn failure(&self, what_happened: &str) -> Unanswered {
        Unanswered::Failed(format!("`{}` {what_happened}", self.command))
    }
}

async fn stamps(files: &Arc<Files>, language: &Arc<Language>) -> Stamps {
    let (files, language) = (files.clone(), language.clone());
    let survey = move || {
        let paths = Scope::own_code(".").files(&files.workspace).unwrap_or_default().into_iter();
        let relevant =
            paths.filter(|path| language.serves(path) || SETTINGS_EXTENSIONS.contains(&extension(path)));
        relevant
            .filter_map(|path| {
                files.workspace.info(&path).ok().map(|info| (path, (info.size, info.modified)))
            })
            .collect()
    };
    tokio::task::spawn_blocking(survey).await.unwrap_or_default()
}

fn introduction(root: &Path, language: &Language) -> Value {
    let uri = Url::from_file_path(root).ok();
    json!({
        // A server exits if it cannot see this process, and from the jail it cannot.
        "processId": null,
        "clientInfo": {"name": "levpro", "version": env!("CARGO_PKG_VERSION")},
        "rootUri": uri,
        "workspaceFolders": [{"uri": uri, "name": root.file_name().unwrap_or_default().to_string_lossy()}],
        "initializationOptions": language.initialization_options,
        "capabilities": {
            "general": {"positionEncodings": ["utf-16"]},
            "window": {"workDoneProgress": true},
            "workspace": {
                "didChangeWatchedFiles": {"dynamicRegistration": true},
                "workspaceEdit": {"documentChanges": true},
            },
            "textDocument": {
                "synchronization": {"didSave": true},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
                "definition": {},
                "references": {},
                "rename": {},
                "publishDiagnostics": {},
                "diagnostic": {},
            },
            "experimental": {"serverStatusNotification": true},
        },
    })
}
