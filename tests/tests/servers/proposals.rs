//! Code runs on a copy and proposes its changes; the host applies them.

use std::fs;
use std::os::unix::fs::MetadataExt;

use levpro_tests::stdio_client::{StdioClient, ToolResult};
use levpro_workspace::{ChangeKind, Editor, Error, Journal, Proposal, Workspace};
use serde_json::{Value, json};

use crate::support::{Lifeline, Stage, back_ends, make_fifo, python, snapshot};

struct Host {
    stage: Stage,
    client: StdioClient,
    workspace: Workspace,
}

pub(crate) fn request(language: &str, code: &str) -> Value {
    json!({"name": "execute", "arguments": {"code": code, "language": language}, "_meta": {"levpro/propose": true}})
}

pub(crate) fn proposal_in(result: &Value) -> Option<Proposal> {
    serde_json::from_value(result["_meta"]["levpro/proposal"].clone()).unwrap()
}

impl Host {
    fn new(files: &[(&str, &str)]) -> Self {
        let stage = Stage::new(files);
        Self { client: stage.sandbox(), workspace: Workspace::open(&stage.root, None).unwrap(), stage }
    }

    /// The workspace without its sandbox.
    fn tree(&self) -> Vec<String> {
        let mut tree = Vec::new();
        for entry in fs::read_dir(&self.stage.root).unwrap().map(Result::unwrap) {
            let (path, metadata) = (entry.path(), entry.metadata().unwrap());
            let content = match metadata.len() {
                _ if entry.file_name() == ".sandbox" => continue,
                _ if metadata.is_dir() => format!("{:?}", snapshot(&path)),
                0..1000 => format!("{:?}", fs::read(&path).ok()),
                size => size.to_string(),
            };
            tree.push(format!("{} {:o} {content}", path.display(), metadata.mode()));
        }
        tree.sort();
        tree
    }

    #[track_caller]
    fn run(&mut self, language: &str, code: &str) -> (ToolResult, Option<Proposal>) {
        let before = self.tree();
        let result = self.client.request("tools/call", request(language, code));
        assert_eq!(self.tree(), before, "the server changed the workspace");
        let proposal = proposal_in(&result);
        (result.into(), proposal)
    }

    /// The text and the proposal of shell code that must work.
    #[track_caller]
    fn propose(&mut self, code: &str) -> (String, Proposal) {
        let (result, proposal) = self.run("shell", code);
        (result.ok(), proposal.unwrap())
    }

    fn journal(&self) -> Journal {
        Journal::open(self.stage.data.join("journals"))
    }

    /// Also checks that a refusal changes nothing, and that undo and redo are exact.
    #[track_caller]
    fn apply(&self, proposal: &Proposal) -> Result<(), Error> {
        let (journal, before) = (self.journal(), self.tree());
        journal.forget("t").unwrap();
        let applied = proposal.apply(&self.workspace, Editor::new(&self.workspace, Some((&journal, "t"))));
        let after = self.tree();
        if applied.is_ok() {
            journal.undo("t", &self.workspace).unwrap();
        }
        assert_eq!(self.tree(), before);
        if applied.is_ok() {
            journal.redo("t", &self.workspace).unwrap();
        }
        assert_eq!(self.tree(), after);
        applied
    }
}

