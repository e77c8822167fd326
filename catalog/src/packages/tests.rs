//! The real npm against a registry on loopback, and a mirror of Node whose `node` is a shell script.

use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;

use flate2::write::GzEncoder;
use semver::Version;
use serde_json::json;

use super::portable_node::{RELEASE, archive_suffix};
use super::*;
use crate::testing::{Fault, Site, put_file, scratch, sha256};

const NPM: &str = "#!/bin/sh\n";

fn node_script(version: &str) -> String {
    format!("#!/bin/sh\necho v{version}\n")
}

fn tarball(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o755);
        archive.append_data(&mut header, path, content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

/// Publishes `archive` as the release for the platform `suffix`, and returns its path on the mirror.
fn publish_node(mirror: &Site, suffix: &str, archive: Vec<u8>) -> String {
    let sums = format!(
        "{}  node-v24.1.0-aix-ppc64.tar.gz\n{}  node-v24.1.0{suffix}\n",
        sha256(b""),
        sha256(&archive)
    );
    mirror.put(&format!("/{RELEASE}/SHASUMS256.txt"), sums);
    let path = format!("/{RELEASE}/node-v24.1.0{suffix}");
    mirror.put(&path, archive);
    path
}

/// A mirror, the path of its archive, and a PATH that has only `programs`.
async fn machine_with(dir: &Path, programs: &[(&str, &str)]) -> (Site, String, NodeSources) {
    let mirror = Site::start().await;
    let release = tarball(&[("node-v24/bin/node", &node_script("24.1.0")), ("node-v24/bin/npm", NPM)]);
    let archive = publish_node(&mirror, &archive_suffix(), release);
    for (name, script) in programs {
        put_file(dir.join(name), script);
        std::fs::set_permissions(dir.join(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let sources = NodeSources {
        search_path: vec![dir.to_owned()],
        mirror: mirror.url.clone(),
        ..NodeSources::from_env()
    };
    (mirror, archive, sources)
}

async fn ensure_node(sources: &NodeSources, folder: &DataFolder) -> Result<Node> {
    sources.ensure(folder, true, &mut Job::new(drop, &CancellationToken::new())).await
}

#[tokio::test]
async fn the_portable_node_is_fetched_once_and_only_when_path_has_no_fit_one() {
    let (new_enough, too_old) = (node_script("20.18.1"), node_script("20.18.0"));
    let cases: [(&[(&str, &str)], _, _); 5] = [
        (&[("node", &new_enough), ("npm", NPM)], "20.18.1", 0),
        (&[("node", &too_old), ("npm", NPM)], "24.1.0", 2),
        (&[("node", &new_enough)], "24.1.0", 2),
        (&[("node", "#!/bin/sh\nexit 1\n"), ("npm", NPM)], "24.1.0", 2),
        (&[], "24.1.0", 2),
    ];
    for (programs, version, requests) in cases {
        let (dir, folder) = scratch();
        let (mirror, _, sources) = machine_with(dir.path(), programs).await;
        let (first, second) = tokio::join!(ensure_node(&sources, &folder), ensure_node(&sources, &folder));
        let node = first.unwrap();
        assert_eq!((node.version.as_str(), node.portable), (version, requests > 0));
        assert_eq!(second.unwrap(), node);
        assert_eq!(mirror.paths_asked().len(), requests);
    }
}

#[tokio::test]
async fn a_failed_node_download_says_what_to_do_and_is_tried_again() {
    let (dir, folder) = scratch();
    let (mirror, archive, sources) = machine_with(dir.path(), &[]).await;
    mirror.fail(&archive, [Fault::Status(403), Fault::EndAfter(50)]);
    for cause in ["answered 403", "arrived damaged"] {
        let message = ensure_node(&sources, &folder).await.unwrap_err().to_string();
        assert!(message.contains("Install Node and npm") && message.contains(cause), "{message}");
        assert!(!folder.portable_node().exists());
    }
    assert_eq!(ensure_node(&sources, &folder).await.unwrap().path, folder.portable_node().join("bin/node"));
    assert_eq!(children(folder.portable_node().parent().unwrap()), [folder.portable_node()]);
}

#[tokio::test]
async fn the_zip_release_of_windows_unpacks_too() {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("node-v24/node.exe", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(b"MZ").unwrap();
    let (mirror, (_dir, folder), cancel) = (Site::start().await, scratch(), CancellationToken::new());
    publish_node(&mirror, "-win-x64.zip", archive.finish().unwrap().into_inner());
    portable_node::install(&folder, &mirror.url, "-win-x64.zip".into(), &mut Job::new(drop, &cancel))
        .await
        .unwrap();
    assert_eq!(std::fs::read(folder.portable_node().join("node.exe")).unwrap(), b"MZ");
}

/// A registry with the package `probe`, whose install script would leave a file called `ran`.
struct Registry {
    site: Site,
    sources: NodeSources,
    package: Package,
    folder: DataFolder,
    dir: TempDir,
}

impl Registry {
    async fn start() -> Self {
        let (site, (dir, folder)) = (Site::start().await, scratch());
        let mut versions = json!({});
        for version in ["1.0.0", "2.0.0"] {
            let script = format!("touch {}/ran", dir.path().display());
            let mut about =
                json!({ "name": "probe", "version": version, "scripts": { "postinstall": script } });
            let files = [("package/package.json", &*about.to_string()), ("package/main.js", version)];
            site.put(&format!("/{version}.tgz"), tarball(&files));
            about["dist"] = json!({ "tarball": format!("{}/{version}.tgz", site.url) });
            versions[version] = about;
        }
        site.put(
            "/probe",
            json!({ "name": "probe", "dist-tags": { "latest": "2.0.0" }, "versions": versions }).to_string(),
        );
        let npm_env = vec![
            ("HOME", dir.path().into()),
            ("npm_config_registry", site.url.clone().into()),
            ("npm_config_noproxy", "127.0.0.1".into()),
        ];
        let sources = NodeSources {
            mirror: site.url.clone(),
            minimum: Version::new(18, 18, 0),
            npm_env,
            ..NodeSources::from_env()
        };
        assert!(sources.find(&folder, true).is_some(), "Node and npm are missing: run scripts/test");
        let package = Package { name: "probe".into(), version: "1.0.0".into(), main: "main.js".into() };
        Self { site, sources, package, folder, dir }
    }

    async fn install(&self, cancel: &CancellationToken) -> Result<()> {
        self.package.install(&self.folder, "probe", &self.sources, &mut Job::new(drop, cancel)).await
    }

    fn files(&self) -> Vec<String> {
        children(&self.folder.mcp_servers().join("probe")).iter().map(|path| file_name(path)).collect()
    }
}

#[tokio::test]
async fn two_installs_at_once_fetch_the_pinned_version_once_and_run_no_script() {
    let (registry, cancel) = (Registry::start().await, CancellationToken::new());
    let server = registry.folder.mcp_servers().join("probe");
    put_file(server.join(".staging-of-a-killed-process/npm/half"), "");
    put_file(server.join("npm/node_modules/probe/package.json"), r#"{ "version": "0.9.0" }"#);

    tokio::try_join!(registry.install(&cancel), registry.install(&cancel)).unwrap();
    assert_eq!(std::fs::read(registry.package.entry_point(&registry.folder, "probe")).unwrap(), b"1.0.0");
    assert_eq!(registry.site.paths_asked().iter().filter(|path| path.ends_with(".tgz")).count(), 1);
    assert_eq!(registry.files(), ["npm"]);
    assert!(!registry.dir.path().join("ran").exists());
}

#[tokio::test]
async fn a_cancelled_or_failed_install_leaves_nothing_and_is_tried_again() {
    let (registry, cancel) = (Registry::start().await, CancellationToken::new());
    registry.site.fail("/probe", [Fault::StallAfter(1), Fault::Status(403)]);
    let stop = async {
        registry.site.asked.notified().await;
        cancel.cancel();
        Ok(())
    };
    assert!(matches!(tokio::try_join!(registry.install(&cancel), stop), Err(Error::Cancelled)));
    assert!(registry.files().is_empty());

    let outcome = registry.install(&CancellationToken::new()).await;
    assert!(matches!(&outcome, Err(Error::Npm { output, .. }) if output.contains("403")), "{outcome:?}");
    assert!(registry.files().is_empty());

    registry.install(&CancellationToken::new()).await.unwrap();
    assert!(registry.package.is_installed(&registry.folder, "probe"));
}

#[test]
fn node_ends_when_the_host_lets_go_of_its_input() {
    let status = std::process::Command::new("node")
        .args(["--eval", "setTimeout(() => {}, 600_000)"])
        .env("NODE_OPTIONS", npm::END_WITH_HOST)
        .stdin(std::process::Stdio::piped())
        .status();
    assert_eq!(std::os::unix::process::ExitStatusExt::signal(&status.unwrap()), Some(9));
}
