use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::hub::Hub;
use super::list::Source;
use super::machine::Machine;
use super::pull::Pull;
use super::spec::Spec;
use super::*;
use crate::job::Job;
use crate::testing::{Fault, Site, put_file, scratch, sha256};
use crate::{DataFolder, Error, Progress, Result};

/// Stands in for the engine: its output names what it was given.
fn convert(
    sources: &Path,
    target: &Path,
    to: Quantisation,
    report: &mut dyn FnMut(u64, u64) -> bool,
) -> Result<(), String> {
    report(1, 1);
    fs::write(target, format!("{to:?} of {}", store::files_under(sources).join(" ")))
        .map_err(|e| e.to_string())
}

fn row(path: &str) -> Value {
    json!({ "type": "file", "path": path, "size": path.len(), "lfs": { "oid": sha256(path.as_bytes()) } })
}

fn model(id: &str) -> &'static Model {
    Model::find(id).unwrap()
}

struct Fixture {
    hub: Site,
    folder: DataFolder,
    cancel: CancellationToken,
    dir: TempDir,
}

impl Fixture {
    /// A hub that has the SmolLM repositories.
    async fn new() -> Self {
        let (dir, folder) = scratch();
        let fixture = Self { hub: Site::start().await, folder, cancel: CancellationToken::new(), dir };
        let files =
            ["README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"];
        for id in ["smollm2-135m", "smollm3-3b"] {
            fixture.publish(model(id).repo, &files);
        }
        fixture
    }

    /// Each file holds its own path.
    fn publish(&self, repo: &str, files: &[&str]) {
        let rows: Value = files.iter().map(|path| row(path)).collect();
        self.hub.put(&format!("/api/models/{repo}/tree/main"), rows.to_string());
        for path in files {
            self.hub.put(&format!("/{repo}/resolve/main/{path}"), *path);
        }
    }

    fn puller<'a>(&'a self, convert: impl Convert, progress: impl FnMut(Progress) + Send + 'a) -> Pull<'a> {
        let job = Job::new(progress, &self.cancel);
        Pull { folder: &self.folder, hub: Hub(self.hub.remote()), convert: Some(Box::new(convert)), job }
    }

    async fn pull(&self, spec: &str) -> Result<InstalledModel> {
        self.puller(convert, drop).get_named(spec).await
    }

    fn downloads_of(&self, suffix: &str) -> usize {
        self.hub.paths_asked().iter().filter(|path| path.ends_with(suffix)).count()
    }

    fn unfinished(&self) -> Vec<String> {
        store::files_under(&self.folder.models().join(".partial"))
    }
}

#[tokio::test]
async fn safetensors_are_converted_once_and_then_deleted() {
    let fixture = Fixture::new().await;
    let (pulled, meanwhile) =
        tokio::try_join!(fixture.pull("smollm2-135m"), fixture.pull("SmolLM2-135M")).unwrap();
    assert_eq!(pulled, meanwhile);
    assert_eq!(pulled.path, fixture.folder.models().join("SmolLM2-135M-Instruct-Q8_0.gguf"));
    let expected = "Q8_0 of config.json model.safetensors tokenizer.json tokenizer_config.json";
    assert_eq!(fs::read_to_string(&pulled.path).unwrap(), expected);
    assert!(fixture.unfinished().is_empty());

    assert_eq!(fixture.pull("HuggingFaceTB/SmolLM2-135M-Instruct").await.unwrap(), pulled);
    assert_eq!(fixture.hub.paths_asked().len(), 5);
    assert_eq!(installed(&fixture.folder), [pulled]);
}

#[tokio::test]
async fn a_failed_conversion_installs_nothing_and_keeps_the_download() {
    let fixture = Fixture::new().await;
    let half_way = |_: &Path, target: &Path, _, _: &mut dyn FnMut(u64, u64) -> bool| {
        put_file(target, "half");
        Err("no room".to_owned())
    };
    let outcome = fixture.puller(half_way, drop).get(Spec::Listed(model("smollm2-135m"))).await;
    assert!(matches!(outcome, Err(Error::Conversion { reason, .. }) if reason == "no room"));
    assert!(installed(&fixture.folder).is_empty());
    fixture.pull("smollm2-135m").await.unwrap();
    assert_eq!(fixture.downloads_of(".safetensors"), 1);
}

