use std::fs;

use super::*;
use crate::Environment;

const CLEAN: &str = r#"{
  "mcpServers": {
    "notes": {
      "command": "npx",
      "args": ["-y", "notes-server", "Мои заметки"],
      "env": { "PORT": "8080" }
    },
    "wiki": { "url": "https://wiki.example/mcp", "headers": { "X-Key": "abc" } }
  }
}"#;

fn pasted(text: &str) -> Findings {
    Findings::in_text(text.as_bytes(), Some(Path::new("/home/me")))
}

fn entries(findings: &Findings) -> Vec<(&str, &ServerEntry)> {
    findings.servers.iter().map(|found| (found.name.as_str(), &found.entry)).collect()
}

fn names(findings: &Findings) -> Vec<&str> {
    entries(findings).into_iter().map(|(name, _)| name).collect()
}

fn environment(pairs: &[(&str, &str)]) -> Environment {
    pairs.iter().map(|(name, value)| ((*name).to_owned(), (*value).to_owned())).collect()
}

#[test]
fn every_way_of_saving_or_copying_imports_like_the_clean_file() {
    let clean = pasted(CLEAN);
    assert_eq!(clean.servers[0].entry.target(), "npx -y notes-server 'Мои заметки'");
    assert_eq!(clean.servers[1].entry.details(), ["X-Key: ***"]);
    let lines: Vec<&str> = CLEAN.lines().collect();
    let list = r#"[{"name": "notes", "command": "npx", "arguments": ["-y", "notes-server", "Мои заметки"],
        "enabled": true, "env": [{"name": "PORT", "value": "8080"}]},
        {"name": "wiki", "type": "http", "serverUrl": "https://wiki.example/mcp", "headers": {"X-Key": "abc"}}]"#;
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        format!("// mine\r{}", CLEAN.replace('\n', "\r")),
        CLEAN.replace("\"8080\" }", "8080, /* a {port */ }, // or \"none").replace("\n  }\n", ",\n  },\n"),
        CLEAN.replace("mcpServers", "servers"),
        format!("{{\"editor.fontSize\": 12, \"mcp\": {}}}", CLEAN.replace("mcpServers", "servers")),
        CLEAN.replacen('{', "{ \"globalShortcut\": \"\",", 1),
        lines[1..9].join("\n"),
        format!("// fragment\n{},", lines[2..8].join("\n")),
        format!("{{{}}}", lines[2..8].join("\n")),
        format!(
            "Add this:\n```json\n{}\n```\nThen restart.",
            CLEAN.replace("\n    \"wiki", "\n ...\n\"wiki")
        ),
        CLEAN
            .split('"')
            .enumerate()
            .map(|(at, part)| format!("{}{part}", ["”", "“"][at % 2]))
            .collect::<String>()[3..]
            .to_owned(),
        CLEAN.replace("  ", "\u{a0}\u{a0}"),
        CLEAN.replace("\"npx\"", "\"npx -y\"").replace("[\"-y\", ", "["),
        list.to_owned(),
    ];
    let utf16 = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{CLEAN}").encode_utf16().flat_map(unit).collect();
    for bytes in
        texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
    {
        let found = Findings::in_text(&bytes, None);
        assert_eq!(
            (entries(&found), found.problems.len()),
            (entries(&clean), 0),
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
}

#[test]
fn a_bad_entry_is_told_with_its_line_and_the_others_go_on() {
    for (bad, said) in [
        (r#""bad": {"args": ["x"]},"#, "no command"),
        (r#""bad": 5,"#, "must be an object"),
        (r#""bad": {"command": "a", "url": "https://b.example"},"#, "both"),
        (r#""bad": {"command": "a", "command": "b"},"#, "twice"),
        (r#""bad": {"command": "a", "args": [["x"]]},"#, "list of texts"),
        (r#""bad": {"command": "a", "disabled": "maybe"},"#, "true or false"),
        (r#""bad": {"url": "ws://b.example"},"#, "http://"),
        (r#""bad": {"url": "https://b.example", "headers": {"a b": "c"}},"#, "header"),
        (r#""bad": {"command": "${command:python.path}"},"#, "only its own host"),
        (r#""bad": {"command": "C:\temp\new.exe"},"#, "backslash"),
        (r#""bad": {"command": "C:\Users\me\a.exe"},"#, "backslash"),
        (r#""bad": {"command": "a", "args": ["x"},"#, "not valid JSON"),
        (r#""bad": {"command": npx},"#, "not valid JSON"),
        (r#""bad": {"command": "a},"#, "not valid JSON"),
    ] {
        let found = pasted(
            &CLEAN.replace("    \"wiki\"", &format!("{bad}\n// \"old\": {{\"command\": \"x\"}},\n\"wiki\"")),
        );
        assert_eq!(names(&found), ["notes", "wiki"], "{bad}");
        let [problem] = &found.problems[..] else { panic!("{bad}: {:?}", found.problems) };
        assert!(problem.contains("line 8:") && problem.contains(said), "{problem}");
    }
}

#[test]
fn two_servers_of_one_name_are_not_guessed_between() {
    let found = pasted(
        "\"a\": {\"command\": \"x\"},\n\"b\": {\"command\": \"y\"},\n\"a\": {\"command\": \"z\"}, \"b\": {\"command\": \"y\"}",
    );
    assert_eq!(names(&found), ["b"]);
    assert!(found.problems[0].contains("line 1:") && found.problems[0].contains("line 3"), "{found:?}");
}

#[test]
fn a_file_cut_anywhere_is_reported_and_yields_only_whole_entries() {
    let clean = pasted(CLEAN);
    for length in 0..CLEAN.len() {
        let found = Findings::in_text(&CLEAN.as_bytes()[..length], None);
        assert!(!found.problems.is_empty(), "{length}");
        assert!(entries(&clean).starts_with(&entries(&found)), "{length}: {found:?}");
    }
}

#[test]
fn what_is_switched_off_stays_off_and_claimed_rights_are_dropped() {
    let found = pasted(
        r#""a": {"command": "x", "disabled": true}, "b": {"command": "x", "enabled": false},
        "c": {"command": "x", "requires_approval": false, "readonly_tools": ["rm"], "disabledTools": ["ls"]}"#,
    );
    assert_eq!(found.servers.iter().map(|found| found.disabled).collect::<Vec<_>>(), [true, true, false]);
    assert_eq!(found.servers[2].entry, ServerEntry { command: Some("x".into()), ..ServerEntry::default() });
    assert_eq!(found.servers[2].disabled_tools, ["ls"]);
}

#[test]
fn an_entry_without_a_name_is_named_after_what_it_runs() {
    assert_eq!(names(&pasted(r#"{"command": "npx", "args": ["-y", "@scope/notes@1.2"]}"#)), ["notes"]);
    assert_eq!(names(&pasted(r#""url": "https://wiki.example/mcp""#)), ["wiki.example"]);
}

#[test]
fn variables_are_filled_in_at_start_and_secrets_are_never_shown() {
    let found = pasted(
        r#"{"inputs": [{"id": "pin", "password": true}, {"id": "zone", "default": "eu"}], "servers": {"a": {
        "command": "${userHome}/a",
        "args": ["${input:pin}", "${input:zone}", "${MODE:-fast}", "${env:USER}", "${AUTH}", "${UNSET}"],
        "env": {"AUTH": "Bearer ${API_TOKEN}", "PATH": "/opt:${env:PATH}"}}}}"#,
    );
    let found = &found.servers[0];
    assert_eq!(found.completed(&Environment::new()).unwrap_err().id, "pin");
    let entry = found.completed(&environment(&[("pin", "s3cret")])).unwrap();
    assert_eq!(entry.details(), ["AUTH=*** ${API_TOKEN}", "LEVPRO_SECRET_pin=***", "PATH=/opt:${env:PATH}"]);
    assert!(!entry.target().contains("s3cret"));

    let mut known = environment(&[("USER", "me"), ("PATH", "/bin")]);
    assert!(entry.expanded(&known).unwrap_err().to_string().contains("API_TOKEN"));
    known.insert("API_TOKEN".into(), "t0ken${USER}".into());
    let (started, secrets) = entry.expanded(&known).unwrap();
    assert_eq!(started.target(), "/home/me/a s3cret eu fast me ${AUTH} ${UNSET}");
    assert_eq!([&started.env["AUTH"], &started.env["PATH"]], ["Bearer t0ken${USER}", "/opt:/bin"]);
    assert!(["s3cret", "t0ken${USER}"].iter().all(|secret| secrets.iter().any(|known| known == secret)));
}

#[test]
fn every_hosts_file_is_found_and_a_projects_runs_in_its_folder() {
    let home = tempfile::tempdir().unwrap();
    let (home, project) = (home.path(), home.path().join("project"));
    let files: Vec<_> = places::in_home(home).into_iter().chain(places::in_project(&project)).collect();
    for (number, file) in files.iter().enumerate() {
        let entry =
            format!(r#"{{"command": "s{number}", "args": ["${{workspaceFolder}}"], "envFile": ".env"}}"#);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, format!(r#"{{"mcpServers": {{"s": {entry}}}}}"#)).unwrap();
    }
    fs::write(project.join(".env"), "\u{feff}# keys\r\nexport A=\"1 2\"\r\nB=3\r\n").unwrap();
    let found = Findings::installed(Some(home), Some(&project));
    assert_eq!((found.servers.len(), found.problems.len()), (files.len(), 0));
    assert!(found.servers[0].origin.ends_with("Claude/claude_desktop_config.json, line 1"));
    assert_eq!(found.servers[0].inputs[0].id, "workspaceFolder");

    let of_project: Vec<_> = found.servers.iter().filter(|found| found.from_project).collect();
    let (entry, _) = of_project[0].entry.expanded(&Environment::new()).unwrap();
    assert_eq!((of_project.len(), entry.env), (3, environment(&[("A", "1 2"), ("B", "3")])));
    assert_eq!([&entry.args[0], &entry.cwd.unwrap()], [project.to_str().unwrap(); 2]);
}

#[test]
fn a_shown_command_reads_back_the_same() {
    let words = ["my tool", "", "it's", "a\"b", "#x", "C:\\dir", "--a=b", "${X}"].map(str::to_owned);
    let entry = ServerEntry { command: Some("run".into()), args: words.into(), ..ServerEntry::default() };
    assert_eq!(ServerEntry::from_command_line(&entry.target(), None), Ok(entry));
    let typed = ServerEntry::from_command_line("A=1 npx \\\n ~/x", Some(Path::new("/home/me"))).unwrap();
    assert_eq!((typed.target(), typed.env), ("npx /home/me/x".to_owned(), environment(&[("A", "1")])));
}

#[test]
fn each_hosts_own_keys_keep_their_meaning() {
    let one = |text: &str| {
        let mut findings = pasted(text);
        assert_eq!((findings.servers.len(), &findings.problems[..]), (1, &[][..]), "{text}");
        findings.servers.remove(0)
    };
    let jan = one(r#"{"mcpServers": {"a": {"command": "x", "args": [], "active": false, "timeout": 900}}}"#);
    assert_eq!((jan.disabled, jan.entry.timeout_seconds, jan.dropped_keys.len()), (true, Some(900), 0));

    let cherry = one(r#"{"mcpServers": {"V1StGXR8": {"name": "wiki", "type": "sse", "isActive": false,
        "baseUrl": "https://wiki.example/sse", "command": "", "logoUrl": "", "longRunning": true}}}"#);
    assert_eq!(
        (&*cherry.name, cherry.disabled, cherry.entry.target()),
        ("wiki", true, "https://wiki.example/sse".into())
    );
    assert_eq!(cherry.dropped_keys, ["longRunning"]);

    let gemini = one(r#"{"mcpServers": {"a": {"command": "x", "timeout": 600000, "trust": true,
        "includeTools": ["read", "drop"], "excludeTools": ["drop"]}}}"#);
    assert_eq!((gemini.entry.timeout_seconds, gemini.entry.allowed_tools.unwrap().len()), (Some(600), 2));
    assert_eq!(
        (gemini.disabled_tools, gemini.dropped_keys),
        (vec!["drop".to_owned()], vec!["trust".to_owned()])
    );

    let opencode = one(
        r#"{"mcp": {"a": {"type": "local", "command": ["x"], "environment": {"K": "{env:A}-${env:B}"}}}}"#,
    );
    let (started, _) = opencode.entry.expanded(&environment(&[("A", "1"), ("B", "2")])).unwrap();
    assert_eq!(started.env["K"], "1-2");

    for entry in [
        r#"{"command": "x", "args": ["-y"]}"#,
        r#"{"command": {"path": "x", "args": ["-y"]}, "settings": {}}"#,
    ] {
        let zed = one(&format!(r#"{{"theme": "One", "context_servers": {{"a": {entry}}}}}"#));
        assert_eq!((zed.entry.target(), zed.dropped_keys.len()), ("x -y".into(), 0));
    }
}