#[test]
fn ordinary_code_proposes_what_it_did_in_every_jail() {
    const CODE: &str = "import os, shutil, helper
open('a.json', 'w').write('{}')
open('b.txt', 'a').write('more')
open('same.txt', 'w').write('same')
os.remove('c.log')
os.makedirs('x/y'); os.mkdir('empty'); os.rmdir('unused')
shutil.move('a.pdf', 'x/y')
shutil.rmtree('old')";
    for back_end in back_ends(None) {
        let files = [("b.txt", "b"), ("c.log", "c"), ("a.pdf", "%PDF"), ("old/d", "d"), ("same.txt", "same")];
        let mut host = Host::new(&files);
        host.client = StdioClient::start(host.stage.sandbox_command().env("LEVPRO_JAIL", back_end));
        host.stage.write("helper.py", "");
        host.stage.set_mode("c.log", 0o700);
        fs::create_dir(host.stage.root.join("unused")).unwrap();

        let (result, proposal) = host.run("python", CODE);
        let proposal = proposal.expect(&result.text);
        assert_eq!(result.ok(), "Exit status 0.");
        let lines = [
            "deleted c.log",
            "deleted old/d",
            "moved a.pdf to x/y/a.pdf",
            "deleted folder unused",
            "created folder empty",
            "created a.json",
            "changed b.txt",
        ];
        assert_eq!(proposal.lines(), lines);
        let paths =
            ["a.json", "a.pdf", "b.txt", "c.log", "empty", "old", "old/d", "unused", "x", "x/y", "x/y/a.pdf"];
        assert_eq!(proposal.paths(), paths);
        assert_eq!(proposal.deletions(), 2);

        host.apply(&proposal).unwrap();
        assert_eq!(
            ["a.json", "b.txt", "x/y/a.pdf"].map(|path| host.stage.read(path)),
            ["{}", "bmore", "%PDF"]
        );
        assert!(["c.log", "old", "unused"].iter().all(|path| !host.stage.root.join(path).exists()));
        let changes = host.journal().changes("t").unwrap().files;
        let kind = |path| changes.iter().find(|file| file.path == path).map(|file| file.kind.clone());
        assert_eq!(
            ["c.log", "unused", "old"].map(kind),
            [Some(ChangeKind::Deleted), Some(ChangeKind::FolderRemoved), None]
        );
    }
}

#[test]
fn tests_run_on_the_copy_and_leave_nothing_to_propose() {
    let test = "import unittest, calc\nclass T(unittest.TestCase):\n  def test(self): assert calc.N == 2\n";
    let mut host = Host::new(&[("calc.py", "N = 1"), ("test_calc.py", test)]);
    let (failed, proposal) = host.run("shell", "touch made; python -m unittest");
    failed.refused("No file was changed.");
    assert!(proposal.is_none());
    host.stage.write("calc.py", "N = 2");
    assert!(host.propose("python -m unittest && test ! -e made").1.is_empty());
}

#[test]
fn without_the_request_code_still_cannot_write_to_the_workspace() {
    let mut host = Host::new(&[("a", "a")]);
    host.propose("true");
    python(&mut host.client, "open('a', 'w')").refused("read workspace files but not change them");
    let result = host.client.request("tools/call", json!({"name": "execute", "arguments": {"code": "1"}}));
    assert!(proposal_in(&result).is_none());
    let mut files = host.stage.filesystem();
    let found = files.call("search_files", json!({"path": ".", "pattern": "a"})).ok();
    assert_eq!(found, host.stage.root.join("a").display().to_string());
}

#[test]
fn each_run_starts_from_the_workspace_and_copies_only_what_differs() {
    let mut host = Host::new(&[("a", "1"), ("b", "2"), ("still", "3"), (".git/config", "")]);
    let look = "python -c \"import os; s = os.stat('still'); print(s.st_mtime_ns, s.st_ctime_ns)\"";
    let first = host
        .propose(&format!("{look}; mv a t; mv b a; mv t b; echo old > new.py; mkdir out; echo x > out/x"))
        .0;
    let still = fs::metadata(host.stage.root.join("still")).unwrap();
    assert!(first.starts_with(&format!("{}{:09} ", still.mtime(), still.mtime_nsec())), "{first}");
    assert_eq!(host.propose(look).0, first);
    assert_eq!(host.propose("cat a b .sandbox/new.py; ls -A").0, "12old\n.sandbox\na\nb\nstill");

    host.stage.write("new.py", "by the user");
    assert_eq!(host.propose("cat new.py").0, "by the user");
    assert!(host.client.call("lint_errors", json!({"path": "new.py"})).ok().contains("SyntaxError"));
}

#[test]
fn files_of_the_sandbox_stay_readable() {
    let files =
        [(".sandbox/results/1.txt", "r"), (".sandbox/in/a.csv", "a"), (".sandbox/b", "stale"), ("b", "b")];
    let mut host = Host::new(&files);
    let (text, proposal) =
        host.propose("cat .sandbox/results/1.txt in/a.csv .sandbox/in/a.csv b; touch .sandbox/scratch");
    assert_eq!(text, "raab\nSaved in the sandbox: .sandbox/scratch");
    assert!(proposal.is_empty());
    let proposal = host.propose("mkdir results; mv in/a.csv results/; echo > in/new").1;
    assert_eq!(proposal.lines(), ["created in/new", "created results/a.csv"]);
    host.apply(&proposal).unwrap();
}

