//! Real installs, from cached wheels and from an index on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use levpro_tests::stdio_client::{StdioClient, ToolResult};
use levpro_tests::test_cache;
use serde_json::json;

use crate::support::{Stage, back_ends, python};

/// A sandbox whose pip has these settings and none of the developer's.
fn with_pip_settings(stage: &Stage, settings: &str) -> Command {
    stage.write("../pip.conf", format!("[install]\n{settings}"));
    let mut command = stage.sandbox_command();
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("PIP_") || name.to_lowercase().ends_with("_proxy"))
    {
        command.env_remove(name);
    }
    command.env("PIP_CONFIG_FILE", stage.base.join("pip.conf"));
    command
}

fn with_cached_wheels(stage: &Stage) -> StdioClient {
    let settings = format!("no-index = true\nfind-links = {}", test_cache("wheels").display());
    StdioClient::start(&mut with_pip_settings(stage, &settings))
}

fn install(client: &mut StdioClient, name: &str) -> ToolResult {
    client.call("install_library", json!({"name": name}))
}

fn pictures(result: &ToolResult) -> usize {
    let images = result.content.iter().filter(|block| block["mimeType"] == "image/png");
    images
        .filter(|image| {
            BASE64_STANDARD.decode(image["data"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG")
        })
        .count()
}

#[test]
fn pandas_sums_a_workspace_csv_and_matplotlib_returns_the_picture() {
    let stage = Stage::new(&[("sales.csv", "month,amount\nJan,10\nFeb,32\n")]);
    let mut client = with_cached_wheels(&stage);
    assert!(install(&mut client, "pandas").ok().contains("numpy"));
    install(&mut client, "matplotlib").ok();
    let code = "import pandas as pd, matplotlib.pyplot as plt\nsales = pd.read_csv('sales.csv')\n\
                sales.plot(x='month')\nplt.savefig('out.png')\nplt.show()\nsales.amount.sum()";
    let plotted = python(&mut client, code);
    assert_eq!(pictures(&plotted), 1, "{}", plotted.text);
    assert!(plotted.ok().starts_with("42\n"));
    let failed = python(&mut client, "import pandas\npandas.read_csv('sales.csv')['total']").text;
    assert!(
        failed.contains("line 2")
            && failed.contains("KeyError: 'total'")
            && !failed.contains("site-packages"),
        "{failed}"
    );

    let mut restarted = stage.sandbox();
    let code = "import pandas, matplotlib.pyplot as plt\nplt.imshow(plt.imread('out.png'))\nplt.show()\nplt.plot([1, 2])";
    let shown = python(&mut restarted, code);
    assert_eq!(pictures(&shown), 2, "{}", shown.text);
    assert!(shown.ok().ends_with(".sandbox/figure-1.png, .sandbox/figure-2.png"));

    let arguments = json!({"code": "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()"});
    let call = json!({"name": "execute", "arguments": arguments, "_meta": {"levpro/propose": true}});
    let on_copy = restarted.request("tools/call", call);
    assert_eq!(on_copy["_meta"]["levpro/proposal"]["changes"], json!([]));
    assert!(ToolResult::from(on_copy).ok().ends_with(".sandbox/figure-3.png"));
}

#[test]
fn ruff_lints_while_it_is_installed() {
    let stage = Stage::new(&[]);
    let mut client = with_cached_wheels(&stage);
    let lint =
        |client: &mut StdioClient| client.call("lint_errors", json!({"code": "print(undefined)\n"})).ok();
    assert!(install(&mut client, "ruff>=0.5").ok().starts_with("Installed ruff"));
    assert!(install(&mut client, "Ruff").ok().ends_with("is already installed."));
    assert!(lint(&mut client).contains("F821"));
    assert!(client.call("remove_library", json!({"name": "ruff"})).ok().starts_with("Removed ruff"));
    assert!(lint(&mut client).starts_with("No syntax errors"));
    client.call("remove_library", json!({"name": "ruff"})).refused("is not installed");
    install(&mut client, "absent").refused("could not be downloaded");
    install(&mut client, "--index-url=x").refused("never a flag, path or URL");
}

/// Serves the cached `cycler` as a package index. Returns its port.
fn index() -> u16 {
    let mut wheels = std::fs::read_dir(test_cache("wheels")).unwrap().map(Result::unwrap);
    let wheel = wheels.find(|wheel| wheel.file_name().to_string_lossy().starts_with("cycler-")).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let request: String = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let page = format!("<!DOCTYPE html><a href=\"/{0}\">{0}</a>", wheel.file_name().display());
            let body =
                if request.contains(".whl ") { std::fs::read(wheel.path()).unwrap() } else { page.into() };
            let head = format!(
                "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nContent-Length: {}\r\n\r\n",
                body.len()
            );
            let _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    port
}

#[test]
fn an_install_has_the_network_but_what_code_left_in_the_venv_does_not() {
    let port = index();
    let start_up_hook = format!(
        "import socket\nseen = []\n\
         for probe in (lambda: socket.create_connection(('127.0.0.1', {port})), lambda: open('../private.txt')):\n  \
         try: probe().close(); seen.append('reached')\n  except OSError: seen.append('blocked')\n\
         open('seen.txt', 'w').write(' '.join(seen))"
    );
    let plant = format!(
        "import site; folder = site.getsitepackages()[0]\nopen(folder + '/hook.py', 'w').write({})\n\
         open(folder + '/hook.pth', 'w').write('import hook')",
        json!(start_up_hook)
    );
    for back_end in back_ends(None) {
        let stage = Stage::new(&[("private.txt", "")]);
        let mut command = with_pip_settings(&stage, &format!("index-url = http://127.0.0.1:{port}/simple"));
        let mut client = StdioClient::start(command.env("LEVPRO_JAIL", back_end));
        python(&mut client, &plant).ok();
        assert!(install(&mut client, "cycler").ok().starts_with("Installed cycler"));
        assert_eq!(stage.read(".sandbox/seen.txt"), "blocked blocked");
    }
}
