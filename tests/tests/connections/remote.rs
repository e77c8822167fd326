//! Servers at a URL: headers, both generations, and OAuth. The conformance suite covers OAuth's many variants.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use levpro_runtime::{Answer, Command, Event, QuestionKind, RequestId, Secret, ServerForm, ServerState};
use levpro_tests::serve_on_loopback;
use serde_json::{Value, json};
use tokio_util::sync::DropGuard;

use crate::support::{App, Stage, notices};
use crate::with_peers::{form, said};

#[derive(Default)]
struct Site {
    origin: String,
    is_modern: bool,
    /// Anyone may list the tools.
    guards_only_calls: bool,
    /// The number of the only valid tokens, `access-N` and `refresh-N`.
    generation: u32,
    is_expired: bool,
    refuses_users: bool,
}

type Shared = Arc<Mutex<Site>>;

fn serve(site: Site) -> (Shared, String, DropGuard) {
    let site = Arc::new(Mutex::new(site));
    let registered = json!({ "client_id": "app", "client_secret": "hush", "redirect_uris": [] });
    let routes = Router::new()
        .route("/mcp", post(mcp))
        .route("/.well-known/oauth-authorization-server", get(metadata))
        .route("/register", post(Json(registered)))
        .route("/authorize", get(authorize))
        .route("/token", post(token))
        .with_state(site.clone());
    let (origin, guard) = serve_on_loopback(routes);
    site.lock().unwrap().origin.clone_from(&origin);
    (site, format!("{origin}/mcp"), guard)
}

async fn mcp(State(site): State<Shared>, headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let site = site.lock().unwrap();
    let method = request["method"].as_str().unwrap_or_default();
    let token = format!("Bearer access-{}", site.generation);
    let is_let_in =
        !site.is_expired && headers.get(header::AUTHORIZATION).is_some_and(|given| *given == token);
    if !is_let_in && (method == "tools/call" || !site.guards_only_calls) {
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")]).into_response();
    }
    let mut result = match (method, site.is_modern) {
        ("server/discover", true) => json!({ "supportedVersions": ["2026-07-28"], "capabilities": {} }),
        ("initialize", false) => {
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": { "name": "s", "version": "1" } })
        }
        ("notifications/initialized", false) => return StatusCode::ACCEPTED.into_response(),
        ("tools/list", _) => json!({ "tools": [{ "name": "version", "inputSchema": { "type": "object" } }] }),
        ("tools/call", _) => {
            json!({ "content": [{ "type": "text", "text": headers["mcp-protocol-version"].to_str().unwrap() }] })
        }
        _ => return StatusCode::BAD_REQUEST.into_response(),
    };
    if site.is_modern {
        (result["resultType"], result["ttlMs"], result["cacheScope"]) =
            (json!("complete"), json!(0), json!("private"));
    }
    Json(json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })).into_response()
}

async fn metadata(State(site): State<Shared>) -> Json<Value> {
    let origin = site.lock().unwrap().origin.clone();
    Json(json!({
        "issuer": origin, "authorization_endpoint": format!("{origin}/authorize"),
        "token_endpoint": format!("{origin}/token"), "registration_endpoint": format!("{origin}/register"),
    }))
}

async fn authorize(State(site): State<Shared>, Query(asked): Query<HashMap<String, String>>) -> Redirect {
    let outcome = if site.lock().unwrap().refuses_users { "error=access_denied" } else { "code=granted" };
    Redirect::to(&format!("{}?{outcome}&state={}", asked["redirect_uri"], asked["state"]))
}

async fn token(State(site): State<Shared>, headers: HeaderMap, body: String) -> Response {
    let mut site = site.lock().unwrap();
    let is_granted =
        body.contains("code=granted") || body.contains(&format!("refresh_token=refresh-{}", site.generation));
    // "app:hush", which must outlive the process that registered it.
    if !is_granted || headers.get(header::AUTHORIZATION).is_none_or(|client| client != "Basic YXBwOmh1c2g=") {
        return (StatusCode::BAD_REQUEST, Json(json!({ "error": "invalid_grant" }))).into_response();
    }
    (site.generation, site.is_expired) = (site.generation + 1, false);
    let (access, refresh) = (format!("access-{}", site.generation), format!("refresh-{}", site.generation));
    Json(json!({ "access_token": access, "refresh_token": refresh, "token_type": "Bearer" })).into_response()
}

/// The status of the page that the browser ends on.
fn browse(url: &str) -> u16 {
    let tasks = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    tasks
        .block_on(async { levpro_catalog::http_client().unwrap().get(url).send().await })
        .unwrap()
        .status()
        .as_u16()
}

