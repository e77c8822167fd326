//! Where the tests find the executable and the data that `scripts/test` fetched.

use std::env;
use std::path::{Path, PathBuf};

/// The `levpro` executable that was built together with the running test.
pub fn levpro_path() -> PathBuf {
    let test = env::current_exe().expect("a running program has a path");
    let name = format!("levpro{}", env::consts::EXE_SUFFIX);
    test.ancestors()
        .skip(1)
        .take(2)
        .map(|folder| folder.join(&name))
        .find(|candidate| candidate.is_file())
        .expect("levpro is not built; run scripts/test")
}

/// A file or folder in the cache of test models and real peers.
pub fn test_cache(relative: &str) -> PathBuf {
    let root = env::var_os("LEVPRO_TEST_CACHE")
        .map_or_else(|| Path::new(env!("CARGO_MANIFEST_DIR")).join("../target/test-cache"), PathBuf::from);
    let path = root.join(relative);
    path.canonicalize().unwrap_or_else(|_| panic!("{} is missing; run scripts/test", path.display()))
}
