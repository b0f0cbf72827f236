//! Links a release binary so that it starts quickly. The hook runs before every tool call, and most
//! of its time goes to loading. Nothing here changes what the program does.

use std::{env, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=link/hook.ld");
    let variable = |name| env::var(name).unwrap_or_default();
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let has_own_linker = flags.contains("fuse-ld")
        || flags.contains("linker")
        || !variable("RUSTC_LINKER").is_empty();
    let is_usual = [variable("HOST"), variable("TARGET")] == ["x86_64-unknown-linux-gnu"; 2];
    if variable("PROFILE") != "release" || !is_usual || has_own_linker {
        return;
    }
    // Fewer pages to fault in. A function that the script no longer names only stays where it was.
    println!("cargo::rustc-link-arg-bins=-T{}/link/hook.ld", variable("CARGO_MANIFEST_DIR"));
    if variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static") {
        return;
    }
    // No relocations to apply, and one shared library less to open.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    let unwinder = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output();
    if unwinder
        .is_ok_and(|found| Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_absolute())
    {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
