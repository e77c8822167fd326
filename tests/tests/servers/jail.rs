//! The jail's promises, on each Linux back end, as the present user and (for root) as an ordinary one.

use std::fs;
use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::Command;

use levpro_tests::levpro_path;
use levpro_tests::stdio_client::StdioClient;
use serde_json::json;

use crate::support::{HOLD_LIFELINE, Lifeline, Stage, back_ends, make_fifo, python, shell, snapshot};

const NOBODY: u32 = 65534;

struct Jail {
    stage: Stage,
    client: StdioClient,
    back_end: &'static str,
}

fn in_every_jail(check: impl Fn(&mut Jail)) {
    let is_root = fs::metadata("/proc/self").unwrap().uid() == 0;
    for user in [None].into_iter().chain(is_root.then_some(Some(NOBODY))) {
        for back_end in back_ends(user) {
            eprintln!(
                "checking {back_end} as {}",
                if user.is_some() { "nobody" } else { "the present user" }
            );
            check(&mut Jail::start(back_end, user));
        }
    }
}

impl Jail {
    /// All files belong to the user, so only the jail stands between them and the code.
    fn start(back_end: &'static str, other_user: Option<u32>) -> Self {
        let files = [
            ("sales.csv", "1,2"),
            ("sub/file", ""),
            (".sandbox/.gitignore", "*"),
            ("home/key", "secret"),
            ("../secret", "secret"),
        ];
        let mut stage = Stage::new(&files);
        stage.data = stage.root.join("home");
        stage.link("out", "../secret");
        let mut command = stage.sandbox_command();
        if let Some(user) = other_user {
            for path in snapshot(&stage.base).into_keys().chain([".".into()]) {
                chown(stage.base.join(path), Some(user), Some(user)).unwrap();
            }
            // The build folder and a version manager's Python may be closed to this user.
            let levpro = stage.base.join("levpro");
            let linked = fs::hard_link(levpro_path(), &levpro).is_ok();
            assert!(linked || Command::new("cp").arg(levpro_path()).arg(&levpro).status().unwrap().success());
            command = stage.sandbox_command_of(&levpro);
            command.uid(user).gid(user).env("PATH", "/usr/bin:/bin").env("TMPDIR", &stage.base);
        }
        let client = StdioClient::start(command.env("LEVPRO_JAIL", back_end).env("HOST_TOKEN", "secret"));
        Self { stage, client, back_end }
    }

    /// Asserts that each statement raises an `OSError`.
    #[track_caller]
    fn assert_all_fail(&mut self, statements: &[String]) {
        let statements = json!(statements);
        let code = format!(
            "import os\nfrom socket import *\nfor statement in {statements}:\n  try: exec(statement)\n  \
             except OSError: continue\n  print('allowed:', statement)\nprint('done')"
        );
        assert_eq!(python(&mut self.client, &code).ok(), "done");
    }

    fn lifeline(&self) -> std::path::PathBuf {
        let fifo = self.stage.root.join(".sandbox/lifeline");
        make_fifo(&fifo);
        fifo
    }
}

#[test]
fn code_reads_the_workspace_and_nothing_else_of_the_users() {
    in_every_jail(|jail| {
        let label = if jail.back_end == "bwrap" { "Full protection" } else { "Reduced protection" };
        assert!(jail.client.call("env_status", json!({})).ok().contains(label));
        assert_eq!(python(&mut jail.client, "print(open('sales.csv').read())").ok(), "1,2");

        let (base, server) = (jail.stage.base.display(), jail.client.server.id());
        let paths = [
            format!("{base}/secret"),
            format!("{base}/root/home/key"),
            format!("/proc/{server}/root{base}/secret"),
        ];
        let paths = paths.into_iter().chain(["out", "../../secret", "../home/key"].map(String::from));
        jail.assert_all_fail(&paths.map(|path| format!("open('{path}')")).collect::<Vec<_>>());

        let seen = shell(&mut jail.client, "env; cat /proc/*/environ; true").ok();
        assert!(seen.contains("PATH=") && !seen.contains("HOST_TOKEN"), "{seen}");
    });
}

#[test]
fn code_writes_to_its_sandbox_and_not_to_the_workspace() {
    in_every_jail(|jail| {
        let outside_sandbox = |stage: &Stage| {
            let mut files = snapshot(&stage.root);
            files.retain(|path, _| !path.starts_with(".sandbox"));
            (files, stage.read("../secret"))
        };
        let before = outside_sandbox(&jail.stage);
        let statements = [
            "open('sales.csv', 'w')",
            "open('sub/new', 'w')",
            "open('../new', 'w')",
            "os.truncate('sales.csv', 0)",
            "os.remove('../sales.csv')",
            "os.rename('../sales.csv', 'taken')",
            "os.link('../sales.csv', 'alias')",
            "os.mkdir('../new')",
            "os.truncate('out', 0)",
        ];
        jail.assert_all_fail(&statements.map(String::from));
        shell(&mut jail.client, "echo kept > made.txt; echo > ~/file; echo > /dev/null").ok();
        assert_eq!(jail.stage.read(".sandbox/made.txt"), "kept\n");
        assert_eq!(outside_sandbox(&jail.stage), before);
    });
}

