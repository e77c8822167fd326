//! Tells the linker what the executable needs beyond the defaults.

use std::env;
use std::process::Command;

/// The first that understands packed relocations.
const GLIBC: (u32, u32) = (2, 36);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // A package keeps llama.cpp's libraries beside the executable. Unlike a RUNPATH, an RPATH serves their needs too.
    if env::var_os("CARGO_FEATURE_DYNAMIC_BACKENDS").is_some() {
        println!("cargo::rustc-link-arg-bins=-Wl,--disable-new-dtags,-rpath,$ORIGIN");
    }
    // Every bundled server is this executable, and each start would otherwise read two megabytes of relocations.
    let is_for_this_system = env::var_os("HOST") == env::var_os("TARGET");
    if is_for_this_system && glibc_version().is_some_and(|version| version >= GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    let mut numbers = str::from_utf8(&output.stdout).ok()?.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
