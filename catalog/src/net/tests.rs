use std::fs;
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::{Download, Remote, client};
use crate::folder::children;
use crate::job::Job;
use crate::testing::{Fault, Site, put_file, sha256};
use crate::{Error, Progress, Result};

const CONTENT: &[u8] = b"0123456789abcdefghij";

struct Fixture {
    site: Site,
    remote: Remote,
    download: Download,
    dir: TempDir,
}

impl Fixture {
    async fn new(faults: impl IntoIterator<Item = Fault>) -> Self {
        let (site, dir) = (Site::start().await, TempDir::new().unwrap());
        site.put("/file", CONTENT);
        site.fail("/file", faults);
        let remote = site.remote();
        let download = Download {
            url: remote.url("file"),
            path: dir.path().join("file"),
            size: Some(CONTENT.len() as u64),
            sha256: Some(sha256(CONTENT)),
        };
        Self { site, remote, download, dir }
    }

    fn left_over(self, bytes: &[u8]) -> Self {
        put_file(self.dir.path().join("file.part"), bytes);
        self
    }

    /// Downloads, cancelling at the first progress that `stop` accepts.
    async fn run_until(&self, mut stop: impl FnMut(&Progress) -> bool + Send) -> Result<()> {
        let cancel = CancellationToken::new();
        let watch = |progress| {
            if stop(&progress) {
                cancel.cancel();
            }
        };
        self.download.run(&self.remote, &mut Job::new(watch, &cancel)).await
    }

    async fn run(&self) -> Result<()> {
        self.run_until(|_| false).await
    }

    /// Checks that the file arrives whole, by requests with these `Range` headers.
    async fn check(&self, ranges: &[&str]) {
        self.run().await.unwrap();
        assert_eq!(fs::read(&self.download.path).unwrap(), CONTENT);
        assert_eq!(children(self.dir.path()).len(), 1);
        assert_eq!(self.site.header_values("range"), ranges);
    }
}

#[tokio::test]
async fn a_link_that_keeps_dropping_is_followed_while_the_file_grows() {
    let fixture = Fixture::new([3; 5].map(Fault::EndAfter)).await;
    fixture.check(&["", "bytes=3-", "bytes=6-", "bytes=9-", "bytes=12-", "bytes=15-"]).await;
}

#[tokio::test]
async fn only_the_range_that_was_asked_for_is_appended() {
    Fixture::new([]).await.left_over(b"0123").check(&["bytes=4-"]).await;
    Fixture::new([Fault::IgnoreRange]).await.left_over(b"0123").check(&["bytes=4-"]).await;
    let wrong_range = Fault::Header(206, "content-range", "bytes 0-15/20".into());
    Fixture::new([wrong_range]).await.left_over(b"0123").check(&["bytes=4-", ""]).await;
}

#[tokio::test]
async fn what_an_earlier_run_left_is_checked() {
    Fixture::new([]).await.left_over(CONTENT).check(&[]).await;
    Fixture::new([]).await.left_over(b"stale").check(&["bytes=5-", ""]).await;
    Fixture::new([]).await.left_over(&[0; 99]).check(&[""]).await;
    let mut unknown_size = Fixture::new([]).await.left_over(CONTENT);
    unknown_size.download.size = None;
    unknown_size.check(&["bytes=20-"]).await;
}

#[tokio::test]
async fn a_damaged_file_never_gets_its_name() {
    for served in [&b"0123456789abcdefghiX"[..], &[0; 99]] {
        let fixture = Fixture::new([]).await;
        fixture.site.put("/file", served);
        assert!(matches!(fixture.run().await, Err(Error::Damaged(_))));
        assert!(children(fixture.dir.path()).is_empty());
    }
}

#[tokio::test]
async fn a_stall_is_timed_out_and_retried() {
    let mut fixture = Fixture::new([Fault::StallAfter(4)]).await;
    fixture.remote.stall = Duration::from_millis(20);
    let outcome = fixture.run_until(|progress| matches!(progress, Progress::Retrying { .. })).await;
    assert!(matches!(outcome, Err(Error::Cancelled)));
}