#[test]
fn moves_are_told_from_writes_however_they_chain() {
    let cases: [(&str, &[&str]); 6] = [
        ("mv 2 3; mv 1 2", &["moved 2 to 3", "moved 1 to 2"]),
        ("mv 1 2", &["deleted 2", "moved 1 to 2"]),
        ("mv 1 t; mv 2 1; mv t 2", &["changed 1", "changed 2"]),
        ("cp 1 1.bak; echo >> 1", &["changed 1", "created 1.bak"]),
        ("mv d e", &["moved d/twin to e/twin", "moved d/x to e/x"]),
        (
            "rm 1; mkdir 1; echo > 1/a; rm -r d; echo > d",
            &["deleted 1", "deleted d/twin", "deleted d/x", "created 1/a", "created d"],
        ),
    ];
    let mut host = Host::new(&[("1", "one"), ("2", "two"), ("d/x", "x"), ("d/twin", "x")]);
    for (code, lines) in cases {
        let proposal = host.propose(code).1;
        assert_eq!(proposal.lines(), lines, "{code}");
        host.apply(&proposal).unwrap();
        host.journal().undo("t", &host.workspace).unwrap();
    }
}

#[test]
fn ignored_and_large_files_are_read_only_but_can_be_moved() {
    let mut host = Host::new(&[(".gitignore", "build/\n*.log"), ("build/out", "o"), ("a.log", "a")]);
    fs::File::create(host.stage.root.join("film.mp4")).unwrap().set_len(200 << 20).unwrap();
    assert_eq!(host.propose("cat build/out a.log").0, "oa");
    for path in ["build/out", "a.log", "film.mp4"] {
        host.run("python", &format!("open('{path}', 'a')")).0.refused("ignored or very large");
    }
    host.run("shell", "rm film.mp4").0.refused("undo cannot hold");
    host.run("python", "open('huge', 'w').truncate(1 << 30)").0.refused("No file was changed.");

    let (text, proposal) = host.propose("mv film.mp4 video.mp4; rm a.log; rm -r build");
    assert!(text.ends_with("Left out: build"), "{text}");
    assert_eq!(proposal.lines(), ["deleted a.log", "moved film.mp4 to video.mp4"]);
    host.apply(&proposal).unwrap();
}

#[test]
fn a_folder_past_the_count_is_linked_whole() {
    let mut host = Host::new(&[("many/0", "0")]);
    for number in 1..=10_000 {
        fs::hard_link(host.stage.root.join("many/0"), host.stage.root.join(format!("many/{number}")))
            .unwrap();
    }
    let result = host.client.request("tools/call", request("shell", "test -L many && cat many/10000"));
    assert_eq!(ToolResult::from(result).ok(), "0");
}

#[test]
fn odd_things_that_code_leaves_are_neither_followed_nor_proposed() {
    let mut host = Host::new(&[("a", "a"), ("d/b", "b"), ("../beside/file", "private")]);
    host.stage.link("out", "../beside");
    let beside = host.stage.base.join("beside");
    let code = format!(
        "rm a; ln -s {0}/file a; ln -s {0} dir; mkfifo pipe; echo x > new; chmod 0 new d .",
        beside.display()
    );
    let (text, proposal) = host.propose(&code);
    assert!(text.ends_with("Left out: pipe, a, dir"), "{text}");
    assert_eq!(proposal.lines(), ["created new"]);
    host.apply(&proposal).unwrap();
    assert_eq!(host.propose("cat a d/b new; ls").0, "abx\na\nd\nnew\nout");
    host.run("shell", "cat out/file").0.refused("Exit status 1");

    // The copy's own folder gives way to a link.
    let before = snapshot(&beside);
    host.run("shell", &format!("cd ..; rm -r 0 0.json; ln -s {} 0; mkfifo 0.json", beside.display()));
    assert_eq!(host.propose("cat a").0, "a");
    assert_eq!(snapshot(&beside), before);
}