#[tokio::test]
async fn cancelling_stops_the_converter_and_remove_discards_the_download() {
    let fixture = Fixture::new().await;
    let endless = |_: &Path, _: &Path, _, report: &mut dyn FnMut(u64, u64) -> bool| {
        while report(0, 1) {
            std::thread::yield_now();
        }
        Err("stopped".to_owned())
    };
    let stop = |progress| {
        if matches!(progress, Progress::Converting { .. }) {
            fixture.cancel.cancel();
        }
    };
    let outcome = fixture.puller(endless, stop).get(Spec::Listed(model("smollm2-135m"))).await;
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert_eq!(fixture.unfinished().len(), 4);
    remove(&fixture.folder, "smollm2-135m").unwrap();
    assert!(fixture.unfinished().is_empty());
}

#[tokio::test]
async fn the_fall_back_is_announced_and_only_for_a_refusal() {
    let gemma = model("gemma-4-e2b");
    let Source::Gguf { revision, .. } = gemma.source else { panic!("Gemma is published as GGUF") };
    let tree = format!("/api/models/{}/tree/{revision}", gemma.repo);
    // With no fault, the hub offers another file under the pinned name.
    for (statuses, falls_back) in [(vec![403], true), (vec![], true), (vec![500; 4], false)] {
        let fixture = Fixture::new().await;
        fixture.hub.put(&tree, json!([row(gemma.file)]).to_string());
        fixture.hub.fail(&tree, statuses.into_iter().map(Fault::Status));
        let mut heard = Vec::new();
        let outcome = fixture.puller(convert, |progress| heard.push(progress)).get_or_fall_back(gemma).await;
        let announcement =
            Progress::FallingBack { refused: "Gemma 4 E2B".into(), instead: "SmolLM3 3B".into() };
        assert_eq!(heard[0] == announcement, falls_back);
        assert_eq!(outcome.ok().map(|model| model.id).as_deref(), falls_back.then_some("smollm3-3b"));
        assert_eq!(fixture.downloads_of(".gguf"), 0);
    }
}

#[tokio::test]
async fn a_pinned_file_that_was_cut_short_is_fetched_again() {
    let fixture = Fixture::new().await;
    let mut tiny = *model("qwen3.5-4b");
    tiny.bytes = tiny.file.len() as u64;
    tiny.source = Source::Gguf { revision: "main", sha256: sha256(tiny.file.as_bytes()).leak() };
    fixture.publish(tiny.repo, &[tiny.file]);
    put_file(fixture.folder.models().join(tiny.file), "Qw");
    let pulled = fixture.puller(convert, drop).get(Spec::Listed(Box::leak(tiny.into()))).await.unwrap();
    assert_eq!(fs::read_to_string(pulled.path).unwrap(), tiny.file);
}

#[tokio::test]
async fn a_projector_is_added_later_and_goes_with_its_model() {
    let fixture = Fixture::new().await;
    fixture.publish("a/b", &["m-Q4_0.gguf"]);
    let model = fixture.pull("a/b").await.unwrap();
    assert!(matches!(fixture.pull("a/b:mmproj").await, Err(Error::NoProjector(_))));
    fixture.publish("a/b", &["m-Q4_0.gguf", "mmproj-F16.gguf"]);
    fixture.pull("a/b:mmproj").await.unwrap();
    assert_eq!(seeing(&fixture.folder), std::slice::from_ref(&model));
    remove(&fixture.folder, &model.id).unwrap();
    assert!(!fixture.folder.models().join("a").exists());
}