#[test]
fn code_reaches_no_listener_of_the_hosts() {
    in_every_jail(|jail| {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let _stream = UnixListener::bind(jail.stage.root.join("stream")).unwrap();
        let _datagram = UnixDatagram::bind(jail.stage.root.join("datagram")).unwrap();
        ["stream", "datagram"].into_iter().for_each(|socket| jail.stage.set_mode(socket, 0o777));
        let (tcp_port, udp_port) = (tcp.local_addr().unwrap().port(), udp.local_addr().unwrap().port());
        jail.assert_all_fail(&[
            format!("create_connection(('127.0.0.1', {tcp_port}))"),
            format!("s = socket(type=SOCK_DGRAM); s.connect(('127.0.0.1', {udp_port})); s.send(b'x'); s.settimeout(1); s.recv(1)"),
            "socket(AF_UNIX).connect('stream')".into(),
            "socketpair(type=SOCK_DGRAM)[0].sendto(b'x', 'datagram')".into(),
        ]);
        udp.set_nonblocking(true).unwrap();
        assert_eq!(udp.recv(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
    });
}

#[test]
fn runaway_code_ends_cleanly() {
    in_every_jail(|Jail { client, .. }| {
        client
            .call("execute", json!({"code": "while True: pass", "timeout_s": 1}))
            .refused("stopped after 1 s");
        let flood = python(client, "while True: print('x' * 9999)");
        flood.refused("too much output");
        assert!(flood.text.len() < 13_000);
        python(client, "bytearray(8 << 30)").refused("Memory is limited");
        assert_eq!(python(client, "1 + 1").ok(), "2");
    });
}

#[test]
fn a_background_child_ends_with_its_call_even_if_it_detaches() {
    in_every_jail(|jail| {
        let fifo = jail.lifeline();
        let code = format!(
            "import subprocess; subprocess.run('{HOLD_LIFELINE}', shell=True, start_new_session=True)"
        );
        let watcher = std::thread::spawn(move || Lifeline::await_start(&fifo).await_end());
        assert!(python(&mut jail.client, &code).ok().contains("returncode=0"));
        watcher.join().unwrap();
    });
}

#[test]
fn code_dies_when_the_server_is_killed() {
    in_every_jail(|jail| {
        let fifo = jail.lifeline();
        // Bubblewrap's first process starts the code, ties its life to its parent's, and only then sleeps.
        let until_tied = match jail.back_end {
            "bwrap" => "until grep -q '^State:.S' /proc/1/status; do :; done;",
            _ => "",
        };
        let arguments = json!({"code": format!("{until_tied} {HOLD_LIFELINE} wait"), "language": "shell"});
        jail.client.send("tools/call", json!({"name": "execute", "arguments": arguments}));
        let lifeline = Lifeline::await_start(&fifo);
        jail.client.server.kill().unwrap();
        lifeline.await_end();
    });
}

#[test]
fn asyncio_works_and_multiprocessing_where_there_are_namespaces() {
    const POOL: &str = "import multiprocessing as mp\ndef double(x): return 2 * x\n\
                        with mp.Pool(2) as pool, mp.Manager() as manager: print(manager.list(pool.map(double, [1, 2])))";
    in_every_jail(|Jail { client, back_end, .. }| {
        assert_eq!(python(client, "import asyncio\nasyncio.run(asyncio.to_thread(len, 'abc'))").ok(), "3");
        match *back_end {
            "bwrap" => assert_eq!(python(client, POOL).ok(), "[2, 4]"),
            _ => python(client, POOL).refused("Use threads"),
        }
    });
}

#[test]
fn with_no_jail_nothing_runs() {
    let stage = Stage::new(&[]);
    // A stand-in for bubblewrap that confines nothing must not pass the probe.
    stage.write("../bin/bwrap", "#!/bin/sh\nwhile [ \"$1\" != -- ]; do shift; done; shift; exec \"$@\"\n");
    stage.set_mode("../bin/bwrap", 0o755);
    let path = format!("{}/bin:/usr/bin:/bin", stage.base.display());
    for forced in ["bwrap", "none"] {
        let mut client =
            StdioClient::start(stage.sandbox_command().env("PATH", &path).env("LEVPRO_JAIL", forced));
        shell(&mut client, "touch ran").refused("No jail works here");
        assert!(!stage.root.join(".sandbox/ran").exists());
    }
}
