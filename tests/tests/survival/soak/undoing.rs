//! The host is killed during a command, a batch or a program's changes. Undo must then give back the folder.

use std::time::{Duration, Instant};

use fastrand::Rng;
use levpro_runtime::{ChatId, ModelChoice};
use levpro_tests::{Reply, setting, snapshot};
use serde_json::json;

use super::host::{Host, part};
use super::{PATIENCE, TEST};
use crate::support::{Stage, eventually};

const FILES: usize = 60;
const SCRIPT: &str =
    "for f in *.txt; do echo more >>$f; mv $f ${f%.txt}.md; done; rm -r keep; mkdir new; echo x >new/x";

#[test]
fn a_turn_that_was_killed_at_any_point_is_undone_whole() {
    let (stage, mut random) = (Stage::new(), Rng::with_seed(setting("LEVPRO_SEED", 1)));
    let names = Vec::from_iter((0..FILES).map(|number| format!("{number}.txt")).chain(["keep/a".to_owned()]));
    let project = stage.folder("a", &Vec::from_iter(names.iter().map(|name| (name.as_str(), name.as_str()))));
    let tree =
        || Vec::from_iter(snapshot(&project).into_iter().filter(|(path, _)| !path.starts_with(".sandbox")));
    let original = tree();

    for (server, tool, arguments) in [
        ("code", "run_command", json!({ "command": SCRIPT })),
        ("filesystem", "move_file", json!({ "source": "*.txt", "delete": true })),
        ("code-sandbox", "execute", json!({ "code": SCRIPT, "language": "shell" })),
    ] {
        // The first round is not killed. It shows how long the changes take, so that kills fall among them.
        let mut usual = None;
        for round in 0..=setting("LEVPRO_SOAK_TURNS", 50) / 12 {
            let (mut host, chat) = (Host::start(&stage, TEST), ChatId::random());
            let call = Reply::call(&format!("mcp_{server}_{tool}"), arguments.clone());
            host.model.route(server).reply(call).reply(Reply::text("Done."));
            let model = ModelChoice::Endpoint {
                url: host.model.url().to_owned(),
                model: Some("scripted".to_owned()),
            };
            host.order(json!({ "chat": chat, "project": project, "text": format!("{tool} {round}"), "model": model }));

            let ordered = Instant::now();
            while [0, 1, FILES - 1, 9].iter().all(|number| project.join(&names[*number]).exists()) {
                assert!(ordered.elapsed() < PATIENCE, "{tool} changed nothing");
                std::thread::sleep(Duration::from_millis(1));
            }
            let began = Instant::now();
            match usual {
                Some(usual) => std::thread::sleep(Duration::mul_f32(usual, random.f32().powi(2))),
                None => {
                    while host.said.recv_timeout(PATIENCE).unwrap().get("done").is_none() {}
                    usual = Some(began.elapsed());
                }
            }
            let family = host.family();
            host.process.kill().and_then(|()| host.process.wait()).unwrap();
            eventually(|| family.iter().all(|id| part(*id, "cmdline").is_empty()));

            let undone = stage.levpro(&["undo", "--chat", chat.as_str()]);
            assert_eq!(tree(), original, "{tool}, round {round}: {undone:?}");
        }
    }
}