fn sign_in_page(app: &mut App) -> (RequestId, String) {
    let request = app.send(Command::SignIn("site".into()));
    app.wait(
        |event| if let Event::SignInPage { url, .. } = event { Some((request, url.clone())) } else { None },
    )
}

#[test]
fn a_key_in_a_header_reaches_either_generation_and_a_wrong_one_is_named() {
    for (is_modern, version) in [(false, "2025-06-18"), (true, "2026-07-28")] {
        let (stage, (_, url, _serving)) = (Stage::new(), serve(Site { is_modern, ..Site::default() }));
        let wrong = stage.levpro(&[
            "servers",
            "add",
            "site",
            "--url",
            &url,
            "--header",
            "Authorization: Bearer wrong",
        ]);
        assert!(wrong.err.contains("refused the key"), "{wrong:#?}");

        let mut app = stage.app_with(&[("SITE_KEY", "access-0")]);
        let headers = vec![("Authorization".to_owned(), Secret::new("Bearer ${env:SITE_KEY}"))];
        assert_eq!(app.save(Some("site"), ServerForm { headers, ..form("site", &url) }).1, None);
        assert_eq!(said(&app.call(&stage, "site", "version", json!({}))), version);
    }
}

#[test]
fn a_wrong_path_and_a_redirect_to_another_site_are_explained_without_the_url() {
    let (stage, (_, url, _serving)) =
        (Stage::new(), serve(Site { guards_only_calls: true, ..Site::default() }));
    let (redirecting, _redirecting) = serve_on_loopback(Router::new().fallback(Redirect::temporary(&url)));
    let mut app = stage.app();
    for (name, url, status) in [("a", format!("{url}/x"), "404"), ("b", redirecting, "307")] {
        let message = app.save(None, form(name, &format!("{url}?key=in-the-url"))).1.unwrap().message;
        assert!(message.contains(status) && !message.contains("in-the-url"), "{message}");
    }
}

#[test]
fn tokens_are_kept_privately_refreshed_in_another_process_and_deleted_at_sign_out() {
    let (stage, (site, url, _serving)) = (Stage::new(), serve(Site::default()));
    let mut app = stage.app();
    assert!(app.save(None, form("site", &url)).1.unwrap().message.contains("levpro servers login site"));
    assert_eq!(app.server("site").state, ServerState::NeedsSignIn);

    let (request, page) = sign_in_page(&mut app);
    assert_eq!((browse(&page.replace("state=", "state=forged")), browse(&page)), (400, 200));
    assert!(app.answer_to(request).is_ok() && app.server("site").signed_in);
    let file = stage.data.join("mcp-servers/site/oauth.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(said(&app.call(&stage, "site", "version", json!({}))), "2025-06-18");

    site.lock().unwrap().is_expired = true;
    assert_eq!(stage.levpro(&["servers", "test", "site"]).status, 0);
    assert_eq!(said(&app.call(&stage, "site", "version", json!({}))), "2025-06-18");
    assert_eq!(site.lock().unwrap().generation, 2);
    assert!(!format!("{:?}", app.seen).contains("access-"));

    app.run(Command::SignOut("site".into()));
    let turn = app.call(&stage, "site", "version", json!({}));
    assert!(!file.exists() && notices(&turn)[0].to_string().contains("sign in"), "{turn:?}");
}

#[test]
fn a_sign_in_can_be_refused_or_given_up() {
    let (stage, (_, url, _serving)) = (Stage::new(), serve(Site { refuses_users: true, ..Site::default() }));
    let mut app = stage.app();
    app.save(None, form("site", &url));
    let (request, page) = sign_in_page(&mut app);
    browse(&page);
    assert!(app.answer_to(request).unwrap_err().message.contains("access_denied"));
    let (request, _) = sign_in_page(&mut app);
    app.send(Command::SignOut("site".into()));
    assert!(
        app.answer_to(request).unwrap_err().message.contains("cancelled") && !app.server("site").signed_in
    );
}

#[test]
fn a_call_that_needs_a_sign_in_asks_for_it_and_goes_on() {
    let (stage, (_, url, _serving)) =
        (Stage::new(), serve(Site { guards_only_calls: true, ..Site::default() }));
    let mut app = stage.app();
    app.add(form("site", &url));
    stage.script_call("mcp_site_version", json!({}));
    app.start_with(&["site"]);
    let question = app.question();
    let QuestionKind::Link(page) = question.kind else { panic!("{question:?}") };
    app.send(Command::Answer { call: question.call, answer: Answer::Accept([].into()) });
    browse(&page);
    assert_eq!(said(&app.finish()), "2025-06-18");
}
