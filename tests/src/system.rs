//! What tests need of the machine that they run on.

use std::env;
use std::process::Command;

/// The interpreter itself: a version manager's shim would look for its settings in the scratch home.
pub fn python() -> String {
    let asked = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    String::from_utf8_lossy(&asked.expect("python3 is installed").stdout).trim().to_owned()
}

/// For a peer that listens on every interface, or reaches out. Where this is false, the test with this
/// name has just passed in a network that has only loopback, and is to return.
pub fn has_own_network(test: &str) -> bool {
    const INSIDE: &str = "LEVPRO_TEST_HAS_OWN_NETWORK";
    if env::var_os(INSIDE).is_some() {
        return true;
    }
    let mut again = Command::new("bwrap");
    again.args([
        "--dev-bind",
        "/",
        "/",
        "--unshare-net",
        "--unshare-pid",
        "--die-with-parent",
        "--proc",
        "/proc",
    ]);
    again.arg(env::current_exe().expect("a running program has a path")).args(["--exact", test]);
    let ended = again.env(INSIDE, "1").output().expect("bubblewrap is installed");
    let said = String::from_utf8_lossy(&ended.stdout) + String::from_utf8_lossy(&ended.stderr);
    assert!(ended.status.success() && said.contains("1 passed"), "{said}");
    false
}