#[tokio::test]
async fn cancelling_ends_a_silent_download_and_keeps_its_bytes() {
    let fixture = Fixture::new([Fault::EndAfter(4), Fault::StallAfter(0)]).await;
    let mut retried = false;
    let at_second_attempt =
        |progress: &Progress| std::mem::replace(&mut retried, progress.position().is_none());
    assert!(matches!(fixture.run_until(at_second_attempt).await, Err(Error::Cancelled)));
    fixture.check(&["", "bytes=4-", "bytes=4-"]).await;
}

#[tokio::test]
async fn retry_after_sets_the_wait() {
    let in_a_minute =
        (chrono::Utc::now() + Duration::from_secs(60)).format("%a, %d %b %Y %T GMT").to_string();
    for (header, value, seconds) in [
        ("retry-after", "7".to_owned(), 7..=7),
        ("retry-after", in_a_minute, 1..=60),
        ("ratelimit", r#""pages";r=9;t=200, "resolvers";r=0;t=55"#.to_owned(), 55..=55),
    ] {
        let fixture = Fixture::new([Fault::Header(429, header, value)]).await;
        let is_the_wait = |progress: &Progress| matches!(progress, Progress::Retrying { wait, .. } if seconds.contains(&wait.as_secs()));
        assert!(matches!(fixture.run_until(is_the_wait).await, Err(Error::Cancelled)));
    }
    let fixture = Fixture::new([Fault::Header(503, "retry-after", "86400".into())]).await;
    assert!(matches!(fixture.run().await, Err(Error::Busy { seconds: 86400, .. })));
}

#[tokio::test]
async fn server_errors_are_retried_a_few_times_and_refusals_never() {
    Fixture::new([500, 502, 429].map(Fault::Status)).await.check(&[""; 4]).await;
    let failing = Fixture::new([503; 4].map(Fault::Status)).await;
    assert!(matches!(failing.run().await, Err(Error::Network { reason, .. }) if reason.contains("503")));
    let refusing = Fixture::new([Fault::Status(403)]).await;
    assert!(matches!(refusing.run().await, Err(Error::Refused { status: 403, .. })));
}

#[tokio::test]
async fn the_token_stays_with_its_host_through_redirects() {
    let cdn = Site::start().await;
    cdn.fail("/first", [Fault::Header(302, "location", "/second".into())]);
    cdn.put("/second", CONTENT);
    let hops = ["/file".to_owned(), format!("{}/first", cdn.url)];
    let mut fixture = Fixture::new(hops.map(|to| Fault::Header(307, "location", to))).await.left_over(b"01");
    fixture.remote = fixture.site.remote().with_token("hf_secret\n", "HF_TOKEN").unwrap();
    fixture.check(&["bytes=2-"; 2]).await;
    assert_eq!(fixture.site.header_values("authorization"), ["Bearer hf_secret"; 2]);
    assert_eq!(cdn.header_values("authorization"), [""; 2]);
    assert_eq!(cdn.header_values("range"), ["bytes=2-"; 2]);
}

#[tokio::test]
async fn the_proxy_gets_everything_but_loopback() {
    let (proxy, local) = (Site::start().await, Site::start().await);
    let proxies = Matcher::builder().all(proxy.url.replace("//", "//user:pass@")).build();
    let client = client::build(client::builder(proxies)).unwrap();
    for host in
        ["http://far.invalid".to_owned(), local.url.clone(), local.url.replace("127.0.0.1", "localhost")]
    {
        client.get(host).send().await.unwrap();
    }
    assert_eq!(proxy.header_values("host"), ["far.invalid"]);
    assert_eq!(proxy.header_values("proxy-authorization"), ["Basic dXNlcjpwYXNz"]);
    assert_eq!(local.header_values("proxy-authorization"), [""; 2]);
}

#[test]
fn addresses_are_checked_and_paths_escaped() {
    let remote = Remote::new("https://mirror.invalid/hub/", "HF_ENDPOINT").unwrap();
    assert_eq!(remote.url("a/b c?#.gguf").as_str(), "https://mirror.invalid/hub/a/b%20c%3F%23.gguf");
    let error = Remote::new("mirror.invalid", "HF_ENDPOINT").err().unwrap();
    assert!(error.to_string().starts_with("HF_ENDPOINT is not"));
}
