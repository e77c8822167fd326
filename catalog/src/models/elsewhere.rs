//! Models that other apps have downloaded. They are used in place and never changed.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::gguf_name;
use super::store::{files_under, whole_size};

const LM_STUDIO: &str = "LM Studio";
const JAN: &str = "Jan";
pub const OLLAMA: &str = "Ollama";
const HUB_CACHE: &str = "Hugging Face";

/// Where each app keeps its models by default, under the home folder.
const PLACES: [(&str, &str); 9] = [
    (LM_STUDIO, ".lmstudio/models"),
    (LM_STUDIO, ".cache/lm-studio/models"),
    (JAN, ".local/share/Jan/data"),
    (JAN, ".config/Jan/data"),
    (JAN, "Library/Application Support/Jan/data"),
    (JAN, "AppData/Roaming/Jan/data"),
    (JAN, "jan"),
    (OLLAMA, ".ollama/models"),
    (HUB_CACHE, ".cache/huggingface/hub"),
];

/// Where Ollama keeps them when it runs as a Linux service: its installer's place, and that of distributions.
const OF_OLLAMAS_SERVICE: [&str; 3] =
    ["usr/share/ollama/.ollama/models", "var/lib/ollama", "var/lib/ollama/models"];
pub const OLLAMA_ENDPOINT: &str = "http://localhost:11434/v1";

/// The environment variables that move those places, and what to append to each.
const MOVED: [(&str, &str, &str); 3] =
    [(OLLAMA, "OLLAMA_MODELS", ""), (HUB_CACHE, "HF_HUB_CACHE", ""), (HUB_CACHE, "HF_HOME", "hub")];

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct FoundModel {
    /// The app that owns the file.
    pub app: &'static str,
    pub name: String,
    pub path: PathBuf,
    pub bytes: u64,
    /// Of its app, if only that can run the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<&'static str>,
}

/// The GGUF models of LM Studio, Jan, Ollama and the hub's cache, for the user whose home this is.
pub fn found_elsewhere(home: impl AsRef<Path>) -> Vec<FoundModel> {
    search(home.as_ref(), Path::new("/"), |variable| std::env::var_os(variable).map(PathBuf::from))
}

pub(super) fn search(
    home: &Path,
    system: &Path,
    variable: impl Fn(&str) -> Option<PathBuf>,
) -> Vec<FoundModel> {
    let usual = PLACES.iter().map(|&(app, place)| (app, home.join(place)));
    let of_service = OF_OLLAMAS_SERVICE.map(|place| (OLLAMA, system.join(place)));
    let moved = MOVED.iter().filter_map(|&(app, name, inner)| Some((app, variable(name)?.join(inner))));
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    for (app, root) in usual.chain(of_service).chain(moved).filter(|(_, root)| root.is_absolute()) {
        let candidates = match app {
            OLLAMA => ollama_models(&root),
            JAN => [gguf_files(&root.join("llamacpp/models")), gguf_files(&root.join("models"))].concat(),
            _ => gguf_files(&root),
        };
        for (name, path) in candidates {
            // One file can have several names: tags in Ollama, revisions in the hub's cache.
            if is_gguf(&path)
                && let Some(bytes) = whole_size(&path)
                && seen.insert(path.canonicalize().ok())
            {
                found.push(FoundModel { app, name, path, bytes, endpoint: None });
            }
        }
    }
    found
}

fn gguf_files(root: &Path) -> Vec<(String, PathBuf)> {
    let named = |file: &String| {
        let stem = gguf_name::model_stem(file)?;
        // Jan calls every file model.gguf and names its folder instead.
        let name = if stem == "model" { file.rsplit('/').nth(1).unwrap_or(stem) } else { stem };
        Some((name.to_owned(), root.join(file)))
    };
    files_under(root).iter().filter_map(named).collect()
}

/// Ollama has `manifests/HOST/OWNER/NAME/TAG`, which names the weights among `blobs/` by their hash.
fn ollama_models(root: &Path) -> Vec<(String, PathBuf)> {
    let manifests = root.join("manifests");
    let named = |file: &String| {
        let manifest: Value = serde_json::from_slice(&std::fs::read(manifests.join(file)).ok()?).ok()?;
        let mut layers = manifest["layers"].as_array()?.iter();
        let weights = layers.find(|layer| layer["mediaType"] == "application/vnd.ollama.image.model")?;
        let hash =
            weights["digest"].as_str()?.strip_prefix("sha256:").filter(|hash| hex::decode(hash).is_ok())?;
        let mut path = file.rsplit('/');
        let (tag, name) = (path.next()?, path.next()?);
        Some((format!("{name}:{tag}"), root.join("blobs").join(format!("sha256-{hash}"))))
    };
    files_under(&manifests).iter().filter_map(named).collect()
}

fn is_gguf(path: &Path) -> bool {
    let mut magic = [0; 4];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"GGUF"
}