#[test]
fn a_stale_or_forbidden_proposal_changes_nothing() {
    let mut host = Host::new(&[("a", "a"), ("b", "b"), ("locked", ""), ("sub/.git/config", "")]);
    host.stage.set_mode("locked", 0o444);
    for (code, touched) in
        [("echo >> a", "a"), ("rm a", "a"), ("mv a c", "a"), ("mv a c", "c"), ("echo > e", "e")]
    {
        let proposal = host.propose(&format!("rm b; {code}")).1;
        host.stage.write(touched, code);
        assert!(matches!(host.apply(&proposal), Err(Error::Outdated(path)) if path == touched), "{code}");
    }
    for (code, why) in [
        ("mkdir .git; echo > .git/config", "protected"),
        ("mv sub moved", "protected"),
        ("rm -f locked", "read-only"),
    ] {
        let proposal = host.propose(&format!("rm b; {code}")).1;
        assert!(host.apply(&proposal).unwrap_err().to_string().contains(why), "{code}");
    }
    let proposal = host.propose("echo honest > f").1;
    let outside = serde_json::to_string(&proposal).unwrap().replace("\"f\"", "\"../f\"");
    assert!(matches!(host.apply(&serde_json::from_str(&outside).unwrap()), Err(Error::Outside(_))));
    host.propose("for file in ../proposed/*/*; do echo other > $file; done");
    assert!(matches!(host.apply(&proposal), Err(Error::Outdated(_))));
}

#[test]
fn pictures_come_back_with_links_that_outlast_the_run() {
    let mut host = Host::new(&[("old.png", "1")]);
    let code = "mkdir plots; echo 2 > plots/new.png; echo 3 > old.png; echo 4 > $LEVPRO_FIGURES/figure-1.png";
    let (result, proposal) = host.run("shell", code);
    assert_eq!(proposal.unwrap().lines(), ["changed old.png", "created plots/new.png"]);
    assert_eq!(result.text, "Saved in the sandbox: .sandbox/figure-1.png");
    assert_eq!(result.content.iter().filter(|block| block["type"] == "image").count(), 3);
    assert_eq!(host.propose("ls").0, "old.png");
    let linked = result.content.iter().filter_map(|block| block["uri"].as_str()?.strip_prefix("file://"));
    assert_eq!(linked.map(|path| fs::read_to_string(path).unwrap()).collect::<String>(), "4\n3\n2\n");
}

#[test]
fn two_processes_share_a_sandbox_and_both_proposals_hold() {
    let mut host = Host::new(&[("a", "a")]);
    host.propose("true");
    let (started, go) = (host.stage.root.join(".sandbox/started"), host.stage.root.join(".sandbox/go"));
    make_fifo(&started);
    make_fifo(&go);
    let mut other = host.stage.sandbox();
    let slow =
        other.send("tools/call", request("shell", "echo 1 > first; : > .sandbox/started; cat .sandbox/go"));
    Lifeline::await_start(&started).await_end();
    let second = host.propose("test ! -e first && echo 2 > second").1;
    fs::write(go, "").unwrap();
    let first = proposal_in(&other.result(slow)).unwrap();
    host.propose("true");
    for (proposal, line) in [(first, "created first"), (second, "created second")] {
        assert_eq!(proposal.lines(), [line]);
        host.apply(&proposal).unwrap();
    }
}

#[test]
fn a_sandbox_outside_the_workspace_proposes_too() {
    let mut host = Host::new(&[("a", "a")]);
    let sandbox = host.stage.base.join("elsewhere");
    host.client = StdioClient::start(host.stage.sandbox_command().env("LEVPRO_SANDBOX_DIR", sandbox));
    let proposal = host.propose("cat a a > b").1;
    host.apply(&proposal).unwrap();
    assert_eq!(host.stage.read("b"), "aa");
}

#[test]
fn the_data_folder_and_the_journal_are_not_copied() {
    let mut host = Host::new(&[("a", ""), ("home/settings", ""), ("journal/old", "")]);
    let mut command = host.stage.sandbox_command();
    command.env("LEVPRO_HOME", host.stage.root.join("home"));
    command.env("LEVPRO_JOURNAL_DIR", host.stage.root.join("journal"));
    host.client = StdioClient::start(&mut command);
    assert_eq!(host.propose("ls").0, "a");
}