#[tokio::test]
async fn any_repository_is_pulled_by_default_by_quantisation_or_by_file() {
    let fixture = Fixture::new().await;
    let split = ["big/m-BF16-00001-of-00002.gguf", "big/m-BF16-00002-of-00002.gguf"];
    fixture.publish(
        "a/b",
        &["m-Q2_K.gguf", "m-Q4_K_M.gguf", "m.Q8_0.gguf", "mmproj-F16.gguf", split[0], split[1]],
    );
    for (spec, file) in
        [("a/b", "m-Q4_K_M.gguf"), ("a/b:q8_0", "m.Q8_0.gguf"), ("a/b:m-BF16-00001-of-00002.gguf", split[0])]
    {
        let pulled = fixture.pull(spec).await.unwrap();
        assert_eq!(pulled.id, format!("a/b:{file}"));
        assert_eq!(fs::read_to_string(resolve(&fixture.folder, &pulled.id).unwrap()).unwrap(), file);
        assert_eq!(fixture.pull(spec).await.unwrap(), pulled);
        assert_eq!(fs::read_to_string(projector_of(&pulled.path).unwrap()).unwrap(), "mmproj-F16.gguf");
    }
    assert_eq!((fixture.downloads_of("tree/main"), fixture.downloads_of(".gguf")), (3, 7));
    assert!(
        matches!(fixture.pull("a/b:F16").await, Err(Error::NoSuchFile { choices, .. }) if choices.len() == 4)
    );

    for model in installed(&fixture.folder) {
        remove(&fixture.folder, &model.id).unwrap();
    }
    assert!(!fixture.folder.models().join("a").exists());
}

#[tokio::test]
async fn a_listing_is_read_to_its_last_page_and_trusted_with_no_path() {
    let fixture = Fixture::new().await;
    let first = "/api/models/a/b/tree/main";
    fixture.hub.put(first, json!([row("m-long-Q8_0.gguf"), row("../up-Q4_0.gguf")]).to_string());
    fixture.hub.put("/more", json!([row("m_iq2_xs.gguf"), row("torn-00001-of-00002.gguf")]).to_string());
    for page in [first, "/more"] {
        fixture.hub.fail(page, [Fault::Header(200, "link", "</more>; rel=\"next\"".into())]);
    }
    let tree =
        Hub(fixture.hub.remote()).tree("a/b", "main", &mut Job::new(drop, &fixture.cancel)).await.unwrap();
    let editions = tree.editions().unwrap();
    let labels: Vec<_> =
        editions.iter().map(|edition| (edition.quantisation.as_deref(), edition.bytes)).collect();
    assert_eq!(labels, [(Some("IQ2_XS"), 13), (Some("Q8_0"), 16)]);
}

#[tokio::test]
async fn what_cannot_be_pulled_says_why() {
    let fixture = Fixture::new().await;
    fixture.publish("a/safetensors", &["model.safetensors"]);
    fixture.hub.put("/api/models/a/portal/tree/main", "<html>Log in to the Wi-Fi</html>");
    let huge = json!([{ "type": "file", "path": "m.gguf", "size": u64::MAX }]);
    fixture.hub.put("/api/models/a/huge/tree/main", huge.to_string());
    let cases = [
        ("a/safetensors", "has no GGUF file"),
        ("a/missing", "refused a/missing (HTTP 404)"),
        ("a/portal", "no list of files"),
        ("a/huge", "Free some space"),
        ("gemma", "neither a listed model"),
        ("../b", "neither a listed model"),
        ("a/b:../../c.gguf", "neither a listed model"),
    ];
    for (spec, expected) in cases {
        let message = fixture.pull(spec).await.unwrap_err().to_string();
        assert!(message.contains(expected), "{spec}: {message}");
    }
    assert_eq!(fixture.downloads_of(".gguf"), 0);
}

#[tokio::test]
async fn files_are_used_in_place_and_never_removed() {
    let Fixture { folder, dir, .. } = Fixture::new().await;
    let (inside, outside) = (folder.models().join("Mine.gguf"), dir.path().join("theirs.gguf"));
    put_file(&inside, "GGUF");
    put_file(&outside, "GGUF");
    assert_eq!(resolve(&folder, "mine").unwrap(), inside);
    assert_eq!(resolve(&folder, outside.to_str().unwrap()).unwrap(), outside);
    assert!(matches!(resolve(&folder, "gemma-4-e2b"), Err(Error::ModelNotInstalled(_))));
    assert!(matches!(resolve(&folder, "gone.gguf"), Err(Error::UnknownModel(_))));
    for name in [outside.to_str().unwrap(), "../../theirs.gguf", ""] {
        assert!(matches!(remove(&folder, name), Err(Error::UnknownModel(_))));
    }
    assert!(inside.exists() && outside.exists());
}

