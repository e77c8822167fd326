//! What the tests share: a scratch data folder, and a web site on loopback that can misbehave.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, header};
use axum::response::Response;
use futures::{StreamExt, stream};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::DataFolder;
use crate::net::Remote;

pub(crate) fn scratch() -> (TempDir, DataFolder) {
    let dir = TempDir::new().unwrap();
    let folder = DataFolder::open(dir.path().join("data folder")).unwrap();
    (dir, folder)
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub(crate) fn put_file(path: impl AsRef<std::path::Path>, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

/// What a [`Site`] does with one request in place of serving it properly.
pub(crate) enum Fault {
    Status(u16),
    /// The usual body with this status and header.
    Header(u16, &'static str, String),
    EndAfter(usize),
    StallAfter(usize),
    IgnoreRange,
}

#[derive(Default)]
struct Content {
    files: HashMap<String, Vec<u8>>,
    faults: HashMap<String, VecDeque<Fault>>,
    requests: Vec<(String, HeaderMap)>,
}

/// Serves files by path, with `Range`, and remembers what it was asked.
pub(crate) struct Site {
    pub(crate) url: String,
    content: Arc<Mutex<Content>>,
    pub(crate) asked: Arc<tokio::sync::Notify>,
}

impl Site {
    pub(crate) async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let site = Self { url, content: Arc::default(), asked: Arc::default() };
        let app = axum::Router::new().fallback(serve).with_state((site.content.clone(), site.asked.clone()));
        tokio::spawn(async { axum::serve(listener, app).await });
        site
    }

    /// A client of this site that tries again without waiting.
    pub(crate) fn remote(&self) -> Remote {
        let mut remote = Remote::new(&self.url, "TEST_SITE").unwrap();
        remote.backoff = Duration::ZERO;
        remote
    }

    pub(crate) fn put(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.content.lock().unwrap().files.insert(path.to_owned(), content.into());
    }

    pub(crate) fn fail(&self, path: &str, faults: impl IntoIterator<Item = Fault>) {
        self.content.lock().unwrap().faults.entry(path.to_owned()).or_default().extend(faults);
    }

    pub(crate) fn paths_asked(&self) -> Vec<String> {
        self.content.lock().unwrap().requests.iter().map(|(path, _)| path.clone()).collect()
    }

    /// The value of this header in each request so far; empty where it was absent.
    pub(crate) fn header_values(&self, name: &str) -> Vec<String> {
        let value =
            |headers: &HeaderMap| headers.get(name).map_or("", |value| value.to_str().unwrap()).to_owned();
        self.content.lock().unwrap().requests.iter().map(|(_, headers)| value(headers)).collect()
    }
}

async fn serve(
    State((content, asked)): State<(Arc<Mutex<Content>>, Arc<tokio::sync::Notify>)>,
    request: Request,
) -> Response {
    let mut content = content.lock().unwrap();
    let path = request.uri().path();
    content.requests.push((path.to_owned(), request.headers().clone()));
    asked.notify_one();
    let fault = content.faults.get_mut(path).and_then(VecDeque::pop_front);
    let file = content.files.get(path);
    let range = match fault {
        Some(Fault::IgnoreRange) => None,
        _ => request.headers().get(header::RANGE),
    };
    let start =
        range.map(|range| range.to_str().unwrap()["bytes=".len()..].trim_end_matches('-').parse().unwrap());

    let (response, mut body) = match (file, start) {
        (None, _) => (Response::builder().status(404), Vec::new()),
        (Some(file), None) => (Response::builder(), file.clone()),
        (Some(file), Some(start)) if start >= file.len() => (Response::builder().status(416), Vec::new()),
        (Some(file), Some(start)) => {
            let range = format!("bytes {start}-{}/{}", file.len() - 1, file.len());
            (Response::builder().status(206).header(header::CONTENT_RANGE, range), file[start..].to_vec())
        }
    };
    match fault {
        None | Some(Fault::IgnoreRange) => response.body(body.into()),
        Some(Fault::Status(status)) => Response::builder().status(status).body(Body::empty()),
        Some(Fault::Header(status, name, value)) => {
            Response::builder().status(status).header(name, value).body(body.into())
        }
        Some(Fault::EndAfter(length)) => response.body(body[..length].to_vec().into()),
        Some(Fault::StallAfter(length)) => {
            body.truncate(length);
            response.body(Body::from_stream(stream::iter([io::Result::Ok(body)]).chain(stream::pending())))
        }
    }
    .unwrap()
}