#[test]
fn the_recommendation_follows_memory_cores_and_gpu() {
    let cases = [
        (4, 4, false, "smollm3-3b"),
        (6, 4, false, "gemma-4-e2b"),
        (8, 8, false, "gemma-4-e2b"),
        (64, 2, false, "gemma-4-e2b"),
        (16, 8, false, "gemma-4-e4b"),
        (128, 32, false, "gemma-4-e4b"),
        (16, 8, true, "gemma-4-12b"),
        (32, 8, true, "gemma-4-26b-a4b"),
    ];
    for (gibibytes, cores, gpu_shares_memory, expected) in cases {
        let machine = Machine { memory: gibibytes << 30, cores, gpu_shares_memory };
        assert_eq!(list::recommended_for(machine).id, expected, "{machine:?}");
    }
}

#[test]
fn the_models_of_other_apps_are_found_once_each() {
    let home = TempDir::new().unwrap();
    let put = |path: &str, content: &str| put_file(home.path().join(path), content);
    put(".lmstudio/models/owner/repo/chat-Q4_0.gguf", "GGUF");
    put(".lmstudio/models/owner/repo/mmproj-F16.gguf", "GGUF");
    put(".lmstudio/models/owner/repo/error-page.gguf", "<html>");
    put(".local/share/Jan/data/llamacpp/models/jan-nano/model.gguf", "GGUF");
    let layer =
        |kind, hash| json!({ "mediaType": format!("application/vnd.ollama.image.{kind}"), "digest": hash });
    let manifest =
        json!({ "layers": [layer("template", "sha256:cd"), layer("model", "sha256:ab")] }).to_string();
    put(".ollama/models/manifests/host/library/gemma/2b", &manifest);
    put(".ollama/models/manifests/host/library/gemma/latest", &manifest);
    put(".ollama/models/manifests/host/library/torn/latest", "{");
    put(".ollama/models/blobs/sha256-ab", "GGUF");
    put("system/usr/share/ollama/.ollama/models/manifests/host/library/served/1b", &manifest);
    put("system/usr/share/ollama/.ollama/models/blobs/sha256-ab", "GGUF");
    put("moved/hub/models--a--b/snapshots/1/cached.gguf", "GGUF");

    let variable = |name: &str| -> Option<PathBuf> { (name == "HF_HOME").then(|| home.path().join("moved")) };
    let found = elsewhere::search(home.path(), &home.path().join("system"), variable);
    let names: Vec<_> = found.iter().map(|model| (model.app, model.name.as_str())).collect();
    let expected = [
        ("LM Studio", "chat-Q4_0"),
        ("Jan", "jan-nano"),
        ("Ollama", "gemma:2b"),
        ("Ollama", "served:1b"),
        ("Hugging Face", "cached"),
    ];
    assert_eq!(names, expected);
    assert_eq!(found[2].path, home.path().join(".ollama/models/blobs/sha256-ab"));
}

#[tokio::test]
async fn a_search_gives_only_chat_models() {
    let site = Site::start().await;
    let hits = serde_json::json!([
        { "id": "a/eyes", "downloads": 7, "pipeline_tag": "image-text-to-text", "gguf": { "total": 1000 } },
        { "id": "a/vectors", "pipeline_tag": "feature-extraction" },
        { "id": "../up" },
        { "id": "a/bare", "gguf": null },
    ]);
    site.put("/api/models", hits.to_string());
    let found = Hub(site.remote()).search("a&b").await.unwrap();
    let found = Vec::from_iter(found.iter().map(|model| (&*model.repo, model.bytes, model.has_vision)));
    assert_eq!(found, [("a/eyes", Some(600), true), ("a/bare", None, false)]);
}
